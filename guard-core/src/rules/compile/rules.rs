//! Lowers rules, and the profiles that name them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::matchers::summary;
use super::{Lowered, Lowering, Mistake, Site, Target};
use crate::rules::keywords::{Decision, Severity};
use crate::rules::model::{Profile, Rule};
use crate::rules::source::{ProfileSpec, RuleFile, RuleSpec, Unit};
use crate::rules::tables::Run;

impl<'a> Lowering<'a> {
    pub(super) fn rules(&mut self, units: &'a [Unit<'a>]) {
        let mut sites = HashMap::new();
        for unit in units {
            for spec in &unit.file.rule {
                let site = Site::new(unit.source, "rule", &spec.id);
                match sites.entry(&spec.id) {
                    Entry::Occupied(first) => self.duplicate(site, *first.get()),
                    Entry::Vacant(free) => {
                        self.item(*free.insert(site), |lowering| lowering.rule(spec, &unit.file));
                    }
                }
            }
        }
    }

    pub(super) fn duplicate(&mut self, site: Site<'a>, first: Site<'a>) {
        let first = first.report(Mistake::new("", ""));
        let cause =
            format!("duplicate {}, first used at {}:{}", site.key(), first.file, first.line);
        self.diagnostics.push(Site { repeated: true, ..site }.report(Mistake::new("", cause)));
    }

    fn rule(&mut self, spec: &'a RuleSpec, file: &RuleFile) -> Lowered<()> {
        if spec.id.is_empty() {
            return Err(Mistake::new("", "a rule needs an `id`"));
        }
        if matches!(self.target, Target::Standalone)
            && (spec.catches.is_empty() || spec.ignores.is_empty())
        {
            return Err(Mistake::new("", "no examples: a rule needs both `catches` and `ignores`"));
        }
        self.matchers(spec, self.ruleset.rules.len() as u32)?;
        let tables = &mut self.ruleset;
        let rule = Rule {
            id: tables.add_text(&spec.id),
            pack: tables.add_text(&file.pack),
            label: tables.add_text(spec.label.as_ref().unwrap_or(&spec.id)),
            explanation: tables.add_text(&spec.explanation),
            instead: tables.add_text(&spec.instead),
            summary: tables.add_text(&summary(spec)),
            severity: spec.severity.unwrap_or(Severity::High),
            action: spec.action.unwrap_or(Decision::Ask),
            optional: file.optional,
            weigh: spec.weigh,
            locked: spec.locked,
            at_least: spec.at_least,
            marks: spec.marks,
            catches: tables.add_texts(&spec.catches),
            ignores: tables.add_texts(&spec.ignores),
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
            description: self.ruleset.add_text(&spec.description),
            ask: self.rule_positions(&spec.ask)?,
            deny: self.rule_positions(&spec.deny)?,
            packs: self.ruleset.add_texts(spec.packs.iter()),
            never_ask: spec.never_ask,
            tracks: spec.tracks,
        };
        self.ruleset.add(vec![profile]);
        Ok(())
    }

    fn rule_positions(&mut self, ids: &[String]) -> Lowered<Run<u32>> {
        let position = |id: &String| {
            self.ruleset
                .rule_position(id)
                .ok_or_else(|| Mistake::new(id, format!("there is no rule `{id}`")))
        };
        let positions = ids.iter().map(position).collect::<Lowered<_>>()?;
        Ok(self.ruleset.add(positions))
    }
}
