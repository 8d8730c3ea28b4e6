//! What the tests share: a scratch world, and ways to have commands judged in it.

// Each test binary uses its own part of this.
#![allow(dead_code)]

mod world;

use std::fs;
use std::path::Path;
use std::process::Command;

use cmdguard::system::System;
use cmdguard::{Decision, RULES, Request, Verdict};
use guard_core::Policy;

pub use self::world::World;

impl World {
    pub fn cmdguard(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_cmdguard"))
    }

    pub fn judge(&self, policy: &Policy<'_>, request: &Request<'_>) -> Verdict {
        guard_core::check(policy, request, &System::new(&self.environment(), &self.created))
    }

    pub fn check(&self, command: &str) -> Verdict {
        self.judge(&Policy::new(&RULES), &Request::shell(command, self.cwd()))
    }

    /// Checks a table of cases. Each starts a line with `allow`, `ask` or `deny`; an indented line goes on the one before.
    #[track_caller]
    pub fn expect(&self, table: &str) {
        let margin = table.lines().nth(1).map_or(0, |line| line.len() - line.trim_start().len());
        let mut cases: Vec<(&str, String)> = Vec::new();
        for line in
            table.lines().filter_map(|line| line.get(margin..)).filter(|line| !line.is_empty())
        {
            let (wanted, command) = line.split_at(6);
            match (wanted.trim(), cases.last_mut()) {
                ("", Some((_, earlier))) => *earlier += &format!("\n{command}"),
                (wanted, _) => cases.push((wanted, command.into())),
            }
        }
        assert!(!cases.is_empty());
        let mistake = |(wanted, command): &(&str, String)| {
            let verdict = self.check(command);
            let found: Vec<_> = verdict
                .findings
                .iter()
                .map(|finding| format!("{}: {}", finding.rule, finding.detail))
                .collect();
            (verdict.decision.to_string() != *wanted).then(|| {
                format!("wanted {wanted}, got {}: {command}\n    {found:?}\n", verdict.decision)
            })
        };
        let mistakes: String = cases.iter().filter_map(mistake).collect();
        assert!(mistakes.is_empty(), "\n{mistakes}");
    }
}

pub fn with_profile<'r>(rules: &'r guard_core::Ruleset, name: &str) -> Policy<'r> {
    let mut policy = Policy::new(rules);
    policy.profiles.push(rules.profile(name).unwrap());
    policy
}

pub fn is_stopped(verdict: &Verdict) -> bool {
    verdict.decision != Decision::Allow
}

/// Fails if a generated file is stale, or rewrites it when `UPDATE_GENERATED` is set.
#[track_caller]
pub fn assert_current(name: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&path, text).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|found| found == text),
        "{name} is stale: run the tests with UPDATE_GENERATED=1"
    );
}
