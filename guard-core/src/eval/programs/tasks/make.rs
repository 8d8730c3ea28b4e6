//! `make`: runs the recipes of the goals and of all that they depend on.

use foldhash::HashSet;

use super::make_text::stem;
use super::makefile::{Makefile, Rule, cut_assignment};
use super::{Source, Step, is_shell, next_line};
use crate::analysis::{Invocation, Word};
use crate::eval::Evaluator;
use crate::eval::variables::is_name_character;
use crate::options::Reading;
use crate::rules::keywords::{EffectKind, Signal};
use crate::{hole, path};

const DEFAULT_FILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Each name that has no rule of its own is tried against this many patterns at most.
const MAX_PATTERNS: usize = 64;

/// One run of make over a file that has been read.
struct Build<'e, 'a> {
    file: Makefile<'e, 'a>,
    phony: HashSet<&'a str>,
    patterns: Vec<(&'a str, usize)>,
    visited: HashSet<&'a str>,
    remakes_all: bool,
}

impl<'a> Evaluator<'a> {
    pub(in crate::eval::programs) fn make(&mut self, invocation: &'a Invocation<'a>) {
        let reading = &invocation.reading;
        // A make that a recipe starts inherits the assignments of those above it.
        let callers = std::iter::successors(Some(invocation), |inner| inner.site.invocation);
        let callers: Vec<_> = callers.filter(|one| one.name == invocation.name).collect();
        let words = callers.iter().rev().flat_map(|caller| caller.reading.operands());
        let assignments: Vec<_> =
            words.map(|word| word.text).filter(|text| text.contains('=')).collect();
        self.following_recipes(reading.operands(), |evaluator| {
            for directory in reading.values("directory") {
                evaluator.frame.cwd = evaluator.directory_at(evaluator.value_of(directory));
            }
            evaluator.in_each_directory(|evaluator| evaluator.make_here(reading, &assignments));
        });
    }

    fn make_here(&mut self, reading: &Reading<'a>, assignments: &[&'a str]) {
        let mut names: Vec<_> = reading.values("file").map(|word| word.text).collect();
        if names.is_empty() {
            names.extend(DEFAULT_FILES.into_iter().find(|name| self.is_there(name)));
        }
        // The count in `-j 4` is optional, so the table cannot take it for a value.
        let is_count = |word: &Word<'_>| {
            word.may_be_value
                && word.text.bytes().all(|byte| byte.is_ascii_digit() || hole::is_hole(byte))
        };
        let goals = reading.operands().iter().filter(|word| !is_count(word));
        let goals = self.join(goals.map(|word| word.text).filter(|goal| !goal.contains('=')), " ");
        if !names.is_empty() && hole::is_unbounded(goals) {
            self.alert(Signal::UnknownCode, "The name of the make target is not known.");
        }
        let start = self.analysis.effects.len();
        let mut file = Makefile::new(self);
        assignments.iter().for_each(|assignment| _ = file.assignment(assignment, true));
        file.variables.entry("MAKECMDGOALS").or_default().text = goals.into();
        reading.values("eval").for_each(|text| file.read_text(file.source, text.text));
        names.into_iter().for_each(|name| file.read(name));
        let goals = if goals.is_empty() { file.variable(".DEFAULT_GOAL") } else { goals };
        let mut build = Build::new(file, reading.has("always"));
        goals.split_whitespace().for_each(|goal| build.make(goal, true));
        build.spare_products(start);
    }
}

impl<'e, 'a> Build<'e, 'a> {
    fn new(file: Makefile<'e, 'a>, remakes_all: bool) -> Self {
        let listed = file.targets.get(".PHONY").into_iter().flatten();
        let phony = listed.flat_map(|&rule| file.rules[rule].prerequisites.split_whitespace());
        let mut patterns: Vec<_> = (file.targets.iter())
            .filter(|(target, _)| target.contains('%'))
            .flat_map(|(&target, rules)| rules.iter().map(move |&rule| (target, rule)))
            .filter(|&(_, rule)| !file.rules[rule].recipe.is_empty())
            .collect();
        // Make prefers the pattern that leaves the shortest stem.
        patterns.sort_unstable_by_key(|&(target, rule)| (usize::MAX - target.len(), rule, target));
        patterns.truncate(MAX_PATTERNS);
        Self { phony: phony.collect(), patterns, visited: HashSet::default(), remakes_all, file }
    }

    fn make(&mut self, target: &'a str, is_goal: bool) {
        let target = target.trim_start_matches("./");
        if !hole::is_known(target) || !self.visited.insert(target) {
            return;
        }
        if !self.file.evaluator.affords(target.len()) {
            return self.file.evaluator.doubt_recipes(self.file.source);
        }
        let (mut rules, mut matched) = (self.rules_of(target), hole::ANY);
        if rules.iter().all(|rule| rule.recipe.is_empty())
            && let Some((rule, stem)) = self.pattern_rule(target, is_goal)
        {
            rules.insert(0, rule);
            matched = stem;
        }
        let size = |rule: &Rule<'_>| 64 * (1 + rule.recipe.len()) + rule.prerequisites.len();
        if !self.file.evaluator.affords(rules.iter().map(size).sum()) {
            return self.file.evaluator.doubt_recipes(self.file.source);
        }
        let mut outer = Vec::new();
        for rule in &rules {
            let Some((name, ..)) = cut_assignment(rule.assignment) else { continue };
            let name = name.rsplit(' ').next().unwrap_or(name);
            outer.push((name, self.file.variables.get(name).cloned()));
            self.file.assignment(rule.assignment, false);
        }
        let listed = rules.iter().flat_map(|rule| rule.prerequisites.split_whitespace());
        let needed: Vec<_> = listed.filter(|&name| name != "|").collect();
        self.file.evaluator.depth += 1;
        needed.iter().for_each(|name| self.make(name, false));
        self.file.evaluator.depth -= 1;

        let recipe: Vec<_> = rules.into_iter().flat_map(|rule| rule.recipe).collect();
        if !recipe.is_empty() && !self.is_up_to_date(target, is_goal && !needed.is_empty()) {
            // The names in a static pattern rule have yet to be filled in.
            let all = Some(needed.join(" ")).filter(|all| !all.contains('%'));
            let all = all.as_deref().unwrap_or(hole::ANY);
            let first = all.split(' ').next().unwrap_or_default();
            let folder = crate::path::typed_folder(target);
            let automatic =
                [("@", target), ("@D", folder), ("<", first), ("^", all), ("*", matched)];
            self.file.with(&automatic, |file| file.run_recipe(&recipe));
        }
        self.file.restore(outer);
    }

    fn rules_of(&self, target: &str) -> Vec<Rule<'a>> {
        let positions = self.file.targets.get(target).into_iter().flatten();
        positions.map(|&rule| self.file.rules[rule].clone()).collect()
    }

    /// The pattern rule that can make `target`, and the stem. One for any name at all is only tried for a goal.
    fn pattern_rule(&mut self, target: &'a str, is_goal: bool) -> Option<(Rule<'a>, &'a str)> {
        let mut patterns = self.patterns.iter().filter(|(pattern, _)| is_goal || *pattern != "%");
        patterns.find_map(|&(pattern, rule)| {
            let (stem, rule) = (stem(pattern, target)?, &self.file.rules[rule]);
            let stems = rule.prerequisites.matches('%').count().saturating_mul(stem.len());
            let size = stems + rule.prerequisites.len() + rule.recipe.len();
            self.file.evaluator.affords(size).then_some(())?;
            let prerequisites =
                &*self.file.evaluator.arena.alloc_str(&rule.prerequisites.replace('%', stem));
            let can_be_had =
                |name| self.file.targets.contains_key(name) || self.file.evaluator.is_there(name);
            let applies = prerequisites.split_whitespace().next().is_none_or(can_be_had);
            applies.then(|| (Rule { prerequisites, ..rule.clone() }, stem))
        })
    }

    /// We do not compare times, so a file that is there is only taken to be made again when the command asks for it.
    fn is_up_to_date(&self, target: &'a str, is_asked_for: bool) -> bool {
        let evaluator = &*self.file.evaluator;
        !(is_asked_for || self.remakes_all || self.phony.contains(target))
            && evaluator.is_there(target)
            && !evaluator.disk.is_directory(evaluator.directory_at(target))
    }

    /// A file that the makefile can make again is no loss, so what happens to one since `start` counts as making it.
    fn spare_products(&mut self, start: usize) {
        for position in start..self.file.evaluator.analysis.effects.len() {
            let effect = &self.file.evaluator.analysis.effects[position];
            use EffectKind::{Delete, Empty, Replace, Write};
            if matches!(effect.kind, Delete | Empty | Replace | Write)
                && !effect.site.remote
                && effect.arrivals.is_empty()
                && self.is_product(effect.spelled)
            {
                self.file.evaluator.analysis.effects[position].kind = EffectKind::Create;
            }
        }
    }

    fn is_product(&mut self, path: &'a str) -> bool {
        let Some(name) = path::below(path, self.file.evaluator.frame.cwd) else { return false };
        let has_recipe = |&rule: &usize| !self.file.rules[rule].recipe.is_empty();
        let is_made = self.file.targets.get(name).is_some_and(|rules| rules.iter().any(has_recipe))
            || self
                .pattern_rule(name, false)
                .is_some_and(|(rule, _)| !rule.prerequisites.is_empty());
        let evaluator = &*self.file.evaluator;
        is_made
            && !self.phony.contains(name)
            && !evaluator.rules.fits(evaluator.rules.paths.precious, path::file_name(name))
            && !evaluator.disk.is_directory_now(path)
    }
}

impl<'a> Makefile<'_, 'a> {
    fn run_recipe(&mut self, recipe: &[(Source<'a>, &'a str)]) {
        let shell = self.variable("SHELL");
        if !shell.split_whitespace().any(is_shell) && hole::is_known(shell) {
            return self.evaluator.doubt_recipes(recipe[0].0);
        }
        let exports_all = self.exports_all || self.targets.contains_key(".EXPORT_ALL_VARIABLES");
        let mut commands = Vec::new();
        for &(source, line) in recipe {
            self.source = source;
            // A variable from `define` may hold several commands.
            let mut lines = self.expand(line);
            while let Some(command) = next_line(&mut lines) {
                commands.push((source, command.trim_start_matches(['@', '-', '+', ' ', '\t'])));
            }
        }
        if self.targets.contains_key(".ONESHELL") {
            let whole = self.evaluator.join(commands.iter().map(|(_, code)| *code), "\n");
            commands = vec![(self.source, whole)];
        }
        for (source, code) in commands {
            // Only the variables that a command mentions are worth expanding for it.
            let mut exports = Vec::new();
            for mention in code.split('$').skip(1).map(|after| after.trim_start_matches('{')) {
                let name = mention.split(|next| !is_name_character(next)).next().unwrap_or("");
                if self.variables.contains_key(name)
                    && (exports_all || self.exported.contains(name))
                {
                    exports.push((name, self.variable(name)));
                }
            }
            self.evaluator.run_step(Step { source, code, exports: &exports, arguments: &[] });
        }
    }
}
