//! Works on the text of values: joins, formats, paths and file patterns.
//!
//! A name that comes from a folder listing is a pattern. Its wildcards are kept as
//! control characters, so that they stay apart from a literal `*` when text is joined.

use super::machine::Machine;
use super::value::{Item, MAX_CHOICES, UNKNOWN, Value};
use crate::{hole, path, text};

pub(super) const STAR: &str = "\u{e}";
pub(super) const STARS: &str = "\u{e}\u{e}";
const ONE: &str = "\u{f}";
/// The most text that joining may give for one expression. Past it, the value is unknown.
const MAX_JOINED: usize = 64 * 1024;
const SHORT_JOINED: usize = 128;

/// A pattern with its wildcards marked. Classes and braces are widened to plain wildcards.
pub(super) fn mark_wildcards(pattern: &str) -> String {
    let mut marked = String::with_capacity(pattern.len());
    let mut closer = None;
    for next in pattern.chars() {
        match (closer, next) {
            (Some(_), '/') => return hole::ANY.into(),
            (Some(_), _) => closer = closer.filter(|&closer| closer != next),
            (_, '*') => marked.push_str(STAR),
            (_, '?') => marked.push_str(ONE),
            (_, '[' | '{') => {
                closer = Some(if next == '[' { ']' } else { '}' });
                marked.push_str(if marked.ends_with(STAR) { "" } else { STAR });
            }
            _ => marked.push(next),
        }
    }
    marked
}

fn has_wildcards(text: &str) -> bool {
    text.contains(STAR) || text.contains(ONE)
}

impl<'a> Machine<'_, 'a> {
    /// Each text that `value` may have. There is at least one.
    pub fn texts(&mut self, value: Value<'a>) -> Vec<&'a str> {
        let mut texts = Vec::new();
        for &choice in value.choices() {
            let only = match choice {
                Value::List(list) if self.lists[list].len() == 1 => self.lists[list][0].value,
                _ => choice,
            };
            texts.extend(only.choices().iter().map(|&choice| match choice {
                Value::Text(text) | Value::Number(text) | Value::Path(text)
                    if self.spend_on(text) =>
                {
                    text
                }
                _ => hole::ANY,
            }));
        }
        texts
    }

    pub fn map_texts(
        &mut self,
        value: Value<'a>,
        mut change: impl FnMut(&mut Self, &'a str) -> &'a str,
    ) -> Value<'a> {
        let texts = self.texts(value);
        let changed: Vec<_> =
            texts.into_iter().map(|text| Value::Text(change(self, text))).collect();
        self.either(changed)
    }

    /// Each way to pick one text for each part. A part that would make too many is unknown.
    pub fn combinations(&mut self, parts: &[Value<'a>]) -> Vec<Vec<&'a str>> {
        let mut rows = vec![Vec::with_capacity(parts.len())];
        for &part in parts {
            let mut texts = self.texts(part);
            if texts.len() * rows.len() > MAX_CHOICES {
                texts = vec![hole::ANY];
            }
            if !self.spend(rows.len() * texts.len()) {
                return vec![vec![hole::ANY; parts.len()]];
            }
            if let [only] = texts[..] {
                rows.iter_mut().for_each(|row| row.push(only));
            } else {
                let longer = |row: &Vec<&'a str>| {
                    texts.iter().map(|&text| [row, &[text][..]].concat()).collect::<Vec<_>>()
                };
                rows = rows.iter().flat_map(longer).collect();
                self.spend(rows.len() * rows[0].len());
            }
        }
        rows
    }

    pub fn combine(
        &mut self,
        parts: &[Value<'a>],
        mut join: impl FnMut(&mut Self, &[&'a str]) -> &'a str,
    ) -> Value<'a> {
        let rows = self.combinations(parts);
        let most = if self.has_room() { MAX_JOINED } else { SHORT_JOINED };
        if rows.iter().flatten().map(|text| text.len()).sum::<usize>() > most {
            return Value::derived(parts.iter().copied());
        }
        let mut joined = Vec::new();
        for row in &rows {
            let text = join(self, row);
            joined.push(if self.spend_on(text) { Value::Text(text) } else { UNKNOWN });
        }
        self.either(joined)
    }

    pub fn concat(&mut self, parts: &[Value<'a>]) -> Value<'a> {
        self.combine(parts, |machine, row| text::concat(row, machine.arena))
    }

    /// `left + right`.
    pub fn add(&mut self, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        match (left, right) {
            (Value::Either(lists @ [Value::List(_), ..]), _) => {
                let sums: Vec<_> = lists.iter().map(|&list| self.add(list, right)).collect();
                self.either(sums)
            }
            (Value::List(_), Value::Either(lists @ [Value::List(_), ..])) => {
                let sums: Vec<_> = lists.iter().map(|&list| self.add(left, list)).collect();
                self.either(sums)
            }
            (Value::Number(_), Value::Number(_)) => Value::Number(hole::NAME),
            (Value::List(list), _)
                if self.lists[list].len() != 1
                    || !matches!(right, Value::Text(_))
                    || self.topic().is_none() =>
            {
                let both = [self.elements(left), self.elements(right)].concat();
                self.list(both)
            }
            (Value::Path(_), _) => {
                let joined = self.join_paths(&[left, right], true);
                self.as_path(joined)
            }
            _ => self.concat(&[left, right]),
        }
    }

    /// Joins paths. With `restarts`, an absolute part drops what came before it.
    pub fn join_paths(&mut self, parts: &[Value<'a>], restarts: bool) -> Value<'a> {
        self.combine(parts, |machine, row| {
            let start = row.iter().rposition(|part| restarts && part.starts_with('/'));
            let mut joined = String::new();
            for part in row[start.unwrap_or(0)..].iter().filter(|part| !part.is_empty()) {
                if joined.is_empty() {
                    joined.push_str(part);
                } else {
                    let slash = if joined.ends_with('/') { "" } else { "/" };
                    joined.extend([slash, part.trim_start_matches('/')]);
                }
            }
            if joined.is_empty() { "." } else { machine.arena.alloc_str(&joined) }
        })
    }

    pub fn as_path(&mut self, value: Value<'a>) -> Value<'a> {
        let paths = self.texts(value).into_iter().map(Value::Path);
        self.either(paths)
    }

    pub fn expand_home(&self, path: &'a str) -> &'a str {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                text::concat(&[self.context.home, rest], self.arena)
            }
            Some(_) => hole::ANY,
            None if path.starts_with("$HOME/") => {
                text::concat(&[self.context.home, &path[5..]], self.arena)
            }
            None => path,
        }
    }

    pub fn parent(&self, path: &'a str) -> &'a str {
        let name = path::file_name(path);
        if name.contains(
            [hole::ANY, hole::NETWORK, hole::DECODED].map(|hole| hole.as_bytes()[0] as char),
        ) || name.ends_with(hole::CHOICE_END)
        {
            return hole::ANY;
        }
        match path.trim_end_matches('/').rsplit_once('/') {
            _ if name == ".." => text::concat(&[path, "/.."], self.arena),
            Some(("", _)) => "/",
            Some((directory, _)) => directory,
            None if path.starts_with('/') => "/",
            None => ".",
        }
    }

    /// Fills in a template whose fields start with `marker`: `%s`, or `{}`, `{0}` and `{name}`.
    pub fn format(
        &mut self,
        template: Value<'a>,
        marker: char,
        arguments: &[Item<'a>],
    ) -> Value<'a> {
        let mut results = Vec::new();
        for mut rest in self.texts(template) {
            let (mut parts, mut position) = (Vec::new(), 0);
            while let Some((before, after)) = rest.split_once(marker) {
                parts.push(Value::Text(before));
                if after.starts_with(marker) {
                    parts.push(Value::Text(&after[..1]));
                    rest = &after[1..];
                    continue;
                }
                let (key, after) =
                    match after.strip_prefix('(').and_then(|named| named.split_once(')')) {
                        Some(named) if marker == '%' => named,
                        _ if marker == '%' => ("", after),
                        _ => (after.split([':', '!', '}']).next().unwrap_or_default(), after),
                    };
                let ends = |next: char| {
                    if marker == '%' { next.is_ascii_alphabetic() } else { next == '}' }
                };
                rest = after.split_once(ends).map_or("", |(_, rest)| rest);
                self.spend(arguments.len() + after.len() / 64);
                let argument = match key.parse::<usize>() {
                    Ok(at) => arguments.get(at),
                    Err(_) if key.is_empty() => arguments.get(position),
                    Err(_) => arguments.iter().find(|item| item.key == key),
                };
                position += 1;
                parts.push(argument.map_or(UNKNOWN, |item| item.value));
                if !self.spend(1) {
                    return UNKNOWN;
                }
            }
            parts.push(Value::Text(rest));
            results.push(self.concat(&parts));
        }
        self.either(results)
    }

    pub fn replace(&mut self, subject: Value<'a>, arguments: &[Item<'a>]) -> Value<'a> {
        let (
            Value::Text(text),
            [Item { value: Value::Text(old), .. }, Item { value: Value::Text(new), .. }],
        ) = (subject, arguments)
        else {
            return Value::derived([subject]);
        };
        // Languages differ on how many they replace, and agree when there is at most one.
        let is_plain = self.spend_on(text)
            && hole::is_known(text)
            && hole::is_known(old)
            && !text.contains(STAR);
        match text.split_once(old).filter(|_| is_plain) {
            None if is_plain => subject,
            Some((before, after)) if !after.contains(old) => {
                self.concat(&[before, new, after].map(Value::Text))
            }
            _ => Value::derived([subject]),
        }
    }

    /// `path` with another name, or with `is_suffix` another ending.
    pub fn sibling(&self, path: &'a str, name: &'a str, is_suffix: bool) -> &'a str {
        let old = path.rsplit('/').next().unwrap_or_default();
        match old.rfind('.').filter(|&dot| dot > 0) {
            _ if !is_suffix && name.starts_with('/') => name,
            _ if !is_suffix => text::concat(&[self.parent(path), "/", name], self.arena),
            dot => text::concat(
                &[&path[..path.len() - dot.map_or(0, |dot| old.len() - dot)], name],
                self.arena,
            ),
        }
    }

    /// `text` as one word for a shell.
    pub fn quoted(&self, text: &str) -> &'a str {
        text::concat(&["'", &text.replace('\'', r"'\''"), "'"], self.arena)
    }

    /// A path as an effect names it, and whether it is a pattern.
    pub fn as_glob(&self, path: &'a str) -> (&'a str, bool) {
        if !has_wildcards(path) {
            return (path, false);
        }
        (self.arena.alloc_str(&path.replace('[', "?").replace(STAR, "*").replace(ONE, "?")), true)
    }

    /// `text` where no pattern can stand, with a hole for each wildcard.
    pub fn without_wildcards(&self, text: &'a str) -> &'a str {
        if !has_wildcards(text) {
            return text;
        }
        self.arena.alloc_str(
            &text.replace(STARS, hole::ANY).replace(STAR, hole::NAME).replace(ONE, hole::NAME),
        )
    }
}
