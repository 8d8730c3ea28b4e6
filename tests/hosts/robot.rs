//! `--robot test`, as a caller of dcg reads it.

use serde_json::json;

use crate::machine::{ASKED, Machine};

#[test]
fn the_status_and_the_object_agree() {
    let machine = Machine::new();
    for command in ["ls", ""] {
        let ran = machine.run(&["--robot", "test", command]);
        assert_eq!((ran.code, &ran.json()["decision"]), (0, &json!("allow")));
        assert_eq!(ran.json()["command"], command);
    }
    let ran = machine.run(&["--robot", "test", ASKED]);
    let reply = ran.json();
    assert_eq!(
        (ran.code, &reply["decision"], &reply["schema_version"]),
        (1, &json!("deny"), &json!(1))
    );
    let text = |key: &str| reply[key].as_str().unwrap();
    assert_eq!(text("rule_id"), format!("{}:{}", text("pack_id"), text("pattern_name")));
    assert!(text("reason").contains(text("pattern_name")));
    assert_eq!(reply["matched_span"], json!([0, ASKED.len()]));
}

#[test]
fn a_command_that_looks_like_an_option_is_judged_and_bad_arguments_end_with_2() {
    let machine = Machine::new();
    assert_eq!(machine.run(&["--robot", "test", &format!("--help; {ASKED}")]).code, 1);
    assert_eq!(machine.run(&["--robot", "test", "--", ASKED]).code, 1);
    assert_eq!(machine.run(&["--robot", "test"]).code, 2);
    assert_eq!(machine.run(&["--robot", "test", "git", "push"]).code, 2);
}
