//! Respells the pattern of `find -regex` as a JavaScript regex.
//!
//! `find` has a dozen dialects. Only what they plainly mean is respelled; the rest is left open, and may match anything.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// GNU's Emacs syntax, or BSD's basic one.
    Default,
    Extended,
    Other,
}

impl Dialect {
    pub fn named(regex_type: &str) -> Self {
        match regex_type {
            "emacs" | "findutils-default" => Self::Default,
            "posix-extended" | "posix-egrep" | "egrep" => Self::Extended,
            _ => Self::Other,
        }
    }
}

/// A literal such as `/^(?:…)$/s`, since the pattern has to fit the whole path.
pub(super) fn respell(pattern: &str, dialect: Dialect, any_case: bool) -> Option<String> {
    let is_extended = dialect == Dialect::Extended;
    // BSD's basic syntax has no `\|`, `+` or `?`.
    let has_operators = is_extended || cfg!(target_os = "linux");
    let mut source = String::from("/^(?:");
    let mut rest = pattern.chars();
    while let Some(next) = rest.next() {
        match next {
            '\\' => match rest.next().filter(char::is_ascii_punctuation)? {
                '{' | '}' | '<' | '>' | '`' | '\'' => return None,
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
            '+' | '?' if !has_operators => return None,
            // JavaScript reads these as a lazy repeat or a special group.
            '?' if source.ends_with(['*', '+', '?', '(', '}']) => return None,
            // Anywhere else, the dialects disagree on whether they are anchors.
            '^' if source.len() > "/^(?:".len() => return None,
            '$' if !rest.as_str().is_empty() => return None,
            _ => source.push(next),
        }
    }
    (dialect != Dialect::Other).then(|| source + if any_case { ")$/is" } else { ")$/s" })
}
