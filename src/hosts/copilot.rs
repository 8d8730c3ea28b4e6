//! GitHub Copilot CLI. It enforces an ask in every mode, and refuses the call when nobody can answer.

use serde_json::json;

use super::settings::{Format, Setup, TIMEOUT_SECONDS};
use super::{Example, Host, Tool, folder};

pub static HOST: Host = Host {
    name: "copilot",
    title: "Copilot CLI",
    tools: &[
        ("bash", Tool::Bash),
        ("powershell", Tool::PowerShell),
        ("view", Tool::Read),
        ("grep", Tool::Search),
        ("rg", Tool::Search),
        ("create", Tool::Write),
        ("edit", Tool::Edit),
        ("str_replace_editor", Tool::Editor),
        ("apply_patch", Tool::Patch),
    ],
    project_variable: Some("COPILOT_PROJECT_DIR"),
    shell_variable: "COPILOT_CLI",
    can_ask: |_| true,
    pass: "",
    stop: |decision, reason| json!({ "permissionDecision": decision, "permissionDecisionReason": reason }),
    example: |Example { command, cwd, session }| json!({ "sessionId": session, "cwd": cwd, "toolName": "bash", "toolArgs": { "command": command } }),
    setup: Setup {
        folder: || folder("COPILOT_HOME", ".copilot"),
        file: "hooks/cmdguard.json",
        project_files: &[".github/hooks/cmdguard.json"],
        other_files: &["settings.json", "config.json"],
        arguments: "",
        format: Format::Shared(|command| {
            let shell = if cfg!(windows) { "powershell" } else { "bash" };
            let hook = json!({ "type": "command", "matcher": HOST.matcher(), shell: command, "timeoutSec": TIMEOUT_SECONDS });
            json!({ "version": 1, "hooks": { "preToolUse": [hook] } })
        }),
        off_switches: &[("/disableAllHooks", true)],
        obstacle: |_| None,
        uses_git_bash: false,
        next_step: "",
    },
};
