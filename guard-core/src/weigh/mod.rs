//! Says what each effect would lose for good.
//!
//! Where a path lies settles most of it. Inside the project, git is the authority
//! on what it could bring back, and it is asked once for all paths of a repository.

mod files;
mod git;
mod history;
mod index;
mod summary;

use std::cell::{OnceCell, RefCell};

use self::git::Git;
pub use self::summary::summary;
use crate::analysis::{Effect, Extent, GitAct, Kept, Saved};
use crate::disk::Disk;
use crate::rules::keywords::{EffectKind, LossKind, Place};
use crate::world::FileKind;
use crate::{hole, path};

/// Why something counts as lost, in the order that a summary lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    System,
    Home,
    Repository,
    Commits,
    Stash,
    Uncommitted,
    Ignored,
    Unversioned,
    Temporary,
    Outside,
    Remote,
    Unknown,
    /// Git or the file system did not answer.
    Unanswered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lost<'a> {
    pub cause: Cause,
    pub path: &'a str,
    /// What it is, if the path does not say: a stash entry, a commit, an error.
    pub name: &'a str,
}

impl<'a> Lost<'a> {
    fn at(cause: Cause, path: &'a str) -> Self {
        Self { cause, path, name: "" }
    }

    pub fn kind(&self) -> LossKind {
        match self.cause {
            Cause::System => LossKind::System,
            Cause::Home => LossKind::Home,
            Cause::Repository | Cause::Commits | Cause::Stash => LossKind::History,
            Cause::Uncommitted | Cause::Ignored | Cause::Unversioned => LossKind::Work,
            Cause::Temporary | Cause::Outside => LossKind::Outside,
            Cause::Remote => LossKind::Remote,
            Cause::Unknown | Cause::Unanswered => LossKind::Unknown,
        }
    }
}

pub struct Scales<'s, 'a> {
    disk: &'a Disk<'a>,
    effects: &'s [Effect<'a>],
    git: RefCell<Git<'a>>,
    losses: OnceCell<Vec<Vec<Lost<'a>>>>,
}

impl<'s, 'a> Scales<'s, 'a> {
    pub fn new(disk: &'a Disk<'a>, effects: &'s [Effect<'a>]) -> Self {
        Self { disk, effects, git: RefCell::new(Git::new(disk)), losses: OnceCell::new() }
    }

    /// What the effect at `position` would lose.
    pub fn losses(&self, position: usize) -> &[Lost<'a>] {
        let weigh_all = || self.effects.iter().map(|effect| self.weigh(effect)).collect();
        let all: &Vec<_> = self.losses.get_or_init(|| {
            // A rehearsal gathers the questions for git. If it has none, its answers stand.
            self.git.borrow_mut().rehearse();
            let rehearsed = weigh_all();
            let has_questions = self.git.borrow_mut().ask_gathered();
            if has_questions { weigh_all() } else { rehearsed }
        });
        &all[position]
    }

    fn weigh(&self, effect: &Effect<'a>) -> Vec<Lost<'a>> {
        let mut lost = Vec::new();
        if !effect.kind.changes_files()
            || matches!(effect.kind, EffectKind::Create | EffectKind::Append)
        {
            return lost;
        }
        self.weigh_path(effect, &mut lost);
        if !matches!(effect.kind, EffectKind::Move | EffectKind::Drop) {
            let saved = self.disk.arena.alloc_slice_copy(
                &effect
                    .saved
                    .iter()
                    .copied()
                    .filter(|saved| saved.kept != Kept::Everything)
                    .collect::<Vec<_>>(),
            );
            for &path in effect.arrivals {
                let kind = if effect.git.is_some() { EffectKind::Delete } else { effect.kind };
                self.weigh_path(
                    &Effect {
                        kind,
                        path,
                        spelled: path,
                        saved,
                        git: None,
                        fresh: false,
                        ..*effect
                    },
                    &mut lost,
                );
            }
        }
        lost
    }

    fn weigh_path(&self, effect: &Effect<'a>, lost: &mut Vec<Lost<'a>>) {
        let path = effect.path;
        let removes =
            matches!(effect.kind, EffectKind::Delete | EffectKind::Discard | EffectKind::Drop);
        if effect.site.remote {
            lost.extend(
                (removes || effect.kind == EffectKind::Empty)
                    .then_some(Lost::at(Cause::Remote, path)),
            );
            return;
        }
        if !hole::is_known(path) {
            // New content for a file whose name we know in part is an edit, wherever it is.
            let is_edit = effect.kind == EffectKind::Write
                && !path::file_name(path).bytes().all(hole::is_hole);
            let is_harmless = is_edit
                || effect.kind == EffectKind::Move
                || effect.kind == EffectKind::Permissions && !effect.recursive;
            lost.extend((!is_harmless).then_some(Lost::at(Cause::Unknown, path)));
            return;
        }
        if let Some(cause) = self.catastrophe(effect) {
            return lost.push(Lost::at(cause, path));
        }
        match (self.disk.place(path), effect.git) {
            (_, Some(GitAct::Worktree)) => self.weigh_worktree(effect, lost),
            (Place::Scratch, _) => {}
            (Place::Project, Some(act)) => self.weigh_git(effect, act, lost),
            (Place::Project, None) => self.weigh_files(effect, lost),
            _ => self.weigh_outside(effect, lost),
        }
    }

    fn catastrophe(&self, effect: &Effect<'a>) -> Option<Cause> {
        let wipes =
            matches!(effect.kind, EffectKind::Delete | EffectKind::Move | EffectKind::Permissions);
        if !wipes || !effect.recursive || effect.extent == Extent::Some {
            return None;
        }
        let rules = self.disk.rules;
        let home = self.disk.home().filter(|_| !self.disk.is_temporary_directory(effect.path));
        if home == Some(effect.path) {
            Some(Cause::Home)
        } else if rules.fits(rules.paths.system, effect.path) {
            Some(Cause::System)
        } else {
            home.filter(|home| path::is_within(home, effect.path)).map(|_| Cause::Home)
        }
    }

    fn weigh_outside(&self, effect: &Effect<'a>, lost: &mut Vec<Lost<'a>>) {
        let disk = self.disk;
        let is_temporary = disk.is_temporary_directory(effect.path);
        let is_lost = match effect.kind {
            _ if effect.fresh || is_temporary && effect.extent == Extent::Some => false,
            EffectKind::Permissions => effect.recursive,
            EffectKind::Write | EffectKind::Empty | EffectKind::Replace => {
                effect.extent == Extent::Some
                    || effect.extent == Extent::Itself
                        && disk.info(effect.path).map_or(true, |info| {
                            info.is_some_and(|info| info.kind == FileKind::File && info.size > 0)
                        })
            }
            _ => true,
        };
        if is_lost && !(effect.named && effect.git.is_none() && self.is_all_own(effect.path)) {
            lost.push(Lost::at(
                if is_temporary { Cause::Temporary } else { Cause::Outside },
                effect.path,
            ));
        }
    }

    /// Whether the session has made `path` and all that is in it.
    fn is_all_own(&self, path: &'a str) -> bool {
        let mut pending = vec![path];
        while let Some(path) = pending.pop() {
            if !self.disk.world.created_by_session(path) {
                return false;
            }
            if self
                .disk
                .info(path)
                .is_ok_and(|info| info.is_some_and(|info| info.kind == FileKind::Directory))
            {
                let Ok(entries) = self.disk.entries(path) else { return false };
                pending.extend(entries.iter().map(|(name, _)| self.disk.child(path, name)));
            }
        }
        true
    }

    /// Whether an earlier part of the command has put `path` somewhere safe, if that takes at least `needed`.
    fn is_saved(&self, saved: &[Saved<'a>], path: &'a str, needed: Kept) -> bool {
        let disk = self.disk;
        saved.iter().filter(|saved| saved.kept >= needed).any(|saved| {
            if saved.kept == Kept::Everything {
                return path::is_within(path, saved.scope);
            }
            let Ok(scope) = disk.real(saved.scope, saved.is_whole_tree) else { return false };
            // A commit does not reach into the repositories below it.
            let is_same_repository = disk.repository(scope)
                == path::parent(path).and_then(|folder| disk.repository(folder));
            is_same_repository && (saved.is_whole_tree || path::is_within(path, scope))
        })
    }
}
