//! Source text to scopes to bytecode.
