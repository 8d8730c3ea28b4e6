//! The changes that the user makes from a chat or with `cmdguard init`.
//!
//! Rule edits go to the managed layer, so a file that the user wrote is never rewritten.

use std::path::Path;
use std::{fs, io};

use guard_core::Decision;
use guard_core::policy::CONFIRM_PACK;
use guard_core::rules::JsRegex;
use guard_core::text::{excerpt, printable};
use jsonc_parser::cst::CstObject;
use serde_json::json;

use super::find::{self, Locations, Origin};
use super::layer::FORMAT_VERSION;
use super::merge::{GIT_GUARD_RULE, resolve_alias};
use super::parse::suggestion;
use super::trust::{self, Grant, Store, Trust};
use super::write::{BYTE_ORDER_MARK, lock_beside, naming, write_new};
use super::{edit_json, edit_json_text, json_input, no_home, set_json_key, write_atomically};
use crate::{Guard, RULES};

/// What `guard.json` holds until the user edits it.
pub const STARTER: &str =
    "{\n  \"defaultMode\": \"confirm\",\n  \"headless\": \"deny\",\n  \"rules\": []\n}\n";
const SCHEMA_FILE: &str = "rules.schema.json";

/// A change to the managed layer.
#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    Add {
        id: &'a str,
        pattern: &'a str,
    },
    Remove {
        id: &'a str,
    },
    Update {
        id: &'a str,
        pattern: &'a str,
    },
    Enable(bool),
    /// Drops every managed edit.
    Reset,
}

fn refusal(message: String) -> io::Error {
    io::Error::other(excerpt(&message, 500))
}

pub fn edit(guard: &Guard, edit: Edit<'_>) -> io::Result<String> {
    check(guard, edit)?;
    let path = guard.layers.locations.managed().ok_or_else(no_home)?;
    let _lock = lock_beside(&path)?;
    let change = |change: &dyn Fn(&CstObject)| {
        edit_json(&path, |root| {
            set_json_key(root, "version", FORMAT_VERSION.into());
            change(root);
            Ok(())
        })
    };
    let message = match edit {
        Edit::Add { id, pattern } => {
            change(&|root| {
                drop_entries(root, "removeRules", id);
                drop_entries(root, "addRules", id);
                add_rule(root, id, pattern);
            })?;
            format!("Added rule `{id}`.")
        }
        Edit::Remove { id } => {
            change(&|root| {
                drop_entries(root, "updateRules", id);
                if !drop_entries(root, "addRules", id) {
                    drop_entries(root, "removeRules", id);
                    append(root, "removeRules", id.into());
                }
            })?;
            format!("Removed rule `{id}`.")
        }
        Edit::Update { id, pattern } => {
            change(&|root| {
                drop_entries(root, "removeRules", id);
                drop_entries(root, "updateRules", id);
                if drop_entries(root, "addRules", id) {
                    add_rule(root, id, pattern);
                } else {
                    append(root, "updateRules", json!({ "id": id, "pattern": pattern }));
                }
            })?;
            let is_off = rule_is_off(&guard.reloaded(), id);
            let remark = if is_off { " The rule is off here." } else { "" };
            format!("Rule `{id}` now matches `{pattern}`.{remark}")
        }
        Edit::Enable(on) => {
            change(&|root| set_json_key(root, "enabled", on.into()))?;
            let off = "The guard is disabled in every project until `/guard on`. Locked rules still apply.";
            if on { "The guard is enabled." } else { off }.into()
        }
        Edit::Reset => match fs::remove_file(&path) {
            Ok(()) => "Dropped every edit made with /guard. Your own files are unchanged.".into(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                "There are no edits to drop.".into()
            }
            Err(error) => return Err(naming(&path, &error)),
        },
    };
    Ok(printable(&message))
}

fn rule_is_off(guard: &Guard, id: &str) -> bool {
    let mut rules = guard.policy.rules().filter(|found| resolve_alias(id).contains(&found.id()));
    rules.all(|found| guard.policy.stance(found).decision == Decision::Allow)
}

/// Refuses an edit that the managed layer would only report as a mistake.
fn check(guard: &Guard, edit: Edit<'_>) -> io::Result<()> {
    if let Edit::Add { pattern, .. } | Edit::Update { pattern, .. } = edit {
        if pattern.is_empty() {
            return Err(refusal("the pattern is empty".into()));
        }
        JsRegex::built(pattern)
            .map_err(|cause| refusal(format!("bad regex `{pattern}`: {cause}")))?;
    }
    let find = |id: &str| guard.policy.rules().find(|found| found.id() == id);
    match edit {
        Edit::Add { id: "", .. } => Err(refusal("a rule needs an id".into())),
        Edit::Add { id, .. } if resolve_alias(id).into_iter().any(|id| find(id).is_some()) => {
            Err(refusal(format!("there is already a rule `{id}`; update it, or choose another id")))
        }
        Edit::Remove { id } | Edit::Update { id, .. } => {
            resolve_alias(id).into_iter().try_for_each(|id| match find(id) {
                None => {
                    let nearest = suggestion(id, guard.policy.rules().map(|found| found.id()));
                    Err(refusal(format!("there is no rule `{id}`{nearest}")))
                }
                Some(found) if found.is_firm() => Err(refusal(format!("rule `{id}` is locked"))),
                Some(found) if found.ruleset.is(found.rule().pack, CONFIRM_PACK) => Err(refusal(
                    format!("`{id}` is an entry of `rules`; change it in its own file"),
                )),
                Some(_) => Ok(()),
            })
        }
        _ => Ok(()),
    }
}

fn add_rule(root: &CstObject, id: &str, pattern: &str) {
    let explanation = format!("The user added this rule for `{pattern}`.");
    append(root, "addRules", json!({ "id": id, "pattern": pattern, "explanation": explanation }));
}

fn append(root: &CstObject, list: &str, entry: serde_json::Value) {
    root.array_value_or_set(list).append(json_input(entry));
}

/// Drops what `list` says about the rule `id`, and says whether there was anything.
fn drop_entries(root: &CstObject, list: &str, id: &str) -> bool {
    let mut entries = root.array_value(list).map(|list| list.elements()).unwrap_or_default();
    entries.retain(|entry| {
        entry.to_serde_value().is_some_and(|entry| entry == id || entry["id"] == id)
    });
    let had_any = !entries.is_empty();
    entries.into_iter().for_each(|entry| entry.remove());
    had_any
}

/// Turns the project's git guards on or off, or with `None` describes them.
pub fn git_guards(guard: &Guard, on: Option<bool>) -> io::Result<String> {
    let layers = &guard.layers;
    let nearest =
        layers.files().filter(|(found, _)| found.path.ends_with(find::GIT_GUARDS_FILE)).last();
    let directory =
        nearest.and_then(|(found, _)| found.directory.as_ref()).unwrap_or(&layers.survey.root);
    let path = directory.join(find::PI_FOLDER).join(find::GIT_GUARDS_FILE);
    let Some(on) = on else { return Ok(describe_git_guards(guard, &path)) };
    write_git_guards(&layers.locations, directory, &path, on)?;
    Ok(describe_git_guards(&guard.reloaded(), &path))
}

fn write_git_guards(
    locations: &Locations,
    directory: &Path,
    path: &Path,
    on: bool,
) -> io::Result<()> {
    // A clone could aim the link at any file of the user's.
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(refusal(format!(
            "{} is not a regular file, so it is left alone",
            path.display()
        )));
    }
    let before = super::write::read_or_empty(path)?;
    let after = edit_json_text(&before, |root| {
        set_json_key(root, "disableGitGuards", (!on).into());
        Ok(())
    });
    let after = after.map_err(|error| naming(path, &error))?;
    let (store, key) = (locations.trust_store().ok_or_else(no_home)?, trust::key(directory, path));
    let trusted = Store::read(&store).map_err(|error| naming(&store, &error))?;
    let trusts = match trusted.trust(&key, before.trim_start_matches(BYTE_ORDER_MARK)) {
        Trust::Everything => Trust::Everything,
        _ if on => Trust::Nothing,
        _ => Trust::DisableGitGuards,
    };
    write_atomically(path, &after)?;
    let grant = Grant::new(after.trim_start_matches(BYTE_ORDER_MARK), trusts);
    Store::record(Some(store), vec![(key, grant)])
}

fn describe_git_guards(guard: &Guard, path: &Path) -> String {
    let state = if guard.layers.git_guards_off {
        "Git guards are off for this project: `git add`, `commit` and `push` pass."
    } else if RULES.rule(GIT_GUARD_RULE).is_some() && !rule_is_off(guard, GIT_GUARD_RULE) {
        "Git guards are on for this project: `git add`, `commit` and `push` are stopped."
    } else {
        "Git guards are on for this project, but stop `git add`, `commit` and `push` only under the lockdown profile."
    };
    let file = match guard.layers.files().find(|(found, _)| found.path == path) {
        None => "does not exist",
        Some((_, file)) if !file.is_readable => "cannot be read",
        Some((_, file)) if file.disables_git_guards != Some(true) => "does not opt out",
        Some((_, file)) if file.trust == Trust::Nothing => {
            "opts out, but is not trusted; `/git-guards off` trusts that key"
        }
        Some(_) => "opts out",
    };
    printable(&format!(
        "{state} Forced and deleting pushes are checked either way.\n{} {file}.",
        path.display()
    ))
}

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
