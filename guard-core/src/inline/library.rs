//! The listed calls that give a value: strings, paths, lists and what the process knows of itself.

use super::conditions::Part;
use super::machine::Machine;
use super::strings::{STAR, STARS};
use super::value::{Item, UNKNOWN, Value};
use crate::rules::keywords::{Operation, Role};
use crate::rules::model::{Argument, Callable, Does, Recursive, Slot};
use crate::{hole, path};

pub(super) struct Call<'c, 'a> {
    pub callable: &'c Callable,
    pub receiver: Value<'a>,
    pub arguments: &'c [Item<'a>],
    /// The position of the first token of the expression that makes the call.
    pub start: usize,
}

impl<'a> Machine<'_, 'a> {
    pub fn perform(&mut self, call: &Call<'_, 'a>) -> Value<'a> {
        self.deeper(|machine| {
            let value = match call.callable.does {
                Does::Effect(kind) => machine.effect(call, kind),
                Does::Operation(operation) => machine.operate(call, operation),
            };
            let takes_callback = matches!(
                call.callable.does,
                Does::Operation(
                    Operation::Map
                        | Operation::Filter
                        | Operation::Same
                        | Operation::ChangeDirectory
                )
            );
            // `Dir.glob(…) { |file| … }` and `mkdtemp(…, (error, folder) => …)` hand over the result.
            for argument in call.arguments.iter().filter(|_| !takes_callback) {
                if let Value::Function(id) = argument.value {
                    let given =
                        if let Value::List(_) = value { machine.element(value) } else { value };
                    machine.call_function(id, Some(&[given.into(), value.into()]));
                }
            }
            match value {
                Value::List(_) => value,
                _ if call.callable.path => machine.as_path(value),
                _ => value,
            }
        })
    }

    /// The value under one of these keywords, given directly or in an object.
    pub fn option<'k>(
        &mut self,
        call: &Call<'_, 'a>,
        keywords: impl Iterator<Item = &'k str>,
    ) -> Option<Value<'a>> {
        for keyword in keywords {
            for argument in call.arguments {
                let found = match argument.value {
                    _ if argument.key == keyword => Some(argument.value),
                    Value::List(list) => self.field(list, keyword),
                    _ => None,
                };
                if found.is_some() {
                    return found.filter(|&value| value != Value::Nothing);
                }
            }
        }
        None
    }

    pub fn arguments_at(&mut self, call: &Call<'_, 'a>, which: Argument) -> Vec<Value<'a>> {
        if let Some(value) = self.option(call, self.grammar.rules.strings(which.keywords)) {
            return vec![value];
        }
        let plain = call.arguments.iter().filter(|item| item.key.is_empty()).map(|item| item.value);
        match which.slot {
            Slot::None => Vec::new(),
            Slot::Receiver => vec![call.receiver],
            Slot::At(position) => plain.skip(position.into()).take(1).collect(),
            Slot::From(position) => plain.skip(position.into()).collect(),
            Slot::Last => plain.rev().take(1).collect(),
            Slot::All => [call.receiver].into_iter().chain(plain).collect(),
        }
    }

    /// The argument, or a list if it is several.
    pub fn argument(&mut self, call: &Call<'_, 'a>, which: Argument) -> Option<Value<'a>> {
        match self.arguments_at(call, which)[..] {
            [] => None,
            [only] => Some(only),
            ref several => Some(self.list(several.iter().copied())),
        }
    }

    pub fn is_recursive(&mut self, call: &Call<'_, 'a>) -> bool {
        match call.callable.recursive {
            Recursive::Never => false,
            Recursive::Always => true,
            Recursive::With(option) => {
                // Options that are not written out may well hold it.
                let mut later = call.arguments.iter().skip(1).filter(|item| item.key.is_empty());
                later.any(|item| matches!(item.value, UNKNOWN | Value::Name(_) | Value::Either(_)))
                    || self.option(call, [&self.grammar.rules[option]].into_iter()).is_some()
            }
        }
    }

    fn operate(&mut self, call: &Call<'_, 'a>, operation: Operation) -> Value<'a> {
        let given = self.argument(call, call.callable.of);
        let with = self.argument(call, call.callable.with);
        let of = given.unwrap_or(UNKNOWN);
        let text: &'a str = self.arena.alloc_str(&self.grammar.rules[call.callable.text]);
        let context = self.context;
        match operation {
            Operation::Open => self.open(call, of, with),
            Operation::OpenMarked => self.open_marked(call),
            Operation::Shell | Operation::Spawn => {
                self.start_program(call, operation == Operation::Spawn)
            }
            Operation::Copy | Operation::Move => {
                self.transfer(of, with.unwrap_or(UNKNOWN), operation == Operation::Move)
            }
            Operation::ChangeDirectory => self.change_directory(call, given),
            Operation::Evaluate => self.evaluate(given),
            Operation::Query => self.query(text, given),
            Operation::Import => match of {
                Value::Text(name) if hole::is_known(name) => self.named(name),
                _ => UNKNOWN,
            },
            Operation::Alias => Value::Name(text),
            Operation::Member => self.index(of, with.unwrap_or(UNKNOWN)),
            Operation::Constant => Value::Text(text),
            Operation::Same => of,
            Operation::Trim if with.is_some() => UNKNOWN,
            Operation::Trim => self.map_texts(of, |_, text| text.trim()),
            Operation::Quote => self.map_texts(of, |machine, text| machine.quoted(text)),
            Operation::Format => {
                let skipped = usize::from(matches!(call.callable.of.slot, Slot::At(_)));
                let marker = if text == "{" { '{' } else { '%' };
                self.format(of, marker, call.arguments.get(skipped..).unwrap_or_default())
            }
            Operation::Replace => self.replace(of, call.arguments),
            Operation::Split => match with {
                None => self.split(of, ""),
                Some(Value::Text(separator)) if hole::is_known(separator) => {
                    self.split(of, separator)
                }
                Some(_) => UNKNOWN,
            },
            Operation::Glue => self.glue(of, with.unwrap_or(Value::Text(text))),
            Operation::Join | Operation::Resolve | Operation::Absolute => {
                let mut parts = given.map_or_else(Vec::new, |given| self.flatten(given));
                if operation == Operation::Absolute {
                    parts.splice(0..0, [Value::Text(context.cwd)].into_iter().chain(with));
                    if text == "~" {
                        parts = parts
                            .iter()
                            .map(|&part| {
                                self.map_texts(part, |machine, path| machine.expand_home(path))
                            })
                            .collect();
                    }
                }
                self.join_paths(&parts, operation != Operation::Join)
            }
            Operation::ExpandHome => self.map_texts(of, |machine, path| machine.expand_home(path)),
            Operation::Parent => self.map_texts(of, |machine, path| machine.parent(path)),
            Operation::Parents => {
                let mut above = vec![of];
                for level in 0..8 {
                    let parent = self.map_texts(above[level], |machine, path| machine.parent(path));
                    above.push(self.as_path(parent));
                }
                self.list(above.into_iter().skip(1))
            }
            Operation::FileName => self.map_texts(of, |_, path| path::file_name(path)),
            Operation::Home => self.concat(&[context.home, text].map(Value::Text)),
            Operation::Cwd => Value::Text(context.cwd),
            Operation::Temporary => Value::Text(context.temporary),
            Operation::Scratch => {
                let prefix = with.unwrap_or_else(|| {
                    self.concat(&[
                        given.unwrap_or(Value::Text(context.temporary)),
                        Value::Text("/"),
                    ])
                });
                let path = self.concat(&[prefix, Value::Text(hole::NAME)]);
                if text == "pair" { self.list([UNKNOWN, path]) } else { path }
            }
            Operation::Script if context.file.is_empty() => UNKNOWN,
            Operation::Script => Value::Text(context.file),
            Operation::ScriptFolder if context.file.is_empty() => Value::Text(context.cwd),
            Operation::ScriptFolder => Value::Text(self.parent(context.file)),
            Operation::Arguments => self.script_arguments(text),
            Operation::Environment => Value::Environment,
            Operation::Variable => match (self.index(Value::Environment, of), with) {
                (Value::Text(known), _) if hole::is_known(known) && !known.is_empty() => {
                    Value::Text(known)
                }
                (value, default) => self.either([value].into_iter().chain(default)),
            },
            Operation::Stdin => Value::Text(context.stdin),
            Operation::Network => Value::Text(hole::NETWORK),
            Operation::Decoded
                if with.is_some() || matches!(call.callable.with.slot, Slot::None) =>
            {
                Value::Text(hole::DECODED)
            }
            Operation::Decoded => of,
            Operation::Name => Value::Number(hole::NAME),
            Operation::Glob => self.glob(call, given, with, text),
            Operation::Entries => {
                let deep = self.is_recursive(call);
                let names = self.join_paths(
                    &[Value::Text(if deep { STARS } else { "" }), Value::Text(STAR)],
                    false,
                );
                self.list([names])
            }
            Operation::Walk => {
                let folder = self.join_paths(&[of, Value::Text(STARS)], false);
                let folder = if call.callable.path { self.as_path(folder) } else { folder };
                let names = self.list([Value::Text(STAR)]);
                let step = self.list([folder, names, names]);
                self.list([step])
            }
            Operation::List => self.list(call.arguments.iter().copied()),
            Operation::Slice => self.slice(of, with.unwrap_or(UNKNOWN)),
            Operation::Reorder if text == "take" => {
                let list = self.reorder(of);
                self.element(list)
            }
            Operation::Reorder => self.reorder(of),
            Operation::Shift => self.shift(given),
            Operation::Push => {
                let values = with.map_or_else(Vec::new, |with| {
                    if text == "each"
                        || matches!(call.callable.with.slot, Slot::From(_))
                            && matches!(with, Value::List(_))
                            && call.arguments.len() > 1
                    {
                        self.elements(with)
                    } else {
                        vec![with]
                    }
                });
                let is_first =
                    matches!(call.arguments, [Item { value: Value::Number("0"), .. }, _]);
                self.push(of, &values, text == "front" || text == "at" && is_first)
            }
            Operation::Map | Operation::Filter => {
                self.each(call, of, with, operation == Operation::Filter)
            }
            Operation::StartsWith | Operation::EndsWith => {
                let part = if operation == Operation::EndsWith { Part::End } else { Part::Start };
                let length = if self.token(call.start + 3).is(Role::Member) { 3 } else { 1 };
                let group = call.start + length + 2;
                let is_direct = group + self.token(group).width as usize >= self.at;
                match with.filter(|_| is_direct) {
                    Some(wanted) => self.test((call.start, call.start + length), of, part, wanted),
                    None => UNKNOWN,
                }
            }
            Operation::Extension => Value::Extension(self.arena.alloc(of)),
            Operation::Sibling => self.combine(&[of, with.unwrap_or(UNKNOWN)], |machine, row| {
                machine.sibling(row[0], row[1], text == "suffix")
            }),
            Operation::Pairs => {
                let Value::List(list) = of else { return Value::derived([of]) };
                let pair = |item: Item<'a>| {
                    [
                        if item.key.is_empty() {
                            Value::Number(hole::NAME)
                        } else {
                            Value::Text(item.key)
                        },
                        item.value,
                    ]
                };
                let pairs: Vec<_> =
                    self.items_of(list).into_iter().map(|item| self.list(pair(item))).collect();
                self.list(pairs)
            }
        }
    }
}
