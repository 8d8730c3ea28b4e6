//! The user's and the project's layers: finding, reading, merging and editing them.
//!
//! Each function that edits returns a printable message for the user. Call
//! [`Guard::refresh`](crate::Guard::refresh) afterwards.

mod settings;
mod write;

use std::io;
use std::path::PathBuf;

pub use settings::{Headless, Notify, Settings, Subagents};
pub use write::{edit_json, edit_json_text, json_input, set_json_key, write_atomically};

use crate::Guard;

/// pi's own folder: `PI_CODING_AGENT_DIR`, or `~/.pi/agent`.
pub fn agent_directory() -> Option<PathBuf> {
    let configured = std::env::var_os("PI_CODING_AGENT_DIR").map(PathBuf::from);
    configured.or_else(|| Some(std::env::home_dir()?.join(".pi/agent")))
}

/// A change to the managed layer.
#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    Add {
        id: &'a str,
        pattern: &'a str,
    },
    Remove {
        id: &'a str,
    },
    Update {
        id: &'a str,
        pattern: &'a str,
    },
    Enable(bool),
    /// Drops every managed edit.
    Reset,
}

pub fn edit(_guard: &Guard, _edit: Edit<'_>) -> io::Result<String> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Project files that would loosen the guard, as they were when they were read.
#[derive(Clone, Debug)]
pub struct PendingTrust {
    summary: String,
}

impl PendingTrust {
    /// `None` if nothing is held back.
    pub fn of(_guard: &Guard) -> Option<Self> {
        None
    }

    /// What would loosen, for the user to confirm.
    pub fn summary(&self) -> String {
        self.summary.clone()
    }

    /// Trusts the content that the summary showed, whatever the files hold by now.
    pub fn record(self) -> io::Result<String> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Turns the project's git guards on or off, or with `None` describes them.
pub fn git_guards(_guard: &Guard, _on: Option<bool>) -> io::Result<String> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Writes `guard.json` into the agent directory if the user has no layer at all.
pub fn write_starter_if_missing() -> io::Result<Option<String>> {
    let Some(path) = agent_directory().map(|agent| agent.join("guard.json")) else {
        return Ok(None);
    };
    let written = write::write_new(&path, "{\n  \"defaultMode\": \"confirm\"\n}\n")?;
    Ok(written.then(|| format!("Wrote {}.", path.display())))
}
