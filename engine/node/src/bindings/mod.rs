//! Native functions that only the host's own JavaScript calls, as the modules `native/*`.

pub(crate) mod engine;
pub(crate) mod system;
pub(crate) mod watch;
pub(crate) mod zlib;
