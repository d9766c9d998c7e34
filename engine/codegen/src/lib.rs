//! Bytecode and feedback to machine code. No other crate sees Cranelift.
//!
//! [`translate`] makes the IR of a function, and [`Backend`] compiles that or a pattern. [`Jit`] puts the result in
//! the running process, and [`ObjectFile`] lays it out for an image.

mod backend;
mod build;
mod ir;
mod jit;
mod links;
mod lower;
mod object;
pub mod pattern;
mod print;
mod prune;
mod types;

pub use backend::{Backend, Compiled, Cpu, Work};
pub use build::{Context, Functions, Request, translate};
pub use ir::Graph;
pub use jit::Jit;
pub use links::Links;
pub use object::ObjectFile;
pub use print::print;
