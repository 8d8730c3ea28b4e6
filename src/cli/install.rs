//! `cmdguard install` and `cmdguard uninstall`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use guard_core::text::printable;

use super::{Exit, Failure, host_parser};
use crate::config::{read_or_empty, write_atomically};
use crate::hosts::settings::program_of;
use crate::hosts::{HOSTS, Host};
use crate::program::this_program;

#[derive(Args)]
pub struct Install {
    /// The agents [default: all that are found]. For pi, use `pi install`
    #[arg(value_parser = host_parser(), value_name = "HOST")]
    hosts: Vec<&'static Host>,
    /// Edit the settings of the project in this directory, instead of the user's
    #[arg(long)]
    project: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn install(self) -> Result<Exit, Failure> {
        let program = this_program()?;
        let hosts = self.chosen(Host::is_present);
        if hosts.is_empty() {
            let names = HOSTS.map(|host| host.name).join(", ");
            return Err(format!(
                "no agent was found; name one of {names}, or for pi use `pi install`"
            )
            .into());
        }
        let mut files = Vec::new();
        for &host in &hosts {
            files.push((host, files_of(host, self.project)?.swap_remove(0)));
        }
        let status = self.edit_each(&files, ["installed in", "already in"], |host, text| {
            host.with_hook(text, &program).map(Some)
        })?;
        let mut notes: Vec<_> = hosts.iter().map(|host| host.setup.next_step).collect();
        if self.project {
            notes.push(
                "The hook names this machine's binary, so keep it out of a shared repository.",
            );
        }
        if Path::new(&program).components().any(|part| part.as_os_str() == "_npx") {
            notes.push("This binary is in npx's cache, which npm may clear. Install the package globally, and run this again.");
        }
        notes.push("Restart the agent, and check with `cmdguard doctor`.");
        if !self.dry_run && status == Exit::Success {
            notes.retain(|note| !note.is_empty());
            writeln!(io::stdout(), "{}", notes.join("\n"))?;
        }
        Ok(status)
    }

    pub fn uninstall(self) -> Result<Exit, Failure> {
        let mut files = Vec::new();
        for host in self.chosen(|_| true) {
            let existing = files_of(host, self.project)?.into_iter().filter(|file| file.exists());
            files.extend(existing.map(|file| (host, file)));
        }
        if files.is_empty() {
            let whose = if self.project { "this project's" } else { "your own" };
            writeln!(io::stdout(), "No hook is installed in {whose} settings.")?;
        }
        let status = self.edit_each(&files, ["removed from", "not in"], Host::without_hook)?;
        if !self.project && !self.dry_run && self.chosen(|_| true).into_iter().any(is_in_project) {
            writeln!(
                io::stdout(),
                "This project has a hook of its own, which `cmdguard uninstall --project` removes."
            )?;
        }
        Ok(status)
    }

    fn chosen(&self, by_default: impl Fn(&Host) -> bool) -> Vec<&'static Host> {
        let found = || HOSTS.into_iter().filter(|host| by_default(host)).collect();
        if self.hosts.is_empty() { found() } else { self.hosts.clone() }
    }

    /// Gives each host's settings the text that `edit` returns, or deletes them for `None`.
    /// One host's broken file does not hold up the others.
    fn edit_each(
        &self,
        files: &[(&Host, PathBuf)],
        [changed, unchanged]: [&str; 2],
        edit: impl Fn(&Host, &str) -> io::Result<Option<String>>,
    ) -> Result<Exit, Failure> {
        let mut status = Exit::Success;
        for (host, path) in files {
            let (title, file) = (host.title, path.display());
            let report = match self.edit(path, |text| edit(host, text)) {
                Ok(None) => format!("{title}: {unchanged} {file}\n"),
                Ok(Some(lines)) if self.dry_run => {
                    format!("{title}: would be {changed} {file}\n{lines}")
                }
                Ok(Some(_)) => format!("{title}: {changed} {file}\n"),
                Err(error) => {
                    status = Exit::Error;
                    let report = format!("cmdguard: {file} was left as it is: {error}");
                    writeln!(io::stderr(), "{}", printable(&report))?;
                    continue;
                }
            };
            io::stdout().write_all(printable(&report).as_bytes())?;
        }
        Ok(status)
    }

    /// The lines that changed, or `None` if none did.
    fn edit(
        &self,
        path: &Path,
        edit: impl Fn(&str) -> io::Result<Option<String>>,
    ) -> io::Result<Option<String>> {
        let before = read_or_empty(path)?;
        let after = edit(&before)?;
        if after.as_ref() == Some(&before) {
            return Ok(None);
        }
        match &after {
            _ if self.dry_run => {}
            Some(text) => write_atomically(path, text)?,
            None => fs::remove_file(path)?,
        }
        Ok(Some(changed_lines(&before, &after.unwrap_or_default())))
    }
}

/// The settings that may hold a host's hook. The first is the one that an install writes.
fn files_of(host: &Host, in_project: bool) -> io::Result<Vec<PathBuf>> {
    if in_project {
        return host.setup.project_files.iter().map(std::path::absolute).collect();
    }
    Ok(vec![host.user_file().ok_or_else(|| io::Error::other("the home directory is not known"))?])
}

fn is_in_project(host: &Host) -> bool {
    let hooks = |file: &&str| host.hooks(&read_or_empty(file.as_ref())?);
    let mut hooks = host.setup.project_files.iter().flat_map(hooks).flatten();
    hooks.any(|hook| program_of(&hook.command).is_some())
}

/// The lines that go and those that come, with no context: the lines around may hold the user's keys.
fn changed_lines(before: &str, after: &str) -> String {
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let same =
        |(one, other): &(&&str, &&str)| one.trim_end_matches(',') == other.trim_end_matches(',');
    let start = before.iter().zip(&after).take_while(same).count();
    let end =
        before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(same).count();
    let (mut gone, mut new) = (before[start..before.len() - end].to_vec(), Vec::new());
    for line in &after[start..after.len() - end] {
        match gone.iter().position(|old| same(&(old, line))) {
            Some(kept) => _ = gone.remove(kept),
            None => new.push(*line),
        }
    }
    let signed = gone.iter().map(|line| ('-', line)).chain(new.iter().map(|line| ('+', line)));
    signed.map(|(sign, line)| format!("{sign}{}\n", line.replace('\t', "  "))).collect()
}
