//! Follows code that may or may not run, and joins the states that it could leave behind.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::variables::{Key, Slot, Value};
use super::{Evaluator, Exit, Frame, Status};

use crate::hole;

/// The state after a branch that has been undone.
pub(super) struct Ending<'a> {
    frame: Frame<'a>,
    changes: BTreeMap<Key<'a>, Option<Slot<'a>>>,
    output: &'a str,
    pub exit: Exit,
}

impl<'a> Ending<'a> {
    pub fn printing(self, output: &'a str) -> Self {
        Self { output, ..self }
    }

    pub fn prints(&self) -> bool {
        !self.output.is_empty()
    }
}

impl<'a> Evaluator<'a> {
    /// Starts a stretch that may not run. If it turns out to be sure, it is left open, and ends with the one around it.
    pub(super) fn open_region(&mut self) -> usize {
        self.outer_regions
            .push(std::mem::replace(&mut self.region, self.arena.alloc(Cell::new(true))));
        self.outer_regions.len() - 1
    }

    pub(super) fn close_region(&mut self, opened: usize) {
        for outer in self.outer_regions.drain(opened..).rev() {
            std::mem::replace(&mut self.region, outer).set(false);
        }
    }

    /// Runs `work` in a copy of this shell.
    pub(super) fn subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (frame, exit, jumps) = (self.frame, self.exit, self.jumps);
        let (mark, hidden, traps) =
            (self.variables.trail.len(), self.variables.hidden.len(), self.traps.len());
        let result = work(self);
        self.run_traps(traps);
        self.variables.undo(mark);
        self.variables.hidden.truncate(hidden);
        (self.frame, self.exit, self.jumps) = (frame, exit, jumps);
        result
    }

    /// Runs `work` as one possibility, and then undoes it.
    pub(super) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Ending<'a> {
        let (frame, mark, outer) = (self.frame, self.variables.trail.len(), self.open_region());
        let exit = std::mem::replace(&mut self.exit, Exit::None);
        let output = if self.output.is_some() {
            self.capture(work).1
        } else {
            work(self);
            ""
        };
        self.settle_directory();
        self.close_region(outer);
        let changed =
            self.variables.trail[mark..].iter().map(|&(key, _)| (key, self.variables.slot(key)));
        let ending =
            Ending { frame: self.frame, changes: changed.collect(), output, exit: self.exit };
        self.variables.undo(mark);
        (self.frame, self.exit) = (frame, exit);
        ending
    }

    /// Runs a child process that may never be started. What it would print is passed on.
    pub(super) fn attempt_printing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) {
        let ending = self.attempt(work);
        self.print(ending.output);
    }

    /// The ending of a branch that does nothing.
    pub(super) fn unchanged(&self) -> Ending<'a> {
        Ending { frame: self.frame, changes: BTreeMap::new(), output: "", exit: Exit::None }
    }

    /// Goes on in a state that covers all of `endings`, and gives the variables that it covers more of than the first.
    pub(super) fn merge(&mut self, endings: &[Ending<'a>]) -> Vec<Key<'a>> {
        let outputs: Vec<_> = endings.iter().map(|ending| ending.output).collect();
        self.print(self.disk.choices.one_of(&outputs));
        let least_exit = endings.iter().map(|ending| ending.exit).min().unwrap_or(Exit::None);
        self.exit = self.exit.max(least_exit);
        let frames =
            endings.iter().filter(|ending| ending.exit == least_exit).map(|ending| ending.frame);
        self.frame =
            frames.reduce(|first, second| self.either_frame(first, second)).unwrap_or(self.frame);

        let going_on: Vec<_> = endings.iter().filter(|ending| ending.exit != Exit::Shell).collect();
        let mut slots: BTreeMap<Key<'a>, Vec<_>> = BTreeMap::new();
        for (&key, &slot) in going_on.iter().flat_map(|ending| &ending.changes) {
            slots.entry(key).or_default().push(slot);
        }
        let mut widened = Vec::new();
        for (key, mut slots) in slots {
            if slots.len() < going_on.len() {
                slots.insert(0, self.variables.slot(key));
            }
            let mut merged = slots[0];
            for &slot in &slots[1..] {
                let is_wider;
                (merged, is_wider) = self.either_slot(key, merged, slot);
                widened.extend(is_wider.then_some(key));
            }
            self.variables.put(key, merged);
        }
        widened
    }

    fn either_frame(&self, first: Frame<'a>, second: Frame<'a>) -> Frame<'a> {
        let choices = &self.disk.choices;
        Frame {
            cwd: choices.either(first.cwd, second.cwd),
            previous_cwd: choices.either(first.previous_cwd, second.previous_cwd),
            pushed: if first.pushed == second.pushed { first.pushed } else { &[] },
            arguments: first.arguments.filter(|_| first.arguments == second.arguments),
            errexit: first.errexit && second.errexit,
            dotglob: first.dotglob || second.dotglob,
            exports_all: first.exports_all && second.exports_all,
            ..first
        }
    }

    /// Lets each variable keep every value that it has had since `mark`, as what followed may have been skipped.
    ///
    /// One that had no value keeps only the new ones: `make && OUT=dist` is taken to define `OUT`.
    pub(super) fn keep_earlier_values(&mut self, mark: usize) {
        let earlier = self.variables.trail[mark..].to_vec();
        if !self.spend_steps(earlier.len()) {
            return;
        }
        for (key, old) in earlier
            .into_iter()
            .filter(|(key, old)| old.is_some() || !matches!(key, Key::Variable(_)))
        {
            if let current @ Some(_) = self.variables.slot(key) {
                let (merged, _) = self.either_slot(key, current, old);
                self.variables.put(key, merged);
            }
        }
    }

    /// Follows one of `count` alternatives, not knowing which.
    pub(super) fn either(
        &mut self,
        count: usize,
        mut work: impl FnMut(&mut Self, usize) -> Status,
    ) -> Status {
        if count == 1 {
            return work(self, 0);
        }
        let endings: Vec<_> =
            (0..count).map(|number| self.attempt(|evaluator| work(evaluator, number))).collect();
        self.merge(&endings);
        Status::Unknown
    }

    /// Follows a loop body that runs any number of times. What still changes on the second pass becomes unknown.
    pub(super) fn repeat(&mut self, mut body: impl FnMut(&mut Self)) {
        for pass in 0..3 {
            let before = self.frame;
            let mut ending = self.attempt(|evaluator| evaluator.jump_target(&mut body));
            if pass > 0 && !ending.output.is_empty() {
                // The first pass has shown what one round prints.
                ending.output = "";
            }
            let widened = self.merge(&[self.unchanged(), ending]);
            let has_moved = self.frame.cwd != before.cwd;
            if widened.is_empty() && !has_moved && self.frame.arguments == before.arguments {
                return;
            }
            if pass == 1 {
                self.frame.cwd = if has_moved { hole::ANY } else { self.frame.cwd };
                for key in widened {
                    let unknown = self
                        .variables
                        .slot(key)
                        .map(|slot| Slot { value: Value::Text(hole::ANY), ..slot });
                    let (covering, _) = self.either_slot(key, self.variables.slot(key), unknown);
                    self.variables.put(key, covering);
                }
            }
        }
    }

    /// Runs code that `break`, `continue` or `return` may leave early. What follows a jump is still read.
    pub(super) fn jump_target<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, jumps, exit, cwd) =
            (self.variables.trail.len(), self.jumps, self.exit, self.frame.cwd);
        let result = work(self);
        if self.jumps != jumps {
            self.keep_earlier_values(mark);
            self.frame.cwd = self.disk.choices.either(self.frame.cwd, cwd);
        }
        if self.exit == Exit::Jump {
            self.exit = exit;
        }
        result
    }
}
