//! What a test of a file says about the code that it guards.

use super::{Evaluator, Status};
use crate::disk::Change;
use crate::world::FileKind;

/// A test of a file. Other programs may come first, so it is not answered; but one of its branches runs only if the file has gone.
#[derive(Clone, Copy)]
pub(super) struct Absence<'a> {
    pub operator: &'a str,
    pub path: &'a str,
    /// The file is missing if the test succeeds.
    pub if_true: bool,
    pub depth: u32,
}

impl Absence<'_> {
    pub fn negated(self) -> Self {
        Self { if_true: !self.if_true, ..self }
    }
}

/// The tests of files among the links of a chain so far.
#[derive(Clone, Copy, Default)]
pub(super) struct ChainTests<'a> {
    /// The last link, where the chain's success depends on it.
    pub if_true: Option<Absence<'a>>,
    /// The last link, where nothing else can have made the chain fail.
    pub if_false: Option<Absence<'a>>,
    /// The first link, while nothing else can have kept the last one from running.
    pub deciding: Option<Absence<'a>>,
    last_may_fail: bool,
}

impl<'a> ChainTests<'a> {
    pub fn new(first: Option<Absence<'a>>) -> Self {
        Self { if_true: first, if_false: first, deciding: first, last_may_fail: false }
    }

    /// Adds a link after `&&`, with the status of the chain before it and its own.
    pub fn and(&mut self, test: Option<Absence<'a>>, before: Status, own: Status) {
        *self = Self {
            if_true: test,
            if_false: test.filter(|_| before != Status::Unknown),
            deciding: self.deciding.filter(|_| !self.last_may_fail),
            last_may_fail: matches!(own, Status::Unknown | Status::Failure),
        };
    }
}

impl<'a> Evaluator<'a> {
    /// Whether the branch that runs only if a file is there has surely taken it away.
    pub(super) fn has_removed(&self, absence: Option<Absence<'a>>) -> bool {
        let is_gone = |real| matches!(self.disk.kind(real), Ok(None));
        !self.disk.is_untouched()
            && !self.git.has_unsure_moves()
            && absence.is_some_and(|test| {
                !test.if_true && self.disk.real(test.path, false).is_ok_and(is_gone)
            })
    }

    /// Goes on in the branch where a test has given this answer.
    pub(super) fn assume(&mut self, absence: Option<Absence<'a>>, answer: bool) {
        let Some(Absence { operator, path, .. }) =
            absence.filter(|absence| absence.if_true == answer)
        else {
            return;
        };
        let Ok(real) = self.disk.real(path, false) else { return };
        // A folder fails `-f` and is still there.
        if let (Ok(Some(FileKind::File)), "-e" | "-f" | "-s")
        | (Ok(Some(FileKind::Directory)), "-e" | "-d") = (self.disk.kind(real), operator)
        {
            self.disk.record(real, Change::MovedAway, self.region);
        }
    }

    /// What this answer to a test implies holds from here on, whichever way the test has gone.
    pub(super) fn go_on_assuming(&mut self, absence: Option<Absence<'a>>, answer: bool) {
        if absence.is_some() {
            self.open_region();
            self.assume(absence, answer);
        }
    }
}
