//! `echo` and `printf`, whose output often becomes a script, a file list or SQL.

use super::arithmetic::decimal;
use super::{Evaluator, Status};
use crate::analysis::Word;
use crate::hole;
use crate::shell::unescape;

impl<'a> Evaluator<'a> {
    pub(super) fn echo(&mut self, arguments: &[Word<'a>]) -> Status {
        if self.output.is_none() {
            return Status::Success;
        }
        let is_option = |word: &&Word<'_>| {
            word.text.strip_prefix('-').is_some_and(|letters| {
                !letters.is_empty() && letters.bytes().all(|letter| b"neE".contains(&letter))
            })
        };
        let (options, operands) =
            arguments.split_at(arguments.iter().take_while(is_option).count());
        let has = |letter| options.iter().any(|option| option.text.contains(letter));
        let line = self
            .join(self.keep(operands.iter().map(|word| self.value_of(*word))).iter().copied(), " ");
        let letters = options.iter().flat_map(|option| option.text.chars());
        let decodes = letters.rev().find(|letter| "eE".contains(*letter)) == Some('e');
        let (line, stops) = if decodes { self.decoded(line) } else { (line, false) };
        self.print(line);
        self.print(if stops || has('n') { "" } else { "\n" });
        Status::Success
    }

    pub(super) fn printf(&mut self, arguments: &[Word<'a>]) -> Status {
        match arguments {
            [option, name, rest @ ..] if option.text == "-v" => {
                let (_, text) = self.capture(|evaluator| evaluator.printf(rest));
                self.assign_text(name.text, text);
            }
            _ if self.output.is_none() => {}
            [dashes, format, values @ ..] if dashes.text == "--" => {
                self.format(format.text, values)
            }
            [format, values @ ..] => self.format(format.text, values),
            [] => {}
        }
        Status::Expected
    }

    /// Text as `echo -e` and `%b` decode it, and whether a `\c` ends the output there.
    fn decoded(&mut self, text: &'a str) -> (&'a str, bool) {
        let (mut pieces, mut rest) = (Vec::new(), text);
        while let Some((plain, after)) = rest.split_once('\\') {
            pieces.push(plain);
            let digits = |limit, radix| {
                after.chars().skip(1).take(limit).take_while(|next| next.is_digit(radix)).count()
            };
            let length = match after.chars().next() {
                Some('c') => return (self.concat(&pieces), true),
                Some('0') => 1 + digits(3, 8),
                Some('x') => 1 + digits(2, 16),
                Some('u') => 1 + digits(4, 16),
                Some('U') => 1 + digits(8, 16),
                // Only `%b` takes an octal number with no leading zero.
                Some('1'..='7') => return (hole::ANY, false),
                Some('a' | 'b' | 'e' | 'E' | 'f' | 'n' | 'r' | 't' | 'v' | '\\') => 1,
                _ => 0,
            };
            let escape = match after[..length].strip_prefix('0').filter(|number| !number.is_empty())
            {
                Some(number) => self.concat(&["\\", number]),
                None => &rest[plain.len()..][..=length],
            };
            pieces.push(unescape(escape, self.arena));
            rest = &after[length..];
        }
        pieces.push(rest);
        (self.concat(&pieces), false)
    }

    /// The format is used again until the values run out.
    fn format(&mut self, format: &'a str, mut values: &[Word<'a>]) {
        while self.spend_bytes(format.len()) {
            let before = values.len();
            let mut rest = format;
            while let Some((plain, directive)) = rest.split_once('%') {
                self.print(unescape(plain, self.arena));
                let after_flags = directive.trim_start_matches(|next: char| {
                    next.is_ascii_digit() || "-+ #.*".contains(next)
                });
                let (conversion, after) = after_flags.split_at(after_flags.ceil_char_boundary(1));
                let is_plain = after_flags.len() == directive.len();
                rest = after;
                if conversion == "%" {
                    self.print("%");
                    continue;
                }
                let value = values.split_off_first().map_or("", |word| self.value_of(*word));
                if conversion == "b" && is_plain {
                    let (text, stops) = self.decoded(value);
                    self.print(text);
                    if stops {
                        return;
                    }
                    continue;
                }
                let is_unpadded = is_plain || directive.starts_with(['0', '.']);
                self.print(match conversion {
                    "s" if is_plain => value,

                    "q" if is_plain => self.arena.alloc_str(&quoted(value)),
                    "d" if let Some(text) =
                        zero_padded(value, &directive[..directive.len() - after_flags.len()]) =>
                    {
                        self.arena.alloc_str(&text)
                    }
                    "d" | "i" | "u" | "x" | "f" if is_unpadded => hole::NAME,
                    _ => hole::ANY,
                });
            }
            self.print(unescape(rest, self.arena));
            if values.is_empty() || values.len() == before {
                return;
            }
        }
    }
}

/// A known number under `%d` or `%03d`.
fn zero_padded(value: &str, flags: &str) -> Option<String> {
    let width =
        if flags.is_empty() { 0 } else { flags.strip_prefix('0')?.parse::<u8>().ok()?.into() };
    Some(format!("{:0width$}", decimal(value)?))
}

/// `text` as one shell word.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
