//! Modules, the event loop and Node's API. It knows nothing of the cache: the loader gives it a [`Store`].

mod console;
mod fs;
mod host;
mod modules;
mod process;

pub use host::{Ending, Entry, Launch, run};
pub use modules::{
    Content, Format, Kept, Request, RequestKind, Resolution, Store, is_builtin, load_file, resolve, resolve_entry,
    set_store,
};
