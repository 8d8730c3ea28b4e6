//! `npm run` and its kin: the scripts of the nearest `package.json`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use foldhash::HashMap;

use crate::analysis::{Invocation, Word};
use crate::choice::Choice;
use crate::disk::Walk;
use crate::eval::Evaluator;
use crate::options::Reading;
use crate::rules::keywords::Signal;
use crate::{hole, path};

const MANIFEST: &str = "package.json";

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Manifest<'a> {
    name: Option<String>,
    #[serde(borrow)]
    scripts: HashMap<Cow<'a, str>, serde_json::Value>,
    workspaces: serde_json::Value,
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
        let selected: Vec<_> = reading.values("workspace").map(|word| word.text).collect();
        let is_found = self.within(reading.value("directory"), |evaluator| {
            let folders = evaluator.package_folders(
                (reading.has("workspace") || reading.has("workspaces")).then_some(&selected),
            );
            let names = &names[usize::from(names.len() == 2 && names[0] == names[1])..];
            folders.into_iter().fold(false, |found, folder| {
                evaluator.run_scripts(folder, names, arguments) | found
            })
        });
        // `yarn rimraf` and `bun file.ts` run a program or a file when there is no such script.
        if !is_found
            && self.run_own_payloads(invocation).is_none()
            && (is_bare || verb == "run" && invocation.name != "npm")
        {
            self.within(reading.value("directory"), |evaluator| {
                evaluator.subshell(|evaluator| evaluator.run_named(operands))
            });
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
        for folder in self.package_folders(None) {
            let mut manifest = self.manifest(folder);
            manifest.scripts.extend(scripts.iter().map(|&(name, code)| (name.into(), code.into())));
            let text = serde_json::to_string(&manifest).unwrap_or_default();
            if self.spend_bytes(text.len()) {
                let touch = self.writing(self.arena.alloc_str(&text), false);
                self.touch(touch, Word::plain(self.disk.child(folder, MANIFEST)));
            }
        }
    }

    /// The nearest package, or those of its workspaces that may be `selected`.
    fn package_folders(&mut self, selected: Option<&Vec<&str>>) -> Vec<&'a str> {
        let disk = self.disk;
        let directories =
            if self.site.remote { Vec::new() } else { disk.members(self.frame.cwd, Walk::Always) };
        let has_manifest =
            |folder: &&'a str| matches!(disk.kind(disk.child(folder, MANIFEST)), Ok(Some(_)));
        let known = directories.iter().filter(|directory| hole::is_known(directory.text));
        let nearest: Vec<_> = known
            .filter_map(|directory| path::ancestors(directory.text).find(has_manifest))
            .collect();
        let Some(selected) = selected else { return nearest };
        let mut folders = Vec::new();
        for root in nearest {
            let listed = self.manifest(root).workspaces;
            let patterns = listed
                .as_array()
                .or(listed["packages"].as_array())
                .into_iter()
                .flatten()
                .filter_map(|pattern| pattern.as_str());
            let mut matches = Vec::new();
            // pnpm lists its workspaces in a file of its own; these are where they nearly always are.
            for pattern in patterns.chain(["packages/*", "apps/*"]) {
                let _ = disk.glob(
                    root,
                    disk.child(&pattern.replace("**", "*"), MANIFEST),
                    false,
                    &mut matches,
                );
            }
            let members = matches
                .iter()
                .filter_map(|member| path::parent(path::join(root, member.text, self.arena)));
            folders.extend(
                members.map(|folder| path::normalize(folder, self.arena)).filter(has_manifest),
            );
        }
        folders.sort_unstable();
        folders.dedup();
        let mut is_selected = |folder: &&'a str| {
            let name = self.manifest(folder).name.unwrap_or_default();
            selected.is_empty()
                || selected.iter().any(|one| {
                    *one == name
                        || folder.ends_with(one.trim_matches(['.', '/']))
                        || one.contains(['*', '.', '\u{1}'])
                })
        };
        folders.retain(|folder| is_selected(folder));
        folders
    }

    fn manifest(&mut self, folder: &'a str) -> Manifest<'a> {
        let content = self.disk.content(self.disk.child(folder, MANIFEST));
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

    fn run_scripts(&mut self, folder: &'a str, names: &[&str], arguments: &'a [Word<'a>]) -> bool {
        let scripts = self.manifest(folder).scripts;
        if !scripts.is_empty() && names.iter().any(|name| !hole::is_known(name)) {
            self.alert(Signal::UnknownCode, "The name of the package script is not known.");
        }
        let mut is_found = false;
        for name in names.iter().filter(|name| scripts.contains_key(**name)) {
            is_found = true;
            for (stage, arguments) in [("pre", &[][..]), ("", arguments), ("post", &[][..])] {
                let Some(script) =
                    scripts.get(&*format!("{stage}{name}")).and_then(|script| script.as_str())
                else {
                    continue;
                };
                let script = &*self.arena.alloc_str(script);
                self.in_script(self.disk.child(folder, MANIFEST), true, |evaluator| {
                    evaluator.capture(|evaluator| {
                        evaluator.child_shell(|evaluator| {
                            evaluator.frame.cwd = folder;
                            evaluator.run_with_arguments(script, arguments)
                        })
                    })
                });
            }
        }
        is_found
    }
}
