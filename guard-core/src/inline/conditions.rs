//! Conditions that narrow a listing, such as `if name.endswith(".pyc")`.
//!
//! Without them, a loop that deletes a few files of a folder would seem to delete
//! all of it. A condition that is not understood narrows nothing.

use super::machine::Machine;
use super::names::{Binding, Key};
use super::strings::{STAR, STARS};
use super::token::{Bracket, Kind};
use super::value::{UNKNOWN, Value};
use crate::rules::keywords::Role;
use crate::{path, text};

/// When the condition comes out as `holds`, the variable has this narrower value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Test<'a> {
    pub key: Key<'a>,
    pub narrowed: Value<'a>,
    pub holds: bool,
}

/// The part of a file's name that a condition fixes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Start,
    End,
    Whole,
}

impl<'a> Machine<'_, 'a> {
    /// The variable that the tokens in `start..end` show: `file`, `file.name` or `name(file)`.
    pub fn subject(&self, start: usize, end: usize) -> Option<Key<'a>> {
        let is_open = |at: usize| self.tokens[at].opens(Bracket::Round);
        match self.tokens.get(start..end)? {
            [variable] => Some(variable),
            [variable, member, _] if member.is(Role::Member) => Some(variable),
            [.., _, _, variable, _] if is_open(end - 3) => Some(variable),
            _ => None,
        }
        .filter(|variable| variable.is_name())
        .map(|&variable| variable.into())
    }

    /// The condition that `part` of `seen`, which the tokens in `start..end` gave, is one of `wanted`.
    pub fn test(
        &mut self,
        (start, end): (usize, usize),
        seen: Value<'a>,
        part: Part,
        wanted: Value<'a>,
    ) -> Value<'a> {
        let subject = self.subject(start, end).and_then(|key| Some((key, self.names.get(key)?)));
        let is_listing = |files: Value<'a>| matches!(files.choices()[0], Value::Text(text) | Value::Path(text) if text.ends_with(STAR));
        let Some((key, files)) = subject.filter(|&(_, files)| is_listing(files)) else {
            return UNKNOWN;
        };
        let names = self.map_texts(files, |_, file| path::file_name(file));
        let part = match seen {
            Value::Extension(of) if *of == files && part == Part::Whole => Part::End,
            _ if seen == names || seen == files && part == Part::End => part,
            _ => return UNKNOWN,
        };
        let parts = [files, self.element(wanted)];
        let narrowed = self.combine(&parts, |machine, row| {
            let (pattern, wanted) = (row[0], row[1]);
            let Some(before) = pattern.strip_suffix(STAR).filter(|_| !pattern.ends_with(STARS))
            else {
                return pattern;
            };
            match part {
                Part::End => text::concat(&[pattern, wanted], machine.arena),
                _ if path::file_name(pattern) != STAR => pattern,
                Part::Start => text::concat(&[before, wanted, STAR], machine.arena),
                Part::Whole => text::concat(&[before, wanted], machine.arena),
            }
        });
        let narrowed =
            if let Value::Path(_) = files.choices()[0] { self.as_path(narrowed) } else { narrowed };
        Value::Test(self.arena.alloc(Test { key, narrowed, holds: true }))
    }

    pub fn negated(&self, condition: Value<'a>) -> Value<'a> {
        match condition {
            Value::Test(&test) => {
                Value::Test(self.arena.alloc(Test { holds: !test.holds, ..test }))
            }
            _ => UNKNOWN,
        }
    }

    /// `left or right`, or with `both`, `left and right`.
    pub fn joined_tests(&mut self, left: Value<'a>, right: Value<'a>, both: bool) -> Value<'a> {
        match (left, right) {
            (Value::Test(test), _) | (_, Value::Test(test)) if test.holds == both => {
                Value::Test(test)
            }
            (Value::Test(&one), Value::Test(other))
                if (one.key, one.holds) == (other.key, other.holds) =>
            {
                let narrowed = self.either([one.narrowed, other.narrowed]);
                Value::Test(self.arena.alloc(Test { narrowed, ..one }))
            }
            _ => UNKNOWN,
        }
    }

    /// Narrows a variable for the rest of this block, if the condition says anything of it.
    pub fn assume(&mut self, condition: Value<'a>) {
        if let Value::Test(&Test { key, narrowed, holds: true }) = condition {
            self.set(key, narrowed, Binding::Local);
        }
    }

    /// Whether the body that starts here leaves at once, as `continue` does.
    pub fn at_exit(&mut self) -> bool {
        let first = self
            .within(self.at + usize::from(self.peek().opens_block())..self.end, |machine| {
                machine.find(|token| token.kind != Kind::End)
            });
        self.token(first).is(Role::Return)
    }
}
