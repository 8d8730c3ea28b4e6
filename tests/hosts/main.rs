//! The hooks and the subcommands around them, through the real binary.
//!
//! Commands here are only ever sent to the guard as text. None is run.

#![cfg(unix)]

mod approve;
#[path = "../common/mod.rs"]
mod common;
mod doctor;
mod faults;
mod install;
mod log;
mod machine;
mod protocols;
mod robot;
mod streams;
mod usage;
