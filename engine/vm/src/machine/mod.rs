//! The VM's side of machine code: how it is called, what it may call, how it hands over to the interpreter, and
//! when it is asked for.
//!
//! A function's code is `fn(callee, this, a0, a1, a2, a3) -> value` in the System V convention, with the VM in the
//! pinned register. Missing arguments are undefined, and further ones are in [`crate::layout::ARGUMENTS`]. A caller
//! that knows its callee may leave out what that does not read. An empty result means an exception.

mod entry;
mod exit;
mod helpers;
pub mod metadata;
mod tiering;

pub(crate) use entry::link_stub_address;
pub use entry::{LOOP_EXITED, REGISTER_ARGUMENTS, reads_argument_count};
pub use helpers::{Effect, Helper, NO_VALUE, STACK_WORDS, Unary};
pub use metadata::MachineCode;
pub(crate) use tiering::{CALL_HEAT, LoopEntry, Tiering};
pub use tiering::{Jit, Job};

pub const FIRST_SCOPE_SLOT: usize = crate::interpreter::FIRST_SLOT;
