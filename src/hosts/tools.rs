//! Turns a tool's arguments into the calls that the guard judges.
//!
//! The hosts' tools are alike but for the names of their arguments, and hosts run
//! each other's hooks, so every kind of tool takes every host's names.

use bumpalo::Bump;

use super::Unreadable;
use super::json::{Keys, Object};
use crate::Call;
use crate::tool_paths::{self, MAX_PATHS, filtered_names};

const PATH: Keys =
    &["file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file"];
const SEARCHED: Keys = &["path", "paths", "dir_path", "file_path"];
const FILTER: Keys = &["glob", "include", "include_pattern"];
const CONTENT: Keys = &["content", "contents", "file_text"];
const OLD_TEXT: Keys = &["old_string", "oldString", "old_str"];
const NEW_TEXT: Keys = &["new_string", "newString", "new_str", "new_source"];
const PATCH: Keys = &["command", "patchText", "input", "patch"];

#[derive(Clone, Copy)]
pub enum Tool {
    Bash,
    PowerShell,
    /// PowerShell on Windows, and a POSIX shell elsewhere.
    SystemShell,
    /// Watches the output of a bash command, or else a socket.
    Monitor,
    Read,
    /// Shows text from the files below some paths.
    Search,
    Write,
    Edit,
    /// One tool that reads, writes or edits, as its `command` says.
    Editor,
    Delete,
    Patch,
}

impl Tool {
    pub fn calls<'a>(
        self,
        arguments: &Object<'a>,
        cwd: &'a str,
        arena: &'a Bump,
    ) -> Result<Vec<Call<'a>>, Unreadable> {
        let required =
            |keys: Keys| arguments.kept(keys, arena)?.ok_or(Unreadable::Missing(keys[0]));
        let command = || required(&["command", "cmd"]);
        let paths = || match spellings(arguments, PATH, cwd, arena)? {
            paths if paths.is_empty() => Err(Unreadable::Missing(PATH[0])),
            paths => Ok(paths.into_iter()),
        };
        Ok(match self {
            Self::Monitor if arguments.get(&["command"]).is_none() => Vec::new(),
            Self::PowerShell => vec![Call::ForeignShell(command()?)],
            Self::SystemShell if cfg!(windows) => vec![Call::ForeignShell(command()?)],
            Self::Bash | Self::SystemShell | Self::Monitor => vec![Call::Shell(command()?)],
            Self::Patch => vec![Call::Patch(required(PATCH)?)],
            Self::Read => paths()?.map(|path| Call::Read { path }).collect(),
            Self::Search => searched(arguments, cwd, arena)?
                .into_iter()
                .map(|path| Call::Read { path })
                .collect(),
            Self::Write => {
                let content = arguments.kept(CONTENT, arena)?.unwrap_or_default();
                paths()?.map(|path| Call::Write { path, content }).collect()
            }
            // Copilot calls its patch tool `Edit` when it speaks as Claude Code.
            Self::Edit if arguments.get(PATH).is_none() && arguments.get(PATCH).is_some() => {
                Self::Patch.calls(arguments, cwd, arena)?
            }
            Self::Edit => {
                let edits = edits(arguments, arena)?;
                paths()?.map(|path| Call::Edit { path, edits }).collect()
            }
            Self::Editor => match command()? {
                "view" => Self::Read.calls(arguments, cwd, arena)?,
                "create" => Self::Write.calls(arguments, cwd, arena)?,
                _ => Self::Edit.calls(arguments, cwd, arena)?,
            },
            Self::Delete => {
                let words = ["rm", "-r", "--"].into_iter().chain(paths()?);
                let line = shlex::try_join(words).map_err(|_| Unreadable::BadField(PATH[0]))?;
                vec![Call::Shell(arena.alloc_str(&line))]
            }
        })
    }
}

/// The absolute path that a tool means by `name`.
pub fn resolve<'a>(name: &str, cwd: &str, arena: &'a Bump) -> &'a str {
    // Cursor spells a drive as in a URL: `/C:/Users`.
    let drive = name.strip_prefix('/').filter(|rest| cfg!(windows) && rest.get(1..2) == Some(":"));
    arena.alloc_str(&tool_paths::resolve(drive.unwrap_or(name), cwd))
}

/// Every path that the values of `keys` may mean. Gemini drops NULs, and a leading `@` unless that file exists.
fn spellings<'a>(
    arguments: &Object<'_>,
    keys: Keys,
    cwd: &str,
    arena: &'a Bump,
) -> Result<Vec<&'a str>, Unreadable> {
    let names = arguments.texts(keys)?;
    if names.len() > MAX_PATHS {
        return Err(Unreadable::TooManyPaths);
    }
    let mut paths = Vec::new();
    for name in names.iter().map(|name| name.replace('\0', "")) {
        let bare = name.strip_prefix('@').map(|bare| bare.trim_start_matches(['/', '\\']));
        paths.extend(std::iter::once(&*name).chain(bare).map(|name| resolve(name, cwd, arena)));
    }
    Ok(paths)
}

/// The folders of a search, and in each the files that its filter names outright, as `**/.env` does.
fn searched<'a>(
    arguments: &Object<'_>,
    cwd: &'a str,
    arena: &'a Bump,
) -> Result<Vec<&'a str>, Unreadable> {
    let mut folders = spellings(arguments, SEARCHED, cwd, arena)?;
    if folders.is_empty() {
        folders.push(cwd);
    }
    let mut paths = folders.clone();
    for filter in arguments.texts(FILTER)? {
        let names = filtered_names(&filter).ok_or(Unreadable::TooManyPaths)?;
        if paths.len() + folders.len() * names.len() > MAX_PATHS {
            return Err(Unreadable::TooManyPaths);
        }
        for name in &names {
            paths.extend(folders.iter().map(|folder| resolve(name, folder, arena)));
        }
    }
    Ok(paths)
}

fn edits<'a>(
    arguments: &Object<'a>,
    arena: &'a Bump,
) -> Result<&'a [(&'a str, &'a str)], Unreadable> {
    let pair = |edit: &Object<'a>| {
        let text = |keys| edit.kept(keys, arena).map(Option::unwrap_or_default);
        Ok::<_, Unreadable>((text(OLD_TEXT)?, text(NEW_TEXT)?))
    };
    let list = arguments.objects(&["edits"])?;
    let list = list.as_deref().unwrap_or(std::slice::from_ref(arguments));
    Ok(arena.alloc_slice_try_fill_iter(list.iter().map(pair))?)
}
