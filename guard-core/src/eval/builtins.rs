//! The builtins that change the shell's own state.

use super::branches::Ending;
use super::jumps::Stretch;
use super::variables::{Key, Value, Values};
use super::{Evaluator, Status};
use crate::analysis::Word;
use crate::hole;
use crate::rules::keywords::Signal;

pub(super) fn is_declaration(name: &str) -> bool {
    matches!(name, "export" | "local" | "declare" | "typeset" | "readonly")
}

impl<'a> Evaluator<'a> {
    /// Runs `name` if it is a builtin that we follow.
    pub(super) fn builtin(&mut self, name: &str, arguments: &'a [Word<'a>]) -> Option<Status> {
        let texts = || arguments.iter().map(|word| word.text);
        let names = || texts().filter(|text| !text.starts_with('-'));
        match name {
            ":" | "true" => return Some(Status::Success),
            "false" => return Some(Status::Failure),
            "cd" => return Some(self.cd(arguments)),
            "pushd" => return Some(self.pushd(arguments)),
            "popd" => return Some(self.popd(arguments)),
            "echo" | "printf" => {
                self.may_show(texts());
                return Some(if name == "echo" {
                    self.echo(arguments)
                } else {
                    self.printf(arguments)
                });
            }
            "test" => return Some(self.test(arguments).into()),
            "[" => {
                return Some(arguments.split_last().and_then(|(_, words)| self.test(words)).into());
            }
            "source" | "." => return Some(self.source_file(arguments)),
            "eval" => {
                let code = self
                    .join(self.keep(texts().skip_while(|text| *text == "--")).iter().copied(), " ");
                self.has_guessed |= !hole::is_known(code);
                if code.contains(hole::NETWORK) {
                    self.alert(Signal::NetworkEval, "");
                }
                return Some(self.run_shell_code(code));
            }
            "mapfile" | "readarray" => self.mapfile(arguments),
            "read" => {
                self.read(arguments);
                return Some(Status::Unknown);
            }
            "getopts" => return Some(self.getopts(arguments)),
            "let" => {
                let last = texts().fold(None, |_, expression| self.calculate(expression));
                return Some(last.map(|value| value != 0).into());
            }
            "pwd" => {
                let cwd = self.frame.cwd;
                self.print(if texts().any(|text| text == "-P") {
                    self.disk.real(cwd, true).unwrap_or(cwd)
                } else {
                    cwd
                });
                self.print("\n");
            }
            "exit" => self.exit_shell(),
            "return" | "break" | "continue" => {
                match name {
                    "return" => self.leave_function(),
                    "break" => self.leave_loop(Stretch::Loop, arguments),
                    _ => self.leave_loop(Stretch::Round, arguments),
                }
                return Some(Status::Unknown);
            }
            "shift" => {
                let count = texts().next().map_or(Some(1), |count| count.parse::<usize>().ok());
                let shifted =
                    |(all, count): (Values<'a>, usize)| match all.settled.checked_sub(count) {
                        Some(settled) => Some(Values { texts: &all.texts[count..], settled }),
                        None => all.is_exact().then_some(all),
                    };
                self.frame.arguments = self.frame.arguments.zip(count).and_then(shifted);
                return Some(Status::Unknown);
            }
            "set" => self.set_options(arguments),
            "shopt" if texts().any(|text| text == "-s") => {
                names().for_each(|name| self.frame.shopt.turn_on(name))
            }
            "shopt" => {}
            "unset" if texts().any(|text| text == "-f") => {
                names().for_each(|name| self.variables.put(Key::Function(name), None))
            }
            "unset" => names().for_each(|name| self.unset(name)),
            "alias" => {
                for (name, text) in names().filter_map(|text| text.split_once('=')) {
                    self.define(Key::Alias(name), Value::Text(text), false);
                }
            }
            "trap" => {
                let mut operands = texts().skip_while(|text| text.starts_with('-'));
                if let Some((handler, signal)) = operands.next().zip(operands.next()) {
                    self.traps.push((handler, self.site.span));
                    let ending = self.try_trap(handler);
                    // After any other signal the shell goes on, with what the handler has set.
                    if !matches!(signal, "EXIT" | "0") {
                        self.merge(&[
                            self.unchanged(),
                            Ending { output: "", frame: self.frame, ..ending },
                        ]);
                    }
                }
            }
            _ if is_declaration(name) => self.declare(name, arguments, &[]),
            _ => return None,
        }
        Some(Status::Expected)
    }

    /// A handler can fire at any time from its `trap` to the end of the shell. Its doubts count only at the end,
    /// since the variables that it uses are often set after the `trap`.
    pub(super) fn try_trap(&mut self, handler: &'a str) -> Ending<'a> {
        let (effects, alerts) = (self.analysis.effects.len(), self.analysis.alerts.len());
        let (jumps, checkpoint, git) = (self.jumps.len(), self.disk.checkpoint(), self.git.clone());
        let ending = self.attempt(|evaluator| evaluator.run_shell_code(handler));
        self.jumps.truncate(jumps);
        // A handler that puts a file or a stash back has not done so while the shell goes on.
        if let Some(checkpoint) = checkpoint {
            self.disk.roll_back(checkpoint);
            self.git = git;
        }
        if !self.is_exhausted {
            let known: Vec<_> = self
                .analysis
                .effects
                .drain(effects..)
                .filter(|effect| hole::is_known(effect.path))
                .collect();
            self.analysis.effects.extend(known);
            self.analysis.alerts.truncate(alerts);
        }
        ending
    }

    #[inline]
    pub(super) fn run_traps(&mut self, from: usize) {
        while self.traps.len() > from
            && let Some((handler, span)) = self.traps.pop()
        {
            let outer = std::mem::replace(&mut self.site.span, span);
            // A later `trap` may have replaced it, so what it changes does not last.
            self.nested((), |evaluator| {
                evaluator.attempt_printing(|evaluator| evaluator.run_shell_code(handler))
            });
            self.site.span = outer;
        }
    }

    fn set_options(&mut self, arguments: &'a [Word<'a>]) {
        let mut rest = arguments;
        while let Some(word) = rest.first().filter(|word| word.text.starts_with(['-', '+'])) {
            rest = &rest[1..];
            if word.text == "--" {
                self.frame.arguments = Some(Values::new(&[], true));
                break;
            }
            let long = if word.text.ends_with('o') {
                rest.split_off_first().map_or("", |name| name.text)
            } else {
                ""
            };
            let is_on = word.text.starts_with('-');
            if word.text.contains('e') || long == "errexit" {
                self.frame.errexit = is_on;
            }
            if word.text.contains('a') || long == "allexport" {
                self.frame.exports_all = is_on;
            }
        }
        if !rest.is_empty() {
            self.frame.arguments = Some(self.positionals(rest));
        }
    }
}
