//! Which workspaces a command names.
//!
//! The package managers' selectors are near enough to be read as one language: a name, a
//! path or a pattern for either. One that needs the dependency graph or git selects every workspace.

use super::with_groups;
use crate::analysis::{Extent, Invocation, Word};
use crate::disk::Walk;
use crate::eval::Evaluator;
use crate::options::Reading;
use crate::{glob, hole, path};

/// When the package at the top of a monorepo is selected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Root {
    /// Only if it has no workspaces.
    Alone,
    IfNamed,
    /// As if it were one of its workspaces.
    Member,
    Always,
}

pub(super) struct Selection<'a> {
    /// Patterns, of which none means every workspace.
    pub wanted: Vec<&'a str>,
    unwanted: Vec<&'a str>,
    /// It reaches workspaces that the patterns do not name.
    is_open: bool,
    pub root: Root,
}

/// A package, as a selector sees it.
pub(super) struct Candidate<'c> {
    pub folder: &'c str,
    pub name: &'c str,
    pub is_root: bool,
    /// There are no workspaces.
    pub is_alone: bool,
}

impl<'a> Evaluator<'a> {
    /// What the options of a package manager select, if they take it beyond the nearest package.
    pub(super) fn asked_selection(&self, invocation: &Invocation<'a>) -> Option<Selection<'a>> {
        let reading = &invocation.reading;
        let is_wide = reading.has("workspaces") || reading.value("workspace").is_some();
        if !is_wide {
            return reading.has("root").then(Selection::root);
        }
        let mut selection = self.selection(reading, &[]);
        if invocation.name == "pnpm" && selection.root == Root::Alone {
            selection.root = Root::IfNamed;
        }
        Some(selection)
    }

    /// What the options select, together with the selectors in `more`.
    pub(super) fn selection(&self, reading: &Reading<'a>, more: &[Word<'a>]) -> Selection<'a> {
        let has_root = reading.has("root") || reading.has("with-root");
        let mut selection = Selection {
            wanted: Vec::new(),
            unwanted: Vec::new(),
            is_open: reading.has("related"),
            root: if has_root { Root::Always } else { Root::Alone },
        };
        for word in reading.values("workspace").chain(more.iter().copied()) {
            for member in self.disk.members(self.value_of(word), Walk::Always) {
                let text = match member.extent {
                    Extent::Itself => member.text,
                    Extent::Some => hole::ANY,
                    Extent::Contents => continue,
                };
                for selector in items(text) {
                    match selector.strip_prefix('!') {
                        // Of several values that a word may have, none is sure to be left out.
                        Some(_) if text != word.text => selection.is_open = true,
                        Some(_) if !hole::is_known(text) => {}
                        Some(unwanted) => selection.unwanted.push(self.selector_pattern(unwanted)),
                        None => {
                            selection.is_open |= needs_lookup(selector);
                            selection.wanted.push(self.selector_pattern(selector));
                        }
                    }
                }
            }
        }
        // A `!` among these takes some back.
        let is_sure = |word: &Word<'_>| hole::is_known(word.text) && !word.text.contains('!');
        let unwanted = reading.values("without").filter(is_sure).flat_map(|word| items(word.text));
        selection.unwanted.extend(unwanted.map(|selector| self.selector_pattern(selector)));
        selection
    }

    fn selector_pattern(&self, selector: &str) -> &'a str {
        // To pnpm and turbo, `{DIR}` is a folder.
        let folder = selector.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        let selector = folder.filter(|folder| !folder.contains(',')).unwrap_or(selector);
        self.arena.alloc_str(&with_groups(&hole::shown(selector).replace('…', "*")))
    }
}

impl<'a> Selection<'a> {
    pub fn root() -> Self {
        // No package has this name.
        Self { wanted: vec!["\0"], unwanted: Vec::new(), is_open: false, root: Root::Always }
    }

    pub fn size(&self) -> usize {
        self.wanted.len() + self.unwanted.len()
    }

    /// The test for a package, with paths seen from `directory`.
    pub fn test(
        &self,
        directory: &str,
        arena: &'a bumpalo::Bump,
    ) -> impl Fn(&Candidate<'_>) -> bool + use<'a> {
        let start: String = glob::escape(directory).collect();
        let with_paths = |patterns: &[&'a str]| -> Vec<_> {
            let at = |start, one| path::normalize(path::join(start, one, arena), arena);
            patterns.iter().map(|&one| (one, at(&start, one), at(directory, one))).collect()
        };
        let (wanted, unwanted) = (with_paths(&self.wanted), with_paths(&self.unwanted));
        let (is_open, root) = (self.is_open, self.root);
        move |package| {
            let names = |&(name, folders, _): &(&str, &str, &str)| {
                // pnpm finds `@scope/name` by `name`.
                glob::matches(name, package.name)
                    || name == path::file_name(package.name)
                    || glob::matches(folders, package.folder)
            };
            // Nx may know a project by its folder's name, and npm takes a folder for all that are in it.
            let may_name = |&(name, _, folder): &(&str, &str, &str)| {
                name == path::file_name(package.folder)
                    || path::is_within(package.folder, folder)
                    || name == "." && path::is_within(folder, package.folder)
            };
            let is_wanted = match root {
                Root::Always if package.is_root => true,
                _ if !package.is_root || package.is_alone => {
                    is_open
                        || wanted.is_empty()
                        || wanted.iter().any(|one| names(one) || may_name(one))
                }
                Root::IfNamed => wanted.iter().any(names),
                Root::Member => wanted.is_empty() || wanted.iter().any(names),
                _ => false,
            };
            is_wanted && !unwanted.iter().any(names)
        }
    }
}

/// The items of a list such as `a,b`. A comma between braces is part of a pattern.
pub(super) fn items(list: &str) -> impl Iterator<Item = &str> {
    list.splitn(if list.contains('{') { 1 } else { usize::MAX }, ',')
}

/// `app...` takes in dependencies, `[main]` what has changed, and `tag:ui` what Nx has labelled.
fn needs_lookup(selector: &str) -> bool {
    selector.contains("...") || selector.contains(['[', ':'])
}
