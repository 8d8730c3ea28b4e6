//! Says what each effect would lose for good.
//!
//! Where a path lies settles most of it. Inside the project, git is the authority
//! on what it could bring back, and it is asked once for all paths of a repository.

mod discard;
mod earlier;
mod files;
mod git;
mod history;
mod ignoring;
mod index;
mod summary;
mod survey;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use self::git::{Git, Reply};
use self::ignoring::Ignoring;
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
    ignoring: RefCell<BTreeMap<&'a str, Option<Ignoring<'a>>>>,
    losses: OnceCell<Vec<Vec<Lost<'a>>>>,
}

impl<'s, 'a> Scales<'s, 'a> {
    pub fn new(disk: &'a Disk<'a>, effects: &'s [Effect<'a>]) -> Self {
        Self {
            disk,
            effects,
            git: RefCell::new(Git::new(disk)),
            ignoring: RefCell::default(),
            losses: OnceCell::new(),
        }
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
        let mut answer = self.weigh_path(effect, &mut lost);
        if !matches!(effect.kind, EffectKind::Move | EffectKind::Drop) {
            answer = answer.and_then(|()| self.weigh_arrivals(effect, &mut lost));
        }
        let unanswered = |name| Lost { cause: Cause::Unanswered, path: effect.path, name };
        lost.extend(answer.err().map(unanswered));
        lost
    }

    /// What has been moved to the path is weighed where it lies now.
    fn weigh_arrivals(&self, effect: &Effect<'a>, lost: &mut Vec<Lost<'a>>) -> Reply<'a, ()> {
        if effect.arrivals.is_empty() {
            return Ok(());
        }
        // A move may put a file beyond the reach of a commit or a stash, and so of a reset, but not of `rm`.
        let is_reset = matches!(effect.git, Some(GitAct::Changes { .. }));
        let holds = |saved: &Saved<'a>| {
            let covers =
                saved.scope.is_whole_tree || path::is_within(effect.path, saved.scope.path);
            is_reset && covers && saved.kept != Kept::Everything
        };
        let saved: Vec<_> = effect.saved.iter().copied().filter(holds).collect();
        let saved = &*self.disk.arena.alloc_slice_copy(&saved);
        let kind = if effect.git.is_some() { EffectKind::Delete } else { effect.kind };
        let named = effect.named && effect.git.is_none();
        let moved = Effect { kind, saved, named, git: None, fresh: false, ..*effect };
        (effect.arrivals.iter())
            .try_for_each(|&path| self.weigh_path(&Effect { path, spelled: path, ..moved }, lost))
    }

    fn weigh_path(&self, effect: &Effect<'a>, lost: &mut Vec<Lost<'a>>) -> Reply<'a, ()> {
        let path = effect.path;
        if effect.site.remote {
            use EffectKind::{Delete, Discard, Drop, Empty};
            let removes = matches!(effect.kind, Delete | Discard | Drop | Empty);
            lost.extend(removes.then_some(Lost::at(Cause::Remote, path)));
        } else if !hole::is_known(path) {
            // New content for a file whose name we know in part is an edit, wherever it is.
            let is_edit = effect.kind == EffectKind::Write
                && !path::file_name(path).bytes().all(hole::is_hole);
            let is_harmless = is_edit
                || effect.kind == EffectKind::Move
                || effect.kind == EffectKind::Permissions && !effect.recursive;
            lost.extend((!is_harmless).then_some(Lost::at(Cause::Unknown, path)));
        } else if let Some(cause) = self.catastrophe(effect) {
            lost.push(Lost::at(cause, path));
        } else {
            match (self.disk.place(path), effect.git) {
                (_, Some(&GitAct::Worktree { is_forced })) => {
                    self.weigh_worktree(effect, is_forced, lost)?;
                }
                (Place::Scratch, _) => {}
                (Place::Project, act) => {
                    match act {
                        Some(act) => self.weigh_git(effect, act, lost)?,
                        None => self.weigh_files(effect, lost)?,
                    }
                    self.weigh_unpacked(effect, lost)?;
                }
                _ => self.weigh_outside(effect, lost),
            }
        }
        Ok(())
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
            if self.disk.is_directory_now(path) {
                let Ok(entries) = self.disk.entries(path) else { return false };
                pending.extend(entries.iter().map(|(name, _)| self.disk.child(path, name)));
            }
        }
        true
    }
}
