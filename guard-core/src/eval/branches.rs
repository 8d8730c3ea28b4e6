//! Follows code that may or may not run, and joins the states that it could leave behind.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::jumps::Stretch;
use super::variables::{Key, Slot};
use super::{Evaluator, Exit, Frame, Status};

/// The state after a branch that has been undone.
pub(super) struct Ending<'a> {
    pub frame: Frame<'a>,
    pub changes: BTreeMap<Key<'a>, Option<Slot<'a>>>,
    pub output: &'a str,
    pub exit: Exit,
}

impl<'a> Evaluator<'a> {
    /// Starts a stretch that may not run. If it turns out to be sure, it is left open, and ends with the one around it.
    pub(super) fn open_region(&mut self) -> usize {
        self.outer_regions
            .push(std::mem::replace(&mut self.region, self.arena.alloc(Cell::new(true))));
        self.outer_regions.len() - 1
    }

    /// Says for the time being whether the stretches since `opened` have run, and leaves them open.
    pub(super) fn hold_regions(&self, opened: usize, has_run: bool) {
        let inner = self.outer_regions.iter().skip(opened + 1);
        inner.chain([&self.region]).for_each(|region| region.set(has_run));
    }

    pub(super) fn close_region(&mut self, opened: usize) {
        for outer in self.outer_regions.drain(opened..).rev() {
            std::mem::replace(&mut self.region, outer).set(false);
        }
    }

    /// Runs `work` in a copy of this shell.
    pub(super) fn subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (frame, exit) = (self.frame, self.exit);
        let (mark, hidden, traps) =
            (self.variables.trail.len(), self.variables.hidden.len(), self.traps.len());
        let (result, _) = self.leavable(Stretch::Shell, work);
        self.run_traps(traps);
        self.variables.undo(mark);
        self.variables.hidden.truncate(hidden);
        (self.frame, self.exit) = (frame, exit);
        result
    }

    /// Runs `work` as one possibility, and then undoes it.
    pub(super) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Ending<'a> {
        let (frame, mark, outer) = (self.frame, self.variables.trail.len(), self.open_region());
        let (exit, printed) = (std::mem::replace(&mut self.exit, Exit::None), self.printed());
        work(self);
        self.settle_directory();
        self.close_region(outer);
        let pieces = self.unprint(printed);
        let ending = Ending { output: self.concat(pieces), ..self.ending_since(mark) };
        self.variables.undo(mark);
        (self.frame, self.exit) = (frame, exit);
        ending
    }

    /// The state now, with the variables that have changed since `mark`.
    pub(super) fn ending_since(&self, mark: usize) -> Ending<'a> {
        let changed =
            self.variables.trail[mark..].iter().map(|&(key, _)| (key, self.variables.slot(key)));
        Ending { frame: self.frame, changes: changed.collect(), output: "", exit: self.exit }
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
        // A branch that was left by a jump counts where the jump lands.
        let least_exit = endings.iter().map(|ending| ending.exit).min().unwrap_or(Exit::None);
        self.exit = self.exit.max(least_exit);
        let going_on: Vec<_> = endings.iter().filter(|ending| ending.exit == least_exit).collect();
        if self.output.is_some() {
            let outputs: Vec<_> = going_on.iter().map(|ending| ending.output).collect();
            self.print(self.disk.choices.one_of(&outputs));
        }
        let frames = going_on.iter().map(|ending| ending.frame);
        self.frame =
            frames.reduce(|first, second| self.either_frame(first, second)).unwrap_or(self.frame);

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

    fn either_frame(&self, mut first: Frame<'a>, second: Frame<'a>) -> Frame<'a> {
        first.go_to(self.either_place(first.place(), second.place()));
        first.cover_settings(second);
        first
    }

    /// Lets each variable keep every value that it has had since `mark`, as what followed may have been skipped.
    ///
    /// One that had no value keeps only the new ones: `make && OUT=dist` is taken to define `OUT`.
    pub(super) fn keep_earlier_values(&mut self, mark: usize) {
        let earlier = self.variables.trail[mark..].to_vec();
        if !self.spend_steps(earlier.len()) {
            return;
        }
        for (key, old) in earlier {
            if matches!((key, old), (Key::Variable(name), None) if  self.inherited(name).is_none())
            {
                continue;
            }
            let (merged, _) = self.either_slot(key, self.variables.slot(key), old);
            self.variables.put(key, merged);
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
        let mut agreed = None;
        let mut attempt = |number| {
            self.attempt(|evaluator| {
                let status = work(evaluator, number);
                agreed = Some(if agreed.is_none_or(|all| all == status) {
                    status
                } else {
                    Status::Unknown
                });
            })
        };
        let endings: Vec<_> = (0..count).map(&mut attempt).collect();
        self.merge(&endings);
        // An expected success is no more than that on any one path.
        agreed.filter(|&status| status != Status::Expected).unwrap_or(Status::Unknown)
    }
}
