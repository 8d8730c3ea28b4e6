//! Reads a JavaScript regex, and finds out what can be known of it without building it.
//!
//! Building a regex costs about half of a whole hook call. Most that people write
//! are a few fixed words, which need no regex at all, and most others cannot
//! match unless some fixed word is present.

use super::js_outline::{Needles, wildcards};
use super::js_syntax::{Flags, translate};
use super::pattern::{LazyRegex, Undecided, fits_wildcard};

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
    pub fn built(written: &str) -> Result<Self, String> {
        let read = Self::new(written)?;
        let mistake = read.regex.as_ref().and_then(|regex| regex.build().as_ref().err().cloned());
        mistake.map_or(Ok(read), Err)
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
    Ok(inspect(source))
}

/// Reads the source of a `re:` pattern.
pub(super) fn read(source: &str) -> Result<Reading, String> {
    translate(source, Flags { bytewise: true, ..Flags::default() }).map(inspect)
}

fn inspect(source: String) -> Reading {
    match wildcards(&source) {
        Some(patterns) => Reading::Wildcards(patterns),
        None => Reading::Regex { needles: Needles::of(&source), source },
    }
}
