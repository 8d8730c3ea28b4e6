//! Reads the input of pi's tools, and of pi-codex-conversion's, into requests.
//!
//! A tool that is not named here is none of our business. One that is named but
//! has an input of another shape is doubt, since an extension may have replaced it.

use std::path::Path;

use bumpalo::Bump;
use guard_core::path::{child, file_name};
use serde_json::Value;

use super::paths;
use super::protocol::RawCall;
use crate::system::shell_path;
use crate::tool_paths::{filtered_names, resolve};
use crate::{Call, Request};

/// Shells whose syntax is too far from bash for a reading to mean anything.
const FOREIGN_SHELLS: [&str; 6] = ["pwsh", "powershell", "cmd", "nu", "xonsh", "elvish"];

#[derive(Hash)]
pub enum Action {
    Shell(String),
    ForeignShell(String),
    /// Keys typed into a process that is already running.
    Stdin(String),
    Read(Vec<String>),
    Write(Vec<String>, String),
    Edit(Vec<String>, Vec<(String, String)>),
    Patch(String),
    /// The whole input, as JSON.
    Unreadable(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Timeout {
    NoSuchField,
    Missing,
    Seconds(f64),
}

pub struct ToolCall {
    pub id: String,
    pub tool: String,
    pub action: Action,
    pub cwd: String,
    pub prefix: String,
    pub timeout: Timeout,
    /// The field of the input that holds the command, if the user may replace it.
    pub editable_field: Option<&'static str>,
}

impl ToolCall {
    /// `None` for a call that can do no harm that we know of.
    pub fn read(raw: RawCall) -> Option<Self> {
        let RawCall { id, tool, mut input, .. } = raw;
        let input = &mut input;
        let mut cwd = shell_path(Path::new(&raw.cwd));
        let (mut prefix, mut timeout, mut field) = (None, Timeout::NoSuchField, None);
        let mut command = |input: &mut Value, names, shell: Option<&str>| {
            field = field_name(input, names);
            let command = take(input, names)?;
            let is_foreign = shell.is_some_and(is_foreign_shell);
            Some(if is_foreign { Action::ForeignShell(command) } else { Action::Shell(command) })
        };
        let action = match tool.as_str() {
            "bash" => {
                prefix = raw.shell_command_prefix;
                timeout = input["timeout"].as_f64().map_or(Timeout::Missing, Timeout::Seconds);
                command(input, &["command"], raw.shell_path.as_deref())
            }
            "powershell" => command(input, &["command"], Some("powershell")),
            "exec_command" => {
                if let Some(directory) = take(input, &["workdir", "cwd", "working_directory"]) {
                    cwd = resolve(&directory, &cwd);
                }
                let shell = take(input, &["shell"]);
                command(input, &["cmd", "command"], shell.as_deref())
            }
            "write_stdin" => {
                Some(Action::Stdin(take(input, &["chars"]).filter(|keys| !keys.is_empty())?))
            }
            "apply_patch" => input
                .as_str()
                .map(String::from)
                .or_else(|| take(input, &["input", "patch", "patchText"]))
                .map(Action::Patch),
            "read" => target(input, &cwd).map(Action::Read),
            "grep" => searched(input, &cwd).map(Action::Read),
            "write" => target(input, &cwd)
                .and_then(|paths| Some(Action::Write(paths, take(input, &["content"])?))),
            "edit" => target(input, &cwd).map(|paths| Action::Edit(paths, edits(input))),
            _ => return None,
        };
        Some(Self {
            id,
            tool,
            action: action.unwrap_or_else(|| Action::Unreadable(input.to_string())),
            cwd,
            prefix: prefix.unwrap_or_default(),
            timeout,
            editable_field: field.filter(|_| !raw.frozen),
        })
    }

    /// The command, the keys, the patch or the path: what the user is shown.
    pub fn text(&self) -> &str {
        match &self.action {
            Action::Shell(text)
            | Action::ForeignShell(text)
            | Action::Stdin(text)
            | Action::Patch(text)
            | Action::Unreadable(text) => text,
            Action::Read(paths) | Action::Write(paths, _) | Action::Edit(paths, _) => &paths[0],
        }
    }

    pub fn set_command(&mut self, replacement: String) {
        if let Action::Shell(command) | Action::ForeignShell(command) = &mut self.action {
            *command = replacement;
        }
    }

    pub fn is_file_tool(&self) -> bool {
        matches!(self.action, Action::Write(..) | Action::Edit(..) | Action::Patch(_))
    }

    /// The bytes that it takes to keep the call.
    pub fn size(&self) -> usize {
        let content = match &self.action {
            Action::Write(_, content) => content.len(),
            Action::Edit(_, edits) => edits.iter().map(|(old, new)| old.len() + new.len()).sum(),
            _ => 0,
        };
        self.text().len() + content
    }

    /// One request for each thing that the call may turn out to mean.
    pub fn requests<'a>(&'a self, project: &'a str, arena: &'a Bump) -> Vec<Request<'a>> {
        let each = |paths: &'a [String], call: &dyn Fn(&'a str) -> Call<'a>| {
            paths.iter().map(|path| call(path)).collect()
        };
        let calls = match &self.action {
            Action::Shell(command) => vec![Call::Shell(command)],
            Action::ForeignShell(command) => vec![Call::ForeignShell(command)],
            Action::Stdin(keys) if keys.chars().all(char::is_control) => Vec::new(),
            // The process may well be a shell.
            Action::Stdin(keys) => vec![Call::Shell(keys)],
            Action::Patch(patch) => vec![Call::Patch(patch)],
            Action::Read(paths) => each(paths, &|path| Call::Read { path }),
            Action::Write(paths, content) => each(paths, &|path| Call::Write { path, content }),
            Action::Edit(paths, edits) => {
                let pairs = edits.iter().map(|(old, new)| (old.as_str(), new.as_str()));
                let edits = &*arena.alloc_slice_fill_iter(pairs);
                each(paths, &|path| Call::Edit { path, edits })
            }
            Action::Unreadable(_) => Vec::new(),
        };
        let request =
            |call| Request { project, prefix: &self.prefix, ..Request::new(call, &self.cwd) };
        calls.into_iter().map(request).collect()
    }
}

fn is_foreign_shell(shell: &str) -> bool {
    let shell = shell.replace('\\', "/").to_lowercase();
    FOREIGN_SHELLS.contains(&file_name(&shell).trim_end_matches(".exe"))
}

fn field_name(input: &Value, names: &[&'static str]) -> Option<&'static str> {
    names.iter().copied().find(|name| input[name].is_string())
}

/// Moves out the text of the first of these fields, which are spellings of one.
fn take(input: &mut Value, names: &[&'static str]) -> Option<String> {
    let name = field_name(input, names)?;
    serde_json::from_value(input[name].take()).ok()
}

fn target(input: &mut Value, cwd: &str) -> Option<Vec<String>> {
    take(input, &["path", "file_path"]).map(|raw| paths::candidates(&raw, cwd))
}

/// Where `grep` looks, and the files there that its glob singles out.
fn searched(input: &mut Value, cwd: &str) -> Option<Vec<String>> {
    let names = filtered_names(input["glob"].as_str().unwrap_or_default())?;
    let mut paths = target(input, cwd).unwrap_or_else(|| vec![cwd.into()]);
    for name in names {
        paths.push(child(&paths[0], &name));
    }
    Some(paths)
}

fn edits(input: &mut Value) -> Vec<(String, String)> {
    let edits = input["edits"].as_array_mut().into_iter().flatten();
    edits.filter_map(|edit| take(edit, &["oldText"]).zip(take(edit, &["newText"]))).collect()
}
