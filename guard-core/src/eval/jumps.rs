//! `break`, `continue`, `return` and `exit`.
//!
//! A jump notes the shell's state, and that state is joined with the others where the jump lands.

use super::branches::Ending;
use super::{Evaluator, Exit, Status};
use crate::analysis::Word;
use crate::hole;

/// What a jump can leave.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stretch {
    Round,
    Loop,
    /// A function, or a file that is sourced.
    Function,
    Shell,
}

/// A stretch that is running, with how far things had got when it began.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    stretch: Stretch,
    mark: usize,
    printed: usize,
    captures: usize,
    traps: usize,
}

pub(super) struct Jump<'a> {
    /// A position in `Evaluator::landings`.
    landing: usize,
    ending: Ending<'a>,
}

impl<'a> Evaluator<'a> {
    /// Runs code that a jump may leave early, and says whether one does.
    pub(super) fn leavable<T>(
        &mut self,
        stretch: Stretch,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, bool) {
        let (jumps, regions) = (self.jumps.len(), self.outer_regions.len());
        let exit = std::mem::replace(&mut self.exit, Exit::None);
        let landing = Landing {
            stretch,
            mark: self.variables.trail.len(),
            printed: self.printed(),
            captures: self.captures,
            traps: self.traps.len(),
        };
        self.landings.push(landing);
        let result = work(self);
        self.landings.pop();
        let has_jumps = self.jumps.len() > jumps;
        if has_jumps {
            self.land(landing, jumps, regions);
        }
        self.exit = self.exit.max(exit);
        (result, has_jumps)
    }

    /// Runs a function's body or a sourced file.
    pub(super) fn returnable(&mut self, work: impl FnOnce(&mut Self) -> Status) -> Status {
        match self.leavable(Stretch::Function, work) {
            (status, false) => status,
            (_, true) => Status::Unknown,
        }
    }

    fn land(&mut self, landing: Landing, first_jump: usize, regions: usize) {
        let here = self.landings.len();
        let arrived = self.jumps.extract_if(first_jump.., |jump| jump.landing == here);
        let mut endings: Vec<_> = arrived.map(|jump| jump.ending).collect();
        if endings.is_empty() {
            return;
        }
        if std::mem::replace(&mut self.exit, Exit::None) == Exit::None {
            endings.push(self.ending_at(landing));
        }
        self.unprint(landing.printed);
        // A script's early way out is its author's error path, whose empty output nobody goes on to use.
        if self.site.script.is_some()
            && let Some(output) = endings.iter().map(|one| one.output).rfind(|one| !one.is_empty())
        {
            endings
                .iter_mut()
                .filter(|one| one.output.is_empty())
                .for_each(|one| one.output = output);
        }
        if landing.stretch != Stretch::Shell {
            self.variables.undo(landing.mark);
        }
        self.close_region(regions);
        let frame = self.frame;
        self.merge(&endings);
        if landing.stretch == Stretch::Shell {
            self.frame = frame;
        }
    }

    fn ending_at(&mut self, landing: Landing) -> Ending<'a> {
        let output = match &self.output {
            Some(pieces) if landing.captures == self.captures => {
                self.keep(pieces[landing.printed..].iter().copied())
            }
            _ => &[hole::ANY],
        };
        self.spend_steps(output.len() / 8);
        let output = self.concat(output);
        if landing.stretch == Stretch::Shell {
            return Ending { output, ..self.unchanged() };
        }
        self.settle_directory();
        let ending = self.ending_since(landing.mark);
        self.spend_steps(ending.changes.len() + (self.variables.trail.len() - landing.mark) / 16);
        Ending { output, exit: Exit::None, ..ending }
    }

    fn jump_to(&mut self, landing: usize) {
        let ending = self.ending_at(self.landings[landing]);
        self.jumps.push(Jump { landing, ending });
    }

    /// Whether a jump since `first_jump` skips what follows, while the shell goes on.
    pub(super) fn may_be_skipped(&self, first_jump: usize) -> bool {
        self.jumps[first_jump..]
            .iter()
            .any(|jump| self.landings[jump.landing].stretch != Stretch::Shell)
    }

    fn innermost(&self, stretches: &[Stretch]) -> Option<usize> {
        self.landings.iter().rposition(|landing| stretches.contains(&landing.stretch))
    }

    pub(super) fn exit_shell(&mut self) {
        self.may_exit();
        self.exit = Exit::Shell;
    }

    fn may_exit(&mut self) {
        let shell = self.innermost(&[Stretch::Shell]);
        // A handler that exits does not start itself again.
        let traps = self
            .traps
            .split_off(shell.map_or(0, |at| self.landings[at].traps).min(self.traps.len()));
        let others = self.traps.len();
        traps.iter().for_each(|&trap| _ = self.try_trap(trap));
        self.traps.splice(others..others, traps);
        if let Some(shell) = shell {
            self.jump_to(shell);
        }
    }

    pub(super) fn leave_function(&mut self) {
        match self.innermost(&[Stretch::Function, Stretch::Shell]) {
            Some(at) if self.landings[at].stretch == Stretch::Function => {
                self.jump_to(at);
                self.exit = self.exit.max(Exit::Jump);
            }
            // It ends a function's subshell, and is an error elsewhere.
            _ => self.may_exit(),
        }
    }

    /// `break` leaves a [`Stretch::Loop`], and `continue` a [`Stretch::Round`].
    pub(super) fn leave_loop(&mut self, stretch: Stretch, arguments: &[Word<'a>]) {
        let first = self.innermost(&[Stretch::Function, Stretch::Shell]).map_or(0, |at| at + 1);
        let around: Vec<_> = (first..self.landings.len())
            .filter(|&at| self.landings[at].stretch == stretch)
            .collect();
        match arguments.first().map_or(Ok(1), |count| count.text.parse::<usize>()) {
            _ if around.is_empty() => self.may_exit(),
            Ok(count @ 1..) => {
                self.jump_to(around[around.len().saturating_sub(count)]);
                self.exit = self.exit.max(Exit::Jump);
            }
            _ => around.into_iter().for_each(|at| self.jump_to(at)),
        }
    }
}
