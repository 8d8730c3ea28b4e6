//! Work that is undone through a pipe from git: by its own diff reversed, or by an old revision unpacked over it.

use crate::analysis::{GitAct, Invocation, Narrowing, Word};
use crate::choice::Choice;
use crate::eval::Evaluator;
use crate::hole;
use crate::options::Reading;

/// How many commands may stand between git and what it feeds.
const MAX_DISTANCE: usize = 4;

impl<'a> Evaluator<'a> {
    /// The git command, with its verb, whose output the running command reads from `file` or else its input.
    fn feeding_git(&mut self, file: Option<Word<'a>>) -> Option<(&'a str, &'a Invocation<'a>)> {
        let input = match file {
            Some(file) if !is_pipe(file) => return None,
            Some(file) => self.content_of(file),
            None => self.stdin,
        };
        let earlier = self.analysis.invocations.iter().rev().skip(1).take(MAX_DISTANCE);
        let git = earlier.copied().find(|one| !matches!(one.name, "cd" | "cat" | "mkdir"))?;
        // Output that went to a file is a copy of the work.
        let is_piped = input == hole::ANY && git.name == "git" && git.redirects.is_empty();
        let verb = git.reading.positionals.first().filter(|_| is_piped)?;
        Some((verb.text, git))
    }

    /// `patch` and `git apply`, with the patch in `file` or else on their input.
    pub(in crate::eval::programs) fn apply_diff(
        &mut self,
        reading: &Reading<'a>,
        file: Option<Word<'a>>,
    ) {
        if ["cached", "output", "backup"].iter().any(|spares| reading.has(spares)) {
            return;
        }
        let is_file = matches!(self.disk.choices.only(self.stdin), Some(Choice::Content(_)));
        let is_opaque = !is_file && !hole::is_known(self.stdin);
        let paths = match self.feeding_git(file) {
            Some(("diff", Invocation { reading: diff, .. })) => {
                let operands = diff.operands();
                let is_revision = |word: &&Word<'a>| {
                    word.text.contains("..") && !word.text.contains("../")
                        || self.is_revision(word.text)
                };
                let count = diff
                    .before_dashes
                    .unwrap_or_else(|| operands.iter().take(3).take_while(is_revision).count());
                let (revisions, paths) = operands.split_at(count);
                let is_of_commits =
                    count > 1 || revisions.iter().any(|word| word.text.contains(".."));
                let is_still_staged = diff.has("cached") && !reading.has("index");
                if diff.has("reverse") == reading.has("reverse") || is_of_commits || is_still_staged
                {
                    return;
                }
                paths
            }
            // Git keeps the commit or the stash that is taken back.
            Some(("show" | "stash" | "format-patch", _)) => return,
            // A patch that is in no file, and that we cannot read, may well be made from `git diff`.
            _ if reading.has("reverse")
                && file.map_or(is_opaque && reading.tables.len() > 1, is_pipe) =>
            {
                &[]
            }
            _ => return,
        };
        let targets = if paths.is_empty() {
            self.whole_tree()
        } else {
            self.pathspecs(&Reading::default(), paths)
        };
        self.discard(targets, overwriting(reading.has("index"), None));
    }

    /// Unpacks `members`, or else all, of an archive into the working directory.
    pub(in crate::eval::programs) fn unpack_revision(
        &mut self,
        archive: Option<Word<'a>>,
        members: &[Word<'a>],
    ) {
        let Some(("archive", git)) = self.feeding_git(archive) else { return };
        let Some((revision, paths)) = git.reading.operands().split_first() else { return };
        // Anywhere else, the files do not land on their own newer versions.
        let here = self.frame.cwd;
        let is_in_place = here == git.site.cwd && !git.reading.has("directory")
            || self.top_of(here) == Some(here);
        if is_in_place && !git.reading.has("prefix") {
            let targets = match if members.is_empty() { paths } else { members } {
                [] => self.working_directory(),
                paths => self.pathspecs(&git.reading, paths),
            };
            self.discard(targets, overwriting(false, Some(revision.text)));
        }
    }
}

fn is_pipe(file: Word<'_>) -> bool {
    file.text == "-" || file.text.starts_with("/dev/")
}

fn overwriting(staged: bool, source: Option<&str>) -> GitAct<'_> {
    GitAct::Changes {
        staged,
        conflicts: true,
        submodules: false,
        source,
        pattern: Narrowing::default(),
    }
}
