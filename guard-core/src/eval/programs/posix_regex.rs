//! Respells the patterns of `find -regex`, `grep`, `sed` and `=~` as JavaScript regexes.
//!
//! There are a dozen dialects. Only what they plainly mean is respelled; the rest is left open, and may match anything.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::eval) enum Dialect {
    Fixed,
    Basic,
    /// GNU `find`'s own, where BSD's `find` has the basic one.
    Emacs,
    Extended,
}

impl Dialect {
    pub fn of_find(regex_type: &str) -> Option<Self> {
        match regex_type {
            "emacs" | "findutils-default" => Some(Self::Emacs),
            "posix-basic" | "grep" | "sed" => Some(Self::Basic),
            "posix-extended" | "posix-egrep" | "egrep" => Some(Self::Extended),
            _ => None,
        }
    }
}

/// A literal such as `/…/is`.
pub(in crate::eval) fn respell(
    pattern: &str,
    dialect: Dialect,
    is_whole: bool,
    any_case: bool,
) -> Option<String> {
    let (open, close) = if is_whole { ("/^(?:", ")$/s") } else { ("/(?:", ")/s") };
    Some([open, &source(pattern, dialect)?, close, if any_case { "i" } else { "" }].concat())
}

fn source(pattern: &str, dialect: Dialect) -> Option<String> {
    let is_extended = dialect == Dialect::Extended;
    // BSD's basic syntax has no `\|`, `+` or `?`.
    let has_operators = is_extended || cfg!(target_os = "linux");
    let mut source = String::new();
    let mut rest = pattern.chars();
    while let Some(next) = rest.next() {
        match next {
            _ if next.is_control() => return None,
            _ if dialect == Dialect::Fixed && next.is_ascii_punctuation() => {
                source.extend(['\\', next])
            }
            '\\' => match rest.next().filter(char::is_ascii_punctuation)? {
                '{' | '}' | '<' | '>' | '`' | '\'' => return None,
                '+' | '?' if dialect == Dialect::Basic => return None,
                '|' | '+' | '?' if !has_operators => return None,
                operator @ ('(' | ')' | '|') if !is_extended => source.push(operator),
                literal => source.extend(['\\', literal]),
            },
            '[' => {
                let (class, after) = rest.as_str().split_once(']')?;
                if matches!(class, "" | "^") || class.contains(['[', '\\']) {
                    return None;
                }
                source.extend(["[", class, "]"]);
                rest = after.chars();
            }
            '(' | ')' | '|' | '{' | '}' if !is_extended => source.extend(['\\', next]),
            '+' | '?' if dialect == Dialect::Basic => source.extend(['\\', next]),
            '+' | '?' if !has_operators => return None,
            // JavaScript reads this as a lazy repeat or a special group, and `{,2}` as text.
            '?' if source.ends_with(['*', '+', '?', '(', '}']) => return None,
            '{' if rest.as_str().starts_with(',') => return None,
            // Inside a branch, the other dialects disagree on whether these are anchors.
            '^' if !is_extended && !source.is_empty() && !source.ends_with(['(', '|']) => {
                return None;
            }
            '$' if !is_extended
                && !matches!(rest.as_str().as_bytes(), [] | [b'\\', b'|' | b')', ..]) =>
            {
                return None;
            }
            _ => source.push(next),
        }
    }
    Some(source)
}
