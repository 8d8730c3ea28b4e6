//! What git's index says that `git status` does not.
//!
//! The status keeps quiet about a clean submodule, and about a file that is marked
//! `assume-unchanged` or `skip-worktree`. An index of the usual form is read here,
//! which spares a second git process; for any other, git lists it.

use std::ops::Range;

use crate::disk::Disk;

/// A larger index is not read, and git is asked instead.
const MAX_INDEX_BYTES: usize = 256 * 1024 * 1024;
const MODE_AT: usize = 24;
/// An entry's times, device, inode, mode, owner, size and SHA-1 stand before its flags.
const FLAGS_AT: usize = 60;
const SUBMODULE_MODE: u32 = 0o160_000;
const ASSUME_UNCHANGED: u16 = 0x8000;
/// `skip-worktree` and `intent-to-add` are extended flags.
const EXTENDED: u16 = 0x4000;
const CONFLICT_STAGE: u16 = 0x3000;
const NAME_LENGTH: u16 = 0x0fff;
/// How the id of an empty file starts, with SHA-1 and with SHA-256. `git add -N` stages one.
const EMPTY_BLOBS: [&str; 2] = ["e69de29bb2d1", "473a0f4c3be8"];

/// The arguments whose output [`Index::from_listing`] reads.
pub const LISTING: [&str; 4] = ["ls-files", "-z", "-v", "--stage"];

/// A file whose edits git does not look for.
pub struct Marked<'a> {
    pub name: &'a str,
    pub staged_id: &'a str,
    /// Git does not write to it either.
    pub is_skipped: bool,
}

#[derive(Default)]
pub struct Index<'a> {
    bytes: Vec<u8>,
    /// Where in `bytes` each name is, in order.
    names: Vec<Range<usize>>,
    /// Submodules, and repositories that were added without being declared as such.
    pub modules: Vec<&'a str>,
    pub marked: Vec<Marked<'a>>,
    /// It may have a conflict or an intent to add, and then `git stash` refuses.
    pub is_unsettled: bool,
}

impl<'a> Index<'a> {
    /// `None` for anything but a whole index of version 2 or 3, with SHA-1 ids and no marks.
    pub fn read(disk: &Disk<'a>, top: &'a str) -> Option<Self> {
        let file = disk.child(disk.store(top), "index");
        let mut index = Self::default();
        if disk.info(file).ok()?.is_none() {
            return Some(index);
        }
        let bytes = disk.world.read(file, MAX_INDEX_BYTES).ok()?;
        let [b'D', b'I', b'R', b'C', 0, 0, 0, 2 | 3, count @ ..] = *bytes.first_chunk::<12>()?
        else {
            return None;
        };
        let mut at = 12;
        for _ in 0..u32::from_be_bytes(count) {
            let flags = u16::from_be_bytes(*bytes.get(at + FLAGS_AT..)?.first_chunk()?);
            let start = at + FLAGS_AT + 2;
            let name = start..start + usize::from(flags & NAME_LENGTH);
            // A split index leaves names out, and keeps most entries in another file.
            if flags & (ASSUME_UNCHANGED | EXTENDED) != 0
                || name.is_empty()
                || *bytes.get(name.end)? != 0
            {
                return None;
            }
            if bytes[at + MODE_AT..].starts_with(&SUBMODULE_MODE.to_be_bytes()) {
                index
                    .modules
                    .push(disk.arena.alloc_str(str::from_utf8(&bytes[name.clone()]).ok()?));
            }
            index.is_unsettled |= flags & CONFLICT_STAGE != 0;
            at += (name.end + 1 - at).next_multiple_of(8);
            index.names.push(name);
        }
        (!bytes.get(at..)?.starts_with(b"link")).then_some(Self { bytes, ..index })
    }

    pub fn from_listing(listing: &'a str) -> Self {
        let mut index = Self::default();
        for (fields, name) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
            let mut fields = fields.split(' ');
            let [tag, mode, staged_id, stage] = [(); 4].map(|()| fields.next().unwrap_or_default());
            if u32::from_str_radix(mode, 8) == Ok(SUBMODULE_MODE) {
                index.modules.push(name);
            } else if matches!(tag, "h" | "s" | "S") && mode.starts_with("100") {
                index.marked.push(Marked { name, staged_id, is_skipped: tag != "h" });
            }
            index.is_unsettled |=
                stage != "0" || EMPTY_BLOBS.iter().any(|id| staged_id.starts_with(id));
            index.names.push(index.bytes.len()..index.bytes.len() + name.len());
            index.bytes.extend(name.bytes());
        }
        index
    }

    /// Whether it has the file `name`, or anything below a folder of that name.
    pub fn tracks(&self, name: &str) -> bool {
        let first_from = |start: &[u8]| {
            let at = self.names.partition_point(|name| self.bytes[name.clone()] < *start);
            self.names.get(at).map_or(&[][..], |name| &self.bytes[name.clone()])
        };
        let folder = [name.as_bytes(), b"/"].concat();
        first_from(name.as_bytes()) == name.as_bytes() || first_from(&folder).starts_with(&folder)
    }
}
