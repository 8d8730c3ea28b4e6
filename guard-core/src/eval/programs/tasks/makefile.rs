//! Reads a makefile into variables and rules, in one pass as make does.

use foldhash::{HashMap, HashSet};

use super::make_text::{outside_references, split_outside};
use super::{Source, next_line};
use crate::eval::Evaluator;
use crate::{hole, path};

/// A build may include a file of dependencies for each source file, and those have no recipes.
const MAX_INCLUDES: usize = 16;

pub(super) struct Makefile<'e, 'a> {
    pub evaluator: &'e mut Evaluator<'a>,
    pub source: Source<'a>,
    pub variables: HashMap<&'a str, Variable>,
    pub exported: HashSet<&'a str>,
    pub exports_all: bool,
    pub rules: Vec<Rule<'a>>,
    /// The positions in `rules` of those for each target.
    pub targets: HashMap<&'a str, Vec<usize>>,
    /// Some text has not been read, so a variable that seems unset may not be.
    pub is_partial: bool,
    includes: usize,
}

#[derive(Clone, Default)]
pub(super) struct Variable {
    pub text: String,
    /// It has been expanded already.
    pub is_simple: bool,
    /// It comes from the command line or `override`, so a plain assignment leaves it alone.
    pub is_fixed: bool,
}

#[derive(Clone, Default)]
pub(super) struct Rule<'a> {
    pub prerequisites: &'a str,
    /// An assignment that holds while the target is made.
    pub assignment: &'a str,
    pub recipe: Vec<(Source<'a>, &'a str)>,
}

/// An open conditional. `None` is an answer that we cannot work out.
#[derive(Clone, Copy)]
struct Branch {
    outer: Option<bool>,
    /// Whether an earlier branch of it has been taken.
    earlier: Option<bool>,
    own: Option<bool>,
}

impl Branch {
    fn is_taken(self) -> Option<bool> {
        both(self.outer, both(self.earlier.map(|taken| !taken), self.own))
    }
}

fn both(first: Option<bool>, second: Option<bool>) -> Option<bool> {
    if first == Some(false) || second == Some(false) { Some(false) } else { first.and(second) }
}

impl<'e, 'a> Makefile<'e, 'a> {
    pub fn new(evaluator: &'e mut Evaluator<'a>) -> Self {
        Self {
            evaluator,
            source: Source { is_new: true, ..Source::default() },
            variables: HashMap::default(),
            exported: HashSet::default(),
            exports_all: false,
            rules: Vec::new(),
            targets: HashMap::default(),
            is_partial: false,
            includes: 0,
        }
    }

    pub fn read(&mut self, name: &'a str) {
        let Some((source, text)) = self.evaluator.read_recipes(name) else {
            self.is_partial = true;
            return;
        };
        self.variables.entry("MAKEFILE_LIST").or_default().text.extend([" ", name]);
        self.read_text(Source { is_unsure: self.source.is_unsure, ..source }, text);
    }

    pub fn read_text(&mut self, source: Source<'a>, mut text: &'a str) {
        let mut branches: Vec<Branch> = Vec::new();
        let mut rule = None;
        while let Some(line) = next_line(&mut text) {
            let is_taken = branches.last().map_or(Some(true), |branch| branch.is_taken());
            self.source = Source { is_unsure: source.is_unsure || is_taken.is_none(), ..source };
            if let Some((command, rule)) = line.strip_prefix('\t').zip(rule) {
                let rule: &mut Rule<'a> = &mut self.rules[rule];
                rule.recipe.extend((is_taken != Some(false)).then_some((self.source, command)));
                continue;
            }
            let statement = self.statement(line);
            let (keyword, rest) = first_word(statement);
            match keyword {
                "" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                    let own = self.condition(statement, is_taken);
                    branches.push(Branch { outer: is_taken, earlier: Some(false), own });
                }
                "else" => {
                    let Some(Branch { outer, earlier, own }) = branches.pop() else { continue };
                    let none = both(earlier.map(|taken| !taken), own.map(|taken| !taken));
                    let own = self.condition(rest, both(outer, none));
                    branches.push(Branch { outer, earlier: none.map(|none| !none), own });
                }
                "endif" => _ = branches.pop(),
                _ if keyword == "define" || first_word(rest).0 == "define" => {
                    let body = definition(&mut text);
                    let name = if keyword == "define" { rest } else { first_word(rest).1 };
                    if is_taken != Some(false) {
                        self.assign(first_word(name).0.trim_end_matches('='), "=", body, false);
                    }
                }
                _ if is_taken == Some(false) => {}
                "include" | "-include" | "sinclude" => self.include(rest),
                _ if self.assignment(statement, false) => rule = None,
                "export" => {
                    let names = self.expand(rest);
                    self.exports_all |= rest.is_empty();
                    self.exported.extend(names.split_whitespace());
                }
                _ => rule = self.rule(statement),
            }
        }
        self.source = source;
    }

    /// A line that is no recipe, without its comment and its line breaks.
    fn statement(&self, line: &'a str) -> &'a str {
        let is_comment = |&(at, byte): &(usize, u8)| byte == b'#' && !line[..at].ends_with('\\');
        let line = outside_references(line).find(is_comment).map_or(line, |(at, _)| &line[..at]);
        if !line.contains('\\') {
            return line.trim();
        }
        let parts: Vec<_> = line.lines().map(|part| part.trim_end_matches('\\').trim()).collect();
        self.evaluator.arena.alloc_str(parts.join(" ").replace("\\#", "#").trim())
    }

    fn condition(&mut self, statement: &'a str, is_reached: Option<bool>) -> Option<bool> {
        if is_reached == Some(false) || statement.is_empty() {
            return Some(true);
        }
        let (keyword, test) = first_word(statement);
        let (left, right) = if keyword.ends_with("def") {
            let name = self.expand(test);
            (self.variable(name), "")
        } else {
            let (left, right) = match test.strip_prefix('(') {
                Some(pair) => split_outside(pair.strip_suffix(')')?, b',')?,
                None => split_outside(test, b' ')?,
            };
            let [left, right] =
                [left, right].map(|side| self.expand(side.trim().trim_matches(['"', '\''])));
            (left, right)
        };
        (hole::is_known(left) && hole::is_known(right))
            .then(|| (left == right) == matches!(keyword, "ifeq" | "ifndef"))
    }

    fn include(&mut self, names: &'a str) {
        let (source, rules) = (self.source, self.evaluator.rules);
        for name in self.expand(names).split_whitespace() {
            self.includes += 1;
            // The values in `.env` must not find their way into a message.
            if self.includes > MAX_INCLUDES
                || !hole::is_known(name)
                || rules.fits(rules.paths.precious, path::file_name(name))
            {
                self.is_partial = true;
                continue;
            }
            for file in self.matching_files(name).into_iter().take(MAX_INCLUDES) {
                self.read(file);
                self.source = source;
            }
        }
    }

    /// Carries out `statement` if it is an assignment.
    pub fn assignment(&mut self, statement: &'a str, mut is_fixed: bool) -> bool {
        let Some((mut name, operator, value)) = cut_assignment(statement) else { return false };
        let mut is_exported = is_fixed;
        while let (word @ ("export" | "override" | "private"), rest) = first_word(name)
            && !rest.is_empty()
        {
            is_exported |= word == "export";
            is_fixed |= word == "override";
            name = rest;
        }
        let name = self.expand(name);
        self.exported.extend(is_exported.then_some(name));
        self.assign(name, operator, value, is_fixed);
        true
    }

    fn assign(&mut self, name: &'a str, operator: &str, value: &'a str, is_fixed: bool) {
        let old = self.variables.get(name).map(|old| (old.is_simple, old.is_fixed));
        let is_set = || old.is_some() || self.environment(name).is_some();
        if old.is_some_and(|(_, was_fixed)| was_fixed && !is_fixed) || operator == "?=" && is_set()
        {
            return;
        }
        let is_unsure = self.source.is_unsure;
        if let Some((is_simple, _)) = old.filter(|_| operator == "+=") {
            let more = if is_simple { self.expand(value) } else { value };
            let variable = self.variables.entry(name).or_default();
            variable.text.extend([" ", if is_unsure { hole::ANY } else { more }]);
            return;
        }
        let (text, is_simple) = match operator {
            "!=" => {
                let command = self.expand(value);
                (self.evaluator.command_value(self.source, command), true)
            }
            _ if is_unsure && old.is_some() => {
                let (earlier, later) = (self.variable(name), self.expand(value));
                (self.evaluator.disk.choices.either(earlier, later), true)
            }
            _ if operator.starts_with(':') => (self.expand(value), true),
            _ => (value, false),
        };
        self.variables.insert(name, Variable { text: text.into(), is_simple, is_fixed });
    }

    /// Adds the rule that `statement` starts, and gives its position.
    fn rule(&mut self, statement: &'a str) -> Option<usize> {
        let Some((targets, rest)) = split_outside(statement, b':') else {
            // `$(eval …)` and its kin may define anything.
            self.is_partial |= !self.expand(statement).trim().is_empty();
            return None;
        };
        let rest = rest.trim_start_matches(':');
        let (prerequisites, command) = split_outside(rest, b';').unwrap_or((rest, ""));
        let mut rule = Rule::default();
        if cut_assignment(prerequisites).is_some() {
            rule.assignment = rest.trim();
        } else {
            rule.prerequisites = self.expand(prerequisites);
            rule.recipe.extend((!command.is_empty()).then_some((self.source, command)));
        }
        for target in self.expand(targets).split_whitespace() {
            let is_special = target.starts_with('.') && !target.contains('/');
            if !is_special && !target.contains('%') && rule.assignment.is_empty() {
                let goal = || Variable { text: target.into(), ..Variable::default() };
                self.variables.entry(".DEFAULT_GOAL").or_insert_with(goal);
            }
            let positions = self.targets.entry(target.trim_start_matches("./")).or_default();
            if positions.last() != Some(&self.rules.len()) {
                positions.push(self.rules.len());
            }
        }
        self.rules.push(rule);
        Some(self.rules.len() - 1)
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find([' ', '\t', '(']).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// The name, the operator and the value.
pub(super) fn cut_assignment(statement: &str) -> Option<(&str, &str, &str)> {
    let (before, value) = split_outside(statement, b'=')?;
    let name = before.trim_end_matches([':', '+', '?', '!']);
    let operator = &statement[name.len()..=before.len()];
    split_outside(name, b':').is_none().then_some((name.trim(), operator, value.trim_start()))
}

/// Cuts off the lines up to `endef`.
fn definition<'t>(text: &mut &'t str) -> &'t str {
    let (whole, mut length) = (*text, 0);
    while next_line(text).is_some_and(|line| first_word(line.trim_start()).0 != "endef") {
        length = whole.len() - text.len();
    }
    whole[..length].trim_end()
}
