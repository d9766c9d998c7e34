//! Async generator objects: a coroutine with a queue of requests. Its bytecode takes requests from the queue.
//!
//! <https://tc39.es/ecma262/#sec-asyncgenerator-abstract-operations>

use thermos_bytecode::ResumeMode;
use thermos_heap::{Kind, Object, Storage, Value};

use crate::{Args, Coroutine, Intrinsic, JsResult, NativeFn, Vm};

/// The fields of the object.
const COROUTINE: usize = 0;
const STATE: usize = 1;
const FIRST_REQUEST: usize = 2;
const LAST_REQUEST: usize = 3;

/// The slots of a request.
const NEXT: usize = 0;
const MODE: usize = 1;
const VALUE: usize = 2;
const PROMISE: usize = 3;

const NOT_STARTED: Value = Value::int(0);
const SUSPENDED: Value = Value::int(1);
/// It is running, awaiting or draining its queue, and will get to each request by itself.
const BUSY: Value = Value::int(2);
const DONE: Value = Value::int(3);

fn first_request(generator: Object) -> Option<Storage> {
    Storage::from_value(generator.field(FIRST_REQUEST))
}

/// The value and the mode of the request that the generator is answering.
pub(crate) fn current_request(generator: Object) -> [Value; 2] {
    first_request(generator).map_or([Value::UNDEFINED; 2], |request| [request.get(VALUE), request.get(MODE)])
}

impl Vm {
    pub(crate) fn new_async_generator(&mut self, coroutine: Value, callee: Option<Object>) -> JsResult<Object> {
        let generator = self.new_from_constructor(callee, Kind::AsyncGenerator, Intrinsic::AsyncGeneratorPrototype)?;
        generator.set_field(&self.heap, COROUTINE, coroutine);
        generator.set_field(&self.heap, STATE, NOT_STARTED);
        Ok(generator)
    }

    /// `next`, `throw` or `return`, whose answer settles `promise`.
    pub fn request_from_async_generator(&mut self, generator: Object, value: Value, mode: ResumeMode, promise: Object) {
        let request = self.storage_from(&[Value::UNDEFINED, Value::int(mode as i32), value, promise.into()]);
        match first_request(generator).and(Storage::from_value(generator.field(LAST_REQUEST))) {
            Some(last) => last.set(&self.heap, NEXT, request),
            None => generator.set_field(&self.heap, FIRST_REQUEST, request),
        }
        generator.set_field(&self.heap, LAST_REQUEST, request);
        let state = generator.field(STATE);
        generator.set_field(&self.heap, STATE, BUSY);
        match Coroutine::from_value(generator.field(COROUTINE)) {
            _ if state == BUSY => {}
            Some(coroutine) if state == SUSPENDED || mode == ResumeMode::Next => {
                // Only a full stack throws here, before any of the body has run.
                if let Err(throw) = self.resume(coroutine, value, mode as i32) {
                    self.finish_async_generator(generator, Err(throw));
                }
            }
            _ => self.drain_requests(generator),
        }
    }

    /// <https://tc39.es/ecma262/#sec-asyncgeneratorcompletestep>
    fn answer_request(&mut self, generator: Object, completion: JsResult, done: bool) {
        let request = first_request(generator).expect("a generator runs only for a request");
        generator.set_field(&self.heap, FIRST_REQUEST, request.get(NEXT));
        let result = completion.map(|value| self.new_iterator_result(value, done).into());
        self.complete_promise(request.get(PROMISE).as_object().expect("a request has a promise"), result);
    }

    /// Gives whether another request is waiting. If not, the caller suspends.
    pub(crate) fn yield_from_async_generator(&mut self, generator: Object, value: Value) -> bool {
        self.answer_request(generator, Ok(value), false);
        let has_more = first_request(generator).is_some();
        generator.set_field(&self.heap, STATE, if has_more { BUSY } else { SUSPENDED });
        has_more
    }

    pub(crate) fn finish_async_generator(&mut self, generator: Object, completion: JsResult) {
        self.answer_request(generator, completion, true);
        self.drain_requests(generator);
    }

    /// <https://tc39.es/ecma262/#sec-asyncgeneratordrainqueue>
    fn drain_requests(&mut self, generator: Object) {
        fn finish(vm: &mut Vm, args: Args, completion: JsResult) -> JsResult {
            vm.finish_async_generator(args.data().as_object().expect("the data is the generator"), completion);
            Ok(Value::UNDEFINED)
        }
        let handlers: [NativeFn; 2] = [
            |vm, _, args| finish(vm, args, Ok(args.get(0))),
            |vm, _, args| {
                let throw = vm.throw(args.get(0));
                finish(vm, args, Err(throw))
            },
        ];
        generator.set_field(&self.heap, COROUTINE, Value::UNDEFINED);
        while let Some(request) = first_request(generator) {
            let completion = match request.get(MODE).as_int() {
                Some(mode) if mode == ResumeMode::Throw as i32 => Err(self.throw(request.get(VALUE))),
                Some(mode) if mode == ResumeMode::Return as i32 => match self.promise_resolve(request.get(VALUE)) {
                    Ok(promise) => return self.then_natively(promise, handlers, generator.into(), None),
                    Err(throw) => Err(throw),
                },
                _ => Ok(Value::UNDEFINED),
            };
            self.answer_request(generator, completion, true);
        }
        generator.set_field(&self.heap, STATE, DONE);
    }
}
