//! `addRules`, `removeRules` and `updateRules`.
//!
//! A layer's own rule is changed as written, before it is compiled. A built-in
//! rule is already compiled, so its changes go into an [`Override`].

use guard_core::policy::{Override, RuleRef, Stance};
use guard_core::rules::JsRegex;
use guard_core::rules::keywords::{Decision, Mark, Severity};
use guard_core::rules::source::{Many, RuleSpec};

use super::{Added, Merge};
use crate::RULES;
use crate::config::layer::RuleUpdate;

/// pi-command-guard's positional ids, `default-0` and on.
const LEGACY_IDS: [&[&str]; 14] = [
    &["recursive-deletion"],
    &["privilege-escalation"],
    &["permissive-permissions"],
    &["disk-device-operations"],
    &["filesystem-creation"],
    &["remote-exec-pipe"],
    &["netcat-exec"],
    &["system-dir-write"],
    &["package-uninstall"],
    &["git-force-push", "git-reset-hard"],
    &["truncate-empty"],
    &["kill-sigkill"],
    &["mkswap"],
    &["eval-remote"],
];
/// pi-command-guard numbers a user's rules after its own 23.
const FIRST_GENERATED_ID: usize = 23;

/// The ids that `written` stands for.
pub fn resolve_alias(written: &str) -> Vec<&str> {
    let legacy = written
        .strip_prefix("default-")
        .and_then(|number| LEGACY_IDS.get(number.parse::<usize>().ok()?));
    legacy.map_or_else(|| vec![written], |ids| ids.to_vec())
}

fn built_in(id: &str) -> Option<RuleRef<'static>> {
    Some(RuleRef { ruleset: &RULES, position: RULES.rule_position(id)? })
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    BuiltIn(RuleRef<'static>),
    /// A position in [`Merge::added`].
    Added(usize),
}

impl Merge<'_> {
    pub(super) fn rules(
        &mut self,
        added: Vec<RuleSpec>,
        removed: &[String],
        updates: Vec<RuleUpdate>,
    ) {
        // Removing a rule first frees its id for a new one in the same file.
        let removed = removed.iter().flat_map(|id| resolve_alias(id));
        let (known, new): (Vec<_>, Vec<_>) = removed.partition(|id| self.find(id).is_some());
        known.into_iter().for_each(|id| self.remove(id));
        self.added.reserve(added.len());
        self.positions.reserve(added.len());
        added.into_iter().for_each(|spec| self.add(spec));
        new.into_iter().for_each(|id| self.remove(id));
        for update in &updates {
            resolve_alias(&update.id).into_iter().for_each(|id| self.update(id, update));
        }
    }

    fn find(&self, id: &str) -> Option<Target> {
        let added = self.positions.get(id).map(|&position| Target::Added(position));
        added.or_else(|| built_in(id).map(Target::BuiltIn))
    }

    /// The rule with this id. It is a mistake if there is none.
    pub(super) fn target(&mut self, id: &str) -> Option<Target> {
        let target = self.find(id);
        if target.is_none() && self.has_room_for_notes() {
            let added: Vec<_> = self.added.iter().map(|rule| rule.spec.id.clone()).collect();
            let built_in = RULES.rules.iter().map(|rule| &RULES[rule.id]);
            self.unknown("rule", id, built_in.chain(added.iter().map(String::as_str)));
        }
        target
    }

    pub(super) fn may_loosen_rule(
        &mut self,
        id: &str,
        target: Target,
        describe: impl FnOnce() -> String,
    ) -> bool {
        let is_firm = match target {
            Target::BuiltIn(found) => found.is_firm(),
            Target::Added(position) => self.added[position].spec.locked,
        };
        if is_firm {
            self.report(id, format!("rule `{id}` is locked, so no layer can {}", describe()));
            return false;
        }
        self.may_loosen(describe)
    }

    pub(super) fn override_of(&mut self, id: &str) -> &mut Override {
        self.policy.overrides.entry(id.into()).or_default()
    }

    fn add(&mut self, mut spec: RuleSpec) {
        let file = self.position();
        if spec.marks == Some(Mark::StateChange)
            && !self.may_loosen(|| {
                format!("let rule `{}` clear the count of repeated commands", spec.id)
            })
        {
            spec.marks = None;
        }
        spec.except.0.retain(|written| self.regex(written).is_some());
        if spec.id.starts_with("confirm:") || spec.id.starts_with("deny:") {
            // Such ids name the entries of `rules`.
            spec.id = spec.id.replacen(':', "-", 1);
        }
        match self.find(&spec.id) {
            Some(Target::Added(position))
                if self.added[position].spec.action == Some(Decision::Allow)
                    && self.is_trusted() =>
            {
                self.added[position] = Added { spec, file };
                return;
            }
            Some(Target::BuiltIn(found)) if self.is_removed(found) && self.is_trusted() => {}
            // An approval is for an id, so a rule that shared one could be approved in the other's place.
            Some(_) => {
                let taken = std::mem::replace(&mut spec.id, self.generate_id());
                self.report(
                    &taken,
                    format!("the id `{taken}` is taken, so this rule is named `{}`", spec.id),
                );
                spec.label.get_or_insert(taken);
            }
            None if spec.id.is_empty() => spec.id = self.generate_id(),
            None => {}
        }
        self.positions.insert(spec.id.clone(), self.added.len());
        self.added.push(Added { spec, file });
    }

    fn is_removed(&self, found: RuleRef<'_>) -> bool {
        let changes = self.policy.overrides.get(found.id());
        changes.is_some_and(|changes| changes.action == Some(Decision::Allow))
            && !self.stand_ins.contains_key(&found.position)
    }

    fn generate_id(&mut self) -> String {
        loop {
            let id = format!("custom-{}", FIRST_GENERATED_ID + self.generated_ids);
            self.generated_ids += 1;
            if !self.positions.contains_key(&id) {
                return id;
            }
        }
    }

    fn regex(&mut self, written: &str) -> Option<JsRegex> {
        JsRegex::new(written).map_err(|cause| self.bad_regex(written, &cause)).ok()
    }

    pub(super) fn bad_regex(&mut self, written: &str, cause: &str) {
        self.report(written, format!("bad regex `{written}`: {cause}"));
    }

    fn remove(&mut self, id: &str) {
        if let Some(target) = self.target(id) {
            self.set_action(id, target, Decision::Allow);
        }
    }

    fn stance(&self, target: Target) -> Stance {
        match target {
            Target::BuiltIn(found) => self.policy.stance(found),
            Target::Added(position) => {
                let spec = &self.added[position].spec;
                Stance { decision: spec.action.unwrap_or(Decision::Ask), weighs: spec.weigh }
            }
        }
    }

    fn set_action(&mut self, id: &str, target: Target, action: Decision) {
        let describe = || match action {
            Decision::Allow => format!("turn off rule `{id}`"),
            _ => format!("make rule `{id}` ask instead of deny"),
        };
        // A rule that is off may yet be turned on by a profile, so turning it off always loosens.
        let loosens = action == Decision::Allow || action < self.stance(target).decision;
        if loosens && !self.may_loosen_rule(id, target, describe) {
            return;
        }
        let is_trusted = self.is_trusted();
        match target {
            Target::Added(position) => self.added[position].spec.action = Some(action),
            Target::BuiltIn(_) => {
                let changes = self.override_of(id);
                if is_trusted {
                    (changes.action, changes.floor) = (Some(action), None);
                } else {
                    changes.floor = Some(action);
                }
            }
        }
    }

    fn update(&mut self, id: &str, update: &RuleUpdate) {
        let Some(target) = self.target(id) else { return };
        if let Some(action) = update.action {
            self.set_action(id, target, action);
        }
        self.set_matchers(id, target, update);
        if let Some(weigh) = update.weigh
            && (!weigh
                || self.may_loosen_rule(id, target, || {
                    format!("limit rule `{id}` to commands that lose something")
                }))
        {
            match target {
                Target::BuiltIn(_) => self.override_of(id).weigh = Some(weigh),
                Target::Added(position) => self.added[position].spec.weigh = weigh,
            }
        }
        if let Some(except) = &update.except {
            self.set_except(id, target, except);
        }
        self.set_wording(id, target, update);
    }

    fn set_matchers(&mut self, id: &str, target: Target, update: &RuleUpdate) {
        let (pattern, matchers) =
            (update.pattern.clone(), update.matchers.clone().unwrap_or_default());
        let describe = || match &pattern {
            Some(pattern) => {
                format!("make rule `{id}` match `{pattern}` instead of what it matches now")
            }
            None => format!("replace what rule `{id}` matches"),
        };
        if pattern.is_none() && matchers.is_empty()
            || pattern.as_ref().is_some_and(|written| self.regex(written).is_none())
            || !self.may_loosen_rule(id, target, describe)
        {
            return;
        }
        let file = self.position();
        match target {
            Target::BuiltIn(found) => {
                let marks = found.rule().marks;
                let spec =
                    RuleSpec { id: id.into(), pattern, matchers, marks, ..RuleSpec::default() };
                self.stand_ins.insert(found.position, Added { spec, file });
            }
            Target::Added(position) => {
                let rule = &mut self.added[position];
                (rule.spec.pattern, rule.spec.matchers, rule.file) = (pattern, matchers, file);
                // The examples were for the old matcher.
                (rule.spec.catches, rule.spec.ignores) = (Vec::new(), Vec::new());
            }
        }
    }

    fn set_except(&mut self, id: &str, target: Target, except: &[String]) {
        let valid =
            except.iter().filter_map(|written| Some((written.clone(), self.regex(written)?)));
        let (written, regexes): (Vec<_>, Vec<_>) = valid.unzip();
        let describe =
            || format!("clear rule `{id}` for commands that match `{}`", written.join("` or `"));
        if !written.is_empty() && !self.may_loosen_rule(id, target, describe) {
            return;
        }
        match target {
            Target::BuiltIn(_) => self.override_of(id).except = regexes,
            Target::Added(position) => self.added[position].spec.except = Many(written),
        }
    }

    /// New words can talk a user into approving, so they count as loosening.
    fn set_wording(&mut self, id: &str, target: Target, update: &RuleUpdate) {
        let current = match target {
            Target::BuiltIn(found) => self.policy.wording(found).severity,
            Target::Added(position) => self.added[position].spec.severity.unwrap_or(Severity::High),
        };
        let severity = update.severity.filter(|&severity| {
            severity >= current
                || self
                    .may_loosen(|| format!("show rule `{id}` as {severity} instead of {current}"))
        });
        let mut allowed = |key: &str, text: &Option<String>| {
            text.clone().filter(|text| {
                self.may_loosen(|| format!("change the `{key}` of rule `{id}` to \"{text}\""))
            })
        };
        let label = allowed("label", &update.label);
        let explanation = allowed("explanation", &update.explanation);
        let instead = allowed("instead", &update.instead);
        match target {
            Target::BuiltIn(_) => {
                let changes = self.override_of(id);
                changes.severity = severity.or(changes.severity);
                changes.label = label.or(changes.label.take());
                changes.explanation = explanation.or(changes.explanation.take());
                changes.instead = instead.or(changes.instead.take());
            }
            Target::Added(position) => {
                let spec = &mut self.added[position].spec;
                spec.severity = severity.or(spec.severity);
                spec.label = label.or(spec.label.take());
                spec.explanation = explanation.unwrap_or(std::mem::take(&mut spec.explanation));
                spec.instead = instead.unwrap_or(std::mem::take(&mut spec.instead));
            }
        }
    }
}
