//! Names, and the members, subscripts and calls that follow a value.
//!
//! A call is looked up by its owner: a module's dotted name, or the kind of value
//! that it is called on. That is what keeps `os.remove` apart from `list.remove`.

use super::grammar::ANY_OWNER;
use super::library::Call;
use super::machine::Machine;
use super::token::{Bracket, Kind};
use super::value::{Item, UNKNOWN, Value};
use crate::rules::keywords::{Habit, Role};
use crate::rules::model::Callable;
use crate::{hole, text};

/// No listed name is longer.
const MAX_NAME: usize = 96;
/// The owner of variables that have a sigil.
const SIGIL_OWNER: &str = "$";

fn owner_of(receiver: Value<'_>) -> &str {
    match receiver.choices()[0] {
        Value::Name(name) => name,
        Value::Path(_) => "<path>",
        Value::List(_) => "<list>",
        Value::Environment => "<environment>",
        Value::Text(hole::ANY) => "<unknown>",
        _ => "<text>",
    }
}

impl<'r, 'a> Machine<'r, 'a> {
    /// A value with all the members, subscripts and calls that follow it.
    pub fn chain(&mut self) -> Value<'a> {
        let (start, first) = (self.at, self.peek());
        if let Some(function) = self.function_literal() {
            return function;
        }
        let mut value = if first.is_name() { self.name() } else { self.atom() };
        let bare = self.grammar.has(Habit::BareCalls);
        let is_module = self.peek().is(Role::Member) && first.text.starts_with(char::is_uppercase);
        if first.kind == Kind::Word && bare && !is_module {
            let is_callable = match value {
                Value::Name(name) => self.free_callable(name).is_some(),
                _ => {
                    matches!(value, Value::Function(_))
                        && !self.token(start.saturating_sub(1)).is_symbol("&")
                }
            };
            if is_callable {
                let arguments = self.arguments();
                value = self.call_value(value, &arguments, start);
            }
        }
        while self.at > start {
            let token = self.peek();
            let is_subscript = token.opens(Bracket::Square) && !(bare && token.spaced)
                || token.opens(Bracket::Curly)
                    && !token.spaced
                    && self.topic().is_some()
                    && first.kind == Kind::Variable;
            value = if token.is(Role::Member) {
                self.at += 1;
                self.selection(value, start)
            } else if is_subscript {
                self.subscript(value)
            } else if token.opens(Bracket::Round)
                && !(self.grammar.has(Habit::Juxtaposition)
                    && token.spaced
                    && !matches!(value, Value::Name(name) if self.free_callable(name).is_some()))
            {
                let arguments = self.arguments();
                self.call_value(value, &arguments, start)
            } else if token.is_string() && first.is_string() {
                let next = self.atom();
                self.concat(&[value, next])
            } else if token.is_string() && !token.spaced && self.grammar.has(Habit::Methods) {
                let template = self.atom();
                self.call_value(value, &[template.into()], start)
            } else if token.is_symbol("!") && !token.spaced {
                self.at += 1;
                value
            } else {
                break;
            };
        }
        value
    }

    fn function_literal(&mut self) -> Option<Value<'a>> {
        let (start, first, second) = (self.at, self.peek(), self.peek_second());
        if first.is(Role::Function) {
            return Some(self.function());
        }
        if first.is(Role::Lambda) {
            self.at += 1;
            let arrow = self.find(|token| token.is(Role::Key) && !token.is(Role::Assign));
            let parameters =
                if self.peek().opens(Bracket::Round) { self.advance() } else { self.at..arrow };
            self.at = (arrow + 1).min(self.end);
            return Some(self.short_function(parameters));
        }
        if !self.grammar.has(Habit::Methods) {
            return None;
        }
        let is_method = first.kind == Kind::Word && second.opens(Bracket::Round);
        let group = start + usize::from(is_method);
        let mut after = group + self.token(group).width as usize;
        // A return type, such as `: Promise<void>`.
        if self.token(group).opens(Bracket::Round)
            && self.token(after).is_symbol(":")
            && !self.token(after).spaced
        {
            let is_type = |at| {
                self.token(at).kind == Kind::Word || ["<", ">", "|"].contains(&self.token(at).text)
            };
            after += 1 + (after + 1..after + 9).take_while(|&at| is_type(at)).count();
        }
        let next = self.token(after);
        if !(if is_method { next.opens(Bracket::Curly) } else { next.is(Role::Arrow) }) {
            return None;
        }
        if is_method {
            self.own_names.insert(first.text);
        }
        self.at = group;
        let parameters =
            if self.peek().opens(Bracket::Round) { self.advance() } else { group..group + 1 };
        self.at = after + usize::from(!is_method);
        Some(self.short_function(parameters))
    }

    /// The value of the next word or variable.
    pub fn name(&mut self) -> Value<'a> {
        let token = self.peek();
        self.at += 1;
        if token.is(Role::Nothing) {
            return Value::Nothing;
        }
        match self.names.get(token.into()) {
            Some(value) => value,
            None if !hole::is_known(token.text) => Value::derived([Value::Text(token.text)]),
            None if token.kind == Kind::Variable => {
                self.property(SIGIL_OWNER, token.text, UNKNOWN).unwrap_or(UNKNOWN)
            }
            None => self.named(token.text),
        }
    }

    /// What a dotted name from outside the code stands for.
    pub fn named(&mut self, dotted: &'a str) -> Value<'a> {
        let (owner, name) = dotted.rsplit_once('.').unwrap_or(("", dotted));
        self.property(owner, name, UNKNOWN).unwrap_or(Value::Name(dotted))
    }

    fn property(&mut self, owner: &str, name: &str, receiver: Value<'a>) -> Option<Value<'a>> {
        let callable = self.grammar.callable(owner, name).filter(|callable| callable.property)?;
        Some(self.perform(&Call { callable, receiver, arguments: &[], start: self.at }))
    }

    /// `value.name`, when it is not called.
    pub fn member(&mut self, value: Value<'a>, name: &'a str) -> Value<'a> {
        if let Some(property) = self.property(owner_of(value), name, value) {
            return property;
        }
        match value {
            Value::Name(owner) if owner.len() + name.len() < MAX_NAME => {
                Value::Name(text::concat(&[owner, ".", name], self.arena))
            }
            Value::Name(_) => UNKNOWN,
            _ if self.grammar.callable(ANY_OWNER, name).is_some() && value == UNKNOWN => {
                Value::Name(text::concat(&[ANY_OWNER, ".", name], self.arena))
            }
            Value::Either(choices) if matches!(choices[0], Value::Name(_)) => {
                self.member(choices[0], name)
            }
            _ => self.index(value, Value::Text(name)),
        }
    }

    /// What follows a member operator.
    fn selection(&mut self, receiver: Value<'a>, start: usize) -> Value<'a> {
        let name = self.peek();
        if name.opens(Bracket::Curly) || name.opens(Bracket::Square) {
            return self.subscript(receiver);
        }
        if !name.is_name() {
            return receiver;
        }
        self.at += 1;
        let next = self.peek();
        if next.is(Role::Assign) {
            return self.store(receiver, Value::Text(name.text));
        }
        let callable = self.method(receiver, name.text);
        let is_bare =
            self.grammar.has(Habit::BareCalls) && (callable.is_some() || self.at_trailing_block());
        if !next.opens(Bracket::Round) && !is_bare {
            return self.member(receiver, name.text);
        }
        let arguments = self.arguments();
        match (callable, receiver) {
            (Some(callable), _) => {
                self.perform(&Call { callable, receiver, arguments: &arguments, start })
            }
            (None, Value::List(list)) if let Some(field) = self.field(list, name.text) => {
                self.call_value(field, &arguments, start)
            }
            _ => self.call_unlisted(receiver, &arguments),
        }
    }

    pub fn method(&self, receiver: Value<'_>, name: &str) -> Option<&'r Callable> {
        let owner = owner_of(receiver);
        let is_foreign = matches!(receiver, Value::Name(_) | UNKNOWN);
        self.grammar.callable(owner, name).or_else(|| {
            let is_own = is_foreign && self.own_names.contains(name);
            self.grammar.callable(ANY_OWNER, name).filter(|_| !is_own)
        })
    }

    pub fn free_callable(&self, dotted: &str) -> Option<&'r Callable> {
        match dotted.rsplit_once('.') {
            Some((owner, name)) => self.method(Value::Name(owner), name),
            None => (self.names.opened.iter().rev().take(16).chain(&[""]))
                .find_map(|module| self.grammar.callable(module, dotted)),
        }
    }

    fn subscript(&mut self, value: Value<'a>) -> Value<'a> {
        let by_bare_word = self.peek().opens(Bracket::Curly) && self.peek().width == 3;
        let (key, is_slice) = self.inside(|machine| {
            if by_bare_word && machine.peek().kind == Kind::Word {
                return (Value::Text(machine.peek().text), false);
            }
            let colon = machine.find(|token| token.is_symbol(":"));
            let key = machine.up_to(colon, Self::expressions);
            machine.at += 1;
            machine.expressions();
            (key, colon < machine.end && machine.grammar.has(Habit::Indentation))
        });
        if self.peek().is(Role::Assign) {
            self.store(value, key)
        } else if is_slice {
            self.slice(value, key)
        } else if let Some(callable) = self.grammar.callable(owner_of(value), "[]") {
            self.perform(&Call {
                callable,
                receiver: value,
                arguments: &[key.into()],
                start: self.at,
            })
        } else {
            self.index(value, key)
        }
    }

    /// `holder[key] = …`, from the operator on.
    fn store(&mut self, holder: Value<'a>, key: Value<'a>) -> Value<'a> {
        let is_plain = !self.peek().is_any(&[Role::Concat, Role::Operator]);
        self.at += 1;
        let value = self.expression();
        let value = if is_plain { value } else { UNKNOWN };
        if let (Value::Environment, Value::Text(name)) = (holder, key) {
            self.exported.insert(name);
        }
        if let Value::List(list) = holder {
            let position =
                if let Value::Number(digits) = key { digits.parse::<usize>().ok() } else { None };
            match position.and_then(|at| Some((at, self.lists[list].get(at)?.value))) {
                Some((at, old)) => self.lists[list][at].value = self.either([old, value]),
                None => {
                    let key = if let Value::Text(key) = key { key } else { "" };
                    self.lists[list].push(Item { key, value });
                }
            }
        }
        value
    }

    fn at_trailing_block(&self) -> bool {
        let next = self.peek();
        self.grammar.has(Habit::WordBlocks) && next.opens_block()
    }

    /// The arguments that stand here, with or without parentheses, and a block after them.
    fn arguments(&mut self) -> Vec<Item<'a>> {
        let mut arguments = Vec::new();
        if self.peek().opens(Bracket::Round) {
            arguments = self.inside(|machine| machine.items(false));
        } else {
            if self.peek().opens(Bracket::Curly) {
                arguments.push(self.block_function().into());
            }
            let (next, second) = (self.peek(), self.peek_second());
            let is_prefix = next.kind == Kind::Symbol
                && (next.is_any(&[Role::Spread, Role::Filler]) || next.is_symbol(":"))
                && next.spaced
                && !second.spaced;
            let is_subscript = next.opens(Bracket::Square) && !next.spaced;
            if self.at_operand() && !is_subscript || is_prefix {
                let loose = [Role::Branch, Role::Loop, Role::Or, Role::And, Role::Operator];
                let end = self.find(|token| match token.kind {
                    Kind::Word => token.is_any(&loose),
                    kind => kind == Kind::End || kind == Kind::Open(Bracket::Body),
                });
                arguments.extend(self.up_to(end, |machine| machine.items(false)));
            }
        }
        if self.at_trailing_block() {
            arguments.push(self.block_function().into());
        }
        arguments
    }

    pub fn call_value(
        &mut self,
        callee: Value<'a>,
        arguments: &[Item<'a>],
        start: usize,
    ) -> Value<'a> {
        // Compilers write `(0, fs.rm)(…)`.
        let callee = if let Value::List(list) = callee {
            self.lists[list].last().map_or(UNKNOWN, |item| item.value)
        } else {
            callee
        };
        let mut results = Vec::new();
        for &choice in callee.choices() {
            results.push(match choice {
                Value::Function(id) => self.call_function(id, Some(arguments)),
                Value::Name(name) if let Some(callable) = self.free_callable(name) => {
                    self.perform(&Call { callable, receiver: UNKNOWN, arguments, start })
                }
                _ => self.call_unlisted(choice, arguments),
            });
        }
        self.either(results)
    }

    /// Something unknown is called. It may call the functions that it is given.
    fn call_unlisted(&mut self, receiver: Value<'a>, arguments: &[Item<'a>]) -> Value<'a> {
        for (position, argument) in arguments.iter().enumerate() {
            match (argument.value, &arguments[position + 1..]) {
                (Value::Function(id), _) => _ = self.call_function(id, None),
                // `submit(os.remove, path)` and `Thread(target=os.remove, args=[path])`.
                (Value::Name(name), rest @ [next, ..])
                    if position < 2
                        && name.contains('.')
                        && let Some(callable) = self
                            .free_callable(name)
                            .filter(|callable| callable.does.is_reported()) =>
                {
                    let listed = match next.value {
                        Value::List(list) if !next.key.is_empty() => Some(self.items_of(list)),
                        _ => None,
                    };
                    let arguments = listed.as_deref().unwrap_or(rest);
                    self.perform(&Call { callable, receiver: UNKNOWN, arguments, start: self.at });
                }
                _ => {}
            }
        }
        Value::derived(arguments.iter().map(|item| item.value).chain([receiver]))
    }
}
