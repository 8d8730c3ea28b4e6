//! Variables, functions and aliases, with a trail of changes so that a branch can be undone.

use foldhash::{HashMap, HashSet};

use super::assignments::Growth;
use super::fields::BLANKS;
use super::{Evaluator, REMOTE_HOME};
use crate::analysis::Script;
use crate::choice::Choice;
use crate::hole;
use crate::shell::ast::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Key<'a> {
    Variable(&'a str),
    Function(&'a str),
    Alias(&'a str),
}

/// A function's body, with the text that its spans point into.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub command: &'a Command<'a>,
    pub source: &'a str,
    pub script: Option<&'a Script<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// Known not to be set. A variable with no slot may come from the environment.
    Unset,
    Text(&'a str),
    /// Unless `ordered`, only the set of elements is known, not their positions or number.
    Array {
        elements: &'a [&'a str],
        ordered: bool,
    },
    /// Text or an array that `+=` has added to. It is put together when it is read.
    Growing(&'a Growth<'a>),
    /// `declare -n`: reading and assigning go to the variable of this name.
    Reference(&'a str),
    /// Unless `is_sure`, the program of the same name may run instead.
    Function {
        bodies: &'a [Body<'a>],
        is_sure: bool,
    },
}

/// The positional parameters, or the elements of an array.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub texts: &'a [&'a str],
    /// This many are sure to be where they stand. Of the rest, only the set is known.
    pub settled: usize,
}

impl<'a> Values<'a> {
    pub fn new(texts: &'a [&'a str], ordered: bool) -> Self {
        Self { texts, settled: if ordered { texts.len() } else { 0 } }
    }

    pub fn is_exact(self) -> bool {
        self.settled == self.texts.len()
    }
}

/// Long lists that were made apart count as different, which keeps each comparison short.
impl PartialEq for Values<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.settled == other.settled
            && (std::ptr::eq(self.texts, other.texts)
                || self.texts.len() < 8 && self.texts == other.texts)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub value: Value<'a>,
    pub exported: bool,
    /// How many shells deep it was set.
    pub level: u32,
}

/// What a local, or an assignment before a command, hides until its scope ends.
#[derive(Clone, Copy)]
pub(super) struct Hidden<'a> {
    pub key: Key<'a>,
    pub slot: Option<Slot<'a>>,
    pub by_local: bool,
}

#[derive(Default)]
pub(super) struct Variables<'a> {
    slots: HashMap<Key<'a>, Slot<'a>>,
    /// Each change, with the slot as it was before.
    pub trail: Vec<(Key<'a>, Option<Slot<'a>>)>,
    pub hidden: Vec<Hidden<'a>>,
    pub level: u32,
    /// A function or an alias has been defined, so each command's name has to be looked up.
    has_commands: bool,
    /// Shells below this level are on another machine, whose environment does not come along.
    pub first_visible_level: u32,
}

impl<'a> Variables<'a> {
    pub fn slot(&self, key: Key<'a>) -> Option<Slot<'a>> {
        self.slots.get(&key).copied()
    }

    #[inline]
    pub fn visible(&self, key: Key<'a>) -> Option<Value<'a>> {
        if self.slots.is_empty() || !self.has_commands && !matches!(key, Key::Variable(_)) {
            return None;
        }
        self.slot(key).filter(|slot| self.sees(key, slot)).map(|slot| slot.value)
    }

    fn sees(&self, key: Key<'a>, slot: &Slot<'a>) -> bool {
        // A new shell takes neither `IFS` nor an array from the environment.
        let is_passed_on =
            || key != Key::Variable("IFS") && !matches!(slot.value, Value::Array { .. });
        slot.level == self.level
            || slot.exported && slot.level >= self.first_visible_level && is_passed_on()
    }

    pub fn put(&mut self, key: Key<'a>, slot: Option<Slot<'a>>) {
        let old = self.swap(key, slot);
        self.trail.push((key, old));
    }

    pub fn undo(&mut self, mark: usize) {
        while self.trail.len() > mark
            && let Some((key, old)) = self.trail.pop()
        {
            self.swap(key, old);
        }
    }

    /// Hides a variable until [`Self::end_scope`].
    pub fn hide(&mut self, name: &'a str, by_local: bool) {
        let key = Key::Variable(name);
        self.hidden.push(Hidden { key, slot: self.slot(key), by_local });
    }

    pub fn end_scope(&mut self, mark: usize) {
        while self.hidden.len() > mark
            && let Some(hidden) = self.hidden.pop()
        {
            self.put(hidden.key, hidden.slot);
        }
    }

    pub fn names(&self) -> Vec<&'a str> {
        self.slots
            .keys()
            .filter_map(|key| if let Key::Variable(name) = key { Some(*name) } else { None })
            .collect()
    }

    fn swap(&mut self, key: Key<'a>, slot: Option<Slot<'a>>) -> Option<Slot<'a>> {
        self.has_commands |= !matches!(key, Key::Variable(_));
        match slot {
            Some(slot) => self.slots.insert(key, slot),
            None => self.slots.remove(&key),
        }
    }
}

/// Each option that may be missing from an array doubles the commands to follow, so further ones count as there.
const MAX_OPTIONAL: usize = 4;

/// The variables whose value is a number or a plain word, whatever the machine.
const PLAIN_VARIABLES: [&str; 10] =
    ["$", "!", "?", "RANDOM", "SRANDOM", "BASHPID", "PPID", "UID", "EUID", "EPOCHSECONDS"];

impl<'a> Evaluator<'a> {
    /// The value of a variable, or `None` if it is up to an environment that we do not know.
    pub(super) fn lookup(&self, name: &'a str) -> Option<Value<'a>> {
        let (name, value) = self.dereferenced(name);
        value.map(|value| self.whole(value)).or_else(|| self.inherited(name))
    }

    pub(super) fn inherited(&self, name: &str) -> Option<Value<'a>> {
        Some(Value::Text(match name {
            "PWD" => self.frame.cwd,
            "OLDPWD" => self.frame.previous_cwd,
            "BASH_SOURCE" => self.frame.name,
            "IFS" => BLANKS,
            "HOME" if self.site.remote => REMOTE_HOME,
            _ if PLAIN_VARIABLES.contains(&name) => hole::NAME,
            _ if self.site.remote => return None,
            "USER" => self.disk.world.variable(name).unwrap_or(hole::NAME),
            "TMPDIR" => {
                return Some(self.disk.world.variable(name).map_or(Value::Unset, Value::Text));
            }
            "HOME" => self.disk.world.variable(name)?,
            _ => return None,
        }))
    }

    pub(super) fn referent(&self, name: &'a str) -> &'a str {
        self.dereferenced(name).0
    }

    /// The variable that `name` stands for, and what the command has given it.
    #[inline]
    fn dereferenced(&self, name: &'a str) -> (&'a str, Option<Value<'a>>) {
        match self.variables.visible(Key::Variable(name)) {
            Some(Value::Reference(target)) => {
                (target, self.variables.visible(Key::Variable(target)))
            }
            value => (name, value),
        }
    }

    /// A variable as `$name` gives it.
    pub(super) fn text_of(&self, name: &'a str) -> &'a str {
        self.lookup(name).map_or(hole::ANY, |value| self.as_text(value))
    }

    pub(super) fn as_text(&self, value: Value<'a>) -> &'a str {
        match value {
            Value::Unset => "",
            Value::Text(text) => text,
            Value::Array { elements, ordered: true } => {
                elements.first().copied().unwrap_or_default()
            }
            Value::Array { elements, .. } => self.disk.choices.one_of(elements),
            Value::Growing(_) => self.as_text(self.whole(value)),
            Value::Reference(_) | Value::Function { .. } => hole::ANY,
        }
    }

    pub(super) fn set(&mut self, name: &'a str, value: Value<'a>) {
        let name = self.referent(name);
        if !hole::is_known(name) {
            return self.forget_variables();
        }
        // These two go on changing by themselves.
        let is_running = matches!(name, "SECONDS" | "RANDOM");
        let value = if is_running { Value::Text(hole::NAME) } else { self.or_trapped(name, value) };
        let key = Key::Variable(name);
        let was_exported = self
            .variables
            .slot(key)
            .map_or(["HOME", "TMPDIR", "USER", "PATH"].contains(&name), |slot| slot.exported);
        let exported = (was_exported || self.frame.exports_all) && !matches!(value, Value::Unset);
        self.define(key, value, exported);
    }

    pub(super) fn define(&mut self, key: Key<'a>, value: Value<'a>, exported: bool) {
        self.variables.put(key, Some(Slot { value, exported, level: self.variables.level }));
    }

    /// Puts a variable in the environment of one command, until the scope ends.
    pub(super) fn set_for_command(&mut self, name: &'a str, value: &'a str) {
        self.variables.hide(name, false);
        self.define(Key::Variable(name), Value::Text(value), true);
    }

    /// After an assignment to a name that we do not know, any variable may have changed.
    pub(super) fn forget_variables(&mut self) {
        let names = self.variables.names();
        if self.spend_steps(names.len()) {
            names
                .into_iter()
                .for_each(|name| self.define(Key::Variable(name), Value::Text(hole::ANY), false));
        }
    }

    /// A slot that covers both, and whether it covers more than `first` did.
    pub(super) fn either_slot(
        &mut self,
        key: Key<'a>,
        first: Option<Slot<'a>>,
        second: Option<Slot<'a>>,
    ) -> (Option<Slot<'a>>, bool) {
        let [first, second] =
            [first, second].map(|slot| slot.filter(|slot| self.variables.sees(key, slot)));
        let Some(known) = first.or(second) else { return (None, false) };
        let value_of = |slot: Option<Slot<'a>>| match (slot, key) {
            (Some(slot), _) => self.whole(slot.value),
            (None, Key::Variable(name)) => self.inherited(name).unwrap_or(Value::Text(hole::ANY)),
            (None, _) => Value::Unset,
        };
        let (value, is_wider) = match (value_of(first), value_of(second)) {
            (Value::Unset, Value::Unset) => (Value::Unset, false),
            (
                Value::Function { bodies, is_sure },
                Value::Function { bodies: others, is_sure: other_is_sure },
            ) => {
                let new = others.iter().filter(|other| {
                    !bodies.iter().any(|body| std::ptr::eq(body.command, other.command))
                });
                let all = self.keep(bodies.iter().chain(new).copied());
                self.spend_steps(all.len());
                (Value::Function { bodies: all, is_sure: is_sure && other_is_sure }, false)
            }
            (Value::Function { bodies, .. }, _) | (_, Value::Function { bodies, .. }) => {
                (Value::Function { bodies, is_sure: false }, false)
            }
            (one @ Value::Array { .. }, other) | (one, other @ Value::Array { .. }) => {
                self.either_array(one, other)
            }
            (one, other) => {
                let may_be_unset =
                    [one, other].iter().any(|value| !matches!(value, Value::Text("")));
                let (one, other) = (self.as_text(one), self.as_text(other));
                let both = match self.disk.choices.either(one, other) {
                    // As a choice, it leaves open which way `${x-default}` goes.
                    "" if may_be_unset => self.disk.choices.add(Choice::OneOf(&["", ""])),
                    both => both,
                };
                (Value::Text(both), !self.disk.choices.covers(one, other))
            }
        };
        let exported = [first, second].into_iter().flatten().all(|slot| slot.exported);
        let level = second.map_or(known.level, |slot| slot.level.max(known.level));
        (Some(Slot { value, exported, level }), is_wider)
    }

    /// All the elements of both, in which an option that only one has may be missing.
    fn either_array(&mut self, first: Value<'a>, second: Value<'a>) -> (Value<'a>, bool) {
        let [one, other] = [first, second].map(|value| self.elements(value));
        if !self.spend_steps((one.texts.len() + other.texts.len()) / 4)
            || one.texts == other.texts && one.settled == other.settled
        {
            return (first, false);
        }
        let plain = |text: &&'a str| self.optional_option(text).unwrap_or(text);
        let [in_one, in_other] =
            [one, other].map(|all| all.texts.iter().map(plain).collect::<HashSet<_>>());
        let added = other.texts.iter().filter(|text| !in_one.contains(plain(text)));
        let mut all: Vec<_> = one.texts.iter().chain(added).copied().collect();
        let is_wider = all.len() > one.texts.len() || one.settled > 0;
        let optional = all.iter().filter(|text| self.optional_option(text).is_some()).count();
        let is_unsure = |text: &&mut &'a str| {
            text.starts_with('-')
                && !text.contains(|next| BLANKS.contains(next))
                && !(in_one.contains(**text) && in_other.contains(**text))
        };
        for text in all.iter_mut().filter(is_unsure).take(MAX_OPTIONAL.saturating_sub(optional)) {
            *text = self.disk.choices.one_of(&[text, ""]);
        }
        (Value::Array { elements: self.keep(all), ordered: false }, is_wider)
    }

    /// The option that an element of an array is, if it may also be missing.
    pub(super) fn optional_option(&self, element: &'a str) -> Option<&'a str> {
        match self.disk.choices.only(element) {
            Some(Choice::OneOf([option, ""])) if option.starts_with('-') => Some(option),
            _ => None,
        }
    }

    pub(super) fn elements(&self, value: Value<'a>) -> Values<'a> {
        match self.whole(value) {
            Value::Array { elements, ordered } => Values::new(elements, ordered),
            Value::Unset => Values::new(&[], true),
            other => Values::new(self.keep([self.as_text(other)]), true),
        }
    }
}

/// Whether a character may stand in the name of a variable.
pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
