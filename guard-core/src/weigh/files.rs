//! What deleting or overwriting files inside the project would lose.

use super::git::{Change, Reply};
use super::{Cause, Lost, Scales};
use crate::analysis::{Effect, Extent, Kept};
use crate::path;
use crate::rules::keywords::{EffectKind, Place};
use crate::world::FileKind;

impl<'a> Scales<'_, 'a> {
    pub(super) fn weigh_files(
        &self,
        effect: &Effect<'a>,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let (disk, path) = (self.disk, effect.path);
        let info = disk.info(path).map_err(|_| "the file system would not say what is there")?;
        let Some(info) = info else { return Ok(()) };
        let is_gone = self.is_saved(effect.saved, path, Kept::Everything);
        let loses_content = match (effect.kind, info.kind) {
            _ if effect.extent == Extent::Contents || is_gone => false,
            (EffectKind::Move, _) => {
                path::file_name(path) == ".git" || Some(path) == disk.project()
            }
            (EffectKind::Delete, FileKind::Directory) => {
                effect.recursive || effect.extent == Extent::Some
            }
            (EffectKind::Empty | EffectKind::Replace, FileKind::Directory) => {
                effect.extent == Extent::Some
            }
            (
                EffectKind::Delete | EffectKind::Write | EffectKind::Empty | EffectKind::Replace,
                FileKind::File,
            ) => info.size > 0,
            _ => false,
        };
        if !loses_content {
            return Ok(());
        }
        if let Some(store) = path::ancestors(path).find(|above| path::file_name(above) == ".git") {
            // A lock file is what a crashed git leaves behind.
            lost.extend((!path.ends_with(".lock")).then_some(Lost::at(Cause::Repository, store)));
        } else if effect.kind != EffectKind::Write {
            self.weigh_tree(effect, path, lost)?;
        } else if self.may_be_ignored_data(path) {
            // New content is an ordinary edit, unless it is for data that git does not keep.
            let mut found = Vec::new();
            self.weigh_tree(effect, path, &mut found)?;
            lost.extend(found.into_iter().filter(|one| one.cause != Cause::Uncommitted));
        }
        Ok(())
    }

    /// What goes if `path` and all below it does.
    pub(super) fn weigh_tree(
        &self,
        effect: &Effect<'a>,
        path: &'a str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let disk = self.disk;
        let store = disk.child(path, ".git");
        // The history of a submodule or a linked worktree is kept elsewhere.
        let is_project = Some(path) == disk.project() && effect.git.is_none();
        if disk.is_directory_now(store) || is_project && disk.exists(store) {
            lost.push(Lost::at(Cause::Repository, store));
        }
        let Some(top) = disk.repository(path) else {
            let entry = Change { path, state: Change::UNVERSIONED };
            return self.survey(effect, entry, path, disk.project().unwrap_or("/"), lost);
        };
        if self.is_untracked_cache(top, path)? {
            return Ok(());
        }
        for change in self.status(effect, top, path)? {
            if change.is_untracked() || change.is_ignored() {
                self.survey(effect, change, deeper(change.path, path), top, lost)?;
            } else if change.has_unstaged_content()
                || change.has_staged_content() && change.state[1] != b'D'
            {
                self.lose_tracked(effect, change, lost);
            }
        }
        for module in self.modules(top, path)? {
            if disk.exists(disk.child(module, ".git")) {
                self.weigh_tree(effect, module, lost)?;
            } else {
                let entry = Change { path: module, state: Change::UNVERSIONED };
                self.survey(effect, entry, module, top, lost)?;
            }
        }
        Ok(())
    }

    /// Whether a path is a cache or in one, and so needs no word from git.
    fn is_untracked_cache(&self, top: &'a str, path: &'a str) -> Reply<'a, bool> {
        let mut inside = path::ancestors(path).take_while(|above| above.len() > top.len());
        Ok(inside.any(|above| self.disk.is_cache(above))
            && !self.git.borrow_mut().index(top)?.tracks(path::below(path, top).unwrap_or(path)))
    }

    /// The submodules of `top` at or below `path`.
    pub(super) fn modules(&self, top: &'a str, path: &str) -> Reply<'a, Vec<&'a str>> {
        let index = self.git.borrow_mut().index(top)?;
        self.disk.spend(index.modules.len()).map_err(|_| "there are too many submodules")?;
        let modules = index.modules.iter().map(|name| self.disk.child(top, name));
        Ok(modules.filter(|&module| module != top && path::is_within(module, path)).collect())
    }

    pub(super) fn lose_tracked(
        &self,
        effect: &Effect<'a>,
        change: Change<'a>,
        lost: &mut Vec<Lost<'a>>,
    ) {
        let needed = match change {
            _ if change.is_hidden() => Kept::Everything,
            _ if change.has_unstaged_content() => Kept::Tracked,
            _ => Kept::Staged,
        };
        self.lose(effect, Lost::at(Cause::Uncommitted, change.path), needed, lost);
    }

    /// Counts a file as lost, unless it is the session's own or has been saved.
    pub(super) fn lose(
        &self,
        effect: &Effect<'a>,
        file: Lost<'a>,
        needed: Kept,
        lost: &mut Vec<Lost<'a>>,
    ) {
        let is_own =
            effect.named && effect.git.is_none() && self.disk.world.created_by_session(file.path);
        if !is_own && !self.is_saved(effect.saved, file.path, needed) {
            lost.push(file);
        }
    }

    /// Whether a script is the project's own or an installed one, as opposed to something just written.
    pub fn is_established(&self, script: &'a str) -> bool {
        let Ok(real) = self.disk.real(script, true) else { return false };
        if self.disk.world.created_by_session(real) {
            return false;
        }
        match (self.disk.place(real), self.disk.repository(real)) {
            (Place::Outside, _) => true,
            (Place::Project, Some(top)) => self
                .git
                .borrow_mut()
                .status(top, real)
                .is_ok_and(|changes| changes.iter().all(Change::is_ignored)),
            _ => false,
        }
    }
}

/// Of two paths that lie one within the other, the inner.
pub(super) fn deeper<'a>(one: &'a str, other: &'a str) -> &'a str {
    if one.len() > other.len() { one } else { other }
}
