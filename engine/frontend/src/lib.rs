//! Source text to scopes to bytecode. No other crate sees oxc's parser.

use std::sync::Arc;

use thermos_bytecode::{Atom, FunctionBody, FunctionHeader, FunctionId};

/// Gives numbers to the names and strings that bytecode refers to.
pub trait Interner {
    fn intern(&mut self, text: &str) -> Atom;
    /// For text with lone surrogates.
    fn intern_utf16(&mut self, text: &[u16]) -> Atom;
}

/// How a source is read. It is part of the key under which the source's bytecode is stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Script,
    Module,
    /// The body of a function of `exports`, `require`, `module`, `__filename` and `__dirname`.
    CommonJs,
}

impl Goal {
    pub fn to_bytes(&self) -> Vec<u8> {
        vec![self.clone() as u8]
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Goal> {
        [Goal::Script, Goal::Module, Goal::CommonJs].into_iter().find(|goal| goal.to_bytes() == bytes)
    }
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    /// In bytes of the source.
    pub offset: u32,
}

/// A parsed source. Its functions are numbered from 0, the top level, in a way that depends on text and goal alone.
pub struct Unit {}

impl Unit {
    /// Finds every early error, so that making bytecode cannot fail.
    pub fn parse(_text: Arc<String>, _goal: &Goal) -> Result<Unit, SyntaxError> {
        Err(SyntaxError { message: "the parser is missing".into(), offset: 0 })
    }

    pub fn function_count(&self) -> u32 {
        0
    }

    pub fn header(&self, _index: u32, _names: &mut dyn Interner) -> FunctionHeader {
        unreachable!()
    }

    /// Works in any order of functions. `first` is the number that the VM gave to function 0.
    pub fn compile(&self, _index: u32, _first: FunctionId, _names: &mut dyn Interner) -> FunctionBody {
        unreachable!()
    }
}
