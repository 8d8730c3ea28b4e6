//! Which paths a git command reaches, and the effects on them.

use crate::analysis::{Exposed, Exposure, Extent, GitAct, Narrowing, Scope, Word};
use crate::disk::{Member, Walk};
use crate::eval::Evaluator;
use crate::eval::effects::Touch;
use crate::options::Reading;
use crate::rules::keywords::EffectKind;
use crate::{glob, hole, path};

/// Past this many, an exposure is taken to cover everything, and repeats are left out.
const MAX_EXPOSED: usize = 32;
/// Each file is tried against every exclusion; forgetting one can only add a question.
const MAX_EXCLUSIONS: usize = 16;

/// A path that a pathspec covers, and what narrows it.
pub(super) type Target<'a> = (Member<'a>, Narrowing<'a>);

impl<'a> Evaluator<'a> {
    pub(super) fn discard(&mut self, targets: Vec<Target<'a>>, mut act: GitAct<'a>) {
        for (target, narrowed) in targets {
            if let GitAct::Changes { pattern, .. } | GitAct::Clean { pattern, .. } = &mut act {
                *pattern = narrowed;
            }
            let git = Some(&*self.arena.alloc(act));
            self.touch_path(Touch { git, ..Touch::tree(EffectKind::Discard) }, target);
        }
    }

    pub(super) fn drop_history(&mut self, top: Member<'a>, act: GitAct<'a>) {
        let git = Some(&*self.arena.alloc(act));
        self.touch_path(Touch { git, ..Touch::new(EffectKind::Drop) }, top);
    }

    pub(super) fn working_directory(&self) -> Vec<Target<'a>> {
        let whole =
            |here: Member<'a>| Member::found(self.disk.child(here.text, "."), Extent::Itself);
        let directories = self.disk.members(self.frame.cwd, Walk::Always);
        directories.into_iter().map(|here| (whole(here), Narrowing::default())).collect()
    }

    /// The top of the work tree that git would find from `directory`.
    pub(super) fn top_of(&self, directory: &'a str) -> Option<&'a str> {
        let real = (!self.site.remote).then(|| self.disk.real(directory, true).ok()).flatten()?;
        let is_new = self.git.has_made_repository && matches!(self.disk.info(real), Ok(None));
        if is_new { Some(real) } else { self.disk.repository(real) }
    }

    pub(super) fn whole_tree(&self) -> Vec<Target<'a>> {
        let mut targets = self.working_directory();
        for (here, _) in &mut targets {
            here.text = self.top_of(here.text).unwrap_or(here.text);
        }
        targets
    }

    pub(super) fn pathspecs(&self, reading: &Reading<'a>, words: &[Word<'a>]) -> Vec<Target<'a>> {
        let excluded = |word: &Word<'a>| {
            [":!", ":^", ":(exclude)"].into_iter().find_map(|magic| word.text.strip_prefix(magic))
        };
        let included: Vec<_> =
            words.iter().copied().filter(|word| excluded(word).is_none()).collect();
        if included.len() == words.len() {
            return self.included(reading, words);
        }
        let cwd: String =
            glob::escape(self.disk.real(self.frame.cwd, true).unwrap_or(hole::ANY)).collect();
        let patterns = words.iter().filter_map(excluded).filter(|text| !text.is_empty());
        let patterns =
            patterns.map(|text| path::normalize(self.disk.child(&cwd, text), self.arena));
        let except = self.keep(patterns.filter(|text| hole::is_known(text)).take(MAX_EXCLUSIONS));
        let mut targets =
            if included.is_empty() { self.whole_tree() } else { self.included(reading, &included) };
        targets.iter_mut().for_each(|(_, narrowing)| narrowing.except = except);
        targets
    }

    /// In a pathspec `*` crosses folders, and a leading `:` starts magic that may reach the whole tree.
    fn included(&self, reading: &Reading<'a>, words: &[Word<'a>]) -> Vec<Target<'a>> {
        if reading.has("pathspec-file") || words.iter().any(|word| word.text.starts_with(':')) {
            return self.whole_tree();
        }
        let is_gone = |member: &Member<'a>| {
            matches!(
                self.disk.real(member.text, false).and_then(|real| self.disk.kind(real)),
                Ok(None)
            )
        };
        let members = words.iter().flat_map(|&word| {
            let mut members = self.paths_of(word, Walk::Always);
            // If the command has taken a glob's matches away, git gets the pattern itself.
            if word.glob.is_some() && !self.disk.is_untouched() && members.iter().any(is_gone) {
                members.extend(self.paths_of(Word { glob: None, ..word }, Walk::Always));
            }
            members
        });
        let target = |member: Member<'a>| {
            let text = path::normalize(member.text, self.arena);
            let Some(wild) = text.find(['*', '?', '[']).filter(|_| !self.disk.exists(text)) else {
                return (Member { text, extent: Extent::Itself, ..member }, Narrowing::default());
            };
            let slash = text[..wild].rfind('/').unwrap_or(0);
            (
                Member::found(&text[..=slash], Extent::Itself),
                Narrowing { only: Some(&text[slash + 1..]), except: &[] },
            )
        };
        members.filter(|member| member.extent != Extent::Contents).map(target).collect()
    }

    /// Just what these pathspecs cover, or with none the whole tree, if that is plain from their text.
    ///
    /// Most commands that save or unstage discard nothing afterwards, so this makes no system call.
    pub(super) fn scopes(
        &self,
        reading: &Reading<'a>,
        words: &[Word<'a>],
    ) -> Option<Vec<Scope<'a>>> {
        let is_vague = |word: &Word<'_>| {
            word.text.starts_with(':')
                || word.text.contains(['*', '?', '['])
                || !hole::is_known(word.text)
        };
        let is_plain = !self.site.remote
            && !reading.has("pathspec-file")
            && hole::is_known(self.frame.cwd)
            && !words.iter().any(is_vague);
        let named =
            |word: &Word<'a>| Scope { path: self.directory_at(word.text), is_whole_tree: false };
        is_plain.then(|| match words {
            [] => vec![self.whole_scope()],
            _ => words.iter().map(named).collect(),
        })
    }

    fn whole_scope(&self) -> Scope<'a> {
        Scope { path: self.frame.cwd, is_whole_tree: true }
    }

    pub(super) fn expose_paths(
        &mut self,
        reading: &Reading<'a>,
        words: &[Word<'a>],
        how: Exposure<'a>,
    ) {
        let scopes = self.scopes(reading, words).filter(|scopes| scopes.len() < MAX_EXPOSED);
        for scope in scopes.unwrap_or_else(|| vec![self.whole_scope()]) {
            self.expose(scope, how);
        }
    }

    pub(super) fn expose(&mut self, mut scope: Scope<'a>, how: Exposure<'a>) {
        let earlier = self.git.exposed;
        if let Some(late) = earlier.get(MAX_EXPOSED..) {
            if late
                .iter()
                .any(|one| std::mem::discriminant(&one.how) == std::mem::discriminant(&how))
            {
                return;
            }
            scope.path = self.disk.project().unwrap_or(hole::ANY);
            scope.is_whole_tree = true;
        }
        if !self.site.remote {
            self.git.exposed = self.keep(earlier.iter().copied().chain([Exposed { scope, how }]));
        }
    }
}
