//! The `rules` and `defaultMode` of `guard.json`: whether a command is confirmed or denied, by its text.
//!
//! The first match wins, so one entry can hide another. Trusted layers therefore
//! form one list, and each untrusted layer is read alone and can only add to it.

use crate::rules::JsRegex;
use crate::rules::keywords::{Decision, Fit, Mode, Severity};
use crate::rules::pattern::{Undecided, fits_wildcard};
use crate::rules::source::RuleSpec;

/// The pack of the overlay rules that stand for `confirm` entries.
pub const CONFIRM_PACK: &str = "confirm-entries";

#[derive(Debug)]
pub struct CommandRule {
    /// Its name in findings.
    pub id: String,
    pub command: String,
    pub mode: Mode,
    fit: Fit,
    regex: Option<JsRegex>,
}

impl CommandRule {
    /// The error is why a regex does not compile.
    pub fn new(id: String, command: &str, fit: Option<Fit>, mode: Mode) -> Result<Self, String> {
        let fit = fit.unwrap_or(if command.contains('*') { Fit::Wildcard } else { Fit::Exact });
        let regex = (fit == Fit::Regex).then(|| JsRegex::new(command)).transpose()?;
        Ok(Self { id, command: command.into(), mode, fit, regex })
    }

    fn matches(&self, text: &str) -> Result<bool, Undecided> {
        match (&self.regex, self.fit) {
            (Some(regex), _) => regex.is_match(text),
            (None, Fit::Prefix) => Ok(text.starts_with(self.command.trim_start())),
            (None, Fit::Wildcard) => Ok(fits_wildcard(self.command.trim(), text)),
            (None, _) => Ok(text == self.command.trim()),
        }
    }

    /// A rule that asks for what this entry matches, so that the matcher finds it inside wrappers and lists.
    pub fn as_rule(&self) -> RuleSpec {
        let command = self.command.trim();
        let pattern = match self.fit {
            Fit::Regex => self.command.clone(),
            Fit::Exact => format!("^{}$", fancy_regex::escape(command)),
            Fit::Prefix => format!("^{}", fancy_regex::escape(self.command.trim_start())),
            Fit::Wildcard => {
                let pieces: Vec<_> = command.split('*').map(fancy_regex::escape).collect();
                format!("/^{}$/s", pieces.join(".*"))
            }
        };
        RuleSpec {
            id: self.id.clone(),
            label: Some("A command that needs confirmation".into()),
            severity: Some(Severity::Medium),
            action: Some(Decision::Ask),
            explanation: format!("The configuration asks before `{}`.", self.command),
            instead: "Ask the user whether it may run.".into(),
            pattern: Some(pattern),
            ..RuleSpec::default()
        }
    }
}

#[derive(Debug, Default)]
pub struct CommandList {
    pub rules: Vec<CommandRule>,
    /// A dangerous command that no entry matches is denied.
    pub denies_by_default: bool,
}

#[derive(Debug, Default)]
pub struct CommandLists {
    pub trusted: CommandList,
    pub untrusted: Vec<CommandList>,
}

/// What the lists say about one text.
#[derive(Default)]
pub(super) struct Answer<'a> {
    /// The entry that asks even if the command is harmless.
    pub confirm: Option<&'a CommandRule>,
    /// The entry that denies the command if it is dangerous.
    pub deny: Option<&'a CommandRule>,
    pub denies_by_default: bool,
}

impl CommandLists {
    pub fn lists(&self) -> impl Iterator<Item = &CommandList> {
        std::iter::once(&self.trusted).chain(&self.untrusted)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lists().all(|list| list.rules.is_empty() && !list.denies_by_default)
    }

    pub(super) fn answer(&self, text: &str) -> Answer<'_> {
        let mut answer = Answer::default();
        'lists: for list in self.lists() {
            for rule in list.rules.iter().filter(|_| !text.is_empty()) {
                let matches = rule.matches(text);
                if matches == Ok(false) {
                    continue;
                }
                // An entry that may or may not match counts at its strictest, and hides nothing.
                if rule.mode == Mode::Confirm || matches.is_err() {
                    answer.confirm.get_or_insert(rule);
                }
                if rule.mode == Mode::Deny {
                    answer.deny.get_or_insert(rule);
                }
                if matches.is_ok() {
                    continue 'lists;
                }
            }
            answer.denies_by_default |= list.denies_by_default;
        }
        answer
    }
}
