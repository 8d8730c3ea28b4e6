//! Lowers rules, and the profiles that name them.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::matchers::Filed;
use super::summary::write_summary;
use super::{Lowered, Lowering, Mistake, Site, Target};
use crate::rules::keywords::{Decision, EffectKind, Severity};
use crate::rules::model::{Matcher, Profile, Rule};
use crate::rules::source::{ProfileSpec, RuleFile, RuleSpec, Unit};
use crate::rules::tables::Run;

impl<'a> Lowering<'a> {
    pub(super) fn rules(&mut self, units: &'a [Unit<'a>]) {
        let site = |unit: &Unit<'a>, spec: &'a RuleSpec| Site::new(unit.source, "rule", &spec.id);
        let count = units.iter().map(|unit| unit.file.rule.len()).sum();
        let mut firsts: HashMap<_, &Unit<'a>> =
            HashMap::with_capacity_and_hasher(count, Default::default());
        let mut written = Vec::with_capacity(count);
        for unit in units {
            for spec in &unit.file.rule {
                match firsts.entry(&spec.id) {
                    Entry::Occupied(first) => {
                        self.duplicate(site(unit, spec), site(first.get(), spec))
                    }
                    Entry::Vacant(free) => written.push((*free.insert(unit), spec, Ok(Vec::new()))),
                }
            }
        }
        // The tests that one command meets lie side by side, whichever files they come from, so it loads few pages.
        let mut by_program: Vec<_> = written.iter_mut().collect();
        if matches!(self.target, Target::Standalone) {
            by_program.sort_by_key(|(_, spec, ..)| first_subject(spec));
        }
        for (unit, spec, matchers) in by_program {
            self.site = site(unit, spec);
            *matchers = self.matchers(spec);
        }
        self.ruleset.rules.to_mut().reserve(count);
        for (unit, spec, matchers) in written {
            self.item(site(unit, spec), |lowering| lowering.rule(spec, &unit.file, matchers));
        }
        let ids = self.ruleset.rules.iter().map(|rule| rule.id).collect();
        self.ruleset.rule_slots = self.ruleset.add_index(ids);
    }

    pub(super) fn duplicate(&mut self, site: Site<'a>, first: Site<'a>) {
        let first = first.report(Mistake::new("", ""));
        let cause =
            format!("duplicate {}, first used at {}:{}", site.key(), first.file, first.line);
        self.diagnostics.push(Site { repeated: true, ..site }.report(Mistake::new("", cause)));
    }

    fn rule(
        &mut self,
        spec: &'a RuleSpec,
        file: &RuleFile,
        matchers: Lowered<Vec<Filed>>,
    ) -> Lowered<()> {
        if spec.id.is_empty() {
            return Err(Mistake::new("", "a rule needs an `id`"));
        }
        if matches!(self.target, Target::Standalone)
            && (spec.catches.is_empty() || spec.ignores.is_empty())
        {
            return Err(Mistake::new("", "no examples: a rule needs both `catches` and `ignores`"));
        }
        for (name, matcher) in matchers? {
            let matcher = Matcher { rule: self.ruleset.rules.len() as u32, ..matcher };
            match name {
                Some(name) => self.names.entry(name).or_default().matchers.push(matcher),
                None => self.unnamed.push(matcher),
            }
        }
        let tables = &mut self.ruleset;
        let [catches, ignores] = [&spec.catches, &spec.ignores].map(|examples| {
            let examples: Vec<_> =
                examples.iter().map(|example| tables.add_prose(example)).collect();
            tables.add(examples)
        });
        let rule = Rule {
            id: tables.add_text(&spec.id),
            pack: tables.add_text(&file.pack),
            label: tables.add_prose(spec.label.as_ref().unwrap_or(&spec.id)),
            explanation: tables.add_prose(&spec.explanation),
            instead: tables.add_prose(&spec.instead),
            summary: tables.write_prose(|line| write_summary(spec, line)),
            severity: spec.severity.unwrap_or(Severity::High),
            action: spec.action.unwrap_or(Decision::Ask),
            optional: file.optional,
            weigh: spec.weigh,
            locked: spec.locked,
            at_least: spec.at_least,
            marks: spec.marks,
            catches,
            ignores,
        };
        tables.rules.to_mut().push(rule);
        Ok(())
    }

    pub(super) fn profiles(&mut self, units: &'a [Unit<'a>]) {
        for unit in units {
            for spec in &unit.file.profile {
                self.item(Site::new(unit.source, "profile", &spec.name), |lowering| {
                    lowering.profile(spec, units)
                });
            }
        }
    }

    fn profile(&mut self, spec: &ProfileSpec, units: &[Unit<'_>]) -> Lowered<()> {
        if self.ruleset.profile(&spec.name).is_some() {
            return Err(Mistake::new("", "duplicate name"));
        }
        if let Some(pack) =
            spec.packs.iter().find(|pack| units.iter().all(|unit| unit.file.pack != **pack))
        {
            return Err(Mistake::new(pack, format!("there is no pack `{pack}`")));
        }
        let profile = Profile {
            name: self.ruleset.add_text(&spec.name),
            description: self.ruleset.add_prose(&spec.description),
            ask: self.rule_positions(&spec.ask)?,
            deny: self.rule_positions(&spec.deny)?,
            packs: self.ruleset.add_texts(spec.packs.iter()),
            never_ask: spec.never_ask,
            tracks: spec.tracks,
        };
        self.ruleset.add([profile]);
        Ok(())
    }

    fn rule_positions(&mut self, ids: &[String]) -> Lowered<Run<u32>> {
        let position = |id: &String| {
            self.ruleset
                .rule_position(id)
                .ok_or_else(|| Mistake::new(id, format!("there is no rule `{id}`")))
        };
        let positions = ids.iter().map(position).collect::<Lowered<Vec<_>>>()?;
        Ok(self.ruleset.add(positions))
    }
}

/// The first of the programs that a rule names, or else of its effects.
fn first_subject(spec: &RuleSpec) -> Option<(Option<&String>, Option<&EffectKind>)> {
    spec.matchers.iter().map(|matcher| (matcher.program.first(), matcher.effect.first())).min()
}
