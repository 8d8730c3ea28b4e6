//! Turns a layer's text into a [`Layer`].
//!
//! A clean file is read in one pass. One with a wrong key or type is read again as
//! a tree, from which each mistake is cut, so that the rest of the file still applies.

use std::collections::BTreeMap;

use guard_core::rules::{Diagnostic, Source};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;
use toml::de::{DeTable, DeValue};

use super::layer::{FORMAT_VERSION, Layer};

/// A file with more than this is not what its author meant, and counts as unreadable.
const MAX_MISTAKES: usize = 100;
/// A rule that loses a key only matches more. An entry of any other list could allow more, so it goes whole.
const LISTS_OF_RULES: [&str; 3] = ["addRules", "rule", "updateRules"];

/// The layer and the mistakes that were left out of it, or why there is none.
pub fn parse(source: Source<'_>) -> Result<(Layer, Vec<Diagnostic>), Diagnostic> {
    // serde would take a list for an object whose keys are left out.
    let is_list = !is_toml(source) && source.text.trim_start().starts_with('[');
    let (layer, mistakes) = match deserialize::<Option<Layer>>(source) {
        _ if is_list => return Err(no_object(source)),
        Ok(layer) => (layer.unwrap_or_default(), Vec::new()),
        Err(first) => {
            let (layer, mistakes) = salvage(source)?;
            // A tree keeps the last of two equal keys, so only the first pass sees that mistake.
            let is_unseen = mistakes.is_empty() || first.message.starts_with("duplicate field");
            (layer, is_unseen.then_some(first).into_iter().chain(mistakes).collect())
        }
    };
    match layer.version {
        Some(version) if version > FORMAT_VERSION => {
            let at = source.text.find("version").unwrap_or(0);
            Err(source.diagnostic(at, format!("format version {version} needs a newer cmdguard")))
        }
        _ => Ok((layer, mistakes)),
    }
}

fn is_toml(source: Source<'_>) -> bool {
    source
        .path
        .rsplit_once('.')
        .is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("toml"))
}

fn no_object(source: Source<'_>) -> Diagnostic {
    source.diagnostic(0, "it does not hold a JSON object".into())
}

fn deserialize<T: DeserializeOwned>(source: Source<'_>) -> Result<T, Diagnostic> {
    if is_toml(source) {
        toml::from_str(source.text).map_err(|error| {
            source.diagnostic(error.span().map_or(0, |span| span.start), error.message().into())
        })
    } else {
        jsonc_parser::parse_to_serde_value(source.text, &ParseOptions::default())
            .map_err(|error| source.diagnostic(error.range().start, error.kind().to_string()))
    }
}

fn salvage(source: Source<'_>) -> Result<(Layer, Vec<Diagnostic>), Diagnostic> {
    let mut value: Value = deserialize(source)?;
    if !value.is_object() {
        return Err(no_object(source));
    }
    let mut offsets = Offsets::of_file(source).unwrap_or_default();
    let mut mistakes = Vec::new();
    loop {
        let error = match serde_path_to_error::deserialize(&value) {
            Ok(layer) => {
                mistakes.sort_by_key(|mistake: &Diagnostic| mistake.line);
                return Ok((layer, mistakes));
            }
            Err(error) => error,
        };
        let path: Vec<_> = error.path().iter().collect();
        let message = reword(&error.inner().to_string(), &path);
        let mistake = source.diagnostic(offsets.find(&path), message);
        if mistakes.len() == MAX_MISTAKES {
            let message =
                format!("more than {MAX_MISTAKES} mistakes, such as: {}", mistake.message);
            return Err(Diagnostic { message, ..mistake });
        }
        if cut(&mut value, &mut offsets, part_to_cut(&path)).is_none() {
            return Err(mistake);
        }
        mistakes.push(mistake);
    }
}

fn key_of(segment: &Segment) -> Option<&str> {
    if let Segment::Map { key } = segment { Some(key) } else { None }
}

fn part_to_cut<'a>(path: &'a [&'a Segment]) -> &'a [&'a Segment] {
    let list = path.first().and_then(|first| key_of(first)).unwrap_or_default();
    let last_key = path.iter().rposition(|segment| key_of(segment).is_some()).unwrap_or(0);
    let length = match path {
        _ if LISTS_OF_RULES.contains(&list) => (last_key + 1).max(2),
        // A list that is written as its only entry.
        [_, Segment::Map { .. }, ..] if list != "notify" => 1,
        _ => 2,
    };
    &path[..length.min(path.len())]
}

fn cut(value: &mut Value, offsets: &mut Offsets, path: &[&Segment]) -> Option<()> {
    match path {
        [Segment::Map { key }] => value.as_object_mut()?.remove(key).map(drop),
        [Segment::Seq { index }] => {
            offsets.entries.get(*index)?;
            offsets.entries.remove(*index);
            value.as_array_mut().map(|entries| drop(entries.remove(*index)))
        }
        [Segment::Map { key }, rest @ ..] => {
            cut(value.get_mut(key)?, offsets.keys.get_mut(key)?, rest)
        }
        [Segment::Seq { index }, rest @ ..] => {
            cut(value.get_mut(index)?, offsets.entries.get_mut(*index)?, rest)
        }
        _ => None,
    }
}

/// serde's message in the words of the file format, with one name in place of a list of all.
fn reword(message: &str, path: &[&Segment]) -> String {
    let key = path.iter().rev().find_map(|segment| key_of(segment)).unwrap_or_default();
    let (found, expected) = message.rsplit_once(", expected ").unwrap_or((message, ""));
    let names = expected.split('`').skip(1).step_by(2);
    if found.starts_with("unknown field ") {
        return format!("unknown key `{key}`{}", suggestion(key, names));
    }
    if let Some(word) = found.strip_prefix("unknown variant ") {
        return format!("`{key}` cannot be {word}{}", suggestion(word.trim_matches('`'), names));
    }
    let expected = match expected {
        "" => return format!("`{key}`: {}", message.replacen("field", "key", 1)),
        "f64" => "a number",
        "u8" | "u32" => "a small whole number",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        other if other.starts_with("struct ") => "an object",
        other => other,
    };
    let found = match found.split_once(": ").map_or(found, |(_, found)| found) {
        "sequence" => "a list",
        "map" => "an object",
        other => other,
    };
    format!("`{key}` has the wrong type: expected {expected}, found {found}")
}

/// The end of a message about `word`, with the nearest of `names`.
pub fn suggestion<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> String {
    let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness = |name: &&str| (strsim::jaro_winkler(&word, &name.to_lowercase()) * 1e6) as u32;
    let nearest = names.max_by_key(likeness);
    nearest.map(|name| format!("; the nearest valid name is `{name}`")).unwrap_or_default()
}

/// Where a value and its parts start in the text.
#[derive(Default)]
struct Offsets {
    start: usize,
    keys: BTreeMap<String, Offsets>,
    entries: Vec<Offsets>,
}

impl Offsets {
    fn of_file(source: Source<'_>) -> Option<Self> {
        if is_toml(source) {
            let table = DeTable::parse(source.text).ok()?.into_inner();
            return Some(Self::of_toml(0, &DeValue::Table(table)));
        }
        let (collect, options) = (CollectOptions::default(), ParseOptions::default());
        let tree = jsonc_parser::parse_to_ast(source.text, &collect, &options).ok()?;
        Some(Self::of_json(0, &tree.value?))
    }

    fn of_json(start: usize, value: &ast::Value<'_>) -> Self {
        let keys = value.as_object().into_iter().flat_map(|object| &object.properties);
        let entries = value.as_array().into_iter().flat_map(|array| &array.elements);
        Self {
            start,
            keys: keys
                .map(|key| (key.name.as_str().into(), Self::of_json(key.start(), &key.value)))
                .collect(),
            entries: entries.map(|entry| Self::of_json(entry.start(), entry)).collect(),
        }
    }

    fn of_toml(start: usize, value: &DeValue<'_>) -> Self {
        let keys = value.as_table().into_iter().flatten().map(|(key, value)| {
            (key.get_ref().to_string(), Self::of_toml(key.span().start, value.get_ref()))
        });
        let entries = value.as_array().into_iter().flatten();
        Self {
            start,
            keys: keys.collect(),
            entries: entries
                .map(|entry| Self::of_toml(entry.span().start, entry.get_ref()))
                .collect(),
        }
    }

    fn find(&self, path: &[&Segment]) -> usize {
        let part = match path.first() {
            Some(Segment::Map { key }) => self.keys.get(key),
            Some(Segment::Seq { index }) => self.entries.get(*index),
            _ => None,
        };
        part.map_or(self.start, |part| part.find(&path[1..]))
    }
}
