//! Sorts the files that git holds no copy of into output and what is worth keeping.

use super::git::{Change, Reply};
use super::{Cause, Lost, Scales};
use crate::analysis::{Effect, Kept};
use crate::disk::Answer;
use crate::path;
use crate::world::FileKind;

/// A survey of one folder stops at this many lost files, which is enough to ask.
const MAX_LISTED: usize = 10_000;
/// In rebuildable output, a repository is looked for in this many folders.
const MAX_PEEKS: usize = 64;
/// Once this many files are lost, further ones count without a look at their size.
const MAX_SIZED: usize = 16;
const UNLISTED: &str = "it could not be listed, or holds too many files";

struct Visit<'a> {
    path: &'a str,
    kind: FileKind,
    is_in_output: bool,
}

impl<'a> Scales<'_, 'a> {
    /// Lists what is worth keeping at `path`, which is `entry` or lies in it.
    pub(super) fn survey(
        &self,
        effect: &Effect<'a>,
        entry: Change<'a>,
        path: &'a str,
        top: &str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let (disk, rules) = (self.disk, self.disk.rules);
        let (cause, needed) = match entry {
            // `git stash` removes such a folder without saving it.
            Change { state: Change::USURPING, .. } => (Cause::Uncommitted, Kept::Everything),
            _ if entry.is_untracked() => (Cause::Uncommitted, Kept::Untracked),
            _ if entry.is_ignored() => (Cause::Ignored, Kept::Ignored),
            _ => (Cause::Unversioned, Kept::Everything),
        };
        let is_named = |names, path: &str| rules.fits(names, path::file_name(path));
        let is_output = |path: &str| {
            cause != Cause::Uncommitted && is_named(rules.paths.rebuildable, path)
                || cause == Cause::Ignored && is_named(rules.paths.ignored_output, path)
        };
        let mut above = path::ancestors(path).skip(1).take_while(|above| above.len() > top.len());
        let Some(info) = disk.info(path).map_err(|_| UNLISTED)? else { return Ok(()) };
        if above.clone().any(|folder| disk.is_cache(folder)) {
            return Ok(());
        }
        // With `build/*` in `.gitignore`, the ignored entries are those inside the folder.
        let outermost = path::parent(entry.path).filter(|_| entry.is_ignored()).map_or(0, str::len);
        let is_in_output = above.any(|folder| folder.len() >= outermost && is_output(folder));
        let mut pending = vec![Visit { path, kind: info.kind, is_in_output }];
        let limit = lost.len() + MAX_LISTED;
        while let Some(visit) = pending.pop().filter(|_| lost.len() < limit) {
            let Visit { path, kind, is_in_output } = visit;
            let is_output = is_in_output || is_output(path);
            match kind {
                _ if path::file_name(path) == ".git" => {
                    lost.push(Lost::at(Cause::Repository, path))
                }
                _ if is_named(rules.paths.caches, path) => {}
                // It has a line of its own in the status, and is surveyed by that.
                _ if entry.is_untracked() && self.git.borrow().is_listed_as_ignored(top, path) => {}
                FileKind::Directory if disk.is_work_tree(path) => match disk.child(path, ".git") {
                    store if disk.is_directory_now(store) => {
                        lost.push(Lost::at(Cause::Repository, store));
                    }
                    _ => self.weigh_tree(effect, path, lost)?,
                },
                FileKind::Directory if disk.is_cache(path) => {}
                FileKind::Directory => {
                    pending.extend(self.visits(path, is_output).map_err(|_| UNLISTED)?);
                }
                FileKind::File if !is_output || is_named(rules.paths.precious, path) => {
                    let is_empty = || matches!(disk.info(path), Ok(Some(info)) if info.size == 0);
                    if lost.len() >= MAX_SIZED || !is_empty() {
                        self.lose(effect, Lost::at(cause, path), needed, lost);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// What to look at in a folder. Output may be huge, so of its folders only repositories count.
    fn visits(&self, folder: &'a str, is_in_output: bool) -> Answer<Vec<Visit<'a>>> {
        let (disk, mut peeks) = (self.disk, 0..MAX_PEEKS);
        let mut visits = Vec::new();
        for (name, kind) in disk.entries(folder)?.into_iter().rev() {
            let path = disk.child(folder, name);
            let is_plain = !is_in_output || kind != FileKind::Directory || name == ".git";
            if is_plain || peeks.next().is_some() && disk.is_work_tree(path) {
                visits.push(Visit { path, kind, is_in_output });
            }
        }
        Ok(visits)
    }
}
