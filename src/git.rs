//! Runs the real git against a deadline, without letting it write to the repository.
//!
//! `git status` still runs the clean filters that the repository's config names, such as
//! git-lfs, since it cannot tell what has changed without them. A clone brings no config.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// How long git may take over one check.
pub const TIME_LIMIT: Duration = Duration::from_secs(3);

/// These would point git at another repository than the one that holds the paths.
const REDIRECTING_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

pub fn ask(directory: &Path, arguments: &[&str], deadline: Instant) -> io::Result<String> {
    let remaining = deadline.checked_duration_since(Instant::now()).ok_or_else(too_slow)?;
    let mut command = Command::new("git");
    // A file-system monitor is a program that the repository's own config names.
    command
        .arg("-C")
        .arg(directory)
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(arguments);
    for name in REDIRECTING_VARIABLES.into_iter().filter(|name| std::env::var_os(name).is_some()) {
        command.env_remove(name);
    }
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.map_err(|error| {
        io::Error::new(error.kind(), format!("git could not be started: {error}"))
    })?;

    let (sender, receiver) = mpsc::sync_channel(1);
    let mut stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
    })?;
    let output = receiver.recv_timeout(remaining);
    if output.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    let output = output.map_err(|_| too_slow())??;
    if !status.success() {
        return Err(io::Error::other(format!("git failed ({status})")));
    }
    Ok(String::from_utf8_lossy(&output).into_owned())
}

fn too_slow() -> io::Error {
    io::Error::new(
        io::ErrorKind::TimedOut,
        format!("git took more than {} seconds", TIME_LIMIT.as_secs()),
    )
}
