//! Programs that run several package scripts, or a script or a command in many workspaces.

use serde_json::Value;

use super::selection::{Root, Selection, items};
use super::{STAGES, with_groups};
use crate::analysis::{Invocation, Word};
use crate::eval::Evaluator;
use crate::eval::code::Start;
use crate::options::Reading;
use crate::rules::keywords::Grammar;
use crate::{glob, hole, path};

const TURBO_FILE: &str = "turbo.json";

/// How `concurrently` lets a script be named, and the command that it makes of that.
const SHORTCUTS: [(&str, &str); 5] = [
    ("npm:", "npm run "),
    ("pnpm:", "pnpm run "),
    ("yarn:", "yarn run "),
    ("bun:", "bun run "),
    ("node:", "node --run "),
];

impl<'a> Evaluator<'a> {
    /// `pnpm exec` and its kin: what the table says that it runs, in each selected workspace.
    pub(in super::super) fn package_command(
        &mut self,
        grammar: Grammar,
        invocation: &'a Invocation<'a>,
    ) {
        let reading = invocation.reading;
        let selection = match grammar {
            Grammar::WorkspaceCommand => Some(self.selection(&reading, &[])),
            _ => self.asked_selection(invocation),
        };
        let Some(selection) = selection else { return self.run_payloads_or_print(invocation) };
        // The directory only says where to look for the workspaces.
        let options =
            self.keep(reading.options.iter().copied().filter(|one| one.name != "directory"));
        let inner = &*self
            .arena
            .alloc(Invocation { reading: Reading { options, ..reading }, ..*invocation });
        let call = reading.value("call").map_or("", |code| code.text);
        self.sweep(invocation, &selection, call, &mut |evaluator, folders| {
            evaluator.in_folders(folders, &|evaluator| evaluator.run_payloads_or_print(inner));
        });
    }

    /// Yarn starts itself again in each workspace, with the rest of its words.
    pub(in super::super) fn yarn_workspaces(&mut self, invocation: &'a Invocation<'a>) {
        let reading = &invocation.reading;
        let verb = reading.table().map_or("", |table| &self.rules[table.name]);
        let (named, rest) = match verb {
            "workspace" => reading.operands().split_at(reading.operands().len().min(1)),
            "run" => (&[][..], &reading.positionals[1..]),
            _ => (&[][..], reading.operands()),
        };
        let mut selection = self.selection(reading, named);
        if verb != "run" {
            selection.root = Root::Member;
        }
        let words =
            self.keep([Word::plain(invocation.name)].into_iter().chain(rest.iter().copied()));
        self.sweep(invocation, &selection, "", &mut |evaluator, folders| {
            // Where the workspace is not in sight, a script of the package here is not the one that runs.
            let script = rest.iter().find(|word| word.text != "run").map_or("", |word| word.text);
            if !folders.is_empty() || !evaluator.has_script(script) {
                evaluator.in_folders(folders, &|evaluator| _ = evaluator.invoke(words));
            }
        });
    }

    /// `lerna run`, `turbo` and `nx`, as far as their tasks are package scripts.
    pub(in super::super) fn workspace_scripts(
        &mut self,
        grammar: Grammar,
        invocation: &'a Invocation<'a>,
    ) {
        let reading = &invocation.reading;
        let (operands, arguments) = split_at_dashes(reading);
        let is_nx = grammar == Grammar::Nx;
        self.print(hole::ANY);
        if is_nx && !reading.has("script") {
            return self.nx_target(invocation, operands, arguments);
        }
        // In `nx run-many -t a b -p c d`, an operand goes on either list.
        let has_projects = is_nx && reading.has("workspace");
        let mut selection = self.selection(reading, if has_projects { operands } else { &[] });
        if grammar == Grammar::Turbo && !reading.has("workspace") {
            selection.wanted.push(".");
        }
        // The operand after an option that we do not know may be its value, which is no script at all.
        let is_task = |word: &Word<'_>| hole::is_known(word.text) || !word.may_be_value;
        let lists = reading.values("script").chain(operands.iter().copied().filter(is_task));
        let mut tasks: Vec<_> = lists.flat_map(|list| items(list.text)).collect();
        if grammar == Grammar::Turbo && !reading.has("alone") {
            self.within(reading.value("directory"), |evaluator| {
                evaluator.add_turbo_dependencies(&mut tasks)
            });
        }
        for &task in &tasks {
            match task.split_once('#') {
                // It runs in the packages that the selected ones depend on.
                None if let Some(name) = task.strip_prefix('^') => {
                    if reading.has("workspace") || !tasks.contains(&name) {
                        let all = self.selection(&Reading::default(), &[]);
                        self.run_selected(invocation, &all, &[name], &[]);
                    }
                }
                Some(("//", name)) => {
                    self.run_selected(invocation, &Selection::root(), &[name], arguments)
                }
                Some((package, name)) => {
                    let named = self.selection(&Reading::default(), &[Word::plain(package)]);
                    self.run_selected(invocation, &named, &[name], arguments);
                }
                None => self.run_selected(invocation, &selection, &[task], arguments),
            }
        }
    }

    /// Adds the tasks that `turbo.json` has run before `tasks`.
    fn add_turbo_dependencies(&mut self, tasks: &mut Vec<&'a str>) {
        let directories = self.known_directories();
        let mut folders = directories.iter().flat_map(|directory| path::ancestors(directory));
        let Some(folder) = folders.find(|folder| self.has_file(folder, TURBO_FILE)) else { return };
        let text = self.file_text(self.disk.content(self.disk.child(folder, TURBO_FILE)));
        let file: Value = serde_json::from_str(text).unwrap_or_default();
        let Some(entries) = file["tasks"].as_object().or(file["pipeline"].as_object()) else {
            return;
        };
        let plain = |task: &str| task.rsplit(['#', '^']).next().unwrap_or_default().to_owned();
        let mut next = 0;
        while next < tasks.len() && self.spend_steps(entries.len() / 16 + tasks.len()) {
            let name = plain(tasks[next]);
            let own = entries.iter().filter(|(key, _)| plain(key) == name);
            let needed = own.filter_map(|(_, entry)| entry["dependsOn"].as_array()).flatten();
            for task in needed.filter_map(Value::as_str) {
                if self.spend_steps(tasks.len() / 16) && !tasks.contains(&task) {
                    tasks.push(self.arena.alloc_str(task));
                }
            }
            next += 1;
        }
    }

    /// `nx run PROJECT:TARGET[:CONFIGURATION]` and `nx TARGET PROJECT`.
    fn nx_target(
        &mut self,
        invocation: &Invocation<'a>,
        operands: &[Word<'a>],
        arguments: &'a [Word<'a>],
    ) {
        let reading = &invocation.reading;
        let Some((first, rest)) = operands.split_first() else { return };
        let project = reading.value("workspace").or(rest.first().copied());
        let (project, target) = match (first.text.split_once(':'), project) {
            (_, Some(project)) if reading.tables.len() == 1 && !project.may_be_value => {
                (project, first.text)
            }
            (Some((project, target)), _) => (Word::plain(project), target),
            (None, _) if reading.tables.len() > 1 => {
                (project.unwrap_or(Word::plain(".")), first.text)
            }
            _ => return,
        };
        let plain = target.rsplit_once(':').map_or(target, |(plain, _)| plain);
        let selection = self.selection(&Reading::default(), &[project]);
        self.run_selected(invocation, &selection, &[target, plain], arguments);
    }

    /// Runs the first of `names` that is a script, in each selected workspace.
    fn run_selected(
        &mut self,
        invocation: &Invocation<'a>,
        selection: &Selection<'a>,
        names: &[&'a str],
        arguments: &'a [Word<'a>],
    ) {
        self.sweep(invocation, selection, names[0], &mut |evaluator, folders| {
            for folder in folders {
                _ = names.iter().any(|name| evaluator.run_script(folder, name, STAGES, arguments));
            }
        });
    }

    /// `npm-run-all`, in whose patterns a `*` stops at `:` and a `**` does not.
    pub(in super::super) fn run_all(&mut self, reading: &Reading<'a>) {
        let (tasks, arguments) = split_at_dashes(reading);
        self.print(hole::ANY);
        for task in tasks {
            self.run_matching("npm run ", task.text, arguments, &|pattern, name| {
                let pattern = with_groups(pattern);
                let has_same_depth = pattern.matches(':').count() == name.matches(':').count();
                (has_same_depth || pattern.contains("**") || pattern.contains('|'))
                    && glob::matches(&pattern, name)
            });
        }
    }

    pub(in super::super) fn concurrently(&mut self, invocation: &'a Invocation<'a>) {
        let (reading, disk) = (&invocation.reading, self.disk);
        let (commands, arguments) = if reading.has("placeholders") {
            split_at_dashes(reading)
        } else {
            (reading.operands(), &[][..])
        };
        // `lint:*(!fix)` leaves out the names in which that regex is found.
        let fits = |pattern: &'a str, name: &str| match pattern.split_once("(!") {
            Some((pattern, omitted)) => {
                let omitted = omitted.strip_suffix(')').unwrap_or(omitted);
                glob::matches(pattern, name) && disk.is_match(omitted, name) != Some(true)
            }
            None => glob::matches(pattern, name),
        };
        for command in commands.iter().map(|word| word.text) {
            let script = SHORTCUTS.iter().find_map(|&(short, long)| {
                Some((long, command.strip_prefix(short).or(command.strip_prefix(long))?))
            });
            match script {
                Some((runner, task)) => self.run_matching(runner, task, arguments, &fits),
                None => self.run_filled(&[command], arguments),
            }
        }
        self.run_payloads_or_print(invocation);
    }

    /// Has `runner` run `task`, whose first word may be a pattern for the scripts of the nearest package.
    fn run_matching(
        &mut self,
        runner: &'a str,
        task: &'a str,
        arguments: &'a [Word<'a>],
        fits: &dyn Fn(&'a str, &str) -> bool,
    ) {
        let (pattern, rest) = task.split_at(task.find(' ').unwrap_or(task.len()));
        if !hole::is_known(pattern) || !glob::has_wildcard(&with_groups(pattern)) {
            return self.run_filled(&[runner, task], arguments);
        }
        let mut names = Vec::new();
        for folder in self.nearest_packages() {
            let scripts = &self.manifest(folder).scripts;
            if self.spend_steps(scripts.len() / 16) {
                let fitting = scripts.keys().filter(|name| fits(pattern, name));
                names.extend(
                    fitting.map(|name| &*self.arena.alloc_str(&name.replace('\'', r"'\''"))),
                );
            }
        }
        names.sort_unstable();
        names.dedup();
        for name in names {
            self.run_filled(&[runner, "'", name, "'", rest], arguments);
        }
    }

    /// Runs shell code in which `{1}` and `{@}` stand for `arguments`.
    fn run_filled(&mut self, pieces: &[&'a str], arguments: &'a [Word<'a>]) {
        let mut code = self.concat(pieces);
        if !arguments.is_empty() {
            for placeholder in ["{@", "{*", "{1", "{2", "{3"] {
                code = self.arena.alloc_str(&code.replace(placeholder, &format!("${placeholder}")));
            }
        }
        self.run_code(code, Start::shell(arguments));
    }

    fn has_script(&mut self, name: &str) -> bool {
        self.nearest_packages()
            .into_iter()
            .any(|folder| self.manifest(folder).scripts.contains_key(name))
    }
}

/// The operands before a `--`, and those after it.
fn split_at_dashes<'a>(reading: &Reading<'a>) -> (&'a [Word<'a>], &'a [Word<'a>]) {
    let operands = reading.operands();
    operands.split_at(reading.before_dashes.unwrap_or(usize::MAX).min(operands.len()))
}
