//! Tells the expansions apart, and reads those that hold commands.

use super::ParseError;
use super::arithmetic::Place;
use super::ast::{List, Part};
use super::class::{self, NAME, SPECIAL};
use super::cursor::{Parser, Result};
use super::enclosed::Enclosure;
use super::quote::Quoting;
use super::word::Parts;

impl<'a> Parser<'a> {
    /// Whether the `$` at `at` starts an expansion. Otherwise it is a dollar sign.
    pub fn is_expansion(&self, at: usize) -> bool {
        self.look(at + 1).0.is_some_and(|byte| {
            class::is(byte, NAME | SPECIAL) || matches!(byte, b'(' | b'{' | b'[')
        })
    }

    #[inline]
    pub fn is_process_substitution(&self, at: usize) -> bool {
        matches!(self.byte(at), Some(b'<' | b'>')) && self.look(at + 1).0 == Some(b'(')
    }

    /// Reads the expansion whose `$` or backtick comes next.
    pub fn expansion(&mut self, parts: &mut Parts<'a>, quoting: Quoting) -> Result<()> {
        if self.eat("`") {
            return self.backticks(parts, quoting);
        }
        self.at += 1;
        let quoted = quoting != Quoting::None;
        let part = match self.peek() {
            Some(opener @ (b'(' | b'{' | b'[')) => {
                self.at += 1;
                self.nested(|parser| parser.bracketed_expansion(opener, quoting))?
            }
            _ => Part::Parameter { parameter: self.short_parameter(), quoted },
        };
        parts.push(part);
        Ok(())
    }

    /// Reads from after `$(`, `${` or `$[`.
    fn bracketed_expansion(&mut self, opener: u8, quoting: Quoting) -> Result<Part<'a>> {
        let quoted = quoting != Quoting::None;
        Ok(match opener {
            b'(' => match self.arithmetic(Place::Word)? {
                Some(expression) => Part::Arithmetic(self.arena.alloc(expression)),
                None => Part::Command { script: self.substituted(b')')?, quoted },
            },
            b'[' => {
                let expression = self.enclosed(Enclosure::BRACKETS)?;
                self.at += 1;
                Part::Arithmetic(self.arena.alloc(expression))
            }
            _ if matches!(self.peek(), Some(b' ' | b'\t' | b'\n' | b'|')) => {
                self.eat("|");
                Part::Command { script: self.substituted(b'}')?, quoted }
            }
            _ => Part::Parameter { parameter: self.braced_parameter(quoting)?, quoted },
        })
    }

    /// Reads the `<(…)` or `>(…)` that comes next.
    pub fn process_substitution(&mut self) -> Result<Part<'a>> {
        let writes = self.peek() == Some(b'>');
        self.at += 1;
        self.eat("(");
        Ok(Part::Process { script: self.nested(|parser| parser.substituted(b')'))?, writes })
    }

    /// Reads a substitution's commands and its `closer`.
    fn substituted(&mut self, closer: u8) -> Result<List<'a>> {
        let outer_closer = self.closer.replace(closer);
        let outer_heredocs = self.heredocs.enter_substitution();
        let script = self.list()?;
        if self.peek() != Some(closer) {
            return Err(self.error("a substitution is never closed"));
        }
        self.at += 1;
        self.heredocs.leave_substitution(outer_heredocs, self.at);
        self.closer = outer_closer;
        Ok(script)
    }

    /// Reads from after the opening backtick. Bash finds the closing one first, and parses the inside when it runs it.
    fn backticks(&mut self, parts: &mut Parts<'a>, quoting: Quoting) -> Result<()> {
        let start = self.at;
        let source = self.until_unescaped(b'`', "a backtick is never closed")?;
        let text = self.strip_backslashes(source, quoting.escapable());
        let parsed = self
            .inner(text, (start, self.at - 1), |inner| inner.nested(|inner| Ok(inner.script())))?;
        if parsed.error.is_none() || !parsed.script.is_empty() {
            parts.push(Part::Command { script: parsed.script, quoted: quoting != Quoting::None });
        }
        match parsed.error {
            None => {}
            Some(ParseError::Syntax { .. }) => parts.push(Part::Unreadable),
            Some(error) => return Err(error),
        }
        Ok(())
    }
}
