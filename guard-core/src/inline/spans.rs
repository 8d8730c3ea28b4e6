//! Finds where strings, comments, regexes and heredocs start and end. What is inside is for `quoted`.

use memchr::{memchr, memmem};

use super::lexer::{Lexer, is_word_byte};
use super::token::{Bracket, Kind};
use crate::rules::keywords::{Escapes, Habit, Position, Role, Span};
use crate::rules::model::SpanForm;

const MAX_TAG: usize = 64;

/// What ends a span. `nested` opens another level of it, and either may be empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Closer<'c> {
    pub close: &'c [u8],
    nested: &'c [u8],
}

impl<'a> Lexer<'_, 'a> {
    /// Reads the span that starts here, if one does.
    pub fn span(&mut self, byte: u8) -> bool {
        let start = self.at;
        for form in self.grammar.spans(byte) {
            if !self.opener_fits(form) {
                continue;
            }
            let is_ours = form.dialects >> self.dialect & 1 != 0;
            if is_ours {
                self.at += self.grammar.rules[form.open].len();
                if !self.read_span(form, start) {
                    self.at = start;
                    continue;
                }
            }
            let is_quote = |form: &SpanForm| {
                b"'\"".contains(self.grammar.rules.bytes(form.close).first().unwrap_or(&0))
            };
            // Forms of string differ between dialects only in what a backslash does.
            self.outcome.disputed |= form.dialects != u8::MAX
                && (!is_quote(form) || is_ours && self.slice(start, self.at).contains('\\'));
            if is_ours {
                return true;
            }
        }
        false
    }

    fn opener_fits(&self, form: &SpanForm) -> bool {
        let open = self.grammar.rules.bytes(form.open);
        let Some(here) = self.rest().get(..open.len()) else { return false };
        if here != open && !(self.grammar.has(Habit::AnyCase) && here.eq_ignore_ascii_case(open)) {
            return false;
        }
        let next = self.byte(self.at + open.len());
        if open.last().copied().is_some_and(is_word_byte) && is_word_byte(next) {
            return false;
        }
        let last = self.last();
        match form.at {
            Position::Anywhere => true,
            Position::Line => self.starts_line,
            Position::Statement => matches!(
                last.kind,
                Kind::End | Kind::Literal(Span::Client | Span::Command | Span::Include)
            ),
            Position::Operand => match last.kind {
                Kind::Symbol => !last.is(Role::Member) && !matches!(last.text, "++" | "--"),
                Kind::Comma | Kind::End | Kind::Open(_) => true,
                Kind::Close(Bracket::Curly) => self.spaced && next != b' ',
                Kind::Word if last.roles.0 != 0 => !last.is_any(&[Role::Nothing, Role::Close]),
                // `split /,/` is a call, and `total / 2` is not.
                Kind::Word => {
                    self.grammar.has(Habit::BareCalls) && self.spaced && !b" =".contains(&next)
                }
                _ => false,
            },
        }
    }

    fn read_span(&mut self, form: &SpanForm, start: usize) -> bool {
        let rules = self.grammar.rules;
        let (open, close) = (&rules[form.open], rules.bytes(form.close));
        let closer = Closer { close, nested: if form.nests { open.as_bytes() } else { b"" } };
        match form.is {
            Span::Phrase => {
                let text = self.arena.alloc_str(open.trim_end());
                self.push(Kind::Word, text);
            }
            Span::Terminator => self.push(Kind::End, ";"),
            Span::Comment => {
                self.skip(form, closer);
                self.spaced = true;
            }
            Span::Code => {
                let inside = self.scan(self.at, |byte| byte.is_ascii_digit());
                let end = self.skip(form, closer);
                self.within(inside, end, |lexer| lexer.group(b""));
            }
            Span::Delimiter => {
                let inside = self.at;
                let end = self.skip(form, closer);
                let word = self.slice(inside, end).split_whitespace().next();
                self.delimiter =
                    word.filter(|word| *word != ";" && word.len() <= MAX_TAG).unwrap_or("");
            }
            Span::Heredoc => return self.heredoc(form),
            Span::Tagged => return self.tagged(start),
            _ if close.is_empty() => return self.delimited(form),
            Span::Regex | Span::Glob => return self.on_this_line(form, closer),
            _ => self.content(form, closer),
        }
        true
    }

    /// Moves past the closer, and gives the end of what stands before it. A line end is left in place.
    fn skip(&mut self, form: &SpanForm, closer: Closer<'_>) -> usize {
        let mut depth = 0;
        while self.at < self.source.len() {
            let at = self.at;
            if self.closes(form, closer, &mut depth) {
                return at;
            }
            self.at += 1 + usize::from(form.escapes != Escapes::None && self.byte(at) == b'\\');
        }
        self.at = self.source.len();
        self.at
    }

    /// Whether the span ends here. If so, it moves past the closer.
    pub fn closes(&mut self, form: &SpanForm, closer: Closer<'_>, depth: &mut usize) -> bool {
        let rest = self.rest();
        let starts = |mark: &[u8]| mark.first() == rest.first() && rest.starts_with(mark);
        if rest.first() == Some(&b'\n') && (form.one_line || closer.close == b"\n") {
            return true;
        }
        if starts(closer.close) {
            if *depth == 0 {
                self.at += closer.close.len();
                return true;
            }
            *depth -= 1;
        } else if starts(closer.nested) {
            *depth += 1;
        }
        false
    }

    pub fn within(&mut self, start: usize, end: usize, read: impl FnOnce(&mut Self)) {
        let outer = (self.source, self.at, self.resume.take());
        (self.source, self.at) = (self.slice(0, end), start);
        read(self);
        (self.source, self.at, self.resume) = outer;
    }

    pub fn group(&mut self, stops: &[u8]) {
        let is_transparent = self.grammar.has(Habit::Statements) && stops.is_empty();
        if is_transparent {
            return self.code(stops);
        }
        self.open(Bracket::Round);
        self.code(stops);
        self.close();
    }

    /// A span that is one only if it closes on its line, since its opener is also an operator.
    fn on_this_line(&mut self, form: &SpanForm, closer: Closer<'_>) -> bool {
        let inside = self.at;
        if inside < self.no_regex_before {
            return false;
        }
        let (mut end, mut in_class) = (inside, false);
        while in_class || closer.close.first() != Some(&self.byte(end)) {
            match self.byte(end) {
                b'\\' => end += 1,
                b'[' => in_class = !self.grammar.has(Habit::BareCalls),
                b']' => in_class = false,
                byte if byte == b'\n' || end >= self.source.len() => {
                    self.no_regex_before = end;
                    return false;
                }
                _ => {}
            }
            end += 1;
        }
        self.within(inside, end, |lexer| lexer.content(form, Closer::default()));
        self.at = end + 1;
        self.skip_flags(form);
        true
    }

    fn skip_flags(&mut self, form: &SpanForm) -> &'a str {
        let start = self.at;
        if matches!(form.is, Span::Regex | Span::Substitution)
            && !self.grammar.has(Habit::Juxtaposition)
        {
            self.at = self.scan(start, |byte| byte.is_ascii_lowercase());
        }
        self.slice(start, self.at)
    }

    /// The closer for the delimiter that stands here, which it moves past.
    fn delimiter_pair(&mut self) -> Option<Closer<'a>> {
        let open = self.rest().get(..1)?;
        let closer = match open[0] {
            b'(' => Closer { close: b")", nested: open },
            b'[' => Closer { close: b"]", nested: open },
            b'{' => Closer { close: b"}", nested: open },
            b'<' => Closer { close: b">", nested: open },
            b'=' | b';' | b')' | b']' | b'}' | b'_' | b'$' => return None,
            byte if byte.is_ascii_punctuation() => Closer { close: open, nested: b"" },
            _ => return None,
        };
        self.at += 1;
        Some(closer)
    }

    /// `qq{…}`, `%w[…]` and `s/…/…/`.
    fn delimited(&mut self, form: &SpanForm) -> bool {
        if self.grammar.has(Habit::PunctuationVariables)
            && matches!(self.rest(), [b' ', b'(' | b'{' | b'[' | b'/', ..])
            && is_word_byte(self.byte(self.at - 1))
        {
            self.at += 1;
        }
        let Some(mut closer) = self.delimiter_pair() else { return false };
        let inside = self.at;
        let end = self.skip(form, closer);
        self.within(inside, end, |lexer| lexer.content(form, Closer::default()));
        if form.is != Span::Substitution {
            self.skip_flags(form);
            return true;
        }
        if !closer.nested.is_empty() {
            self.at = self.scan(self.at, |byte| byte.is_ascii_whitespace());
            let Some(second) = self.delimiter_pair() else { return true };
            closer = second;
        }
        let inside = self.at;
        let end = self.skip(form, closer);
        if self.skip_flags(form).contains('e') {
            self.push(Kind::Symbol, "~");
            self.within(inside, end, |lexer| lexer.group(b""));
        } else {
            self.within(inside, end, |lexer| lexer.content(form, Closer::default()));
        }
        true
    }

    fn tagged(&mut self, start: usize) -> bool {
        let tag_end = self.scan(self.at, is_word_byte);
        if self.byte(tag_end) != self.byte(start)
            || self.byte(self.at).is_ascii_digit()
            || start < self.no_tag_before
            || !self.delimiter.is_empty()
        {
            return false;
        }
        let (tag, rest) = self.source[start..].split_at(tag_end + 1 - start);
        let Some(length) = memmem::find(rest.as_bytes(), tag.as_bytes()) else {
            self.no_tag_before = self.source.len();
            return false;
        };
        self.push(Kind::Literal(Span::Text), &rest[..length]);
        self.at = start + 2 * tag.len() + length;
        true
    }

    fn heredoc(&mut self, form: &SpanForm) -> bool {
        let quote = Some(self.byte(self.at)).filter(|byte| b"'\"`".contains(byte));
        let tag_start = self.at + usize::from(quote.is_some());
        let tag_end = match quote {
            Some(quote) => self.scan(tag_start, |byte| byte != quote && byte != b'\n'),
            None => self.scan(tag_start, is_word_byte),
        };
        let tag = self.slice(tag_start, tag_end);
        if tag.is_empty()
            || tag.len() > MAX_TAG
            || tag_start < self.no_tag_before
            || tag.as_bytes()[0].is_ascii_digit()
        {
            return false;
        }
        let line_end = |from: usize| {
            let rest = self.source.as_bytes().get(from..).unwrap_or_default();
            from + memchr(b'\n', rest).unwrap_or(rest.len())
        };
        let (this_line_end, last_end) =
            self.resume.unwrap_or_else(|| (line_end(tag_end), line_end(tag_end)));
        let body = last_end + 1;
        let mut line = body;
        let after_tag = loop {
            if line >= self.source.len() {
                self.no_tag_before = self.source.len();
                return false;
            }
            let word = self.scan(line, |byte| byte == b' ' || byte == b'\t');
            let word_end = word + tag.len();
            if self.slice(word, word_end) == tag && b"\0\r\n;,)".contains(&self.byte(word_end)) {
                break word_end;
            }
            line = line_end(word) + 1;
        };
        let is = if quote == Some(b'`') { Span::Command } else { Span::Text };
        let form = match quote {
            Some(b'\'') => {
                SpanForm { is, escapes: Escapes::None, interpolates: Default::default(), ..*form }
            }
            _ => SpanForm { is, ..*form },
        };
        self.within(body, line, |lexer| lexer.content(&form, Closer::default()));
        self.at = self.scan(tag_end, |byte| Some(byte) == quote).min(tag_end + 1);
        self.resume = Some((this_line_end, after_tag));
        true
    }
}
