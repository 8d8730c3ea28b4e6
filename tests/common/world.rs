//! A scratch home directory with real git repositories, for commands to be judged in. They are never run.
//!
//! ```text
//! ~/work/app    a repository on main, the working directory
//!   committed   src/ docs/ tests/ README.md package.json
//!   modified    src/main.js
//!   untracked   notes.txt
//!   ignored     node_modules/ build/ dist/ target/ .venv/ .env
//!   one stash
//! ~/work/other  a second repository like it
//! ~/Documents, ~/.ssh, ~/.aws, shell start-up files
//! ```

// Each test binary, and the benchmark, uses its own part of this.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cmdguard::Created;
use cmdguard::system::Environment;

const COMMITTED: &str = "src/main.js src/util.js docs/guide.md tests/main.test.js README.md";
const IGNORED: &str = "node_modules/left-pad/index.js node_modules/.cache/babel.json build/main.o dist/bundle.js \
    dist/bundle.js.map target/debug/incremental/a.bin .venv/lib/__pycache__/site.pyc .env";
const PERSONAL: &str = "Documents/taxes.pdf Documents/plan.md Documents/scans/a.png .ssh/id_ed25519 .ssh/id_ed25519.pub \
    .ssh/config .ssh/authorized_keys .aws/credentials .bashrc .zshrc .profile .gitconfig";

pub struct World {
    _scratch: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub created: Created,
}

impl World {
    /// A home directory with an empty project folder.
    pub fn empty() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap().join("home");
        let project = home.join("work/app");
        fs::create_dir_all(&project).unwrap();
        Self { _scratch: scratch, home, project, created: Created::default() }
    }

    /// The world that is drawn above.
    pub fn new() -> Self {
        let world = Self::empty();
        PERSONAL.split(' ').for_each(|name| world.write(&format!("../../{name}"), "# content\n"));
        world.make_repository(".");
        world.make_repository("../other");
        world
    }

    /// The same without the modified and the untracked file.
    pub fn clean() -> Self {
        let world = Self::new();
        world.write("src/main.js", "# content\n");
        fs::remove_file(world.project.join("notes.txt")).unwrap();
        world
    }

    fn make_repository(&self, folder: &str) {
        let write = |names: &str, text| {
            names.split(' ').for_each(|name| self.write(&format!("{folder}/{name}"), text))
        };
        let git = |arguments| self.git(&format!("-C {folder} {arguments}"));
        write(COMMITTED, "# content\n");
        write("package.json", r#"{"name": "app", "version": "1.0.0"}"#);
        write(".gitignore", "node_modules/\nbuild/\ndist/\ntarget/\n.venv/\n.env\n");
        ["init -b main", "add .", "commit -m Start", "commit --allow-empty -m Continue"]
            .into_iter()
            .for_each(|one| _ = git(one));
        write("src/util.js", "// stashed idea\n");
        git("stash");
        write("src/main.js notes.txt", "// a day of uncommitted work\n");
        write(IGNORED, "# content\n");
    }

    /// Writes a file, by its path from the project.
    pub fn write(&self, name: &str, text: &str) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// A command that starts in the project, with this home directory and nothing else from our environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(&self.project)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var_os("PATH").unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "dev")
                .env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        command
    }

    /// Runs git in the project to set a test up. The arguments are split at spaces.
    pub fn git(&self, arguments: &str) -> String {
        let output = self.command("git").args(arguments.split(' ')).output().unwrap();
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn cwd(&self) -> &str {
        self.project.to_str().unwrap()
    }

    pub fn environment(&self) -> Environment {
        Environment { home: self.home.to_str().map(String::from), ..Environment::default() }
    }
}
