//! The paths that an agent session was seen to create.
//!
//! A call is recorded before it runs, and it may never run. So a record covers a
//! path only if the file there was born soon after: that also rules out an older
//! file that was moved onto the name.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::private;
use crate::system::{native_path, state_directory};

/// File times come from a coarser clock than ours.
const CLOCK_SLACK: Duration = Duration::from_millis(20);
/// How long a call may wait for the user, and then run, before it creates its file.
const CALL_TIME: Duration = Duration::from_secs(10 * 60);
/// The longest that it takes from seeing the first record to making its file.
const FIRST_WRITE_TIME: Duration = Duration::from_secs(1);
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// Past this a session remembers no more, and deleting its later files asks.
const MAX_PATHS: usize = 100_000;

/// One line of a session's file.
#[derive(Serialize, Deserialize)]
struct Record {
    path: String,
    seen: SystemTime,
}

#[derive(Default)]
pub struct Created {
    /// Hooks are a new process each time, so they keep the records in a file, and read it only when a delete needs them.
    file: Option<PathBuf>,
    records: OnceCell<HashMap<String, SystemTime>>,
}

impl Created {
    /// The records of a host's session, kept on disk.
    pub fn of_session(id: &str) -> Self {
        let is_plain = (1..=128).contains(&id.len())
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        let file = state_directory()
            .filter(|_| is_plain)
            .map(|state| state.join(["sessions/", id, ".v1.jsonl"].concat()));
        Self { file, records: OnceCell::new() }
    }

    /// Remembers the [`creates`](guard_core::Verdict::creates) of a call that is about to run.
    pub fn record(&mut self, paths: &[String]) {
        let seen = SystemTime::now();
        let records = paths.iter().map(|path| Record { path: path.clone(), seen });
        if self.file.is_none() {
            self.records();
        } else if !paths.is_empty() {
            // A record that is lost only costs a question later.
            let _ = self.append(records.clone());
        }
        if let Some(known) = self.records.get_mut() {
            known.extend(
                records
                    .take(MAX_PATHS.saturating_sub(known.len()))
                    .map(|record| (record.path, record.seen)),
            );
        }
    }

    pub fn covers(&self, path: &str) -> bool {
        if self.records.get().is_none() && self.predates_records(path) {
            return false;
        }
        let Some(&seen) = self.records().get(path) else { return false };
        birth(&native_path(path))
            .is_some_and(|born| (seen - CLOCK_SLACK..seen + CALL_TIME).contains(&born))
    }

    /// Most files are older than the session's own file, which then need not be read.
    fn predates_records(&self, path: &str) -> bool {
        let Some(first) = self.file.as_deref().and_then(birth) else { return false };
        birth(&native_path(path)).is_some_and(|born| born + FIRST_WRITE_TIME < first)
    }

    fn records(&self) -> &HashMap<String, SystemTime> {
        self.records.get_or_init(|| {
            let text = self
                .file
                .as_ref()
                .and_then(|file| fs::read_to_string(file).ok())
                .unwrap_or_default();
            let records = text.lines().filter_map(|line| serde_json::from_str::<Record>(line).ok());
            records.map(|record| (record.path, record.seen)).collect()
        })
    }

    fn append(&self, records: impl Iterator<Item = Record>) -> io::Result<()> {
        let Some((file, folder)) = self.file.as_ref().and_then(|file| Some((file, file.parent()?)))
        else {
            return Ok(());
        };
        if !file.exists() {
            private::remove_older_than(KEPT_FOR, folder);
        }
        let mut lines = Vec::new();
        for record in records {
            serde_json::to_writer(&mut lines, &record)?;
            lines.push(b'\n');
        }
        private::append_to(file)?.write_all(&lines)
    }
}

fn birth(path: &Path) -> Option<SystemTime> {
    fs::symlink_metadata(path).and_then(|metadata| metadata.created()).ok()
}
