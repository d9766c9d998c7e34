//! Values, the layouts of cells, and a generational collector that never moves them.
//!
//! A cell is plain data with no destructor. It stays alive while a native or interpreter stack points into it, so
//! the handles here are `Copy` and need no rooting. A handle in a Rust collection does not keep its cell alive.

mod cell;
mod mark;
mod object;
mod pager;
mod primitive;
mod region;
mod size_class;
mod space;
mod storage;
mod string;
mod value;

pub use cell::{Cell, Kind, WORD};
pub use mark::{Collection, Marker};
pub use object::{Closure, Header, Object, ShapeWord};
pub use pager::has_another_core;
pub use primitive::{BigInt, Symbol, SymbolKind};
pub use region::Region;
pub use size_class::SizeClass;
pub use space::{Bump, Heap};
pub use storage::{Bytes, Storage};
pub use string::{JsString, StringFlags};
pub use value::Value;
