//! The changes that the user makes with `/guard`.
//!
//! They go to the managed layer, so a file that the user wrote is never rewritten.

use std::{fs, io};

use guard_core::Decision;
use guard_core::policy::CONFIRM_PACK;
use guard_core::rules::JsRegex;
use guard_core::text::{excerpt, printable};
use jsonc_parser::cst::CstObject;
use serde_json::json;

use super::layer::FORMAT_VERSION;
use super::write::{edit_json, lock_beside, naming};
use super::{json_input, no_home, resolve_alias, set_json_key, suggestion};
use crate::Guard;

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

pub(super) fn refusal(message: String) -> io::Error {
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

pub(super) fn rule_is_off(guard: &Guard, id: &str) -> bool {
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
