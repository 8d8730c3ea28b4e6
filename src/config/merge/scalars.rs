//! The keys with one value, where the last layer wins, and the variables that override them.

use std::fmt::Display;
use std::ops::RangeInclusive;

use guard_core::policy::TAMPER_RULE;
use guard_core::rules::keywords::{Decision, Headless, Keyword, Subagents};

use super::Merge;
use crate::config::layer::{Layer, NotifySpec};
use crate::config::{LayerFile, Notify, Trust};

/// The rule that `disableGitGuards` turns off.
pub const GIT_GUARD_RULE: &str = "git-add-commit-push";

fn clamp(number: Option<f64>, range: RangeInclusive<u64>) -> Option<u64> {
    number.map(|number| (number as u64).clamp(*range.start(), *range.end()))
}

impl Merge<'_> {
    pub(super) fn scalars(&mut self, layer: &Layer) {
        let mut next = self.settings.clone();
        self.set("enabled", &mut next.enabled, layer.enabled, |_, on| on);
        self.set("headless", &mut next.headless, layer.headless, |_, new| new == Headless::Deny);
        self.set("subagents", &mut next.subagents, layer.subagents, |_, new| {
            new == Subagents::Guard
        });
        // More in the log can leak a secret, and less can hide a command.
        self.set("audit", &mut next.audit, layer.audit, |_, _| false);
        // A dialog that runs out blocks its command, so no length is looser than another.
        let timeout = clamp(layer.dialog_timeout_ms, 10_000..=3_600_000);
        next.dialog_timeout_ms = timeout.unwrap_or(next.dialog_timeout_ms);
        self.notify(&mut next.notify, &layer.notify);
        self.settings = next;

        let mut length = self.policy.max_command_length;
        let limit = clamp(layer.max_command_length, 200..=100_000).map(|limit| limit as usize);
        self.set("maxCommandLength", &mut length, limit, |old, new| new < old);
        self.policy.max_command_length = length;

        if let Some(on) = layer.enabled.filter(|_| !self.is_project) {
            self.is_off_by_user = !on;
        }
        if let Some(off) = layer.disable_git_guards {
            self.disable_git_guards(off);
        }
    }

    fn notify(&mut self, notify: &mut Notify, spec: &NotifySpec) {
        self.set("notify.enabled", &mut notify.enabled, spec.enabled, |_, on| on);
        self.set("notify.bell", &mut notify.bell, spec.bell, |_, on| on);
        self.set(
            "notify.includeCommand",
            &mut notify.include_command,
            spec.include_command,
            |_, on| !on,
        );
        let interval = clamp(spec.min_interval_ms, 0..=60_000);
        self.set("notify.minIntervalMs", &mut notify.min_interval_ms, interval, |old, new| {
            new < old
        });
        let most = clamp(spec.max_per_minute, 1..=60).map(|most| most as u32);
        self.set("notify.maxPerMinute", &mut notify.max_per_minute, most, |old, new| new > old);
    }

    fn set<T: Copy + PartialEq + Display>(
        &mut self,
        key: &str,
        value: &mut T,
        new: Option<T>,
        tightens: fn(T, T) -> bool,
    ) {
        if let Some(new) = new.filter(|new| new != value)
            && (tightens(*value, new)
                || self.may_loosen(|| format!("change `{key}` from {value} to {new}")))
        {
            *value = new;
        }
    }

    fn disable_git_guards(&mut self, off: bool) {
        const KEY: &str = "disableGitGuards";
        if !self.is_project {
            self.report(KEY, format!("`{KEY}` applies only in a project's own files"));
        } else if !off
            || self.file().trust == Trust::DisableGitGuards
            || self.may_loosen(|| format!("let `git add`, `commit` and `push` through (`{KEY}`)"))
        {
            self.git_guards_off = off;
        }
    }

    /// Applies the `DCG_PI_*` variables as a last layer.
    pub fn apply_variables(&mut self) {
        self.files.push(LayerFile::new("environment".into()));
        self.is_project = false;
        let mode = self.variable("DCG_PI_MODE", "confirm or deny", Keyword::from_word);
        self.commands(&[], mode);
        let headless = self.variable("DCG_PI_HEADLESS", "deny or allow", Keyword::from_word);
        self.settings.headless = headless.unwrap_or(self.settings.headless);
        let notify = self.variable("DCG_PI_NOTIFY", "on or off", |word| {
            ["off", "on"].iter().position(|known| known.eq_ignore_ascii_case(word))
        });
        self.settings.notify.enabled = notify.map_or(self.settings.notify.enabled, |on| on == 1);
        let timeout =
            self.variable("DCG_PI_TIMEOUT_MS", "a whole number from 1 to 60000", |number| {
                number.parse().ok().filter(|number| (1..=60_000).contains(number))
            });
        self.settings.second_opinion_timeout_ms =
            timeout.unwrap_or(self.settings.second_opinion_timeout_ms);
    }

    fn variable<T>(
        &mut self,
        name: &str,
        expected: &str,
        read: fn(&str) -> Option<T>,
    ) -> Option<T> {
        let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
        let value = value.to_string_lossy();
        let read = read(value.trim());
        if read.is_none() {
            self.report("", format!("{name} is `{value}`, but must be {expected}"));
        }
        read
    }

    pub(super) fn finish_scalars(&mut self) {
        if !self.policy.unreadable.is_empty() {
            // The missing layer may have said so, and its ask must not run unanswered.
            self.settings.headless = Headless::Deny;
        }
        self.policy.enabled = self.settings.enabled;
        self.policy.runs_unanswered = self.settings.headless == Headless::Allow;
        let is_off_by_user = self.is_off_by_user && !self.settings.enabled;
        for (is_off, id) in [(self.git_guards_off, GIT_GUARD_RULE), (is_off_by_user, TAMPER_RULE)] {
            if is_off {
                let changes = self.override_of(id);
                (changes.action, changes.floor) = (Some(Decision::Allow), None);
            }
        }
    }
}
