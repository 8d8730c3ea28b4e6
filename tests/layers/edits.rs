//! Edits from a chat, and changes on disk while a session runs.

use serde_json::json;

use super::home::*;

#[test]
fn guard_edits_go_to_the_managed_file_alone() {
    let home = Home::with(USER, json!({ "addRules": [{ "id": "mine", "pattern": "^mine" }] }));
    let before = home.read(USER);
    let mut chat = home.serve();
    for line in [
        "add new \"^one\"",
        "remove mine",
        "update git-force-push \"^two\"",
        "update new \"^three\"",
    ] {
        chat.say(&format!("/guard {line}"));
    }
    home.expect("ask", &["two", "three"]);
    home.expect("allow", &["one", "mine", "git push -f"]);
    assert_has(&home.read(MANAGED), "\"version\": 1");
    chat.say("/guard remove new");
    home.expect("allow", &["three"]);
    chat.say("/guard off");
    home.expect("allow", &["sudo ls"]);
    chat.say("/guard on");
    home.expect("ask", &["sudo ls"]);
    assert_has(&home.status(), "Problems: none");
    chat.say("/guard reset rules");
    home.expect("ask", &["mine", "git push -f"]);
    assert_eq!(home.read(USER), before);
}

#[test]
fn an_edit_that_cannot_work_is_refused() {
    let home = Home::new();
    let mut chat = home.serve();
    assert_has(&chat.say("/guard add new \"(\""), "bad regex");
    assert_has(&chat.say("/guard add git-force-push x"), "already a rule");
    assert_has(&chat.say("/guard remove git-force-psh"), "nearest valid name is `git-force-push`");
    assert_has(&chat.say("/guard remove guard-tamper"), "locked");
    assert!(!home.path(MANAGED).exists());
    home.write(MANAGED, "{ \"broken");
    assert_has(&chat.say("/guard off"), "managed.json");
    assert_eq!(home.read(MANAGED), "{ \"broken");
}

#[test]
fn git_guards_keeps_other_keys_and_trusts_only_its_own() {
    let home = Home::with(USER, json!({ "profiles": ["lockdown"] }));
    let mut chat = home.serve();
    assert_has(&chat.say("/git-guards"), "does not exist");
    home.write(GIT_GUARDS, "\u{feff}{\r\n\t// Ours\r\n\t\"enabled\": false\r\n}\r\n");
    assert_has(&chat.say("/git-guards off"), "Git guards are off");
    let expected =
        "\u{feff}{\r\n\t// Ours\r\n\t\"enabled\": false,\r\n\t\"disableGitGuards\": true\r\n}\r\n";
    assert_eq!(home.read(GIT_GUARDS), expected);
    home.expect("allow", &["git commit -m x"]);
    home.expect("deny", &["git push -f", "sudo ls"]);
    assert_has(&chat.say("/git-guards on"), "Git guards are on");
    home.expect("deny", &["git commit -m x"]);
}

#[test]
fn trust_records_what_was_shown_and_not_what_came_later() {
    let home = Home::with(PROJECT, json!({ "removeRules": ["history-clear"] }));
    let mut chat = home.serve();
    assert_has(&chat.say("/guard trust"), "turn off rule `history-clear`");
    home.layer(PROJECT, json!({ "enabled": false }));
    assert_has(&chat.send(json!({ "confirmed": {} })), "Trusted 1 file");
    home.expect("ask", &["git push -f"]);
}

#[test]
fn a_change_applies_on_the_next_check() {
    let home = Home::new();
    let mut chat = home.serve();
    for round in 0..20 {
        home.layer(
            PROJECT,
            json!({ "addRules": [{ "id": format!("r{}", round % 10), "pattern": "^one" }] }),
        );
        assert_has(&chat.say("/guard check one"), &format!("r{}", round % 10));
    }
    home.layer(PROJECT, json!({ "removeRules": ["git-force-push"] }));
    assert_has(&chat.say("/guard check git push -f"), "git-force-push");
    home.trust();
    assert!(!chat.say("/guard check git push -f").contains("git-force-push"));
    std::fs::remove_file(home.path(PROJECT)).unwrap();
    assert_has(&chat.say("/guard check git push -f"), "git-force-push");
}

#[test]
fn the_starter_is_written_once_and_overrides_nothing() {
    let home = Home::new();
    drop(home.serve());
    assert_has(&home.read(USER_GUARD), "\"defaultMode\": \"confirm\"");
    home.layer(USER, json!({ "defaultMode": "deny" }));
    home.expect("deny", &["git push -f"]);
    home.write(USER_GUARD, "{} // mine");
    drop(home.serve());
    assert_eq!(home.read(USER_GUARD), "{} // mine");
}

#[cfg(unix)]
#[test]
fn a_write_keeps_the_mode_and_the_symlink() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::with("dotfiles/managed.json", json!({ "audit": true }));
    home.link(MANAGED, "dotfiles/managed.json");
    std::fs::set_permissions(home.path(MANAGED), PermissionsExt::from_mode(0o640)).unwrap();
    let mut chat = home.serve();
    chat.say("/guard off");
    assert!(home.path(MANAGED).is_symlink());
    assert_eq!(home.path(MANAGED).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_has(
        &home.read("dotfiles/managed.json"),
        "\"audit\": true,\n  \"version\": 1,\n  \"enabled\": false",
    );

    home.link(GIT_GUARDS, "dotfiles/managed.json");
    assert_has(&chat.say("/git-guards off"), "not a regular file");
}
