//! Reads `$name` and `${…}`.
//!
//! Bash accepts anything between the braces and complains only when it expands them,
//! so a form that is not known here becomes [`Operation::Other`], never an error.

use super::ast::{Operation, Parameter, Part, Word};
use super::class::{self, DIGIT, NAME, SPECIAL};
use super::cursor::{Parser, Result};
use super::enclosed::{Enclosure, Style};
use super::quote::Quoting;
use super::word::Parts;

impl<'a> Parser<'a> {
    /// Reads the name after a `$`. Without braces, a number has one digit.
    pub fn short_parameter(&mut self) -> &'a Parameter<'a> {
        let name = match self.peek() {
            Some(byte) if class::is(byte, DIGIT | SPECIAL) => self.take_byte(),
            _ => self.take_while(NAME),
        };
        self.arena.alloc(Parameter {
            name,
            index: None,
            indirect: false,
            operation: Operation::None,
        })
    }

    /// Reads from after `${` to after `}`.
    pub fn braced_parameter(&mut self, quoting: Quoting) -> Result<&'a Parameter<'a>> {
        let length = self.eat_prefix(b'#');
        let indirect = !length && self.eat_prefix(b'!');
        let name = match self.peek() {
            Some(b'$') if matches!(self.peek_second(), Some(b'(' | b'{' | b'[' | b'\'' | b'$')) => {
                ""
            }
            Some(byte) if class::is(byte, SPECIAL) => self.take_byte(),
            _ => self.take_while(NAME),
        };
        let mut index = None;
        if self.eat("[") {
            index = Some(self.enclosed(Enclosure { ends: b"]}", ..Enclosure::BRACKETS })?);
            self.eat("]");
        }
        let style = if quoting == Quoting::None { Style::Unquoted } else { Style::Quoted(quoting) };
        let operation = match self.peek() {
            Some(b'}') if length => Operation::Length,
            Some(b'}') if !name.is_empty() => Operation::None,
            _ if length || name.is_empty() => Operation::Other(self.operand_until(b"}", style)?),
            _ => self.operation(style)?,
        };
        self.at += 1;
        Ok(self.arena.alloc(Parameter { name, index, indirect, operation }))
    }

    fn take_byte(&mut self) -> &'a str {
        self.at += 1;
        self.since(self.at - 1, false)
    }

    /// Takes the `#` of `${#name}` or the `!` of `${!name}`, but not the parameters `${#}` and `${!:-0}`.
    fn eat_prefix(&mut self, prefix: u8) -> bool {
        let found = self.peek() == Some(prefix)
            && match self.look(self.at + 1) {
                (Some(byte), at) if class::is(byte, SPECIAL) => self.look(at + 1).0 == Some(b'}'),
                (byte, _) => byte.is_some_and(|byte| class::is(byte, NAME)),
            };
        self.at += usize::from(found);
        found
    }

    /// Reads up to the closing brace. `style` is that of the text around the expansion.
    fn operation(&mut self, style: Style) -> Result<Operation<'a>> {
        let start = self.at;
        let or_empty = self.eat(":");
        let operator = self.peek().unwrap_or_default();
        if matches!(operator, b'-' | b'=' | b'+' | b'?') {
            self.at += 1;
            let word = self.operand_until(b"}", style)?;
            return Ok(match operator {
                b'+' => Operation::Alternative { word, or_empty },
                b'?' => Operation::Require(word),
                _ => Operation::Default { word, or_empty, assign: operator == b'=' },
            });
        }
        if or_empty {
            let offset = self.operand_until(b":}", Style::Arithmetic)?;
            let length = if self.eat(":") {
                Some(self.operand_until(b"}", Style::Arithmetic)?)
            } else {
                None
            };
            return Ok(Operation::Slice { offset, length });
        }
        if matches!(operator, b'#' | b'%' | b'/' | b'^' | b',') {
            self.at += 1;
            let doubled = self.peek() == Some(operator);
            self.at += usize::from(doubled);
            match operator {
                b'/' => return self.replacement(doubled),
                b'#' | b'%' => {
                    let pattern = self.operand_until(b"}", Style::Unquoted)?;
                    return Ok(Operation::Trim {
                        pattern,
                        suffix: operator == b'%',
                        longest: doubled,
                    });
                }
                _ if self.peek() == Some(b'}') => {
                    return Ok(Operation::Case { upper: operator == b'^', all: doubled });
                }
                _ => self.at = start,
            }
        }
        self.operand_until(b"}", Style::Unquoted).map(Operation::Other)
    }

    fn replacement(&mut self, all: bool) -> Result<Operation<'a>> {
        let start = self.at;
        let mut parts = Parts::new(self.arena);
        // In `${path///}` the third slash is the pattern.
        if all && self.eat("/") {
            parts.push(Part::Bare("/"));
        }
        let pattern = self.finish_enclosed(
            start,
            parts,
            Enclosure { ends: b"/}", pair: None, style: Style::Unquoted },
        )?;
        self.eat("/");
        Ok(Operation::Replace { pattern, with: self.operand_until(b"}", Style::Unquoted)?, all })
    }

    fn operand_until(&mut self, ends: &'static [u8], style: Style) -> Result<Word<'a>> {
        self.enclosed(Enclosure { ends, pair: None, style })
    }
}
