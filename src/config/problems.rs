//! Compiles the overlay, and gathers every mistake in the layers.
//!
//! A check needs the rules but not the mistakes, so lines are only looked for,
//! and regexes only built, when somebody asks for the problems.

use guard_core::rules::source::{RuleFile, RuleSpec};
use guard_core::rules::{Diagnostic, Ruleset, Source, Target, Unit, compile};
use guard_core::text::excerpt;
use guard_core::{Decision, Policy, Verdict};

use super::{LayerFile, Layers, MAX_PROBLEMS};
use crate::RULES;

const OVERLAY: Target<'static> = Target::Overlay { base: &RULES };
const NO_SOURCE: Source<'static> = Source { path: "", text: "" };
const ON_TRIAL: &str = "the rule on trial";

fn printable(Diagnostic { file, line, message }: Diagnostic) -> Diagnostic {
    Diagnostic { file: excerpt(&file, usize::MAX), line, message: excerpt(&message, 500) }
}

pub fn compile_overlay(files: &mut [LayerFile]) -> Option<Ruleset> {
    let packs = files.iter_mut().flat_map(|file| &mut file.packs);
    let units: Vec<_> =
        packs.map(|pack| Unit { source: NO_SOURCE, file: std::mem::take(pack) }).collect();
    let overlay = (!units.is_empty()).then(|| compile(&units, OVERLAY).ruleset);
    let packs = files.iter_mut().flat_map(|file| &mut file.packs);
    packs.zip(units).for_each(|(pack, unit)| *pack = unit.file);
    overlay
}

impl Layers {
    pub fn problems(&self) -> Vec<Diagnostic> {
        let problems =
            self.read.iter().flat_map(LayerFile::problems).chain(self.trust_problem.clone());
        problems.map(printable).collect()
    }

    /// Tries each rule of the layers, alone, on its examples. It gives their number, and those that fail.
    pub fn run_examples(
        &self,
        judge: impl Fn(&Policy<'_>, &str) -> Verdict,
    ) -> (usize, Vec<Diagnostic>) {
        let (mut count, mut failures) = (0, Vec::new());
        let rules = self.read.iter().flat_map(|file| {
            file.packs.iter().flat_map(|pack| &pack.rule).map(move |rule| (file, rule))
        });
        for (file, rule) in rules.filter(|(_, rule)| rule.catches.len() + rule.ignores.len() > 0) {
            // Whatever the layers have made of it, it asks here, and no built-in rule has its id.
            let spec =
                RuleSpec { id: ON_TRIAL.into(), action: Some(Decision::Ask), ..rule.clone() };
            let units = [Unit {
                source: NO_SOURCE,
                file: RuleFile { rule: vec![spec], ..RuleFile::default() },
            }];
            let policy =
                Policy { overlay: Some(compile(&units, OVERLAY).ruleset), ..Policy::new(&RULES) };
            for (examples, verb, must_match) in
                [(&rule.catches, "catch", true), (&rule.ignores, "ignore", false)]
            {
                for example in examples {
                    count += 1;
                    let matches = judge(&policy, example)
                        .findings
                        .iter()
                        .any(|finding| finding.rule == ON_TRIAL);
                    if matches != must_match && failures.len() < MAX_PROBLEMS {
                        let message = format!("rule `{}` does not {verb} `{example}`", rule.id);
                        failures.push(printable(file.diagnostic(example, message)));
                    }
                }
            }
        }
        (count, failures)
    }
}

impl LayerFile {
    fn source(&self) -> Source<'_> {
        Source { path: &self.name, text: &self.text }
    }

    /// A diagnostic for the first line that holds `near`: as a whole string, or else anywhere.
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
