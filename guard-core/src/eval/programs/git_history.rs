//! What earlier git commands of the same call have saved, or moved.
//!
//! `git stash && git reset --hard` loses nothing, though the work tree is dirty now.

use std::cell::Cell;

use crate::analysis::Saved;
use crate::disk::Region;

/// Only the latest saves are remembered; forgetting one can only add a question.
const MAX_SAVES: usize = 32;

#[derive(Default)]
pub struct GitState<'a> {
    saves: Vec<Save<'a>>,
    /// What `git add` has staged, for the next commit to save.
    staged: Vec<Save<'a>>,
    pub has_committed: bool,
    pub has_stashed: bool,
    /// While this holds, the newest stash entry is also in the work tree.
    pub applied_stash: Option<Region<'a>>,
    /// While this holds, a new ref reaches what `HEAD` does.
    pub marked_head: Option<Region<'a>>,
    /// The branch that has been checked out.
    pub head: Option<&'a str>,
    pub deleted_refs: Vec<&'a str>,
}

struct Save<'a> {
    saved: Saved<'a>,
    region: Region<'a>,
    is_commit: bool,
}

impl<'a> GitState<'a> {
    pub fn saved(&self) -> impl Iterator<Item = Saved<'a>> {
        self.saves.iter().filter(|save| save.region.get()).map(|save| save.saved)
    }

    pub fn stage(&mut self, saved: Saved<'a>, region: Region<'a>) {
        push(&mut self.staged, Save { saved, region, is_commit: true });
    }

    pub fn stash(&mut self, saved: Saved<'a>, region: Region<'a>) {
        self.has_stashed = true;
        push(&mut self.saves, Save { saved, region, is_commit: false });
    }

    pub fn commit(&mut self, region: Region<'a>) {
        (self.has_committed, self.marked_head) = (true, None);
        for save in std::mem::take(&mut self.staged).into_iter().filter(|save| save.region.get()) {
            push(&mut self.saves, Save { region, ..save });
        }
    }

    /// A hook can refuse a commit, so it counts only for what depends on its success.
    pub fn doubt_commits(&mut self) {
        self.saves.retain(|save| !save.is_commit);
    }

    /// Saved work is back in the work tree, or its commit is undone.
    pub fn forget_saves(&mut self) {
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

pub fn holds(region: Option<Region<'_>>) -> bool {
    region.is_some_and(Cell::get)
}
