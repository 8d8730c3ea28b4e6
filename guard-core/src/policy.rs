//! What to do about a rule that matches: the rule's own action, then profiles, then layers.

use std::collections::BTreeMap;

use crate::rules::Ruleset;
use crate::rules::keywords::{Decision, Severity};
use crate::rules::model::{Profile, Rule};
use crate::rules::tables::Text;

/// The longest command that is read when no layer sets a limit.
pub const MAX_COMMAND_LENGTH: usize = 16 * 1024 * 1024;

#[derive(Debug)]
pub struct Policy<'r> {
    /// The rules, and all that is known of programs, languages and paths.
    pub base: &'r Ruleset,
    /// Further rules, compiled on top of `base`.
    pub overlay: Option<Ruleset>,
    /// Profiles of `base` that are on.
    pub profiles: Vec<&'r Profile>,
    /// Optional packs that are on.
    pub packs: Vec<String>,
    /// Changes to rules, by id.
    pub overrides: BTreeMap<String, Override>,
    /// Absolute paths at and below which everything has the place `guard`.
    pub guard_paths: Vec<String>,
    pub max_command_length: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Override {
    /// `Allow` removes the rule.
    pub action: Option<Decision>,
    pub severity: Option<Severity>,
    pub label: Option<String>,
    pub explanation: Option<String>,
    pub instead: Option<String>,
}

/// A rule of the base or of the overlay.
#[derive(Clone, Copy)]
pub struct RuleRef<'r> {
    pub ruleset: &'r Ruleset,
    pub position: u32,
}

impl<'r> RuleRef<'r> {
    pub fn rule(self) -> &'r Rule {
        &self.ruleset.rules[self.position as usize]
    }

    pub fn id(self) -> &'r str {
        &self.ruleset[self.rule().id]
    }
}

/// What a rule does wherever it matches.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    pub decision: Decision,
    /// It stops a command only if the command's effects would lose something.
    pub weighs: bool,
}

/// What a rule says to the one who was stopped.
#[derive(Clone, Copy, Debug)]
pub struct Wording<'a> {
    pub severity: Severity,
    pub label: &'a str,
    pub explanation: &'a str,
    pub instead: &'a str,
}

/// One place where a rule has matched.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'a> {
    /// The program and arguments of the one simple command, without any wrapper. It is empty for a file tool.
    pub words: &'a [&'a str],
    /// For a match on an effect, or a weighed one: a resolved path on this machine. Each path is a scene of its own.
    pub path: Option<&'a str>,
}

impl<'r> Policy<'r> {
    /// The rules of `base` as they are written.
    pub fn new(base: &'r Ruleset) -> Self {
        Self {
            base,
            overlay: None,
            profiles: Vec::new(),
            packs: Vec::new(),
            overrides: BTreeMap::new(),
            guard_paths: Vec::new(),
            max_command_length: MAX_COMMAND_LENGTH,
        }
    }

    pub fn rulesets(&self) -> impl Iterator<Item = &Ruleset> {
        std::iter::once(self.base).chain(&self.overlay)
    }

    pub fn rules(&self) -> impl Iterator<Item = RuleRef<'_>> {
        self.rulesets().flat_map(|ruleset| {
            (0..ruleset.rules.len() as u32).map(move |position| RuleRef { ruleset, position })
        })
    }

    pub fn stance(&self, found: RuleRef<'_>) -> Stance {
        let rule = found.rule();
        let is_on = !rule.optional || self.has_pack(&found.ruleset[rule.pack]);
        let mut stance = Stance {
            decision: if is_on { rule.action } else { Decision::Allow },
            weighs: rule.weigh,
        };
        for profile in self.profiles.iter().filter(|_| std::ptr::eq(found.ruleset, self.base)) {
            for (listed, decision) in [(profile.ask, Decision::Ask), (profile.deny, Decision::Deny)]
            {
                if self.base[listed].contains(&found.position) {
                    stance = Stance { decision: stance.decision.max(decision), weighs: false };
                }
            }
        }
        if let Some(action) = self.changes(found).and_then(|changes| changes.action) {
            stance.decision = if rule.locked { stance.decision.max(action) } else { action };
        }
        stance
    }

    /// The last word on one match of a rule whose stance is `decision`.
    pub fn decide(&self, _found: RuleRef<'_>, decision: Decision, _scene: Scene<'_>) -> Decision {
        let never_asks = self.profiles.iter().any(|profile| profile.never_ask);
        if decision == Decision::Ask && never_asks { Decision::Deny } else { decision }
    }

    pub fn wording<'a>(&'a self, found: RuleRef<'a>) -> Wording<'a> {
        let (rule, changes) = (found.rule(), self.changes(found));
        let text = |changed: fn(&Override) -> Option<&str>, own: Text| {
            changes.and_then(changed).unwrap_or(&found.ruleset[own])
        };
        Wording {
            severity: changes.and_then(|changes| changes.severity).unwrap_or(rule.severity),
            label: text(|changes| changes.label.as_deref(), rule.label),
            explanation: text(|changes| changes.explanation.as_deref(), rule.explanation),
            instead: text(|changes| changes.instead.as_deref(), rule.instead),
        }
    }

    fn changes(&self, found: RuleRef<'_>) -> Option<&Override> {
        if self.overrides.is_empty() { None } else { self.overrides.get(found.id()) }
    }

    /// Whether the user has put the resolved `path`, or with `below` anything under it, in the place `protected`.
    pub fn protects(&self, _path: &str, _below: bool) -> bool {
        false
    }

    /// Whether a session counts marked commands.
    pub fn tracks(&self) -> bool {
        self.profiles.iter().any(|profile| profile.tracks)
    }

    fn has_pack(&self, pack: &str) -> bool {
        self.packs.iter().any(|on| on == pack)
            || self
                .profiles
                .iter()
                .any(|profile| self.base.strings(profile.packs).any(|on| on == pack))
    }
}
