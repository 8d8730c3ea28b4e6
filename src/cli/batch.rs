//! `cmdguard check --batch`: JSON lines in, one verdict line out for each.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, BufWriter, Write};

use serde::Deserialize;

use super::{Exit, Failure, Scope};
use crate::lines::Lines;
use crate::system::shell_path;
use crate::{Created, Guard, Request, Verdict};

/// Past this many directories and profiles, their guards are loaded anew.
const MAX_GUARDS: usize = 256;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    command: Cow<'a, str>,
    cwd: Option<String>,
    profile: Option<String>,
}

/// A guard, its directory and whether its layers are due for a look, by the line's `cwd` and `profile`.
type Guards = HashMap<(Option<String>, Option<String>), (Guard, String, bool)>;

pub fn run(scope: &Scope) -> Result<Exit, Failure> {
    let mut output = BufWriter::new(io::stdout().lock());
    let mut lines = Lines::new(io::stdin());
    let mut guards = Guards::new();
    while let Some(line) = lines.next_line()? {
        match line.map_err(Failure::from).and_then(|line| judge(line, scope, &mut guards)) {
            Ok(verdict) => serde_json::to_writer(&mut output, &verdict)?,
            Err(error) => serde_json::to_writer(
                &mut output,
                &serde_json::json!({ "decision": "deny", "error": error.to_string() }),
            )?,
        }
        output.write_all(b"\n")?;
        if lines.would_wait() {
            output.flush()?;
            // A layer may change while we wait.
            guards.values_mut().for_each(|(_, _, is_stale)| *is_stale = true);
        }
    }
    output.flush()?;
    Ok(Exit::Success)
}

fn judge(line: &str, scope: &Scope, guards: &mut Guards) -> Result<Verdict, Failure> {
    let Line { command, cwd, profile } = serde_json::from_str(line)?;
    if guards.len() > MAX_GUARDS {
        guards.clear();
    }
    let (guard, directory, is_stale) = match guards.entry((cwd, profile)) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => {
            let (cwd, profile) = new.key();
            let directory = match cwd {
                Some(cwd) => shell_path(&std::path::absolute(
                    scope.cwd.clone().unwrap_or_default().join(cwd),
                )?),
                None => scope.directory()?,
            };
            let mut guard = scope.guard(&directory)?;
            profile.iter().try_for_each(|name| guard.add_profile(name))?;
            new.insert((guard, directory, false))
        }
    };
    if std::mem::take(is_stale) {
        guard.refresh();
    }
    Ok(guard.check(&Request::shell(&command, directory), &Created::default()))
}
