//! Hard cases for the default policy, with near misses on both sides. They are model-labelled, and never run.

#[path = "../common/mod.rs"]
mod common;

mod files;
mod labelled;
mod payloads;
mod shell;
mod tools;
