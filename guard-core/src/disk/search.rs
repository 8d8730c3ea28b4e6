//! Works out what `find` and its kin would find.
//!
//! A test that we cannot answer, such as a file's age, may go either way, so the
//! result is every path that could be found.

use std::cell::OnceCell;
use std::cmp::Ordering;

use super::{Answer, Disk, Member, Unreadable, Walk};
use crate::analysis::Extent;
use crate::rules::JsRegex;
use crate::rules::keywords::Place;
use crate::world::FileKind;
use crate::{glob, hole, path};

/// Building one takes as long as a hundred checks, so any further regex may match anything.
const MAX_REGEXES: usize = 16;

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub cwd: &'a str,
    pub roots: &'a [&'a str],
    pub min_depth: usize,
    pub max_depth: usize,
    pub follows_links: bool,
    /// Whether [`Filter::Prune`] takes effect.
    pub prunes: bool,
    pub filter: Filter<'a>,
    /// The action whose paths are wanted.
    pub action: usize,
    pub listing: Option<&'a Listing<'a>>,
}

/// A git command that prints just the paths of a search, each ended by a NUL.
pub struct Listing<'a> {
    pub arguments: &'a [&'a str],
    pub printed: OnceCell<Option<&'a str>>,
}

/// An expression of `find`.
#[derive(Clone, Copy)]
pub enum Filter<'a> {
    All(&'a [Filter<'a>]),
    Any(&'a [Filter<'a>]),
    Not(&'a Filter<'a>),
    /// A pattern for the last component, or with `whole` for the path. With `any_case` it is in lower case.
    Name {
        pattern: &'a str,
        whole: bool,
        any_case: bool,
    },
    /// A JavaScript regex for the path.
    Regex(&'a str),
    /// The letters of `-type`.
    Kind(&'a str),
    Empty,
    /// The size of a file, rounded up to units, compares so with a count.
    Size {
        unit: u64,
        order: Ordering,
        count: u64,
    },
    Prune,
    Action(usize),
    Fixed(Option<bool>),
}

impl<'a> Search<'a> {
    /// Whatever passes `filter` below `roots`.
    pub fn new(
        cwd: &'a str,
        roots: &'a [&'a str],
        filter: &[Filter<'a>],
        arena: &'a bumpalo::Bump,
    ) -> Self {
        let then_act = |at| filter.get(at).copied().unwrap_or(Filter::Action(0));
        let filter = Filter::All(arena.alloc_slice_fill_with(filter.len() + 1, then_act));
        Self {
            cwd,
            roots,
            min_depth: 0,
            max_depth: usize::MAX,
            follows_links: false,
            prunes: true,
            filter,
            action: 0,
            listing: None,
        }
    }
}

impl<'a> Filter<'a> {
    pub fn name(pattern: &'a str) -> Self {
        if hole::is_known(pattern) && !pattern.contains(['{', '/', '!']) {
            Self::Name { pattern, whole: false, any_case: false }
        } else {
            Self::Fixed(None)
        }
    }

    /// Passes over what has this name, and all below it.
    pub fn skipping(pattern: &'a str, arena: &'a bumpalo::Bump) -> Self {
        Self::Not(arena.alloc(Self::All(arena.alloc([Self::name(pattern), Self::Prune]))))
    }

    fn find(&self, wanted: &impl Fn(&Self) -> bool) -> Option<Self> {
        match self {
            _ if wanted(self) => Some(*self),
            Self::All(parts) | Self::Any(parts) => parts.iter().find_map(|part| part.find(wanted)),
            _ => None,
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().map(Self::size).sum(),
            Self::Not(inner) => inner.size(),
            Self::Regex(written) => 16 + written.len(),
            _ => 1,
        }
    }
}

/// One path under test.
struct Visit<'v, 'a> {
    disk: &'v Disk<'a>,
    typed: &'a str,
    real: &'a str,
    kind: FileKind,
    action: usize,
    found: bool,
    pruned: bool,
}

impl<'a> Visit<'_, 'a> {
    fn size(&self) -> Option<u64> {
        let origin = self.disk.origin(self.real).filter(|_| self.disk.is_unedited(self.real))?;
        Some(self.disk.info(origin).ok()??.size)
    }

    /// `None` is "either". `is_sure` says that the tests so far are known to lead here.
    fn test(&mut self, filter: &Filter<'a>, is_sure: bool) -> Option<bool> {
        match *filter {
            Filter::All(parts) | Filter::Any(parts) => {
                let decisive = matches!(filter, Filter::Any(_));
                let mut is_known = true;
                for part in parts {
                    match self.test(part, is_sure && is_known) {
                        Some(answer) if answer == decisive => return Some(decisive),
                        answer => is_known &= answer.is_some(),
                    }
                }
                is_known.then_some(!decisive)
            }
            Filter::Not(inner) => self.test(inner, is_sure).map(|answer| !answer),
            Filter::Name { pattern, whole, any_case } => {
                let text = if whole { self.typed } else { path::file_name(self.typed) };
                Some(if any_case {
                    glob::matches(pattern, &text.to_lowercase())
                } else {
                    glob::matches(pattern, text)
                })
            }
            Filter::Regex(written) => self.disk.is_match(written, self.typed),
            Filter::Kind(letters) => match self.kind {
                FileKind::File => Some(letters.contains('f')),
                FileKind::Directory => Some(letters.contains('d')),
                FileKind::Symlink => Some(letters.contains('l')),
                FileKind::Special => None,
            },
            Filter::Empty if self.kind == FileKind::Directory => {
                self.disk.list(self.real).ok().map(|entries| entries.is_empty())
            }
            Filter::Empty => self.size().map(|size| size == 0),
            Filter::Size { unit, order, count } => {
                self.size().map(|size| size.div_ceil(unit).cmp(&count) == order)
            }
            Filter::Prune => {
                self.pruned |= is_sure;
                Some(true)
            }
            Filter::Action(number) => {
                self.found |= number == self.action;
                Some(true)
            }
            Filter::Fixed(answer) => answer,
        }
    }
}

impl<'a> Disk<'a> {
    /// Whether a JavaScript regex matches `text`, if that can be told.
    pub fn is_match(&self, written: &'a str, text: &str) -> Option<bool> {
        let mut regexes = self.regexes.borrow_mut();
        if regexes.len() < MAX_REGEXES {
            regexes.entry(written).or_insert_with(|| JsRegex::built(written).ok());
        }
        regexes.get(written)?.as_ref()?.is_match(text).ok()
    }

    pub(super) fn search(
        &self,
        search: &Search<'a>,
        walk: Walk,
        depth: usize,
        into: &mut Vec<Member<'a>>,
    ) -> Answer<()> {
        let (mut directories, mut roots) = (Vec::new(), Vec::new());
        self.gather(Member::named(search.cwd), Walk::Always, depth, &mut directories)?;
        search
            .roots
            .iter()
            .try_for_each(|root| self.gather(Member::named(root), walk, depth, &mut roots))?;
        let name = search.filter.find(&|filter| matches!(filter, Filter::Name { .. }));
        let is_vague = name.is_none()
            && search
                .filter
                .find(&|filter| {
                    matches!(filter, Filter::Fixed(None) | Filter::Regex(_) | Filter::Size { .. })
                })
                .is_some();
        let is_narrowed = search.filter.find(&|filter| {
            !matches!(
                filter,
                Filter::All(_) | Filter::Action(_) | Filter::Kind(_) | Filter::Fixed(Some(true))
            )
        });
        let walks = walk == Walk::Always || walk == Walk::IfExact && !is_vague;
        if walks && let Some(printed) = self.listed(search) {
            let paths = printed.split_terminator('\0');
            into.extend(paths.map(|path| Member::found(path, Extent::Itself)));
            return Ok(());
        }
        for (directory, root) in
            directories.iter().flat_map(|one| roots.iter().map(move |other| (one, other)))
        {
            self.spend(1)?;
            if !walks {
                into.push(match name {
                    Some(Filter::Name { pattern, whole: false, .. }) => {
                        Member::found(self.child(root.text, pattern), Extent::Itself)
                    }
                    _ => Member::found(root.text, Extent::Some),
                });
                continue;
            }
            let absolute = path::join(directory.text, root.text, self.arena);
            if !hole::is_known(absolute) {
                into.push(Member::found(root.text, Extent::Some));
                continue;
            }
            let real = self.real(absolute, search.follows_links)?;
            let is_temporary = self.is_temporary_directory(real);
            if root.extent != Extent::Itself
                || is_narrowed.is_none() && self.place(real) != Place::Project
            {
                into.push(Member::found(
                    root.text,
                    if root.extent == Extent::Some { Extent::Some } else { Extent::Contents },
                ));
            } else if self.place(real) == Place::Project
                || is_temporary && self.holds_landmark(real)
            {
                self.walk(search, root.text, real, into)?;
            } else {
                into.push(Member::found(root.text, Extent::Some));
            }
        }
        Ok(())
    }

    /// An empty list leaves its command with no operands, which to some means everything. So it is not believed.
    fn listed(&self, search: &Search<'a>) -> Option<&'a str> {
        let listing = search.listing.filter(|_| hole::is_known(search.cwd))?;
        *listing.printed.get_or_init(|| {
            self.git(search.cwd, listing.arguments).filter(|printed| !printed.is_empty())
        })
    }

    fn walk(
        &self,
        search: &Search<'a>,
        root: &'a str,
        real: &'a str,
        into: &mut Vec<Member<'a>>,
    ) -> Answer<()> {
        let cost = search.filter.size() / 16;
        let mut pending: Vec<_> =
            self.kind(real)?.map(|kind| (root, real, kind, 0)).into_iter().collect();
        while let Some((typed, mut real, mut kind, depth)) = pending.pop() {
            self.spend(cost)?;
            if kind == FileKind::Symlink && search.follows_links {
                real = self.real(real, true)?;
                kind = self.kind(real)?.unwrap_or(kind);
            }
            let mut visit = Visit {
                disk: self,
                typed,
                real,
                kind,
                action: search.action,
                found: false,
                pruned: false,
            };
            if depth >= search.min_depth {
                visit.test(&search.filter, true);
            }
            if visit.found {
                into.push(Member::found(typed, Extent::Itself));
            }
            if kind != FileKind::Directory
                || visit.pruned && search.prunes
                || depth >= search.max_depth
            {
                continue;
            }
            if depth > 256 {
                return Err(Unreadable);
            }
            // A cache may be huge, and it is weighed as a whole.
            if self.rules.fits(self.rules.paths.caches, path::file_name(real)) {
                into.extend(
                    (self.place(real) == Place::Project)
                        .then(|| Member::found(typed, Extent::Some)),
                );
                continue;
            }
            let below =
                |(name, kind)| (self.child(typed, name), self.child(real, name), kind, depth + 1);
            pending.extend(self.list(real)?.into_iter().rev().map(below));
        }
        Ok(())
    }
}
