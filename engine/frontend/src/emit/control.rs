//! Leaving statements early: `break`, `continue` and `return` through open iterators and `finally` blocks.

use thermos_bytecode::{Label, Oddball, Op, Reg, Routine, Test};

use super::Emitter;

#[derive(Clone, Copy)]
pub struct OpenIterator {
    pub iterator: Reg,
    pub next: Reg,
    pub is_async: bool,
    /// Holds true if there is no need to close it.
    pub done: Option<Reg>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    /// Leaves the controls from `depth` on.
    Jump {
        depth: usize,
        to: Label,
    },
    Return,
}

/// A statement around the one being compiled.
pub enum Control<'a> {
    /// What `break` or `continue` can go to.
    Target { labels: Vec<&'a str>, takes_unlabeled: bool, is_continue: bool, to: Label },
    /// `handler` is the one outside it.
    Iterator { open: OpenIterator, handler: Option<Label> },
    /// Each exit goes to `entry` with its number in `token`, and a return has its value in `value`.
    Finally { token: Reg, value: Reg, entry: Label, exits: Vec<Exit> },
}

const FALL_THROUGH: i32 = -1;
const RETHROW: i32 = -2;

impl<'e, 'a> Emitter<'e, 'a> {
    /// Runs `emit` inside a statement that `break` or `continue` can leave, and binds the label after it.
    pub(super) fn with_target(
        &mut self,
        labels: Vec<&'a str>,
        takes_unlabeled: bool,
        is_continue: bool,
        emit: impl FnOnce(&mut Self, Label),
    ) {
        let to = self.code.label();
        self.controls.push(Control::Target { labels, takes_unlabeled, is_continue, to });
        emit(self, to);
        self.controls.pop();
        self.code.bind(to);
    }

    pub(super) fn exit_for(&self, label: Option<&str>, continues: bool) -> Option<Exit> {
        self.controls.iter().enumerate().rev().find_map(|(depth, control)| match control {
            Control::Target { labels, takes_unlabeled, is_continue, to } if *is_continue == continues => {
                label.map_or(*takes_unlabeled, |label| labels.contains(&label)).then_some(Exit::Jump { depth, to: *to })
            }
            _ => None,
        })
    }

    /// The label of an exit that has nothing to clean up.
    pub(super) fn plain_jump(&self, exit: Exit) -> Option<Label> {
        let Exit::Jump { depth, to } = exit else { return None };
        self.controls[depth..].iter().all(|control| matches!(control, Control::Target { .. })).then_some(to)
    }

    /// `result` is the value of a return.
    pub(super) fn leave(&mut self, exit: Exit, result: Reg) {
        if !self.code.is_reachable() {
            return;
        }
        let (current, depth) = (self.code.handler(), if let Exit::Jump { depth, .. } = exit { depth } else { 0 });
        for index in (depth..self.controls.len()).rev() {
            match &mut self.controls[index] {
                Control::Target { .. } => {}
                &mut Control::Iterator { open, handler } => {
                    self.code.set_handler(handler);
                    self.close_iterator(open);
                }
                &mut Control::Finally { token, value, entry, ref mut exits } => {
                    let number = exits.iter().position(|&other| other == exit).unwrap_or(exits.len());
                    if number == exits.len() {
                        exits.push(exit);
                    }
                    if exit == Exit::Return {
                        self.copy(value, result);
                    }
                    self.integer(number as i32, Some(token));
                    self.jump(entry);
                    break;
                }
            }
        }
        match exit {
            Exit::Jump { to, .. } => self.jump(to),
            Exit::Return => self.leave_function(result),
        }
        self.code.set_handler(current);
    }

    /// Runs `body`, and `on_error` with the exception if it throws.
    pub(super) fn try_catch(&mut self, body: impl FnOnce(&mut Self), on_error: impl FnOnce(&mut Self, Reg)) {
        let (handler, done) = (self.code.label(), self.code.label());
        let outer = self.code.set_handler(Some(handler));
        self.scoped(body);
        self.code.set_handler(outer);
        self.jump(done);
        self.code.bind(handler);
        self.scoped(|this| {
            let error = this.produce(this.mark(), None, |dst| Op::Catch { dst });
            on_error(this, error);
        });
        self.code.bind(done);
    }

    /// Runs `body`, and then `cleanup` however it ends. `on_error` sees an exception before the cleanup.
    pub(super) fn try_finally(
        &mut self,
        body: impl FnOnce(&mut Self),
        on_error: impl FnOnce(&mut Self, Reg),
        cleanup: impl FnOnce(&mut Self),
    ) {
        let (mark, entry) = (self.mark(), self.code.label());
        let (token, value) = (self.integer(FALL_THROUGH, None), self.oddball(Oddball::Undefined, None));
        self.controls.push(Control::Finally { token, value, entry, exits: Vec::new() });
        self.try_catch(body, |this, error| {
            this.copy(value, error);
            this.integer(RETHROW, Some(token));
            on_error(this, error);
        });
        let Some(Control::Finally { exits, .. }) = self.controls.pop() else { return };
        self.code.bind(entry);
        self.scoped(cleanup);
        let exits = exits.into_iter().enumerate().map(|(number, exit)| (number as i32, Some(exit)));
        for (number, exit) in exits.chain([(RETHROW, None)]) {
            let other = self.code.label();
            self.emit(Op::JumpIfInt { when: false, a: token, b: number, to: other });
            match exit {
                Some(exit) => self.leave(exit, value),
                None => self.emit(Op::Throw { src: value }),
            }
            self.code.bind(other);
        }
        self.release(mark);
    }

    /// Runs `body`, and closes the iterator if it throws or is left early.
    pub(super) fn with_iterator(&mut self, open: OpenIterator, body: impl FnOnce(&mut Self)) {
        self.controls.push(Control::Iterator { open, handler: self.code.handler() });
        self.try_catch(body, |this, error| {
            this.unless_done(open, |this| match open.is_async {
                true => this.try_catch(|this| this.close_async_iterator(open.iterator), |_, _| {}),
                false => this.emit(Op::IteratorClose { quiet: true, iterator: open.iterator, next: open.next }),
            });
            this.emit(Op::Throw { src: error });
        });
        self.controls.pop();
    }

    fn unless_done(&mut self, open: OpenIterator, emit: impl FnOnce(&mut Self)) {
        match open.done {
            Some(done) => self.only_if(done, Test::True, false, emit),
            None => emit(self),
        }
    }

    pub(super) fn close_iterator(&mut self, open: OpenIterator) {
        self.unless_done(open, |this| match open.is_async {
            true => this.close_async_iterator(open.iterator),
            false => this.emit(Op::IteratorClose { quiet: false, iterator: open.iterator, next: open.next }),
        });
    }

    /// Runs statements that declare resources with `using`, and disposes of those.
    pub(super) fn with_resources(&mut self, is_async: bool, body: impl FnOnce(&mut Self)) {
        let (mark, resources) = (self.mark(), self.runtime(Routine::NewResources, &[], None));
        let outer = std::mem::replace(&mut self.resources, resources);
        let fail = |this: &mut Self, error| this.perform(Routine::FailResources, &[resources, error]);
        self.try_finally(body, fail, |this| {
            if !is_async {
                return this.perform(Routine::DisposeResources, &[resources]);
            }
            let (head, done, pending) = (this.code.loop_head(), this.code.label(), this.temporary());
            this.runtime(Routine::DisposeResources, &[resources], Some(pending));
            this.jump_if(pending, Test::Empty, true, done);
            this.try_catch(|this| this.await_value(pending, pending), fail);
            this.emit(Op::JumpBack { to: head });
            this.code.bind(done);
        });
        self.resources = outer;
        self.release(mark);
    }
}
