//! What a program's table says that it runs: a wrapped command, code in an argument, a file, or its input.

use super::code::Start;
use super::{Evaluator, Status};
use crate::analysis::{Invocation, Word};
use crate::hole;
use crate::rules::keywords::{Habit, Signal};
use crate::rules::model::{Form, Payload, Selector};
use crate::shell::is_name;

impl<'a> Evaluator<'a> {
    /// Runs what a program's table says that it runs; `None` if that is nothing.
    pub(super) fn run_payloads(
        &mut self,
        payloads: &'a [Payload],
        invocation: &'a Invocation<'a>,
    ) -> Option<Status> {
        let reading = &invocation.reading;
        let mut status = None;
        for payload in
            payloads.iter().filter(|payload| reading.applies(self.rules, &payload.selection))
        {
            let selector = payload.selection.selector;
            let (words, arguments) = reading.select(self.rules, selector, self.arena);
            if if matches!(selector, Selector::Stdin) {
                status.is_some() || self.stdin.is_empty()
            } else {
                words.is_empty()
            } {
                continue;
            }
            let run = |evaluator: &mut Self| {
                let directory = reading.value(&evaluator.rules[payload.directory]);
                evaluator
                    .within(directory, |evaluator| evaluator.run_payload(payload, words, arguments))
            };
            status = Some(self.nested(Status::Unknown, |evaluator| {
                if payload.remote { evaluator.remotely(run) } else { run(evaluator) }
            }));
        }
        status
    }

    fn run_payload(
        &mut self,
        payload: &Payload,
        words: &'a [Word<'a>],
        arguments: &'a [Word<'a>],
    ) -> Status {
        let start = Start { language: &self.rules[payload.language], ..Start::shell(arguments) };
        match (payload.form, payload.selection.selector) {
            (Form::Command, _) => _ = self.subshell(|evaluator| evaluator.run_wrapped(words)),
            (_, Selector::Stdin) => self.run_stdin(start),
            (Form::File, _) => words.iter().for_each(|file| self.run_file(*file, start)),
            (Form::Code, Selector::Option(_)) => {
                // Each `-e` is a line of one program, but each `-c` is a statement of its own.
                let code = self.join(
                    words.iter().map(|word| word.text),
                    if self.is_statement_language(start.language) { "\n;\n" } else { "\n" },
                );
                self.run_code(code, start);
            }
            (Form::Code, _) => {
                let code = self.join(words.iter().map(|word| word.text), " ");
                let named = arguments.split_first().filter(|_| start.language == "bash");
                self.run_code(
                    code,
                    named.map_or(start, |(name, arguments)| Start {
                        name: Some(name.text),
                        arguments,
                        ..start
                    }),
                );
            }
        }
        Status::Unknown
    }

    fn is_statement_language(&self, name: &str) -> bool {
        self.rules
            .language(name)
            .is_some_and(|language| language.habits.contains(Habit::Statements))
    }

    /// The command in `some-tool … -- git …`. An installed program that we do not know most likely runs it.
    pub(super) fn handed_on(&self, invocation: &Invocation<'a>) -> Option<&'a [Word<'a>]> {
        let (reading, program) = (&invocation.reading, invocation.words[0].text);
        let is_unknown = invocation.entry.is_none() && !reading.inert && !program.contains('/');
        let words = &reading.operands()[reading.before_dashes.filter(|_| is_unknown)?..];
        (words.len() > 1 && self.rules.entry(words[0].text).is_some()).then_some(words)
    }

    /// Runs the command that a wrapper is given, after any `NAME=value` words.
    pub(super) fn run_wrapped(&mut self, mut words: &'a [Word<'a>]) -> Status {
        let scope = self.variables.hidden.len();
        while let Some((name, value)) = words
            .first()
            .and_then(|word| word.text.split_once('='))
            .filter(|(name, _)| is_name(name))
        {
            self.set_for_command(name, value);
            words = &words[1..];
        }
        let status = match words {
            // `flock FILE -c TEXT`
            [option, code] if option.text == "-c" => self.run_code(code.text, Start::shell(&[])),
            // Several wrappers hand a lone argument to a shell, and no program has a space in its name.
            [only] if only.text.contains(' ') && !only.text.starts_with(['/', '.']) => {
                self.run_code(only.text, Start::shell(&[]))
            }
            _ => self.run_named(words),
        };
        self.variables.end_scope(scope);
        status
    }

    /// Runs a program, or a file of code by the language that its name ends in.
    pub(super) fn run_named(&mut self, words: &'a [Word<'a>]) -> Status {
        let Some((file, arguments)) = words.split_first() else { return Status::Success };
        let Some(language) = self.rules.language_of_file(file.text) else {
            return self.invoke(words);
        };
        self.run_file(
            *file,
            Start { language: &self.rules[language.name], ..Start::shell(arguments) },
        );
        Status::Unknown
    }

    pub(super) fn run_stdin(&mut self, start: Start<'a>) {
        let code = std::mem::take(&mut self.stdin);
        if code.contains(hole::NETWORK) && code.trim().len() == 1 {
            self.alert(Signal::NetworkPipe, "");
        } else {
            self.run_code(code, start);
        }
        self.stdin = code;
    }
}
