//! The pass over functions and top levels: parameters, `this`, `arguments` and the flags that callers see.

use oxc_ast::ast::{self, ArrowFunctionBody, BindingPattern, Directive, Program, Span, Statement};
use oxc_ast_visit::VisitJs;
use oxc_span::GetSpan;
use thermos_bytecode::FunctionFlags;

use super::builder::{ALWAYS, ARGUMENTS, Builder, Context, NAMELESS};
use super::declarations::Declaring;
use super::{BindingId, BindingKind, Code, Function, Receiver, ScopeKind, set_number};
use crate::Goal;

const COMMONJS_PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

#[derive(Clone, Copy)]
pub enum Role {
    Declaration,
    Expression,
    /// `start` is where its text starts.
    Method {
        home: BindingId,
        start: u32,
    },
    Constructor {
        home: BindingId,
        fields: Option<BindingId>,
        derived: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Special {
    This,
    NewTarget,
    Callee,
}

fn says_strict(directives: &[Directive<'_>]) -> bool {
    directives.iter().any(Directive::is_use_strict)
}

pub fn is_simple(parameters: &ast::FormalParameters<'_>) -> bool {
    parameters.rest.is_none()
        && parameters.items.iter().all(|item| item.initializer.is_none() && item.pattern.is_binding_identifier())
}

fn holds_expression(pattern: &BindingPattern<'_>) -> bool {
    match pattern {
        BindingPattern::BindingIdentifier(_) => false,
        BindingPattern::ObjectPattern(object) => {
            object.properties.iter().any(|property| property.computed || holds_expression(&property.value))
        }
        BindingPattern::ArrayPattern(array) => {
            let rest = array.rest.iter().map(|rest| &rest.argument);
            array.elements.iter().flatten().chain(rest).any(holds_expression)
        }
        BindingPattern::AssignmentPattern(_) => true,
    }
}

impl<'a> Builder<'a> {
    pub fn receiver(&mut self) -> &mut Receiver {
        &mut self.out.receivers[self.at.receiver as usize]
    }

    pub fn use_special(&mut self, special: Special) {
        let (receiver, next_id) = (self.at.receiver as usize, self.out.bindings.len() as u32);
        let receiver = &mut self.out.receivers[receiver];
        let (binding, name) = match special {
            Special::This => (&mut receiver.this, "this"),
            Special::NewTarget => (&mut receiver.new_target, "new.target"),
            Special::Callee => (&mut receiver.callee, "constructor"),
        };
        let (id, scope) = (*binding.get_or_insert(next_id), receiver.scope);
        if id == next_id {
            self.add_binding(scope, name, NAMELESS, BindingKind::Hidden);
        }
        self.touch(id);
    }

    pub fn super_call(&mut self, position: u32) {
        if !self.receiver().derived {
            return self.fail(position, "'super' keyword unexpected here");
        }
        [Special::This, Special::NewTarget, Special::Callee].into_iter().for_each(|special| self.use_special(special));
    }

    pub fn arguments_escape(&mut self, position: u32) {
        let escape = &mut self.receiver().arguments_escape;
        *escape = Some(escape.map_or(position, |earlier| earlier.min(position)));
    }

    /// Starts a function with its first scope, and gives the context to restore. An arrow has no `receiver`.
    pub fn open_function(
        &mut self,
        code: Code<'a>,
        span: Span,
        mut flags: FunctionFlags,
        kind: ScopeKind,
        receiver: Option<Receiver>,
    ) -> Context {
        let (outer, scope) = (self.at, self.out.scopes.len() as u32);
        flags.set(FunctionFlags::STRICT, outer.strict || flags.contains(FunctionFlags::STRICT));
        if flags.intersects(FunctionFlags::CLASS | FunctionFlags::GENERATOR | FunctionFlags::ASYNC) {
            flags |= FunctionFlags::TAKES_NEW_TARGET;
        }
        self.at = Context {
            function: self.out.functions.len() as u32,
            scope: outer.scope,
            var_scope: scope,
            receiver: if receiver.is_some() { self.out.receivers.len() as u32 } else { outer.receiver },
            strict: flags.contains(FunctionFlags::STRICT),
            can_return: true,
            first_label: self.labels.len(),
            base_depth: self.depth,
            ..Context::default()
        };
        let (name, owner) = std::mem::take(&mut self.naming);
        self.out.functions.push(Function {
            code,
            parameters: None,
            name,
            owner,
            span,
            flags,
            scope,
            body_scope: None,
            receiver: self.at.receiver,
            owns_receiver: receiver.is_some(),
            awaits: false,
            variable: None,
            block: None,
            this_property_count: 0,
            depth: 0,
            parent: outer.function,
            created_at: span.start,
        });
        self.out.receivers.extend(receiver.map(|receiver| Receiver { scope, this_ready: u32::MAX, ..receiver }));
        self.begin_repetition();
        self.open_scope(kind, span.start);
        outer
    }

    /// Ends the function that `open_function` started, and gives its number.
    pub fn close_function(&mut self, outer: Context, own_name: Option<ast::Ident<'a>>) -> u32 {
        let (index, scope) = (self.at.function, self.scope());
        let owns_receiver = self.out.function(index).owns_receiver;
        self.settle_block_functions();
        if owns_receiver && self.receiver().in_function && !self.receiver().in_initializer {
            self.declare_arguments();
        }
        if let Some(name) = own_name {
            let name_id = self.name_id(name);
            let is_used = self.has_unresolved(name_id) || self.out.scope(scope).visible_to_eval;
            if is_used && self.binding_in(scope, name_id).is_none() {
                self.add_binding(scope, name.as_str(), name_id, BindingKind::FunctionName);
            }
        }
        self.resolve_scope();
        if owns_receiver {
            self.map_arguments();
            if self.receiver().new_target.is_some() {
                self.out.functions[index as usize].flags |= FunctionFlags::TAKES_NEW_TARGET;
            }
        }
        self.at = outer;
        index
    }

    fn declare_arguments(&mut self) {
        let scope = self.scope();
        if !self.has_unresolved(ARGUMENTS) && self.receiver().arguments_escape.is_none() {
            return;
        }
        let id = match self.binding_in(scope, ARGUMENTS) {
            Some(id) if self.out.binding(id).kind != BindingKind::Var => return,
            Some(id) => id,
            None => self.add_binding(scope, "arguments", ARGUMENTS, BindingKind::Var),
        };
        let binding = &mut self.out.bindings[id as usize];
        binding.reassigned |= binding.ready.start != u32::MAX;
        (binding.kind, binding.ready) = (BindingKind::Parameter, ALWAYS);
        self.receiver().arguments = Some(id);
        // A `var arguments` under parameters with expressions starts as the object.
        let body = self.out.function(self.at.function).body_scope;
        let mut variables = body.iter().flat_map(|&body| &self.out.scope(body).bindings);
        if let Some(&variable) = variables.find(|&&variable| self.out.binding(variable).name_id == ARGUMENTS) {
            self.out.bindings[variable as usize].twin = Some(id);
        }
    }

    /// Ties `arguments` to the parameters, if the language asks for that and a program could tell.
    fn map_arguments(&mut self) {
        let function = self.out.function(self.at.function);
        let receiver = &self.out.receivers[self.at.receiver as usize];
        let (Some(arguments), false) = (receiver.arguments, self.at.strict) else { return };
        if !function.parameters.is_none_or(is_simple) {
            return;
        }
        let bindings = self.out.scope(function.scope).bindings.iter().copied();
        let parameters = bindings.filter(|&id| id != arguments && self.out.binding(id).kind == BindingKind::Parameter);
        let parameters: Vec<BindingId> = parameters.collect();
        let is_observable =
            parameters.iter().map(|&id| self.out.binding(id)).any(|parameter| match receiver.arguments_escape {
                Some(escape) => parameter.reassigned || parameter.captured || parameter.last_use > escape,
                None => parameter.reassigned && receiver.reads_elements,
            });
        if is_observable {
            self.receiver().mapped_arguments = true;
            for id in parameters {
                self.capture(id);
                self.out.bindings[id as usize].reassigned = true;
            }
        }
    }

    pub fn hoisted_function(&mut self, function: &ast::Function<'a>, binding: BindingId) -> u32 {
        let index = self.function(function, Role::Declaration);
        self.out.functions[index as usize].created_at = self.out.scope(self.scope()).start;
        self.out.bindings[binding as usize].function = Some(index);
        index
    }

    pub fn function(&mut self, function: &ast::Function<'a>, role: Role) -> u32 {
        let function = self.alloc(function);
        let (directives, statements) = match &function.body {
            Some(body) => (&body.directives[..], &body.statements[..]),
            None => {
                self.fail(function.span.end, "The function has no body");
                (&[][..], &[][..])
            }
        };
        let (mut flags, mut span) = (FunctionFlags::empty(), function.span);
        let mut receiver = Receiver { in_function: true, ..Receiver::default() };
        match role {
            Role::Declaration | Role::Expression => {
                flags.set(FunctionFlags::CONSTRUCTOR, !function.generator && !function.r#async);
            }
            Role::Method { home, start } => (receiver.home, span.start) = (Some(home), start),
            Role::Constructor { home, fields, derived } => {
                (receiver.home, receiver.fields, receiver.derived) = (Some(home), fields, derived);
                flags = FunctionFlags::CONSTRUCTOR | FunctionFlags::CLASS;
                flags.set(FunctionFlags::DERIVED, derived);
            }
        }
        flags.set(FunctionFlags::GENERATOR, function.generator);
        flags.set(FunctionFlags::ASYNC, function.r#async);
        flags.set(FunctionFlags::STRICT, says_strict(directives));
        if let Some(name) = &function.id {
            self.naming.0 = name.name.as_str().into();
        }
        let outer = self.open_function(Code::Statements(statements), span, flags, ScopeKind::Function, Some(receiver));
        if let Some(name) = &function.id {
            self.identifier(name.name, name.span.start, true);
        }
        if self.receiver().derived {
            self.use_special(Special::This);
            let is_super_call = |statement: &&Statement<'a>| matches!(statement, Statement::ExpressionStatement(it) if it.expression.is_super_call_expression());
            self.receiver().this_ready = statements.iter().find(is_super_call).map_or(u32::MAX, |call| call.span().end);
        }
        let is_plain = matches!(role, Role::Declaration | Role::Expression);
        self.parameters(&function.params, directives, is_plain);
        self.body(function.params.span.end, |this| this.statements(statements, span.end));
        let own_name = function.id.as_ref().filter(|_| matches!(role, Role::Expression));
        let index = self.close_function(outer, own_name.map(|name| name.name));
        set_number(&function.node_id, index);
        index
    }

    pub fn arrow(&mut self, arrow: &ast::ArrowFunctionExpression<'a>) {
        let arrow = self.alloc(arrow);
        let (code, directives) = match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => (Code::Statements(&body.statements), &body.directives[..]),
            body => (Code::Expression(body.to_expression()), &[][..]),
        };
        let mut flags = FunctionFlags::empty();
        flags.set(FunctionFlags::ASYNC, arrow.r#async);
        flags.set(FunctionFlags::STRICT, says_strict(directives));
        let outer = self.open_function(code, arrow.span, flags, ScopeKind::Function, None);
        self.at.in_static_block = outer.in_static_block;
        self.parameters(&arrow.params, directives, false);
        self.at.in_static_block = false;
        self.body(arrow.params.span.end, |this| match code {
            Code::Statements(statements) => this.statements(statements, arrow.span.end),
            Code::Expression(value) => this.visit_expression(value),
            _ => {}
        });
        set_number(&arrow.node_id, self.close_function(outer, None));
    }

    fn parameters(&mut self, parameters: &'a ast::FormalParameters<'a>, directives: &[Directive<'a>], is_plain: bool) {
        self.out.functions[self.at.function as usize].parameters = Some(parameters);
        let simple = is_simple(parameters);
        if !simple && says_strict(directives) {
            self.fail(
                directives[0].span.start,
                "Illegal 'use strict' directive in function with non-simple parameter list",
            );
        }
        self.visit_directives_of(directives);
        let rest = parameters.rest.as_ref().map(|rest| &rest.rest.argument);
        let has_expressions = !simple
            && (parameters.items.iter().any(|item| item.initializer.is_some() || holds_expression(&item.pattern))
                || rest.is_some_and(holds_expression));
        if has_expressions {
            self.out.scopes[self.at.var_scope as usize].kind = ScopeKind::Parameters;
        }
        let allows_repeats = is_plain && simple && !self.at.strict;
        let how = |end| {
            let ready = if has_expressions { Span::new(end, u32::MAX) } else { ALWAYS };
            Declaring { kind: BindingKind::Parameter, ready, allows_repeats }
        };
        self.at.in_parameters = true;
        for item in &parameters.items {
            self.pattern(&item.pattern, how(item.span.end));
            item.initializer.iter().for_each(|value| self.initializer(&item.pattern, value));
        }
        rest.iter().for_each(|rest| self.pattern(rest, how(rest.span().end)));
        self.at.in_parameters = false;
    }

    fn visit_directives_of(&mut self, directives: &[Directive<'a>]) {
        directives.iter().for_each(|directive| self.visit_string_literal(&directive.expression));
    }

    fn body(&mut self, start: u32, visit: impl FnOnce(&mut Self)) {
        let parameters = self.scope();
        if self.out.scope(parameters).kind != ScopeKind::Parameters {
            return visit(self);
        }
        let body = self.open_scope(ScopeKind::Body, start);
        self.out.functions[self.at.function as usize].body_scope = Some(body);
        self.at.var_scope = body;
        visit(self);
        self.close_scope();
        self.at.var_scope = parameters;
        for id in self.out.scope(body).bindings.clone() {
            let name = self.out.binding(id).name_id;
            if self.out.binding(id).kind == BindingKind::Var {
                self.out.bindings[id as usize].twin = self.binding_in(parameters, name);
            }
        }
    }

    pub fn top_level(&mut self, program: &'a Program<'a>, goal: &Goal) {
        let mut flags = FunctionFlags::empty();
        flags.set(FunctionFlags::STRICT, self.is_module || says_strict(&program.directives));
        flags.set(FunctionFlags::TAKES_NEW_TARGET, self.is_module);
        let mut receiver = Some(Receiver { in_function: *goal == Goal::CommonJs, ..Receiver::default() });
        let kind = match goal {
            Goal::Escaped { goal, .. } => return self.top_level(program, goal),
            Goal::Script => ScopeKind::Script,
            Goal::Module => ScopeKind::Module,
            Goal::CommonJs => ScopeKind::Function,
            Goal::IndirectEval => ScopeKind::Eval,
            Goal::DirectEval(table) => {
                receiver = None;
                if self.open_caller(table).is_none() {
                    return self.fail(0, "The description of the eval code's scope is damaged");
                }
                ScopeKind::Eval
            }
            Goal::Function { body_start } => return self.dynamic_function(program, *body_start),
        };
        let outer = self.open_function(Code::Statements(&program.body), program.span, flags, kind, receiver);
        self.at.can_return = *goal == Goal::CommonJs;
        if *goal == Goal::CommonJs {
            for name in COMMONJS_PARAMETERS {
                let name_id = self.name_id(name.into());
                self.add_binding(self.scope(), name, name_id, BindingKind::Parameter);
            }
        }
        self.visit_directives_of(&program.directives);
        self.statements(&program.body, u32::MAX);
        if kind == ScopeKind::Module {
            self.capture_exports();
        } else if kind == ScopeKind::Eval {
            self.settle_block_functions();
            self.hand_variables_to_caller();
        }
        self.out.last_directive = program.directives.last().map(|directive| &directive.expression);
        self.close_function(outer, None);
        while self.at.scope.is_some() {
            self.resolve_scope();
        }
    }

    /// The parameters and the body were given apart, so neither may close or comment out the other.
    fn dynamic_function(&mut self, program: &'a Program<'a>, body_start: u32) {
        match &program.body[..] {
            [Statement::FunctionDeclaration(function)]
                if function.body.as_ref().is_some_and(|body| body.span == Span::new(body_start, program.span.end)) =>
            {
                let (code, receiver) = (Code::Closure(function), Some(Receiver::default()));
                let outer = self.open_function(code, program.span, FunctionFlags::empty(), ScopeKind::Script, receiver);
                self.function(function, Role::Declaration);
                self.close_function(outer, None);
            }
            _ => self.fail(body_start, "Arg string terminates parameters early"),
        }
    }
}
