//! OpenCode. It has no command hooks, so a small plugin sends each tool call here and throws the reason of a stop.

use serde_json::json;

use super::settings::{Format, Setup};
use super::{Example, Host, Tool, folder};

pub static HOST: Host = Host {
    name: "opencode",
    title: "OpenCode",
    tools: &[
        ("bash", Tool::SystemShell),
        ("shell", Tool::SystemShell),
        ("read", Tool::Read),
        ("grep", Tool::Search),
        ("write", Tool::Write),
        ("edit", Tool::Edit),
        ("multiedit", Tool::Edit),
        ("patch", Tool::Patch),
        ("apply_patch", Tool::Patch),
    ],
    project_variable: None,
    shell_variable: "OPENCODE",
    can_ask: |_| false,
    pass: "",
    stop: |decision, reason| json!({ "decision": decision, "reason": reason }),
    example: |Example { command, cwd, session }| json!({ "session_id": session, "cwd": cwd, "tool_name": "bash", "tool_input": { "command": command } }),
    setup: Setup {
        folder: || Some(folder("XDG_CONFIG_HOME", ".config")?.join("opencode")),
        file: "plugins/cmdguard.ts",
        project_files: &[".opencode/plugins/cmdguard.ts"],
        other_files: &["opencode.json", "opencode.jsonc"],
        arguments: "",
        format: Format::Plugin(include_str!("opencode-plugin.ts")),
        off_switches: &[],
        obstacle: |_| None,
        uses_git_bash: false,
        next_step: "",
    },
};
