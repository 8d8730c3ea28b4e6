//! The few facts that can be read from a `.git` folder without starting git.

use super::Disk;
use crate::{hole, path};

const MAX_FILE_BYTES: usize = 64 * 1024 * 1024;
/// What `HEAD` names when the refs are kept in tables that only git reads.
const REFTABLE_HEAD: &str = "refs/heads/.invalid";

impl<'a> Disk<'a> {
    fn store_file(&self, folder: &str, name: &str) -> Option<&'a str> {
        let file = self.child(folder, name);
        let mut files = self.store_files.borrow_mut();
        *files.entry(file).or_insert_with(|| self.read(file, MAX_FILE_BYTES).ok())
    }

    /// The folder with the `HEAD` and index of a work tree. That of a submodule or a linked worktree lies elsewhere.
    pub fn store(&self, top: &str) -> &'a str {
        let link = self.store_file(top, ".git").and_then(|text| text.strip_prefix("gitdir: "));
        path::join(top, link.map_or(".git", str::trim_end), self.arena)
    }

    /// Whether git would take `folder` for the top of a work tree.
    pub fn is_work_tree(&self, folder: &str) -> bool {
        self.exists(self.child(folder, ".git"))
            && self.exists(self.child(self.store(folder), "HEAD"))
    }

    fn head_file(&self, top: &str) -> Option<&'a str> {
        Some(self.store_file(self.store(top), "HEAD")?.strip_prefix("ref: ")?.trim_end())
    }

    /// The full name of the branch that is checked out, or `HEAD` if none is.
    pub fn head(&self, top: &str) -> &'a str {
        match self.head_file(top) {
            Some(REFTABLE_HEAD) => match self.world.git(top, &["symbolic-ref", "-q", "HEAD"]) {
                Ok(name) => self.arena.alloc_str(name.trim_end()),
                Err(_) => "HEAD",
            },
            name => name.unwrap_or("HEAD"),
        }
    }

    /// The folder with the refs, which linked worktrees share.
    fn shared_store(&self, top: &str) -> &'a str {
        let store = self.store(top);
        let shared = self.store_file(store, "commondir");
        shared.map_or(store, |folder| path::join(store, folder.trim_end(), self.arena))
    }

    /// A ref is a file, so where letter case is ignored it can be named in any.
    pub fn ref_spelling(&self, top: &str, name: &'a str) -> &'a str {
        let real = self.world.respell(self.child(self.shared_store(top), name));
        let tail = real.as_deref().and_then(|real| real.get(real.len().checked_sub(name.len())?..));
        tail.filter(|tail| tail.eq_ignore_ascii_case(name))
            .map_or(name, |tail| self.arena.alloc_str(tail))
    }

    /// Whether there is a ref of this full name; `None` if only git could tell.
    pub fn has_ref(&self, top: &str, name: &str) -> Option<bool> {
        if !hole::is_known(name) || self.head_file(top) == Some(REFTABLE_HEAD) {
            return None;
        }
        let shared = self.shared_store(top);
        let packed = self.child(shared, "packed-refs");
        if self.info(self.child(shared, name)).ok()?.is_some() {
            return Some(true);
        } else if self.info(packed).ok()?.is_none() {
            return Some(false);
        }
        let packed = self.store_file(shared, "packed-refs")?;
        self.spend(packed.len() / 4096).ok().filter(|()| packed.len() < MAX_FILE_BYTES)?;
        Some(packed.contains(&format!(" {name}\n")))
    }
}
