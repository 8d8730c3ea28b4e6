//! What git prints for other commands to use, and what its aliases stand for.

use crate::analysis::Invocation;
use crate::choice::Choice;
use crate::disk::{Filter, Search};
use crate::eval::{Evaluator, Status};
use crate::options::Reading;
use crate::{glob, hole};

impl<'a> Evaluator<'a> {
    pub(super) fn git_output(&mut self, verb: &str, reading: &Reading<'a>) {
        let operands = reading.operands();
        match verb {
            "rev-parse" if reading.has("top") => {
                let tops = self.keep(self.whole_tree().into_iter().map(|(top, _)| top.text));
                self.print(self.disk.choices.one_of(tops));
                self.print("\n");
            }
            "rev-parse"
                if operands.iter().all(|word| word.text == "HEAD")
                    && !reading.has("alter")
                    && !operands.is_empty() =>
            {
                self.print(hole::NAME)
            }
            // An old revision of a file: writing it somewhere replaces what is there.
            "show" if operands.iter().any(|word| word.text.contains(':')) => {
                self.print(self.disk.choices.add(Choice::Content(hole::ANY)))
            }
            "diff" if reading.has("names") => {
                let changed =
                    [Filter::skipping(".git", self.arena), Filter::Kind("fl"), Filter::Fixed(None)];
                self.print_found(&[], &changed, |search| search);
            }
            "ls-files" if !reading.has("alter") => {
                let patterns = self.keep(
                    operands
                        .iter()
                        .map(|word| word.text)
                        .filter(|text| glob::has_wildcard(text))
                        .map(Filter::name),
                );
                let is_named = !patterns.is_empty() && patterns.len() == operands.len();
                let narrowed = match is_named {
                    // Restoring or removing a file that is not there loses nothing.
                    _ if reading.has("deleted") && !reading.has("present") => {
                        Filter::Fixed(Some(false))
                    }
                    true => Filter::Any(patterns),
                    false => Filter::Fixed(None),
                };
                let roots = if patterns.is_empty() { operands } else { &[] };
                self.print_found(
                    roots,
                    &[Filter::skipping(".git", self.arena), Filter::Kind("fl"), narrowed],
                    |search: Search<'a>| search,
                );
            }
            _ => self.print(hole::ANY),
        }
    }

    /// A word that is no subcommand may be an alias, from `-c` or from git's config.
    pub(super) fn git_alias(&mut self, invocation: &'a Invocation<'a>) {
        self.print(hole::ANY);
        let Some(verb) = invocation
            .reading
            .operands()
            .first()
            .filter(|verb| hole::is_known(verb.text) && verb.text.len() < 64)
        else {
            return;
        };
        let key = format!("alias.{}", verb.text);
        let given = invocation
            .reading
            .values("config")
            .rev()
            .find_map(|setting| setting.text.strip_prefix(&*key)?.strip_prefix('='));
        let configured = || {
            let is_asked = !self.site.remote && self.disk.spend(10_000).is_ok();
            let folder = if self.disk.is_directory(self.frame.cwd) { self.frame.cwd } else { "/" };
            let printed = is_asked
                .then(|| self.disk.world.git(folder, &["config", "--get", &key]).ok())
                .flatten()?;
            Some(&*self.arena.alloc_str(printed.trim_end()))
        };
        let Some(alias) = given.or_else(configured) else { return };
        let position = invocation
            .words
            .iter()
            .position(|word| std::ptr::eq(word.text, verb.text))
            .unwrap_or(0);
        let code = alias
            .strip_prefix('!')
            .unwrap_or_else(|| crate::text::concat(&["git ", alias], self.arena));
        if alias.starts_with('!') {
            self.frame.cwd = self.whole_tree().first().map_or(self.frame.cwd, |(top, _)| top.text);
        }
        self.child_shell(|evaluator| {
            evaluator.nested(Status::Unknown, |evaluator| {
                evaluator.run_with_arguments(code, &invocation.words[position + 1..])
            })
        });
    }
}
