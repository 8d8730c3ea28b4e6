//! The working directory: `cd` and its kin, and where the shell stays when they fail.
//!
//! Whether a `cd` can fail is asked of the file system only when a command
//! follows that would run either way.

use super::{Evaluator, Status};
use crate::analysis::Word;
use crate::disk::Walk;
use crate::{hole, path};

/// A directory that the shell may be in instead.
pub(super) struct Detour<'a> {
    directory: &'a str,
    /// The detour is taken only if this directory is missing.
    unless: Option<&'a str>,
    next: Option<&'a Detour<'a>>,
}

impl<'a> Evaluator<'a> {
    /// `target` as seen from the working directory.
    pub(super) fn directory_at(&self, target: &'a str) -> &'a str {
        let (cwd, arena, choices) = (self.frame.cwd, self.arena, &self.disk.choices);
        if target.is_empty() {
            cwd
        } else if choices.is_empty()
            || choices.cuts(target).chain(choices.cuts(cwd)).next().is_none()
        {
            path::normalize(path::join(cwd, target, arena), arena)
        } else if hole::is_known(target) {
            choices.map(if target.starts_with('/') { "/" } else { cwd }, move |cwd| {
                path::normalize(path::join(cwd, target, arena), arena)
            })
        } else {
            choices
                .map(target, move |target| path::normalize(path::join(cwd, target, arena), arena))
        }
    }

    /// Runs `work` in another directory, if one is given.
    pub(super) fn within<T>(
        &mut self,
        directory: Option<Word<'a>>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some(directory) = directory else { return work(self) };
        self.subshell(|evaluator| {
            evaluator.frame.cwd = evaluator.directory_at(evaluator.value_of(directory));
            work(evaluator)
        })
    }

    pub(super) fn cd(&mut self, arguments: &[Word<'a>]) -> Status {
        let physical = arguments.iter().any(|word| word.text == "-P");
        let target =
            match arguments.iter().find(|word| word.text == "-" || !word.text.starts_with('-')) {
                None => self.text_of("HOME"),
                Some(word) if word.text == "-" => self.frame.previous_cwd,
                Some(word) => self.value_of(*word),
            };
        let resolved = physical
            .then(|| self.disk.real(path::join(self.frame.cwd, target, self.arena), true).ok())
            .flatten();
        self.enter(resolved.unwrap_or_else(|| self.directory_at(target)))
    }

    pub(super) fn pushd(&mut self, arguments: &[Word<'a>]) -> Status {
        let target = match arguments {
            [word] if !word.text.starts_with(['+', '-']) => self.directory_at(self.value_of(*word)),
            _ => hole::ANY,
        };
        self.frame.pushed =
            self.keep(self.frame.pushed.iter().copied().take(64).chain([self.frame.cwd]));
        self.enter(target)
    }

    pub(super) fn popd(&mut self, arguments: &[Word<'a>]) -> Status {
        let (&target, rest) = self
            .frame
            .pushed
            .split_last()
            .filter(|_| arguments.is_empty())
            .unwrap_or((&hole::ANY, &[]));
        (self.frame.previous_cwd, self.frame.cwd, self.frame.pushed) =
            (self.frame.cwd, target, rest);
        Status::Expected
    }

    fn enter(&mut self, target: &'a str) -> Status {
        let from = std::mem::replace(&mut self.frame.cwd, target);
        self.frame.previous_cwd = from;
        if from != target {
            self.frame.detours = self.detour(from, Some(target), self.frame.detours);
        }
        Status::Expected
    }

    pub(super) fn detour(
        &self,
        directory: &'a str,
        unless: Option<&'a str>,
        next: Option<&'a Detour<'a>>,
    ) -> Option<&'a Detour<'a>> {
        if unless.is_none()
            && next.is_some_and(|next| next.unless.is_none() && next.directory == directory)
        {
            return next;
        }
        Some(self.arena.alloc(Detour { directory, unless, next }))
    }

    /// `detours` with those of the last command added, which are then no longer pending.
    pub(super) fn take_detours(
        &mut self,
        mut detours: Option<&'a Detour<'a>>,
    ) -> Option<&'a Detour<'a>> {
        let pending = self.frame.detours.take();
        if detours.is_none() {
            return pending;
        }
        for one in std::iter::successors(pending, |one| one.next) {
            detours = self.detour(one.directory, one.unless, detours);
        }
        detours
    }

    /// Where the shell is after a failure, if any of `detours` can be taken.
    pub(super) fn detoured(&self, detours: Option<&'a Detour<'a>>) -> Option<&'a str> {
        let can_fail = |target| {
            self.site.remote
                || !self
                    .disk
                    .members(target, Walk::Never)
                    .iter()
                    .all(|one| self.disk.is_directory(one.text))
        };
        let taken = std::iter::successors(detours, |one| one.next)
            .filter(|one| one.unless.is_none_or(can_fail));
        taken
            .map(|one| one.directory)
            .reduce(|first, second| self.disk.choices.either(first, second))
    }

    /// Makes the working directory cover the pending detours.
    pub(super) fn settle_directory(&mut self) {
        if let detours @ Some(_) = self.frame.detours.take()
            && let Some(other) = self.detoured(detours)
        {
            self.frame.cwd = self.disk.choices.either(self.frame.cwd, other);
        }
    }
}
