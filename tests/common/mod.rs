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

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cmdguard::system::{Environment, System};
use cmdguard::{Created, Decision, RULES, Request, Verdict};
use guard_core::Policy;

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

    pub fn cmdguard(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_cmdguard"))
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

    pub fn judge(&self, policy: &Policy<'_>, request: &Request<'_>) -> Verdict {
        guard_core::check(policy, request, &System::new(&self.environment(), &self.created))
    }

    pub fn check(&self, command: &str) -> Verdict {
        self.judge(&Policy::new(&RULES), &Request::shell(command, self.cwd()))
    }

    /// Checks a table of cases. Each starts a line with `allow`, `ask` or `deny`; an indented line goes on the one before.
    #[track_caller]
    pub fn expect(&self, table: &str) {
        let margin = table.lines().nth(1).map_or(0, |line| line.len() - line.trim_start().len());
        let mut cases: Vec<(&str, String)> = Vec::new();
        for line in
            table.lines().filter_map(|line| line.get(margin..)).filter(|line| !line.is_empty())
        {
            let (wanted, command) = line.split_at(6);
            match (wanted.trim(), cases.last_mut()) {
                ("", Some((_, earlier))) => *earlier += &format!("\n{command}"),
                (wanted, _) => cases.push((wanted, command.into())),
            }
        }
        assert!(!cases.is_empty());
        let mistake = |(wanted, command): &(&str, String)| {
            let verdict = self.check(command);
            let found: Vec<_> = verdict
                .findings
                .iter()
                .map(|finding| format!("{}: {}", finding.rule, finding.detail))
                .collect();
            (verdict.decision.to_string() != *wanted).then(|| {
                format!("wanted {wanted}, got {}: {command}\n    {found:?}\n", verdict.decision)
            })
        };
        let mistakes: String = cases.iter().filter_map(mistake).collect();
        assert!(mistakes.is_empty(), "\n{mistakes}");
    }
}

pub fn with_profile<'r>(rules: &'r guard_core::Ruleset, name: &str) -> Policy<'r> {
    let mut policy = Policy::new(rules);
    policy.profiles.push(rules.profile(name).unwrap());
    policy
}

pub fn is_stopped(verdict: &Verdict) -> bool {
    verdict.decision != Decision::Allow
}

/// Fails if a generated file is stale, or rewrites it when `UPDATE_GENERATED` is set.
#[track_caller]
pub fn assert_current(name: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&path, text).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|found| found == text),
        "{name} is stale: run the tests with UPDATE_GENERATED=1"
    );
}
