//! What a program that we do not follow may have done behind our back.

use super::Evaluator;
use crate::analysis::Word;
use crate::disk::Change;
use crate::hole;
use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Grammar};

impl<'a> Evaluator<'a> {
    /// Whether every file that the program makes, and every change to git's index, is known.
    pub(super) fn is_seen_through(&self, reading: Reading<'a>) -> bool {
        use Grammar::*;
        let (Some(program), Some(table)) = (reading.tables.first(), reading.table()) else {
            return false;
        };
        let makes_nothing = |kind| !matches!(kind, EffectKind::Replace | EffectKind::Move);
        match program.grammar {
            Some(Git) => reading.positionals.first().is_some_and(|verb| {
                matches!(
                    verb.text,
                    "status" | "diff" | "ls-files" | "grep" | "log" | "show" | "rev-parse"
                )
            }),
            Some(
                Cat | Copy | Move | Link | Tee | Find | Fd | Grep | Ripgrep | List | Xargs | Env
                | Command,
            ) => true,
            Some(
                Mktemp | Dirname | Basename | Realpath | Readlink | Which | Translate | Cut | Sed,
            ) => true,
            Some(_) => false,
            None if table.effects.is_empty() => table.runs.is_empty() && !table.hides.is_empty(),
            None => {
                table.runs.is_empty()
                    && self.rules[table.effects].iter().all(|effect| makes_nothing(effect.kind))
            }
        }
    }

    pub(super) fn note_unseen_changes(&mut self, words: &[Word<'a>]) {
        self.has_unseen_changes = true;
        if self.temporary_files == 0 {
            return;
        }
        // A program that is handed an empty file from `mktemp` is there to fill it.
        for path in words.iter().filter_map(|word| word.text.rsplit('=').next()) {
            if self.disk.is_made_empty(path) {
                self.disk.record(path, Change::Appended(hole::ANY), self.region);
            }
        }
    }
}
