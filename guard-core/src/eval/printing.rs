//! `echo` and `printf`, whose output often becomes a script, a file list or SQL.

use super::variables::Value;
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
        self.print(if has('e') { unescape(line, self.arena) } else { line });
        self.print(if has('n') { "" } else { "\n" });
        Status::Success
    }

    pub(super) fn printf(&mut self, arguments: &[Word<'a>]) -> Status {
        match arguments {
            [option, name, rest @ ..] if option.text == "-v" => {
                let (_, text) = self.capture(|evaluator| evaluator.printf(rest));
                self.set(
                    if name.text.contains('[') { hole::ANY } else { name.text },
                    Value::Text(text),
                );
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
                self.print(match conversion {
                    "s" if is_plain => value,
                    "b" if is_plain => unescape(value, self.arena),
                    "q" if is_plain => self.arena.alloc_str(&quoted(value)),
                    "d" | "i" | "u" | "x" | "f" => hole::NAME,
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

/// `text` as one shell word.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
