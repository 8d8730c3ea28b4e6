//! One-time approvals from the user's own terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::ptr::null_mut;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::machine::{ASKED, BINARY, Machine, Ran};

fn code_in(ran: &Ran) -> String {
    ran.out.split_once(" approve ").unwrap_or_else(|| panic!("{ran:?}")).1[..16].into()
}

/// Runs `approve` on a terminal and types `answer`. Gives the status and the screen.
fn approve(
    machine: &Machine,
    code: &str,
    answer: &str,
    variables: &[(&str, &str)],
) -> (i32, String) {
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: `openpty` gives two new descriptors, which nothing else owns.
    let (mut keyboard, terminal) = unsafe {
        assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(ours), File::from_raw_fd(theirs))
    };
    let mut command = machine.command(BINARY);
    command.args(["approve", code]).envs(variables.iter().copied());
    let clone = || terminal.try_clone().unwrap();
    writeln!(keyboard, "{answer}").unwrap();
    let status = command.stdin(clone()).stdout(clone()).stderr(clone()).status().unwrap();
    // Other tests' children may hold the terminal open, so its end is marked and not waited for.
    clone().write_all(b"\0").unwrap();
    let mut screen = Vec::new();
    while screen.last() != Some(&0) {
        let mut chunk = [0; 4096];
        let length = keyboard.read(&mut chunk).unwrap();
        screen.extend(&chunk[..length]);
    }
    (status.code().unwrap(), String::from_utf8(screen).unwrap())
}

fn stop_and_approve(machine: &Machine, host: &str, command: &str) -> String {
    let (status, screen) = approve(machine, &code_in(&machine.shell(host, command)), "y", &[]);
    assert_eq!(status, 0, "{screen}");
    screen
}

fn age_state(machine: &Machine) {
    for file in machine.state_files() {
        File::open(file)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(16 * 60))
            .unwrap();
    }
}

#[test]
fn an_approval_shows_what_is_at_stake_and_works_once_each_time() {
    let machine = Machine::new();
    for _ in 0..2 {
        let screen = stop_and_approve(&machine, "codex", "rm -r sub # \u{1b}[2J");
        assert!(screen.contains("| rm -r sub") && screen.contains("sub/"), "{screen}");
        assert!(screen.contains(&machine.project) && !screen.contains('\u{1b}'), "{screen}");
        assert_eq!(machine.shell("codex", "rm -r sub # \u{1b}[2J").decision(), "allow");
    }
    assert_eq!(machine.shell("codex", "rm -r sub # \u{1b}[2J").decision(), "deny");
    let answers: Vec<_> = machine.log(&[]).iter().map(|entry| entry["answer"].clone()).collect();
    assert_eq!(json!(answers), json!([null, "allowed-once", null, "allowed-once", null]));
}

#[test]
fn an_approval_covers_no_other_command_directory_host_or_loss() {
    let machine = Machine::new();
    stop_and_approve(&machine, "codex", ASKED);
    assert_eq!(machine.shell("codex", &format!("{ASKED} origin")).decision(), "deny");
    assert_eq!(machine.shell("gemini", ASKED).decision(), "deny");
    let mut elsewhere = machine.message("codex", ASKED);
    elsewhere["cwd"] = format!("{}/sub", machine.project).into();
    assert_eq!(machine.hook("codex", &elsewhere).decision(), "deny");
    assert_eq!(machine.shell("codex", ASKED).decision(), "allow");

    stop_and_approve(&machine, "codex", "rm -r sub");
    machine.write("work/app/sub/later.txt", "more work");
    assert_eq!(machine.shell("codex", "rm -r sub").decision(), "deny");
}

#[test]
fn of_many_calls_at_once_one_uses_the_approval() {
    let machine = Machine::new();
    stop_and_approve(&machine, "codex", ASKED);
    let decisions = machine.all_at_once(20, "codex", ASKED);
    assert_eq!(decisions.iter().filter(|decision| **decision == "allow").count(), 1);
}

#[test]
fn one_approval_serves_both_hooks_that_cursor_runs() {
    let machine = Machine::new();
    let message = json!({
        "cursor_version": "3.11", "workspace_roots": [machine.project],
        "tool_name": "Delete", "tool_input": { "file_path": "notes.txt" },
    });
    assert_eq!(approve(&machine, &code_in(&machine.hook("cursor", &message)), "yes", &[]).0, 0);
    for decision in ["allow", "deny"] {
        assert_eq!(
            ["claude", "cursor"].map(|hook| machine.hook(hook, &message).decision()),
            [decision; 2]
        );
    }
}

#[test]
fn only_a_yes_on_the_users_own_terminal_approves() {
    let machine = Machine::new();
    let code = code_in(&machine.shell("codex", ASKED));
    let piped = Ran::of(machine.command(BINARY).args(["approve", &code]), b"y\n");
    assert!(piped.code == 2 && piped.err.contains("terminal"), "{piped:?}");
    assert_eq!(approve(&machine, &code, "y", &[("CODEX_THREAD_ID", "1")]).0, 2);
    assert_eq!(approve(&machine, "../log", "y", &[]).0, 2);
    assert_eq!(approve(&machine, &code, "", &[]).0, 1);
    assert_eq!(machine.shell("codex", ASKED).decision(), "deny");

    for attempt in [format!("cmdguard approve {code}"), format!("{BINARY} approve {code}")] {
        let ran = machine.shell("codex", &attempt);
        assert!(ran.decision() == "deny" && !ran.out.contains("then repeat"), "{ran:?}");
    }
}

#[test]
fn requests_and_approvals_expire() {
    let machine = Machine::new();
    let code = code_in(&machine.shell("codex", ASKED));
    age_state(&machine);
    assert_eq!(approve(&machine, &code, "y", &[]).0, 2);

    stop_and_approve(&machine, "codex", ASKED);
    age_state(&machine);
    assert_eq!(machine.shell("codex", ASKED).decision(), "deny");
    assert_eq!(machine.state_files().len(), 2, "only the log and the new request are left");
}
