//! A quick look at git's index, to spare a second git process nearly every time.
//!
//! `git status` keeps quiet about a file that is marked `assume-unchanged` or
//! `skip-worktree`. Only git says which files those are; this says whether there can be any.

use crate::disk::Disk;
use crate::path;

/// A larger index is not read, and git is asked instead.
const MAX_INDEX_BYTES: usize = 256 * 1024 * 1024;
/// An entry's times, device, inode, mode, owner, size and SHA-1 stand before its flags.
const FLAGS_AT: usize = 60;
const ASSUME_UNCHANGED: u16 = 0x8000;
/// `skip-worktree` is one of the extended flags.
const EXTENDED: u16 = 0x4000;
const NAME_LENGTH: u16 = 0x0fff;

pub fn may_hide_changes<'a>(disk: &Disk<'a>, top: &'a str) -> bool {
    let link = disk
        .read(disk.child(top, ".git"), 4096)
        .ok()
        .and_then(|text| text.strip_prefix("gitdir: "));
    let folder = path::join(top, link.map_or(".git", str::trim_end), disk.arena);
    let index = disk.child(folder, "index");
    !matches!(disk.info(index), Ok(None))
        && !disk
            .world
            .read(index, MAX_INDEX_BYTES)
            .is_ok_and(|bytes| is_plain(&bytes) == Some(true))
}

/// `None` for anything but a whole index of version 2 or 3 with SHA-1 names.
fn is_plain(index: &[u8]) -> Option<bool> {
    let (header, mut entries) = index.split_first_chunk::<12>()?;
    let [b'D', b'I', b'R', b'C', 0, 0, 0, 2 | 3, count @ ..] = *header else { return None };
    for _ in 0..u32::from_be_bytes(count) {
        let flags = u16::from_be_bytes(*entries.get(FLAGS_AT..)?.first_chunk()?);
        let name_end = FLAGS_AT + 2 + usize::from(flags & NAME_LENGTH);
        // A split index leaves names out, and keeps most entries in another file.
        if flags & (ASSUME_UNCHANGED | EXTENDED) != 0
            || flags & NAME_LENGTH == 0
            || *entries.get(name_end)? != 0
        {
            return Some(false);
        }
        entries = entries.get((name_end + 1).next_multiple_of(8)..)?;
    }
    Some(!entries.starts_with(b"link"))
}
