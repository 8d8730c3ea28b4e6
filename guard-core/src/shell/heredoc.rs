//! Reads heredocs, whose bodies start on the line after the one that announces them.
//!
//! As in bash, a body's end is found by lines alone, before anything in it is looked
//! at, so a quote or parenthesis in the prose cannot disturb the script around it.

use std::cell::Cell;

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};

use super::ast::{Part, Word};
use super::cursor::{Parser, Result};
use super::word::Parts;

/// The heredocs whose bodies are still to come.
pub struct Heredocs<'a> {
    pending: Vec<'a, Pending<'a>>,
    /// How many of them were announced outside the current substitution, and wait for a newline out there.
    outer: usize,
    /// Those whose substitution closed before their body, as in `$(cat <<EOF)`, each with the place it closed.
    stranded: Vec<'a, (Pending<'a>, usize)>,
}

#[derive(Clone, Copy)]
struct Pending<'a> {
    delimiter: &'a str,
    quoted: bool,
    strips_tabs: bool,
    body: &'a Cell<Word<'a>>,
}

impl<'a> Heredocs<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { pending: Vec::new_in(arena), outer: 0, stranded: Vec::new_in(arena) }
    }

    /// Sets the pending heredocs aside, and returns what [`Self::leave_substitution`] needs to bring them back.
    pub fn enter_substitution(&mut self) -> usize {
        std::mem::replace(&mut self.outer, self.pending.len())
    }

    pub fn leave_substitution(&mut self, outer: usize, at: usize) {
        self.stranded.extend(self.pending.drain(self.outer..).map(|heredoc| (heredoc, at)));
        self.outer = outer;
    }

    /// Forgets the heredocs of substitutions after `at`, which are about to be read again.
    pub fn rewind(&mut self, at: usize) {
        self.stranded.truncate(self.stranded.partition_point(|&(_, closed)| closed <= at));
    }
}

impl<'a> Parser<'a> {
    /// Reads what follows `<<`, and returns the cell that the body will fill.
    pub fn announce_heredoc(&mut self) -> Result<&'a Cell<Word<'a>>> {
        let strips_tabs = self.eat("-");
        self.skip_blanks();
        let start = self.at;
        let word = self.required_word()?;
        let (delimiter, quoted) = self.delimiter(word, &self.text[start..self.at])?;
        let body = &*self.arena.alloc(Cell::new(Word {
            parts: &[],
            span: self.span(self.at, self.at),
            is_literal: false,
        }));
        self.heredocs.pending.push(Pending { delimiter, quoted, strips_tabs, body });
        Ok(body)
    }

    /// The line that ends a heredoc, and whether any of it was quoted. It loses its quotes but is not expanded.
    fn delimiter(&self, word: Word<'a>, source: &'a str) -> Result<(&'a str, bool)> {
        let mut delimiter = String::new_in(self.arena);
        for part in word.parts {
            let (Part::Bare(text) | Part::Quoted(text)) = part else {
                // Bash respells substitutions and the quotes in them. A wrong guess would hide the commands that follow.
                let unquoted = source.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                let delimiter = unquoted.unwrap_or(source);
                if delimiter.contains(['\'', '"', '\\', '(']) {
                    return Err(self.error("a heredoc's delimiter mixes quotes and substitutions"));
                }
                return Ok((delimiter, unquoted.is_some()));
            };
            delimiter.push_str(text);
        }
        Ok((
            delimiter.into_bump_str(),
            word.parts.iter().any(|part| matches!(part, Part::Quoted(_))),
        ))
    }

    /// Takes the newline that comes next, and the bodies that start after it.
    pub fn end_line(&mut self) -> Result<()> {
        self.check_stranded()?;
        self.at += 1;
        for index in 0..self.heredocs.stranded.len() {
            self.heredoc_body(self.heredocs.stranded[index].0)?;
        }
        for index in self.heredocs.outer..self.heredocs.pending.len() {
            self.heredoc_body(self.heredocs.pending[index])?;
        }
        self.heredocs.stranded.clear();
        self.heredocs.pending.truncate(self.heredocs.outer);
        Ok(())
    }

    /// Checks the end of the text, where a heredoc that is still pending is simply empty.
    pub fn end_text(&self) -> Result<()> {
        self.check_stranded()
    }

    /// Bash cuts a stranded body from the very next line, even out of the middle of a quote. We refuse that.
    fn check_stranded(&self) -> Result<()> {
        match self.heredocs.stranded.first() {
            Some(&(_, closed)) if self.line_end(closed) < self.at => {
                Err(self.error("a heredoc's body starts inside another word"))
            }
            _ => Ok(()),
        }
    }

    fn heredoc_body(&mut self, heredoc: Pending<'a>) -> Result<()> {
        let start = self.at;
        let end = self.skip_body(heredoc)?;
        let mut text = &self.text[start..end];
        if !heredoc.quoted {
            text = self.strip_backslashes(text, b"");
        }
        if heredoc.strips_tabs {
            text = self.strip_tabs(text);
        }
        let mut parts = Parts::new(self.arena);
        if heredoc.quoted {
            parts.push(Part::Quoted(text));
        } else {
            self.inner(text, (start, end), |inner| inner.expansions(&mut parts))?;
        }
        heredoc.body.set(Word {
            parts: parts.finish(),
            span: self.span(start, end),
            is_literal: false,
        });
        Ok(())
    }

    /// Moves past the delimiter, or else to the end of the text, and returns where the body ends.
    fn skip_body(&mut self, heredoc: Pending<'a>) -> Result<usize> {
        let search = memchr::memmem::Finder::new(heredoc.delimiter);
        while self.at < self.text.len() {
            if heredoc.quoted {
                // Without line continuations, only a line that holds the delimiter can end the body.
                let before = &self.rest()[..search.find(self.rest()).unwrap_or(self.rest().len())];
                self.at += memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
            }
            let start = self.at;
            let mut end = self.line_end(start);
            let mut continued = false;
            while !heredoc.quoted && end < self.text.len() && self.is_escaped(start, end) {
                (end, continued) = (self.line_end(end + 1), true);
            }
            self.at = end;
            let line = self.since(start, continued);
            self.at = self.text.len().min(end + 1);
            let trimmed = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { line };
            if line == heredoc.delimiter || trimmed == heredoc.delimiter {
                return Ok(start);
            }
            // In a substitution, `EOF)` ends the body too, and the rest of that line is script again.
            if let Some(closer) = self.closer
                && let Some(rest) = trimmed.strip_prefix(heredoc.delimiter)
                && rest.as_bytes().contains(&closer)
            {
                if continued
                    || self.heredocs.stranded.len() + self.heredocs.pending.len()
                        > self.heredocs.outer + 1
                {
                    return Err(self.error("a heredoc's delimiter shares its line with other text"));
                }
                self.at = end - rest.len();
                return Ok(start);
            }
        }
        Ok(self.at)
    }

    fn strip_tabs(&self, text: &'a str) -> &'a str {
        if !text.starts_with('\t') && !text.contains("\n\t") {
            return text;
        }
        let mut stripped = String::with_capacity_in(text.len(), self.arena);
        stripped.extend(text.split_inclusive('\n').map(|line| line.trim_start_matches('\t')));
        stripped.into_bump_str()
    }
}
