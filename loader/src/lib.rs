//! Finds, validates and maps images; cold, warm and hot loads; the cache folder.
//!
//! It wires the engine to stored code and to the JIT, runs a program, and leaves what the next run can use.

mod builder;
mod contents;
mod folder;
mod program;
mod report;
mod run;
mod settings;
mod store;

pub use contents::{Contents, FunctionContents, ModuleContents};
pub use folder::{Folder, Listed};
pub use program::Program;
pub use report::{Load, Rejection};
pub use run::{Input, Run, run};
pub use settings::{CacheMode, Settings, parse_size};
pub use thermos_node::Format;
