//! Statements other than loops.

use oxc_ast::ast::{self, Declaration, ExportDefaultDeclarationKind, Expression, Statement, VariableDeclaration};
use oxc_span::GetSpan;
use thermos_bytecode::{FunctionFlags, Label, Op, Reg, Routine, SwitchKind, SwitchTable};

use super::Emitter;
use super::control::Exit;
use super::operators::Constant;
use super::patterns::Target;
use crate::scopes::{Storage, number_of, scope_of};

/// With fewer cases, comparing one by one is as fast as a table.
const MIN_TABLE_CASES: usize = 3;

impl<'e, 'a> Emitter<'e, 'a> {
    pub(super) fn statements(&mut self, statements: &'e [Statement<'a>]) {
        let declarations = statements.iter().filter_map(|statement| match statement {
            Statement::VariableDeclaration(declaration) => Some(&**declaration),
            _ => None,
        });
        self.disposing(declarations, |this| statements.iter().for_each(|statement| this.statement(statement)));
    }

    /// Runs `emit`, and disposes of the resources that `declarations` hold, if any.
    pub(super) fn disposing(
        &mut self,
        declarations: impl Iterator<Item = &'e VariableDeclaration<'a>>,
        emit: impl FnOnce(&mut Self),
    ) {
        match declarations.filter(|it| it.kind.is_using()).map(|it| it.kind.is_await()).max() {
            Some(is_async) => self.with_resources(is_async, emit),
            None => emit(self),
        }
    }

    pub(super) fn reset_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.copy(completion, Reg::UNDEFINED);
        }
    }

    pub(super) fn statement(&mut self, statement: &'e Statement<'a>) {
        if !self.code.is_reachable() {
            return self.loop_labels.clear();
        }
        let mark = self.mark();
        self.code.position = statement.span().start;
        match statement {
            Statement::ExpressionStatement(it) => match self.completion {
                Some(completion) => {
                    let value = self.value(&it.expression);
                    self.copy(completion, value);
                }
                None => self.effect(&it.expression),
            },
            Statement::VariableDeclaration(it) => self.variable_declaration(it),
            Statement::BlockStatement(it) => self.block(it),
            Statement::IfStatement(it) => self.if_statement(it),
            Statement::ReturnStatement(it) => self.return_statement(it),
            Statement::ThrowStatement(it) => {
                let src = self.value(&it.argument);
                self.emit_at(it.span.start, Op::Throw { src });
            }
            Statement::BreakStatement(_) | Statement::ContinueStatement(_) => {
                self.exit_of(statement).inspect(|&exit| self.leave(exit, Reg::UNDEFINED));
            }
            Statement::WhileStatement(it) => self.while_loop(&it.test, &it.body, true),
            Statement::DoWhileStatement(it) => self.while_loop(&it.test, &it.body, false),
            Statement::ForStatement(it) => self.for_loop(it),
            Statement::ForInStatement(it) => self.for_in(it),
            Statement::ForOfStatement(it) => self.for_of(it),
            Statement::SwitchStatement(it) => self.switch(it),
            Statement::TryStatement(it) => self.try_statement(it),
            Statement::LabeledStatement(it) => self.labeled(it),
            Statement::WithStatement(it) => self.with(it),
            Statement::FunctionDeclaration(it) => self.function_declaration(it),
            Statement::ClassDeclaration(it) => self.class_declaration(it),
            Statement::ExportDeclaration(it) => match &it.declaration {
                Declaration::VariableDeclaration(it) => self.variable_declaration(it),
                Declaration::ClassDeclaration(it) => self.class_declaration(it),
                _ => {}
            },
            Statement::ExportDefaultDeclaration(it) => match (&it.declaration, it.declaration.as_expression()) {
                (ExportDefaultDeclarationKind::ClassDeclaration(class), _) => self.class_declaration(class),
                (_, Some(value)) => self.initialize_with(self.default_export(), |this, dst| this.evaluate(value, dst)),
                _ => {}
            },
            _ => {}
        }
        self.release(mark);
    }

    fn default_export(&self) -> u32 {
        self.analysis.module.default.unwrap_or_default()
    }

    fn block(&mut self, block: &'e ast::BlockStatement<'a>) {
        self.in_scope(scope_of(&block.scope_id), |this| this.statements(&block.body));
    }

    pub(super) fn variable_declaration(&mut self, declaration: &'e VariableDeclaration<'a>) {
        for declarator in &declaration.declarations {
            self.scoped(|this| match &declarator.init {
                Some(value) => this.declarator(declaration, this.binding_target(&declarator.id), value),
                None if declaration.kind.is_var() => {}
                None => this.bind_value(&declarator.id, Reg::UNDEFINED),
            });
        }
    }

    fn declarator(&mut self, declaration: &VariableDeclaration<'a>, target: Target<'e, 'a>, value: &'e Expression<'a>) {
        let Target::Variable(variable) = target else {
            let source = self.value(value);
            self.destructured = Some(value);
            return self.assign_value(target, source);
        };
        let place = self.variable_place(variable);
        let value = match self.fresh_register(variable) {
            Some(register) => self.while_fresh(register, |this| this.evaluate(value, Some(register))),
            None => self.evaluate(value, self.direct_register(place)),
        };
        self.add_resource(declaration, value);
        self.store(place, value);
    }

    pub(super) fn add_resource(&mut self, declaration: &VariableDeclaration<'a>, value: Reg) {
        if declaration.kind.is_using() {
            self.scoped(|this| {
                let is_async = this.boolean(declaration.kind.is_await(), None);
                this.perform(Routine::AddResource, &[this.resources, value, is_async]);
            });
        }
    }

    fn class_declaration(&mut self, class: &'e ast::Class<'a>) {
        let declared = class.id.as_ref().and_then(|name| self.declared(name).reference.binding);
        self.initialize_with(declared.unwrap_or(self.default_export()), |this, dst| this.class(class, None, dst));
    }

    /// The function was made when its scope was entered. In a sloppy block, a variable may now get it too.
    fn function_declaration(&mut self, declaration: &'e ast::Function<'a>) {
        let function = self.analysis.function(number_of(&declaration.node_id));
        let declared = declaration.id.as_ref().and_then(|name| self.declared(name).reference.binding);
        let Some((variable, declared)) = function.variable.zip(declared) else { return };
        if self.analysis.binding(variable).used || self.analysis.binding(variable).storage != Storage::Register {
            self.in_scope(function.block, |this| {
                this.initialize_with(variable, |this, dst| this.load_unchecked(declared, dst))
            });
        }
    }

    fn exit_of(&self, statement: &Statement<'a>) -> Option<Exit> {
        let name = |label: &Option<ast::LabelIdentifier<'a>>| label.as_ref().map(|label| label.name.as_str());
        match statement {
            Statement::BreakStatement(it) => self.exit_for(name(&it.label), false),
            Statement::ContinueStatement(it) => self.exit_for(name(&it.label), true),
            Statement::BlockStatement(it)
                if it.body.len() == 1 && !matches!(it.body[0], Statement::BlockStatement(_)) =>
            {
                self.exit_of(&it.body[0])
            }
            _ => None,
        }
    }

    fn if_statement(&mut self, it: &'e ast::IfStatement<'a>) {
        self.reset_completion();
        let alternate = |this: &mut Self| it.alternate.iter().for_each(|alternate| this.statement(alternate));
        if let Some(to) = self.exit_of(&it.consequent).and_then(|exit| self.plain_jump(exit)) {
            self.branch(&it.test, true, to);
            return alternate(self);
        }
        if it.alternate.is_some() {
            return self.either(&it.test, |this| this.statement(&it.consequent), alternate);
        }
        let done = self.code.label();
        self.branch(&it.test, false, done);
        self.statement(&it.consequent);
        self.code.bind(done);
    }

    fn return_statement(&mut self, it: &'e ast::ReturnStatement<'a>) {
        match &it.argument {
            Some(argument) => self.return_value(argument),
            None => self.leave(Exit::Return, Reg::UNDEFINED),
        }
    }

    pub(super) fn return_value(&mut self, expression: &'e Expression<'a>) {
        let mark = self.mark();
        let is_plain = self.outcome == Reg::UNDEFINED && !self.is(FunctionFlags::DERIVED) && self.controls.is_empty();
        match expression.without_parentheses() {
            // Each arm returns by itself, which saves a move and a jump.
            Expression::ConditionalExpression(it) if is_plain => {
                self.either(
                    &it.test,
                    |this| this.return_value(&it.consequent),
                    |this| this.return_value(&it.alternate),
                );
            }
            _ => {
                let mut value = self.value(expression);
                if self.is(FunctionFlags::ASYNC | FunctionFlags::GENERATOR) {
                    let result = self.temporary();
                    self.await_value(std::mem::replace(&mut value, result), result);
                }
                self.code.position = expression.span().start;
                self.leave(Exit::Return, value);
            }
        }
        self.release(mark);
    }

    fn labeled(&mut self, it: &'e ast::LabeledStatement<'a>) {
        self.loop_labels.push(it.label.name.as_str());
        if matches!(it.body, Statement::LabeledStatement(_)) || it.body.is_iteration_statement() {
            return self.statement(&it.body);
        }
        let labels = std::mem::take(&mut self.loop_labels);
        self.with_target(labels, false, false, |this, _| this.statement(&it.body));
    }

    fn with(&mut self, it: &'e ast::WithStatement<'a>) {
        let (value, scope) = (self.value(&it.object), scope_of(&it.scope_id));
        let object = self.runtime(Routine::ToObject, &[value], None);
        self.reset_completion();
        self.in_scope(scope, |this| {
            this.analysis.scope(this.scope).object.inspect(|&binding| this.initialize(binding, object));
            this.statement(&it.body);
        });
    }

    fn try_statement(&mut self, it: &'e ast::TryStatement<'a>) {
        self.reset_completion();
        let body = |this: &mut Self| match &it.handler {
            Some(clause) => {
                this.try_catch(|this| this.block(&it.block), |this, error| this.catch_clause(clause, error))
            }
            None => this.block(&it.block),
        };
        let Some(finalizer) = &it.finalizer else { return body(self) };
        self.try_finally(
            body,
            |_, _| {},
            |this| {
                // The block's value counts only if it is left early.
                let saved = this.completion.map(|completion| (completion, this.copy_to_temporary(completion)));
                this.reset_completion();
                this.block(finalizer);
                saved.inspect(|&(completion, saved)| this.copy(completion, saved));
            },
        );
    }

    fn catch_clause(&mut self, clause: &'e ast::CatchClause<'a>, error: Reg) {
        self.reset_completion();
        self.in_scope(scope_of(&clause.scope_id), |this| {
            clause.param.iter().for_each(|parameter| this.bind_value(&parameter.pattern, error));
            this.block(&clause.body);
        });
    }

    fn switch(&mut self, it: &'e ast::SwitchStatement<'a>) {
        let tests = it.cases.iter().filter_map(|case| case.test.as_ref());
        let last_computed = tests.rev().find(|test| self.constant(test).is_none());
        let src = self.value_until(&it.discriminant, last_computed.map_or(it.discriminant.span(), GetSpan::span).end);
        self.reset_completion();
        let labels: Vec<Label> = it.cases.iter().map(|_| self.code.label()).collect();
        let cases = || it.cases.iter().zip(labels.iter().copied());
        let emit = |this: &mut Self, exit: Label| {
            let tests: Vec<_> = cases().filter_map(|(case, label)| Some((case.test.as_ref()?, label))).collect();
            let table = this.switch_table(&tests).filter(|_| this.code.is_reachable());
            let has_table = table.is_some();
            if let Some(table) = table {
                table.cases.iter().for_each(|case| this.code.use_label(case.1));
                this.emit(Op::Switch { src, table: this.code.body.switches.len() as u32 });
                this.code.body.switches.push(table);
            } else {
                tests.iter().for_each(|&(test, label)| this.branch_on_identity(src, test, true, label));
            }
            let default = cases().find(|(case, _)| case.test.is_none()).map_or(exit, |(_, label)| label);
            if has_table && default == exit {
                this.emit(Op::Reach {});
            }
            this.jump(default);
            for (index, (case, label)) in cases().enumerate() {
                this.code.bind(label);
                if has_table && (!case.consequent.is_empty() || index + 1 == labels.len()) {
                    this.emit(Op::Reach {});
                }
                case.consequent.iter().for_each(|statement| this.statement(statement));
            }
        };
        self.in_scope(scope_of(&it.scope_id), |this| this.with_target(Vec::new(), true, false, emit));
    }

    /// A table, if the cases are all integers or all strings.
    fn switch_table(&mut self, tests: &[(&'e Expression<'a>, Label)]) -> Option<SwitchTable> {
        let first = tests.first().filter(|_| tests.len() >= MIN_TABLE_CASES)?.0;
        let kind = if self.int32_constant(first).is_some() { SwitchKind::Int } else { SwitchKind::String };
        let mut cases = Vec::with_capacity(tests.len());
        for &(test, label) in tests {
            cases.push(match (kind, self.constant(test)?) {
                (SwitchKind::String, Constant::String(text)) => (text.intern(self.names).0 as i32, label),
                (SwitchKind::Int, _) => (self.int32_constant(test)?, label),
                _ => return None,
            });
        }
        cases.sort_by_key(|case| case.0);
        cases.dedup_by_key(|case| case.0);
        Some(SwitchTable { kind, cases })
    }
}
