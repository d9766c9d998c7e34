//! Objects, shapes, inline caches, the interpreter and tiering. It knows nothing of Node, of the cache folder, or
//! of how machine code is made.
//!
//! # Writing native code
//!
//! Nearly every operation is a method of [`Vm`]. One that may throw gives a [`JsResult`].
//!
//! - Cells never move, and the collector scans the native stack. So a [`Value`], an [`Object`], a [`Key`], a
//!   [`Text`] or a slice into a cell needs no rooting while it is in a local variable.
//! - What a `Vec`, a `Box` or a spilled `SmallVec` holds is not seen. Use a [`List`], or an [`External`] that
//!   traces it.
//! - An object's internal slots are its [`Object::field`]s. [`Kind`] says how many each kind has.
//! - Built-ins are made at their first use: see [`Library`], [`Vm::define_class`] and [`Builder`].
//! - A fast path may skip steps only behind a [`Fuse`] or a check of the header.

mod async_generator;
mod atoms;
pub mod bigint;
mod cache;
mod call;
mod callback_loops;
mod code;
mod collections;
mod complaints;
mod convert;
mod coroutine;
mod describe;
mod element_type;
mod error;
mod eval;
pub mod feedback;
mod function;
mod fuses;
mod gc;
mod generator;
pub mod index;
mod interpreter;
mod iteration;
mod jobs;
mod known;
pub mod layout;
mod list;
pub mod machine;
mod mapped_arguments;
mod module;
pub mod names;
mod native;
mod object;
mod operators;
mod options;
mod output;
mod patterns;
mod place;
mod promise;
mod property;
mod realm;
mod resources;
mod routines;
mod shapes;
mod side_table;
mod source;
mod stack_trace;
mod stored;
mod strings;
mod table;
mod typed_array;
mod unloading;
mod vm;

pub use atoms::{AtomRows, Atoms};
pub use cache::{CacheCell, OwnTable, ReadTable};
pub use code::Code;
pub use convert::{Hint, MAX_SAFE_INTEGER, parse_number, truncate, wrap_to_i32};
pub use coroutine::Coroutine;
pub use element_type::ElementType;
pub use error::{JsResult, Throw};
pub use feedback::{Feedback, Instruction, Observation};
pub use fuses::Fuse;
pub use iteration::{IteratorRecord, Part, Stepper};
pub use known::{FIRST_FUNCTION, Known};
pub use list::List;
pub use machine::{Helper, Jit, Job, MachineCode};
pub use module::{Module, ModuleHost, ModuleRequest};
pub use native::{Args, Builder, BuiltinName, NativeFn};
pub use object::{Exotic, Integrity, Slot, outline_capacity};
pub use operators::{Arithmetic, holds, passes};
pub use options::{Counters, Options, Stress, Tier, Trace};
pub use patterns::{LastMatch, Pattern};
pub use place::Place;
pub use promise::{Capability, PromiseState};
pub use property::{Attributes, Descriptor, Key, Property};
pub use realm::{Headers, Intrinsic, Library, RealmId};
pub use resources::{Disposal, Resources};
pub use routines::for_in;
pub use shapes::{Location, Root, Shape, ShapeEntry, ShapeFlags, ShapeRows, Shapes};
pub use side_table::External;
pub use source::{Origin, Source};
pub use stack_trace::{Activation, CapturedStack, FrameFlags, StackFrame};
pub use stored::{Stored, StoredCode, StoredSource};
pub use strings::{StringBuilder, Text};
pub use table::Table;
pub use thermos_bytecode::{Atom, FunctionFlags, FunctionId, ResumeMode};
pub use thermos_frontend::{self as frontend, Goal};
pub use thermos_heap::*;
pub use thermos_regexp::Flags as PatternFlags;
pub use typed_array::{Buffer, View};
pub use vm::{Core, OwnedVm, Vm};
