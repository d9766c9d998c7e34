//! Source text to scopes to bytecode. No other crate sees oxc's parser.
//!
//! The top level of a source is function 0, and is called like any other:
//!
//! | Goal | Receiver | Arguments | Scope | Result |
//! | --- | --- | --- | --- | --- |
//! | script, indirect eval | the global `this` | | | the completion value |
//! | direct eval | | | the caller's | the completion value |
//! | CommonJS | `exports` | the five of Node | | what it returns |
//! | dynamic function | | | | the function |
//! | module | its record | | | suspends once its scope is made; see `Routine::DeclareModule` |
#![deny(unsafe_code)]

mod call_targets;
mod callee;
mod describe;
mod emit;
mod goal;
mod header;
mod memory;
mod nesting;
mod parse;
mod scopes;
pub mod tables;
mod text;
mod wording;

use std::sync::Arc;

use oxc_allocator::Allocator;
use thermos_bytecode::{Atom, FunctionBody, FunctionHeader, FunctionId};

pub use callee::{describe_callee, describe_operand};
pub use describe::{describe_ast, describe_tokens};
pub use goal::Goal;
pub use nesting::{with_room, with_stack_for};
use scopes::Analysis;

/// Gives numbers to the names and strings that bytecode refers to.
pub trait Interner {
    fn intern(&mut self, text: &str) -> Atom;
    /// For text with lone surrogates.
    fn intern_utf16(&mut self, text: &[u16]) -> Atom;
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    /// In bytes of the source.
    pub offset: u32,
}

/// A module that a source names with a literal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestedModule {
    pub specifier: String,
    pub kind: RequestKind,
    /// In bytes of the source.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    /// An `import` or `export ... from` declaration.
    Import,
    DynamicImport,
    Require,
}

struct Storage {
    text: Arc<String>,
    arena: Allocator,
}

self_cell::self_cell! {
    struct Parsed {
        owner: Storage,
        #[not_covariant]
        dependent: Analysis,
    }
}

/// A parsed source. Its functions are numbered from 0, the top level, in a way that depends on text and goal alone.
pub struct Unit(Parsed);

impl Unit {
    /// Finds every early error, so that making bytecode cannot fail.
    pub fn parse(text: Arc<String>, goal: &Goal) -> Result<Unit, SyntaxError> {
        Self::parse_with_natives(text, goal, false)
    }

    /// With `natives`, `%Name(x)` calls the global `%Name`.
    pub fn parse_with_natives(text: Arc<String>, goal: &Goal, natives: bool) -> Result<Unit, SyntaxError> {
        let storage = Storage { arena: memory::arena_for(&text), text };
        Parsed::try_new(storage, |storage| parse::analyze(&storage.arena, &storage.text, goal, natives)).map(Unit)
    }

    pub fn function_count(&self) -> u32 {
        self.0.with_dependent(|_, analysis| analysis.functions.len() as u32)
    }

    pub fn header(&self, index: u32, names: &mut dyn Interner) -> FunctionHeader {
        self.0.with_dependent(|_, analysis| header::header(analysis.function(index), names))
    }

    /// Works in any order of functions. `first` is the number that the VM gave to function 0.
    pub fn compile(&self, index: u32, first: FunctionId, names: &mut dyn Interner) -> FunctionBody {
        self.0.with_dependent(|_, analysis| emit::compile(analysis, index, first, names))
    }

    /// In source order, with repeats.
    pub fn requested_modules(&self) -> Vec<RequestedModule> {
        self.0.with_dependent(|_, analysis| analysis.requested.clone())
    }

    /// Each scope with its variables, and where they live.
    pub fn describe_scopes(&self) -> String {
        self.0.with_dependent(|_, analysis| describe::describe_scopes(analysis))
    }
}
