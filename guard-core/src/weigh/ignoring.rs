//! A loose reading of the ignore files, which spares an ordinary edit a call to git.

use super::Scales;
use crate::disk::Disk;
use crate::{glob, path};

/// The most of an ignore file that is read.
const MAX_IGNORE_BYTES: usize = 256 * 1024;

/// What the ignore files say in one folder.
#[derive(Clone, Copy)]
pub(super) struct Ignoring<'a> {
    patterns: &'a [&'a str],
    /// The folder itself, or one above it, may be ignored and is no build output.
    may_be_data: bool,
}

impl<'a> Scales<'_, 'a> {
    /// Whether it is worth asking git about `path`. It may only err towards yes.
    pub(super) fn may_be_ignored_data(&self, path: &'a str) -> bool {
        let rules = self.disk.rules;
        if rules.fits(rules.paths.precious, path::file_name(path)) {
            return true;
        }
        let Some(folder) = path::parent(path).and_then(|folder| self.ignoring(folder)) else {
            return false;
        };
        let name = path::file_name(path);
        // What is ignored as output is no data, nor is anything in it.
        (folder.may_be_data || folder.patterns.iter().any(|last| glob::matches(last, name)))
            && !rules.fits(rules.paths.caches, name)
            && !self.is_output(name)
    }

    fn is_output(&self, name: &str) -> bool {
        let rules = self.disk.rules;
        rules.fits(rules.paths.rebuildable, name) || rules.fits(rules.paths.ignored_output, name)
    }

    /// What the ignore files say in `folder`; `None` outside a repository and inside a cache.
    fn ignoring(&self, folder: &'a str) -> Option<Ignoring<'a>> {
        if let Some(&known) = self.ignoring.borrow().get(folder) {
            return known;
        }
        let (disk, rules) = (self.disk, self.disk.rules);
        let found = disk.repository(folder).and_then(|top| {
            let names = || path::below(folder, top).unwrap_or_default().split_terminator('/');
            if names().any(|name| rules.fits(rules.paths.caches, name)) {
                return None;
            }
            let (above, exclude) = match path::parent(folder).filter(|_| folder != top) {
                Some(parent) => (self.ignoring(parent)?.patterns, None),
                None => (&[][..], Some(disk.child(top, ".git/info/exclude"))),
            };
            let lists = exclude.into_iter().chain([disk.child(folder, ".gitignore")]);
            let own =
                lists.filter(|list| disk.exists(list)).flat_map(|list| ignore_patterns(disk, list));
            let mut own: Vec<_> = own.collect();
            let patterns = if own.is_empty() {
                above
            } else {
                own.extend(above);
                disk.arena.alloc_slice_copy(&own)
            };
            let is_data = |name| {
                patterns.iter().any(|last| glob::matches(last, name)) && !self.is_output(name)
            };
            Some(Ignoring { patterns, may_be_data: names().any(is_data) })
        });
        self.ignoring.borrow_mut().insert(folder, found);
        found
    }
}

/// The last telling component of each pattern in an ignore file.
fn ignore_patterns<'a>(disk: &Disk<'a>, list: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let text = disk.spend(16).and_then(|()| disk.read(list, MAX_IGNORE_BYTES)).unwrap_or("*");
    let patterns = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
    patterns.map(|pattern| {
        pattern.rsplit('/').find(|part| !matches!(*part, "" | "*" | "**")).unwrap_or("*")
    })
}
