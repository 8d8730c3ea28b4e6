//! Git: which work and history each subcommand throws away, and what it saves first.
//!
//! This only says what a command aims at. Whether anything is there to lose is
//! for `weigh` to ask the real git.

mod listing;
mod piped;
mod refs;
mod replay;
mod saving;
mod scopes;
mod state;
mod words;
mod work_tree;

pub(in crate::eval) use self::state::GitState;
use crate::analysis::Invocation;
use crate::eval::Evaluator;
use crate::eval::variables::Value;
use crate::hole;

impl<'a> Evaluator<'a> {
    pub(super) fn git(&mut self, invocation: &'a Invocation<'a>) {
        let reading = &invocation.reading;
        let cwd = self.frame.cwd;
        for directory in reading.values("directory") {
            self.frame.cwd = self.directory_at(self.value_of(directory));
        }
        let setting = |option, variable| match self.lookup(variable) {
            Some(Value::Text(value)) if !reading.has(option) => Some(value),
            _ => reading.value(option).map(|word| word.text),
        };
        match (setting("work-tree", "GIT_WORK_TREE"), setting("git-dir", "GIT_DIR")) {
            (Some(tree), folder)
                if folder.is_none_or(|folder| {
                    self.directory_at(folder) == self.disk.child(self.directory_at(tree), ".git")
                }) =>
            {
                self.frame.cwd = self.directory_at(tree);
            }
            (None, None | Some(".git")) => {}
            // The work tree is paired with another repository than its own.
            _ => self.frame.cwd = hole::ANY,
        }
        let name =
            |depth: usize| reading.tables.get(depth).map_or("", |table| &self.rules[table.name]);
        self.git_subcommand((name(1), name(2)), invocation);
        self.frame.cwd = cwd;
    }

    fn git_subcommand(&mut self, verbs: (&str, &str), invocation: &'a Invocation<'a>) {
        let reading = &invocation.reading;
        match verbs {
            ("", _) => return self.git_alias(invocation),
            ("reset", _) => self.git_reset(reading),
            ("checkout", _) => self.git_checkout(reading),
            ("switch", _) => self.git_switch(reading, reading.operands()),
            ("restore", _) => self.git_restore(reading),
            ("clean", _) => self.git_clean(invocation),
            ("rm", _) => self.git_rm(reading),
            ("mv", _) => self.git_mv(reading),
            ("apply", _) => self.apply_diff(reading, reading.operands().first().copied()),
            ("checkout-index" | "read-tree", _) => self.git_plumbing(verbs.0, reading),
            ("worktree", "remove") => self.git_worktree_remove(reading),
            ("submodule", "deinit" | "update") => self.git_submodule(verbs.1, reading),
            ("submodule", "foreach") => self.frame.cwd = hole::ANY,
            ("add", _) => self.git_add(reading),
            ("commit", _) => self.git_commit(reading),
            ("stash", action) => self.git_stash(action, reading),
            ("branch", _) => self.git_branch(reading),
            ("tag", _) => self.git_tag(reading),
            ("update-ref", _) => self.git_update_ref(reading),
            ("push", _) => self.git_push(reading),
            ("merge", _) => self.git_merge(reading),
            ("clone", _) => self.git.has_made_repository = true,
            _ => {}
        }
        if self.run_own_payloads(invocation).is_none() && self.output.is_some() {
            self.git_output(verbs.0, invocation);
        }
    }
}
