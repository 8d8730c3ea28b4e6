//! Carries out what code in another language was read to do.

use super::Evaluator;
use super::code::Start;
use super::effects::Touch;
use super::variables::Value;
use crate::analysis::{Statement, Word};
use crate::inline::{self, Act};
use crate::rules::keywords::Signal;
use crate::rules::model::Language;
use crate::{glob, hole};

impl<'a> Evaluator<'a> {
    pub(super) fn run_inline(&mut self, language: &'a Language, code: &'a str, start: Start<'a>) {
        if code.trim().len() == 1 && self.report_origin(code) {
            return;
        }
        let context = inline::Context {
            home: self.home(),
            cwd: self.frame.cwd,
            temporary: self.temporary_directory(),
            file: start.name.map_or("", |file| self.directory_at(file)),
            arguments: self.keep(start.arguments.iter().map(|word| self.value_of(*word))),
            stdin: self.stdin,
        };
        let environment = |name: &str| match self.lookup(self.arena.alloc_str(name)) {
            Some(Value::Text(value)) => value,
            _ => hole::ANY,
        };
        let mut acts = inline::read(self.rules, language, code, &context, &environment, self.arena);
        let is_query = |act: &Act<'_>| matches!(act, Act::Query { .. });
        if acts.iter().any(is_query) && self.rules.fits(self.rules.paths.throwaway_databases, code)
        {
            acts.retain(|act| !is_query(act));
        }
        for act in acts {
            self.nested((), |evaluator| evaluator.act(act, start));
        }
    }

    /// Most calls that are named like a query are none, so only the statements that can be read count.
    fn run_query(&mut self, name: &'a str, code: &'a str, start: Start<'a>) {
        let Some(language) = self.rules.language(name).filter(|_| self.spend_bytes(code.len()))
        else {
            return;
        };
        for act in inline::statements(self.rules, language, code, self.arena) {
            if let Act::Statement(_) = act {
                self.act(act, Start { language: name, ..start });
            }
        }
    }

    fn act(&mut self, act: Act<'a>, start: Start<'a>) {
        // A folder listing has the names that start with a dot, too.
        self.frame.shopt.dotglob = true;
        let matching = |path: &'a str, is_glob: bool| Word {
            glob: (is_glob && glob::has_wildcard(path)).then_some(path),
            ..Word::plain(path)
        };
        let folder = |directory: &'a str| (!directory.is_empty()).then(|| Word::plain(directory));
        match act {
            Act::Shell { command, directory } => {
                self.within(folder(directory), |evaluator| {
                    evaluator.run_code(command, Start::shell(&[]))
                });
            }
            Act::Run { words, directory } => {
                let words = self.keep(words.iter().copied().map(Word::plain));
                self.subshell(|evaluator| {
                    evaluator.within(folder(directory), |evaluator| evaluator.invoke(words))
                });
            }
            Act::Effect { kind, path, recursive, glob } => {
                let word = matching(path, glob);
                // We do not follow this code's branches, so what it does is only a possibility.
                self.attempt(|evaluator| {
                    evaluator.touch(Touch { recursive, ..Touch::new(kind) }, word)
                });
            }
            Act::Transfer { from, to, moves } => drop(self.attempt(|evaluator| {
                evaluator.transfer_file(matching(from, from.contains('*')), Word::plain(to), moves)
            })),
            Act::ChangeDirectory(directory) => self.frame.cwd = self.directory_at(directory),
            Act::Include(file) => self.run_file(Word::plain(file), start),
            Act::Evaluate(code) if self.report_origin(code) => {}
            Act::Evaluate(_) => self.alert(Signal::UnknownCode, ""),
            Act::Statement(text) => self.analysis.statements.push(Statement {
                language: start.language,
                text,
                site: self.here(),
            }),
            Act::Query { language, code } => self.run_query(language, code, start),
            Act::TooComplex => {
                self.alert(Signal::Limit, "Its inline code is too complex to follow.")
            }
        }
    }
}
