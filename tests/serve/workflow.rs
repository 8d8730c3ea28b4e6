use serde_json::{Value, json};

use crate::{Server, step};

fn workflow(screen: &str) -> Server {
    Server::with(json!({"profiles": ["workflow"]}), screen, &[])
}

/// Runs the command as often as it may run, and sees the next try blocked.
#[track_caller]
fn exhaust(server: &mut Server, command: &str) {
    for _ in 0..2 {
        step!(server.bash(command), "run");
        server.end(false);
    }
    step!(server.bash(command), "block", "a third time");
}

#[test]
fn validation_needs_a_timeout_where_the_tool_has_one() {
    let mut server = workflow("none");
    for (command, timeout) in
        [("cargo check", Value::Null), ("npm test", json!(1500)), ("pytest", json!(0))]
    {
        let reply = server.alone("bash", json!({"command": command, "timeout": timeout}));
        let reply = step!(reply, "block", "validation-timeout");
        assert_eq!(reply["steer"], reply["step"]["reason"]);
    }
    step!(server.alone("bash", json!({"command": "pytest", "timeout": 1499})), "run");
    step!(server.alone("exec_command", json!({"cmd": "mypy ."})), "run");
    step!(server.alone("bash", json!({"command": "npm run build"})), "run");
    step!(Server::new(json!({})).alone("bash", json!({"command": "pytest"})), "run");
}

#[test]
fn validations_do_not_run_in_parallel() {
    let mut server = workflow("none");
    let second = json!({"command": "npx jest", "timeout": 9});
    step!(server.bash("cargo clippy"), "run");
    step!(server.call("bash", second.clone()), "block", "validation-parallel");
    server.send(json!({"ended": {"id": "1", "failed": true}}));
    step!(server.call("bash", second), "run");
}

#[test]
fn only_a_successful_change_permits_a_third_run() {
    let mut server = workflow("none");
    let write = json!({"path": "a.py", "content": ""});
    exhaust(&mut server, "pytest");
    server.alone("write", write.clone());
    server.end(true);
    server.bash("ls");
    server.end(false);
    step!(server.bash("pytest"), "block");
    step!(server.bash("pytest -x"), "run");

    server.alone("write", write);
    server.end(false);
    exhaust(&mut server, "pytest");
    server.bash("cargo fmt");
    server.end(false);
    exhaust(&mut server, "pytest");
    server.slash("guard reset");
    exhaust(&mut server, "pytest");
    step!(server.bash("sed -i s/a/b/ a.py && pytest"), "run");
}

#[test]
fn a_risky_git_operation_gets_one_rerun_even_if_it_changes_things() {
    let mut server = workflow("none");
    exhaust(&mut server, "git merge topic");
    exhaust(&mut server, "git checkout topic");
}

#[test]
fn a_pass_covers_one_run_of_one_command() {
    let mut server = workflow("none");
    server.write("draft.txt", "work");
    for (pass, command) in
        [("allow-discard", "git clean -fd"), ("allow-workspace", "cargo test --workspace")]
    {
        step!(server.bash(command), "block", pass);
        server.slash(&format!("guard {pass}"));
        step!(server.bash(&format!("{command}; git push --force")), "block", "git-force-push");
        step!(server.bash(command), "run");
        step!(server.bash(command), "block");
    }
}

#[test]
fn a_discard_approved_in_the_dialog_asks_again() {
    let mut server = workflow("client");
    step!(server.bash("git stash pop"), "ask");
    step!(server.answer("allow", ""), "run");
    step!(server.bash("git stash pop"), "ask");
}
