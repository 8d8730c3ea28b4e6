//! What each host sends, and exactly what it gets back.

use serde_json::{Value, json};

use crate::machine::{ASKED, BINARY, DENIED, HOSTS, Machine, Ran};

/// The reply, with each reason cut down to "…".
fn shape(value: Value) -> Value {
    match value {
        Value::String(text) if text.starts_with("cmdguard stopped this call.\n") => "…".into(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key, shape(value))).collect()
        }
        other => other,
    }
}

fn tool_message(machine: &Machine, host: &str, tool: &str, input: Value) -> Value {
    let project = &machine.project;
    match host {
        "copilot" => {
            json!({ "sessionId": "s1", "cwd": project, "toolName": tool, "toolArgs": input })
        }
        "cursor" => json!({
            "conversation_id": "s1", "session_id": "s1", "hook_event_name": "preToolUse", "cursor_version": "3.11",
            "workspace_roots": [project], "tool_name": tool, "tool_input": input,
        }),
        _ => json!({ "session_id": "s1", "cwd": project, "tool_name": tool, "tool_input": input }),
    }
}

#[test]
fn a_clean_command_gets_silence_and_leaves_no_file() {
    let machine = Machine::new();
    for host in HOSTS {
        let ran = machine.shell(host, "ls -la");
        let expected = if host == "cursor" { "{\"permission\":\"allow\"}\n" } else { "" };
        assert_eq!((ran.code, &*ran.out, &*ran.err), (0, expected, ""), "{host}");
    }
    assert!(!machine.state().exists());
}

#[test]
fn each_host_gets_its_own_shape_and_an_ask_only_if_it_enforces_one() {
    let machine = Machine::new();
    for (command, decision) in [(ASKED, "ask"), (DENIED, "deny")] {
        let nested = |decision| {
            json!({ "hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "…",
            } })
        };
        for (host, expected) in [
            ("claude", nested(decision)),
            ("codex", nested("deny")),
            ("gemini", json!({ "decision": "deny", "reason": "…" })),
            ("copilot", json!({ "permissionDecision": decision, "permissionDecisionReason": "…" })),
            (
                "cursor",
                json!({ "permission": decision, "user_message": "…", "agent_message": "…" }),
            ),
            ("opencode", json!({ "decision": "deny", "reason": "…" })),
        ] {
            let ran = machine.shell(host, command);
            assert_eq!((ran.code, shape(ran.json())), (0, expected), "{host}: {command}");
            let offers_approval = command == ASKED && ran.decision() == "deny";
            assert_eq!(ran.out.contains("own terminal; then repeat"), offers_approval, "{ran:?}");
        }
    }
}

#[test]
fn claude_is_asked_only_in_modes_that_prompt() {
    let machine = Machine::new();
    let mut message = machine.message("claude", ASKED);
    for (modes, decision) in [
        (&["default", "acceptEdits", "plan"][..], "ask"),
        (&["bypassPermissions", "auto", "dontAsk", "someNewMode"], "deny"),
    ] {
        for &mode in modes {
            message["permission_mode"] = mode.into();
            assert_eq!(machine.hook("claude", &message).decision(), decision, "{mode}");
        }
    }
}

#[test]
fn every_tool_is_judged_by_what_it_touches() {
    let machine = Machine::new();
    let patch = "*** Begin Patch\n*** Add File: PATH\n+x\n*** End Patch\n";
    let readers = [
        ("claude", "Read", json!({ "file_path": "PATH" })),
        ("claude", "Read", json!({ "path": "PATH" })),
        ("claude", "Grep", json!({ "pattern": "x", "path": "PATH" })),
        ("claude", "Grep", json!({ "pattern": "x", "glob": "{*.md,PATH}" })),
        ("claude", "Grep", json!({ "pattern": "x", "glob": "config/**/PATH" })),
        ("claude", "Grep", json!({ "pattern": "x", "glob": "PATH{.local,.production}" })),
        ("claude", "Monitor", json!({ "command": "cat PATH" })),
        ("gemini", "read_file", json!({ "file_path": "@PATH" })),
        ("gemini", "read_many_files", json!({ "include": ["a.md", "PATH"] })),
        ("gemini", "grep_search", json!({ "pattern": "x", "include_pattern": "**/PATH" })),
        ("copilot", "view", json!({ "path": "PATH" })),
        ("copilot", "view", json!(r#"{"path":"PATH"}"#)),
        ("copilot", "rg", json!({ "pattern": "x", "paths": ["a.md", "PATH"] })),
        ("copilot", "str_replace_editor", json!({ "command": "view", "path": "PATH" })),
        ("cursor", "Read", json!({ "file_path": "PATH" })),
        ("opencode", "read", json!({ "filePath": "PATH" })),
        ("opencode", "grep", json!({ "pattern": "x", "include": "PATH" })),
    ];
    let writers = [
        ("claude", "Write", json!({ "file_path": "PATH", "content": "x" })),
        ("claude", "Edit", json!({ "file_path": "PATH", "old_string": "a", "new_string": "b" })),
        (
            "claude",
            "MultiEdit",
            json!({ "file_path": "PATH", "edits": [{ "old_string": "a", "new_string": "b" }] }),
        ),
        ("claude", "NotebookEdit", json!({ "notebook_path": "PATH", "new_source": "x" })),
        ("claude", "Edit", json!(patch)),
        ("codex", "apply_patch", json!({ "command": patch })),
        ("gemini", "write_file", json!({ "file_path": "PATH", "content": "x" })),
        ("gemini", "replace", json!({ "file_path": "PATH", "old_string": "a", "new_string": "b" })),
        ("copilot", "create", json!({ "path": "PATH", "file_text": "x" })),
        ("copilot", "edit", json!({ "path": "PATH", "old_str": "a", "new_str": "b" })),
        ("copilot", "apply_patch", json!(patch)),
        ("cursor", "Write", json!({ "file_path": "PATH", "content": "x" })),
        ("cursor", "Delete", json!({ "file_path": "PATH" })),
        ("opencode", "write", json!({ "path": "PATH", "content": "x" })),
        ("opencode", "edit", json!({ "filePath": "PATH", "oldString": "a", "newString": "b" })),
        ("opencode", "apply_patch", json!({ "patchText": patch })),
    ];
    machine.write(".bashrc", "a\n");
    let start_up_file = format!("{}/.bashrc", machine.home.display());
    for (tools, guarded) in [(&readers[..], ".env"), (&writers, &start_up_file)] {
        for (host, tool, input) in tools {
            for (path, passes) in [(guarded, false), ("new.md", true)] {
                let input = serde_json::from_str(&input.to_string().replace("PATH", path)).unwrap();
                let ran = machine.hook(host, &tool_message(&machine, host, tool, input));
                assert_eq!(ran.decision() == "allow", passes, "{host} {tool} {path}: {ran:?}");
            }
        }
    }
    let in_home = json!({ "file_path": "~/.bashrc", "content": "x" });
    assert_eq!(
        machine.hook("claude", &tool_message(&machine, "claude", "Write", in_home)).decision(),
        "ask"
    );
}

#[test]
fn other_tools_pass_whatever_their_arguments_and_powershell_asks() {
    let machine = Machine::new();
    for host in HOSTS {
        let message =
            tool_message(&machine, host, "mcp__db__query", json!({ "command": [1], "path": 2 }));
        assert_eq!(machine.hook(host, &message).decision(), "allow");
    }
    for (host, tool) in [("claude", "PowerShell"), ("copilot", "powershell")] {
        let message = tool_message(&machine, host, tool, json!({ "command": "Remove-Item x" }));
        assert_eq!(machine.hook(host, &message).decision(), "ask");
    }
}

#[test]
fn a_command_is_judged_in_the_directory_that_its_tool_names() {
    let machine = Machine::new();
    for (host, tool, key) in [
        ("gemini", "run_shell_command", "dir_path"),
        ("opencode", "shell", "workdir"),
        ("cursor", "Shell", "working_directory"),
        ("cursor", "Shell", "cwd"),
    ] {
        for (directory, decision) in [("sub", "deny"), ("sub/..", "allow"), ("", "allow")] {
            let input = json!({ "command": "rm draft.txt", key: directory });
            let ran = machine.hook(host, &tool_message(&machine, host, tool, input));
            assert_eq!(ran.decision(), decision, "{host} in {directory}");
        }
    }
}

#[test]
fn the_project_is_where_the_agent_started_and_not_where_it_went() {
    let machine = Machine::new();
    machine.write("other/node_modules/x.js", "x");
    let send = |host, arguments: &[&str], variables: &[(&str, &str)]| {
        let mut message = machine.message(host, "rm -r node_modules");
        message["cwd"] = json!(machine.home.join("other"));
        let mut command = machine.command(BINARY);
        command.args(["hook", host]).args(arguments).envs(variables.iter().copied());
        Ran::of(&mut command, message.to_string().as_bytes()).decision()
    };
    assert_eq!(send("claude", &[], &[]), "allow");
    assert_eq!(send("claude", &[], &[("CLAUDE_PROJECT_DIR", &machine.project)]), "ask");
    assert_eq!(send("codex", &["--project", "."], &[]), "deny");
    assert_eq!(send("cursor", &[], &[]), "ask");
}

#[test]
fn cursor_gets_its_own_answers_from_the_claude_hook() {
    let machine = Machine::new();
    let message = tool_message(&machine, "cursor", "Shell", json!({ "command": ASKED, "cwd": "" }));
    assert_eq!(machine.hook("claude", &message).json()["permission"], "deny");
}

#[test]
fn a_byte_order_mark_and_line_breaks_are_read_past() {
    let machine = Machine::new();
    let input = format!("\u{feff}{:#}\r\n", machine.message("cursor", ASKED));
    assert_eq!(
        Ran::of(machine.command(BINARY).args(["hook", "cursor"]), input.as_bytes()).decision(),
        "ask"
    );
}

#[test]
fn a_session_may_delete_what_it_was_seen_to_create() {
    let machine = Machine::new();
    let write = json!({ "file_path": "scratch.txt", "content": "x" });
    assert_eq!(
        machine.hook("claude", &tool_message(&machine, "claude", "Write", write)).decision(),
        "allow"
    );
    machine.write("work/app/scratch.txt", "x");
    let mut delete = machine.message("claude", "rm scratch.txt");
    assert_eq!(machine.hook("claude", &delete).decision(), "allow");
    delete["session_id"] = "another".into();
    assert_eq!(machine.hook("claude", &delete).decision(), "ask");
}

#[test]
fn headless_allow_lets_only_an_ask_through_and_only_where_nobody_can_answer() {
    let machine = Machine::new();
    machine.write(".config/cmdguard/rules.toml", "headless = \"allow\"\n");
    assert_eq!(machine.shell("codex", ASKED).decision(), "allow");
    assert_eq!(machine.shell("codex", DENIED).decision(), "deny");
    assert_eq!(machine.shell("claude", ASKED).decision(), "ask");
}
