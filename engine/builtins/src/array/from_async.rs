//! `Array.fromAsync`: an async function written as the steps between its awaits.
//!
//! <https://tc39.es/ecma262/#sec-array.fromasync>

use thermos_vm::{NativeFn, Storage};

use super::access::{create_element, set_length};
use super::{new_for_class, optional_mapper};
use crate::support::*;

const PROMISE: usize = 0;
/// Undefined if there is none.
const MAPPER: usize = 1;
const MAPPER_THIS: usize = 2;
const RESULT: usize = 3;
/// An async iterator and its `next`, or an array-like and its length.
const SOURCE: usize = 4;
const NEXT: usize = 5;
const LENGTH: usize = 6;
const INDEX: usize = 7;
/// The exception for which the iterator is being closed.
const FAILURE: usize = 8;

/// The function's variables.
#[derive(Clone, Copy)]
struct Task(Storage);

pub fn from_async(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (task, promise) = (Task(vm.new_storage(FAILURE + 1)), vm.new_promise());
    task.0.copy_from(&vm.heap, PROMISE, &[promise.into(), args.get(1), args.get(2)]);
    task.0.set(&vm.heap, INDEX, 0);
    let outcome = task.start(vm, this, args);
    task.reject_if_failed(vm, outcome).map(|_| promise.into())
}

/// A reaction that runs one step of the task that is its data.
macro_rules! reaction {
    ($step:expr) => {
        |vm, _, args| {
            let step: fn(Task, &mut Vm, Value) -> JsResult<()> = $step;
            let outcome = step(Task(args.record()), vm, args.get(0));
            Task(args.record()).reject_if_failed(vm, outcome)
        }
    };
}

const REJECT: NativeFn = reaction!(|_, vm, reason| Err(vm.throw(reason)));
const CLOSE: NativeFn = reaction!(Task::close);

impl Task {
    fn object(self, slot: usize) -> Object {
        self.0.get(slot).as_object().expect("the slot holds an object")
    }

    fn index(self) -> u64 {
        self.0.get(INDEX).as_number().expect("the slot holds a number") as u64
    }

    fn reject_if_failed(self, vm: &mut Vm, outcome: JsResult<()>) -> JsResult {
        if let Err(pending) = outcome {
            vm.complete_promise(self.object(PROMISE), Err(pending));
        }
        Ok(Value::UNDEFINED)
    }

    fn wait_for(self, vm: &mut Vm, value: Value, handlers: [NativeFn; 2]) -> JsResult<()> {
        vm.promise_resolve(value).map(|promise| vm.then_natively(promise, handlers, self.0.into(), None))
    }

    fn start(self, vm: &mut Vm, class: Value, args: Args) -> JsResult<()> {
        optional_mapper(vm, args)?;
        let (items, async_method) = (args.get(0), vm.get_method(args.get(0), names::ASYNC_ITERATOR)?);
        let sync_method = if async_method.is_none() { vm.get_method(items, names::ITERATOR)? } else { None };
        if let Some(method) = async_method.or(sync_method) {
            let result = new_for_class(vm, class, None)?;
            self.0.set(&vm.heap, RESULT, result);
            let mut record = vm.iterator_from_method(items, method)?;
            if sync_method.is_some() {
                let iterator = vm.to_object(record.iterator)?;
                record.iterator = vm.async_from_sync_iterator(iterator, record.next)?.into();
                record.next = vm.get_value(record.iterator, names::NEXT)?;
            }
            self.0.copy_from(&vm.heap, SOURCE, &[record.iterator, record.next]);
        } else {
            let source = vm.to_object(items)?;
            let length = vm.length_of(source)?;
            let result = new_for_class(vm, class, Some(length))?;
            self.0.copy_from(&vm.heap, RESULT, &[result.into(), source.into(), Value::EMPTY, length.into()]);
        }
        self.request(vm)
    }

    fn request(self, vm: &mut Vm) -> JsResult<()> {
        match self.0.get(LENGTH).as_number() {
            None => {
                let result = vm.call(self.0.get(NEXT), self.0.get(SOURCE), &[])?;
                let take: NativeFn = reaction!(|task, vm, result| match vm.iterator_result_value(result)? {
                    Some(value) => task.map(vm, value),
                    None => task.finish(vm),
                });
                self.wait_for(vm, result, [take, REJECT])
            }
            Some(length) if self.index() < length as u64 => {
                let value = vm.get_index(self.object(SOURCE), self.index())?;
                self.wait_for(vm, value, [reaction!(Task::map), REJECT])
            }
            Some(_) => self.finish(vm),
        }
    }

    fn map(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        if self.0.get(MAPPER).is_undefined() {
            return self.add(vm, value);
        }
        let mapped = vm.call(self.0.get(MAPPER), self.0.get(MAPPER_THIS), &[value, self.0.get(INDEX)]);
        mapped
            .and_then(|mapped| self.wait_for(vm, mapped, [reaction!(Task::add), CLOSE]))
            .or_else(|pending| self.abort(vm, pending))
    }

    fn add(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        if let Err(pending) = create_element(vm, self.object(RESULT), self.index(), value) {
            return self.abort(vm, pending);
        }
        self.0.set(&vm.heap, INDEX, self.index() + 1);
        self.request(vm)
    }

    fn finish(self, vm: &mut Vm) -> JsResult<()> {
        set_length(vm, self.object(RESULT), self.index())
            .map(|()| vm.resolve_promise(self.object(PROMISE), self.0.get(RESULT)))
    }

    fn abort(self, vm: &mut Vm, pending: Throw) -> JsResult<()> {
        let reason = vm.catch(pending);
        self.close(vm, reason)
    }

    /// AsyncIteratorClose for an exception, which wins over whatever closing does.
    fn close(self, vm: &mut Vm, reason: Value) -> JsResult<()> {
        let (iterator, rethrow): (_, NativeFn) =
            (self.0.get(SOURCE), reaction!(|task, vm, _| Err(vm.throw(task.0.get(FAILURE)))));
        self.0.set(&vm.heap, FAILURE, reason);
        if self.0.get(LENGTH).is_empty()
            && let Ok(Some(method)) = vm.get_method(iterator, names::RETURN)
            && let Ok(result) = vm.call(method, iterator, &[])
            && self.wait_for(vm, result, [rethrow; 2]).is_ok()
        {
            return Ok(());
        }
        Err(vm.throw(reason))
    }
}
