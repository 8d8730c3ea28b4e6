//! A scratch home with one repository in it, and the binary pointed at both.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::common::World;

pub const USER: &str = ".config/cmdguard/rules.json";
pub const USER_RULES: &str = ".pi/agent/command-guard/rules.json";
pub const USER_GUARD: &str = ".pi/agent/guard.json";
pub const MANAGED: &str = ".pi/agent/command-guard/managed.json";
pub const TRUST_STORE: &str = ".local/state/cmdguard/trust.json";
pub const PROJECT: &str = "app/.cmdguard/rules.json";
pub const GIT_GUARDS: &str = "app/.pi/prevent-destructive-commands.json";

pub struct Home {
    world: World,
    pub cwd: &'static str,
    pub variables: Vec<(&'static str, String)>,
}

impl Home {
    /// `app` has untracked work in `src`, `data` and `out`, and a tracked, unchanged `clean`.
    pub fn new() -> Self {
        let home = Self { world: World::empty(), cwd: "app", variables: Vec::new() };
        home.write("app/clean/file", "tracked");
        for arguments in ["init", "add .", "commit -m First"] {
            home.world.git(&format!("-C ../../app {arguments}"));
        }
        for file in ["app/src/new.rs", "app/data/a/one", "app/out/two", "notes/todo"] {
            home.write(file, "unsaved");
        }
        home
    }

    pub fn with(file: &str, layer: Value) -> Self {
        let home = Self::new();
        home.layer(file, layer);
        home
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.world.home.join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    pub fn layer(&self, file: &str, layer: Value) {
        self.write(file, format!("{layer:#}"));
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    #[cfg(unix)]
    pub fn link(&self, link: &str, target: &str) {
        fs::create_dir_all(self.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path(link)).unwrap();
    }

    fn command(&self) -> Command {
        let mut command = self.world.cmdguard();
        command.envs(self.variables.iter().cloned()).current_dir(self.path(self.cwd));
        command
    }

    /// The exit code, and both streams.
    pub fn run(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.command().args(arguments).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    pub fn verdict(&self, command: &str) -> Value {
        serde_json::from_str(&self.run(&["check", "--json", command]).1).unwrap()
    }

    #[track_caller]
    pub fn expect(&self, decision: &str, commands: &[&str]) {
        for command in commands {
            let verdict = self.verdict(command);
            assert_eq!(verdict["decision"], decision, "{command}: {verdict}");
        }
    }

    pub fn status(&self) -> String {
        self.run(&["status"]).1
    }

    #[track_caller]
    pub fn trust(&self) {
        assert_has(&self.run(&["trust", "--yes"]).1, "Trusted ");
    }

    pub fn serve(&self) -> Chat {
        let mut command = self.command();
        let mut child =
            command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut chat = Chat { replies: BufReader::new(child.stdout.take().unwrap()), child };
        chat.send(json!({ "start": { "protocol": 1, "project": self.path(self.cwd), "screen": "client" } }));
        chat
    }
}

/// A `cmdguard serve` child.
pub struct Chat {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Chat {
    pub fn send(&mut self, message: Value) -> String {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        reply
    }

    /// Types a slash command.
    pub fn say(&mut self, line: &str) -> String {
        let (name, arguments) = line[1..].split_once(' ').unwrap_or((&line[1..], ""));
        self.send(json!({ "command": { "name": name, "arguments": arguments } }))
    }
}

impl Drop for Chat {
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
