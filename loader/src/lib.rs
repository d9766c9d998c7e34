//! Finds, validates and maps images; cold, warm and hot loads; the cache folder.
//!
//! It wires the engine to stored code and to the JIT, runs a program, and leaves what the next run can use.

mod background;
mod builder;
mod contents;
mod folder;
mod linger;
mod parallel;
mod paths;
mod program;
mod report;
mod resolutions;
mod run;
mod session;
mod settings;
mod signals;
mod store;

pub use contents::{Contents, FunctionContents, ModuleContents};
pub use folder::{Folder, Listed};
pub use program::Program;
pub use report::{Load, Phases, Rejection, Rejections, Report};
pub use run::run;
pub use session::{Input, Run, Session};
pub use settings::{CacheMode, Settings, parse_size};
pub use thermos_node::{Format, leading_node_options};
