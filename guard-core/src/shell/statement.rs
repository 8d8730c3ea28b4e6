//! Reads scripts, lists, `&&` chains and pipelines, each with a loop, so length costs no stack.

use super::Parsed;
use super::ast::{Command, Connector, List, Pipeline, Statement};
use super::cursor::{Parser, Result};
use super::keyword::Keyword;
use super::sequence::Sequence;

impl<'a> Parser<'a> {
    /// Reads the whole text.
    pub fn script(&mut self) -> Parsed<'a> {
        let mut statements = Sequence::new(self.arena);
        let outcome = self.statements(&mut statements).and_then(|last| {
            if self.peek().is_some() {
                return Err(self.error("unexpected token"));
            }
            self.end_text()?;
            statements.extend(last.as_slice());
            Ok(())
        });
        Parsed { script: statements.finish(), error: outcome.err() }
    }

    /// Reads statements up to the first token that cannot start one.
    pub fn list(&mut self) -> Result<List<'a>> {
        let mut statements = Sequence::new(self.arena);
        let last = self.statements(&mut statements)?;
        statements.extend(last.as_slice());
        Ok(statements.finish())
    }

    /// A list that may not be empty.
    pub fn body(&mut self) -> Result<List<'a>> {
        let list = self.list()?;
        if list.is_empty() { Err(self.error("expected a command")) } else { Ok(list) }
    }

    /// Collects the statements that a separator ends, and returns a last one that has none.
    fn statements(
        &mut self,
        complete: &mut Sequence<'a, Statement<'a>>,
    ) -> Result<Option<Statement<'a>>> {
        while !matches!(self.skip_lines()?, None | Some(b')' | b';'))
            && let keyword = self.keyword()
            && !matches!(keyword, Some((Keyword::Closes, _)))
        {
            let mut statement = self.statement(keyword)?;
            match self.peek() {
                Some(b'\n') => {}
                Some(b';') if !matches!(self.peek_second(), Some(b';' | b'&')) => self.at += 1,
                Some(b'&') => {
                    self.at += 1;
                    statement.background = true;
                }
                _ => return Ok(Some(statement)),
            }
            complete.push(statement);
        }
        Ok(None)
    }

    fn statement(&mut self, keyword: Option<(Keyword, usize)>) -> Result<Statement<'a>> {
        let first = self.pipeline(keyword)?;
        let mut rest = Sequence::new(self.arena);
        loop {
            let connector = if self.eat("&&") {
                Connector::And
            } else if self.eat("||") {
                Connector::Or
            } else {
                return Ok(Statement { first, rest: rest.finish(), background: false });
            };
            self.skip_lines()?;
            rest.push((connector, self.pipeline(self.keyword())?));
        }
    }

    fn pipeline(&mut self, mut keyword: Option<(Keyword, usize)>) -> Result<Pipeline<'a>> {
        let mut negated = false;
        // `!(…)` is a negated subshell here, as it is with `extglob` off: that reading runs more.
        while let Some((prefix @ (Keyword::Bang | Keyword::Time), end)) = keyword {
            self.at = end;
            if prefix == Keyword::Bang {
                negated = !negated;
            } else {
                for option in ["-p", "--"] {
                    self.skip_blanks();
                    self.eat_word(option);
                }
            }
            if matches!(self.skip_blanks(), None | Some(b'\n' | b';' | b')')) {
                self.count_item()?;
                return Ok(Pipeline { negated, stages: &[] });
            }
            keyword = self.keyword();
        }
        let mut stages = Sequence::new(self.arena);
        loop {
            self.count_item()?;
            stages.push(self.command(keyword)?);
            if self.skip_blanks() != Some(b'|') || self.peek_second() == Some(b'|') {
                return Ok(Pipeline { negated, stages: stages.finish() });
            }
            self.at += 1;
            self.eat("&");
            self.skip_lines()?;
            keyword = self.keyword();
        }
    }

    /// Reads the command that starts here, with `keyword` if it has one.
    #[inline]
    fn command(&mut self, keyword: Option<(Keyword, usize)>) -> Result<Command<'a>> {
        match keyword {
            None if self.peek() == Some(b'(') => self.compound(),
            // After a pipe, `time` is the program of that name.
            None | Some((Keyword::Time, _)) => self.simple(),
            Some((Keyword::Opens(_), _)) => self.compound(),
            Some((Keyword::Function, end)) => self.keyword_function(end),
            Some((Keyword::Coproc, end)) => self.coproc(end),
            Some((Keyword::Bang | Keyword::Closes, _)) => Err(self.error("unexpected keyword")),
        }
    }
}
