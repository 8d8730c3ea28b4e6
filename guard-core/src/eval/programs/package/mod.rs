//! `npm run` and its kin: the scripts of the nearest `package.json`.

mod runners;
mod selection;
mod workspaces;

use std::borrow::Cow;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use foldhash::HashMap;

use self::workspaces::Sweep;
use crate::analysis::{Invocation, Word};
use crate::choice::Choice;
use crate::disk::Walk;
use crate::eval::Evaluator;
use crate::options::Reading;
use crate::rules::keywords::Signal;
use crate::{hole, path};

const MANIFEST: &str = "package.json";
/// What goes before a script's name to name each script that runs with it.
const STAGES: &[&str] = &["pre", "", "post"];

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Manifest<'a> {
    name: Option<String>,
    #[serde(borrow)]
    scripts: HashMap<Cow<'a, str>, serde_json::Value>,
    workspaces: serde_json::Value,
}

#[derive(Default)]
pub(in crate::eval) struct Packages<'a> {
    /// Those on disk, by path. Hundreds of them would soon spend the budget if each command read them again.
    manifests: HashMap<&'a str, Rc<Manifest<'a>>>,
    sweep: Option<Sweep<'a>>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn package_script(&mut self, invocation: &'a Invocation<'a>) {
        let reading = &invocation.reading;
        let is_bare = reading.tables.len() == 1;
        let verb = reading.table().map_or("", |table| &self.rules[table.name]);
        let operands = reading.operands();
        let operands = &operands[operands
            .iter()
            .take_while(|word| word.may_be_value)
            .count()
            .min(operands.len().saturating_sub(1))..];
        let (names, arguments): (Vec<_>, _) = match reading.operands().split_first() {
            // A word after an unlisted option is the script, or that option's value.
            Some((first, _)) if is_bare || verb == "run" => {
                (vec![first.text, operands[0].text], &operands[1..])
            }
            None if is_bare || verb == "run" => (Vec::new(), operands),
            _ => (vec![verb], reading.operands()),
        };
        self.print(hole::ANY);
        let names = &names[usize::from(names.len() == 2 && names[0] == names[1])..];
        // `yarn rimraf` and `bun file.ts` run a program or a file when there is no such script.
        let runs_programs = is_bare || verb == "run" && invocation.name != "npm";
        let run_all = |evaluator: &mut Self, folders: &[&'a str]| {
            let scripts =
                folders.iter().flat_map(|folder| names.iter().map(move |name| (folder, name)));
            scripts.fold(false, |found, (folder, name)| {
                let is_regex =
                    invocation.name == "pnpm" && name.starts_with('/') && name.ends_with('/');
                if is_regex {
                    evaluator.run_scripts_like(folder, name, arguments);
                }
                (is_regex || evaluator.run_script(folder, name, STAGES, arguments)) | found
            })
        };
        if let Some(selection) = self.asked_selection(invocation) {
            return self.sweep(invocation, &selection, "", &mut |evaluator, folders| {
                if !run_all(evaluator, folders) && runs_programs {
                    evaluator.in_folders(folders, &|evaluator| _ = evaluator.run_named(operands));
                }
            });
        }
        let is_found = self.within(reading.value("directory"), |evaluator| {
            let folders = evaluator.nearest_packages();
            run_all(evaluator, &folders)
        });
        if !is_found && self.run_own_payloads(invocation).is_none() && runs_programs {
            self.within(reading.value("directory"), |evaluator| {
                evaluator.subshell(|evaluator| evaluator.run_named(operands))
            });
        }
    }

    fn run_scripts_like(&mut self, folder: &'a str, regex: &'a str, arguments: &'a [Word<'a>]) {
        let manifest = self.manifest(folder);
        let mut names: Vec<_> = manifest.scripts.keys().collect();
        names.retain(|name| {
            !hole::is_known(regex) || self.disk.is_match(regex, name) != Some(false)
        });
        names.sort_unstable();
        names.into_iter().for_each(|name| _ = self.run_script(folder, name, STAGES, arguments));
    }

    /// `node --run` leaves out the `pre` and `post` scripts.
    pub(super) fn node(&mut self, invocation: &'a Invocation<'a>) {
        let Some(name) = invocation.reading.value("script") else {
            return self.run_payloads_or_print(invocation);
        };
        self.print(hole::ANY);
        for folder in self.nearest_packages() {
            self.run_script(folder, name.text, &[""], invocation.reading.operands());
        }
    }

    fn run_payloads_or_print(&mut self, invocation: &'a Invocation<'a>) {
        if self.run_own_payloads(invocation).is_none() {
            self.print_unknown(invocation);
        }
    }

    /// `npm pkg set scripts.NAME=CODE`, for what runs that script later in the command.
    pub(super) fn set_package_scripts(&mut self, reading: &Reading<'a>) {
        let settings = reading.operands().iter();
        let scripts: Vec<_> = settings
            .filter_map(|word| word.text.strip_prefix("scripts.")?.split_once('='))
            .collect();
        if scripts.is_empty() || reading.has("workspace") || reading.has("directory") {
            return;
        }
        for folder in self.nearest_packages() {
            let mut manifest =
                self.parse_manifest(self.disk.content(self.disk.child(folder, MANIFEST)));
            manifest.scripts.extend(scripts.iter().map(|&(name, code)| (name.into(), code.into())));
            let text = serde_json::to_string(&manifest).unwrap_or_default();
            if self.spend_bytes(text.len()) {
                let touch = self.writing(self.arena.alloc_str(&text), false);
                self.touch(touch, Word::plain(self.disk.child(folder, MANIFEST)));
            }
        }
    }

    /// Each directory that the shell may be in, as far as we can look into it.
    fn known_directories(&self) -> Vec<&'a str> {
        let all = if self.site.remote {
            Vec::new()
        } else {
            self.disk.members(self.frame.cwd, Walk::Always)
        };
        all.iter().map(|directory| directory.text).filter(|text| hole::is_known(text)).collect()
    }

    fn nearest_packages(&self) -> Vec<&'a str> {
        self.known_directories().into_iter().filter_map(|one| self.package_above(one)).collect()
    }

    fn package_above(&self, directory: &'a str) -> Option<&'a str> {
        path::ancestors(directory).find(|folder| self.has_file(folder, MANIFEST))
    }

    fn has_file(&self, folder: &str, name: &str) -> bool {
        matches!(self.disk.kind(self.disk.child(folder, name)), Ok(Some(_)))
    }

    fn manifest(&mut self, folder: &'a str) -> Rc<Manifest<'a>> {
        let content = self.disk.content(self.disk.child(folder, MANIFEST));
        let Some(Choice::Content(file)) = self.disk.choices.only(content) else {
            return Rc::new(self.parse_manifest(content));
        };
        if let Some(manifest) = self.packages.manifests.get(file) {
            return Rc::clone(manifest);
        }
        let manifest = Rc::new(self.parse_manifest(content));
        self.packages.manifests.insert(file, Rc::clone(&manifest));
        manifest
    }

    fn parse_manifest(&mut self, content: &'a str) -> Manifest<'a> {
        // A manifest that does not parse stops the package manager too.
        serde_json::from_str(self.file_text(content)).unwrap_or_default()
    }

    /// The text that `content` stands for, if it is one file with at most an edit or an addition.
    pub(super) fn file_text(&mut self, content: &'a str) -> &'a str {
        match self.disk.choices.only(content) {
            Some(Choice::Content(file)) => self.read_script(file).unwrap_or_default(),
            Some(Choice::Mapped { of, map }) => map(self.file_text(of)),
            Some(Choice::OneOf([.., last])) => {
                self.nested("", |evaluator| evaluator.file_text(last))
            }
            Some(_) => content,
            None => match self.disk.choices.cuts(content).next() {
                Some(cut) if cut.before.is_empty() => {
                    let start = self.file_text(cut.marker);
                    self.concat(&[start, cut.after])
                }
                _ => content,
            },
        }
    }

    /// Runs the script `name` of the package in `folder`, and says whether there is one.
    fn run_script(
        &mut self,
        folder: &'a str,
        name: &str,
        stages: &[&str],
        arguments: &'a [Word<'a>],
    ) -> bool {
        let file = self.disk.child(folder, MANIFEST);
        if self.is_sweep_too_costly() {
            let detail = "Not all of the workspaces' scripts could be followed.";
            self.in_script(file, true, |evaluator| evaluator.alert(Signal::UnknownCode, detail));
            return false;
        }
        let scripts = &self.manifest(folder).scripts;
        if !scripts.is_empty() && !hole::is_known(name) {
            self.alert(Signal::UnknownCode, "The name of the package script is not known.");
        }
        if !scripts.contains_key(name) {
            return false;
        }
        for stage in stages {
            let Some(script) =
                scripts.get(&*format!("{stage}{name}")).and_then(|script| script.as_str())
            else {
                continue;
            };
            let script = &*self.arena.alloc_str(script);
            let arguments = if stage.is_empty() { arguments } else { &[] };
            self.in_script(file, true, |evaluator| {
                evaluator.capture(|evaluator| {
                    evaluator.child_shell(|evaluator| {
                        evaluator.frame.cwd = folder;
                        evaluator.run_with_arguments(script, arguments)
                    })
                })
            });
        }
        true
    }
}

/// `{a,b}` as a group that [`crate::glob`] can match.
fn with_groups(pattern: &str) -> String {
    pattern.replace('{', "@(").replace(',', "|").replace('}', ")")
}
