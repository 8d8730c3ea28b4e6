//! Reads simple commands: assignments, words and redirects in any order that bash allows.

use super::ast::{Assignment, Command, CommandKind, Part, Word};
use super::class::{self, ASSIGNS, DIGIT, NAME};
use super::cursor::{Parser, Result};
use super::enclosed::Enclosure;
use super::sequence::Sequence;
use super::word::{Parts, Syntax};

/// The builtins whose arguments may be array assignments.
const TAKES_ARRAYS: [&str; 8] =
    ["declare", "local", "export", "readonly", "typeset", "alias", "eval", "let"];

/// What stands where a command's name is still to come.
enum Leading<'a> {
    Assignment(Assignment<'a>),
    Word(Word<'a>),
}

impl<'a> Parser<'a> {
    /// Reads a simple command, or the function definition that it turns out to be.
    pub fn simple(&mut self) -> Result<Command<'a>> {
        let (start, mut end) = (self.at, self.at);
        let mut assignments = Sequence::new(self.arena);
        let mut words: Sequence<Word> = Sequence::new(self.arena);
        let mut redirects = Sequence::new(self.arena);
        loop {
            self.skip_blanks();
            let token = self.at;
            // Before the command's name, literal text may be an assignment.
            if let Some(word) = self.literal_word(if words.is_empty() { ASSIGNS } else { 0 }) {
                self.count_item()?;
                words.push(word);
            } else if self.word_ends_at(token) {
                let Some(redirect) = self.redirect(token, None)? else { break };
                redirects.push(redirect);
            } else {
                match if words.is_empty() {
                    self.leading()?
                } else {
                    Leading::Word(self.word(Syntax::Plain)?)
                } {
                    Leading::Assignment(assignment) => assignments.push(assignment),
                    Leading::Word(word) => match self.byte(self.at) {
                        Some(b'<' | b'>')
                            if let Some(redirect) = self.numbered_redirect(token, word)? =>
                        {
                            redirects.push(redirect);
                        }
                        Some(b'(') if takes_array(words.as_slice(), word) => {
                            words.push(self.array(token, word)?)
                        }
                        _ => words.push(word),
                    },
                }
            }
            end = self.at;
        }
        if end == start {
            return Err(self.error("expected a command"));
        }
        let (assignments, words, redirects) =
            (assignments.finish(), words.finish(), redirects.finish());
        if self.byte(self.at) == Some(b'(') {
            return match (assignments, words, redirects) {
                ([], [name], []) if self.eat_empty_parentheses() => {
                    self.function(start, name.bare().unwrap_or(&self.text[start..end]))
                }
                _ => Err(self.error("unexpected `(`")),
            };
        }
        Ok(Command {
            kind: CommandKind::Simple { assignments, words },
            redirects,
            span: self.span(start, end),
        })
    }

    fn leading(&mut self) -> Result<Leading<'a>> {
        let start = self.at;
        let name = self.take_while(NAME);
        if name.bytes().next().is_none_or(|first| class::is(first, DIGIT))
            || !matches!(self.peek(), Some(b'=' | b'+' | b'['))
        {
            self.at = start;
            return self.word(Syntax::Plain).map(Leading::Word);
        }
        self.assignment(start, name)
    }

    /// Reads on from `name`, which only an `=` makes an assignment.
    fn assignment(&mut self, start: usize, name: &'a str) -> Result<Leading<'a>> {
        let mut index = None;
        if self.eat("[") {
            index = Some(self.enclosed(Enclosure::BRACKETS)?);
            self.at += 1;
        }
        let append = self.eat("+=");
        if append || self.eat("=") {
            let value_start = self.at;
            let mut value = self.word(Syntax::Plain)?;
            if value.parts.is_empty() && self.peek() == Some(b'(') {
                value = self.array(value_start, value)?;
            }
            return Ok(Leading::Assignment(Assignment { name, index, append, value }));
        }
        let mut parts = Parts::new(self.arena);
        match index {
            Some(index) => {
                parts.extend(&[Part::Bare(name), Part::Bare("[")]);
                parts.extend(index.parts);
                parts.push(Part::Bare("]"));
            }
            None => self.at = start,
        }
        self.finish_word(start, parts, Syntax::Plain).map(Leading::Word)
    }

    /// Reads the `(…)` that follows `head`, and whatever else belongs to that word.
    fn array(&mut self, start: usize, head: Word<'a>) -> Result<Word<'a>> {
        self.at += 1;
        let mut elements = Sequence::new(self.arena);
        while let Some(next) = self.skip_lines()?
            && !self.word_ends_at(self.at)
        {
            elements.push(self.word(if next == b'[' { Syntax::Keyed } else { Syntax::Plain })?);
        }
        self.expect(")", "expected `)` to close the array")?;
        let mut parts = Parts::new(self.arena);
        parts.extend(head.parts);
        parts.push(Part::Array(elements.finish()));
        self.finish_word(start, parts, Syntax::Plain)
    }
}

/// Whether `word`, as the next of `words`, may go on with the `(` of an array.
fn takes_array(words: &[Word], word: Word) -> bool {
    words.first().and_then(Word::bare).is_some_and(|program| TAKES_ARRAYS.contains(&program))
        && matches!(word.parts.last(), Some(Part::Bare(text)) if text.ends_with('='))
}
