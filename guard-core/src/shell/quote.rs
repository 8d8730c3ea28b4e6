//! Reads quoted text: single and double quotes, `$'…'`, backslashes, and the inside of heredocs.

use super::ParseError;
use super::ast::Part;
use super::class::{self, INTERRUPTS};
use super::cursor::{Parser, Result};
use super::escape::unescape;
use super::word::Parts;

/// The quotes that surround an expansion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    Double,
    /// Like double quotes, except that `"` is an ordinary character.
    Heredoc,
}

impl Quoting {
    /// The bytes that lose a backslash before them, in such text or in backticks within it.
    pub fn escapable(self) -> &'static [u8] {
        if self == Self::Double { b"$`\\\"" } else { b"$`\\" }
    }
}

impl<'a> Parser<'a> {
    /// Takes a backslash and gives the character after it. At the end of the text it stands for itself.
    pub fn escaped_character(&mut self) -> &'a str {
        let start = if self.at + 1 < self.text.len() { self.at + 1 } else { self.at };
        self.at = self.text.ceil_char_boundary(start + 1);
        &self.text[start..self.at]
    }

    /// Takes `'…'` and gives the inside.
    pub fn single_quoted(&mut self) -> Result<&'a str> {
        let start = self.at + 1;
        let length = memchr::memchr(b'\'', &self.rest()[1..])
            .ok_or_else(|| self.error("a `'` is never closed"))?;
        self.at = start + length + 1;
        Ok(&self.text[start..start + length])
    }

    /// Reads from after `$'`, and gives the decoded text.
    pub fn ansi_c_quoted(&mut self) -> Result<&'a str> {
        let decoded = unescape(self.until_unescaped(b'\'', "a `$'` is never closed")?, self.arena);
        Ok(decoded.split_once('\0').map_or(decoded, |(before, _)| before))
    }

    /// Takes the text up to a `closer` that no backslash escapes, and that closer.
    pub fn until_unescaped(&mut self, closer: u8, problem: &'static str) -> Result<&'a str> {
        let start = self.at;
        let mut candidates = memchr::memchr_iter(closer, self.rest()).map(|found| start + found);
        let end = candidates
            .find(|&at| !self.is_escaped(start, at))
            .ok_or_else(|| self.error(problem))?;
        self.at = end + 1;
        Ok(&self.text[start..end])
    }

    /// Whether an odd number of backslashes stands right before `at`, looking no further back than `start`.
    #[inline]
    pub fn is_escaped(&self, start: usize, at: usize) -> bool {
        self.text.as_bytes()[start..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2
            == 1
    }

    /// Reads from after the opening `"`.
    pub fn double_quoted(&mut self, parts: &mut Parts<'a>) -> Result<()> {
        let (start, count) = (self.at, parts.as_slice().len());
        self.quoted_parts(parts, Quoting::Double)?;
        if !self.eat("\"") {
            self.at = start - 1;
            return Err(self.error("a `\"` is never closed"));
        }
        if parts.as_slice().len() == count {
            parts.push(Part::Quoted(""));
        }
        Ok(())
    }

    /// Reads the whole text as the body of an unquoted heredoc, which bash parses only as it expands it.
    pub fn expansions(&mut self, parts: &mut Parts<'a>) -> Result<()> {
        match self.quoted_parts(parts, Quoting::Heredoc).and_then(|()| self.end_text()) {
            Err(ParseError::Syntax { .. }) => {
                parts.push(Part::Unreadable);
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Reads text and expansions up to the closing quote or the end of the text.
    fn quoted_parts(&mut self, parts: &mut Parts<'a>, quoting: Quoting) -> Result<()> {
        loop {
            let text = self.quoted_text(quoting);
            if !text.is_empty() {
                parts.push(Part::Quoted(text));
            }
            if matches!(self.byte(self.at), None | Some(b'"')) {
                return Ok(());
            }
            self.count_item()?;
            self.expansion(parts, quoting)?;
        }
    }

    /// Takes the text up to the next expansion or the closing quote, with its escapes resolved.
    #[inline]
    fn quoted_text(&mut self, quoting: Quoting) -> &'a str {
        let (start, mut has_escape) = (self.at, false);
        loop {
            let rest = self.rest();
            self.at += match quoting {
                // Only a heredoc is likely to be long enough to repay the set-up.
                Quoting::Heredoc => memchr::memchr3(b'\\', b'$', b'`', rest).unwrap_or(rest.len()),
                _ => class::run_outside(rest, INTERRUPTS),
            };
            match self.byte(self.at) {
                Some(b'\\') => {
                    has_escape = true;
                    self.at = (self.at + 2).min(self.text.len());
                }
                Some(b'$') if !self.is_expansion(self.at) => self.at += 1,
                _ => break,
            }
        }
        let text = &self.text[start..self.at];
        if has_escape { self.strip_backslashes(text, quoting.escapable()) } else { text }
    }
}
