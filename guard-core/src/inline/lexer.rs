//! Cuts source into tokens and pairs its brackets, for any language.
//!
//! Blocks that indentation or `do … end` enclose become brackets too, so nothing
//! later knows the difference. It never fails: a stray closer is dropped, and what
//! is still open at the end is closed. Strings and comments are in `spans`.

use bumpalo::Bump;

use super::grammar::Grammar;
use super::token::{Bracket, Kind, Token};
use crate::hole;
use crate::rules::keywords::{Habit, Role, Set};

const MAX_TOKENS: usize = 8 << 20;
/// How deep strings may nest inside the code of other strings.
const MAX_DEPTH: usize = 32;

/// What the tokens alone do not show.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub too_complex: bool,
    /// The source ended inside a string.
    pub unterminated: bool,
    /// Another dialect would read some of it differently.
    pub disputed: bool,
}

struct Frame {
    bracket: Bracket,
    opener: usize,
    indent: usize,
}

pub(super) struct Lexer<'r, 'a> {
    pub grammar: Grammar<'r>,
    pub arena: &'a Bump,
    pub dialect: u8,
    /// The source, up to the end of the stretch that is being read.
    pub source: &'a str,
    pub at: usize,
    pub tokens: Vec<Token<'a>>,
    pub outcome: Outcome,
    pub spaced: bool,
    pub starts_line: bool,
    /// A line end, and where to go on from it because heredocs lie between.
    pub resume: Option<(usize, usize)>,
    /// Searches for a closer that failed are not repeated before these positions.
    pub no_regex_before: usize,
    pub no_tag_before: usize,
    pub delimiter: &'a str,
    frames: Vec<Frame>,
    /// Frames below this belong to the code around an interpolation.
    floor: usize,
    depth: usize,
    line_start: usize,
    indent: usize,
    /// The number of open frames at a block header whose block has not begun.
    header: Option<usize>,
}

/// Adds the tokens of `source` to `tokens`.
pub(super) fn tokenize<'a>(
    grammar: Grammar<'_>,
    dialect: u8,
    source: &'a str,
    tokens: &mut Vec<Token<'a>>,
    arena: &'a Bump,
) -> Outcome {
    tokens.reserve((source.len() / 3).min(4096));
    tokens.push(Token::END);
    let mut lexer = Lexer {
        grammar,
        arena,
        dialect,
        source: source.trim_start_matches('\u{feff}'),
        at: 0,
        tokens: std::mem::take(tokens),
        outcome: Outcome::default(),
        spaced: false,
        starts_line: true,
        resume: None,
        no_regex_before: 0,
        no_tag_before: 0,
        delimiter: "",
        frames: Vec::new(),
        floor: 0,
        depth: 0,
        line_start: 0,
        indent: 0,
        header: None,
    };
    lexer.code(b"");
    *tokens = lexer.tokens;
    lexer.outcome
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii() || hole::is_hole(byte)
}

impl<'a> Lexer<'_, 'a> {
    pub fn byte(&self, at: usize) -> u8 {
        self.source.as_bytes().get(at).copied().unwrap_or(0)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The first position from `start` on whose byte does not pass `test`.
    pub fn scan(&self, start: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.source.as_bytes().get(start..).unwrap_or_default();
        start + rest.iter().take_while(|&&byte| test(byte)).count()
    }

    pub fn slice(&self, start: usize, end: usize) -> &'a str {
        self.source.get(start..end).unwrap_or_default()
    }

    pub fn last(&self) -> Token<'a> {
        self.tokens.last().copied().unwrap_or(Token::END)
    }

    /// Reads code up to the end, or up to one of `stops` outside any bracket.
    pub fn code(&mut self, stops: &[u8]) {
        let outer = (self.floor, self.header.take());
        self.floor = self.frames.len();
        self.depth += 1;
        while let Some(&byte) = self.rest().first() {
            if self.depth > MAX_DEPTH || self.tokens.len() > MAX_TOKENS {
                self.outcome.too_complex = true;
            }
            if self.outcome.too_complex {
                self.at = self.source.len();
            } else if self.frames.len() == self.floor && stops.contains(&byte) {
                break;
            } else {
                self.step(byte);
            }
        }
        while self.innermost().is_some() {
            self.close();
        }
        self.depth -= 1;
        (self.floor, self.header) = outer;
    }

    fn step(&mut self, byte: u8) {
        match byte {
            b'\n' => return self.line_end(),
            b'\\' if self.rest().starts_with(b"\\\n") => self.at += 2,
            b'\\' if self.rest().starts_with(b"\\\r\n") => self.at += 3,
            b' ' | b'\t' | b'\r' | 0x0c => self.at += 1,
            _ => return self.token(byte),
        }
        self.spaced = true;
    }

    fn token(&mut self, byte: u8) {
        let start = self.at;
        if self.starts_line {
            self.indent = start.saturating_sub(self.line_start);
        }
        if self.at_delimiter(start) {
            self.at += self.delimiter.len();
            return self.push(Kind::End, ";");
        }
        if self.span(byte) {
            return;
        }
        if self.grammar.has(Habit::PlainWords) {
            self.at = self.scan(start + 1, |byte| !byte.is_ascii_whitespace());
            let text = self.slice(start, self.at);
            let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
            return self.push(if is_number { Kind::Number } else { Kind::Word }, text);
        }
        if self.grammar.is_sigil(byte) && self.variable() {
            return;
        }
        if is_word_byte(byte) || byte == b'$' && !self.grammar.is_sigil(byte) {
            return self.word();
        }
        self.at += 1;
        match byte {
            b'(' => self.open(Bracket::Round),
            b'[' => self.open(Bracket::Square),
            b'{' => self.open(Bracket::Curly),
            b')' => self.close_up_to(Bracket::Round),
            b']' => self.close_up_to(Bracket::Square),
            b'}' => self.close_up_to(Bracket::Curly),
            b',' => self.push(Kind::Comma, ","),
            b';' => self.statement_end(";"),
            b':' if self.grammar.has(Habit::Indentation)
                && self.in_header()
                && self.byte(self.at) != b'=' =>
            {
                self.open_body();
            }
            _ => self.symbol(start),
        }
    }

    fn at_delimiter(&self, at: usize) -> bool {
        !self.delimiter.is_empty()
            && self.source.as_bytes()[at..].starts_with(self.delimiter.as_bytes())
    }

    fn line_end(&mut self) {
        self.at = match self.resume.take_if(|(line_end, _)| *line_end <= self.at) {
            Some((_, after)) => after.max(self.at + 1),
            None => self.at + 1,
        };
        let last = self.last();
        let goes_on = match self.innermost() {
            Some(Bracket::Round | Bracket::Square) => true,
            Some(Bracket::Curly) if self.grammar.has(Habit::Indentation) => true,
            _ if self.grammar.has(Habit::Indentation) => false,
            _ => last.kind == Kind::Comma || last.kind == Kind::Symbol && last.roles.0 != 0,
        };
        if self.grammar.has(Habit::Lines) && !goes_on && last.kind != Kind::End {
            self.statement_end("\n");
        }
        (self.line_start, self.starts_line, self.spaced) = (self.at, true, true);
    }

    fn statement_end(&mut self, text: &'a str) {
        if self.grammar.has(Habit::WordBlocks) && self.in_header() {
            return self.open_body();
        }
        // An unclosed bracket must not swallow the statements after it.
        while self.grammar.has(Habit::Statements)
            && !self.grammar.has(Habit::Lines)
            && self.innermost().is_some()
        {
            self.close();
        }
        self.header.take_if(|frames| *frames >= self.frames.len());
        self.tokens.push(Token::new(Kind::End, text));
    }

    fn word(&mut self) {
        let start = self.at;
        let dollars = !self.grammar.is_sigil(b'$') && self.delimiter.is_empty();
        self.at = self.scan(start + 1, |byte| is_word_byte(byte) || dollars && byte == b'$');
        if self.byte(start).is_ascii_digit() {
            if self.byte(self.at) == b'.' && self.byte(self.at + 1).is_ascii_digit() {
                self.at = self.scan(self.at + 1, is_word_byte);
            }
            let text = self.slice(start, self.at);
            return self.push(if hole::is_known(text) { Kind::Number } else { Kind::Word }, text);
        }
        let word_blocks = self.grammar.has(Habit::WordBlocks);
        if word_blocks && matches!(self.rest(), [b'?' | b'!', next, ..] if *next != b'=') {
            self.at += 1;
        }
        let mut text = self.slice(start, self.at);
        if self.grammar.has(Habit::Statements) {
            return self.push(Kind::Word, text);
        }
        if self.grammar.has(Habit::AnyCase) && text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            text = self.arena.alloc_str(&text.to_ascii_lowercase());
        }
        let last = self.last();
        let mut roles = self.grammar.roles(text);
        let is_label =
            word_blocks && (self.byte(self.at) == b':' || last.is_symbol(":") && !self.spaced);
        if last.is(Role::Member) || is_label {
            roles.0 &= Set::of(&[Role::Close]).0;
        }
        if roles.contains(Role::Do) {
            if self.in_header() || !roles.contains(Role::Filler) {
                self.open_body();
            }
            return;
        }
        if roles.contains(Role::End) && self.innermost() == Some(Bracket::Body) {
            self.close();
        }
        if roles.contains(Role::End) && !roles.contains(Role::Header) {
            return;
        }
        let leads = matches!(last.kind, Kind::End | Kind::Open(Bracket::Body))
            || last.is(Role::Filler)
            || roles.contains(Role::End)
            || word_blocks && (last.is(Role::Assign) || last.is_symbol("|"));
        self.push_with(Kind::Word, text, roles);
        if roles.contains(Role::Header) && leads {
            self.header = Some(self.frames.len());
        }
    }

    /// Reads the variable at a sigil, if there is one.
    pub fn variable(&mut self) -> bool {
        let start = self.at + 1;
        let mut end = self.scan(start, is_word_byte);
        if end == start
            && self.grammar.has(Habit::PunctuationVariables)
            && self.byte(self.at) == b'$'
            && (b"#'\"`/\\!@&?,;.|<>".contains(&self.byte(start))
                || self.byte(start) == b'$' && !is_word_byte(self.byte(start + 1)))
        {
            end += 1;
        }
        if end > start {
            let is_list = self.grammar.roles(self.slice(self.at, start)).contains(Role::Spread);
            self.push_with(
                Kind::Variable,
                self.slice(start, end),
                Set::of(if is_list { &[Role::Spread] } else { &[] }),
            );
            self.at = end;
        }
        end > start
    }

    fn symbol(&mut self, start: usize) {
        let run = self.rest().iter().take(2).take_while(|byte| byte.is_ascii_punctuation()).count();
        let listed = (start + 1..=start + 1 + run).rev().find_map(|end| {
            let roles = self.grammar.roles(self.slice(start, end));
            (roles.0 != 0).then_some((end, roles))
        });
        let (end, roles) = listed.unwrap_or((start + 1, Set::from_bits(0)));
        self.at = end;
        let continuing =
            [Role::Member, Role::Or, Role::And, Role::Choose, Role::Otherwise, Role::Concat];
        let last = self.last();
        if last.kind == Kind::End
            && last.text == "\n"
            && !self.grammar.has(Habit::Indentation)
            && roles.0 & Set::of(&continuing).0 != 0
        {
            self.tokens.pop();
        }
        self.push_with(Kind::Symbol, self.slice(start, end), roles);
    }

    pub fn push(&mut self, kind: Kind, text: &'a str) {
        self.push_with(kind, text, Set::from_bits(0));
    }

    fn push_with(&mut self, kind: Kind, text: &'a str, roles: Set<Role>) {
        let (spaced, starts_line) = (self.spaced, self.starts_line);
        (self.spaced, self.starts_line) = (false, false);
        while starts_line
            && self.grammar.has(Habit::Indentation)
            && self.innermost() == Some(Bracket::Body)
            && self.frames.last().is_some_and(|frame| frame.indent >= self.indent)
        {
            self.close();
            self.tokens.push(Token::END);
        }
        self.tokens.push(Token { kind, text, roles, spaced, starts_line, width: 1 });
    }

    fn in_header(&self) -> bool {
        self.header == Some(self.frames.len())
    }

    fn innermost(&self) -> Option<Bracket> {
        self.frames[self.floor..].last().map(|frame| frame.bracket)
    }

    fn open_body(&mut self) {
        self.header = None;
        self.open(Bracket::Body);
    }

    pub fn open(&mut self, bracket: Bracket) {
        self.push(Kind::Open(bracket), "");
        self.frames.push(Frame { bracket, opener: self.tokens.len() - 1, indent: self.indent });
    }

    pub fn close(&mut self) {
        if let Some(Frame { bracket, opener, .. }) = self.frames.pop() {
            self.tokens.push(Token::new(Kind::Close(bracket), ""));
            self.tokens[opener].width = (self.tokens.len() - opener) as u32;
        }
    }

    fn close_up_to(&mut self, bracket: Bracket) {
        while self.grammar.has(Habit::WordBlocks) && self.innermost() == Some(Bracket::Body) {
            self.close();
        }
        if self.innermost() == Some(bracket) {
            self.close();
        }
        (self.spaced, self.starts_line) = (false, false);
    }
}
