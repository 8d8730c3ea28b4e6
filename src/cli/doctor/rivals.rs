//! Finds other guards, which would ask twice or overrule an approval, and finds cmdguard in pi.

use std::fs;
use std::path::Path;

use super::{Level, Report};
use crate::config::{agent_directory, json_of, read_or_empty};

/// Each as it appears in a command line, a package source or a file name.
const RIVALS: [&str; 9] = [
    "dcg",
    "destructive_command_guard",
    "cc-safety-net",
    "safety-net",
    "shellfirm",
    "pi-command-guard",
    "pi-execution-guard",
    "pi-guard",
    "prevent-destructive-commands",
];

pub fn among(texts: &[String]) -> impl Iterator<Item = &'static str> {
    RIVALS.into_iter().filter(|rival| texts.iter().any(|text| names(text, rival)))
}

/// The plugins that a host's settings turn on, as Claude Code, Copilot and OpenCode list them.
pub fn plugins(settings: &str) -> Vec<String> {
    let settings = json_of(settings).unwrap_or_default();
    let switches = settings["enabledPlugins"].as_object().into_iter().flatten();
    let enabled = switches.filter(|(_, is_on)| **is_on != false).map(|(name, _)| name.clone());
    enabled.chain(["plugin", "plugins"].map(|key| settings[key].to_string())).collect()
}

pub fn warning(rival: &str) -> String {
    format!(
        "Another guard, {rival}, is also installed. It may stop what cmdguard allows, or ask a second time."
    )
}

/// Reports on pi's packages and extensions, and says whether cmdguard is one of them.
pub fn check_pi(project: &Path, report: &mut Report) -> bool {
    let folders = agent_directory().into_iter().chain([project.join(".pi")]);
    let folders: Vec<_> = folders.filter(|folder| folder.is_dir()).collect();
    let sources: Vec<_> = folders.iter().flat_map(|folder| pi_sources(folder)).collect();
    for rival in among(&sources) {
        if rival == "pi-command-guard" {
            let text = "pi-command-guard is also installed. Both register --no-guard, which keeps pi from starting: remove it with `pi remove`.";
            report.add(Level::Problem, "pi", text);
        } else {
            report.add(Level::Warning, "pi", warning(rival));
        }
    }
    let ours = sources.iter().find(|source| names(source, "cmdguard"));
    match ours {
        Some(source) => report.add(
            Level::Fine,
            "pi",
            format!("{source} is installed. `/guard` in pi shows whether it is live."),
        ),
        None if folders.is_empty() => {}
        None => report.add(
            Level::Warning,
            "pi",
            "Found, but cmdguard is not among its packages. Add it with `pi install`.",
        ),
    }
    ours.is_some()
}

/// What pi loads from one of its folders: each source, with the package's name if it is a local one.
fn pi_sources(folder: &Path) -> Vec<String> {
    let json =
        |path: &Path| read_or_empty(path).and_then(|text| json_of(&text)).unwrap_or_default();
    let settings = json(&folder.join("settings.json"));
    let listed =
        ["packages", "extensions"].into_iter().flat_map(|key| settings[key].as_array()).flatten();
    let listed =
        listed.filter_map(|entry| entry.as_str().or(entry["source"].as_str())).map(String::from);
    let dropped_in = fs::read_dir(folder.join("extensions")).into_iter().flatten().flatten();
    let dropped_in = dropped_in.map(|entry| format!("extensions/{}", entry.file_name().display()));
    let with_name =
        |source: String| match json(&folder.join(&source).join("package.json"))["name"].as_str() {
            Some(name) => format!("{source} ({name})"),
            None => source,
        };
    listed.chain(dropped_in).map(with_name).collect()
}

fn names(text: &str, name: &str) -> bool {
    text.split(|character: char| !character.is_alphanumeric() && !"-_".contains(character))
        .any(|word| word == name)
}
