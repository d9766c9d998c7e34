//! Direct eval. The caller describes the scopes that the code can see, and the code's analysis starts inside them.

use thermos_bytecode::wire::{Wire, wire_struct};

use super::builder::{ALWAYS, Builder, NAMELESS, NEVER};
use super::functions::Special;
use super::{Analysis, BindingId, BindingKind, Receiver, ScopeId, ScopeKind, Storage};

wire_struct! {
    pub struct VisibleBinding {
        /// None if no name finds it.
        pub name: Option<String>,
        pub kind: BindingKind,
        pub slot: u32,
    }
}

wire_struct! {
    pub struct VisibleScope {
        pub kind: ScopeKind,
        pub has_cell: bool,
        pub object: Option<u32>,
        pub bindings: Vec<VisibleBinding>,
    }
}

wire_struct! {
    /// Bindings are numbered through all scopes.
    pub struct Caller {
        pub strict: bool,
        pub in_function: bool,
        pub in_initializer: bool,
        pub derived: bool,
        /// `this`, `new.target`, the constructor, the home object and the function for fields.
        pub specials: Vec<Option<u32>>,
        /// Outermost first.
        pub scopes: Vec<VisibleScope>,
    }
}

impl Analysis<'_> {
    /// The table for a direct eval in `scope`.
    pub fn describe_caller(&self, scope: ScopeId, receiver: &Receiver, strict: bool) -> Caller {
        let mut chain: Vec<ScopeId> = std::iter::successors(Some(scope), |&id| self.scope(id).parent).collect();
        chain.reverse();
        let mut numbered: Vec<BindingId> = Vec::new();
        let number = |numbered: &[BindingId], id: Option<BindingId>| {
            id.and_then(|id| numbered.iter().rposition(|&other| other == id)).map(|number| number as u32)
        };
        let mut scopes = Vec::new();
        for id in chain {
            let (scope, mut bindings) = (self.scope(id), Vec::new());
            for &id in &scope.bindings {
                let binding = self.binding(id);
                if let Storage::Slot(slot) = binding.storage {
                    let name = (binding.name_id != NAMELESS).then(|| binding.name.to_string());
                    bindings.push(VisibleBinding { name, kind: binding.kind, slot });
                    numbered.push(id);
                }
            }
            let object = number(&numbered, scope.object);
            scopes.push(VisibleScope { kind: scope.kind, has_cell: scope.cell == Some(id), object, bindings });
        }
        let Receiver { this, new_target, callee, home, fields, in_function, in_initializer, derived, .. } = *receiver;
        let specials = [this, new_target, callee, home, fields].map(|id| number(&numbered, id)).to_vec();
        Caller { strict, in_function, in_initializer, derived, specials, scopes }
    }
}

impl<'a> Builder<'a> {
    /// Keeps everything that eval code could name, and lets sloppy code add variables.
    pub fn direct_eval(&mut self) {
        self.use_special(Special::This);
        if self.receiver().in_function {
            self.use_special(Special::NewTarget);
        }
        if self.receiver().derived {
            self.use_special(Special::Callee);
        }
        self.arguments_escape(0);
        let var_scope = self.at.var_scope;
        let scope = self.out.scope(var_scope);
        if !self.at.strict && scope.object.is_none() && !matches!(scope.kind, ScopeKind::Script | ScopeKind::Eval) {
            let object = self.add_binding(var_scope, "eval variables", NAMELESS, BindingKind::Hidden);
            self.out.scopes[var_scope as usize].object = Some(object);
        }
        let mut next = self.at.scope;
        while let Some(scope) = next.map(|id| &mut self.out.scopes[id as usize]).filter(|scope| !scope.visible_to_eval)
        {
            scope.visible_to_eval = true;
            next = scope.parent;
        }
    }

    /// Opens the caller's scopes around the code.
    pub fn open_caller(&mut self, mut table: &[u8]) -> Option<()> {
        let Caller { strict, in_function, in_initializer, derived, specials, scopes } = Caller::read(&mut table)?;
        for visible in scopes {
            let id = self.open_scope(visible.kind, 0);
            let scope = &mut self.out.scopes[id as usize];
            (scope.cell, scope.object) = (visible.has_cell.then_some(id), visible.object);
            if matches!(visible.kind, ScopeKind::Function | ScopeKind::Parameters | ScopeKind::Body) {
                self.out.caller_variables = Some(id);
            }
            for VisibleBinding { name, kind, slot } in visible.bindings {
                let name = name.map(|name| self.arena.alloc_str(&name));
                let name_id = name.map_or(NAMELESS, |name| self.name_id(name.into()));
                let id = self.add_binding(id, name.unwrap_or("this"), name_id, kind);
                let binding = &mut self.out.bindings[id as usize];
                let has_dead_zone = matches!(kind, BindingKind::Let | BindingKind::Const | BindingKind::Parameter);
                binding.ready = if has_dead_zone { NEVER } else { ALWAYS };
                (binding.storage, binding.reassigned) = (Storage::Slot(slot), true);
            }
        }
        let [this, new_target, callee, home, fields] = specials.try_into().ok()?;
        let specials = Receiver { this, new_target, callee, home, fields, ..Receiver::default() };
        self.out.receivers.push(Receiver { in_function, in_initializer, derived, this_ready: u32::MAX, ..specials });
        self.at.strict = strict;
        Some(())
    }

    /// Whether the caller has a lexical binding that a `var` of this name would be hoisted past.
    pub fn conflicts_with_caller(&self, name: u32) -> bool {
        let (own, target) = (self.scope(), self.out.caller_variables.unwrap_or(0));
        let outer = self.open_bindings(name).map(|(_, binding)| binding).filter(|binding| binding.scope < own);
        outer.take_while(|binding| binding.scope >= target).any(|binding| match binding.kind {
            BindingKind::Parameter => self.out.scope(binding.scope).kind == ScopeKind::Parameters,
            kind => !kind.is_var() && !matches!(kind, BindingKind::CatchParameter | BindingKind::FunctionName),
        })
    }

    /// Checks the variables of sloppy eval code, and finds those that the caller already has.
    pub fn hand_variables_to_caller(&mut self) {
        for id in self.out.scope(self.scope()).bindings.clone() {
            let binding = self.out.binding(id);
            if binding.storage != Storage::Caller {
                continue;
            }
            let (name, name_id) = (binding.name, binding.name_id);
            if self.conflicts_with_caller(name_id) {
                self.already_declared(0, name);
            }
            let twin = self.out.caller_variables.and_then(|scope| self.binding_in(scope, name_id));
            self.out.bindings[id as usize].twin =
                twin.filter(|&id| self.out.binding(id).kind != BindingKind::FunctionName);
        }
    }
}
