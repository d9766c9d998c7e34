//! The resources of `using` declarations and of disposable stacks.
//!
//! <https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources>

use thermos_heap::{Storage, Value};

use crate::{Attributes, Intrinsic, JsResult, Vm, names};

/// The slots of the list.
const NEWEST: usize = 0;
const ERROR: usize = 1;
const NEEDS_AWAIT: usize = 2;
const HAS_AWAITED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Disposal {
    Sync,
    Async,
    /// An async resource with only a `Symbol.dispose`, whose result is not awaited.
    SyncAsAsync,
}

/// A list in the heap, from the newest resource to the oldest.
#[derive(Clone, Copy)]
pub struct Resources(pub Storage);

impl Resources {
    pub fn new(vm: &mut Vm) -> Resources {
        Resources(vm.storage_from(&[Value::UNDEFINED, Value::EMPTY, Value::FALSE, Value::FALSE]))
    }

    /// Disposal will call `method` on `this`, with `argument` unless that is empty.
    pub fn push(self, vm: &mut Vm, method: Value, this: Value, argument: Value, disposal: Disposal) {
        let resource = vm.storage_from(&[self.0.get(NEWEST), method, this, argument, Value::int(disposal as i32)]);
        self.0.set(&vm.heap, NEWEST, resource);
    }

    /// AddDisposableResource.
    pub fn add(self, vm: &mut Vm, value: Value, is_async: bool) -> JsResult<()> {
        if value.is_nullish() {
            if is_async {
                self.push(vm, Value::UNDEFINED, value, Value::EMPTY, Disposal::Async);
            }
            return Ok(());
        }
        if !value.is_object() {
            return Err(vm.type_error("An object is expected with `using` declarations"));
        }
        let asynchronous = if is_async { vm.get_method(value, names::ASYNC_DISPOSE)? } else { None };
        let (method, disposal) = match asynchronous {
            Some(method) => (Some(method), Disposal::Async),
            None => {
                (vm.get_method(value, names::DISPOSE)?, if is_async { Disposal::SyncAsAsync } else { Disposal::Sync })
            }
        };
        let method = method.ok_or_else(|| vm.type_error("Symbol(Symbol.dispose) is not a function"))?;
        self.push(vm, method, value, Value::EMPTY, disposal);
        Ok(())
    }

    /// Notes an error, which suppresses the one before it.
    pub fn fail(self, vm: &mut Vm, mut error: Value) {
        if let Some(suppressed) = self.0.get(ERROR).present() {
            let both = vm.new_error(Intrinsic::SuppressedErrorPrototype, "An error was suppressed during disposal");
            vm.on(both).property("error", error, Attributes::METHOD).property(
                "suppressed",
                suppressed,
                Attributes::METHOD,
            );
            error = both.into();
        }
        self.0.set(&vm.heap, ERROR, error);
    }

    fn owes_await(self) -> bool {
        self.0.get(NEEDS_AWAIT) == Value::TRUE && self.0.get(HAS_AWAITED) == Value::FALSE
    }

    /// Disposes until there is a value to await, and gives it. At the end it throws the noted error, if any.
    pub fn dispose(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        while let Some(resource) = Storage::from_value(self.0.get(NEWEST)) {
            let &[older, method, this, argument, disposal] = resource.values() else { unreachable!("`push` made it") };
            let is = |kind: Disposal| disposal == Value::int(kind as i32);
            if is(Disposal::Sync) && self.owes_await() {
                break;
            }
            self.0.set(&vm.heap, NEWEST, older);
            if method.is_undefined() {
                self.0.set(&vm.heap, NEEDS_AWAIT, true);
                continue;
            }
            let mut result = vm.call(method, this, argument.present().as_slice());
            if is(Disposal::SyncAsAsync) {
                let promise = vm.new_promise();
                vm.complete_promise(promise, result.map(|_| Value::UNDEFINED));
                result = Ok(promise.into());
            }
            match result.map_err(|throw| vm.catch(throw)) {
                Ok(_) if is(Disposal::Sync) => {}
                Ok(pending) => {
                    self.0.set(&vm.heap, HAS_AWAITED, true);
                    return Ok(Some(pending));
                }
                Err(error) => self.fail(vm, error),
            }
        }
        if self.owes_await() {
            self.0.set(&vm.heap, NEEDS_AWAIT, false);
            return Ok(Some(Value::UNDEFINED));
        }
        self.0.get(ERROR).present().map_or(Ok(None), |error| Err(vm.throw(error)))
    }
}
