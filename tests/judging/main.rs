//! Hard cases for the default policy, with near misses on both sides. They are model-labelled, and never run.

#[path = "../common/mod.rs"]
mod common;

mod control;
mod files;
mod history;
mod labelled;
mod payloads;
mod programs;
mod questions;
#[cfg(unix)]
mod repositories;
mod shell;
mod tasks;
mod tools;
mod transfers;
mod workspaces;
