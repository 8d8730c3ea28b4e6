//! Runs text as code: in this shell, in a new one, or on another machine.

use super::{Evaluator, Frame, REMOTE_HOME, Status};
use crate::analysis::Word;
use crate::choice::Choice;
use crate::rules::keywords::Signal;
use crate::shell::{self, ParseError};
use crate::{hole, inline};

/// Code with more alternatives than this is read with them left as holes.
const MAX_VERSIONS: usize = 16;

/// Code, and how it is started.
#[derive(Clone, Copy)]
pub(super) struct Start<'a> {
    pub language: &'a str,
    /// `$0`, or the path of the code's file.
    pub name: Option<&'a str>,
    pub arguments: &'a [Word<'a>],
    /// It runs in this shell, as with `source`.
    pub shares_shell: bool,
}

impl<'a> Start<'a> {
    pub fn shell(arguments: &'a [Word<'a>]) -> Self {
        Self { language: "bash", name: None, arguments, shares_shell: false }
    }
}

impl<'a> Evaluator<'a> {
    /// Parses and runs the call's own command.
    pub(super) fn run_source(&mut self, text: &'a str) -> Status {
        let parsed = shell::parse(text, self.depth, self.arena);
        let outer = std::mem::replace(&mut self.source, text);
        let status = self.list(parsed.script);
        self.source = outer;
        match parsed.error {
            None => return status,
            Some(ParseError::TooDeep) => {
                self.give_up("It nests or recurses more than 64 levels deep.")
            }
            Some(ParseError::TooLarge) => {
                let cause = format!("It has more than {} commands and words.", shell::MAX_ITEMS);
                self.give_up(self.arena.alloc_str(&cause))
            }
            Some(ParseError::Syntax { problem, offset }) => {
                let line =
                    1 + text.bytes().take(offset as usize).filter(|&byte| byte == b'\n').count();
                self.alert(Signal::Syntax, &format!("Line {line}: {problem}."));
            }
        }
        Status::Unknown
    }

    /// Runs text in this shell, as `eval` does.
    pub(super) fn run_shell_code(&mut self, code: &'a str) -> Status {
        self.run_code(code, Start { shares_shell: true, ..Start::shell(&[]) })
    }

    /// Runs text in this shell with words added to its end, as an alias or a package script is.
    pub(super) fn run_with_arguments(
        &mut self,
        code: &'a str,
        arguments: &'a [Word<'a>],
    ) -> Status {
        let code =
            if arguments.is_empty() { code } else { self.concat(&[code.trim_end(), r#" "$@""#]) };
        let values = Some(self.positionals(arguments));
        let outer = std::mem::replace(&mut self.frame.arguments, values);
        let status = self.run_shell_code(code);
        self.frame.arguments = outer;
        status
    }

    /// Runs `work` in a new shell, which sees only what was exported.
    pub(super) fn child_shell<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.in_function, self.is_tested);
        (self.in_function, self.is_tested) = (false, false);
        self.variables.level += 1;
        let result = self.subshell(|evaluator| {
            evaluator.frame = Frame::new(evaluator.frame.cwd);
            work(evaluator)
        });
        self.variables.level -= 1;
        (self.in_function, self.is_tested) = outer;
        result
    }

    pub(super) fn remotely<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.site.remote, self.variables.first_visible_level);
        (self.site.remote, self.variables.first_visible_level) = (true, self.variables.level + 1);
        let result = self.child_shell(|evaluator| {
            evaluator.frame.cwd = REMOTE_HOME;
            work(evaluator)
        });
        (self.site.remote, self.variables.first_visible_level) = outer;
        result
    }

    /// Reports code that came from the network or a decoder, and says whether it did.
    pub(super) fn report_origin(&mut self, code: &str) -> bool {
        let origins = [(hole::NETWORK, Signal::NetworkEval), (hole::DECODED, Signal::DecodedCode)];
        origins
            .into_iter()
            .find(|(mark, _)| code.contains(mark))
            .map(|(_, signal)| self.alert(signal, ""))
            .is_some()
    }

    pub(super) fn run_code(&mut self, code: &'a str, start: Start<'a>) -> Status {
        self.run_versions(code, start, 1)
    }

    /// Fills in the files and alternatives that `code` holds, and runs each version of it.
    fn run_versions(&mut self, code: &'a str, start: Start<'a>, so_far: usize) -> Status {
        if !self.spend_bytes(code.len()) {
            return Status::Unknown;
        }
        let is_open = |cut: &crate::choice::Cut<'a>| match cut.choice {
            Choice::OneOf(all) => all.len() * so_far <= MAX_VERSIONS,
            Choice::Mapped { of, .. } => {
                cut.marker.len() == code.len()
                    && self.disk.choices.only(of).is_some_and(|of| matches!(of, Choice::Content(_)))
            }
            Choice::Content(_) => {
                cut.before.is_empty() || cut.before.ends_with(['\n', hole::CHOICE_END])
            }
            _ => false,
        };
        let Some(cut) = self.disk.choices.cuts(code).find(is_open) else {
            return self.run_text(code, start);
        };
        let run = |evaluator: &mut Self, text, so_far| {
            let filled = evaluator.concat(&[cut.before, text, cut.after]);
            evaluator
                .nested(Status::Unknown, |evaluator| evaluator.run_versions(filled, start, so_far))
        };
        match cut.choice {
            Choice::Content(file) if cut.marker.len() == code.len() => {
                self.run_whole_file(file, start.language, |evaluator, text| {
                    run(evaluator, text, so_far)
                })
            }
            Choice::Content(file) => {
                let text = self.read_script(file).unwrap_or_default();
                run(self, text, so_far)
            }
            Choice::Mapped { of, map } => match self.disk.choices.only(of) {
                Some(Choice::Content(file)) => {
                    let text = self.read_script(file).unwrap_or_default();
                    run(self, map(text), so_far)
                }
                _ => Status::Unknown,
            },
            Choice::OneOf(all) => self.either(all.len(), |evaluator, number| {
                run(evaluator, all[number], so_far * all.len())
            }),
            _ => Status::Unknown,
        }
    }

    fn run_text(&mut self, code: &'a str, start: Start<'a>) -> Status {
        if start.language != "bash" {
            match self.rules.language(start.language) {
                Some(language) if !inline::may_act(self.rules, language, code) => {}
                Some(language) => {
                    self.subshell(|evaluator| evaluator.run_inline(language, code, start))
                }
                None => self.alert(Signal::ForeignShell, ""),
            }
            self.print(hole::ANY);
            return Status::Unknown;
        }
        let arguments = self.positionals(start.arguments);
        let was_own = std::mem::replace(&mut self.is_own_source, false);
        let run = |evaluator: &mut Self| {
            let outer = (evaluator.frame.name, evaluator.frame.arguments);
            evaluator.frame.name = start.name.unwrap_or(outer.0);
            if !start.shares_shell || !arguments.texts.is_empty() {
                evaluator.frame.arguments = Some(arguments);
            }
            let status = evaluator.run_source(code);
            if start.shares_shell {
                evaluator.frame.name = outer.0;
                evaluator.frame.arguments =
                    if arguments.texts.is_empty() { evaluator.frame.arguments } else { outer.1 };
            }
            status
        };
        let status = if start.shares_shell { run(self) } else { self.child_shell(run) };
        self.is_own_source = was_own;
        if start.shares_shell { status } else { Status::Unknown }
    }

    pub(super) fn temporary_directory(&self) -> &'a str {
        Some(self.text_of("TMPDIR"))
            .filter(|directory| !directory.is_empty() && *directory != hole::ANY)
            .unwrap_or("/tmp")
    }
}
