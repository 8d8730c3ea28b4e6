//! `cp`, `mv`, `ln`, `install` and `rsync`: which paths each source lands on.

use super::placing::Transfer;
use crate::analysis::{Extent, Word};
use crate::disk::{Member, Walk};
use crate::eval::Evaluator;
use crate::eval::effects::{Touch, remote_path};
use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Grammar};
use crate::world::FileKind;
use crate::{glob, hole, path, text};

fn follows_source(reading: &Reading<'_>) -> bool {
    reading.has("dereference") || !reading.has("links")
}

impl<'a> Evaluator<'a> {
    pub(super) fn transfer(&mut self, grammar: Grammar, reading: &Reading<'a>) {
        let operands = reading.operands();
        if reading.has("make-directories") {
            return operands
                .iter()
                .for_each(|&folder| self.touch(Touch::tree(EffectKind::Create), folder));
        }
        let (sources, destination) = match (reading.value("into"), operands) {
            (Some(folder), _) => (operands, folder),
            (None, [_]) if grammar == Grammar::Link => (operands, Word::plain(".")),
            (None, [sources @ .., destination]) => (sources, *destination),
            (None, []) => return,
        };
        // `prog "$f" > tmp && mv tmp "$f"` edits each file of a set in place, like `sed -i`.
        if let ([source], Grammar::Move | Grammar::Copy) = (sources, grammar)
            && self.disk.choices.only(destination.text).is_some()
            && !reading.has("into")
            && let Some(content) = self.drafted(*source)
        {
            return self.touch(self.writing(content, false), destination);
        }
        self.in_pairs(sources, destination, |evaluator| {
            evaluator.transfer_words(grammar, reading, sources, destination)
        });
    }

    fn transfer_words(
        &mut self,
        grammar: Grammar,
        reading: &Reading<'a>,
        sources: &[Word<'a>],
        destination: Word<'a>,
    ) {
        let keeps = reading.has("keep")
            || reading.value("update").is_some_and(|when| when.text.starts_with("none"));
        let spares = keeps && !reading.has("force") || reading.has("backup");
        let transfer = Transfer {
            clobbers: !spares && (grammar != Grammar::Link || reading.has("force")),
            follows_source: grammar == Grammar::Copy && follows_source(reading),
            ..Transfer::new(grammar)
        };
        let is_several = sources.len() > 1
            || sources.iter().any(|&source| source.glob.is_some() && self.ends(source).len() > 1);
        let is_folder = (reading.has("into") || reading.has("parents") || is_several)
            .then_some(true)
            .or(reading.has("onto").then_some(false));
        let is_relative_link =
            grammar == Grammar::Link && reading.has("symbolic") && !reading.has("relative");
        let targets = self.ends(destination);
        if targets.is_empty() && grammar == Grammar::Move {
            // The folder that a glob empties has no new name, as its matches have.
            sources.iter().for_each(|&source| self.touch(Touch::tree(EffectKind::Move), source));
        }
        for target in targets {
            let is_folder = is_folder.unwrap_or_else(|| {
                let is_link = || {
                    self.disk
                        .real(target.text, false)
                        .and_then(|real| self.disk.kind(real))
                        .is_ok_and(|kind| kind == Some(FileKind::Symlink))
                };
                target.text.ends_with('/')
                    || !self.site.remote
                        && self.disk.is_directory(target.text)
                        && !(reading.has("onto-link") && is_link())
            });
            for &source in sources {
                for from in self.ends(source) {
                    let name = is_folder.then(|| self.landing(reading, from));
                    let from = if is_relative_link && source.glob.is_none() {
                        Member::named(source.text)
                    } else {
                        from
                    };
                    self.place(transfer, from, target, name);
                }
            }
        }
    }

    /// The paths that a source or a destination stands for.
    fn ends(&self, word: Word<'a>) -> Vec<Member<'a>> {
        let mut ends = self.paths_of(word, Walk::Always);
        // A glob's matches are listed beside the folder that they fill.
        ends.retain(|end| end.extent != Extent::Contents || word.glob.is_none());
        ends
    }

    fn name_of(&self, source: Member<'a>) -> &'a str {
        match path::file_name(source.text) {
            _ if source.extent != Extent::Itself => hole::ANY,
            // A glob in a folder that we cannot see has not been matched.
            name if !hole::is_known(source.text) && glob::has_wildcard(name) => {
                let open = name.rsplit(['*', '?', ']', ')']).next().unwrap_or_default();
                text::concat(&[hole::ANY, open], self.arena)
            }
            name => name,
        }
    }

    /// Where below a folder a source lands: under its name, or with `parents` under its whole path.
    fn landing(&self, reading: &Reading<'a>, source: Member<'a>) -> &'a str {
        if !reading.has("parents") || source.extent != Extent::Itself {
            return self.name_of(source);
        }
        let is_absolute = reading.operands().iter().any(|word| word.text == source.text);
        let typed = path::below(source.text, self.frame.cwd).filter(|_| !is_absolute);
        let typed = typed.unwrap_or(source.text);
        // To rsync, `/./` marks where the part that is kept starts.
        typed.split_once("/./").map_or(typed, |(_, kept)| kept)
    }

    /// A copy or a rename of one file, as a library call does it.
    pub(in crate::eval) fn transfer_file(&mut self, from: Word<'a>, to: Word<'a>, moves: bool) {
        let spreads = [from, to].iter().all(|word| word.text.contains(hole::NAME));
        for (from, to) in self
            .ends(from)
            .into_iter()
            .flat_map(|from| self.ends(to).into_iter().map(move |to| (from, to)))
            .collect::<Vec<_>>()
        {
            let is_folder = !self.site.remote
                && self.disk.is_directory(to.text)
                && (moves || !self.disk.is_directory(from.text));
            // A pattern that matches nothing stands for a new name for each source.
            let clobbers = !spreads || !glob::has_wildcard(to.text);
            let grammar = if moves { Grammar::Move } else { Grammar::Copy };
            let transfer = Transfer { clobbers, ..Transfer::new(grammar) };
            self.place(transfer, from, to, is_folder.then(|| self.name_of(from)));
        }
    }

    /// `scp` and its kin are `rsync`, except that a source's final slash means nothing, and a host may be `namespace/pod`.
    pub(super) fn remote_copy(&mut self, reading: &Reading<'a>) {
        let count = reading.operands().len();
        let respelled = |(position, word): (usize, &Word<'a>)| {
            let is_source =
                position + 1 < count && word.text.len() > 1 && !word.text.ends_with(":/");
            let text = if is_source { path::without_final_slashes(word.text) } else { word.text };
            let in_namespace = text.split_once('/').filter(|(namespace, rest)| {
                !matches!(*namespace, "" | "." | "..")
                    && !namespace.contains(':')
                    && remote_path(rest).is_some()
            });
            Word { text: in_namespace.map_or(text, |(_, rest)| rest), ..*word }
        };
        let positionals = self.keep(reading.operands().iter().enumerate().map(respelled));
        self.sync(&Reading { tables: &[], positionals, ..*reading });
    }

    pub(super) fn sync(&mut self, reading: &Reading<'a>) {
        let [sources @ .., destination] = reading.operands() else { return };
        let mirrors =
            (reading.has("delete") || reading.has("delete-excluded")) && !reading.has("backup");
        if reading.has("remove-source") {
            sources.iter().for_each(|&source| {
                self.touch_anywhere(Touch::tree(EffectKind::Move), source, true)
            });
        }
        if remote_path(destination.text).is_some() || self.site.remote {
            sources.iter().for_each(|&source| {
                self.touch_anywhere(Touch::tree(EffectKind::Send), source, true)
            });
            return self.touch_anywhere(
                Touch::tree(if mirrors { EffectKind::Delete } else { EffectKind::Replace }),
                *destination,
                true,
            );
        }
        let excluded = reading
            .values("exclude")
            .filter(|_| !reading.has("delete-excluded") && !reading.has("include"));
        let excluded = self.keep(excluded.map(|pattern| pattern.text.trim_end_matches('/')));
        let transfer = Transfer {
            clobbers: !reading.has("keep") && !reading.has("backup"),
            mirrors,
            excluded,
            moves: reading.has("remove-source"),
            follows_source: follows_source(reading),
            grammar: Grammar::Copy,
        };
        for target in self.ends(*destination) {
            for &source in sources {
                let far = remote_path(source.text)
                    .map(|path| Member::named(self.disk.child(hole::ANY, path)));
                for from in far.map_or_else(|| self.ends(source), |far| vec![far]) {
                    let is_file_to_file = sources.len() == 1
                        && !target.text.ends_with('/')
                        && !self.disk.is_directory(target.text)
                        && !self.disk.is_directory(from.text);
                    // A prefix in a bucket is mirrored onto the folder, with or without a final slash.
                    let is_prefix = mirrors && source.text.starts_with("s3://");
                    let fills = from.text.ends_with('/') || is_file_to_file || is_prefix;
                    let name =
                        (!fills || reading.has("parents")).then(|| self.landing(reading, from));
                    self.place(transfer, from, target, name);
                }
            }
        }
    }
}
