//! What the agents' tools mean by a path or a file filter. pi and the hooks share it.

use std::path::Path;

use bumpalo::Bump;
use guard_core::path::{join, normalize};

use crate::system::shell_path;

/// Each path of a call is judged on its own, so their number is bounded.
pub const MAX_PATHS: usize = 4096;
/// Each alternative in braces copies the rest of the filter.
const MAX_EXPANDED_BYTES: usize = 1024 * 1024;

/// Expands `~`, and drops `..` without minding symlinks, as Node's `path.resolve` does.
pub fn resolve(path: &str, cwd: &str) -> String {
    let mut path = shell_path(Path::new(path));
    if let Some(rest) =
        path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'))
        && let Some(home) = std::env::home_dir()
    {
        path = shell_path(&home) + rest;
    }
    let arena = Bump::new();
    normalize(join(cwd, without_drive_prefix(&path), &arena), &arena).into()
}

/// On Windows, pi reads WSL's `/mnt/c/…` and Cygwin's `/cygdrive/c/…` as Git Bash's `/c/…`.
fn without_drive_prefix(path: &str) -> &str {
    let rest = ["/mnt", "/cygdrive"].iter().find_map(|prefix| path.strip_prefix(prefix));
    rest.filter(|rest| cfg!(windows) && matches!(rest.as_bytes(), [b'/', _] | [b'/', _, b'/', ..]))
        .unwrap_or(path)
}

/// The names that a search's filter singles out, as `**/.env` and `*.{pem,key}` do, or `None` if they are too many.
///
/// A filter can reach a file that a plain search would skip as ignored.
pub fn filtered_names(filter: &str) -> Option<Vec<String>> {
    let (mut pending, mut names) = (vec![filter.to_owned()], Vec::new());
    let mut room = MAX_EXPANDED_BYTES;
    while let Some(glob) = pending.pop() {
        if let Some((before, alternatives, after)) = innermost_braces(&glob) {
            for alternative in alternatives.split(',') {
                room = room.checked_sub(glob.len())?;
                pending.push([before, alternative, after].concat());
            }
            continue;
        }
        for part in glob.split(',').filter(|part| !part.starts_with('!')) {
            let name = part.trim_start_matches("**/").trim_matches('*');
            names.extend((!name.is_empty()).then(|| name.to_owned()));
            if names.len() > MAX_PATHS {
                return None;
            }
        }
    }
    Some(names)
}

fn innermost_braces(glob: &str) -> Option<(&str, &str, &str)> {
    let (start, after) = glob.split_once('}')?;
    let (before, inside) = start.rsplit_once('{')?;
    Some((before, inside, after))
}

#[cfg(test)]
mod tests {
    use super::filtered_names;

    #[test]
    fn a_filter_names_each_of_its_alternatives() {
        for (filter, expected) in [
            ("**/.env*", &[".env"][..]),
            ("*.{pem,key}", &[".key", ".pem"]),
            ("{a,b/{c,d}}", &["a", "b/c", "b/d"]),
            ("a,b", &["a", "b"]),
            ("!{.env,*.pem}", &[]),
            ("**/*", &[]),
        ] {
            let mut names = filtered_names(filter).unwrap();
            names.sort();
            names.dedup();
            assert_eq!(names, expected, "{filter}");
        }
    }

    #[test]
    fn an_explosion_of_braces_is_refused() {
        assert_eq!(filtered_names(&"{a,b}".repeat(64)), None);
        assert_eq!(filtered_names(&"{}".repeat(1_000_000)), None);
    }
}
