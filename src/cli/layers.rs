//! `cmdguard status`, `validate`, `trust` and `init`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;

use super::{Exit, Failure, Scope, confirm, directory_parser};
use crate::Guard;
use crate::config::{self, Locations, PendingTrust, count};

fn say(message: &str) -> Result<Exit, Failure> {
    writeln!(io::stdout(), "{}", message.trim_end())?;
    Ok(Exit::Success)
}

#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    scope: Scope,
}

impl Status {
    pub fn run(self) -> Result<Exit, Failure> {
        say(&self.scope.guard(&self.scope.directory()?)?.status())
    }
}

#[derive(Args)]
pub struct Validate {
    #[command(flatten)]
    scope: Scope,
    /// A further file to read as a layer, in place of PI_GUARD_CONFIG
    file: Option<PathBuf>,
}

impl Validate {
    pub fn run(self) -> Result<Exit, Failure> {
        let directory = self.scope.directory()?;
        let mut locations = Locations::of_process(&directory);
        if let Some(file) = &self.file {
            file.symlink_metadata().map_err(|error| format!("{}: {error}", file.display()))?;
            locations.explicit = Some(std::path::absolute(file)?);
        }
        let mut guard = Guard::at(locations);
        self.scope.profiles.iter().try_for_each(|name| guard.add_profile(name))?;
        let (examples, failures) = guard.run_examples(&directory);
        let problems = [guard.problems(), failures].concat();
        for problem in &problems {
            say(&problem.to_string())?;
        }
        let rules = count(guard.policy.rules().count(), "rule");
        let (examples, found) = (count(examples, "example"), count(problems.len(), "problem"));
        say(&format!("Checked {rules} and {examples}: {found}."))?;
        Ok(Exit::failure_if(!problems.is_empty()))
    }
}

#[derive(Args)]
pub struct Trust {
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Take the trust back
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    scope: Scope,
}

impl Trust {
    pub fn run(self) -> Result<Exit, Failure> {
        let guard = self.scope.guard(&self.scope.directory()?)?;
        if self.revoke {
            return say(&config::revoke_trust(&guard)?);
        }
        let Some(pending) = PendingTrust::of(&guard) else {
            return say(config::nothing_to_trust(&guard)?);
        };
        say(&pending.summary())?;
        if !self.yes && !io::stdin().is_terminal() {
            return Err("there is no terminal to confirm on; pass --yes to trust this".into());
        }
        if self.yes || confirm("Trust this?")? {
            return say(&pending.record()?);
        }
        say("Nothing was trusted.")?;
        Ok(Exit::Failure)
    }
}

#[derive(Args)]
pub struct Init {
    /// Write the file for every project, in ~/.config/cmdguard
    #[arg(long)]
    user: bool,
    /// A directory of the project [default: the current one]
    #[arg(long, value_name = "DIR", value_parser = directory_parser(), conflicts_with = "user")]
    cwd: Option<PathBuf>,
}

impl Init {
    pub fn run(self) -> Result<Exit, Failure> {
        let directory = Scope { cwd: self.cwd, ..Scope::default() }.directory()?;
        say(&config::init(&Guard::load(&directory), self.user)?)
    }
}
