//! Native functions that only the host's own JavaScript calls, as the modules `native/*`.

pub(crate) mod bytes;
pub(crate) mod crypto;
pub(crate) mod engine;
pub(crate) mod system;
pub(crate) mod url;
pub(crate) mod zlib;
