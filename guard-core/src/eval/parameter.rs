//! `$name` and every form of `${…}`.

use super::Evaluator;
use super::expand::{Piece, Pieces};
use super::variables::Value;
use crate::choice::Choice;
use crate::shell::ast::{self, Operation, Parameter, Part};
use crate::{glob, hole, text};

/// Trimming and replacing try every cut of a value, so a longer one becomes unknown.
const MAX_EDITED: usize = 1024;

/// What a parameter holds before its operation.
#[derive(Clone, Copy)]
enum Held<'a> {
    Unset,
    /// It is up to the environment.
    Unknown,
    One(&'a str),
    /// `$@` or `${a[@]}`; with `joined`, `$*` or `${a[*]}`.
    Many {
        values: &'a [&'a str],
        ordered: bool,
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
            Held::Unknown => into.push(Piece::of(hole::ANY, quoted)),
            Held::One(value) => into.push(Piece::of(value, quoted)),
            Held::Many { values, joined, .. } if self.spend_steps(values.len()) => {
                let gap = if joined && quoted {
                    Piece::Quoted(self.text_of("IFS").get(..1).unwrap_or_default())
                } else {
                    Piece::Gap
                };
                into.extend(
                    values.iter().flat_map(|value| [gap, Piece::of(value, quoted)]).skip(1),
                );
            }
            Held::Many { .. } => {}
        }
    }

    fn held(&mut self, parameter: &Parameter<'a>) -> Held<'a> {
        let index = parameter.index.map(|index| self.expand_text(&index));
        let held = self.held_by(parameter.name, index);
        match held {
            _ if !parameter.indirect => held,
            Held::One(name) if hole::is_known(name) && !name.contains('[') => {
                self.held_by(name, None)
            }
            Held::Many { .. } => Held::One(hole::NAME),
            _ => Held::Unknown,
        }
    }

    fn held_by(&mut self, name: &'a str, index: Option<&'a str>) -> Held<'a> {
        let arguments = self.frame.arguments;
        match (name, name.parse::<usize>()) {
            (_, Ok(0)) => return Held::One(self.frame.name),
            (_, Ok(number)) => {
                return self.element(
                    arguments.unwrap_or(&[hole::ANY]),
                    true,
                    Some(number as i64 - 1),
                );
            }
            ("@" | "*", _) => {
                return arguments.map_or(Held::Unknown, |values| Held::Many {
                    values,
                    ordered: true,
                    joined: name == "*",
                });
            }
            ("#", _) => return Held::One(self.count(arguments.unwrap_or(&[hole::ANY]), true)),
            _ => {}
        }
        let (values, ordered) = match self.lookup(name) {
            None => return Held::Unknown,
            Some(Value::Array { elements, ordered }) => (elements, ordered),
            Some(Value::Unset) => (&[][..], true),
            Some(other) if matches!(index, None | Some("0")) => {
                return Held::One(self.as_text(other));
            }
            Some(other) => (self.keep([self.as_text(other)]), true),
        };
        match index {
            Some(all @ ("@" | "*")) => Held::Many { values, ordered, joined: all == "*" },
            _ => self.element(values, ordered, index.unwrap_or("0").parse().ok()),
        }
    }

    /// A value with a hole may have been split into any number of elements, so positions from there on are not known.
    fn element(&mut self, values: &'a [&'a str], ordered: bool, index: Option<i64>) -> Held<'a> {
        let at = index.and_then(|index| {
            usize::try_from(if index < 0 { index + values.len() as i64 } else { index }).ok()
        });
        match at.filter(|_| ordered).map(|at| values.get(at)) {
            Some(Some(value)) => Held::One(value),
            _ if !self.spend_steps(values.len() / 8) => Held::Unknown,
            Some(None) if values.iter().all(|value| hole::is_known(value)) => Held::Unset,
            _ => Held::One(self.disk.choices.one_of(values)),
        }
    }

    fn count(&mut self, values: &[&str], ordered: bool) -> &'a str {
        let is_known = ordered
            && self.spend_steps(values.len() / 8)
            && values.iter().all(|value| hole::is_known(value));
        if is_known { self.arena.alloc_str(&values.len().to_string()) } else { hole::NAME }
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
                Held::Many { values, ordered, .. } => self.count(values, ordered),
                _ => hole::NAME,
            }),
            Operation::Default { word, or_empty, assign } => {
                let value = match self.is_set(held, or_empty) {
                    Some(true) => return held,
                    Some(false) if !assign => return self.splice(&word, quoted, into),
                    Some(false) => self.expand_text(&word),
                    None => {
                        let default = self.expand_text(&word);
                        self.disk.choices.either(self.flatten(held), default)
                    }
                };
                if assign {
                    self.set(parameter.name, Value::Text(value));
                }
                Held::One(value)
            }
            Operation::Alternative { word, or_empty } => match self.is_set(held, or_empty) {
                Some(true) => self.splice(&word, quoted, into),
                Some(false) => Held::Unset,
                None => {
                    let alternative = self.expand_text(&word);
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
                let offset = self.arithmetic(&offset).parse::<i64>().ok();
                let length =
                    length.map_or(Some(i64::MAX), |length| self.arithmetic(&length).parse().ok());
                self.slice(held, offset.zip(length), parameter.index.is_none())
            }
            Operation::Other(rest) => {
                self.expand_text(&rest);
                Held::Unknown
            }
        }
    }

    fn is_set(&self, held: Held<'a>, or_empty: bool) -> Option<bool> {
        match held {
            Held::Unset | Held::Many { values: [], .. } => Some(false),
            // The default in a script is what its author expects; the agent's own command sets what it overrides.
            Held::Unknown if self.site.script.is_some() => Some(false),
            Held::Unknown => None,
            Held::One("") | Held::Many { values: [""], .. } => Some(!or_empty),
            Held::One(value) => match self.disk.choices.only(value) {
                Some(Choice::Glob { .. } | Choice::Found(_)) => Some(true),
                Some(_) => None,
                None => (value == hole::NAME || !value.bytes().all(hole::is_hole)).then_some(true),
            },
            Held::Many { .. } => Some(true),
        }
    }

    fn flatten(&self, held: Held<'a>) -> &'a str {
        match held {
            Held::One(value) => value,
            Held::Many { values, .. } => self.disk.choices.one_of(values),
            Held::Unset | Held::Unknown => hole::ANY,
        }
    }

    /// Puts the word of `${x:-word}` in the parameter's place, with its own quoting.
    fn splice(&mut self, word: &ast::Word<'a>, quoted: bool, into: &mut Pieces<'a>) -> Held<'a> {
        let keeps_tilde =
            quoted && matches!(word.parts.first(), Some(Part::Bare(text)) if text.starts_with('~'));
        let parts = if keeps_tilde {
            self.keep([Part::Quoted("")].into_iter().chain(word.parts.iter().copied()))
        } else {
            word.parts
        };
        into.extend(self.pieces(parts).into_iter().map(|piece| match piece {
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
        if operands.iter().any(|operand| !hole::is_known(operand) || operand.len() > MAX_EDITED) {
            return Held::Unknown;
        }
        let checked = move |value: &'a str| {
            if hole::is_known(value) && value.len() <= MAX_EDITED { edit(value) } else { hole::ANY }
        };
        let mut apply = |value: &'a str| {
            let cost = value.len().min(MAX_EDITED).pow(2) / 16;
            if self.spend_bytes(cost) { self.disk.choices.map(value, checked) } else { hole::ANY }
        };
        match held {
            Held::One(value) => Held::One(apply(value)),
            Held::Many { values, ordered, joined } => {
                let edited: Vec<_> = values.iter().map(|value| apply(value)).collect();
                Held::Many { values: self.keep(edited), ordered, joined }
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
            (Held::Many { values, ordered: true, joined }, Some((offset, length))) => {
                let offset = if is_positional && offset > 0 { offset - 1 } else { offset };
                Held::Many {
                    values: &values[range(values.len(), offset, length)],
                    ordered: true,
                    joined,
                }
            }
            (Held::Many { values, joined, .. }, _) => Held::Many { values, ordered: false, joined },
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

fn cuts(value: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    (0..=value.len()).filter(|&at| value.is_char_boundary(at)).map(|at| value.split_at(at))
}

fn trim<'v>(value: &'v str, pattern: &str, suffix: bool, longest: bool) -> &'v str {
    let kept = |(head, tail)| {
        if suffix {
            glob::matches(pattern, tail).then_some(head)
        } else {
            glob::matches(pattern, head).then_some(tail)
        }
    };
    let mut matches = cuts(value).filter_map(kept);
    if suffix == longest { matches.next() } else { matches.next_back() }.unwrap_or(value)
}

fn replace(value: &str, pattern: &str, with: &str, all: bool) -> String {
    if let Some(anchored) = pattern.strip_prefix(['#', '%']).filter(|_| !all) {
        let suffix = pattern.starts_with('%');
        return match trim(value, anchored, suffix, true) {
            kept if kept.len() == value.len() && !anchored.is_empty() => value.into(),
            kept if suffix => [kept, with].concat(),
            kept => [with, kept].concat(),
        };
    }
    if !glob::has_wildcard(pattern) && !pattern.is_empty() {
        return value.replacen(&glob::unescape(pattern), with, if all { usize::MAX } else { 1 });
    }
    if value.len() > MAX_EDITED / 8 {
        return hole::ANY.into();
    }
    let (mut replaced, mut rest) = (String::new(), value);
    while let Some(next) = rest.chars().next() {
        let after = trim(rest, pattern, false, true);
        if after.len() == rest.len() {
            replaced.push(next);
            rest = &rest[next.len_utf8()..];
            continue;
        }
        replaced.push_str(with);
        rest = after;
        if !all {
            break;
        }
    }
    replaced + rest
}
