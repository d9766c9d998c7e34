//! Reading and writing variables, wherever they live.

use oxc_ast::ast::Span;
use thermos_bytecode::{Op, Reg, Routine, Test};

use super::scopes::UNPLACED;
use super::{Destination, Emitter};
use crate::scopes::{Access, Binding, BindingId, BindingKind, Reference, ScopeId, ScopeKind, Storage};

/// A use of a name.
#[derive(Clone, Copy)]
pub struct Variable<'e, 'a> {
    pub name: &'a str,
    pub position: u32,
    pub reference: &'e Reference,
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub(super) fn variable(&self, identifier: &oxc_ast::ast::IdentifierReference<'a>) -> Variable<'e, 'a> {
        let reference = self.analysis.reference(&identifier.node_id);
        Variable { name: identifier.name.as_str(), position: identifier.span.start, reference }
    }

    pub(super) fn declared(&self, identifier: &oxc_ast::ast::BindingIdentifier<'a>) -> Variable<'e, 'a> {
        let reference = self.analysis.reference(&identifier.node_id);
        Variable { name: identifier.name.as_str(), position: identifier.span.start, reference }
    }

    /// The binding that a use resolves to, unless it is global.
    pub(super) fn local(&self, variable: Variable<'e, 'a>) -> Option<(BindingId, &'e Binding<'a>)> {
        let id = variable.reference.binding?;
        Some((id, self.analysis.binding(id))).filter(|(_, binding)| binding.storage != Storage::Global)
    }

    /// The register from which a scope's cell is reached, and how many parents above that it is.
    fn path_to(&self, scope: ScopeId) -> (Reg, u16) {
        let analysis = self.analysis;
        let cell = analysis.scope(analysis.scope(scope).cell.unwrap_or(scope));
        if cell.function == self.index {
            return (cell.register.get(), 0);
        }
        let captured = analysis.scope(self.function.scope).parent.map_or(0, |parent| analysis.scope(parent).depth);
        (Reg::SCOPE, (captured - cell.depth) as u16)
    }

    /// Reads a binding that is known to be initialised, or that the caller checks at once.
    pub(super) fn load_unchecked(&mut self, id: BindingId, dst: Destination) -> Reg {
        self.load_binding(id, self.analysis.binding(id).is_constant(), dst)
    }

    fn load_binding(&mut self, id: BindingId, constant: bool, dst: Destination) -> Reg {
        let binding = self.analysis.binding(id);
        let Storage::Slot(slot) = binding.storage else { return binding.register.get() };
        if self.analysis.scope(binding.scope).function == self.index && binding.register.get() != UNPLACED {
            return binding.register.get();
        }
        let (scope, depth) = self.path_to(binding.scope);
        let function = binding.function.filter(|_| constant).map(|index| self.function_id(index));
        self.produce(self.mark(), dst, |dst| match (function, u8::try_from(depth), u16::try_from(slot)) {
            _ if binding.kind == BindingKind::Import => Op::GetImported { dst, scope, depth, slot },
            (Some(function), Ok(depth), Ok(slot)) => Op::GetScopedFunction { depth, dst, scope, slot, function },
            _ => Op::GetScoped { constant, dst, scope, depth, slot },
        })
    }

    fn needs_check(variable: Variable<'e, 'a>, binding: &Binding<'a>) -> bool {
        binding.kind == BindingKind::Import || variable.reference.early && binding.kind != BindingKind::Var
    }

    /// Reads a variable that no `with` or eval code can hide. `or_undefined` is for `typeof`.
    pub(super) fn load_variable(&mut self, variable: Variable<'e, 'a>, or_undefined: bool, dst: Destination) -> Reg {
        let Some((id, binding)) = self.local(variable) else {
            let name = self.atom(variable.name);
            self.code.position = variable.position;
            return self.produce(self.mark(), dst, |dst| Op::GetGlobal { or_undefined, dst, name });
        };
        if !Self::needs_check(variable, binding) {
            return self.load_unchecked(id, dst);
        }
        let src = self.load_unchecked(id, dst.filter(|&dst| self.variable_in(dst).is_none()));
        let name = self.atom(variable.name);
        self.emit_at(variable.position, Op::CheckInitialized { src, name });
        src
    }

    /// The register of a variable that a store needs no checks for.
    pub(super) fn writable_register(&self, variable: Variable<'e, 'a>) -> Option<Reg> {
        let (_, binding) = self.local(variable)?;
        let is_plain = variable.reference.access == Access::Initialize
            || !Self::needs_check(variable, binding)
                && !matches!(binding.kind, BindingKind::Const | BindingKind::FunctionName);
        (binding.storage == Storage::Register && is_plain).then(|| binding.register.get())
    }

    /// The register of a variable that is being declared and that nothing can read yet, so it may hold anything.
    pub(super) fn fresh_register(&self, variable: Variable<'e, 'a>) -> Option<Reg> {
        let is_fresh = variable.reference.access == Access::Initialize && !self.local(variable)?.1.used_early;
        self.writable_register(variable).filter(|_| is_fresh)
    }

    /// Runs `emit` with a variable's register treated as a temporary.
    pub(super) fn while_fresh<T>(&mut self, register: Reg, emit: impl FnOnce(&mut Self) -> T) -> T {
        let variable = self.registers[register.index()].take();
        let result = emit(self);
        self.registers[register.index()] = variable;
        result
    }

    pub(super) fn store_variable(&mut self, variable: Variable<'e, 'a>, src: Reg) {
        let mark = self.mark();
        match (variable.reference.binding, self.local(variable)) {
            (Some(id), _) if variable.reference.access == Access::Initialize => self.initialize(id, src),
            (_, None) => {
                let name = self.atom(variable.name);
                self.emit(Op::SetGlobal { strict: self.strict, src, name });
            }
            (_, Some((id, binding))) => {
                let is_unread = variable.reference.access == Access::Write;
                if is_unread && binding.kind != BindingKind::Import && Self::needs_check(variable, binding) {
                    self.load_variable(variable, false, None);
                }
                match binding.kind {
                    BindingKind::FunctionName if !self.strict => {}
                    BindingKind::Const | BindingKind::FunctionName | BindingKind::Import => {
                        self.throw_new(Routine::NewTypeError, "Assignment to constant variable.");
                    }
                    _ => self.initialize(id, src),
                }
            }
        }
        self.release(mark);
    }

    /// Stores with no checks.
    pub(super) fn initialize(&mut self, id: BindingId, src: Reg) {
        let binding = self.analysis.binding(id);
        match (binding.storage, binding.twin) {
            (Storage::Register, _) => self.copy(binding.register.get(), src),
            (Storage::Slot(slot), _) => {
                let (scope, depth) = self.path_to(binding.scope);
                self.emit(Op::SetScoped { src, scope, depth, slot });
            }
            (Storage::Caller, Some(twin)) => self.initialize(twin, src),
            (Storage::Caller | Storage::Global, _) => self.scoped(|this| {
                let (variables, name) = (this.caller_variables(), this.string(binding.name, None));
                match variables {
                    Some(object) => this.emit(Op::SetKeyed { strict: false, object, key: name, src }),
                    None if binding.kind.is_var() => this.perform(Routine::SetGlobalVariable, &[name, src]),
                    None => this.perform(Routine::InitializeGlobal, &[name, src]),
                }
            }),
        }
    }

    /// Stores the value that `make` computes, straight into the variable's register if it has one.
    pub(super) fn initialize_with(&mut self, id: BindingId, make: impl FnOnce(&mut Self, Destination) -> Reg) {
        let binding = self.analysis.binding(id);
        self.scoped(|this| {
            let src = make(this, (binding.storage == Storage::Register).then(|| binding.register.get()));
            this.initialize(id, src);
        });
    }

    pub(super) fn initialize_if_used(&mut self, id: BindingId, src: Reg) {
        if self.analysis.binding(id).used {
            self.initialize(id, src);
        }
    }

    /// The scopes whose objects may hide a variable, from the innermost outwards.
    pub(super) fn hiding_scopes(&self, variable: Variable<'e, 'a>) -> impl Iterator<Item = ScopeId> + use<'e, 'a> {
        let analysis = self.analysis;
        let first = analysis.scope(self.scope).dynamic.filter(|_| variable.reference.access != Access::Initialize);
        let outer = |&id: &ScopeId| analysis.scope(analysis.scope(id).parent?).dynamic;
        let local = first.and_then(|_| self.local(variable));
        std::iter::successors(first, outer).take_while(move |&id| match local {
            Some((_, binding)) => {
                id > binding.scope || id == binding.scope && binding.kind == BindingKind::FunctionName
            }
            None => true,
        })
    }

    /// Looks for the name in `with` objects and eval variables. Gives the object that has it or undefined, and the
    /// receiver for a call.
    pub(super) fn find_binding_object(&mut self, variable: Variable<'e, 'a>) -> (Reg, Reg) {
        let (object, this, done) = (self.temporary(), self.temporary(), self.code.label());
        self.code.position = variable.position;
        self.scoped(|emitter| {
            let (name, found) = (emitter.string(variable.name, None), emitter.temporary());
            for scope in emitter.hiding_scopes(variable).map(|id| emitter.analysis.scope(id)).collect::<Vec<_>>() {
                let Some(binding) = scope.object else { continue };
                emitter.load_unchecked(binding, Some(object));
                emitter.copy(this, if scope.kind == ScopeKind::With { object } else { Reg::UNDEFINED });
                emitter.runtime(Routine::HasBinding, &[object, name], Some(found));
                emitter.jump_if(found, Test::True, true, done);
            }
        });
        self.copy(object, Reg::UNDEFINED);
        self.copy(this, Reg::UNDEFINED);
        self.code.bind(done);
        (object, this)
    }

    /// Emits both ways to use a variable, for when `object` has it and for when that is undefined.
    pub(super) fn dynamically(
        &mut self,
        object: Reg,
        on_object: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let done = self.code.label();
        self.only_if(object, Test::Undefined, false, |this| {
            on_object(this);
            this.jump(done);
        });
        self.scoped(otherwise);
        self.code.bind(done);
    }

    pub(super) fn is_this_bound(&self, position: u32) -> bool {
        !self.receiver.derived || self.function.owns_receiver && position >= self.receiver.this_ready.saturating_sub(1)
    }

    /// `this`, or empty before `super(...)`.
    pub(super) fn unbound_this(&mut self) -> Reg {
        self.load_binding(self.receiver.this.unwrap_or_default(), false, None)
    }

    pub(super) fn this(&mut self, position: u32, dst: Destination) -> Reg {
        let id = self.receiver.this.unwrap_or_default();
        if self.is_this_bound(position) {
            return self.load_unchecked(id, dst);
        }
        let (src, name) = (self.load_unchecked(id, None), self.atom("this"));
        self.emit_at(position, Op::CheckInitialized { src, name });
        src
    }

    /// Binds `this` after `super(...)`.
    pub(super) fn bind_this(&mut self, instance: Reg) {
        let Some(id) = self.receiver.this else { return };
        self.scoped(|this| {
            let before = this.unbound_this();
            this.only_if(before, Test::Empty, false, |this| {
                this.throw_new(Routine::NewReferenceError, "Super constructor may only be called once");
            });
        });
        self.initialize(id, instance);
    }

    /// `register`, or a copy if it is a variable that the code in `span` may change.
    pub(super) fn stable(&mut self, register: Reg, span: Span) -> Reg {
        match self.variable_in(register) {
            Some(id) if self.analysis.binding(id).reassigned && self.analysis.may_write(id, span) => {
                self.copy_to_temporary(register)
            }
            _ => register,
        }
    }
}
