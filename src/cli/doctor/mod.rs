//! `cmdguard doctor`: proof that each installed hook stops a command, and what else could be wrong.

mod probe;
mod rivals;

use std::io::Write;
use std::path::{Path, PathBuf};

use anstyle::AnsiColor;
use guard_core::text::{excerpt, printable};

use super::{Exit, Failure, Scope};
use crate::Guard;
use crate::config::{Headless, read_or_empty};
use crate::hosts::settings::{Hook, program_of};
use crate::hosts::{HOSTS, Host};
use crate::program::this_program;
use crate::system::native_path;
use probe::Probe;
pub use probe::SESSION;

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Fine,
    Warning,
    Problem,
}

/// Each line is a level, a subject and a sentence.
#[derive(Default)]
struct Report(Vec<(Level, &'static str, String)>);

impl Report {
    fn add(&mut self, level: Level, subject: &'static str, text: impl Into<String>) {
        self.0.push((level, subject, text.into()));
    }

    fn add_in(&mut self, file: &Path, level: Level, subject: &'static str, text: &str) {
        self.add(level, subject, format!("{text}\nin {}", file.display()));
    }
}

struct Doctor {
    directory: String,
    program: String,
    probe: Probe,
    report: Report,
}

pub fn run() -> Result<Exit, Failure> {
    let directory = Scope::default().directory()?;
    let guard = Guard::load(&directory);
    let probe = Probe::new(&guard, &directory);
    let mut doctor =
        Doctor { directory, program: this_program()?, probe, report: Report::default() };
    doctor.check_rules(&guard);
    let hooks: usize = HOSTS.into_iter().map(|host| doctor.check_host(host)).sum();
    let is_in_pi = rivals::check_pi(&native_path(&doctor.directory), &mut doctor.report);
    if hooks == 0 && !is_in_pi {
        doctor.report.add(Level::Problem, "Hooks", "No agent is guarded. Run `cmdguard install`.");
    }
    for (level, subject, text) in &doctor.report.0 {
        let (word, colour) = match level {
            Level::Fine => ("ok", AnsiColor::Green),
            Level::Warning => ("warn", AnsiColor::Yellow),
            Level::Problem => ("FAIL", AnsiColor::Red),
        };
        let (style, text) = (colour.on_default().bold(), printable(text).replace('\n', "\n      "));
        writeln!(anstream::stdout(), "{style}{word:4}{style:#}  {subject}: {text}")?;
    }
    Ok(Exit::failure_if(doctor.report.0.iter().any(|line| line.0 == Level::Problem)))
}

impl Doctor {
    fn check_rules(&mut self, guard: &Guard) {
        let problems = guard.problems();
        for problem in &problems {
            self.report.add(Level::Problem, "Rules", problem.to_string());
        }
        if !guard.settings.enabled {
            self.report.add(
                Level::Problem,
                "Rules",
                "The guard is turned off. See `cmdguard status`.",
            );
        } else if problems.is_empty() {
            self.report.add(Level::Fine, "Rules", "The configuration has no mistakes.");
        }
        if guard.settings.headless == Headless::Allow {
            let text = "`headless` is \"allow\", so an ask passes wherever the host cannot ask.";
            self.report.add(Level::Warning, "Rules", text);
        }
    }

    /// Returns the number of settings files that hold our hook.
    fn check_host(&mut self, host: &'static Host) -> usize {
        let (user, project) = (host.user_file(), native_path(&self.directory).into_owned());
        let in_project = host.setup.project_files.iter().map(|file| project.join(file));
        let files: Vec<PathBuf> = user
            .iter()
            .cloned()
            .chain(in_project.filter(|file| Some(file) != user.as_ref()))
            .collect();
        let mut installs = 0;
        for path in &files {
            match self.check_file(host, path, Some(path) == user.as_ref()) {
                Ok(is_installed) => installs += usize::from(is_installed),
                Err(error) => {
                    self.report.add(
                        Level::Problem,
                        host.title,
                        format!("{}: {error}", path.display()),
                    );
                }
            }
        }
        let folder = (host.setup.folder)().unwrap_or_default();
        for path in host.setup.other_files.iter().map(|file| folder.join(file)) {
            self.check_surroundings(host, &path, &read_or_empty(&path).unwrap_or_default());
        }
        if installs == 0 && host.is_present() {
            let text = format!("Found, but not guarded. Run `cmdguard install {}`.", host.name);
            self.report.add(Level::Warning, host.title, text);
        } else if installs > 1 {
            let text = "The hook is installed more than once. If the host runs both, one uses up each approval and the other still stops the call.";
            self.report.add(Level::Warning, host.title, text);
        }
        installs
    }

    /// Reports what else in a settings file bears on our hook.
    fn check_surroundings(&mut self, host: &'static Host, path: &Path, text: &str) {
        let hooks = host.hooks(text).unwrap_or_default().into_iter().map(|hook| hook.command);
        let others = hooks.filter(|command| program_of(command).is_none());
        let others: Vec<_> = others.chain(rivals::plugins(text)).collect();
        for rival in rivals::among(&others) {
            self.report.add_in(path, Level::Warning, host.title, &rivals::warning(rival));
        }
        if let Some(switch) = host.off_switch(text) {
            self.report.add_in(path, Level::Problem, host.title, &switch);
        }
    }

    fn check_file(
        &mut self,
        host: &'static Host,
        path: &Path,
        is_users: bool,
    ) -> std::io::Result<bool> {
        let text = read_or_empty(path)?;
        let mut ours = host.hooks(&text)?;
        ours.retain(|hook| program_of(&hook.command).is_some());
        self.check_surroundings(host, path, &text);
        let mut add = |level, text: &str| self.report.add_in(path, level, host.title, text);
        let Some(first) = ours.first() else { return Ok(false) };
        let reinstall = format!(
            "Run `cmdguard install {}{}`.",
            host.name,
            if is_users { "" } else { " --project" }
        );
        let Some(Hook { command, .. }) = ours.iter().find(|hook| host.guards_shell(hook)) else {
            add(
                Level::Problem,
                &format!("The hook's event or matcher leaves out shell commands. {reinstall}"),
            );
            return Ok(true);
        };
        let program = program_of(&first.command).unwrap_or_default();
        if !is_users && !is_safe_to_run(host, command, &self.program, &self.directory) {
            let line = excerpt(command, 200);
            add(
                Level::Problem,
                &format!(
                    "Not tested, since `{line}` could run the project's own code. {reinstall}"
                ),
            );
            return Ok(true);
        }
        if let Some(obstacle) = self.probe.obstacle {
            add(
                Level::Problem,
                &format!("Not tested, since the configuration {obstacle}. See `cmdguard status`."),
            );
            return Ok(true);
        }
        match self.probe.send(host, command) {
            Ok(stopped) => add(
                Level::Fine,
                &format!("The hook stopped `{stopped}` and passed a harmless command."),
            ),
            Err(fault) => {
                add(Level::Problem, &format!("{fault} {reinstall}"));
                return Ok(true);
            }
        }
        if host.with_hook(&text, &program).is_ok_and(|current| current != text) {
            let text = "The entry differs from the current one, so it may skip file tools or let a call through after a crash.";
            add(Level::Warning, &format!("{text} {reinstall}"));
        }
        if let Some(obstacle) = (host.setup.obstacle)(path) {
            add(Level::Warning, obstacle);
        }
        Ok(true)
    }
}

/// A project's settings may come with a clone, so only a plain call of a binary from outside the project is run.
fn is_safe_to_run(host: &Host, command: &str, this_program: &str, project: &str) -> bool {
    let Some(program) = program_of(command) else { return false };
    let is_outside = || {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let project = real(&native_path(project));
        let repository = project.ancestors().find(|folder| folder.join(".git").exists());
        Path::new(&program).is_absolute()
            && !real(program.as_ref()).starts_with(repository.unwrap_or(&project))
    };
    let plain = host.command_line(&program);
    (command == plain || Some(command) == plain.strip_suffix(host.setup.arguments))
        && (program == "cmdguard" || program == this_program || is_outside())
}
