//! Files that are read, but whose content does not reach the model.
//!
//! `wc -l .env` shows no secret, nor does `KEY=$(grep KEY .env)` until the value is printed. Such a read becomes a search.

use super::Evaluator;
use super::variables::is_name_character;
use crate::analysis::{Effect, Invocation};
use crate::hole;
use crate::rules::keywords::{EffectKind, Grammar, Hidden, Output};
use crate::rules::model::{Hiding, Program};

const MAX_FILTERS: usize = 16;
/// A longer file is not taken for a list of variables.
const MAX_VARIABLES_BYTES: usize = 64 * 1024;

impl<'a> Evaluator<'a> {
    /// Takes the reads from position `start` on for unshown, if they pass `test`, and gives their positions.
    pub(super) fn hide_reads(
        &mut self,
        start: usize,
        test: impl Fn(&Effect<'a>) -> bool,
    ) -> Vec<usize> {
        let effects = self.analysis.effects.iter_mut().enumerate().skip(start);
        let reads = effects.filter(|(_, effect)| effect.kind == EffectKind::Read && test(effect));
        let hide = |(position, effect): (usize, &mut Effect<'a>)| {
            effect.kind = EffectKind::Search;
            position
        };
        reads.map(hide).collect()
    }

    /// Hides what a program's table says that it does not pass on. Its own effects start at `own`.
    pub(super) fn apply_hiding(
        &mut self,
        invocation: &Invocation<'a>,
        table: &Program,
        own: usize,
    ) {
        let (rules, reading, disk) = (self.rules, &invocation.reading, self.disk);
        let applies = |hiding: &&Hiding| {
            let (words, _) = reading.select(rules, hiding.selection.selector, disk.arena);
            reading.applies(rules, &hiding.selection)
                && (hiding.operand.is_empty()
                    || words.iter().any(|word| rules.fits(hiding.operand, word.text)))
        };
        let Some(hiding) = rules[table.hides].iter().find(applies) else { return };
        // Under a wrapper, what came before may have been printed by something else.
        let is_stage = invocation.site.invocation.map(|outer| outer.number) == self.pipeline.outer
            && self.are_filters(self.pipeline.invocations);
        let start = if is_stage { self.pipeline.start.max(self.pipeline.hidden) } else { own };
        // The later lines of a long value, such as a key, have no name to be cut down to.
        let has_only_variables = |effect: &Effect<'a>| {
            let is_on_disk =
                !effect.site.remote && hole::is_known(effect.path) && disk.spend(64).is_ok();
            let text =
                is_on_disk.then(|| disk.read(effect.path, MAX_VARIABLES_BYTES).ok()).flatten();
            text.is_some_and(|text| {
                text.len() < MAX_VARIABLES_BYTES && text.lines().all(is_variable)
            })
        };
        self.hide_reads(start, |effect| hiding.what == Hidden::All || has_only_variables(effect));
        if is_stage {
            self.pipeline.hidden = self.analysis.effects.len();
        }
    }

    /// Runs a substitution. One that picks a value by name loads it as `source` would.
    pub(super) fn withholding<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (start, invocations) = (self.analysis.effects.len(), self.analysis.invocations.len());
        let outer = std::mem::take(&mut self.has_picked_value);
        let result = work(self);
        if std::mem::replace(&mut self.has_picked_value, outer) && self.are_filters(invocations) {
            let hidden = self.hide_reads(start, |_| true);
            self.withheld.extend(hidden);
        }
        result
    }

    /// Whether the invocations from position `start` on only pass text along. Any other may send it somewhere.
    fn are_filters(&self, start: usize) -> bool {
        let is_filter = |table: &Program| {
            !table.hides.is_empty()
                || table.grammar == Some(Grammar::Cat)
                || table
                    .output
                    .is_some_and(|output| !matches!(output, Output::Network | Output::Setup))
        };
        let all = self.analysis.invocations.get(start..).unwrap_or_default();
        all.len() <= MAX_FILTERS && all.iter().all(|one| one.reading.table().is_some_and(is_filter))
    }

    /// Text that is not known may be a value that was withheld.
    pub(super) fn may_show(&mut self, mut texts: impl Iterator<Item = &'a str>) {
        if !self.withheld.is_empty() && texts.any(|text| !hole::is_known(text)) {
            for position in self.withheld.drain(..) {
                self.analysis.effects[position].kind = EffectKind::Read;
            }
        }
    }
}

fn is_variable(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches("export ");
    let has_name = line
        .split_once('=')
        .is_some_and(|(name, _)| name.trim_end().chars().all(is_name_character));
    has_name || line.is_empty() || line.starts_with('#')
}
