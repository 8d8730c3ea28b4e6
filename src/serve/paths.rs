//! Resolves a file tool's raw path as pi will, after the check.
//!
//! pi's own resolver is not exported, and it has changed between releases. Where
//! it could pick one of several files, all of them are returned and checked.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use crate::system::native_path;
use crate::tool_paths::resolve;

/// The absolute paths that `raw` may stand for, the path as written first.
pub fn candidates(raw: &str, cwd: &str) -> Vec<String> {
    let mut found = Vec::new();
    // A leading `@` is literal now, and was dropped by earlier releases.
    for spelling in std::iter::once(raw).chain(raw.strip_prefix('@')) {
        let decoded = from_file_url(spelling);
        let spelling = decoded.as_deref().unwrap_or(spelling);
        let path = resolve(spelling, cwd);
        let is_missing = (!spelling.is_ascii() || spelling.contains([' ', '\''])) && !exists(&path);
        found.push(path);
        if is_missing {
            let lookalikes = lookalikes(spelling).map(|spelling| resolve(&spelling, cwd));
            found.extend(lookalikes.into_iter().find(|path| exists(path)));
        }
    }
    found
}

fn from_file_url(url: &str) -> Option<String> {
    // A URL parser drops tabs and line ends, trims the end, and reads a backslash as a slash.
    let rest = url.strip_prefix("file://")?.trim_end_matches(|last| last <= ' ');
    let rest = rest.replace(['\t', '\n', '\r'], "").replace('\\', "/");
    let rest = rest.split(['?', '#']).next().unwrap_or_default();
    let path = rest.find('/').map_or("/", |host_end| &rest[host_end..]);
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    Some(percent_decode_str(&path[usize::from(has_drive)..]).decode_utf8_lossy().into())
}

/// The names that pi tries for a missing file, in its order: how macOS spells what a model types.
fn lookalikes(path: &str) -> [String; 10] {
    let is_odd_space = |space| {
        matches!(space, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
    };
    let plain = path.replace(is_odd_space, " ");
    let curly = |path: &str| path.replace('\'', "\u{2019}");
    std::array::from_fn(|position| {
        let path = if position < 5 { path } else { &plain };
        match position % 5 {
            0 => path.into(),
            1 => ["AM.", "PM.", "am.", "pm."].iter().fold(path.into(), |path: String, half| {
                path.replace(&format!(" {half}"), &format!("\u{202f}{half}"))
            }),
            2 => path.nfd().collect(),
            3 => curly(path),
            _ => curly(path).nfd().collect(),
        }
    })
}

fn exists(path: &str) -> bool {
    native_path(path).symlink_metadata().is_ok()
}

#[cfg(all(test, unix))]
mod tests {
    use super::candidates;

    #[test]
    fn raw_paths_resolve_as_in_pi() {
        for (raw, expected) in [
            ("src/../.env", &["/work/.env"][..]),
            ("@.env", &["/work/@.env", "/work/.env"]),
            ("~other/x", &["/work/~other/x"]),
            ("file:///etc/%68osts?query#part", &["/etc/hosts"]),
            ("file://localhost/a/%2e%2e\\b ", &["/b"]),
        ] {
            assert_eq!(candidates(raw, "/work"), expected, "{raw}");
        }
    }

    #[test]
    fn a_missing_name_also_stands_for_the_lookalike_that_exists() {
        let folder = tempfile::tempdir().unwrap();
        let cwd = folder.path().to_str().unwrap();
        for (typed, real) in
            [("it's", "it\u{2019}s"), ("a\u{a0}b", "a b"), ("9 AM.x", "9\u{202f}AM.x")]
        {
            std::fs::write(folder.path().join(real), "").unwrap();
            assert_eq!(candidates(typed, cwd), [format!("{cwd}/{typed}"), format!("{cwd}/{real}")]);
        }
    }
}
