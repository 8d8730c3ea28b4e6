//! The half of the `workflow` profile that needs a memory: timeouts, parallel runs and repeats.
//!
//! Which commands count is data: a rule `marks` them. This module only counts.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use guard_core::{Mark, Marked};

use super::batch::Running;
use super::tool::{Timeout, ToolCall};
use crate::{Decision, Finding, Severity};

const TIMEOUT_LIMIT_SECONDS: f64 = 1500.0;
/// One run, and one more to tell a flaky failure from a real one.
const MAX_RUNS: u8 = 2;
/// Past this many different commands with no change between them, counting starts anew.
const MAX_COUNTED: usize = 10_000;

#[derive(Default)]
pub struct Repeats {
    hasher: RandomState,
    runs: HashMap<u64, u8>,
}

impl Repeats {
    /// Why a call with these marked commands may not run now.
    pub fn objections(
        &self,
        call: &ToolCall,
        marked: &[Marked],
        running: &[Running],
    ) -> Vec<Finding> {
        let mut objections = Vec::new();
        if let Some(validation) = marked.iter().find(|marked| is_validation(marked)) {
            let has_timeout = match call.timeout {
                Timeout::NoSuchField => true,
                Timeout::Missing => false,
                Timeout::Seconds(seconds) => seconds > 0.0 && seconds < TIMEOUT_LIMIT_SECONDS,
            };
            if !has_timeout {
                objections.push(objection(&NO_TIMEOUT, validation));
            }
            if running.iter().any(|other| other.verdict.marked.iter().any(is_validation)) {
                objections.push(objection(&PARALLEL, validation));
            }
        }
        let first_change = first_change(marked);
        let repeated = counted(marked).find(|marked| {
            marked.span[0] < first_change
                && self.runs.get(&self.key(marked)).is_some_and(|&runs| runs >= MAX_RUNS)
        });
        objections.extend(repeated.map(|marked| {
            objection(if is_validation(marked) { &REPEATED_CHECK } else { &REPEATED_GIT }, marked)
        }));
        objections
    }

    /// Counts the commands of a call that is about to run.
    pub fn count(&mut self, marked: &[Marked]) {
        if self.runs.len() > MAX_COUNTED {
            self.reset();
        }
        let first_change = first_change(marked);
        for marked in counted(marked) {
            let runs = self.runs.entry(self.key(marked)).or_default();
            *runs = if marked.span[0] < first_change { runs.saturating_add(1) } else { 1 };
        }
    }

    /// Takes note of a call that succeeded.
    pub fn succeeded(&mut self, ended: &Running) {
        let marked = &ended.verdict.marked;
        if ended.call.is_file_tool() || first_change(marked) < usize::MAX {
            // `git reset --hard` is a change, but not one that comes between two runs of itself.
            let own: Vec<_> = counted(marked).map(|marked| self.key(marked)).collect();
            self.runs = own.into_iter().filter_map(|key| self.runs.remove_entry(&key)).collect();
        }
    }

    pub fn reset(&mut self) {
        self.runs.clear();
    }

    fn key(&self, marked: &Marked) -> u64 {
        self.hasher.hash_one(&marked.command)
    }
}

fn is_validation(marked: &Marked) -> bool {
    marked.mark == Mark::Validation
}

fn counted(marked: &[Marked]) -> impl Iterator<Item = &Marked> {
    marked.iter().filter(|marked| marked.mark != Mark::StateChange)
}

/// Where the call's first change ends. What follows it, as in `sed -i … && cargo test`, is no repeat.
fn first_change(marked: &[Marked]) -> usize {
    let changes = marked.iter().filter(|marked| marked.mark == Mark::StateChange);
    changes.map(|change| change.span[1]).min().unwrap_or(usize::MAX)
}

/// An id, a label, an explanation and what to do instead.
type Objection = [&'static str; 4];

const NO_TIMEOUT: Objection = [
    "validation-timeout",
    "Tests or checks without a usable timeout",
    "A run that hangs would stall the session.",
    "Call the tool again with its `timeout` field set, in seconds, to less than 1500.",
];
const PARALLEL: Objection = [
    "validation-parallel",
    "Tests or checks in parallel",
    "Another such command runs in this turn, and the two would fight over locks and processors.",
    "Run this one when the other has finished.",
];
const REPEATED_CHECK: Objection = [
    "validation-repeat",
    "The same tests or checks a third time",
    "Nothing has changed since the last two runs, so the result would be the same.",
    "Read the last output and change something first, or ask the user for `/guard reset`.",
];
const REPEATED_GIT: Objection = [
    "git-risky-repeat",
    "The same risky git operation a third time",
    "Nothing has changed since it was last tried.",
    "Look at `git status` and deal with the cause, or ask the user for `/guard reset`.",
];

fn objection(&[rule, label, explanation, instead]: &Objection, marked: &Marked) -> Finding {
    Finding {
        span: marked.span,
        severity: Severity::Medium,
        ..Finding::own(rule, Decision::Deny, label, explanation, instead)
    }
}
