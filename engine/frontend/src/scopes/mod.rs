//! Scope analysis: one pass over the syntax tree that finds the early errors which the parser leaves, resolves every
//! name, and decides where each variable lives.
//!
//! Results hang off the tree by number: an identifier's `node_id` is its [`Reference`], a function's or class's is
//! its [`Function`] or [`Class`], and a node that opens a scope has it in `scope_id`.

mod builder;
mod classes;
mod declarations;
mod eval;
mod expressions;
mod functions;
mod layout;
mod modules;
mod statements;

use std::cell::Cell;

use oxc_ast::ast::{self, Expression, FormalParameters, Span, Statement, StaticMemberExpression};
use oxc_syntax::node::NodeId;
use smallvec::SmallVec;
use thermos_bytecode::{FunctionFlags, Reg, byte_enum};

pub use builder::analyze;
pub use functions::is_simple;
pub use modules::ModuleInfo;

use crate::RequestedModule;
use crate::text::Text;

pub type ScopeId = u32;
pub type BindingId = u32;
pub type ReferenceId = u32;

/// The function of scopes that belong to the caller of a direct eval.
pub const OUTSIDE: u32 = u32::MAX;

byte_enum! {
    pub enum ScopeKind {
        /// A function's parameters and body, or the top level of a CommonJS module.
        Function,
        /// Parameters that hold expressions, which do not see the variables of the `Body` inside.
        Parameters,
        /// The body under `Parameters`, or a static block.
        Body,
        Script, Module, Eval, Block, Catch, With, Class,
    }
}

byte_enum! {
    pub enum BindingKind {
        Var, Let, Const, Parameter,
        /// A function declaration that acts as a `var`.
        Function,
        /// A plain function declaration in a sloppy block, which may be repeated.
        SloppyFunction,
        /// Any other function declaration in a block or at the top of a module.
        LexicalFunction,
        /// The name of a function expression, inside it.
        FunctionName,
        /// A catch parameter that is one name, which a `var` may repeat.
        CatchParameter,
        Import,
        /// Holds the private name.
        PrivateField,
        /// Holds the class's brand. The next binding holds the method.
        PrivateMethod,
        /// Holds the class's brand. The next two bindings hold getter and setter, or undefined.
        PrivateAccessor,
        /// Has no name in the source, and is set once before any use.
        Hidden,
    }
}

impl BindingKind {
    pub fn is_var(self) -> bool {
        matches!(self, BindingKind::Var | BindingKind::Function)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Register,
    /// A slot of its scope's cell.
    Slot(u32),
    Global,
    /// A `var` of sloppy eval code. It belongs to the caller, so no reference resolves to this binding.
    Caller,
}

pub struct Binding<'a> {
    pub name: &'a str,
    pub kind: BindingKind,
    pub scope: ScopeId,
    pub storage: Storage,
    /// Code that starts to run in this part of the source finds the binding initialised.
    pub ready: Span,
    /// The declaration that gives it a value when its scope is entered.
    pub function: Option<u32>,
    /// For a `var`, the parameter that it starts as, or the caller's variable that it is.
    pub twin: Option<BindingId>,
    pub used: bool,
    pub captured: bool,
    pub reassigned: bool,
    /// Some use may come before `ready`, so it must start as undefined or empty.
    pub used_early: bool,
    /// Only functions in blocks declare this `var`.
    pub optional: bool,
    /// Set while its function is being compiled.
    pub register: Cell<Reg>,
    /// The rest is the builder's.
    name_id: u32,
    shadowed: Option<BindingId>,
    /// The latest scope with a `var` declaration of it.
    declared_in: ScopeId,
    last_use: u32,
}

impl Binding<'_> {
    /// Whether its slot is written only once.
    pub fn is_constant(&self) -> bool {
        !(self.reassigned || self.kind == BindingKind::Var && self.used_early)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    /// The first value, from the declaration itself.
    Initialize,
}

pub struct Reference {
    /// None for a global.
    pub binding: Option<BindingId>,
    pub access: Access,
    /// It may run before the binding is initialised.
    pub early: bool,
    position: u32,
    function: u32,
    /// The unresolved reference to the same name before this one.
    previous: Option<ReferenceId>,
}

pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub function: u32,
    pub bindings: SmallVec<[BindingId; 4]>,
    /// The nearest scope, this one or outside it, that has a heap cell. This scope's slots are in that cell.
    pub cell: Option<ScopeId>,
    /// How many cells there are from `cell` outwards.
    pub depth: u32,
    pub slot_count: u32,
    /// Holds the object of `with`, or the variables that eval code adds.
    pub object: Option<BindingId>,
    /// The nearest scope, this one or outside it, that has an `object`.
    pub dynamic: Option<ScopeId>,
    /// Holds the cell while its function is being compiled.
    pub register: Cell<Reg>,
    /// Scopes with the same number are entered at most once for each entry of the outermost of them.
    repetition: u32,
    start: u32,
    first_reference: ReferenceId,
    visible_to_eval: bool,
}

/// What a function shares with the arrows and the eval code in it. Each binding exists only if it is used.
#[derive(Clone, Default)]
pub struct Receiver {
    pub this: Option<BindingId>,
    pub new_target: Option<BindingId>,
    pub callee: Option<BindingId>,
    pub home: Option<BindingId>,
    /// Holds the function that gives an instance its fields.
    pub fields: Option<BindingId>,
    pub arguments: Option<BindingId>,
    pub mapped_arguments: bool,
    pub derived: bool,
    /// From here on, a derived constructor has called `super`.
    pub this_ready: u32,
    scope: ScopeId,
    in_function: bool,
    in_initializer: bool,
    reads_elements: bool,
    /// The first position after which other code may hold `arguments`.
    arguments_escape: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Code<'a> {
    Statements(&'a [Statement<'a>]),
    Expression(&'a Expression<'a>),
    /// The top level of a source made by a `Function` constructor.
    Closure(&'a ast::Function<'a>),
    DefaultConstructor,
    InstanceFields(&'a ast::Class<'a>),
    StaticElements(&'a ast::Class<'a>),
}

/// What a stack trace puts before a function's name.
#[derive(Clone, Copy, Default)]
pub enum Owner<'a> {
    #[default]
    None,
    Class(&'a str),
    /// It is assigned to this property.
    Member(&'a StaticMemberExpression<'a>),
}

pub struct Function<'a> {
    pub code: Code<'a>,
    pub parameters: Option<&'a FormalParameters<'a>>,
    pub name: Text<'a>,
    pub owner: Owner<'a>,
    pub span: Span,
    pub flags: FunctionFlags,
    pub scope: ScopeId,
    /// The scope of its variables, if the parameters have their own.
    pub body_scope: Option<ScopeId>,
    pub receiver: u32,
    pub owns_receiver: bool,
    pub awaits: bool,
    /// For a function in a sloppy block: the variable that also gets it.
    pub variable: Option<BindingId>,
    /// For the function of `if (a) function f() {}`: the block that is implied.
    pub block: Option<ScopeId>,
    pub this_property_count: u16,
    /// How deep its own code nests.
    pub depth: u32,
    parent: u32,
    /// No closure of it can run before its parent's code has reached this position.
    created_at: u32,
}

pub struct Class {
    /// Holds `name`, and covers the heritage.
    pub scope: ScopeId,
    pub body_scope: ScopeId,
    pub name: Option<BindingId>,
    pub constructor: u32,
    pub home: BindingId,
    pub static_home: BindingId,
    /// The function that gives an instance its fields, and the binding that holds it.
    pub fields: Option<(u32, BindingId)>,
    /// The private name that marks instances, if there are private methods.
    pub brand: Option<BindingId>,
    pub statics: Option<u32>,
}

#[derive(Default)]
pub struct Analysis<'a> {
    pub source: &'a str,
    /// See [`crate::Goal::Escaped`].
    escapes: Vec<u32>,
    pub scopes: Vec<Scope>,
    pub bindings: Vec<Binding<'a>>,
    pub references: Vec<Reference>,
    pub functions: Vec<Function<'a>>,
    pub receivers: Vec<Receiver>,
    pub classes: Vec<Class>,
    pub module: ModuleInfo<'a>,
    pub requested: Vec<RequestedModule>,
    /// For sloppy eval code, the scope that gets its variables, unless that is the global one.
    pub caller_variables: Option<ScopeId>,
    /// A directive is an expression statement too, so it can give the completion value.
    pub last_directive: Option<&'a ast::StringLiteral<'a>>,
    /// The references that write, by position.
    writes: Vec<(u32, ReferenceId)>,
}

impl<'a> Analysis<'a> {
    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id as usize]
    }

    pub fn binding(&self, id: BindingId) -> &Binding<'a> {
        &self.bindings[id as usize]
    }

    pub fn function(&self, index: u32) -> &Function<'a> {
        &self.functions[index as usize]
    }

    pub fn reference(&self, node: &Cell<NodeId>) -> &Reference {
        &self.references[number_of(node) as usize]
    }

    /// A part of the source as it was before any lone surrogate in it was escaped.
    fn original_text(&self, span: Span) -> Vec<u16> {
        let (mut units, mut done) = (Vec::new(), span.start as usize);
        let escapes = &self.escapes[self.escapes.partition_point(|&start| start < span.start)..];
        for start in escapes.iter().take_while(|&&start| start < span.end).map(|&start| start as usize) {
            units.extend(self.source[done..start].encode_utf16());
            done = start + "udXXX".len() + usize::from(self.source[start..].starts_with('\\'));
            units.extend(u16::from_str_radix(&self.source[done - 4..done], 16));
        }
        units.extend(self.source[done..span.end as usize].encode_utf16());
        units
    }

    pub fn pattern_text(&self, literal: &ast::RegExpLiteral<'a>) -> Vec<u16> {
        self.original_text(Span::sized(literal.span.start + 1, literal.regex.pattern.text.len() as u32))
    }

    /// The raw text of a part of a template, in which every line ends with a line feed.
    pub fn raw_text(&self, element: &ast::TemplateElement<'a>) -> Vec<u16> {
        let (mut units, [feed, carriage]) = (self.original_text(element.span), [b'\n', b'\r'].map(u16::from));
        let mut previous = 0;
        units.retain(|&unit| (std::mem::replace(&mut previous, unit), unit) != (carriage, feed));
        units.into_iter().map(|unit| if unit == carriage { feed } else { unit }).collect()
    }

    /// Whether code in `span` may assign to the binding.
    pub fn may_write(&self, binding: BindingId, span: Span) -> bool {
        const SEARCHED: usize = 24;
        let first = self.writes.partition_point(|write| write.0 < span.start);
        let mut writes = self.writes[first..].iter().take_while(|write| write.0 < span.end).enumerate();
        writes.any(|(count, write)| count == SEARCHED || self.references[write.1 as usize].binding == Some(binding))
    }
}

pub fn number_of(node: &Cell<NodeId>) -> u32 {
    node.get().index() as u32
}

fn set_number(node: &Cell<NodeId>, number: u32) {
    node.set(NodeId::from_usize(number as usize));
}

/// Where the tree holds the scope that a node opens.
pub type ScopeCell = Cell<Option<oxc_syntax::scope::ScopeId>>;

pub fn scope_of(cell: &ScopeCell) -> Option<ScopeId> {
    cell.get().map(|id| id.index() as u32)
}

fn set_scope(cell: &ScopeCell, id: ScopeId) {
    cell.set(Some(oxc_syntax::scope::ScopeId::from_usize(id as usize)));
}
