//! The questions that we put to git, and their answers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::rc::Rc;

use super::index::{Index, LISTING};
use crate::disk::Disk;
use crate::path;

/// Past this many paths, git is asked about their folders instead.
const MAX_PATHSPECS: usize = 64;
/// The most git processes that run beside `git status`.
const MAX_STARTED: usize = 3;
const STATUS: [&str; 9] = [
    "--literal-pathspecs",
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--ignored=matching",
    "--untracked-files=normal",
    // Each submodule is asked for itself, and only where that matters.
    "--ignore-submodules=all",
    "--",
];

/// What git gave, or why it gave nothing.
pub type Reply<'a, T> = Result<T, &'a str>;

/// A line of `git status`: a path, and its state in the index and in the work tree.
#[derive(Clone, Copy, Debug)]
pub struct Change<'a> {
    pub path: &'a str,
    pub state: [u8; 2],
}

impl Change<'_> {
    pub const UNTRACKED: [u8; 2] = *b"??";
    pub const MODIFIED: [u8; 2] = *b" M";
    // The remaining states are ours, for what git's status does not show.
    /// It is in no repository.
    pub const UNVERSIONED: [u8; 2] = *b"--";
    /// A folder that has taken the place of a tracked file.
    pub const USURPING: [u8; 2] = *b"?D";
    /// Edited, and marked `assume-unchanged`.
    const ASSUMED: [u8; 2] = *b" H";
    /// Edited, and marked `skip-worktree`.
    pub const SKIPPED: [u8; 2] = *b" S";

    pub fn is_untracked(&self) -> bool {
        self.state[0] == b'?'
    }

    pub fn is_ignored(&self) -> bool {
        self.state == *b"!!"
    }

    pub fn is_conflict(&self) -> bool {
        self.state.contains(&b'U') || self.state == *b"AA"
    }

    /// Neither a commit nor a stash would take its edits.
    pub fn is_hidden(&self) -> bool {
        matches!(self.state, Self::ASSUMED | Self::SKIPPED)
    }

    /// The work tree holds content that the index does not.
    pub fn has_unstaged_content(&self) -> bool {
        matches!(self.state[1], b'M' | b'T' | b'A') || self.is_conflict() || self.is_hidden()
    }

    /// The index holds content that no commit does.
    pub fn has_staged_content(&self) -> bool {
        matches!(self.state[0], b'M' | b'T' | b'A')
    }
}

#[derive(Default)]
struct Repository<'a> {
    asked: BTreeSet<&'a str>,
    changes: BTreeMap<&'a str, [u8; 2]>,
    /// After `git rm --cached`, a file is untracked though `HEAD` has it.
    has_staged_removal: bool,
    failure: Option<&'a str>,
}

pub struct Git<'a> {
    disk: &'a Disk<'a>,
    /// During a rehearsal: the paths to ask about, by repository. Every status is then empty.
    gathered: Option<BTreeMap<&'a str, BTreeSet<&'a str>>>,
    repositories: BTreeMap<&'a str, Repository<'a>>,
    indexes: BTreeMap<&'a str, Reply<'a, Rc<Index<'a>>>>,
    started: BTreeSet<Question<'a>>,
    replies: BTreeMap<Question<'a>, Reply<'a, &'a str>>,
}

/// A repository, and the arguments for git.
type Question<'a> = (&'a str, Vec<String>);

fn question<'a>(top: &'a str, arguments: &[&str]) -> Question<'a> {
    (top, arguments.iter().map(|&argument| argument.into()).collect())
}

impl<'a> Git<'a> {
    pub fn new(disk: &'a Disk<'a>) -> Self {
        let (repositories, indexes, started, replies) = Default::default();
        Self { disk, gathered: None, repositories, indexes, started, replies }
    }

    pub fn rehearse(&mut self) {
        self.gathered = Some(BTreeMap::new());
    }

    /// Ends the rehearsal, and says whether it had any question.
    pub fn ask_gathered(&mut self) -> bool {
        let gathered = self.gathered.take().unwrap_or_default();
        let has_questions = !gathered.is_empty() || !self.started.is_empty();
        gathered.into_iter().for_each(|(top, paths)| self.read_status(top, paths));
        has_questions
    }

    pub fn ask(&mut self, top: &'a str, arguments: &[&str]) -> Reply<'a, &'a str> {
        let Disk { world, arena, .. } = *self.disk;
        *self.replies.entry(question(top, arguments)).or_insert_with(|| {
            match world.git(top, arguments) {
                Ok(printed) => Ok(arena.alloc_str(&printed)),
                Err(error) => Err(arena.alloc_str(&error.to_string())),
            }
        })
    }

    /// Like [`Self::ask`], but a rehearsal only starts git, and goes on with an empty answer.
    pub fn ask_ahead(&mut self, top: &'a str, arguments: &[&str]) -> Reply<'a, &'a str> {
        if self.gathered.is_none() {
            return self.ask(top, arguments);
        }
        if self.started.len() < MAX_STARTED && self.started.insert(question(top, arguments)) {
            self.disk.world.start_git(top, arguments);
        }
        Ok("")
    }

    pub fn index(&mut self, top: &'a str) -> Reply<'a, Rc<Index<'a>>> {
        if !self.indexes.contains_key(top) {
            let index = match Index::read(self.disk, top) {
                Some(index) => Ok(index),
                None => self.ask(top, &LISTING).map(Index::from_listing),
            };
            self.indexes.insert(top, index.map(Rc::new));
        }
        self.indexes[top].clone()
    }

    /// The changes at or below `path`, or the nearest untracked or ignored folder that holds it.
    pub fn status(&mut self, top: &'a str, path: &'a str) -> Reply<'a, Vec<Change<'a>>> {
        if let Some(gathered) = &mut self.gathered {
            gathered.entry(top).or_default().insert(path);
            return Ok(Vec::new());
        }
        let is_known = |repository: &Repository<'_>| {
            repository.failure.is_some()
                || path::ancestors(path).any(|above| repository.asked.contains(above))
        };
        if !self.repositories.get(top).is_some_and(is_known) {
            self.read_status(top, [path].into());
        }
        let Repository { changes, failure, .. } = &self.repositories[top];
        if let Some(failure) = failure {
            return Err(failure);
        }
        let prefix = self.disk.child(path, "");
        let above = path::ancestors(path).find_map(|above| changes.get_key_value(above));
        let below = changes
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .take_while(|(path, _)| path.starts_with(prefix));
        let found: Vec<_> =
            above.into_iter().chain(below).map(|(&path, &state)| Change { path, state }).collect();
        self.disk
            .spend(found.len())
            .map(|()| found)
            .map_err(|_| "there are too many files to look at")
    }

    /// Whether the status has said that git ignores this very path.
    pub fn is_listed_as_ignored(&self, top: &str, path: &str) -> bool {
        let state = self.repositories.get(top).and_then(|repository| repository.changes.get(path));
        state.is_some_and(|&state| Change { path, state }.is_ignored())
    }

    pub fn has_staged_removal(&self, top: &str) -> bool {
        self.repositories.get(top).is_some_and(|repository| repository.has_staged_removal)
    }

    fn read_status(&mut self, top: &'a str, mut paths: BTreeSet<&'a str>) {
        let disk = self.disk;
        while paths.len() > MAX_PATHSPECS {
            let deepest = paths.iter().map(|path| path.matches('/').count()).max().unwrap_or(0);
            let shorten = |path: &'a str| {
                path::parent(path)
                    .filter(|_| path.matches('/').count() == deepest && path != top)
                    .unwrap_or(path)
            };
            paths = paths.into_iter().map(shorten).collect();
        }
        let mut arguments = STATUS.to_vec();
        if !paths.contains(top) {
            arguments.extend(paths.iter().filter_map(|path| path::below(path, top)));
        }
        let printed = self.ask(top, &arguments);
        let hidden = printed.and_then(|_| self.hidden_changes(top, &paths));
        let repository = self.repositories.entry(top).or_default();
        repository.asked.extend(paths);
        repository.failure = hidden.as_ref().err().copied();
        for line in printed.unwrap_or_default().split('\0') {
            if let (Some(&state), Some(name)) = (line.as_bytes().first_chunk(), line.get(3..)) {
                let path = disk.child(top, name.trim_end_matches('/'));
                let is_usurped = matches!(state, [_, b'D' | b'T']) && disk.is_directory_now(path);
                repository.has_staged_removal |= state[0] == b'D';
                if repository.changes.get(path) != Some(&Change::USURPING) {
                    repository
                        .changes
                        .insert(path, if is_usurped { Change::USURPING } else { state });
                }
            }
        }
        repository.changes.extend(hidden.into_iter().flatten().map(|one| (one.path, one.state)));
    }

    /// The edits that `git status` does not look for.
    fn hidden_changes(
        &mut self,
        top: &'a str,
        paths: &BTreeSet<&'a str>,
    ) -> Reply<'a, Vec<Change<'a>>> {
        let (disk, index) = (self.disk, self.index(top)?);
        let marked: Vec<_> = (index.marked.iter())
            .map(|marked| (disk.child(top, marked.name), marked))
            .filter(|(file, _)| path::ancestors(file).any(|above| paths.contains(above)))
            .filter(|(file, _)| disk.exists(file))
            .collect();
        let mut edited = Vec::new();
        for batch in marked.chunks(256) {
            let mut arguments = vec!["hash-object", "--"];
            arguments.extend(batch.iter().map(|(file, _)| file));
            for (&(path, marked), id) in batch.iter().zip(self.ask(top, &arguments)?.lines()) {
                let state = if marked.is_skipped { Change::SKIPPED } else { Change::ASSUMED };
                edited.extend((marked.staged_id != id).then_some(Change { path, state }));
            }
        }
        Ok(edited)
    }
}
