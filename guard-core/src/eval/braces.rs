//! Brace expansion, which comes before every other and works on the word as typed.

use super::Evaluator;
use super::variables::is_name_character;
use crate::hole;
use crate::shell::ast::{Parameter, Part};

/// A longer range of numbers stands as one unknown name.
const MAX_LISTED: u64 = 256;
/// The most words that a range, or one word's braces together, may give.
const MAX_WORDS: usize = 100_000;

/// Whether a word has a brace, and a comma or a dot to make a list or a range of. The `{}` of `find` has not.
pub(super) fn may_expand(parts: &[Part<'_>]) -> bool {
    let has = |marks: &[u8]| {
        let is_mark = |byte| marks.contains(&byte);
        parts.iter().any(|part| matches!(part, Part::Bare(text) if text.bytes().any(is_mark)))
    };
    has(b"{") && has(b",.")
}

impl<'a> Evaluator<'a> {
    /// The words that `parts` becomes, in order.
    pub(super) fn expand_braces(
        &mut self,
        parts: &[Part<'a>],
        written: &str,
    ) -> Vec<Vec<Part<'a>>> {
        let mut tokens = Vec::new();
        for part in parts {
            let Part::Bare(text) = part else {
                tokens.push(*part);
                continue;
            };
            for piece in text.split_inclusive(['{', ',', '}']) {
                if !self.spend_steps(1) {
                    return Vec::new();
                }
                let (plain, mark) = piece.split_at(piece.trim_end_matches(['{', ',', '}']).len());
                tokens.extend(
                    [plain, mark].into_iter().filter(|text| !text.is_empty()).map(Part::Bare),
                );
            }
        }
        let (mut done, mut pending) = (Vec::new(), vec![tokens]);
        while let Some(word) = pending.pop() {
            if done.len() + pending.len() > MAX_WORDS {
                self.give_up("Its braces expand to too many words.");
            }
            if !self.spend_steps(1) || !self.spend_bytes(word.len()) {
                return Vec::new();
            }
            let Some((open, close, choices)) = self.first_braces(&word) else {
                done.push(self.rejoined(word, written));
                continue;
            };
            let around = word.len() - (close - open);
            if self.spend_bytes(choices.len() * around * 8) {
                pending.extend(
                    choices
                        .iter()
                        .rev()
                        .map(|choice| [&word[..open], choice, &word[close + 1..]].concat()),
                );
            }
        }
        done
    }

    /// Joins the text that braces had parted. Bash does so before it reads a tilde or a name: `$x{a,b}` is `$xa $xb`.
    fn rejoined(&mut self, tokens: Vec<Part<'a>>, written: &str) -> Vec<Part<'a>> {
        let mut parts = Vec::with_capacity(tokens.len());
        for run in
            tokens.chunk_by(|one, other| matches!((one, other), (Part::Bare(_), Part::Bare(_))))
        {
            let bare =
                self.keep(run.iter().filter_map(|part| {
                    if let Part::Bare(text) = part { Some(*text) } else { None }
                }));
            if bare.is_empty() {
                parts.push(run[0]);
                continue;
            }
            let mut text = self.concat(bare);
            if let Some(Part::Parameter { parameter, quoted: false }) = parts.last_mut()
                && let rest = text.trim_start_matches(is_name_character)
                && rest.len() < text.len()
                && parameter
                    .name
                    .starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                && self.spend_bytes(written.len() / 8)
                && written.contains(&format!("${}{{", parameter.name))
            {
                let name = self.concat(&[parameter.name, &text[..text.len() - rest.len()]]);
                *parameter = self.arena.alloc(Parameter { name, ..**parameter });
                text = rest;
            }
            parts.push(Part::Bare(text));
        }
        parts
    }

    /// The leftmost pair of braces that expands, and what it gives.
    fn first_braces(&mut self, tokens: &[Part<'a>]) -> Option<(usize, usize, Vec<Vec<Part<'a>>>)> {
        let mut open: Vec<Vec<usize>> = Vec::new();
        let mut first: Option<Vec<usize>> = None;
        for (at, token) in tokens.iter().enumerate() {
            match (token, open.last_mut()) {
                (Part::Bare("{"), _) => open.push(vec![at]),
                (Part::Bare(","), Some(marks)) => marks.push(at),
                (Part::Bare("}"), Some(marks)) => {
                    let expands = marks.len() > 1
                        || matches!(tokens[marks[0] + 1..at], [Part::Bare(text)] if range(text).is_some());
                    marks.push(at);
                    let marks = open.pop().filter(|marks| {
                        expands && first.as_ref().is_none_or(|first| marks[0] < first[0])
                    });
                    first = marks.or(first);
                }
                _ => {}
            }
        }
        let marks = first?;
        let choices = match (&marks[..], tokens[marks[0] + 1]) {
            ([_, _], Part::Bare(text)) => {
                self.range_words(text).into_iter().map(|word| vec![Part::Bare(word)]).collect()
            }
            _ => marks.windows(2).map(|pair| tokens[pair[0] + 1..pair[1]].to_vec()).collect(),
        };
        Some((marks[0], marks[marks.len() - 1], choices))
    }

    fn range_words(&mut self, text: &str) -> Vec<&'a str> {
        let Some(Range { start, end, step, width }) = range(text) else { return Vec::new() };
        let count = start.abs_diff(end) / step;
        if count >= MAX_WORDS as u64 {
            self.give_up("Its braces expand to too many words.");
        }
        if count >= MAX_LISTED {
            return vec![hole::NAME];
        }
        let word = |number: u64| {
            let value = if start <= end {
                start.wrapping_add_unsigned(number * step)
            } else {
                start.wrapping_sub_unsigned(number * step)
            };
            &*self.arena.alloc_str(&width.map_or_else(
                || char::from(value as u8).to_string(),
                |width| format!("{value:0width$}"),
            ))
        };
        (0..=count).map(word).collect()
    }
}

struct Range {
    start: i64,
    end: i64,
    step: u64,
    /// The digits to pad to; letters have none.
    width: Option<usize>,
}

fn range(text: &str) -> Option<Range> {
    let mut bounds = text.splitn(3, "..");
    let (start, end) = (bounds.next()?, bounds.next()?);
    let step =
        bounds.next().map_or(Some(1), |step| step.parse::<i64>().ok())?.unsigned_abs().max(1);
    if let ([start], [end]) = (start.as_bytes(), end.as_bytes())
        && start.is_ascii_alphabetic()
        && end.is_ascii_alphabetic()
    {
        return Some(Range { start: i64::from(*start), end: i64::from(*end), step, width: None });
    }
    let is_padded = [start, end]
        .iter()
        .any(|bound| bound.len() > 1 && bound.trim_start_matches('-').starts_with('0'));
    let width = if is_padded { start.len().max(end.len()).min(255) } else { 0 };
    Some(Range { start: start.parse().ok()?, end: end.parse().ok()?, step, width: Some(width) })
}
