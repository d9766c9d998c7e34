//! Objects: where their properties are stored, their internal methods, and the operations built on those.

mod array;
mod elements;
mod exotic;
mod integrity;
mod operations;
mod ordinary;
mod slots;
mod string_object;

pub use exotic::Exotic;
pub(crate) use exotic::Exotics;
pub use integrity::Integrity;
pub use slots::{Slot, outline_capacity};
