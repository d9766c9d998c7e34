//! The state of the pass, and how it resolves names.
//!
//! Each name has a stack of its open bindings and a list of its unresolved references. Closing a scope resolves the
//! references that were made since it opened, so a use costs one hash lookup however deep it is.

use std::cell::Cell;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Ident, Program, Span};
use rustc_hash::FxHashMap;
use thermos_bytecode::Reg;

use super::{Access, Analysis, Binding, BindingId, BindingKind, Owner, Reference, ReferenceId};
use super::{OUTSIDE, Scope, ScopeId, ScopeKind, Storage};
use crate::memory::table_for;
use crate::text::Text;
use crate::{Goal, SyntaxError, nesting};

/// Names with rules of their own. They get the first numbers; those from `LET` on are reserved in strict code.
const SPECIAL_NAMES: [&str; 12] = [
    "arguments",
    "eval",
    "await",
    "let",
    "implements",
    "interface",
    "package",
    "private",
    "protected",
    "public",
    "static",
    "yield",
];
pub const ARGUMENTS: u32 = 0;
pub const EVAL: u32 = 1;
const AWAIT: u32 = 2;
pub const LET: u32 = 3;
/// The name number of bindings that no name finds.
pub const NAMELESS: u32 = u32::MAX;
/// The `ready` range of a binding that is initialised before any code can see it.
pub const ALWAYS: Span = Span::new(0, u32::MAX);
pub const NEVER: Span = Span::new(u32::MAX, u32::MAX);

#[derive(Default)]
pub struct Name {
    /// The innermost open binding.
    pub binding: Option<BindingId>,
    /// The latest unresolved reference.
    pub unresolved: Option<ReferenceId>,
    /// The latest function that assigned `this.name`.
    pub assigned_by: u32,
}

/// Where the pass is. A construct saves it, changes it and restores it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub function: u32,
    pub scope: Option<ScopeId>,
    pub var_scope: ScopeId,
    pub receiver: u32,
    pub repetition: u32,
    pub strict: bool,
    pub in_loop: bool,
    pub can_break: bool,
    pub can_return: bool,
    pub in_parameters: bool,
    pub in_static_block: bool,
    pub in_with: bool,
    /// The labels before this index belong to outer functions.
    pub first_label: usize,
    /// The depth at which the function began.
    pub base_depth: u32,
}

/// A function in a sloppy block that may still become a variable.
pub struct BlockFunction<'a> {
    pub name: Ident<'a>,
    pub scope: ScopeId,
    pub function: u32,
}

pub struct Builder<'a> {
    pub out: Analysis<'a>,
    pub arena: &'a Allocator,
    pub at: Context,
    pub is_module: bool,
    name_ids: FxHashMap<Ident<'a>, u32>,
    pub names: Vec<Name>,
    /// Each with whether it labels a loop.
    pub labels: Vec<(&'a str, bool)>,
    pub block_functions: Vec<BlockFunction<'a>>,
    /// The uses of private names, to report those that no class declares.
    pub private_uses: Vec<(ReferenceId, &'a str)>,
    /// The name and owner for the function or class that is visited next.
    pub naming: (Text<'a>, Owner<'a>),
    /// The member expression that is being called or deleted, and so is not just read.
    pub acted_on: Span,
    repetitions: u32,
    pub depth: u32,
    error: Option<SyntaxError>,
}

pub fn analyze<'a>(arena: &'a Allocator, program: &'a Program<'a>, goal: &Goal) -> Result<Analysis<'a>, SyntaxError> {
    let (goal, escapes) = goal.unescaped();
    let mut builder = Builder {
        out: Analysis {
            source: program.source_text,
            escapes: escapes.to_vec(),
            references: table_for(program.source_text, 8),
            bindings: table_for(program.source_text, 48),
            scopes: table_for(program.source_text, 96),
            functions: table_for(program.source_text, 192),
            ..Analysis::default()
        },
        arena,
        at: Context { function: OUTSIDE, ..Context::default() },
        is_module: *goal == Goal::Module,
        name_ids: FxHashMap::default(),
        names: Vec::new(),
        labels: Vec::new(),
        block_functions: Vec::new(),
        private_uses: Vec::new(),
        naming: Default::default(),
        acted_on: Span::default(),
        repetitions: 0,
        depth: 0,
        error: None,
    };
    for name in SPECIAL_NAMES {
        builder.name_id(name.into());
    }
    builder.top_level(program, goal);
    for (reference, name) in std::mem::take(&mut builder.private_uses) {
        if let Reference { binding: None, position, .. } = builder.out.references[reference as usize] {
            builder.fail(position, format!("Private field '{name}' must be declared in an enclosing class"));
        }
    }
    if let Some(error) = builder.error {
        return Err(error);
    }
    builder.out.writes.sort();
    builder.out.lay_out();
    Ok(builder.out)
}

impl<'a> Builder<'a> {
    #[cold]
    pub fn fail(&mut self, offset: u32, message: impl Into<String>) {
        if self.error.as_ref().is_none_or(|error| offset < error.offset) {
            self.error = Some(SyntaxError { message: message.into(), offset });
        }
    }

    /// Runs `visit` one level deeper, unless that is too deep.
    #[inline(always)]
    pub fn nested(&mut self, position: impl FnOnce() -> u32, visit: impl FnOnce(&mut Self)) {
        if self.depth >= nesting::MAX_DEPTH {
            return self.fail(position(), nesting::TOO_DEEP);
        }
        self.depth += 1;
        let deepest = &mut self.out.functions[self.at.function as usize].depth;
        *deepest = (*deepest).max(self.depth - self.at.base_depth);
        visit(self);
        self.depth -= 1;
    }

    pub fn name_id(&mut self, name: Ident<'a>) -> u32 {
        *self.name_ids.entry(name).or_insert_with(|| {
            self.names.push(Name::default());
            self.names.len() as u32 - 1
        })
    }

    /// The number of a name that is used as an identifier, after checking that it may be.
    #[inline]
    pub fn identifier(&mut self, name: Ident<'a>, position: u32, is_target: bool) -> u32 {
        let id = self.name_id(name);
        if (id as usize) < SPECIAL_NAMES.len() {
            match id {
                ARGUMENTS | EVAL if is_target && self.at.strict => {
                    self.fail(position, "Unexpected eval or arguments in strict mode");
                }
                AWAIT if self.is_module || self.at.in_static_block => self.fail(position, "Unexpected reserved word"),
                LET.. if self.at.strict => self.fail(position, "Unexpected strict mode reserved word"),
                _ => {}
            }
        }
        id
    }

    pub fn scope(&self) -> ScopeId {
        self.at.scope.unwrap_or_default()
    }

    /// Marks the code that follows as one that may run again within the scopes that are open.
    pub fn begin_repetition(&mut self) {
        self.repetitions += 1;
        self.at.repetition = self.repetitions;
    }

    pub fn open_scope(&mut self, kind: ScopeKind, start: u32) -> ScopeId {
        let id = self.out.scopes.len() as u32;
        self.out.scopes.push(Scope {
            kind,
            parent: self.at.scope.replace(id),
            function: self.at.function,
            bindings: Default::default(),
            cell: None,
            depth: 0,
            slot_count: 0,
            object: None,
            dynamic: None,
            register: Cell::new(Reg::UNDEFINED),
            repetition: self.at.repetition,
            start,
            first_reference: self.out.references.len() as u32,
            visible_to_eval: false,
        });
        id
    }

    pub fn close_scope(&mut self) {
        self.settle_block_functions();
        self.resolve_scope();
    }

    /// Resolves the references to the current scope's bindings, and leaves it.
    pub fn resolve_scope(&mut self) {
        let scope = self.out.scope(self.scope());
        let (first, visible_to_eval, count) = (scope.first_reference, scope.visible_to_eval, scope.bindings.len());
        for index in 0..count {
            let id = self.out.scope(self.scope()).bindings[index];
            let binding = &mut self.out.bindings[id as usize];
            if visible_to_eval {
                (binding.used, binding.captured, binding.used_early) = (true, true, true);
                binding.reassigned |= binding.name_id != NAMELESS && binding.kind != BindingKind::Const;
            }
            let Some(name) = self.names.get_mut(binding.name_id as usize) else { continue };
            name.binding = binding.shadowed;
            if binding.storage == Storage::Caller {
                continue;
            }
            let (name, mut next) = (binding.name_id, name.unresolved);
            while let Some(reference) = next.filter(|&reference| reference >= first) {
                self.resolve(reference, id);
                next = self.out.references[reference as usize].previous;
            }
            self.names[name as usize].unresolved = next;
        }
        self.at.scope = self.out.scope(self.scope()).parent;
    }

    pub fn resolve(&mut self, reference: ReferenceId, id: BindingId) {
        let reference = &mut self.out.references[reference as usize];
        let binding = &mut self.out.bindings[id as usize];
        reference.binding = Some(id);
        if reference.access == Access::Initialize {
            return;
        }
        let owner = self.out.scopes[binding.scope as usize].function;
        let (mut function, mut position) = (reference.function, reference.position);
        binding.used = true;
        binding.captured |= function != owner;
        binding.last_use = binding.last_use.max(position);
        binding.reassigned |= reference.access != Access::Read && binding.kind != BindingKind::Const;
        if binding.ready == ALWAYS {
            return;
        }
        while function != owner {
            let inner = &self.out.functions[function as usize];
            (function, position) = (inner.parent, inner.created_at);
        }
        reference.early = position < binding.ready.start || position > binding.ready.end;
        binding.used_early |=
            reference.early && !(binding.kind == BindingKind::Var && reference.access == Access::Write);
    }

    /// A use of a name that is resolved when the scope that declares it closes.
    #[inline]
    pub fn refer(&mut self, name: u32, position: u32, access: Access) -> ReferenceId {
        let id = self.unlinked_reference(position, access);
        self.out.references[id as usize].previous = self.names[name as usize].unresolved.replace(id);
        id
    }

    /// A reference that the caller resolves.
    #[inline]
    pub fn unlinked_reference(&mut self, position: u32, access: Access) -> ReferenceId {
        let (id, function) = (self.out.references.len() as u32, self.at.function);
        self.out.references.push(Reference { binding: None, access, early: false, position, function, previous: None });
        if access != Access::Read {
            self.out.writes.push((position, id));
        }
        id
    }

    /// Whether the name was used in the current scope, and nothing inside it declared the name.
    pub fn has_unresolved(&self, name: u32) -> bool {
        self.names[name as usize].unresolved >= Some(self.out.scope(self.scope()).first_reference)
    }

    /// The open bindings of a name, from the innermost outwards.
    pub fn open_bindings(&self, name: u32) -> impl Iterator<Item = (BindingId, &Binding<'a>)> {
        std::iter::successors(self.names[name as usize].binding, |&id| self.out.binding(id).shadowed)
            .map(|id| (id, self.out.binding(id)))
    }

    pub fn binding_in(&self, scope: ScopeId, name: u32) -> Option<BindingId> {
        let found = self.open_bindings(name).find(|(_, binding)| binding.scope <= scope);
        found.filter(|(_, binding)| binding.scope == scope).map(|(id, _)| id)
    }

    /// Adds a binding to an open scope, which need not be the innermost.
    pub fn add_binding(&mut self, scope: ScopeId, name: &'a str, name_id: u32, kind: BindingKind) -> BindingId {
        let id = self.out.bindings.len() as u32;
        let mut shadowed = None;
        if name_id != NAMELESS {
            let inner = self.open_bindings(name_id).take_while(|(_, binding)| binding.scope > scope).last();
            shadowed = match inner.map(|(inner, _)| inner) {
                Some(inner) => self.out.bindings[inner as usize].shadowed.replace(id),
                None => self.names[name_id as usize].binding.replace(id),
            };
        }
        let storage = match self.out.scope(scope).kind {
            ScopeKind::Script if name_id != NAMELESS => Storage::Global,
            ScopeKind::Eval if kind.is_var() && !self.at.strict && self.at.function != OUTSIDE => Storage::Caller,
            _ => Storage::Register,
        };
        self.out.scopes[scope as usize].bindings.push(id);
        self.out.bindings.push(Binding {
            name,
            kind,
            scope,
            storage,
            ready: if kind == BindingKind::Var { NEVER } else { ALWAYS },
            function: None,
            twin: None,
            used: false,
            captured: false,
            reassigned: false,
            used_early: false,
            optional: false,
            register: Cell::new(Reg::UNDEFINED),
            name_id,
            shadowed,
            declared_in: scope,
            last_use: 0,
        });
        id
    }

    /// A binding of the current scope that no name finds.
    pub fn add_hidden(&mut self, description: &'a str) -> BindingId {
        self.add_binding(self.scope(), description, NAMELESS, BindingKind::Hidden)
    }

    /// Notes that the current function uses a binding.
    pub fn touch(&mut self, id: BindingId) {
        let binding = &mut self.out.bindings[id as usize];
        binding.used = true;
        binding.captured |= self.out.scopes[binding.scope as usize].function != self.at.function;
    }

    pub fn capture(&mut self, id: BindingId) -> BindingId {
        let binding = &mut self.out.bindings[id as usize];
        (binding.used, binding.captured) = (true, true);
        id
    }
}
