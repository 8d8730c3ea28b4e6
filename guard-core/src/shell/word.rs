//! Reads words: runs of bare text, quotes and expansions, up to a blank or an operator.

use super::ast::{Part, Word};
use super::class::{self, ACTIVE, Classes, EXTGLOB, LIVE, META};
use super::cursor::{Parser, Result};
use super::quote::Quoting;
use super::sequence::Sequence;

pub type Parts<'a> = Sequence<'a, Part<'a>>;

/// Which groups a word may hold. Inside one, blanks and operators are ordinary text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Extended globs, such as `@(a|b)`.
    Plain,
    /// The right side of `=~`: any parentheses, and `|` even outside them.
    Regex,
    /// An array element that starts with `[key]`.
    Keyed,
}

impl<'a> Parser<'a> {
    /// Whether no word starts or goes on at `at`.
    #[inline]
    pub fn word_ends_at(&self, at: usize) -> bool {
        let (byte, at) = self.look(at);
        byte.is_none_or(|byte| class::is(byte, META)) && !self.is_process_substitution(at)
    }

    /// Skips blanks and reads the word that has to follow.
    pub fn required_word(&mut self) -> Result<Word<'a>> {
        self.skip_blanks();
        if self.word_ends_at(self.at) {
            Err(self.error("expected a word"))
        } else {
            self.word(Syntax::Plain)
        }
    }

    /// Reads a word, which has no parts if none starts here.
    #[inline]
    pub fn word(&mut self, syntax: Syntax) -> Result<Word<'a>> {
        self.count_item()?;
        match (syntax == Syntax::Plain).then(|| self.literal_word(0)).flatten() {
            Some(word) => Ok(word),
            None => self.finish_word(self.at, Parts::new(self.arena), syntax),
        }
    }

    /// Takes a word that is only literal text, as most are, if none of its bytes is in `without`.
    /// One that a redirect follows may be its descriptor, and is left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn literal_word(&mut self, without: Classes) -> Option<Word<'a>> {
        let (start, rest) = (self.at, self.rest());
        let length = class::run_outside(rest, META | ACTIVE | LIVE | without);
        let ends = matches!(rest.get(length), None | Some(b' ' | b'\n' | b';' | b'|' | b')'));
        if length == 0 || !ends {
            return None;
        }
        self.at += length;
        Some(Word { is_literal: true, ..self.bare_word(start, &self.text[start..self.at]) })
    }

    /// The word `text`, which was read from `start` to here.
    #[inline]
    pub fn bare_word(&self, start: usize, text: &'a str) -> Word<'a> {
        Word {
            parts: std::slice::from_ref(self.arena.alloc(Part::Bare(text))),
            span: self.span(start, self.at),
            is_literal: false,
        }
    }

    /// Reads the rest of the word that began at `start` with `parts`.
    pub fn finish_word(
        &mut self,
        start: usize,
        mut parts: Parts<'a>,
        mut syntax: Syntax,
    ) -> Result<Word<'a>> {
        let mut open = 0;
        loop {
            // In `$@(a|b)` the parameter's own name opens a group.
            let after_parameter = matches!(parts.as_slice().last(), Some(Part::Parameter { .. }));
            let previous = if after_parameter { self.text.as_bytes()[self.at - 1] } else { 0 };
            // Most quotes start or end their word, with no bare text to look for.
            match self.byte(self.at) {
                Some(b' ' | b'\n') | None if open == 0 => break,
                Some(b'"' | b'\'') => {}
                _ => {
                    let text = self.bare_text(previous, &mut syntax, &mut open)?;
                    if !text.is_empty() {
                        parts.push(Part::Bare(text));
                    }
                    if self.word_ends_at(self.at) {
                        break;
                    }
                }
            }
            self.active_part(&mut parts, Quoting::None)?;
        }
        if open > 0 {
            return Err(self.error("a pattern's bracket is never closed"));
        }
        let parts = parts.finish();
        let is_literal =
            matches!(parts, [Part::Bare(text)] if !text.bytes().any(|byte| class::is(byte, LIVE)));
        Ok(Word { parts, span: self.span(start, self.at), is_literal })
    }

    /// Takes the text up to the next quote, expansion or end of the word. `open` counts the unclosed groups.
    #[inline]
    fn bare_text(
        &mut self,
        mut previous: u8,
        syntax: &mut Syntax,
        open: &mut u32,
    ) -> Result<&'a str> {
        let start = self.at;
        let mut continued = false;
        loop {
            if *syntax != Syntax::Keyed {
                let run = class::run_outside(self.rest(), META | ACTIVE);
                if run > 0 {
                    previous = self.rest()[run - 1];
                    self.at += run;
                }
            }
            let before = self.at;
            let next = self.peek();
            continued |= self.at != before;
            let Some(byte) = next.filter(|&byte| !self.is_active(byte, Quoting::None)) else {
                break;
            };
            match (byte, *syntax) {
                (b'[', Syntax::Keyed) | (b'(', Syntax::Regex) => *open += 1,
                (b'(', Syntax::Plain) if *open > 0 || class::is(previous, EXTGLOB) => *open += 1,
                (b']', Syntax::Keyed) if *open <= 1 => (*open, *syntax) = (0, Syntax::Plain),
                (b']', Syntax::Keyed) | (b')', Syntax::Plain | Syntax::Regex) if *open > 0 => {
                    *open -= 1
                }
                (b'|', Syntax::Regex) => {}
                _ if *open == 0 && class::is(byte, META) => break,
                _ => {}
            }
            self.check_depth(*open)?;
            previous = byte;
            self.at += 1;
        }
        Ok(self.since(start, continued))
    }

    /// Whether `byte`, which comes next, starts a quote, an escape or an expansion.
    #[inline]
    pub fn is_active(&self, byte: u8, quoting: Quoting) -> bool {
        match byte {
            b'$' => self.is_expansion(self.at) || matches!(self.peek_second(), Some(b'\'' | b'"')),
            b'<' | b'>' => quoting == Quoting::None && self.is_process_substitution(self.at),
            _ => class::is(byte, ACTIVE),
        }
    }

    /// Reads the quote, escape or expansion that [`Self::is_active`] saw.
    pub fn active_part(&mut self, parts: &mut Parts<'a>, quoting: Quoting) -> Result<()> {
        self.count_item()?;
        match self.peek() {
            Some(b'\\') => parts.push(Part::Quoted(self.escaped_character())),
            Some(b'\'') => parts.push(Part::Quoted(self.single_quoted()?)),
            Some(b'<' | b'>') => parts.push(self.process_substitution()?),
            Some(b'$') if self.eat("$'") => parts.push(Part::Quoted(self.ansi_c_quoted()?)),
            _ if self.eat("\"") || self.eat("$\"") => self.double_quoted(parts)?,
            _ => self.expansion(parts, quoting)?,
        }
        Ok(())
    }
}
