//! Runs the real git against a deadline, without letting it write to the repository.
//!
//! `git status` still runs the clean filters that the repository's config names, such as
//! git-lfs, since it cannot tell what has changed without them. A clone brings no config.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// How long git may take over one check.
pub const TIME_LIMIT: Duration = Duration::from_secs(3);

/// These would point git at another repository than the one that holds the paths.
const REDIRECTING_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// A git that has been started. One whose answer is never fetched is killed.
pub struct Running(Child);

impl Running {
    pub fn start(directory: &Path, arguments: &[&str], deadline: Instant) -> io::Result<Self> {
        deadline.checked_duration_since(Instant::now()).ok_or_else(too_slow)?;
        let mut command = Command::new("git");
        // A file-system monitor is a program that the repository's own config names.
        command
            .arg("-C")
            .arg(directory)
            .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
            .args(arguments);
        for name in
            REDIRECTING_VARIABLES.into_iter().filter(|name| std::env::var_os(name).is_some())
        {
            command.env_remove(name);
        }
        let spawned =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        spawned.map(Self).map_err(|error| {
            io::Error::new(error.kind(), format!("git could not be started: {error}"))
        })
    }

    pub fn answer(mut self, deadline: Instant) -> io::Result<String> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let mut stdout = self.0.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        std::thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
        })?;
        let remaining = deadline.saturating_duration_since(Instant::now());
        let output = receiver.recv_timeout(remaining).map_err(|_| too_slow())??;
        let status = self.0.wait()?;
        if !status.success() {
            return Err(io::Error::other(format!("git failed ({status})")));
        }
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both do nothing once it has been waited for.
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn too_slow() -> io::Error {
    io::Error::new(
        io::ErrorKind::TimedOut,
        format!("git took more than {} seconds", TIME_LIMIT.as_secs()),
    )
}
