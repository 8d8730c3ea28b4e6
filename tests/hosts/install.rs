//! `install` and `uninstall` on settings as people keep them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::machine::{BINARY, HOSTS, Machine, Ran};

const CLAUDE: &str = ".claude/settings.json";
const USER_FILES: [&str; 6] = [
    CLAUDE,
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".copilot/hooks/cmdguard.json",
    ".cursor/hooks.json",
    ".config/opencode/plugins/cmdguard.ts",
];

fn json_file(machine: &Machine, file: &str) -> Value {
    serde_json::from_str(&machine.read(file)).unwrap()
}

#[test]
fn each_host_gets_a_fail_closed_entry_for_the_native_binary() {
    let machine = Machine::new();
    let install = [&["install"], &HOSTS[..]].concat();
    assert_eq!(machine.run(&install).code, 0);
    let texts = USER_FILES.map(|file| machine.read(file));
    insta::assert_snapshot!(texts[..5].join("").replace(BINARY, "BINARY"));
    assert!(texts[5].contains(&format!("const BINARY = \"{BINARY}\";")));

    assert_eq!(machine.run(&install).out.matches("already in").count(), 6);
    assert_eq!(USER_FILES.map(|file| machine.read(file)), texts);

    assert_eq!(machine.run(&["uninstall"]).out.matches("removed from").count(), 6);
    for file in USER_FILES {
        let left = fs::read_to_string(machine.home.join(file));
        assert_eq!(left.is_err(), file.contains("cmdguard"), "{file}");
        assert!(!left.unwrap_or_default().contains("cmdguard"));
    }
}

#[test]
fn with_no_host_named_those_that_are_present_are_chosen() {
    let machine = Machine::new();
    assert_eq!(machine.run_alone(&["install"]).code, 2);
    machine.write(".gemini/GEMINI.md", "");
    machine.write("bin/codex", "");
    assert_eq!(machine.run_alone(&["install"]).code, 0);
    let written = USER_FILES.into_iter().filter(|file| machine.home.join(file).exists());
    assert_eq!(written.collect::<Vec<_>>(), [".codex/hooks.json", ".gemini/settings.json"]);
}

#[test]
fn the_rest_of_the_file_survives_byte_for_byte() {
    let machine = Machine::new();
    for before in [
        "\u{feff}{\r\n\t// mine\r\n\t\"zebra\": 1.50,\r\n\t\"model\": \"x\"\r\n}\r\n",
        "{\n  \"hooks\": {\n    \"PreToolUse\": [\n      { \"matcher\": \"Bash\", \"hooks\": [{ \"command\": \"lint hook\" }] }\n    ],\n    \"Stop\": []\n  }\n}",
    ] {
        machine.write(CLAUDE, before);
        machine.run(&["install", "claude"]);
        assert!(machine.read(CLAUDE).contains("hook claude"));
        machine.run(&["uninstall", "claude"]);
        assert_eq!(machine.read(CLAUDE), before);
    }
}

#[test]
fn an_older_entry_is_replaced_and_its_neighbour_kept() {
    let machine = Machine::new();
    let hooks = json!([{ "command": "npx cmdguard hook claude" }, { "command": "lint" }]);
    machine.write(
        CLAUDE,
        &json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": hooks }] } }).to_string(),
    );
    machine.run(&["install", "claude"]);
    let groups = &json_file(&machine, CLAUDE)["hooks"]["PreToolUse"];
    assert_eq!(groups[0]["hooks"], json!([{ "command": "lint" }]));
    assert_eq!(groups[1]["hooks"][0]["command"], format!("{BINARY} hook claude"));
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone_and_the_others_go_on() {
    let machine = Machine::new();
    for (host, file, text) in [
        ("claude", CLAUDE, "{ \"model\": "),
        ("claude", CLAUDE, "{ \"hooks\": [] }"),
        ("claude", CLAUDE, "[]"),
        ("opencode", USER_FILES[5], "// my own plugin"),
    ] {
        machine.write(file, text);
        let ran = machine.run(&["install", host, "gemini"]);
        assert!(ran.code == 2 && ran.err.contains(file) && ran.out.contains("Gemini"), "{ran:?}");
        machine.run(&["uninstall", host]);
        assert_eq!(machine.read(file), text);
    }
}

#[test]
fn a_linked_private_file_stays_linked_and_private() {
    let machine = Machine::new();
    machine.write("dotfiles/claude.json", "{}");
    let (real, link) =
        (machine.home.join("dotfiles/claude.json"), machine.home.join("conf/settings.json"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    fs::create_dir(machine.home.join("conf")).unwrap();
    symlink(&real, &link).unwrap();
    Ran::of(
        machine
            .command(BINARY)
            .args(["install", "claude"])
            .env("CLAUDE_CONFIG_DIR", link.parent().unwrap()),
        b"",
    );
    assert!(link.is_symlink() && machine.read("dotfiles/claude.json").contains("hook claude"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_dry_run_shows_the_change_and_project_keeps_to_the_project() {
    let machine = Machine::new();
    let ran = machine.run(&["install", "claude", "--project", "--dry-run"]);
    assert!(ran.out.contains("would be installed") && ran.out.contains("hook claude"), "{ran:?}");
    assert!(!machine.home.join("work/app/.claude").exists());

    machine.run(&["install", "claude", "--project"]);
    machine.run(&["uninstall", "--project", "--dry-run"]);
    machine.run(&["uninstall"]);
    assert!(machine.read("work/app/.claude/settings.json").contains("hook claude"));
    assert!(!machine.home.join(".claude").exists());
    machine.run(&["uninstall", "--project"]);
    assert_eq!(json_file(&machine, "work/app/.claude/settings.json"), json!({}));
}

#[test]
fn a_line_that_also_runs_the_users_commands_is_left_alone() {
    let machine = Machine::new();
    let settings = |command| {
        json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "command": command }] }] } }).to_string()
    };
    for command in [
        "lint && cmdguard hook claude",
        "audit; cmdguard hook claude",
        "cmdguard hook claude | tee log",
    ] {
        machine.write(CLAUDE, &settings(command));
        for verb in ["install", "uninstall"] {
            let ran = machine.run(&[verb, "claude"]);
            assert!(ran.code == 2 && ran.err.contains("by hand"), "{ran:?}");
            assert_eq!(machine.read(CLAUDE), settings(command));
        }
    }
    for command in ["'/R&D/cmdguard' hook claude", "cmdguard hook claude 2>&1 || exit 2"] {
        machine.write(CLAUDE, &settings(command));
        assert!(machine.run(&["uninstall", "claude"]).out.contains("removed from"), "{command}");
    }
}

#[test]
fn uninstall_finds_a_hook_in_each_of_a_projects_files() {
    let machine = Machine::new();
    let local = "work/app/.claude/settings.local.json";
    machine.run(&["install", "claude"]);
    machine.write(local, &machine.read(CLAUDE));
    assert!(machine.run(&["uninstall"]).out.contains("uninstall --project"));
    machine.run(&["uninstall", "--project"]);
    assert_eq!(json_file(&machine, local), json!({}));
    assert!(!machine.run(&["uninstall"]).out.contains("--project"));
}

#[test]
fn completions_know_the_subcommands_and_hosts() {
    let machine = Machine::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(machine.run(&["completions", shell]).out.contains("doctor"), "{shell}");
    }
    assert!(machine.run(&["completions", "bash"]).out.contains("claude codex"));
}
