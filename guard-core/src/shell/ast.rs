//! The tree that the parser builds.
//!
//! Nodes live in an arena and borrow from the source wherever the text needs no
//! unescaping. Quoting is kept, because it decides splitting and globbing.

use std::cell::Cell;

/// A range of bytes in the parsed text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

pub type List<'a> = &'a [Statement<'a>];

/// Pipelines joined by `&&` and `||`.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub first: Pipeline<'a>,
    pub rest: &'a [(Connector, Pipeline<'a>)],
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

/// Commands joined by `|` or `|&`. The keyword `time` is dropped, and may leave no stage.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline<'a> {
    pub negated: bool,
    pub stages: &'a [Command<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Command<'a> {
    pub kind: CommandKind<'a>,
    pub redirects: &'a [Redirect<'a>],
    /// Covers the words and redirects, but no heredoc body.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum CommandKind<'a> {
    Simple {
        assignments: &'a [Assignment<'a>],
        words: &'a [Word<'a>],
    },
    Subshell(List<'a>),
    Group(List<'a>),
    /// Each branch is a condition and its body; `otherwise` is empty without an `else`.
    If {
        branches: &'a [(List<'a>, List<'a>)],
        otherwise: List<'a>,
    },
    While {
        until: bool,
        condition: List<'a>,
        body: List<'a>,
    },
    /// `for` and `select`. With no `in`, `words` is `None`.
    For {
        name: &'a str,
        words: Option<&'a [Word<'a>]>,
        body: List<'a>,
    },
    /// `for (( header ))`.
    ArithmeticFor {
        header: Word<'a>,
        body: List<'a>,
    },
    Case {
        subject: Word<'a>,
        arms: &'a [CaseArm<'a>],
    },
    Function {
        name: &'a str,
        body: &'a Command<'a>,
    },
    /// The words and operators between `[[` and `]]`; an operator is a bare word.
    Test(&'a [Word<'a>]),
    /// `(( expression ))`.
    Arithmetic(Word<'a>),
    Coproc(&'a Command<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct CaseArm<'a> {
    pub patterns: &'a [Word<'a>],
    pub body: List<'a>,
    /// The arm ends in `;&` or `;;&`, so later arms may run too.
    pub falls_through: bool,
}

/// `name=value`, `name+=value` or `name[index]=value`.
#[derive(Clone, Copy, Debug)]
pub struct Assignment<'a> {
    pub name: &'a str,
    pub index: Option<Word<'a>>,
    pub append: bool,
    /// For `name=(…)`, a single [`Part::Array`].
    pub value: Word<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Redirect<'a> {
    /// The number before the operator. `{name}>` gets `u32::MAX`.
    pub descriptor: Option<u32>,
    pub kind: RedirectKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum RedirectKind<'a> {
    /// `<`
    Read(Word<'a>),
    /// `>`, `>|` and `&>`
    Write(Word<'a>),
    /// `>>` and `&>>`
    Append(Word<'a>),
    /// `<>`
    ReadWrite(Word<'a>),
    /// `<&`
    DuplicateInput(Word<'a>),
    /// `>&`, which writes a file when its word is not a descriptor or `-`.
    DuplicateOutput(Word<'a>),
    /// `<<<`
    HereString(Word<'a>),
    /// The body, whose parts are all quoted. It is a cell because the body follows the line that names it.
    Heredoc(&'a Cell<Word<'a>>),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Word<'a> {
    pub parts: &'a [Part<'a>],
    pub span: Span,
    /// It is one bare part without a tilde, a brace or a glob. The parser has seen each byte anyway.
    pub is_literal: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    /// Unquoted text, in which tildes, braces and globs (extended ones too) are live.
    Bare(&'a str),
    /// Text that stands for itself, with its quotes and escapes resolved. `""` is an empty one.
    Quoted(&'a str),
    Parameter {
        parameter: &'a Parameter<'a>,
        quoted: bool,
    },
    /// `$(…)` or backticks.
    Command {
        script: List<'a>,
        quoted: bool,
    },
    /// Backticks or a heredoc's substitution that does not parse, which bash finds out only when it gets there.
    Unreadable,
    /// `$((…))` or `$[…]`.
    Arithmetic(&'a Word<'a>),
    /// `<(…)`, or `>(…)` when `writes`.
    Process {
        script: List<'a>,
        writes: bool,
    },
    /// The `(…)` of an array assignment, also as an argument of `declare` and its kin, where it follows `name=`.
    Array(&'a [Word<'a>]),
}

/// `$name` or `${…}`.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    /// A variable, a number or a special parameter such as `@`.
    pub name: &'a str,
    /// `[index]`; `[@]` and `[*]` are bare words.
    pub index: Option<Word<'a>>,
    /// `${!name}`
    pub indirect: bool,
    pub operation: Operation<'a>,
}

/// What `${…}` does to the value. `or_empty` is the colon of `${x:-y}`.
#[derive(Clone, Copy, Debug)]
pub enum Operation<'a> {
    None,
    /// `${#x}`
    Length,
    /// `${x:-word}`, or `${x:=word}` when `assign`.
    Default {
        word: Word<'a>,
        or_empty: bool,
        assign: bool,
    },
    /// `${x:+word}`
    Alternative {
        word: Word<'a>,
        or_empty: bool,
    },
    /// `${x:?word}`
    Require(Word<'a>),
    /// `${x#pattern}` and `${x%pattern}`. The pattern's unquoted text is bare even inside double quotes.
    Trim {
        pattern: Word<'a>,
        suffix: bool,
        longest: bool,
    },
    /// `${x/pattern/with}`; an anchoring `#` or `%` stays at the start of the pattern.
    Replace {
        pattern: Word<'a>,
        with: Word<'a>,
        all: bool,
    },
    /// `${x:offset:length}`
    Slice {
        offset: Word<'a>,
        length: Option<Word<'a>>,
    },
    /// `${x^}`, `${x^^}`, `${x,}` and `${x,,}` with no pattern.
    Case {
        upper: bool,
        all: bool,
    },
    /// Anything else, such as `${x@Q}`, with the rest of its text.
    Other(Word<'a>),
}

impl<'a> Word<'a> {
    /// The word's text, if it is one run of unquoted text.
    pub fn bare(&self) -> Option<&'a str> {
        if let [Part::Bare(text)] = self.parts { Some(text) } else { None }
    }
}
