//! Tells `((1 + 2))` from `((a) | b)`, a subshell that starts with a subshell.
//!
//! Only the closing parentheses show which it is, so the text is read as arithmetic
//! and, if that was wrong, again as commands. This is the parser's only backtracking.
//! Wrong guesses are remembered, or nested ones would double the work at each level,
//! and a budget keeps all re-reading in proportion to the text.

use super::ParseError;
use super::ast::Word;
use super::cursor::{Parser, Result};
use super::enclosed::Enclosure;

/// Bytes that may be read again besides twice the text: ample for a short command at the greatest depth.
const SPARE_BUDGET: usize = 64 * 1024;

pub struct Retries<'a> {
    /// How many more bytes may be read again.
    pub budget: usize,
    /// One bit for each place in the text, set where arithmetic was the wrong guess. Empty until one is.
    wrong: &'a mut [u8],
}

impl Retries<'_> {
    pub fn new(length: usize) -> Self {
        Self { budget: length.saturating_mul(2).saturating_add(SPARE_BUDGET), wrong: &mut [] }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// `((…))`
    Command,
    /// `$((…))`
    Word,
}

impl<'a> Parser<'a> {
    /// After one `(`, reads `(expression))` if that is what follows, and otherwise nothing.
    pub fn arithmetic(&mut self, place: Place) -> Result<Option<Word<'a>>> {
        let start = self.at;
        let (slot, bit) = (start / 8, 1 << (start % 8));
        if self.retries.wrong.get(slot).is_some_and(|bits| bits & bit != 0) || !self.eat("(") {
            return Ok(None);
        }
        let expression = self.enclosed(Enclosure::PARENTHESES)?;
        if self.eat("))")
            && (place == Place::Command || balances(&self.text.as_bytes()[start..self.at - 1]))
        {
            return Ok(Some(expression));
        }
        self.retries.budget =
            self.retries.budget.checked_sub(self.at - start).ok_or(ParseError::TooDeep)?;
        if self.retries.wrong.is_empty() {
            self.retries.wrong = self.arena.alloc_slice_fill_copy(self.text.len().div_ceil(8), 0);
        }
        self.retries.wrong[slot] |= bit;
        self.heredocs.rewind(start);
        self.at = start;
        Ok(None)
    }
}

/// Whether the first parenthesis of `text` pairs with its last one, by a count that knows quotes and nothing else.
///
/// Bash makes this count when it expands `$((…))`, and runs the text as commands if it
/// fails, as it does for a `case` pattern or a comment in a nested substitution.
fn balances(text: &[u8]) -> bool {
    let mut open = 0;
    let mut quote = None;
    let mut bytes = text.iter();
    while let Some(&byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', None | Some(b'"')) => _ = bytes.next(),
            (b'\'' | b'"', None) => quote = Some(byte),
            (b'(', None) => open += 1,
            (b')', None) if open <= 1 => {
                return bytes.as_slice().chunks(2).all(|rest| rest == b"\\\n");
            }
            (b')', None) => open -= 1,
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    false
}
