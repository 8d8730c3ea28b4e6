//! Tokens, in one flat list in which each opening bracket knows its partner.

use crate::rules::keywords::{Role, Set, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// A name that had a sigil, without it.
    Variable,
    Number,
    Symbol,
    Comma,
    /// The end of a statement.
    End,
    /// A span with no code in it. Its text has its escapes undone.
    Literal(Span),
    Open(Bracket),
    Close(Bracket),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bracket {
    Round,
    Square,
    Curly,
    /// A block that indentation or words enclose.
    Body,
    /// A span with code in it. It holds literals and round groups.
    Template(Span),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub roles: Set<Role>,
    /// White space stands before it.
    pub spaced: bool,
    pub starts_line: bool,
    /// How many tokens it takes up, with all that it encloses.
    pub width: u32,
}

impl<'a> Token<'a> {
    pub const END: Self = Self::new(Kind::End, "");

    pub const fn new(kind: Kind, text: &'a str) -> Self {
        Self { kind, text, roles: Set::from_bits(0), spaced: false, starts_line: false, width: 1 }
    }

    pub fn is(&self, role: Role) -> bool {
        self.roles.contains(role)
    }

    pub fn is_any(&self, roles: &[Role]) -> bool {
        self.roles.0 & Set::of(roles).0 != 0
    }

    pub fn is_symbol(&self, symbol: &str) -> bool {
        self.kind == Kind::Symbol && self.text == symbol
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Variable)
    }

    pub fn opens(&self, bracket: Bracket) -> bool {
        self.kind == Kind::Open(bracket)
    }

    pub fn opens_block(&self) -> bool {
        self.opens(Bracket::Curly) || self.opens(Bracket::Body)
    }

    pub fn is_string(&self) -> bool {
        matches!(self.kind, Kind::Literal(Span::Text) | Kind::Open(Bracket::Template(Span::Text)))
    }
}
