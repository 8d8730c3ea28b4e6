use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::{FORCE_PUSH, Server, step};

/// A session whose `DCG_BIN` is a mock, which answers as the command's first word says.
fn server(config: serde_json::Value, timeout_ms: &str) -> Server {
    let mock = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/serve/mock-dcg.sh");
    Server::with(config, "client", &[("DCG_BIN", mock), ("DCG_PI_TIMEOUT_MS", timeout_ms)])
}

#[test]
fn it_adds_findings_and_clears_none() {
    let mut server = server(json!({}), "20000");
    assert_eq!(server.started["extraMs"], 20000);
    step!(server.bash("ls"), "run");
    step!(server.bash(FORCE_PUSH), "ask", "git-force-push");
    step!(server.bash("risky 'a b'"), "ask", "dcg:mock:risky", "The mock objects.", "critical");
    step!(server.answer("allow", ""), "run");
}

#[test]
fn guard_json_decides_what_its_findings_cost() {
    let rules = json!({"rules": [{"command": "risky now*", "mode": "deny"}]});
    let mut by_rule = server(rules, "20000");
    step!(by_rule.bash("risky now"), "block");
    step!(by_rule.bash("risky later"), "ask");
    step!(server(json!({"defaultMode": "deny"}), "20000").bash("risky"), "block");
}

#[test]
fn anything_but_a_clear_answer_denies() {
    let mut patient = server(json!({}), "20000");
    for command in ["garbage", "silent", "contradict", "crash"] {
        step!(patient.bash(command), "block", "second-opinion-failed");
    }
    step!(server(json!({}), "300").bash("hang"), "block", "did not answer");
    let mut missing = Server::with(json!({}), "client", &[("DCG_BIN", "/no/such/dcg")]);
    step!(missing.bash("ls"), "block", "could not be started");
}

#[test]
fn cmdguard_does_not_ask_itself() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("dcg");
    symlink(fs::canonicalize(env!("CARGO_BIN_EXE_cmdguard")).unwrap(), &link).unwrap();
    let mut server = Server::with(json!({}), "client", &[("DCG_BIN", link.to_str().unwrap())]);
    assert!(!step!(server.bash(FORCE_PUSH), "ask").to_string().contains("dcg"));
}
