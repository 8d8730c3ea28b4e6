//! `fd`, which searches and acts as `find` does.

use crate::analysis::Word;
use crate::disk::{Filter, Search};
use crate::eval::Evaluator;
use crate::hole;
use crate::options::Reading;

impl<'a> Evaluator<'a> {
    /// Which names `fd`'s regex finds is left open, but for a plain word or an extension.
    pub(super) fn fd(&mut self, reading: &Reading<'a>) {
        let all = reading.operands();
        let executes = reading.before_dashes.filter(|_| reading.has("exec"));
        let (operands, template) = all.split_at(executes.unwrap_or(all.len()));
        let roots = operands.get(1..).unwrap_or_default();
        self.touch_roots(roots);
        let named = |pattern: String| Filter::Name {
            pattern: self.arena.alloc_str(&pattern.to_lowercase()),
            whole: false,
            any_case: true,
        };
        let mut filters = vec![Filter::Fixed(None)];
        if !reading.has("hidden") {
            filters.insert(0, Filter::skipping(".?*", self.arena));
        }
        match operands
            .first()
            .map(|word| word.text)
            .filter(|pattern| hole::is_known(pattern) && !reading.has("whole-path"))
        {
            Some(pattern) if reading.has("glob") && !pattern.contains('{') => {
                filters.push(named(pattern.into()))
            }
            Some(word) if word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => {
                filters.push(named(format!("*{word}*")))
            }
            _ => {}
        }
        let extensions = self.keep(
            reading
                .values("extension")
                .map(|ending| named(format!("*.{}", ending.text.trim_start_matches('.')))),
        );
        filters.extend((!extensions.is_empty()).then_some(Filter::Any(extensions)));
        let found = self.found(Search {
            min_depth: 1,
            ..Search::new(self.frame.cwd, self.roots(roots), &filters, self.arena)
        });
        if template.is_empty() {
            self.print(found);
            return self.print("\n");
        }
        let placeholder =
            (!template.iter().any(|word| word.text.contains('{'))).then(|| Word::plain("{}"));
        let mut template = self
            .keep(template.iter().copied().take_while(|word| word.text != ";").chain(placeholder));
        for part in ["{.}", "{/}", "{//}", "{/.}"] {
            template = self.fill(template, part, hole::ANY);
        }
        self.execute_found(template, found, false);
    }
}
