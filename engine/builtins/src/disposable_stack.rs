//! `DisposableStack` and `AsyncDisposableStack`.
//!
//! <https://tc39.es/proposal-explicit-resource-management/#sec-disposablestack-objects>

use thermos_vm::{Args, Disposal, Intrinsic, JsResult, Kind, NativeFn, Object, Resources, Storage, Value, Vm, names};

/// The field with the resources. It is undefined once the stack is disposed.
const RESOURCES: usize = 0;

/// One of the two classes.
struct Stack<const ASYNC: bool>;

pub fn build(vm: &mut Vm) {
    Stack::<false>::build(vm, "dispose", dispose);
}

pub fn build_async(vm: &mut Vm) {
    Stack::<true>::build(vm, "disposeAsync", dispose_async);
}

impl<const ASYNC: bool> Stack<ASYNC> {
    const NAME: &str = if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };
    const KIND: Kind = if ASYNC { Kind::AsyncDisposableStack } else { Kind::DisposableStack };
    const PROTOTYPE: Intrinsic =
        if ASYNC { Intrinsic::AsyncDisposableStackPrototype } else { Intrinsic::DisposableStackPrototype };
    const DISPOSAL: Disposal = if ASYNC { Disposal::Async } else { Disposal::Sync };

    fn build(vm: &mut Vm, method: &str, dispose: NativeFn) {
        let class = if ASYNC { Intrinsic::AsyncDisposableStack } else { Intrinsic::DisposableStack };
        let (_, prototype) = vm.define_class(class, None, Self::NAME, 0, Self::construct);
        vm.on(prototype)
            .method("use", 1, Self::use_resource)
            .method(method, 0, dispose)
            .method("adopt", 2, Self::adopt)
            .method("defer", 1, Self::defer)
            .method("move", 0, Self::move_resources)
            .getter("disposed", |vm, this, _| {
                Ok(Self::receiver(vm, this, "disposed")?.field(RESOURCES).is_undefined().into())
            })
            .tag(Self::NAME)
            .alias(if ASYNC { names::ASYNC_DISPOSE } else { names::DISPOSE }, method);
    }

    fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
        if args.new_target().is_none() {
            return Err(vm.type_error(&format!("Constructor {} requires 'new'", Self::NAME)));
        }
        let (stack, resources) =
            (vm.new_from_constructor(args.new_target(), Self::KIND, Self::PROTOTYPE)?, Resources::new(vm));
        stack.set_field(&vm.heap, RESOURCES, resources.0);
        Ok(stack.into())
    }

    fn receiver(vm: &mut Vm, this: Value, method: &str) -> JsResult<Object> {
        this.as_kind(Self::KIND)
            .ok_or_else(|| vm.incompatible_receiver(this, &format!("{}.prototype.{method}", Self::NAME)))
    }

    fn pending(vm: &mut Vm, this: Value, method: &str) -> JsResult<Resources> {
        let resources = Storage::from_value(Self::receiver(vm, this, method)?.field(RESOURCES)).map(Resources);
        resources.ok_or_else(|| {
            vm.reference_error(&format!("Cannot call {0}.prototype.{method} on an already-disposed {0}", Self::NAME))
        })
    }

    /// Marks the stack as disposed, and gives its resources if it was not.
    fn take(vm: &mut Vm, this: Value, method: &str) -> JsResult<Option<Resources>> {
        let stack = Self::receiver(vm, this, method)?;
        let resources = Storage::from_value(stack.field(RESOURCES)).map(Resources);
        stack.set_field(&vm.heap, RESOURCES, Value::UNDEFINED);
        Ok(resources)
    }

    fn use_resource(vm: &mut Vm, this: Value, args: Args) -> JsResult {
        Self::pending(vm, this, "use")?.add(vm, args.get(0), ASYNC)?;
        Ok(args.get(0))
    }

    fn adopt(vm: &mut Vm, this: Value, args: Args) -> JsResult {
        let resources = Self::pending(vm, this, "adopt")?;
        vm.require_callable(args.get(1))?;
        resources.push(vm, args.get(1), Value::UNDEFINED, args.get(0), Self::DISPOSAL);
        Ok(args.get(0))
    }

    fn defer(vm: &mut Vm, this: Value, args: Args) -> JsResult {
        let resources = Self::pending(vm, this, "defer")?;
        vm.require_callable(args.get(0))?;
        resources.push(vm, args.get(0), Value::UNDEFINED, Value::EMPTY, Self::DISPOSAL);
        Ok(Value::UNDEFINED)
    }

    fn move_resources(vm: &mut Vm, this: Value, _: Args) -> JsResult {
        let resources = Self::pending(vm, this, "move")?;
        Self::take(vm, this, "move")?;
        let stack = vm.new_from_constructor(None, Self::KIND, Self::PROTOTYPE)?;
        stack.set_field(&vm.heap, RESOURCES, resources.0);
        Ok(stack.into())
    }
}

fn dispose(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    Stack::<false>::take(vm, this, "dispose")?.map(|resources| resources.dispose(vm)).transpose()?;
    Ok(Value::UNDEFINED)
}

fn dispose_async(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let promise = vm.new_promise();
    match Stack::<true>::take(vm, this, "disposeAsync") {
        Ok(Some(resources)) => continue_disposal(vm, promise, resources),
        other => vm.complete_promise(promise, other.map(|_| Value::UNDEFINED)),
    }
    Ok(promise.into())
}

fn continue_disposal(vm: &mut Vm, promise: Object, resources: Resources) {
    fn resume(vm: &mut Vm, args: Args, error: Option<Value>) -> JsResult {
        if let Some((promise, resources)) =
            args.record().get(0).as_object().zip(Storage::from_value(args.record().get(1)))
        {
            error.inspect(|&error| Resources(resources).fail(vm, error));
            continue_disposal(vm, promise, Resources(resources));
        }
        Ok(Value::UNDEFINED)
    }
    loop {
        let pending = match resources.dispose(vm) {
            Ok(Some(pending)) => pending,
            end => return vm.complete_promise(promise, end.map(|_| Value::UNDEFINED)),
        };
        match vm.promise_resolve(pending).map_err(|throw| vm.catch(throw)) {
            Ok(awaited) => {
                let handlers: [NativeFn; 2] =
                    [|vm, _, args| resume(vm, args, None), |vm, _, args| resume(vm, args, Some(args.get(0)))];
                let record = vm.storage_from(&[promise.into(), resources.0.into()]);
                return vm.then_natively(awaited, handlers, record.into(), None);
            }
            Err(error) => resources.fail(vm, error),
        }
    }
}
