//! Turns the words of the tree into arguments: tildes, substitutions, splitting and quoting.

use bumpalo::collections::Vec as ArenaVec;

use super::Evaluator;
use super::variables::Value;
use crate::analysis::Word;
use crate::choice::Choice;
use crate::disk::Change;
use crate::rules::keywords::Signal;
use crate::shell::ast::{self, List, Part};
use crate::{glob, hole, path};

/// A stretch of an expanded word.
#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Quoted(&'a str),
    /// Its glob characters are live.
    Bare(&'a str),
    /// The result of an unquoted expansion: it is split, and its glob characters are live.
    Expanded(&'a str),
    /// The gap between two elements of `"$@"`.
    Gap,
}

pub(super) type Pieces<'a> = ArenaVec<'a, Piece<'a>>;

impl<'a> Piece<'a> {
    pub fn of(text: &'a str, quoted: bool) -> Self {
        if quoted { Self::Quoted(text) } else { Self::Expanded(text) }
    }

    fn text(self) -> &'a str {
        match self {
            Self::Quoted(text) | Self::Bare(text) | Self::Expanded(text) => text,
            Self::Gap => " ",
        }
    }
}

fn needs_expansion(text: &str) -> bool {
    text.bytes()
        .fold(false, |found, byte| found | matches!(byte, b'~' | b'{' | b'*' | b'?' | b'[' | b'('))
}

impl<'a> Evaluator<'a> {
    pub(super) fn expand_words(&mut self, words: &[ast::Word<'a>]) -> &'a [Word<'a>] {
        let mut expanded = ArenaVec::with_capacity_in(words.len(), self.arena);
        words.iter().for_each(|word| self.expand_word(word, &mut expanded));
        expanded.into_bump_slice()
    }

    pub(super) fn expand_word(&mut self, word: &ast::Word<'a>, into: &mut ArenaVec<'a, Word<'a>>) {
        let written =
            self.source.get(word.span.start as usize..word.span.end as usize).unwrap_or_default();
        // The text of a loop body is read again each round.
        self.spend_bytes(written.len().min(64));
        match *word.parts {
            [Part::Bare(text)] if !needs_expansion(text) => {
                into.push(Word { text, written, ..Word::default() })
            }
            [Part::Quoted(text)] => into.push(Word { text, written, ..Word::default() }),
            _ if word
                .parts
                .iter()
                .any(|part| matches!(part, Part::Bare(text) if text.contains('{'))) =>
            {
                for parts in self.expand_braces(word.parts) {
                    let pieces = self.pieces(&parts);
                    self.split(&pieces, written, into);
                }
            }
            _ => {
                let pieces = self.pieces(word.parts);
                self.split(&pieces, written, into);
            }
        }
    }

    /// A word where nothing is split or globbed, as on the right of an assignment.
    pub(super) fn expand_text(&mut self, word: &ast::Word<'a>) -> &'a str {
        if let [Part::Quoted(text)] = word.parts {
            return text;
        }
        let pieces = self.pieces(word.parts);
        self.concat(self.keep(pieces.iter().map(|piece| piece.text())))
    }

    /// A word as a pattern, in which what was quoted is escaped.
    pub(super) fn expand_pattern(&mut self, word: &ast::Word<'a>) -> &'a str {
        let pieces = self.pieces(word.parts);
        self.pattern(&pieces)
    }

    fn pattern(&mut self, pieces: &[Piece<'a>]) -> &'a str {
        let escaped = self.keep(pieces.iter().map(|piece| match piece {
            Piece::Quoted(text) => self.arena.alloc_str(&glob::escape(text).collect::<String>()),
            other => other.text(),
        }));
        self.concat(escaped)
    }

    /// A word as one value, in which a glob stands as a choice of its matches.
    pub(super) fn value_of(&self, word: Word<'a>) -> &'a str {
        match word.glob.filter(|_| !self.site.remote) {
            Some(pattern) => self.disk.choices.add(Choice::Glob {
                cwd: self.frame.cwd,
                pattern,
                dotfiles: self.frame.dotglob,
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
                    pieces.push(Piece::Quoted(
                        self.nested(hole::ANY, |evaluator| evaluator.arithmetic(expression)),
                    ));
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
        let is_name =
            |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let start = text
            .find('~')
            .filter(|&at| at == 0 || text[..at].strip_suffix('=').is_some_and(is_name));
        let end = start.and_then(|at| {
            text[at..].find('/').map(|length| at + length).or(matches!(
                next,
                None | Some(Part::Bare(_))
            )
            .then_some(text.len()))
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
        let (_, output) =
            self.capture(|evaluator| evaluator.subshell(|evaluator| evaluator.list(script)));
        let trimmed = output.trim_end_matches('\n');
        let choices = &self.disk.choices;
        match choices.only(trimmed) {
            Some(Choice::OneOf(all)) => {
                choices.one_of(self.keep(all.iter().map(|one| self.without_newlines(one, 0))))
            }
            _ => trimmed,
        }
    }

    fn without_newlines(&self, output: &'a str, depth: u32) -> &'a str {
        let trimmed = output.trim_end_matches('\n');
        match self.disk.choices.only(trimmed) {
            Some(Choice::OneOf(all)) if depth < 4 && all.len() <= 8 => self
                .disk
                .choices
                .one_of(self.keep(all.iter().map(|one| self.without_newlines(one, depth + 1)))),
            Some(Choice::OneOf(all)) if all.iter().any(|one| one.ends_with('\n')) => hole::ANY,
            _ => trimmed,
        }
    }

    /// Gives the path of the pipe that stands for `<(…)` or `>(…)`.
    fn process(&mut self, script: List<'a>, writes: bool) -> &'a str {
        let stdin = self.stdin;
        self.stdin = if writes { hole::ANY } else { stdin };
        let (_, output) =
            self.capture(|evaluator| evaluator.subshell(|evaluator| evaluator.list(script)));
        self.stdin = stdin;
        self.temporary_files += 1;
        let pipe = bumpalo::format!(in self.arena, "/dev/fd/{}", 62 + self.temporary_files)
            .into_bump_str();
        self.disk.record(pipe, Change::Written(output), self.region);
        pipe
    }

    pub(super) fn split(
        &mut self,
        pieces: &[Piece<'a>],
        written: &'a str,
        into: &mut ArenaVec<'a, Word<'a>>,
    ) {
        let mut field = Pieces::with_capacity_in(pieces.len(), self.arena);
        for &piece in pieces {
            match piece {
                Piece::Gap => self.finish_field(&mut field, written, into),
                Piece::Bare("") => {}
                Piece::Expanded(text) if self.spend_bytes(text.len()) => {
                    let separators = self.text_of("IFS");
                    let text = if hole::is_known(separators) && separators.len() < 64 {
                        text
                    } else {
                        hole::ANY
                    };
                    // The digits of a choice are no text to split at.
                    let is_separator = |next: char| {
                        separators.contains(next)
                            && !next.is_ascii_digit()
                            && !hole::is_hole(next as u8)
                    };
                    for (position, part) in text.split(is_separator).enumerate() {
                        if position > 0 {
                            self.finish_field(&mut field, written, into);
                        }
                        field.extend((!part.is_empty()).then_some(Piece::Expanded(part)));
                    }
                }
                _ => field.push(piece),
            }
        }
        self.finish_field(&mut field, written, into);
    }

    fn finish_field(
        &mut self,
        field: &mut Pieces<'a>,
        written: &'a str,
        into: &mut ArenaVec<'a, Word<'a>>,
    ) {
        if field.is_empty() || !self.spend_steps(1) {
            return field.clear();
        }
        let is_live = |piece: &Piece<'_>| {
            !matches!(piece, Piece::Quoted(_)) && piece.text().contains(['*', '?', '[', '('])
        };
        let glob = field
            .iter()
            .any(is_live)
            .then(|| self.pattern(field))
            .filter(|pattern| glob::has_wildcard(pattern));
        let splits = field.iter().any(
            |piece| matches!(piece, Piece::Expanded(text) if text.contains(hole::CHOICE_START)),
        );
        let text = self.concat(self.keep(field.drain(..).map(Piece::text)));
        into.push(Word { text, written, glob, splits, may_be_value: false });
    }
}
