//! The questions that we put to git, and their answers.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;

use crate::disk::Disk;
use crate::path;

/// Past this many paths, git is asked about their folders instead.
const MAX_PATHSPECS: usize = 64;

/// What git gave, or why it gave nothing.
pub type Reply<'a, T> = Result<T, &'a str>;

/// A line of `git status`: a path, and its state in the index and in the work tree.
#[derive(Clone, Copy, Debug)]
pub struct Change<'a> {
    pub path: &'a str,
    pub state: [u8; 2],
}

impl Change<'_> {
    pub fn is_untracked(&self) -> bool {
        self.state == *b"??"
    }

    pub fn is_ignored(&self) -> bool {
        self.state == *b"!!"
    }

    pub fn is_conflict(&self) -> bool {
        self.state.contains(&b'U') || self.state == *b"AA"
    }

    /// The work tree holds content that the index does not.
    pub fn has_unstaged_content(&self) -> bool {
        matches!(self.state[1], b'M' | b'T' | b'A') || self.is_conflict()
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
    /// During a rehearsal: the paths to ask about, by repository. Every answer is then empty.
    gathered: Option<BTreeMap<&'a str, BTreeSet<&'a str>>>,
    repositories: HashMap<&'a str, Repository<'a>>,
    replies: BTreeMap<(&'a str, Vec<String>), Reply<'a, &'a str>>,
}

impl<'a> Git<'a> {
    pub fn new(disk: &'a Disk<'a>) -> Self {
        Self { disk, gathered: None, repositories: HashMap::new(), replies: BTreeMap::new() }
    }

    pub fn rehearse(&mut self) {
        self.gathered = Some(BTreeMap::new());
    }

    /// Ends the rehearsal, and says whether it had any question.
    pub fn ask_gathered(&mut self) -> bool {
        let gathered = self.gathered.take().unwrap_or_default();
        let has_questions = !gathered.is_empty();
        gathered
            .into_iter()
            .filter(|(_, paths)| !paths.is_empty())
            .for_each(|(top, paths)| self.read_status(top, paths));
        has_questions
    }

    pub fn ask(&mut self, top: &'a str, arguments: &[&str]) -> Reply<'a, &'a str> {
        if let Some(gathered) = &mut self.gathered {
            gathered.entry(top).or_default();
            return Ok("");
        }
        let Disk { world, arena, .. } = *self.disk;
        *self
            .replies
            .entry((top, arguments.iter().map(|&argument| argument.into()).collect()))
            .or_insert_with(|| match world.git(top, arguments) {
                Ok(printed) => Ok(arena.alloc_str(&printed)),
                Err(error) => Err(arena.alloc_str(&error.to_string())),
            })
    }

    /// The changes at or below `path`, or the untracked or ignored folder that holds it.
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
        let above = path::ancestors(path).filter_map(|above| changes.get_key_value(above));
        let below = changes
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .take_while(|(path, _)| path.starts_with(prefix));
        let found: Vec<_> =
            above.chain(below).map(|(&path, &state)| Change { path, state }).collect();
        self.disk
            .spend(found.len())
            .map(|()| found)
            .map_err(|_| "there are too many files to look at")
    }

    pub fn has_staged_removal(&self, top: &str) -> bool {
        self.repositories.get(top).is_some_and(|repository| repository.has_staged_removal)
    }

    fn read_status(&mut self, top: &'a str, mut paths: BTreeSet<&'a str>) {
        while paths.len() > MAX_PATHSPECS {
            let deepest = paths.iter().map(|path| path.matches('/').count()).max().unwrap_or(0);
            let shorten = |path: &'a str| {
                path::parent(path)
                    .filter(|_| path.matches('/').count() == deepest && path != top)
                    .unwrap_or(path)
            };
            paths = paths.into_iter().map(shorten).collect();
        }
        let mut arguments =
            vec!["--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames"];
        arguments.extend([
            "--ignored=matching",
            "--untracked-files=normal",
            "--ignore-submodules=none",
            "--",
        ]);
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
                repository.has_staged_removal |= state[0] == b'D';
                repository.changes.insert(self.disk.child(top, name.trim_end_matches('/')), state);
            }
        }
        repository.changes.extend(hidden.into_iter().flatten().map(|path| (path, *b" M")));
    }

    /// Files that are marked `assume-unchanged` or `skip-worktree`, whose edits `git status` does not show.
    fn hidden_changes(
        &mut self,
        top: &'a str,
        paths: &BTreeSet<&'a str>,
    ) -> Reply<'a, Vec<&'a str>> {
        if !super::index::may_hide_changes(self.disk, top) {
            return Ok(Vec::new());
        }
        let listed = self.ask(top, &["ls-files", "-z", "-v", "--stage"])?;
        let mut marked = Vec::new();
        for line in listed
            .split('\0')
            .filter(|line| line.starts_with(|tag: char| tag == 'S' || tag.is_ascii_lowercase()))
        {
            let Some((fields, name)) = line.split_once('\t') else { continue };
            let file = self.disk.child(top, name);
            if path::ancestors(file).any(|above| paths.contains(above)) && self.disk.exists(file) {
                marked.push((file, fields.split(' ').nth(2).unwrap_or_default()));
            }
        }
        let mut edited = Vec::new();
        for batch in marked.chunks(256) {
            let arguments: Vec<_> = ["hash-object", "--"]
                .into_iter()
                .chain(batch.iter().map(|(file, _)| *file))
                .collect();
            let hashes = self.ask(top, &arguments)?.lines();
            edited.extend(
                batch
                    .iter()
                    .zip(hashes)
                    .filter(|((_, staged), hash)| staged != hash)
                    .map(|((file, _), _)| *file),
            );
        }
        Ok(edited)
    }
}
