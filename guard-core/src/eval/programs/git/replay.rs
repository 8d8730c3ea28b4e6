//! Works out where the refs of a repository would point by now.
//!
//! Steps are only noted as the command is read, and replayed once one of them could
//! leave commits behind. Every revision is put in terms of the refs before the
//! command, because those are what git can be asked about.

use std::collections::BTreeMap;

use crate::analysis::Commits;
use crate::disk::{Disk, Region};
use crate::{hole, text};

/// A command with more steps is not followed, and what it drops counts as unknown.
pub(super) const MAX_STEPS: usize = 256;
/// This starts the stand-in for a commit that the command itself makes. No ref has it in its name.
const RECENT: &str = "\0";

/// Names are full ones, or `HEAD` for the current branch. Revisions are as typed.
#[derive(Clone, Copy)]
pub(super) enum RefChange<'a> {
    Create {
        name: &'a str,
        at: &'a str,
        checks_out: bool,
    },
    /// With no revision, it is deleted.
    Set {
        name: &'a str,
        to: Option<&'a str>,
    },
    Rename {
        from: &'a str,
        to: &'a str,
        copies: bool,
    },
    Checkout {
        name: &'a str,
        detaches: bool,
    },
    Merge(&'a str),
    Commit,
}

#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub change: RefChange<'a>,
    pub cwd: &'a str,
    pub region: Region<'a>,
    pub is_forced: bool,
}

pub(super) enum Left<'a> {
    Nothing,
    /// A commit that the command itself makes.
    Recent,
    Commits(Commits<'a>),
}

/// The revisions that a ref may reach, and those that it surely does.
#[derive(Clone, Default)]
struct Reach<'a> {
    may: Vec<&'a str>,
    surely: Vec<&'a str>,
}

impl<'a> Reach<'a> {
    fn of(revision: &'a str) -> Self {
        Self { may: vec![revision], surely: vec![revision] }
    }
}

/// Whether a word can only be a revision, and not a branch or a path.
pub(super) fn is_expression(word: &str) -> bool {
    word.contains(['~', '^', '@'])
        || word.ends_with("HEAD")
        || word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) struct Replay<'a> {
    disk: &'a Disk<'a>,
    top: &'a str,
    /// The branches that may be checked out. `HEAD` stands for none.
    heads: Vec<&'a str>,
    changed: BTreeMap<&'a str, Reach<'a>>,
    /// What refs have been moved away from.
    left: Vec<&'a str>,
    commits: usize,
}

impl<'a> Replay<'a> {
    pub fn new(disk: &'a Disk<'a>, top: &'a str) -> Self {
        let heads = vec![disk.head(top)];
        Self { disk, top, heads, changed: BTreeMap::new(), left: Vec::new(), commits: 0 }
    }

    /// `is_required` says that the command would have stopped if the step had failed.
    pub fn follow(&mut self, step: &Step<'a>, has_run: bool, is_required: bool) {
        let is_bound_to_work = match step.change {
            RefChange::Create { name, at, .. } => self.lacks(name) && self.is_resolved(at),
            RefChange::Set { name: "HEAD", to } => to.is_some_and(|to| self.is_resolved(to)),
            RefChange::Set { name, .. } => step.is_forced && !self.heads.contains(&name),
            RefChange::Rename { to, .. } => self.lacks(to),
            RefChange::Checkout { name, .. } => self.is_resolved(name),
            RefChange::Merge(_) | RefChange::Commit => false,
        };
        self.apply(step.change, has_run && (is_required || is_bound_to_work));
    }

    /// What these last changes would leave behind.
    pub fn finish(mut self, changes: &[RefChange<'a>]) -> Left<'a> {
        self.left.clear();
        let detached = self.changed.get("HEAD").map(|reach| reach.may.clone());
        changes.iter().for_each(|&change| self.apply(change, true));
        // A detached `HEAD` is too fleeting to keep anything, unless it is what has just been moved.
        let has_moved = self.heads == ["HEAD"]
            && self.changed.get("HEAD").map(|reach| &reach.may) != detached.as_ref();
        let keepers = self.changed.iter().filter(|(name, _)| **name != "HEAD" || has_moved);
        let mut kept: Vec<_> = keepers.flat_map(|(_, reach)| &reach.surely).copied().collect();
        kept.sort_unstable();
        kept.dedup();
        // Leaving a ref that is still there loses nothing.
        let is_still_there = |tip: &str| {
            tip.starts_with("refs/") && !tip.contains(['~', '^']) && !self.changed.contains_key(tip)
        };
        self.left.retain(|tip| {
            !hole::is_known(tip) || kept.binary_search(tip).is_err() && !is_still_there(tip)
        });
        kept.retain(|revision| !revision.starts_with(RECENT));
        let keep = |names: &[&'a str]| &*self.disk.arena.alloc_slice_copy(names);
        let gone: Vec<_> = self.changed.keys().copied().collect();
        match &self.left[..] {
            [] => Left::Nothing,
            tips if tips.iter().any(|tip| tip.starts_with(RECENT)) => Left::Recent,
            tips => {
                Left::Commits(Commits { tips: keep(tips), kept: keep(&kept), gone: keep(&gone) })
            }
        }
    }

    fn apply(&mut self, change: RefChange<'a>, is_sure: bool) {
        match change {
            RefChange::Create { name, at, checks_out } => {
                self.set(name, self.resolve(at), is_sure);
                if checks_out {
                    self.enter(name, is_sure);
                }
            }
            RefChange::Set { name, to } => {
                self.set(name, to.map(|to| self.resolve(to)).unwrap_or_default(), is_sure);
            }
            RefChange::Rename { from, to, copies } => {
                let reach = self.reach(from);
                let is_current = from == "HEAD" || self.heads.contains(&from);
                if !copies {
                    self.set(from, Reach::default(), is_sure);
                }
                self.set(to, reach, is_sure);
                if is_current && !copies {
                    self.enter(to, is_sure && self.heads.len() == 1);
                }
            }
            RefChange::Checkout { name: "HEAD" | "@", detaches: false } => {}
            RefChange::Checkout { name, detaches } => {
                let branch = self.full("refs/heads/", name);
                // Git makes a branch for a name that only a remote has.
                if !detaches && (self.has(branch) || !self.is_resolved(name)) {
                    return self.enter(branch, is_sure);
                }
                let mut reach = self.resolve(name);
                if !is_sure && self.heads.contains(&"HEAD") {
                    reach.may.extend(self.own_reach("HEAD").may);
                }
                self.enter("HEAD", is_sure);
                self.changed.insert("HEAD", reach);
            }
            RefChange::Merge(merged) => self.grow(self.resolve(merged), is_sure),
            RefChange::Commit => {
                self.commits += 1;
                self.grow(Reach::of(self.full(RECENT, &self.commits.to_string())), true);
            }
        }
    }

    fn enter(&mut self, head: &'a str, is_sure: bool) {
        if self.heads.contains(&"HEAD") {
            self.left.extend(self.own_reach("HEAD").may);
        }
        self.heads.retain(|&other| !is_sure && other != head);
        self.heads.push(head);
    }

    fn set(&mut self, name: &'a str, reach: Reach<'a>, is_sure: bool) {
        let names = if name == "HEAD" {
            self.heads.clone()
        } else {
            vec![self.disk.ref_spelling(self.top, name)]
        };
        for &name in &names {
            let (old, mut reach) = (self.own_reach(name), reach.clone());
            self.left.extend(&old.may);
            if !is_sure || names.len() > 1 {
                reach.may.extend(old.may);
                reach.surely.retain(|revision| old.surely.contains(revision));
            }
            self.put(name, reach);
        }
    }

    /// The current branch goes on to reach `more` as well.
    fn grow(&mut self, more: Reach<'a>, is_sure: bool) {
        for name in self.heads.clone() {
            let mut reach = self.own_reach(name);
            reach.may.extend(&more.may);
            reach.surely.extend(more.surely.iter().filter(|_| is_sure && self.heads.len() == 1));
            self.put(name, reach);
        }
    }

    fn put(&mut self, name: &'a str, mut reach: Reach<'a>) {
        for revisions in [&mut reach.may, &mut reach.surely] {
            revisions.sort_unstable();
            revisions.dedup();
        }
        self.changed.insert(name, reach);
    }

    fn full(&self, folder: &str, name: &str) -> &'a str {
        text::concat(&[folder, name], self.disk.arena)
    }

    fn has(&self, name: &str) -> bool {
        match self.changed.get(name) {
            Some(reach) => !reach.surely.is_empty(),
            None => self.disk.has_ref(self.top, name) == Some(true),
        }
    }

    fn lacks(&self, name: &'a str) -> bool {
        self.own_reach(name).may.is_empty()
    }

    /// The full names that a short one may stand for, in the order that git tries them.
    fn candidates(&self, name: &str) -> [&'a str; 4] {
        ["", "refs/tags/", "refs/heads/", "refs/remotes/"].map(|folder| self.full(folder, name))
    }

    fn is_resolved(&self, revision: &str) -> bool {
        is_expression(revision) || self.candidates(revision)[1..].iter().any(|name| self.has(name))
    }

    /// Here `HEAD` is the detached one.
    fn own_reach(&self, name: &'a str) -> Reach<'a> {
        match self.changed.get(name) {
            Some(reach) => reach.clone(),
            None if name != "HEAD" && self.disk.has_ref(self.top, name) == Some(false) => {
                Reach::default()
            }
            None => Reach::of(name),
        }
    }

    fn reach(&self, name: &'a str) -> Reach<'a> {
        match self.heads[..] {
            _ if name != "HEAD" => self.own_reach(name),
            [head] => self.own_reach(head),
            _ => {
                let may = self.heads.iter().flat_map(|head| self.own_reach(head).may).collect();
                Reach { may, surely: Vec::new() }
            }
        }
    }

    fn resolve(&self, revision: &'a str) -> Reach<'a> {
        if revision.contains("@{") || revision.starts_with("ORIG_HEAD") {
            // These mean something else once anything has moved.
            let is_untouched = self.changed.is_empty() && self.heads == [self.disk.head(self.top)];
            return Reach {
                may: vec![revision],
                surely: Vec::from_iter(is_untouched.then_some(revision)),
            };
        }
        let (base, way) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let is_known = |name: &&str| {
            name.starts_with("refs/") && (self.changed.contains_key(name) || self.has(name))
        };
        let reach = match base {
            "HEAD" | "@" => self.reach("HEAD"),
            _ => match self.candidates(base).into_iter().find(is_known) {
                Some(name) => self.own_reach(name),
                None => Reach::of(base),
            },
        };
        match reach.may[..] {
            _ if way.is_empty() => reach,
            [only] if reach.surely == [only] && !only.starts_with(RECENT) => {
                Reach::of(self.full(only, way))
            }
            _ => Reach { surely: Vec::new(), ..reach },
        }
    }
}
