//! Reads a JavaScript regex, and finds out what can be known of it without building it.
//!
//! Building a regex costs about half of a whole hook call. Most that people write
//! are a few fixed words, which need no regex at all, and most others cannot
//! match unless some fixed word is present.

use fancy_regex::{Assertion, Expr};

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
    let literal = written.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
    match literal.filter(|(source, flags)| {
        !source.is_empty() && flags.chars().all(|flag| "dgimsuvy".contains(flag))
    }) {
        Some((source, flags)) => {
            let kept: String = flags.chars().filter(|flag| "ims".contains(*flag)).collect();
            read(&if kept.is_empty() { source.to_owned() } else { format!("(?{kept}){source}") })
        }
        None => read(written),
    }
}

pub(super) fn read(source: &str) -> Result<Reading, String> {
    let source = translate(source);
    let tree = Expr::parse_tree(&source).map_err(|error| match error {
        fancy_regex::Error::ParseError(_, cause) => cause.to_string(),
        other => other.to_string(),
    })?;
    Ok(match wildcards(&tree.expr) {
        Some(patterns) => Reading::Wildcards(patterns),
        None => Reading::Regex { needles: Needles(needles(&tree.expr)), source },
    })
}

/// Respells what JavaScript takes literally and Rust's regexes do not.
fn translate(source: &str) -> String {
    let mut translated = String::with_capacity(source.len());
    let mut in_class = false;
    let mut rest = source;
    while let Some(next) = rest.chars().next() {
        let (spelling, length) = match next {
            '\\' => match rest[1..].chars().next() {
                Some(letter)
                    if "<>".contains(letter)
                        || letter.is_alphabetic() && !"bBdDfknrsStuvwWxpP".contains(letter) =>
                {
                    (&rest[1..1 + letter.len_utf8()], 1 + letter.len_utf8())
                }
                escaped => {
                    let length = 1 + escaped.map_or(0, char::len_utf8);
                    (&rest[..length], length)
                }
            },
            '[' if in_class => (r"\[", 1),
            '[' if rest.starts_with("[^]") => (r"[\s\S]", 3),
            '&' if in_class => (r"\&", 1),
            '~' if in_class => (r"\~", 1),
            '{' if !in_class && !starts_with_count(&rest[1..]) => (r"\{", 1),
            _ => {
                in_class = next == '[' || in_class && next != ']';
                (&rest[..next.len_utf8()], next.len_utf8())
            }
        };
        translated.push_str(spelling);
        rest = &rest[length..];
    }
    translated
}

fn starts_with_count(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
        && text
            .trim_start_matches(|next: char| next.is_ascii_digit() || next == ',')
            .starts_with('}')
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
