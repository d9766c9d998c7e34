//! Bytecode and feedback to machine code.

pub mod pattern;
