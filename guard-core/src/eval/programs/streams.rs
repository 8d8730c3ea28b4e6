//! Programs whose output can be known without running them.

use crate::analysis::{Extent, Word};
use crate::choice::Choice;
use crate::disk::{Filter, Member, Search, Walk};
use crate::eval::Evaluator;
use crate::eval::effects::Touch;
use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Grammar};
use crate::{hole, path};

impl<'a> Evaluator<'a> {
    pub(super) fn cat(&mut self, reading: &Reading<'a>) {
        if reading.has("alter") {
            return self.print(hole::ANY);
        }
        if reading.operands().is_empty() {
            self.print(self.stdin);
        }
        for &file in reading.operands() {
            let content = self.content_of(file);
            self.print(content);
        }
    }

    pub(super) fn tee(&mut self, reading: &Reading<'a>) {
        let touch = self.writing(self.stdin, reading.has("append"));
        reading.operands().iter().for_each(|&file| self.touch(touch, file));
        self.print(self.stdin);
    }

    /// Prints what a search below `roots`, or else the working directory, may find.
    pub(super) fn print_found(
        &mut self,
        roots: &[Word<'a>],
        filters: &[Filter<'a>],
        adjust: impl FnOnce(Search<'a>) -> Search<'a>,
    ) {
        let found =
            self.found(adjust(Search::new(self.frame.cwd, self.roots(roots), filters, self.arena)));
        self.print(found);
        self.print("\n");
    }

    pub(super) fn roots(&self, roots: &[Word<'a>]) -> &'a [&'a str] {
        if roots.is_empty() {
            &["."]
        } else {
            self.keep(roots.iter().map(|root| self.value_of(*root)))
        }
    }

    /// The value that stands for each path that `search` finds.
    pub(super) fn found(&self, search: Search<'a>) -> &'a str {
        if self.site.remote {
            hole::ANY
        } else {
            self.disk.choices.add(Choice::Found(self.arena.alloc(search)))
        }
    }

    pub(super) fn ls(&mut self, reading: &Reading<'a>) {
        let everything = |cwd| {
            self.disk.choices.add(Choice::Glob { cwd, pattern: "*", dotfiles: reading.has("all") })
        };
        // For a folder that a glob matches, `ls` prints the bare names in it.
        let lists_itself = |word: &Word<'a>| {
            let is_folder =
                |one: &Member<'a>| one.extent == Extent::Itself && self.disk.is_directory(one.text);
            word.glob.is_some() && !self.paths_of(*word, Walk::Always).iter().any(is_folder)
        };
        let names = match reading.operands() {
            _ if reading.has("alter") || self.site.remote => hole::ANY,
            [] => everything(self.frame.cwd),
            operands if reading.has("directory") || operands.iter().all(lists_itself) => self
                .disk
                .choices
                .one_of(self.keep(operands.iter().map(|word| self.value_of(*word)))),
            // A folder's entries are printed without it, and a file's name with.
            [only] if only.glob.is_none() => {
                let path = self.directory_at(only.text);
                let count = if self.disk.is_directory(path) { 1 } else { 2 };
                self.disk.choices.one_of(&[everything(path), only.text][..count])
            }
            _ => hole::ANY,
        };
        self.print(names);
        self.print("\n");
    }

    /// The name is made up, and stands for whichever new one `mktemp` would pick.
    pub(super) fn mktemp(&mut self, reading: &Reading<'a>) {
        self.temporary_files += 1;
        let template = reading.operands().first().map(|word| word.text);
        let name = format!("{}-new-{}", template.unwrap_or("tmp.XXXXXXXXXX"), self.temporary_files);
        let name = &*self.arena.alloc_str(&name);
        let made = match reading.value("in").or(reading.value("temporary")) {
            Some(folder) => self.disk.child(folder.text, name),
            None if template.is_none() || reading.has("temporary") || reading.has("prefix") => {
                self.disk.child(self.temporary_directory(), name)
            }
            None => name,
        };
        self.touch(
            Touch { recursive: reading.has("directory"), ..Touch::new(EffectKind::Create) },
            Word::plain(made),
        );
        self.print(made);
        self.print("\n");
    }

    pub(super) fn print_paths(&mut self, grammar: Grammar, reading: &Reading<'a>) {
        let (disk, cwd, remote) = (self.disk, self.frame.cwd, self.site.remote);
        let (operands, suffix) = match reading.operands() {
            [name, suffix] if grammar == Grammar::Basename && !reading.has("multiple") => {
                (std::slice::from_ref(name), suffix.text)
            }
            operands => (operands, reading.value("suffix").map_or("", |suffix| suffix.text)),
        };
        let is_altered =
            reading.has("alter") || grammar == Grammar::Readlink && !reading.has("canonical");
        let convert = move |value: &'a str| {
            let name = path::file_name(value);
            match grammar {
                _ if is_altered => hole::ANY,
                Grammar::Basename if hole::is_known(name) => {
                    name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name)
                }
                Grammar::Basename => hole::NAME,
                Grammar::Dirname if !hole::is_known(&name.replace(hole::NAME, "")) => hole::ANY,
                Grammar::Dirname if value.starts_with('/') => {
                    path::parent(value.trim_end_matches('/')).unwrap_or("/")
                }
                Grammar::Dirname => path::typed_folder(value.trim_end_matches('/')),
                Grammar::Which if value.contains('/') => value,
                Grammar::Which => disk.child(hole::ANY, value),
                _ if remote => hole::ANY,
                _ => disk.real(path::join(cwd, value, disk.arena), true).unwrap_or(hole::ANY),
            }
        };
        for &operand in operands {
            self.print(disk.choices.map(self.value_of(operand), convert));
            self.print("\n");
        }
    }
}
