//! The record of stopped calls and of what the user answered.
//!
//! Commands carry passwords, so an entry names the rules and the program and
//! holds no other text of the call, unless the user turns `audit` on.
//!
//! Each entry is one append, which keeps lines whole among concurrent writers
//! without making any of them wait. A full file replaces the previous one.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use guard_core::text::excerpt;
use serde::{Deserialize, Serialize};

use crate::system::state_directory;
use crate::{Decision, Request, Verdict, private};

const CURRENT: &str = "log.v1.jsonl";
const PREVIOUS: &str = "log.v1.previous.jsonl";
/// The size at which the current file becomes the previous one.
pub const MAX_FILE_SIZE: u64 = 1024 * 1024;
const MAX_RULES: usize = 16;
const MAX_TEXT_LENGTH: usize = 2000;
/// How every entry starts. It cannot occur inside one, where quotes are escaped.
const ENTRY_START: &str = r#"{"time":"#;

/// What became of a stopped call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    AllowedOnce,
    AllowedForSession,
    /// The user changed the command.
    Edited,
    Blocked,
    /// Nobody answered in time.
    TimedOut,
}

/// A call that the guard stopped.
#[derive(Clone, Copy)]
pub struct Stop<'a> {
    /// The agent: `pi`, `claude`, and so on.
    pub host: &'a str,
    pub request: &'a Request<'a>,
    pub verdict: &'a Verdict,
    /// Whether the user has asked for the text of calls to be kept.
    pub audit: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Seconds since the Unix epoch.
    pub time: u64,
    pub host: String,
    pub project: String,
    /// The headline first.
    pub rules: Vec<String>,
    pub decision: Decision,
    pub program: String,
    /// An entry with an answer follows the entry of its stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

impl Entry {
    pub fn of(stop: Stop<'_>) -> Self {
        let findings = &stop.verdict.findings;
        let mut rules = Vec::new();
        for rule in findings.iter().map(|finding| excerpt(&finding.rule, 100)) {
            if rules.len() < MAX_RULES && !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        Self {
            time: now(),
            host: stop.host.into(),
            project: excerpt(stop.request.project, MAX_TEXT_LENGTH),
            rules,
            decision: stop.verdict.decision,
            program: findings.first().map(|finding| finding.program.clone()).unwrap_or_default(),
            answer: None,
            command: stop.audit.then(|| excerpt(stop.request.call.text(), MAX_TEXT_LENGTH)),
        }
    }

    /// Adds the entry to the log. A failure, such as a full disk, loses the entry and nothing else.
    pub fn record(self, answer: Option<Answer>) {
        if let Some(folder) = state_directory() {
            let _ = append(&folder, &Self { time: now(), answer, ..self });
        }
    }
}

/// Logs a stop, or with an `answer`, what the user said to it. An allowed call is not logged.
pub fn record(stop: Stop<'_>, answer: Option<Answer>) {
    if stop.verdict.decision != Decision::Allow {
        Entry::of(stop).record(answer);
    }
}

/// Every entry, the oldest first.
pub fn read() -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for file in files() {
        let bytes = match fs::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            bytes => bytes?,
        };
        // A full disk can cut an entry short, and the next one then shares its line.
        let parse = |line: &str| serde_json::from_str(&line[line.rfind(ENTRY_START)?..]).ok();
        entries.extend(String::from_utf8_lossy(&bytes).lines().filter_map::<Entry, _>(parse));
    }
    Ok(entries)
}

fn files() -> impl Iterator<Item = PathBuf> {
    state_directory().into_iter().flat_map(|folder| [folder.join(PREVIOUS), folder.join(CURRENT)])
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
}

fn append(folder: &Path, entry: &Entry) -> io::Result<()> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    let path = folder.join(CURRENT);
    let mut file = private::append_to(&path)?;
    file.write_all(&line)?;
    // The size is read again by name under the lock: another writer may have just moved this file.
    if file.metadata()?.len() > MAX_FILE_SIZE
        && file.try_lock().is_ok()
        && fs::metadata(&path)?.len() > MAX_FILE_SIZE
    {
        fs::rename(path, folder.join(PREVIOUS))?;
    }
    Ok(())
}
