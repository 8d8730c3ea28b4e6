//! `grep` and its kin: the files that they read or name, and the lines of their input that they let through.

use super::posix_regex::{Dialect, respell};
use crate::choice::Choice;
use crate::disk::Filter;
use crate::eval::Evaluator;
use crate::eval::effects::Touch;
use crate::eval::variables::is_name_character;
use crate::hole;
use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Grammar};

/// A pattern picks lines by name if it holds a word this long.
const SHORTEST_NAME: usize = 3;

impl<'a> Evaluator<'a> {
    pub(super) fn grep(&mut self, grammar: Grammar, reading: &Reading<'a>) {
        let operands = reading.operands();
        let files = if reading.has("pattern") || reading.has("all-names") {
            operands
        } else {
            operands.get(1..).unwrap_or_default()
        };
        if reading.has("names") || reading.has("all-names") {
            if self.output.is_some() {
                let included =
                    self.keep(reading.values("include").map(|pattern| Filter::name(pattern.text)));
                let filters = [
                    Filter::Kind("f"),
                    if included.is_empty() {
                        Filter::Fixed(Some(true))
                    } else {
                        Filter::Any(included)
                    },
                ];
                self.print_found(
                    files,
                    &[&[Filter::Fixed(None)], &filters[..]].concat(),
                    |search| search,
                );
            }
            return;
        }
        if !reading.has("silent") {
            files
                .iter()
                .filter(|file| file.text != "-")
                .for_each(|&file| self.touch(Touch::new(EffectKind::Read), file));
        }
        if self.output.is_none() {
            return;
        }
        let pattern = operands.first().filter(|_| !reading.has("pattern")).map(|word| word.text);
        let is_name = |pattern: &str| {
            pattern.split(|next| !is_name_character(next)).any(|word| word.len() >= SHORTEST_NAME)
        };
        self.has_picked_value |= !reading.has("invert") && pattern.is_some_and(is_name);
        match pattern.filter(|_| grammar == Grammar::Grep) {
            _ if !files.is_empty()
                || ["alter", "only", "silent"].iter().any(|option| reading.has(option)) =>
            {
                self.print(self.carried().unwrap_or(hole::ANY))
            }
            Some(pattern) => self.print_matching(reading, pattern),
            None => self.print_some_lines(),
        }
    }

    /// Prints some lines of the input. Of a list of files, those that match are worked out when something needs them.
    fn print_matching(&mut self, reading: &Reading<'a>, pattern: &'a str) {
        let dialect = match (reading.has("fixed"), reading.has("extended")) {
            (true, _) => Dialect::Fixed,
            (_, true) => Dialect::Extended,
            _ => Dialect::Basic,
        };
        let (lines, choices) = (self.input_lines(), &self.disk.choices);
        let is_list = |line| choices.is_list(line);
        let is_told = lines.iter().any(|line| is_list(line))
            && !reading.has("loose")
            && !reading.has("context");
        let regex = is_told
            .then(|| respell(pattern, dialect, reading.has("whole"), reading.has("any-case")));
        let regex = regex.flatten().map(|regex| &*self.arena.alloc_str(&regex));
        let filtered = |&line| match regex.filter(|_| is_list(line)) {
            Some(regex) => {
                choices.add(Choice::Filtered { of: line, regex, matching: !reading.has("invert") })
            }
            None => line,
        };
        self.print(choices.one_of(self.keep(lines.iter().map(filtered))));
        self.print("\n");
    }
}
