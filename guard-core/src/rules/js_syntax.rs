//! Respells a JavaScript regex for Rust's engines, which run it over bytes.
//!
//! Bytes keep `\w`, `\d` and `\b` ASCII, as they are in JavaScript, and keep the
//! Unicode tables out of the binary. So an atom that can match a wider character
//! has to spell out that character's bytes.

use std::fmt::Write;

use regex_syntax::utf8::Utf8Sequences;

const MAX_LENGTH: usize = 8192;
const MAX_DEPTH: usize = 32;
/// The bytes of any one character beyond ASCII.
const WIDE: &str = r"[\xc0-\xff][\x80-\xbf]+";

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub ignore_case: bool,
    pub dot_all: bool,
    pub unicode: bool,
    /// `.` and negated classes are left to match one byte, which keeps a DFA small.
    pub bytewise: bool,
}

enum Atom {
    Character(char),
    /// The letter of `\d`, `\S` and the like.
    Class(char),
}

struct Translation<'a> {
    source: &'a str,
    rest: &'a str,
    flags: Flags,
    out: String,
    /// For each open group, whether it looks behind.
    groups: Vec<bool>,
}

/// The error is why JavaScript would refuse the regex, or we must.
pub(super) fn translate(source: &str, flags: Flags) -> Result<String, String> {
    if source.len() > MAX_LENGTH {
        return Err(format!("it is longer than {MAX_LENGTH} bytes"));
    }
    let out = String::with_capacity(source.len() + 16);
    let mut translation = Translation { source, rest: source, flags, out, groups: Vec::new() };
    while let Some(next) = translation.next() {
        translation.term(next)?;
    }
    translation
        .groups
        .is_empty()
        .then_some(translation.out)
        .ok_or_else(|| "a `(` is never closed".into())
}

fn push_literal(out: &mut String, character: char) {
    if character.is_ascii_control() {
        let _ = write!(out, r"\x{:02x}", u32::from(character));
    } else {
        out.extend(regex_syntax::is_meta_character(character).then_some('\\'));
        out.push(character);
    }
}

/// The length of the quantifier that `text` starts with, or zero.
pub(super) fn quantifier_length(text: &str) -> usize {
    fn after_digits(text: &str) -> &str {
        text.trim_start_matches(|next: char| next.is_ascii_digit())
    }
    match text.as_bytes() {
        [b'*' | b'+' | b'?', ..] => 1,
        [b'{', b'0'..=b'9', ..] => {
            let rest = after_digits(&text[1..]);
            let rest = rest.strip_prefix(',').map_or(rest, after_digits);
            rest.strip_prefix('}').map_or(0, |rest| text.len() - rest.len())
        }
        _ => 0,
    }
}

impl Translation<'_> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn term(&mut self, first: char) -> Result<(), String> {
        let from_first = &self.source[self.source.len() - self.rest.len() - first.len_utf8()..];
        if quantifier_length(from_first) > 0 {
            return Err(format!("there is nothing for `{first}` to repeat"));
        }
        match first {
            '^' | '$' | '|' => return self.unrepeatable(&from_first[..1]),
            '(' => return self.open_group(),
            ')' => {
                self.groups.pop().ok_or("a `)` closes nothing")?;
                self.out.push(')');
            }
            '-' => self.out.push('-'),
            '.' if self.flags.bytewise || self.flags.dot_all && self.is_run() => self.out.push('.'),
            '.' if self.flags.dot_all => self.set(r"\s\S", false, &[]),
            '.' if self.is_run() => self.out.push_str(r"[^\n\r]"),
            '.' => self.set(r"\n\r", true, &[]),
            '[' => self.class()?,
            '\\' if self.eat("b") => return self.unrepeatable(r"\b"),
            '\\' if self.eat("B") => {
                // The middle of a wide character is no place in the text.
                let spelling = if self.flags.bytewise { r"\B" } else { r"\B(?![\x80-\xbf])" };
                return self.unrepeatable(spelling);
            }
            '\\' if self.backreference() => {}
            '\\' => match self.escape()? {
                Atom::Character(character) => self.literal(character),
                Atom::Class(letter) if letter.is_lowercase() => self.out.extend(['\\', letter]),
                Atom::Class(letter) => {
                    self.set(&format!(r"\{}", letter.to_ascii_lowercase()), true, &[])
                }
            },
            _ if first.is_ascii_alphanumeric() => {
                let length = from_first.bytes().take_while(u8::is_ascii_alphanumeric).count();
                self.out.push_str(&from_first[..length]);
                self.rest = &from_first[length..];
            }
            _ => self.literal(first),
        }
        let length = quantifier_length(self.rest);
        let is_lazy = length > 0 && self.rest[length..].starts_with('?');
        let (quantifier, rest) = self.rest.split_at(length + usize::from(is_lazy));
        self.out.push_str(quantifier);
        self.rest = rest;
        Ok(())
    }

    /// Ends a term without reading a quantifier, so that one is refused as the start of the next.
    fn unrepeatable(&mut self, spelling: &str) -> Result<(), String> {
        self.out.push_str(spelling);
        Ok(())
    }

    fn open_group(&mut self) -> Result<(), String> {
        let end_of = |start: usize, is_part: fn(&u8) -> bool, ends: &[u8]| {
            let end = start + self.rest.bytes().skip(start).take_while(is_part).count();
            (end > start && ends.contains(self.rest.as_bytes().get(end)?)).then_some(end + 1)
        };
        let length = match self.rest.as_bytes() {
            [b'?', b':' | b'=' | b'!', ..] => Some(2),
            [b'?', b'<', b'=' | b'!', ..] => Some(3),
            [b'?', b'<', ..] => {
                end_of(2, |next| next.is_ascii_alphanumeric() || *next == b'_', b">")
            }
            [b'?', ..] => end_of(1, |flag| b"ims-".contains(flag), b":)"),
            _ => Some(0),
        };
        let (head, rest) = self.rest.split_at(length.ok_or("`(?` starts no known kind of group")?);
        self.rest = rest;
        self.out.extend(["(", head]);
        if !head.ends_with(')') {
            self.groups.push(matches!(head, "?<=" | "?<!"));
        }
        if self.groups.len() > MAX_DEPTH {
            return Err(format!("its groups nest more than {MAX_DEPTH} deep"));
        }
        Ok(())
    }

    /// Whether the atom just read repeats any number of times, so that bytes do as well as characters.
    fn is_run(&self) -> bool {
        self.rest.starts_with('*')
    }

    fn literal(&mut self, character: char) {
        if self.flags.ignore_case && !character.is_ascii() {
            let (lower, upper) = (character.to_lowercase(), character.to_uppercase());
            let _ = write!(self.out, "(?:{character}|{lower}|{upper})");
        } else {
            push_literal(&mut self.out, character);
        }
    }

    /// Reads a backreference if one follows. In JavaScript, one to a group that took no part matches nothing.
    fn backreference(&mut self) -> bool {
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let number = self.rest[..digits].parse().ok().filter(|_| !self.rest.starts_with('0'));
        if let Some(number) =
            number.filter(|&number: &usize| self.captures().nth(number - 1).is_some())
        {
            self.rest = &self.rest[digits..];
            return write!(self.out, r"(?({number})\k<{number}>)").is_ok();
        }
        let named = self.rest.strip_prefix("k<").and_then(|rest| rest.split_once('>'));
        let Some((name, rest)) = named.filter(|_| self.captures().any(|is_named| is_named)) else {
            return false;
        };
        self.rest = rest;
        write!(self.out, r"(?(<{name}>)\k<{name}>)").is_ok()
    }

    /// For each capturing group, whether it has a name.
    fn captures(&self) -> impl Iterator<Item = bool> {
        let (mut is_escaped, mut in_class) = (false, false);
        let bytes = self.source.as_bytes();
        (0..bytes.len()).filter_map(move |at| {
            match &bytes[at..] {
                _ if std::mem::take(&mut is_escaped) => {}
                [b'\\', ..] => is_escaped = true,
                [bracket @ (b'[' | b']'), ..] => in_class = *bracket == b'[',
                _ if in_class => {}
                [b'(', b'?', b'<', next, ..] if !b"=!".contains(next) => return Some(true),
                [b'(', next, ..] if *next != b'?' => return Some(false),
                _ => {}
            }
            None
        })
    }

    /// Reads what follows a backslash. A letter with no meaning stands for itself.
    fn escape(&mut self) -> Result<Atom, String> {
        let letter = self.next().ok_or("it ends with a backslash")?;
        Ok(Atom::Character(match letter {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Ok(Atom::Class(letter)),
            'p' | 'P' if self.flags.unicode => {
                return Err("Unicode properties are not supported".into());
            }
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\u{b}',
            'c' if self.rest.starts_with(|next: char| next.is_ascii_alphabetic()) => {
                char::from(self.next().map_or(0, |control| control as u8 % 32))
            }
            'c' => {
                self.rest = &self.source[self.source.len() - self.rest.len() - 1..];
                '\\'
            }
            '0'..='7' => {
                let most = if letter < '4' { 2 } else { 1 };
                let more = self
                    .rest
                    .bytes()
                    .take(most)
                    .take_while(|next| (b'0'..=b'7').contains(next))
                    .count();
                let low = self.number(more, 8).unwrap_or(0) as u8;
                char::from((letter as u8 - b'0') << (3 * more) | low)
            }
            'x' => self.number(2, 16).and_then(char::from_u32).unwrap_or('x'),
            'u' => self.code_point()?,
            other => other,
        }))
    }

    fn number(&mut self, digits: usize, radix: u32) -> Option<u32> {
        let (text, rest) =
            self.rest.split_at_checked(digits).filter(|(text, _)| !text.starts_with('+'))?;
        u32::from_str_radix(text, radix).ok().inspect(|_| self.rest = rest)
    }

    fn code_point(&mut self) -> Result<char, String> {
        let character = if self.flags.unicode && self.eat("{") {
            let number = self.number(self.rest.find('}').unwrap_or(0), 16);
            number.filter(|_| self.eat("}")).and_then(char::from_u32)
        } else {
            let Some(first) = self.number(4, 16) else { return Ok('u') };
            let is_pair = char::from_u32(first).is_none() && self.eat(r"\u");
            let second = is_pair.then(|| self.number(4, 16)).flatten();
            let units = [first].into_iter().chain(second).map(|unit| unit as u16);
            char::decode_utf16(units).next().and_then(Result::ok)
        };
        character.ok_or_else(|| r"a `\u` escape names no whole character".into())
    }

    fn class_atom(&mut self) -> Result<Atom, String> {
        match self.next().ok_or("a `[` is never closed")? {
            '\\' => self.escape(),
            other => Ok(Atom::Character(other)),
        }
    }

    fn class(&mut self) -> Result<(), String> {
        let is_negated = self.eat("^");
        let (mut ascii, mut wide) = (String::new(), Vec::new());
        let mut add = |atom: Atom, last: Option<char>| match atom {
            Atom::Class(letter) => ascii.extend(['\\', letter]),
            Atom::Character(first) => {
                let last = last.unwrap_or(first);
                if first.is_ascii() {
                    push_literal(&mut ascii, first);
                    if last != first {
                        ascii.push('-');
                        push_literal(&mut ascii, last.min('\u{7f}'));
                    }
                }
                wide.extend((!last.is_ascii()).then(|| (first.max('\u{80}'), last)));
            }
        };
        while !self.eat("]") {
            let first = self.class_atom()?;
            if self.rest.starts_with("-]") || !self.eat("-") {
                add(first, None);
                continue;
            }
            match (first, self.class_atom()?) {
                (Atom::Character(first), Atom::Character(last)) if first > last => {
                    return Err(format!("the range `{first}-{last}` is out of order"));
                }
                (first @ Atom::Character(_), Atom::Character(last)) => add(first, Some(last)),
                (first, last) => {
                    [first, Atom::Character('-'), last].into_iter().for_each(|atom| add(atom, None))
                }
            }
        }
        self.set(&ascii, is_negated, &wide);
        Ok(())
    }

    /// Writes a class of the members `ascii` and the ranges `wide`.
    fn set(&mut self, ascii: &str, is_negated: bool, wide: &[(char, char)]) {
        let bytes = match (ascii, is_negated) {
            ("", true) => r"[\s\S]".into(),
            ("", false) => r"[^\s\S]".into(),
            _ => format!("[{}{ascii}]", if is_negated { "^" } else { "" }),
        };
        let lists_all_wide = ascii
            .split(r"\\")
            .any(|part| [r"\S", r"\W", r"\D"].iter().any(|class| part.contains(class)));
        let matches_wide = is_negated != lists_all_wide;
        let is_bytewise = self.flags.bytewise || self.is_run() || self.groups.contains(&true);
        let listed = self.sequences(if lists_all_wide { &[] } else { wide });
        let _ = match (listed.is_empty(), is_negated) {
            (true, _) if is_bytewise || !matches_wide => write!(self.out, "{bytes}"),
            (true, true) => write!(self.out, r"(?:[^{ascii}\x80-\xff]|{WIDE})"),
            (true, false) => write!(self.out, r"(?:[{ascii}&&\x00-\x7f]|{WIDE})"),
            (false, true) => write!(self.out, r"(?:[^{ascii}\x80-\xff]|(?!{listed}){WIDE})"),
            (false, false) => write!(self.out, "(?:{bytes}|{listed})"),
        };
    }

    /// Alternatives for the bytes of the characters in `ranges`.
    fn sequences(&self, ranges: &[(char, char)]) -> String {
        let in_each_case = |&(first, last): &(char, char)| {
            let lower = first.to_lowercase().zip(last.to_lowercase());
            let others = lower.chain(first.to_uppercase().zip(last.to_uppercase()));
            let others = others.filter(|(first, _)| self.flags.ignore_case && !first.is_ascii());
            others.chain([(first, last)])
        };
        let sequences = ranges
            .iter()
            .flat_map(in_each_case)
            .flat_map(|(first, last)| Utf8Sequences::new(first, last));
        let spelled = sequences.map(|sequence| {
            let bytes = sequence.as_slice().iter();
            bytes
                .map(|range| format!(r"[\x{:02x}-\x{:02x}]", range.start, range.end))
                .collect::<String>()
        });
        spelled.collect::<Vec<_>>().join("|")
    }
}
