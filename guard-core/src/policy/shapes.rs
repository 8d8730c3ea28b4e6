//! Patterns over a command's words and a path's components.
//!
//! These can switch a rule off, so `*` is narrow here: it stays inside one word or
//! component, and it never stands for `..` or for a value that is not known.

use crate::hole;
use crate::rules::pattern::fits_wildcard;

/// The words of one simple command. A word with `*` stands for one or more words that each fit it.
#[derive(Clone, Debug)]
pub struct CommandShape(Vec<String>);

impl CommandShape {
    pub fn new(written: &str) -> Self {
        Self(written.split_whitespace().map(String::from).collect())
    }

    pub fn fits(&self, words: &[&str]) -> bool {
        // `reached[n]`: the words so far fit the first `n` of the shape.
        let mut reached = vec![false; self.0.len() + 1];
        reached[0] = true;
        for word in words {
            let is_plain = hole::is_known(word) && !word.split('/').any(|part| part == "..");
            for (at, pattern) in self.0.iter().enumerate().rev() {
                reached[at + 1] = if pattern.contains('*') {
                    (reached[at] || reached[at + 1]) && is_plain && fits_wildcard(pattern, word)
                } else {
                    reached[at] && pattern == word
                };
            }
            reached[0] = false;
        }
        !words.is_empty() && reached[self.0.len()]
    }
}

/// Paths, each with all that lies below it.
#[derive(Clone, Debug)]
pub struct PathShape {
    /// An absolute path, taken literally.
    pub start: String,
    /// Patterns for the components after it. `**` stands for any number of them.
    pub rest: Vec<String>,
}

impl PathShape {
    pub fn covers(&self, path: &str) -> bool {
        self.follow(path).is_some_and(|reached| reached[self.rest.len()])
    }

    /// Whether `path`, or something that could lie below it, is covered.
    pub fn reaches_into(&self, path: &str) -> bool {
        crate::path::is_within(&self.start, path)
            || self.follow(path).is_some_and(|reached| reached.contains(&true))
    }

    /// For each `n`, whether `path` fits `start` and the first `n` patterns.
    fn follow(&self, path: &str) -> Option<Vec<bool>> {
        let skip_any = |reached: &mut [bool]| {
            for (at, pattern) in self.rest.iter().enumerate() {
                reached[at + 1] |= reached[at] && pattern == "**";
            }
        };
        let below = crate::path::below(path, &self.start)?;
        let mut reached = vec![false; self.rest.len() + 1];
        reached[0] = true;
        skip_any(&mut reached);
        for name in below.split('/').filter(|name| !name.is_empty()) {
            for (at, pattern) in self.rest.iter().enumerate().rev() {
                let is_any = pattern == "**";
                reached[at + 1] |= reached[at] && (is_any || fits_wildcard(pattern, name));
                reached[at] &= is_any;
            }
            skip_any(&mut reached);
        }
        Some(reached)
    }
}

impl std::fmt::Display for PathShape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.start)?;
        self.rest.iter().try_for_each(|pattern| write!(formatter, "/{pattern}"))
    }
}
