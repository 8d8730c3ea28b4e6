//! What `${x#pattern}` and `${x/pattern/with}` make of known text.

use crate::{glob, hole};

/// Replacing tries every stretch of a value, so a longer one becomes unknown.
const MAX_SEARCHED: usize = 128;

fn cuts(value: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    (0..=value.len()).filter(|&at| value.is_char_boundary(at)).map(|at| value.split_at(at))
}

pub(super) fn trim<'v>(value: &'v str, pattern: &str, suffix: bool, longest: bool) -> &'v str {
    let kept = |(head, tail)| {
        if suffix {
            glob::matches(pattern, tail).then_some(head)
        } else {
            glob::matches(pattern, head).then_some(tail)
        }
    };
    let mut matches = cuts(value).filter_map(kept);
    if suffix == longest { matches.next() } else { matches.next_back() }.unwrap_or(value)
}

pub(super) fn replace(value: &str, pattern: &str, with: &str, all: bool) -> String {
    if let Some(anchored) = pattern.strip_prefix(['#', '%']).filter(|_| !all) {
        let suffix = pattern.starts_with('%');
        return match trim(value, anchored, suffix, true) {
            kept if kept.len() == value.len() && !glob::matches(anchored, "") => value.into(),
            kept if suffix => [kept, with].concat(),
            kept => [with, kept].concat(),
        };
    }
    if !glob::has_wildcard(pattern) && !pattern.is_empty() {
        return value.replacen(&glob::unescape(pattern), with, if all { usize::MAX } else { 1 });
    }
    if value.len() > MAX_SEARCHED {
        return hole::ANY.into();
    }
    if value.is_empty() && !pattern.is_empty() && glob::matches(pattern, "") {
        return with.into();
    }
    let (mut replaced, mut rest) = (String::new(), value);
    while let Some(next) = rest.chars().next() {
        let after = trim(rest, pattern, false, true);
        if after.len() == rest.len() {
            replaced.push(next);
            rest = &rest[next.len_utf8()..];
            continue;
        }
        replaced.push_str(with);
        rest = after;
        if !all {
            break;
        }
    }
    replaced + rest
}
