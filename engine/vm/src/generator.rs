//! Generator objects: a coroutine, and where it stands.
//!
//! <https://tc39.es/ecma262/#sec-generator-abstract-operations>

use thermos_bytecode::ResumeMode;
use thermos_heap::{Kind, Object, Value};

use crate::{Coroutine, Intrinsic, JsResult, Vm};

/// The fields of the object.
const COROUTINE: usize = 0;
const STATE: usize = 1;

const NOT_STARTED: Value = Value::int(0);
const SUSPENDED: Value = Value::int(1);
const RUNNING: Value = Value::int(2);
/// It is about to suspend with the result object of the iterator that it delegates to.
const DELEGATING: Value = Value::int(3);
const DONE: Value = Value::int(4);

enum Step {
    Yielded(Value),
    Delegated(Value),
    Returned(Value),
}

impl Vm {
    pub(crate) fn new_generator(&mut self, coroutine: Value, callee: Option<Object>) -> JsResult<Object> {
        let generator = self.new_from_constructor(callee, Kind::Generator, Intrinsic::GeneratorPrototype)?;
        generator.set_field(&self.heap, COROUTINE, coroutine);
        generator.set_field(&self.heap, STATE, NOT_STARTED);
        Ok(generator)
    }

    pub(crate) fn mark_delegating(&self, generator: Object) {
        generator.set_field(&self.heap, STATE, DELEGATING);
    }

    pub(crate) fn finish_generator(&self, generator: Object) {
        generator.set_field(&self.heap, STATE, DONE);
        generator.set_field(&self.heap, COROUTINE, Value::UNDEFINED);
    }

    #[inline]
    fn advance_generator(&mut self, generator: Object, value: Value, mode: ResumeMode) -> JsResult<Step> {
        let state = generator.field(STATE);
        if state == RUNNING {
            return Err(self.type_error("Generator is already running"));
        }
        let may_run = state == SUSPENDED || mode == ResumeMode::Next;
        let Some(coroutine) = Coroutine::from_value(generator.field(COROUTINE)).filter(|_| may_run) else {
            self.finish_generator(generator);
            return match mode {
                ResumeMode::Next => Ok(Step::Returned(Value::UNDEFINED)),
                ResumeMode::Throw => Err(self.throw(value)),
                ResumeMode::Return => Ok(Step::Returned(value)),
            };
        };
        generator.set_field(&self.heap, STATE, RUNNING);
        let result = self.resume(coroutine, value, mode as i32).inspect_err(|_| self.finish_generator(generator))?;
        let step = match generator.field(STATE) {
            DONE => return Ok(Step::Returned(result)),
            DELEGATING => Step::Delegated(result),
            _ => Step::Yielded(result),
        };
        generator.set_field(&self.heap, STATE, SUSPENDED);
        Ok(step)
    }

    /// `next`, `throw` or `return`.
    pub fn resume_generator(&mut self, generator: Object, value: Value, mode: ResumeMode) -> JsResult {
        Ok(match self.advance_generator(generator, value, mode)? {
            Step::Yielded(value) => self.new_iterator_result(value, false).into(),
            Step::Delegated(result) => result,
            Step::Returned(value) => self.new_iterator_result(value, true).into(),
        })
    }

    /// The [`crate::Stepper`] of generators.
    pub fn step_generator(&mut self, generator: Object) -> JsResult<Option<Value>> {
        match self.advance_generator(generator, Value::UNDEFINED, ResumeMode::Next)? {
            Step::Yielded(value) => Ok(Some(value)),
            Step::Delegated(result) => self.iterator_result_value(result),
            Step::Returned(_) => Ok(None),
        }
    }
}
