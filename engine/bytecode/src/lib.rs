//! Opcodes, function headers and scope data, as plain data that holds no heap address.
#![forbid(unsafe_code)]

mod disassemble;
mod function;
mod liveness;
mod op;
mod operand;
mod routine;
pub mod wire;

pub use disassemble::disassemble;
pub use function::{Collect, FunctionBody, FunctionFlags, FunctionHeader, Handler, SwitchKind, SwitchTable};
pub use liveness::{Liveness, RegisterSet};
pub use op::Op;
pub use operand::{Arguments, Atom, FunctionId, InOut, Label, Oddball, Operand, Out, Reg, Relation, Test};
pub use routine::{ResumeMode, Routine};
