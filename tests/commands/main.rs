//! Tests that run the real commands.

mod builder;
mod cache;
mod compare;
mod compiler;
mod errors;
mod examples;
mod folder;
mod formats;
mod graph;
mod library;
mod manual;
mod optimizer;
mod sources;
mod support;
mod tiers;
mod tools;
