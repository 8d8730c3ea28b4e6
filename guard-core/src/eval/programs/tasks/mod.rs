//! Task runners, whose recipes are shell code once the runner's own variables are filled in.
//!
//! A build can reach thousands of recipes. A spent budget stops a command whatever its source, so
//! the readers here stop short of one and report doubt instead, which only a file that the agent wrote answers for.

mod just;
mod justfile;
mod make;
mod make_text;
mod makefile;

use crate::analysis::{Effect, Extent, Word};
use crate::choice::Choice;
use crate::disk::Walk;
use crate::eval::code::Start;
use crate::eval::scripts::MAX_TOTAL_SCRIPT_BYTES;
use crate::eval::{BASE_BYTES, BASE_STEPS, Evaluator};
use crate::rules::keywords::{EffectKind, Signal};
use crate::shell::MAX_DEPTH;
use crate::{hole, path};

const MAX_FILE_BYTES: u64 = 1024 * 1024;
/// What opening a file counts as, which bounds a runner that starts itself.
const OPENING_BYTES: usize = 8 * 1024;

/// A file of recipes.
#[derive(Clone, Copy, Default)]
struct Source<'a> {
    path: &'a str,
    /// The command itself writes it, so git's word on the file says nothing of this text.
    is_new: bool,
    /// The text stands in a branch that we cannot decide.
    is_unsure: bool,
}

/// One shell's worth of a recipe.
struct Step<'s, 'a> {
    source: Source<'a>,
    code: &'a str,
    exports: &'s [(&'a str, &'a str)],
    arguments: &'a [Word<'a>],
}

impl<'a> Evaluator<'a> {
    /// Takes `bytes` from the budget, unless that would leave too little for the rest of the command.
    fn affords(&mut self, bytes: usize) -> bool {
        self.steps_left > BASE_STEPS / 2
            && self.depth < MAX_DEPTH * 2 / 3
            && self.bytes_left.get() > BASE_BYTES / 2 + bytes
            && self.spend_bytes(bytes)
    }

    fn doubt_recipes(&mut self, source: Source<'a>) {
        const DETAIL: &str = "Not all of its recipes could be followed.";
        let is_repeat = self.analysis.alerts.last().is_some_and(|last| {
            last.detail == DETAIL
                && last.site.script.map(|script| script.path)
                    == (!source.is_new).then_some(source.path)
        });
        if !is_repeat {
            self.in_source(source, |evaluator| evaluator.alert(Signal::UnknownCode, DETAIL));
        }
    }

    /// Runs `work` as code from `source`.
    ///
    /// Like other code whose branches we do not follow, an undecided branch of a committed file is left to itself.
    /// And a build is full of programs that we cannot name, so those count only in a file that the agent has written.
    fn in_source<T>(&mut self, source: Source<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        if source.is_new {
            return work(self);
        }
        let start = self.analysis.alerts.len();
        let result = self.in_script(source.path, !source.is_unsure, work);
        if self.analysis.alerts.len() > start && !self.disk.world.created_by_session(source.path) {
            let mut alerts = self.analysis.alerts.split_off(start);
            alerts.retain(|alert| {
                !matches!(alert.signal, Signal::UnknownCode | Signal::UnknownProgram)
                    || alert.site.script.is_none_or(|script| script.path != source.path)
            });
            self.analysis.alerts.extend(alerts);
        }
        result
    }

    /// Runs `work` in each known directory that the shell may be in.
    fn in_each_directory(&mut self, work: impl Fn(&mut Self)) {
        for folder in self.disk.members(self.frame.cwd, Walk::Always) {
            if folder.extent == Extent::Itself && hole::is_known(folder.text) {
                self.frame.cwd = path::normalize(folder.text, self.arena);
                work(self);
            }
        }
    }

    fn is_there(&self, name: &'a str) -> bool {
        let path = self.directory_at(name);
        hole::is_known(path) && matches!(self.disk.kind(path), Ok(Some(_)))
    }

    fn read_recipes(&mut self, name: &'a str) -> Option<(Source<'a>, &'a str)> {
        let (path, content) = (self.directory_at(name), self.content_of(Word::plain(name)));
        let is_on_disk = matches!(self.disk.choices.only(content), Some(Choice::Content(_)));
        let source = Source { path, is_new: !is_on_disk, is_unsure: false };
        let size = self.disk.info(path).ok().flatten().map_or(0, |info| info.size);
        if size > MAX_FILE_BYTES
            || self.script_bytes_left < MAX_TOTAL_SCRIPT_BYTES / 2
            || !self.affords(OPENING_BYTES)
        {
            self.doubt_recipes(source);
            return None;
        }
        let text = self.file_text(content);
        if text.trim().len() == 1 && !hole::is_known(text) && !self.report_origin(text) {
            self.doubt_recipes(source);
        }
        Some((source, text))
    }

    /// Runs a step in a shell of its own, and gives what it prints.
    fn run_step(&mut self, step: Step<'_, 'a>) -> &'a str {
        if !self.affords(step.code.len() + 16 * step.exports.len()) {
            self.doubt_recipes(step.source);
            return hole::ANY;
        }
        // A variable of the runner that nothing sets has been taken to be empty.
        self.has_guessed = true;
        let run = |evaluator: &mut Self| {
            step.exports.iter().for_each(|(name, value)| evaluator.set_for_command(name, value));
            evaluator.run_code(step.code, Start::shell(step.arguments))
        };
        self.in_source(step.source, |evaluator| {
            evaluator.capture(|evaluator| evaluator.subshell(run)).1
        })
    }

    /// What a command prints for a variable of the runner. No secret is shown by that.
    fn command_value(&mut self, source: Source<'a>, code: &str) -> &'a str {
        let loaded = std::mem::replace(&mut self.loads_environment, true);
        let code = self.arena.alloc_str(code);
        let printed = self.run_step(Step { source, code, exports: &[], arguments: &[] });
        self.loads_environment = loaded;
        self.arena.alloc_str(&printed.trim_end().replace('\n', " "))
    }

    /// Runs `work`, which follows recipes.
    ///
    /// An unknown path in a recipe is nearly always a value that we could not work out, not one that may be empty.
    /// So it does not count as the sweeping delete that even a committed script is stopped for, unless the unknown
    /// comes from the command's own `words`.
    fn following_recipes(&mut self, words: &[Word<'a>], work: impl FnOnce(&mut Self)) {
        let start = self.analysis.effects.len();
        self.print(hole::ANY);
        if !self.site.remote {
            self.subshell(work);
        }
        let is_vague = |word: &Word<'_>| hole::is_unbounded(word.text) && !word.may_be_value;
        if self.site.script.is_some() || !words.iter().any(is_vague) {
            let is_unknown_delete = |effect: &&mut Effect<'_>| {
                effect.kind == EffectKind::Delete && !hole::is_known(effect.path)
            };
            let effects = self.analysis.effects[start..].iter_mut();
            effects.filter(is_unknown_delete).for_each(|effect| effect.recursive = false);
        }
    }
}

/// Whether `program` reads code as bash does.
fn is_shell(program: &str) -> bool {
    matches!(path::file_name(program), "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash")
}

/// Cuts off the first line, with those that a backslash joins to it.
fn next_line<'t>(text: &mut &'t str) -> Option<&'t str> {
    let is_joined = |end: usize| {
        let line = text[..end].strip_suffix('\r').unwrap_or(&text[..end]);
        line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
    };
    let end = memchr::memchr_iter(b'\n', text.as_bytes()).find(|&end| !is_joined(end));
    let (line, rest) = text.split_at(end.map_or(text.len(), |end| end + 1));
    *text = rest;
    (!line.is_empty()).then(|| line.trim_end_matches(['\n', '\r']))
}
