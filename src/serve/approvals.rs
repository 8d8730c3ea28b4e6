//! What the user has said in this session, and exactly how far it reaches.
//!
//! An approval is a set of keyed hashes, one for each thing that a finding would
//! lose, tied to the call and its directory. So it covers a smaller loss, never a
//! larger one, and takes the same few bytes for a command of any length.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::tool::{Action, ToolCall};
use crate::{Decision, Finding};

/// Past this many entries a set starts anew, which only costs a question.
const MAX_REMEMBERED: usize = 100_000;

pub const DISCARD_RULE: &str = "git-discard-approval";
pub const WORKSPACE_RULE: &str = "cargo-workspace-test";
pub const STDIN_RULE: &str = "process-input";
/// Approving one of these holds for one run, where the rest hold for the session.
const ONE_TIME_RULES: [&str; 3] = [DISCARD_RULE, WORKSPACE_RULE, STDIN_RULE];

/// Stands for a call's action and directory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallKey(u64);

/// Stands for one loss, under one rule, in one call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stake(u64);

/// A finding, and what has to be approved to clear it.
pub struct Flagged {
    pub finding: Finding,
    pub stakes: Vec<Stake>,
}

impl Flagged {
    pub fn is_covered_by(&self, approved: &HashSet<Stake>) -> bool {
        self.stakes.iter().all(|stake| approved.contains(stake))
    }
}

#[derive(Default)]
pub struct Approvals {
    hasher: RandomState,
    stakes: HashSet<Stake>,
    rules: HashSet<String>,
    blocked: HashSet<CallKey>,
    /// The rules that `/guard allow-…` has waived for their next match.
    passes: HashSet<&'static str>,
}

impl Approvals {
    pub fn key(&self, call: &ToolCall) -> CallKey {
        CallKey(self.hasher.hash_one((&call.action, &call.cwd, &call.prefix)))
    }

    pub fn flag(&self, key: CallKey, finding: Finding) -> Flagged {
        let stake =
            |loss: &str, span| Stake(self.hasher.hash_one((key, &finding.rule, loss, span)));
        let stakes = match &finding.at_stake[..] {
            [] => vec![stake(&finding.detail, Some(finding.span))],
            losses => losses.iter().map(|loss| stake(loss, None)).collect(),
        };
        Flagged { finding, stakes }
    }

    /// Whether the user has already answered this question. Nothing clears a denial.
    pub fn clears(&self, flagged: &Flagged) -> bool {
        flagged.finding.decision == Decision::Ask
            && (self.rules.contains(&flagged.finding.rule) || flagged.is_covered_by(&self.stakes))
    }

    pub fn allow(&mut self, shown: &[Flagged]) {
        if self.stakes.len() > MAX_REMEMBERED {
            self.stakes.clear();
        }
        let lasting = shown.iter().filter(|shown| !ONE_TIME_RULES.contains(&&*shown.finding.rule));
        self.stakes.extend(lasting.flat_map(|shown| &shown.stakes));
    }

    pub fn allow_rule(&mut self, rule: &str) {
        self.rules.insert(rule.into());
    }

    pub fn block(&mut self, call: &ToolCall) {
        if self.blocked.len() > MAX_REMEMBERED {
            self.blocked.clear();
        }
        // The same keys mean something else to another process, or a moment later.
        if !matches!(call.action, Action::Stdin(_)) {
            self.blocked.insert(self.key(call));
        }
    }

    pub fn is_blocked(&self, key: CallKey) -> bool {
        self.blocked.contains(&key)
    }

    pub fn forget_blocks(&mut self) {
        self.blocked.clear();
    }

    pub fn grant_pass(&mut self, rule: &'static str) {
        self.passes.insert(rule);
    }

    /// Drops the questions about the first command that each pass is for, and names the passes used.
    pub fn apply_passes(&self, open: &mut Vec<Flagged>) -> Vec<&'static str> {
        let waive = |rule: &&'static str| {
            let mut questions = open.iter().map(|open| &open.finding);
            let Some(waived) = questions.find(|finding| finding.rule == *rule) else {
                return false;
            };
            // All that a script runs shares one span, so the program has to agree as well.
            let (span, program) = (waived.span, waived.program.clone());
            open.retain(|Flagged { finding, .. }| {
                finding.decision == Decision::Deny
                    || finding.span != span
                    || finding.program != program
            });
            true
        };
        self.passes.iter().copied().filter(waive).collect()
    }

    pub fn spend_passes(&mut self, used: &[&str]) {
        self.passes.retain(|rule| !used.contains(rule));
    }

    /// One line for `/guard status`.
    pub fn summary(&self) -> String {
        let list = |mut names: Vec<&str>| {
            names.sort_unstable();
            if names.is_empty() { "none".into() } else { names.join(", ") }
        };
        format!(
            "Rules allowed for this session: {}\nRules allowed once: {}\nCalls blocked for this session: {}",
            list(self.rules.iter().map(String::as_str).collect()),
            list(self.passes.iter().copied().collect()),
            self.blocked.len()
        )
    }
}
