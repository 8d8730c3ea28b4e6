//! Tries a pattern on a word.
//!
//! This is the only place where built-in rules and overlays differ: the first
//! carry a serialized DFA for each regex, the second build theirs when first
//! needed, and only if a literal test says that it could match.

use std::sync::OnceLock;

use fancy_regex::{BytesMode, Regex, RegexBuilder};
use regex_automata::Input;
use regex_automata::dfa::{Automaton, sparse};

use super::ends;
use super::js_outline::Needles;
use super::model::{Patterns, Shape};
use super::tables::Ruleset;

/// How far a regex with lookaround or backreferences may backtrack.
const STEP_LIMIT: usize = 200_000;

/// A regex reached its step limit, so it is not known whether it matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undecided;

/// A DFA that is validated on first use. Its sparse form is several times smaller than the dense one, and needs no alignment.
pub type LazyDfa = OnceLock<Option<Box<sparse::DFA<&'static [u8]>>>>;

#[derive(Debug)]
pub enum Regexes {
    /// `bytes` starts with one `u32` offset for each DFA.
    Embedded {
        bytes: &'static [u8],
        loaded: &'static [LazyDfa],
    },
    Built(Vec<LazyRegex>),
}

impl Default for Regexes {
    fn default() -> Self {
        Self::Built(Vec::new())
    }
}

#[derive(Debug)]
pub struct LazyRegex {
    pub(super) source: String,
    needles: Needles,
    built: OnceLock<Result<Regex, String>>,
}

impl LazyRegex {
    pub(super) fn new(source: String, needles: Needles) -> Self {
        Self { source, needles, built: OnceLock::new() }
    }

    pub(super) fn is_match(&self, word: &str) -> Result<bool, Undecided> {
        if !self.needles.occur_in(word) {
            return Ok(false);
        }
        match self.build() {
            Ok(regex) => regex.is_match(word.as_bytes()).map_err(|_| Undecided),
            // Reported by `Compiled::check_regexes`, and disabled.
            Err(_) => Ok(false),
        }
    }

    pub(super) fn build(&self) -> &Result<Regex, String> {
        self.built.get_or_init(|| {
            let mut builder = RegexBuilder::new(&self.source);
            builder
                .bytes_mode(BytesMode::Ascii)
                .backtrack_limit(STEP_LIMIT)
                .build()
                .map_err(|error| error.to_string())
        })
    }
}

impl Regexes {
    fn is_match(&self, position: usize, word: &str) -> Result<bool, Undecided> {
        match self {
            Self::Embedded { bytes, loaded } => {
                let dfa = loaded[position]
                    .get_or_init(|| load(bytes, position))
                    .as_ref()
                    .ok_or(Undecided)?;
                let found =
                    dfa.try_search_fwd(&Input::new(word).earliest(true)).map_err(|_| Undecided)?;
                Ok(found.is_some())
            }
            Self::Built(regexes) => regexes[position].is_match(word),
        }
    }
}

fn load(bytes: &'static [u8], position: usize) -> Option<Box<sparse::DFA<&'static [u8]>>> {
    let offset = u32::from_ne_bytes(*bytes.get(position * 4..)?.first_chunk()?);
    sparse::DFA::from_bytes(bytes.get(offset as usize..)?).ok().map(|(dfa, _)| Box::new(dfa))
}

impl Ruleset {
    /// Whether any of `patterns` fits `word`.
    pub fn try_fit(&self, patterns: Patterns, word: &str) -> Result<bool, Undecided> {
        let ends = ends::of_word(word);
        for pattern in self[patterns].iter().filter(|pattern| pattern.ends.admit(ends)) {
            if self.has_shape(pattern.shape, word)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    // Inlined, it would crowd the loop that passes over most patterns.
    #[inline(never)]
    fn has_shape(&self, shape: Shape, word: &str) -> Result<bool, Undecided> {
        Ok(match shape {
            Shape::Exact(text) => self.is(text, word),
            Shape::Prefix(text) => word.as_bytes().starts_with(self.bytes(text)),
            Shape::Suffix(text) => word.as_bytes().ends_with(self.bytes(text)),
            Shape::Infix(text) => word.contains(&self[text]),
            Shape::Wildcard(text) => fits_wildcard(&self[text], word),
            Shape::Regex(position) => self.regexes.is_match(position as usize, word)?,
        })
    }

    /// Whether any of `patterns` is known to fit `word`.
    pub fn fits(&self, patterns: Patterns, word: &str) -> bool {
        self.try_fit(patterns, word) == Ok(true)
    }
}

/// Whether `pattern`, in which `*` is any text, fits the whole of `word`.
pub fn fits_wildcard(pattern: &str, word: &str) -> bool {
    let star = |text: &str| text.bytes().position(|byte| byte == b'*');
    let Some(first) = star(pattern) else { return pattern == word };
    let Some(rest) = word.strip_prefix(&pattern[..first]) else { return false };
    let last = pattern.bytes().rposition(|byte| byte == b'*').unwrap_or(first);
    let Some(mut rest) = rest.strip_suffix(&pattern[last + 1..]) else { return false };
    let mut inner = pattern.get(first + 1..last).unwrap_or_default();
    while let Some(length) = star(inner) {
        let Some(at) = rest.find(&inner[..length]) else { return false };
        (rest, inner) = (&rest[at + length..], &inner[length + 1..]);
    }
    rest.contains(inner)
}
