//! Turns the words of the tree into arguments: tildes, substitutions and quoting.

use bumpalo::collections::Vec as ArenaVec;

use super::variables::Value;
use super::{Evaluator, braces};
use crate::analysis::Word;
use crate::choice::Choice;
use crate::disk::Change;
use crate::rules::keywords::Signal;
use crate::shell::ast::{self, List, Part};
use crate::shell::is_name;
use crate::{glob, hole, path};

/// The most choices that are opened to find the end of a substitution's output.
const MAX_TRIMMED: usize = 64;

/// A stretch of an expanded word.
#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Quoted(&'a str),
    /// Its glob characters are live.
    Bare(&'a str),
    /// The result of an unquoted expansion: it is split, and its glob characters are live.
    Expanded(&'a str),
    /// The gap between two elements of `"$@"`, with what fills it where they are joined.
    Gap(&'a str),
    /// What follows may be any number of words.
    Loose,
}

pub(super) type Pieces<'a> = ArenaVec<'a, Piece<'a>>;

impl<'a> Piece<'a> {
    pub fn of(text: &'a str, quoted: bool) -> Self {
        if quoted { Self::Quoted(text) } else { Self::Expanded(text) }
    }

    pub fn text(self) -> &'a str {
        match self {
            Self::Quoted(text) | Self::Bare(text) | Self::Expanded(text) | Self::Gap(text) => text,
            Self::Loose => "",
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn expand_words(&mut self, words: &[ast::Word<'a>]) -> &'a [Word<'a>] {
        let mut expanded = ArenaVec::with_capacity_in(words.len(), self.arena);
        for word in words {
            self.expand_word(word, &mut expanded);
        }
        expanded.into_bump_slice()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn expand_word(&mut self, word: &ast::Word<'a>, into: &mut ArenaVec<'a, Word<'a>>) {
        let written =
            self.source.get(word.span.start as usize..word.span.end as usize).unwrap_or_default();
        // The text of a loop body is read again each round.
        self.spend_bytes(written.len().min(64));
        let text = match *word.parts {
            [Part::Bare(text)] if word.is_literal => text,
            [Part::Quoted(text)] => text,
            _ => return self.expand_parts(word.parts, written, into),
        };
        into.push(Word { text, written, ..Word::default() })
    }

    fn expand_parts(
        &mut self,
        parts: &[Part<'a>],
        written: &'a str,
        into: &mut ArenaVec<'a, Word<'a>>,
    ) {
        let mut expand = |evaluator: &mut Self, parts: &[Part<'a>]| {
            let pieces = evaluator.pieces(parts);
            evaluator.split(&pieces, Word { written, ..Word::default() }, into);
        };
        if braces::may_expand(parts) {
            self.expand_braces(parts, written).iter().for_each(|parts| expand(self, parts));
        } else {
            expand(self, parts);
        }
    }

    /// A word where nothing is split or globbed, as on the right of an assignment.
    pub(super) fn expand_text(&mut self, word: &ast::Word<'a>) -> &'a str {
        if let [Part::Quoted(text)] = word.parts {
            return text;
        }
        let pieces = self.pieces(word.parts);
        self.joined(&pieces)
    }

    pub(super) fn joined(&mut self, pieces: &[Piece<'a>]) -> &'a str {
        match pieces {
            [only] => only.text(),
            _ => self.concat(self.keep(pieces.iter().map(|piece| piece.text()))),
        }
    }

    /// A word as a pattern, in which what was quoted is escaped.
    pub(super) fn expand_pattern(&mut self, word: &ast::Word<'a>) -> &'a str {
        let pieces = self.pieces(word.parts);
        self.pattern(&pieces)
    }

    pub(super) fn pattern(&mut self, pieces: &[Piece<'a>]) -> &'a str {
        let escaped = self.keep(pieces.iter().map(|piece| match piece {
            Piece::Quoted(text) => self.escaped(text),
            other => other.text(),
        }));
        self.concat(escaped)
    }

    fn escaped(&self, text: &'a str) -> &'a str {
        let escape = |text| &*self.arena.alloc_str(&glob::escape(text).collect::<String>());
        if self.disk.choices.first_one_of(text).is_none() {
            return escape(text);
        }
        let all = self.disk.choices.alternatives(text);
        self.disk.choices.one_of(self.keep(all.into_iter().map(escape)))
    }

    /// A word as one value, in which a glob stands as a choice of its matches.
    pub(super) fn value_of(&self, word: Word<'a>) -> &'a str {
        match word.glob.filter(|_| !self.site.remote) {
            Some(pattern) => self.disk.choices.add(Choice::Glob {
                cwd: self.frame.cwd,
                pattern,
                dotfiles: self.frame.shopt.dotglob,
            }),
            None => word.text,
        }
    }

    pub(super) fn pieces(&mut self, parts: &[Part<'a>]) -> Pieces<'a> {
        let mut pieces = Pieces::with_capacity_in(parts.len() + 1, self.arena);
        for (position, part) in parts.iter().enumerate() {
            match *part {
                Part::Bare(text) if position == 0 => self.tilde(text, parts.get(1), &mut pieces),
                Part::Bare(text) => pieces.push(Piece::Bare(text)),
                Part::Quoted(text) => pieces.push(Piece::Quoted(text)),
                Part::Parameter { parameter, quoted } => {
                    self.parameter(parameter, quoted, &mut pieces)
                }
                Part::Command { script, quoted } => {
                    pieces.push(Piece::of(self.substitute(script), quoted))
                }
                Part::Arithmetic(expression) => {
                    let value = self.nested(None, |evaluator| evaluator.arithmetic(expression));
                    pieces.push(Piece::Quoted(self.number_text(value)));
                }
                Part::Process { script, writes } => {
                    pieces.push(Piece::Quoted(self.process(script, writes)))
                }
                Part::Array(elements) => {
                    self.expand_words(elements);
                    pieces.push(Piece::Quoted(hole::ANY));
                }
                Part::Unreadable => {
                    self.alert(Signal::Syntax, "A command substitution in it does not parse.");
                    pieces.push(Piece::Quoted(hole::ANY));
                }
            }
        }
        pieces
    }

    /// Expands a tilde at the start of a word, or after the `=` of one that looks like an assignment (`of=~/x`).
    fn tilde(&mut self, text: &'a str, next: Option<&Part<'a>>, into: &mut Pieces<'a>) {
        let start = text
            .find('~')
            .filter(|&at| at == 0 || text[..at].strip_suffix('=').is_some_and(is_name));
        let end = start.and_then(|at| {
            text[at..].find('/').map(|length| at + length).or(next.is_none().then_some(text.len()))
        });
        let (Some(start), Some(end)) = (start, end) else { return into.push(Piece::Bare(text)) };
        let directory = match &text[start + 1..end] {
            "" => self.home(),
            "+" => self.frame.cwd,
            "-" => self.frame.previous_cwd,
            user if user == self.text_of("USER") || user == path::file_name(self.home()) => {
                self.home()
            }
            user if is_name(&user.replace(['-', '.'], "")) => self.disk.child("/home", user),
            _ => return into.push(Piece::Bare(text)),
        };
        into.extend([
            Piece::Bare(&text[..start]),
            Piece::Quoted(directory),
            Piece::Bare(&text[end..]),
        ]);
    }

    /// With `HOME` unset, bash asks the password file.
    pub(super) fn home(&self) -> &'a str {
        match self.lookup("HOME") {
            Some(Value::Text(home)) => home,
            _ => hole::ANY,
        }
    }

    fn substitute(&mut self, script: List<'a>) -> &'a str {
        let output = self.withholding(|evaluator| evaluator.output_of(script));
        let mut budget = MAX_TRIMMED;
        self.without_newlines(output, &mut budget)
    }

    fn output_of(&mut self, script: List<'a>) -> &'a str {
        let run = |evaluator: &mut Self| {
            evaluator.frame.errexit = false;
            evaluator.list(script)
        };
        self.capture(|evaluator| evaluator.subshell(run)).1
    }

    /// Drops the final newlines, which may lie in a choice or before one that is empty.
    fn without_newlines(&mut self, output: &'a str, budget: &mut usize) -> &'a str {
        let trimmed = output.trim_end_matches('\n');
        // What is unknown may be nothing, and then the newline before it goes too.
        if trimmed.ends_with(hole::ANY)
            && trimmed.trim_end_matches(hole::ANY).ends_with(['\n', hole::CHOICE_END])
        {
            let known =
                trimmed.trim_end_matches(|last| last == '\n' || hole::ANY.starts_with(last));
            let known = self.without_newlines(known, budget);
            return self.concat(&[known, hole::ANY]);
        }
        let choices = &self.disk.choices;
        let Some(last) =
            trimmed.rfind(hole::CHOICE_START).filter(|_| trimmed.ends_with(hole::CHOICE_END))
        else {
            return trimmed;
        };
        let (before, marker) = trimmed.split_at(last);
        let Some(Choice::OneOf(all)) = choices.only(marker) else { return trimmed };
        let is_open = |one: &&str| {
            let known = one.trim_end_matches(hole::ANY);
            known.is_empty() && !before.is_empty() || known.ends_with(['\n', hole::CHOICE_END])
        };
        if !all.iter().any(is_open) {
            return trimmed;
        }
        let Some(left) = budget.checked_sub(1) else { return hole::ANY };
        *budget = left;
        choices.one_of(self.arena.alloc_slice_fill_iter(all.iter().map(|one| {
            let whole = if before.is_empty() { one } else { self.concat(&[before, one]) };
            self.without_newlines(whole, budget)
        })))
    }

    /// Gives the path of the pipe that stands for `<(…)` or `>(…)`.
    fn process(&mut self, script: List<'a>, writes: bool) -> &'a str {
        let stdin = self.stdin;
        self.stdin = if writes { hole::ANY } else { stdin };
        let output = self.output_of(script);
        self.stdin = stdin;
        self.temporary_files += 1;
        let pipe = bumpalo::format!(in self.arena, "/dev/fd/{}", 62 + self.temporary_files)
            .into_bump_str();
        self.disk.record(pipe, Change::Written(output), self.region);
        pipe
    }
}
