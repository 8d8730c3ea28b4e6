//! Reads a host's message: which tool is about to run, on what, and where.

use std::borrow::Cow;

use bumpalo::Bump;
use guard_core::path;

use super::json::{self, Object};
use super::tools::{Tool, resolve};
use super::{Host, cursor};
use crate::system::shell_path;
use crate::{Call, Request, Verdict};

const ARGUMENTS: &[&str] = &["tool_input", "toolArgs"];
/// The shell tools' names for the directory to run in.
const DIRECTORY: &[&str] = &["workdir", "working_directory", "cwd", "dir_path", "directory"];

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("The hook's input is larger than 64 MiB.")]
    TooLong,
    #[error("The call names more than 4096 paths.")]
    TooManyPaths,
    #[error("The hook's input is not valid UTF-8.")]
    NotUtf8,
    #[error("The hook's input is not a JSON object (column {0}).")]
    NotAnObject(usize),
    #[error("The hook's input has no `{0}`.")]
    Missing(&'static str),
    #[error("The hook's input has the wrong type, or broken Unicode, in `{0}`.")]
    BadField(&'static str),
    #[error("The hook's input or working directory cannot be read: {0}.")]
    System(#[from] std::io::Error),
}

pub struct Message<'a> {
    /// Who sent it, which is not always the host that the hook was installed for.
    pub host: &'static Host,
    pub session: &'a str,
    pub cwd: &'a str,
    pub project: &'a str,
    /// Several for a tool that takes several paths; none for a tool that is not judged.
    pub calls: Vec<Call<'a>>,
    pub(super) fields: Object<'a>,
}

impl<'a> Message<'a> {
    /// `project` stands for the project directory where the message does not name it.
    pub fn read(
        host: &'static Host,
        input: &'a [u8],
        project: Option<&'a str>,
        arena: &'a Bump,
    ) -> Result<Self, Unreadable> {
        let input = str::from_utf8(input).map_err(|_| Unreadable::NotUtf8)?;
        let (fields, arguments) =
            Object::parse_nested(input.trim_start_matches('\u{feff}'), ARGUMENTS[0])?;
        // Cursor also runs the hooks in Claude Code's settings, and sends them its own messages.
        let host = if cursor::sent(&fields) { &cursor::HOST } else { host };
        let (tool, arguments) = tool_call(host, &fields, arguments, arena)?;
        let session = fields.filled(&["conversation_id", "session_id", "sessionId"])?;
        let (base, project) = directories(host, &fields, project, arena)?;
        let directory = match tool {
            Some(Tool::Bash | Tool::SystemShell) => arguments.filled(DIRECTORY)?,
            _ => None,
        };
        let cwd = directory.map_or(base, |name| resolve(&name, base, arena));
        let calls =
            tool.map(|tool| tool.calls(&arguments, cwd, arena)).transpose()?.unwrap_or_default();
        Ok(Self {
            host,
            session: arena.alloc_str(&session.unwrap_or_default()),
            cwd,
            project,
            calls,
            fields,
        })
    }

    pub fn can_ask(&self) -> bool {
        (self.host.can_ask)(self)
    }

    fn request(&self, call: Call<'a>) -> Request<'a> {
        Request { project: self.project, ..Request::new(call, self.cwd) }
    }

    /// One verdict on all the calls, and the request that its headline is about. `None` if there is no call.
    pub fn judge(&self, check: impl Fn(&Request<'a>) -> Verdict) -> Option<(Request<'a>, Verdict)> {
        let requests = self.calls.iter().map(|&call| self.request(call));
        requests.map(|request| (request, check(&request))).reduce(|first, second| {
            let ((request, mut verdict), (_, milder)) = if second.1.decision > first.1.decision {
                (second, first)
            } else {
                (first, second)
            };
            verdict.findings.extend(milder.findings);
            verdict.creates.extend(milder.creates);
            (request, verdict)
        })
    }
}

/// The tool, if it is one that is judged, and its arguments.
fn tool_call<'a>(
    host: &Host,
    fields: &Object<'a>,
    arguments: Option<Object<'a>>,
    arena: &'a Bump,
) -> Result<(Option<Tool>, Object<'a>), Unreadable> {
    let Some(name) = fields.filled(&["tool_name", "toolName"])? else {
        let tool = cursor::event_tool(fields).ok_or(Unreadable::Missing("tool_name"))?;
        return Ok((Some(tool), fields.without("cwd")));
    };
    let Some(&(_, tool)) = host.tools.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name))
    else {
        return Ok((None, Object::default()));
    };
    if let Some(arguments) = arguments {
        return Ok((Some(tool), arguments));
    }
    let (key, raw) = fields.get(ARGUMENTS).ok_or(Unreadable::Missing(ARGUMENTS[0]))?;
    // Copilot sends a patch as bare text, and may wrap other arguments in a string.
    let json = if raw.starts_with('"') { json::kept(key, raw, arena)? } else { raw };
    match (Object::parse(json), tool) {
        (Ok(arguments), _) => Ok((Some(tool), arguments)),
        (Err(_), Tool::Edit | Tool::Patch) if json.contains("*** Begin Patch") => {
            Ok((Some(Tool::Patch), Object::of("input", raw)))
        }
        (Err(_), _) => Err(Unreadable::BadField(key)),
    }
}

/// The directory that the host is in, and the one that it was started in.
fn directories<'a>(
    host: &Host,
    fields: &Object<'a>,
    project: Option<&'a str>,
    arena: &'a Bump,
) -> Result<(&'a str, &'a str), Unreadable> {
    let absolute = |name: Cow<'_, str>| {
        let start = if name.starts_with('/') {
            String::new()
        } else {
            shell_path(&std::env::current_dir()?)
        };
        Ok::<_, Unreadable>(resolve(&name, &start, arena))
    };
    let variable = host.project_variable.and_then(|name| std::env::var(name).ok());
    let named =
        project.map(Cow::from).or(variable.filter(|value| !value.is_empty()).map(Cow::from));
    let roots = fields.texts(&["workspace_roots"])?.into_iter().chain(named);
    let roots = roots.map(absolute).collect::<Result<Vec<_>, _>>()?;
    let cwd = match (fields.filled(&["cwd"])?, roots.first()) {
        (Some(cwd), Some(root)) => resolve(&cwd, root, arena),
        (None, Some(root)) => root,
        (cwd, None) => absolute(cwd.unwrap_or_default())?,
    };
    let around = roots.iter().find(|root| path::is_within(cwd, root));
    Ok((cwd, around.or(roots.first()).copied().unwrap_or(cwd)))
}
