//! Inline caches. [`case`] decides what may be cached, [`watch`] forgets it when a prototype changes, [`site`] is
//! the interpreter's use of both, and [`machine`] is that of machine code.

mod case;
mod global;
mod machine;
mod site;
mod watch;

pub use case::ReadTable;
pub(crate) use case::{Action, Case};
pub use machine::OwnTable;
pub use watch::CacheCell;
