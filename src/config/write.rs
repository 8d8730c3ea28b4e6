//! Changes a file that belongs to the user: all at once or not at all, and no more of it than was meant.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use tempfile::NamedTempFile;

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";
/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Replaces the file's content, and makes the file and its folders if they are missing.
///
/// The file keeps its mode, and a symlink stays a symlink.
pub fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let write = || {
        let target = link_target(path)?;
        let permissions = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        draft(&target, text, permissions)?.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| naming(path, &error))
}

/// Writes the file unless there is one, and says whether it did.
pub(super) fn write_new(path: &Path, text: &str) -> io::Result<bool> {
    match draft(path, text, None).and_then(|draft| Ok(draft.persist_noclobber(path)?)) {
        Ok(_) => Ok(true),
        Err(_) if path.symlink_metadata().is_ok() => Ok(false),
        Err(error) => Err(naming(path, &error)),
    }
}

fn draft(
    target: &Path,
    text: &str,
    permissions: Option<fs::Permissions>,
) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    // Opened by hand, so that a new file gets the usual mode and not a temporary file's 0600.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// Where `path` leads, even if nothing is there yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let links = std::iter::successors(Some(std::path::absolute(path)?), follow);
    let last = links.take(MAX_LINKS).last().filter(|last| !last.is_symlink());
    last.ok_or_else(|| io::Error::other("its symlinks form a loop"))
}

pub(super) fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// The text of a file, which is empty if there is none.
pub fn read_or_empty(path: &Path) -> io::Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => read,
    }
}

/// Keeps other cmdguard processes from changing `path` while the result lives.
pub(super) fn lock_beside(path: &Path) -> io::Result<fs::File> {
    let lock = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let file = fs::File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(path.with_extension("lock"))?;
        file.lock().map(|()| file)
    };
    lock().map_err(|error| naming(path, &error))
}

/// Lets `edit` change the top-level object of a JSON file.
///
/// A missing file counts as an empty object. One that cannot be parsed is left alone.
pub(super) fn edit_json(
    path: &Path,
    edit: impl FnOnce(&CstObject) -> io::Result<()>,
) -> io::Result<()> {
    let before = read_or_empty(path).map_err(|error| naming(path, &error))?;
    let after = edit_json_text(&before, edit).map_err(|error| naming(path, &error))?;
    if after == before { Ok(()) } else { write_atomically(path, &after) }
}

/// The text after `edit`, with its comments, layout, line ends and byte order mark kept.
pub fn edit_json_text(
    text: &str,
    edit: impl FnOnce(&CstObject) -> io::Result<()>,
) -> io::Result<String> {
    let json = text.trim_start_matches(BYTE_ORDER_MARK);
    let root = CstRootNode::parse(json, &ParseOptions::default()).map_err(io::Error::other)?;
    let object = root
        .object_value_or_create()
        .ok_or_else(|| io::Error::other("it does not hold a JSON object"))?;
    let unedited = root.to_string();
    edit(&object)?;
    let edited = root.to_string();
    let mark = &text[..text.len() - json.len()];
    Ok(if edited == unedited { text.into() } else { format!("{mark}{edited}") })
}

/// Reads JSON as people save it, with comments and a byte order mark.
pub fn json_of(text: &str) -> io::Result<Value> {
    let mut value = None;
    edit_json_text(text, |root| {
        value = root.to_serde_value();
        Ok(())
    })?;
    Ok(value.unwrap_or_default())
}

/// Gives `key` this value, in the place where it already stands.
pub fn set_json_key(object: &CstObject, key: &str, value: Value) {
    match object.get(key) {
        Some(property) => property.set_value(json_input(value)),
        None => drop(object.append(key, json_input(value))),
    }
}

/// A value in the form that the editing methods take.
pub fn json_input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(entries) => {
            CstInputValue::Array(entries.into_iter().map(json_input).collect())
        }
        Value::Object(entries) => CstInputValue::Object(
            entries.into_iter().map(|(key, value)| (key, json_input(value))).collect(),
        ),
    }
}
