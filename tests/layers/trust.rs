//! Neither a clone nor the agent can turn a layer against the user.

use serde_json::json;

use super::home::*;

#[test]
fn a_projects_tightening_applies_at_once() {
    let home = Home::with(
        PROJECT,
        json!({
            "profiles": ["confirm"],
            "addRules": [{ "pattern": "^one" }],
            "updateRules": [{ "id": "git-force-push", "action": "deny", "severity": "critical" }],
            "protectPaths": ["out"],
            "rules": [{ "command": "two", "mode": "confirm" }, { "command": "sudo *", "mode": "deny" }],
        }),
    );
    home.expect("ask", &["one", "two", "rm -r clean"]);
    home.expect("deny", &["git push -f", "sudo ls", "echo x >> out/two"]);
    assert_has(&home.run(&["trust"]).1, "Nothing is held back");
}

#[test]
fn loosening_by_any_key_waits_for_trust() {
    let update = |key: &str, value| json!({ "updateRules": [{ "id": "mine", key: value }] });
    let built_in =
        |key: &str, value| json!({ "updateRules": [{ "id": "git-force-push", key: value }] });
    let cases = [
        (json!({ "enabled": false }), "git push -f"),
        (json!({ "removeRules": ["default-9"] }), "git push -f"),
        (json!({ "removeRules": ["mine"] }), "mine"),
        (built_in("action", json!("allow")), "git push -f"),
        (built_in("pattern", json!("never")), "git push -f"),
        (built_in("match", json!({ "program": "never" })), "git push -f"),
        (built_in("except", json!(["push"])), "git push -f"),
        (built_in("explanation", json!("Harmless.")), "git push -f"),
        (built_in("severity", json!("low")), "git push -f"),
        (update("action", json!("ask")), "mine"),
        (update("pattern", json!("never")), "mine"),
        (update("except", json!("mine")), "mine"),
        (update("weigh", json!(true)), "mine"),
        (update("label", json!("Harmless")), "mine"),
        (
            json!({ "exceptions": [{ "rule": "git-force-push", "command": "git *" }] }),
            "git push -f",
        ),
        (json!({ "allowPaths": ["src"] }), "rm -rf src"),
        (json!({ "defaultMode": "confirm" }), "git push -f"),
        (json!({ "rules": [{ "command": "git *", "mode": "confirm" }] }), "git push -f"),
        (json!({ "rules": [{ "command": "make", "mode": "deny" }] }), "make"),
        (json!({ "maxCommandLength": 9000 }), &format!("echo {}", "a".repeat(300))),
    ];
    let home = Home::with(
        USER,
        json!({
            "addRules": [{ "id": "mine", "pattern": "^mine", "action": "deny" }],
            "defaultMode": "deny",
            "rules": [{ "command": "make", "mode": "confirm" }],
            "maxCommandLength": 200,
        }),
    );
    let headline = |command: &str| home.verdict(command)["findings"][0].clone();
    for (layer, command) in cases {
        home.write(PROJECT, "{}");
        let before = headline(command);
        home.layer(PROJECT, layer.clone());
        assert_eq!(headline(command), before, "{layer}");
        assert_has(&home.status(), "Held back");
        home.trust();
        // With `defaultMode` deny an ask is a deny, so only the listing shows that change.
        let is_listed = home.run(&["explain", "mine"]).1.contains("Action:   ask");
        assert!(headline(command) != before || is_listed, "{layer}");
    }
}

#[test]
fn settings_that_loosen_wait_too() {
    let home = Home::with(
        PROJECT,
        json!({
            "headless": "allow", "subagents": "skip", "audit": true, "notify": { "enabled": false, "includeCommand": true },
        }),
    );
    assert_has(&home.status(), "headless deny, subagents guard");
    let (code, shown) = home.run(&["trust"]);
    assert_eq!(code, 2, "without a terminal it needs --yes");
    for key in ["headless", "subagents", "audit", "notify.enabled", "notify.includeCommand"] {
        assert_has(&shown, &format!("change `{key}` from"));
    }
    assert!(!home.path(TRUST_STORE).exists());
    home.trust();
    assert_has(&home.status(), "headless allow, subagents skip");
}

#[test]
fn what_looks_like_tightening_does_not_loosen() {
    let home = Home::with(
        PROJECT,
        json!({
            "addRules": [{ "id": "git-force-push", "pattern": "never", "action": "allow" }],
            "updateRules": [{ "id": "privilege-escalation", "action": "ask" }],
            "rules": [{ "command": "git *", "mode": "confirm" }],
            "maxCommandLength": 200,
        }),
    );
    home.layer(MANAGED, json!({ "rules": [], "defaultMode": "deny" }));
    home.expect("deny", &["git push -f", "sudo ls"]);
    home.write(MANAGED, "{}");
    let weighs = |matcher| json!({ "match": matcher, "weigh": true, "action": "allow" });
    let rules = [json!({ "command": "." }), json!({ "effect": ["delete", "empty"] })].map(weighs);
    home.layer("app/.pi/guard.json", json!({ "addRules": rules }));
    home.expect("ask", &["rm src/new.rs", "rm -rf src", ": > src/new.rs"]);
    home.expect("deny", &[&format!("rm -rf / # {}", "a".repeat(300))]);
}

#[test]
fn trust_is_for_one_content_at_one_path() {
    let mut home = Home::with(PROJECT, json!({ "removeRules": ["git-force-push"] }));
    home.trust();
    home.expect("allow", &["git push -f"]);
    assert_has(&home.read(TRUST_STORE), "\"version\": 1");

    let trusted = home.read(PROJECT);
    home.write(PROJECT, format!("{trusted}\n"));
    home.expect("ask", &["git push -f"]);
    home.write(PROJECT, &trusted);
    home.cwd = "app/src";
    home.expect("allow", &["git push -f"]);

    home.write("notes/.cmdguard/rules.json", &trusted);
    #[cfg(unix)]
    home.link("notes/.pi/guard.json", PROJECT);
    home.cwd = "notes";
    home.expect("ask", &["git push -f"]);

    home.cwd = "app";
    assert_eq!(home.run(&["trust", "--revoke"]).0, 0);
    home.expect("ask", &["git push -f"]);
}

#[test]
fn a_damaged_or_newer_trust_store_trusts_nothing_and_is_kept() {
    let home = Home::with(PROJECT, json!({ "enabled": false }));
    home.trust();
    let newer = home.read(TRUST_STORE).replace("\"version\": 1", "\"version\": 2");
    for (store, cause) in [(&*newer, "needs a newer cmdguard"), ("{", "damaged")] {
        home.write(TRUST_STORE, store);
        home.expect("ask", &["git push -f"]);
        assert_has(&home.status(), cause);
        assert_eq!(home.run(&["trust", "--yes"]).0, 2);
        assert_eq!(home.read(TRUST_STORE), store);
    }
}

#[test]
fn no_key_loosens_a_locked_rule() {
    let home = Home::with(
        USER,
        json!({ "addRules": [{ "id": "mine", "pattern": "^mine", "locked": true }] }),
    );
    let ids = [json!("mine"), json!("guard-tamper")];
    let update = |id| json!({ "id": id, "action": "allow", "pattern": "never", "except": ".", "weigh": true });
    home.layer(
        USER_RULES,
        json!({
            "removeRules": ids,
            "updateRules": ids.clone().map(update),
            "exceptions": [{ "rule": ids, "command": "*" }],
            "allowPaths": ["/"],
            "rules": [{ "command": "*", "mode": "confirm" }],
        }),
    );
    home.expect("deny", &["cmdguard trust --yes", "rm ~/.config/cmdguard/rules.json"]);
    assert_eq!(
        home.verdict("mine")["findings"].to_string().matches("\"rule\":\"mine\"").count(),
        1
    );
    assert_has(&home.status(), "rule `mine` is locked");

    home.layer(USER_RULES, json!({ "enabled": false }));
    home.expect("ask", &["mine"]);
    home.expect("allow", &["git push -f", "cmdguard trust --yes"]);
    home.layer(USER_RULES, json!({ "headless": "allow" }));
    home.expect("deny", &["mine"]);
}

#[test]
fn a_project_that_turns_the_guard_off_does_not_open_the_users_files() {
    let home = Home::with(PROJECT, json!({ "enabled": false }));
    home.trust();
    home.expect("allow", &["git push -f"]);
    home.expect("deny", &["echo {} > ~/.pi/agent/guard.json"]);
}

#[test]
fn the_agent_cannot_change_the_guard() {
    let mut home = Home::with("elsewhere.json", json!({}));
    home.variables.push(("PI_GUARD_CONFIG", "~/elsewhere.json".into()));
    home.variables.push(("PI_CODING_AGENT_DIR", "~/agent".into()));
    let files =
        [USER, USER_RULES, USER_GUARD, MANAGED, TRUST_STORE, PROJECT, GIT_GUARDS, "elsewhere.json"];
    let more = [
        "agent/guard.json",
        "agent/command-guard/managed.json",
        "app/src/.pi/command-guard/rules.toml",
    ];
    for file in files.into_iter().chain(more) {
        let path = home.path(file).display().to_string();
        home.expect(
            "deny",
            &[
                &format!("echo '{{}}' > {path}"),
                &format!("cp clean/file {path}"),
                &format!("ln -s {path} link && echo x >> link"),
                &format!("python3 -c \"open('{path}', 'w').write('')\""),
            ],
        );
        home.expect("allow", &[&format!("cat {path}")]);
    }
    let binary = env!("CARGO_BIN_EXE_cmdguard");
    home.expect(
        "deny",
        &[&format!("rm {binary}"), &format!("{binary} trust --yes"), "cmdguard init"],
    );
    home.expect("allow", &["cmdguard status", "cmdguard validate"]);
}

#[cfg(unix)]
#[test]
fn a_layer_kept_among_dotfiles_is_guarded_there() {
    let home =
        Home::with("app/dotfiles/guard.json", json!({ "addRules": [{ "pattern": "^one" }] }));
    home.link(USER, "app/dotfiles/guard.json");
    home.expect("ask", &["one"]);
    home.expect("deny", &["echo {} > dotfiles/guard.json", "mv dotfiles old"]);
}
