//! `add`, `commit` and `stash`, which put work where git can bring it back.

use super::replay::RefChange;
use super::state::Save;
use crate::analysis::{Exposure, GitAct, Kept, Saved, Scope, Word};
use crate::eval::Evaluator;
use crate::options::Reading;

impl<'a> Evaluator<'a> {
    /// What a command with these pathspecs is sure to cover.
    fn saves(&self, reading: &Reading<'a>, words: &[Word<'a>], kept: Kept) -> Vec<Save<'a>> {
        let scopes = self.scopes(reading, words).filter(|_| !reading.has("partial"));
        let save = |scope| Save {
            saved: Saved::new(scope, kept),
            region: self.region,
            is_fragile: words.len() > 1,
        };
        scopes.into_iter().flatten().map(save).collect()
    }

    pub(super) fn git_add(&mut self, reading: &Reading<'a>) {
        let (paths, updates) = (reading.operands(), reading.has("update"));
        if paths.is_empty() && !updates && !reading.has("all") && !reading.has("pathspec-file") {
            return;
        }
        for save in
            self.saves(reading, paths, if updates { Kept::Tracked } else { Kept::Untracked })
        {
            self.git.stage(save);
        }
        if !updates {
            self.expose_paths(reading, paths, Exposure::Added { is_forced: reading.has("force") });
        }
    }

    pub(super) fn git_commit(&mut self, reading: &Reading<'a>) {
        let paths = reading.operands();
        let kept =
            if reading.has("all") || !paths.is_empty() { Kept::Tracked } else { Kept::Staged };
        // A hook can refuse a commit, so it counts only for what depends on its success.
        for save in self.saves(reading, paths, kept) {
            self.save(Save { is_fragile: true, ..save });
        }
        self.change_refs(&[RefChange::Commit]);
    }

    fn save(&mut self, save: Save<'a>) {
        self.git.save(save);
        if save.saved.scope.is_whole_tree {
            self.git.save_staged(save);
        }
    }

    pub(super) fn git_stash(&mut self, action: &str, reading: &Reading<'a>) {
        let named = reading.operands().get(usize::from(action == "branch"));
        let entry = named.map_or(Some(0), |word| {
            word.text.trim_start_matches("stash@{").trim_end_matches('}').parse::<usize>().ok()
        });
        let effects = self.analysis.effects.len();
        let applied = self.git.applied_stash.take();
        let is_applied = applied.is_some_and(|(region, then)| region.get() && then == effects);
        match action {
            "" | "push" => self.push_stash(reading, reading.operands()),
            "save" => self.push_stash(reading, &[]),
            "apply" => {
                self.git.forget_saves();
                self.git.applied_stash = (entry == Some(0)).then_some((self.region, effects));
            }
            "pop" | "branch" => self.pop_stash(entry),
            "drop" if is_applied && entry == Some(0) => self.pop_stash(entry),
            "drop" | "clear" => {
                let entry = entry.filter(|_| action == "drop" && self.git.popped_stashes == 0);
                let act =
                    if self.git.own_stashes > 0 { GitAct::Recent } else { GitAct::Stash(entry) };
                self.whole_tree().into_iter().for_each(|(top, _)| self.drop_history(top, act));
            }
            _ => {}
        }
    }

    fn push_stash(&mut self, reading: &Reading<'a>, paths: &[Word<'a>]) {
        let kept =
            [("all", Kept::Ignored), ("untracked", Kept::Untracked), ("staged", Kept::Staged)];
        let kept = kept.into_iter().find(|(option, _)| reading.has(option));
        for save in self.saves(reading, paths, kept.map_or(Kept::Tracked, |(_, kept)| kept)) {
            self.save(Save { saved: Saved { is_stash: true, ..save.saved }, ..save });
        }
        self.git.own_stashes += 1;
    }

    /// With nothing to save, `git stash` makes no entry, so a pop after it may still take an older one.
    fn pop_stash(&mut self, entry: Option<usize>) {
        self.git.forget_saves();
        let older = entry.map(|entry| entry.saturating_add(self.git.popped_stashes));
        self.git.popped_stashes += usize::from(self.git.own_stashes == 0);
        self.expose(Scope { path: self.frame.cwd, is_whole_tree: true }, Exposure::Popped(older));
    }
}
