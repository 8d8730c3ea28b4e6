//! Functions that the code defines.
//!
//! A body is evaluated at each call, with its arguments, so a helper that wraps a
//! delete is judged by what it is given. One that is never seen to be called is
//! evaluated with unknown arguments, since something else may call it.

use std::ops::Range;

use super::machine::Machine;
use super::names::Binding;
use super::token::{Bracket, Kind};
use super::value::{Item, UNKNOWN, Value};
use crate::rules::keywords::{Habit, Role};

pub(super) struct Function {
    parameters: Range<usize>,
    body: Range<usize>,
    called: bool,
    running: bool,
    /// It has been evaluated with nothing known, which covers every call.
    covered: bool,
}

impl<'a> Machine<'_, 'a> {
    pub fn define(&mut self, parameters: Range<usize>, body: Range<usize>) -> Value<'a> {
        let fresh = self.functions.len();
        let id = *self.function_at.entry(body.start).or_insert(fresh);
        if id == fresh {
            self.functions.push(Function {
                parameters,
                body,
                called: false,
                running: false,
                covered: false,
            });
        }
        self.defined.push(id);
        Value::Function(id)
    }

    /// Defines the outermost named functions, which may be called before they stand.
    pub fn hoist_functions(&mut self) {
        while !self.is_done() && !self.grammar.has(Habit::Indentation) {
            self.at = self.find(|token| token.is(Role::Function));
            if self.peek_second().kind == Kind::Word {
                self.function();
            } else {
                self.at += 1;
            }
        }
    }

    /// `def name(a): …`, `function (a) {…}` and `sub name {…}`.
    pub fn function(&mut self) -> Value<'a> {
        self.at += 1;
        let body = self.find(|token| {
            token.opens_block()
                || token.kind == Kind::End && token.text != "\n"
                || token.is(Role::Function)
        });
        if !self.token(body).opens_block() {
            return UNKNOWN;
        }
        while self.peek().is_symbol("*")
            || self.peek().is(Role::Member)
            || self.peek_second().is(Role::Member)
        {
            self.advance();
        }
        let name = Some(self.peek()).filter(|token| token.kind == Kind::Word);
        self.at += usize::from(name.is_some());
        let parameters = self.up_to(body, |machine| {
            let start = machine.at;
            machine.at = machine.find(|token| token.opens(Bracket::Round));
            if machine.is_done() { start..body } else { machine.advance() }
        });
        let body = self.advance();
        let function = self.define(parameters, body);
        if let Some(name) = name {
            self.own_names.insert(name.text);
            self.set(name.into(), function, Binding::Local);
        }
        function
    }

    /// The body of an arrow function or a lambda, which starts here.
    pub fn short_function(&mut self, parameters: Range<usize>) -> Value<'a> {
        if self.peek().opens(Bracket::Curly) && !self.grammar.has(Habit::Indentation) {
            let body = self.advance();
            return self.define(parameters, body);
        }
        let start = self.at;
        self.at = self.find(|token| matches!(token.kind, Kind::Comma | Kind::End));
        self.define(parameters, start..self.at)
    }

    /// A block that is given to a call, with its `|a, b|`.
    pub fn block_function(&mut self) -> Value<'a> {
        self.inside(|machine| {
            let mut parameters = machine.at..machine.at;
            if machine.peek().is_symbol("|") {
                machine.at += 1;
                parameters = machine.at..machine.find(|token| token.is_symbol("|"));
                machine.at = parameters.end + 1;
            }
            machine.define(parameters, machine.at..machine.end)
        })
    }

    pub fn class(&mut self) -> Value<'a> {
        let name = self.peek();
        let body = self.find(|token| token.opens_block() || token.kind == Kind::End);
        self.at += usize::from(name.kind == Kind::Word);
        self.up_to(body, Self::expressions);
        if name.kind == Kind::Word {
            self.set(name.into(), UNKNOWN, Binding::Certain);
        }
        if self.peek().opens_block() { self.block() } else { UNKNOWN }
    }

    /// Calls a function. With no `arguments`, they are unknown.
    pub fn call_function(&mut self, id: usize, arguments: Option<&[Item<'a>]>) -> Value<'a> {
        if self.is_deep() {
            self.postponed.push(id);
            return UNKNOWN;
        }
        let blind = self.functions[id].running || !self.has_room();
        let function = &mut self.functions[id];
        if blind && std::mem::replace(&mut function.covered, true) {
            return UNKNOWN;
        }
        function.called = true;
        let was_running = std::mem::replace(&mut function.running, true);
        let (parameters, body) = (function.parameters.clone(), function.body.clone());
        let arguments = arguments.map_or(UNKNOWN, |items| self.list(items.iter().copied()));
        let outer = (self.names.blind, std::mem::replace(&mut self.returned, Value::Nothing));
        self.names.blind |= blind;
        let result = self.scoped(true, |machine| {
            let defined = machine.defined.len();
            if let Some(topic) = machine.topic() {
                machine.set(topic, arguments, Binding::Local);
            }
            machine
                .within(parameters, |machine| machine.bind_each(arguments, Binding::Local, false));
            let last = machine.within(body, Self::sequence);
            machine.call_the_uncalled(defined);
            let has_return = machine.returned != Value::Nothing;
            let gives_last = !has_return || machine.grammar.has(Habit::BareCalls);
            machine.either([machine.returned, if gives_last { last } else { Value::Nothing }])
        });
        (self.names.blind, self.returned) = outer;
        self.functions[id].running = was_running;
        result
    }

    /// Evaluates the functions whose calls lay too deep to follow.
    pub fn call_the_postponed(&mut self) {
        self.names.blind = true;
        while let Some(id) = self.postponed.pop() {
            if !self.functions[id].covered {
                self.call_function(id, None);
                self.functions[id].covered = true;
            }
        }
    }

    /// Evaluates the functions from position `first` of `defined` on that nothing has called.
    pub fn call_the_uncalled(&mut self, first: usize) {
        // The last first, since a caller tends to stand below its helpers.
        while self.defined.len() > first && self.spend(1) {
            if let Some(id) = self.defined.pop().filter(|&id| !self.functions[id].called) {
                self.call_function(id, None);
            }
        }
    }
}
