//! The command line: one module for each subcommand.

mod approve;
mod batch;
mod check;
mod doctor;
mod hook;
mod install;
mod layers;
mod list;
mod log;
mod report;
mod robot;
mod watchdog;

use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::hosts::{HOSTS, Host};
use crate::system::shell_path;
use crate::{Failure, Guard};

/// The status that the process ends with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// A stop, or a problem that was found.
    Failure = 1,
    /// Every host takes it for a denial.
    Error = 2,
}

impl Exit {
    fn failure_if(has_failed: bool) -> Self {
        if has_failed { Self::Failure } else { Self::Success }
    }
}

/// Stops a coding agent's command when it would destroy something for good.
#[derive(Parser)]
#[command(name = "cmdguard", version)]
#[command(
    after_help = "`cmdguard --robot test COMMAND` answers as dcg does, for tools that take a DCG_BIN."
)]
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
    /// Show the layers, profiles, rule count, held-back changes and problems
    Status(layers::Status),
    /// Report every mistake in the layers, and run the rules' examples. Exits 1 if there is one
    Validate(layers::Validate),
    /// Let this project's files, as they are now, loosen the guard
    Trust(layers::Trust),
    /// Write a starter configuration file
    Init(layers::Init),
    /// Answer the pi extension over standard input and output. The protocol is private
    Serve,
    /// Add the hook to the settings of Claude Code, Codex, Gemini, Copilot, Cursor or OpenCode
    Install(install::Install),
    /// Take the hook out of an agent's settings
    Uninstall(install::Install),
    /// Test that each installed hook stops a command, and report what is wrong. Exits 1 on a problem
    Doctor,
    /// Show what was stopped, what you answered, and a count for each rule
    Log(log::Log),
    /// Let one stopped call through, where the agent cannot ask you itself
    Approve(approve::Approve),
    /// Judge the tool call on standard input. Agents run this
    Hook(hook::Hook),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// The options that say which policy applies.
#[derive(Args, Default)]
struct Scope {
    /// The directory that the command would run in [default: the current one]
    #[arg(long, value_name = "DIR", value_parser = directory_parser())]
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

/// In a mistyped directory there is nothing to lose, so every delete would pass.
fn directory_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new()
        .try_map(|path| path.is_dir().then_some(path).ok_or("it is no directory"))
}

fn host_parser() -> impl TypedValueParser<Value = &'static Host> {
    let names = HOSTS.iter().map(|host| PossibleValue::new(host.name));
    PossibleValuesParser::new(names.chain([PossibleValue::new("pi").hide(true)])).try_map(|name| {
        Host::named(&name).ok_or("pi loads cmdguard as a package; use `pi install` and `pi remove`")
    })
}

/// Puts a question to the user at the terminal. Anything but a yes is a no.
fn confirm(question: &str) -> std::io::Result<bool> {
    write!(std::io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].iter().any(|yes| yes.eq_ignore_ascii_case(answer.trim())))
}

fn print_completions(shell: clap_complete::Shell) -> Result<Exit, Failure> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cmdguard", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Exit::Success)
}

fn dispatch() -> Result<Exit, Failure> {
    // Building the argument parser takes longer than a whole check, so agents' calls go around it.
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if let Some(hook) = hook::Hook::from_plain(&arguments) {
        return hook.run();
    }
    if arguments.first().is_some_and(|first| first == "--robot") {
        return robot::run(&arguments[1..]);
    }
    parse_and_run()
}

// Inlined, every subcommand would lie among the pages that a hook call loads.
#[inline(never)]
fn parse_and_run() -> Result<Exit, Failure> {
    match Cli::parse().command {
        Command::Check(check) => check.run(),
        Command::Explain(explain) => explain.run(),
        Command::List(list) => list.run(),
        Command::Status(status) => status.run(),
        Command::Validate(validate) => validate.run(),
        Command::Trust(trust) => trust.run(),
        Command::Init(init) => init.run(),
        Command::Serve => Ok(crate::serve::run().map(|()| Exit::Success)?),
        Command::Install(options) => options.install(),
        Command::Uninstall(options) => options.uninstall(),
        Command::Doctor => doctor::run(),
        Command::Log(log) => log.run(),
        Command::Approve(approve) => approve.run(),
        Command::Hook(hook) => hook.run(),
        Command::Completions { shell } => print_completions(shell),
    }
}

/// Ends the process as a crash must: with a reason, and the status that every host takes for a stop.
pub fn crash() -> ! {
    let _ = std::io::stderr().write_all(watchdog::CRASHED.as_bytes());
    std::process::exit(Exit::Error as i32)
}

pub fn run() -> Exit {
    dispatch().unwrap_or_else(|failure| {
        // A reader that has seen enough, such as `head`, needs no message.
        if failure
            .downcast_ref()
            .is_none_or(|error: &std::io::Error| error.kind() != std::io::ErrorKind::BrokenPipe)
        {
            eprintln!("cmdguard: {}", guard_core::text::printable(&failure.to_string()));
        }
        Exit::Error
    })
}
