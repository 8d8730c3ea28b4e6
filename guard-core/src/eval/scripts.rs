//! Files that are run or sourced: found through the ledger, and read within a budget.

use super::code::Start;
use super::jumps::Stretch;
use super::{Evaluator, Status};
use crate::analysis::{Invocation, Script, Word};
use crate::choice::Choice;
use crate::disk::Walk;
use crate::rules::keywords::{Output, Place, Signal};
use crate::world::FileKind;
use crate::{hole, inline, path};

/// The largest script that is read from disk, and the most that one call reads in all.
const MAX_SCRIPT_BYTES: usize = 1024 * 1024;
pub(super) const MAX_TOTAL_SCRIPT_BYTES: usize = 4 * MAX_SCRIPT_BYTES;
/// Enough of a file to hold its `#!` line, and the comment that says what generated it.
const HEAD_BYTES: usize = 256;
/// No generated script is smaller, which spares the others a second read.
const MIN_GENERATED_BYTES: u64 = 16 * 1024;

impl<'a> Evaluator<'a> {
    pub(super) fn source_file(&mut self, arguments: &'a [Word<'a>]) -> Status {
        if let Some((file, arguments)) = arguments.split_first() {
            self.has_guessed = true;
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

    pub(super) fn run_file(&mut self, file: Word<'a>, start: Start<'a>) {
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
                Ok(real) if start.shares_shell && self.is_installed_setup(real) => {}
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

    /// Whether a file sets up an installed tool, as `~/.nvm/nvm.sh` does. Its functions are that tool's program.
    fn is_installed_setup(&self, real: &'a str) -> bool {
        let disk = self.disk;
        let is_hidden = disk
            .home()
            .and_then(|home| path::below(real, home))
            .is_some_and(|rest| rest.starts_with('.'));
        (is_hidden || self.rules.fits(self.rules.paths.programs, real))
            && disk.place(real) == Place::Outside
            && !disk.world.created_by_session(real)
            && matches!(disk.choices.only(disk.content(real)), Some(Choice::Content(origin)) if origin == real)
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
        // Each version that the file may have by now has a first line of its own.
        let disk = self.disk;
        let versions = disk.members(absolute, Walk::Always).into_iter().flat_map(|member| {
            disk.real(member.text, true).into_iter().flat_map(move |real| {
                let all = disk.choices.alternatives(disk.content(real));
                all.into_iter().map(move |content| (member, real, content))
            })
        });
        for (member, real, content) in versions {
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
                None if !head.contains('\0') => {
                    self.run_code(
                        content,
                        Start { name: Some(program.text), ..Start::shell(arguments) },
                    );
                }
                _ => {
                    // A copy of a program, or a link to one, is still that program.
                    let Some(Choice::Content(origin)) = self.disk.choices.only(content) else {
                        continue;
                    };
                    let name = path::file_name(origin);
                    if has_table || self.rules.entry(name).is_none() {
                        continue;
                    }
                    let words =
                        self.keep([Word::plain(name)].into_iter().chain(arguments.iter().copied()));
                    self.nested(Status::Unknown, |evaluator| evaluator.invoke(words));
                }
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
        self.has_downloaded
            && !self.disk.exists(file)
            && self.analysis.invocations.iter().rev().take(64).any(downloads)
    }

    /// Whether a file is a build tool's output, as `configure` is. Its branches are too many to follow, and none is the agent's.
    fn is_generated(&self, file: &'a str) -> bool {
        let head = self.disk.read(file, HEAD_BYTES).unwrap_or_default();
        self.rules.fits(self.rules.paths.generated_scripts, head)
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
            Ok(Some(info)) if info.size >= MIN_GENERATED_BYTES && self.is_generated(file) => {
                self.print(hole::ANY);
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

    /// Hands `run` the text of a file of code. One that names nothing to report is read once, however often it is started.
    pub(super) fn run_whole_file(
        &mut self,
        file: &'a str,
        language: &'a str,
        run: impl FnOnce(&mut Self, &'a str) -> Status,
    ) -> Status {
        // A download is nobody's source code, so it is not run as a script on disk.
        if self.was_downloaded(file) {
            return run(self, hole::NETWORK);
        } else if self.idle_files.get(file) == Some(&language) {
            return run(self, "");
        }
        self.in_script(file, language == "bash", |evaluator| {
            let (rules, text) = (evaluator.rules, evaluator.read_script(file).unwrap_or_default());
            if rules.language(language).is_none_or(|table| inline::may_act(rules, table, text)) {
                return run(evaluator, text);
            }
            evaluator.idle_files.insert(file, language);
            run(evaluator, "")
        })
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
}
