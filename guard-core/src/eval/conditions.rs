//! `test` and `[[ ]]`, as far as they can be answered from known strings.

use super::Evaluator;
use super::arithmetic::decimal;
use super::expand::Piece;
use super::programs::{Dialect, respell};
use crate::analysis::Word;
use crate::disk::Change;
use crate::shell::ast::{self, Part};
use crate::world::FileKind;
use crate::{glob, hole, path};

/// A longer test is left open.
const MAX_WORDS: usize = 32;

/// A test of a file. Other programs may come first, so it is not answered; but one of its branches runs only if the file has gone.
#[derive(Clone, Copy)]
pub(super) struct Absence<'a> {
    operator: &'a str,
    path: &'a str,
    /// The file is missing if the test succeeds.
    if_true: bool,
    pub depth: u32,
}

impl Absence<'_> {
    pub fn negated(self) -> Self {
        Self { if_true: !self.if_true, ..self }
    }
}

/// Splits `words` at the first `operator` outside parentheses.
fn split_at<'w, 'a>(words: &'w [&'a str], operator: &str) -> Option<[&'w [&'a str]; 2]> {
    let mut depth = 0;
    let at = words.iter().position(|&word| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        depth == 0 && word == operator
    })?;
    Some([&words[..at], &words[at + 1..]])
}

impl<'a> Evaluator<'a> {
    /// The answer of `test`, if its words settle it.
    pub(super) fn test(&mut self, words: &[Word<'a>]) -> Option<bool> {
        let texts: Vec<_> = words
            .iter()
            .map(|word| word.glob.is_none().then_some(word.text))
            .collect::<Option<_>>()?;
        self.note_file_test(&texts);
        let is_plain = |text: &&str| hole::is_known(text) && !matches!(*text, "(" | ")");
        texts.iter().all(is_plain).then(|| self.answer(&texts, false))?
    }

    /// With `is_extended`, the words are those of `[[ ]]`.
    fn answer(&self, words: &[&'a str], is_extended: bool) -> Option<bool> {
        if words.len() > MAX_WORDS {
            return None;
        }
        let joints = if is_extended { ["||", "&&"] } else { ["-o", "-a"] };
        for (joint, decisive) in joints.into_iter().zip([true, false]) {
            // To `test`, these may as well be operands, and a mistake on either side makes it fail.
            let Some(sides) = split_at(words, joint).filter(|_| is_extended || words.len() > 4)
            else {
                continue;
            };
            let answers = sides.map(|side| self.answer(side, is_extended));
            let is_known = !answers.contains(&None);
            return match answers.contains(&Some(decisive)) {
                _ if !is_extended && (!is_known || sides.iter().any(|side| side.len() < 2)) => None,
                true => Some(decisive),
                false => is_known.then_some(!decisive),
            };
        }
        let equals = |left, right| match is_extended {
            true => glob::matches(right, left),
            false => left == right,
        };
        match *words {
            ["(", ref inner @ .., ")"] => self.answer(inner, is_extended),
            ["!", ref rest @ ..] if is_extended => self.answer(rest, true).map(|is_true| !is_true),
            _ if !words.iter().all(|word| hole::is_known(word)) => None,
            [] => Some(false),
            [text] | ["-n", text] => Some(!text.is_empty()),
            ["-z", text] => Some(text.is_empty()),
            ["-h" | "-L", name] => self.is_no_link(name).then_some(false),
            [left, "=" | "==", right] => Some(equals(left, right)),
            [left, "!=", right] => Some(!equals(left, right)),
            [text, "=~", regex] if is_extended => self.disk.is_match(regex, text),
            ["!", ref rest @ ..] => self.answer(rest, false).map(|is_true| !is_true),
            [left, operator, right] => {
                let order = decimal(left)?.cmp(&decimal(right)?);
                match operator {
                    "-eq" => Some(order.is_eq()),
                    "-ne" => Some(order.is_ne()),
                    "-lt" => Some(order.is_lt()),
                    "-le" => Some(order.is_le()),
                    "-gt" => Some(order.is_gt()),
                    "-ge" => Some(order.is_ge()),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// A script that follows links to find its own folder asks this of itself, and has not become one since it started.
    fn is_no_link(&self, name: &'a str) -> bool {
        let path = self.directory_at(name);
        self.site.script.is_some_and(|script| script.path == path)
            && self.disk.kind(path).is_ok_and(|kind| kind == Some(FileKind::File))
    }

    fn note_file_test(&mut self, words: &[&'a str]) {
        let (if_true, operator, name) = match *words {
            ["!", operator, name] => (true, operator, name),
            [operator, name] => (false, operator, name),
            _ => return,
        };
        if matches!(operator, "-e" | "-f" | "-d" | "-s") && !name.is_empty() && !self.site.remote {
            self.absence = Some(Absence {
                operator,
                path: path::join(self.frame.cwd, name, self.arena),
                if_true,
                depth: self.depth,
            });
        }
    }

    /// Goes on in the branch where a test has given this answer.
    pub(super) fn assume(&mut self, absence: Option<Absence<'a>>, answer: bool) {
        let Some(Absence { operator, path, .. }) =
            absence.filter(|absence| absence.if_true == answer)
        else {
            return;
        };
        let Ok(real) = self.disk.real(path, false) else { return };
        // A folder fails `-f` and is still there.
        if let (Ok(Some(FileKind::File)), "-e" | "-f" | "-s")
        | (Ok(Some(FileKind::Directory)), "-e" | "-d") = (self.disk.kind(real), operator)
        {
            self.disk.record(real, Change::MovedAway, self.region);
        }
    }

    pub(super) fn extended_test(&mut self, words: &'a [ast::Word<'a>]) -> Option<bool> {
        let mut texts = Vec::new();
        for word in words {
            let text = match texts[..] {
                [.., "=" | "==" | "!="] => self.expand_pattern(word),
                [.., "=~"] => {
                    texts.push(self.expand_regex(word));
                    continue;
                }
                _ => self.expand_text(word),
            };
            // A value that looks like an operator is none, and we leave that case open.
            let is_operator =
                matches!(text, "!" | "=" | "==" | "!=" | "=~" | "&&" | "||" | "(" | ")");
            let is_plain = match is_operator {
                true => matches!(word.parts, [Part::Bare(_)]),
                false => text.len() < 1024 && !text.contains('('),
            };
            texts.push(if is_plain { text } else { hole::ANY });
        }
        self.note_file_test(&texts);
        self.answer(&texts, true)
    }

    /// The right side of `=~` as a JavaScript regex. What was quoted stands for itself.
    fn expand_regex(&mut self, word: &ast::Word<'a>) -> &'a str {
        let mut pattern = String::new();
        for piece in self.pieces(word.parts) {
            for next in piece.text().chars().take(1024) {
                let is_special =
                    matches!(piece, Piece::Quoted(_)) && r"\.[]()*+?{}|^$".contains(next);
                pattern.extend(is_special.then_some('\\').into_iter().chain([next]));
            }
        }
        let regex =
            (pattern.len() < 1024).then(|| respell(&pattern, Dialect::Extended, false, false));
        regex.flatten().map_or(hole::ANY, |regex| self.arena.alloc_str(&regex))
    }
}
