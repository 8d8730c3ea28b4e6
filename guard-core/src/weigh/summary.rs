//! Says in a sentence or two what would be lost.

use super::{Cause, Lost};
use crate::disk::Disk;
use crate::text::excerpt;
use crate::{eval, hole};

/// How many things of one kind are named, and how many kinds.
const NAMED: usize = 3;
const KINDS: usize = 3;

impl Lost<'_> {
    pub fn shown(&self, disk: &Disk<'_>) -> String {
        match self.cause {
            _ if !self.name.is_empty() => self.name.into(),
            Cause::Remote => hole::shown(
                self.path.strip_prefix(eval::REMOTE_HOME).map_or(self.path, |_| &self.path[1..]),
            ),
            _ => disk.shown(self.path),
        }
    }
}

/// `lost` must be in order.
pub fn summary(lost: &[Lost<'_>], disk: &Disk<'_>) -> String {
    let sentence = |group: &[Lost<'_>]| {
        let count = group.len();
        let mut names = group
            .iter()
            .take(NAMED)
            .map(|one| excerpt(&one.shown(disk), 80))
            .collect::<Vec<_>>()
            .join(", ");
        if count > NAMED {
            names += &format!(" and {} more", count - NAMED);
        }
        let counted = |one: &str, many: &str| {
            format!("It would lose {count} {}: {names}.", if count == 1 { one } else { many })
        };
        match group[0].cause {
            Cause::System => format!("It reaches a whole system directory: {names}."),
            Cause::Home => format!("It reaches the whole home directory: {names}."),
            Cause::Repository => format!("It would lose git's own data: {names}."),
            Cause::Commits => {
                counted("commit that no other ref reaches", "commits that no other ref reaches")
            }
            Cause::Stash => counted("stash entry", "stash entries"),
            Cause::Uncommitted => {
                counted("file with uncommitted changes", "files with uncommitted changes")
            }
            Cause::Ignored => counted(
                "ignored file that no build brings back",
                "ignored files that no build brings back",
            ),
            Cause::Unversioned => {
                counted("file that is in no repository", "files that are in no repository")
            }
            Cause::Temporary => format!(
                "It reaches a whole temporary directory, which other programs use: {names}."
            ),
            Cause::Outside => format!("It reaches outside the project: {names}."),
            Cause::Remote => format!("It reaches another machine or a container: {names}."),
            Cause::Unknown => format!("Its target is only known at run time: {names}."),
            Cause::Unanswered => {
                format!("We could not tell what it would lose: {}.", excerpt(group[0].name, 120))
            }
        }
    };
    lost.chunk_by(|one, other| one.cause == other.cause)
        .take(KINDS)
        .map(sentence)
        .collect::<Vec<_>>()
        .join(" ")
}
