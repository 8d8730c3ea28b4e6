//! Codex CLI. It speaks as Claude Code does, but runs the command after an ask, an unknown key or a crash.

use serde_json::json;

use super::settings::{Format, Setup, TIMEOUT_SECONDS};
use super::{Host, Tool, claude, folder};

pub static HOST: Host = Host {
    name: "codex",
    title: "Codex CLI",
    tools: &[("Bash", Tool::SystemShell), ("apply_patch", Tool::Patch)],
    project_variable: None,
    shell_variable: "CODEX_THREAD_ID",
    can_ask: |_| false,
    pass: "",
    stop: claude::stop,
    example: claude::example,
    setup: Setup {
        folder: || folder("CODEX_HOME", ".codex"),
        file: "hooks.json",
        project_files: &[".codex/hooks.json"],
        other_files: &[],
        // The message's `cwd` is wherever the model chose to run; the hook itself starts in the
        // project. Only status 2 blocks, so a missing or killed binary has to end with it too.
        arguments: if cfg!(windows) { " --project ." } else { " --project . || exit 2" },
        format: Format::Shared(|command| {
            let hook = json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS });
            json!({ "hooks": { "PreToolUse": [{ "matcher": HOST.matcher(), "hooks": [hook] }] } })
        }),
        off_switches: &[],
        obstacle,
        uses_git_bash: false,
        next_step: "Codex skips a new or changed hook until you trust it: start Codex and run /hooks.",
    },
};

/// Why Codex would skip the hook in the file `hooks`, by its own `config.toml`.
fn obstacle(hooks: &std::path::Path) -> Option<&'static str> {
    let text = std::fs::read_to_string((HOST.setup.folder)()?.join("config.toml"));
    let config: toml::Table = text.unwrap_or_default().parse().ok()?;
    let feature = |name| config.get("features")?.get(name)?.as_bool();
    if feature("hooks").or_else(|| feature("codex_hooks")) == Some(false) {
        return Some("Hooks are turned off under [features] in Codex's config.toml.");
    }
    let states = config.get("hooks").and_then(|hooks| hooks.get("state")?.as_table());
    let prefix = format!("{}:pre_tool_use:", hooks.display());
    let mut states = states.into_iter().flatten().filter(|(key, _)| key.starts_with(&prefix));
    let is_trusted = states.any(|(_, state)| {
        state.get("trusted_hash").is_some() && state.get("enabled") != Some(&false.into())
    });
    (!is_trusted).then_some(HOST.setup.next_step)
}
