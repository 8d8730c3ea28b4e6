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
    struct Keeper<'a>(&'a Bump);

    impl<'a> Visitor<'a> for Keeper<'a> {
        type Value = &'a str;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_borrowed_str<E>(self, text: &'a str) -> Result<&'a str, E> {
            Ok(text)
        }

        fn visit_str<E>(self, text: &str) -> Result<&'a str, E> {
            Ok(self.0.alloc_str(text))
        }
    }

    serde_json::Deserializer::from_str(json)
        .deserialize_str(Keeper(arena))
        .map_err(|_| Unreadable::BadField(key))
}

fn decode<'a, T: Deserialize<'a>>(key: &'static str, json: &'a str) -> Result<T, Unreadable> {
    serde_json::from_str(json).map_err(|_| Unreadable::BadField(key))
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::with_capacity(16)))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((Text(key), value)) = map.next_entry::<_, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}
