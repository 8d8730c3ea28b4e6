//! Rules as written, and where a mistake in them stands.
//!
//! These types are the file format: their keys, defaults and comments become the
//! JSON Schema. Whether the values make sense is for the compiler to say.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::keywords::{
    Clause, Decision, EffectKind, Escapes, Grammar, Habit, Hidden, LossKind, Mark, Operation,
    Output, Place, Position, Role, Severity, Signal, Span, Style,
};

/// A mistake in a rule file.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct Diagnostic {
    pub file: String,
    pub line: usize,
    pub message: String,
}

/// The name and text of a file.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub path: &'a str,
    pub text: &'a str,
}

/// A file that has been read, ready to compile.
#[derive(Clone, Debug)]
pub struct Unit<'a> {
    pub source: Source<'a>,
    pub file: RuleFile,
}

impl<'a> Source<'a> {
    /// Reads the text as JSON if the name ends in `.json`, else as TOML.
    pub fn parse(self) -> Result<Unit<'a>, Diagnostic> {
        let text = self.text.trim_start_matches('\u{feff}');
        let source = Self { text, ..self };
        let file = if self.path.ends_with(".json") {
            serde_json::from_str(text).map_err(|error| {
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                Diagnostic { file: self.path.into(), line: error.line(), message: cause.into() }
            })
        } else {
            toml::from_str(text).map_err(|error| {
                source.diagnostic(error.span().map_or(0, |span| span.start), error.message().into())
            })
        };
        Ok(Unit { source, file: file? })
    }

    /// A diagnostic for the line that holds byte `offset`.
    pub fn diagnostic(self, offset: usize, message: String) -> Diagnostic {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Diagnostic { file: self.path.into(), line, message }
    }
}

/// A list that may also be written as its only entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Many<T>(pub Vec<T>);

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Many<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

// By hand, since an untagged enum would replace the entry's own error with "no variant matched".
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrList<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrList<T> {
            type Value = Vec<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("one entry or a list")
            }

            fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Vec<T>, E> {
                Ok(vec![T::deserialize(StrDeserializer::new(text))?])
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<T>, A::Error> {
                Ok(vec![T::deserialize(MapAccessDeserializer::new(map))?])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list))
            }
        }

        deserializer.deserialize_any(OneOrList(PhantomData)).map(Self)
    }
}

#[cfg(feature = "schema")]
impl<T: schemars::JsonSchema> schemars::JsonSchema for Many<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("Many{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()] })
    }
}

macro_rules! written {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        $item
    )+};
}

written! {
    pub struct RuleFile {
        /// The name of the pack that this file's rules belong to.
        pub pack: String,
        /// The pack is off until a profile or the `packs` setting names it.
        pub optional: bool,
        pub rule: Vec<RuleSpec>,
        pub program: Vec<ProgramSpec>,
        pub profile: Vec<ProfileSpec>,
        pub language: Vec<LanguageSpec>,
        pub paths: Option<PathsSpec>,
    }

    pub struct RuleSpec {
        /// A stable name, unique among all rules.
        pub id: String,
        /// A short title.
        pub label: Option<String>,
        pub severity: Option<Severity>,
        /// What to do when the rule matches. The default is `ask`.
        pub action: Option<Decision>,
        /// What would be lost.
        pub explanation: String,
        /// A safer next step.
        pub instead: String,
        /// One matcher, or several of which any may hold.
        #[serde(rename = "match")]
        pub matchers: Many<MatchSpec>,
        /// A JavaScript regex over one simple command.
        pub pattern: Option<String>,
        /// JavaScript regexes over the same text; any of them clears the command.
        pub except: Many<String>,
        /// Stop only if the command's effects would lose something.
        pub weigh: bool,
        /// Stop only when this many commands of one call match.
        pub at_least: u8,
        /// What a session counts the command as.
        pub marks: Option<Mark>,
        /// No layer can loosen the rule.
        pub locked: bool,
        /// Commands that the rule must match.
        pub catches: Vec<String>,
        /// Commands that the rule must not match.
        pub ignores: Vec<String>,
    }

    /// Every key that is given must hold.
    pub struct MatchSpec {
        /// A program and patterns for its leading operands, such as `aws * delete-*`.
        pub program: Many<String>,
        /// Options that must all be given, by their names in the program's table.
        pub options: Many<String>,
        pub any_option: Many<String>,
        /// Options of which none may be given.
        pub unless: Many<String>,
        pub operand: Many<String>,
        pub unless_operand: Many<String>,
        pub no_operands: Option<bool>,
        /// An argument as typed, before expansion.
        pub written: Many<String>,
        /// `xargs` or `parallel` supplies the operands.
        pub fed: Option<bool>,
        /// The command runs on another machine or in a container.
        pub remote: Option<bool>,
        pub below: Option<BelowSpec>,
        pub language: Option<String>,
        pub statement: Many<String>,
        pub unless_statement: Many<String>,
        pub effect: Many<EffectKind>,
        /// The effect's absolute path, with `~` for the home directory.
        pub path: Many<String>,
        pub unless_path: Many<String>,
        pub place: Many<Place>,
        pub exists: Option<bool>,
        /// The name of some file below the effect's folder.
        pub holds: Many<String>,
        /// The effect comes from a redirect.
        pub redirect: Option<bool>,
        pub loss: Many<LossKind>,
        pub signal: Many<Signal>,
        /// A JavaScript regex over the program's name.
        pub command: Many<String>,
        /// JavaScript regexes that must each match a flag, raw or unbundled.
        pub flags_all_of: Many<String>,
        pub flags_any_of: Many<String>,
        /// JavaScript regexes of which one must match an argument.
        pub arg_any_of: Many<String>,
    }

    /// The nearest file of this name above the path or the working directory.
    pub struct BelowSpec {
        pub file: String,
        pub has: Many<String>,
        pub lacks: Many<String>,
    }

    pub struct ProgramSpec {
        pub name: String,
        pub aliases: Many<String>,
        pub means: String,
        pub style: Option<Style>,
        pub abbreviations: Option<bool>,
        pub options_end_after: Option<u8>,
        pub options: BTreeMap<String, String>,
        pub values: String,
        pub runs: Many<PayloadSpec>,
        pub effects: Many<EffectSpec>,
        pub hides: Many<HidingSpec>,
        pub output: Option<Output>,
        pub grammar: Option<Grammar>,
    }

    /// What a program reads and does not print, when its options and first operand fit.
    pub struct HidingSpec {
        pub what: Option<Hidden>,
        pub operand: Many<String>,
        pub when: Many<String>,
        pub unless: Many<String>,
    }

    pub struct PayloadSpec {
        pub command: Option<String>,
        pub code: Option<String>,
        pub file: Option<String>,
        pub language: String,
        pub remote: bool,
        pub directory: String,
        pub when: Many<String>,
        pub unless: Many<String>,
    }

    pub struct EffectSpec {
        pub kind: Option<EffectKind>,
        pub paths: String,
        pub recursive: Option<RecursiveSpec>,
        pub strip: String,
        pub hosts: bool,
        pub globs: bool,
 /// It fails on anything but a folder.
 pub folders: bool,
 /// It fails where the folder above is missing.
 pub needs_parent: bool,
        pub when: Many<String>,
        pub unless: Many<String>,
    }

    pub struct ProfileSpec {
        pub name: String,
        pub description: String,
        pub ask: Many<String>,
        pub deny: Many<String>,
        pub packs: Many<String>,
        pub never_ask: bool,
        pub tracks: bool,
    }

    pub struct PathsSpec {
        pub system: Many<String>,
        pub scratch: Many<String>,
        pub devices: Many<String>,
        pub programs: Many<String>,
        pub generated_scripts: Many<String>,
        pub caches: Many<String>,
        pub rebuildable: Many<String>,
        pub ignored_output: Many<String>,
        pub precious: Many<String>,
        pub archives: Many<String>,
        pub setup_verbs: Many<String>,
        pub throwaway_databases: Many<String>,
        pub cache_markers: Many<String>,
    }

    /// Lists of words are separated by spaces.
    pub struct LanguageSpec {
        pub name: String,
        /// The endings of its files, without the dot.
        pub extensions: Many<String>,
        pub habits: Many<Habit>,
        /// The characters that start a variable.
        pub sigils: String,
        /// The variable that a loop or a function sets when it names none.
        pub topic: String,
        /// The options of a call that give a program its directory.
        pub directory_options: String,
        /// The options of a call that have a shell run the program.
        pub shell_options: String,
        /// The options of a call that give a program its standard input.
        pub input_options: String,
        /// The readings to try, where implementations disagree.
        pub dialects: Many<String>,
        pub words: BTreeMap<Role, String>,
        pub clauses: BTreeMap<Clause, Many<String>>,
        pub spans: Vec<SpanSpec>,
        pub calls: Vec<CallSpec>,
    }

    /// A form of string, comment or client command.
    pub struct SpanSpec {
        /// The default is `text`.
        pub is: Option<Span>,
        pub open: Many<String>,
        /// What may stand before each opener.
        pub prefixes: Many<String>,
        /// The default is the opener. If it is empty, the character after the opener is the delimiter.
        pub close: Option<String>,
        pub escapes: Option<Escapes>,
        /// What starts code or a variable inside it.
        pub interpolates: String,
        pub at: Option<Position>,
        pub one_line: bool,
        pub nests: bool,
        /// The dialects that have it. The default is all.
        pub dialects: Many<String>,
    }

    pub struct CallSpec {
        /// Dotted names, with `|` between alternatives of one part.
        pub name: String,
        pub does: Option<Operation>,
        pub effect: Option<EffectKind>,
        /// The main argument: `self`, a position or `N..`, and its keywords. The default is `0`.
        pub of: Option<String>,
        /// The second argument.
        pub with: String,
        pub recursive: Option<RecursiveSpec>,
        pub text: String,
        /// It needs no call.
        pub property: bool,
        /// It gives a path object.
        pub path: bool,
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "`recursive` must be true, false or the name of an option")]
pub enum RecursiveSpec {
    Always(bool),
    With(String),
}
