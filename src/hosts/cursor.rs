//! Cursor. Only its shell event enforces an ask, and a fail-closed hook must answer every call.

use serde_json::json;

use super::json::Object;
use super::settings::{Format, Setup, TIMEOUT_SECONDS};
use super::{Example, Host, Tool};

const SHELL_EVENT: &str = "beforeShellExecution";

pub static HOST: Host = Host {
    name: "cursor",
    title: "Cursor",
    tools: &[
        ("Shell", Tool::SystemShell),
        ("Read", Tool::Read),
        ("Grep", Tool::Search),
        ("Write", Tool::Write),
        ("StrReplace", Tool::Edit),
        ("Delete", Tool::Delete),
    ],
    project_variable: Some("CURSOR_PROJECT_DIR"),
    shell_variable: "CURSOR_AGENT",
    can_ask: |message| is_shell_event(&message.fields),
    pass: "{\"permission\":\"allow\"}\n",
    // The editor gives the model `agent_message`, and the CLI gives it `user_message`.
    stop: |decision, reason| json!({ "permission": decision, "user_message": reason, "agent_message": reason }),
    example: |Example { command, cwd, session }| {
        json!({
            "conversation_id": session,
            "hook_event_name": SHELL_EVENT,
            "command": command,
            "cwd": cwd,
            "workspace_roots": [cwd],
        })
    },
    setup: Setup {
        folder: || Some(std::env::home_dir()?.join(".cursor")),
        file: "hooks.json",
        project_files: &[".cursor/hooks.json"],
        other_files: &[],
        arguments: "",
        format: Format::Shared(|command| {
            let shell =
                json!({ "command": command, "timeout": TIMEOUT_SECONDS, "failClosed": true });
            let mut files = shell.clone();
            files["matcher"] = HOST.matcher().trim_start_matches("Shell|").into();
            json!({ "version": 1, "hooks": { SHELL_EVENT: [shell], "preToolUse": [files] } })
        }),
        off_switches: &[],
        obstacle: |_| None,
        uses_git_bash: false,
        next_step: "",
    },
};

pub fn sent(fields: &Object<'_>) -> bool {
    fields.get(&["cursor_version"]).is_some()
}

/// The tool of an event that names none, and carries the arguments among its own fields.
pub fn event_tool(fields: &Object<'_>) -> Option<Tool> {
    if is_shell_event(fields) {
        return Some(Tool::SystemShell);
    }
    let event = fields.text(&["hook_event_name"]).ok()??;
    matches!(&*event, "beforeReadFile" | "beforeTabFileRead").then_some(Tool::Read)
}

fn is_shell_event(fields: &Object<'_>) -> bool {
    match fields.text(&["hook_event_name"]) {
        Ok(Some(event)) => event == SHELL_EVENT,
        _ => fields.get(&["command"]).is_some() && fields.get(&["tool_name"]).is_none(),
    }
}
