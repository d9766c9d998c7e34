//! Declaring names: which declarations conflict, and which functions in blocks also become variables.

use oxc_ast::ast::{self, BindingIdentifier, BindingPattern, Span, VariableDeclaration, VariableDeclarationKind};
use oxc_ast_visit::VisitJs;
use oxc_span::GetSpan;

use super::builder::{ALWAYS, ARGUMENTS, BlockFunction, Builder, LET, NEVER};
use super::{Access, BindingId, BindingKind, ScopeKind, Storage, set_number};

/// How the names in a pattern are declared.
#[derive(Clone, Copy)]
pub struct Declaring {
    pub kind: BindingKind,
    /// Where the names have their values. It is `NEVER` for a `var` with no initializer.
    pub ready: Span,
    /// For parameters, whether a name may be repeated.
    pub allows_repeats: bool,
}

impl Declaring {
    pub fn new(kind: BindingKind, ready: Span) -> Self {
        Declaring { kind, ready, allows_repeats: false }
    }
}

pub fn binding_kind(declaration: &VariableDeclaration<'_>) -> BindingKind {
    match declaration.kind {
        VariableDeclarationKind::Var => BindingKind::Var,
        VariableDeclarationKind::Let => BindingKind::Let,
        _ => BindingKind::Const,
    }
}

impl<'a> Builder<'a> {
    pub fn already_declared(&mut self, position: u32, name: &str) {
        self.fail(position, format!("Identifier '{name}' has already been declared"));
    }

    /// `region_end` is the end of the code that runs only after this declaration has.
    pub fn variable_declaration(&mut self, declaration: &VariableDeclaration<'a>, region_end: u32) {
        let kind = binding_kind(declaration);
        self.check_using(declaration);
        for declarator in &declaration.declarations {
            let has_value = declarator.init.is_some() || kind != BindingKind::Var;
            let ready = if has_value { Span::new(declarator.span.end, region_end) } else { NEVER };
            self.pattern(&declarator.id, Declaring::new(kind, ready));
            if let Some(value) = &declarator.init {
                self.initializer(&declarator.id, value);
            }
        }
    }

    pub fn check_using(&mut self, declaration: &VariableDeclaration<'a>) {
        if !declaration.kind.is_using() {
            return;
        }
        if matches!(self.out.scope(self.scope()).kind, ScopeKind::Script | ScopeKind::Eval) {
            self.fail(declaration.span.start, "A using declaration is not allowed at the top level of a script");
        }
        if declaration.kind.is_await() {
            self.awaits(declaration.span.start);
        }
    }

    pub fn initializer(&mut self, target: &BindingPattern<'a>, value: &ast::Expression<'a>) {
        match target {
            BindingPattern::BindingIdentifier(name) => self.named_value(value, name.name.as_str().into()),
            _ => self.visit_expression(value),
        }
    }

    pub fn pattern(&mut self, pattern: &BindingPattern<'a>, how: Declaring) {
        let position = || pattern.span().start;
        match pattern {
            BindingPattern::BindingIdentifier(name) => _ = self.declare(name, how),
            BindingPattern::AssignmentPattern(default) => {
                self.pattern(&default.left, how);
                self.initializer(&default.left, &default.right);
            }
            BindingPattern::ObjectPattern(object) => self.nested(position, |this| {
                for property in &object.properties {
                    this.visit_property_key(&property.key);
                    this.pattern(&property.value, how);
                }
                object.rest.iter().for_each(|rest| this.pattern(&rest.argument, how));
            }),
            BindingPattern::ArrayPattern(array) => self.nested(position, |this| {
                array.elements.iter().flatten().for_each(|element| this.pattern(element, how));
                array.rest.iter().for_each(|rest| this.pattern(&rest.argument, how));
            }),
        }
    }

    /// Declares a name, and gives the identifier the reference through which its declaration stores.
    pub fn declare(&mut self, identifier: &BindingIdentifier<'a>, how: Declaring) -> BindingId {
        let (name, position) = (identifier.name.as_str(), identifier.span.start);
        let name_id = self.identifier(identifier.name, position, true);
        if how.kind == BindingKind::Var {
            return self.declare_var(identifier, name_id, how.ready);
        }
        if name_id == LET && matches!(how.kind, BindingKind::Let | BindingKind::Const) && !self.in_catch_parameter() {
            self.fail(position, "let is disallowed as a lexically bound name");
        }
        let scope = self.scope();
        let id = match self.binding_in(scope, name_id) {
            Some(id) => {
                self.redeclare(id, position, how);
                id
            }
            None => {
                if how.kind != BindingKind::Function && self.conflicts_outside(name_id) {
                    self.already_declared(position, name);
                }
                let id = self.add_binding(scope, name, name_id, how.kind);
                self.out.bindings[id as usize].ready = how.ready;
                id
            }
        };
        let reference = self.unlinked_reference(position, Access::Initialize);
        self.resolve(reference, id);
        set_number(&identifier.node_id, reference);
        id
    }

    fn in_catch_parameter(&self) -> bool {
        self.out.scope(self.scope()).kind == ScopeKind::Catch
    }

    fn redeclare(&mut self, id: BindingId, position: u32, how: Declaring) {
        use BindingKind::{Function, Parameter, SloppyFunction, Var};
        let binding = &mut self.out.bindings[id as usize];
        match (binding.kind, how.kind) {
            (Var | Function, Function) => {
                binding.reassigned |= binding.kind == Var && binding.ready != NEVER;
                (binding.kind, binding.ready) = (Function, ALWAYS);
            }
            (Parameter, Function) => binding.reassigned = true,
            (SloppyFunction, SloppyFunction) => {}
            (Parameter, Parameter) if how.allows_repeats => binding.reassigned = true,
            (Parameter, Parameter) => self.fail(position, "Duplicate parameter name not allowed in this context"),
            _ => {
                let name = binding.name;
                self.already_declared(position, name);
            }
        }
    }

    /// Whether a lexical name of the current scope meets a `var` declared inside it, or the parameter of its block.
    fn conflicts_outside(&self, name: u32) -> bool {
        let scope = self.scope();
        let parameters = self.out.scope(scope).parent.filter(|&parent| match self.out.scope(parent).kind {
            ScopeKind::Parameters => self.out.scope(scope).kind == ScopeKind::Body,
            ScopeKind::Catch => self.out.scope(parent).start == self.out.scope(scope).start,
            _ => false,
        });
        parameters.is_some_and(|parameters| self.binding_in(parameters, name).is_some())
            || self.binding_in(self.at.var_scope, name).is_some_and(|id| self.out.binding(id).declared_in >= scope)
    }

    fn declare_var(&mut self, identifier: &BindingIdentifier<'a>, name_id: u32, ready: Span) -> BindingId {
        let (name, position, var_scope) = (identifier.name.as_str(), identifier.span.start, self.at.var_scope);
        let passable = |kind| matches!(kind, BindingKind::Parameter | BindingKind::CatchParameter) || kind.is_var();
        let mut in_the_way = self.open_bindings(name_id).take_while(|(_, binding)| binding.scope >= var_scope);
        let conflicts = in_the_way.any(|(_, binding)| !passable(binding.kind));
        drop(in_the_way);
        if conflicts {
            self.already_declared(position, name);
        }
        let id = self.binding_in(var_scope, name_id);
        let id = id.unwrap_or_else(|| self.add_binding(var_scope, name, name_id, BindingKind::Var));
        let is_direct = self.names[name_id as usize].binding == Some(id) && !self.at.in_with;
        let scope = self.scope();
        let binding = &mut self.out.bindings[id as usize];
        binding.declared_in = binding.declared_in.max(scope);
        if ready == NEVER {
            return id;
        }
        let is_first = is_direct && binding.ready == NEVER && binding.storage == Storage::Register;
        if is_first {
            binding.ready = ready;
            binding.reassigned |= self.at.in_loop;
        }
        let reference = self.refer(name_id, position, if is_first { Access::Initialize } else { Access::Write });
        set_number(&identifier.node_id, reference);
        id
    }

    pub fn function_declaration(&mut self, function: &ast::Function<'a>) {
        let Some(name) = &function.id else { return };
        let scope = self.scope();
        let kind = if scope == self.at.var_scope && self.out.scope(scope).kind != ScopeKind::Module {
            BindingKind::Function
        } else if self.at.strict || function.r#async || function.generator {
            BindingKind::LexicalFunction
        } else {
            BindingKind::SloppyFunction
        };
        let id = self.declare(name, Declaring::new(kind, ALWAYS));
        let index = self.hoisted_function(function, id);
        if kind == BindingKind::SloppyFunction {
            self.touch(id);
            self.block_functions.push(BlockFunction { name: name.name, scope, function: index });
        }
    }

    /// Annex B.3.2: as each scope closes, drops the functions whose `var` would conflict with it. Those that reach
    /// the scope of their function's variables get one.
    pub fn settle_block_functions(&mut self) {
        let scope = self.scope();
        let inner = self.block_functions.iter().rev().take_while(|function| function.scope >= scope).count();
        for function in self.block_functions.split_off(self.block_functions.len() - inner) {
            let name = self.name_id(function.name);
            let existing = self.binding_in(scope, name);
            let kind = existing.map(|id| self.out.binding(id).kind);
            let conflicts = kind.is_some_and(|kind| !kind.is_var() && kind != BindingKind::CatchParameter);
            if conflicts && function.scope != scope {
                continue;
            }
            if scope != self.at.var_scope {
                self.block_functions.push(function);
            } else if self.may_become_variable(name) {
                let id =
                    existing.unwrap_or_else(|| self.add_binding(scope, function.name.as_str(), name, BindingKind::Var));
                let binding = &mut self.out.bindings[id as usize];
                binding.reassigned = true;
                binding.optional |= existing.is_none();
                self.out.functions[function.function as usize].variable = Some(id);
            }
        }
    }

    fn may_become_variable(&self, name: u32) -> bool {
        let scope = self.out.scope(self.scope());
        let in_function = matches!(scope.kind, ScopeKind::Function | ScopeKind::Body);
        if in_function && name == ARGUMENTS && self.out.function(self.at.function).owns_receiver {
            return false;
        }
        match scope.kind {
            ScopeKind::Body => scope.parent.and_then(|parameters| self.binding_in(parameters, name)).is_none(),
            ScopeKind::Eval => !self.conflicts_with_caller(name),
            _ => true,
        }
    }
}
