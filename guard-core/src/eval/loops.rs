//! Loops: round by round while the rounds are known, and otherwise until nothing new can come of them.

use std::collections::BTreeSet;

use super::jumps::Stretch;
use super::variables::{Slot, Value};
use super::{Evaluator, Status};
use crate::analysis::{Extent, Word};
use crate::rules::keywords::Place;
use crate::shell::ast::{self, List};
use crate::{glob, hole, path};

/// A loop is followed round by round this many times, and then in general.
const MAX_ROUNDS: usize = 64;
/// Those rounds may take one part in this many of what is left of a budget.
const ROUNDS_SHARE: usize = 16;
/// Following a loop in general costs as much as this many rounds.
const FEW_ROUNDS: usize = 2;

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
                let progress =
                    |evaluator: &Self| (evaluator.frame.arguments, evaluator.getopts_position());
                let before = progress(evaluator);
                evaluator.round(body);
                status = test(evaluator);
                // Only a loop that works through its arguments is sure to be getting somewhere.
                if progress(evaluator) == before {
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
        let matches = if is_exact { None } else { self.glob_matches(words) };
        let is_counted = matches.is_some() || is_exact && values.len() <= MAX_ROUNDS;
        let outer = self.is_matched_round;
        self.is_matched_round |= matches.is_some();
        self.leavable(Stretch::Loop, |evaluator| {
            let mut rest = matches.as_deref().unwrap_or(values);
            // A heavy body is followed for the first values, and then once for all the others.
            let budgets = |evaluator: &Self| [evaluator.steps_left, evaluator.disk.entries_left()];
            let floors = budgets(evaluator).map(|left| left - left / ROUNDS_SHARE);
            let has_room = |evaluator: &Self| {
                budgets(evaluator).iter().zip(&floors).all(|(left, floor)| left >= floor)
            };
            while is_counted && (has_room(evaluator) || rest.len() <= FEW_ROUNDS) {
                let Some(value) = rest.split_off_first() else { return };
                round(evaluator, value);
            }
            let any = evaluator.disk.choices.one_of(rest);
            // With no rounds the variable stays as it was, but one that had no value is taken to get one.
            if evaluator.lookup(name).is_none() {
                evaluator.set(name, Value::Text(any));
            }
            evaluator.repeat(|evaluator| round(evaluator, any));
        });
        self.is_matched_round = outer;
    }

    /// The words with each glob replaced by its matches, if those are few and known.
    fn glob_matches(&self, words: &[Word<'a>]) -> Option<Vec<&'a str>> {
        let (disk, cwd) = (self.disk, self.frame.cwd);
        let is_listable = |word: &Word<'_>| {
            hole::is_known(word.text)
                && word.unsplit.is_none()
                && word.is_loose == word.glob.is_some()
        };
        if self.site.remote
            || self.has_unseen_changes
            || !hole::is_known(cwd)
            || !words.iter().all(is_listable)
        {
            return None;
        }
        let mut values = Vec::new();
        for word in words {
            let Some(pattern) = word.glob else {
                values.push(word.text);
                continue;
            };
            // Listing more than one folder is left until something depends on it.
            let wild = pattern.split('/').filter(|part| glob::has_wildcard(part)).count();
            let mut members = Vec::new();
            if wild > 1
                || pattern.contains("**")
                || disk.glob(cwd, pattern, self.frame.shopt.dotglob, &mut members).is_err()
                || values.len() + members.len() > MAX_ROUNDS
            {
                return None;
            }
            let before = values.len();
            for member in members {
                let real = || disk.real(path::join(cwd, member.text, self.arena), false).ok();
                if member.extent != Extent::Itself {
                    // Emptying a folder elsewhere is more than the loss of each thing in it.
                    real().filter(|&real| {
                        disk.place(real) == Place::Project && disk.home() != Some(real)
                    })?;
                } else if disk.is_untouched() && !glob::has_wildcard(member.text) {
                    values.push(member.text);
                } else {
                    values.push(disk.kind(real()?).ok()?.map(|_| member.text)?);
                }
            }
            // Bash sorts them, and passes on a pattern that matches nothing.
            values.get_mut(before..).filter(|found| !found.is_empty())?.sort_unstable();
        }
        Some(values)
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
        let was_repeating = std::mem::replace(&mut self.is_repeating, true);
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
                self.print(choices.either("", output));
                break;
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
        self.is_repeating = was_repeating;
    }
}
