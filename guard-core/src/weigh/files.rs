//! What deleting or overwriting files inside the project would lose.

use super::git::Change;
use super::{Cause, Lost, Scales};
use crate::analysis::{Effect, Extent, Kept};
use crate::disk::{Answer, Disk};
use crate::rules::keywords::{EffectKind, Place};
use crate::world::FileKind;
use crate::{glob, path};

/// A survey of one folder stops at this many lost files, which is enough to ask.
const MAX_LISTED: usize = 10_000;
/// The most of `.gitignore` or `.gitmodules` that is read.
const MAX_GIT_FILE: usize = 256 * 1024;
/// In rebuildable output, a repository is looked for in this many folders.
const MAX_PEEKS: usize = 64;

impl<'a> Scales<'_, 'a> {
    pub(super) fn weigh_files(&self, effect: &Effect<'a>, lost: &mut Vec<Lost<'a>>) {
        let (disk, path) = (self.disk, effect.path);
        let info = match disk.info(path) {
            Ok(None) => return,
            Ok(Some(info)) => info,
            Err(_) => {
                return lost.push(Lost {
                    cause: Cause::Unanswered,
                    path,
                    name: "the file system would not say what is there",
                });
            }
        };
        let is_tree = effect.recursive || effect.extent == Extent::Some;
        let loses_content = match (effect.kind, info.kind) {
            _ if effect.extent == Extent::Contents
                || self.is_saved(effect.saved, path, Kept::Everything) =>
            {
                false
            }
            (EffectKind::Move, _) => {
                path::file_name(path) == ".git" || Some(path) == disk.project()
            }
            (EffectKind::Delete, kind) => {
                kind == FileKind::File || kind == FileKind::Directory && is_tree
            }
            (EffectKind::Empty | EffectKind::Replace, FileKind::Directory) => {
                effect.extent == Extent::Some
            }
            (EffectKind::Write | EffectKind::Empty | EffectKind::Replace, FileKind::File) => {
                info.size > 0
            }
            _ => false,
        };
        if !loses_content {
            return;
        }
        if let Some(store) = path::ancestors(path).find(|above| path::file_name(above) == ".git") {
            // A lock file is what a crashed git leaves behind.
            return lost
                .extend((!path.ends_with(".lock")).then_some(Lost::at(Cause::Repository, store)));
        }
        let mut found = Vec::new();
        if effect.kind != EffectKind::Write {
            self.weigh_tree(effect, path, &mut found);
        } else if self.may_be_ignored(path) {
            // New content is an ordinary edit, unless it is for data that git does not keep.
            self.weigh_tree(effect, path, &mut found);
            found.retain(|one| one.cause != Cause::Uncommitted);
        }
        lost.append(&mut found);
    }

    pub(super) fn weigh_tree(&self, effect: &Effect<'a>, path: &'a str, lost: &mut Vec<Lost<'a>>) {
        let disk = self.disk;
        if let Ok(Some(store)) = disk.info(disk.child(path, ".git"))
            && (store.kind == FileKind::Directory
                || Some(path) == disk.project() && effect.git.is_none())
        {
            lost.push(Lost::at(Cause::Repository, disk.child(path, ".git")));
        }
        let Some(top) = disk.repository(path) else {
            let floor = disk.project().unwrap_or("/");
            return self.survey(effect, Change { path, state: *b"--" }, path, floor, lost);
        };
        for change in self.status(top, path, lost) {
            if change.is_untracked() || change.is_ignored() {
                self.survey(
                    effect,
                    change,
                    if change.path.len() > path.len() { change.path } else { path },
                    top,
                    lost,
                );
            } else if change.has_unstaged_content()
                || change.has_staged_content() && change.state[1] != b'D'
            {
                self.lose_tracked(effect, change, lost);
            }
        }
        // A clean submodule is not in the status, but what it ignores goes with it.
        let modules = disk
            .exists(disk.child(top, ".gitmodules"))
            .then(|| disk.read(disk.child(top, ".gitmodules"), MAX_GIT_FILE).ok())
            .flatten();
        for line in modules.unwrap_or_default().lines() {
            let Some((_, name)) = line.split_once('=').filter(|(key, _)| key.trim() == "path")
            else {
                continue;
            };
            let module = disk.child(top, name.trim());
            if module.len() > path.len()
                && path::is_within(module, path)
                && !name.contains("..")
                && !name.trim().starts_with('.')
                && disk.exists(disk.child(module, ".git"))
            {
                self.weigh_tree(effect, module, lost);
            }
        }
    }

    pub(super) fn status(
        &self,
        top: &'a str,
        path: &'a str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Vec<Change<'a>> {
        self.git.borrow_mut().status(top, path).unwrap_or_else(|name| {
            lost.push(Lost { cause: Cause::Unanswered, path, name });
            Vec::new()
        })
    }

    pub(super) fn lose_tracked(
        &self,
        effect: &Effect<'a>,
        change: Change<'a>,
        lost: &mut Vec<Lost<'a>>,
    ) {
        let needed = if change.has_unstaged_content() { Kept::Tracked } else { Kept::Staged };
        let is_own =
            effect.named && effect.git.is_none() && self.disk.world.created_by_session(change.path);
        if !is_own && !self.is_saved(effect.saved, change.path, needed) {
            lost.push(Lost::at(Cause::Uncommitted, change.path));
        }
    }

    /// Lists what is worth keeping at `path`, which is `entry` or lies in it, and which git holds no copy of.
    pub(super) fn survey(
        &self,
        effect: &Effect<'a>,
        entry: Change<'a>,
        path: &'a str,
        top: &str,
        lost: &mut Vec<Lost<'a>>,
    ) {
        if self.try_survey(effect, entry, path, top, lost).is_err() {
            lost.push(Lost {
                cause: Cause::Unanswered,
                path,
                name: "it could not be listed, or holds too many files",
            });
        }
    }

    fn try_survey(
        &self,
        effect: &Effect<'a>,
        entry: Change<'a>,
        path: &'a str,
        top: &str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Answer<()> {
        let (disk, rules) = (self.disk, self.disk.rules);
        let (cause, needed) = match entry.state {
            [b'?', _] => (Cause::Uncommitted, Kept::Untracked),
            [b'!', _] => (Cause::Ignored, Kept::Ignored),
            _ => (Cause::Unversioned, Kept::Everything),
        };
        let is_output = |path: &str| {
            let name = path::file_name(path);
            cause != Cause::Uncommitted && rules.fits(rules.paths.rebuildable, name)
                || cause == Cause::Ignored && rules.fits(rules.paths.ignored_output, name)
        };
        let is_precious = |path: &str| rules.fits(rules.paths.precious, path::file_name(path));
        let mut above = path::ancestors(path).skip(1).take_while(|above| above.len() > top.len());
        if above.clone().any(|folder| disk.is_cache(folder)) {
            return Ok(());
        }
        // With `build/*` in `.gitignore`, the ignored entries are those inside the folder.
        let outermost =
            if cause == Cause::Ignored { path::parent(entry.path).map_or(0, str::len) } else { 0 };
        let mut pending = vec![(
            path,
            disk.info(path)?.map(|info| info.kind),
            above.any(|folder| folder.len() >= outermost && is_output(folder)),
        )];
        let limit = lost.len() + MAX_LISTED;
        while let Some((path, kind, is_in_output)) = pending.pop().filter(|_| lost.len() < limit) {
            let is_output = is_in_output || is_output(path);
            match kind {
                _ if path::file_name(path) == ".git" => {
                    lost.push(Lost::at(Cause::Repository, path))
                }
                _ if rules.fits(rules.paths.caches, path::file_name(path)) => {}
                Some(FileKind::Directory) if disk.is_cache(path) => {}
                Some(FileKind::Directory) => {
                    let entries = disk
                        .entries(path)?
                        .into_iter()
                        .rev()
                        .map(|(name, kind)| (disk.child(path, name), Some(kind), is_output));
                    if is_output {
                        // Output may be huge, so only its top is looked at.
                        let (folders, files): (Vec<_>, Vec<_>) =
                            entries.partition(|&(path, kind, _)| {
                                kind == Some(FileKind::Directory) && !path.ends_with("/.git")
                            });
                        let stores = folders
                            .iter()
                            .take(MAX_PEEKS)
                            .map(|(folder, ..)| disk.child(folder, ".git"));
                        pending.extend(
                            files.into_iter().chain(
                                stores
                                    .filter(|store| disk.exists(store))
                                    .map(|store| (store, None, true)),
                            ),
                        );
                    } else {
                        pending.extend(entries);
                    }
                }
                Some(FileKind::File) if !is_output || is_precious(path) => {
                    let is_own =
                        effect.named && effect.git.is_none() && disk.world.created_by_session(path);
                    if !is_own && !self.is_saved(effect.saved, path, needed) {
                        lost.push(Lost::at(cause, path));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether it is worth asking git if `path` is ignored: a loose reading of the ignore files, which may only err towards yes.
    fn may_be_ignored(&self, path: &'a str) -> bool {
        let (disk, rules) = (self.disk, self.disk.rules);
        if rules.fits(rules.paths.precious, path::file_name(path)) {
            return true;
        }
        let Some(top) = disk.repository(path) else { return false };
        let names = || path::below(path, top).unwrap_or_default().split('/');
        if names().next().is_some_and(|first| rules.fits(rules.paths.caches, first)) {
            return false;
        }
        let folders = path::ancestors(path).skip(1).take_while(|folder| folder.len() >= top.len());
        let lists = folders
            .map(|folder| disk.child(folder, ".gitignore"))
            .chain([disk.child(top, ".git/info/exclude")]);
        lists.filter(|list| disk.exists(list)).any(|list| {
            ignore_patterns(disk, list).any(|last| names().any(|name| glob::matches(last, name)))
        })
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

/// The last telling component of each pattern in an ignore file.
fn ignore_patterns<'a>(disk: &Disk<'a>, list: &str) -> impl Iterator<Item = &'a str> {
    let text = disk.spend(16).and_then(|()| disk.read(list, MAX_GIT_FILE)).unwrap_or("*");
    let patterns = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
    patterns.map(|pattern| {
        pattern.rsplit('/').find(|part| !matches!(*part, "" | "*" | "**")).unwrap_or("*")
    })
}
