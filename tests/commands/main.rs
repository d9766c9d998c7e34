//! Tests that run the real commands.

mod cache;
mod compiler;
mod errors;
mod support;
mod tiers;
mod tools;
