//! A layer as written. These types are the file format, and their comments become the JSON Schema.

use std::fmt;

use guard_core::rules::keywords::{Decision, Fit, Headless, Mode, Severity, Subagents};
use guard_core::rules::source::{Many, MatchSpec, RuleSpec};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The version of the layer format, and of the trust store's.
pub const FORMAT_VERSION: u32 = 1;

macro_rules! written {
    ($($item:item)+) => {$(
        #[derive(Debug, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
        $item
    )+};
}

written! {
    /// A cmdguard configuration file.
    #[derive(Default)]
    #[serde(default)]
    #[cfg_attr(test, schemars(title = "cmdguard configuration"))]
    pub struct Layer {
        /// Where editors find this schema.
        #[serde(rename = "$schema")]
        pub _schema: Option<String>,
        /// The version of this format, which is 1.
        pub version: Option<u32>,
        /// `false` turns off every rule that is not locked.
        pub enabled: Option<bool>,
        /// Profiles to turn on: `confirm`, `workflow` or `lockdown`.
        pub profiles: Many<String>,
        /// Optional packs to turn on.
        pub packs: Many<String>,
        /// Rules of your own. One without an id is named `custom-23`, `custom-24` and so on.
        #[serde(alias = "rule")]
        pub add_rules: Vec<RuleSpec>,
        /// The ids of rules to turn off.
        pub remove_rules: Many<String>,
        /// Changes to rules, by id.
        pub update_rules: Vec<RuleUpdate>,
        /// Command shapes for which one rule is off.
        pub exceptions: Vec<CommandException>,
        /// Paths at and below which one rule, or every rule that does not always deny, is off.
        pub allow_paths: Many<AllowedPath>,
        /// Paths at and below which every change is stopped.
        pub protect_paths: Many<String>,
        /// What to do with a dangerous command that no entry of `rules` matches.
        pub default_mode: Option<Mode>,
        /// Commands to confirm or deny by their text. The first match wins.
        pub rules: Vec<CommandEntry>,
        /// What becomes of an ask when there is nobody to ask.
        pub headless: Option<Headless>,
        /// Whether the guard works inside a subagent's process.
        pub subagents: Option<Subagents>,
        /// How long a dialog waits before it blocks the command: 10000 to 3600000.
        pub dialog_timeout_ms: Option<f64>,
        /// A longer command asks: 200 to 100000.
        pub max_command_length: Option<f64>,
        pub notify: NotifySpec,
        /// `true` lets the log hold the text of a command's arguments.
        pub audit: Option<bool>,
        /// `true` lets `git add`, `commit` and plain `push` through in this project.
        pub disable_git_guards: Option<bool>,
    }

    pub struct RuleUpdate {
        pub id: String,
        pub action: Option<Decision>,
        /// `false` stops the command whatever it would lose.
        pub weigh: Option<bool>,
        pub severity: Option<Severity>,
        pub label: Option<String>,
        pub explanation: Option<String>,
        pub instead: Option<String>,
        /// A JavaScript regex to match in place of what the rule matches now.
        pub pattern: Option<String>,
        /// Matchers to use in place of what the rule matches now.
        #[serde(rename = "match")]
        pub matchers: Option<Many<MatchSpec>>,
        /// JavaScript regexes over one simple command; any of them clears it.
        pub except: Option<Many<String>>,
    }

    pub struct CommandException {
        /// The ids of the rules.
        pub rule: Many<String>,
        /// The words of one simple command. A word with `*` stands for one or more words that fit it.
        pub command: String,
    }

    pub struct PathException {
        /// The ids of the rules.
        pub rule: Many<String>,
        pub path: String,
    }

    pub struct CommandEntry {
        pub command: String,
        /// `deny` applies to a command that is already found dangerous, `confirm` to any.
        pub mode: Mode,
        /// The default is `wildcard` if the command holds a `*`, and `exact` if not.
        #[serde(rename = "match")]
        pub fit: Option<Fit>,
    }

    /// The notification that comes before a dialog.
    #[derive(Default)]
    pub struct NotifySpec {
        pub enabled: Option<bool>,
        /// `true` puts the command's text into the notification.
        pub include_command: Option<bool>,
        /// The least time between two notifications: 0 to 60000.
        pub min_interval_ms: Option<f64>,
        /// From 1 to 60.
        pub max_per_minute: Option<f64>,
        /// Whether to ring the terminal's bell.
        pub bell: Option<bool>,
    }
}

#[derive(Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(untagged))]
pub enum AllowedPath {
    ForEveryRule(String),
    ForSomeRules(PathException),
}

// By hand, since an untagged enum would not say which key of an entry is wrong.
impl<'de> Deserialize<'de> for AllowedPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct PathOrEntry;

        impl<'de> Visitor<'de> for PathOrEntry {
            type Value = AllowedPath;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a path, or an object with `rule` and `path`")
            }

            fn visit_str<E>(self, path: &str) -> Result<AllowedPath, E> {
                Ok(AllowedPath::ForEveryRule(path.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<AllowedPath, A::Error> {
                Deserialize::deserialize(MapAccessDeserializer::new(map))
                    .map(AllowedPath::ForSomeRules)
            }
        }

        deserializer.deserialize_any(PathOrEntry)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_is_current() {
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        let mut schema = generator.into_root_schema_for::<super::Layer>().to_value();
        // schemars leaves aliases out.
        schema["properties"]["rule"] = schema["properties"]["addRules"].clone();
        let generated = format!("{schema:#}\n");
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/rules.schema.json");
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(path, &generated).unwrap();
        }
        let stored = std::fs::read_to_string(path).unwrap();
        assert!(
            serde_json::from_str(&stored).is_ok_and(|stored: serde_json::Value| stored == schema),
            "rules.schema.json is stale; run `UPDATE_GENERATED=1 cargo test`"
        );
    }
}
