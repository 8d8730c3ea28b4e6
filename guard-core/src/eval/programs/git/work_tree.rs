//! The subcommands that overwrite or remove files of the work tree.

use super::replay::RefChange;
use crate::analysis::{Exposure, Extent, GitAct, Invocation, Narrowing, Word};
use crate::disk::Walk;
use crate::eval::Evaluator;
use crate::eval::effects::Touch;
use crate::hole;
use crate::options::{Given, Reading};
use crate::rules::keywords::{EffectKind, Grammar};

/// With `staged`, the index is overwritten as well as the work tree.
fn changes<'a>(reading: &Reading<'a>, staged: bool, source: Option<&'a str>) -> GitAct<'a> {
    // Taking one side of a conflict, or aborting a merge, is meant to drop the conflict.
    let conflicts = !reading.has("side") && !reading.has("merge");
    GitAct::Changes {
        staged,
        conflicts,
        submodules: reading.has("submodules"),
        source,
        pattern: Narrowing::default(),
    }
}

fn first<'a>(words: &[Word<'a>]) -> Option<&'a str> {
    words.first().map(|word| word.text)
}

impl<'a> Evaluator<'a> {
    pub(super) fn git_reset(&mut self, reading: &Reading<'a>) {
        let operands = reading.operands();
        let target = first(operands).filter(|target| !matches!(*target, "HEAD" | "@"));
        let moved = target.map(|to| RefChange::Set { name: "HEAD", to: Some(to) });
        if reading.has("hard") || reading.has("merge") || reading.has("keep") {
            if target.is_some() {
                self.git.forget_commits();
            }
            if reading.has("keep") {
                self.unstage(reading, &[], Exposure::Unstaged);
            } else {
                self.discard(self.whole_tree(), changes(reading, true, target));
            }
            self.git.forget_staged();
            return self.drop_refs(moved.as_slice());
        }
        let names_revision = reading.before_dashes != Some(0)
            && first(operands).is_some_and(|first| reading.has("soft") || self.is_revision(first));
        let paths = &operands[usize::from(names_revision)..];
        if !reading.has("soft") {
            self.unstage(reading, paths, Exposure::Unstaged);
        }
        if let Some(moved) = moved.filter(|_| names_revision && paths.is_empty()) {
            self.git.forget_commits();
            self.undo_commits(moved, reading.has("soft"));
        }
    }

    fn unstage(&mut self, reading: &Reading<'a>, paths: &[Word<'a>], how: Exposure<'a>) {
        self.git.forget_staged();
        self.expose_paths(reading, paths, how);
    }

    pub(super) fn git_checkout(&mut self, reading: &Reading<'a>) {
        let operands = reading.operands();
        let is_path = |word: &Word<'a>| {
            let real = || self.disk.real(self.directory_at(word.text), false);
            let exists = || {
                real().is_ok_and(|real| {
                    self.disk.exists(real) || matches!(self.disk.kind(real), Ok(Some(_)))
                })
            };
            word.text.contains(['*', '?', '[', hole::CHOICE_START])
                || word.text.starts_with([':', '.'])
                // A branch wins over a file of the same name.
                || !self.site.remote && exists() && !self.is_ref(word.text)
        };
        let creates = ["create", "recreate", "orphan", "detach"].iter().any(|one| reading.has(one));
        let revisions = match (reading.before_dashes, operands) {
            (Some(count), _) => count,
            _ if creates => operands.len(),
            (None, [first, ..]) => usize::from(!reading.has("side") && !is_path(first)),
            (None, []) => 0,
        };
        let (revision, paths) = operands.split_at(revisions);
        let targets = match paths {
            [] if reading.has("patch") => self.whole_tree(),
            [] if !reading.has("pathspec-file") => return self.git_switch(reading, revision),
            _ => self.pathspecs(reading, paths),
        };
        self.discard(targets, changes(reading, !revision.is_empty(), first(revision)));
    }

    pub(super) fn git_switch(&mut self, reading: &Reading<'a>, revision: &[Word<'a>]) {
        if reading.has("force") {
            self.discard(self.whole_tree(), changes(reading, true, first(revision)));
        }
        self.switch_refs(reading, first(revision));
    }

    pub(super) fn git_restore(&mut self, reading: &Reading<'a>) {
        let paths = reading.operands();
        if reading.has("staged") && !reading.has("worktree") {
            return self.unstage(reading, paths, Exposure::Unstaged);
        }
        let targets = match paths {
            [] if reading.has("patch") => self.whole_tree(),
            _ => self.pathspecs(reading, paths),
        };
        let source = reading.value("source").map(|word| word.text);
        self.discard(targets, changes(reading, reading.has("staged"), source));
    }

    pub(super) fn git_clean(&mut self, invocation: &Invocation<'a>) {
        let (reading, paths) = (&invocation.reading, invocation.reading.operands());
        // A reading keeps no count, and it takes a second `-f` to remove a nested repository.
        let forces = invocation.words.iter().map(|word| match word.text.strip_prefix('-') {
            Some(long) if long.starts_with('-') => usize::from(long.starts_with("-f")),
            Some(letters) => letters.matches('f').count(),
            None => 2 * usize::from(!hole::is_known(word.text)),
        });
        // Git refuses without `-f` unless its config says otherwise, which we do not ask.
        let act = GitAct::Clean {
            untracked: !reading.has("only-ignored"),
            ignored: reading.has("ignored") || reading.has("only-ignored"),
            directories: reading.has("directories") || !paths.is_empty(),
            repositories: forces.sum::<usize>() > 1,
            excluded: self.keep(reading.values("exclude").map(|word| word.text)),
            pattern: Narrowing::default(),
        };
        let finds_nothing = |word: &Word<'a>| {
            let found = || self.paths_of(*word, Walk::Always);
            word.written.starts_with(['`', '$'])
                && word.written.ends_with(['`', ')'])
                && found().iter().all(|path| path.extent != Extent::Itself)
        };
        let targets = if paths.iter().all(finds_nothing) {
            self.working_directory()
        } else {
            self.pathspecs(reading, paths)
        };
        // What `git add` has staged is no longer untracked.
        let start = self.analysis.effects.len();
        self.discard(targets, act);
        let saved = self.keep(self.git.staged());
        for effect in self.analysis.effects[start..].iter_mut().filter(|_| !saved.is_empty()) {
            effect.saved = self.arena.alloc_slice_copy(&[effect.saved, saved].concat());
        }
    }

    pub(super) fn git_rm(&mut self, reading: &Reading<'a>) {
        let paths = reading.operands();
        if reading.has("cached") {
            return self.unstage(reading, paths, Exposure::Untracked);
        }
        self.expose_paths(reading, paths, Exposure::Removed);
        if reading.has("force") {
            self.discard(self.pathspecs(reading, paths), changes(reading, true, None));
            self.discard(self.pathspecs(reading, paths), GitAct::Submodules { is_forced: true });
        }
    }

    pub(super) fn git_mv(&mut self, reading: &Reading<'a>) {
        let spares = (!reading.has("force")).then_some(Given { name: "keep", value: None });
        // It refuses a file that git does not track, so the files have left only while it is known to have worked.
        let outer = self.open_region();
        self.transfer(Grammar::Move, &Reading { options: self.keep(spares), ..*reading });
        if reading.has("skip-errors") {
            return self.close_region(outer);
        }
        self.git.moves.push(self.region);
        self.open_region();
    }

    pub(super) fn git_plumbing(&mut self, verb: &str, reading: &Reading<'a>) {
        let operands = reading.operands();
        match verb {
            "checkout-index" if reading.has("force") && !reading.has("elsewhere") => {
                let targets = match reading.has("all") {
                    true => self.working_directory(),
                    false => self.pathspecs(reading, operands),
                };
                self.discard(targets, changes(reading, false, None));
            }
            "read-tree" if reading.has("reset") && reading.has("update") => {
                self.discard(self.whole_tree(), changes(reading, true, first(operands)));
            }
            _ => {}
        }
    }

    pub(super) fn git_worktree_remove(&mut self, reading: &Reading<'a>) {
        let is_forced = reading.has("force");
        let git = Some(&*self.arena.alloc(GitAct::Worktree { is_forced }));
        for &tree in reading.operands() {
            if is_forced || !self.site.remote && hole::is_known(self.directory_at(tree.text)) {
                self.touch(Touch { git, ..Touch::tree(EffectKind::Discard) }, tree);
            }
        }
    }

    pub(super) fn git_submodule(&mut self, action: &str, reading: &Reading<'a>) {
        let is_forced = reading.has("force");
        let act = match action {
            "deinit" if is_forced || !self.site.remote => GitAct::Submodules { is_forced },
            "update" if is_forced => GitAct::SubmoduleChanges,
            _ => return,
        };
        let targets = match reading.operands() {
            [] => self.whole_tree(),
            paths => self.pathspecs(reading, paths),
        };
        self.discard(targets, act);
    }
}
