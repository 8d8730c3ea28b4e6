//! What git prints for other commands to use, and what its aliases stand for.

use crate::analysis::Invocation;
use crate::choice::Choice;
use crate::disk::Filter;
use crate::eval::{Evaluator, Status};
use crate::hole;

impl<'a> Evaluator<'a> {
    pub(super) fn git_output(&mut self, verb: &str, invocation: &Invocation<'a>) {
        let reading = &invocation.reading;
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
            "diff" if reading.has("names") => self.git_listing(invocation, true),
            "grep" if reading.has("names") => self.print_tree_files(&[], Filter::Fixed(None), None),
            "ls-files" if !reading.has("alter") => self.git_listing(invocation, false),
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
            let folder = if self.disk.is_directory(self.frame.cwd) { self.frame.cwd } else { "/" };
            let ask = || self.disk.git(folder, &["config", "--get", &key]);
            (!self.site.remote).then(ask).flatten().map(str::trim_end)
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
