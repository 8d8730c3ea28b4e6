//! What earlier parts of the command would have done to the file system.
//!
//! A change made in a branch may not have happened once the branch has ended. It
//! then still adds danger (a file may be there) but no longer takes any away.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Bound;

use foldhash::HashMap;

use super::{Answer, Disk};
use crate::choice::Choice;
use crate::world::FileKind;
use crate::{path, text};

/// Weighing a path takes about as long as looking at this many directory entries.
const ARRIVAL_COST: usize = 8;

/// A ledger with more paths is not copied.
const MAX_COPIED: usize = 64;

/// A stretch of the command that may not run. It holds `true` until its end.
pub type Region<'a> = &'a Cell<bool>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    Directory,
    Written(&'a str),
    Appended(&'a str),
    Link(&'a str),
    /// What was at this path before the command has been moved here.
    Arrived(&'a str),
    Copied(&'a str),
    MovedAway,
    Deleted,
}

type Changes<'a> = Vec<(Change<'a>, Region<'a>)>;

#[derive(Clone, Default)]
pub struct Ledger<'a> {
    changes: HashMap<&'a str, Changes<'a>>,
    /// The keys of `changes` in order, to find those below a folder.
    paths: BTreeSet<&'a str>,
    /// Something has been moved, copied or linked. Until then, nothing is anywhere but where it is on disk.
    has_placed: bool,
}

impl<'a> Ledger<'a> {
    fn get(&self, path: &str) -> Option<&Changes<'a>> {
        self.changes.get(path)
    }

    /// The recorded paths that start with `prefix`.
    fn starting_with(&self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let onwards = self.paths.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        onwards.copied().take_while(move |path| path.starts_with(prefix))
    }
}

pub(super) enum Presence<'a> {
    /// It is what lies at this path before the command.
    On(&'a str, FileKind),
    Made(FileKind),
    Link(&'a str),
}

impl<'a> Disk<'a> {
    pub fn record(&self, path: &'a str, change: Change<'a>, region: Region<'a>) {
        let mut ledger = self.ledger.borrow_mut();
        ledger.has_placed |= matches!(
            change,
            Change::Link(_) | Change::Arrived(_) | Change::Copied(_) | Change::MovedAway
        );
        let Ledger { changes, paths, .. } = &mut *ledger;
        let changes = changes.entry(path).or_insert_with(|| {
            paths.insert(path);
            Vec::new()
        });
        // Within one region the later change is as sure as the earlier, so a loop's rewrites do not pile up.
        let replaces = matches!(change, Change::Written(_) | Change::Deleted | Change::MovedAway);
        while replaces
            && changes.last().is_some_and(|(last, made)| {
                std::ptr::eq(*made, region)
                    && !matches!(last, Change::MovedAway | Change::Arrived(_))
            })
        {
            changes.pop();
        }
        // Nor does the same move, when each round may make it.
        let is_move = matches!(change, Change::MovedAway | Change::Arrived(_));
        changes.pop_if(|(last, made)| is_move && *last == change && !made.get());
        changes.push((change, region));
    }

    /// A copy to go back to, unless that would take too long.
    pub fn checkpoint(&self) -> Option<Ledger<'a>> {
        let ledger = self.ledger.borrow();
        let is_small = ledger.paths.len() <= MAX_COPIED
            && ledger.changes.values().map(Vec::len).sum::<usize>() <= 4 * MAX_COPIED;
        is_small.then(|| ledger.clone())
    }

    pub fn roll_back(&self, checkpoint: Ledger<'a>) {
        self.ledger.replace(checkpoint);
    }

    pub fn is_untouched(&self) -> bool {
        self.ledger.borrow().changes.is_empty()
    }

    /// Whether the command has made a file at `path`, and put nothing in it.
    pub fn is_made_empty(&self, path: &str) -> bool {
        matches!(
            self.ledger.borrow().get(path).map(Vec::as_slice),
            Some([(Change::Appended(""), _)])
        )
    }

    /// Whether the command has given the file at `path` no new content.
    pub fn is_unedited(&self, path: &str) -> bool {
        !matches!(self.last_change(path), Some(Change::Written(_) | Change::Appended(_)))
    }

    /// Whether anything has been moved, copied or linked.
    pub fn has_placed(&self) -> bool {
        self.ledger.borrow().has_placed
    }

    /// The recorded paths at or below `directory`.
    fn changed_within(&self, directory: &'a str) -> Answer<Vec<&'a str>> {
        if self.is_untouched() {
            return Ok(Vec::new());
        }
        let ledger = self.ledger.borrow();
        let itself = ledger.get(directory).map(|_| directory);
        let paths: Vec<_> =
            itself.into_iter().chain(ledger.starting_with(self.child(directory, ""))).collect();
        self.spend(paths.len()).map(|()| paths)
    }

    /// The last change of `path` that may hold. One that takes something away counts only while it is sure.
    fn last_change(&self, path: &str) -> Option<Change<'a>> {
        let ledger = self.ledger.borrow();
        let holds = |(change, region): &&(Change<'a>, Region<'a>)| {
            region.get() || !matches!(change, Change::Deleted | Change::MovedAway)
        };
        ledger.get(path)?.iter().rev().take(64).find(holds).map(|(change, _)| *change)
    }

    /// Where what is at `path` lay before the command, if a folder above it was moved or copied there.
    pub fn origin(&self, path: &'a str) -> Option<&'a str> {
        for above in path::ancestors(path) {
            match self.last_change(above) {
                Some(Change::Arrived(from) | Change::Copied(from)) => {
                    return Some(text::concat(&[from, &path[above.len()..]], self.arena));
                }
                Some(Change::Deleted | Change::MovedAway) => return None,
                _ => {}
            }
        }
        Some(path)
    }

    /// Whether what lies at `path` now may still be there, though something has been moved or copied over it.
    fn may_remain(&self, path: &'a str) -> bool {
        let ledger = self.ledger.borrow();
        let is_sure = |(change, region): &(Change<'a>, Region<'a>)| {
            region.get() && !matches!(change, Change::Directory | Change::Appended(_))
        };
        let changes = path::ancestors(path).filter_map(|above| ledger.get(above));
        !changes.flat_map(|changes| changes.iter().rev().take(64)).any(is_sure) && self.exists(path)
    }

    pub(super) fn presence(&self, path: &'a str) -> Answer<Option<Presence<'a>>> {
        let on_disk = |origin| Ok(self.info(origin)?.map(|info| Presence::On(origin, info.kind)));
        if self.is_untouched() {
            return on_disk(path);
        }
        let change = self.last_change(path);
        if let Some(Change::Link(target)) = change {
            return Ok(Some(Presence::Link(target)));
        }
        let origin = self
            .origin(path)
            .map(|origin| if origin != path && self.may_remain(path) { path } else { origin });
        if let Some(found) = origin.map(on_disk).transpose()?.flatten() {
            return Ok(Some(found));
        }
        Ok(match change {
            Some(Change::Deleted | Change::MovedAway) => None,
            Some(Change::Directory) => Some(Presence::Made(FileKind::Directory)),
            Some(_) => Some(Presence::Made(FileKind::File)),
            None => self.holds_new_paths(path).then_some(Presence::Made(FileKind::Directory)),
        })
    }

    fn holds_new_paths(&self, directory: &str) -> bool {
        let ledger = self.ledger.borrow();
        ledger.starting_with(self.child(directory, "")).take(8).any(|path| {
            let last = ledger.get(path).and_then(|changes| changes.last());
            !matches!(last, Some((Change::Deleted | Change::MovedAway, _)))
        })
    }

    /// What would be at a real path by now.
    pub fn kind(&self, path: &'a str) -> Answer<Option<FileKind>> {
        Ok(self.presence(path)?.map(|presence| match presence {
            Presence::On(_, kind) | Presence::Made(kind) => kind,
            Presence::Link(_) => FileKind::Symlink,
        }))
    }

    /// What a real directory would hold by now. It may list names that are gone.
    pub fn list(&self, directory: &'a str) -> Answer<Vec<(&'a str, FileKind)>> {
        let mut entries = match self.presence(directory)? {
            Some(Presence::On(origin, FileKind::Directory)) => self.entries(origin)?,
            _ => Vec::new(),
        };
        let listed = entries.len();
        if let Some(origin) = self.origin(directory).filter(|&origin| origin != directory)
            && self.may_remain(directory)
            && self.is_directory_now(origin)
        {
            entries.extend(self.entries(origin)?);
        }
        for changed in self.changed_within(directory)? {
            let name = path::below(changed, directory)
                .and_then(|rest| rest.split('/').next())
                .unwrap_or_default();
            if !name.is_empty()
                && let Some(kind) = self.kind(self.child(directory, name))?
            {
                entries.push((name, kind));
            }
        }
        if entries.len() > listed {
            entries.sort_by_key(|&(name, _)| name);
            entries.dedup_by_key(|&mut (name, _)| name);
        }
        Ok(entries)
    }

    /// The paths whose content has been moved to `path`, above it or below it, each with where it would be now.
    pub fn arrivals(&self, path: &'a str) -> Answer<Vec<(&'a str, &'a str)>> {
        let mut arrivals = Vec::new();
        for place in path::ancestors(path).skip(1).chain(self.changed_within(path)?) {
            let ledger = self.ledger.borrow();
            for (change, region) in ledger.get(place).into_iter().flatten().rev() {
                // Each arrival is weighed again by every effect that reaches it.
                self.spend(if let Change::Arrived(_) = change { ARRIVAL_COST } else { 1 })?;
                match change {
                    Change::Arrived(from) if place.len() < path.len() => {
                        arrivals
                            .push((text::concat(&[from, &path[place.len()..]], self.arena), path));
                    }
                    Change::Arrived(from) => arrivals.push((from, place)),
                    Change::MovedAway | Change::Deleted if region.get() => break,
                    _ => {}
                }
            }
        }
        Ok(arrivals)
    }

    /// The paths above, at or below `path` whose content has surely been moved away.
    pub fn vacated(&self, path: &'a str) -> Answer<Vec<&'a str>> {
        let mut places: Vec<_> =
            path::ancestors(path).skip(1).chain(self.changed_within(path)?).collect();
        let ledger = self.ledger.borrow();
        let has_left = |(change, region): &(Change<'a>, Region<'a>)| {
            matches!(change, Change::MovedAway) && region.get()
        };
        places.retain(|place| {
            ledger.get(place).is_some_and(|changes| changes.iter().take(64).any(has_left))
        });
        Ok(places)
    }

    /// Whether the command has made `path`, or a folder above it, where there is nothing now.
    pub fn is_fresh(&self, path: &'a str) -> bool {
        let mut missing =
            path::ancestors(path).take_while(|&above| matches!(self.info(above), Ok(None)));
        !self.is_untouched()
            && missing.any(|above| {
                self.last_change(above).is_some_and(|change| !matches!(change, Change::Deleted))
            })
    }

    /// What the file at a real path would hold by now. What is still on disk stands as a [`Choice::Content`].
    pub fn content(&self, path: &'a str) -> &'a str {
        let on_disk = |origin| self.choices.add(Choice::Content(origin));
        if self.is_untouched() {
            return on_disk(path);
        }
        let changes = self.ledger.borrow().get(path).cloned().unwrap_or_default();
        if self.spend(changes.len()).is_err() {
            return crate::hole::ANY;
        }
        let first = path::parent(path)
            .and_then(|folder| self.origin(folder))
            .map(|folder| self.child(folder, path::file_name(path)));
        let mut pieces = vec![first.map_or("", on_disk)];
        let mut is_there = first.is_some_and(|first| !matches!(self.info(first), Ok(None)));
        for (change, region) in changes {
            let new = match change {
                Change::Appended(more) => {
                    if !std::mem::replace(&mut is_there, true) {
                        pieces.clear();
                    }
                    pieces.push(more);
                    continue;
                }
                Change::Written(new) => new,
                Change::Arrived(from) | Change::Copied(from) => on_disk(from),
                Change::Deleted | Change::MovedAway if !region.get() => continue,
                _ => "",
            };
            let is_sure = region.get() || !std::mem::replace(&mut is_there, true);
            is_there = true;
            pieces = vec![if is_sure {
                new
            } else {
                self.choices.either(text::concat(&pieces, self.arena), new)
            }];
        }
        text::concat(&pieces, self.arena)
    }
}
