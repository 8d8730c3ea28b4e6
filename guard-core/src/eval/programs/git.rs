//! Git: which work and history each subcommand throws away, and what it saves first.
//!
//! This only says what a command aims at. Whether anything is there to lose is
//! for `weigh` to ask the real git.

use super::git_history::holds;
use crate::analysis::{Extent, GitAct, Invocation, Kept, Saved, Word};
use crate::choice::Choice;
use crate::disk::{Filter, Member, Search, Walk};
use crate::eval::effects::Touch;
use crate::eval::variables::Value;
use crate::eval::{Evaluator, Status};
use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Grammar};
use crate::{glob, hole, path};

/// A path that a pathspec covers, and the pattern that narrows it.
type Scope<'a> = (Member<'a>, Option<&'a str>);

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
        let operands = reading.operands();
        let changes =
            |staged, source| GitAct::Changes { staged, conflicts: true, source, pattern: None };
        match verbs {
            ("", _) => return self.git_alias(invocation),
            ("reset", _) => self.git_reset(reading),
            ("checkout", _) => self.git_checkout(reading),
            ("switch", _) => self.git_switch(reading, operands),
            ("restore", _) if reading.has("worktree") || !reading.has("staged") => {
                let source = reading.value("source").map(|word| word.text);
                let (staged, conflicts) = (reading.has("staged"), !reading.has("side"));
                self.discard(
                    self.pathspecs(reading, operands),
                    GitAct::Changes { staged, conflicts, source, pattern: None },
                );
            }
            ("clean", _) => self.git_clean(reading),
            ("rm", _) if reading.has("force") && !reading.has("cached") => {
                self.discard(self.pathspecs(reading, operands), changes(true, None))
            }
            ("mv", _) if reading.has("force") => self.transfer(Grammar::Move, reading),
            ("mv", _) => self.transfer(
                Grammar::Move,
                &Reading {
                    options: self.keep([crate::options::Given { name: "keep", value: None }]),
                    ..*reading
                },
            ),
            ("checkout-index", _) if reading.has("force") && !reading.has("elsewhere") => {
                self.discard(
                    if reading.has("all") {
                        self.here_scope()
                    } else {
                        self.pathspecs(reading, operands)
                    },
                    changes(false, None),
                );
            }
            ("read-tree", _) if reading.has("reset") && reading.has("update") => self
                .discard(self.whole_tree(), changes(true, operands.first().map(|word| word.text))),
            ("apply", _)
                if reading.has("reverse") && operands.is_empty() && !reading.has("cached") =>
            {
                self.discard(self.whole_tree(), changes(false, None))
            }
            ("stash", action) => self.git_stash(action, reading),
            ("branch" | "tag" | "update-ref", _) => self.git_refs(verbs.0, reading),
            ("worktree", "remove") | ("submodule", "deinit" | "update") if reading.has("force") => {
                let trees = if operands.is_empty() {
                    self.whole_tree()
                } else {
                    self.pathspecs(reading, operands)
                };
                self.discard(
                    trees,
                    if operands.is_empty() { changes(false, None) } else { GitAct::Worktree },
                );
            }
            ("add", _) if !reading.has("partial") => {
                let kept = if reading.has("update") { Kept::Tracked } else { Kept::Untracked };
                for saved in self.exact_scopes(
                    reading,
                    operands,
                    reading.has("all") || reading.has("update"),
                    kept,
                ) {
                    self.git.stage(saved, self.region);
                }
            }
            ("commit", _) => {
                let kept = if reading.has("all") || !operands.is_empty() {
                    Kept::Tracked
                } else {
                    Kept::Staged
                };
                if !operands.is_empty() || reading.has("partial") {
                    self.git.forget_saves();
                }
                for saved in self.exact_scopes(reading, operands, !reading.has("partial"), kept) {
                    self.git.stage(saved, self.region);
                }
                self.git.commit(self.region);
            }
            _ => {}
        }
        let payloads = reading.table().map_or(&[][..], |table| &self.rules[table.runs]);
        if verbs == ("submodule", "foreach") {
            self.frame.cwd = hole::ANY;
        }
        if self.run_payloads(payloads, invocation).is_none() && self.output.is_some() {
            self.git_output(verbs.0, reading);
        }
    }

    fn git_output(&mut self, verb: &str, reading: &Reading<'a>) {
        let operands = reading.operands();
        match verb {
            "rev-parse" if reading.has("top") => {
                let tops = self.keep(self.whole_tree().into_iter().map(|(top, _)| top.text));
                self.print(self.disk.choices.one_of(tops));
                self.print("\n");
            }
            "rev-parse"
                if operands.iter().all(|word| word.text == "HEAD")
                    && !reading.has("alter")
                    && !operands.is_empty() =>
            {
                self.print(hole::NAME)
            }
            // An old revision of a file: writing it somewhere replaces what is there.
            "show" if operands.iter().any(|word| word.text.contains(':')) => {
                self.print(self.disk.choices.add(Choice::Content(hole::ANY)))
            }
            "ls-files" if !reading.has("alter") => {
                let patterns = self.keep(
                    operands
                        .iter()
                        .map(|word| word.text)
                        .filter(|text| glob::has_wildcard(text))
                        .map(Filter::name),
                );
                let is_named = !patterns.is_empty() && patterns.len() == operands.len();
                let narrowed = if is_named { Filter::Any(patterns) } else { Filter::Fixed(None) };
                let roots = if patterns.is_empty() { operands } else { &[] };
                self.print_found(
                    roots,
                    &[Filter::skipping(".git", self.arena), Filter::Kind("fl"), narrowed],
                    |search: Search<'a>| search,
                );
            }
            _ => self.print(hole::ANY),
        }
    }

    /// A word that is no subcommand may be an alias, from `-c` or from git's config.
    fn git_alias(&mut self, invocation: &'a Invocation<'a>) {
        self.print(hole::ANY);
        let Some(verb) = invocation
            .reading
            .operands()
            .first()
            .filter(|verb| hole::is_known(verb.text) && verb.text.len() < 64)
        else {
            return;
        };
        let key = format!("alias.{}", verb.text);
        let given = invocation
            .reading
            .values("config")
            .rev()
            .find_map(|setting| setting.text.strip_prefix(&*key)?.strip_prefix('='));
        let configured = || {
            let is_asked = !self.site.remote && self.disk.spend(10_000).is_ok();
            let folder = if self.disk.is_directory(self.frame.cwd) { self.frame.cwd } else { "/" };
            let printed = is_asked
                .then(|| self.disk.world.git(folder, &["config", "--get", &key]).ok())
                .flatten()?;
            Some(&*self.arena.alloc_str(printed.trim_end()))
        };
        let Some(alias) = given.or_else(configured) else { return };
        let position = invocation
            .words
            .iter()
            .position(|word| std::ptr::eq(word.text, verb.text))
            .unwrap_or(0);
        let code = alias
            .strip_prefix('!')
            .unwrap_or_else(|| crate::text::concat(&["git ", alias], self.arena));
        if alias.starts_with('!') {
            self.frame.cwd = self.whole_tree().first().map_or(self.frame.cwd, |(top, _)| top.text);
        }
        self.child_shell(|evaluator| {
            evaluator.nested(Status::Unknown, |evaluator| {
                evaluator.run_with_arguments(code, &invocation.words[position + 1..])
            })
        });
    }

    fn git_reset(&mut self, reading: &Reading<'a>) {
        let target = reading
            .operands()
            .first()
            .map(|word| word.text)
            .filter(|target| !matches!(*target, "HEAD" | "@"));
        let moves_tree = reading.has("hard") || reading.has("merge") || reading.has("keep");
        if target.is_some() || !moves_tree {
            self.git.forget_saves();
        }
        if reading.has("hard") || reading.has("merge") {
            self.discard(
                self.whole_tree(),
                GitAct::Changes {
                    staged: true,
                    conflicts: reading.has("hard"),
                    source: target,
                    pattern: None,
                },
            );
        }
        if moves_tree && target.is_some() && !holds(self.git.marked_head) {
            self.drop_commits(self.git.head.map(|branch| self.full_ref("heads", branch)), target);
        }
    }

    fn git_checkout(&mut self, reading: &Reading<'a>) {
        let operands = reading.operands();
        let is_path = |word: &Word<'a>| {
            let exists = || {
                !self.site.remote
                    && self
                        .disk
                        .real(self.directory_at(word.text), false)
                        .is_ok_and(|real| self.disk.exists(real))
            };
            word.text.contains(['*', '?', hole::CHOICE_START])
                || word.text.starts_with([':', '.'])
                || exists()
        };
        let creates = reading.has("create") || reading.has("recreate") || reading.has("detach");
        let revisions = match reading.before_dashes {
            Some(count) => count,
            None if creates => operands.len(),
            None => usize::from(
                operands.first().is_some_and(|first| !is_path(first) && !reading.has("side")),
            ),
        };
        let (revision, paths) = operands.split_at(revisions);
        if paths.is_empty() && !reading.has("pathspec-file") && !reading.has("patch") {
            return self.git_switch(reading, revision);
        }
        let source = revision.first().map(|word| word.text);
        let scopes = if paths.is_empty() && reading.has("patch") {
            self.whole_tree()
        } else {
            self.pathspecs(reading, paths)
        };
        self.discard(
            scopes,
            GitAct::Changes {
                staged: source.is_some(),
                conflicts: !reading.has("side"),
                source,
                pattern: None,
            },
        );
    }

    fn git_switch(&mut self, reading: &Reading<'a>, revision: &[Word<'a>]) {
        let start = revision.first().map(|word| word.text);
        if reading.has("force") {
            self.discard(
                self.whole_tree(),
                GitAct::Changes { staged: true, conflicts: true, source: start, pattern: None },
            );
        }
        if let Some(branch) = reading.value("recreate") {
            self.drop_commits(
                Some(self.full_ref("heads", branch.text)),
                Some(start.unwrap_or("HEAD")),
            );
        }
        let is_new = reading.has("create") && start.is_none();
        self.git.marked_head = is_new.then_some(self.region);
        self.git.head = if is_new {
            self.git.head
        } else {
            start.map(|start| if start == "-" { hole::ANY } else { start }).or(self.git.head)
        };
    }

    fn git_clean(&mut self, reading: &Reading<'a>) {
        let operands = reading.operands();
        // Git refuses without `-f` unless its config says otherwise, which we do not ask.
        let act = GitAct::Clean {
            untracked: !reading.has("only-ignored"),
            ignored: reading.has("ignored") || reading.has("only-ignored"),
            directories: reading.has("directories") || !operands.is_empty(),
            repositories: reading.has("force"),
            excluded: self.keep(reading.values("exclude").map(|word| word.text)),
            pattern: None,
        };
        self.discard(
            if operands.is_empty() { self.here_scope() } else { self.pathspecs(reading, operands) },
            act,
        );
    }

    fn git_stash(&mut self, action: &str, reading: &Reading<'a>) {
        let entry = reading.operands().first().map(|word| word.text);
        match action {
            "" | "push" | "save" if !reading.has("partial") => {
                let kept = [
                    ("all", Kept::Ignored),
                    ("untracked", Kept::Untracked),
                    ("staged", Kept::Staged),
                ];
                let kept = kept
                    .into_iter()
                    .find(|(option, _)| reading.has(option))
                    .map_or(Kept::Tracked, |(_, kept)| kept);
                let paths = if action == "save" { &[] } else { reading.operands() };
                for saved in self.exact_scopes(reading, paths, true, kept) {
                    self.git.stash(saved, self.region);
                }
                self.git.applied_stash = None;
            }
            "pop" | "apply" | "branch" => {
                self.git.forget_saves();
                self.git.applied_stash =
                    (action == "apply" && entry.is_none()).then_some(self.region);
            }
            "drop" if entry.is_none() && holds(self.git.applied_stash.take()) => {}
            "drop" | "clear" if self.git.has_stashed => self.drop_history(GitAct::Recent),
            "drop" => self.drop_history(GitAct::Stash(Some(entry.unwrap_or("0")))),
            "clear" => self.drop_history(GitAct::Stash(None)),
            _ => {}
        }
    }

    fn git_refs(&mut self, verb: &str, reading: &Reading<'a>) {
        let operands = reading.operands();
        let folder = match verb {
            "branch" if reading.has("remotes") => "remotes",
            "branch" => "heads",
            _ => "tags",
        };
        let full = |evaluator: &Self, word: &Word<'a>| {
            if verb == "update-ref" { word.text } else { evaluator.full_ref(folder, word.text) }
        };
        let is_forced = reading.has("force") || verb == "update-ref";
        if reading.has("force-delete") || reading.has("delete") && (is_forced || verb == "tag") {
            for name in operands.iter().take(if verb == "update-ref" { 1 } else { usize::MAX }) {
                let tip = full(self, name);
                self.drop_commits(Some(tip), None);
                self.git.deleted_refs.push(tip);
            }
            return;
        }
        match operands {
            [.., name] if reading.has("force-rename") || reading.has("rename") && is_forced => {
                self.drop_commits(
                    Some(full(self, name)),
                    Some(if operands.len() > 1 { operands[0].text } else { "HEAD" }),
                );
            }
            _ if reading.has("delete") || reading.has("rename") || reading.has("list") => {}
            [name, start @ ..] if is_forced && verb != "tag" => {
                let tip = Some(full(self, name)).filter(|tip| *tip != "HEAD");
                self.drop_commits(tip, Some(start.first().map_or("HEAD", |start| start.text)));
            }
            [_] => self.git.marked_head = Some(self.region),
            _ => {}
        }
    }

    fn full_ref(&self, folder: &str, name: &str) -> &'a str {
        crate::text::concat(&["refs/", folder, "/", name], self.arena)
    }

    fn drop_commits(&mut self, tip: Option<&'a str>, kept: Option<&'a str>) {
        let gone = self.keep(self.git.deleted_refs.iter().rev().take(64).copied());
        self.drop_history(if self.git.has_committed {
            GitAct::Recent
        } else {
            GitAct::Commits { tip, kept, gone }
        });
    }

    fn drop_history(&mut self, act: GitAct<'a>) {
        let touch = Touch { git: Some(self.arena.alloc(act)), ..Touch::new(EffectKind::Drop) };
        self.whole_tree().into_iter().for_each(|(top, _)| self.touch_path(touch, top));
    }

    fn discard(&mut self, scopes: Vec<Scope<'a>>, mut act: GitAct<'a>) {
        for (scope, narrowed) in scopes {
            if let GitAct::Changes { pattern, .. } | GitAct::Clean { pattern, .. } = &mut act {
                *pattern = narrowed;
            }
            self.touch_path(
                Touch { git: Some(self.arena.alloc(act)), ..Touch::tree(EffectKind::Discard) },
                scope,
            );
        }
    }

    fn here_scope(&self) -> Vec<Scope<'a>> {
        self.disk
            .members(self.frame.cwd, Walk::Always)
            .into_iter()
            .map(|here| (Member::found(self.disk.child(here.text, "."), Extent::Itself), None))
            .collect()
    }

    fn whole_tree(&self) -> Vec<Scope<'a>> {
        let top = |here: &'a str| {
            self.disk
                .real(here, true)
                .ok()
                .filter(|_| !self.site.remote)
                .and_then(|real| self.disk.repository(real))
        };
        self.here_scope()
            .into_iter()
            .map(|(here, _)| (Member { text: top(here.text).unwrap_or(here.text), ..here }, None))
            .collect()
    }

    /// In a pathspec `*` crosses folders, and a leading `:` starts magic that may reach the whole tree.
    fn pathspecs(&self, reading: &Reading<'a>, words: &[Word<'a>]) -> Vec<Scope<'a>> {
        if reading.has("pathspec-file") || words.iter().any(|word| word.text.starts_with(':')) {
            return self.whole_tree();
        }
        let mut scopes = Vec::new();
        for member in words
            .iter()
            .flat_map(|&word| self.paths_of(word, Walk::Always))
            .filter(|member| member.extent != Extent::Contents)
        {
            let text = path::normalize(member.text, self.arena);
            let Some(wild) = text.find(['*', '?', '[']).filter(|_| !self.disk.exists(text)) else {
                scopes.push((Member { text, extent: Extent::Itself, ..member }, None));
                continue;
            };
            let slash = text[..wild].rfind('/').unwrap_or(0);
            scopes.push((Member::found(&text[..=slash], Extent::Itself), Some(&text[slash + 1..])));
        }
        scopes
    }

    /// The paths that a saving command is sure to cover: its pathspecs, or else perhaps the whole tree.
    fn exact_scopes(
        &self,
        reading: &Reading<'a>,
        words: &[Word<'a>],
        or_whole_tree: bool,
        kept: Kept,
    ) -> Vec<Saved<'a>> {
        // Most commands that save discard nothing afterwards, so this must not cost them any system call.
        let is_vague = |word: &Word<'_>| word.text.starts_with(':') || !hole::is_known(word.text);
        if self.site.remote
            || reading.has("pathspec-file")
            || !hole::is_known(self.frame.cwd)
            || words.iter().any(is_vague)
        {
            return Vec::new();
        }
        match words {
            [] if or_whole_tree => vec![Saved { scope: self.frame.cwd, is_whole_tree: true, kept }],
            _ => words
                .iter()
                .map(|word| Saved {
                    scope: self.directory_at(word.text),
                    is_whole_tree: false,
                    kept,
                })
                .collect(),
        }
    }
}
