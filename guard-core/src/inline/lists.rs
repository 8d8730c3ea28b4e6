//! The listed calls that make lists or go through them: arguments, file listings, `map` and `split`.

use super::library::Call;
use super::machine::Machine;
use super::names::Binding;
use super::strings::mark_wildcards;
use super::value::{UNKNOWN, Value};
use crate::hole;

/// Bounds on the lists whose earlier forms are kept.
const MAX_WORDS: usize = 32;
const MAX_VARIANTS: usize = 8;

impl<'a> Machine<'_, 'a> {
    /// `layout` lists what stands before the arguments: `program`, `file`, or `file?` if there is one.
    pub fn script_arguments(&mut self, layout: &str) -> Value<'a> {
        if let (Some(shifted), "") = (self.arguments, layout) {
            return shifted;
        }
        let file = self.context.file;
        let before = layout.split_whitespace().filter(|&part| part != "file?" || !file.is_empty());
        let before =
            before.map(|part| if part == "program" || file.is_empty() { hole::ANY } else { file });
        let list = self.list(before.chain(self.context.arguments.iter().copied()).map(Value::Text));
        if layout.is_empty() {
            self.arguments = Some(list);
        }
        list
    }

    /// Takes the first element off a list; by default, off the function's or the script's arguments.
    pub fn shift(&mut self, given: Option<Value<'a>>) -> Value<'a> {
        let list = given.or_else(|| self.names.get(self.topic()?));
        match list.unwrap_or_else(|| self.script_arguments("")) {
            list if self.in_loop && given.is_some() => self.element(list),
            Value::List(list)
                if !self.lists[list].is_empty() && self.spend(self.lists[list].len()) =>
            {
                self.lists[list].remove(0).value
            }
            _ => UNKNOWN,
        }
    }

    /// The files that match `of`, `text` and `with`, joined as a path. A receiver is a folder, not a pattern.
    pub fn glob(
        &mut self,
        call: &Call<'_, 'a>,
        of: Option<Value<'a>>,
        with: Option<Value<'a>>,
        text: &'a str,
    ) -> Value<'a> {
        let directory = self.directory(call);
        let mut mark = |value: Value<'a>| {
            let value = self.element(value);
            self.map_texts(value, |machine, pattern| {
                machine.arena.alloc_str(&mark_wildcards(machine.expand_home(pattern)))
            })
        };
        let of = of.unwrap_or(Value::Text("."));
        let parts = match (with, text) {
            (None, "") => vec![directory, mark(of)],
            (None, _) => vec![of, mark(Value::Text(text))],
            (Some(with), "") => vec![of, mark(with)],
            (Some(with), _) => vec![of, mark(Value::Text(text)), mark(with)],
        };
        let pattern = self.join_paths(&parts, true);
        let pattern = if call.callable.path { self.as_path(pattern) } else { pattern };
        self.list([pattern])
    }

    /// Hands each element to a function, and gives the results or the elements that it keeps.
    pub fn each(
        &mut self,
        call: &Call<'_, 'a>,
        source: Value<'a>,
        callback: Option<Value<'a>>,
        keeps: bool,
    ) -> Value<'a> {
        let Some(callback) = callback else { return source };
        let is_list = source.choices().iter().any(|choice| matches!(choice, Value::List(_)));
        let hands_over_whole = !call.callable.text.is_empty();
        let element = if hands_over_whole { source } else { self.element(source) };
        let result = self.repeated(|machine| match callback {
            // PHP names a function by a string, and Ruby a method by a symbol.
            Value::Text(name) if let Some(callable) = machine.method(element, name) => machine
                .perform(&Call { callable, receiver: element, arguments: &[], start: call.start }),
            Value::Text(name) => {
                machine.call_value(Value::Name(name), &[element.into()], call.start)
            }
            _ => machine.call_value(callback, &[element.into()], call.start),
        });
        match result {
            Value::Test(test) if keeps && test.holds => self.list([test.narrowed]),
            _ if keeps => source,
            _ if is_list && !hands_over_whole => self.list([result]),
            _ => result,
        }
    }

    /// Cuts text at `separator`, or at white space if that is empty.
    pub fn split(&mut self, value: Value<'a>, separator: &str) -> Value<'a> {
        let mut lists = Vec::new();
        for text in self.texts(value) {
            lists.push(match separator {
                _ if text.len() == 1 && !hole::is_known(text) => Value::Text(text),
                "" => self.list(text.split_whitespace().map(Value::Text)),
                _ => self.list(text.split(separator).map(Value::Text)),
            });
        }
        self.either(lists)
    }

    pub fn glue(&mut self, list: Value<'a>, separator: Value<'a>) -> Value<'a> {
        if let Value::Either(lists @ [Value::List(_), ..]) = list {
            let glued: Vec<_> = lists.iter().map(|&list| self.glue(list, separator)).collect();
            return self.either(glued);
        }
        let words = self.flatten(list);
        let parts: Vec<_> = words.into_iter().flat_map(|word| [separator, word]).skip(1).collect();
        if parts.is_empty() { UNKNOWN } else { self.concat(&parts) }
    }

    /// Adds to the end or the `front` of a list, or to the end of a variable's text.
    pub fn push(&mut self, target: Value<'a>, values: &[Value<'a>], front: bool) -> Value<'a> {
        let variable = Some(self.token(self.statement_start).into())
            .filter(|&key| self.names.get(key) == Some(target));
        if let (Value::Text(_), Some(variable)) = (target, variable) {
            let joined = self.concat(&[&[target], values].concat());
            self.set(variable, joined, Binding::Possible);
            return joined;
        }
        let mut before = Vec::new();
        for &choice in target.choices() {
            let Value::List(list) = choice else { continue };
            let length = self.lists[list].len();
            // A command's words also count without one that a branch adds, such as `--dry-run`.
            if (1..MAX_WORDS).contains(&length)
                && target.choices().len() < MAX_VARIANTS
                && !self.in_loop
            {
                before.push(self.list(self.lists[list].clone()));
            }
            if self.spend(values.len() + if front { length } else { 0 }) {
                let at = if front { 0 } else { length };
                self.stored += values.len();
                self.lists[list].splice(at..at, values.iter().map(|&value| value.into()));
            }
        }
        if let (Some(variable), false) = (variable, before.is_empty()) {
            let before = self.either(before);
            self.changed_in_place(variable, before);
        }
        target
    }

    /// Notes that positions in a list no longer say which element is meant.
    pub fn reorder(&mut self, value: Value<'a>) -> Value<'a> {
        for &choice in value.choices() {
            if let Value::List(list) = choice {
                self.reordered.insert(list);
            }
        }
        value
    }
}
