//! Reads a JavaScript regex, and finds out what can be known of it without building it.
//!
//! Building a regex costs about half of a whole hook call. Most that people write
//! are a few fixed words, which need no regex at all, and most others cannot
//! match unless some fixed word is present.

use fancy_regex::{Assertion, Expr};

use super::js_syntax::{Flags, translate};
use super::pattern::{LazyRegex, Undecided, fits_wildcard};

/// The most fixed words that stand in for one regex.
const MAX_WORDS: usize = 32;

/// A regex that belongs to no ruleset.
#[derive(Debug)]
pub struct JsRegex {
    wildcards: Vec<String>,
    regex: Option<LazyRegex>,
}

impl JsRegex {
    /// Reads `/source/flags` or a plain source. The error is why it is no regex.
    pub fn new(written: &str) -> Result<Self, String> {
        Ok(match read_literal(written)? {
            Reading::Wildcards(wildcards) => Self { wildcards, regex: None },
            Reading::Regex { source, needles } => {
                Self { wildcards: Vec::new(), regex: Some(LazyRegex::new(source, needles)) }
            }
        })
    }

    /// Reads and builds the regex, to find every mistake in it.
    pub fn check(written: &str) -> Result<(), String> {
        let regex = Self::new(written)?.regex;
        regex.and_then(|regex| regex.build().as_ref().err().cloned()).map_or(Ok(()), Err)
    }

    pub fn is_match(&self, text: &str) -> Result<bool, Undecided> {
        match &self.regex {
            Some(regex) => regex.is_match(text),
            None => Ok(self.wildcards.iter().any(|pattern| fits_wildcard(pattern, text))),
        }
    }
}

pub(super) enum Reading {
    /// The regex matches exactly these wildcard patterns.
    Wildcards(Vec<String>),
    Regex {
        source: String,
        needles: Needles,
    },
}

/// Reads `/source/flags` or a plain source.
pub(super) fn read_literal(written: &str) -> Result<Reading, String> {
    // Only these flags, each once, so that `/dev/sd` and `/usr/sys` stay plain sources.
    let are_flags = |flags: &str| {
        flags.chars().all(|flag| "gimsuy".contains(flag) && flags.matches(flag).count() == 1)
    };
    let literal = written.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
    let (source, flags) = literal
        .filter(|(source, flags)| !source.is_empty() && are_flags(flags))
        .unwrap_or((written, ""));
    let [ignore_case, dot_all, unicode] = ['i', 's', 'u'].map(|flag| flags.contains(flag));
    let dot_all = dot_all || source.starts_with("(?s)");
    let mut source = translate(source, Flags { ignore_case, dot_all, unicode, bytewise: false })?;
    let kept: String = flags.chars().filter(|flag| "ims".contains(*flag)).collect();
    if !kept.is_empty() {
        source = format!("(?{kept}){source}");
    }
    inspect(source)
}

/// Reads the source of a `re:` pattern.
pub(super) fn read(source: &str) -> Result<Reading, String> {
    inspect(translate(source, Flags { bytewise: true, ..Flags::default() })?)
}

fn inspect(source: String) -> Result<Reading, String> {
    let tree = Expr::parse_tree(&source).map_err(|error| match error {
        fancy_regex::Error::ParseError(_, cause) => cause.to_string(),
        other => other.to_string(),
    })?;
    Ok(match wildcards(&tree.expr) {
        Some(patterns) => Reading::Wildcards(patterns),
        None => Reading::Regex { needles: Needles(needles(&tree.expr)), source },
    })
}

fn wildcards(expr: &Expr) -> Option<Vec<String>> {
    const START: char = '\u{1}';
    const END: char = '\u{2}';
    fn words(expr: &Expr) -> Option<Vec<String>> {
        let all = match expr {
            Expr::Empty => vec![String::new()],
            Expr::Assertion(Assertion::StartText) => vec![START.into()],
            Expr::Assertion(Assertion::EndText) => vec![END.into()],
            Expr::Literal { val, casei: false } if !val.contains(['*', START, END]) => {
                vec![val.clone()]
            }
            Expr::Group(inner) => words(inner)?,
            Expr::Repeat { child, lo: 0, hi: 1, .. } => {
                [words(child)?, vec![String::new()]].concat()
            }
            Expr::Repeat { child, lo: 0, hi: usize::MAX, .. }
                if matches!(**child, Expr::Any { newline: true, .. }) =>
            {
                vec!["*".into()]
            }
            Expr::Alt(choices) => choices.iter().map(words).collect::<Option<Vec<_>>>()?.concat(),
            Expr::Concat(parts) => {
                parts.iter().try_fold(vec![String::new()], |mut heads, part| {
                    if let Expr::Literal { val, casei: false } = part
                        && !val.contains(['*', START, END])
                    {
                        heads.iter_mut().for_each(|head| head.push_str(val));
                        return Some(heads);
                    }
                    let tails =
                        words(part).filter(|tails| tails.len() * heads.len() <= MAX_WORDS)?;
                    Some(
                        heads
                            .iter()
                            .flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}")))
                            .collect(),
                    )
                })?
            }
            _ => return None,
        };
        (all.len() <= MAX_WORDS).then_some(all)
    }
    let anchor = |word: String| {
        let (open, word) = word.strip_prefix(START).map_or(("*", &*word), |rest| ("", rest));
        let (word, close) = word.strip_suffix(END).map_or((word, "*"), |rest| (rest, ""));
        (!word.contains([START, END])).then(|| format!("{open}{word}{close}"))
    };
    words(expr)?.into_iter().map(anchor).collect()
}

/// Groups of words. A match needs one word of every group, in some letter case.
#[derive(Debug)]
pub(super) struct Needles(Vec<Vec<String>>);

impl Needles {
    pub(super) fn occur_in(&self, text: &str) -> bool {
        let occurs = |word: &String| {
            text.as_bytes()
                .windows(word.len())
                .any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
        };
        self.0.iter().all(|group| group.iter().any(occurs))
    }
}

fn needles(expr: &Expr) -> Vec<Vec<String>> {
    match expr {
        Expr::Literal { val, .. } if !val.is_empty() => vec![vec![val.clone()]],
        Expr::Group(inner) => needles(inner),
        Expr::Repeat { child, lo: 1.., .. } => needles(child),
        Expr::Alt(choices) => {
            let shortest = |group: &Vec<String>| group.iter().map(String::len).min();
            let best =
                choices.iter().map(|choice| needles(choice).into_iter().max_by_key(shortest));
            best.collect::<Option<Vec<_>>>().map(|groups| groups.concat()).into_iter().collect()
        }
        Expr::Concat(parts) => {
            let mut groups = Vec::new();
            let mut word = String::new();
            for part in parts.iter().chain([&Expr::Empty]) {
                if let Expr::Literal { val, .. } = part {
                    word.push_str(val);
                    continue;
                }
                if !word.is_empty() {
                    groups.push(vec![std::mem::take(&mut word)]);
                }
                groups.extend(needles(part));
            }
            groups
        }
        _ => Vec::new(),
    }
}
