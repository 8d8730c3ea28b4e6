//! The parser's place in the text, and the small steps that every construct takes.
//!
//! Bash drops a backslash-newline before it looks at anything else, even in the middle
//! of `&&` or `done`. Looking ahead does the same here, so the grammar never sees one.

use bumpalo::Bump;
use bumpalo::collections::String;

use super::arithmetic::Retries;
use super::ast::Span;
use super::heredoc::Heredocs;
use super::{MAX_DEPTH, MAX_ITEMS, ParseError, class};

pub type Result<T> = std::result::Result<T, ParseError>;

pub struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    pub arena: &'a Bump,
    pub depth: u32,
    /// The byte that closes the innermost substitution being read.
    pub closer: Option<u8>,
    pub heredocs: Heredocs<'a>,
    pub retries: Retries<'a>,
    origin: Origin,
    items_left: u32,
}

/// How the text being read relates to the one that spans refer to.
#[derive(Clone, Copy)]
enum Origin {
    /// It is a slice that starts at this offset.
    Slice(u32),
    /// It was unescaped from this range, which everything in it reports.
    Rebuilt(Span),
}

impl<'a> Parser<'a> {
    #[inline]
    pub fn new(text: &'a str, depth: u32, arena: &'a Bump) -> Result<Self> {
        if depth > MAX_DEPTH {
            return Err(ParseError::TooDeep);
        }
        if u32::try_from(text.len()).is_err() {
            return Err(ParseError::Syntax { problem: "the text is too long", offset: u32::MAX });
        }
        let (heredocs, retries) = (Heredocs::new(arena), Retries::new(text.len()));
        Ok(Self {
            text,
            at: 0,
            arena,
            depth,
            closer: None,
            heredocs,
            retries,
            origin: Origin::Slice(0),
            items_left: MAX_ITEMS,
        })
    }

    /// Reads `text`, which is `start..end` of this text or was rebuilt from it, with a parser of its own.
    pub fn inner<T>(
        &mut self,
        text: &'a str,
        (start, end): (usize, usize),
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let span = self.span(start, end);
        let mut inner = Self::new(text, self.depth, self.arena)?;
        inner.origin = match self.origin {
            Origin::Slice(_) if std::ptr::eq(text, &self.text[start..end]) => {
                Origin::Slice(span.start)
            }
            _ => Origin::Rebuilt(span),
        };
        (inner.retries.budget, inner.items_left) = (self.retries.budget, self.items_left);
        let result = read(&mut inner);
        (self.retries.budget, self.items_left) = (inner.retries.budget, inner.items_left);
        result
    }

    /// Reads something that counts as one level of nesting.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_depth(1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Counts a command, a word or a part of one against [`MAX_ITEMS`].
    #[inline]
    pub fn count_item(&mut self) -> Result<()> {
        self.items_left = self.items_left.checked_sub(1).ok_or(ParseError::TooLarge)?;
        Ok(())
    }

    /// Fails when `levels` more would be too deep.
    pub fn check_depth(&self, levels: u32) -> Result<()> {
        if self.depth + levels > MAX_DEPTH { Err(ParseError::TooDeep) } else { Ok(()) }
    }

    #[inline]
    pub fn span(&self, start: usize, end: usize) -> Span {
        match self.origin {
            Origin::Slice(offset) => {
                Span { start: offset + start as u32, end: offset + end as u32 }
            }
            Origin::Rebuilt(span) => span,
        }
    }

    #[cold]
    pub fn error(&self, problem: &'static str) -> ParseError {
        ParseError::Syntax { problem, offset: self.span(self.at, self.at).start }
    }

    #[inline]
    pub fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The first byte from `at` on that is not part of a line continuation, and its place.
    #[inline]
    pub fn look(&self, mut at: usize) -> (Option<u8>, usize) {
        loop {
            let byte = self.byte(at);
            if byte != Some(b'\\') || self.byte(at + 1) != Some(b'\n') {
                return (byte, at);
            }
            at += 2;
        }
    }

    /// The next byte. Steps over line continuations, so that `at += 1` then takes that byte.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        let byte;
        (byte, self.at) = self.look(self.at);
        byte
    }

    /// The byte after the one that [`Self::peek`] gave.
    #[inline]
    pub fn peek_second(&self) -> Option<u8> {
        self.look(self.at + 1).0
    }

    /// Where `token` ends, if it comes next.
    #[inline]
    pub fn end_of(&self, token: &str) -> Option<usize> {
        token.bytes().try_fold(self.at, |at, expected| {
            let (byte, at) = self.look(at);
            (byte == Some(expected)).then_some(at + 1)
        })
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        self.end_of(token).map(|end| self.at = end).is_some()
    }

    pub fn expect(&mut self, token: &str, problem: &'static str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(problem)) }
    }

    /// Takes the run of bytes in `classes` that comes next.
    #[inline]
    pub fn take_while(&mut self, classes: class::Classes) -> &'a str {
        let start = self.at;
        let mut continued = false;
        loop {
            self.at += self.rest().iter().take_while(|&&byte| class::is(byte, classes)).count();
            match self.look(self.at) {
                (Some(byte), at) if class::is(byte, classes) => (self.at, continued) = (at, true),
                _ => return self.since(start, continued),
            }
        }
    }

    /// The text from `start` to here, less its line continuations when it was `continued`.
    #[inline]
    pub fn since(&self, start: usize, continued: bool) -> &'a str {
        let text = &self.text[start..self.at];
        if continued { self.strip_backslashes(text, b"") } else { text }
    }

    /// Drops line continuations, and the backslash before each byte of `escapable`.
    pub fn strip_backslashes(&self, text: &'a str, escapable: &[u8]) -> &'a str {
        let bytes = text.as_bytes();
        let mut stripped = String::new_in(self.arena);
        let (mut copied, mut from) = (0, 0);
        while let Some(found) = bytes.get(from..).and_then(|rest| memchr::memchr(b'\\', rest)) {
            let at = from + found;
            from = at + 2;
            let dropped = match bytes.get(at + 1) {
                Some(b'\n') => 2,
                Some(byte) if escapable.contains(byte) => 1,
                _ => continue,
            };
            if copied == 0 {
                stripped.reserve(text.len());
            }
            stripped.push_str(&text[copied..at]);
            copied = at + dropped;
        }
        if copied == 0 {
            return text;
        }
        stripped.push_str(&text[copied..]);
        stripped.into_bump_str()
    }

    /// Skips blanks and a comment, and gives the byte after them.
    #[inline]
    pub fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'#') => self.at = self.line_end(self.at),
                next => return next,
            }
        }
    }

    /// Skips blanks, comments and newlines, reading the heredocs that a newline starts.
    #[inline]
    pub fn skip_lines(&mut self) -> Result<Option<u8>> {
        loop {
            match self.skip_blanks() {
                Some(b'\n') => self.end_line()?,
                next => return Ok(next),
            }
        }
    }

    /// The place of the first newline from `at` on, or else the end of the text.
    pub fn line_end(&self, at: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[at..])
            .map_or(self.text.len(), |found| at + found)
    }
}
