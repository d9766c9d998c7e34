//! Tests that run the real commands.

mod builder;
mod cache;
mod compiler;
mod errors;
mod folder;
mod formats;
mod graph;
mod optimizer;
mod sources;
mod support;
mod tiers;
mod tools;
