//! What git's own destructive commands would take from a work tree.

use super::files::deeper;
use super::git::{Change, Reply};
use super::history::is_plain;
use super::{Cause, Lost, Scales};
use crate::analysis::{Commits, Effect, Exposure, GitAct, Narrowing};
use crate::rules::keywords::EffectKind;
use crate::{glob, path};

impl<'a> Scales<'_, 'a> {
    pub(super) fn weigh_git(
        &self,
        effect: &Effect<'a>,
        act: &GitAct<'a>,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let disk = self.disk;
        // A pathspec that names a nested repository is still the business of the one that git runs in.
        let own = disk.real(effect.site.cwd, true).ok().and_then(|cwd| disk.repository(cwd));
        let own = own.filter(|top| path::is_within(effect.path, top));
        // Outside a repository, git refuses.
        let Some(top) = own.or_else(|| disk.repository(effect.path)) else { return Ok(()) };
        match *act {
            // The repository is one that the command itself makes.
            GitAct::Stash(_) if top != effect.path => Ok(()),
            GitAct::Changes { .. } => self.weigh_changes(effect, act, top, lost),
            GitAct::Clean { .. } => self.weigh_clean(effect, act, top, lost),
            GitAct::Submodules { is_forced } => (self.modules(top, effect.path)?.into_iter())
                .filter(|module| disk.is_work_tree(module))
                .try_for_each(|module| self.weigh_removed(effect, module, is_forced, lost)),
            GitAct::SubmoduleChanges => self.weigh_changed_modules(effect, true, top, lost),
            GitAct::Worktree { is_forced } => self.weigh_worktree(effect, is_forced, lost),
            GitAct::Stash(entry) => self.weigh_stash(top, entry, lost),
            GitAct::Commits(commits) => self.weigh_commits(top, &commits, lost),
            GitAct::Recent => {
                let name = "what this same command commits or stashes";
                lost.push(Lost { cause: Cause::Commits, path: top, name });
                Ok(())
            }
        }
    }

    pub(super) fn weigh_worktree(
        &self,
        effect: &Effect<'a>,
        is_forced: bool,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let disk = self.disk;
        let mut trees = vec![effect.path];
        if !disk.is_work_tree(effect.path) {
            // Git also knows a worktree by the last part of its path.
            let cwd = disk.real(effect.site.cwd, true).ok();
            let Some(top) = cwd.and_then(|cwd| disk.repository(cwd)) else { return Ok(()) };
            let listed = self.git.borrow_mut().ask(top, &["worktree", "list", "--porcelain"])?;
            trees = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).collect();
            trees.retain(|tree| path::file_name(tree) == path::file_name(effect.path));
        }
        // Git does not remove the main one.
        trees
            .retain(|tree| disk.is_work_tree(tree) && disk.store(tree) != disk.child(tree, ".git"));
        for tree in trees {
            self.weigh_removed(effect, tree, is_forced, lost)?;
            if disk.head(tree) == "HEAD" {
                self.weigh_commits(tree, &Commits { tips: &["HEAD"], kept: &[], gone: &[] }, lost)?;
            }
        }
        Ok(())
    }

    /// Without force git refuses to remove a work tree with changes, but it still takes what is ignored.
    fn weigh_removed(
        &self,
        effect: &Effect<'a>,
        tree: &'a str,
        is_forced: bool,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let mut found = Vec::new();
        self.weigh_tree(effect, tree, &mut found)?;
        lost.extend(found.into_iter().filter(|one| is_forced || one.cause != Cause::Uncommitted));
        Ok(())
    }

    fn weigh_changes(
        &self,
        effect: &Effect<'a>,
        act: &GitAct<'a>,
        top: &'a str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let GitAct::Changes { staged, conflicts, submodules, pattern, .. } = *act else {
            return Ok(());
        };
        let mut in_the_way = Vec::new();
        for change in self.status(effect, top, effect.path)? {
            // Restoring only the work tree from a commit leaves staged content in the index.
            let has_content =
                change.has_unstaged_content() || staged && change.has_staged_content();
            if change.state == Change::USURPING {
                self.survey(effect, change, deeper(change.path, effect.path), top, lost)?;
            } else if change.is_untracked() || change.is_ignored() {
                in_the_way.push(change);
            } else if has_content
                && change.state != Change::SKIPPED
                && (conflicts || !change.is_conflict())
                && is_selected(effect, pattern, change.path)
            {
                self.lose_tracked(effect, change, lost);
            }
        }
        if staged {
            self.weigh_added(effect, &in_the_way, top, lost)?;
        }
        self.weigh_overwritten(effect, act, in_the_way, top, lost)?;
        self.weigh_changed_modules(effect, submodules, top, lost)
    }

    /// Once `git add` has staged a new file, it goes with the other changes.
    fn weigh_added(
        &self,
        effect: &Effect<'a>,
        untracked: &[Change<'a>],
        top: &'a str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        for &change in untracked {
            let adds = |how| match how {
                Exposure::Added { is_forced } => is_forced || change.is_untracked(),
                _ => false,
            };
            if effect.exposed.iter().any(|exposed| adds(exposed.how)) {
                let mut found = Vec::new();
                self.survey(effect, change, deeper(change.path, effect.path), top, &mut found)?;
                found.retain(|one| one.cause != Cause::Repository);
                lost.extend(
                    found.into_iter().filter(|one| self.is_exposed(effect, one.path, adds)),
                );
            }
        }
        Ok(())
    }

    /// A file that git does not track is overwritten if the revision has something of that name.
    fn weigh_overwritten(
        &self,
        effect: &Effect<'a>,
        act: &GitAct<'a>,
        mut in_the_way: Vec<Change<'a>>,
        top: &'a str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let GitAct::Changes { staged, source, pattern, .. } = *act else { return Ok(()) };
        let reads_head = (staged || source.is_some()) && self.git.borrow().has_staged_removal(top);
        let branch = || self.disk.head(top).strip_prefix("refs/heads/");
        let source =
            source.filter(|&source| !matches!(source, "HEAD" | "@") && Some(source) != branch());
        let Some(source) = source.or(reads_head.then_some("HEAD")) else { return Ok(()) };
        in_the_way.retain(|change| !self.disk.is_cache(change.path));
        // A whole work tree nearly always holds something untracked, so that question does not wait for the status.
        if in_the_way.is_empty() && effect.path != top || !is_plain(source) {
            return Ok(());
        }
        in_the_way.sort_unstable_by_key(|change| change.path);
        // What the revision has and the index lacks.
        let arguments =
            ["diff-index", "--cached", "--diff-filter=D", "--name-only", "-z", source, "--"];
        // A revision that git does not have yet may be fetched first, and then we cannot know its files.
        let listed = self.git.borrow_mut().ask_ahead(top, &arguments).unwrap_or_default();
        let entry_at = |path| in_the_way.binary_search_by_key(&path, |change| change.path).ok();
        for file in listed.split_terminator('\0').map(|name| self.disk.child(top, name)) {
            if path::is_within(file, effect.path)
                && is_selected(effect, pattern, file)
                && let Some(entry) = path::ancestors(file).find_map(entry_at)
                // A file also gives way to a folder of the revision.
                && let Some(there) = path::ancestors(file).find(|above| self.disk.exists(above))
                && (there == file || !self.disk.is_directory_now(there))
            {
                self.survey(effect, in_the_way[entry], there, top, lost)?;
            }
        }
        Ok(())
    }

    /// Git leaves the changes in a submodule alone unless an option or its config says otherwise.
    fn weigh_changed_modules(
        &self,
        effect: &Effect<'a>,
        is_asked: bool,
        top: &'a str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        const RECURSES: [&str; 4] =
            ["config", "--type=bool", "--default=false", "submodule.recurse"];
        let mut modules = self.modules(top, effect.path)?;
        modules.retain(|module| self.disk.is_work_tree(module));
        if modules.is_empty()
            || !is_asked && self.git.borrow_mut().ask(top, &RECURSES)?.trim_end() != "true"
        {
            return Ok(());
        }
        let act = GitAct::Changes {
            staged: true,
            conflicts: true,
            submodules: true,
            source: None,
            pattern: Narrowing::default(),
        };
        (modules.into_iter())
            .try_for_each(|path| self.weigh_changes(&Effect { path, ..*effect }, &act, path, lost))
    }

    fn weigh_clean(
        &self,
        effect: &Effect<'a>,
        act: &GitAct<'a>,
        top: &'a str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let GitAct::Clean { untracked, ignored, directories, repositories, excluded, pattern } =
            *act
        else {
            return Ok(());
        };
        let inside = |file| path::ancestors(file).take_while(|above| above.len() > top.len());
        let spares = |pattern: &str, file| {
            inside(file).any(|above| {
                glob::matches(pattern.trim_end_matches('/'), path::file_name(above))
                    || path::below(above, top) == Some(pattern.trim_matches('/'))
            })
        };
        // With `-X`, `-e` adds to what is removed.
        let can_spare = untracked && !excluded.iter().any(|pattern| pattern.starts_with('!'));
        let is_removed = |one: &Lost<'a>| {
            is_selected(effect, pattern, one.path)
                && !(can_spare && excluded.iter().any(|pattern| spares(pattern, one.path)))
                && (repositories || !inside(one.path).any(|above| self.disk.is_work_tree(above)))
        };
        let changes = self.status(effect, top, effect.path)?;
        let ignored = ignored || untracked && self.may_ignore_less(effect, top, &changes);
        for change in changes {
            let path = deeper(change.path, effect.path);
            let is_taken = match change {
                _ if change.is_ignored() => ignored,
                _ => change.is_untracked() && (untracked || !excluded.is_empty()),
            };
            // `-X` without `-d` still takes ignored folders in some versions of git.
            let is_reached = || {
                directories
                    || !untracked
                    || path == effect.path
                    || !self.disk.is_directory_now(path)
            };
            if is_taken && is_reached() {
                let mut found = Vec::new();
                self.survey(effect, change, path, top, &mut found)?;
                lost.extend(found.into_iter().filter(is_removed));
            }
        }
        Ok(())
    }

    /// Whether the command may have taken an ignore file away, so that what it covers is merely untracked.
    fn may_ignore_less(&self, effect: &Effect<'a>, top: &str, changes: &[Change<'a>]) -> bool {
        let is_list = |path: &str| path::file_name(path) == ".gitignore";
        let is_stashed = |change: &Change<'a>| {
            is_list(change.path)
                && !change.is_ignored()
                && effect.saved.iter().any(|saved| saved.is_stash)
        };
        let takes_list = |other: &Effect<'a>| match other.kind {
            EffectKind::Delete | EffectKind::Move | EffectKind::Empty | EffectKind::Replace => {
                is_list(other.path)
            }
            _ => false,
        };
        let main_list = self.disk.child(top, ".gitignore");
        changes.iter().any(is_stashed)
            || self.is_exposed(effect, main_list, |how| matches!(how, Exposure::Removed))
            || self.disk.spend(self.effects.len()).is_err()
            || self.effects.iter().any(takes_list)
    }
}

/// Whether the pathspecs cover `file`, or a folder that holds it.
pub(super) fn is_selected(effect: &Effect<'_>, narrowing: Narrowing<'_>, file: &str) -> bool {
    let fits = |pattern| {
        path::ancestors(file)
            .filter_map(|above| path::below(above, effect.path))
            .any(|rest| glob::matches(pattern, rest))
    };
    let spares = |pattern: &&str| path::ancestors(file).any(|above| glob::matches(pattern, above));
    narrowing.only.is_none_or(fits) && !narrowing.except.iter().any(spares)
}
