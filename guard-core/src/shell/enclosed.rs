//! Reads text that runs to a closing bracket, not to a blank: operands of `${…}`, indexes and arithmetic.

use super::ast::{Part, Word};
use super::cursor::{Parser, Result};
use super::quote::Quoting;
use super::word::Parts;

/// Where enclosed text ends, and how it is expanded.
#[derive(Clone, Copy)]
pub struct Enclosure {
    /// The bytes that end it, outside any `pair`.
    pub ends: &'static [u8],
    /// Brackets that nest inside it.
    pub pair: Option<(u8, u8)>,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// As in a word.
    Unquoted,
    /// As in the given quotes. Single quotes hide a closing bracket, but stay in the text and stop no expansion.
    Quoted(Quoting),
    /// Single quotes stop no expansion here either, but the text is bare.
    Arithmetic,
}

impl Enclosure {
    pub const BRACKETS: Self =
        Self { ends: b"]", pair: Some((b'[', b']')), style: Style::Arithmetic };
    pub const PARENTHESES: Self =
        Self { ends: b")", pair: Some((b'(', b')')), style: Style::Arithmetic };
}

impl<'a> Parser<'a> {
    /// Reads up to a byte that ends the enclosure, and leaves that byte.
    pub fn enclosed(&mut self, enclosure: Enclosure) -> Result<Word<'a>> {
        self.finish_enclosed(self.at, Parts::new(self.arena), enclosure)
    }

    /// Reads the rest of the enclosed text that began at `start` with `parts`.
    pub fn finish_enclosed(
        &mut self,
        start: usize,
        mut parts: Parts<'a>,
        enclosure: Enclosure,
    ) -> Result<Word<'a>> {
        let quoting = match enclosure.style {
            Style::Unquoted => Quoting::None,
            Style::Quoted(quoting) => quoting,
            Style::Arithmetic => Quoting::Heredoc,
        };
        let mut open = 0;
        loop {
            let run = self.at;
            let mut continued = false;
            let stop = loop {
                let before = self.at;
                let byte = self.peek().ok_or_else(|| self.error("a bracket is never closed"))?;
                continued |= self.at != before;
                if self.is_active(byte, quoting) || (open == 0 && enclosure.ends.contains(&byte)) {
                    break byte;
                }
                match enclosure.pair {
                    Some((opener, _)) if byte == opener => open += 1,
                    Some((_, closer)) if byte == closer => open -= 1,
                    _ => {}
                }
                self.check_depth(open)?;
                self.at += 1;
            };
            match (self.since(run, continued), enclosure.style) {
                ("", _) => {}
                (text, Style::Quoted(_)) => parts.push(Part::Quoted(text)),
                (text, _) => parts.push(Part::Bare(text)),
            }
            if enclosure.ends.contains(&stop) {
                return Ok(Word {
                    parts: parts.finish(),
                    span: self.span(start, self.at),
                    is_literal: false,
                });
            }
            match enclosure.style {
                Style::Unquoted => self.active_part(&mut parts, quoting)?,
                style => self.weakly_quoted_part(&mut parts, style, quoting)?,
            }
        }
    }

    /// Reads a quote, escape or expansion where single quotes do not protect what they hold.
    fn weakly_quoted_part(
        &mut self,
        parts: &mut Parts<'a>,
        style: Style,
        quoting: Quoting,
    ) -> Result<()> {
        self.count_item()?;
        let start = self.at;
        if self.eat("$'") {
            let decoded = self.ansi_c_quoted()?;
            return self.inner(decoded, (start, self.at), |inner| inner.expansions(parts));
        }
        match self.rest() {
            [b'\'', ..] => {
                self.single_quoted()?;
                let (start, end) = if style == Style::Arithmetic {
                    (start + 1, self.at - 1)
                } else {
                    (start, self.at)
                };
                self.inner(&self.text[start..end], (start, end), |inner| inner.expansions(parts))
            }
            [b'\\', next, ..] if !b"$`\"\\}".contains(next) => {
                self.escaped_character();
                parts.push(Part::Quoted(&self.text[start..self.at]));
                Ok(())
            }
            _ => self.active_part(parts, quoting),
        }
    }
}
