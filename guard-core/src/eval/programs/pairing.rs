//! Keeps each source with its own destination, in a transfer that is run once for each member of a set.
//!
//! In `for f in *; do mv "$f" "old-$f"; done` both words are choices. Taken apart, every file could land on
//! every new name, which is wrong and squares the work. So the set is narrowed to one member at a time.

use crate::analysis::{Extent, Word};
use crate::choice::Choice;
use crate::disk::{Member, Walk};
use crate::eval::Evaluator;
use crate::path;

impl<'a> Evaluator<'a> {
    /// Runs `work` for each directory that the shell may be in, and there for each destination.
    pub(super) fn in_pairs(
        &mut self,
        sources: &[Word<'a>],
        destination: Word<'a>,
        work: impl Fn(&mut Self),
    ) {
        let choices = &self.disk.choices;
        let texts = sources.iter().map(|source| source.text).chain([destination.text]);
        let shared = choices.deciding([destination.text]).and_then(|_| choices.deciding(texts));
        self.for_each_member(choices.deciding([self.frame.cwd]), destination, |evaluator| {
            evaluator.for_each_member(shared, destination, &work)
        });
    }

    /// With no set, `work` runs once.
    fn for_each_member(
        &mut self,
        set: Option<&'a str>,
        destination: Word<'a>,
        work: impl Fn(&mut Self),
    ) {
        let choices = &self.disk.choices;
        let Some((set, whole)) = set.and_then(|set| Some((set, choices.only(set)?))) else {
            return work(self);
        };
        for member in self.disk.members(set, Walk::Always) {
            choices.replace(set, Choice::Member(member));
            // A glob's matches are listed beside the folder that they fill. A search's are not.
            if member.extent != Extent::Itself && !matches!(whole, Choice::Glob { .. }) {
                let cwd =
                    if let Choice::Found(search) = whole { search.cwd } else { self.frame.cwd };
                self.narrow_to_unlisted(set, cwd, member.text, destination);
            }
            self.attempt(|evaluator| evaluator.nested((), &work));
        }
        choices.replace(set, whole);
    }

    /// Narrows `set` to what a search finds in a folder that it has not listed.
    fn narrow_to_unlisted(
        &self,
        set: &'a str,
        cwd: &'a str,
        folder: &'a str,
        destination: Word<'a>,
    ) {
        let (disk, arena) = (self.disk, self.arena);
        let narrow =
            |path, extent| disk.choices.replace(set, Choice::Member(Member::found(path, extent)));
        let absolute = path::normalize(path::join(cwd, folder, arena), arena);
        let stays = |end: &Member<'a>| path::is_within(path::normalize(end.text, arena), absolute);
        // A rename within a cache loses nothing, whatever the name.
        narrow(disk.child(folder, "any-file"), Extent::Itself);
        if !disk.is_cache(absolute) || !self.paths_of(destination, Walk::Always).iter().all(stays) {
            narrow(folder, Extent::Some);
        }
    }
}
