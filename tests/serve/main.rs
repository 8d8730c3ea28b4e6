//! Drives `cmdguard serve` as the extension does. No command is ever run.
#![cfg(unix)]

mod approvals;
mod commands;
mod second_opinion;
mod tools;
mod workflow;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FORCE_PUSH: &str = "git push --force";

struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
    root: TempDir,
    project: PathBuf,
    started: Value,
    calls: usize,
}

impl Server {
    fn new(config: Value) -> Self {
        Self::with(config, "client", &[])
    }

    /// A session in a fresh repository. `config` is the user's layer, or null for none.
    fn with(config: Value, screen: &str, variables: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join("home");
        let project = home.join("project");
        fs::create_dir_all(home.join(".pi/agent/command-guard")).unwrap();
        if !config.is_null() {
            fs::write(home.join(".pi/agent/command-guard/rules.json"), config.to_string()).unwrap();
        }
        let isolated = |program| {
            let mut command = Command::new(program);
            command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &home);
            command
        };
        assert!(isolated("git").args(["init", "-q"]).arg(&project).status().unwrap().success());
        let mut child = isolated(env!("CARGO_BIN_EXE_cmdguard"))
            .arg("serve")
            .envs(variables.iter().copied())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let start = json!({"start": {"protocol": 1, "project": project, "screen": screen}});
        let mut server = Self { child, replies, root, project, started: Value::Null, calls: 0 };
        server.started = server.send(start);
        server
    }

    fn send_line(&mut self, line: &[u8]) -> Value {
        self.child.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }

    fn send(&mut self, message: Value) -> Value {
        self.send_line(message.to_string().as_bytes())
    }

    /// A call that joins the current batch.
    fn call(&mut self, tool: &str, input: Value) -> Value {
        self.calls += 1;
        let id = self.calls.to_string();
        self.send(json!({"call": {"id": id, "tool": tool, "input": input, "cwd": self.project}}))
    }

    /// A call in a turn of its own.
    fn alone(&mut self, tool: &str, input: Value) -> Value {
        self.send(json!({"turn": {}}));
        self.call(tool, input)
    }

    fn bash(&mut self, command: &str) -> Value {
        self.alone("bash", json!({"command": command, "timeout": 60}))
    }

    fn end(&mut self, failed: bool) {
        self.send(json!({"ended": {"id": self.calls.to_string(), "failed": failed}}));
    }

    fn answer(&mut self, choice: &str, text: &str) -> Value {
        self.send(json!({"answer": {"choice": choice, "text": text}}))
    }

    /// What a slash command shows.
    fn slash(&mut self, line: &str) -> String {
        let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
        self.send(json!({"command": {"name": name, "arguments": arguments}}))["notices"].to_string()
    }

    fn write(&self, path: &str, content: &str) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let status = self.child.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "serve ends cleanly with its input");
    }
}

/// Asserts the kind of a reply's step, and that the reply mentions each text.
macro_rules! step {
    ($reply:expr, $kind:literal $(, $text:expr)*) => {{
        let reply: serde_json::Value = $reply;
        assert_eq!(reply["step"]["kind"], $kind, "{reply:#}");
        $(assert!(reply.to_string().contains($text), "no {:?} in {reply:#}", $text);)*
        reply
    }};
}
use step;

#[test]
fn a_bad_line_is_refused_by_its_number_and_the_next_is_served() {
    let mut server = Server::new(Value::Null);
    for (number, line) in [&b"{"[..], b"\xff", b"{\"nap\":{}}", br#"{"answer":{"choice":"allow"}}"#]
        .iter()
        .enumerate()
    {
        let reply = server.send_line(line);
        assert!(reply["error"].is_string() && reply["step"].is_null(), "{reply}");
        assert_eq!(reply["id"], number + 2);
    }
    step!(server.bash("ls"), "run");
}

#[test]
fn another_protocol_version_checks_nothing() {
    let mut server = Server::new(Value::Null);
    server.send(json!({"start": {"protocol": 2, "project": "/", "screen": "none"}}));
    assert!(server.bash("ls")["error"].as_str().unwrap().contains("different releases"));
}

#[test]
fn the_first_start_writes_a_starter_and_a_later_one_reports_mistakes() {
    let server = Server::new(Value::Null);
    assert!(server.root.path().join("home/.pi/agent/guard.json").exists());
    assert_eq!(server.started["status"], "guard: on");
    let server = Server::new(json!({"dialogTimeout": 5}));
    assert!(
        server.started["notices"].to_string().contains("dialogTimeoutMs"),
        "{}",
        server.started
    );
}

#[test]
fn without_a_screen_an_ask_follows_the_headless_setting() {
    step!(Server::with(json!({}), "none", &[]).bash(FORCE_PUSH), "block", "git-force-push");
    let mut lenient = Server::with(json!({"headless": "allow"}), "none", &[]);
    step!(lenient.bash(FORCE_PUSH), "run");
    step!(lenient.bash("rm -rf /"), "block");
}

#[test]
fn a_subagent_is_headless_unless_the_user_skips_it() {
    let subagent = |config| Server::with(config, "client", &[("PI_SUBAGENT_CHILD", "1")]);
    step!(subagent(json!({})).bash(FORCE_PUSH), "block");
    step!(subagent(json!({"subagents": "skip"})).bash(FORCE_PUSH), "run");
    let locked = json!({"subagents": "skip", "addRules": [{"id": "no-deploy", "pattern": "^deploy", "locked": true}]});
    step!(subagent(locked).bash("deploy"), "block");
}

#[test]
fn the_installed_package_is_the_guards_own() {
    let mut server = Server::with(json!({}), "client", &[("CMDGUARD_PACKAGE", "/opt/tools/guard")]);
    step!(
        server.bash("echo 'export default () => {}' > /opt/tools/guard/extension/index.ts"),
        "block"
    );
    step!(server.bash("echo x > /opt/tools/other.txt"), "run");
}

#[test]
fn only_a_terminal_gets_an_alert() {
    let alert = |screen, notify| {
        let mut server =
            Server::with(json!({}), screen, &[("TMUX", "1"), ("DCG_PI_NOTIFY", notify)]);
        step!(server.bash(FORCE_PUSH), "ask")["step"]["alert"]["otherwise"].clone()
    };
    assert_eq!(alert("terminal", "on"), "\x07");
    assert_eq!(alert("terminal", "off"), Value::Null);
    assert_eq!(alert("client", "on"), Value::Null);
}

#[test]
fn stops_and_answers_are_logged_without_the_command() {
    let mut server = Server::new(json!({}));
    server.bash("git push --force https://user:hunter2@example.com/r");
    server.answer("block", "");
    let log =
        fs::read_to_string(server.root.path().join("home/.local/state/cmdguard/log.v1.jsonl"))
            .unwrap();
    assert_eq!(log.matches("git-force-push").count(), 2);
    assert!(log.contains(r#""answer":"blocked""#) && !log.contains("hunter2"), "{log}");
}
