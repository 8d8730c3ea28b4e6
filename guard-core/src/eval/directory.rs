//! The working directory: `cd` and its kin, and where the shell stays when they fail.
//!
//! Whether a `cd` can fail is asked of the file system only when a command
//! follows that would run either way.

use super::{Evaluator, Frame, Status};
use crate::analysis::Word;
use crate::disk::Walk;
use crate::{hole, path};

/// `popd` past this many directories goes to an unknown one.
const MAX_PUSHED: usize = 16;
/// A longer working directory is unknown, or a run of `cd`s would copy an ever longer path.
const MAX_PATH: usize = 1024;

/// Where the shell is, and where `cd -` and `popd` would take it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place<'a> {
    cwd: &'a str,
    previous: &'a str,
    pushed: &'a [&'a str],
}

impl<'a> Frame<'a> {
    pub(super) fn place(&self) -> Place<'a> {
        Place { cwd: self.cwd, previous: self.previous_cwd, pushed: self.pushed }
    }

    pub(super) fn go_to(&mut self, place: Place<'a>) {
        (self.cwd, self.previous_cwd, self.pushed) = (place.cwd, place.previous, place.pushed);
    }
}

/// A place that the shell may be in instead.
pub(super) struct Detour<'a> {
    place: Place<'a>,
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
        let from = self.frame.place();
        let status = self.enter(resolved.unwrap_or_else(|| self.directory_at(target)), from);
        if arguments.iter().filter(|word| !word.text.starts_with('-')).count() < 2 {
            return status;
        }
        // `cd $dir` with a space in it is an error.
        self.frame.detours = self.detour(from, None, self.frame.detours);
        Status::Unknown
    }

    pub(super) fn pushd(&mut self, arguments: &[Word<'a>]) -> Status {
        let target = match arguments {
            [word] if !word.text.starts_with(['+', '-']) => self.directory_at(self.value_of(*word)),
            _ => hole::ANY,
        };
        let from = self.frame.place();
        let kept = &from.pushed[from.pushed.len().saturating_sub(MAX_PUSHED)..];
        self.frame.pushed = self.keep(kept.iter().copied().chain([from.cwd]));
        self.enter(target, from)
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

    fn enter(&mut self, target: &'a str, from: Place<'a>) -> Status {
        let target = if target.len() > MAX_PATH { hole::ANY } else { target };
        (self.frame.cwd, self.frame.previous_cwd) = (target, from.cwd);
        if from.cwd != target {
            self.frame.detours = self.detour(from, Some(target), self.frame.detours);
        }
        Status::Expected
    }

    pub(super) fn either_place(&self, first: Place<'a>, second: Place<'a>) -> Place<'a> {
        let choices = &self.disk.choices;
        let (long, short) = if first.pushed.len() < second.pushed.len() {
            (second, first)
        } else {
            (first, second)
        };
        // With nothing left to pop, the shell stays where it is.
        let stays = short.pushed.first().unwrap_or(&short.cwd);
        let padded =
            std::iter::repeat_n(stays, long.pushed.len() - short.pushed.len()).chain(short.pushed);
        Place {
            cwd: choices.either(first.cwd, second.cwd),
            previous: choices.either(first.previous, second.previous),
            pushed: self.keep(
                long.pushed.iter().zip(padded).map(|(one, other)| choices.either(one, other)),
            ),
        }
    }

    pub(super) fn detour(
        &self,
        place: Place<'a>,
        unless: Option<&'a str>,
        next: Option<&'a Detour<'a>>,
    ) -> Option<&'a Detour<'a>> {
        if unless.is_none() && next.is_some_and(|next| next.unless.is_none() && next.place == place)
        {
            return next;
        }
        Some(self.arena.alloc(Detour { place, unless, next }))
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
            detours = self.detour(one.place, one.unless, detours);
        }
        detours
    }

    /// Where the shell is after a failure, if any of `detours` can be taken.
    pub(super) fn detoured(&self, detours: Option<&'a Detour<'a>>) -> Option<Place<'a>> {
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
        taken.map(|one| one.place).reduce(|first, second| self.either_place(first, second))
    }

    /// Makes the working directory cover the pending detours.
    pub(super) fn settle_directory(&mut self) {
        if let detours @ Some(_) = self.frame.detours.take()
            && let Some(other) = self.detoured(detours)
        {
            self.frame.go_to(self.either_place(self.frame.place(), other));
        }
    }
}
