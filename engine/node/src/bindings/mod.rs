//! Native functions that only the host's own JavaScript calls, as the modules `native/*`.

pub(crate) mod children;
pub(crate) mod engine;
pub(crate) mod signals;
pub(crate) mod terminal;
pub(crate) mod watch;
pub(crate) mod zlib;
