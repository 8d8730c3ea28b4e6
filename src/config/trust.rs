//! Which project files the user has let loosen the guard.
//!
//! Trust is for one content at one path, and it is kept on the user's side. So a
//! clone cannot bring its own, or borrow another project's by copying or linking its file.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use guard_core::text::excerpt;
use serde::{Deserialize, Serialize};

use super::find::real_path;
use super::layer::FORMAT_VERSION;
use super::write::{lock_beside, naming, write_atomically};
use crate::{Guard, sha256_hex};

/// How much of a file's loosening applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trust {
    Nothing,
    DisableGitGuards,
    Everything,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    sha256: String,
    trusts: Trust,
}

impl Grant {
    pub fn new(text: &str, trusts: Trust) -> Self {
        Self { sha256: sha256_hex(text), trusts }
    }
}

/// The name under which the layer at `path` in the project's `directory` is trusted.
pub fn key(directory: &Path, path: &Path) -> String {
    real_path(directory).join(path.strip_prefix(directory).unwrap_or(path)).to_string_lossy().into()
}

#[derive(Default, Serialize, Deserialize)]
pub struct Store {
    version: u32,
    #[serde(default)]
    files: BTreeMap<String, Grant>,
}

impl Store {
    pub fn read(path: &Path) -> io::Result<Self> {
        let store: Self = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            bytes => serde_json::from_slice(&bytes?).map_err(|error| {
                io::Error::other(format!(
                    "the trust store is damaged ({error}); delete it to start again"
                ))
            })?,
        };
        if store.version > FORMAT_VERSION {
            return Err(io::Error::other(format!(
                "format version {} needs a newer cmdguard",
                store.version
            )));
        }
        Ok(store)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn trust(&self, key: &str, text: &str) -> Trust {
        let grant = self.files.get(key).filter(|grant| grant.sha256 == sha256_hex(text));
        grant.map_or(Trust::Nothing, |grant| grant.trusts)
    }

    /// Records each grant. One of nothing takes an earlier one back.
    pub fn record(path: Option<PathBuf>, grants: Vec<(String, Grant)>) -> io::Result<()> {
        let path = path.ok_or_else(super::no_home)?;
        let _lock = lock_beside(&path)?;
        let mut store = Self::read(&path).map_err(|error| naming(&path, &error))?;
        store.version = FORMAT_VERSION;
        store.files.extend(grants);
        store.files.retain(|_, grant| grant.trusts != Trust::Nothing);
        write_atomically(&path, &(serde_json::to_string_pretty(&store)? + "\n"))
    }
}

/// Project files that would loosen the guard, as they were when they were read.
#[derive(Clone, Debug)]
pub struct PendingTrust {
    summary: String,
    store: Option<PathBuf>,
    grants: Vec<(String, Grant)>,
}

impl PendingTrust {
    /// `None` if nothing is held back.
    pub fn of(guard: &Guard) -> Option<Self> {
        let store = guard.layers.locations.trust_store();
        let mut pending = Self { summary: String::new(), store, grants: Vec::new() };
        for (found, file) in guard.layers.files().filter(|(_, file)| !file.held_back.is_empty()) {
            pending.summary += &format!("{} would:\n", excerpt(&file.name, usize::MAX));
            for change in &file.held_back {
                pending.summary += &format!("  - {}\n", excerpt(change, usize::MAX));
            }
            let key = key(found.directory.as_ref()?, &found.path);
            pending.grants.push((key, Grant::new(&file.text, Trust::Everything)));
        }
        (!pending.grants.is_empty()).then_some(pending)
    }

    /// What would loosen, for the user to confirm.
    pub fn summary(&self) -> String {
        self.summary.clone()
    }

    /// Trusts the content that the summary showed, whatever the files hold by now.
    pub fn record(self) -> io::Result<String> {
        let files = super::count(self.grants.len(), "file");
        Store::record(self.store, self.grants)?;
        Ok(format!("Trusted {files}. A file that changes needs trust again."))
    }
}

/// The answer when no trust is pending. It is an error if that may be because a file cannot be read.
pub fn nothing_to_trust(guard: &Guard) -> Result<&'static str, String> {
    match &guard.policy.unreadable[..] {
        [] => Ok("Nothing is held back in this project."),
        causes => Err(causes.join("\n")),
    }
}

/// Takes back the trust in every layer of the project.
pub fn revoke_trust(guard: &Guard) -> io::Result<String> {
    let keys = guard
        .layers
        .files()
        .filter_map(|(found, _)| Some(key(found.directory.as_ref()?, &found.path)));
    let grants = keys.map(|key| (key, Grant::new("", Trust::Nothing))).collect();
    Store::record(guard.layers.locations.trust_store(), grants)?;
    Ok("This project's files can now only tighten the guard.".into())
}
