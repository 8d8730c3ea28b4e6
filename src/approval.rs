//! One-time approvals, for hosts that cannot put a question to the user.
//!
//! A stop leaves a request behind and prints a code. The user gives that code to
//! `cmdguard approve`, and the same call then passes once.
//!
//! The code comes from a digest of the host, the directory, the call and all that
//! is at stake, so any change needs a new approval. The request has to show the
//! command, which may hold a password, so it is encrypted with a key that only
//! the code gives, and the code is never stored.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use guard_core::text::{excerpt, printable};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::hosts::Message;
use crate::log::{Answer, Entry};
use crate::system::state_directory;
use crate::{Call, Verdict, private, sha256_hex};

/// How long a request waits for the user, and an approval for its call.
pub const LIFETIME: Duration = Duration::from_secs(15 * 60);
const CODE_LENGTH: usize = 16;
const NONCE_LENGTH: usize = 12;
const MAX_STAKES_SHOWN: usize = 20;

/// Names one exact call, as it stood when it was judged.
pub struct Ticket {
    digest: String,
}

impl Ticket {
    pub fn of(message: &Message<'_>, verdict: &Verdict) -> Self {
        let stakes: Vec<_> =
            verdict.findings.iter().map(|finding| (&finding.rule, &finding.at_stake)).collect();
        // The debug form quotes every string, so no two calls share one.
        let call = format!("{:?}", (message.host.name, message.cwd, &message.calls, stakes));
        Self { digest: sha256_hex(&call) }
    }

    pub fn code(&self) -> &str {
        &self.digest[..CODE_LENGTH]
    }

    /// Uses up the approval, if there is one. Of several processes that try at once, one succeeds.
    ///
    /// Cursor runs Claude Code's hook as well as its own for one call, so each `hook` has one use.
    pub fn redeem(&self, hook: &str) -> bool {
        let Ok(files) = Files::of(self.code()) else { return false };
        read_fresh(&files.path("approval")).is_ok_and(|digest| digest == self.digest.as_bytes())
            && File::create_new(files.used_by(hook)).is_ok()
    }

    /// Leaves the request for `cmdguard approve`.
    pub fn offer(&self, message: &Message<'_>, verdict: &Verdict, entry: Entry) -> io::Result<()> {
        let files = Files::of(self.code())?;
        let summary = summary(message, verdict);
        let request = Pending { digest: self.digest.clone(), summary, entry };
        let mut bytes = serde_json::to_vec(&request)?;
        // The entry's time differs from one offer to the next, so each needs its own nonce.
        let nonce = Sha256::digest(&bytes);
        files.cipher(&nonce[..NONCE_LENGTH])?.apply_keystream(&mut bytes);
        files.replace("request", &[&nonce[..NONCE_LENGTH], &bytes].concat())
    }
}

/// A stopped call that waits for the user.
#[derive(Serialize, Deserialize)]
pub struct Pending {
    digest: String,
    /// The call and what is at stake, as printable text.
    pub summary: String,
    pub entry: Entry,
}

impl Pending {
    /// `None` if no such request was made, or it has expired.
    pub fn find(code: &str) -> Option<Self> {
        let files = Files::of(&code.to_ascii_lowercase()).ok()?;
        let mut bytes = read_fresh(&files.path("request")).ok()?;
        let (nonce, request) = bytes.split_at_mut_checked(NONCE_LENGTH)?;
        files.cipher(nonce).ok()?.apply_keystream(request);
        serde_json::from_slice(request).ok()
    }

    /// Closes the request with the user's answer.
    pub fn settle(self, is_approved: bool) -> io::Result<()> {
        let files = Files::of(&self.digest[..CODE_LENGTH])?;
        fs::remove_file(files.path("request"))?;
        // In this order, an earlier approval never regains a use.
        let _ = fs::remove_file(files.path("approval"));
        if is_approved {
            for host in crate::hosts::HOSTS {
                let _ = fs::remove_file(files.used_by(host.name));
            }
            files.replace("approval", self.digest.as_bytes())?;
        }
        self.entry.record(Some(if is_approved { Answer::AllowedOnce } else { Answer::Blocked }));
        Ok(())
    }
}

/// The files of one code.
struct Files {
    folder: PathBuf,
    name: String,
    key: [u8; 32],
}

impl Files {
    fn of(code: &str) -> io::Result<Self> {
        let folder = state_directory().ok_or(io::ErrorKind::NotFound)?.join("approvals");
        let name = sha256_hex(&["name", code].concat())[..32].into();
        Ok(Self { folder, name, key: Sha256::digest(["key", code].concat()).into() })
    }

    fn path(&self, kind: &str) -> PathBuf {
        self.folder.join(format!("{}.v1.{kind}", self.name))
    }

    fn used_by(&self, hook: &str) -> PathBuf {
        self.path(&format!("used-by-{hook}"))
    }

    fn cipher(&self, nonce: &[u8]) -> io::Result<ChaCha20> {
        ChaCha20::new_from_slices(&self.key, nonce).map_err(|_| io::ErrorKind::InvalidData.into())
    }

    fn replace(&self, kind: &str, bytes: &[u8]) -> io::Result<()> {
        // A mark of use is younger than its approval, so it never goes first.
        private::remove_older_than(LIFETIME, &self.folder);
        private::create_folder(&self.folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        draft.write_all(bytes)?;
        draft.persist(self.path(kind))?;
        Ok(())
    }
}

fn read_fresh(path: &Path) -> io::Result<Vec<u8>> {
    // File times come from another clock than ours, which may be a little ahead.
    let age = fs::metadata(path)?.modified()?.elapsed().unwrap_or_else(|ahead| ahead.duration());
    if age > LIFETIME { Err(io::ErrorKind::TimedOut.into()) } else { fs::read(path) }
}

fn summary(message: &Message<'_>, verdict: &Verdict) -> String {
    let mut text = format!("{}, in {}, wants to:\n", message.host.title, excerpt(message.cwd, 500));
    for call in &message.calls {
        let action = match call {
            Call::Shell(_) | Call::ForeignShell(_) => "run",
            Call::Read { .. } => "read",
            Call::Write { .. } => "write",
            Call::Edit { .. } => "edit",
            Call::Patch(_) => "apply",
        };
        // The bar keeps the call's own lines from passing for ours.
        let _ = writeln!(text, "\n{action:5} | {}", call.text().replace('\n', "\n      | "));
    }
    for finding in &verdict.findings {
        let _ = writeln!(
            text,
            "\n{} [{}]\n  {}",
            finding.label,
            finding.rule,
            finding.full_explanation()
        );
        for stake in finding.at_stake.iter().take(MAX_STAKES_SHOWN) {
            let _ = writeln!(text, "  - {}", excerpt(stake, 200));
        }
        if let Some(more @ 1..) = finding.at_stake.len().checked_sub(MAX_STAKES_SHOWN) {
            let _ = writeln!(text, "  and {more} more");
        }
    }
    printable(&text)
}
