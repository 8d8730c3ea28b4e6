//! Compiles the overlay, and gathers every mistake in the layers.
//!
//! A check needs the rules but not the mistakes, so lines are only looked for,
//! and regexes only built, when somebody asks for the problems.

use guard_core::rules::source::RuleFile;
use guard_core::rules::{Diagnostic, Ruleset, Source, Target, Unit, compile};
use guard_core::text::excerpt;

use super::{LayerFile, Layers, MAX_PROBLEMS};
use crate::RULES;

const OVERLAY: Target<'static> = Target::Overlay { base: &RULES };

pub fn compile_overlay(files: &mut [LayerFile]) -> Option<Ruleset> {
    let source = Source { path: "", text: "" };
    let packs = files.iter_mut().flat_map(|file| &mut file.packs);
    let units: Vec<_> = packs.map(|pack| Unit { source, file: std::mem::take(pack) }).collect();
    let overlay = (!units.is_empty()).then(|| compile(&units, OVERLAY).ruleset);
    let packs = files.iter_mut().flat_map(|file| &mut file.packs);
    packs.zip(units).for_each(|(pack, unit)| *pack = unit.file);
    overlay
}

impl Layers {
    pub fn problems(&self) -> Vec<Diagnostic> {
        let problems =
            self.read.iter().flat_map(LayerFile::problems).chain(self.trust_problem.clone());
        let shown = |Diagnostic { file, line, message }| Diagnostic {
            file: excerpt(&file, usize::MAX),
            line,
            message: excerpt(&message, 500),
        };
        problems.map(shown).collect()
    }
}

impl LayerFile {
    fn source(&self) -> Source<'_> {
        Source { path: &self.name, text: &self.text }
    }

    /// A diagnostic for the first line that holds `near`, for choice as a whole string.
    pub(super) fn diagnostic(&self, near: &str, message: String) -> Diagnostic {
        let spellings =
            [serde_json::Value::from(near).to_string(), format!("'{near}'"), near.into()];
        let offset = spellings.iter().find_map(|spelling| self.text.find(spelling));
        self.source().diagnostic(offset.unwrap_or(0), message)
    }

    fn problems(&self) -> Vec<Diagnostic> {
        let mut problems = self.mistakes.clone();
        problems.extend(
            self.notes.iter().map(|note| self.diagnostic(&note.near, note.message.clone())),
        );
        // Finding a mistake's line costs a pass over the text, so rules go in batches until there are enough.
        let batches = self.packs.iter().flat_map(|pack| pack.rule.chunks(MAX_PROBLEMS));
        for rules in batches {
            if problems.len() >= MAX_PROBLEMS {
                break;
            }
            let file = RuleFile { rule: rules.to_vec(), ..RuleFile::default() };
            let units = [Unit { source: self.source(), file }];
            let compiled = compile(&units, OVERLAY);
            problems.extend(compiled.check_regexes());
            problems.extend(compiled.diagnostics);
        }
        problems.sort_by_key(|problem| problem.line);
        problems
    }
}
