//! A small project that exists only in memory, for the targets that judge a whole command.

use std::io;

use cmdguard::RULES;
use guard_core::world::{FileInfo, FileKind};
use guard_core::{Policy, Request, World, path};

/// Each path, with a file's content or a link's target.
const TREE: [(&str, FileKind, &str); 16] = [
    ("/", FileKind::Directory, ""),
    ("/tmp", FileKind::Directory, ""),
    ("/h", FileKind::Directory, ""),
    ("/h/p", FileKind::Directory, ""),
    ("/h/p/.git", FileKind::Directory, ""),
    ("/h/p/.env", FileKind::File, "A=b\n"),
    ("/h/p/a", FileKind::File, "src\nbuild\n"),
    ("/h/p/s.sh", FileKind::File, "#!/bin/sh\ncd \"$1\" && . ./s.sh\nrm -r \"${2:-build}\"\n"),
    ("/h/p/package.json", FileKind::File, r#"{"scripts": {"a": "rm -r build && npm run a"}}"#),
    ("/h/p/src", FileKind::Directory, ""),
    ("/h/p/src/é.js", FileKind::File, ""),
    ("/h/p/src/up", FileKind::Symlink, ".."),
    ("/h/p/build", FileKind::Directory, ""),
    ("/h/p/build/a.o", FileKind::File, "\0"),
    ("/h/p/loop", FileKind::Symlink, "loop"),
    ("/h/p/fifo", FileKind::Special, ""),
];

struct Imagined;

fn content(path: &str, wanted: FileKind) -> io::Result<&'static str> {
    let found = TREE.iter().find(|&&(name, kind, _)| name == path && kind == wanted);
    found.map(|entry| entry.2).ok_or(io::ErrorKind::NotFound.into())
}

impl World for Imagined {
    fn variable(&self, name: &str) -> Option<&str> {
        (name == "HOME").then_some("/h")
    }

    fn info(&self, path: &str) -> io::Result<Option<FileInfo>> {
        let found = TREE.iter().find(|entry| entry.0 == path);
        Ok(found.map(|&(_, kind, content)| FileInfo { kind, size: content.len() as u64 }))
    }

    fn link_target(&self, path: &str) -> io::Result<String> {
        content(path, FileKind::Symlink).map(String::from)
    }

    fn list(&self, directory: &str) -> io::Result<Vec<(String, FileKind)>> {
        content(directory, FileKind::Directory)?;
        let inside = TREE.iter().filter(|entry| path::parent(entry.0) == Some(directory));
        Ok(inside.map(|&(name, kind, _)| (path::file_name(name).into(), kind)).collect())
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        Ok(content(path, FileKind::File)?.bytes().take(limit).collect())
    }

    fn git(&self, _: &str, arguments: &[&str]) -> io::Result<String> {
        let status = " M src/é.js\0?? a\0!! build/\0!! .env\0";
        Ok(if arguments.contains(&"status") { status } else { "" }.into())
    }
}

/// Judges and explains `command` in the project.
pub fn judge(command: &str) {
    let request = Request::shell(command, "/h/p");
    let (_, verdict) = guard_core::explain(&Policy::new(&RULES), &request, &Imagined);
    assert!(verdict.reason().len() < 10_000);
}
