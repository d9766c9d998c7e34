//! Embeds Thermos, a JavaScript runtime that keeps programs hot between runs.
//!
//! A [`Runtime`] is one loaded program, with Node's modules and event loop. Call what it exports, and give it Rust
//! functions to call. Values cross as JSON, through `serde`.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let (script, cache) = (folder.path().join("greet.js"), folder.path().join("cache"));
//! use thermos::{Load, Runtime};
//!
//! std::fs::write(&script, "exports.greet = async (name) => `hello, ${shout(name)}`;")?;
//!
//! for expected in [Load::Cold, Load::Warm, Load::Hot] {
//!     let mut runtime = Runtime::builder()
//!         .cache_folder(&cache)
//! #       .cache(thermos::Cache::ReadWrite)
//!         .function("shout", |(text,): (String,)| Ok(text.to_uppercase()))
//!         .load(&script)?;
//!     let greeting: String = runtime.call("greet", ("world",))?;
//!     assert_eq!(greeting, "hello, WORLD");
//!     assert_eq!(runtime.report().load, expected);
//!     // Dropping the runtime leaves the cache entry that the next load uses.
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An image from `thermosc` is hot from its first load: see [`Builder::load_image`].
//!
//! A runtime stays on the thread that made it, and any number of threads can have runtimes of their own. The library
//! starts no process and handles no signal. `process.exit`, an uncaught error and a full heap end the runtime, and
//! never the process. It is no sandbox: a program can use files and start processes as its user can.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod commands;
mod runtime;

pub use runtime::{Builder, Cache, Error, Exception, HostError, Runtime};
pub use serde_json::{Value, json};
pub use thermos_loader::{Load, Phases, Rejection, Rejections, Report};
