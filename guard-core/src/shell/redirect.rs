//! Reads redirects. Heredoc bodies come later in the text, and are left to their own module.

use super::ast::{Redirect, RedirectKind, Word};
use super::class;
use super::cursor::{Parser, Result};
use super::sequence::Sequence;
use super::word::Syntax;

impl<'a> Parser<'a> {
    /// Reads a redirect if its operator comes next. Its `descriptor`, if any, was read from `start`.
    #[inline]
    pub fn redirect(
        &mut self,
        start: usize,
        descriptor: Option<u32>,
    ) -> Result<Option<Redirect<'a>>> {
        let kind = match self.peek() {
            Some(b'<') => self.input()?,
            Some(b'>') => self.output()?,
            Some(b'&') if self.eat("&>>") => RedirectKind::Append(self.required_word()?),
            Some(b'&') if self.eat("&>") => RedirectKind::Write(self.required_word()?),
            _ => return Ok(None),
        };
        Ok(Some(Redirect { descriptor, kind, span: self.span(start, self.at) }))
    }

    /// Reads the redirect whose `<` or `>` comes next, if `word`, read from `start`, is a descriptor for it.
    pub fn numbered_redirect(
        &mut self,
        start: usize,
        word: Word<'a>,
    ) -> Result<Option<Redirect<'a>>> {
        match word.bare().and_then(descriptor) {
            None => Ok(None),
            descriptor => self.redirect(start, descriptor),
        }
    }

    /// Reads the redirects after a compound command, and gives the place where that command then ends.
    pub fn trailing_redirects(&mut self) -> Result<(&'a [Redirect<'a>], usize)> {
        let mut redirects = Sequence::new(self.arena);
        loop {
            let end = self.at;
            let next = self.skip_blanks();
            let start = self.at;
            let redirect = if matches!(next, Some(b'0'..=b'9' | b'{')) {
                let word = self.word(Syntax::Plain)?;
                let redirect = self.numbered_redirect(start, word)?;
                Some(redirect.ok_or_else(|| self.error("unexpected word"))?)
            } else {
                self.redirect(start, None)?
            };
            match redirect {
                Some(redirect) => redirects.push(redirect),
                None => return Ok((redirects.finish(), end)),
            }
        }
    }

    fn input(&mut self) -> Result<RedirectKind<'a>> {
        self.at += 1;
        Ok(if self.eat("<<") {
            RedirectKind::HereString(self.required_word()?)
        } else if self.eat("<") {
            RedirectKind::Heredoc(self.announce_heredoc()?)
        } else if self.eat("&") {
            RedirectKind::DuplicateInput(self.duplicated()?)
        } else if self.eat(">") {
            RedirectKind::ReadWrite(self.required_word()?)
        } else {
            RedirectKind::Read(self.required_word()?)
        })
    }

    fn output(&mut self) -> Result<RedirectKind<'a>> {
        self.at += 1;
        Ok(if self.eat(">") {
            RedirectKind::Append(self.required_word()?)
        } else if self.eat("&") {
            RedirectKind::DuplicateOutput(self.duplicated()?)
        } else {
            self.eat("|");
            RedirectKind::Write(self.required_word()?)
        })
    }

    /// The word after `<&` or `>&`. A dash there is a whole token: `>&-ls` runs `ls`.
    fn duplicated(&mut self) -> Result<Word<'a>> {
        self.skip_blanks();
        let start = self.at;
        if self.eat("-") { Ok(self.bare_word(start, "-")) } else { self.required_word() }
    }
}

/// The descriptor that `2` or `{name}` stands for before an operator.
fn descriptor(text: &str) -> Option<u32> {
    if let Some(variable) = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')) {
        let element = variable.strip_suffix(']').and_then(|element| element.split_once('['));
        return class::is_name(element.map_or(variable, |(array, _)| array)).then_some(u32::MAX);
    }
    // A number too large for a C `int` is an ordinary word.
    text.parse::<i32>()
        .ok()
        .filter(|_| text.starts_with(|first: char| first.is_ascii_digit()))
        .map(i32::unsigned_abs)
}
