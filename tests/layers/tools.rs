//! `init`, `validate` and `status`.

use serde_json::json;

use super::home::*;

#[test]
fn init_writes_a_valid_starter_and_never_overwrites() {
    let mut home = Home::new();
    home.cwd = "app/src";
    for (arguments, file) in [(&["init"][..], PROJECT), (&["init", "--user"], USER)] {
        assert_has(&home.run(arguments).1, "Wrote");
        let starter: serde_json::Value = serde_json::from_str(&home.read(file)).unwrap();
        assert!(home.path(file).with_file_name(starter["$schema"].as_str().unwrap()).is_file());
        assert_eq!(home.run(&["validate"]).0, 0);
        home.write(file, "{} // mine");
        assert_has(&home.run(arguments).1, "already exists");
        assert_eq!(home.read(file), "{} // mine");
    }
}

#[test]
fn validate_runs_the_examples() {
    let home = Home::new();
    home.write("app/draft.toml", "[[addRules]]\nid = 'mine'\npattern = '^one'\ncatches = ['nice one', 'two']\nignores = [\n'echo one',\n'one more']");
    let (code, report) = home.run(&["validate", "draft.toml"]);
    assert_eq!(code, 1);
    assert_has(&report, "draft.toml:4: rule `mine` does not catch `two`");
    assert_has(&report, "draft.toml:7: rule `mine` does not ignore `one more`");
    assert_has(&report, "2 problems");
    assert_eq!(home.run(&["validate", "missing.toml"]).0, 2);
}

#[test]
fn status_shows_layers_profiles_rules_and_what_is_held_back() {
    let home = Home::new();
    assert_has(&home.status(), "Layers:   none");
    home.layer(USER, json!({ "profiles": ["workflow"], "addRules": [{ "pattern": "one" }] }));
    home.layer(PROJECT, json!({ "removeRules": ["git-force-push"] }));
    for part in [
        "Guard:    enabled",
        "balanced, workflow",
        "1 from layers",
        "(not trusted)",
        "turn off rule `git-force-push`",
    ] {
        assert_has(&home.status(), part);
    }
    home.trust();
    assert_has(&home.status(), "(trusted)\nProblems: none");
}
