//! Runs a command in a scratch project, and takes stock of the versions that can still be had there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::{self, Stdio};

use crate::commands::{Command, assert_confined};
use crate::common::World;
use crate::states::MARK;

pub struct Sandbox {
    pub world: World,
}

#[derive(Default)]
pub struct Holdings {
    /// The versions in each file, by its path from the project.
    files: BTreeMap<PathBuf, Vec<String>>,
    /// The versions that a ref, a stash entry or the index reaches, in any repository.
    in_git: Vec<String>,
    /// Those that a stash entry adds to the commit that it was made on.
    stashed: Vec<String>,
    /// Where each symlink leads.
    links: BTreeMap<PathBuf, PathBuf>,
    /// The lines of `git status`, with commas between them.
    pub status: String,
}

fn versions(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    text.split_whitespace().filter(|word| word.starts_with(MARK)).map(String::from).collect()
}

impl Sandbox {
    pub fn new() -> Self {
        Self { world: World::empty() }
    }

    /// `HOME` is a scratch folder, and git does not look for a repository above the project.
    fn program(&self, name: &str) -> process::Command {
        let mut command = self.world.command(name);
        command.env("GIT_CEILING_DIRECTORIES", self.world.project.parent().unwrap());
        command.env("GIT_CONFIG_NOSYSTEM", "1").stdin(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// Says whether the command succeeded.
    pub fn run(&self, command: &Command) -> bool {
        let World { home, project, .. } = &self.world;
        assert!(home.starts_with(std::env::temp_dir().canonicalize().unwrap()));
        assert!(project.starts_with(home) && project.canonicalize().unwrap() == *project);
        assert_confined(command.text());
        // A link that only leads down stays inside wherever it is moved.
        for link in self.entries().iter().filter(|path| path.is_symlink()) {
            let leads_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
            assert!(fs::read_link(link).unwrap().components().all(leads_down), "{link:?}");
        }
        self.program("bash").args(["-c", command.text()]).output().unwrap().status.success()
    }

    /// All that is in the project, without what `.git` folders hold.
    fn entries(&self) -> Vec<PathBuf> {
        let (mut entries, mut pending) = (Vec::new(), vec![self.world.project.clone()]);
        while let Some(path) = pending.pop() {
            if path.is_dir() && !path.is_symlink() && !path.ends_with(".git") {
                pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            }
            entries.push(path);
        }
        entries
    }

    fn reachable(&self, store: &Path) -> Vec<String> {
        let git = || {
            let mut git = self.program("git");
            git.arg("--git-dir").arg(store);
            git
        };
        let stashes = fs::read_to_string(store.join("logs/refs/stash")).unwrap_or_default();
        let mut objects = git()
            .args(["rev-list", "--objects", "--no-object-names", "--all", "--indexed-objects"])
            .args(stashes.lines().filter_map(|line| line.split(' ').nth(1)))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let names = objects.stdout.take().unwrap();
        let contents = git().args(["cat-file", "--batch"]).stdin(names).output().unwrap();
        objects.wait().unwrap();
        versions(&contents.stdout)
    }

    fn stashed(&self) -> Vec<String> {
        if !self.world.project.join(".git/refs/stash").exists() {
            return Vec::new();
        }
        let arguments = ["log", "-g", "-p", "-m", "--first-parent", "refs/stash"];
        let patches = self.program("git").args(arguments).output().unwrap().stdout;
        let added = patches.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"+"));
        added.flat_map(versions).collect()
    }

    pub fn holdings(&self) -> Holdings {
        let mut holdings = Holdings { stashed: self.stashed(), ..Holdings::default() };
        let short = |path: &Path| path.strip_prefix(&self.world.project).unwrap().to_path_buf();
        for path in self.entries() {
            if path.is_symlink() {
                holdings.links.extend(path.canonicalize().map(|real| (short(&path), short(&real))));
            } else if path.ends_with(".git") {
                holdings.in_git.extend(self.reachable(&path));
            } else if path.is_file() {
                holdings.files.insert(short(&path), versions(&fs::read(&path).unwrap()));
            }
        }
        let status = self.program("git").args(["status", "-sb", "--ignored"]).output().unwrap();
        holdings.status = String::from_utf8_lossy(&status.stdout).replace('\n', ", ");
        holdings
    }
}

fn is_precious(path: &Path) -> bool {
    path.ends_with(".env") || path.extension().is_some_and(|ending| ending == "db")
}

/// Data at the top of a build folder is not output. A backup that `cp -b` has left is.
fn is_output(path: &Path) -> bool {
    let is_kept =
        is_precious(path) && path.parent().is_some_and(|folder| folder.ends_with("build"));
    let is_named = |name: &std::ffi::OsStr| {
        name == "node_modules"
            || name == "build" && !is_kept
            || name.as_encoded_bytes().ends_with(b".o")
    };
    path.iter().any(is_named) || path.to_string_lossy().ends_with('~')
}

impl Holdings {
    fn holds(&self, version: &String) -> bool {
        self.in_git.contains(version) || self.files.values().any(|held| held.contains(version))
    }

    /// Whether a file has gone or changed, or git has let go of a version.
    pub fn has_more_than(&self, after: &Self) -> bool {
        self.files.iter().any(|(path, held)| after.files.get(path) != Some(held))
            || self.in_git.iter().any(|version| !after.in_git.contains(version))
    }

    /// Where each version lay that was worth keeping and that can no longer be had.
    pub fn lost(&self, after: &Self, command: &Command) -> Vec<String> {
        let edited = command.edited.map(Path::new).map(|name| {
            let through =
                |(link, real): (&PathBuf, &PathBuf)| Some(real.join(name.strip_prefix(link).ok()?));
            self.links.iter().find_map(through).unwrap_or(name.into())
        });
        let is_edit = |path: &Path| {
            let is_ignored = |above: &Path| {
                let is_named = |line: &str| line.strip_prefix("!! ").map(Path::new) == Some(above);
                self.status.split(", ").any(is_named)
            };
            edited.as_deref() == Some(path) && !path.ancestors().any(is_ignored)
        };
        let files = self.files.iter().filter(|(path, _)| !is_output(path) && !is_edit(path));
        let in_git =
            (Path::new(".git"), if command.restages { &self.stashed } else { &self.in_git });
        let mut lost = BTreeMap::new();
        for (path, held) in [in_git].into_iter().chain(files.map(|(path, held)| (&**path, held))) {
            lost.extend(held.iter().filter(|one| !after.holds(one)).map(|one| (one, path)));
        }
        lost.iter().map(|(version, path)| format!("{version} in {}", path.display())).collect()
    }
}
