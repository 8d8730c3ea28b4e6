//! What a command would do: the evaluator's result, and the matcher's input.

use std::num::NonZeroU32;

use bumpalo::collections::Vec;

use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Signal};
use crate::rules::model::Entry;
use crate::shell::ast::Span;

pub struct Analysis<'a> {
    pub invocations: Vec<'a, &'a Invocation<'a>>,
    pub effects: Vec<'a, Effect<'a>>,
    pub statements: Vec<'a, Statement<'a>>,
    pub alerts: Vec<'a, Alert<'a>>,
    /// Paths that are not there now, and that the command would make.
    pub creates: Vec<'a, &'a str>,
}

impl<'a> Analysis<'a> {
    pub fn new(arena: &'a bumpalo::Bump) -> Self {
        Self {
            invocations: Vec::with_capacity_in(8, arena),
            effects: Vec::new_in(arena),
            statements: Vec::new_in(arena),
            alerts: Vec::new_in(arena),
            creates: Vec::new_in(arena),
        }
    }
}

/// One argument after expansion. Its text may have [holes](crate::hole).
#[derive(Clone, Copy, Debug, Default)]
pub struct Word<'a> {
    pub text: &'a str,
    /// The text as it was typed.
    pub written: &'a str,
    /// The word as a pattern, if it has live glob characters. Globs are matched only when an effect needs the paths.
    pub glob: Option<&'a str>,
    /// It holds an unquoted choice, which is split once it is picked. The evaluator keeps its pieces under this number.
    pub unsplit: Option<NonZeroU32>,
    /// It may be any number of words, so the positions of those after it are not known.
    pub is_loose: bool,
    /// It follows an option that the table does not list, so it may be that option's value.
    pub may_be_value: bool,
}

impl<'a> Word<'a> {
    pub fn plain(text: &'a str) -> Self {
        Self { text, written: text, ..Self::default() }
    }
}

/// Where in the call something happens.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site<'a> {
    /// For what happens inside a script or a quoted payload, the span of the command that runs it.
    pub span: Span,
    pub cwd: &'a str,
    /// On another machine or in a container.
    pub remote: bool,
    /// The operands come from `xargs` or `parallel`.
    pub fed: bool,
    /// The innermost file on disk that the code came from.
    pub script: Option<&'a Script<'a>>,
    pub invocation: Option<&'a Invocation<'a>>,
}

#[derive(Debug)]
pub struct Script<'a> {
    pub path: &'a str,
    pub is_shell: bool,
}

/// A program that would be started, or a builtin that would run.
#[derive(Debug)]
pub struct Invocation<'a> {
    /// Its position in [`Analysis::invocations`].
    pub number: usize,
    /// The name of its table, or else the last component of the first word.
    pub name: &'a str,
    pub entry: Option<&'a Entry>,
    /// The program as typed, then its arguments.
    pub words: &'a [Word<'a>],
    pub reading: Reading<'a>,
    /// The targets of the command's output redirects, for rules that match its text.
    pub redirects: &'a [(&'static str, &'a str)],
    pub site: Site<'a>,
}

/// How much of a path an effect reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Extent {
    #[default]
    Itself,
    /// Some of what lies below it.
    Some,
    /// All that lies below it, as in `dir/*`.
    Contents,
}

/// Something that happens to one path.
#[derive(Clone, Copy, Debug)]
pub struct Effect<'a> {
    pub kind: EffectKind,
    /// Absolute, with symlinks followed as the program would. It has holes when it is not known.
    pub path: &'a str,
    /// The same before symlinks are followed.
    pub spelled: &'a str,
    pub extent: Extent,
    pub recursive: bool,
    /// The command names the path outright, not through a glob or a search.
    pub named: bool,
    pub redirect: bool,
    /// An earlier part of the command made the path, and it is not there now.
    pub fresh: bool,
    /// Paths whose content an earlier part of the command has moved to or below this one.
    pub arrivals: &'a [&'a str],
    /// Work that an earlier part of the command has put somewhere safe.
    pub saved: &'a [Saved<'a>],
    /// Work that an earlier part of the command has made easier to lose.
    pub exposed: &'a [Exposed<'a>],
    pub git: Option<&'a GitAct<'a>>,
    pub site: Site<'a>,
}

/// The paths that an earlier part of the command has worked on.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub path: &'a str,
    /// It covers the whole work tree that `path` is in.
    pub is_whole_tree: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Saved<'a> {
    pub scope: Scope<'a>,
    pub kept: Kept,
    /// It has also been taken out of the work tree.
    pub is_stash: bool,
    /// The command would have gone on if saving had failed.
    pub is_assumed: bool,
}

impl<'a> Saved<'a> {
    pub fn new(scope: Scope<'a>, kept: Kept) -> Self {
        Self { scope, kept, is_stash: false, is_assumed: false }
    }

    pub fn moved_away(path: &'a str) -> Self {
        Self::new(Scope { path, is_whole_tree: false }, Kept::Everything)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Exposed<'a> {
    pub scope: Scope<'a>,
    pub how: Exposure<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Exposure<'a> {
    /// New files are staged, so a hard reset takes them.
    Added { is_forced: bool },
    /// Staged changes are only in the work tree.
    Unstaged,
    /// Files are taken out of the index.
    Untracked,
    /// `git rm` has taken files away, perhaps an ignore file among them.
    Removed,
    /// This stash entry is only in the work tree. Its number may be unknown.
    Popped(Option<usize>),
    /// These commits are only in the work tree, and perhaps the index.
    Undone { commits: &'a Commits<'a>, is_staged: bool },
}

/// How much below a path is kept; each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kept {
    Staged,
    Tracked,
    Untracked,
    Ignored,
    /// It has been moved away, whatever git knows of it.
    Everything,
}

/// What pathspecs say beyond the path of an effect.
#[derive(Clone, Copy, Debug, Default)]
pub struct Narrowing<'a> {
    /// A pattern for what lies below the path.
    pub only: Option<&'a str>,
    /// Patterns for absolute paths that are left alone.
    pub except: &'a [&'a str],
}

/// What git throws away, in a `discard` or `drop` effect.
#[derive(Clone, Copy, Debug)]
pub enum GitAct<'a> {
    /// Changes to tracked files. A `source` revision also overwrites untracked files that it has.
    Changes {
        staged: bool,
        conflicts: bool,
        submodules: bool,
        source: Option<&'a str>,
        pattern: Narrowing<'a>,
    },
    /// Files that git does not track.
    Clean {
        untracked: bool,
        ignored: bool,
        directories: bool,
        repositories: bool,
        excluded: &'a [&'a str],
        pattern: Narrowing<'a>,
    },
    /// A linked worktree with all that is in it, wherever it lies.
    Worktree {
        is_forced: bool,
    },
    /// The submodules at or below the path, with all that is in them.
    Submodules {
        is_forced: bool,
    },
    /// Changes to tracked files in the submodules at or below the path.
    SubmoduleChanges,
    /// One stash entry, or all of them.
    Stash(Option<usize>),
    Commits(Commits<'a>),
    /// A commit or stash that an earlier part of the command makes.
    Recent,
}

/// The commits that `tips` reach, and neither `kept` nor any ref that is not `gone`. All is named as it is before the command.
#[derive(Clone, Copy, Debug)]
pub struct Commits<'a> {
    pub tips: &'a [&'a str],
    pub kept: &'a [&'a str],
    pub gone: &'a [&'a str],
}

pub struct Statement<'a> {
    pub language: &'a str,
    pub text: &'a str,
    pub site: Site<'a>,
}

pub struct Alert<'a> {
    pub signal: Signal,
    /// A sentence that says what it was, or nothing.
    pub detail: &'a str,
    pub site: Site<'a>,
}

impl EffectKind {
    pub(crate) fn changes_files(self) -> bool {
        !matches!(self, Self::Read | Self::Send | Self::Search)
    }
}
