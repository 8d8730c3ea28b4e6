//! Recognises reserved words, which count only unquoted and where the grammar asks for one.

use super::class::{self, KEYWORD, META};
use super::cursor::{Parser, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Bang,
    Time,
    Function,
    Coproc,
    Opens(Compound),
    /// Continues or closes a compound command, and so ends the list before it.
    Closes,
}

/// The compound commands that start with a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compound {
    Group,
    Test,
    If,
    While,
    Until,
    For,
    Case,
}

const LONGEST: usize = "function".len();

impl Parser<'_> {
    /// The keyword that comes next, and where it ends.
    #[inline]
    pub fn keyword(&self) -> Option<(Keyword, usize)> {
        self.look(self.at)
            .0
            .filter(|&first| class::is(first, KEYWORD))
            .and_then(|_| self.spell_keyword())
    }

    fn spell_keyword(&self) -> Option<(Keyword, usize)> {
        let mut spelling = [0; LONGEST];
        let (mut length, mut end) = (0, self.at);
        while let (Some(byte), at) = self.look(end)
            && !class::is(byte, META)
        {
            // The brace that closes `${ command; }` may have more of its word behind it.
            if length == 0 && byte == b'}' && self.closer == Some(b'}') {
                return Some((Keyword::Closes, at + 1));
            }
            *spelling.get_mut(length)? = byte;
            (length, end) = (length + 1, at + 1);
        }
        let keyword = match &spelling[..length] {
            b"!" => Keyword::Bang,
            b"time" => Keyword::Time,
            b"function" => Keyword::Function,
            b"coproc" => Keyword::Coproc,
            b"{" => Keyword::Opens(Compound::Group),
            b"[[" => Keyword::Opens(Compound::Test),
            b"if" => Keyword::Opens(Compound::If),
            b"while" => Keyword::Opens(Compound::While),
            b"until" => Keyword::Opens(Compound::Until),
            b"for" | b"select" => Keyword::Opens(Compound::For),
            b"case" => Keyword::Opens(Compound::Case),
            b"}" | b"]]" | b"then" | b"elif" | b"else" | b"fi" | b"do" | b"done" | b"in"
            | b"esac" => Keyword::Closes,
            _ => return None,
        };
        self.word_ends_at(end).then_some((keyword, end))
    }

    /// Takes `word` if it comes next, whole and unquoted.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.end_of(word).filter(|&end| self.word_ends_at(end)).map(|end| self.at = end).is_some()
    }

    pub fn expect_word(&mut self, word: &str, problem: &'static str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.error(problem)) }
    }
}
