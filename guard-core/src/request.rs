//! What an agent is about to do.

/// One tool call. A path is as the tool resolves it: absolute, or relative to the request's `cwd`, with a leading `~` expanded.
#[derive(Clone, Copy, Debug)]
pub enum Call<'a> {
    /// A bash command.
    Shell(&'a str),
    /// A command for a shell that we cannot read, such as PowerShell.
    ForeignShell(&'a str),
    /// A tool that shows the content of a file, or searches below a folder.
    Read {
        path: &'a str,
    },
    Write {
        path: &'a str,
        content: &'a str,
    },
    /// Each edit is the old text and the new.
    Edit {
        path: &'a str,
        edits: &'a [(&'a str, &'a str)],
    },
    /// A patch in the `*** Begin Patch` format.
    Patch(&'a str),
}

impl<'a> Call<'a> {
    /// The text that the spans of findings point into: the command, the path or the patch.
    pub fn text(&self) -> &'a str {
        match *self {
            Self::Shell(text) | Self::ForeignShell(text) | Self::Patch(text) => text,
            Self::Read { path } | Self::Write { path, .. } | Self::Edit { path, .. } => path,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub call: Call<'a>,
    /// The absolute directory that the call starts in.
    pub cwd: &'a str,
    /// The directory that the agent was started in. The repository around it, or else the directory itself, is the project.
    pub project: &'a str,
    /// Shell text that the host runs before every command. Its aliases, functions and variables count; it is not judged itself.
    pub prefix: &'a str,
    /// Calls that run together with this one. The files that they write are seen; they are not judged themselves.
    pub siblings: &'a [Request<'a>],
}

impl<'a> Request<'a> {
    pub fn new(call: Call<'a>, cwd: &'a str) -> Self {
        Self { call, cwd, project: cwd, prefix: "", siblings: &[] }
    }

    pub fn shell(command: &'a str, cwd: &'a str) -> Self {
        Self::new(Call::Shell(command), cwd)
    }
}
