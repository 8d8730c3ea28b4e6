//! The values that code is evaluated to, and the lists that hold them.

use super::conditions::Test;
use super::machine::Machine;
use crate::hole;
use crate::rules::keywords::Habit;

/// The most values that one expression may have. Past it, the value is unknown.
pub(super) const MAX_CHOICES: usize = 256;
const FEW_CHOICES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value<'a> {
    /// `None`, `null`, `false`, or no value yet.
    Nothing,
    Text(&'a str),
    Number(&'a str),
    /// A path object, on which methods such as `replace` act on files.
    Path(&'a str),
    /// A dotted name that the code does not define, such as a module or one of its functions.
    Name(&'a str),
    Environment,
    /// A position in [`Machine::lists`]. Objects and dictionaries are lists with keys.
    List(usize),
    /// A position in [`Machine::functions`].
    Function(usize),
    /// Any one of these, none of which is itself a choice.
    Either(&'a [Value<'a>]),
    Test(&'a Test<'a>),
    /// The ending of this path's name, which only a condition can use.
    Extension(&'a Value<'a>),
}

pub(super) const UNKNOWN: Value<'static> = Value::Text(hole::ANY);

/// An entry of a list or an argument of a call. The key is empty if it has none.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item<'a> {
    pub key: &'a str,
    pub value: Value<'a>,
}

impl<'a> From<Value<'a>> for Item<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { key: "", value }
    }
}

impl<'a> Value<'a> {
    pub fn choices(&self) -> &[Self] {
        match self {
            Self::Either(choices) => choices,
            _ => std::slice::from_ref(self),
        }
    }

    /// The unknown value that is worked out from these. It remembers a download or a decoder.
    pub fn derived(sources: impl IntoIterator<Item = Self>) -> Self {
        let origin = |source: Self| match source.choices().first() {
            Some(Self::Text(text)) => {
                [hole::NETWORK, hole::DECODED].into_iter().find(|hole| text.starts_with(hole))
            }
            _ => None,
        };
        sources.into_iter().find_map(origin).map_or(UNKNOWN, Self::Text)
    }
}

impl<'a> Machine<'_, 'a> {
    pub fn either(&mut self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        let mut all = Vec::new();
        let most = if self.has_room() { MAX_CHOICES } else { FEW_CHOICES };
        for value in values {
            for &choice in value.choices() {
                self.spend(1 + all.len() / 16);
                if choice != Value::Nothing && !all.contains(&choice) {
                    all.push(choice);
                }
            }
            if all.len() > most {
                return UNKNOWN;
            }
        }
        match all[..] {
            [] => Value::Nothing,
            [only] => only,
            _ => Value::Either(self.arena.alloc_slice_copy(&all)),
        }
    }

    pub fn list(&mut self, values: impl IntoIterator<Item = impl Into<Item<'a>>>) -> Value<'a> {
        let items: Vec<_> = values.into_iter().map(Into::into).collect();
        self.spend(items.len());
        self.stored += items.len() + 1;
        self.lists.push(items);
        Value::List(self.lists.len() - 1)
    }

    pub fn items_of(&mut self, list: usize) -> Vec<Item<'a>> {
        if self.spend(self.lists[list].len()) { self.lists[list].clone() } else { Vec::new() }
    }

    /// What a loop over `value` goes through, in order. For text, that is its lines.
    pub fn elements(&mut self, value: Value<'a>) -> Vec<Value<'a>> {
        let mut elements = Vec::new();
        for &choice in value.choices() {
            match choice {
                Value::List(list) => {
                    for Item { key, value } in self.items_of(list) {
                        // A Python dictionary gives its keys. Elsewhere it depends on the loop.
                        elements.extend((!key.is_empty()).then_some(Value::Text(key)));
                        if key.is_empty() || !self.grammar.has(Habit::Indentation) {
                            elements.push(value);
                        }
                    }
                }
                Value::Text(text) if self.spend_on(text) => {
                    elements.extend(text.lines().map(Value::Text))
                }
                Value::Path(_) | Value::Number(_) => elements.push(choice),
                _ => elements.push(UNKNOWN),
            }
        }
        self.spend(elements.len());
        elements
    }

    /// Any one element. An empty list may have been filled in a way that was not followed.
    pub fn element(&mut self, value: Value<'a>) -> Value<'a> {
        let elements = self.elements(value);
        if elements.is_empty() { UNKNOWN } else { self.either(elements) }
    }

    /// `value[key]`.
    pub fn index(&mut self, value: Value<'a>, key: Value<'a>) -> Value<'a> {
        let mut found = Vec::new();
        for &choice in value.choices() {
            found.push(match (choice, key) {
                (Value::List(list), Value::Number(digits))
                    if hole::is_known(digits) && !self.reordered.contains(&list) =>
                {
                    let item = digits.parse().ok().and_then(|at: usize| self.lists[list].get(at));
                    item.map_or(UNKNOWN, |item| item.value)
                }
                (Value::List(list), Value::Text(key)) if hole::is_known(key) => {
                    self.field(list, key).unwrap_or(UNKNOWN)
                }
                (Value::List(list), _) if !self.lists[list].is_empty() => {
                    let items = self.items_of(list);
                    self.either(items.iter().map(|item| item.value))
                }
                (Value::Environment, _) => {
                    self.map_texts(key, |machine, name| machine.variable(name))
                }
                (Value::Name(_), Value::Text(name)) if hole::is_known(name) => {
                    self.member(choice, name)
                }
                _ => Value::derived([choice]),
            });
        }
        self.either(found)
    }

    /// Every value that a list has been given under `key`.
    pub fn field(&mut self, list: usize, key: &str) -> Option<Value<'a>> {
        let mut items = self.items_of(list);
        items.retain(|item| item.key == key);
        (!items.is_empty()).then(|| self.either(items.iter().map(|item| item.value)))
    }

    /// `value` without its first `start` elements.
    pub fn slice(&mut self, value: Value<'a>, start: Value<'a>) -> Value<'a> {
        let Value::List(list) = value else { return Value::derived([value]) };
        let items = self.items_of(list);
        let start = if let Value::Number(digits) = start { digits.parse().unwrap_or(0) } else { 0 };
        // One pattern stands for many files.
        self.list(items.iter().copied().skip(if items.len() > 1 { start } else { 0 }))
    }

    /// The plain values in `value` and in the lists inside it, leaving out options.
    pub fn flatten(&mut self, value: Value<'a>) -> Vec<Value<'a>> {
        let (mut flat, mut waiting) = (Vec::new(), vec![value]);
        while let Some(next) = waiting.pop().filter(|_| self.spend(1)) {
            match next {
                Value::List(list) => {
                    let items = self.items_of(list);
                    waiting.extend(
                        items
                            .iter()
                            .rev()
                            .filter(|item| item.key.is_empty())
                            .map(|item| item.value),
                    );
                }
                Value::Function(_) => {}
                _ => flat.push(next),
            }
        }
        flat
    }
}
