//! `test`, `[[ ]]` and arithmetic, as far as they can be answered from known strings.

use super::Evaluator;
use super::variables::Value;
use crate::analysis::Word;
use crate::disk::Change;
use crate::shell::ast::{self, Part};
use crate::world::FileKind;
use crate::{glob, hole, path};

/// A test of a file. Other programs may come first, so it is not answered; but one of its branches runs only if the file has gone.
#[derive(Clone, Copy)]
pub(super) struct Absence<'a> {
    operator: &'a str,
    path: &'a str,
    /// The file is missing if the test succeeds.
    if_true: bool,
    pub depth: u32,
}

impl Absence<'_> {
    pub fn negated(self) -> Self {
        Self { if_true: !self.if_true, ..self }
    }
}

fn answer(words: &[&str], equals: impl Fn(&str, &str) -> bool) -> Option<bool> {
    if words.len() > 4 || !words.iter().all(|word| hole::is_known(word)) {
        return None;
    }
    match *words {
        [] => Some(false),
        [text] | ["-n", text] => Some(!text.is_empty()),
        ["-z", text] => Some(text.is_empty()),
        [left, "=" | "==", right] => Some(equals(left, right)),
        [left, "!=", right] => Some(!equals(left, right)),
        ["!", ref rest @ ..] => answer(rest, equals).map(|is_true| !is_true),
        [left, operator, right] => {
            let number =
                |text: &str| text.parse::<i64>().ok().filter(|number| number.to_string() == text);
            let order = number(left)?.cmp(&number(right)?);
            let orders = [("-eq", order.is_eq()), ("-ne", order.is_ne()), ("-lt", order.is_lt())];
            let more = [("-le", order.is_le()), ("-gt", order.is_gt()), ("-ge", order.is_ge())];
            orders
                .into_iter()
                .chain(more)
                .find(|(name, _)| *name == operator)
                .map(|(_, holds)| holds)
        }
        _ => None,
    }
}

impl<'a> Evaluator<'a> {
    /// The answer of `test`, if its words settle it.
    pub(super) fn test(&mut self, words: &[Word<'a>]) -> Option<bool> {
        let texts: Vec<_> = words
            .iter()
            .map(|word| word.glob.is_none().then_some(word.text))
            .collect::<Option<_>>()?;
        self.note_file_test(&texts);
        answer(&texts, |left, right| left == right)
    }

    fn note_file_test(&mut self, words: &[&'a str]) {
        let (if_true, operator, name) = match *words {
            ["!", operator, name] => (true, operator, name),
            [operator, name] => (false, operator, name),
            _ => return,
        };
        if matches!(operator, "-e" | "-f" | "-d" | "-s") && !name.is_empty() && !self.site.remote {
            self.absence = Some(Absence {
                operator,
                path: path::join(self.frame.cwd, name, self.arena),
                if_true,
                depth: self.depth,
            });
        }
    }

    /// Goes on in the branch where a test has given this answer.
    pub(super) fn assume(&mut self, absence: Option<Absence<'a>>, answer: bool) {
        let Some(Absence { operator, path, .. }) =
            absence.filter(|absence| absence.if_true == answer)
        else {
            return;
        };
        let Ok(real) = self.disk.real(path, false) else { return };
        // A folder fails `-f` and is still there.
        if let (Ok(Some(FileKind::File)), "-e" | "-f" | "-s")
        | (Ok(Some(FileKind::Directory)), "-e" | "-d") = (self.disk.kind(real), operator)
        {
            self.disk.record(real, Change::MovedAway, self.region);
        }
    }

    pub(super) fn extended_test(&mut self, words: &'a [ast::Word<'a>]) -> Option<bool> {
        let mut texts = Vec::new();
        for word in words {
            let is_pattern = matches!(texts.last(), Some(&("=" | "==" | "!=")));
            let is_operator = matches!(word.parts, [Part::Bare(_)]);
            let text = if is_pattern { self.expand_pattern(word) } else { self.expand_text(word) };
            // A value that looks like an operator is none, and we leave that case open.
            let is_plain = text.len() < 1024
                && !text.contains('(')
                && (is_operator || !matches!(text, "!" | "=" | "==" | "!="));
            texts.push(if is_plain { text } else { hole::ANY });
        }
        self.note_file_test(&texts);
        answer(&texts, |text, pattern| glob::matches(pattern, text))
    }

    /// Follows the substitutions and assignments in an expression. Its value is some number, unless it is a plain one.
    pub(super) fn arithmetic(&mut self, expression: &ast::Word<'a>) -> &'a str {
        let text = self.expand_text(expression).trim();
        let assigns = text.contains("++")
            || text.contains("--")
            || text.replace("==", "").replace("!=", "").contains('=');
        if assigns {
            self.assign_numbers(text);
        }
        if text.parse::<i64>().is_ok_and(|number| number.to_string() == text) {
            text
        } else {
            hole::NAME
        }
    }

    pub(super) fn assign_numbers(&mut self, expression: &'a str) {
        let names = expression.split(|next: char| !next.is_ascii_alphanumeric() && next != '_');
        for name in names.filter(|name| name.starts_with(|first: char| !first.is_ascii_digit())) {
            if !matches!(self.lookup(name), Some(Value::Array { .. })) {
                self.set(name, Value::Text(hole::NAME));
            }
        }
    }
}
