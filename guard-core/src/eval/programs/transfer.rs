//! `cp`, `mv`, `ln`, `install` and `rsync`: which paths each source lands on, and what it replaces there.

use crate::analysis::{Extent, Word};
use crate::disk::{Answer, Change, Member, Walk};
use crate::eval::Evaluator;
use crate::eval::effects::{Touch, remote_path};
use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Grammar, Place};
use crate::world::FileKind;
use crate::{glob, hole, path};

#[derive(Clone, Copy)]
struct Transfer<'a> {
    grammar: Grammar,
    /// It replaces what is already there.
    clobbers: bool,
    /// It deletes what the source lacks.
    mirrors: bool,
    /// The source is gone afterwards.
    moves: bool,
    /// A source that is a symlink stands for what it points at.
    follows_source: bool,
    excluded: &'a [&'a str],
}

impl Transfer<'_> {
    fn new(grammar: Grammar) -> Self {
        let (moves, follows_source) = (grammar == Grammar::Move, grammar == Grammar::Copy);
        Self { grammar, clobbers: true, mirrors: false, moves, follows_source, excluded: &[] }
    }
}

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
        let spares = reading.has("keep") && !reading.has("force") || reading.has("backup");
        let transfer = Transfer {
            clobbers: !spares && (grammar != Grammar::Link || reading.has("force")),
            follows_source: grammar == Grammar::Copy && follows_source(reading),
            ..Transfer::new(grammar)
        };
        let is_folder = (reading.has("into") || sources.len() > 1)
            .then_some(true)
            .or(reading.has("onto").then_some(false));
        let is_relative_link =
            grammar == Grammar::Link && reading.has("symbolic") && !reading.has("relative");
        for target in self.ends(destination) {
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
                    let text = if is_folder {
                        self.disk.child(target.text, self.landing(reading, from))
                    } else {
                        target.text
                    };
                    let from = if is_relative_link && source.glob.is_none() {
                        Member::named(source.text)
                    } else {
                        from
                    };
                    self.place(transfer, from, Member { text, ..target });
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
        if source.extent == Extent::Itself { path::file_name(source.text) } else { hole::ANY }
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
        for (from, to) in self
            .ends(from)
            .into_iter()
            .flat_map(|from| self.ends(to).into_iter().map(move |to| (from, to)))
            .collect::<Vec<_>>()
        {
            let is_folder = !self.site.remote
                && self.disk.is_directory(to.text)
                && (moves || !self.disk.is_directory(from.text));
            let text =
                if is_folder { self.disk.child(to.text, self.name_of(from)) } else { to.text };
            self.place(
                Transfer::new(if moves { Grammar::Move } else { Grammar::Copy }),
                from,
                Member { text, ..to },
            );
        }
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
                    let fills = from.text.ends_with('/') || is_file_to_file;
                    let text = if fills && !reading.has("parents") {
                        target.text
                    } else {
                        self.disk.child(target.text, self.landing(reading, from))
                    };
                    self.place(transfer, from, Member { text, ..target });
                }
            }
        }
    }

    fn place(&mut self, transfer: Transfer<'a>, from: Member<'a>, to: Member<'a>) {
        if transfer.grammar == Grammar::Move {
            let kind = if to.text == "/dev/null" { EffectKind::Delete } else { EffectKind::Move };
            self.touch_path(Touch::tree(kind), from);
        }
        if self.site.remote || self.place_tree(transfer, from, to).is_err() {
            let kind = if transfer.mirrors { EffectKind::Delete } else { EffectKind::Replace };
            let unknown = if hole::is_known(to.text) && !self.site.remote {
                self.disk.child(to.text, hole::ANY)
            } else {
                to.text
            };
            let kind =
                if transfer.clobbers || transfer.mirrors { kind } else { EffectKind::Create };
            self.touch_path(Touch::new(kind), Member { text: unknown, ..to });
        }
    }

    /// Where both are folders they are merged, entry by entry.
    fn place_tree(
        &mut self,
        transfer: Transfer<'a>,
        from: Member<'a>,
        to: Member<'a>,
    ) -> Answer<()> {
        let disk = self.disk;
        let is_copy = transfer.grammar == Grammar::Copy;
        let source = (transfer.grammar != Grammar::Link)
            .then(|| disk.real(from.text, transfer.follows_source).ok())
            .flatten();
        let mut pending = vec![(source, to.text)];
        while let Some((source, typed)) = pending.pop() {
            let target = disk.real(typed, is_copy)?;
            let kind = source.and_then(|source| disk.kind(source).ok().flatten());
            let is_merge = is_copy && disk.kind(target)? == Some(FileKind::Directory);
            let Some(folder) = source.filter(|_| is_merge && kind == Some(FileKind::Directory))
            else {
                if transfer.mirrors
                    && (is_merge
                        || disk.kind(target)?.is_none()
                            && typed == to.text
                            && disk.place(target) == Place::Outside)
                {
                    self.touch_path(
                        Touch::tree(EffectKind::Delete),
                        Member::found(target, Extent::Itself),
                    );
                } else if is_merge && kind.is_none() && transfer.clobbers {
                    // We cannot see what the source holds, so anything here may be replaced.
                    self.touch_path(
                        Touch::tree(EffectKind::Replace),
                        Member::found(target, Extent::Some),
                    );
                } else {
                    self.place_one(
                        transfer,
                        source.unwrap_or(from.text),
                        Member { text: typed, ..to },
                        target,
                    )?;
                }
                continue;
            };
            // A leading slash ties a pattern to the top of the transfer.
            let excludes = |pattern: &str, name: &str| match pattern.strip_prefix('/') {
                Some(pattern) => typed == to.text && glob::matches(pattern, name),
                None => glob::matches(pattern, name),
            };
            let is_kept = |name: &str| !transfer.excluded.iter().any(|one| excludes(one, name));
            let names: Vec<_> = disk.list(folder)?.into_iter().map(|(name, _)| name).collect();
            pending.extend(
                names
                    .iter()
                    .filter(|name| is_kept(name))
                    .map(|name| (Some(disk.child(folder, name)), disk.child(target, name))),
            );
            if transfer.mirrors {
                for (extra, _) in disk
                    .list(target)?
                    .into_iter()
                    .filter(|(name, _)| is_kept(name) && names.binary_search(name).is_err())
                {
                    self.touch_path(
                        Touch::tree(EffectKind::Delete),
                        Member::found(disk.child(target, extra), Extent::Itself),
                    );
                }
            }
        }
        Ok(())
    }

    fn place_one(
        &mut self,
        transfer: Transfer<'a>,
        source: &'a str,
        to: Member<'a>,
        target: &'a str,
    ) -> Answer<()> {
        let disk = self.disk;
        let is_known = hole::is_known(source) && transfer.grammar != Grammar::Link;
        let is_folder = is_known && disk.kind(source)? == Some(FileKind::Directory);
        let origin = is_known.then(|| disk.origin(source)).flatten();
        // `… > tmp && mv tmp f` is an edit, and so is putting a backup back.
        let written = (is_known
            && !is_folder
            && (source == "/dev/null"
                || origin == Some(source) && disk.is_fresh(source)
                || origin == Some(target)))
        .then(|| if source == "/dev/null" { "" } else { disk.content(source) });
        let is_taken = disk.kind(target)?.is_some();
        let touch = match written {
            _ if !transfer.clobbers => {
                Touch { recursive: is_folder, ..Touch::new(EffectKind::Create) }
            }
            Some(content) if origin == Some(target) => {
                Touch { content: Some(content), ..Touch::new(EffectKind::Write) }
            }
            Some(content) => self.writing(content, false),
            None => Touch { recursive: is_folder, ..Touch::new(EffectKind::Replace) },
        };
        let moves = transfer.moves;
        let carried = if moves && is_known { disk.arrivals(source)? } else { Vec::new() };
        self.touch_path(
            Touch {
                keeps_link: transfer.grammar != Grammar::Copy,
                is_moved: moves && written.is_none(),
                ..touch
            },
            to,
        );

        let can_land = path::parent(target).is_some_and(|folder| disk.is_directory(folder))
            && !path::is_within(target, source)
            && (is_folder || !to.text.ends_with('/'))
            && (!is_taken || !is_folder && !disk.is_directory(target));
        let is_sure = to.named && can_land && (transfer.clobbers || !is_taken);
        let region =
            if is_sure { self.region } else { self.arena.alloc(std::cell::Cell::new(false)) };
        match origin {
            _ if transfer.grammar == Grammar::Link && (transfer.clobbers || !is_taken) => {
                disk.record(target, Change::Link(source), region)
            }
            _ if written.is_some() => {}
            Some(origin) if moves => disk.record(target, Change::Arrived(origin), region),
            Some(origin) => disk.record(target, Change::Copied(origin), region),
            None if transfer.grammar == Grammar::Link => {}
            None => disk.record(target, Change::Written(hole::ANY), region),
        }
        for (from, place) in carried {
            disk.record(
                crate::text::concat(&[target, &place[source.len()..]], self.arena),
                Change::Arrived(from),
                region,
            );
        }
        if transfer.grammar == Grammar::Move && is_known && source != target {
            disk.record(source, Change::MovedAway, region);
        }
        Ok(())
    }
}
