//! The listed calls that are reported: those that touch files, start programs or run text as code.

use super::Act;
use super::library::Call;
use super::machine::Machine;
use super::token::{Bracket, Kind, Token};
use super::value::{UNKNOWN, Value};
use crate::rules::keywords::{EffectKind, Habit, Role, Span};
use crate::{hole, path, text};

/// How many tokens may stand between opening a file and closing it with no room for a write.
const IDLE_TOKENS: usize = 4;
/// The owner of calls on an open file. Those with an effect empty it, and the others write to it.
const FILE_OWNER: &str = "<file>";

impl<'a> Machine<'_, 'a> {
    /// Every text in `value` and in the lists that it may be.
    fn all_texts(&mut self, value: Value<'a>) -> Vec<&'a str> {
        let mut texts = Vec::new();
        for outer in self.flatten(value) {
            for &choice in outer.choices() {
                for inner in self.flatten(choice) {
                    texts.extend(self.texts(inner));
                }
            }
        }
        // An empty list may have been filled in a way that was not followed.
        if texts.is_empty() { vec![hole::ANY] } else { texts }
    }

    fn touch(&mut self, kind: EffectKind, target: Value<'a>, recursive: bool) {
        for path in self.all_texts(target) {
            let (path, glob) = self.as_glob(path);
            if !path.is_empty() && (kind != EffectKind::Read || hole::is_known(path)) {
                self.acts.push(Act::Effect { kind, path, recursive, glob });
            }
        }
    }

    pub fn effect(&mut self, call: &Call<'_, 'a>, mut kind: EffectKind) -> Value<'a> {
        let given = self.argument(call, call.callable.of);
        let target = given.or_else(|| self.names.get(self.topic()?)).unwrap_or(UNKNOWN);
        if kind == EffectKind::Write {
            let mode = self.option(call, self.grammar.rules[call.callable.text].split_whitespace());
            let appends = matches!(mode, Some(Value::Text(mode)) if mode.starts_with('a'))
                || call
                    .arguments
                    .iter()
                    .any(|item| matches!(item.value, Value::Name(flag) if flag.contains("append")));
            if appends {
                kind = EffectKind::Append;
            } else if self.argument(call, call.callable.with) == Some(Value::Text(""))
                && self.has_empty_literal(call)
            {
                kind = EffectKind::Empty;
            }
        }
        if kind == EffectKind::Read {
            return self.read(target);
        }
        let recursive = self.is_recursive(call);
        self.touch(kind, target, recursive);
        UNKNOWN
    }

    /// A variable that seems empty may be filled in a way that was not followed.
    fn has_empty_literal(&mut self, call: &Call<'_, 'a>) -> bool {
        let written = call.start.min(self.at)..self.at;
        self.spend(written.len())
            && self.tokens[written]
                .iter()
                .any(|token| token.kind == Kind::Literal(Span::Text) && token.text.is_empty())
    }

    fn read(&mut self, source: Value<'a>) -> Value<'a> {
        match source {
            Value::Number("0") | Value::Text("/dev/stdin" | "php://stdin") => {
                Value::Text(self.context.stdin)
            }
            Value::Text(url) if url.starts_with("http://") || url.starts_with("https://") => {
                Value::Text(hole::NETWORK)
            }
            _ => {
                let kind = if self.refills(source) { EffectKind::Empty } else { EffectKind::Read };
                self.touch(kind, source, false);
                UNKNOWN
            }
        }
    }

    /// Whether `source` is read to be written to itself, as in `open(f, 'w').write(open(f).read())`. It is empty by then.
    fn refills(&self, source: Value<'a>) -> bool {
        let (Value::Text(path) | Value::Path(path)) = source else { return false };
        let opened = Act::Effect { kind: EffectKind::Write, path, recursive: false, glob: false };
        let before = self.tokens.get(self.statement_start..self.at).unwrap_or_default();
        let is_around = |(distance, pair): (usize, &[Token<'_>])| {
            pair[1].opens(Bracket::Round)
                && pair[1].width as usize > distance + 1
                && self.grammar.callable(FILE_OWNER, pair[0].text).is_some()
        };
        self.acts.last() == Some(&opened)
            && before.windows(2).rev().take(8 * IDLE_TOKENS).enumerate().any(is_around)
    }

    /// Opens a file in a mode such as `r`, `w` or `a+`.
    pub fn open(
        &mut self,
        call: &Call<'_, 'a>,
        target: Value<'a>,
        mode: Option<Value<'a>>,
    ) -> Value<'a> {
        let mut content = UNKNOWN;
        for mode in mode.map_or(vec!["r"], |mode| self.texts(mode)) {
            let letters = mode.split(':').next().unwrap_or_default();
            let kind = match letters {
                _ if letters.contains('x') => EffectKind::Create,
                _ if letters.contains(['w', 'a', '+']) && self.is_truncated() => EffectKind::Empty,
                _ if letters.contains('a') => EffectKind::Append,
                _ if letters.contains('w') && self.stays_empty(call) => EffectKind::Empty,
                _ if letters.contains(['w', '+', 'c']) || !hole::is_known(letters) => {
                    EffectKind::Write
                }
                _ => {
                    content = self.read(target);
                    continue;
                }
            };
            self.touch(kind, target, false);
        }
        content
    }

    /// Whether the next call after opening a file empties it, and no write follows.
    fn is_truncated(&self) -> bool {
        let after = &self.tokens[self.at..];
        let Some(group) =
            after.iter().take(2 * IDLE_TOKENS).position(|token| token.opens(Bracket::Round))
        else {
            return false;
        };
        let later = after.iter().skip(group + after[group].width as usize).take(2 * IDLE_TOKENS);
        let mut until_closed = later
            .take_while(|token| !token.is(Role::Close) && token.kind != Kind::Close(Bracket::Body));
        group > 0
            && self
                .grammar
                .callable(FILE_OWNER, after[group - 1].text)
                .is_some_and(|call| call.does.is_reported())
            && !until_closed.any(|token| token.opens(Bracket::Round))
    }

    /// Whether the file that was just opened is plainly closed or dropped with nothing written to it.
    fn stays_empty(&self, call: &Call<'_, 'a>) -> bool {
        if call.arguments.iter().any(|item| matches!(item.value, Value::Function(_))) {
            return self.tokens[self.at - 2].opens_block();
        }
        let after = self.tokens[self.at..].iter().filter(|token| token.kind != Kind::End);
        let is_closed = after
            .take(IDLE_TOKENS)
            .take_while(|token| !token.opens(Bracket::Round))
            .any(|token| token.is(Role::Close));
        let wrapper = &self.tokens[call.start.saturating_sub(2)..call.start];
        let is_wrapped =
            matches!(wrapper, [name, group] if name.is(Role::Close) && group.opens(Bracket::Round));
        let next = self.tokens.get(self.at).map_or(Kind::End, |token| token.kind);
        let is_dropped = call.start == self.statement_start
            && next == Kind::End
            && self.tokens[call.start - 1].kind == Kind::End
            && !self.grammar.has(Habit::BareCalls);
        let writes_nothing = self.peek().is(Role::Member)
            && self.token(self.at + 2).width == 3
            && self.token(self.at + 3).kind == Kind::Literal(Span::Text)
            && self.token(self.at + 3).text.is_empty();
        is_closed || is_wrapped || is_dropped || writes_nothing
    }

    /// Perl's `open`, where marks such as `>` and `|` stand in the mode or around the name.
    pub fn open_marked(&mut self, call: &Call<'_, 'a>) -> Value<'a> {
        let values = self.arguments_at(call, call.callable.of);
        let Some((&mode, rest)) = values.split_first() else { return UNKNOWN };
        for mode in self.texts(mode) {
            let mode = mode.trim();
            let name = mode.trim_start_matches(['+', '<', '>', '|']);
            let marks = &mode[..mode.len() - name.len()];
            let target =
                rest.first().copied().unwrap_or(Value::Text(name.trim_end_matches('|').trim()));
            if marks == "|" || mode.ends_with('|') {
                self.run_words(
                    if rest.is_empty() { std::slice::from_ref(&target) } else { rest },
                    Value::Text(""),
                    false,
                );
            } else if !name.starts_with('&') {
                let mode = match marks {
                    ">" | "+>" => "w",
                    ">>" | "+>>" => "a",
                    "+<" => "r+",
                    _ => "r",
                };
                self.open(call, target, Some(Value::Text(mode)));
            }
        }
        UNKNOWN
    }

    /// awk's `print … > file` and `print … | command`, after the first word.
    pub fn print(&mut self) {
        let redirect = self.find(|token| {
            token.kind == Kind::Symbol && matches!(token.text, ">" | ">>" | "|" | "|&")
        });
        let printed = self.up_to(redirect, Self::tuple);
        let operator = self.peek().text;
        if self.is_done() {
            return;
        }
        self.at += 1;
        let target = self.expressions();
        match operator {
            ">" if printed == Value::Text("") => self.touch(EffectKind::Empty, target, false),
            ">" => self.touch(EffectKind::Write, target, false),
            ">>" => self.touch(EffectKind::Append, target, false),
            _ => {
                let input = match printed {
                    Value::List(list) => match self.items_of(list).split_first() {
                        None => UNKNOWN,
                        Some((first, rest)) if self.texts(first.value)[0].contains('%') => {
                            self.format(first.value, '%', rest)
                        }
                        Some(_) => self.glue(printed, Value::Text(" ")),
                    },
                    _ => printed,
                };
                let command = self.piped(input, target);
                self.shell(command, Value::Text(""));
            }
        }
    }

    /// A command line that gives `input` to `command`.
    fn piped(&mut self, input: Value<'a>, command: Value<'a>) -> Value<'a> {
        self.combine(&[input, command], |machine, row| {
            text::concat(&["echo ", machine.quoted(row[0]), " | ", row[1]], machine.arena)
        })
    }

    /// The directory that a call's options name, or empty text.
    pub fn directory(&mut self, call: &Call<'_, 'a>) -> Value<'a> {
        let keywords = self.grammar.rules.strings(self.grammar.language.directory_options);
        self.option(call, keywords).unwrap_or(Value::Text(""))
    }

    pub fn shell(&mut self, command: Value<'a>, directory: Value<'a>) -> Value<'a> {
        for row in self.combinations(&[command, directory]) {
            let [command, directory] = [row[0], row[1]].map(|text| self.without_wildcards(text));
            self.acts.push(Act::Shell { command, directory });
            if !self.spend_on(command) {
                break;
            }
        }
        UNKNOWN
    }

    /// With `direct`, even a single word is a program and not a command line.
    pub fn start_program(&mut self, call: &Call<'_, 'a>, direct: bool) -> Value<'a> {
        let mut words = self.arguments_at(call, call.callable.of);
        if words.is_empty() {
            return UNKNOWN;
        }
        words.extend(self.arguments_at(call, call.callable.with));
        let directory = self.directory(call);
        let shell_options = self.grammar.rules.strings(self.grammar.language.shell_options);
        let through_shell = self.option(call, shell_options).is_some();
        let input =
            self.option(call, self.grammar.rules.strings(self.grammar.language.input_options));
        let is_line = through_shell || !direct && matches!(words[..], [Value::Text(_)]);
        let program = &self.grammar.rules[call.callable.text];
        if !program.is_empty() {
            words.insert(0, Value::Text(self.arena.alloc_str(program)));
        }
        let varies = words
            .iter()
            .position(|word| matches!(word, Value::Either([Value::List(_), ..])))
            .unwrap_or(0);
        for &choice in { words[varies] }.choices() {
            words[varies] = choice;
            if through_shell || input.is_some() {
                let mut list = self.list(words.iter().copied());
                if !is_line {
                    let quoted: Vec<_> = self
                        .flatten(list)
                        .into_iter()
                        .map(|word| self.map_texts(word, |machine, word| machine.quoted(word)))
                        .collect();
                    list = self.list(quoted);
                }
                let line = self.glue(list, Value::Text(" "));
                let line = input.map_or(line, |input| self.piped(input, line));
                self.shell(line, directory);
            } else {
                self.run_words(&words, directory, direct);
            }
        }
        UNKNOWN
    }

    fn run_words(&mut self, given: &[Value<'a>], directory: Value<'a>, direct: bool) {
        let mut parts = vec![directory];
        for &value in given {
            parts.extend(self.flatten(value));
        }
        // Where lists are flat, one word is a command line however it was given.
        let is_line = !direct && (!matches!(given, [Value::List(_)]) || self.topic().is_some());
        match parts[1..] {
            [] => _ = self.shell(UNKNOWN, directory),
            [line] if is_line => _ = self.shell(line, directory),
            _ => {
                for row in self.combinations(&parts) {
                    self.spend(row.iter().map(|word| word.len() / 16).sum());
                    let row = self
                        .arena
                        .alloc_slice_fill_iter(row.iter().map(|word| self.without_wildcards(word)));
                    self.acts.push(Act::Run { words: &row[1..], directory: row[0] });
                }
            }
        }
    }

    pub fn transfer(&mut self, from: Value<'a>, to: Value<'a>, moves: bool) -> Value<'a> {
        let sources: Vec<_> = self.all_texts(from).into_iter().map(Value::Text).collect();
        let from = self.either(sources);
        for row in self.combinations(&[from, to]) {
            let [from, to] = [row[0], row[1]].map(|path| self.without_wildcards(path));
            self.spend_on(to);
            // Moving a file that was just written into place is how an edit is made atomic.
            let write = |path| {
                let (path, glob) = self.as_glob(path);
                Act::Effect { kind: EffectKind::Write, path, recursive: false, glob }
            };
            let is_edit = moves
                && !to.is_empty()
                && !from.contains(hole::ANY)
                && self.acts.last() == Some(&write(row[0]));
            self.acts.push(if is_edit { write(row[1]) } else { Act::Transfer { from, to, moves } });
        }
        UNKNOWN
    }

    pub fn change_directory(
        &mut self,
        call: &Call<'_, 'a>,
        target: Option<Value<'a>>,
    ) -> Value<'a> {
        let target = match self.texts(target.unwrap_or(Value::Text(self.context.home)))[..] {
            [only] => self.without_wildcards(only),
            _ => hole::ANY,
        };
        let before = self.context.cwd;
        self.spend_on(before);
        self.context.cwd = path::join(before, target, self.arena);
        self.acts.push(Act::ChangeDirectory(target));
        // With a block, the change lasts only for that block.
        if let Some(Value::Function(id)) = call.arguments.last().map(|item| item.value) {
            self.call_function(id, None);
            self.context.cwd = before;
            self.acts.push(Act::ChangeDirectory(before));
        }
        UNKNOWN
    }

    /// `text` is a language, and perhaps the statement that the call amounts to when `argument` does not narrow it.
    pub fn query(&mut self, text: &'a str, argument: Option<Value<'a>>) -> Value<'a> {
        let (language, codes) = match (text.split_once(' '), argument) {
            (Some((language, code)), None) => (language, vec![code]),
            (Some((language, code)), Some(Value::List(list))) if self.lists[list].is_empty() => {
                (language, vec![code])
            }
            (None, Some(code)) => (text, self.texts(code)),
            _ => return UNKNOWN,
        };
        for code in codes {
            let code = self.without_wildcards(code);
            self.acts.push(Act::Query { language, code });
        }
        UNKNOWN
    }

    pub fn evaluate(&mut self, code: Option<Value<'a>>) -> Value<'a> {
        let code = match code {
            None | Some(Value::Function(_)) => return UNKNOWN,
            Some(code) => code,
        };
        let mut results = Vec::new();
        for text in self.texts(code) {
            let text = self.without_wildcards(text);
            let is_readable = hole::is_known(&text.replace(hole::NAME, ""));
            if !is_readable {
                self.acts.push(Act::Evaluate(text));
            }
            results.push(if is_readable || text.len() > 1 { self.program(text) } else { UNKNOWN });
        }
        self.either(results)
    }
}
