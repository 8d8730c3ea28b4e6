//! `rules` and `defaultMode`, the keys of `guard.json` that confirm or deny a command by its text.

use guard_core::policy::{CommandList, CommandRule};
use guard_core::rules::keywords::Mode;

use super::{Added, Merge};
use crate::config::Trust;
use crate::config::layer::CommandEntry;

#[derive(Default)]
pub(super) struct Entries {
    /// Each file's position and entries.
    files: Vec<(usize, Vec<CommandRule>)>,
    /// The untrusted files whose `defaultMode` is `deny`.
    denying: Vec<usize>,
    count: usize,
}

impl Merge<'_> {
    pub(super) fn commands(&mut self, entries: &[CommandEntry], default_mode: Option<Mode>) {
        let (file, is_trusted) = (self.position(), self.is_trusted());
        let denies =
            self.policy.commands.trusted.denies_by_default || !self.entries.denying.is_empty();
        match default_mode {
            Some(mode) if is_trusted => {
                self.policy.commands.trusted.denies_by_default = mode == Mode::Deny;
                self.entries.denying.clear();
            }
            Some(Mode::Deny) => self.entries.denying.push(file),
            Some(Mode::Confirm) if denies => {
                self.may_loosen(|| "change `defaultMode` from deny to confirm".into());
            }
            _ => {}
        }
        let rules: Vec<_> = entries.iter().filter_map(|entry| self.command_rule(entry)).collect();
        if !rules.is_empty() || self.entries.denying.contains(&file) {
            self.entries.files.push((file, rules));
        }
    }

    fn command_rule(&mut self, entry: &CommandEntry) -> Option<CommandRule> {
        if entry.command.trim().is_empty() {
            self.report("rules", "an entry of `rules` has an empty `command`".into());
            return None;
        }
        self.entries.count += 1;
        let id = format!("{}:{}", entry.mode, self.entries.count);
        let rule = CommandRule::new(id, &entry.command, entry.fit, entry.mode);
        rule.map_err(|cause| self.bad_regex(&entry.command, &cause)).ok()
    }

    /// Puts the entries into the policy, a later file's first, and returns the rules that stand for `confirm` entries.
    pub(super) fn finish_commands(&mut self) -> Vec<Added> {
        self.note_hidden_entries();
        let mut confirmed = Vec::new();
        for (file, rules) in self.entries.files.drain(..).rev() {
            let confirms = rules.iter().filter(|rule| rule.mode == Mode::Confirm);
            confirmed.extend(confirms.map(|rule| Added { spec: rule.as_rule(), file }));
            if self.files[file].trust == Trust::Everything {
                self.policy.commands.trusted.rules.extend(rules);
            } else {
                let denies_by_default = self.entries.denying.contains(&file);
                self.policy.commands.untrusted.push(CommandList { rules, denies_by_default });
            }
        }
        confirmed
    }

    /// Once it is trusted, an entry hides those of earlier files and the default mode, which may be stricter.
    fn note_hidden_entries(&mut self) {
        let Entries { files, denying, .. } = &self.entries;
        for (at, (file, rules)) in files.iter().enumerate() {
            if self.files[*file].trust == Trust::Everything {
                continue;
            }
            let has_earlier = |mode| {
                files[..at].iter().flat_map(|(_, rules)| rules).any(|rule| rule.mode == mode)
            };
            let hides_confirm = has_earlier(Mode::Confirm);
            let hides_deny = has_earlier(Mode::Deny)
                || self.policy.commands.trusted.denies_by_default
                || denying.iter().any(|other| other != file);
            let changes = rules.iter().filter_map(|CommandRule { command, mode, .. }| match mode {
                Mode::Confirm if hides_deny => {
                    Some(format!("only ask for `{command}`, even where another layer denies it"))
                }
                Mode::Deny if hides_confirm => Some(format!(
                    "run a harmless `{command}`, even where another layer asks for it"
                )),
                _ => None,
            });
            self.files[*file].held_back.extend(changes);
        }
    }
}
