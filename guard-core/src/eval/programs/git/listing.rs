//! The files that `git diff --name-only` and `git ls-files` print.
//!
//! Git itself is asked once an effect depends on them. Where its answer would be out of date by then,
//! they may be any file of the work tree.

use std::cell::OnceCell;

use crate::analysis::{Effect, Invocation, Word};
use crate::disk::{Filter, Listing, Search};
use crate::eval::Evaluator;
use crate::rules::keywords::{EffectKind, Place};
use crate::{glob, hole};

/// After more effects than this, we do not look whether they have left git's answer as it is.
const MAX_EARLIER: usize = 64;
/// With these git writes no index, and fetches no contents to compare in a partial clone.
const DIFF: [&str; 5] = ["-c", "diff.autoRefreshIndex=false", "diff", "--no-renames", "-z"];

impl<'a> Evaluator<'a> {
    pub(super) fn git_listing(&mut self, invocation: &Invocation<'a>, is_diff: bool) {
        let reading = &invocation.reading;
        let operands = if is_diff { &[] } else { reading.operands() };
        let patterns =
            operands.iter().map(|word| word.text).filter(|text| glob::has_wildcard(text));
        let patterns = self.keep(patterns.map(Filter::name));
        let narrowed = match !patterns.is_empty() && patterns.len() == operands.len() {
            // Restoring or removing a file that is not there loses nothing.
            _ if reading.has("deleted") && !reading.has("present") => Filter::Fixed(Some(false)),
            true => Filter::Any(patterns),
            false => Filter::Fixed(None),
        };
        let listing =
            self.listing_arguments(invocation, is_diff).filter(|_| self.is_tree_as_it_was());
        let listing = listing
            .map(|arguments| &*self.arena.alloc(Listing { arguments, printed: OnceCell::new() }));
        self.print_tree_files(if patterns.is_empty() { operands } else { &[] }, narrowed, listing);
    }

    pub(super) fn print_tree_files(
        &mut self,
        roots: &[Word<'a>],
        narrowed: Filter<'a>,
        listing: Option<&'a Listing<'a>>,
    ) {
        let filters = [Filter::skipping(".git", self.arena), Filter::Kind("fl"), narrowed];
        self.print_found(roots, &filters, |search| Search { listing, ..search });
    }

    /// What to run for the same list, if every option is one that the table knows to only select files.
    fn listing_arguments(
        &self,
        invocation: &Invocation<'a>,
        is_diff: bool,
    ) -> Option<&'a [&'a str]> {
        let (rules, reading) = (self.rules, &invocation.reading);
        let verb = reading.positionals.first()?.text;
        let start = invocation.words.iter().position(|word| std::ptr::eq(word.text, verb))?;
        let (words, table) = (&invocation.words[start + 1..], reading.table()?);
        let is_listed = |text: &str| {
            let typed = text.split('=').next().unwrap_or_default();
            rules[table.options].iter().any(|spelling| rules.is(spelling.typed, typed))
        };
        let is_plain = words.iter().all(|word| {
            hole::is_known(word.text)
                && word.glob.is_none()
                && (!word.text.starts_with('-') || word.text == "--" || is_listed(word.text))
        });
        // A renamed file is listed as an added one.
        let drops_renames = reading.values("filter").any(|letters| {
            letters.text.contains('a')
                || letters.text.contains(['R', 'C']) && !letters.text.contains('A')
        });
        let first: &[&str] = if is_diff { &DIFF } else { &["ls-files", "-z"] };
        (is_plain && !drops_renames && !reading.has("config"))
            .then(|| self.keep(first.iter().copied().chain(words.iter().map(|word| word.text))))
    }

    /// Whether the command so far has only looked at the project and its repository.
    fn is_tree_as_it_was(&self) -> bool {
        let effects = &self.analysis.effects;
        let is_aside = |effect: &Effect<'_>| {
            !effect.kind.changes_files()
                || effect.kind == EffectKind::Create
                || self.disk.place(effect.path) == Place::Scratch
        };
        !self.has_unseen_changes && effects.len() <= MAX_EARLIER && effects.iter().all(is_aside)
    }
}
