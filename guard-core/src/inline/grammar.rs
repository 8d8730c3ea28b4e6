//! Looks things up in the table of one language.

use crate::hole;
use crate::rules::Ruleset;
use crate::rules::keywords::{Clause, Habit, Role, Set};
use crate::rules::model::{Callable, Language, SpanForm, Word};
use crate::rules::tables::Text;

/// The owner of a method that counts on any receiver.
pub(super) const ANY_OWNER: &str = "*";

#[derive(Clone, Copy)]
pub(super) struct Grammar<'r> {
    pub rules: &'r Ruleset,
    pub language: &'r Language,
}

impl<'r> Grammar<'r> {
    pub fn has(self, habit: Habit) -> bool {
        self.language.habits.contains(habit)
    }

    pub fn is_sigil(self, byte: u8) -> bool {
        self.rules.bytes(self.language.sigils).contains(&byte)
    }

    pub fn roles(self, word: &str) -> Set<Role> {
        self.word(word).map_or(Set::from_bits(0), |word| word.roles)
    }

    pub fn clauses(self, word: &str) -> Set<Clause> {
        self.word(word).map_or(Set::from_bits(0), |word| word.clauses)
    }

    fn word(self, text: &str) -> Option<&'r Word> {
        self.named(&self.rules[self.language.words], text, |word| word.text).next()
    }

    pub fn callable(self, owner: &str, name: &str) -> Option<&'r Callable> {
        self.named(&self.rules[self.language.calls], name, |call| call.name)
            .find(|call| self.rules.is(call.owner, owner))
    }

    /// The forms whose opener starts with `byte`, in either case.
    pub fn spans(self, byte: u8) -> impl Iterator<Item = &'r SpanForm> {
        let byte = byte.to_ascii_lowercase();
        let listed = byte.is_ascii() && self.language.openers >> byte & 1 != 0;
        let forms = if listed { &self.rules[self.language.spans] } else { &[] };
        let first = move |form: &SpanForm| self.rules.bytes(form.open)[0].to_ascii_lowercase();
        let start = forms.partition_point(|form| first(form) < byte);
        forms[start..].iter().take_while(move |form| first(form) == byte)
    }

    /// Whether `code` names anything that could be reported.
    pub fn may_act(self, code: &str) -> bool {
        let triggers = &self.rules[self.language.triggers];
        let is_trigger = |word: &str| self.named(triggers, word, |&text| text).next().is_some();
        let any_case = self.has(Habit::AnyCase);
        let mut words = code.split(|next: char| !next.is_ascii_alphanumeric() && next != '_');
        words.any(|word| {
            !word.is_empty()
                && (is_trigger(word) || any_case && is_trigger(&word.to_ascii_lowercase()))
        }) || self.rules.strings(self.language.marks).any(|mark| code.contains(mark))
            || !hole::is_known(code)
    }

    fn named<T>(
        self,
        rows: &'r [T],
        name: &str,
        name_of: impl Fn(&T) -> Text,
    ) -> impl Iterator<Item = &'r T> {
        let start = rows.partition_point(|row| {
            let text = name_of(row);
            let length = (text.1 - text.0) as usize;
            length < name.len()
                || length == name.len() && self.rules.bytes(text).iter().lt(name.as_bytes())
        });
        rows[start..].iter().take_while(move |row| self.rules.is(name_of(row), name))
    }
}
