//! Gives captured variables their slots, and decides which scopes have a cell on the heap.

use oxc_ast::ast::BindingPattern;

use super::{Analysis, Binding, BindingId, BindingKind, OUTSIDE, ScopeId, ScopeKind, Storage};

/// Variables that would make a frame larger than this go to the heap.
const MAX_VARIABLE_REGISTERS: usize = 512;

impl Binding<'_> {
    /// Whether it must be set to undefined when its scope is entered.
    pub fn starts_undefined(&self) -> bool {
        self.kind == BindingKind::Var && self.used_early && self.twin.is_none()
    }
}

impl Analysis<'_> {
    pub(super) fn lay_out(&mut self) {
        let mut registers = vec![0; self.scopes.len()];
        let mut on_heap: Vec<BindingId> = Vec::new();
        for id in 0..self.scopes.len() as ScopeId {
            let scope = &self.scopes[id as usize];
            let parent = scope.parent.map(|parent| &self.scopes[parent as usize]);
            let mut in_use = match scope.parent.zip(parent) {
                Some((id, parent)) if parent.function == scope.function => registers[id as usize],
                _ => 0,
            };
            on_heap.clear();
            for &id in &scope.bindings {
                let binding = &self.bindings[id as usize];
                match binding.storage {
                    Storage::Register if binding.captured || in_use == MAX_VARIABLE_REGISTERS => on_heap.push(id),
                    Storage::Register => in_use += 1,
                    _ => {}
                }
            }
            registers[id as usize] = in_use;

            let (outer_cell, outer_depth) = parent.map_or((None, 0), |parent| (parent.cell, parent.depth));
            let can_share = outer_cell.is_some_and(|cell| self.scope(cell).repetition == scope.repetition);
            let has_cell = match scope.function {
                OUTSIDE => scope.cell.is_some(),
                _ => scope.kind == ScopeKind::Module || !on_heap.is_empty() && !can_share,
            };
            let dynamic = scope.object.map(|_| id).or(parent.and_then(|parent| parent.dynamic));
            let scope = &mut self.scopes[id as usize];
            (scope.cell, scope.depth) = if has_cell { (Some(id), outer_depth + 1) } else { (outer_cell, outer_depth) };
            scope.dynamic = dynamic;
            if let Some(cell) = scope.cell.filter(|_| !on_heap.is_empty()) {
                self.map_parameters(id);
                self.assign_slots(cell, &mut on_heap);
            }
        }
    }

    /// With mapped `arguments`, each parameter's slot is its index.
    fn map_parameters(&mut self, scope: ScopeId) {
        let function = &self.functions[self.scope(scope).function as usize];
        if function.scope != scope
            || !function.owns_receiver
            || !self.receivers[function.receiver as usize].mapped_arguments
        {
            return;
        }
        let parameters = self.simple_parameters(self.scope(scope).function);
        self.scopes[scope as usize].slot_count = parameters.len() as u32;
        for (slot, id) in parameters.into_iter().enumerate() {
            self.bindings[id as usize].storage = Storage::Slot(slot as u32);
        }
    }

    /// The binding of each parameter of a function whose parameters are all names.
    pub fn simple_parameters(&self, index: u32) -> Vec<BindingId> {
        let function = self.function(index);
        let Some(parameters) = function.parameters else {
            let count = if index == 0 && self.scope(function.scope).kind == ScopeKind::Function { 5 } else { 0 };
            return self.scope(function.scope).bindings[..count].to_vec();
        };
        let binding = |pattern: &BindingPattern<'_>| self.reference(&pattern.get_binding_identifier()?.node_id).binding;
        parameters.items.iter().filter_map(|item| binding(&item.pattern)).collect()
    }

    /// Functions come first and then variables, so that one instruction can fill each group.
    fn assign_slots(&mut self, cell: ScopeId, bindings: &mut [BindingId]) {
        bindings.sort_by_key(|&id| (self.binding(id).function.is_none(), !self.binding(id).starts_undefined()));
        let count = &mut self.scopes[cell as usize].slot_count;
        for &id in bindings.iter() {
            let binding = &mut self.bindings[id as usize];
            if binding.storage == Storage::Register {
                binding.storage = Storage::Slot(*count);
                *count += if binding.kind == BindingKind::Import { 2 } else { 1 };
            }
        }
    }
}
