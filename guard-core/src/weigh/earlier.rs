//! How earlier parts of the command change what is at stake: what they have saved, and what they have exposed.

use super::discard::is_selected;
use super::git::{Change, Reply};
use super::{Cause, Lost, Scales};
use crate::analysis::{Effect, Exposure, Extent, GitAct, Kept, Narrowing, Saved, Scope};
use crate::path;
use crate::rules::keywords::EffectKind;

impl<'a> Scales<'_, 'a> {
    /// The repository that a git command with this scope has worked in.
    fn repository_of(&self, scope: Scope<'a>) -> Option<(&'a str, &'a str)> {
        let real = self.disk.real(scope.path, scope.is_whole_tree).ok()?;
        let top = self.disk.repository(real)?;
        Some((top, if scope.is_whole_tree { top } else { real }))
    }

    /// `None` if the scope is not known.
    fn covers(&self, scope: Scope<'a>, path: &'a str) -> Option<bool> {
        let (top, real) = self.repository_of(scope)?;
        // A commit does not reach into the repositories below it.
        let holder = path::parent(path).and_then(|folder| self.disk.repository(folder));
        Some(holder == Some(top) && path::is_within(path, real))
    }

    /// Whether `path` has been put somewhere safe, if that takes at least `needed`.
    pub(super) fn is_saved(&self, saved: &[Saved<'a>], path: &'a str, needed: Kept) -> bool {
        saved.iter().filter(|saved| saved.kept >= needed).any(|saved| match saved.kept {
            Kept::Everything => path::is_within(path, saved.scope.path),
            _ => {
                self.covers(saved.scope, path) == Some(true)
                    && (!saved.is_assumed || self.can_stash(saved.scope))
            }
        })
    }

    /// `git stash` refuses before the first commit, and in the middle of a conflict.
    fn can_stash(&self, scope: Scope<'a>) -> bool {
        self.repository_of(scope).is_some_and(|(top, _)| {
            let head = self.disk.head(top);
            (head == "HEAD" || self.disk.has_ref(top, head) != Some(false))
                && self.git.borrow_mut().index(top).is_ok_and(|index| !index.is_unsettled)
        })
    }

    /// Whether `path` may have been exposed in a way that `is_wanted`.
    pub(super) fn is_exposed(
        &self,
        effect: &Effect<'a>,
        path: &'a str,
        is_wanted: impl Fn(Exposure<'a>) -> bool,
    ) -> bool {
        let mut wanted = effect.exposed.iter().filter(|exposed| is_wanted(exposed.how));
        wanted.any(|exposed| self.covers(exposed.scope, path) != Some(false))
    }

    /// The changes at or below `path` as they are now, and as unstaging them would have left them.
    pub(super) fn status(
        &self,
        effect: &Effect<'a>,
        top: &'a str,
        path: &'a str,
    ) -> Reply<'a, Vec<Change<'a>>> {
        let mut changes = self.git.borrow_mut().status(top, path)?;
        let unstaged = |change: &Change<'a>| {
            let is_unstaged = change.has_staged_content()
                && self.is_exposed(effect, change.path, |how| matches!(how, Exposure::Unstaged));
            let is_untracked = is_unstaged && change.state[0] == b'A'
                || (change.has_staged_content() || change.has_unstaged_content())
                    && self
                        .is_exposed(effect, change.path, |how| matches!(how, Exposure::Untracked));
            let state = if is_untracked { Change::UNTRACKED } else { Change::MODIFIED };
            (is_untracked || is_unstaged).then_some(Change { state, ..*change })
        };
        let more: Vec<_> = changes.iter().filter_map(unstaged).collect();
        changes.extend(more);
        Ok(changes)
    }

    /// Work that has been taken out of a stash entry or a commit, and so is only in the work tree by now.
    pub(super) fn weigh_unpacked(
        &self,
        effect: &Effect<'a>,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        use EffectKind::{Delete, Discard, Empty, Replace};
        if !matches!(effect.kind, Delete | Discard | Empty | Replace) {
            return Ok(());
        }
        let (pattern, at_most) = match effect.git {
            Some(&GitAct::Changes { pattern, .. }) => (pattern, Kept::Tracked),
            Some(&GitAct::Clean { untracked: false, .. }) => return Ok(()),
            Some(&GitAct::Clean { pattern, .. }) => (pattern, Kept::Untracked),
            _ => (Narrowing::default(), Kept::Untracked),
        };
        for exposed in effect.exposed {
            let Some((top, _)) = self.repository_of(exposed.scope) else { continue };
            let (names, needed) = match exposed.how {
                Exposure::Popped(entry) => (self.stashed_files(top, entry)?, at_most),
                Exposure::Undone { commits, is_staged } => {
                    let names = self.log(top, commits, &["--format=", "--name-only", "-z"])?;
                    (names, if is_staged { Kept::Staged } else { at_most })
                }
                _ => continue,
            };
            self.disk.spend(names.len() / 64).map_err(|_| "there are too many files to look at")?;
            for file in names.split_terminator('\0').map(|name| self.disk.child(top, name)) {
                let is_tree = effect.recursive || effect.extent != Extent::Itself;
                let is_reached =
                    file == effect.path || is_tree && path::is_within(file, effect.path);
                if is_reached && is_selected(effect, pattern, file) {
                    self.lose(effect, Lost::at(Cause::Uncommitted, file), needed, lost);
                }
            }
        }
        Ok(())
    }
}
