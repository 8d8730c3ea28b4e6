//! Reads a justfile into variables, settings and recipes.

use foldhash::HashMap;

use super::Source;
use crate::eval::Evaluator;
use crate::eval::variables::is_name_character;
use crate::path;

const MAX_IMPORTS: usize = 16;

#[derive(Default)]
pub(super) struct Justfile<'a> {
    /// The tokens of each variable's expression.
    pub variables: HashMap<&'a str, &'a [&'a str]>,
    pub exported: Vec<&'a str>,
    pub settings: HashMap<&'a str, &'a [&'a str]>,
    pub recipes: HashMap<&'a str, Recipe<'a>>,
    /// The tokens after `alias NAME :=`, and after `mod NAME`.
    pub aliases: HashMap<&'a str, &'a [&'a str]>,
    pub modules: HashMap<&'a str, &'a [&'a str]>,
    pub default: Option<&'a str>,
    imports: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Recipe<'a> {
    pub source: Source<'a>,
    pub attributes: &'a [&'a str],
    pub parameters: &'a [&'a str],
    pub dependencies: &'a [&'a str],
    pub body: &'a str,
}

impl<'a> Justfile<'a> {
    pub fn read(&mut self, evaluator: &mut Evaluator<'a>, file: &'a str) {
        let Some((source, mut text)) = evaluator.read_recipes(file) else { return };
        let mut attributes = Vec::new();
        while !text.is_empty() {
            match evaluator.keep(tokens(&mut text)) {
                [] => {}
                ["[", listed @ ..] => attributes.extend(listed),
                ["alias", name, ":=", target @ ..] => _ = self.aliases.insert(name, target),
                ["export", name, ":=", value @ ..] => {
                    self.exported.push(name);
                    self.variables.insert(name, value);
                }
                [name, ":=", value @ ..] => _ = self.variables.insert(name, value),
                header if header.contains(&":") => {
                    let attributes = evaluator.keep(attributes.drain(..));
                    self.add_recipe(source, attributes, header, body(&mut text));
                }
                ["set", _, ":=", "false"] => {}
                ["set", name, value @ ..] => _ = self.settings.insert(name, value),
                ["mod", "?", name, place @ ..] | ["mod", name, place @ ..] => {
                    self.modules.insert(name, place);
                }
                ["import", .., name] if self.imports < MAX_IMPORTS => {
                    self.imports += 1;
                    let folder = path::parent(source.path).unwrap_or("/");
                    let name = unquoted(name).unwrap_or_default();
                    let default = self.default;
                    self.read(evaluator, path::join(folder, name, evaluator.arena));
                    self.default = default;
                }
                _ => {}
            }
        }
    }

    fn add_recipe(
        &mut self,
        source: Source<'a>,
        attributes: &'a [&'a str],
        header: &'a [&'a str],
        body: &'a str,
    ) {
        let header = header.strip_prefix(&["@"]).unwrap_or(header);
        let mut sides = header.splitn(2, |token| *token == ":");
        let (Some([name, parameters @ ..]), Some(dependencies)) = (sides.next(), sides.next())
        else {
            return;
        };
        let is_for = |system| attributes.contains(&system);
        let is_for_us = is_for(std::env::consts::OS) || cfg!(unix) && is_for("unix");
        if !is_for_us && ["windows", "linux", "macos", "unix"].into_iter().any(is_for) {
            return;
        }
        if self.default.is_none() || is_for("default") {
            self.default = Some(name);
        }
        self.recipes.insert(name, Recipe { source, attributes, parameters, dependencies, body });
    }
}

/// Cuts off the tokens of one statement, which goes on past a line end inside brackets.
pub(super) fn tokens<'t>(text: &mut &'t str) -> Vec<&'t str> {
    let (mut tokens, mut depth) = (Vec::new(), 0usize);
    while let Some(first) = text.chars().next() {
        let length = match first {
            '#' => text.find('\n').unwrap_or(text.len()),
            '"' | '\'' | '`' => quoted_length(text),
            '\\' => text.find('\n').map_or(text.len(), |end| end + 1),
            _ if text.starts_with(":=") || text.starts_with("&&") || text.starts_with("::") => 2,
            _ if is_name_character(first) => {
                text.find(|next| !is_name_character(next) && next != '-').unwrap_or(text.len())
            }
            _ => first.len_utf8(),
        };
        let token;
        (token, *text) = text.split_at(length);
        match first {
            '\n' if depth == 0 => break,
            '#' | '\\' | ' ' | '\t' | '\r' | '\n' => continue,
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        tokens.push(token);
    }
    tokens
}

fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let quote = &bytes[..if bytes.starts_with(&[bytes[0]; 3]) { 3 } else { 1 }];
    let mut at = quote.len();
    while at < bytes.len() && !bytes[at..].starts_with(quote) {
        at += 1 + usize::from(quote[0] == b'"' && bytes[at] == b'\\');
    }
    (at + quote.len()).min(bytes.len())
}

/// The text of a string or a backtick.
pub(super) fn unquoted(token: &str) -> Option<&str> {
    let quote = token.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
    Some(token.trim_matches(quote))
}

/// Cuts off the indented lines.
fn body<'t>(text: &mut &'t str) -> &'t str {
    let lines = text.split_inclusive('\n');
    let indented = lines.take_while(|line| line.starts_with([' ', '\t', '\r', '\n']));
    let body;
    (body, *text) = text.split_at(indented.map(str::len).sum());
    body
}
