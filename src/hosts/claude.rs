//! Claude Code. Printing "allow" would skip its own permission prompt, so a clean call gets no answer.

use serde_json::{Value, json};

use super::settings::{Format, Setup, TIMEOUT_SECONDS};
use super::{Example, Host, Tool, folder};
use crate::Decision;

/// In any other mode an ask may pass without a prompt, or be refused without one.
const MODES_THAT_ASK: [&str; 3] = ["default", "acceptEdits", "plan"];

pub static HOST: Host = Host {
    name: "claude",
    title: "Claude Code",
    tools: &[
        ("Bash", Tool::Bash),
        ("PowerShell", Tool::PowerShell),
        ("Monitor", Tool::Monitor),
        ("Read", Tool::Read),
        ("Grep", Tool::Search),
        ("Write", Tool::Write),
        ("Edit", Tool::Edit),
        ("MultiEdit", Tool::Edit),
        ("NotebookEdit", Tool::Edit),
    ],
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    shell_variable: "CLAUDECODE",
    can_ask: |message| {
        let mode = message.fields.text(&["permission_mode"]);
        mode.is_ok_and(|mode| mode.is_none_or(|mode| MODES_THAT_ASK.contains(&&*mode)))
    },
    pass: "",
    stop,
    example,
    setup: Setup {
        folder: || folder("CLAUDE_CONFIG_DIR", ".claude"),
        file: "settings.json",
        project_files: &[".claude/settings.json", ".claude/settings.local.json"],
        other_files: &[],
        arguments: "",
        format: Format::Shared(|command| {
            let hook = json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS, "onFailure": "block" });
            json!({ "hooks": { "PreToolUse": [{ "matcher": HOST.matcher(), "hooks": [hook] }] } })
        }),
        off_switches: &[("/disableAllHooks", true)],
        obstacle: |_| None,
        uses_git_bash: true,
        next_step: "",
    },
};

pub fn stop(decision: Decision, reason: &str) -> Value {
    json!({
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }
    })
}

pub fn example(Example { command, cwd, session }: Example<'_>) -> Value {
    json!({
        "session_id": session,
        "cwd": cwd,
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": { "command": command },
    })
}
