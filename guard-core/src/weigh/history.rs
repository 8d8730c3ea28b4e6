//! Which commits and stash entries nothing would reach any more.

use super::git::Reply;
use super::{Cause, Lost, Scales};
use crate::analysis::Commits;
use crate::hole;

const REF_FOLDERS: [(&str, &str); 3] =
    [("refs/heads/", "--branches"), ("refs/tags/", "--tags"), ("refs/remotes/", "--remotes")];

/// What `git stash list` would start a second process for.
const STASH_LIST: [&str; 7] = [
    "log",
    "--walk-reflogs",
    "--ignore-missing",
    "--no-show-signature",
    "--format=%gd: %gs",
    "refs/stash",
    "--",
];

/// Whether git can be asked about a revision.
pub(super) fn is_plain(revision: &str) -> bool {
    hole::is_known(revision) && !revision.starts_with(['-', '^']) && !revision.contains('\0')
}

impl<'a> Scales<'_, 'a> {
    pub(super) fn weigh_stash(
        &self,
        top: &'a str,
        entry: Option<usize>,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        if self.disk.has_ref(top, "refs/stash") == Some(false) {
            return Ok(());
        }
        let listed = self.git.borrow_mut().ask_ahead(top, &STASH_LIST)?.lines().enumerate();
        let dropped = listed.filter(|(position, _)| entry.is_none_or(|entry| entry == *position));
        lost.extend(dropped.map(|(_, name)| Lost { cause: Cause::Stash, path: top, name }));
        Ok(())
    }

    /// The names of the files in a stash entry, each ended by a NUL.
    pub(super) fn stashed_files(&self, top: &'a str, entry: Option<usize>) -> Reply<'a, &'a str> {
        if self.disk.has_ref(top, "refs/stash") == Some(false) {
            return Ok("");
        }
        let entry = entry.ok_or("the stash entry is only known at run time")?.to_string();
        let arguments =
            ["stash", "show", "--include-untracked", "--name-only", "--no-renames", "-z", &entry];
        self.git.borrow_mut().ask(top, &arguments)
    }

    pub(super) fn weigh_commits(
        &self,
        top: &'a str,
        commits: &Commits<'a>,
        lost: &mut Vec<Lost<'a>>,
    ) -> Reply<'a, ()> {
        let listed = self.log(top, commits, &["--format=%h %s"])?;
        lost.extend(listed.lines().map(|name| Lost { cause: Cause::Commits, path: top, name }));
        Ok(())
    }

    pub(super) fn log(
        &self,
        top: &'a str,
        commits: &Commits<'a>,
        format: &[&str],
    ) -> Reply<'a, &'a str> {
        if !commits.tips.iter().all(|tip| is_plain(tip)) {
            return Err("which commits it drops is only known at run time");
        }
        let mut arguments = vec!["log", "--ignore-missing", "--no-show-signature", "--no-renames"];
        arguments.push("--max-count=1000");
        arguments.extend(format.iter().chain(commits.tips).chain(&["--not"]));
        arguments.extend(commits.kept.iter().filter(|kept| is_plain(kept)));
        for (folder, selector) in REF_FOLDERS {
            let names = commits.gone.iter().filter_map(|name| name.strip_prefix(folder));
            let exclude = |name| crate::text::concat(&["--exclude=", name], self.disk.arena);
            arguments.extend(names.map(exclude).chain([selector]));
        }
        arguments.push("--");
        self.git.borrow_mut().ask_ahead(top, &arguments)
    }
}
