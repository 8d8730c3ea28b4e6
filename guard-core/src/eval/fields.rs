//! Splits the pieces of an expanded word into arguments.
//!
//! An unquoted choice cannot be split until one of its alternatives is picked, so such a word keeps its pieces.

use std::num::NonZeroU32;

use bumpalo::collections::Vec as ArenaVec;

use super::Evaluator;
use super::expand::{Piece, Pieces};
use super::variables::Value;
use crate::analysis::Word;
use crate::choice::Choice;
use crate::{glob, hole};

pub(super) const BLANKS: &str = " \t\n";
/// A word whose choices multiply to more than this, beyond the largest of them, is unknown.
const MAX_GATHERED: usize = 4096;

type Words<'a> = ArenaVec<'a, Word<'a>>;

impl<'a> Evaluator<'a> {
    /// `IFS`, if it is known. Digits are ruled out because they also number the choices.
    pub(super) fn separators(&self) -> Option<&'a str> {
        match self.lookup("IFS")? {
            Value::Unset => Some(BLANKS),
            value => Some(self.as_text(value)).filter(|text| {
                text.len() < 64
                    && !text.bytes().any(|byte| hole::is_hole(byte) || byte.is_ascii_digit())
            }),
        }
    }

    /// Adds the arguments that `pieces` make. They take their written text and their looseness from `like`.
    pub(super) fn split(&mut self, pieces: &[Piece<'a>], mut like: Word<'a>, into: &mut Words<'a>) {
        let mut field = Pieces::with_capacity_in(pieces.len(), self.arena);
        // Blanks and one other separator together end a single field.
        let mut ended_by_blank = false;
        for &piece in pieces {
            match piece {
                Piece::Gap(_) => self.finish_field(&mut field, like, into),
                Piece::Loose => like.is_loose = true,
                Piece::Bare("") | Piece::Expanded("") => {}
                Piece::Expanded(text) if self.spend_bytes(text.len()) => {
                    let (text, separators) =
                        self.separators().map_or((hole::ANY, ""), |all| (text, all));
                    let is_separator = |next| separators.contains(next);
                    for stretch in text.split_inclusive(is_separator) {
                        let part = stretch.strip_suffix(is_separator).unwrap_or(stretch);
                        field.extend((!part.is_empty()).then_some(Piece::Expanded(part)));
                        let separator = &stretch[part.len()..];
                        if separator.is_empty() {
                            break;
                        }
                        let is_blank = BLANKS.contains(separator);
                        if field.is_empty() && !is_blank && !ended_by_blank {
                            field.push(Piece::Quoted(""));
                        }
                        ended_by_blank = is_blank && (ended_by_blank || !field.is_empty());
                        self.finish_field(&mut field, like, into);
                    }
                }
                _ => field.push(piece),
            }
        }
        self.finish_field(&mut field, like, into);
    }

    fn finish_field(&mut self, field: &mut Pieces<'a>, like: Word<'a>, into: &mut Words<'a>) {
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
            .filter(|pattern| glob::has_wildcard(pattern))
            .map(|pattern| match self.frame.shopt.nocaseglob {
                true => self.arena.alloc_str(&glob::in_any_case(pattern)),
                false => pattern,
            });
        let (mut is_loose, mut has_choice) = (like.is_loose, false);
        for piece in field.iter() {
            match *piece {
                Piece::Expanded(text) if !hole::is_known(text) => {
                    has_choice |= text.contains(hole::CHOICE_START);
                    is_loose |= hole::is_unbounded(text)
                        || self
                            .disk
                            .choices
                            .cuts(text)
                            .any(|cut| matches!(cut.choice, Choice::Content(_)));
                }
                Piece::Quoted(text) => {
                    has_choice |= glob.is_some() && text.contains(hole::CHOICE_START)
                }
                // A long range of numbers, or a value that has become code, as with `eval`.
                Piece::Bare(text) if !hole::is_known(text) => {
                    is_loose = true;
                    has_choice |= text.contains(hole::CHOICE_START);
                }
                _ => {}
            }
        }
        let unsplit = has_choice.then(|| {
            self.unsplit.push(self.keep(field.iter().copied()));
            NonZeroU32::new(self.unsplit.len() as u32)
        });
        let text = self.joined(field);
        field.clear();
        let (unsplit, is_loose) = (unsplit.flatten(), is_loose || glob.is_some());
        into.push(Word {
            text,
            written: like.written,
            glob,
            unsplit,
            is_loose,
            may_be_value: false,
        });
    }

    /// Adds what `word` becomes when the choice that `marker` stands for is `value`.
    pub(super) fn pick(
        &mut self,
        word: Word<'a>,
        marker: &'a str,
        value: &'a str,
        into: &mut Words<'a>,
    ) {
        if !word.text.contains(marker) {
            return into.push(word);
        }
        let mut fill = |text: &'a str| self.join(text.split(marker), value);
        let Some(number) = word.unsplit else {
            return into.push(Word { text: fill(word.text), glob: word.glob.map(fill), ..word });
        };
        let mut pieces = Pieces::new_in(self.arena);
        for piece in self.unsplit[number.get() as usize - 1] {
            pieces.push(match *piece {
                Piece::Quoted(text) => Piece::Quoted(self.join(text.split(marker), value)),
                Piece::Expanded(text) | Piece::Bare(text) if text.contains(marker) => {
                    Piece::Expanded(self.join(text.split(marker), value))
                }
                other => other,
            });
        }
        self.split(&pieces, word, into);
    }

    /// One word that stands for every argument that an unquoted choice could be split into.
    pub(super) fn gathered(&mut self, word: Word<'a>) -> Word<'a> {
        let choices = &self.disk.choices;
        let next_choice =
            |word: Word<'a>| word.unsplit.and_then(|_| choices.first_one_of(word.text));
        let Some((_, first)) = next_choice(word) else { return word };
        let (mut pending, mut values) = (bumpalo::vec![in self.arena; word], Vec::new());
        let mut is_loose = false;
        while let Some(next) = pending.pop() {
            if values.len() + pending.len() > MAX_GATHERED + first.len() || !self.spend_steps(1) {
                (values, is_loose) = (vec![hole::ANY], true);
                break;
            }
            let Some((marker, all)) = next_choice(next) else {
                // What a search finds may be any number of words.
                is_loose |= next.is_loose || next.unsplit.is_some();
                values.push(self.value_of(next));
                continue;
            };
            for value in all {
                let before = pending.len();
                self.pick(next, marker, value, &mut pending);
                is_loose |= pending.len() != before + 1;
            }
        }
        values.reverse();
        Word { text: choices.one_of(&values), glob: None, unsplit: None, is_loose, ..word }
    }
}
