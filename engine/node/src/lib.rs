//! Modules, the event loop and Node's API.
