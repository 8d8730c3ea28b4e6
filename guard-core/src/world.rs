//! Everything that the analysis may ask of the machine.
//!
//! Paths are absolute and use `/`. Nothing here changes anything, and nothing is
//! asked unless a finding depends on the answer.

use std::io;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Symlink,
    /// A device, FIFO or socket.
    Special,
}

#[derive(Clone, Copy, Debug)]
pub struct FileInfo {
    pub kind: FileKind,
    pub size: u64,
}

pub trait World {
    /// `HOME`, `TMPDIR` or `USER`. The rest of the environment may differ from the agent's, so it counts as unknown.
    fn variable(&self, name: &str) -> Option<&str>;

    /// What is at `path`, without following a final symlink; `None` if nothing is.
    fn info(&self, path: &str) -> io::Result<Option<FileInfo>>;

    fn link_target(&self, path: &str) -> io::Result<String>;

    /// Whether any file system here may ignore letter case. If not, [`Self::respell`] is spared.
    fn may_ignore_case(&self) -> bool {
        true
    }

    /// How the file system spells an existing path, if it ignores letter case and spells it otherwise.
    fn respell(&self, _path: &str) -> Option<String> {
        None
    }

    fn list(&self, directory: &str) -> io::Result<Vec<(String, FileKind)>>;

    /// The first `limit` bytes of a regular file.
    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>>;

    /// What a read-only git command prints. Failing, or taking too long, is an error.
    fn git(&self, directory: &str, arguments: &[&str]) -> io::Result<String>;

    /// Says that [`Self::git`] will soon be asked this, so that git can work on several answers at once.
    fn start_git(&self, _directory: &str, _arguments: &[&str]) {}

    /// Whether this agent session was seen to create what is now at `path`.
    fn created_by_session(&self, _path: &str) -> bool {
        false
    }
}

/// A machine that answers nothing, for judging text alone. Whatever depends on a file counts as doubt.
pub struct NoWorld;

impl World for NoWorld {
    fn variable(&self, _: &str) -> Option<&str> {
        None
    }

    fn info(&self, _: &str) -> io::Result<Option<FileInfo>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn link_target(&self, _: &str) -> io::Result<String> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn list(&self, _: &str) -> io::Result<Vec<(String, FileKind)>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn read(&self, _: &str, _: usize) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn git(&self, _: &str, _: &[&str]) -> io::Result<String> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
