//! A JSON object whose values stay in the input until they are asked for.
//!
//! Hosts add fields all the time and spell the same field in several ways, so a
//! value is looked up by a list of names, and the rest may hold anything.

use std::borrow::Cow;
use std::fmt;

use bumpalo::Bump;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Unreadable;

/// About how much of a long string is decoded at a time.
const PIECE_BYTES: usize = 8 * 1024;

/// A string that is copied only if it has escapes.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, &'a str)>);

/// Several spellings of one field.
pub type Keys = &'static [&'static str];

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> Result<Self, Unreadable> {
        // serde's own message may quote the input.
        serde_json::from_str(json).map_err(|error| Unreadable::NotAnObject(error.column()))
    }

    /// The object without the field `key`, and that field, if it is an object too. Both are read in one pass.
    pub fn parse_nested(
        json: &'a str,
        key: &'static str,
    ) -> Result<(Self, Option<Self>), Unreadable> {
        let mut reader = serde_json::Deserializer::from_str(json);
        match reader.deserialize_map(Fields { nested: Some(key) }) {
            Ok(both) if reader.end().is_ok() => Ok(both),
            _ => Ok((Self::parse(json)?, None)),
        }
    }

    /// An object with one field, whose value is the JSON text `json`.
    pub fn of(key: &'static str, json: &'a str) -> Self {
        Self(vec![(key.into(), json)])
    }

    pub fn without(&self, key: &str) -> Self {
        Self(self.0.iter().filter(|(name, _)| name != key).cloned().collect())
    }

    /// The first of `keys` that is not null. Of a repeated key the last counts, as in JavaScript.
    pub fn get(&self, keys: Keys) -> Option<(&'static str, &'a str)> {
        keys.iter().find_map(|&key| {
            let (_, value) = self.0.iter().rfind(|(name, _)| name == key)?;
            (*value != "null").then_some((key, *value))
        })
    }

    pub fn text(&self, keys: Keys) -> Result<Option<Cow<'a, str>>, Unreadable> {
        self.get(keys).map(|(key, json)| text(key, json)).transpose()
    }

    /// Like [`text`](Self::text), for a field that some hosts leave empty when it has no value.
    pub fn filled(&self, keys: Keys) -> Result<Option<Cow<'a, str>>, Unreadable> {
        Ok(self.texts(keys)?.into_iter().next())
    }

    /// Like [`text`](Self::text), for a field that may be megabytes long: it is decoded straight into `arena`.
    pub fn kept(&self, keys: Keys, arena: &'a Bump) -> Result<Option<&'a str>, Unreadable> {
        self.get(keys).map(|(key, json)| kept(key, json, arena)).transpose()
    }

    /// Every string that is not empty under any of `keys`, each of which holds one or a list.
    pub fn texts(&self, keys: Keys) -> Result<Vec<Cow<'a, str>>, Unreadable> {
        let mut texts = Vec::new();
        for (key, json) in keys.chunks(1).filter_map(|key| self.get(key)) {
            if json.starts_with('[') {
                texts.extend(decode::<Vec<Text>>(key, json)?.into_iter().map(|text| text.0));
            } else {
                texts.push(text(key, json)?);
            }
        }
        texts.retain(|text| !text.is_empty());
        Ok(texts)
    }

    pub fn objects(&self, keys: Keys) -> Result<Option<Vec<Self>>, Unreadable> {
        self.get(keys).map(|(key, json)| decode(key, json)).transpose()
    }
}

fn text<'a>(key: &'static str, json: &'a str) -> Result<Cow<'a, str>, Unreadable> {
    decode(key, json).map(|Text(text)| text)
}

pub fn kept<'a>(key: &'static str, json: &'a str, arena: &'a Bump) -> Result<&'a str, Unreadable> {
    let inside = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let mut rest = inside.ok_or(Unreadable::BadField(key))?;
    if !rest.contains('\\') {
        return Ok(rest);
    }
    // serde decodes into a buffer of its own. Given the whole, it would fill as many new pages again.
    let mut whole = bumpalo::collections::String::with_capacity_in(rest.len(), arena);
    #[cfg(target_os = "linux")]
    fault_in(whole.as_ptr(), rest.len());
    while !rest.is_empty() {
        // No escape holds a space.
        let end = rest.bytes().skip(PIECE_BYTES).position(|byte| byte == b' ');
        let piece;
        (piece, rest) = rest.split_at(end.map_or(rest.len(), |end| PIECE_BYTES + end));
        whole.push_str(&text(key, &["\"", piece, "\""].concat())?);
    }
    Ok(whole.into_bump_str())
}

/// Has the kernel supply the pages of a new buffer in one call, which takes half as long as a fault for each.
#[cfg(target_os = "linux")]
fn fault_in(start: *const u8, length: usize) {
    const LARGEST_PAGE: usize = 64 * 1024;
    let skipped = start.align_offset(LARGEST_PAGE);
    if length > skipped + LARGEST_PAGE {
        let first_page = start.wrapping_add(skipped).cast_mut().cast();
        // SAFETY: this advice changes no byte, and a kernel that does not know it refuses it.
        unsafe { libc::madvise(first_page, length - skipped, libc::MADV_POPULATE_WRITE) };
    }
}

fn decode<'a, T: Deserialize<'a>>(key: &'static str, json: &'a str) -> Result<T, Unreadable> {
    serde_json::from_str(json).map_err(|_| Unreadable::BadField(key))
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields { nested: None }).map(|(object, _)| object)
    }
}

struct Fields {
    nested: Option<&'static str>,
}

impl<'de> Visitor<'de> for Fields {
    type Value = (Object<'de>, Option<Object<'de>>);

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let (mut fields, mut nested) = (Vec::with_capacity(16), None);
        while let Some(Text(key)) = map.next_key()? {
            if self.nested == Some(&*key) {
                nested = Some(map.next_value()?);
            } else {
                fields.push((key, map.next_value::<&RawValue>()?.get()));
            }
        }
        Ok((Object(fields), nested))
    }
}
