//! The log: what it holds, what it never holds, and how it is shown.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use cmdguard::log::MAX_FILE_SIZE;
use serde_json::json;

use crate::machine::{ASKED, BINARY, DENIED, HOSTS, Machine, Ran};

const LOG: &str = ".local/state/cmdguard/log.v1.jsonl";
const WITH_PASSWORD: &str = "TOKEN=hunter2 git push --force https://me:hunter2@example.com/r.git";

fn line(time: u64, project: &str, rule: &str) -> String {
    format!(
        r#"{{"time":{time},"host":"pi","project":"{project}","rules":["{rule}"],"decision":"ask","program":"git"}}"#
    ) + "\n"
}

#[test]
fn nothing_on_disk_holds_an_argument_or_is_open_to_others() {
    let machine = Machine::new();
    for host in HOSTS {
        machine.shell(host, WITH_PASSWORD);
        machine.shell(host, "rm -r ../hunter2; \"$hunter2\" x; hunter2 (");
    }
    let entry = &machine.log(&[])[0];
    assert_eq!(
        json!([entry["host"], entry["project"], entry["decision"], entry["program"]]),
        json!(["claude", machine.project, "ask", "git"])
    );
    for file in machine.state_files() {
        assert!(
            !String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("hunter2"),
            "{file:?}"
        );
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file:?}");
    }
}

#[test]
fn audit_keeps_the_command_as_plain_text() {
    let machine = Machine::new();
    machine.write(".config/cmdguard/rules.toml", "audit = true\n");
    machine.shell("claude", &format!("{ASKED} \u{1b}[2J\u{202e}"));
    assert!(machine.run(&["log"]).out.contains(r"git push --force \u{1b}[2J\u{202e}"));
}

#[test]
fn entries_are_filtered_and_counted() {
    let machine = Machine::new();
    assert_eq!(machine.run(&["log"]).out, "No stops.\n");
    let answer = line(1_700_000_001, "/a", "noisy").replace('}', r#","answer":"allowed-once"}"#);
    let old = [
        line(1_600_000_000, "/ab", "calm"),
        line(1_700_000_000, "/a", "noisy"),
        answer,
        line(1_700_000_002, "/a/b", "noisy"),
    ];
    machine.write(LOG, &old.concat());
    machine.shell("claude", DENIED);
    for (filters, count) in [
        (&[][..], 5),
        (&["--since", "1h"], 1),
        (&["--since", "7d"], 1),
        (&["--since", "2023-01-01", "--until", "2023-11-14T22:13:21Z"], 1),
        (&["--project", "/a"], 3),
        (&["--project"], 1),
        (&["--rule", "calm"], 1),
    ] {
        assert_eq!(machine.log(filters).len(), count, "{filters:?}");
    }
    let counts = &machine.run(&["log", "--json"]).json()["rules"];
    assert_eq!(counts[0], json!({ "rule": "noisy", "stops": 2, "allowed": 1 }));
    let table = machine.run(&["log"]).out;
    assert!(table.contains("STOPS  ALLOWED  RULE\n2      1        noisy\n"), "{table}");
    assert_eq!(machine.run(&["log", "--since", "lately"]).code, 2);
}

#[test]
fn fifty_writers_at_once_lose_nothing_even_as_the_file_fills() {
    let machine = Machine::new();
    let filler = line(1, "/old", "old");
    machine.write(LOG, &filler.repeat(MAX_FILE_SIZE as usize / filler.len() - 20));
    machine.write(".local/state/cmdguard/log.v1.previous.jsonl", &line(0, "/older", "older"));
    assert_eq!(machine.all_at_once(50, "claude", ASKED), ["ask"; 50]);
    assert_eq!(machine.log(&["--since", "1h"]).len(), 50);
    assert!(machine.log(&["--rule", "older"]).is_empty());
    let size: u64 = machine.state_files().iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!(size < MAX_FILE_SIZE + 20_000);
}

#[test]
fn an_entry_that_was_cut_short_does_not_take_the_next_with_it() {
    let machine = Machine::new();
    machine.write(LOG, &line(1, "/a", "cut")[..30]);
    machine.shell("claude", ASKED);
    assert_eq!(machine.log(&[]).len(), 1);
}

#[test]
fn a_disk_that_takes_no_writes_changes_no_decision() {
    let machine = Machine::new();
    for (host, command, decision) in
        [("claude", ASKED, "ask"), ("codex", ASKED, "deny"), ("claude", "echo x > new", "allow")]
    {
        let mut limited = machine.command("sh");
        limited.args(["-c", "ulimit -f 0; exec \"$@\"", "sh", BINARY, "hook", host]);
        let ran = Ran::of(&mut limited, machine.message(host, command).to_string().as_bytes());
        assert_eq!(ran.decision(), decision);
        assert!(!ran.out.contains(" approve "), "a code that cannot work is not offered");
    }
    assert!(machine.log(&[]).is_empty());
}
