//! `/git-guards`: the project's switch for `lockdown`'s block on `git add`, `commit` and `push`.

use std::io;
use std::path::Path;

use guard_core::text::printable;

use super::edit::{refusal, rule_is_off};
use super::find::{self, Locations};
use super::merge::GIT_GUARD_RULE;
use super::trust::{self, Grant, Store, Trust};
use super::write::{BYTE_ORDER_MARK, naming};
use super::{edit_json_text, no_home, read_or_empty, set_json_key, write_atomically};
use crate::{Guard, RULES};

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
    let before = read_or_empty(path).map_err(|error| naming(path, &error))?;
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
