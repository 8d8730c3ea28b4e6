//! An exception clears what it names and nothing else.

use serde_json::json;

use super::home::*;

#[test]
fn an_exception_is_for_one_rule_and_one_shape() {
    let home = Home::with(
        USER,
        json!({ "exceptions": [
            { "rule": "git-force-push", "command": "git push --force-with-lease origin feature/*" },
            { "rule": "recursive-deletion", "command": "rm -rf data/*" },
        ]}),
    );
    let push = "git push --force-with-lease origin";
    home.expect(
        "allow",
        &[&format!("{push} feature/a feature/b"), &format!("b=feature/a; nice {push} $b")],
    );
    home.expect("allow", &["rm -rf data/a", "rm -rf data/*"]);
    for rest in [
        "main",
        "feature/a main",
        "feature/$X",
        "feature/a; git push -f",
        "feature/a && rm -rf src",
    ] {
        home.expect("ask", &[&format!("{push} {rest}")]);
    }
    home.expect(
        "ask",
        &[
            "sudo rm -rf data/a",
            "rm -rf data/a src",
            "rm -rf data/../src",
            "rm -rf data/$X",
            "cd \"$X\" && rm -rf data/a",
            "ssh host rm -rf data/a",
            "cat list | xargs rm -rf data/a",
        ],
    );
}

#[test]
fn allowed_paths_cover_what_is_below_them() {
    let home = Home::with(
        USER,
        json!({ "allowPaths": [
            "data", { "rule": "recursive-deletion", "path": "~/notes" }, "o*/**/two",
        ]}),
    );
    ["app/database/file", "app/out/three"].iter().for_each(|file| home.write(file, "unsaved"));
    home.expect(
        "allow",
        &["rm -rf data", "rm data/a/one", "cd data && rm -rf a", "rm -rf ~/notes", "rm out/two"],
    );
    home.expect(
        "ask",
        &[
            "rm -rf data src",
            "rm -rf data/../src",
            "rm -rf database",
            "rm -rf data/$X",
            "rm -rf out",
            "rm ~/notes/todo",
            "sudo rm -rf data",
            "ssh host rm -rf ~/notes",
        ],
    );
}

#[test]
fn a_plain_allowed_path_lifts_no_deny_but_a_profiles() {
    let home = Home::with(USER, json!({ "allowPaths": ["~"], "profiles": ["lockdown"] }));
    home.expect("allow", &["rm ~/notes/todo"]);
    home.expect("deny", &["rm -rf ~"]);
}

#[test]
fn many_allowed_losses_do_not_hide_one_that_is_not() {
    let home = Home::with(USER, json!({ "allowPaths": ["clean/a*"] }));
    (0..1500).for_each(|number| home.write(&format!("app/clean/a{number}"), "unsaved"));
    home.write("app/clean/z", "unsaved");
    home.expect("ask", &["rm -rf clean"]);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_carry_an_allowance_elsewhere() {
    let home = Home::with(USER, json!({ "allowPaths": ["data", "cache"] }));
    home.link("app/cache", "notes");
    home.link("app/data/link", "notes");
    home.expect("ask", &["rm -rf cache/", "rm -rf data/link/", "rm -rf ~/notes"]);
}

#[test]
fn protected_paths_stop_every_change_but_no_read() {
    let home = Home::with(
        USER,
        json!({ "protectPaths": ["clean/file", "*.lock"], "allowPaths": ["clean"] }),
    );
    for command in [
        "rm clean/file",
        "rm -rf clean",
        "sed -i s/a/b/ clean/file",
        "mv clean other",
        "echo > a.lock",
    ] {
        assert_has(&home.verdict(command).to_string(), "protected-path");
    }
    home.expect("allow", &["cat clean/file", "touch clean/other", "echo x > src/a.lock"]);
}

#[test]
fn a_layer_turns_packs_on_and_changes_actions() {
    let home = Home::with(
        USER,
        json!({ "updateRules": [
            { "id": "history-clear", "action": "deny" }, { "id": "recursive-deletion", "weigh": false },
        ]}),
    );
    home.expect("deny", &["history -c"]);
    home.expect("ask", &["rm -r clean"]);
    let optional = cmdguard::RULES
        .rules
        .iter()
        .find(|rule| rule.optional && rule.action != cmdguard::Decision::Allow)
        .unwrap();
    let action =
        || home.run(&["explain", &cmdguard::RULES[optional.id]]).1.contains("Action:   allow");
    assert!(action());
    home.layer(PROJECT, json!({ "packs": [&cmdguard::RULES[optional.pack]] }));
    assert!(!action());
}

#[cfg(unix)]
#[test]
fn a_rule_about_searches_sees_through_a_symlink() {
    let rule = json!({ "match": { "effect": "search", "path": "*/vault" } });
    let home = Home::with(USER, json!({ "addRules": [rule] }));
    home.link("app/link", "app/vault");
    home.expect("ask", &["find vault", "find link/ -name x"]);
    home.expect("allow", &["find other"]);
}
