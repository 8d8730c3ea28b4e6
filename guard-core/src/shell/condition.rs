//! Reads `[[ … ]]`, whose operators and words follow rules of their own.
//!
//! The expression is checked but kept flat: what matters later is which words it expands.

use super::ast::{Part, Word};
use super::cursor::{Parser, Result};
use super::sequence::Sequence;
use super::word::Syntax;

const UNARY_LETTERS: &[u8] = b"abcdefghknoprstuvwxzGLNORS";
const BINARY: [&str; 13] =
    ["=", "==", "!=", "=~", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

type Words<'a> = Sequence<'a, Word<'a>>;

impl<'a> Parser<'a> {
    /// Reads from after `[[` to after `]]`.
    pub fn condition(&mut self) -> Result<&'a [Word<'a>]> {
        let mut words = Words::new(self.arena);
        let mut open = 0;
        loop {
            self.skip_lines()?;
            if self.operator(&mut words, "(") {
                self.count_item()?;
                open += 1;
                self.check_depth(open)?;
                continue;
            }
            let first = self.operand(&mut words, Syntax::Plain)?;
            if first.bare() == Some("!") {
                continue;
            }
            self.rest_of_test(&mut words, first)?;
            while self.skip_lines()?.is_some() && open > 0 && self.operator(&mut words, ")") {
                open -= 1;
            }
            if open == 0 && self.eat_word("]]") {
                return Ok(words.finish());
            }
            if !self.operator(&mut words, "&&") && !self.operator(&mut words, "||") {
                return Err(self.error("expected `]]`"));
            }
        }
    }

    /// Reads what follows the `first` word of a test: an operand, an operator and its operand, or nothing.
    fn rest_of_test(&mut self, words: &mut Words<'a>, first: Word<'a>) -> Result<()> {
        self.skip_blanks();
        let unary = matches!(first.bare().map(str::as_bytes), Some([b'-', letter]) if UNARY_LETTERS.contains(letter));
        let mut syntax = Syntax::Plain;
        if !unary && !self.operator(words, "<") && !self.operator(words, ">") {
            let start = self.at;
            let Some(binary) = BINARY.into_iter().find(|binary| self.eat_word(binary)) else {
                return Ok(());
            };
            words.push(self.bare_word(start, binary));
            if binary == "=~" {
                syntax = Syntax::Regex;
            }
        }
        self.operand(words, syntax).map(drop)
    }

    fn operand(&mut self, words: &mut Words<'a>, syntax: Syntax) -> Result<Word<'a>> {
        self.skip_blanks();
        let word = self.word(syntax)?;
        if matches!(word.parts, [] | [Part::Bare("]]")]) {
            return Err(self.error("expected an operand"));
        }
        words.push(word);
        Ok(word)
    }

    fn operator(&mut self, words: &mut Words<'a>, operator: &'static str) -> bool {
        let start = self.at;
        let found = self.word_ends_at(start) && self.eat(operator);
        if found {
            words.push(self.bare_word(start, operator));
        }
        found
    }
}
