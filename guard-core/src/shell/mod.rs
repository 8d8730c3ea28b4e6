//! Reads bash text into a tree.
//!
//! The grammar is that of bash 5 with `extglob` on. There is no token stream: what a
//! byte means depends on where it stands, so each construct reads the bytes itself.
//! Repetition is a loop and only nesting recurses, which [`MAX_DEPTH`] bounds.
//!
//! Nothing is expanded here, and aliases and history are not applied.

mod arithmetic;
pub mod ast;
mod class;
mod compound;
mod condition;
mod cursor;
mod enclosed;
mod escape;
mod heredoc;
mod keyword;
mod parameter;
mod quote;
mod redirect;
mod sequence;
mod simple;
mod statement;
mod substitution;
mod word;

use bumpalo::Bump;

pub(crate) use self::class::is_name;
use cursor::Parser;
pub use escape::unescape;

/// The deepest nesting of commands, substitutions and expansions that is read.
pub const MAX_DEPTH: u32 = 64;

/// The most commands and words that are read, which bounds the tree's size. Each quote and expansion counts as a word.
pub const MAX_ITEMS: u32 = 1_200_000;

/// Why a text is not a script that we can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("{problem} at byte {offset}")]
    Syntax { problem: &'static str, offset: u32 },
    #[error("nesting is deeper than {MAX_DEPTH} levels")]
    TooDeep,
    #[error("there are more than {MAX_ITEMS} commands and words")]
    TooLarge,
}

/// What was read of a text.
#[derive(Clone, Copy, Debug)]
pub struct Parsed<'a> {
    /// With an error, the complete top-level statements before it: bash runs those.
    pub script: ast::List<'a>,
    pub error: Option<ParseError>,
}

/// Parses `text`, which is nested `depth` levels inside another script already.
pub fn parse<'a>(text: &'a str, depth: u32, arena: &'a Bump) -> Parsed<'a> {
    // A NUL ends an argument but is skipped in a piped script, so what follows one cannot be told.
    let nul = memchr::memchr(0, text.as_bytes());
    let mut parsed = match Parser::new(&text[..nul.unwrap_or(text.len())], depth, arena) {
        Ok(mut parser) => parser.script(),
        Err(error) => Parsed { script: &[], error: Some(error) },
    };
    if let Some(offset) = nul {
        parsed.error =
            Some(ParseError::Syntax { problem: "a NUL character", offset: offset as u32 });
    }
    parsed
}
