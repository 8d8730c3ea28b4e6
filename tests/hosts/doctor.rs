//! `doctor` on healthy and broken installs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::machine::{BINARY, HOSTS, Machine};

const CLAUDE: &str = ".claude/settings.json";

fn assert_reports(machine: &Machine, code: i32, text: &str) {
    let ran = machine.run(&["doctor"]);
    assert!(ran.code == code && ran.out.contains(text), "{text}: {ran:?}");
}

fn settings(matcher: &str, command: &str) -> String {
    let group = json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] });
    json!({ "hooks": { "PreToolUse": [group] } }).to_string()
}

#[test]
fn every_installed_hook_is_seen_to_stop_and_nothing_is_logged() {
    let machine = Machine::new();
    assert_reports(&machine, 1, "No agent is guarded");
    machine.run(&[&["install"], &HOSTS[..]].concat());
    let ran = machine.run(&["doctor"]);
    assert_eq!((ran.code, ran.out.matches("The hook stopped").count()), (0, 6), "{ran:?}");
    assert!(ran.out.contains("/hooks.\n") && !ran.out.contains("differs"), "{ran:?}");
    assert!(!machine.state().exists());

    let key = format!("{}/.codex/hooks.json:pre_tool_use:0:0", machine.home.display());
    machine
        .write(".codex/config.toml", &format!("[hooks.state.'{key}']\ntrusted_hash = 'sha256:0'"));
    assert!(!machine.run(&["doctor"]).out.contains("/hooks.\n"));
}

#[test]
fn a_hook_that_would_not_stop_a_command_fails() {
    let machine = Machine::new();
    let line = format!("{BINARY} hook claude");
    for (text, expected) in [
        (settings("Bash", "/gone/cmdguard hook claude"), "The hook failed"),
        (settings("Bash", &format!("{line} >/dev/null")), "NOT stopped"),
        (settings("Bash", &format!("{BINARY} hook gemini")), "NOT stopped"),
        (settings("Write|Edit", &line), "leaves out shell commands"),
        (settings("Bash", &line).replace("PreToolUse", "PostToolUse"), "leaves out shell commands"),
        (
            settings("Bash", &line).replacen('{', "{\"disableAllHooks\":true,", 1),
            "turns all hooks off",
        ),
        ("{ broken".into(), CLAUDE),
    ] {
        machine.write(CLAUDE, &text);
        assert_reports(&machine, 1, expected);
    }
    machine.write(CLAUDE, &settings("Bash", &line));
    assert_reports(&machine, 0, "The entry differs");
}

#[test]
fn a_projects_own_code_is_not_run() {
    let machine = Machine::new();
    machine.write("work/app/cmdguard", "#!/bin/sh\ntouch ran\n");
    let own = format!("{}/cmdguard", machine.project);
    fs::set_permissions(&own, fs::Permissions::from_mode(0o755)).unwrap();
    for start in [&format!("touch ran; {BINARY}"), "./cmdguard", &own] {
        machine.write(
            "work/app/.claude/settings.json",
            &settings("Bash", &format!("{start} hook claude")),
        );
        assert_reports(&machine, 1, "Not tested");
        assert!(!machine.home.join("work/app/ran").exists());
    }
    machine.run(&["install", "claude", "--project"]);
    assert_reports(&machine, 0, "The hook stopped");
}

#[test]
fn other_guards_and_mistakes_in_the_rules_are_named() {
    let machine = Machine::new();
    machine.write(CLAUDE, &settings("Bash", "npx -y cc-safety-net --claude-code"));
    machine.run(&["install", "claude"]);
    assert_reports(&machine, 0, "Another guard, cc-safety-net,");
    machine.write(".config/opencode/opencode.jsonc", r#"{"plugin": ["cc-safety-net@latest"]}"#);
    assert_reports(&machine, 0, "OpenCode: Another guard");

    machine.write(
        ".pi/agent/settings.json",
        r#"{"packages": ["npm:cmdguard", {"source": "npm:pi-command-guard@1"}]}"#,
    );
    assert_reports(&machine, 1, "keeps pi from starting");
    machine.write(".pi/agent/settings.json", r#"{"packages": ["npm:cmdguard"]}"#);
    assert_reports(&machine, 0, "npm:cmdguard is installed");

    machine.write(".config/cmdguard/rules.toml", "profiles = [\n");
    assert_reports(&machine, 1, "rules.toml");
}

#[test]
fn a_fault_of_the_configuration_is_not_blamed_on_the_install() {
    let machine = Machine::new();
    machine.run(&["install", "claude"]);
    for (layer, cause) in
        [("{", "stops even a harmless"), (r#"{"enabled": false}"#, "lets the test")]
    {
        machine.write(".config/cmdguard/rules.json", layer);
        assert_reports(&machine, 1, cause);
        assert!(!machine.run(&["doctor"]).out.contains("cmdguard install claude"));
    }
}
