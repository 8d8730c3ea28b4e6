//! `$(( ))`, `(( ))` and `let`, as far as their numbers are known.

use super::Evaluator;
use super::variables::{Value, is_name_character};
use crate::hole;
use crate::shell::{ast, is_name};

/// A longer expression is not worked out, which also bounds its nesting.
const MAX_EXPRESSION: usize = 128;

/// Bash's binary operators with their precedence. One that starts another comes after it.
const OPERATORS: [(&str, u8); 15] = [
    ("||", 1),
    ("&&", 2),
    ("|", 3),
    ("&", 4),
    ("==", 5),
    ("!=", 5),
    ("<=", 6),
    (">=", 6),
    ("<", 6),
    (">", 6),
    ("+", 7),
    ("-", 7),
    ("*", 8),
    ("/", 8),
    ("%", 8),
];

fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    match operator {
        "||" => Some((left != 0 || right != 0).into()),
        "&&" => Some((left != 0 && right != 0).into()),
        "|" => Some(left | right),
        "&" => Some(left & right),
        "==" => Some((left == right).into()),
        "!=" => Some((left != right).into()),
        "<=" => Some((left <= right).into()),
        ">=" => Some((left >= right).into()),
        "<" => Some((left < right).into()),
        ">" => Some((left > right).into()),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}

/// A number as bash prints it. With a leading zero it would be octal.
pub(super) fn decimal(text: &str) -> Option<i64> {
    text.parse().ok().filter(|&number: &i64| itoa::Buffer::new().format(number) == text)
}

impl<'a> Evaluator<'a> {
    /// Follows the substitutions and assignments in an expression, and gives its value if that is known.
    pub(super) fn arithmetic(&mut self, expression: &ast::Word<'a>) -> Option<i64> {
        let text = self.expand_text(expression);
        self.calculate(text)
    }

    /// The text of an array's subscript. It may be a key, so only a count such as `n++` is worked out.
    pub(super) fn subscript(&mut self, index: &ast::Word<'a>) -> &'a str {
        let text = self.expand_text(index);
        if ["++", "--"].iter().any(|sign| text.ends_with(sign) || text.starts_with(sign)) {
            self.calculate(text);
        }
        text
    }

    pub(super) fn calculate(&mut self, expression: &'a str) -> Option<i64> {
        let expression = expression.trim();
        let assigns = |(at, _): (usize, &str)| {
            let (before, after) = (&expression[..at], &expression[at + 1..]);
            let compares = before.ends_with(['=', '!', '<', '>'])
                && !before.ends_with("<<")
                && !before.ends_with(">>");
            !compares && !after.starts_with('=')
        };
        let counts = expression.contains("++") || expression.contains("--");
        if !counts && !expression.match_indices('=').any(assigns) {
            return self.value_of_expression(expression);
        }
        let Some((name, new, value)) = self.lone_assignment(expression) else {
            self.assign_numbers(expression);
            return None;
        };
        self.set(name, Value::Text(self.number_text(Some(new))));
        Some(value)
    }

    /// In a loop of unknown length a counter is just some number, or it would never settle.
    pub(super) fn number_text(&self, number: Option<i64>) -> &'a str {
        let known = number.filter(|_| !self.is_repeating);
        known.map_or(hole::NAME, |number| self.arena.alloc_str(itoa::Buffer::new().format(number)))
    }

    /// The variable that `i++` or `i += 2` sets, with its new value and the value of the expression.
    fn lone_assignment(&self, expression: &'a str) -> Option<(&'a str, i64, i64)> {
        let counted = [("++", 1), ("--", -1)].into_iter().find_map(|(sign, step)| {
            let name = expression.strip_suffix(sign).or(expression.strip_prefix(sign))?;
            Some((name, step, if expression.starts_with(sign) { step } else { 0 }))
        });
        if let Some((name, step, seen)) = counted.filter(|(name, ..)| is_name(name)) {
            let old = self.number_in(name)?;
            return Some((name, old.checked_add(step)?, old + seen));
        }
        let (left, right) = expression.split_once('=')?;
        let name = left.strip_suffix(['+', '-', '*', '/', '%']).unwrap_or(left);
        let (operator, name) = (&left[name.len()..], name.trim_end());
        let is_lone = is_name(name) && !right.contains("++") && !right.contains("--");
        let mut new = self.value_of_expression(right).filter(|_| is_lone)?;
        if !operator.is_empty() {
            new = apply(operator, self.number_in(name)?, new)?;
        }
        matches!(self.lookup(name), None | Some(Value::Unset | Value::Text(_)))
            .then_some((name, new, new))
    }

    pub(super) fn assign_numbers(&mut self, expression: &'a str) {
        for name in expression.split(|next| !is_name_character(next)).filter(|name| is_name(name)) {
            let value = match self.lookup(name) {
                Some(Value::Array { elements, .. }) if elements.last() == Some(&hole::NAME) => {
                    Value::Array { elements, ordered: false }
                }
                Some(Value::Array { elements, .. }) if self.spend_steps(elements.len() / 8) => {
                    Value::Array {
                        elements: self.keep(elements.iter().copied().chain([hole::NAME])),
                        ordered: false,
                    }
                }
                _ => Value::Text(hole::NAME),
            };
            self.set(name, value);
        }
    }

    pub(super) fn number_in(&self, name: &'a str) -> Option<i64> {
        match self.lookup(name)? {
            Value::Unset | Value::Text("") => Some(0),
            Value::Text(text) => decimal(text),
            _ => None,
        }
    }

    fn value_of_expression(&self, mut rest: &'a str) -> Option<i64> {
        let value = (rest.len() <= MAX_EXPRESSION).then(|| self.binary(&mut rest, 0))??;
        rest.is_empty().then_some(value)
    }

    /// Reads operands that are joined by operators of more than this precedence.
    fn binary(&self, rest: &mut &'a str, above: u8) -> Option<i64> {
        let mut left = self.operand(rest)?;
        loop {
            *rest = rest.trim_start();
            match OPERATORS.into_iter().find(|(operator, _)| rest.starts_with(operator)) {
                Some((operator, precedence)) if precedence > above => {
                    *rest = &rest[operator.len()..];
                    left = apply(operator, left, self.binary(rest, precedence)?)?;
                }
                _ => return Some(left),
            }
        }
    }

    fn operand(&self, rest: &mut &'a str) -> Option<i64> {
        let text = rest.trim_start();
        let length = text.find(|next| !is_name_character(next)).unwrap_or(text.len());
        let token;
        (token, *rest) = text.split_at_checked(length.max(1))?;
        match token {
            "!" => Some((self.operand(rest)? == 0).into()),
            "-" => self.operand(rest)?.checked_neg(),
            "(" => {
                let inner = self.binary(rest, 0)?;
                *rest = rest.strip_prefix(')')?;
                Some(inner)
            }
            name if is_name(name) => self.number_in(name),
            digits => decimal(digits),
        }
    }
}
