//! Wrappers that build their command's arguments: `env`, `xargs` and `parallel`.

use crate::analysis::Word;
use crate::choice::Choice;
use crate::eval::code::Start;
use crate::eval::variables::Value;
use crate::eval::{Evaluator, Status};
use crate::hole;
use crate::options::Reading;

impl<'a> Evaluator<'a> {
    pub(super) fn env(&mut self, reading: &Reading<'a>) -> Status {
        let operands = reading.operands();
        let operands = if operands.first().is_some_and(|word| word.text == "-") {
            &operands[1..]
        } else {
            operands
        };
        if operands.is_empty() && !reading.has("split") {
            self.print(hole::ANY);
        }
        self.subshell(|evaluator| {
            if reading.has("ignore") {
                evaluator.forget_variables();
            }
            reading.values("unset").for_each(|name| evaluator.set(name.text, Value::Unset));
            evaluator.within(reading.value("chdir"), |evaluator| match reading.value("split") {
                // The split string may hold further options of `env`.
                Some(line) => {
                    let line = evaluator.concat(&["env ", line.text]);
                    evaluator.run_with_arguments(line, operands)
                }
                // `env $(cat .env | xargs) program`: unknown words before a known one are its variables.
                None => {
                    let is_variables =
                        |word: &&Word<'_>| word.written.starts_with("$(") && word.text == hole::ANY;
                    let skipped = operands.iter().take_while(is_variables).count();
                    let runs_next =
                        operands.get(skipped).is_some_and(|next| !next.text.starts_with('-'));
                    evaluator.run_wrapped(if runs_next { &operands[skipped..] } else { operands })
                }
            })
        })
    }

    /// Runs a command whose operands a feeder supplies. It does not get the feeder's input.
    fn feed(&mut self, work: impl FnOnce(&mut Self) -> Status) {
        let outer = (std::mem::replace(&mut self.site.fed, true), std::mem::take(&mut self.stdin));
        self.attempt_printing(|evaluator| {
            evaluator.subshell(|evaluator| evaluator.nested(Status::Unknown, work))
        });
        (self.site.fed, self.stdin) = outer;
    }

    fn input_items(
        &mut self,
        input: &'a str,
        is_separator: impl Fn(char) -> bool + Copy,
    ) -> &'a [&'a str] {
        let is_file =
            self.disk.choices.cuts(input).any(|cut| matches!(cut.choice, Choice::Content(_)));
        if input.is_empty() || is_file { &[hole::ANY] } else { self.items(input, is_separator) }
    }

    pub(super) fn xargs(&mut self, reading: &Reading<'a>) {
        let placeholder =
            ["replace", "optional-replace"].into_iter().find(|option| reading.has(option));
        let placeholder =
            placeholder.map(|option| reading.value(option).map_or("{}", |word| word.text));
        let delimiter = reading
            .value("delimiter")
            .and_then(|word| crate::shell::unescape(word.text, self.arena).chars().next());
        let by_line = placeholder.is_some() || reading.has("null") || delimiter.is_some();
        let is_separator = move |next: char| {
            matches!(next, '\n' | '\0')
                || Some(next) == delimiter
                || !by_line && next.is_whitespace()
        };
        let mut input = reading.value("file").map_or(self.stdin, |file| self.content_of(file));
        if !reading.has("null") && delimiter.is_none() && input.contains(['"', '\'', '\\']) {
            // xargs has quoting rules of its own.
            input = hole::ANY;
        }
        let items = self.input_items(input, is_separator);
        let template = if reading.operands().is_empty() {
            self.keep([Word::plain("echo")])
        } else {
            reading.operands()
        };
        let batch = match reading.value("batch").and_then(|count| count.text.parse().ok()) {
            _ if placeholder.is_some() => 1,
            Some(count @ 1..) => count,
            _ => items.len().max(1),
        };
        for items in items.chunks(batch) {
            let words = match placeholder {
                Some(placeholder) => self.fill(template, placeholder, items[0]),
                None => self.keep(
                    template
                        .iter()
                        .copied()
                        .chain(items.iter().map(|&text| Word { text, ..Word::default() })),
                ),
            };
            if self.spend_steps(words.len()) {
                self.feed(|evaluator| evaluator.combinations(words, 1, Self::invoke));
            }
        }
    }

    /// `template` with `value` in the place of each `placeholder`.
    pub(super) fn fill(
        &mut self,
        template: &[Word<'a>],
        placeholder: &str,
        value: &'a str,
    ) -> &'a [Word<'a>] {
        let arena = self.arena;
        let filled = |word: &Word<'a>| match word.text.contains(placeholder)
            && !placeholder.is_empty()
        {
            true => {
                Word { text: self.join(word.text.split(placeholder), value), glob: None, ..*word }
            }
            false => *word,
        };
        arena.alloc_slice_fill_iter(template.iter().map(filled))
    }

    /// The command is shell text, in which `{}` is one word: any of the arguments.
    pub(super) fn parallel(&mut self, reading: &Reading<'a>) {
        let operands = reading.operands();
        let mut sources = operands.split(|word| word.text.starts_with(":::"));
        let template = sources.next().unwrap_or_default();
        let mut values: Vec<_> = sources.flatten().map(|word| self.value_of(*word)).collect();
        if reading.has("file") || operands.iter().any(|word| word.text.starts_with("::::")) {
            values = vec![hole::ANY];
        } else if values.is_empty() {
            values.extend(self.input_items(self.stdin, |next| matches!(next, '\n' | '\0')));
        }
        let run = |evaluator: &mut Self, code| {
            evaluator.feed(|evaluator| evaluator.run_code(code, Start::shell(&[])))
        };
        let work = |evaluator: &mut Self| {
            if template.is_empty() {
                return values.iter().for_each(|code| run(evaluator, code));
            }
            let any = evaluator.disk.choices.one_of(&values);
            let line = evaluator.join(template.iter().map(|word| word.text), " ");
            let mut pieces = Vec::new();
            let mut rest = line;
            while let Some((before, after)) = rest.split_once('{') {
                let inside = after.trim_start_matches(|next: char| {
                    next.is_ascii_digit() || "./#%".contains(next)
                });
                let is_whole =
                    after[..after.len() - inside.len()].bytes().all(|byte| byte.is_ascii_digit());
                let placeholder = inside.strip_prefix('}');
                pieces.extend([
                    before,
                    if placeholder.is_none() {
                        "{"
                    } else if is_whole {
                        r#""$1""#
                    } else {
                        hole::ANY
                    },
                ]);
                rest = placeholder.unwrap_or(after);
            }
            let has_placeholder = pieces.iter().skip(1).step_by(2).any(|piece| *piece != "{");
            pieces.extend([rest, if has_placeholder { "" } else { r#" "$1""# }]);
            let (code, arguments) = (evaluator.concat(&pieces), evaluator.keep([Word::plain(any)]));
            evaluator.feed(|evaluator| evaluator.run_code(code, Start::shell(arguments)));
        };
        if reading.has("remote") { self.remotely(work) } else { work(self) }
    }
}
