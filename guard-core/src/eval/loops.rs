//! Loops: round by round while the rounds are known, and otherwise until nothing new can come of them.

use std::collections::BTreeSet;

use super::jumps::Stretch;
use super::variables::{Slot, Value};
use super::{Evaluator, Status};
use crate::analysis::Word;
use crate::hole;
use crate::shell::ast::{self, List};

/// A loop is followed round by round this many times, and then in general.
const MAX_ROUNDS: usize = 64;

impl<'a> Evaluator<'a> {
    pub(super) fn while_loop(&mut self, until: bool, condition: List<'a>, body: List<'a>) {
        let (go_on, stop) = if until {
            (Status::Failure, Status::Success)
        } else {
            (Status::Success, Status::Failure)
        };
        let test = |evaluator: &mut Self| {
            let check =
                |evaluator: &mut Self| evaluator.tested(|evaluator| evaluator.list(condition));
            let (status, has_jumps) = evaluator.leavable(Stretch::Round, check);
            if has_jumps { Status::Unknown } else { status }
        };
        self.leavable(Stretch::Loop, |evaluator| {
            let mut status = test(evaluator);
            for _ in 0..MAX_ROUNDS {
                if status != go_on {
                    break;
                }
                let arguments = evaluator.frame.arguments;
                evaluator.round(body);
                status = test(evaluator);
                // Only a loop that shifts its arguments is sure to be getting somewhere.
                if evaluator.frame.arguments == arguments {
                    break;
                }
            }
            if status != stop {
                evaluator.repeat(|evaluator| {
                    evaluator.round(body);
                    test(evaluator);
                });
            }
        });
    }

    pub(super) fn for_loop(
        &mut self,
        name: &'a str,
        words: Option<&'a [ast::Word<'a>]>,
        body: List<'a>,
    ) {
        let words = match (words, self.frame.arguments) {
            (Some(words), _) => self.expand_words(words),
            (None, Some(all)) => self.keep(
                all.texts
                    .iter()
                    .map(|text| Word { is_loose: !all.is_exact(), ..Word::plain(text) }),
            ),
            (None, None) => self.keep([Word { is_loose: true, ..Word::plain(hole::ANY) }]),
        };
        let (values, is_exact) = self.list_of(words);
        let round = |evaluator: &mut Self, value| {
            evaluator.set(name, Value::Text(value));
            evaluator.round(body);
        };
        self.leavable(Stretch::Loop, |evaluator| {
            if is_exact && values.len() <= MAX_ROUNDS {
                return values.iter().for_each(|value| round(evaluator, value));
            }
            let any = evaluator.disk.choices.one_of(values);
            // With no rounds the variable stays as it was, but one that had no value is taken to get one.
            if evaluator.lookup(name).is_none() {
                evaluator.set(name, Value::Text(any));
            }
            evaluator.repeat(|evaluator| round(evaluator, any));
        });
    }

    pub(super) fn arithmetic_loop(&mut self, header: &ast::Word<'a>, body: List<'a>) {
        self.arithmetic(header);
        self.leavable(Stretch::Loop, |evaluator| {
            evaluator.repeat(|evaluator| evaluator.round(body))
        });
    }

    fn round(&mut self, body: List<'a>) {
        self.leavable(Stretch::Round, |evaluator| evaluator.list(body));
    }

    /// Follows a body that runs any number of times. What still changes on the second pass becomes unknown.
    ///
    /// It prints what any one round does.
    fn repeat(&mut self, mut body: impl FnMut(&mut Self)) {
        let choices = &self.disk.choices;
        let (mut unknown, mut is_first) = (BTreeSet::new(), true);
        self.settle_directory();
        while !self.is_exhausted {
            let before = self.frame;
            let mut ending = self.attempt(&mut body);
            let output = std::mem::take(&mut ending.output);
            let mut widened = self.merge(&[self.unchanged(), ending]);
            widened.retain(|key| !unknown.contains(key));
            let has_moved = !choices.covers(before.cwd, self.frame.cwd);
            let has_returned = !choices.covers(before.previous_cwd, self.frame.previous_cwd);
            if widened.is_empty()
                && !has_moved
                && !has_returned
                && self.frame.arguments == before.arguments
            {
                return self.print(choices.either("", output));
            }
            if std::mem::take(&mut is_first) {
                continue;
            }
            if has_moved {
                self.frame.cwd = hole::ANY;
            }
            if has_returned {
                self.frame.previous_cwd = hole::ANY;
            }
            for key in widened {
                let slot = self.variables.slot(key);
                let anything = slot.map(|slot| Slot { value: Value::Text(hole::ANY), ..slot });
                let (covering, _) = self.either_slot(key, slot, anything);
                self.variables.put(key, covering);
                unknown.insert(key);
            }
        }
    }
}
