//! Generators and async functions: `yield`, `yield*` and `await` as suspensions of a coroutine.

use oxc_ast::ast;
use thermos_bytecode::{Arguments, FunctionFlags, Label, Op, Out, Reg, ResumeMode, Routine, Test};

use super::control::Exit;
use super::{Destination, Emitter};

impl<'e, 'a> Emitter<'e, 'a> {
    /// Runs the code of an async function, whose exceptions reject its promise.
    pub(super) fn with_promise(&mut self, code: impl FnOnce(&mut Self)) {
        self.outcome = self.runtime(Routine::NewPromise, &[], None);
        self.failing_with(Routine::RejectPromise, code);
    }

    fn failing_with(&mut self, routine: Routine, code: impl FnOnce(&mut Self)) {
        self.try_catch(code, |this, error| {
            let src = this.runtime(routine, &[this.outcome, error], Some(error));
            this.emit(Op::Return { src });
        });
    }

    /// Returns the generator object, and runs `code` when that is first resumed.
    pub(super) fn generator(&mut self, code: impl FnOnce(&mut Self)) {
        let is_async = self.is(FunctionFlags::ASYNC);
        let routine = if is_async { Routine::NewAsyncGenerator } else { Routine::NewGenerator };
        self.coroutine = self.runtime(Routine::NewCoroutine, &[Reg::CALLEE], None);
        self.outcome = self.runtime(routine, &[self.coroutine, Reg::CALLEE], None);
        self.scoped(|this| {
            let (value, mode) = (this.temporary(), this.temporary());
            this.suspend(this.outcome, value, mode);
        });
        if is_async { self.failing_with(Routine::AsyncGeneratorThrow, code) } else { code(self) }
    }

    fn suspend(&mut self, src: Reg, value: Reg, mode: Reg) {
        self.emit(Op::Suspend { coroutine: self.coroutine, src });
        self.emit(Op::Resumed { value: Out(value), mode: Out(mode) });
    }

    fn jump_if_mode(&mut self, a: Reg, mode: ResumeMode, when: bool, to: Label) {
        self.emit(Op::JumpIfInt { when, a, b: mode as i32, to });
    }

    /// `result` must be no variable.
    pub(super) fn await_value(&mut self, value: Reg, result: Reg) {
        self.perform(Routine::Await, &[self.coroutine, value]);
        let (mode, fulfilled) = (self.scoped(Self::temporary), self.code.label());
        self.suspend(self.outcome, result, mode);
        self.jump_if_mode(mode, ResumeMode::Next, true, fulfilled);
        self.emit(Op::Throw { src: result });
        self.code.bind(fulfilled);
    }

    /// Gives `src` to the generator's consumer, and gets the answer in `value` and `mode`.
    fn exchange(&mut self, src: Reg, value: Reg, mode: Reg) {
        if !self.is(FunctionFlags::ASYNC) {
            return self.suspend(src, value, mode);
        }
        self.runtime(Routine::AsyncGeneratorYield, &[self.outcome, src], Some(mode));
        self.only_if(mode, Test::True, false, |this| this.suspend(Reg::UNDEFINED, value, mode));
        self.runtime(Routine::AsyncGeneratorValue, &[self.outcome], Some(value));
        self.runtime(Routine::AsyncGeneratorMode, &[self.outcome], Some(mode));
        // A request to return awaits its value, and becomes a throw if that is rejected.
        let done = self.code.label();
        self.jump_if_mode(mode, ResumeMode::Return, false, done);
        self.try_catch(
            |this| this.await_value(value, value),
            |this, error| {
                this.copy(value, error);
                this.integer(ResumeMode::Throw as i32, Some(mode));
            },
        );
        self.code.bind(done);
    }

    pub(super) fn yield_expression(&mut self, it: &'e ast::YieldExpression<'a>, dst: Destination) -> Reg {
        let value = self.scratch(dst);
        let mut src = it.argument.as_ref().map_or(Reg::UNDEFINED, |argument| self.value(argument));
        self.code.position = it.span.start;
        if it.delegate {
            return self.delegate(src, value);
        }
        if self.is(FunctionFlags::ASYNC) {
            self.await_value(src, value);
            src = value;
        }
        let (mode, next, thrown) = (self.temporary(), self.code.label(), self.code.label());
        self.exchange(src, value, mode);
        self.jump_if_mode(mode, ResumeMode::Next, true, next);
        self.jump_if_mode(mode, ResumeMode::Throw, true, thrown);
        self.leave(Exit::Return, value);
        self.code.bind(thrown);
        self.emit(Op::Throw { src: value });
        self.code.bind(next);
        value
    }

    pub(super) fn get(&mut self, object: Reg, name: &str, dst: Destination) -> Reg {
        let name = self.atom(name);
        self.produce(self.mark(), dst, |dst| Op::GetNamed { dst, object, name })
    }

    /// Calls a method of an iterator, and checks the result, which an async iterator first awaits.
    pub(super) fn call_iterator(
        &mut self,
        callee: Reg,
        iterator: Reg,
        arguments: Arguments,
        is_async: bool,
        result: Reg,
    ) {
        self.emit(Op::Call { dst: Out(result), callee, this: iterator, arguments });
        if is_async {
            self.await_value(result, result);
        }
        self.only_if(result, Test::Object, false, |this| this.throw_made(Routine::NewIteratorResultError, &[result]));
    }

    fn call_return(&mut self, iterator: Reg, is_async: bool) {
        let mark = self.mark();
        let method = self.get(iterator, "return", None);
        self.only_if(method, Test::Nullish, false, |this| {
            this.call_iterator(method, iterator, Arguments::NONE, is_async, method)
        });
        self.release(mark);
    }

    pub(super) fn close_async_iterator(&mut self, iterator: Reg) {
        self.call_return(iterator, true);
    }

    /// <https://tc39.es/ecma262/#sec-generator-function-definitions-runtime-semantics-evaluation>, for `yield*`.
    fn delegate(&mut self, iterable: Reg, value: Reg) -> Reg {
        let is_async = self.is(FunctionFlags::ASYNC);
        let iterator =
            self.runtime(if is_async { Routine::GetAsyncIterator } else { Routine::GetIterator }, &[iterable], None);
        let (next, mode) = (self.get(iterator, "next", None), self.integer(ResumeMode::Next as i32, None));
        let (method, result) = (self.temporary(), self.temporary());
        let [call, throwing, finished, returning, end] = [(); 5].map(|()| self.code.label());
        self.copy(value, Reg::UNDEFINED);

        let head = self.code.loop_head();
        self.copy(method, next);
        self.jump_if_mode(mode, ResumeMode::Next, true, call);
        self.jump_if_mode(mode, ResumeMode::Throw, true, throwing);
        self.get(iterator, "return", Some(method));
        self.jump_if(method, Test::Nullish, false, call);
        if is_async {
            self.await_value(value, value);
        }
        self.jump(returning);
        self.code.bind(throwing);
        self.get(iterator, "throw", Some(method));
        self.jump_if(method, Test::Nullish, false, call);
        self.call_return(iterator, is_async);
        self.throw_new(Routine::NewTypeError, "The iterator does not provide a 'throw' method");
        self.code.bind(call);
        self.call_iterator(method, iterator, Arguments::one(value), is_async, result);
        let src = self.get(result, "done", Some(method));
        self.emit(Op::JumpIfTruthy { when: true, src, to: finished });
        if is_async {
            self.get(result, "value", Some(result));
        } else {
            self.perform(Routine::YieldResult, &[self.outcome]);
        }
        self.exchange(result, value, mode);
        self.emit(Op::JumpBack { to: head });

        self.code.bind(finished);
        self.get(result, "value", Some(value));
        self.jump_if_mode(mode, ResumeMode::Return, false, end);
        self.code.bind(returning);
        self.leave(Exit::Return, value);
        self.code.bind(end);
        value
    }
}
