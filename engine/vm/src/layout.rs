//! Where things are, as distances from the VM's own address, which machine code keeps in the pinned register.
//!
//! All of it is one mapping of zeroed pages, and zero is every table's empty state, so a table costs nothing until
//! it is used.

use thermos_heap::{Heap, WORD};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// For each bucket of names, the cache cells that depend on them.
pub const WATCHERS: usize = 16 * KIB;
/// What each header answered for a name, for sites that see many headers.
pub const GET_CACHE: usize = 64 * KIB;
pub const SET_CACHE: usize = 192 * KIB;
pub const SET_CACHE_END: usize = 256 * KIB;
/// One byte for each atom, by its low bits: whether any prototype has a property of that name.
pub const INHERITED_NAMES: usize = 384 * KIB;
pub const INHERITED_NAMES_SIZE: usize = 128 * KIB;
/// Where own properties are, for machine code that sees many shapes. See [`crate::OwnTable`].
pub const OWN_TABLE: usize = 512 * KIB;
pub const OWN_TABLE_SIZE: usize = 512 * KIB;

/// The arguments of the call that is being made to machine code. The first four are passed in registers.
pub const ARGUMENTS: usize = Heap::CARDS_END;
pub const MAX_ARGUMENTS: usize = 1 << 19;
/// For each function, the distance from the link stub to its machine code.
pub const ENTRIES: usize = ARGUMENTS + MAX_ARGUMENTS * WORD;
pub const MAX_FUNCTIONS: usize = 1 << 21;
/// For each function, its [`crate::Code`] or null.
pub const CODES: usize = ENTRIES + MAX_FUNCTIONS * WORD;
/// The cache cells of machine code, the image's first.
pub const CELLS: usize = CODES + MAX_FUNCTIONS * WORD;
/// The interpreter's property sites.
pub const SITES: usize = CELLS + 24 * MIB;
/// The interpreter's frames.
pub const FRAMES: usize = SITES + 48 * MIB;
pub const FRAMES_END: usize = FRAMES + 8 * MIB;
/// The stack that JavaScript runs on. It grows down towards a guard page.
pub const STACK: usize = FRAMES_END;
pub const STACK_END: usize = STACK + 96 * MIB;
/// How much of it JavaScript may use. The rest is for the parser and for throwing the error.
pub const STACK_BUDGET: usize = 16 * MIB;

const _: () = assert!(size_of::<crate::Vm>() <= WATCHERS && OWN_TABLE + OWN_TABLE_SIZE <= Heap::CARDS);
