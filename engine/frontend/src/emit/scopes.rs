//! Entering a scope: its cell and registers, its hoisted functions, and the names that it gives to outer code.

use smallvec::SmallVec;
use thermos_bytecode::{Oddball, Op, Out, Reg, Routine};

use super::Emitter;
use crate::scopes::{BindingId, BindingKind, ScopeId, ScopeKind, Storage};
use crate::tables::GlobalDeclarations;

/// The register of a binding that has none.
pub const UNPLACED: Reg = Reg(u16::MAX);
/// From this many slots on, a routine fills them.
const BULK_FILL: usize = 12;

impl<'e, 'a> Emitter<'e, 'a> {
    /// The register with the innermost cell.
    pub(super) fn current_cell(&self) -> Reg {
        match self.analysis.scope(self.scope).cell.map(|cell| self.analysis.scope(cell)) {
            Some(cell) if cell.function == self.index => cell.register.get(),
            _ => Reg::SCOPE,
        }
    }

    /// Runs `emit` inside the scope, if there is one.
    pub(super) fn in_scope<T>(&mut self, scope: Option<ScopeId>, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, mark) = (self.scope, self.mark());
        if let Some(scope) = scope {
            self.open_scope(scope, &[]);
            self.hoist_functions();
        }
        let result = emit(self);
        self.scope = outer;
        self.release(mark);
        result
    }

    /// `arrivals` are bindings whose values are in registers already.
    pub(super) fn open_scope(&mut self, id: ScopeId, arrivals: &[(BindingId, Reg)]) {
        let (analysis, scope) = (self.analysis, self.analysis.scope(id));
        if scope.cell == Some(id) {
            let parent = if id == self.function.scope { Reg::SCOPE } else { self.current_cell() };
            let length = scope.slot_count;
            scope.register.set(self.produce(self.mark(), None, |dst| Op::NewScope { dst, parent, length }));
        }
        self.scope = id;
        scope.bindings.iter().for_each(|&id| analysis.binding(id).register.set(UNPLACED));
        for &(id, register) in arrivals {
            match analysis.binding(id).storage {
                Storage::Register => self.place_variable(id, register),
                _ => {
                    self.initialize(id, register);
                    // Closures read the slot, but this function can go on reading the register.
                    if analysis.binding(id).is_constant() {
                        self.place_variable(id, register);
                    }
                }
            }
        }
        let mut undefined_slots: SmallVec<[u32; 8]> = SmallVec::new();
        for &id in &scope.bindings {
            let binding = analysis.binding(id);
            match binding.storage {
                Storage::Register if binding.register.get() == UNPLACED => {
                    if !binding.used && binding.kind == BindingKind::Hidden {
                        continue;
                    }
                    let register = self.temporary();
                    self.place_variable(id, register);
                    if binding.used_early && binding.twin.is_none() {
                        let start = if binding.kind == BindingKind::Var { Oddball::Undefined } else { Oddball::Empty };
                        self.oddball(start, Some(register));
                    }
                }
                Storage::Slot(slot) if binding.starts_undefined() => undefined_slots.push(slot),
                _ => {}
            }
            if let Some(parameter) = binding.twin.filter(|_| binding.storage != Storage::Caller && binding.used_early) {
                self.initialize_with(id, |this, dst| this.load_unchecked(parameter, dst));
            }
        }
        self.fill_undefined(&undefined_slots);
        if let Some(object) = scope.object.filter(|_| scope.kind != ScopeKind::With) {
            self.initialize_with(object, |this, dst| this.runtime(Routine::NewVariables, &[], dst));
        }
    }

    fn place_variable(&mut self, id: BindingId, register: Reg) {
        self.analysis.binding(id).register.set(register);
        if register >= Reg::FIRST_PARAMETER {
            self.registers[register.index()] = Some(id);
        }
    }

    /// The slots are consecutive.
    fn fill_undefined(&mut self, slots: &[u32]) {
        let scope = self.current_cell();
        if slots.len() < BULK_FILL {
            return slots
                .iter()
                .for_each(|&slot| self.emit(Op::SetScoped { src: Reg::UNDEFINED, scope, depth: 0, slot }));
        }
        self.scoped(|this| {
            let scope = this.copy_to_temporary(scope);
            let (first, count) = (this.integer(slots[0] as i32, None), this.integer(slots.len() as i32, None));
            this.perform(Routine::FillScope, &[scope, first, count]);
        });
    }

    pub(super) fn hoist_functions(&mut self) {
        let analysis = self.analysis;
        let (mut first_slot, mut list) = (0, Vec::new());
        for &id in &analysis.scope(self.scope).bindings {
            let binding = analysis.binding(id);
            let Some(index) = binding.function else { continue };
            match binding.storage {
                Storage::Register if !binding.used => {}
                Storage::Slot(slot) if list.is_empty() || slot == first_slot + list.len() as u32 => {
                    first_slot = slot - list.len() as u32;
                    list.push((self.function_id(index), analysis.function(index).flags));
                }
                _ => self.initialize_with(id, |this, dst| this.closure(index, dst)),
            }
        }
        if !list.is_empty() {
            let number = self.code.body.declarations.len() as u32;
            self.code.body.declarations.push(list);
            self.emit(Op::DeclareFunctions { scope: self.current_cell(), slot: first_slot, list: number });
        }
    }

    /// Creates the bindings that a script or sloppy eval code gives to the global scope or to its caller.
    pub(super) fn declare_outside(&mut self) {
        let (analysis, scope) = (self.analysis, self.analysis.scope(self.scope));
        if !matches!(scope.kind, ScopeKind::Script | ScopeKind::Eval) {
            return;
        }
        let bindings = scope.bindings.iter().map(|&id| analysis.binding(id));
        let mut bindings =
            bindings.filter(|binding| matches!(binding.storage, Storage::Global | Storage::Caller)).peekable();
        if bindings.peek().is_none() {
            return;
        }
        let mark = self.mark();
        if let Some(variables) = self.caller_variables() {
            for binding in bindings.filter(|binding| binding.twin.is_none()) {
                let name = self.scoped(|this| this.string(binding.name, None));
                self.perform(Routine::DeclareVariable, &[variables, name]);
            }
        } else {
            let mut table = GlobalDeclarations { from_eval: scope.kind == ScopeKind::Eval, ..Default::default() };
            for binding in bindings {
                let name = binding.name.to_string();
                match binding.kind {
                    BindingKind::Function => table.functions.push(name),
                    BindingKind::Var if binding.optional => table.optional.push(name),
                    BindingKind::Var => table.variables.push(name),
                    kind => table.lexical.push((name, kind == BindingKind::Const)),
                }
            }
            let table = self.table(&table);
            self.perform(Routine::DeclareGlobals, &[table]);
        }
        self.release(mark);
    }

    /// The object that gets the variables of this eval code, unless they are global.
    pub(super) fn caller_variables(&mut self) -> Option<Reg> {
        let object = self.analysis.scope(self.analysis.caller_variables?).object?;
        Some(self.load_unchecked(object, None))
    }

    /// Hands the module's scope to its record, and waits for the turn to run.
    pub(super) fn declare_module(&mut self) {
        self.coroutine = self.runtime(Routine::NewCoroutine, &[Reg::CALLEE], None);
        self.scoped(|this| {
            let table = this.table(&this.analysis.module_table());
            this.perform(Routine::DeclareModule, &[Reg::THIS, this.coroutine, this.current_cell(), table]);
            this.emit(Op::Suspend { coroutine: this.coroutine, src: Reg::UNDEFINED });
            let mode = this.temporary();
            this.emit(Op::Resumed { value: Out(table), mode: Out(mode) });
        });
    }
}
