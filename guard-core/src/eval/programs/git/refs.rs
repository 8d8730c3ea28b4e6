//! The subcommands that make, move and delete branches and tags.

use super::replay::{Left, MAX_STEPS, RefChange, Replay, Step, is_expression};
use crate::analysis::{Commits, Exposure, GitAct, Scope, Word};
use crate::eval::Evaluator;
use crate::options::Reading;
use crate::rules::keywords::Place;
use crate::{hole, text};

impl<'a> Evaluator<'a> {
    pub(super) fn git_branch(&mut self, reading: &Reading<'a>) {
        let operands = reading.operands();
        let folder = if reading.has("remotes") { "refs/remotes/" } else { "refs/heads/" };
        let is_forced = ["force", "force-delete", "force-rename", "force-copy"]
            .iter()
            .any(|option| reading.has(option));
        let copies = reading.has("copy") || reading.has("force-copy");
        let changes = match operands {
            _ if reading.has("delete") || reading.has("force-delete") => {
                self.deletions(folder, operands)
            }
            [from @ .., to] if copies || reading.has("rename") || reading.has("force-rename") => {
                let from = from.first().map_or("HEAD", |from| self.concat(&[folder, from.text]));
                vec![RefChange::Rename { from, to: self.concat(&[folder, to.text]), copies }]
            }
            _ => self.creation(folder, reading),
        };
        if is_forced { self.drop_refs(&changes) } else { self.change_refs(&changes) }
    }

    pub(super) fn git_tag(&mut self, reading: &Reading<'a>) {
        let deletes = reading.has("delete");
        let changes = match deletes {
            true => self.deletions("refs/tags/", reading.operands()),
            false => self.creation("refs/tags/", reading),
        };
        if deletes || reading.has("force") {
            self.drop_refs(&changes)
        } else {
            self.change_refs(&changes)
        }
    }

    pub(super) fn git_update_ref(&mut self, reading: &Reading<'a>) {
        let (name, to) = match reading.operands() {
            _ if reading.has("stdin") => (hole::ANY, None),
            [name, ..] if reading.has("delete") => (name.text, None),
            [name, to, ..] => (name.text, Some(to.text)),
            _ => return,
        };
        if name == "refs/stash" {
            let tops = self.whole_tree();
            return tops
                .into_iter()
                .for_each(|(top, _)| self.drop_history(top, GitAct::Stash(None)));
        }
        self.drop_refs(&[RefChange::Set { name, to }]);
    }

    /// What has been pushed is reached from the remote, for which a ref of our own stands.
    pub(super) fn git_push(&mut self, reading: &Reading<'a>) {
        let [remote, refspecs @ ..] = reading.operands() else { return };
        let pushed = refspecs.iter().filter(|_| !reading.has("delete") && remote.text != ".");
        for refspec in pushed.map(|word| word.text.trim_start_matches('+')) {
            let source = refspec
                .split(':')
                .next()
                .filter(|source| !source.is_empty() && hole::is_known(source));
            if source.is_some() {
                let name = self.concat(&["refs/pushed/", refspec]);
                self.change_refs(&[RefChange::Set { name, to: source }]);
            }
        }
    }

    pub(super) fn git_merge(&mut self, reading: &Reading<'a>) {
        if let ([merged], false) = (reading.operands(), reading.has("unfinished")) {
            self.change_refs(&[RefChange::Merge(merged.text)]);
        }
    }

    /// What `checkout` and `switch` do to the refs. Leaving a detached `HEAD` leaves its commits behind.
    pub(super) fn switch_refs(&mut self, reading: &Reading<'a>, start: Option<&'a str>) {
        let start = start.map(|start| if start == "-" { hole::ANY } else { start });
        let tracked =
            start.filter(|_| reading.has("track")).and_then(|start| start.split_once('/'));
        let named = |option| reading.value(option).map(|word| word.text);
        let at = start.unwrap_or("HEAD");
        let checkout = |name| RefChange::Checkout { name, detaches: reading.has("detach") };
        if let Some(branch) = named("recreate") {
            let name = self.concat(&["refs/heads/", branch]);
            return self.drop_refs(&[RefChange::Set { name, to: Some(at) }, checkout(branch)]);
        }
        let change = match (named("create").or(tracked.map(|(_, name)| name)), named("orphan")) {
            (Some(branch), _) => {
                let name = self.concat(&["refs/heads/", branch]);
                RefChange::Create { name, at, checks_out: true }
            }
            (_, Some(branch)) => checkout(branch),
            _ => checkout(at),
        };
        let has_switched =
            self.git.steps.iter().any(|step| matches!(step.change, RefChange::Checkout { .. }));
        let may_be_detached = (start.is_some() || reading.has("orphan"))
            && self.git.steps.len() < MAX_STEPS
            && self.top_of(self.frame.cwd).is_some_and(|top| {
                (has_switched || self.disk.head(top) == "HEAD")
                    && self.disk.place(top) == Place::Project
            });
        if may_be_detached { self.drop_refs(&[change]) } else { self.change_refs(&[change]) }
    }

    fn deletions(&self, folder: &str, names: &[Word<'a>]) -> Vec<RefChange<'a>> {
        let full = |name: &Word<'a>| text::concat(&[folder, name.text], self.arena);
        names.iter().map(|name| RefChange::Set { name: full(name), to: None }).collect()
    }

    fn creation(&mut self, folder: &'a str, reading: &Reading<'a>) -> Vec<RefChange<'a>> {
        let ([name, start @ ..], false) =
            (reading.operands(), reading.has("list") || reading.has("upstream"))
        else {
            return Vec::new();
        };
        let (name, at) =
            (self.concat(&[folder, name.text]), start.first().map_or("HEAD", |at| at.text));
        vec![match reading.has("force") {
            true => RefChange::Set { name, to: Some(at) },
            false => RefChange::Create { name, at, checks_out: false },
        }]
    }

    /// Whether a branch or a tag has this short name now.
    pub(super) fn is_ref(&self, name: &str) -> bool {
        let has = |top, folder| self.disk.has_ref(top, &[folder, name].concat()) == Some(true);
        self.top_of(self.frame.cwd).is_some_and(|top| {
            ["refs/heads/", "refs/tags/", "refs/remotes/"].iter().any(|folder| has(top, *folder))
        })
    }

    pub(super) fn is_revision(&self, word: &str) -> bool {
        is_expression(word) || !word.starts_with('.') && self.is_ref(word)
    }

    /// Notes changes that git makes only if they lose nothing.
    pub(super) fn change_refs(&mut self, changes: &[RefChange<'a>]) {
        self.note_refs(changes, false);
    }

    fn note_refs(&mut self, changes: &[RefChange<'a>], is_forced: bool) {
        let (cwd, region) = (self.frame.cwd, self.region);
        if !self.site.remote {
            let steps = changes.iter().map(|&change| Step { change, cwd, region, is_forced });
            let room = (MAX_STEPS + 1).saturating_sub(self.git.steps.len());
            self.git.steps.extend(steps.take(room));
        }
    }

    /// What `changes` would leave unreached in the repository at `top`.
    fn left_by(&self, changes: &[RefChange<'a>], top: &'a str) -> Left<'a> {
        let (disk, steps) = (self.disk, &self.git.steps);
        let is_followed =
            steps.len() <= MAX_STEPS && disk.spend(steps.len() + changes.len()).is_ok();
        if self.site.remote || !hole::is_known(top) || !is_followed {
            return Left::Commits(Commits { tips: &[hole::ANY], kept: &[], gone: &[] });
        } else if !disk.is_work_tree(top) {
            return Left::Nothing;
        }
        let mut replay = Replay::new(disk, top);
        for (number, step) in steps.iter().enumerate() {
            let is_known = hole::is_known(step.cwd);
            if !is_known || self.top_of(step.cwd) == Some(top) {
                let has_run = is_known && step.region.get();
                replay.follow(step, has_run, number >= self.git.assumed_steps);
            }
        }
        replay.finish(changes)
    }

    /// Makes changes that can leave commits behind.
    pub(super) fn drop_refs(&mut self, changes: &[RefChange<'a>]) {
        if changes.is_empty() {
            return;
        }
        for (top, _) in self.whole_tree() {
            match self.left_by(changes, top.text) {
                Left::Nothing => {}
                Left::Recent => self.drop_history(top, GitAct::Recent),
                Left::Commits(commits) => self.drop_history(top, GitAct::Commits(commits)),
            }
        }
        self.note_refs(changes, true);
    }

    /// Moves the branch and keeps the files, so that what its commits held is uncommitted work.
    pub(super) fn undo_commits(&mut self, moved: RefChange<'a>, is_staged: bool) {
        for (top, _) in self.whole_tree() {
            if let Left::Commits(commits) = self.left_by(&[moved], top.text) {
                let how = Exposure::Undone { commits: self.arena.alloc(commits), is_staged };
                self.expose(Scope { path: top.text, is_whole_tree: true }, how);
            }
        }
        self.note_refs(&[moved], true);
    }
}
