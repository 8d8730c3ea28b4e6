//! `cmdguard check` and `cmdguard explain`.

use std::ffi::OsString;
use std::io::{self, Read, Write};

use clap::Args;
use guard_core::policy::MAX_COMMAND_LENGTH;

use super::{Exit, Failure, Scope, batch, report};
use crate::{Created, Decision, Request, Verdict, catalog};

#[derive(Args)]
#[command(
    override_usage = "cmdguard check [OPTIONS] 'COMMAND IN QUOTES'\n       cmdguard check [OPTIONS] --batch"
)]
pub struct Check {
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    /// Read requests as JSON lines, and answer each with one line
    #[arg(long, conflicts_with = "command")]
    batch: bool,
    #[command(flatten)]
    scope: Scope,
    /// The command as one argument, or `-` to read it from standard input
    #[arg(required_unless_present = "batch")]
    command: Option<OsString>,
}

impl Check {
    pub fn run(self) -> Result<Exit, Failure> {
        let Some(command) = self.command else { return batch::run(&self.scope) };
        let directory = self.scope.directory()?;
        let guard = self.scope.guard(&directory)?;
        let (command, verdict) = match command_text(command)? {
            Ok(command) => {
                let verdict =
                    guard.check(&Request::shell(&command, &directory), &Created::default());
                (command, verdict)
            }
            Err(cause) => (String::new(), Verdict::failed(cause)),
        };
        if self.json {
            writeln!(io::stdout(), "{}", serde_json::to_string(&verdict)?)?;
        } else {
            report::print(&command, &verdict)?;
        }
        Ok(exit_code(&verdict))
    }
}

#[derive(Args)]
#[command(
    override_usage = "cmdguard explain [OPTIONS] 'COMMAND IN QUOTES'\n       cmdguard explain [OPTIONS] RULE"
)]
pub struct Explain {
    #[command(flatten)]
    scope: Scope,
    /// The command as one argument, `-` to read it from standard input, or the id of a rule
    command: OsString,
}

impl Explain {
    pub fn run(self) -> Result<Exit, Failure> {
        let directory = self.scope.directory()?;
        let guard = self.scope.guard(&directory)?;
        let command = command_text(self.command)??;
        if let Some(description) = catalog::describe(&guard.policy, &command) {
            write!(io::stdout(), "{description}")?;
            return Ok(Exit::Success);
        }
        let (steps, verdict) = guard.explain(&Request::shell(&command, &directory));
        writeln!(io::stdout(), "{}{steps}", catalog::mistaken_id(&guard.policy, &command))?;
        report::print(&command, &verdict)?;
        Ok(exit_code(&verdict))
    }
}

/// The command, or why it cannot be checked.
fn command_text(argument: OsString) -> io::Result<Result<String, &'static str>> {
    let mut bytes = argument.into_encoded_bytes();
    if bytes == b"-" {
        bytes.clear();
        io::stdin().take(MAX_COMMAND_LENGTH as u64 + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() > MAX_COMMAND_LENGTH {
        return Ok(Err("The command is longer than 16 MiB."));
    }
    Ok(String::from_utf8(bytes).map_err(|_| "The command is not valid UTF-8."))
}

fn exit_code(verdict: &Verdict) -> Exit {
    Exit::failure_if(verdict.decision != Decision::Allow)
}
