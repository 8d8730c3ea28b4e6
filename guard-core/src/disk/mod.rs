//! The file system as it would be at one point of a command.
//!
//! It is the real one, seen through a ledger of what earlier parts of the command
//! would have done. Answers are cached, and the work of one check is bounded.

mod ledger;
mod members;
mod places;
mod search;
mod store;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

use bstr::ByteSlice;
use bumpalo::Bump;
use foldhash::HashMap;

use self::ledger::Ledger;
pub use self::ledger::{Change, Region};
pub use self::members::{Member, Walk};
use self::places::Landmarks;
pub use self::search::{Filter, Listing, Search};
use crate::choice::Choices;
use crate::rules::{JsRegex, Ruleset};
use crate::world::{FileInfo, FileKind, World};
use crate::{hole, path, text};

/// The most directory entries, and members of sets, that one check looks at.
const MAX_ENTRIES: usize = 500_000;
/// Starting git takes about as long as looking at this many.
const GIT_COST: usize = 10_000;
/// As many symlinks as Linux follows.
const MAX_LINKS: usize = 40;
/// No system call takes a longer path.
const MAX_PATH: usize = 4096;

/// The file system would not say, or asking it would take too long.
#[derive(Clone, Copy, Debug)]
pub struct Unreadable;

pub type Answer<T> = Result<T, Unreadable>;

pub struct Disk<'a> {
    pub world: &'a dyn World,
    pub rules: &'a Ruleset,
    pub arena: &'a Bump,
    pub choices: Choices<'a>,
    /// The directory that the agent was started in.
    start: &'a str,
    landmarks: OnceCell<Landmarks<'a>>,
    guard_paths: OnceCell<Vec<&'a str>>,
    ledger: RefCell<Ledger<'a>>,
    infos: RefCell<HashMap<&'a str, Answer<Option<FileInfo>>>>,
    store_files: RefCell<BTreeMap<&'a str, Option<&'a str>>>,
    /// The regexes of searches, each built once; `None` if it cannot be.
    regexes: RefCell<BTreeMap<&'a str, Option<JsRegex>>>,
    /// The last folder that was found to be its own real path.
    link_free: Cell<&'a str>,
    /// The same for a whole path. One is often resolved twice in a row.
    last_real: Cell<&'a str>,
    entries_left: Cell<usize>,
}

impl<'a> Disk<'a> {
    pub fn new(world: &'a dyn World, rules: &'a Ruleset, start: &'a str, arena: &'a Bump) -> Self {
        Self {
            world,
            rules,
            arena,
            choices: Choices::new(arena),
            start,
            landmarks: OnceCell::new(),
            guard_paths: OnceCell::new(),
            ledger: RefCell::default(),
            infos: RefCell::default(),
            store_files: RefCell::default(),
            regexes: RefCell::default(),
            link_free: Cell::new("/"),
            last_real: Cell::new("/"),
            entries_left: Cell::new(MAX_ENTRIES),
        }
    }

    /// Lets a long command look at as many more entries as it has bytes.
    pub fn allow_more(&self, entries: usize) {
        self.entries_left.set(self.entries_left.get().saturating_add(entries));
    }

    pub fn entries_left(&self) -> usize {
        self.entries_left.get()
    }

    pub fn spend(&self, entries: usize) -> Answer<()> {
        let left = self.entries_left.get().checked_sub(entries);
        self.entries_left.set(left.unwrap_or(0));
        left.map(drop).ok_or(Unreadable)
    }

    pub fn child(&self, directory: &str, name: &str) -> &'a str {
        text::concat(&[path::without_final_slashes(directory), "/", name], self.arena)
    }

    /// What is at `path` now, before the command.
    pub fn info(&self, path: &'a str) -> Answer<Option<FileInfo>> {
        *self
            .infos
            .borrow_mut()
            .entry(path)
            .or_insert_with(|| self.world.info(path).map_err(|_| Unreadable))
    }

    pub fn exists(&self, path: &'a str) -> bool {
        matches!(self.info(path), Ok(Some(_)))
    }

    pub fn is_directory_now(&self, path: &'a str) -> bool {
        matches!(self.info(path), Ok(Some(FileInfo { kind: FileKind::Directory, .. })))
    }

    pub fn is_link_now(&self, path: &'a str) -> bool {
        matches!(self.info(path), Ok(Some(FileInfo { kind: FileKind::Symlink, .. })))
    }

    /// What a directory holds now, before the command, in order.
    pub fn entries(&self, directory: &str) -> Answer<Vec<(&'a str, FileKind)>> {
        self.spend(1)?;
        let listed = self.world.list(directory).map_err(|_| Unreadable)?;
        self.spend(listed.len())?;
        let mut entries: Vec<_> =
            listed.iter().map(|(name, kind)| (&*self.arena.alloc_str(name), *kind)).collect();
        entries.sort_unstable_by_key(|&(name, _)| name);
        Ok(entries)
    }

    /// What a read-only git command prints.
    pub fn git(&self, directory: &str, arguments: &[&str]) -> Option<&'a str> {
        self.spend(GIT_COST).ok()?;
        Some(self.arena.alloc_str(&self.world.git(directory, arguments).ok()?))
    }

    /// The start of a file as text.
    pub fn read(&self, path: &str, limit: usize) -> Answer<&'a str> {
        let bytes = self.world.read(path, limit).map_err(|_| Unreadable)?;
        Ok(self.arena.alloc_str(&bytes.to_str_lossy()))
    }

    /// An absolute path with its symlinks resolved. The last one is left alone unless `follow` is set or a slash ends the path.
    pub fn real(&self, absolute: &'a str, follow: bool) -> Answer<&'a str> {
        if absolute == self.last_real.get() && !self.has_placed() {
            return Ok(absolute);
        }
        if absolute.len() > MAX_PATH || !hole::is_known(absolute) {
            return Err(Unreadable);
        }
        let resolved = match self.is_link_free(absolute, follow) {
            true => absolute,
            false => self.follow_links(absolute, follow)?,
        };
        let is_respelled = self.world.may_ignore_case() && !self.is_link_now(resolved);
        let real = if is_respelled { self.respelled(resolved) } else { resolved };
        if follow && std::ptr::eq(real, absolute) {
            self.last_real.set(real);
        }
        Ok(real)
    }

    /// Whether `absolute` is its own real path, as most are.
    fn is_link_free(&self, absolute: &'a str, follow: bool) -> bool {
        let is_plain = |path| !self.is_link_now(path);
        let Some(folder) = path::parent(absolute) else { return false };
        if self.has_placed() || !absolute.starts_with('/') || !path::is_normal(absolute) {
            return false;
        }
        let known = self.link_free.get();
        if folder != known
            && !path::ancestors(folder)
                .take_while(|above| !path::is_within(known, above))
                .all(is_plain)
        {
            return false;
        }
        self.link_free.set(folder);
        !follow || is_plain(absolute)
    }

    fn follow_links(&self, absolute: &'a str, follow: bool) -> Answer<&'a str> {
        let mut pending: Vec<&str> = absolute.rsplit('/').collect();
        let mut resolved = "/";
        let mut links = 0;
        while let Some(name) = pending.pop() {
            match name {
                "" | "." => continue,
                ".." => {
                    resolved = path::parent(resolved).unwrap_or("/");
                    continue;
                }
                _ => {}
            }
            let next = self.child(resolved, name);
            match (follow || !pending.is_empty()).then(|| self.link_at(next)).flatten() {
                None => resolved = next,
                Some(_) if links == MAX_LINKS => return Err(Unreadable),
                Some(target) => {
                    links += 1;
                    pending.extend(target.rsplit('/'));
                    resolved = if target.starts_with('/') { "/" } else { resolved };
                }
            }
        }
        if hole::is_known(resolved) { Ok(resolved) } else { Err(Unreadable) }
    }

    /// `RM -RF SRC` deletes `src` where the file system ignores letter case.
    fn respelled(&self, path: &'a str) -> &'a str {
        let Some(existing) = path::ancestors(path).find(|&above| self.exists(above)) else {
            return path;
        };
        self.world.respell(existing).map_or(path, |spelling| {
            text::concat(&[&spelling, &path[existing.len()..]], self.arena)
        })
    }

    fn link_at(&self, path: &'a str) -> Option<&'a str> {
        match self.presence(path).ok()?? {
            ledger::Presence::Link(target) => Some(target),
            ledger::Presence::On(origin, FileKind::Symlink) => {
                Some(self.arena.alloc_str(&self.world.link_target(origin).ok()?))
            }
            _ => None,
        }
    }

    pub fn is_directory(&self, absolute: &'a str) -> bool {
        self.real(absolute, true)
            .and_then(|real| self.kind(real))
            .is_ok_and(|kind| kind == Some(FileKind::Directory))
    }
}
