//! Simple commands: from expanded words to a function, a builtin or a program and its table.

use bumpalo::collections::Vec as ArenaVec;

use super::builtins::is_declaration;
use super::effects::taint;

use super::variables::Value;
use super::{Evaluator, Status};
use crate::analysis::{Invocation, Word};
use crate::choice::Choice;
use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Output, Signal};
use crate::rules::model::{Entry, Program};
use crate::shell::ast::{self, Assignment, Part, Redirect};
use crate::text::excerpt;
use crate::{hole, path};

/// A command is followed once for each combination of its variables' values, up to this many.
const MAX_COMBINATIONS: usize = 16;

impl<'a> Evaluator<'a> {
    pub(super) fn simple(
        &mut self,
        assignments: &'a [Assignment<'a>],
        words: &'a [ast::Word<'a>],
        redirects: &'a [Redirect<'a>],
    ) -> Status {
        let first = match words.first().map(|word| word.parts) {
            Some([Part::Bare(name)]) => *name,
            _ => "",
        };
        let loaded = self.loads_environment;
        self.loads_environment |= matches!(first, "export" | "env" | "eval" | "source" | ".");
        let mut arrays = Vec::new();
        let expanded = if is_declaration(first) {
            self.expand_declaration(words, &mut arrays)
        } else {
            self.expand_words(words)
        };
        self.loads_environment = loaded;

        self.redirected(redirects, |evaluator| {
            if expanded.is_empty() {
                assignments.iter().for_each(|assignment| evaluator.assign(assignment));
                // `$(< file)` is the file's content.
                if words.is_empty() && assignments.is_empty() && matches!(redirects, [only] if matches!(only.kind, ast::RedirectKind::Read(_))) {
                    evaluator.print(evaluator.stdin);
                }
                let substitutes = assignments.iter().any(|one| one.value.parts.iter().any(|part| matches!(part, Part::Command { .. })));
                return if substitutes || !words.is_empty() { Status::Expected } else { Status::Success };
            }
            if is_declaration(first) {
                evaluator.declare(first, &expanded[1..], &arrays);
                return Status::Expected;
            }
            let scope = evaluator.variables.hidden.len();
            assignments.iter().for_each(|assignment| evaluator.assign_for_command(assignment));
            let status = evaluator.combinations(expanded, 1, Self::run_words);
            evaluator.variables.end_scope(scope);
            status
        })
    }

    /// An argument of `declare` and its kin that looks like an assignment is not split.
    fn expand_declaration(
        &mut self,
        words: &[ast::Word<'a>],
        arrays: &mut Vec<(&'a str, Value<'a>)>,
    ) -> &'a [Word<'a>] {
        let mut expanded = ArenaVec::new_in(self.arena);
        for word in words {
            match word.parts {
                [Part::Bare(name), Part::Array(_)] => {
                    arrays.push((
                        name.trim_end_matches('='),
                        self.assigned_value(&ast::Word { parts: &word.parts[1..], ..*word }),
                    ));
                }
                [Part::Bare(start), ..] if start.contains('=') => {
                    expanded.push(Word::plain(self.expand_text(word)))
                }
                _ => self.expand_word(word, &mut expanded),
            }
        }
        expanded.into_bump_slice()
    }

    /// Runs `words` once for each alternative in them, since it may be an option, a subcommand or the program.
    pub(super) fn combinations(
        &mut self,
        words: &'a [Word<'a>],
        so_far: usize,
        run: fn(&mut Self, &'a [Word<'a>]) -> Status,
    ) -> Status {
        let choices = &self.disk.choices;
        if choices.is_empty() || words.iter().all(|word| hole::is_known(word.text)) {
            return run(self, words);
        }
        // An option can change all that a program does, but these only print or compare it.
        let heeds_options = || !matches!(words[0].text, "echo" | "printf" | "test" | "[" | ":");
        let few = |word: &Word<'a>| {
            choices.cuts(word.text).find_map(|cut| match cut.choice {
                Choice::OneOf(all)
                    if all.len().saturating_mul(so_far) <= MAX_COMBINATIONS
                        || heeds_options() && all.iter().any(|one| one.starts_with('-')) =>
                {
                    Some((cut.marker, all))
                }
                _ => None,
            })
        };
        let Some((marker, all)) = words.iter().find_map(few) else {
            if words.iter().all(|word| word.unsplit.is_none()) {
                return run(self, words);
            }
            let gathered =
                self.arena.alloc_slice_fill_iter(words.iter().map(|word| self.gathered(*word)));
            return run(self, gathered);
        };
        self.either(all.len(), |evaluator, number| {
            let mut picked = ArenaVec::with_capacity_in(words.len(), evaluator.arena);
            for &word in words {
                if !evaluator.spend_bytes(size_of::<Word<'_>>() + word.text.len()) {
                    return Status::Unknown;
                }
                evaluator.pick(word, marker, all[number], &mut picked);
            }
            evaluator.nested(Status::Unknown, |evaluator| {
                evaluator.combinations(
                    picked.into_bump_slice(),
                    so_far.saturating_mul(all.len()),
                    run,
                )
            })
        })
    }

    /// Runs a builtin or a program, as a wrapper would: functions and aliases do not apply.
    pub(super) fn invoke(&mut self, words: &'a [Word<'a>]) -> Status {
        let Some(program) = words.first() else { return Status::Success };
        let typed = path::file_name(program.text);
        let is_pattern = program.glob.is_some() && typed.contains(['*', '?', '[']);
        if is_pattern || !hole::is_known(typed) {
            return self.unknown_program(*program);
        }
        let (entry, words) = self.find_program(typed, words);
        let table = entry.and_then(|entry| self.rules[entry.program].first());
        let reading = Reading::new(self.rules, table, &words[1..], self.arena);
        if let Some(short) = reading.table().filter(|table| !table.means.is_empty()) {
            let verbs = &reading.positionals[..reading.tables.len() - 1];
            let rest = words[1..]
                .iter()
                .filter(|word| !verbs.iter().any(|verb| std::ptr::eq(verb.text, word.text)));
            let longhand =
                self.keep(self.rules.strings(short.means).map(Word::plain).chain(rest.copied()));
            return self.nested(Status::Unknown, |evaluator| evaluator.invoke(longhand));
        }

        let invocation = self.arena.alloc(Invocation {
            number: self.analysis.invocations.len(),
            name: table
                .map(|table| table.name)
                .or(entry.map(|entry| entry.name))
                .map_or(typed, |name| &self.rules[name]),
            entry,
            words,
            reading,
            redirects: std::mem::take(&mut self.redirects),
            site: self.here(),
        });
        self.analysis.invocations.push(invocation);
        self.has_downloaded |=
            reading.table().is_some_and(|table| table.output == Some(Output::Network));
        let outer = self.site.invocation.replace(invocation);
        let is_path = typed.len() < program.text.len();
        let status = if is_path && self.run_executable(*program, &words[1..], table.is_some()) {
            Status::Unknown
        } else if !(is_path && matches!(typed, "exit" | "return" | "break" | "continue"))
            && let Some(status) = self.builtin(typed, &words[1..])
        {
            status
        } else {
            let own = self.analysis.effects.len();
            let status = self.run_program(invocation);
            if !self.is_seen_through(reading) {
                self.note_unseen_changes(words);
            }
            reading
                .table()
                .filter(|table| !table.hides.is_empty())
                .inspect(|table| self.apply_hiding(invocation, table, own));
            status
        };
        self.site.invocation = outer;
        status
    }

    /// The entry for a program's name, and its words with the rest of a family name (`git-reset`) as the first argument.
    pub(super) fn find_program(
        &self,
        typed: &'a str,
        words: &'a [Word<'a>],
    ) -> (Option<&'a Entry>, &'a [Word<'a>]) {
        if let entry @ Some(_) = self.rules.entry(typed) {
            return (entry, words);
        }
        if typed.len() > 64 || typed.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return (None, words);
        }
        // On macOS and Windows, `RM` starts `rm`.
        let lower = self.arena.alloc_str(typed);
        lower.make_ascii_lowercase();
        let plain =
            lower.strip_suffix(".exe").unwrap_or(lower).split('@').next().unwrap_or_default();
        let unversioned = plain.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        if let entry @ Some(_) = self.rules.entry(plain).or_else(|| self.rules.entry(unversioned)) {
            return (entry, words);
        }
        let family = plain.find(['-', '.', '_']).and_then(|at| {
            Some((self.rules.entry(crate::text::concat(&[&plain[..=at], "*"], self.arena))?, at))
        });
        match family {
            Some((entry, at)) => (
                Some(entry),
                self.keep(
                    [words[0], Word::plain(&typed[at + 1..plain.len()])]
                        .into_iter()
                        .chain(words[1..].iter().copied()),
                ),
            ),
            None => (None, words),
        }
    }

    fn unknown_program(&mut self, program: Word<'a>) -> Status {
        if program.text != hole::SETUP && !self.report_origin(program.text) {
            let detail = if program.written.is_empty() {
                "It comes from the input.".into()
            } else if hole::is_known(program.written) {
                format!("The program is `{}`.", excerpt(program.written, 60))
            } else {
                String::new()
            };
            self.alert(
                if detail.is_empty() { Signal::UnknownCode } else { Signal::UnknownProgram },
                &detail,
            );
        }
        self.print(hole::ANY);
        Status::Unknown
    }

    fn run_program(&mut self, invocation: &'a Invocation<'a>) -> Status {
        let reading = &invocation.reading;
        if let Some(words) = self.handed_on(invocation) {
            return self.nested(Status::Unknown, |evaluator| {
                evaluator.subshell(|evaluator| evaluator.run_wrapped(words));
                Status::Unknown
            });
        }
        let Some(table) = reading.table().filter(|_| !reading.inert) else {
            self.print_unknown(invocation);
            return Status::Unknown;
        };
        self.check_subcommand(invocation, table);
        let effects = &self.rules[table.effects];
        self.has_picked_value |= table.output == Some(Output::Secret);
        let reads = self.table_effects(effects, reading, table.output);
        if let Some(grammar) = table
            .grammar
            .or_else(|| reading.tables[0].grammar.filter(|grammar| grammar.reads_subcommands()))
        {
            return self
                .nested(Status::Unknown, |evaluator| evaluator.run_grammar(grammar, invocation));
        }
        if let Some(status) = self.run_payloads(&self.rules[table.runs], invocation) {
            return status;
        }
        match table.output.filter(|_| self.output.is_some()) {
            Some(Output::Input) if !reads => self.print(self.stdin),
            Some(Output::Lines) if !reads => self.print_some_lines(),
            Some(Output::Setup) => self.print(hole::SETUP),
            Some(Output::Name)
                if reading.operands().iter().all(|word| !word.text.contains('/')) =>
            {
                self.print(hole::NAME)
            }
            Some(output @ (Output::Network | Output::Decoded)) => {
                self.print(taint(output).unwrap_or(hole::ANY))
            }
            _ => self.print_unknown(invocation),
        }
        let is_routine = |kind| {
            matches!(kind, EffectKind::Create | EffectKind::Delete | EffectKind::Permissions)
        };
        if !effects.is_empty() && effects.iter().all(|effect| is_routine(effect.kind)) {
            Status::Expected
        } else {
            Status::Unknown
        }
    }

    /// `git "$X"` may be any of git's commands.
    fn check_subcommand(&mut self, invocation: &Invocation<'a>, table: &Program) {
        if !table.subcommands.is_empty()
            && table.runs.is_empty()
            && let Some(first) =
                invocation.reading.operands().first().filter(|word| !word.may_be_value)
            && first.text.starts_with(hole::ANY)
            && first.text.len() == 1
            && invocation.entry.is_some_and(|entry| !entry.matchers.is_empty())
        {
            self.alert(
                Signal::UnknownProgram,
                &format!(
                    "The subcommand of `{}` is `{}`.",
                    invocation.name,
                    hole::shown(&excerpt(first.written, 60))
                ),
            );
        }
    }
}
