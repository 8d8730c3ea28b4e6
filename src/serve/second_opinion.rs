//! Asks the program that `DCG_BIN` names about a command, by dcg's `--robot test` protocol.
//!
//! It can only add to our findings. The user set it up to be asked, so anything
//! but a clear answer, with exit status and JSON agreeing, denies the command.

use std::ffi::OsString;
use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use guard_core::Keyword;
use guard_core::text::excerpt;
use process_control::{ChildExt, Control};
use serde::Deserialize;

use crate::system::native_path;
use crate::{Decision, Finding, Severity};

/// An answer repeats the command, and no system passes a longer argument than this.
const MAX_OUTPUT_LENGTH: usize = 8 * 1024 * 1024;

pub struct SecondOpinion {
    program: OsString,
}

#[derive(Deserialize)]
struct Opinion {
    decision: Decision,
    rule_id: Option<String>,
    reason: Option<String>,
    severity: Option<String>,
}

impl SecondOpinion {
    /// `None` without `DCG_BIN`, or if it names this very binary, which speaks the protocol too.
    pub fn from_environment() -> Option<Self> {
        let program = std::env::var_os("DCG_BIN").filter(|program| !program.is_empty())?;
        let own = std::env::current_exe().and_then(fs::canonicalize);
        let is_own = fs::canonicalize(&program).is_ok_and(|path| own.is_ok_and(|own| own == path));
        (!is_own).then_some(Self { program })
    }

    pub fn finding(&self, command: &str, cwd: &str, timeout_ms: u64) -> Option<Finding> {
        match self.ask(command, cwd, timeout_ms) {
            Ok(Opinion { decision: Decision::Allow, .. }) => None,
            Ok(Opinion { rule_id, reason, severity, .. }) => Some(Finding {
                span: [0, command.len()],
                severity: severity
                    .and_then(|word| Severity::from_word(&word))
                    .unwrap_or(Severity::High),
                detail: excerpt(&reason.unwrap_or_default(), 400),
                ..Finding::own(
                    &format!("dcg:{}", excerpt(rule_id.as_deref().unwrap_or("unnamed"), 80)),
                    Decision::Ask,
                    "Flagged by dcg",
                    "The second opinion calls this command dangerous.",
                    "",
                )
            }),
            Err(cause) => Some(Finding {
                detail: excerpt(&format!("{} {cause}.", self.program.display()), 400),
                ..Finding::own(
                    "second-opinion-failed",
                    Decision::Deny,
                    "The second opinion is missing",
                    "DCG_BIN names a program that must answer for every command.",
                    "Ask the user to repair or unset DCG_BIN, or to raise DCG_PI_TIMEOUT_MS.",
                )
            }),
        }
    }

    fn ask(&self, command: &str, cwd: &str, timeout_ms: u64) -> Result<Opinion, String> {
        let mut process = Command::new(&self.program);
        process.args(["--robot", "test", command]).current_dir(native_path(cwd));
        let child =
            process.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut length = 0;
        let output = child
            .map_err(|error| format!("could not be started: {error}"))?
            .controlled_with_output()
            .stdout_filter(move |chunk| {
                length += chunk.len();
                Ok(length <= MAX_OUTPUT_LENGTH)
            })
            .time_limit(Duration::from_millis(timeout_ms))
            .terminate_for_timeout()
            .wait()
            .map_err(|error| format!("could not be read: {error}"))?
            .ok_or_else(|| format!("did not answer within {timeout_ms} ms"))?;
        let opinion: Opinion = serde_json::from_slice(&output.stdout)
            .map_err(|_| format!("gave no answer that could be read ({})", output.status))?;
        match (output.status.code(), opinion.decision) {
            (Some(0), Decision::Allow) | (Some(1), Decision::Ask | Decision::Deny) => Ok(opinion),
            (_, decision) => Err(format!("said {decision}, but ended with {}", output.status)),
        }
    }
}
