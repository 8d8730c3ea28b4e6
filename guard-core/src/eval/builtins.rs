//! The builtins that change the shell's own state.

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
            "shopt" => self.has_unseen_changes = true,
            "unset" if texts().any(|text| text == "-f") => {
                names().for_each(|name| self.variables.put(Key::Function(name), None))
            }
            "unset" => names().for_each(|name| self.unset(name)),
            "alias" => {
                for (name, text) in names().filter_map(|text| text.split_once('=')) {
                    self.define(Key::Alias(name), Value::Text(text), false);
                }
            }
            "trap" => self.set_trap(arguments),
            _ if is_declaration(name) => self.declare(name, arguments, &[]),
            _ => return None,
        }
        Some(Status::Expected)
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
            if long == "pipefail" {
                self.frame.pipefail = is_on;
            }
            self.has_unseen_changes |= word.text.contains('f') || long == "noglob";
            if word.text.contains('a') || long == "allexport" {
                self.frame.exports_all = is_on;
            }
        }
        if !rest.is_empty() {
            self.frame.arguments = Some(self.positionals(rest));
        }
    }
}
