//! Cuts SQL and the like into normalized statements for rules to match.
//!
//! Where dialects disagree on what is a string or a comment, the text is read once
//! in each, and the statements of every reading are reported.

use bumpalo::Bump;
use foldhash::HashSet;

use super::Act;
use super::grammar::Grammar;
use super::lexer::{is_word_byte, tokenize};
use super::token::{Bracket, Kind, Token};
use crate::hole;
use crate::rules::keywords::{Clause, Habit, Role, Set, Span};

/// How deep statements may lie inside one another.
const MAX_DEPTH: usize = 12;
/// Stands for a quoted identifier, which must never look like a keyword.
const QUOTED_NAME: &str = "NAME";

struct Reader<'r, 'a> {
    grammar: Grammar<'r>,
    arena: &'a Bump,
    dialect: u8,
    disputed: bool,
    too_complex: bool,
    acts: Vec<Act<'a>>,
}

pub(super) fn read<'a>(grammar: Grammar<'_>, code: &'a str, arena: &'a Bump) -> Vec<Act<'a>> {
    let mut reader = Reader {
        grammar,
        arena,
        dialect: 0,
        disputed: false,
        too_complex: false,
        acts: Vec::new(),
    };
    // A statement that ends inside a string cannot run. It counts only if no dialect can finish it.
    let mut unfinished = reader.text(code, 0);
    if reader.disputed {
        for dialect in 1..grammar.language.dialects {
            reader.dialect = dialect;
            if reader.text(code, 0).is_none() {
                unfinished = None;
            }
        }
        let mut seen = HashSet::default();
        reader.acts.retain(|&act| seen.insert(act));
    }
    reader.acts.extend(unfinished.into_iter().flatten());
    reader.acts.extend(reader.too_complex.then_some(Act::TooComplex));
    reader.acts
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(is_word_byte)
}

/// The tokens outside any bracket, with their positions.
fn outermost<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (at, token) = (next, tokens.get(next)?);
        next += token.width as usize;
        Some((at, token))
    })
}

impl<'a> Reader<'_, 'a> {
    /// Reads a whole text. If it ends inside a string, the acts of its last statement are handed back.
    fn text(&mut self, code: &'a str, depth: usize) -> Option<Vec<Act<'a>>> {
        let mut tokens = Vec::new();
        let outcome = tokenize(self.grammar, self.dialect, code, &mut tokens, self.arena);
        self.disputed |= outcome.disputed;
        self.too_complex |= outcome.too_complex;
        if self.grammar.has(Habit::AnyCase) {
            for token in &mut tokens {
                let is_command = self.grammar.has(Habit::PlainWords) && token.starts_line;

                if is_command && token.is_string() && is_word(token.text) {
                    token.kind = Kind::Word;
                }
                if token.kind == Kind::Word
                    && token.text.bytes().any(|byte| byte.is_ascii_lowercase())
                {
                    let upper = self.arena.alloc_str(token.text);
                    upper.make_ascii_uppercase();
                    token.text = upper;
                }
            }
        }
        let mut start = 0;
        for (at, token) in outermost(&tokens) {
            let ends_line = || {
                let mut after =
                    tokens[at + 1..].iter().take(2).skip_while(|next| next.kind == Kind::Number);
                after.next().is_none_or(|next| next.starts_line || next.kind == Kind::End)
            };
            let act = match token.kind {
                Kind::End | Kind::Literal(Span::Client) => None,
                Kind::Literal(Span::Command) => {
                    Some(Act::Shell { command: token.text.trim(), directory: "" })
                }
                Kind::Literal(Span::Include) => {
                    let name = token.text.split(';').next().unwrap_or_default();
                    let name = name.trim().trim_matches(['\'', '"']);
                    (!name.is_empty()).then_some(Act::Include(name))
                }
                _ if token.starts_line && self.is(token, Clause::Batch) && ends_line() => None,
                _ => continue,
            };
            self.statement(&tokens[start..at], depth);
            self.acts.extend(act);
            if token.kind == Kind::Literal(Span::Client)
                && self.grammar.clauses(token.text.trim()).contains(Clause::Evaluates)
                && depth < MAX_DEPTH
            {
                self.first_string(&tokens[start..at], depth);
            }
            // `GO 2` has a count.
            let has_count = token.kind == Kind::Word
                && tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Number);
            start = at + 1 + usize::from(has_count);
        }
        let finished = self.acts.len();
        self.statement(&tokens[start..], depth);
        outcome.unterminated.then(|| self.acts.split_off(finished))
    }

    fn clauses(&self, token: &Token<'_>) -> Set<Clause> {
        if token.kind == Kind::Word { self.grammar.clauses(token.text) } else { Set::from_bits(0) }
    }

    fn is(&self, token: &Token<'_>, clause: Clause) -> bool {
        self.clauses(token).contains(clause)
    }

    fn find(&self, tokens: &[Token<'_>], clause: Clause) -> Option<usize> {
        outermost(tokens).skip(1).find(|(_, token)| self.is(token, clause)).map(|(at, _)| at)
    }

    /// Reads what stands between two terminators, which in T-SQL may be several statements.
    fn statement(&mut self, tokens: &[Token<'a>], depth: usize) {
        let mut start = 0;
        let is_plain = |first| !self.is(first, Clause::Mentions) && !self.is(first, Clause::With);
        if tokens.first().is_some_and(is_plain) {
            for (at, token) in outermost(tokens).skip(1) {
                if let Some(next) = tokens.get(at + 1)
                    && self.is(token, Clause::Verb)
                    && next.kind == Kind::Word
                    && self
                        .grammar
                        .clauses(&[token.text, next.text].join(" "))
                        .contains(Clause::Starts)
                {
                    self.single(&tokens[start..at], depth);
                    start = at;
                }
            }
        }
        self.single(&tokens[start..], depth);
    }

    fn single(&mut self, tokens: &[Token<'a>], depth: usize) {
        let Some(first) = tokens.first() else { return };
        if depth > MAX_DEPTH {
            self.too_complex = true;
            return;
        }
        let text = self.normalized(tokens);
        if tokens.len() == 1
            && hole::shown(first.text).chars().all(|next| next == '…')
            && first.kind == Kind::Word
        {
            return self.acts.push(Act::Evaluate(text));
        }
        self.acts.push(Act::Statement(text));

        let clauses = self.clauses(first);
        if clauses.contains(Clause::With) {
            for (at, token) in outermost(tokens).filter(|(_, token)| token.opens(Bracket::Round)) {
                let inside = tokens.get(at + 1..at + token.width as usize - 1).unwrap_or_default();
                if inside.first().is_some_and(|first| self.is(first, Clause::Verb)) {
                    self.single(inside, depth + 1);
                }
            }
        }
        if clauses.contains(Clause::Evaluates) {
            self.first_string(tokens, depth);
        }
        let is_control = clauses.contains(Clause::Control);
        let verb = self.find(tokens, Clause::Verb);
        let runs = |verb: usize| tokens[..verb].iter().any(|token| self.is(token, Clause::Runs));
        let inner = match self.find(tokens, Clause::Body).filter(|_| is_control) {
            Some(body) => Some(body),
            None => verb.filter(|&verb| {
                is_control
                    || clauses.contains(Clause::With)
                    || clauses.contains(Clause::Mentions) && runs(verb)
            }),
        };
        if let Some(inner) = inner {
            self.single(&tokens[inner..], depth + 1);
        }
    }

    /// Reads the first string of a statement as statements.
    fn first_string(&mut self, tokens: &[Token<'a>], depth: usize) {
        if let Some(at) = tokens.iter().position(Token::is_string) {
            // Text that is joined on may be a name, or the condition that bounds the statement.
            let goes_on = tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Symbol);
            let code = crate::text::concat(
                &[tokens[at].text, if goes_on { hole::ANY } else { "" }],
                self.arena,
            );
            let unfinished = self.text(code, depth + 1);
            self.acts.extend(unfinished.into_iter().flatten());
        }
    }

    fn normalized(&self, tokens: &[Token<'a>]) -> &'a str {
        let mut text = String::with_capacity(64);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            at += 1;
            let is_key =
                text.ends_with(['{', ',']) && tokens.get(at).is_some_and(|next| next.is(Role::Key));
            let is_nested = |next| self.is(next, Clause::Nested);
            let spelling = match token.kind {
                Kind::Open(Bracket::Round) if tokens.get(at).is_some_and(is_nested) => {
                    at += token.width as usize - 1;
                    "( )"
                }
                Kind::Open(Bracket::Round) => "(",
                Kind::Close(Bracket::Round) => ")",
                Kind::Open(Bracket::Square) => "[",
                Kind::Close(Bracket::Square) => "]",
                Kind::Open(Bracket::Curly) => "{",
                Kind::Close(Bracket::Curly) => "}",
                Kind::Open(_) | Kind::Close(_) => continue,
                Kind::End if token.text != ";" => continue,
                // A quoted key, as in `{"drop": …}`, is a name and not data.
                Kind::Literal(Span::Text) if is_key && is_word(token.text) => token.text,
                Kind::Literal(Span::Name) => QUOTED_NAME,
                Kind::Literal(_) | Kind::Number => "?",
                _ => token.text,
            };
            text.extend([if text.is_empty() { "" } else { " " }, spelling]);
        }
        self.arena.alloc_str(&text)
    }
}
