//! What earlier git commands of the same call have saved, exposed or moved.
//!
//! `git stash && git reset --hard` loses nothing, though the work tree is dirty now.

use super::replay::Step;
use crate::analysis::{Exposed, Saved};
use crate::disk::Region;

/// Only the latest saves are remembered; forgetting one can only add a question.
const MAX_SAVES: usize = 32;

#[derive(Clone, Default)]
pub struct GitState<'a> {
    saves: Vec<Save<'a>>,
    /// How many saves there have been.
    noted: usize,
    /// What `git add` has staged, for the next commit or stash to save.
    staged: Vec<Save<'a>>,
    /// The regions that hold what `git mv` has done.
    pub(super) moves: Vec<Region<'a>>,
    pub exposed: &'a [Exposed<'a>],
    pub(super) steps: Vec<Step<'a>>,
    /// The command would have come this far even if the first so many steps had failed.
    pub(super) assumed_steps: usize,
    /// How many entries the command has put on the stash, and how many older ones it has taken off.
    pub(super) own_stashes: usize,
    pub(super) popped_stashes: usize,
    /// While the region holds and the number of effects is this, the newest stash entry is also in the work tree.
    pub(super) applied_stash: Option<(Region<'a>, usize)>,
    /// It has run `git clone` or `git init`.
    pub(super) has_made_repository: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Save<'a> {
    pub saved: Saved<'a>,
    pub region: Region<'a>,
    /// It can fail for reasons that we cannot see, such as a hook or a pathspec that matches nothing.
    pub is_fragile: bool,
}

impl<'a> GitState<'a> {
    pub fn saved(&self) -> impl Iterator<Item = Saved<'a>> {
        self.saves.iter().filter(|save| save.region.get()).map(|save| save.saved)
    }

    /// It changes with each command that is noted here.
    pub fn progress(&self) -> usize {
        self.noted + self.steps.len() + self.moves.len()
    }

    pub fn has_unsure_moves(&self) -> bool {
        !self.moves.is_empty()
    }

    pub(super) fn stage(&mut self, save: Save<'a>) {
        push(&mut self.staged, save);
    }

    pub(super) fn staged(&self) -> impl Iterator<Item = Saved<'a>> {
        self.staged.iter().filter(|save| save.region.get()).map(|save| save.saved)
    }

    pub(super) fn save(&mut self, save: Save<'a>) {
        self.noted += 1;
        push(&mut self.saves, save);
    }

    /// Saves what has been staged, on the terms of `whole`, which saves the index.
    pub(super) fn save_staged(&mut self, whole: Save<'a>) {
        for staged in std::mem::take(&mut self.staged) {
            let Saved { scope, kept, .. } = staged.saved;
            if staged.region.get() {
                self.save(Save { saved: Saved { scope, kept, ..whole.saved }, ..whole });
            }
        }
    }

    /// What follows runs whether or not the commands so far have succeeded.
    pub fn doubt_commits(&mut self) {
        for saves in [&mut self.saves, &mut self.staged] {
            saves.retain(|save| !save.is_fragile);
            saves.iter_mut().for_each(|save| save.saved.is_assumed = save.saved.is_stash);
        }
        self.moves.drain(..).for_each(|region| region.set(false));
        (self.assumed_steps, self.applied_stash) = (self.steps.len(), None);
    }

    pub(super) fn forget_staged(&mut self) {
        self.staged.clear();
    }

    pub(super) fn forget_commits(&mut self) {
        self.saves.retain(|save| save.saved.is_stash);
    }

    /// Saved work is back in the work tree.
    pub(super) fn forget_saves(&mut self) {
        self.saves.clear();
        self.staged.clear();
    }
}

fn push<'a>(saves: &mut Vec<Save<'a>>, save: Save<'a>) {
    if saves.len() == MAX_SAVES {
        saves.remove(0);
    }
    saves.push(save);
}
