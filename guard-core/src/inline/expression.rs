//! Operators, assignments, literals and lists of items.

use super::conditions::Part;
use super::machine::Machine;
use super::names::Binding;
use super::strings::mark_wildcards;
use super::token::{Bracket, Kind, Token};
use super::value::{Item, UNKNOWN, Value};
use crate::hole;
use crate::rules::keywords::{Habit, Role, Span};

/// How tightly an operator binds, the loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Any,
    Or,
    And,
    Compare,
    Concat,
    Product,
}

impl<'a> Machine<'_, 'a> {
    /// Evaluates all that is ahead, whatever it is, and gives the last value.
    pub fn expressions(&mut self) -> Value<'a> {
        let mut last = Value::Nothing;
        while !self.is_done() {
            last = match self.peek().kind {
                Kind::Comma | Kind::End => {
                    self.at += 1;
                    continue;
                }
                _ if self.peek().opens_block() => self.block(),
                _ => self.some_expression(),
            };
        }
        last
    }

    /// An expression, or else one token that starts none.
    fn some_expression(&mut self) -> Value<'a> {
        let start = self.at;
        let value = self.expression();
        self.at = self.at.max(start + 1);
        value
    }

    /// All that is ahead, as one value or as a list if there are commas.
    pub fn tuple(&mut self) -> Value<'a> {
        if let Some(tail) = self.comprehension_tail() {
            return self.comprehension(tail);
        }
        let ends_in_comma = self.token(self.end.saturating_sub(1)).kind == Kind::Comma;
        match self.items(false)[..] {
            [Item { key: "", value }] if !ends_in_comma => value,
            ref items => self.list(items.iter().copied()),
        }
    }

    /// The arguments or entries ahead. In an object, a name alone is its own key.
    pub fn items(&mut self, is_object: bool) -> Vec<Item<'a>> {
        if let Some(tail) = self.comprehension_tail() {
            return vec![self.comprehension(tail).into()];
        }
        let mut items = Vec::new();
        while !self.is_done() {
            let (first, second) = (self.peek(), self.peek_second());
            if matches!(first.kind, Kind::Comma | Kind::End) {
                self.at += 1;
            } else if first.kind == Kind::Symbol && first.is(Role::Spread) {
                self.at += 1;
                match self.expression() {
                    Value::List(list) => items.extend(self.items_of(list)),
                    lists @ Value::Either([Value::List(_), ..]) => items.push(lists.into()),
                    other => items.push(self.element(other).into()),
                }
            } else if second.is(Role::Key)
                && matches!(first.kind, Kind::Word | Kind::Literal(Span::Text))
            {
                self.at += 2;
                items.push(Item { key: first.text, value: self.expression() });
            } else {
                let is_alone =
                    first.kind == Kind::Word && matches!(second.kind, Kind::Comma | Kind::End);
                let mut item = Item::from(self.some_expression());
                if self.eat(Role::Key) {
                    item = Item { key: self.texts(item.value)[0], value: self.expression() };
                } else if is_object && is_alone && self.grammar.has(Habit::Methods) {
                    item.key = first.text;
                }
                items.push(item);
            }
        }
        items
    }

    pub fn expression(&mut self) -> Value<'a> {
        self.deeper(|machine| {
            let value = machine.binary(Level::Any);
            let is_infix_word = machine.peek().kind == Kind::Word;
            if !machine.eat(Role::Choose) {
                return value;
            }
            // `a if c else b`, or `c ? a : b`.
            let middle = machine.expression();
            let last = if machine.eat(Role::Otherwise) { machine.expression() } else { UNKNOWN };
            machine.either([if is_infix_word { value } else { middle }, last])
        })
    }

    fn level(&self, token: Token<'a>) -> Option<Level> {
        if token.is(Role::Assign)
            || token.is_any(&[Role::Choose, Role::Otherwise, Role::Key, Role::Arrow])
        {
            None
        } else if token.is(Role::Or) {
            Some(Level::Or)
        } else if token.is(Role::And) {
            Some(Level::And)
        } else if token.is(Role::Concat) {
            Some(Level::Concat)
        } else if token.is_symbol("/") || token.is_symbol("%") {
            Some(Level::Product)
        } else if token.kind == Kind::Symbol || token.is_any(&[Role::Operator, Role::As]) {
            Some(Level::Compare)
        } else {
            (self.grammar.has(Habit::Juxtaposition) && self.at_operand()).then_some(Level::Concat)
        }
    }

    /// Whether the next token can only be the start of a value.
    pub fn at_operand(&self) -> bool {
        let token = self.peek();
        match token.kind {
            Kind::Word => {
                token.roles.0 == 0
                    || token.is_any(&[Role::Nothing, Role::Declare, Role::Function, Role::Close])
            }
            Kind::Variable | Kind::Number | Kind::Literal(_) => true,
            Kind::Open(_) => !token.opens_block(),
            _ => false,
        }
    }

    fn binary(&mut self, outer: Level) -> Value<'a> {
        let start = self.at;
        let mut left = self.operand();
        while let Some(level) = self.level(self.peek()).filter(|&level| level > outer) {
            let (operator, subject) = (self.peek(), (start, self.at));
            self.at += usize::from(!self.at_operand());
            if operator.is(Role::As) {
                self.bind(left, Binding::Certain);
                continue;
            }
            if operator.is_symbol("|") && self.eat(Role::Input) {
                self.shell(left, Value::Text(""));
                if self.peek().kind == Kind::Word {
                    self.bind(UNKNOWN, Binding::Certain);
                }
            }
            let right = self.binary(level);
            left = match level {
                Level::Or | Level::And
                    if matches!((left, right), (Value::Test(_), _) | (_, Value::Test(_))) =>
                {
                    self.joined_tests(left, right, level == Level::And)
                }
                Level::Or => self.either([left, right]),
                Level::And => right,
                Level::Concat if self.grammar.has(Habit::Juxtaposition) => {
                    self.concat(&[left, right])
                }
                Level::Concat => self.add(left, right),
                Level::Product => self.product(operator.text, left, right),
                _ if operator.is(Role::Push) => self.push(left, &[right], false),
                _ if matches!(operator.text, "==" | "===" | "!=" | "!==")
                    || operator.is(Role::In) && matches!(right, Value::List(_)) =>
                {
                    let equal = self.test(subject, left, Part::Whole, right);
                    if operator.text.starts_with('!') { self.negated(equal) } else { equal }
                }
                _ => Value::derived([left, right]),
            };
        }
        left
    }

    /// `path / name` and `template % values`.
    fn product(&mut self, operator: &str, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        if operator == "%" {
            let items = if let Value::List(list) = right {
                self.items_of(list)
            } else {
                vec![right.into()]
            };
            return self.format(left, '%', &items);
        }
        let is_name = |value| matches!(value, Value::Text(text) if hole::is_known(text));
        if [left, right].iter().any(|side| matches!(side.choices()[0], Value::Path(_)))
            || is_name(right)
        {
            let joined = self.join_paths(&[left, right], true);
            return self.as_path(joined);
        }
        UNKNOWN
    }

    fn operand(&mut self) -> Value<'a> {
        let start = self.at;
        let (mut declared, mut operators) = (false, 0);
        loop {
            let (token, next) = (self.peek(), self.peek_second());
            let is_prefix = token.is_any(&[Role::Filler, Role::Declare, Role::Not])
                && !token.is(Role::Branch)
                && !next.is(Role::Assign);
            if token.is_symbol(":") && next.kind == Kind::Word && !next.spaced {
                self.at += 2;
                return Value::Text(next.text);
            } else if is_prefix
                || token.kind == Kind::Symbol && !token.is_any(&[Role::Otherwise, Role::Key])
            {
                declared |= token.is(Role::Declare);
                operators += usize::from(!token.is_any(&[Role::Filler, Role::Declare]));
                self.at += 1;
            } else {
                break;
            }
        }
        let value = match self.assignment(start, declared) {
            Some(value) => value,
            None if self.at_control() => self.deeper(Self::control),
            None => self.chain(),
        };
        match operators {
            0 => value,
            1 if self.token(start).is(Role::Not) => self.negated(value),
            _ => UNKNOWN,
        }
    }

    fn assignment(&mut self, start: usize, declared: bool) -> Option<Value<'a>> {
        let (target, second) = (self.peek(), self.peek_second());
        if !target.is_name() && !matches!(target.kind, Kind::Open(_)) {
            return None;
        }
        let pattern = self.at..self.at + target.width as usize;
        let operator_at = match declared && second.is_symbol(":") {
            true => self.find(|token| token.is(Role::Assign) || token.kind == Kind::End),
            false => pattern.end,
        };
        let operator = self.token(operator_at);
        if !operator.is(Role::Assign) {
            if declared && target.is_name() && operator.kind == Kind::End {
                self.bind(Value::Nothing, Binding::Local);
                return Some(UNKNOWN);
            }
            return None;
        }
        let leads = start == self.statement_start;
        let old = self.names.get(target.into()).unwrap_or(UNKNOWN);
        self.at = operator_at + 1;
        let is_tuple = leads && self.grammar.has(Habit::Indentation);
        let mut value = if is_tuple && !self.peek_second().is(Role::Assign) {
            self.up_to(self.end, Self::tuple)
        } else {
            self.expression()
        };
        if operator.is(Role::Concat) {
            value = self.add(old, value);
        } else if operator.is(Role::Operator) {
            // A match changes nothing, but a substitution does.
            let changes = operator.text != "=~"
                || self.token(operator_at + 1).kind != Kind::Literal(Span::Regex);
            if !changes || !target.is_name() {
                return Some(UNKNOWN);
            }
            value = if let Value::Number(_) = old { old } else { UNKNOWN };
        }
        let binding = match declared {
            true => Binding::Local,
            false if leads && operator.is(Role::Operator) => Binding::Certain,
            false if leads && self.peek().kind == Kind::End && !operator.is(Role::Or) => {
                Binding::Certain
            }
            false => Binding::Possible,
        };
        self.within(pattern, |machine| machine.bind(value, binding));
        Some(value)
    }

    /// The value of the next literal or group.
    pub fn atom(&mut self) -> Value<'a> {
        let token = self.peek();
        let (is, text) = match token.kind {
            Kind::Number => {
                self.at += 1;
                return Value::Number(token.text);
            }
            Kind::Open(Bracket::Round) => return self.inside(Self::tuple),
            Kind::Open(Bracket::Body) => return self.block(),
            Kind::Open(Bracket::Template(is)) => (is, self.inside(Self::template)),
            Kind::Open(bracket) => {
                return self.inside(|machine| match machine.comprehension_tail() {
                    Some(tail) => machine.comprehension(tail),
                    None => {
                        let items = machine.items(bracket == Bracket::Curly);
                        machine.list(items)
                    }
                });
            }
            Kind::Literal(is) => {
                self.at += 1;
                (is, Value::Text(token.text))
            }
            _ => return UNKNOWN,
        };
        match is {
            Span::Text => text,
            Span::Command => self.shell(text, Value::Text("")),
            Span::Words => self.split(text, ""),
            // `<*.log>` lists files, and `<STDIN>` reads lines.
            Span::Glob if token.text.is_empty() || token.text.contains(['*', '?', '/']) => {
                let pattern =
                    self.map_texts(text, |machine, text| match text.contains(['*', '?', '/']) {
                        true => machine.arena.alloc_str(&mark_wildcards(machine.expand_home(text))),
                        false => hole::ANY,
                    });
                self.list([pattern])
            }
            _ => UNKNOWN,
        }
    }

    fn template(&mut self) -> Value<'a> {
        let mut parts = Vec::new();
        while !self.is_done() {
            let part = match self.peek() {
                token if token.kind == Kind::Variable => self.name(),
                token if token.opens(Bracket::Round) => self.inside(|machine| {
                    // `{x!r}` converts, and is still `x`.
                    machine.up_to(machine.conversion_start(), Self::expressions)
                }),
                token => {
                    self.advance();
                    Value::Text(token.text)
                }
            };
            parts.push(match part {
                Value::List(_) => self.glue(part, Value::Text(" ")),
                _ => part,
            });
        }
        self.concat(&parts)
    }

    fn conversion_start(&self) -> usize {
        let mark = self.end.saturating_sub(2);
        let converts = mark > self.at
            && self.token(mark).is_symbol("!")
            && self.grammar.has(Habit::Indentation);
        if converts { mark } else { self.end }
    }
}
