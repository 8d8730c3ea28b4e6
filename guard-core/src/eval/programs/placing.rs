//! What a copy, a move or a link replaces where it lands, and what it leaves in the ledger.

use std::cell::Cell;

use crate::analysis::Extent;
use crate::disk::{Answer, Change, Member};
use crate::eval::Evaluator;
use crate::eval::effects::Touch;
use crate::rules::keywords::{EffectKind, Grammar, Place};
use crate::world::FileKind;
use crate::{glob, hole, path};

#[derive(Clone, Copy)]
pub(super) struct Transfer<'a> {
    pub grammar: Grammar,
    /// It replaces what is already there.
    pub clobbers: bool,
    /// It deletes what the source lacks.
    pub mirrors: bool,
    /// The source is gone afterwards.
    pub moves: bool,
    /// A source that is a symlink stands for what it points at.
    pub follows_source: bool,
    pub excluded: &'a [&'a str],
}

impl Transfer<'_> {
    pub fn new(grammar: Grammar) -> Self {
        let (moves, follows_source) = (grammar == Grammar::Move, grammar == Grammar::Copy);
        Self { grammar, clobbers: true, mirrors: false, moves, follows_source, excluded: &[] }
    }
}

impl<'a> Evaluator<'a> {
    /// Puts `from` in the place of `target`, or with a `name` into it.
    pub(super) fn place(
        &mut self,
        transfer: Transfer<'a>,
        from: Member<'a>,
        target: Member<'a>,
        name: Option<&'a str>,
    ) {
        let to = Member {
            text: name.map_or(target.text, |name| self.disk.child(target.text, name)),
            ..target
        };
        if transfer.grammar == Grammar::Move {
            let kind = if to.text == "/dev/null" { EffectKind::Delete } else { EffectKind::Move };
            self.touch_path(Touch::tree(kind), from);
        }
        if self.is_device(to.text) {
            return;
        }
        if let Some(name) = name.filter(|name| !hole::is_known(name))
            && !self.site.remote
            && !transfer.mirrors
            && self.place_unnamed(transfer, from, target.text, name).is_ok()
        {
            return self.touch_path(Touch::new(EffectKind::Create), to);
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

    /// Whatever its name turns out to be, a source can replace only what its new folder holds.
    fn place_unnamed(
        &mut self,
        transfer: Transfer<'a>,
        from: Member<'a>,
        folder: &'a str,
        name: &'a str,
    ) -> Answer<()> {
        let disk = self.disk;
        let folder = disk.real(folder, true)?;
        if transfer.clobbers && !disk.is_temporary_directory(folder) {
            let ending = name.rsplit(|next: char| next.is_control()).next().unwrap_or_default();
            let names = disk.list(folder)?.into_iter().map(|(name, _)| name);
            let fitting = names.filter(|name| name.ends_with(ending));
            let paths: Vec<_> = match ending {
                "" => fitting.take(1).map(|_| folder).collect(),
                _ => fitting.map(|name| disk.child(folder, name)).collect(),
            };
            for path in paths {
                self.touch_path(Touch::new(EffectKind::Replace), Member::found(path, Extent::Some));
            }
        }
        if transfer.moves && !hole::is_known(from.text) {
            disk.record(disk.child(folder, name), Change::Arrived(from.text), self.region);
        }
        Ok(())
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
                origin: origin.filter(|&origin| {
                    written.is_none()
                        && disk.is_unedited(source)
                        && (origin == source || origin == target)
                }),
                ..touch
            },
            to,
        );

        let can_land = path::parent(target).is_some_and(|folder| disk.is_directory(folder))
            && !path::is_within(target, source)
            && (is_folder || !to.text.ends_with('/'))
            && (!is_taken || !is_folder && !disk.is_directory(target));
        let is_sure = to.named && can_land && (transfer.clobbers || !is_taken);
        let region = if is_sure { self.region } else { self.arena.alloc(Cell::new(false)) };
        match origin {
            _ if transfer.grammar == Grammar::Link && (transfer.clobbers || !is_taken) => {
                disk.record(target, Change::Link(source), region)
            }
            _ if written.is_some() => {}
            Some(origin) if moves => disk.record(target, Change::Arrived(origin), region),
            Some(origin) => disk.record(target, Change::Copied(origin), region),
            None if transfer.grammar == Grammar::Link => {}
            None => {
                if moves && !is_known {
                    disk.record(target, Change::Arrived(source), region);
                }
                disk.record(target, Change::Written(hole::ANY), region);
            }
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
