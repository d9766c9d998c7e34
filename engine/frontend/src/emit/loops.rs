//! Loops. Each has one head, and one `JumpBack` as its last instruction.

use oxc_ast::ast::{self, Expression, ForStatementInit, ForStatementLeft, Statement};
use oxc_span::GetSpan;
use thermos_bytecode::{Arguments, InOut, Label, Op, Out, Reg, Routine, Test};

use super::Emitter;
use super::control::OpenIterator;
use super::patterns::Target;
use crate::scopes::{ScopeCell, number_of, scope_of};

impl<'e, 'a> Emitter<'e, 'a> {
    /// Runs `emit` with the loop's labels, and the label that `break` goes to.
    fn in_loop(&mut self, labels: Vec<&'a str>, emit: impl FnOnce(&mut Self, Vec<&'a str>, Label)) {
        self.reset_completion();
        self.with_target(labels.clone(), true, false, |this, exit| emit(this, labels, exit));
    }

    fn loop_body(&mut self, labels: Vec<&'a str>, body: &'e Statement<'a>) {
        self.with_target(labels, true, true, |this, _| this.statement(body));
    }

    pub(super) fn while_loop(&mut self, test: &'e Expression<'a>, body: &'e Statement<'a>, tests_first: bool) {
        let labels = std::mem::take(&mut self.loop_labels);
        self.in_loop(labels, |this, labels, exit| {
            let head = this.code.loop_head();
            if tests_first {
                this.branch(test, false, exit);
            }
            this.loop_body(labels, body);
            if !tests_first {
                this.branch(test, false, exit);
            }
            this.emit(Op::JumpBack { to: head });
        });
    }

    pub(super) fn for_loop(&mut self, it: &'e ast::ForStatement<'a>) {
        let (labels, scope) = (std::mem::take(&mut self.loop_labels), scope_of(&it.scope_id));
        let declaration =
            if let Some(ForStatementInit::VariableDeclaration(it)) = &it.init { Some(&**it) } else { None };
        let is_let = declaration.is_some_and(|declaration| declaration.kind == ast::VariableDeclarationKind::Let);
        let copied =
            scope.filter(|&id| is_let && self.analysis.scope(id).cell == Some(id)).map(|id| self.analysis.scope(id));
        let copy_scope = |this: &mut Self| {
            if let Some(scope) = copied {
                let src = scope.register.get();
                this.emit(Op::CloneScope { dst: Out(src), src, length: scope.slot_count });
            }
        };
        let run = |this: &mut Self| {
            match (declaration, &it.init) {
                (Some(declaration), _) => this.variable_declaration(declaration),
                (None, Some(init)) => this.effect(init.to_expression()),
                (None, None) => {}
            }
            if number_of(&it.node_id) != 0 {
                copy_scope(this);
            }
            this.in_loop(labels, |this, labels, exit| {
                let head = this.code.loop_head();
                it.test.iter().for_each(|test| this.branch(test, false, exit));
                this.loop_body(labels, &it.body);
                copy_scope(this);
                it.update.iter().for_each(|update| this.effect(update));
                this.emit(Op::JumpBack { to: head });
            });
        };
        self.in_scope(scope, |this| this.disposing(declaration.into_iter(), run));
    }

    /// Evaluates the object of `for`-`in` or `for`-`of`.
    fn subject(&mut self, left: &'e ForStatementLeft<'a>, right: &'e Expression<'a>) -> Reg {
        let subject = match left {
            ForStatementLeft::VariableDeclaration(declaration) if !declaration.kind.is_var() => {
                self.in_scope(Some(number_of(&declaration.node_id)), |this| this.value(right))
            }
            ForStatementLeft::VariableDeclaration(declaration) => {
                self.variable_declaration(declaration);
                self.scoped(|this| this.value(right))
            }
            _ => self.scoped(|this| this.value(right)),
        };
        self.code.position = Self::operand_position(right);
        subject
    }

    fn loop_target(&self, left: &'e ForStatementLeft<'a>) -> Target<'e, 'a> {
        match left {
            ForStatementLeft::VariableDeclaration(declaration) => self.binding_target(&declaration.declarations[0].id),
            _ => self.assignment_target(left.to_assignment_target()),
        }
    }

    /// The loop of `for`-`in` or `for`-`of`. `fetch` gets the next value, or jumps out.
    fn iteration(
        &mut self,
        (left, scope, body): (&'e ForStatementLeft<'a>, &ScopeCell, &'e Statement<'a>),
        labels: Vec<&'a str>,
        open: Option<OpenIterator>,
        fetch: impl FnOnce(&mut Self, Reg),
    ) {
        let (head, target) = (self.code.loop_head(), self.loop_target(left));
        let declaration = if let ForStatementLeft::VariableDeclaration(it) = left { Some(&**it) } else { None };
        let run = |this: &mut Self, value: Reg| {
            let run = |this: &mut Self| {
                this.disposing(declaration.into_iter(), |this| {
                    declaration.inspect(|declaration| this.add_resource(declaration, value));
                    this.assign_value(target, value);
                    this.loop_body(labels, body);
                });
                this.emit(Op::JumpBack { to: head });
            };
            match open {
                Some(open) => this.with_iterator(open, run),
                None => run(this),
            }
        };
        // With no cell to make, the scope can open first, and its variable can take the value directly.
        let scope = scope_of(scope);
        if scope.is_none_or(|id| self.analysis.scope(id).cell != Some(id)) {
            self.in_scope(scope, |this| {
                let value = this.target(this.fresh_target(target));
                this.scoped(|this| fetch(this, value));
                run(this, value);
            });
        } else {
            let value = self.temporary();
            self.scoped(|this| fetch(this, value));
            self.in_scope(scope, |this| run(this, value));
        }
    }

    pub(super) fn for_in(&mut self, it: &'e ast::ForInStatement<'a>) {
        let labels = std::mem::take(&mut self.loop_labels);
        let subject = self.subject(&it.left, &it.right);
        let state = self.runtime(Routine::ForInOpen, &[subject], None);
        self.in_loop(labels, |this, labels, exit| {
            this.iteration((&it.left, &it.scope_id, &it.body), labels, None, |this, key| {
                this.runtime(Routine::ForInNext, &[state], Some(key));
                this.jump_if(key, Test::Undefined, true, exit);
            });
        });
    }

    pub(super) fn for_of(&mut self, it: &'e ast::ForOfStatement<'a>) {
        let (labels, is_async) = (std::mem::take(&mut self.loop_labels), it.r#await);
        let src = self.subject(&it.left, &it.right);
        let (iterator, next) = (self.temporary(), self.temporary());
        if is_async {
            self.runtime(Routine::GetAsyncIterator, &[src], Some(iterator));
            self.get(iterator, "next", Some(next));
        } else {
            self.emit(Op::IteratorOpen { iterator: Out(iterator), next: Out(next), src });
        }
        let open = OpenIterator { iterator, next, is_async, done: None };
        self.in_loop(labels, |this, labels, done| {
            this.iteration((&it.left, &it.scope_id, &it.body), labels, Some(open), |this, value| {
                this.code.position = it.left.span().start;
                if !is_async {
                    return this.emit(Op::IteratorStep { dst: Out(value), iterator, next: InOut(next), done });
                }
                let result = this.temporary();
                this.call_iterator(next, iterator, Arguments::NONE, true, result);
                let src = this.get(result, "done", None);
                this.emit(Op::JumpIfTruthy { when: true, src, to: done });
                this.get(result, "value", Some(value));
            });
        });
    }
}
