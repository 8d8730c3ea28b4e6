//! Paths as text. Nothing here looks at the file system.

use bumpalo::Bump;

use crate::{hole, scan};

/// Whether `path` is `directory` or lies below it.
pub fn is_within(path: &str, directory: &str) -> bool {
    below(path, directory).is_some()
}

/// The part of `path` below `directory`; it is empty for the directory itself.
pub fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(without_final_slashes(directory))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The directory that holds an absolute path; the root has none.
pub fn parent(path: &str) -> Option<&str> {
    let slash = last_slash(path).filter(|slash| slash + 1 < path.len())?;
    Some(&path[..slash.max(1)])
}

/// Paths are short, and a plain loop beats the set-up of `rfind`.
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

#[inline]
pub(crate) fn without_final_slashes(path: &str) -> &str {
    if path.ends_with('/') { path.trim_end_matches('/') } else { path }
}

/// `path` and each directory above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(path), |path| parent(path))
}

/// What stands before the last slash of a path as it was typed, or else `.`.
pub fn typed_folder(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

/// The last component, as `basename` gives it.
pub fn file_name(path: &str) -> &str {
    let path = without_final_slashes(path);
    &path[last_slash(path).map_or(0, |slash| slash + 1)..]
}

pub fn child(directory: &str, name: &str) -> String {
    [directory.trim_end_matches('/'), "/", name].concat()
}

/// `path` as seen from `directory`. A path that starts with a hole may be absolute, so it is left alone.
pub fn join<'a>(directory: &str, path: &'a str, arena: &'a Bump) -> &'a str {
    if cfg!(windows) && path.as_bytes().get(1) == Some(&b':') {
        return arena.alloc_str(&from_windows(path));
    }
    match path.bytes().next() {
        Some(first) if first == b'/' || hole::is_hole(first) && !path.starts_with(hole::NAME) => {
            path
        }
        _ => crate::text::concat(&[without_final_slashes(directory), "/", path], arena),
    }
}

/// Drops `.`, `..` and repeated slashes from an absolute path, as `cd` does: without minding symlinks.
pub fn normalize<'a>(path: &'a str, arena: &'a Bump) -> &'a str {
    let trimmed = path.strip_suffix("/.").filter(|rest| !rest.is_empty()).unwrap_or(path);
    if is_normal(trimmed) {
        return trimmed;
    }
    let mut normal = bumpalo::collections::String::with_capacity_in(path.len(), arena);
    for (position, component) in path.split('/').enumerate() {
        match component {
            "" | "." => {}
            ".." if hole::is_known(file_name(&normal)) => {
                normal.truncate(normal.rfind('/').unwrap_or(0))
            }
            _ => normal.extend([if position == 0 { "" } else { "/" }, component]),
        }
    }
    if normal.is_empty() { "/" } else { normal.into_bump_str() }
}

/// Whether no component after the first is empty, `.` or `..`.
pub(crate) fn is_normal(path: &str) -> bool {
    !matches!(path.as_bytes(), [.., b'.' | b'/']) && !scan::may_have_idle_slash(path)
        || path.split('/').skip(1).all(|component| !matches!(component, "" | "." | ".."))
}

/// `C:\Users` as Git Bash spells it: `/c/Users`.
pub fn from_windows(path: &str) -> String {
    let path = path.trim_start_matches(r"\\?\").replace('\\', "/");
    match path.as_bytes() {
        [drive, b':', ..] => format!("/{}{}", char::from(drive.to_ascii_lowercase()), &path[2..]),
        _ => path,
    }
}
