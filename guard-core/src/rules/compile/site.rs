//! Finds the line to blame for a mistake.
//!
//! It searches the file's text, so that neither format's reader has to keep positions. When
//! the search finds nothing better, the line is the one that names the item.

use super::Mistake;
use crate::rules::source::{Diagnostic, Source};

/// What starts a line that may quote a mistake without being it.
const PROSE: [&str; 7] =
    ["#", "label", "explanation", "instead", "description", "catches", "ignores"];

const QUOTES: [char; 2] = ['"', '\''];

/// The item that is being lowered.
#[derive(Clone, Copy, Default)]
pub(super) struct Site<'a> {
    pub source: Option<Source<'a>>,
    pub kind: &'static str,
    pub name: &'a str,
    /// The same name stands earlier, so the last place that it is written is meant.
    pub repeated: bool,
}

impl<'a> Site<'a> {
    pub fn new(source: Source<'a>, kind: &'static str, name: &'a str) -> Self {
        Self { source: Some(source), kind, name, repeated: false }
    }

    /// The key that holds the item's name.
    pub fn key(self) -> &'static str {
        if self.kind == "rule" { "id" } else { "name" }
    }

    pub fn report(self, mistake: Mistake) -> Diagnostic {
        let source = self.source.unwrap_or(Source { path: "", text: "" });
        let named = self.declaration(source.text).unwrap_or(0);
        let at = mention(source.text, item_start(source, named), &mistake.near).unwrap_or(named);
        source.diagnostic(at, format!("{} `{}`: {}", self.kind, self.name, mistake.cause))
    }

    fn declaration(self, text: &str) -> Option<usize> {
        let mut declarations = text.match_indices(self.name).map(|(at, _)| at).filter(|&at| {
            is_whole_string(text, at, self.name)
                && text[..at]
                    .trim_end_matches(|next: char| !next.is_alphanumeric())
                    .ends_with(self.key())
        });
        if self.repeated { declarations.last() } else { declarations.next() }
    }
}

/// Where the table or object that holds offset `inside` opens, since its name need not come first.
fn item_start(source: Source<'_>, inside: usize) -> usize {
    let before = &source.text[..inside];
    if !source.path.ends_with(".json") {
        return before.rfind("\n[[").unwrap_or(0);
    }
    let mut depth = 1;
    let opening = before.rfind(|next| {
        depth += i32::from(next == '}') - i32::from(next == '{');
        depth == 0
    });
    opening.unwrap_or(inside)
}

/// The first place after `start` where `near` is a whole string, or else stands at all.
fn mention(text: &str, start: usize, near: &str) -> Option<usize> {
    if near.is_empty() {
        return None;
    }
    let escaped = near.replace('\\', r"\\").replace('"', "\\\"");
    let item = &text[start..];
    let end = item.get(1..).and_then(|rest| rest.find("\n[[")).map_or(item.len(), |at| at + 1);
    let first = |whole: bool| {
        let found =
            [near, &escaped].into_iter().flat_map(|spelling| item[..end].match_indices(spelling));
        found.map(|(at, spelling)| (start + at, spelling)).find(|&(at, spelling)| {
            (!whole || is_whole_string(text, at, spelling)) && !is_prose(text, at)
        })
    };
    first(true).or_else(|| first(false)).map(|(at, _)| at)
}

fn is_whole_string(text: &str, at: usize, found: &str) -> bool {
    let before = &text[..at];
    before.strip_suffix("re:").unwrap_or(before).ends_with(QUOTES)
        && text[at + found.len()..].starts_with(QUOTES)
}

fn is_prose(text: &str, at: usize) -> bool {
    let line = text[..at].rsplit('\n').next().unwrap_or_default();
    PROSE.iter().any(|start| line.trim_start_matches([' ', '\t', '"']).starts_with(start))
}
