//! What the layers add to a verdict as a whole, after each match has been decided.

use super::Policy;
use crate::rules::keywords::{Decision, Mode, Severity};
use crate::text::excerpt;
use crate::{Call, Finding, Verdict};

impl Policy<'_> {
    /// Tightens the verdict for a layer that cannot be read, and for entries that match the whole command text.
    pub fn review(&self, call: Call<'_>, verdict: &mut Verdict) {
        if !self.enabled || self.commands.is_empty() && self.unreadable.is_empty() {
            return;
        }
        if let Call::Shell(text) | Call::ForeignShell(text) = call {
            self.review_text(text, &mut verdict.findings);
        }
        let denies = self.commands.answer("").denies_by_default;
        verdict.findings.extend(self.unreadable.iter().map(|cause| Finding {
            detail: format!("{}.", cause.trim_end_matches(['.', '?'])),
            at_stake: vec![cause.clone()],
            ..Finding::own(
                "config-unreadable",
                self.ask_unless(denies),
                "A configuration file cannot be read",
                "Its rules may be the ones that matter here.",
                "Ask the user to repair the file; `cmdguard validate` shows what is wrong.",
            )
        }));
        verdict.findings.sort_by_key(|finding| std::cmp::Reverse(finding.decision));
        verdict.decision = verdict.findings.first().map_or(Decision::Allow, |first| first.decision);
    }

    /// Whether to ask or deny about a command that something other than a rule has flagged.
    pub fn decide_flagged(&self, command: &str) -> Decision {
        let answer = self.commands.answer(command.trim());
        self.ask_unless(answer.deny.is_some() || answer.denies_by_default)
    }

    fn review_text(&self, text: &str, findings: &mut Vec<Finding>) {
        let whole = self.commands.answer(text.trim());
        let is_entry = |finding: &Finding| {
            let mut entries = self.commands.lists().flat_map(|list| &list.rules);
            entries.any(|entry| entry.mode == Mode::Confirm && entry.id == finding.rule)
        };
        for finding in findings.iter_mut().filter(|finding| !is_entry(finding)) {
            let fragment = text.get(finding.span[0]..finding.span[1]).unwrap_or_default();
            let is_denied = finding.decision == Decision::Deny;
            let entry =
                whole.deny.or_else(|| is_denied.then(|| self.commands.answer(fragment).deny)?);
            if let Some(entry) = entry {
                finding.decision = Decision::Deny;
                let command = excerpt(&entry.command, 100);
                let detail = format!("{} The configuration denies `{command}`.", finding.detail);
                finding.detail = detail.trim_start().into();
            }
        }
        if let Some(entry) =
            whole.confirm.filter(|entry| findings.iter().all(|found| found.rule != entry.id))
        {
            let rule = entry.as_rule();
            let label = rule.label.unwrap_or_default();
            findings.push(Finding {
                severity: Severity::Medium,
                span: [0, text.len()],
                ..Finding::own(
                    &rule.id,
                    self.ask_unless(false),
                    &label,
                    &rule.explanation,
                    &rule.instead,
                )
            });
        }
    }
}
