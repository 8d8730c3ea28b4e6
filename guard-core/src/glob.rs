//! Bash's patterns: `*`, `?`, `[…]`, backslash escapes and the extended forms.
//!
//! Here `*` crosses `/`, as it does in `case` and `find -path`. Matching against
//! the file system goes one component at a time, in `disk`.

/// An extended pattern gives up after this many steps, and then counts as a match.
const EXTENDED_STEPS: u32 = 20_000;
const EXTENDED_LENGTH: usize = 512;

pub fn has_wildcard(pattern: &str) -> bool {
    let mut bytes = pattern.bytes();
    let mut in_class = false;
    while let Some(byte) = bytes.next() {
        match byte {
            b'*' | b'?' | b'(' => return true,
            b']' if in_class => return true,
            b'[' => in_class = true,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    false
}

/// Whether a pattern has a group such as `@(a|b)`.
pub fn is_extended(pattern: &str) -> bool {
    pattern
        .as_bytes()
        .windows(2)
        .any(|pair| matches!(pair, [b'@' | b'!' | b'?' | b'*' | b'+', b'(']))
}

/// The pattern that matches only `text`.
pub fn escape(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .flat_map(|next| r"\*?[]()|#%".contains(next).then_some('\\').into_iter().chain([next]))
}

/// The text of a pattern, with its escapes resolved.
pub fn unescape(pattern: &str) -> String {
    let mut escaped = false;
    let keeps = |&next: &char| {
        escaped = !escaped && next == '\\';
        !escaped
    };
    pattern.chars().filter(keeps).collect()
}

pub fn matches(pattern: &str, text: &str) -> bool {
    if pattern.contains('(') && is_extended(pattern) {
        let mut steps = EXTENDED_STEPS;
        return pattern.len() + text.len() > EXTENDED_LENGTH
            || extended(pattern, text, &mut steps)
            || steps == 0;
    }
    let (mut pattern, mut text) = (pattern, text);
    let mut after_star: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            (pattern, after_star) = (rest, Some((rest, text)));
        } else if pattern.is_empty() && text.is_empty() {
            return true;
        } else if let Some(rests) = one(pattern, text) {
            (pattern, text) = rests;
        } else {
            let Some((rest, from)) = after_star else { return false };
            let Some(skipped) = from.chars().next() else { return false };
            (pattern, text) = (rest, &from[skipped.len_utf8()..]);
            after_star = Some((pattern, text));
        }
    }
}

/// Matches one character, and gives what is left of both.
fn one<'p, 't>(pattern: &'p str, text: &'t str) -> Option<(&'p str, &'t str)> {
    let (mut wanted, mut found) = (pattern.chars(), text.chars());
    let next = found.next()?;
    let fits = match wanted.next()? {
        '?' => true,
        '\\' => wanted.next().unwrap_or('\\') == next,
        '[' => match class(wanted.as_str(), next) {
            Some((fits, rest)) => return fits.then_some((rest, found.as_str())),
            None => next == '[',
        },
        literal => literal == next,
    };
    fits.then_some((wanted.as_str(), found.as_str()))
}

/// Tries the class that starts after a `[`; `None` if it is never closed.
fn class(pattern: &str, next: char) -> Option<(bool, &str)> {
    let members = pattern.strip_prefix(['!', '^']);
    let mut rest = members.unwrap_or(pattern).chars();
    let mut fits = false;
    for position in 0..EXTENDED_LENGTH {
        let low = match rest.next()? {
            ']' if position > 0 => return Some((fits != members.is_some(), rest.as_str())),
            '[' if rest.as_str().starts_with(':') => {
                let (name, after) = rest.as_str()[1..].split_once(":]")?;
                fits |= is_in_named_class(name, next);
                rest = after.chars();
                continue;
            }
            '\\' => rest.next()?,
            low => low,
        };
        let high = match rest.as_str().strip_prefix('-').filter(|after| !after.starts_with(']')) {
            Some(after) => {
                rest = after.chars();
                rest.next()?
            }
            None => low,
        };
        fits |= (low..=high).contains(&next);
    }
    None
}

fn is_in_named_class(name: &str, next: char) -> bool {
    match name {
        "alpha" => next.is_alphabetic(),
        "alnum" => next.is_alphanumeric(),
        "digit" => next.is_ascii_digit(),
        "xdigit" => next.is_ascii_hexdigit(),
        "lower" => next.is_lowercase(),
        "upper" => next.is_uppercase(),
        "space" | "blank" => next.is_whitespace(),
        "punct" => next.is_ascii_punctuation(),
        _ => true,
    }
}

fn extended(pattern: &str, text: &str, steps: &mut u32) -> bool {
    if *steps == 0 {
        return false;
    }
    *steps -= 1;
    let mut cuts =
        (0..=text.len()).filter(|&at| text.is_char_boundary(at)).map(|at| text.split_at(at));
    if let Some((operator, choices, rest)) = group(pattern) {
        return cuts.any(|(head, tail)| {
            let chosen = choices.iter().any(|choice| extended(choice, head, steps));
            let ends_here = match operator {
                b'!' => !chosen,
                b'?' | b'*' => chosen || head.is_empty(),
                _ => chosen,
            };
            let repeats = matches!(operator, b'*' | b'+') && chosen && !head.is_empty();
            ends_here && extended(rest, tail, steps) || repeats && extended(pattern, tail, steps)
        });
    }
    match pattern.strip_prefix('*') {
        Some(rest) => cuts.any(|(_, tail)| extended(rest, tail, steps)),
        None if pattern.is_empty() => text.is_empty(),
        None => one(pattern, text).is_some_and(|(pattern, text)| extended(pattern, text, steps)),
    }
}

/// Splits a leading `@(a|b)` into its operator, its choices and what follows.
fn group(pattern: &str) -> Option<(u8, Vec<&str>, &str)> {
    let [operator @ (b'@' | b'!' | b'?' | b'*' | b'+'), b'(', ..] = pattern.as_bytes() else {
        return None;
    };
    let (mut choices, mut start, mut depth) = (Vec::new(), 2, 0);
    let mut bytes = pattern.bytes().enumerate().skip(2);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b'|' | b')' if depth == 0 => {
                choices.push(&pattern[std::mem::replace(&mut start, at + 1)..at]);
                if byte == b')' {
                    return Some((*operator, choices, &pattern[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

/// `pattern` as `nocaseglob` reads it, which leaves alone the components with no wildcard.
pub fn in_any_case(pattern: &str) -> String {
    let mut widened = String::new();
    for component in pattern.split_inclusive('/') {
        let (is_wild, mut in_class) = (has_wildcard(component), false);
        for next in component.chars() {
            in_class = next == '[' || in_class && next != ']';
            match next.is_ascii_alphabetic() && is_wild && !in_class {
                true => {
                    widened.extend(['[', next.to_ascii_lowercase(), next.to_ascii_uppercase(), ']'])
                }
                false => widened.push(next),
            }
        }
    }
    widened
}
