//! Modules, the event loop and Node's API. It knows nothing of the cache: the loader gives it a [`Store`].
//!
//! What touches the system or is on a hot path is Rust. The classes that programs subclass and patch are JavaScript,
//! in `js/`. `builtin.rs` lists both kinds, and makes each at its first use.

mod absent;
mod bindings;
mod buffer;
mod builtin;
mod class;
mod clone;
mod console;
mod crypto;
mod debug_print;
pub mod embedded;
mod encoding;
mod errors;
mod event_loop;
mod fs;
mod globals;
mod host;
mod inspect;
mod modules;
mod network_interfaces;
mod options;
mod os;
mod path;
mod process;
mod string_decoder;
mod support;
mod text_coding;
mod timers;
mod url;
mod util;

pub use builtin::is_builtin;
pub use host::{Ending, Entry, Launch, run};
pub use modules::disk::forget as forget_disk;
pub use modules::{
    Content, Format, Kept, Request, RequestKind, Resolution, Store, is_irregular, load_file, resolve, resolve_entry,
    set_store,
};
pub use options::leading_node_options;
