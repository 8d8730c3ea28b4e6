//! Reads the inside of a string: its escapes, and the code that is interpolated in it.

use super::lexer::{Lexer, is_word_byte};
use super::spans::Closer;
use super::token::{Bracket, Kind};
use crate::rules::keywords::{Escapes, Habit, Span};
use crate::rules::model::SpanForm;

impl Lexer<'_, '_> {
    /// Reads the inside of a span, as one literal or as a template.
    pub fn content(&mut self, form: &SpanForm, closer: Closer<'_>) {
        let rules = self.grammar.rules;
        let mut is_template = false;
        let (mut piece, mut depth) = (self.at, 0);
        let end = loop {
            let at = self.at;
            let Some(&byte) = self.rest().first() else {
                self.outcome.unterminated |= !matches!(closer.close, b"" | b"\n") && !form.one_line;
                self.at = self.source.len();
                break self.at;
            };
            if self.closes(form, closer, &mut depth) {
                // In a statement language, a doubled quote stands for itself.
                let may_double = self.grammar.has(Habit::Statements) && closer.close == [byte];
                if !may_double || self.at == at || self.byte(self.at) != byte {
                    break at;
                }
                self.at += 1;
                continue;
            }
            if byte == b'\\' && form.escapes != Escapes::None {
                self.at += 2;
                continue;
            }
            let opener = rules[form.interpolates].iter().map(|&opener| rules.bytes(opener));
            let opener =
                { opener }.find(|opener| opener[0] == byte && self.rest().starts_with(opener));
            match opener {
                Some(b"{") if self.byte(at + 1) == b'{' => self.at += 2,
                Some(opener) if opener.contains(&b'{') || self.names_variable(at + 1) => {
                    if !std::mem::replace(&mut is_template, true) {
                        self.open(Bracket::Template(form.is));
                    }
                    self.literal(Span::Text, form, closer, piece, at);
                    self.interpolation(opener);
                    piece = self.at;
                }
                _ => self.at += 1,
            }
        };
        self.literal(if is_template { Span::Text } else { form.is }, form, closer, piece, end);
        if is_template {
            self.close();
        }
    }

    fn names_variable(&self, at: usize) -> bool {
        let byte = self.byte(at);
        byte.is_ascii_alphanumeric() || byte == b'_'
    }

    fn interpolation(&mut self, opener: &[u8]) {
        let Some(brace) = opener.iter().position(|&byte| byte == b'{') else {
            return self.interpolated_variable();
        };
        self.at += brace + 1;
        let word_end = self.scan(self.at, is_word_byte);
        if self.grammar.is_sigil(opener[0]) && self.byte(word_end) == b'}' {
            self.push(Kind::Variable, self.slice(self.at, word_end));
            self.at = word_end;
        } else if opener == b"{" {
            // What follows a colon is a format, in which `#` and quotes mean nothing.
            self.group(b"}:");
            self.at = self.scan(self.at, |byte| !b"{}\n".contains(&byte));
        } else {
            self.group(b"}");
        }
        self.at += usize::from(self.byte(self.at) == b'}');
    }

    /// `$name`, with its simple subscripts and fields.
    fn interpolated_variable(&mut self) {
        let start = self.at;
        let mut end = self.scan(start + 1, is_word_byte);
        loop {
            let arrow = if self.slice(end, end + 2) == "->" { 2 } else { 0 };
            let key_end =
                self.scan(end + arrow + 1, |byte| is_word_byte(byte) || b"$'-".contains(&byte));
            end = match (self.byte(end + arrow), self.byte(key_end)) {
                (b'[', b']') | (b'{', b'}') => key_end + 1,
                (first, _) if arrow > 0 && is_word_byte(first) => {
                    self.scan(end + arrow, is_word_byte)
                }
                _ => break,
            };
        }
        self.within(start, end, |lexer| lexer.group(b""));
        self.at = end;
    }

    fn literal(&mut self, is: Span, form: &SpanForm, closer: Closer<'_>, start: usize, end: usize) {
        let mut text = self.slice(start, end);
        if matches!(form.escapes, Escapes::Quotes | Escapes::All) && text.contains('\\') {
            text = self.arena.alloc_str(&unescape(text, form.escapes, closer.close));
        }
        let doubles_braces = self.grammar.rules.strings(form.interpolates).any(|open| open == "{");
        if doubles_braces && text.contains(['{', '}']) {
            text = self.arena.alloc_str(&text.replace("{{", "{").replace("}}", "}"));
        }
        self.push(Kind::Literal(is), text);
    }
}

fn unescape(text: &str, escapes: Escapes, close: &[u8]) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let code = |skip: usize, most: usize, radix: u32| {
            let digits = after[skip..].chars().take(most).take_while(|next| next.is_digit(radix));
            let end = skip + digits.count();
            let code = u32::from_str_radix(&after[skip..end], radix).ok()?;
            Some((char::from_u32(code)?, end))
        };
        let meaning = match after.bytes().next().unwrap_or(b' ') {
            byte if byte == b'\\' || close == [byte] && byte.is_ascii() && !after.is_empty() => {
                Some((char::from(byte), 1))
            }
            _ if escapes == Escapes::Quotes => None,
            b'\n' => {
                rest = &after[1..];
                continue;
            }
            b'n' => Some(('\n', 1)),
            b't' => Some(('\t', 1)),
            b'r' => Some(('\r', 1)),
            b'x' => code(1, 2, 16),
            b'u' => code(1, 4, 16),
            b'0'..=b'7' => code(0, 3, 8),
            byte if b"'\"`$@#/".contains(&byte) => Some((char::from(byte), 1)),
            _ => None,
        };
        let (character, length) = meaning.unwrap_or(('\\', 0));
        plain.push(character);
        rest = &after[length..];
    }
    plain + rest
}
