//! Lowers a rule's matchers, each with the program that it names.

use std::collections::BTreeSet;

use super::patterns::option_name;
use super::{Lowered, Lowering, Mistake};
use crate::rules::cues::Cues;
use crate::rules::keywords::Set;
use crate::rules::model::{Matcher, Patterns, Program, Shape, Subject, Test};
use crate::rules::source::{MatchSpec, RuleSpec};
use crate::rules::tables::{Ruleset, Run};

type FromPatterns = fn(Patterns) -> Test;

/// A matcher, and the program that it is filed under.
pub(super) type Filed = (Option<String>, Matcher);

impl<'a> Lowering<'a> {
    /// The matchers of a rule that has no position yet.
    pub(super) fn matchers(&mut self, spec: &'a RuleSpec) -> Lowered<Vec<Filed>> {
        let mut unless_segment = None;
        if !spec.except.is_empty() {
            unless_segment = Some(Test::NotSegment(self.searches(spec.except.iter())?));
        }
        let mut lowered = Vec::with_capacity(1);
        if let Some(pattern) = &spec.pattern {
            let segment = Test::Segment(self.searches([pattern])?);
            lowered.push((
                None,
                self.matcher(Subject::Invocation, Some(segment), unless_segment.as_slice()),
            ));
        }
        for matcher in spec.matchers.iter() {
            let subject = self.subject(matcher)?;
            let mut tests = self.tests(matcher)?;
            tests.extend(unless_segment);
            if matcher.program.is_empty() {
                lowered.push((None, self.matcher(subject, None, &tests)));
            }
            let mut named_options = BTreeSet::new();
            for written in matcher.program.iter() {
                let mut words = written.split_whitespace();
                let names =
                    words.next().ok_or_else(|| Mistake::new("program", "`program` is empty"))?;
                let verbs = words
                    .map(|word| self.patterns((word != "**").then_some(word)))
                    .collect::<Lowered<Vec<_>>>()?;
                let names = self.canonical_names(names)?;
                for table in names
                    .iter()
                    .filter(|_| asked_options(matcher).next().is_some())
                    .filter_map(|name| self.table(name))
                {
                    gather_options(
                        self.knowledge(),
                        table,
                        &self.ruleset,
                        &verbs,
                        &mut named_options,
                    );
                }
                let verbs = Test::Verbs(self.ruleset.add(verbs));
                let matcher = self.matcher(subject, Some(verbs), &tests);
                lowered.extend(names.into_iter().map(|name| (Some(name), matcher)));
            }
            require_options(matcher, &named_options)?;
        }
        if lowered.is_empty() {
            return Err(Mistake::new("", "a rule needs a `match` or a `pattern`"));
        }
        Ok(lowered)
    }

    fn matcher(&mut self, subject: Subject, first: Option<Test>, rest: &[Test]) -> Matcher {
        let cues = match subject {
            Subject::Invocation => {
                first.and_then(|first| self.verb_cues(first)).unwrap_or(Cues::INVOCATION)
            }
            Subject::Effect(kinds) => Cues::effects(kinds),
            Subject::Statement(_) => Cues::STATEMENT,
            Subject::Signal(_) => Cues::SIGNAL,
        };
        Matcher {
            rule: 0,
            subject,
            cues,
            tests: self.ruleset.add(first.into_iter().chain(rest.iter().copied())),
        }
    }

    /// The cues of the first verb, if it is one of some fixed words.
    fn verb_cues(&self, test: Test) -> Option<Cues> {
        let Test::Verbs(verbs) = test else { return None };
        let first = self.ruleset[verbs].first().filter(|verb| !verb.is_empty())?;
        self.ruleset[*first].iter().try_fold(Cues::default(), |cues, pattern| match pattern.shape {
            Shape::Exact(word) => Some(cues.or(Cues::verb(&self.ruleset[word]))),
            _ => None,
        })
    }

    fn canonical_names(&self, written: &str) -> Lowered<Vec<String>> {
        let canonical = |name: &str| match self.table(name) {
            Some(table) => Ok(self.knowledge()[table.name].to_owned()),
            None if name.contains('*') => {
                Err(Mistake::new(name, format!("`{name}` is no program's name or alias")))
            }
            None => Ok(name.to_owned()),
        };
        let mut names = written.split('|').map(canonical).collect::<Lowered<Vec<_>>>()?;
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    fn subject(&mut self, spec: &MatchSpec) -> Lowered<Subject> {
        let about_path =
            [spec.path.len(), spec.unless_path.len(), spec.place.len(), spec.loss.len()] != [0; 4]
                || spec.exists.or(spec.redirect).is_some();
        if about_path && spec.effect.is_empty() {
            return Err(Mistake::new("match", "a test of a path needs an `effect`"));
        }
        if spec.language.is_some() == spec.statement.is_empty() {
            return Err(Mistake::new("match", "`language` and `statement` go together"));
        }
        match (&spec.language, &spec.effect[..], &spec.signal[..]) {
            (None, [], []) if *spec == MatchSpec::default() => {
                Err(Mistake::new("match", "the matcher is empty"))
            }
            (None, [], []) => Ok(Subject::Invocation),
            (None, effects, []) => Ok(Subject::Effect(Set::of(effects))),
            (None, [], signals) => Ok(Subject::Signal(Set::of(signals))),
            (Some(language), [], []) => {
                self.require_language(language)?;
                Ok(Subject::Statement(self.ruleset.add_text(language)))
            }
            _ => Err(Mistake::new(
                "match",
                "a matcher takes only one of `effect`, `language` and `signal`",
            )),
        }
    }

    fn tests(&mut self, spec: &'a MatchSpec) -> Lowered<Vec<Test>> {
        let mut tests = Vec::new();
        tests.extend(spec.fed.map(Test::Fed));
        tests.extend(spec.remote.map(Test::Remote));
        tests.extend(spec.redirect.map(Test::Redirect));
        tests.extend(spec.no_operands.map(|none| Test::HasOperands(!none)));
        for option in
            spec.options.chunks(1).chain([&spec.any_option[..]]).filter(|any| !any.is_empty())
        {
            tests.push(Test::AnyOption(self.option_tests(option)?));
        }
        if !spec.unless.is_empty() {
            tests.push(Test::NoOption(self.option_tests(&spec.unless)?));
        }
        let searches: [(&[String], FromPatterns); 3] = [
            (&spec.command, Test::Command),
            (&spec.flags_any_of, Test::Flag),
            (&spec.arg_any_of, Test::Argument),
        ];
        let every_flag = spec.flags_all_of.chunks(1).map(|flag| (flag, Test::Flag as FromPatterns));
        for (written, test) in
            searches.into_iter().chain(every_flag).filter(|(written, _)| !written.is_empty())
        {
            tests.push(test(self.searches(written)?));
        }
        let words: [(&[String], FromPatterns); 7] = [
            (&spec.operand, Test::Operand),
            (&spec.unless_operand, Test::NoOperand),
            (&spec.written, Test::Written),
            (&spec.statement, Test::Statement),
            (&spec.unless_statement, Test::NotStatement),
            (&spec.path, Test::Path),
            (&spec.unless_path, Test::NotPath),
        ];
        for (written, test) in words.into_iter().filter(|(written, _)| !written.is_empty()) {
            tests.push(test(self.patterns(written)?));
        }
        // From here on a test may ask the file system or git.
        tests.extend((!spec.place.is_empty()).then(|| Test::Place(Set::of(&spec.place))));
        tests.extend(spec.exists.map(Test::Exists));
        if let Some(below) = &spec.below {
            let (has, lacks) =
                (self.patterns(below.has.iter())?, self.patterns(below.lacks.iter())?);
            tests.push(Test::Below { file: self.ruleset.add_text(&below.file), has, lacks });
        }
        if !spec.holds.is_empty() {
            tests.push(Test::Holds(self.patterns(spec.holds.iter())?));
        }
        tests.extend((!spec.loss.is_empty()).then(|| Test::Loss(Set::of(&spec.loss))));
        Ok(tests)
    }
}

/// Collects the names of the options of `table` and of every subcommand that `verbs` can reach.
fn gather_options(
    tables: &Ruleset,
    table: &Program,
    rules: &Ruleset,
    verbs: &[Patterns],
    names: &mut BTreeSet<String>,
) {
    names.extend(tables[table.options].iter().map(|spelling| tables[spelling.name].to_owned()));
    // A regex cannot be tried before the ruleset is finished, so it reaches everything, as `**` does.
    let is_fixed = |verb: &Patterns| {
        !verb.is_empty()
            && rules[*verb].iter().all(|pattern| !matches!(pattern.shape, Shape::Regex(_)))
    };
    let next: Option<(&Run<_>, _)> = verbs.split_first().filter(|(verb, _)| is_fixed(verb));
    for subcommand in &tables[table.subcommands] {
        let mut words = tables.strings(subcommand.aliases).chain([&tables[subcommand.name]]);
        match next {
            Some((&verb, rest)) if words.any(|word| rules.fits(verb, word)) => {
                gather_options(tables, subcommand, rules, rest, names);
            }
            Some(_) => {}
            None => gather_options(tables, subcommand, rules, &[], names),
        }
    }
}

fn asked_options(spec: &MatchSpec) -> impl Iterator<Item = &String> {
    spec.options.iter().chain(spec.any_option.iter()).chain(spec.unless.iter())
}

fn require_options(spec: &MatchSpec, known: &BTreeSet<String>) -> Lowered<()> {
    let Some(missing) = asked_options(spec).find(|test| !known.contains(option_name(test))) else {
        return Ok(());
    };
    let cause = match spec.program.first() {
        Some(program) => {
            format!("the table of `{program}` has no option `{}`", option_name(missing))
        }
        None => "options are named in a program's table, so they need a `program`".into(),
    };
    Err(Mistake::new(missing, cause))
}
