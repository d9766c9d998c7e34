//! Tests that run the real commands.

mod builder;
mod cache;
mod compiler;
mod errors;
mod formats;
mod sources;
mod support;
mod tiers;
mod tools;
