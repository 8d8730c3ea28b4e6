//! `test` and `[[ ]]`, as far as they can be answered from known strings.

use super::Evaluator;
use super::absence::Absence;
use super::arithmetic::decimal;
use super::expand::Piece;
use super::programs::{Dialect, respell};
use crate::analysis::Word;
use crate::shell::ast::{self, Part};
use crate::world::FileKind;
use crate::{glob, hole, path};

/// A longer test is left open.
const MAX_WORDS: usize = 32;

/// Splits `words` at the first `operator` outside parentheses.
fn split_at<'w, 'a>(words: &'w [&'a str], operator: &str) -> Option<[&'w [&'a str]; 2]> {
    let mut depth = 0;
    let at = words.iter().position(|&word| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        depth == 0 && word == operator
    })?;
    Some([&words[..at], &words[at + 1..]])
}

/// What a test comes to.
#[derive(Clone, Copy)]
enum Answer<'a> {
    Known(bool),
    /// One way that it can go tells us that a file has gone.
    Open(Option<Absence<'a>>),
}

impl<'a> Answer<'a> {
    fn negated(self) -> Self {
        match self {
            Self::Known(is_true) => Self::Known(!is_true),
            Self::Open(absence) => Self::Open(absence.map(Absence::negated)),
        }
    }

    /// Both joined by `||` if `decisive` is true, and else by `&&`.
    fn joined(self, other: Self, decisive: bool) -> Self {
        match (self, other) {
            (Self::Known(side), other) | (other, Self::Known(side)) => {
                if side == decisive {
                    Self::Known(decisive)
                } else {
                    other
                }
            }
            (Self::Open(one), Self::Open(other)) => Self::Open(
                [one, other].into_iter().flatten().find(|absence| absence.if_true != decisive),
            ),
        }
    }
}

impl<'a> Evaluator<'a> {
    /// The answer of `test`, if its words settle it.
    pub(super) fn test(&mut self, words: &[Word<'a>]) -> Option<bool> {
        // Unlike in `[[ ]]`, a value that we do not know may turn out to be an operator.
        let plain = |word: &Word<'a>| {
            let is_plain = hole::is_known(word.text) && !matches!(word.text, "(" | ")");
            (is_plain && word.glob.is_none()).then_some(word.text)
        };
        let texts: Vec<_> = words.iter().map(plain).collect::<Option<_>>()?;
        self.settle(&texts, false)
    }

    fn settle(&mut self, words: &[&'a str], is_extended: bool) -> Option<bool> {
        match (words.len() <= MAX_WORDS).then(|| self.answer(words, is_extended))? {
            Answer::Known(is_true) => Some(is_true),
            Answer::Open(absence) => {
                self.absence = absence;
                None
            }
        }
    }

    /// With `is_extended`, the words are those of `[[ ]]`.
    fn answer(&self, words: &[&'a str], is_extended: bool) -> Answer<'a> {
        let joints = if is_extended { ["||", "&&"] } else { ["-o", "-a"] };
        for (joint, decisive) in joints.into_iter().zip([true, false]) {
            match split_at(words, joint) {
                // To `test`, these may as well be operands.
                Some(sides) if is_extended || sides.iter().all(|side| side.len() > 1) => {
                    let [left, right] = sides.map(|side| self.answer(side, is_extended));
                    return left.joined(right, decisive);
                }
                Some(_) => return Answer::Open(None),
                None => {}
            }
        }
        match *words {
            ["(", ref inner @ .., ")"] => self.answer(inner, is_extended),
            ["!", "=" | "==" | "!=", _] if !is_extended => Answer::Open(None),
            ["!", ref rest @ ..] if !rest.is_empty() => self.answer(rest, is_extended).negated(),
            _ if !words.iter().all(|word| hole::is_known(word)) => Answer::Open(None),
            [operator @ ("-e" | "-f" | "-d" | "-s"), name]
                if !name.is_empty() && !self.site.remote =>
            {
                let path = path::join(self.frame.cwd, name, self.arena);
                Answer::Open(Some(Absence { operator, path, if_true: false, depth: self.depth }))
            }
            _ => self.compare(words, is_extended).map_or(Answer::Open(None), Answer::Known),
        }
    }

    fn compare(&self, words: &[&'a str], is_extended: bool) -> Option<bool> {
        let is_exact = !is_extended || !self.frame.shopt.nocasematch;
        let equals = |left, right| {
            is_exact.then(|| if is_extended { glob::matches(right, left) } else { left == right })
        };
        match *words {
            [] => Some(false),
            [text] | ["-n", text] => Some(!text.is_empty()),
            ["-z", text] => Some(text.is_empty()),
            ["-h" | "-L", name] => self.is_no_link(name).then_some(false),
            [left, "=" | "==", right] => equals(left, right),
            [left, "!=", right] => equals(left, right).map(|is_equal| !is_equal),
            [text, "=~", regex] if is_extended && is_exact => self.disk.is_match(regex, text),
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
        self.settle(&texts, true)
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
