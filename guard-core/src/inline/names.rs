//! Variables, their scopes, and the imports and patterns that bind them.
//!
//! No condition is ever decided. When a block ends, a variable that it changed has
//! either its old value or its new one.

use foldhash::HashMap;

use super::machine::Machine;
use super::token::{Bracket, Kind, Token};
use super::value::{UNKNOWN, Value};
use crate::hole;
use crate::rules::keywords::Role;

/// A name, and whether it has a sigil: `$unlink` does not hide `unlink`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key<'a>(pub &'a str, pub bool);

impl<'a> From<Token<'a>> for Key<'a> {
    fn from(token: Token<'a>) -> Self {
        Self(token.text, token.kind == Kind::Variable)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    /// It lasts until its block ends.
    Local,
    Certain,
    /// It may not happen, so the old value stays possible.
    Possible,
}

struct Change<'a> {
    key: Key<'a>,
    old: Option<Value<'a>>,
    is_local: bool,
}

#[derive(Default)]
pub(super) struct Names<'a> {
    values: HashMap<Key<'a>, Value<'a>>,
    changes: Vec<Change<'a>>,
    /// Modules of which every name was imported.
    pub opened: Vec<&'a str>,
    /// A function is being read once for all its calls, so no variable's text can be trusted.
    pub blind: bool,
    /// A block has changed a variable that was there before it.
    pub changed: bool,
}

impl<'a> Names<'a> {
    pub fn get(&self, key: Key<'a>) -> Option<Value<'a>> {
        let is_code = |value| matches!(value, Value::Name(_) | Value::Function(_));
        self.values
            .get(&key)
            .map(|&value| if self.blind && !is_code(value) { UNKNOWN } else { value })
    }
}

impl<'a> Machine<'_, 'a> {
    pub fn set(&mut self, key: Key<'a>, value: Value<'a>, binding: Binding) {
        // Counters change in ways that are not followed.
        let mut value =
            if let Value::Number(_) = value { Value::Number(hole::NAME) } else { value };
        if binding == Binding::Possible {
            value = self.either(self.names.get(key).into_iter().chain([value]));
        }
        let old = self.names.values.insert(key, value);
        self.names.changes.push(Change { key, old, is_local: binding == Binding::Local });
    }

    /// Notes that a variable's list was changed, so that `before` stays possible after this block.
    pub fn changed_in_place(&mut self, key: Key<'a>, before: Value<'a>) {
        self.names.changes.push(Change { key, old: Some(before), is_local: false });
    }

    /// The variable that a loop or a function sets when it names none.
    pub fn topic(&self) -> Option<Key<'a>> {
        let topic = &self.grammar.rules[self.grammar.language.topic];
        (!topic.is_empty()).then(|| Key(self.arena.alloc_str(topic), true))
    }

    /// Evaluates a block. In a `private` one, as in a function, new names do not outlive it.
    pub fn scoped(
        &mut self,
        private: bool,
        read: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let mark = self.names.changes.len();
        let result = self.deeper(read);
        let changes = self.names.changes.split_off(mark);
        self.spend(changes.len());
        // Only what a variable was before its first change matters.
        let mut seen = foldhash::HashSet::default();
        for change in changes.into_iter().filter(|change| seen.insert(change.key)) {
            let Change { key, old, is_local } = change;
            match old {
                Some(old) if is_local => self.names.values.insert(key, old),
                None if is_local || private => self.names.values.remove(&key),
                _ => {
                    let new = self.names.values.get(&key).copied();
                    let merged = self.either(old.into_iter().chain(new));
                    self.names.changed |= old.is_some_and(|old| old != merged);
                    self.names.changes.push(change);
                    self.names.values.insert(key, merged)
                }
            };
        }
        result
    }

    /// Binds all the tokens ahead, as a name or as several with commas between them.
    pub fn bind_all(&mut self, value: Value<'a>, binding: Binding) {
        if self.find(|token| token.kind == Kind::Comma) < self.end {
            self.bind_each(value, binding, false);
        } else {
            while self.eat(Role::Declare) || self.eat(Role::Filler) {}
            self.bind(value, binding);
        }
    }

    /// Binds the next name or bracketed pattern.
    pub fn bind(&mut self, value: Value<'a>, binding: Binding) {
        let target = self.peek();
        match target.kind {
            Kind::Open(bracket) => {
                self.inside(|machine| {
                    machine.deeper(|machine| {
                        machine.bind_each(value, binding, bracket == Bracket::Curly);
                        value
                    })
                });
            }
            Kind::Word | Kind::Variable => {
                let wraps = target.is(Role::Spread) && !matches!(value, Value::List(_));
                let value = if wraps { self.list([value]) } else { value };
                self.set(target.into(), value, binding);
                self.at += 1;
            }
            _ => {}
        }
    }

    /// Binds a list of patterns to the elements of `value`, or `by_name` to its members.
    pub fn bind_each(&mut self, value: Value<'a>, binding: Binding, by_name: bool) {
        let mut position = 0;
        while !self.is_done() {
            let end = self.find(|token| token.kind == Kind::Comma);
            self.up_to(end, |machine| machine.bind_one(value, position, binding, by_name));
            self.at += 1;
            position += 1;
        }
    }

    fn bind_one(&mut self, whole: Value<'a>, position: usize, binding: Binding, by_name: bool) {
        self.at = self
            .find(|token| token.kind != Kind::End && !token.is_any(&[Role::Declare, Role::Filler]));
        // A type may stand before the name.
        if self.peek().kind == Kind::Word && self.peek_second().kind == Kind::Variable {
            self.at += 1;
        }
        let takes_rest = self.peek().is(Role::Spread);
        self.at += usize::from(takes_rest && self.peek().kind == Kind::Symbol);
        let target = self.peek();
        let number = Value::Number(self.arena.alloc_str(&position.to_string()));
        let mut value = match whole {
            _ if by_name => {
                if self.peek_second().is(Role::Key) {
                    self.at += 2;
                }
                self.member(whole, target.text)
            }
            Value::List(list) if takes_rest => {
                let items = self.items_of(list);
                self.list(items.into_iter().skip(position))
            }
            Value::List(list) => match self.field(list, target.text).filter(|_| target.is_name()) {
                Some(named) => named,
                None => {
                    let item = self.lists[list].get(position).filter(|item| item.key.is_empty());
                    item.map_or(Value::Nothing, |item| item.value)
                }
            },
            _ => self.index(whole, number),
        };
        let default = self.find(|token| token.is(Role::Assign));
        if default < self.end {
            let default = self.within(default + 1..self.end, Self::expressions);
            if value == Value::Nothing || value == UNKNOWN {
                value = self.either([value, default]);
            }
        }
        self.bind(value, binding);
    }

    /// `import a.b as c`, `from m import a as b` and `import a, { b as c } from "m"`.
    pub fn import(&mut self) {
        let from = self.find(|token| token.is(Role::From));
        if from == self.end {
            self.at += 1;
            return self.import_names(None, true);
        }
        let leads = from == self.at;
        let (name, names) = if leads {
            let import = self.find(|token| token.is(Role::Import));
            (from + 1..import, import + 1..self.end)
        } else {
            (from + 1..from + 2, self.at + 1..from)
        };
        let name = self.within(name, Self::dotted_name);
        let module = self.named(name);
        self.within(names, |machine| machine.import_names(Some(module), !leads));
    }

    /// With `whole`, a plain name stands for the module itself and not for one of its members.
    fn import_names(&mut self, module: Option<Value<'a>>, mut whole: bool) {
        while !self.is_done() {
            let token = self.peek();
            if !token.is_name() && !token.is_symbol("*") {
                whole &= !token.opens(Bracket::Curly);
                self.at += 1;
                continue;
            }
            let end = self.find(|next| {
                next.is(Role::As) || matches!(next.kind, Kind::Comma | Kind::End | Kind::Close(_))
            });
            let name = self.up_to(end.max(self.at + 1), Self::dotted_name);
            let value = match module {
                None => self.named(name),
                Some(module) if whole || name == "*" => module,
                Some(module) => self.member(module, name),
            };
            if self.eat(Role::As) {
                self.bind(value, Binding::Certain);
            } else if let ("*", Value::Name(module)) = (name, value) {
                self.names.opened.push(module);
            } else if name == token.text {
                self.set(token.into(), value, Binding::Certain);
            }
        }
    }

    fn dotted_name(&mut self) -> &'a str {
        let parts = self.tokens.get(self.at..self.end).unwrap_or_default();
        let parts: Vec<_> = parts.iter().map(|token| token.text).collect();
        crate::text::concat(&parts, self.arena)
    }
}
