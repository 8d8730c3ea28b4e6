//! Statements, branches and loops.
//!
//! Every branch is taken. A loop's variable holds all its values at once, so its
//! body is read once, or twice if it changes a variable that it may have used.

use foldhash::HashSet;

use super::Act;
use super::machine::Machine;
use super::names::Binding;
use super::token::{Bracket, Kind, Token};
use super::value::{UNKNOWN, Value};
use crate::hole;
use crate::rules::keywords::{Habit, Role};

const CONTROL: &[Role] =
    &[Role::Branch, Role::Loop, Role::Class, Role::Return, Role::Import, Role::From, Role::Print];

fn starts_loop(token: &Token<'_>) -> bool {
    token.is(Role::Loop) && !token.is(Role::Branch)
}

impl<'a> Machine<'_, 'a> {
    /// Evaluates all the statements ahead, and gives the value of the last.
    pub fn sequence(&mut self) -> Value<'a> {
        let mut last = Value::Nothing;
        while !self.is_done() {
            if self.peek().kind == Kind::End {
                self.at += 1;
            } else {
                last = self.statement();
            }
        }
        last
    }

    fn statement(&mut self) -> Value<'a> {
        self.statement_start = self.at;
        let first = self.peek();
        if first.opens_block() {
            return self.block();
        }
        if self.at_control() {
            return self.deeper(Self::control);
        }
        if first.is(Role::Function) && self.peek_second().kind == Kind::Word {
            return self.function();
        }
        let end = self.statement_end();
        if end == self.at + 1 && first.kind == Kind::Word && !hole::is_known(first.text) {
            self.acts.push(Act::Evaluate(first.text));
        }
        self.up_to(end, |machine| {
            let tail = machine.find(starts_loop);
            let before = machine.token(tail.saturating_sub(1));
            if tail < machine.end
                && before.kind != Kind::Close(Bracket::Curly)
                && !before.is_symbol(":")
                && machine.topic().is_some()
            {
                return machine.comprehension(tail);
            }
            machine.multiple_assignment().unwrap_or_else(|| machine.expressions())
        })
    }

    /// Whether the next word starts a statement of its own kind, and is not used as a name.
    pub fn at_control(&self) -> bool {
        let (word, next) = (self.peek(), self.peek_second());
        let is_call = word.is_any(&[Role::Import, Role::From])
            && matches!(next.kind, Kind::Open(Bracket::Round) | Kind::Comma | Kind::End);
        word.kind == Kind::Word
            && word.is_any(CONTROL)
            && !is_call
            && !next.is(Role::Assign)
            && (!next.is(Role::Member) || next.spaced)
    }

    pub fn control(&mut self) -> Value<'a> {
        let word = self.peek();
        if word.is_any(&[Role::Import, Role::From]) {
            let end = self.statement_end();
            self.up_to(end, Self::import);
            return UNKNOWN;
        }
        self.at += 1;
        if word.is(Role::Loop) {
            self.repeated(|machine| {
                machine.scoped(false, |machine| machine.guarded(word, &mut Value::Nothing))
            })
        } else if word.is(Role::Branch) {
            let mut afterwards = UNKNOWN;
            let value = self.scoped(false, |machine| machine.guarded(word, &mut afterwards));
            self.assume(afterwards);
            value
        } else if word.is(Role::Class) {
            self.class()
        } else {
            let end = self.find(|token| {
                token.kind == Kind::End || token.is(Role::Branch) && !token.is(Role::Choose)
            });
            if word.is(Role::Print) {
                self.up_to(end, Self::print);
                return UNKNOWN;
            }
            let value = self.up_to(end, Self::tuple);
            self.returned = self.either([self.returned, value]);
            value
        }
    }

    /// The header and the body of a branch or a loop. `afterwards` gets what holds once the body has left.
    fn guarded(&mut self, word: Token<'a>, afterwards: &mut Value<'a>) -> Value<'a> {
        let (iterates, header_start) = (starts_loop(&word), self.at);
        let has_braces =
            !self.grammar.has(Habit::Indentation) && !self.grammar.has(Habit::WordBlocks);
        while iterates && (self.eat(Role::Filler) || self.eat(Role::Declare)) {}
        let header_end = if !has_braces {
            self.find(|token| token.kind == Kind::End || token.opens(Bracket::Body))
        } else {
            let group = self.at + usize::from(iterates && self.peek().kind == Kind::Variable);
            let token = self.token(group);
            if token.opens(Bracket::Round) { group + token.width as usize } else { self.at }
        };
        if iterates {
            self.up_to(header_end, Self::loop_header);
        } else {
            let condition = self.up_to(header_end, Self::expressions);
            let condition = if word.is(Role::Not) { self.negated(condition) } else { condition };
            self.assume(condition);
            // A later link of a chain is not always reached.
            let is_first =
                word.text == "if" && !self.tokens[header_start.saturating_sub(2)].is(Role::Branch);
            if is_first && matches!(condition, Value::Test(_)) && self.at_exit() {
                *afterwards = self.negated(condition);
            }
        }
        if has_braces && self.peek().kind == Kind::End && self.peek().text == "\n" {
            self.at += 1;
        }
        let next = self.peek();
        if next.opens_block() {
            self.inside(Self::sequence)
        } else if !has_braces
            || next.kind == Kind::End
            || next.is(Role::Branch) && self.token(self.at - 1).kind == Kind::Word
        {
            // Each link of an `else if` chain is a statement of its own, so that a long one is not deep.
            Value::Nothing
        } else {
            self.statement()
        }
    }

    pub fn block(&mut self) -> Value<'a> {
        self.scoped(false, |machine| machine.inside(Self::sequence))
    }

    /// Reads a loop, and again if that changed a variable. One repeat of the outermost loop serves all.
    pub fn repeated(&mut self, mut read: impl FnMut(&mut Self) -> Value<'a>) -> Value<'a> {
        if self.in_loop {
            return read(self);
        }
        let (start, first_act) = (self.at, self.acts.len());
        (self.in_loop, self.names.changed) = (true, false);
        let mut value = read(self);
        if self.names.changed {
            let mut seen: HashSet<_> = self.acts[first_act..].iter().copied().collect();
            let second_round = self.acts.len();
            self.at = start;
            value = read(self);
            let again = self.acts.split_off(second_round);
            self.acts.extend(again.into_iter().filter(|&act| seen.insert(act)));
        }
        self.in_loop = false;
        value
    }

    /// `x in xs`, `(xs as x)`, `$x (xs)`, `(…; …; …)` or only `xs`.
    fn loop_header(&mut self) {
        if self.peek().opens(Bracket::Round) && self.at + self.peek().width as usize == self.end {
            (self.at, self.end) = (self.at + 1, self.end - 1);
        }
        if self.statement_end() < self.end {
            self.sequence();
            return;
        }
        let (start, end) = (self.at, self.end);
        let split = self.find(|token| token.is_any(&[Role::In, Role::As]));
        let (names, source) = match self.token(split) {
            word if word.is(Role::In) => (start..split, split + 1..end),
            word if word.is(Role::As) => {
                let key = self.find(|token| token.is(Role::Key));
                if key < end {
                    self.within(split + 1..key, |machine| machine.bind(UNKNOWN, Binding::Certain));
                }
                (if key < end { key } else { split } + 1..end, start..split)
            }
            _ if self.peek().kind == Kind::Variable && self.peek_second().opens(Bracket::Round) => {
                (start..start + 1, start + 1..end)
            }
            _ => (start..start, start..end),
        };
        let source = self.within(source, Self::tuple);
        let source = match self.topic() {
            Some(_) => {
                let flat = self.flatten(source);
                self.list(flat)
            }
            None => source,
        };
        let element = self.element(source);
        match self.topic() {
            Some(topic) if names.is_empty() => self.set(topic, element, Binding::Local),
            _ => self.within(names, |machine| {
                // Only an indented language lets the variable outlive its loop.
                let outlives = machine.grammar.has(Habit::Indentation);
                machine.bind_all(element, if outlives { Binding::Certain } else { Binding::Local });
            }),
        }
    }

    /// The position of the first `for` ahead, if the tokens are a comprehension.
    pub fn comprehension_tail(&mut self) -> Option<usize> {
        let tail =
            if self.grammar.has(Habit::Indentation) { self.find(starts_loop) } else { self.end };
        (tail < self.end).then_some(tail)
    }

    /// An expression that is followed, from `tail` on, by the loops and conditions that govern it.
    pub fn comprehension(&mut self, tail: usize) -> Value<'a> {
        let head = self.at..tail;
        self.at = tail;
        let element = self.scoped(true, |machine| {
            while !machine.is_done() {
                let iterates = machine.peek().is(Role::Loop);
                machine.at += 1;
                let end = machine.find(|token| token.is_any(&[Role::Loop, Role::Branch]));
                if iterates {
                    machine.up_to(end, Self::loop_header);
                } else {
                    let condition = machine.up_to(end, Self::expressions);
                    machine.assume(condition);
                }
            }
            machine.within(head, Self::expressions)
        });
        self.list([element])
    }

    /// `a, b = …` and `a: type = …`.
    fn multiple_assignment(&mut self) -> Option<Value<'a>> {
        let second = self.peek_second();
        if !self.peek().is_name() || second.kind != Kind::Comma && !second.is_symbol(":") {
            return None;
        }
        let is_typed = second.kind != Kind::Comma;
        let assign = self.find(|token| token.is(Role::Assign) || token.opens(Bracket::Round));
        if !self.token(assign).is(Role::Assign) || is_typed && !self.grammar.has(Habit::Indentation)
        {
            return None;
        }
        let value = self.within(assign + 1..self.end, Self::tuple);
        self.up_to(assign, |machine| machine.bind_all(value, Binding::Certain));
        Some(value)
    }
}
