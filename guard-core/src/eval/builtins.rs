//! The builtins that change the shell's own state.

use super::variables::{Key, Slot, Value};
use super::{Evaluator, Exit, Status, conditions};
use crate::analysis::Word;
use crate::hole;
use crate::rules::keywords::Signal;
use crate::shell::ast::{self, Assignment, Part};

/// The options of `read` and `mapfile` that take a value.
const READ_VALUES: [&str; 11] = ["-d", "-i", "-n", "-N", "-p", "-t", "-u", "-O", "-s", "-C", "-c"];

pub(super) fn is_declaration(name: &str) -> bool {
    matches!(name, "export" | "local" | "declare" | "typeset" | "readonly")
}

impl<'a> Evaluator<'a> {
    /// Runs `name` if it is a builtin that we follow.
    pub(super) fn builtin(&mut self, name: &str, arguments: &'a [Word<'a>]) -> Option<Status> {
        let texts = || arguments.iter().map(|word| word.text);
        let names = || texts().filter(|text| !text.starts_with('-'));
        match name {
            ":" | "true" => return Some(Status::Success),
            "false" => return Some(Status::Failure),
            "cd" => return Some(self.cd(arguments)),
            "pushd" => return Some(self.pushd(arguments)),
            "popd" => return Some(self.popd(arguments)),
            "echo" => return Some(self.echo(arguments)),
            "printf" => return Some(self.printf(arguments)),
            "test" => return Some(conditions::test(arguments).into()),
            "[" => {
                return Some(
                    arguments.split_last().and_then(|(_, words)| conditions::test(words)).into(),
                );
            }
            "source" | "." => return Some(self.source_file(arguments)),
            "eval" => {
                let code = self
                    .join(self.keep(texts().skip_while(|text| *text == "--")).iter().copied(), " ");
                if code.contains(hole::NETWORK) {
                    self.alert(Signal::NetworkEval, "");
                }
                return Some(self.run_shell_code(code));
            }
            "read" | "mapfile" | "readarray" => {
                self.read(name != "read", arguments);
                return Some(Status::Unknown);
            }
            "getopts" | "let" => {
                let assigned = if name == "let" {
                    texts().collect()
                } else {
                    vec![texts().nth(1).unwrap_or_default(), "OPTIND"]
                };
                assigned.into_iter().for_each(|text| self.assign_numbers(text));
                self.set(
                    "OPTARG",
                    Value::Text(
                        self.disk.choices.one_of(self.frame.arguments.unwrap_or(&[hole::ANY])),
                    ),
                );
                return Some(Status::Unknown);
            }
            "pwd" => {
                let cwd = self.frame.cwd;
                self.print(if texts().any(|text| text == "-P") {
                    self.disk.real(cwd, true).unwrap_or(cwd)
                } else {
                    cwd
                });
                self.print("\n");
            }
            "exit" => self.exit = Exit::Shell,
            "return" | "break" | "continue" => {
                self.exit = self.exit.max(Exit::Jump);
                self.jumps += 1;
                return Some(Status::Unknown);
            }
            "shift" => {
                let count = texts().next().map_or(Some(1), |count| count.parse::<usize>().ok());
                let shifted = |(all, count): (&'a [&'a str], usize)| {
                    all.iter()
                        .take(count)
                        .all(|one| hole::is_known(one))
                        .then(|| all.get(count..).unwrap_or(all))
                };
                self.frame.arguments = self.frame.arguments.zip(count).and_then(shifted);
                return Some(Status::Unknown);
            }
            "set" => self.set_options(arguments),
            "shopt" => {
                self.frame.dotglob |=
                    texts().any(|text| text == "dotglob") && texts().any(|text| text == "-s")
            }
            "unset" if texts().any(|text| text == "-f") => {
                names().for_each(|name| self.variables.put(Key::Function(name), None))
            }
            "unset" => names().for_each(|name| self.unset(name)),
            "alias" => {
                for (name, text) in names().filter_map(|text| text.split_once('=')) {
                    self.define(Key::Alias(name), Value::Text(text), false);
                }
            }
            "trap" => {
                let mut operands = texts().skip_while(|text| text.starts_with('-'));
                if let Some((handler, _)) = operands.next().zip(operands.next()) {
                    self.traps.push((handler, self.site.span));
                    self.run_trap(handler);
                }
            }
            _ if is_declaration(name) => self.declare(name, arguments, &[]),
            _ => return None,
        }
        Some(Status::Expected)
    }

    fn unset(&mut self, name: &'a str) {
        match name.split_once('[').map(|(array, _)| (array, self.lookup(array))) {
            Some((array, Some(Value::Array { elements, .. }))) => {
                self.set(array, Value::Array { elements, ordered: false })
            }
            Some(_) => {}
            None => {
                self.set(name, Value::Unset);
                if let Some(Value::Function { bodies, .. }) =
                    self.variables.visible(Key::Function(name))
                {
                    self.define(
                        Key::Function(name),
                        Value::Function { bodies, is_sure: false },
                        false,
                    );
                }
            }
        }
    }

    /// A handler can fire at any time from its `trap` to the end of the shell. Its doubts count only at the end,
    /// since the variables that it uses are often set after the `trap`.
    fn run_trap(&mut self, handler: &'a str) {
        let (effects, alerts) = (self.analysis.effects.len(), self.analysis.alerts.len());
        self.capture(|evaluator| evaluator.attempt(|evaluator| evaluator.run_shell_code(handler)));
        if !self.is_exhausted {
            let known: Vec<_> = self
                .analysis
                .effects
                .drain(effects..)
                .filter(|effect| hole::is_known(effect.path))
                .collect();
            self.analysis.effects.extend(known);
            self.analysis.alerts.truncate(alerts);
        }
    }

    pub(super) fn run_traps(&mut self, from: usize) {
        while self.traps.len() > from
            && let Some((handler, span)) = self.traps.pop()
        {
            let outer = std::mem::replace(&mut self.site.span, span);
            self.nested(Status::Unknown, |evaluator| evaluator.run_shell_code(handler));
            self.site.span = outer;
        }
    }

    fn set_options(&mut self, arguments: &'a [Word<'a>]) {
        let mut rest = arguments;
        while let Some(word) = rest.first().filter(|word| word.text.starts_with(['-', '+'])) {
            rest = &rest[1..];
            if word.text == "--" {
                self.frame.arguments = Some(&[]);
                break;
            }
            let long = if word.text.ends_with('o') {
                rest.split_off_first().map_or("", |name| name.text)
            } else {
                ""
            };
            let is_on = word.text.starts_with('-');
            if word.text.contains('e') || long == "errexit" {
                self.frame.errexit = is_on;
            }
            if word.text.contains('a') || long == "allexport" {
                self.frame.exports_all = is_on;
            }
        }
        if !rest.is_empty() {
            self.frame.arguments = Some(self.keep(rest.iter().map(|word| self.value_of(*word))));
        }
    }

    /// Each name gets any line of the input, or its field of any line.
    fn read(&mut self, whole_file: bool, arguments: &[Word<'a>]) {
        let (mut names, mut input, mut into_array) = (Vec::new(), self.stdin, whole_file);
        let mut words = arguments.iter().map(|word| word.text);
        while let Some(text) = words.next() {
            let last_letter =
                text.strip_prefix('-').and_then(|letters| letters.chars().next_back());
            match last_letter.map(|letter| format!("-{letter}")) {
                None => names.push(text),
                Some(option) if option == "-a" => into_array = true,
                Some(option) if option == "-t" && whole_file || option == "-s" && !whole_file => {}
                Some(option) if READ_VALUES.contains(&&*option) => {
                    let keeps_lines =
                        matches!((&*option, words.next()), ("-p" | "-t", _) | ("-d", Some("")));
                    input = if keeps_lines { input } else { hole::ANY };
                }
                Some(_) => {}
            }
        }
        let separators = self.text_of("IFS");
        let lines = self.items(if input.is_empty() { hole::ANY } else { input }, |next| {
            next == '\n' || next == '\0'
        });
        let is_separator = |next: char| separators.contains(next);
        if into_array {
            let elements = self.keep(
                lines.iter().flat_map(|line| line.split(|next| !whole_file && is_separator(next))),
            );
            let ordered = whole_file && hole::is_known(input);
            return self
                .set(names.first().unwrap_or(&"MAPFILE"), Value::Array { elements, ordered });
        }
        if names.is_empty() {
            names.push("REPLY");
        }
        let mut rests: Vec<_> = lines
            .iter()
            .map(|line| line.trim_matches(|next: char| next.is_whitespace() && is_separator(next)))
            .collect();
        for (position, name) in names.iter().enumerate() {
            let field = |rest: &mut &'a str| match rest.split_once(is_separator) {
                _ if position + 1 == names.len() => *rest,
                _ if !hole::is_known(rest) => std::mem::replace(rest, hole::ANY),
                Some((field, after)) => {
                    *rest = after.trim_start();
                    field
                }
                None => std::mem::take(rest),
            };
            let fields: Vec<_> = rests.iter_mut().map(field).collect();
            if self.spend_steps(fields.len()) {
                self.set(name, Value::Text(self.disk.choices.one_of(&fields)));
            }
        }
    }

    /// The value of `name=word`. An array on the right is expanded like arguments.
    pub(super) fn assigned_value(&mut self, word: &ast::Word<'a>) -> Value<'a> {
        let [Part::Array(elements)] = word.parts else {
            return Value::Text(self.expand_text(word));
        };
        let words = self.expand_words(elements);
        let keyed = |word: &Word<'a>| {
            word.written
                .starts_with('[')
                .then(|| word.text.split_once("]="))
                .flatten()
                .map(|(_, value)| value)
        };
        let elements =
            self.keep(words.iter().map(|word| keyed(word).unwrap_or_else(|| self.value_of(*word))));
        Value::Array {
            elements,
            ordered: words.iter().all(|word| keyed(word).is_none())
                && elements.iter().all(|one| hole::is_known(one)),
        }
    }

    pub(super) fn assign(&mut self, assignment: &Assignment<'a>) {
        let value = self.assigned_value(&assignment.value);
        let index = assignment.index.map(|index| self.expand_text(&index));
        self.store(assignment.name, value, assignment.append, index.is_some());
    }

    fn store(&mut self, name: &'a str, value: Value<'a>, appends: bool, is_element: bool) {
        let elements = |value: Option<Value<'a>>| match value {
            Some(Value::Array { elements, ordered }) => (elements, ordered),
            Some(Value::Text(text)) => (self.keep([text]), true),
            _ => (&[][..], true),
        };
        let old = self.lookup(name);
        let value = match (old, value) {
            (_, Value::Array { .. }) if !appends => value,
            (None | Some(Value::Text(_) | Value::Unset), Value::Text(more)) if !is_element => {
                Value::Text(if appends { self.concat(&[self.text_of(name), more]) } else { more })
            }
            _ => {
                let ((first, first_ordered), (second, second_ordered)) =
                    (elements(old), elements(Some(value)));
                let ordered =
                    first_ordered && second_ordered && matches!(value, Value::Array { .. });
                let unknown = (appends && matches!(value, Value::Text(_))).then_some(hole::ANY);
                if !self.spend_bytes(first.len() * size_of::<&str>()) {
                    return;
                }
                Value::Array {
                    elements: self.keep(first.iter().chain(second).copied().chain(unknown)),
                    ordered,
                }
            }
        };
        self.set(name, value);
    }

    /// `declare` and its kin. `arrays` holds the values of the arguments that were written `name=(…)`.
    pub(super) fn declare(
        &mut self,
        builtin: &str,
        arguments: &[Word<'a>],
        arrays: &[(&'a str, Value<'a>)],
    ) {
        let has = |letter| {
            arguments
                .iter()
                .take_while(|word| word.text.starts_with('-'))
                .any(|word| word.text.contains(letter))
        };
        let (exports, is_reference) = (
            (builtin == "export") != (builtin == "export" && has('n')) || has('x'),
            builtin != "export" && has('n'),
        );
        let is_local = self.in_function && !matches!(builtin, "export" | "readonly") && !has('g');
        let (is_function, is_converted, only_prints) =
            (has('f'), has('i') || has('l') || has('u'), has('p'));
        let plain = arguments.iter().filter(|word| !word.text.starts_with(['-', '+'])).map(
            |word| match word.text.split_once('=') {
                Some((name, text)) => (
                    name,
                    Some(if is_reference {
                        Value::Reference(text)
                    } else {
                        Value::Text(if is_converted { hole::ANY } else { text })
                    }),
                ),
                None => (word.text, None),
            },
        );
        for (written, value) in plain
            .chain(arrays.iter().map(|&(name, value)| (name, Some(value))))
            .filter(|_| !only_prints)
        {
            let name = written.split(['+', '[']).next().unwrap_or_default();
            // `export $(cat .env)` sets names that we do not know, but not those that the command itself chose.
            if !hole::is_known(name) {
                continue;
            }
            let key = if is_function { Key::Function(name) } else { Key::Variable(name) };
            if is_local && !is_function {
                self.variables.hide(name);
                self.define(key, Value::Unset, false);
            }
            match value {
                Some(value @ Value::Reference(_)) => self.define(key, value, false),
                Some(value) => {
                    self.store(name, value, written.ends_with('+'), written.contains('['))
                }
                None => {}
            }
            if let Some(slot) = self.variables.slot(key).filter(|_| exports || builtin == "export")
            {
                self.variables.put(key, Some(Slot { exported: exports, ..slot }));
            }
        }
    }
}
