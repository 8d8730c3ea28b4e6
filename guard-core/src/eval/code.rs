//! Looks inside what gets run: wrapped commands, shell text, scripts on disk and other languages.

use super::effects::Touch;
use super::jumps::Stretch;
use super::variables::Value;
use super::{Evaluator, Frame, REMOTE_HOME, Status};
use crate::analysis::{Invocation, Script, Statement, Word};
use crate::choice::Choice;
use crate::disk::Walk;
use crate::inline::{self, Act};
use crate::rules::keywords::{Habit, Output, Signal};
use crate::rules::model::{Form, Language, Payload, Selector};
use crate::shell::{self, ParseError};
use crate::world::FileKind;
use crate::{glob, hole, path};

/// The largest script that is read from disk, and the most that one call reads in all.
const MAX_SCRIPT_BYTES: usize = 1024 * 1024;
pub(super) const MAX_TOTAL_SCRIPT_BYTES: usize = 4 * MAX_SCRIPT_BYTES;
/// Enough of a file to hold its `#!` line.
const HEAD_BYTES: usize = 256;
/// Code with more alternatives than this is read with them left as holes.
const MAX_VERSIONS: usize = 16;

/// Code, and how it is started.
#[derive(Clone, Copy)]
pub(super) struct Start<'a> {
    language: &'a str,
    /// `$0`, or the path of the code's file.
    name: Option<&'a str>,
    arguments: &'a [Word<'a>],
    /// It runs in this shell, as with `source`.
    shares_shell: bool,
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
            (Form::Command, _) => return self.run_wrapped(words),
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

    /// Runs the command that a wrapper is given, after any `NAME=value` words.
    pub(super) fn run_wrapped(&mut self, mut words: &'a [Word<'a>]) -> Status {
        let scope = self.variables.hidden.len();
        let is_name = |name: &str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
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

    fn run_stdin(&mut self, start: Start<'a>) {
        let code = std::mem::take(&mut self.stdin);
        if code.contains(hole::NETWORK) && code.trim().len() == 1 {
            self.alert(Signal::NetworkPipe, "");
        } else {
            self.run_code(code, start);
        }
        self.stdin = code;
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

    pub(super) fn source_file(&mut self, arguments: &'a [Word<'a>]) -> Status {
        if let Some((file, arguments)) = arguments.split_first() {
            let outer = self.frame;
            self.leavable(Stretch::Function, |evaluator| {
                evaluator.run_file(*file, Start { shares_shell: true, ..Start::shell(arguments) })
            });
            // A `return` lands with the file's own name and arguments.
            self.frame.name = outer.name;
            if !arguments.is_empty() {
                self.frame.arguments = outer.arguments;
            }
        }
        Status::Expected
    }

    fn run_file(&mut self, file: Word<'a>, start: Start<'a>) {
        if matches!(file.text, "-" | "/dev/stdin" | "/dev/fd/0") {
            return self.run_stdin(start);
        }
        // `python manage.py flush` is the program `manage.py`.
        let name = path::file_name(file.text);
        if start.language != "bash"
            && self.rules.entry(name).is_some_and(|entry| !entry.matchers.is_empty())
        {
            self.invoke(
                self.keep([Word::plain(name)].into_iter().chain(start.arguments.iter().copied())),
            );
            return;
        }
        self.print(hole::ANY);
        let start = Start { name: Some(file.text), ..start };
        if file.text.starts_with("/dev/fd/") {
            self.run_code(self.disk.content(file.text), start);
            return;
        }
        // A script on another machine is a program there, which we cannot see into.
        let files = if self.site.remote { Vec::new() } else { self.paths_of(file, Walk::Always) };
        for member in
            files.iter().filter(|member| member.extent != crate::analysis::Extent::Contents)
        {
            match self.disk.real(member.text, true) {
                Ok(real) => _ = self.run_code(self.disk.content(real), start),
                // Like a program, a script that is known by its name alone is taken for what it says.
                Err(_) if hole::is_known(name) && !hole::is_known(member.text) => {}
                Err(_) => self.alert(
                    Signal::UnknownCode,
                    &format!(
                        "The script is `{}`.",
                        hole::shown(&crate::text::excerpt(file.written, 60))
                    ),
                ),
            }
        }
    }

    /// Runs a program that is named by a path, if it is a script. One that has a table is left to that.
    pub(super) fn run_executable(
        &mut self,
        program: Word<'a>,
        arguments: &'a [Word<'a>],
        has_table: bool,
    ) -> bool {
        let absolute = self.directory_at(program.text);
        let is_installed =
            || self.rules.fits(self.rules.paths.programs, absolute) && self.disk.is_untouched();
        if self.site.remote || is_installed() {
            return false;
        }
        let mut is_script = false;
        for member in self.disk.members(absolute, Walk::Always) {
            let Ok(real) = self.disk.real(member.text, true) else { continue };
            let content = self.disk.content(real);
            let head = match self.disk.choices.only(content) {
                Some(Choice::Content(origin)) if self.was_downloaded(origin) => hole::NETWORK,
                Some(Choice::Content(origin)) => self.disk.read(origin, HEAD_BYTES).unwrap_or("\0"),
                _ => content,
            };
            let line = head.lines().next().unwrap_or_default();
            match line.strip_prefix("#!") {
                Some(interpreter)
                    if !has_table || !self.rules.fits(self.rules.paths.programs, real) =>
                {
                    let words = interpreter
                        .split_whitespace()
                        .map(|word| Word::plain(path::file_name(word)));
                    let words = self.keep(
                        words.chain([Word::plain(member.text)]).chain(arguments.iter().copied()),
                    );
                    self.nested(Status::Unknown, |evaluator| evaluator.invoke(words));
                }
                // Without `#!`, bash runs a text file itself.
                None if !head.contains('\0') && head != hole::ANY => {
                    self.run_code(
                        content,
                        Start { name: Some(program.text), ..Start::shell(arguments) },
                    );
                }
                _ => continue,
            }
            is_script = true;
        }
        is_script && !has_table
    }

    /// Whether a file that is not there has the name of something that the command downloads first.
    fn was_downloaded(&mut self, file: &'a str) -> bool {
        let name = path::file_name(file);
        let downloads = |invocation: &&Invocation<'_>| {
            invocation.reading.table().is_some_and(|table| table.output == Some(Output::Network))
                && invocation.reading.operands().iter().any(|url| {
                    path::file_name(url.text.split('?').next().unwrap_or_default()) == name
                })
        };
        !self.disk.exists(file) && self.analysis.invocations.iter().rev().take(64).any(downloads)
    }

    /// The text of a script on disk; `None` if there is nothing to read, or it has been reported.
    pub(super) fn read_script(&mut self, file: &'a str) -> Option<&'a str> {
        if self.was_downloaded(file) {
            return Some(hole::NETWORK);
        }
        let shown = || crate::text::excerpt(&self.disk.shown(file), 100);
        let (signal, detail) = match self
            .disk
            .real(file, true)
            .and_then(|real| self.disk.info(real))
        {
            Ok(None) => return None,
            Ok(Some(info)) if info.kind == FileKind::Directory => return None,
            Ok(Some(info)) if info.kind == FileKind::Special && file != "/dev/null" => {
                // What comes through a pipe or a device is nobody's source code, so no script may answer for it.
                let (detail, script) =
                    (format!("{} is not a regular file.", shown()), self.site.script.take());
                self.alert(Signal::UnknownCode, &detail);
                self.site.script = script;
                return None;
            }
            Ok(Some(info)) if info.size > MAX_SCRIPT_BYTES.min(self.script_bytes_left) as u64 => (
                Signal::Limit,
                format!("{} is past the limit for scripts: 1 MiB each, and 4 MiB in all.", shown()),
            ),
            _ => match self.disk.read(file, MAX_SCRIPT_BYTES) {
                Ok(text) => {
                    self.script_bytes_left = self.script_bytes_left.saturating_sub(text.len());
                    self.allow_work_for(text);
                    return Some(text.trim_start_matches('\u{feff}'));
                }
                Err(_) => (
                    Signal::UnknownCode,
                    format!("{} is not a regular file that can be read.", shown()),
                ),
            },
        };
        self.alert(signal, &detail);
        None
    }

    pub(super) fn in_script<T>(
        &mut self,
        path: &'a str,
        is_shell: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.site.script.replace(self.arena.alloc(Script { path, is_shell }));
        let result = work(self);
        self.site.script = outer;
        result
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
        let mut run_file = |file, edit: &dyn Fn(&'a str) -> &'a str, is_whole: bool| {
            let work = |evaluator: &mut Self| {
                let text = evaluator.read_script(file).unwrap_or_default();
                run(evaluator, edit(text), so_far)
            };
            if is_whole { self.in_script(file, start.language == "bash", work) } else { work(self) }
        };
        match cut.choice {
            Choice::Content(file) => run_file(file, &|text| text, cut.marker.len() == code.len()),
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

    fn run_inline(&mut self, language: &'a Language, code: &'a str, start: Start<'a>) {
        if code.trim().len() == 1 && self.report_origin(code) {
            return;
        }
        let context = inline::Context {
            home: self.home(),
            cwd: self.frame.cwd,
            temporary: self.temporary_directory(),
            file: start.name.map_or("", |file| self.directory_at(file)),
            arguments: self.keep(start.arguments.iter().map(|word| self.value_of(*word))),
            stdin: self.stdin,
        };
        let environment = |name: &str| match self.lookup(self.arena.alloc_str(name)) {
            Some(Value::Text(value)) => value,
            _ => hole::ANY,
        };
        for act in inline::read(self.rules, language, code, &context, &environment, self.arena) {
            self.nested((), |evaluator| evaluator.act(act, start));
        }
    }

    fn act(&mut self, act: Act<'a>, start: Start<'a>) {
        let folder = |directory: &'a str| (!directory.is_empty()).then(|| Word::plain(directory));
        match act {
            Act::Shell { command, directory } => {
                self.within(folder(directory), |evaluator| {
                    evaluator.run_code(command, Start::shell(&[]))
                });
            }
            Act::Run { words, directory } => {
                let words = self.keep(words.iter().copied().map(Word::plain));
                self.subshell(|evaluator| {
                    evaluator.within(folder(directory), |evaluator| evaluator.invoke(words))
                });
            }
            Act::Effect { kind, path, recursive, glob } => {
                let word = Word {
                    glob: (glob && glob::has_wildcard(path)).then_some(path),
                    ..Word::plain(path)
                };
                // We do not follow this code's branches, so what it does is only a possibility.
                self.attempt(|evaluator| {
                    evaluator.touch(Touch { recursive, ..Touch::new(kind) }, word)
                });
            }
            Act::Transfer { from, to, moves } => drop(self.attempt(|evaluator| {
                evaluator.transfer_file(Word::plain(from), Word::plain(to), moves)
            })),
            Act::ChangeDirectory(directory) => self.frame.cwd = self.directory_at(directory),
            Act::Include(file) => self.run_file(Word::plain(file), start),
            Act::Evaluate(code) if self.report_origin(code) => {}
            Act::Evaluate(_) => self.alert(Signal::UnknownCode, ""),
            Act::Statement(text) => self.analysis.statements.push(Statement {
                language: start.language,
                text,
                site: self.here(),
            }),
            Act::TooComplex => {
                self.alert(Signal::Limit, "Its inline code is too complex to follow.")
            }
        }
    }

    pub(super) fn temporary_directory(&self) -> &'a str {
        Some(self.text_of("TMPDIR"))
            .filter(|directory| !directory.is_empty() && *directory != hole::ANY)
            .unwrap_or("/tmp")
    }
}
