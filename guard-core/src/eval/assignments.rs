//! Assignments, `declare` and its kin, and `unset`.

use std::cell::OnceCell;

use super::Evaluator;
use super::variables::{Hidden, Key, Slot, Value, Values};
use crate::analysis::Word;
use crate::shell::ast::{self, Assignment, Part};
use crate::{hole, text};

/// In a longer array, an assignment to one element adds to the set of them instead of copying them all.
const MAX_REPLACED: usize = 64;

/// One `+=`. Copying the whole value for each would make a run of them quadratic.
pub(super) struct Growth<'a> {
    earlier: Value<'a>,
    more: Value<'a>,
    whole: OnceCell<Value<'a>>,
}

impl<'a> Evaluator<'a> {
    /// A value with all that has been added to it.
    pub(super) fn whole(&self, value: Value<'a>) -> Value<'a> {
        let Value::Growing(growth) = value else { return value };
        *growth.whole.get_or_init(|| {
            let (mut parts, mut rest) = (vec![growth.more], growth.earlier);
            while let Value::Growing(earlier) = rest {
                rest = earlier.whole.get().copied().unwrap_or_else(|| {
                    parts.push(earlier.more);
                    earlier.earlier
                });
            }
            parts.push(rest);
            let parts: Vec<_> = parts.into_iter().rev().map(|part| self.elements(part)).collect();
            let elements = self.keep(parts.iter().flat_map(|part| part.texts).copied());
            let (whole, bytes) = if let Value::Text(_) = growth.more {
                let text = text::concat(elements, self.arena);
                (Value::Text(text), text.len())
            } else {
                let ordered = parts.iter().all(|part| part.is_exact());
                (Value::Array { elements, ordered }, size_of_val(elements))
            };
            self.bytes_left.set(self.bytes_left.get().saturating_sub(bytes));
            whole
        })
    }

    /// The values of words that are stored or looped over, and whether they are exactly these, in this order.
    pub(super) fn list_of(&mut self, words: &[Word<'a>]) -> (&'a [&'a str], bool) {
        let mut is_exact = true;
        let values = self.arena.alloc_slice_fill_iter(words.iter().map(|word| {
            let word = self.gathered(*word);
            is_exact &= !word.is_loose && word.unsplit.is_none();
            self.value_of(word)
        }));
        (values, is_exact)
    }

    /// Words as `$1` and so on.
    pub(super) fn positionals(&self, words: &[Word<'a>]) -> Values<'a> {
        Values {
            texts: self.keep(words.iter().map(|word| self.value_of(*word))),
            settled: words.iter().take_while(|word| !word.is_loose).count(),
        }
    }

    /// The value of `name=word`. An array on the right is expanded like arguments.
    pub(super) fn assigned_value(&mut self, word: &ast::Word<'a>) -> Value<'a> {
        let [Part::Array(elements)] = word.parts else {
            return Value::Text(self.expand_text(word));
        };
        let without_key = |word: &Word<'a>| match word.text.split_once("]=") {
            Some((_, value)) if word.written.starts_with('[') => {
                Word { is_loose: true, ..Word::plain(value) }
            }
            _ => *word,
        };
        let words = self.expand_words(elements);
        let (elements, ordered) = self.list_of(self.keep(words.iter().map(without_key)));
        Value::Array { elements, ordered }
    }

    pub(super) fn assign(&mut self, assignment: &Assignment<'a>) {
        let value = self.assigned_value(&assignment.value);
        let index = assignment.index.map(|index| self.subscript(&index));
        self.store(assignment.name, value, assignment.append, index);
    }

    /// Assigns to `name` or `name[index]`, as an argument spells it.
    pub(super) fn assign_text(&mut self, target: &'a str, text: &'a str) {
        let (name, index) = subscripted(target);
        self.store(name, Value::Text(text), false, index);
    }

    /// `name=value` or `name+=value` before a command.
    pub(super) fn assign_for_command(&mut self, assignment: &Assignment<'a>) {
        let value = self.assigned_value(&assignment.value);
        let before = if assignment.append { self.text_of(assignment.name) } else { "" };
        let value = self.as_text(value);
        let value = if before.is_empty() { value } else { self.concat(&[before, value]) };
        self.set_for_command(assignment.name, value);
    }

    fn store(&mut self, name: &'a str, value: Value<'a>, appends: bool, index: Option<&'a str>) {
        let stored = self.variables.visible(Key::Variable(self.referent(name)));
        let is_array = |value| match value {
            Value::Growing(growth) => matches!(growth.more, Value::Array { .. }),
            other => matches!(other, Value::Array { .. }),
        };
        let value = match value {
            Value::Text(text) if index.is_some() || stored.is_some_and(is_array) => {
                self.with_element(name, index.unwrap_or("0"), text, appends)
            }
            _ if !appends => value,
            more => {
                let earlier = match (stored, more) {
                    (Some(stored), _) if is_array(stored) == is_array(more) => stored,
                    (_, Value::Text(_)) => Value::Text(self.text_of(name)),
                    _ => self.lookup(name).unwrap_or(Value::Unset),
                };
                let added = self.elements(more).texts;
                self.spend_bytes(added.iter().map(|text| text.len() + 1).sum());
                Value::Growing(self.arena.alloc(Growth { earlier, more, whole: OnceCell::new() }))
            }
        };
        self.set(name, value);
    }

    /// The array `name` with one element assigned. If we cannot tell which, the old ones all stay.
    fn with_element(
        &mut self,
        name: &'a str,
        index: &str,
        text: &'a str,
        appends: bool,
    ) -> Value<'a> {
        let stored =
            self.variables.visible(Key::Variable(self.referent(name))).unwrap_or(Value::Unset);
        if let Ok(at @ ..MAX_REPLACED) = index.parse::<usize>()
            && let old = self.elements(stored)
            && old.is_exact()
            && (at..=MAX_REPLACED).contains(&old.texts.len())
        {
            let before = old.texts.get(at).filter(|_| appends).unwrap_or(&"");
            let element = self.concat(&[before, text]);
            let after = old.texts.get(at + 1..).unwrap_or_default();
            let elements =
                self.keep(old.texts[..at].iter().chain([&element]).chain(after).copied());
            return Value::Array { elements, ordered: true };
        }
        let earlier = match stored {
            Value::Growing(Growth { more: Value::Text(_), .. }) => self.whole(stored),
            other => other,
        };
        let more = Value::Array {
            elements: self.keep([if appends { hole::ANY } else { text }]),
            ordered: false,
        };
        Value::Growing(self.arena.alloc(Growth { earlier, more, whole: OnceCell::new() }))
    }

    /// `declare` and its kin. `arrays` holds the values of the arguments that were written `name=(…)`.
    pub(super) fn declare(
        &mut self,
        builtin: &str,
        arguments: &[Word<'a>],
        arrays: &[(&'a str, Value<'a>)],
    ) {
        let has = |letter| {
            arguments
                .iter()
                .take_while(|word| word.text.starts_with('-'))
                .any(|word| word.text.contains(letter))
        };
        let (exports, is_reference) = (
            (builtin == "export") != (builtin == "export" && has('n')) || has('x'),
            builtin != "export" && has('n'),
        );
        let is_local = self.in_function && !matches!(builtin, "export" | "readonly") && !has('g');
        let (is_function, is_converted, only_prints) =
            (has('f'), has('i') || has('l') || has('u'), has('p'));
        let plain = arguments.iter().filter(|word| !word.text.starts_with(['-', '+'])).map(
            |word| match word.text.split_once('=') {
                Some((name, text)) => (
                    name,
                    Some(if is_reference {
                        Value::Reference(text)
                    } else {
                        Value::Text(if is_converted { hole::ANY } else { text })
                    }),
                ),
                None => (word.text, None),
            },
        );
        for (written, value) in plain
            .chain(arrays.iter().map(|&(name, value)| (name, Some(value))))
            .filter(|_| !only_prints)
        {
            let (name, index) = subscripted(written.trim_end_matches('+'));
            // `export $(cat .env)` sets names that we do not know, but not those that the command itself chose.
            if !hole::is_known(name) {
                self.has_guessed = true;
                continue;
            }
            let key = if is_function { Key::Function(name) } else { Key::Variable(name) };
            if is_local && !is_function {
                self.make_local(name);
            }
            match value {
                Some(value @ Value::Reference(_)) => self.define(key, value, false),
                Some(value) => self.store(name, value, written.ends_with('+'), index),
                None => {}
            }
            if let Some(slot) = self.variables.slot(key).filter(|_| exports || builtin == "export")
            {
                self.variables.put(key, Some(Slot { exported: exports, ..slot }));
                self.let_outlast(key);
            }
        }
    }

    fn make_local(&mut self, name: &'a str) {
        let key = Key::Variable(name);
        // A plain `local x` keeps the value after `x=a f`, or if `x` is local already.
        let kept = self.find_hidden(key, |_| true).and(self.variables.slot(key));
        self.variables.hide(name, true);
        self.define(key, Value::Unset, false);
        if kept.is_some() {
            let (either, _) = self.either_slot(key, kept, self.variables.slot(key));
            self.variables.put(key, either);
        }
    }

    /// After `x=a f`, an `export x` in `f` makes its value outlast the call.
    fn let_outlast(&mut self, key: Key<'a>) {
        if let Some(at) = self.find_hidden(key, |hidden| !hidden.by_local) {
            let before = self.variables.hidden[at].slot;
            let anything = before.map(|slot| Slot { value: Value::Text(hole::ANY), ..slot });
            self.variables.hidden[at].slot = self.either_slot(key, before, anything).0;
        }
    }

    fn find_hidden(&mut self, key: Key<'a>, fits: fn(&Hidden<'a>) -> bool) -> Option<usize> {
        self.variables.slot(key)?;
        self.spend_steps(self.variables.hidden.len() / 16);
        self.variables.hidden.iter().position(|hidden| hidden.key == key && fits(hidden))
    }

    pub(super) fn unset(&mut self, name: &'a str) {
        match name.split_once('[').map(|(array, _)| (array, self.lookup(array))) {
            Some((array, Some(Value::Array { elements, .. }))) => {
                self.set(array, Value::Array { elements, ordered: false })
            }
            Some(_) => {}
            None => {
                self.set(name, Value::Unset);
                if let Some(Value::Function { bodies, .. }) =
                    self.variables.visible(Key::Function(name))
                {
                    self.define(
                        Key::Function(name),
                        Value::Function { bodies, is_sure: false },
                        false,
                    );
                }
            }
        }
    }
}

/// Splits `name[index]`.
fn subscripted(target: &str) -> (&str, Option<&str>) {
    match target.split_once('[') {
        Some((name, index)) => (name, Some(index.trim_end_matches(']'))),
        None => (target, None),
    }
}
