//! Sends two messages through a hook's command line, as its host would: one to stop and one to pass.

use std::io::{self, Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use guard_core::text::excerpt;
use process_control::{ChildExt, Control, ExitStatus};

use crate::hosts::settings::TIMEOUT_SECONDS;
use crate::hosts::{Example, Host};
use crate::system::native_path;
use crate::{Created, Guard, Request};

/// Calls of this session are judged like any other, but not logged.
pub const SESSION: &str = "cmdguard-doctor";
/// Stopped by default. Each would do nothing even if a broken hook ran it.
const KNOWN_BAD: [&str; 2] = [
    "git push --force /cmdguard-doctor/no-such-remote no-such-branch",
    "terraform -chdir=/cmdguard-doctor/no-such-folder destroy",
];
const HARMLESS: &str = "true";

pub struct Probe {
    directory: String,
    command: &'static str,
    /// Why no hook could pass, if the configuration is the cause.
    pub obstacle: Option<&'static str>,
}

struct Reply {
    status: ExitStatus,
    stdout: String,
    stderr: String,
}

impl Probe {
    /// Picks a command that the user's own rules have not allowed.
    pub fn new(guard: &Guard, directory: &str) -> Self {
        let is_stopped = |command: &&str| {
            !guard
                .check(&Request::shell(command, directory), &Created::default())
                .findings
                .is_empty()
        };
        let command = KNOWN_BAD.into_iter().find(is_stopped);
        let obstacle = match command {
            None => Some("lets the test commands pass"),
            Some(_) => is_stopped(&HARMLESS).then_some("stops even a harmless command"),
        };
        Self { directory: directory.into(), command: command.unwrap_or(KNOWN_BAD[0]), obstacle }
    }

    /// The command that the hook stopped, or a sentence on what went wrong.
    pub fn send(&self, host: &Host, line: &str) -> Result<&'static str, String> {
        let answer = |command| {
            let reply = self
                .run(host, line, command)
                .map_err(|error| format!("The hook could not be run: {error}."))?;
            if reply.status.success() {
                return Ok(reply.stdout);
            }
            Err(format!(
                "The hook failed ({}): {}.",
                reply.status,
                excerpt(reply.stderr.trim(), 300)
            ))
        };
        if !host.is_stop_reply(&answer(self.command)?) {
            return Err(format!("`{}` was NOT stopped.", self.command));
        }
        match answer(HARMLESS)? {
            reply if reply.trim() == host.pass.trim() => Ok(self.command),
            reply => Err(format!("The hook also stops `{HARMLESS}`: {}", excerpt(&reply, 600))),
        }
    }

    fn run(&self, host: &Host, line: &str, command: &str) -> io::Result<Reply> {
        let message = (host.example)(Example { command, cwd: &self.directory, session: SESSION });
        // Files, unlike pipes, cannot hold us up if the hook hangs or leaves a child behind.
        let (mut stdin, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        write!(stdin, "{message}")?;
        stdin.rewind()?;
        let (shell, option) = match (cfg!(windows), host.setup.uses_git_bash) {
            (false, _) => ("/bin/sh", "-c"),
            (true, true) => ("bash", "-c"),
            (true, false) => ("powershell", "-Command"),
        };
        let directory = native_path(&self.directory);
        let mut child = Command::new(shell)
            .args([option, line])
            .envs(host.project_variable.map(|name| (name, &*directory)))
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()?;
        let limit = Duration::from_secs(TIMEOUT_SECONDS.into());
        let status = child.controlled().time_limit(limit).terminate_for_timeout().wait()?;
        let status = status.ok_or(io::ErrorKind::TimedOut)?;
        let text = |mut file: std::fs::File| {
            let mut bytes = Vec::new();
            file.rewind()?;
            file.take(64 * 1024).read_to_end(&mut bytes)?;
            io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok(Reply { status, stdout: text(stdout)?, stderr: text(stderr)? })
    }
}
