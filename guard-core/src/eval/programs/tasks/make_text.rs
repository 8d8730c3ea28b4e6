//! Expands make's variables and its commonest functions. Any other function gives unknown text.

use super::makefile::{Makefile, Variable};
use crate::analysis::Extent;
use crate::eval::variables::Value;
use crate::{glob, hole, path};

/// What an expansion costs besides its text, so that empty ones are bounded too.
const OVERHEAD_BYTES: usize = 32;

impl<'a> Makefile<'_, 'a> {
    pub fn expand(&mut self, text: &'a str) -> &'a str {
        if !text.contains('$') {
            return text;
        }
        if !self.evaluator.affords(text.len() + OVERHEAD_BYTES) {
            return hole::ANY;
        }
        self.evaluator.depth += 1;
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, reference)) = rest.split_once('$') {
            let (inside, after) = cut_reference(reference);
            let value = if reference.starts_with('$') { "$" } else { self.reference(inside) };
            // A folder that no makefile names comes from the environment, as in `$(GOPATH)/bin`.
            let is_inherited =
                value.is_empty() && after.starts_with('/') && !self.variables.contains_key(inside);
            let is_known = !is_inherited && self.evaluator.affords(value.len());
            expanded.extend([before, if is_known { value } else { hole::ANY }]);
            rest = after;
        }
        self.evaluator.depth -= 1;
        self.keep(&(expanded + rest))
    }

    fn keep(&self, text: &str) -> &'a str {
        self.evaluator.arena.alloc_str(text)
    }

    fn reference(&mut self, inside: &'a str) -> &'a str {
        if let Some((function, arguments)) = split_outside(inside, b' ')
            && !function.contains(':')
        {
            return self.function(function, arguments.trim_start());
        }
        let (name, change) = split_outside(inside, b':').unwrap_or((inside, ""));
        let name = self.expand(name);
        let value = self.variable(name);
        match self.expand(change).split_once('=') {
            Some((from, to)) if from.contains('%') => self.substituted(from, to, value),
            Some((from, to)) => self.substituted(&format!("%{from}"), &format!("%{to}"), value),
            None => value,
        }
    }

    pub fn environment(&self, name: &'a str) -> Option<&'a str> {
        match self.evaluator.lookup(name)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn variable(&mut self, name: &'a str) -> &'a str {
        if let Some(Variable { text, is_simple, .. }) = self.variables.get(name) {
            if !self.evaluator.affords(text.len()) {
                return hole::ANY;
            }
            let text = self.keep(text);
            return if *is_simple { text } else { self.expand(text) };
        }
        self.environment(name).unwrap_or(match name {
            "MAKE" => "make",
            "RM" => "rm -f",
            "CC" | "CPP" => "cc",
            "CXX" => "g++",
            "AR" => "ar",
            "SHELL" => "/bin/sh",
            "CURDIR" => self.evaluator.frame.cwd,
            _ if self.is_partial || !hole::is_known(name) => hole::ANY,
            _ if name.starts_with(['@', '<', '^', '?', '*', '+', '|']) || name.contains('.') => {
                hole::ANY
            }
            // The default is what the author expects; the agent's own command sets what it overrides.
            _ => "",
        })
    }

    /// Runs `work` while these variables have these values.
    pub fn with<T>(&mut self, bound: &[(&'a str, &str)], work: impl FnOnce(&mut Self) -> T) -> T {
        let bind = |&(name, text): &(&'a str, &str)| {
            let variable = Variable { text: text.into(), is_simple: true, is_fixed: false };
            (name, self.variables.insert(name, variable))
        };
        let outer = bound.iter().map(bind).collect();
        let result = work(self);
        self.restore(outer);
        result
    }

    pub fn restore(&mut self, outer: Vec<(&'a str, Option<Variable>)>) {
        for (name, variable) in outer.into_iter().rev() {
            match variable {
                Some(variable) => self.variables.insert(name, variable),
                None => self.variables.remove(name),
            };
        }
    }

    fn function(&mut self, name: &str, arguments: &'a str) -> &'a str {
        let cut = |text| split_outside(text, b',').unwrap_or((text, ""));
        let (first, rest) = cut(arguments);
        let (second, third) = cut(rest);
        let takes_several = matches!(
            name,
            "if" | "or" | "call" | "foreach" | "patsubst" | "subst" | "addprefix" | "addsuffix"
        );
        let first = self.expand(if takes_several { first } else { arguments });
        match name {
            "shell" => self.evaluator.command_value(self.source, first),
            "info" | "warning" | "error" => "",
            "strip" | "sort" => first.trim(),
            _ if !hole::is_known(first) => hole::ANY,
            "if" => self.expand(if first.trim().is_empty() { third } else { second }),
            "or" if first.trim().is_empty() => {
                self.expand(if third.is_empty() { second } else { hole::ANY })
            }
            "or" => first,
            "call" => {
                let (mut bound, mut rest) = (Vec::new(), rest);
                for number in ["1", "2", "3", "4", "5", "6"] {
                    let (argument, later) = cut(rest);
                    bound.push((number, self.expand(argument)));
                    rest = later;
                }
                self.with(&bound, |make| make.variable(first.trim()))
            }
            "foreach" => {
                let list = self.expand(second);
                self.each_word(list, |make, word| {
                    make.with(&[(first.trim(), word)], |make| make.expand(third)).into()
                })
            }
            "patsubst" | "subst" => {
                let (to, text) = (self.expand(second), self.expand(third));
                match name {
                    "patsubst" => self.substituted(first.trim(), to.trim(), text),
                    _ if first.is_empty() || text.len().saturating_mul(to.len()) > 1 << 20 => {
                        hole::ANY
                    }
                    _ => self.each_word(text, |_, word| word.replace(first, to)),
                }
            }
            "addprefix" | "addsuffix" => {
                let to = if name == "addprefix" { [first, "%"] } else { ["%", first] };
                let list = self.expand(rest);
                self.substituted("%", &to.concat(), list)
            }
            "wildcard" => self.each_word(first, |make, word| make.matching_files(word).join(" ")),
            "abspath" | "realpath" => {
                self.each_word(first, |make, word| make.evaluator.directory_at(word).into())
            }
            "dir" => self.each_word(first, |_, word| {
                word.rfind('/').map_or("./", |slash| &word[..=slash]).into()
            }),
            "notdir" => self.each_word(first, |_, word| path::file_name(word).into()),
            "firstword" => first.split_whitespace().next().unwrap_or_default(),
            "lastword" => first.split_whitespace().next_back().unwrap_or_default(),
            _ => hole::ANY,
        }
    }

    fn each_word(
        &mut self,
        list: &'a str,
        mut change: impl FnMut(&mut Self, &'a str) -> String,
    ) -> &'a str {
        let mut changed = String::new();
        for word in list.split_whitespace() {
            let word = if hole::is_known(word) { change(self, word) } else { hole::ANY.into() };
            if !self.evaluator.affords(word.len() + OVERHEAD_BYTES) {
                return hole::ANY;
            }
            changed.extend([&word, " "]);
        }
        self.keep(changed.trim())
    }

    fn substituted(&mut self, from: &str, to: &str, list: &'a str) -> &'a str {
        self.each_word(list, |_, word| {
            stem(from, word).map_or(word.into(), |stem| to.replacen('%', stem, 1))
        })
    }

    pub fn matching_files(&mut self, pattern: &'a str) -> Vec<&'a str> {
        let evaluator = &*self.evaluator;
        if !glob::has_wildcard(pattern) {
            return evaluator.is_there(pattern).then_some(pattern).into_iter().collect();
        }
        let mut found = Vec::new();
        if evaluator.disk.glob(evaluator.frame.cwd, pattern, false, &mut found).is_err() {
            return vec![hole::ANY];
        }
        found.retain(|one| one.extent == Extent::Itself && one.text != pattern);
        found.iter().map(|one| one.text).collect()
    }
}

/// What the `%` of `pattern` stands for in `word`.
pub(super) fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

/// Cuts what follows a `$` into the inside of the reference and the rest.
fn cut_reference(text: &str) -> (&str, &str) {
    let Some(first) = text.chars().next() else { return ("", "") };
    if !matches!(first, '(' | '{') {
        return text.split_at(first.len_utf8());
    }
    let closer = if first == '(' { b')' } else { b'}' };
    split_outside(&text[1..], closer).unwrap_or((hole::ANY, ""))
}

/// The bytes that stand in no brackets, with their positions.
pub(super) fn outside_references(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0usize;
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let is_outside = depth == 0;
        match byte {
            b'(' | b'{' => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}

pub(super) fn split_outside(text: &str, separator: u8) -> Option<(&str, &str)> {
    let (at, _) = outside_references(text).find(|&(_, byte)| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}
