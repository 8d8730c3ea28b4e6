//! What git's own destructive commands would lose.

use super::git::Reply;
use super::{Cause, Lost, Scales};
use crate::analysis::{Effect, GitAct};
use crate::world::FileKind;
use crate::{glob, hole, path};

impl<'a> Scales<'_, 'a> {
    pub(super) fn weigh_git(
        &self,
        effect: &Effect<'a>,
        act: &GitAct<'a>,
        lost: &mut Vec<Lost<'a>>,
    ) {
        // Outside a repository, git refuses.
        let Some(top) = self.disk.repository(effect.path) else { return };
        let reply = match *act {
            GitAct::Changes { .. } => self.weigh_changes(effect, act, top, lost),
            GitAct::Clean { .. } => {
                self.weigh_clean(effect, act, top, lost);
                Ok(())
            }
            GitAct::Stash(entry) => self.weigh_stash(top, entry, lost),
            GitAct::Commits { tip, kept, gone } => self.weigh_commits(top, tip, kept, gone, lost),
            GitAct::Recent => {
                lost.push(Lost {
                    cause: Cause::Commits,
                    path: top,
                    name: "what this same command commits or stashes",
                });
                Ok(())
            }
            GitAct::Worktree => Ok(()),
        };
        lost.extend(reply.err().map(|name| Lost { cause: Cause::Unanswered, path: top, name }));
    }

    pub(super) fn weigh_worktree(&self, effect: &Effect<'a>, lost: &mut Vec<Lost<'a>>) {
        match self.disk.info(self.disk.child(effect.path, ".git")) {
            Ok(Some(_)) => self.weigh_tree(effect, effect.path, lost),
            // Git also knows a worktree by the last part of its path.
            _ => match self
                .disk
                .project()
                .map(|top| self.git.borrow_mut().ask(top, &["worktree", "list", "--porcelain"]))
            {
                Some(Ok(listed)) => {
                    let trees =
                        listed.lines().filter_map(|line| line.strip_prefix("worktree ")).skip(1);
                    trees
                        .filter(|tree| path::file_name(tree) == path::file_name(effect.path))
                        .for_each(|tree| self.weigh_tree(effect, tree, lost));
                }
                _ => lost.push(Lost::at(Cause::Unknown, effect.path)),
            },
        }
    }

    fn weigh_changes(
        &self,
        effect: &Effect<'a>,
        act: &GitAct<'a>,
        top: &'a str,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let GitAct::Changes { staged, conflicts, source, pattern } = *act else { return Ok(()) };
        let mut in_the_way = Vec::new();
        for change in self.status(top, effect.path, lost) {
            if change.is_untracked() || change.is_ignored() {
                in_the_way.push(change);
            } else if is_selected(effect, pattern, change.path)
                && (conflicts || !change.is_conflict())
                // Restoring only the work tree from a commit leaves staged content in the index.
                && (change.has_unstaged_content() || staged && change.has_staged_content())
            {
                self.lose_tracked(effect, change, lost);
            }
        }
        // A file that git does not track is overwritten if the revision has one of that name.
        let unstaged_from_head =
            (staged || source.is_some()) && self.git.borrow().has_staged_removal(top);
        let Some(source) = source
            .filter(|source| !matches!(*source, "HEAD" | "@"))
            .or(unstaged_from_head.then_some("HEAD"))
        else {
            return Ok(());
        };
        in_the_way.retain(|change| !self.disk.is_cache(change.path));
        if in_the_way.is_empty() || !hole::is_known(source) || source.starts_with('-') {
            return Ok(());
        }
        let mut arguments =
            vec!["--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", source, "--"];
        arguments
            .extend(in_the_way.iter().take(256).filter_map(|change| path::below(change.path, top)));
        // A revision that git does not have yet may be fetched first, and then we cannot know its files.
        let listed = self.git.borrow_mut().ask(top, &arguments).unwrap_or_default();
        for name in listed.split_terminator('\0') {
            let file = self.disk.child(top, name);
            let entry =
                in_the_way.iter().take(256).find(|change| path::is_within(file, change.path));
            if let Some(&entry) = entry.filter(|_| {
                path::is_within(file, effect.path) && is_selected(effect, pattern, file)
            }) {
                self.survey(effect, entry, file, top, lost);
            }
        }
        Ok(())
    }

    fn weigh_clean(
        &self,
        effect: &Effect<'a>,
        act: &GitAct<'a>,
        top: &'a str,
        lost: &mut Vec<Lost<'a>>,
    ) {
        let GitAct::Clean { untracked, ignored, directories, repositories, excluded, pattern } =
            *act
        else {
            return;
        };
        let is_excluded = |file: &str| {
            let spares = |pattern: &&str| {
                path::ancestors(file).take_while(|above| above.len() > top.len()).any(|above| {
                    glob::matches(pattern.trim_end_matches('/'), path::file_name(above))
                        || path::below(above, top) == Some(pattern.trim_matches('/'))
                })
            };
            // With `-X`, `-e` adds to what is removed.
            untracked
                && !excluded.iter().any(|pattern| pattern.starts_with('!'))
                && excluded.iter().any(spares)
        };
        for change in self.status(top, effect.path, lost) {
            let path =
                if change.path.len() > effect.path.len() { change.path } else { effect.path };
            let is_folder = self
                .disk
                .info(path)
                .is_ok_and(|info| info.is_some_and(|info| info.kind == FileKind::Directory));
            let is_removed = if change.is_ignored() {
                ignored
            } else {
                change.is_untracked() && (untracked || !excluded.is_empty())
            };
            // `-X` without `-d` still takes ignored folders in some versions of git.
            if is_removed && (directories || !is_folder || path == effect.path || !untracked) {
                let mut found = Vec::new();
                self.survey(effect, change, path, top, &mut found);
                found.retain(|one| {
                    is_selected(effect, pattern, one.path)
                        && !is_excluded(one.path)
                        && (repositories || one.cause != Cause::Repository)
                });
                lost.append(&mut found);
            }
        }
    }

    fn weigh_stash(
        &self,
        top: &'a str,
        entry: Option<&str>,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let number = entry.and_then(|entry| {
            entry.trim_start_matches("stash@{").trim_end_matches('}').parse::<usize>().ok()
        });
        let listed = self.git.borrow_mut().ask(top, &["stash", "list"])?;
        let dropped = listed
            .lines()
            .enumerate()
            .filter(|(position, _)| number.is_none_or(|number| number == *position));
        lost.extend(dropped.map(|(_, name)| Lost { cause: Cause::Stash, path: top, name }));
        Ok(())
    }

    fn weigh_commits(
        &self,
        top: &'a str,
        tip: Option<&'a str>,
        kept: Option<&str>,
        gone: &[&'a str],
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let mut git = self.git.borrow_mut();
        if tip.is_some_and(|tip| !hole::is_known(tip) || tip.starts_with('-')) {
            return Err("the name of the branch is only known at run time");
        }
        let current = if tip.is_none() {
            git.ask(top, &["branch", "--show-current"])?.trim_end()
        } else {
            ""
        };
        let current = format!("refs/heads/{current}");
        let mut arguments = [
            "log",
            "--ignore-missing",
            "--no-show-signature",
            "--max-count=1000",
            "--format=%h %s",
            tip.unwrap_or("HEAD"),
            "--not",
        ]
        .map(String::from)
        .to_vec();
        arguments.extend(
            kept.filter(|kept| hole::is_known(kept) && !kept.starts_with('-')).map(String::from),
        );
        for (folder, selector) in [
            ("refs/heads/", "--branches"),
            ("refs/tags/", "--tags"),
            ("refs/remotes/", "--remotes"),
        ] {
            let names = gone
                .iter()
                .copied()
                .chain([tip.unwrap_or(&current)])
                .filter_map(|name| name.strip_prefix(folder));
            arguments.extend(
                names
                    .filter(|name| !name.is_empty())
                    .map(|name| format!("--exclude={name}"))
                    .chain([selector.into()]),
            );
        }
        arguments.push("--".into());
        let commits = git.ask(top, &arguments.iter().map(String::as_str).collect::<Vec<_>>())?;
        lost.extend(commits.lines().map(|name| Lost { cause: Cause::Commits, path: top, name }));
        Ok(())
    }
}

/// Whether a pathspec's pattern covers `file`, or a folder that holds it.
fn is_selected(effect: &Effect<'_>, pattern: Option<&str>, file: &str) -> bool {
    let fits = |pattern| {
        path::ancestors(file)
            .filter_map(|above| path::below(above, effect.path))
            .any(|rest| glob::matches(pattern, rest))
    };
    pattern.is_none_or(fits)
}
