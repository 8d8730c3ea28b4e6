use serde_json::json;

use crate::{FORCE_PUSH, Server, step};

#[test]
fn an_allowed_command_stays_allowed_but_only_as_it_was() {
    let mut server = Server::new(json!({}));
    step!(server.bash(FORCE_PUSH), "ask");
    step!(server.answer("allow", ""), "run", "1 asked, 1 allowed, 0 blocked");
    step!(server.bash(FORCE_PUSH), "run");
    step!(server.bash("git push --force origin main"), "ask");
    step!(server.alone("exec_command", json!({"cmd": FORCE_PUSH, "workdir": ".."})), "ask");
}

#[test]
fn an_approval_does_not_stretch_to_a_larger_loss() {
    let mut server = Server::new(json!({}));
    server.write("src/first.rs", "work");
    step!(server.bash("rm -rf src"), "ask");
    server.write("src/second.rs", "written while the dialog was open");
    step!(server.answer("allow", ""), "ask", "second.rs");
    step!(server.answer("allow", ""), "run");
    std::fs::remove_file(server.project.join("src/first.rs")).unwrap();
    step!(server.bash("rm -rf src"), "run");
    server.write("src/third.rs", "more");
    step!(server.bash("rm -rf src"), "ask");
}

#[test]
fn an_allowed_rule_hides_no_other_rule() {
    let mut server = Server::new(json!({}));
    step!(server.bash("sudo true"), "ask");
    step!(server.answer("allowRule", ""), "run");
    step!(server.bash("sudo id"), "run");
    step!(server.bash("sudo git push --force"), "ask", "git-force-push");
    step!(server.bash("sudo rm -rf /"), "block");
}

#[test]
fn only_an_explicit_block_is_remembered() {
    let mut server = Server::new(json!({}));
    for choice in ["cancel", "timeout"] {
        step!(server.bash(FORCE_PUSH), "ask");
        step!(server.answer(choice, ""), "block", "cmdguard blocked a call");
    }
    step!(server.bash(FORCE_PUSH), "ask");
    step!(server.answer("block", ""), "block");
    assert!(step!(server.bash(FORCE_PUSH), "block", "earlier")["notices"].is_null());
    server.slash("guard reset");
    step!(server.bash(FORCE_PUSH), "ask");
}

#[test]
fn a_replacement_runs_only_if_it_is_clean() {
    let mut server = Server::new(json!({}));
    for flagged in [FORCE_PUSH, "sudo git push", " "] {
        step!(server.bash(FORCE_PUSH), "ask");
        step!(server.answer("edit", flagged), "block");
    }
    step!(server.alone("exec_command", json!({"cmd": FORCE_PUSH})), "ask");
    let reply = step!(server.answer("edit", "git push"), "run", "Yours did not run");
    assert_eq!(reply["step"]["replace"], json!({"cmd": "git push"}));
}

#[test]
fn instructions_reach_the_model_with_the_command_and_the_rule() {
    let mut server = Server::new(json!({}));
    server.bash(FORCE_PUSH);
    let reply = step!(server.answer("instruct", "open a pull request"), "block");
    for part in [FORCE_PUSH, "git-force-push", "open a pull request"] {
        assert!(reply["steer"].as_str().unwrap().contains(part), "{reply}");
    }
}

#[test]
fn a_prompt_holds_nothing_that_acts_on_a_terminal() {
    let mut server = Server::new(json!({}));
    let reply = step!(server.bash("git push --force '\x1b[2K\r\u{202e}\u{9b}'"), "ask", "u{202e}");
    for live in ["\\u001b", "\u{202e}", "\u{9b}"] {
        assert!(!reply.to_string().contains(live), "{reply}");
    }
}

#[test]
fn the_session_may_delete_what_it_created() {
    let mut server = Server::new(json!({}));
    server.write("older.txt", "work");
    step!(server.alone("write", json!({"path": "scratch.txt", "content": "x"})), "run");
    server.write("scratch.txt", "x");
    step!(server.bash("rm scratch.txt"), "run");
    step!(server.bash("rm older.txt"), "ask");
}
