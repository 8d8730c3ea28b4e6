//! Each way to have a command checked, ours and the peers'.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use cmdguard::hosts::{Example, Host};
use cmdguard::{Created, Guard, Request};
use serde::Deserialize;
use serde_json::json;

use crate::Bench;
use crate::measure::{Contestant, Launch, time};

/// Microseconds for each command, inside Node.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InNode {
    pub extension: Vec<f64>,
    pub safety_net: Vec<f64>,
}

impl Bench {
    pub fn launch(&self, program: &Path, arguments: &[&str], input: String) -> Launch {
        // Given a directory, or a program to look up, `Command` forks, which in a large parent takes longer than a hook.
        std::env::set_current_dir(&self.world.project).expect("the project");
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&folders)
            .map(|folder| folder.join(program))
            .find(|path| path.is_file());
        let mut command = Command::new(found.expect("a program to time"));
        command.env_clear().env("HOME", &self.world.home).env("PATH", folders);
        // This is shellfirm's fastest mode.
        command.args(arguments).env("SHELLFIRM_NO_CONTEXT", "1");
        Launch { command, input }
    }

    pub fn ours(&self, arguments: &[&str], input: String) -> Launch {
        self.launch(&self.options.built.join("cmdguard"), arguments, input)
    }

    pub fn message(&self, host: &str, command: &str) -> String {
        (Host::named(host).expect("a host").example)(Example {
            command,
            cwd: self.world.cwd(),
            session: "bench",
        })
        .to_string()
    }

    pub fn hook<'a>(&'a self, host: &'a str) -> Contestant<'a> {
        Box::new(move |command| Some(self.ours(&["hook", host], self.message(host, command))))
    }

    /// Another program of the build, called as Claude Code's hook.
    pub fn built<'a>(&'a self, name: &'a str) -> Contestant<'a> {
        Box::new(move |command| {
            Some(self.launch(
                &self.options.built.join(name),
                &["hook", "claude"],
                self.message("claude", command),
            ))
        })
    }

    pub fn empty(&self) -> Contestant<'_> {
        self.built("examples/empty")
    }

    pub fn check(&self) -> Contestant<'_> {
        Box::new(|command| Some(self.ours(&["check", "-"], command.into())))
    }

    pub fn robot(&self) -> Contestant<'_> {
        Box::new(|command| Some(self.ours(&["--robot", "test", command], String::new())))
    }

    pub fn shellfirm(&self) -> Contestant<'_> {
        Box::new(|command| {
            Some(self.launch(
                self.options.shellfirm.as_ref()?,
                &["check", "--hook", "claude-code"],
                self.message("claude", command),
            ))
        })
    }

    pub fn safety_net(&self) -> Contestant<'_> {
        Box::new(|command| {
            let script = self.options.safety_net.as_ref()?.join("dist/bin/cc-safety-net.js");
            Some(self.launch(
                Path::new("node"),
                &[script.to_str()?, "hook", "--coding-cli"],
                self.message("claude", command),
            ))
        })
    }

    pub fn git_status<'a>(&'a self, paths: &'a [&'a str]) -> Contestant<'a> {
        Box::new(move |_| {
            Some(self.launch(
                Path::new("git"),
                &[&["--no-optional-locks", "status", "--porcelain", "--"], paths].concat(),
                String::new(),
            ))
        })
    }

    /// One pass over the commands, each timed once, after a warm-up on the first few.
    pub fn library(&self, commands: &[String]) -> Vec<f64> {
        let (guard, created) = (Guard::load(self.world.cwd()), Created::default());
        let timed = |command: &String| {
            time(|| guard.check(&Request::shell(command, self.world.cwd()), &created))
        };
        commands.iter().take(commands.len() / 10 + 1).for_each(|command| _ = timed(command));
        commands.iter().map(timed).collect()
    }

    pub fn batch(&self, commands: &[String]) -> Vec<f64> {
        let mut peer = Conversation::start(self.ours(&["check", "--batch"], String::new()));
        commands
            .iter()
            .map(|command| json!({ "command": command }).to_string())
            .map(|line| time(|| peer.ask(&line)))
            .collect()
    }

    pub fn session(&self) -> Conversation {
        let mut peer = Conversation::start(self.ours(&["serve"], String::new()));
        peer.ask(
            &json!({ "start": { "protocol": 1, "project": self.world.cwd(), "screen": "none" } })
                .to_string(),
        );
        peer
    }

    /// The time of one call's round trip, in a turn of its own.
    pub fn serve(&self, peer: &mut Conversation, command: &str) -> f64 {
        let call = json!({ "call": { "id": "1", "tool": "bash", "input": { "command": command }, "cwd": self.world.cwd() } }).to_string();
        peer.ask(r#"{"turn":{}}"#);
        let elapsed = time(|| peer.ask(&call));
        assert!(peer.reply.contains("\"step\""), "{}", peer.reply);
        peer.ask(r#"{"ended":{"id":"1","failed":false}}"#);
        elapsed
    }

    /// Runs `bench/extension.ts`.
    pub fn node(&self, arguments: &[&str], input: String) -> String {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/extension.ts");
        let mut launch = self.launch(Path::new("node"), &[&[script], arguments].concat(), input);
        launch.command.env("CMDGUARD_BIN", self.options.built.join("cmdguard"));
        launch.run()
    }

    pub fn in_node(&self, commands: &[String]) -> InNode {
        let peer =
            self.options.safety_net.as_ref().and_then(|folder| folder.to_str()).unwrap_or_default();
        serde_json::from_str(&self.node(&["checks", peer], json!(commands).to_string()))
            .unwrap_or_default()
    }
}

/// A child that answers each line with one line.
pub struct Conversation {
    child: Child,
    output: BufReader<ChildStdout>,
    reply: String,
}

impl Conversation {
    fn start(mut launch: Launch) -> Self {
        let mut child =
            launch.command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("cmdguard");
        Self {
            output: BufReader::new(child.stdout.take().expect("a pipe")),
            child,
            reply: String::new(),
        }
    }

    fn ask(&mut self, line: &str) {
        self.child
            .stdin
            .as_mut()
            .expect("a pipe")
            .write_all([line, "\n"].concat().as_bytes())
            .expect("a live child");
        self.reply.clear();
        self.output.read_line(&mut self.reply).expect("a reply");
    }

    pub fn resident_kb(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))
            .unwrap_or_default();
        status
            .lines()
            .find_map(|line| {
                line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse().ok()
            })
            .unwrap_or(f64::NAN)
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}
