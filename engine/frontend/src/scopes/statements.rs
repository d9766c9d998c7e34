//! The pass over statements: their scopes, labels and loops.

use oxc_ast::ast::{self, BlockStatement, Expression, ForStatementInit, ForStatementLeft, Span, Statement};
use oxc_ast_visit::VisitJs;
use oxc_span::GetSpan;

use super::builder::{ALWAYS, Builder, NEVER};
use super::declarations::{Declaring, binding_kind};
use super::{BindingKind, ScopeCell, ScopeKind, number_of, set_number, set_scope};

fn unlabeled<'s, 'a>(mut statement: &'s Statement<'a>) -> &'s Statement<'a> {
    while let Statement::LabeledStatement(labeled) = statement {
        statement = &labeled.body;
    }
    statement
}

fn declares_lexically(statement: &Statement<'_>) -> bool {
    match unlabeled(statement) {
        Statement::VariableDeclaration(declaration) => !declaration.kind.is_var(),
        other => other.is_declaration(),
    }
}

impl<'a> Builder<'a> {
    /// Statements that run in order and end at `end`.
    pub fn statements(&mut self, statements: &[Statement<'a>], end: u32) {
        for statement in statements {
            self.nested(|| statement.span().start, |this| this.statement(statement, end));
        }
    }

    /// The body of an `if`, a loop or `with`.
    fn substatement(&mut self, statement: &Statement<'a>) {
        if let Statement::FunctionDeclaration(function) = unlabeled(statement) {
            self.misplaced_function(function);
        }
        self.statements(std::slice::from_ref(statement), statement.span().end);
    }

    fn misplaced_function(&mut self, function: &ast::Function<'a>) {
        let message = match self.at.strict {
            true => "In strict mode code, functions can only be declared at top level or inside a block.",
            false => {
                "In non-strict mode code, functions can only be declared at top level, inside a block, or as \
                      the body of an if statement."
            }
        };
        self.fail(function.span.start, message);
    }

    fn statement(&mut self, statement: &Statement<'a>, region_end: u32) {
        match statement {
            Statement::ExpressionStatement(it) => self.visit_expression(&it.expression),
            Statement::VariableDeclaration(it) => self.variable_declaration(it, region_end),
            Statement::FunctionDeclaration(it) => self.function_declaration(it),
            Statement::ClassDeclaration(it) => self.class_declaration(it, region_end),
            Statement::BlockStatement(it) => self.block(it),
            Statement::EmptyStatement(_) | Statement::DebuggerStatement(_) => {}
            Statement::ThrowStatement(it) => self.visit_expression(&it.argument),
            Statement::ReturnStatement(it) => {
                if !self.at.can_return {
                    self.fail(it.span.start, "Illegal return statement");
                }
                it.argument.iter().for_each(|value| self.visit_expression(value));
            }
            Statement::IfStatement(it) => {
                self.visit_expression(&it.test);
                self.branch(&it.consequent);
                it.alternate.iter().for_each(|alternate| self.branch(alternate));
            }
            Statement::WhileStatement(it) => self.in_loop(|this| {
                this.visit_expression(&it.test);
                this.substatement(&it.body);
            }),
            Statement::DoWhileStatement(it) => self.in_loop(|this| {
                this.substatement(&it.body);
                this.visit_expression(&it.test);
            }),
            Statement::ForStatement(it) => self.for_statement(it),
            Statement::ForInStatement(it) => self.for_each(&it.left, &it.right, &it.body, &it.scope_id, true),
            Statement::ForOfStatement(it) => {
                if it.r#await {
                    self.awaits(it.span.start);
                }
                self.for_each(&it.left, &it.right, &it.body, &it.scope_id, false);
            }
            Statement::SwitchStatement(it) => self.switch(it),
            Statement::TryStatement(it) => {
                self.block(&it.block);
                it.handler.iter().for_each(|handler| self.catch_clause(handler));
                it.finalizer.iter().for_each(|finalizer| self.block(finalizer));
            }
            Statement::LabeledStatement(it) => self.labeled(it),
            Statement::BreakStatement(it) => self.jump(it.label.as_ref(), it.span, false),
            Statement::ContinueStatement(it) => self.jump(it.label.as_ref(), it.span, true),
            Statement::WithStatement(it) => self.with(it),
            _ => self.module_declaration(statement, region_end),
        }
    }

    pub fn block(&mut self, block: &BlockStatement<'a>) {
        if !block.body.iter().any(declares_lexically) {
            return self.statements(&block.body, block.span.end);
        }
        set_scope(&block.scope_id, self.open_scope(ScopeKind::Block, block.span.start));
        self.statements(&block.body, block.span.end);
        self.close_scope();
    }

    fn branch(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::FunctionDeclaration(function) if !self.at.strict => {
                let scope = self.open_scope(ScopeKind::Block, function.span.start);
                self.function_declaration(function);
                self.out.functions[number_of(&function.node_id) as usize].block = Some(scope);
                self.close_scope();
            }
            _ => self.substatement(statement),
        }
    }

    fn in_loop(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.at;
        self.begin_repetition();
        (self.at.in_loop, self.at.can_break) = (true, true);
        visit(self);
        self.at = outer;
    }

    fn for_statement(&mut self, it: &ast::ForStatement<'a>) {
        let (outer, functions) = (self.at, self.out.functions.len());
        match &it.init {
            Some(ForStatementInit::VariableDeclaration(declaration)) => {
                if !declaration.kind.is_var() {
                    // Each iteration copies this scope, so it shares its cell with no other.
                    self.begin_repetition();
                    set_scope(&it.scope_id, self.open_scope(ScopeKind::Block, it.span.start));
                    self.begin_repetition();
                }
                self.variable_declaration(declaration, it.span.end);
            }
            Some(init) => self.visit_expression(init.to_expression()),
            None => {}
        }
        // The number says whether a closure may keep the scope as it was before the first iteration.
        let seen_by_eval = self.out.scope(self.scope()).visible_to_eval;
        set_number(&it.node_id, u32::from(seen_by_eval || self.out.functions.len() > functions));
        self.in_loop(|this| {
            it.test.iter().chain(&it.update).for_each(|expression| this.visit_expression(expression));
            this.substatement(&it.body);
        });
        if it.scope_id.get().is_some() {
            self.close_scope();
        }
        self.at = outer;
    }

    /// With a lexical declaration, `scope` is that of each iteration, and the declaration's number is the scope in
    /// which `right` finds the names uninitialised.
    fn for_each(
        &mut self,
        left: &ForStatementLeft<'a>,
        right: &Expression<'a>,
        body: &Statement<'a>,
        scope: &ScopeCell,
        is_for_in: bool,
    ) {
        let ForStatementLeft::VariableDeclaration(declaration) = left else {
            self.visit_expression(right);
            return self.in_loop(|this| {
                this.whole_target(left.to_assignment_target());
                this.substatement(body);
            });
        };
        let Some(declarator) = declaration.declarations.first() else { return };
        let kind = binding_kind(declaration);
        let mut ready = body.span();
        if let Some(value) = &declarator.init {
            if !is_for_in || self.at.strict || kind != BindingKind::Var || !declarator.id.is_binding_identifier() {
                self.fail(declarator.span.start, "for-in and for-of loop variables may not have an initializer");
            }
            self.initializer(&declarator.id, value);
            ready.start = declarator.span.end;
        }
        if kind == BindingKind::Var {
            self.visit_expression(right);
        } else {
            let head = self.open_scope(ScopeKind::Block, declaration.span.start);
            set_number(&declaration.node_id, head);
            self.check_using(declaration);
            self.visit_expression(right);
            for name in declarator.id.get_binding_identifiers() {
                let name_id = self.name_id(name.name);
                let is_seen = self.has_unresolved(name_id) || self.out.scope(head).visible_to_eval;
                if is_seen && self.binding_in(head, name_id).is_none() {
                    let id = self.add_binding(head, name.name.as_str(), name_id, BindingKind::Let);
                    self.out.bindings[id as usize].ready = NEVER;
                }
            }
            self.close_scope();
        }
        self.in_loop(|this| {
            if kind != BindingKind::Var {
                set_scope(scope, this.open_scope(ScopeKind::Block, declaration.span.start));
            }
            this.pattern(&declarator.id, Declaring::new(kind, ready));
            if declarator.init.is_some() {
                this.keep_readable(&declarator.id);
            }
            this.substatement(body);
            if kind != BindingKind::Var {
                this.close_scope();
            }
        });
    }

    /// The variable of `for (var x = 1 in o)` is read as it was, even if the loop never runs.
    fn keep_readable(&mut self, pattern: &ast::BindingPattern<'a>) {
        let name = pattern.get_identifier_name().map(|name| self.name_id(name));
        if let Some(id) = name.and_then(|name| self.binding_in(self.at.var_scope, name)) {
            self.out.bindings[id as usize].used_early = true;
        }
    }

    fn switch(&mut self, it: &ast::SwitchStatement<'a>) {
        self.visit_expression(&it.discriminant);
        let outer = self.at;
        self.at.can_break = true;
        let has_scope = it.cases.iter().flat_map(|case| &case.consequent).any(declares_lexically);
        if has_scope {
            set_scope(&it.scope_id, self.open_scope(ScopeKind::Block, it.discriminant.span().end));
        }
        for case in &it.cases {
            case.test.iter().for_each(|test| self.visit_expression(test));
            self.statements(&case.consequent, case.span.end - 1);
        }
        if has_scope {
            self.close_scope();
        }
        self.at = outer;
    }

    fn catch_clause(&mut self, clause: &ast::CatchClause<'a>) {
        let Some(parameter) = &clause.param else { return self.block(&clause.body) };
        // It starts where its block does, which is how a declaration knows that it is directly in that block.
        set_scope(&clause.scope_id, self.open_scope(ScopeKind::Catch, clause.body.span.start));
        let how = match parameter.pattern.is_binding_identifier() {
            true => Declaring::new(BindingKind::CatchParameter, ALWAYS),
            false => Declaring::new(BindingKind::Let, clause.body.span),
        };
        self.pattern(&parameter.pattern, how);
        self.block(&clause.body);
        self.close_scope();
    }

    fn labeled(&mut self, it: &ast::LabeledStatement<'a>) {
        let name = it.label.name.as_str();
        self.label_name(&it.label);
        if self.labels[self.at.first_label..].iter().any(|label| label.0 == name) {
            self.fail(it.span.start, format!("Label '{name}' has already been declared"));
        }
        if let Statement::FunctionDeclaration(function) = &it.body
            && self.at.strict
        {
            self.misplaced_function(function);
        }
        self.labels.push((name, unlabeled(&it.body).is_iteration_statement()));
        self.statements(std::slice::from_ref(&it.body), it.span.end);
        self.labels.pop();
    }

    fn label_name(&mut self, label: &ast::LabelIdentifier<'a>) {
        self.identifier(label.name, label.span.start, false);
    }

    fn jump(&mut self, label: Option<&ast::LabelIdentifier<'a>>, span: Span, is_continue: bool) {
        let Some(label) = label else {
            if is_continue && !self.at.in_loop {
                self.fail(span.start, "Illegal continue statement: no surrounding iteration statement");
            } else if !self.at.can_break {
                self.fail(span.start, "Illegal break statement");
            }
            return;
        };
        let (name, position) = (label.name.as_str(), label.span.start);
        match self.labels[self.at.first_label..].iter().find(|label| label.0 == name) {
            None => self.fail(position, format!("Undefined label '{name}'")),
            Some((_, false)) if is_continue => {
                self.fail(
                    position,
                    format!("Illegal continue statement: '{name}' does not denote an iteration statement"),
                );
            }
            Some(_) => {}
        }
    }

    fn with(&mut self, it: &ast::WithStatement<'a>) {
        if self.at.strict {
            self.fail(it.span.start, "Strict mode code may not include a with statement");
        }
        self.visit_expression(&it.object);
        let outer = self.at;
        let scope = self.open_scope(ScopeKind::With, it.span.start);
        set_scope(&it.scope_id, scope);
        let object = self.add_hidden("with object");
        self.out.scopes[scope as usize].object = Some(self.capture(object));
        self.at.in_with = true;
        self.substatement(&it.body);
        self.close_scope();
        self.at = outer;
    }
}
