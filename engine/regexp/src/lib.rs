//! Patterns to a matching program, and its interpreter.
