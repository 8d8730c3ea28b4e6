//! The first files that a user gets: from `cmdguard init`, and from pi's first start.

use std::io;

use guard_core::text::printable;

use super::find::{self, Locations, Origin};
use super::no_home;
use super::write::write_new;
use crate::Guard;

/// What `guard.json` holds until the user edits it.
pub const STARTER: &str =
    "{\n  \"defaultMode\": \"confirm\",\n  \"headless\": \"deny\",\n  \"rules\": []\n}\n";
const SCHEMA_FILE: &str = "rules.schema.json";

/// Writes `guard.json` into the agent directory if the user has no layer of their own.
pub fn write_starter_if_missing() -> io::Result<Option<String>> {
    let locations = Locations::of_process("/");
    let files = locations.survey().files;
    let has_layer = files.iter().any(|file| matches!(file.origin, Origin::User | Origin::Explicit));
    let Some(agent) = locations.agent.filter(|_| !has_layer) else { return Ok(None) };
    let path = agent.join(find::GUARD_FILE);
    Ok(write_new(&path, STARTER)?.then(|| printable(&format!("Wrote {}.", path.display()))))
}

/// Writes a starter layer for the project or the user, with its schema beside it.
pub fn init(guard: &Guard, for_user: bool) -> io::Result<String> {
    let folder = if for_user {
        guard.layers.locations.config.clone().ok_or_else(no_home)?
    } else {
        guard.layers.survey.root.join(find::PROJECT_FOLDER)
    };
    let starter = format!(
        "{{\n  \"$schema\": \"./{SCHEMA_FILE}\",\n  \"profiles\": [],\n  \"addRules\": [],\n  \
         \"exceptions\": [],\n  \"allowPaths\": [],\n  \"protectPaths\": []\n}}\n"
    );
    let [toml, json] = find::OWN_FILES.map(|name| folder.join(name));
    let existing =
        if toml.exists() { Some(&toml) } else { (!write_new(&json, &starter)?).then_some(&json) };
    write_new(&folder.join(SCHEMA_FILE), include_str!("../../rules.schema.json"))?;
    Ok(printable(&match existing {
        Some(path) => format!("{} already exists, and is unchanged.", path.display()),
        None => format!("Wrote {}.", json.display()),
    }))
}
