//! The calls that were let through and have not finished.
//!
//! pi checks every call of a batch before it runs any, so the disk does not yet
//! show what a sibling will write. A call is therefore judged with the earlier
//! ones in view, and the earlier commands are judged again with it in view. They
//! cannot be called back, so it is the later call that answers for the danger.

use std::collections::HashSet;

use bumpalo::Bump;
use guard_core::text::excerpt;

use super::approvals::{CallKey, Stake};
use super::tool::{Action, ToolCall};
use crate::{Decision, Finding, Request, Verdict};

const MAX_CALLS: usize = 256;
const MAX_BYTES: usize = 64 * 1024 * 1024;
/// Each write has every command judged again beside every write, so this bounds the work of one call.
const MAX_PAIRS: usize = 64 * 64;

pub struct Running {
    pub call: ToolCall,
    pub key: CallKey,
    /// Without its findings.
    pub verdict: Verdict,
}

#[derive(Default)]
pub struct Batch {
    running: Vec<Running>,
    /// What the calls were let through with, which is not asked about again.
    pub accepted: HashSet<Stake>,
}

impl Batch {
    pub fn running(&self) -> &[Running] {
        &self.running
    }

    pub fn add(&mut self, running: Running, accepted: HashSet<Stake>) {
        if !matches!(running.call.action, Action::Read(_)) {
            self.running.push(running);
            self.accepted.extend(accepted);
        }
    }

    pub fn remove(&mut self, id: &str) -> Option<Running> {
        let position = self.running.iter().position(|running| running.call.id == id)?;
        if self.running.len() == 1 {
            self.accepted.clear();
        }
        Some(self.running.remove(position))
    }

    /// The refusal of a call that the batch has no room for.
    pub fn overflow(&self, call: &ToolCall, verdict: &Verdict) -> Option<Finding> {
        let bytes: usize = self.running.iter().map(|running| running.call.size()).sum();
        let is_full = self.running.len() >= MAX_CALLS
            || bytes + call.size() > MAX_BYTES
            || self.affected_by(verdict).count() * self.writers().count() > MAX_PAIRS;
        (is_full && !matches!(call.action, Action::Read(_))).then(|| {
            Finding::own(
                "batch-too-large",
                Decision::Deny,
                "Too many calls at once",
                "Calls that run together are checked against each other, and there is a limit to that.",
                "Send this call again when the others have finished.",
            )
        })
    }

    /// The requests of the running calls that change files, leaving out the call `except`.
    pub fn siblings<'a>(
        &'a self,
        except: &str,
        project: &'a str,
        arena: &'a Bump,
    ) -> Vec<Request<'a>> {
        let others = self.writers().filter(|other| other.call.id != except);
        others.flat_map(|other| other.call.requests(project, arena)).collect()
    }

    /// The running commands that could behave otherwise beside a call with this verdict.
    pub fn affected_by(&self, verdict: &Verdict) -> impl Iterator<Item = &Running> {
        let is_command = |other: &Running| matches!(other.call.action, Action::Shell(_));
        self.running.iter().filter(move |other| verdict.changes_files && is_command(other))
    }

    fn writers(&self) -> impl Iterator<Item = &Running> {
        self.running.iter().filter(|running| running.verdict.changes_files)
    }
}

/// Rewords a finding in the running `command` as one about the call that causes it.
pub fn blame_later_call(finding: &mut Finding, command: &str) {
    finding.span = [0, 0];
    finding.detail = format!(
        "`{}` runs together with this call, and would do this with what the call writes. {}",
        excerpt(command, 120),
        finding.detail
    )
    .trim_end()
    .into();
}
