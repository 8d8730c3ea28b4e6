use serde_json::{Value, json};

use crate::{FORCE_PUSH, Server, step};

#[test]
fn commands_that_only_look_say_what_they_found() {
    let mut server = Server::new(json!({}));
    for (line, expected) in [
        ("guard", "Rules allowed for this session: none"),
        ("guard status", "rules.json"),
        ("guard list", "history-clear"),
        ("guard list nonsense", "no pack"),
        ("guard check \"git push -f\"", "git-force-push"),
        ("guard check ls -l", "allow: ls -l"),
        ("guard explain git-force-push", "Catches:"),
        ("guard explain sudo ls", "privilege-escalation"),
        ("guard reload", "read again"),
        ("guard trust", "Nothing"),
        ("guard allow-discard", "`workflow` profile"),
        ("guard add only-an-id", "Usage:"),
        ("guard reset everything", "Usage:"),
        ("git-guards sideways", "Usage:"),
    ] {
        let shown = server.slash(line);
        assert!(shown.contains(expected), "/{line} showed {shown}");
    }
}

#[test]
fn edits_apply_to_the_next_call_until_they_are_dropped() {
    let mut server = Server::new(json!({}));
    server.slash(r#"guard add no-deploy "\bdeploy\s+prod""#);
    step!(server.bash("deploy prod"), "ask", "no-deploy");
    server.slash("guard update no-deploy 'deploy stage'");
    step!(server.bash("deploy prod"), "run");
    step!(server.bash("deploy stage"), "ask");
    server.slash("guard remove git-force-push");
    step!(server.bash(FORCE_PUSH), "run");
    server.slash("guard reset rules");
    step!(server.bash("deploy stage"), "run");
    step!(server.bash(FORCE_PUSH), "ask");

    let off = server.send(json!({"command": {"name": "guard", "arguments": "off"}}));
    assert_eq!(off["status"], "guard: off");
    step!(server.bash(FORCE_PUSH), "run");
    server.slash("guard on");
    step!(server.bash(FORCE_PUSH), "ask");
}

#[test]
fn a_project_loosens_only_after_the_user_confirms() {
    let mut server = Server::new(json!({}));
    server.write(".pi/command-guard/rules.json", r#"{"removeRules": ["git-force-push"]}"#);
    step!(server.bash(FORCE_PUSH), "ask", "/guard trust");
    let offer = server.send(json!({"command": {"name": "guard", "arguments": "trust"}}));
    assert!(offer["confirm"].as_str().unwrap().contains("git-force-push"));
    step!(server.bash(FORCE_PUSH), "ask");
    server.send(json!({"confirmed": {}}));
    step!(server.bash(FORCE_PUSH), "run");
}

#[test]
fn git_guards_switch_for_the_project() {
    let mut server = Server::new(json!({"profiles": ["lockdown"]}));
    step!(server.bash("git commit -m x"), "block");
    server.slash("git-guards off");
    step!(server.bash("git commit -m x"), "run");
    step!(server.bash(FORCE_PUSH), "block");
    server.slash("git-guards on");
    step!(server.bash("git commit -m x"), "block");
}

#[test]
fn subcommands_and_rule_ids_complete() {
    let mut server = Server::new(json!({}));
    let mut complete = |name, prefix| -> Vec<Value> {
        let reply = server.send(json!({"complete": {"name": name, "prefix": prefix}}));
        reply["completions"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|offer| offer["value"].clone())
            .collect()
    };
    assert_eq!(complete("guard", "allow"), ["allow-workspace", "allow-discard"]);
    assert_eq!(complete("guard", "reset r"), ["reset rules"]);
    assert_eq!(complete("guard", "explain git-force-p"), ["explain git-force-push"]);
    assert_eq!(complete("git-guards", "o"), ["on", "off"]);
}

#[test]
fn the_agent_cannot_give_another_pi_the_commands_that_edit() {
    let mut server = Server::new(json!({}));
    for prompt in ["/guard off", "/guard remove git-force-push", "/git-guards OFF"] {
        step!(server.bash(&format!("pi -p '{prompt}'")), "block", "guard-tamper");
    }
    step!(server.bash("pi -p '/guard status'"), "run");
}
