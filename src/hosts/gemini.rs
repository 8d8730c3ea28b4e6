//! Gemini CLI. Its undocumented ask hangs a headless run and overrides the user's deny rules, so it is never sent.

use serde_json::json;

use super::settings::{Format, Setup, TIMEOUT_SECONDS};
use super::{Example, Host, Tool, folder};

pub static HOST: Host = Host {
    name: "gemini",
    title: "Gemini CLI",
    tools: &[
        ("run_shell_command", Tool::SystemShell),
        ("read_file", Tool::Read),
        ("read_many_files", Tool::Search),
        ("grep_search", Tool::Search),
        ("search_file_content", Tool::Search),
        ("write_file", Tool::Write),
        ("replace", Tool::Edit),
    ],
    project_variable: Some("GEMINI_PROJECT_DIR"),
    shell_variable: "GEMINI_CLI",
    can_ask: |_| false,
    pass: "",
    stop: |decision, reason| json!({ "decision": decision, "reason": reason }),
    example: |Example { command, cwd, session }| {
        json!({
            "session_id": session,
            "cwd": cwd,
            "hook_event_name": "BeforeTool",
            "tool_name": "run_shell_command",
            "tool_input": { "command": command },
        })
    },
    setup: Setup {
        folder: || Some(folder("GEMINI_CLI_HOME", "")?.join(".gemini")),
        file: "settings.json",
        project_files: &[".gemini/settings.json"],
        other_files: &[],
        arguments: "",
        format: Format::Shared(|command| {
            let hook =
                json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000 });
            json!({ "hooks": { "BeforeTool": [{ "matcher": HOST.matcher(), "hooks": [hook] }] } })
        }),
        off_switches: &[("/hooksConfig/enabled", false)],
        obstacle: |_| None,
        uses_git_bash: false,
        next_step: "",
    },
};
