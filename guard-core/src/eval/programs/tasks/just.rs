//! `just`: runs the recipes that are named, with their arguments and dependencies.

use foldhash::{HashMap, HashSet};

use super::justfile::{Justfile, Recipe, tokens, unquoted};
use super::{Source, Step, is_shell, next_line};
use crate::analysis::Word;
use crate::eval::Evaluator;
use crate::eval::variables::Value;
use crate::options::Reading;
use crate::rules::keywords::Signal;
use crate::{hole, path};

const DEFAULT_FILES: [&str; 4] = ["justfile", "Justfile", ".justfile", "JUSTFILE"];

type Tokens<'a> = &'a [&'a str];
type Bindings<'a> = [(&'a str, &'a str)];

struct Run<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    file: Justfile<'a>,
    source: Source<'a>,
    /// Where `just` was started.
    origin: &'a str,
    values: HashMap<&'a str, &'a str>,
    done: HashSet<&'a str>,
    skips_dependencies: bool,
}

impl<'a> Evaluator<'a> {
    pub(in crate::eval::programs) fn just(&mut self, reading: &Reading<'a>) {
        if reading.has("command") {
            self.subshell(|evaluator| evaluator.run_wrapped(reading.operands()));
            return;
        }
        self.following_recipes(reading.operands(), |evaluator| {
            evaluator.in_each_directory(|evaluator| evaluator.just_here(reading))
        });
    }

    fn just_here(&mut self, reading: &Reading<'a>) {
        let mut words: Vec<_> = reading.operands().iter().map(|word| word.text).collect();
        let count = words.iter().take_while(|word| word.contains('=')).count();
        let values = words.drain(..count).filter_map(|word| word.split_once('=')).collect();
        let origin = self.frame.cwd;
        // `just web/build` looks for the file from `web`.
        if let Some((folder, name)) = words.first().and_then(|first| first.rsplit_once('/')) {
            self.frame.cwd = self.directory_at(folder);
            words[0] = name;
            words.retain(|word| !word.is_empty());
        }
        let given = reading.value("file").map(|file| self.directory_at(file.text));
        let mut candidates = path::ancestors(self.frame.cwd)
            .flat_map(|folder| DEFAULT_FILES.map(|name| self.disk.child(folder, name)));
        let Some(path) = given.or_else(|| candidates.find(|file| self.is_there(file))) else {
            return;
        };
        let directory = reading.value("directory").map(|word| word.text);
        let directory = directory.map(|folder| self.directory_at(folder));
        let mut run = Run {
            evaluator: self,
            file: Justfile::default(),
            source: Source::default(),
            origin,
            values,
            done: HashSet::default(),
            skips_dependencies: reading.has("alone"),
        };
        run.open(path, directory);
        // A reading keeps only the last value of `--set NAME VALUE`, so any variable may be the one.
        if reading.has("set") {
            run.file.variables.clear();
        }
        run.goals(&words);
    }
}

impl<'a> Run<'_, 'a> {
    fn open(&mut self, path: &'a str, directory: Option<&'a str>) {
        (self.file, self.source) = (Justfile::default(), Source { path, ..Source::default() });
        self.file.read(self.evaluator, path);
        self.evaluator.frame.cwd = directory.or(path::parent(path)).unwrap_or("/");
        if let Some([.., folder]) = self.file.settings.get("working-directory") {
            self.evaluator.frame.cwd = self.directory(folder);
        }
    }

    fn directory(&self, token: &'a str) -> &'a str {
        self.evaluator.directory_at(unquoted(token).unwrap_or(hole::ANY))
    }

    fn goals(&mut self, words: &[&'a str]) {
        let mut words = words.to_vec();
        while let Some(first) = words.first().copied() {
            let (name, inner) = first.split_once("::").unwrap_or((first, ""));
            let Some(path) = self.module_file(name) else { break };
            words.splice(..1, Some(inner).filter(|inner| !inner.is_empty()));
            self.values.clear();
            self.open(path, None);
        }
        words.extend(self.file.default.filter(|_| words.is_empty()));
        let mut words = &words[..];
        while let Some((name, rest)) = words.split_first() {
            if !hole::is_known(name) {
                self.evaluator.alert(Signal::UnknownCode, "The name of the recipe is not known.");
            }
            words = &rest[self.recipe(name, rest)..];
        }
    }

    fn module_file(&self, name: &str) -> Option<&'a str> {
        let given = self.file.modules.get(name)?.first().and_then(|token| unquoted(token));
        let base =
            self.evaluator.disk.child(path::parent(self.source.path)?, given.unwrap_or(name));
        let endings = [".just", "/mod.just", "/justfile", "/Justfile", ""].into_iter();
        let mut files = endings.map(|end| crate::text::concat(&[base, end], self.evaluator.arena));
        files.find(|file| self.evaluator.is_there(file))
    }

    /// Runs a recipe, and says how many of `arguments` it takes.
    fn recipe(&mut self, name: &'a str, arguments: &[&'a str]) -> usize {
        let name = self.file.aliases.get(name).and_then(|target| target.last()).unwrap_or(&name);
        let Some(&recipe) = self.file.recipes.get(name) else { return 0 };
        let name = *name;
        let tokens = recipe.parameters.len() + recipe.dependencies.len() + recipe.attributes.len();
        // Each variable may be exported, and is then looked for among the parameters.
        let lookups =
            (self.file.variables.len() + recipe.parameters.len()) * (8 + recipe.parameters.len());
        let given: usize = arguments.iter().map(|argument| argument.len()).sum();
        if !self.evaluator.affords(64 * (1 + tokens) + lookups + given + recipe.body.len()) {
            self.evaluator.doubt_recipes(recipe.source);
            return arguments.len();
        }
        let (bound, taken) = self.bind(recipe.parameters, arguments);
        let words = self.evaluator.keep(arguments[..taken].iter().copied().map(Word::plain));
        let call = [name].into_iter().chain(arguments[..taken].iter().copied());
        if self.done.insert(self.evaluator.join(call, "\0")) {
            let mut stages = recipe.dependencies.splitn(2, |token| *token == "&&");
            self.evaluator.depth += 1;
            self.dependencies(stages.next().unwrap_or_default(), &bound);
            self.run_body(recipe, &bound, words);
            self.dependencies(stages.next().unwrap_or_default(), &bound);
            self.evaluator.depth -= 1;
        }
        taken
    }

    fn bind(
        &mut self,
        mut parameters: Tokens<'a>,
        arguments: &[&'a str],
    ) -> (Vec<(&'a str, &'a str)>, usize) {
        let (mut bound, mut taken, mut most) = (Vec::new(), 0, 1);
        while let Some(&token) = parameters.split_off_first() {
            match token {
                "*" | "+" => most = arguments.len(),
                "$" => {}
                name => {
                    let has_default = skip(&mut parameters, "=");
                    let default =
                        if has_default { self.value(&mut parameters, &bound) } else { "" };
                    let given = &arguments[taken..arguments.len().min(taken + most)];
                    taken += given.len();
                    let given = self.evaluator.join(given.iter().copied(), " ");
                    bound.push((name, if given.is_empty() { default } else { given }));
                }
            }
        }
        (bound, taken)
    }

    fn dependencies(&mut self, mut tokens: Tokens<'a>, bound: &Bindings<'a>) {
        while !self.skips_dependencies && !tokens.is_empty() {
            let has_arguments = skip(&mut tokens, "(");
            let Some(name) = tokens.split_off_first() else { return };
            let mut arguments = Vec::new();
            while has_arguments && !tokens.is_empty() && !skip(&mut tokens, ")") {
                arguments.push(self.expression(&mut tokens, bound));
            }
            self.recipe(name, &arguments);
        }
    }

    fn run_body(&mut self, recipe: Recipe<'a>, bound: &Bindings<'a>, words: &'a [Word<'a>]) {
        let body = self.interpolate(recipe.body.trim_start_matches(['\r', '\n']), bound);
        let indent = &body[..body.len() - body.trim_start_matches([' ', '\t']).len()];
        let lines = body.lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
        let mut body = self.evaluator.join(lines, "\n");
        let is_script = body.starts_with("#!") || recipe.attributes.contains(&"script");
        let names_shell =
            |tokens: &Tokens<'a>| tokens.iter().filter_map(|one| unquoted(one)).any(is_shell);
        let is_readable = match body.lines().next().and_then(|first| first.strip_prefix("#!")) {
            Some(interpreter) => interpreter.split_whitespace().any(is_shell),
            None => self.file.settings.get("shell").is_none_or(names_shell),
        };
        if !is_readable {
            return self.evaluator.doubt_recipes(recipe.source);
        }
        let is_on =
            |name| self.file.settings.contains_key(name) || recipe.attributes.contains(&name);
        let arguments = if is_on("positional-arguments") { words } else { &[] };
        let mut names = self.file.exported.clone();
        if is_on("export") {
            names.extend(self.file.variables.keys().chain(bound.iter().map(|(name, _)| name)));
        }
        names
            .extend(recipe.parameters.windows(2).filter(|pair| pair[0] == "$").map(|pair| pair[1]));
        let exports: Vec<_> =
            names.into_iter().map(|name| (name, self.named(name, bound))).collect();

        let cwd = self.evaluator.frame.cwd;
        let own =
            recipe.attributes.iter().skip_while(|token| **token != "working-directory").nth(2);
        self.evaluator.frame.cwd = match own {
            _ if recipe.attributes.contains(&"no-cd") => self.origin,
            Some(folder) => self.directory(folder),
            None => cwd,
        };
        let script = is_script.then(|| std::mem::take(&mut body));
        for code in script.into_iter().chain(std::iter::from_fn(|| next_line(&mut body))) {
            let code = code.trim_start_matches(['@', '-']);
            self.evaluator.run_step(Step {
                source: recipe.source,
                code,
                exports: &exports,
                arguments,
            });
        }
        self.evaluator.frame.cwd = cwd;
    }

    fn interpolate(&mut self, mut text: &'a str, bound: &Bindings<'a>) -> &'a str {
        let mut filled = String::new();
        while let Some((before, rest)) = text.split_once("{{") {
            let value;
            (value, text) = match rest.strip_prefix("{{") {
                Some(after) => ("{{", after),
                None => {
                    let (mut inside, after) = rest.split_once("}}").unwrap_or((rest, ""));
                    let tokens = self.evaluator.keep(tokens(&mut inside));
                    (self.whole(tokens, bound), after)
                }
            };
            let is_afforded = self.evaluator.affords(value.len());
            filled.extend([before, if is_afforded { value } else { hole::ANY }]);
        }
        self.evaluator.arena.alloc_str(&(filled + text))
    }

    /// The value of `tokens`, if they are one expression of the kinds that we follow.
    fn whole(&mut self, mut tokens: Tokens<'a>, bound: &Bindings<'a>) -> &'a str {
        let value = self.expression(&mut tokens, bound);
        if tokens.is_empty() { value } else { hole::ANY }
    }

    fn expression(&mut self, tokens: &mut Tokens<'a>, bound: &Bindings<'a>) -> &'a str {
        let mut pieces =
            vec![if tokens.starts_with(&["/"]) { "" } else { self.value(tokens, bound) }];
        while let [operator @ ("+" | "/"), rest @ ..] = *tokens {
            *tokens = rest;
            pieces.extend([operator.trim_start_matches('+'), self.value(tokens, bound)]);
        }
        let is_afforded = self.evaluator.affords(pieces.iter().map(|piece| piece.len()).sum());
        if is_afforded { self.evaluator.concat(&pieces) } else { hole::ANY }
    }

    fn value(&mut self, tokens: &mut Tokens<'a>, bound: &Bindings<'a>) -> &'a str {
        let token = tokens.split_off_first().filter(|_| self.evaluator.affords(16 + bound.len()));
        let Some(&token) = token else { return hole::ANY };
        self.evaluator.depth += 1;
        let value = match unquoted(token) {
            Some(command) if token.starts_with('`') => {
                self.evaluator.command_value(self.source, command)
            }
            Some(text) => text,
            None if token == "(" || skip(tokens, "(") => {
                let mut arguments = Vec::new();
                while !tokens.is_empty() && !skip(tokens, ")") {
                    arguments.push(self.expression(tokens, bound));
                    skip(tokens, ",");
                }
                self.function(token, &arguments)
            }
            None => self.named(token, bound),
        };
        self.evaluator.depth -= 1;
        value
    }

    fn named(&mut self, name: &'a str, bound: &Bindings<'a>) -> &'a str {
        let parameter = bound.iter().find(|(one, _)| *one == name).map(|(_, value)| value);
        if let Some(value) = parameter.or(self.values.get(name)) {
            return value;
        }
        let tokens = self.file.variables.get(name).copied();
        let value = tokens.map_or(hole::ANY, |tokens| self.whole(tokens, &[]));
        self.values.insert(name, value);
        value
    }

    fn function(&mut self, name: &str, arguments: &[&'a str]) -> &'a str {
        match (name.strip_suffix("ectory").unwrap_or(name), arguments) {
            ("(", [only]) => only,
            ("quote", [only]) if !only.contains('\'') => self.evaluator.concat(&["'", only, "'"]),
            ("justfile_dir" | "source_dir", []) => path::parent(self.source.path).unwrap_or("/"),
            ("invocation_dir", []) => self.origin,
            ("home_dir", []) => self.evaluator.text_of("HOME"),
            ("just_executable", []) => "just",
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                match self.evaluator.lookup(name) {
                    Some(Value::Text(value)) => value,
                    _ => default.first().unwrap_or(&hole::ANY),
                }
            }
            _ => hole::ANY,
        }
    }
}

fn skip(tokens: &mut Tokens<'_>, token: &str) -> bool {
    tokens.first() == Some(&token) && tokens.split_off_first().is_some()
}
