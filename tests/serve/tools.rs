use serde_json::json;

use crate::{FORCE_PUSH, Server, step};

#[test]
fn every_spelling_of_a_secret_is_seen() {
    let mut server = Server::new(json!({}));
    server.write(".env", "KEY=1");
    let url = format!("file://{}/%2Eenv", server.project.display());
    for path in [".env", "@.env", "~/project/.env", "missing/../.env", &url] {
        step!(server.alone("read", json!({"path": path})), "ask");
        step!(server.alone("grep", json!({"pattern": "KEY", "path": path})), "ask");
    }
    for glob in ["**/.env*", "./.env", "{*.md,.env}", ".{env,npmrc}"] {
        step!(server.alone("grep", json!({"pattern": "KEY", "glob": glob})), "ask", "secret-");
    }
    step!(server.alone("grep", json!({"glob": "{a,b}".repeat(64)})), "ask", "unreadable-call");
    for glob in ["*.rs", "src/**/*.{ts,tsx}", "!.env"] {
        step!(server.alone("grep", json!({"pattern": "KEY", "glob": glob})), "run");
    }
    step!(server.alone("read", json!({"path": "README.md"})), "run");
}

#[test]
fn file_tools_cannot_change_the_guard() {
    let mut server = Server::new(json!({}));
    let path = "~/.pi/agent/command-guard/rules.json";
    let edits = json!([{"oldText": "{", "newText": "{\"enabled\": false"}]);
    step!(server.alone("write", json!({"path": path, "content": "{}"})), "block");
    step!(server.alone("edit", json!({"path": path, "edits": edits})), "block");
    let patch = "*** Begin Patch\n*** Add File: .pi/guard.json\n+{}\n*** End Patch";
    step!(server.alone("apply_patch", json!({"input": patch})), "block");
    step!(server.alone("write", json!({"path": "notes.md", "content": FORCE_PUSH})), "run");
}

#[test]
fn what_cannot_be_read_asks_and_unknown_tools_pass() {
    let mut server = Server::new(json!({}));
    step!(server.alone("powershell", json!({"command": "dir"})), "ask");
    step!(server.alone("exec_command", json!({"cmd": "dir", "shell": r"C:\bin\PWSH.exe"})), "ask");
    step!(server.alone("bash", json!({"script": "ls"})), "ask", "unreadable-call");
    step!(server.alone("bash", json!("ls")), "ask", "unreadable-call");
    step!(server.alone("ls", json!({"path": "."})), "run");
}

#[test]
fn the_shell_prefix_counts() {
    let mut server = Server::new(json!({}));
    let call = json!({"id": "a", "tool": "bash", "input": {"command": "ship"}, "cwd": server.project,
        "shellCommandPrefix": "ship() { git push --force; }"});
    step!(server.send(json!({"call": call})), "ask", "git-force-push");
}

#[test]
fn keys_for_a_process_are_confirmed_every_time() {
    let mut server = Server::new(json!({}));
    let keys = |chars| json!({"session_id": 1, "chars": chars});
    step!(server.alone("write_stdin", keys("")), "run");
    for _ in 0..2 {
        step!(server.alone("write_stdin", keys("y\n")), "ask", "process-input");
        step!(server.answer("allow", ""), "run");
    }
    step!(server.alone("write_stdin", keys("rm -rf /\n")), "block");
}

#[test]
fn a_script_written_by_a_sibling_is_seen_in_either_order() {
    let mut server = Server::new(json!({}));
    server.write("ship.sh", "echo harmless");
    let (write, run) =
        (json!({"path": "ship.sh", "content": FORCE_PUSH}), json!({"command": "bash ship.sh"}));
    step!(server.alone("write", write.clone()), "run");
    step!(server.call("bash", run.clone()), "ask", "git-force-push");

    step!(server.alone("bash", run.clone()), "run");
    step!(
        server.call("bash", json!({"command": "echo 'git push -f' > ship.sh"})),
        "ask",
        "runs together"
    );
    step!(server.call("write", write.clone()), "ask", "git-force-push", "bash ship.sh");
    step!(server.answer("allow", ""), "run");
    step!(server.call("write", json!({"path": "other", "content": ""})), "run");
}

#[test]
fn a_call_that_has_ended_is_no_sibling() {
    let mut server = Server::new(json!({}));
    server.write("ship.sh", "echo harmless");
    step!(server.bash("bash ship.sh"), "run");
    server.end(false);
    step!(server.call("write", json!({"path": "ship.sh", "content": FORCE_PUSH})), "run");
}

#[test]
fn a_batch_has_a_limit() {
    let mut server = Server::new(json!({}));
    let mut write =
        |number| server.call("write", json!({"path": format!("f{number}"), "content": ""}));
    for number in 0..256 {
        step!(write(number), "run");
    }
    step!(write(256), "block", "batch-too-large");
    step!(server.call("read", json!({"path": "f1"})), "run");
    step!(server.bash("ls"), "run");
}

#[test]
fn commands_that_write_fill_a_batch_sooner_than_those_that_do_not() {
    let mut server = Server::new(json!({}));
    let mut append =
        |number| server.call("bash", json!({"command": format!("echo x >> f{number}")}));
    for number in 0..=64 {
        step!(append(number), "run");
    }
    step!(append(65), "block", "batch-too-large");
    step!(server.call("bash", json!({"command": "ls"})), "run");
}
