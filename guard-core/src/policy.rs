//! What to do about a rule that matches: the rule's own action, then profiles, then layers.

mod commands;
mod review;
mod shapes;

use std::collections::BTreeMap;

pub use commands::{CONFIRM_PACK, CommandList, CommandLists, CommandRule};
pub use shapes::{CommandShape, PathShape};

use crate::hole;
use crate::rules::keywords::{Decision, Severity};
use crate::rules::model::{Profile, Rule};
use crate::rules::tables::{Prose, Text};
use crate::rules::{JsRegex, Ruleset};

/// The longest command that is read when no layer sets a limit.
pub const MAX_COMMAND_LENGTH: usize = 16 * 1024 * 1024;
/// The rule that keeps an agent from changing the guard.
pub const TAMPER_RULE: &str = "guard-tamper";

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
    /// Changes to rules of `base`, by id.
    pub overrides: BTreeMap<String, Override>,
    /// Absolute paths at and below which everything has the place `guard`.
    pub guard_paths: Vec<String>,
    pub max_command_length: usize,
    /// When it is false, only the rules that are [firm](RuleRef::is_firm) apply.
    pub enabled: bool,
    /// A host runs an ask that nobody can answer, so a firm rule has to deny instead.
    pub runs_unanswered: bool,
    pub exceptions: Vec<Exception>,
    pub protected: Vec<PathShape>,
    pub commands: CommandLists,
    /// Why layers could not be read, one printable sentence each.
    pub unreadable: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Override {
    /// `Allow` removes the rule.
    pub action: Option<Decision>,
    /// The least that the rule does, whatever `action` and the profiles say.
    pub floor: Option<Decision>,
    pub weigh: Option<bool>,
    /// Regexes over a simple command that clear it.
    pub except: Vec<JsRegex>,
    /// The overlay's rule of this id matches in place of the rule at this position of `base`.
    pub replaces: Option<u32>,
    pub severity: Option<Severity>,
    pub label: Option<String>,
    pub explanation: Option<String>,
    pub instead: Option<String>,
}

/// Clears a rule, or with no `rule` most of them, in some scenes.
#[derive(Debug)]
pub struct Exception {
    pub rule: Option<String>,
    pub scope: ExceptionScope,
}

#[derive(Debug)]
pub enum ExceptionScope {
    Command(CommandShape),
    Path(PathShape),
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

    /// Whether layers are barred from loosening the rule.
    pub fn is_firm(self) -> bool {
        self.rule().locked || self.ruleset.is(self.rule().id, TAMPER_RULE)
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
    /// The command runs on another machine or in a container.
    pub remote: bool,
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
            enabled: true,
            runs_unanswered: false,
            exceptions: Vec::new(),
            protected: Vec::new(),
            commands: CommandLists::default(),
            unreadable: Vec::new(),
        }
    }

    pub fn rulesets(&self) -> impl Iterator<Item = &Ruleset> {
        std::iter::once(self.base).chain(&self.overlay)
    }

    pub fn rules(&self) -> impl Iterator<Item = RuleRef<'_>> {
        let all = self.rulesets().flat_map(|ruleset| {
            (0..ruleset.rules.len() as u32).map(move |position| RuleRef { ruleset, position })
        });
        all.filter(|&found| !self.is_replaced(found))
    }

    pub fn stance(&self, found: RuleRef<'_>) -> Stance {
        if !self.enabled && !found.is_firm() || self.is_replaced(found) {
            return Stance { decision: Decision::Allow, weighs: false };
        }
        let changes = self.changes(found);
        let original = self.original(found);
        let rule = original.rule();
        let is_on = !rule.optional || self.has_pack(original.ruleset, rule.pack);
        let mut stance = Stance {
            decision: if is_on { rule.action } else { Decision::Allow },
            weighs: found.rule().weigh,
        };
        for profile in self.profiles.iter().filter(|_| self.is_built_in(original)) {
            for (listed, decision) in [(profile.ask, Decision::Ask), (profile.deny, Decision::Deny)]
            {
                if self.base[listed].contains(&original.position) {
                    stance = Stance { decision: stance.decision.max(decision), weighs: false };
                }
            }
        }
        if let Some(changes) = changes {
            let action = changes.action.unwrap_or(stance.decision);
            let least = if rule.locked { stance.decision } else { Decision::Allow };
            stance.decision = action.max(least).max(changes.floor.unwrap_or(least));
            stance.weighs = changes.weigh.unwrap_or(stance.weighs) && found.rule().weigh;
        }
        stance
    }

    /// The last word on one match of a rule whose stance is `decision`.
    pub fn decide(&self, found: RuleRef<'_>, decision: Decision, scene: Scene<'_>) -> Decision {
        if !found.is_firm() && self.is_excepted(found, scene) {
            return Decision::Allow;
        }
        if decision != Decision::Ask {
            return decision;
        }
        let mut denies = found.is_firm() && self.runs_unanswered;
        if !self.commands.is_empty() {
            let answer = self.commands.answer(&scene.words.join(" "));
            if !found.ruleset.is(found.rule().pack, CONFIRM_PACK) {
                denies |= answer.deny.is_some() || answer.denies_by_default;
            } else if answer.deny.is_some() && answer.confirm.is_none() {
                // An earlier `deny` entry has won, and it leaves a harmless command alone.
                return Decision::Allow;
            }
        }
        self.ask_unless(denies)
    }

    fn ask_unless(&self, denies: bool) -> Decision {
        let never_asks = self.profiles.iter().any(|profile| profile.never_ask);
        if denies || never_asks { Decision::Deny } else { Decision::Ask }
    }

    fn is_excepted(&self, found: RuleRef<'_>, scene: Scene<'_>) -> bool {
        if !scene.path.is_none_or(hole::is_known) {
            return false;
        }
        let applies = |exception: &Exception| {
            let is_meant = match &exception.rule {
                Some(id) => id == found.id(),
                // Allowing `~` is no wish to see it wiped, so a rule that always denies has to be named.
                None => found.rule().action != Decision::Deny || found.rule().optional,
            };
            is_meant
                && match &exception.scope {
                    ExceptionScope::Command(shape) => !scene.remote && shape.fits(scene.words),
                    ExceptionScope::Path(shape) => {
                        scene.path.is_some_and(|path| shape.covers(path))
                    }
                }
        };
        let is_cleared = |changes: &Override| {
            let text = scene.words.join(" ");
            !text.is_empty()
                && hole::is_known(&text)
                && changes.except.iter().any(|regex| regex.is_match(&text) == Ok(true))
        };
        self.exceptions.iter().any(applies) || self.changes(found).is_some_and(is_cleared)
    }

    pub fn wording<'a>(&'a self, found: RuleRef<'a>) -> Wording<'a> {
        let (found, changes) = (self.original(found), self.changes(found));
        let rule = found.rule();
        let text = |changed: fn(&Override) -> Option<&str>, own: Prose| {
            changes.and_then(changed).unwrap_or(&found.ruleset[own])
        };
        Wording {
            severity: changes.and_then(|changes| changes.severity).unwrap_or(rule.severity),
            label: text(|changes| changes.label.as_deref(), rule.label),
            explanation: text(|changes| changes.explanation.as_deref(), rule.explanation),
            instead: text(|changes| changes.instead.as_deref(), rule.instead),
        }
    }

    fn is_built_in(&self, found: RuleRef<'_>) -> bool {
        std::ptr::eq(found.ruleset, self.base)
    }

    #[inline(always)]
    fn changes(&self, found: RuleRef<'_>) -> Option<&Override> {
        let changes = (!self.overrides.is_empty()).then(|| self.overrides.get(found.id()))??;
        (self.is_built_in(found) || changes.replaces.is_some()).then_some(changes)
    }

    fn is_replaced(&self, found: RuleRef<'_>) -> bool {
        self.is_built_in(found)
            && self.changes(found).is_some_and(|changes| changes.replaces.is_some())
    }

    /// The built-in rule that `found` stands in for, or else `found`.
    #[inline]
    fn original<'a>(&'a self, found: RuleRef<'a>) -> RuleRef<'a> {
        let replaced = self.changes(found).and_then(|changes| changes.replaces);
        replaced.map_or(found, |position| RuleRef { ruleset: self.base, position })
    }

    /// Whether the user has put the resolved `path`, or with `below` anything under it, in the place `protected`.
    pub fn protects(&self, path: &str, below: bool) -> bool {
        let holds = if below { PathShape::reaches_into } else { PathShape::covers };
        self.protected.iter().any(|shape| holds(shape, path))
    }

    /// Whether a session counts marked commands.
    pub fn tracks(&self) -> bool {
        self.enabled && self.profiles.iter().any(|profile| profile.tracks)
    }

    fn has_pack(&self, ruleset: &Ruleset, pack: Text) -> bool {
        let is_pack = |on: &str| ruleset.is(pack, on);
        self.packs.iter().any(|on| is_pack(on))
            || self.profiles.iter().any(|profile| self.base.strings(profile.packs).any(is_pack))
    }
}
