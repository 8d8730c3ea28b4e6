//! Reads compound commands, and the functions and coprocesses that are built on them.

use super::arithmetic::Place;
use super::ast::{CaseArm, Command, CommandKind, List};
use super::class::NAME;
use super::cursor::{Parser, Result};
use super::keyword::{Compound, Keyword};
use super::sequence::Sequence;

impl<'a> Parser<'a> {
    /// Reads a compound command and its redirects.
    pub fn compound(&mut self) -> Result<Command<'a>> {
        let start = self.at;
        let kind = self.nested(Self::compound_kind)?;
        let (redirects, end) = self.trailing_redirects()?;
        Ok(Command { kind, redirects, span: self.span(start, end) })
    }

    fn compound_kind(&mut self) -> Result<CommandKind<'a>> {
        if self.eat("(") {
            if let Some(expression) = self.arithmetic(Place::Command)? {
                return Ok(CommandKind::Arithmetic(expression));
            }
            let body = self.body()?;
            self.expect(")", "expected `)`")?;
            return Ok(CommandKind::Subshell(body));
        }
        let Some((Keyword::Opens(compound), end)) = self.keyword() else {
            return Err(self.error("expected a compound command"));
        };
        self.at = end;
        match compound {
            Compound::Group => self.group().map(CommandKind::Group),
            Compound::Test => self.condition().map(CommandKind::Test),
            Compound::If => self.if_clause(),
            Compound::While | Compound::Until => {
                let condition = self.body()?;
                Ok(CommandKind::While {
                    until: compound == Compound::Until,
                    condition,
                    body: self.do_group()?,
                })
            }
            Compound::For => self.for_clause(),
            Compound::Case => self.case_clause(),
        }
    }

    fn group(&mut self) -> Result<List<'a>> {
        self.body_until("}", "expected `}`")
    }

    fn do_group(&mut self) -> Result<List<'a>> {
        self.expect_word("do", "expected `do`")?;
        self.body_until("done", "expected `done`")
    }

    fn body_until(&mut self, keyword: &str, problem: &'static str) -> Result<List<'a>> {
        let body = self.body()?;
        self.expect_word(keyword, problem)?;
        Ok(body)
    }

    fn if_clause(&mut self) -> Result<CommandKind<'a>> {
        let mut branches = Sequence::new(self.arena);
        while branches.is_empty() || self.eat_word("elif") {
            let condition = self.body_until("then", "expected `then`")?;
            branches.push((condition, self.body()?));
        }
        let otherwise = if self.eat_word("else") { self.body()? } else { &[] };
        self.expect_word("fi", "expected `fi`")?;
        Ok(CommandKind::If { branches: branches.finish(), otherwise })
    }

    fn for_clause(&mut self) -> Result<CommandKind<'a>> {
        self.skip_blanks();
        if self.eat("(") {
            let header =
                self.arithmetic(Place::Command)?.ok_or_else(|| self.error("expected `((…))`"))?;
            return Ok(CommandKind::ArithmeticFor { header, body: self.for_body()? });
        }
        let name = self.declared_name()?;
        self.skip_lines()?;
        let mut words = None;
        if self.eat_word("in") {
            let mut listed = Sequence::new(self.arena);
            while !matches!(self.skip_blanks(), Some(b';' | b'\n')) {
                listed.push(self.required_word()?);
            }
            words = Some(listed.finish());
        }
        Ok(CommandKind::For { name, words, body: self.for_body()? })
    }

    fn for_body(&mut self) -> Result<List<'a>> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_word("{") { self.group() } else { self.do_group() }
    }

    fn case_clause(&mut self) -> Result<CommandKind<'a>> {
        let subject = self.required_word()?;
        self.skip_lines()?;
        self.expect_word("in", "expected `in`")?;
        let mut arms = Sequence::new(self.arena);
        loop {
            self.skip_lines()?;
            if self.eat_word("esac") {
                break;
            }
            self.eat("(");
            let mut patterns = Sequence::new(self.arena);
            while patterns.is_empty() || self.eat("|") {
                patterns.push(self.required_word()?);
                self.skip_blanks();
            }
            self.expect(")", "expected `)` after the pattern")?;
            let body = self.list()?;
            let falls_through = self.eat(";;&") || self.eat(";&");
            arms.push(CaseArm { patterns: patterns.finish(), body, falls_through });
            if !falls_through && !self.eat(";;") {
                self.expect_word("esac", "expected `esac`")?;
                break;
            }
        }
        Ok(CommandKind::Case { subject, arms: arms.finish() })
    }

    /// The name of a loop variable or function. Bash reads any word there and never expands it.
    fn declared_name(&mut self) -> Result<&'a str> {
        self.skip_blanks();
        let start = self.at;
        Ok(self.required_word()?.bare().unwrap_or(&self.text[start..self.at]))
    }

    /// Reads a definition that starts with the keyword `function`, which ends at `keyword_end`.
    pub fn keyword_function(&mut self, keyword_end: usize) -> Result<Command<'a>> {
        let start = std::mem::replace(&mut self.at, keyword_end);
        let name = self.declared_name()?;
        self.eat_empty_parentheses();
        self.function(start, name)
    }

    pub fn eat_empty_parentheses(&mut self) -> bool {
        let start = self.at;
        let found = ["(", ")"].into_iter().all(|parenthesis| {
            self.skip_blanks();
            self.eat(parenthesis)
        });
        if !found {
            self.at = start;
        }
        found
    }

    /// Reads the body of the function whose definition began at `start`.
    pub fn function(&mut self, start: usize, name: &'a str) -> Result<Command<'a>> {
        self.skip_lines()?;
        let body = self.compound()?;
        Ok(self.around(start, body, |body| CommandKind::Function { name, body }))
    }

    pub fn coproc(&mut self, keyword_end: usize) -> Result<Command<'a>> {
        let start = std::mem::replace(&mut self.at, keyword_end);
        self.skip_blanks();
        let first_word = self.at;
        // A first word names the coprocess only when a compound command follows it.
        if !self.at_compound() {
            self.take_while(NAME);
            if self.word_ends_at(self.at) {
                self.skip_blanks();
            } else {
                self.at = first_word;
            }
        }
        let body = if self.at_compound() {
            self.compound()?
        } else {
            self.at = first_word;
            self.simple()?
        };
        Ok(self.around(start, body, CommandKind::Coproc))
    }

    fn at_compound(&mut self) -> bool {
        self.peek() == Some(b'(') || matches!(self.keyword(), Some((Keyword::Opens(_), _)))
    }

    /// A command that runs from `start` to the end of the `body` that it holds.
    fn around(
        &self,
        start: usize,
        body: Command<'a>,
        kind: impl FnOnce(&'a Command<'a>) -> CommandKind<'a>,
    ) -> Command<'a> {
        let mut span = self.span(start, start);
        span.end = body.span.end;
        Command { kind: kind(self.arena.alloc(body)), redirects: &[], span }
    }
}
