//! The programs that an analysis found, as plain values that can be held against what a shell really runs.

use crate::analysis::{Analysis, Extent, Word};
use crate::choice::Choice;
use crate::disk::{Disk, Member, Walk};

/// A program that may be started, or a builtin that may run. Its texts may have [holes](crate::hole).
#[derive(Debug)]
pub struct Run {
    /// It runs in any one of these.
    pub directories: Vec<String>,
    pub words: Vec<Argument>,
}

#[derive(Debug)]
pub struct Argument {
    /// The word is any one of these.
    pub values: Vec<String>,
    /// It stands for any number of words, in any order with the loose words beside it.
    pub is_loose: bool,
}

pub(crate) fn list<'a>(analysis: &Analysis<'a>, disk: &Disk<'a>) -> Vec<Run> {
    let values = |value| {
        // In an empty folder, bash passes `folder/*` on as it is.
        let text = |one: Member<'_>| match one.extent {
            Extent::Contents => format!("{}*", one.text.trim_start_matches('.')),
            _ => one.text.into(),
        };
        disk.members(value, Walk::Always).into_iter().map(text).collect()
    };
    let argument = |word: &Word<'a>, cwd| {
        let matches = |pattern| {
            disk.choices
                .either(disk.choices.add(Choice::Glob { cwd, pattern, dotfiles: false }), word.text)
        };
        Argument { values: values(word.glob.map_or(word.text, matches)), is_loose: word.is_loose }
    };
    let runs = analysis.invocations.iter().map(|one| Run {
        directories: values(one.site.cwd),
        words: one.words.iter().map(|word| argument(word, one.site.cwd)).collect(),
    });
    runs.collect()
}
