//! Works out which words a value with choices and globs stands for.

use foldhash::HashSet;

use super::{Answer, Disk, Unreadable};
use crate::analysis::Extent;
use crate::choice::Choice;
use crate::world::FileKind;
use crate::{glob, hole, path, text};

/// Choices may hold choices this deep.
const MAX_NESTING: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member<'a> {
    pub text: &'a str,
    pub extent: Extent,
    /// It was not found by a glob or a search.
    pub named: bool,
}

/// Whether it is worth walking a tree to learn what a search finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    Never,
    /// Only if the search says by itself which files it finds.
    IfExact,
    Always,
}

impl<'a> Member<'a> {
    pub fn named(text: &'a str) -> Self {
        Self { text, extent: Extent::Itself, named: true }
    }

    pub fn found(text: &'a str, extent: Extent) -> Self {
        Self { text, extent, named: false }
    }
}

impl<'a> Disk<'a> {
    /// The values that `value` stands for, without choices. They may still have other holes.
    pub fn members(&self, value: &'a str, walk: Walk) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        match self.gather(Member::named(value), walk, 0, &mut members) {
            Ok(()) => members,
            Err(Unreadable) => vec![Member::named(hole::ANY)],
        }
    }

    /// The absolute paths that `value` stands for in `cwd`.
    pub fn paths(&self, cwd: &'a str, value: &'a str, walk: Walk) -> Vec<Member<'a>> {
        let mut members = self.members(value, walk);
        let is_relative = |member: &Member<'_>| !member.text.starts_with('/');
        let mut directories = if members.iter().any(is_relative) {
            self.members(cwd, Walk::Always)
        } else {
            vec![Member::named("/")]
        };
        if directories.len() > 1 {
            // A glob has been matched in each of them, and its repeats would square the work.
            for list in [&mut members, &mut directories] {
                let mut seen = HashSet::default();
                list.retain(|member| seen.insert(*member));
            }
        }
        if self.spend(members.len() * directories.len()).is_err() {
            return vec![Member::named(hole::ANY)];
        }
        let mut paths = Vec::new();
        for member in members.iter().filter(|member| !member.text.is_empty()) {
            let count = if is_relative(member) { directories.len() } else { 1 };
            for directory in directories
                .iter()
                .filter(|directory| directory.extent != Extent::Contents)
                .take(count)
            {
                let start =
                    if directory.extent == Extent::Itself { directory.text } else { hole::ANY };
                paths.push(Member { text: path::join(start, member.text, self.arena), ..*member });
            }
        }
        paths
    }

    pub(super) fn gather(
        &self,
        value: Member<'a>,
        walk: Walk,
        depth: usize,
        into: &mut Vec<Member<'a>>,
    ) -> Answer<()> {
        let Some(cut) = self.choices.cuts(value.text).next() else {
            into.push(value);
            return Ok(());
        };
        if depth > MAX_NESTING {
            return Err(Unreadable);
        }
        let mut picks = Vec::new();
        match cut.choice {
            Choice::OneOf(all) => picks.extend(all.iter().copied().map(Member::named)),
            Choice::Member(member) => picks.push(member),
            Choice::Content(_) => picks.push(Member::named(hole::ANY)),
            Choice::Found(search) => self.search(search, walk, depth + 1, &mut picks)?,
            Choice::Glob { cwd, pattern, dotfiles } => {
                let (mut directories, mut patterns) = (Vec::new(), Vec::new());
                self.gather(Member::named(pattern), walk, depth + 1, &mut patterns)?;
                self.gather(
                    Member::named(if pattern.starts_with('/') { "/" } else { cwd }),
                    Walk::Always,
                    depth + 1,
                    &mut directories,
                )?;
                for (directory, pattern) in directories
                    .iter()
                    .flat_map(|one| patterns.iter().map(move |other| (one, other)))
                {
                    match pattern.extent {
                        Extent::Itself => {
                            self.glob(directory.text, pattern.text, dotfiles, &mut picks)?
                        }
                        _ => picks.push(*pattern),
                    }
                }
            }
            Choice::Filtered { of, regex, matching } => {
                self.gather(Member::named(of), walk, depth + 1, &mut picks)?;
                self.spend(picks.len() * (1 + regex.len() / 16))?;
                // A glob's matches are listed beside the folder that they fill. A search's are not.
                let is_listed = matches!(self.choices.only(of), Some(Choice::Glob { .. }));
                picks.retain(|pick| match pick.extent {
                    Extent::Itself if walk != Walk::Never && hole::is_known(pick.text) => {
                        self.is_match(regex, pick.text) != Some(!matching)
                    }
                    extent => extent != Extent::Contents || !is_listed,
                });
            }
            Choice::Mapped { of, map } => {
                self.gather(Member::named(of), walk, depth + 1, &mut picks)?;
                picks.retain(|pick| pick.extent != Extent::Contents);
                for pick in &mut picks {
                    *pick = match pick.extent {
                        Extent::Itself => Member::found(map(pick.text), Extent::Itself),
                        // What is made of the paths in a folder that is not listed may well stay in it.
                        _ if path::is_within(map(self.child(pick.text, "any/file")), pick.text) => {
                            *pick
                        }
                        _ => Member::found(hole::ANY, Extent::Itself),
                    };
                }
            }
        }
        for pick in picks {
            self.spend(1 + (value.text.len() + pick.text.len()) / 64)?;
            let text = match pick.extent {
                Extent::Itself => {
                    // The same choice is the same value wherever it stands.
                    let after = if cut.after.contains(cut.marker) {
                        &cut.after.replace(cut.marker, pick.text)
                    } else {
                        cut.after
                    };
                    text::concat(&[cut.before, pick.text, after], self.arena)
                }
                Extent::Contents if cut.marker.len() < value.text.trim_end_matches('/').len() => {
                    continue;
                }
                _ if cut.after.contains("..") => hole::ANY,
                _ => text::concat(&[cut.before, pick.text], self.arena),
            };
            let extent = if value.extent == Extent::Itself { pick.extent } else { value.extent };
            self.gather(
                Member { text, extent, named: value.named && pick.named },
                walk,
                depth + 1,
                into,
            )?;
        }
        Ok(())
    }

    /// The words that `pattern` expands to in `cwd`, and for a final `*` the folder that it would empty.
    pub fn glob(
        &self,
        cwd: &'a str,
        pattern: &'a str,
        dotfiles: bool,
        into: &mut Vec<Member<'a>>,
    ) -> Answer<()> {
        let literal = |pattern| &*self.arena.alloc_str(&glob::unescape(pattern));
        let wild = pattern.replace(hole::NAME, "?*");
        if !hole::is_known(&wild) || !pattern.starts_with('/') && !hole::is_known(cwd) {
            into.push(Member::found(literal(pattern), Extent::Itself));
            return Ok(());
        }
        let real = |typed: &'a str| self.real(path::join(cwd, typed, self.arena), true);
        let before = into.len();
        let mut heads = vec![""];
        let mut components = wild.split('/').peekable();
        while let Some(component) = components.next() {
            let slash = if components.peek().is_some() { "/" } else { "" };
            let extend = |head: &str, name: &str| text::concat(&[head, name, slash], self.arena);
            if !glob::has_wildcard(component) {
                self.spend(heads.len())?;
                heads.iter_mut().for_each(|head| *head = extend(head, &glob::unescape(component)));
                continue;
            }
            let is_deep = component == "**";
            let mut matched = if is_deep && !slash.is_empty() { heads.clone() } else { Vec::new() };
            if component == "*" && components.peek().is_none_or(|next| next.is_empty()) {
                into.extend(heads.iter().map(|head| {
                    Member::found(if head.is_empty() { "." } else { head }, Extent::Contents)
                }));
            }
            while let Some(head) = heads.pop() {
                // Bash passes over a folder that it may not read; only a spent budget is doubt.
                for (name, kind) in real(head)
                    .and_then(|folder| self.list(folder))
                    .or_else(|_| self.spend(1).map(|()| Vec::new()))?
                {
                    let is_visible =
                        dotfiles || !name.starts_with('.') || component.starts_with('.');
                    if is_visible
                        && glob::matches(component, name)
                        && (slash.is_empty() || kind != FileKind::File)
                    {
                        matched.push(extend(head, name));
                        if is_deep && kind == FileKind::Directory {
                            heads.push(text::concat(&[head, name, "/"], self.arena));
                        }
                    }
                }
            }
            heads = matched;
        }
        if !wild.rsplit('/').next().is_some_and(glob::has_wildcard) {
            heads.retain(|&head| {
                !matches!(
                    self.real(path::join(cwd, head, self.arena), false)
                        .and_then(|real| self.kind(real)),
                    Ok(None)
                )
            });
        }
        if heads.is_empty() && (into.len() == before || !pattern.ends_with('*')) {
            // With no match, bash passes the pattern on as it is.
            heads.push(self.arena.alloc_str(&glob::unescape(&wild)));
        }
        into.extend(heads.into_iter().map(|head| Member::found(head, Extent::Itself)));
        Ok(())
    }
}
