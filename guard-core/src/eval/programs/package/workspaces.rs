//! Finds the workspaces of a monorepo, and visits those that a command selects.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::selection::{Candidate, Selection};
use super::{MANIFEST, with_groups};
use crate::analysis::{Extent, Invocation};
use crate::eval::scripts::MAX_TOTAL_SCRIPT_BYTES;
use crate::eval::{BASE_BYTES, BASE_STEPS, Evaluator};
use crate::{glob, path};

/// How many folders deep a `**` looks for packages.
const MAX_LEVELS: usize = 4;
/// Holding this many packages against a selector costs one step.
const TESTS_PER_STEP: usize = 128;
/// Where packages nearly always are, if no file lists them.
const USUAL_PLACES: [&str; 2] = ["packages/*", "apps/*"];

/// One pass over workspaces, with all the passes that their scripts start.
///
/// Scripts call on each other's packages, and we select more of those than the real tool does.
/// So within a sweep each job is followed once in each folder, which keeps the work linear.
#[derive(Default)]
pub(super) struct Sweep<'a> {
    /// The workspaces of each root.
    members: HashMap<&'a str, &'a [&'a str]>,
    /// The name of the package in each folder.
    names: HashMap<&'a str, &'a str>,
    /// Each folder with a job that has been followed there, or is about to be.
    claimed: HashSet<(&'a str, &'a str)>,
}

impl<'a> Evaluator<'a> {
    /// Hands `work` the selected folders. The job is the invocation's operands and `task`.
    pub(super) fn sweep(
        &mut self,
        invocation: &Invocation<'a>,
        selection: &Selection<'a>,
        task: &'a str,
        work: &mut dyn FnMut(&mut Self, &[&'a str]),
    ) {
        let reading = &invocation.reading;
        let words = reading.positionals.iter().map(|word| word.text);
        let job = self.join(words.chain([invocation.name, task]), "\0");
        let is_outermost = self.packages.sweep.is_none();
        self.within(reading.value("directory"), |evaluator| {
            let mut folders = Vec::new();
            for directory in evaluator.known_directories() {
                evaluator.select(directory, selection, &mut folders);
            }
            let is_none_selected = folders.is_empty();
            let claimed = &mut evaluator.packages.sweep.get_or_insert_default().claimed;
            folders.retain(|folder| claimed.insert((folder, job)));
            if is_none_selected || !folders.is_empty() {
                work(evaluator, &folders);
            }
        });
        self.packages.sweep.take_if(|_| is_outermost);
    }

    /// Runs `work` in each folder. With none it runs here, since there may be workspaces that we cannot see.
    pub(super) fn in_folders(&mut self, folders: &[&'a str], work: &dyn Fn(&mut Self)) {
        let here = [self.frame.cwd];
        for folder in if folders.is_empty() { &here } else { folders } {
            self.subshell(|evaluator| {
                evaluator.frame.cwd = folder;
                work(evaluator);
            });
        }
    }

    /// A spent budget would stop the ordinary build of a large monorepo, so a sweep stops short of that.
    pub(super) fn is_sweep_too_costly(&self) -> bool {
        self.packages.sweep.is_some()
            && (self.steps_left < BASE_STEPS / 4
                || self.bytes_left.get() < BASE_BYTES / 4
                || self.script_bytes_left < MAX_TOTAL_SCRIPT_BYTES / 4)
    }

    fn select(&mut self, directory: &'a str, selection: &Selection<'a>, into: &mut Vec<&'a str>) {
        let Some((root, members)) = self.monorepo(directory) else { return };
        if !self.spend_steps(1 + members.len() * (1 + selection.size()) / TESTS_PER_STEP) {
            return;
        }
        let is_selected = selection.test(directory, self.arena);
        for &folder in members.iter().chain([&root]) {
            let name = if selection.size() > 0 { self.package_name(folder) } else { "" };
            let (is_root, is_alone) = (folder == root, members.is_empty());
            if is_selected(&Candidate { folder, name, is_root, is_alone }) {
                into.push(folder);
            }
        }
    }

    fn package_name(&mut self, folder: &'a str) -> &'a str {
        if let Some(name) = self.packages.sweep.get_or_insert_default().names.get(folder) {
            return name;
        }
        let name = self.arena.alloc_str(self.manifest(folder).name.as_deref().unwrap_or_default());
        self.packages.sweep.get_or_insert_default().names.insert(folder, name);
        name
    }

    /// The root above `directory`, and its workspaces.
    fn monorepo(&mut self, directory: &'a str) -> Option<(&'a str, &'a [&'a str])> {
        let mut listed = None;
        for folder in path::ancestors(directory) {
            if let Some(members) = self.packages.sweep.get_or_insert_default().members.get(folder) {
                return Some((folder, members));
            }
            let patterns = self.workspace_patterns(folder);
            if !patterns.is_empty() {
                listed = Some((folder, patterns));
                break;
            }
        }
        let (root, patterns) =
            listed.or_else(|| Some((self.package_above(directory)?, USUAL_PLACES.into())))?;
        let members = self.find_members(root, &patterns);
        self.packages.sweep.get_or_insert_default().members.insert(root, members);
        Some((root, members))
    }

    /// What the files in `folder` list as workspaces.
    fn workspace_patterns(&mut self, folder: &'a str) -> Vec<&'a str> {
        let mut text_of = |name| {
            let file = self.has_file(folder, name).then(|| self.disk.child(folder, name));
            file.map_or("", |file| self.file_text(self.disk.content(file)))
        };
        let mut patterns = yaml_packages(text_of("pnpm-workspace.yaml"));
        let lerna: Value = serde_json::from_str(text_of("lerna.json")).unwrap_or_default();
        let manifest = self.has_file(folder, MANIFEST).then(|| self.manifest(folder));
        for listed in manifest.iter().map(|manifest| &manifest.workspaces).chain([&lerna]) {
            let all = listed.as_array().or(listed["packages"].as_array()).into_iter().flatten();
            patterns.extend(all.filter_map(Value::as_str).map(|one| &*self.arena.alloc_str(one)));
        }
        patterns
    }

    fn find_members(&mut self, root: &'a str, patterns: &[&'a str]) -> &'a [&'a str] {
        let (disk, arena) = (self.disk, self.arena);
        let (mut pending, mut unwanted, mut members) = (Vec::new(), Vec::new(), Vec::new());
        for pattern in patterns {
            let pattern = with_groups(pattern);
            if let Some(rest) = pattern.strip_prefix('!') {
                unwanted.push(rest.trim_start_matches("./").to_owned());
            } else if let Some((start, _)) = pattern.split_once("**") {
                pending.push((disk.child(&format!("{start}*"), ""), MAX_LEVELS));
            } else {
                pending.push((disk.child(&pattern, ""), 1));
            }
        }
        // The shell's `**` would go through every package's sources and dependencies.
        while let Some((pattern, levels)) = pending.pop() {
            let mut found = Vec::new();
            let listed = disk.glob(root, pattern, false, &mut found);
            if listed.and(disk.spend(found.len() * unwanted.len())).is_err() {
                self.give_up("It has too many workspaces to look through.");
                break;
            }
            for one in found.iter().filter(|one| one.extent == Extent::Itself) {
                let folder = path::normalize(path::join(root, one.text, arena), arena);
                let below = path::below(folder, root).unwrap_or(folder);
                if folder == root || path::file_name(folder) == "node_modules" {
                    continue;
                } else if self.has_file(folder, MANIFEST) {
                    members.extend(
                        (!unwanted.iter().any(|not| glob::matches(not, below))).then_some(folder),
                    );
                } else if levels > 1 && disk.is_directory(folder) {
                    pending.push((
                        disk.child(&glob::escape(one.text).collect::<String>(), "*/"),
                        levels - 1,
                    ));
                }
            }
        }
        members.sort_unstable();
        members.dedup();
        self.keep(members)
    }
}

/// The list under `packages:`, whether it is written in brackets or as lines that start with `-`.
fn yaml_packages(text: &str) -> Vec<&str> {
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default());
    let first = lines.find_map(|line| line.strip_prefix("packages:"));
    let rest = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    let items = first.into_iter().chain(rest).flat_map(super::selection::items);
    items
        .map(|item| {
            item.trim_start().trim_start_matches("- ").trim_matches([' ', '[', ']', ',', '"', '\''])
        })
        .filter(|item| !item.is_empty())
        .collect()
}
