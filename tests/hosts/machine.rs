//! A scratch home with one project, and the binary run inside it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use cmdguard::hosts::{Example, Host};
use serde_json::Value;

use crate::common::World;

pub const BINARY: &str = env!("CARGO_BIN_EXE_cmdguard");
/// A command that the default policy asks about, and one that it denies.
pub const ASKED: &str = "git push --force";
pub const DENIED: &str = "cmdguard uninstall";
pub const HOSTS: [&str; 6] = ["claude", "codex", "gemini", "copilot", "cursor", "opencode"];

pub struct Machine {
    pub home: PathBuf,
    pub project: String,
    world: World,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = start(command);
        // A program that takes no input may be gone already.
        let _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap().into()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// The decision in any host's reply, or "allow" for silence.
    pub fn decision(&self) -> &'static str {
        assert_eq!((self.code, &*self.err), (0, ""), "{self:?}");
        let stop =
            ["deny", "ask"].into_iter().find(|word| self.out.contains(&format!(":\"{word}\"")));
        assert!(stop.is_some() || ["", "{\"permission\":\"allow\"}\n"].contains(&&*self.out));
        stop.unwrap_or("allow")
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Machine {
    /// The project is a repository with the untracked files `notes.txt`, `sub/draft.txt` and `.env`.
    pub fn new() -> Self {
        let world = World::empty();
        ["notes.txt", "sub/draft.txt", ".env"].iter().for_each(|file| world.write(file, "work\n"));
        world.git("init");
        Self { home: world.home.clone(), project: world.cwd().into(), world }
    }

    /// Writes a file, by its path from the home directory.
    pub fn write(&self, file: &str, text: &str) {
        self.world.write(self.home.join(file).to_str().unwrap(), text);
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.home.join(file)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        self.world.command(program)
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(BINARY).args(arguments), b"")
    }

    /// Runs with an empty `PATH`, so that the agents of the real machine are not found.
    pub fn run_alone(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(BINARY).args(arguments).env("PATH", self.home.join("bin")), b"")
    }

    pub fn hook(&self, host: &str, message: &Value) -> Ran {
        Ran::of(self.command(BINARY).args(["hook", host]), message.to_string().as_bytes())
    }

    pub fn message(&self, host: &str, command: &str) -> Value {
        (Host::named(host).unwrap().example)(Example { command, cwd: &self.project, session: "s1" })
    }

    pub fn shell(&self, host: &str, command: &str) -> Ran {
        self.hook(host, &self.message(host, command))
    }

    /// A hook that waits for its input.
    pub fn start_hook(&self, host: &str) -> Child {
        start(self.command(BINARY).args(["hook", host]))
    }

    /// Starts `count` hooks, and only then gives each the command. Returns their decisions.
    pub fn all_at_once(&self, count: usize, host: &str, command: &str) -> Vec<&'static str> {
        let mut hooks: Vec<_> = (0..count).map(|_| self.start_hook(host)).collect();
        let message = self.message(host, command).to_string();
        for hook in &mut hooks {
            hook.stdin.take().unwrap().write_all(message.as_bytes()).unwrap();
        }
        hooks
            .into_iter()
            .map(|hook| Ran::from(hook.wait_with_output().unwrap()).decision())
            .collect()
    }

    pub fn state(&self) -> PathBuf {
        self.home.join(".local/state/cmdguard")
    }

    pub fn state_files(&self) -> Vec<PathBuf> {
        fn below(path: PathBuf) -> Vec<PathBuf> {
            match fs::read_dir(&path) {
                Ok(entries) => entries.flat_map(|entry| below(entry.unwrap().path())).collect(),
                Err(_) => path.exists().then_some(path).into_iter().collect(),
            }
        }
        below(self.state())
    }

    pub fn log(&self, filters: &[&str]) -> Vec<Value> {
        let log = self.run(&[&["log", "--json"], filters].concat()).json();
        log["entries"].as_array().unwrap().clone()
    }
}
