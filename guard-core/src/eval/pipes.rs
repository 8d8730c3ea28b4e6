//! What a pipe carries out of a program that we do not follow, and how its text falls into items.

use super::Evaluator;
use crate::analysis::Invocation;
use crate::choice::Choice;
use crate::hole;

/// The most text that is put together to combine the choices in the items of one stream.
const MAX_COMBINED_BYTES: usize = 16 * 1024;

impl<'a> Evaluator<'a> {
    /// What a program that we know nothing of prints. It is as foreign as its input.
    pub(super) fn print_unknown(&mut self, invocation: &Invocation<'a>) {
        // What edits a file in place prints nothing.
        if self.output.is_none() || invocation.reading.has("in-place") {
            return;
        }
        let asks_for_setup = invocation
            .reading
            .positionals
            .first()
            .is_some_and(|verb| self.rules.fits(self.rules.paths.setup_verbs, verb.text));
        self.print(self.carried().unwrap_or(if asks_for_setup && !self.site.remote {
            hole::SETUP
        } else {
            hole::ANY
        }));
    }

    /// The mark of the input, if it is foreign.
    pub(super) fn carried(&self) -> Option<&'static str> {
        [hole::NETWORK, hole::DECODED]
            .into_iter()
            .find(|&mark| self.stdin.len() < 64 && self.stdin.contains(mark))
    }

    /// What a filter prints: any of the lines of its input.
    pub(super) fn print_some_lines(&mut self) {
        let lines = self.input_lines();
        self.print(self.disk.choices.one_of(lines));
        self.print("\n");
    }

    pub(super) fn input_lines(&mut self) -> &'a [&'a str] {
        let is_opaque = self.stdin.len() > 4096
            || matches!(self.disk.choices.only(self.stdin), Some(Choice::Content(_)));
        if is_opaque {
            &[hole::ANY]
        } else {
            self.items(self.stdin, |next| next == '\n' || next == '\0')
        }
    }

    /// The non-empty stretches of a stream between separators, over all its alternatives.
    pub(super) fn items(
        &mut self,
        stream: &'a str,
        is_separator: impl Fn(char) -> bool + Copy,
    ) -> &'a [&'a str] {
        let (mut items, mut pending) = (self.list_of_few(), self.list_of_few());
        pending.push(stream);
        let mut bytes_left = MAX_COMBINED_BYTES;
        while let Some(text) = pending.pop() {
            if !self.spend_bytes(1 + text.len()) {
                break;
            }
            for item in text.split(is_separator).filter(|item| !item.is_empty()) {
                let alternatives = self.disk.choices.cuts(item).find_map(|cut| match cut.choice {
                    Choice::OneOf(all)
                        if all.iter().any(|one| {
                            one.contains(is_separator) || one.contains(hole::CHOICE_START)
                        }) =>
                    {
                        Some((cut, all))
                    }
                    _ => None,
                });
                match alternatives {
                    Some((cut, all)) => {
                        // Several choices in one item multiply, and past a point it may as well be anything.
                        let repeated = (cut.before.len() + cut.after.len()) * all.len();
                        let is_alone = self.disk.choices.cuts(item).nth(1).is_none();
                        match bytes_left.checked_sub(if is_alone { 0 } else { repeated }) {
                            Some(left) => {
                                bytes_left = left;
                                for one in all {
                                    pending.push(self.concat(&[cut.before, one, cut.after]));
                                }
                            }
                            None => items.push(self.carried().unwrap_or(hole::ANY)),
                        }
                    }
                    None => items.push(item),
                }
            }
        }
        items.into_bump_slice()
    }
}
