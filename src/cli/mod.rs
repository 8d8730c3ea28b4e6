//! The command line: one module for each subcommand.

mod batch;
mod check;
pub(crate) mod list;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::Guard;
use crate::system::shell_path;

/// A mistake in the call or a fault of ours, which ends the process with status 2.
pub type Failure = Box<dyn std::error::Error>;

/// Stops a coding agent's command when it would destroy something for good.
#[derive(Parser)]
#[command(name = "cmdguard", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge a command without running it. Exits 0 for allow, 1 for ask or deny
    Check(check::Check),
    /// Show each step of a command's analysis, or describe a rule
    Explain(check::Explain),
    /// List the rules and what each one does here
    List(list::List),
    /// Answer the pi extension over standard input and output. The protocol is private
    Serve,
}

/// The options that say which policy applies.
#[derive(Args, Default)]
struct Scope {
    /// The directory that the command would run in [default: the current one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Turn a profile on: confirm, workflow or lockdown
    #[arg(long = "profile", value_name = "NAME")]
    profiles: Vec<String>,
}

impl Scope {
    fn directory(&self) -> Result<String, Failure> {
        let directory = self.cwd.as_ref().map_or_else(std::env::current_dir, std::path::absolute);
        Ok(shell_path(
            &directory.map_err(|error| format!("cannot find the working directory: {error}"))?,
        ))
    }

    fn guard(&self, directory: &str) -> Result<Guard, Failure> {
        let mut guard = Guard::load(directory);
        self.profiles.iter().try_for_each(|name| guard.add_profile(name))?;
        Ok(guard)
    }
}

pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(check) => check.run(),
        Command::Explain(explain) => explain.run(),
        Command::List(list) => list.run(),
        Command::Serve => crate::serve::run(),
    };
    outcome.unwrap_or_else(|failure| {
        // A reader that has seen enough, such as `head`, needs no message.
        if failure
            .downcast_ref()
            .is_none_or(|error: &std::io::Error| error.kind() != std::io::ErrorKind::BrokenPipe)
        {
            eprintln!("cmdguard: {}", guard_core::text::printable(&failure.to_string()));
        }
        ExitCode::from(2)
    })
}
