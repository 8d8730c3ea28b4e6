//! Puts the hook into a host's settings, takes it out, and finds it there.
//!
//! Everything here turns text into text, so a dry run and a real one share it all.
//! An entry is known as ours by its command line, since hosts reject unknown keys.

use std::io;
use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::Value;

use super::Host;
use crate::config::{edit_json_text, json_input, json_of, set_json_key};
use crate::program::is_on_path;

/// How long a host waits for the hook. The hook gives up, and denies, before that.
pub const TIMEOUT_SECONDS: u32 = 10;
/// The keys under which hosts keep a hook's command line.
const COMMAND_KEYS: [&str; 3] = ["command", "bash", "powershell"];
/// The start of the plugin's line that names the binary.
const BINARY_LINE: &str = "const BINARY = ";

pub struct Setup {
    /// The host's own folder. That it exists shows that the host is in use.
    pub folder: fn() -> Option<PathBuf>,
    /// The user's settings, below `folder`.
    pub file: &'static str,
    /// A project's settings. The first is the one that is written.
    pub project_files: &'static [&'static str],
    /// The user's other settings below `folder`, which may list plugins or turn hooks off.
    pub other_files: &'static [&'static str],
    /// What follows `cmdguard hook HOST` on the command line.
    pub arguments: &'static str,
    pub format: Format,
    /// JSON pointers into the settings, each with the value that turns all hooks off.
    pub off_switches: &'static [(&'static str, bool)],
    /// Why the host would skip the hook in this file, by what it keeps elsewhere.
    pub obstacle: fn(&Path) -> Option<&'static str>,
    /// Whether on Windows the host runs a hook in Git Bash, and not in PowerShell.
    pub uses_git_bash: bool,
    /// What the user must still do after an install.
    pub next_step: &'static str,
}

pub enum Format {
    /// JSON that may hold other settings. The function gives ours, for a command line.
    Shared(fn(&str) -> Value),
    /// A file of our own, with this source.
    Plugin(&'static str),
}

/// One hook in a host's settings.
pub struct Hook {
    pub event: String,
    pub matcher: String,
    pub command: String,
}

impl Hook {
    /// Whether the host would run it before a call of `tool`. A regular expression gets the benefit of the doubt.
    pub fn covers(&self, tool: &str) -> bool {
        self.matcher.is_empty()
            || self.matcher.contains(['*', '.', '['])
            || self.matcher.split(['|', ',', '(', ')', '^', '$', ' ']).any(|name| name == tool)
    }
}

/// The program that a hook's command line starts, if it is cmdguard.
pub fn program_of(command: &str) -> Option<String> {
    let words = shlex::split(command)?;
    let is_ours = |pair: &&[String]| {
        let name = pair[0].rsplit(['/', '\\']).next().unwrap_or_default();
        let is_this_program =
            || std::env::current_exe().is_ok_and(|own| own == Path::new(&pair[0]));
        pair[1] == "hook" && (name.starts_with("cmdguard") || is_this_program())
    };
    Some(words.windows(2).find(is_ours)?[0].clone())
}

/// Whether a command line that starts cmdguard also runs something of the user's.
fn runs_more(command: &str) -> bool {
    // Quoted, such a character is part of a path, and `& "…"` is how PowerShell starts one.
    let line = command.trim_start_matches("& ").trim_end().trim_end_matches("|| exit 2");
    let mut unquoted = line.split(['\'', '"']).step_by(2);
    program_of(command).is_some()
        && unquoted.any(|text| text.replace(">&", "").contains([';', '&', '|', '\n']))
}

impl Host {
    /// Our entry is replaced or removed whole, which must not take the user's own commands with it.
    fn refuse_shared_line(&self, text: &str) -> io::Result<()> {
        let is_json = matches!(self.setup.format, Format::Shared(_));
        if is_json && self.hooks(text)?.iter().any(|hook| runs_more(&hook.command)) {
            let advice = "a hook runs cmdguard together with other commands; take cmdguard out of that line by hand";
            return Err(io::Error::other(advice));
        }
        Ok(())
    }

    pub fn is_present(&self) -> bool {
        (self.setup.folder)().is_some_and(|folder| folder.is_dir()) || is_on_path(self.name)
    }

    pub fn user_file(&self) -> Option<PathBuf> {
        Some((self.setup.folder)()?.join(self.setup.file))
    }

    pub fn command_line(&self, program: &str) -> String {
        let quoted = if cfg!(windows) {
            // Forward slashes and no quotes suit Git Bash, cmd and PowerShell alike.
            let program = program.replace('\\', "/");
            let is_bare = !program.contains([' ', '\'', '&', '(']);
            let call = if self.setup.uses_git_bash { "" } else { "& " };
            if is_bare { program } else { format!("{call}\"{program}\"") }
        } else {
            shlex::try_quote(program).map_or_else(|_| program.into(), Into::into)
        };
        format!("{quoted} hook {}{}", self.name, self.setup.arguments)
    }

    /// The settings `text` with a hook that runs `program`, in place of any earlier one.
    pub fn with_hook(&self, text: &str, program: &str) -> io::Result<String> {
        self.refuse_shared_line(text)?;
        let ours = match self.setup.format {
            Format::Shared(settings) => settings(&self.command_line(program)),
            Format::Plugin(_) if !text.is_empty() && plugin_program(text).is_none() => {
                return Err(io::Error::other("it is not the file that cmdguard writes"));
            }
            Format::Plugin(source) => {
                let line = |program: &str| format!("{BINARY_LINE}{};", Value::from(program));
                return Ok(source.replacen(&line("cmdguard"), &line(program), 1));
            }
        };
        edit_json_text(text, |root| {
            if let Some(version) = ours.get("version").filter(|_| root.get("version").is_none()) {
                set_json_key(root, "version", version.clone());
            }
            let misshapen = |key: &str| io::Error::other(format!("`{key}` has the wrong type"));
            let events = root.object_value_or_create("hooks").ok_or_else(|| misshapen("hooks"))?;
            for (event, entries) in ours["hooks"].as_object().into_iter().flatten() {
                let list = events.array_value_or_create(event).ok_or_else(|| misshapen(event))?;
                let wanted = &entries[0];
                let is_current = hooks_in(event, &list.to_serde_value().unwrap_or_default())
                    .filter(|hook| program_of(&hook.command).is_some())
                    .count()
                    == 1
                    && list
                        .elements()
                        .iter()
                        .any(|entry| entry.to_serde_value().as_ref() == Some(wanted));
                if !is_current {
                    remove_ours(&list);
                    list.append(json_input(wanted.clone()));
                }
            }
            Ok(())
        })
    }

    /// The settings `text` without our hook; `None` if the file is ours and should go.
    pub fn without_hook(&self, text: &str) -> io::Result<Option<String>> {
        if let Format::Plugin(_) = self.setup.format {
            return Ok(plugin_program(text).is_none().then(|| text.into()));
        }
        self.refuse_shared_line(text)?;
        let mut is_spent = false;
        let edited = edit_json_text(text, |root| {
            let Some(events) = root.object_value("hooks") else { return Ok(()) };
            let mut emptied = false;
            for event in events.properties() {
                if event.array_value().is_some_and(|list| remove_ours(&list)) {
                    event.remove();
                    emptied = events.properties().is_empty();
                }
            }
            is_spent = emptied && self.setup.file.contains("cmdguard");
            // A versioned file is not valid without its `hooks`.
            if let Some(hooks) =
                root.get("hooks").filter(|_| emptied && root.get("version").is_none())
            {
                hooks.remove();
            }
            Ok(())
        })?;
        Ok((!is_spent).then_some(edited))
    }

    /// Every hook in the settings `text`, ours or not.
    pub fn hooks(&self, text: &str) -> io::Result<Vec<Hook>> {
        if let Format::Plugin(_) = self.setup.format {
            let command = plugin_program(text).map(|program| self.command_line(&program));
            let hook = |command| Hook { event: String::new(), matcher: String::new(), command };
            return Ok(command.map(hook).into_iter().collect());
        }
        let settings = json_of(text)?;
        let events = settings["hooks"].as_object().into_iter().flatten();
        Ok(events.flat_map(|(event, entries)| hooks_in(event, entries)).collect())
    }

    /// Whether the host runs `hook` before each shell command.
    pub fn guards_shell(&self, hook: &Hook) -> bool {
        let Format::Shared(settings) = self.setup.format else { return true };
        let (ours, shell) = (settings(""), self.tools[0].0);
        ours["hooks"].get(&hook.event).is_some() && hook.covers(shell)
    }

    /// The setting in `text` that keeps the host from running the hook, if there is one.
    pub fn off_switch(&self, text: &str) -> Option<String> {
        let settings = json_of(text).ok()?;
        let is_off =
            |(pointer, off): &&(&str, bool)| settings.pointer(pointer) == Some(&(*off).into());
        if let Some((pointer, _)) = self.setup.off_switches.iter().find(is_off) {
            return Some(format!("`{}` turns all hooks off.", pointer[1..].replace('/', ".")));
        }
        let mut disabled = settings["hooksConfig"]["disabled"].as_array().into_iter().flatten();
        if disabled.any(|name| name.as_str().and_then(program_of).is_some()) {
            return Some("`hooksConfig.disabled` turns the hook off.".into());
        }
        None
    }
}

fn plugin_program(source: &str) -> Option<String> {
    let literal = source.lines().find_map(|line| line.strip_prefix(BINARY_LINE))?;
    serde_json::from_str(literal.trim_end().strip_suffix(';')?).ok()
}

fn command_of(hook: &Value) -> Option<&str> {
    COMMAND_KEYS.iter().find_map(|key| hook[key].as_str())
}

/// The hooks of one event. An entry is a hook, or a group of them under one matcher.
fn hooks_in<'a>(event: &'a str, entries: &'a Value) -> impl Iterator<Item = Hook> + 'a {
    entries.as_array().into_iter().flatten().flat_map(move |entry| {
        let hooks = entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
        hooks.iter().filter_map(command_of).map(move |command| Hook {
            event: event.into(),
            matcher: entry["matcher"].as_str().unwrap_or_default().into(),
            command: command.into(),
        })
    })
}

/// Removes our hooks, and each group that they leave empty. Says whether that emptied `list`.
fn remove_ours(list: &CstArray) -> bool {
    let is_ours = |entry: &CstObject| match entry.array_value("hooks") {
        Some(group) => remove_ours(&group),
        None => entry.to_serde_value().as_ref().and_then(command_of).and_then(program_of).is_some(),
    };
    let entries = list.elements();
    let count = entries.len();
    let ours = entries.iter().filter_map(|entry| entry.as_object()).filter(is_ours);
    count > 0 && ours.map(CstObject::remove).count() == count
}
