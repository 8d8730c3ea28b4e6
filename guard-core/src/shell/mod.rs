//! Reads bash text into a tree.

pub mod ast;

use bumpalo::Bump;

/// The deepest nesting of commands, substitutions and expansions that is read.
pub const MAX_DEPTH: u32 = 64;

/// Why a text is not a script that we can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("{problem} at byte {offset}")]
    Syntax { problem: &'static str, offset: u32 },
    #[error("nesting is deeper than {MAX_DEPTH} levels")]
    TooDeep,
}

/// What was read of a text.
#[derive(Clone, Copy, Debug)]
pub struct Parsed<'a> {
    /// With an error, the complete top-level statements before it: bash runs those.
    pub script: ast::List<'a>,
    pub error: Option<ParseError>,
}

/// Parses `text`, which is nested `depth` levels inside another script already.
pub fn parse<'a>(_text: &'a str, _depth: u32, _arena: &'a Bump) -> Parsed<'a> {
    unimplemented!()
}

/// Parses text in which only `$…`, backticks and backslashes are special, as in the body of an unquoted heredoc.
pub fn parse_expansions<'a>(
    _text: &'a str,
    _depth: u32,
    _arena: &'a Bump,
) -> Result<ast::Word<'a>, ParseError> {
    unimplemented!()
}
