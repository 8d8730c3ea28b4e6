//! `$name` and every form of `${…}`.

use super::Evaluator;
use super::expand::{Piece, Pieces};
use super::patterns::{replace, trim};
use super::variables::{Value, Values};
use crate::choice::Choice;
use crate::shell::ast::{self, Operation, Parameter};
use crate::{glob, hole, text};

/// Trimming and replacing try every cut of a value, so a longer one becomes unknown.
const MAX_EDITED: usize = 1024;
/// A count looks among this many words for one that stands for a list.
const MAX_SEARCHED: usize = 1024;

/// What a parameter holds before its operation.
#[derive(Clone, Copy)]
enum Held<'a> {
    Unset,
    /// It is up to the environment.
    Unknown,
    One(&'a str),
    /// `$@` or `${a[@]}`; with `joined`, `$*` or `${a[*]}`.
    Many {
        values: Values<'a>,
        joined: bool,
    },
}

impl<'a> Evaluator<'a> {
    pub(super) fn parameter(
        &mut self,
        parameter: &'a Parameter<'a>,
        quoted: bool,
        into: &mut Pieces<'a>,
    ) {
        let held = self.nested(Held::Unknown, |evaluator| {
            let held = evaluator.held(parameter);
            evaluator.operate(parameter, held, quoted, into)
        });
        match held {
            Held::Unset => into.push(Piece::of("", quoted)),
            Held::Unknown => {
                let is_list = parameter.name == "@"
                    || parameter.index.is_some_and(|index| index.bare() == Some("@"));
                into.extend(is_list.then_some(Piece::Loose));
                into.push(Piece::of(hole::ANY, quoted));
            }
            Held::One(value) => into.push(Piece::of(value, quoted)),
            Held::Many { values, joined } if self.spend_steps(values.texts.len()) => {
                let separator = match self.separators() {
                    _ if !joined => " ",
                    Some(all) => &all[..all.ceil_char_boundary(1)],
                    None => hole::ANY,
                };
                let is_one_word = joined && quoted;
                into.extend(is_one_word.then_some(Piece::Quoted("")));
                for (position, &text) in values.texts.iter().enumerate() {
                    let gap =
                        if is_one_word { Piece::Quoted(separator) } else { Piece::Gap(separator) };
                    into.extend((position > 0).then_some(gap));
                    into.extend(
                        (position == values.settled && !is_one_word).then_some(Piece::Loose),
                    );
                    let may_be_missing = position >= values.settled
                        && !joined
                        && self.optional_option(text).is_some();
                    into.push(Piece::of(text, quoted && !may_be_missing));
                }
            }
            Held::Many { .. } => {}
        }
    }

    fn held(&mut self, parameter: &Parameter<'a>) -> Held<'a> {
        let index = parameter.index.map(|index| self.subscript(&index));
        let held = self.held_by(parameter.name, index);
        match held {
            _ if !parameter.indirect => held,
            Held::One(name) if hole::is_known(name) && !name.contains('[') => {
                self.held_by(name, None)
            }
            Held::Many { joined, .. } => {
                Held::Many { values: Values::new(&[hole::NAME], false), joined }
            }
            _ => Held::Unknown,
        }
    }

    fn held_by(&mut self, name: &'a str, index: Option<&'a str>) -> Held<'a> {
        match (name, name.parse::<u32>(), self.frame.arguments) {
            (_, Ok(0), _) => return Held::One(self.frame.name),
            ("#", _, all) => return Held::One(all.map_or(hole::NAME, |all| self.count(all))),
            ("@" | "*", _, Some(values)) => return Held::Many { values, joined: name == "*" },
            ("@" | "*", _, None) => return Held::Unknown,
            (_, Ok(_), None) => return Held::One(hole::ANY),
            (_, Ok(number), Some(all)) => return self.positional(all, number as usize - 1),
            _ => {}
        }
        let values = match self.lookup(name) {
            None => return Held::Unknown,
            Some(Value::Text(text)) if matches!(index, None | Some("0")) => return Held::One(text),
            Some(other) => self.elements(other),
        };
        let index = match index.unwrap_or("0") {
            all @ ("@" | "*") => return Held::Many { values, joined: all == "*" },
            index => index.parse::<isize>().ok().filter(|_| values.is_exact()),
        };
        match index.map(|index| if index < 0 { index + values.texts.len() as isize } else { index })
        {
            Some(at) => values.texts.get(at as usize).map_or(Held::Unset, |text| Held::One(text)),
            None => self.any_of(values.texts),
        }
    }

    fn positional(&mut self, all: Values<'a>, at: usize) -> Held<'a> {
        if at < all.settled {
            return Held::One(all.texts[at]);
        }
        // What `$(find …)` gives is one choice, though it may be many words.
        let is_list =
            |text: &&'a str| matches!(self.disk.choices.only(text), Some(Choice::Found(_)));
        let from =
            all.settled - usize::from(all.is_exact() && all.texts.last().is_some_and(is_list));
        match self.any_of(&all.texts[from..]) {
            _ if from == all.texts.len() => Held::Unset,
            // A glob gives at least one word.
            Held::One(any)
                if at > from
                    || !matches!(
                        self.disk.choices.only(all.texts[from]),
                        Some(Choice::Glob { .. })
                    ) =>
            {
                Held::One(self.disk.choices.either(any, ""))
            }
            other => other,
        }
    }

    fn any_of(&mut self, texts: &[&'a str]) -> Held<'a> {
        if self.spend_steps(texts.len() / 8) {
            Held::One(self.disk.choices.one_of(texts))
        } else {
            Held::Unknown
        }
    }

    fn count(&self, values: Values<'a>) -> &'a str {
        let is_list = |text: &&'a str| self.disk.choices.is_list(text);
        if values.is_exact() && !values.texts.iter().take(MAX_SEARCHED).any(is_list) {
            self.arena.alloc_str(&values.texts.len().to_string())
        } else {
            hole::NAME
        }
    }

    fn operate(
        &mut self,
        parameter: &Parameter<'a>,
        held: Held<'a>,
        quoted: bool,
        into: &mut Pieces<'a>,
    ) -> Held<'a> {
        let arena = self.arena;
        match parameter.operation {
            Operation::None => held,
            Operation::Require(message) => {
                self.expand_text(&message);
                held
            }
            Operation::Length => Held::One(match held {
                Held::Many { values, .. } => self.count(values),
                _ => hole::NAME,
            }),
            Operation::Default { word, or_empty, assign } => {
                let value = match self.is_set(held, or_empty) {
                    Some(true) => return held,
                    Some(false) if !assign => return self.splice(&word, quoted, into),
                    Some(false) => self.expand_text(&word),
                    None => {
                        let default = self.possible_word(&word, quoted || assign);
                        self.disk.choices.either(self.when_set(held, or_empty), default)
                    }
                };
                if assign {
                    self.assign_text(parameter.name, value);
                }
                Held::One(value)
            }
            Operation::Alternative { word, or_empty } => match self.is_set(held, or_empty) {
                Some(true) => self.splice(&word, quoted, into),
                Some(false) => Held::Unset,
                None => {
                    let alternative = self.possible_word(&word, quoted);
                    Held::One(self.disk.choices.either(alternative, ""))
                }
            },
            Operation::Trim { pattern, suffix, longest } => {
                let pattern = self.expand_pattern(&pattern);
                self.edit(held, &[pattern], move |value| trim(value, pattern, suffix, longest))
            }
            Operation::Replace { pattern, with, all } => {
                let (pattern, with) = (self.expand_pattern(&pattern), self.expand_text(&with));
                let with = if with.contains('&') { hole::ANY } else { with };
                self.edit(held, &[pattern, with], move |value| {
                    arena.alloc_str(&replace(value, pattern, with, all))
                })
            }
            Operation::Case { upper, all } => self.edit(held, &[], move |value| {
                let (head, tail) =
                    value.split_at(if all { value.len() } else { value.ceil_char_boundary(1) });
                text::concat(
                    &[&if upper { head.to_uppercase() } else { head.to_lowercase() }, tail],
                    arena,
                )
            }),
            Operation::Slice { offset, length } => {
                let offset = self.arithmetic(&offset);
                let length = length.map_or(Some(i64::MAX), |length| self.arithmetic(&length));
                self.slice(held, offset.zip(length), parameter.index.is_none())
            }
            Operation::Other(rest) => {
                self.expand_text(&rest);
                Held::Unknown
            }
        }
    }

    fn is_set(&mut self, held: Held<'a>, or_empty: bool) -> Option<bool> {
        let choices = &self.disk.choices;
        let has_text = |value: &'a str| match choices.only(value) {
            Some(choice) => matches!(choice, Choice::Glob { .. } | Choice::Found(_)),
            None => value.contains(hole::NAME) || hole::shown(value).contains(|next| next != '…'),
        };
        match held {
            Held::Unset | Held::Many { values: Values { texts: [], .. }, .. } => Some(false),
            // The default in a script is what its author expects; the agent's own command sets what it overrides.
            Held::Unknown if self.site.script.is_some() => {
                self.has_guessed = true;
                Some(false)
            }
            Held::Unknown => None,
            Held::One("") | Held::Many { values: Values { texts: [""], .. }, .. } => {
                Some(!or_empty)
            }
            Held::One(value) if !value.starts_with(|first: char| first < ' ') => Some(true),
            Held::One(value) => {
                choices.alternatives(value).into_iter().all(has_text).then_some(true)
            }
            Held::Many { values, .. } => (values.settled > 0).then_some(true),
        }
    }

    /// What a parameter may be where its default is not used.
    fn when_set(&self, held: Held<'a>, or_empty: bool) -> &'a str {
        let choices = &self.disk.choices;
        match held {
            Held::One(value) => {
                let mut all = choices.alternatives(value);
                all.retain(|one| !or_empty || !one.is_empty());
                choices.one_of(&all)
            }
            Held::Many { values: Values { texts: [only], .. }, .. } => only,
            _ => hole::ANY,
        }
    }

    /// The word of `${x:-word}` as one alternative of a choice, in which its own quoting is lost.
    fn possible_word(&mut self, word: &ast::Word<'a>, is_whole: bool) -> &'a str {
        let pieces = self.pieces(word.parts);
        let (text, separators) = (self.joined(&pieces), self.separators().unwrap_or_default());
        let needs_quotes = |text: &str| {
            text.is_empty()
                || text.contains(|next| separators.contains(next))
                || glob::has_wildcard(text)
        };
        let is_protected = |piece: &Piece<'a>| match *piece {
            Piece::Quoted(quoted) => {
                !is_whole && self.disk.choices.alternatives(quoted).into_iter().any(needs_quotes)
            }
            Piece::Gap(_) | Piece::Loose => true,
            _ => false,
        };
        if pieces.iter().any(is_protected) {
            self.disk.choices.either(text, hole::ANY)
        } else {
            text
        }
    }

    /// Puts the word of `${x:-word}` in the parameter's place, with its own quoting.
    fn splice(&mut self, word: &ast::Word<'a>, quoted: bool, into: &mut Pieces<'a>) -> Held<'a> {
        into.extend(self.pieces(word.parts).into_iter().map(|piece| match piece {
            Piece::Bare(text) | Piece::Expanded(text) => Piece::of(text, quoted),
            other => other,
        }));
        Held::Unset
    }

    /// Applies a string operation whose `operands` must be known.
    fn edit(
        &mut self,
        held: Held<'a>,
        operands: &[&str],
        edit: impl Fn(&'a str) -> &'a str + Copy + 'a,
    ) -> Held<'a> {
        let is_extended = operands.first().is_some_and(|pattern| glob::is_extended(pattern));
        if is_extended
            || operands.iter().any(|operand| !hole::is_known(operand) || operand.len() > MAX_EDITED)
        {
            return Held::Unknown;
        }
        let checked = move |value: &'a str| {
            if hole::is_known(value) && value.len() <= MAX_EDITED { edit(value) } else { hole::ANY }
        };
        let (choices, operand_bytes) =
            (&self.disk.choices, operands.iter().map(|one| one.len()).sum::<usize>());
        let cost = |value: &str| {
            let length = value.len().min(MAX_EDITED);
            length * (length / 16 * (1 + operand_bytes / 8) + operand_bytes)
        };
        let mut apply = |value: &'a str| {
            let cost = if hole::is_known(value) {
                cost(value)
            } else {
                choices.alternatives(value).into_iter().map(cost).sum()
            };
            if self.spend_bytes(cost) { choices.map(value, checked) } else { hole::ANY }
        };
        match held {
            Held::One(value) => Held::One(apply(value)),
            Held::Many { values, joined } => {
                let edited: Vec<_> = values.texts.iter().map(|value| apply(value)).collect();
                Held::Many { values: Values { texts: self.keep(edited), ..values }, joined }
            }
            other => other,
        }
    }

    fn slice(
        &mut self,
        held: Held<'a>,
        bounds: Option<(i64, i64)>,
        is_positional: bool,
    ) -> Held<'a> {
        let range = |count: usize, offset: i64, length: i64| {
            let count = count as i64;
            let start = if offset < -count {
                count
            } else if offset < 0 {
                count + offset
            } else {
                offset.min(count)
            };
            let end = if length < 0 { count + length } else { start.saturating_add(length) };
            start as usize..end.clamp(start, count) as usize
        };
        match (held, bounds) {
            (Held::Many { .. }, Some((0, _))) if is_positional => Held::Unknown,
            (Held::Many { values: all, joined }, bounds) => {
                let from_zero =
                    |(offset, length)| (offset - i64::from(is_positional && offset > 0), length);
                let values = match bounds.map(from_zero) {
                    Some((offset, length)) if all.is_exact() => {
                        Values::new(&all.texts[range(all.settled, offset, length)], true)
                    }
                    Some((offset @ 0.., length)) => {
                        let skipped = all.settled.min(offset as usize);
                        let settled = if length == i64::MAX { all.settled - skipped } else { 0 };
                        Values { texts: &all.texts[skipped..], settled }
                    }
                    _ => Values::new(all.texts, false),
                };
                Held::Many { values, joined }
            }
            (_, Some((offset, length))) => self.edit(held, &[], move |value| {
                if value.is_ascii() {
                    &value[range(value.len(), offset, length)]
                } else {
                    hole::ANY
                }
            }),
            _ => Held::Unknown,
        }
    }
}
