//! Where layers are found, how they may be saved, and what becomes of their mistakes.

use serde_json::json;

use super::home::*;

#[test]
fn every_place_is_read_in_order() {
    let files = [
        ".config/cmdguard/rules.toml",
        USER,
        USER_RULES,
        ".pi/agent/command-guard/rules.toml",
        USER_GUARD,
        "app/.cmdguard/rules.toml",
        PROJECT,
        "app/.pi/command-guard/rules.json",
        "app/.pi/command-guard/rules.toml",
        "app/.pi/guard.json",
        GIT_GUARDS,
        "app/src/.pi/guard.json",
        "explicit.toml",
        MANAGED,
    ];
    let mut home =
        Home::with(".cmdguard/rules.json", json!({ "addRules": [{ "pattern": "^above" }] }));
    for (number, file) in files.iter().enumerate() {
        if file.ends_with("toml") {
            home.write(file, format!("[[rule]]\npattern = '^p{number}$'"));
        } else {
            home.layer(file, json!({ "addRules": [{ "pattern": format!("^p{number}$") }] }));
        }
    }
    home.variables.push(("PI_GUARD_CONFIG", "../../explicit.toml".into()));
    home.cwd = "app/src";
    for number in 0..files.len() {
        assert_eq!(
            home.verdict(&format!("p{number}"))["findings"][0]["rule"],
            format!("custom-{}", 23 + number)
        );
    }
    home.expect("allow", &["above"]);
    assert_has(&home.run(&["check", "--cwd", "../out", "p6"]).1, "ask");
    assert_has(&home.run(&["check", "--cwd", "../out", "p11"]).1, "allow");
}

#[test]
fn a_file_works_as_people_save_it() {
    let home = Home::new();
    home.write(USER, "\u{feff}// Mine\r\n{ /* all */ \"addRules\": [\r\n{ \"pattern\": \"^one\", \"action\": \"DENY\", },\r\n], }\r\n");
    home.write(".config/cmdguard/rules.toml", "\u{feff}profiles = 'Confirm' # mine\r\n");
    home.write(USER_GUARD, "");
    home.write(USER_RULES, "// Nothing yet\n");
    home.expect("deny", &["one"]);
    home.expect("ask", &["rm -r clean"]);
    assert_has(&home.status(), "Problems: none");
}

#[test]
fn each_mistake_is_named_and_the_rest_applies() {
    let home = Home::new();
    home.write(
        USER,
        r#"{
        "removRules": [],
        "dialogTimeoutMs": "long",
        "addRules": [
            7,
            { "id": "kept", "pattern": "^one", "severty": "low", "except": ["(x"] },
            { "id": "broken", "pattern": "[a" },
            { "id": "also-kept", "action": "denny", "match": { "command": "^two$" } },
            { "id": "unbuildable", "pattern": "(a{1000}){1000}{" }
        ],
        "exceptions": [{ "rule": "git-force-push", "command": "git *", "pth": "x" }],
        "allowPaths": [{ "rules": "recursive-deletion", "path": "src" }],
        "removeRules": ["git-force-psuh"],
        "profiles": ["lockdwn"]
    }"#,
    );
    home.write(
        ".config/cmdguard/rules.toml",
        "enabled = true\n\n[[addRules]]\npattern = '^three'\nLabel = 'x'\n",
    );
    let (code, report) = home.run(&["validate"]);
    assert_eq!(code, 1);
    for problem in [
        "rules.json:2: unknown key `removRules`; the nearest valid name is `removeRules`",
        "rules.json:3: `dialogTimeoutMs` has the wrong type: expected a number",
        "rules.json:5: `addRules` has the wrong type",
        "rules.json:6: unknown key `severty`; the nearest valid name is `severity`",
        "rules.json:6: bad regex `(x`",
        "rules.json:7: rule `broken`: bad regex `[a`",
        "rules.json:8: `action` cannot be `denny`; the nearest valid name is `deny`",
        "rules.json:9: rule `unbuildable`: bad regex",
        "rules.json:11: unknown key `pth`",
        "rules.json:12: unknown key `rules`; the nearest valid name is `rule`",
        "rules.json:13: there is no rule `git-force-psuh`; the nearest valid name is `git-force-push`",
        "rules.json:14: there is no profile `lockdwn`; the nearest valid name is `lockdown`",
        "rules.toml:5: unknown key `Label`; the nearest valid name is `label`",
    ] {
        assert_has(&report, problem);
    }
    home.expect("ask", &["one", "two", "three", "git push -f", "rm -rf src"]);
    home.expect("allow", &["ls a"]);
}

#[test]
fn a_repeated_key_is_reported() {
    let home = Home::new();
    home.write(USER, "{\n\"addRules\": [],\n\"addRules\": []\n}");
    assert_has(&home.status(), "duplicate field `addRules`");
}

#[test]
fn a_file_that_cannot_be_read_makes_every_command_ask() {
    let utf16: Vec<_> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let large = format!("{{}}{}", " ".repeat(1024 * 1024));
    let messy = json!({ "addRules": vec![1; 200] }).to_string();
    let deep = format!("{{\"x\":{}", "[".repeat(100_000));
    let home = Home::with(USER, json!({ "headless": "allow" }));
    for (content, cause) in [
        (&b"{\n\"addRules\": [\n"[..], "rules.json:"),
        (b"[]", "does not hold a JSON object"),
        (b"{ \"version\": 2 }", "needs a newer cmdguard"),
        (&utf16, "not UTF-8"),
        (large.as_bytes(), "larger than 1 MiB"),
        (messy.as_bytes(), "more than 100 mistakes"),
        (deep.as_bytes(), "nesting depth"),
    ] {
        home.write(PROJECT, content);
        home.expect("ask", &["ls"]);
        home.expect("deny", &["rm -rf ~"]);
        let explanation = home.verdict("ls")["findings"][0]["explanation"].to_string();
        assert_has(&explanation, cause);
        assert_has(&explanation, ".cmdguard");
        assert_has(&home.status(), "headless deny");
    }
    assert_has(&home.run(&["check", "--profile", "lockdown", "ls"]).1, "deny");
}

#[cfg(unix)]
#[test]
fn what_is_no_file_cannot_be_read_either() {
    let mut home = Home::new();
    home.link(USER, "moved.json");
    home.link(PROJECT, "/dev/zero");
    home.write("app/.pi/guard.json/inside", "");
    home.variables.push(("PI_GUARD_CONFIG", "missing.json".into()));
    let verdict = home.verdict("ls").to_string();
    assert_eq!(verdict.matches("not a regular file").count(), 2);
    assert_has(&verdict, "symlink cannot be followed");
    assert_has(&verdict, "PI_GUARD_CONFIG names it");
}

#[test]
fn a_files_text_cannot_repaint_the_terminal() {
    let home = Home::with(
        PROJECT,
        json!({
            "\u{1b}[2J": 1, "removeRules": ["\u{202e}x"],
            "updateRules": [{ "id": "git-force-push", "label": "\u{1b}[1A\nNothing is held back" }],
        }),
    );
    for subcommand in ["status", "validate", "trust"] {
        let shown = home.run(&[subcommand]).1;
        assert!(!shown.contains(['\u{1b}', '\u{202e}']) && !shown.contains("\nNothing"), "{shown}");
    }
}

#[test]
fn a_thousand_rules_all_apply() {
    let rule =
        |number| json!({ "id": format!("r{number}"), "pattern": format!(r"\btool{number}\s+go") });
    let home = Home::with(USER, json!({ "addRules": (0..1000).map(rule).collect::<Vec<_>>() }));
    assert_eq!(home.verdict("tool999 go")["findings"][0]["rule"], "r999");
    home.expect("allow", &["tool1000 go"]);
}
