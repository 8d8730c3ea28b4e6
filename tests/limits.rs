//! Hostile input and a broken machine end in a clear stop, through the real binary, with its memory and time capped.
//!
//! The commands are judged, and never run.

#![cfg(target_os = "linux")]

mod common;

use std::fs;
use std::io::{Seek, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};
use std::time::Duration;

use common::World;
use process_control::{ChildExt, Control, Output};
use serde_json::{Value, json};

const MIB: usize = 1024 * 1024;
/// Address space, in KiB. The arena reserves up to twice what it uses.
const SMALL_CAP: usize = 512 * 1024;
const LARGE_CAP: usize = 1536 * 1024;
/// Far more than any case needs, even unoptimised on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(120);
const LONGEST_REASON: usize = 2000;

/// The binary under a memory cap, after a line of shell that breaks its surroundings.
fn capped(world: &World, cap: usize, setup: &str) -> Command {
    let mut command = world.command("/bin/sh");
    let script = format!("ulimit -v {cap} && {setup} && exec \"$0\" \"$@\"");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_cmdguard")]);
    command
}

fn run(command: &mut Command, input: &[u8]) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).and_then(|()| file.rewind()).unwrap();
    let child = command.stdin(file).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let waited =
        child.controlled_with_output().time_limit(TIME_LIMIT).terminate_for_timeout().wait();
    waited.unwrap().expect("it ran out of time")
}

/// The findings of `check`, which must stop the command, as text.
#[track_caller]
fn findings(mut binary: Command, command: impl AsRef<[u8]>) -> String {
    let output = run(binary.args(["check", "--json", "-"]), command.as_ref());
    let start = String::from_utf8_lossy(&command.as_ref()[..command.as_ref().len().min(80)]);
    assert_eq!(
        output.status.code(),
        Some(1),
        "{start}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["findings"].to_string()
}

/// Asserts that a hook stops the command, with a short reason that mentions `cause`.
#[track_caller]
fn hook_stops(world: &World, setup: &str, command: &str, cause: &str) {
    let message = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "cwd": world.cwd(),
        "tool_name": "Bash",
        "tool_input": { "command": command },
    });
    let mut binary = capped(world, SMALL_CAP, setup);
    let output = run(binary.args(["hook", "claude"]), message.to_string().as_bytes());
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str();
    let is_clear = reason.is_some_and(|text| text.contains(cause) && text.len() < LONGEST_REASON);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(is_clear, "{command:.80}: wanted {cause:?}, got {reason:?} {errors}");
}

/// Asserts that `check` stops the command for `cause`. Unlike a hook it has no deadline for a busy machine to miss.
#[track_caller]
fn stops(world: &World, command: &str, cause: &str) {
    let found = findings(capped(world, SMALL_CAP, ":"), command);
    assert!(
        found.contains(cause) && found.len() < 2 * LONGEST_REASON,
        "{command:.80}: {found:.900}"
    );
}

fn nest(open: &str, close: &str, levels: usize) -> String {
    format!("{}ls{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn expansions_that_explode_are_stopped() {
    let world = World::empty();
    for command in [
        format!("echo {}", "{a,b}".repeat(60)),
        "echo {1..999999999999}".into(),
        "echo {a..z}{a..z}{a..z}{a..z}{a..z}{a..z}".into(),
        format!("x=ab; {}", "x=$x$x; ".repeat(60)),
        format!("x=ab; {}", "x+=$x; ".repeat(60)),
        format!("a=(b c); {}", r#"a+=("${a[@]}"); "#.repeat(60)),
        format!("set -- a b; {}", r#"set -- "$@" "$@"; "#.repeat(60)),
        format!("x=aaaaaaaa; {}ls $x", "x=${x//a/$x}; ".repeat(3) + &"x=$x$x; ".repeat(60)),
        nest("for i in 1 2 3 4 5 6 7 8; do ", "; done", 20),
        nest("while ls; do x=a$x; ", "; done", 40),
    ] {
        stops(&world, &command, "too m");
    }
}

#[test]
fn globs_that_explode_are_stopped() {
    let world = World::new();
    fs::create_dir(world.project.join("maze")).unwrap();
    for name in 0..10 {
        symlink(".", world.project.join(format!("maze/{name}"))).unwrap();
    }
    stops(&world, &format!("rm -rf maze{}", "/*".repeat(30)), "rm");
    world.write(&"a".repeat(200), "work");
    stops(&world, &format!("rm -rf {}", "*(*(a))".repeat(30)), "aaa");
    stops(&world, &format!("rm -rf {}", "*a".repeat(100)), "aaa");
}

#[test]
fn recursion_is_stopped() {
    let world = World::empty();
    world.write("a.sh", ". ./b.sh\n");
    world.write("b.sh", "source a.sh; bash b.sh\n");
    world.write("package.json", r#"{"scripts": {"a": "npm run b", "b": "npm run a"}}"#);
    for command in [
        "f() { f; }; f",
        "f() { g; g; }; g() { f; f; }; f",
        "f() { echo $(f) $(f); }; f",
        r#"x='eval "$x"'; eval "$x""#,
        "f() { trap f EXIT; exit; }; f",
        "bash a.sh",
        "npm run a",
    ] {
        stops(&world, command, "levels deep");
    }
}

#[test]
fn deep_nesting_is_stopped() {
    let world = World::empty();
    for (open, close) in [
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo $(", ")"),
        ("echo \"${x:-", "}\""),
        ("cat <(", ")"),
        ("if ls; then ", "; fi"),
        ("f() { ", "; }"),
    ] {
        stops(&world, &nest(open, close, 100_000), "levels deep");
    }
    for wrapper in ["env ", "nice ", "eval ", "command ", "xargs ", "timeout 1 ", "ssh host "] {
        stops(&world, &nest(wrapper, "", 70), "levels deep");
        stops(&world, &nest(wrapper, "", 5_000), "It ");
    }
}

#[test]
fn a_symlink_loop_is_doubt() {
    let world = World::new();
    symlink("there", world.project.join("here")).unwrap();
    symlink("here", world.project.join("there")).unwrap();
    for command in ["rm -rf here/", "bash here", "cd here; rm -rf ./*"] {
        hook_stops(&world, ":", command, "cmdguard stopped");
    }
}

#[test]
fn a_fifo_or_device_is_never_opened_as_a_script() {
    let world = World::empty();
    assert!(world.command("mkfifo").args(["fifo", "package.json"]).status().unwrap().success());
    symlink("/dev/zero", world.project.join("zero")).unwrap();
    for command in
        ["bash fifo", "source fifo", "python3 fifo", "bash < fifo", "sh zero", "npm test"]
    {
        stops(&world, command, "not a regular file");
    }
}

#[test]
fn a_fifo_or_device_is_never_opened_as_a_config() {
    for make in ["mkfifo", "ln -s /dev/zero", "ln -s rules.toml"] {
        let setup = format!("mkdir .cmdguard && {make} .cmdguard/rules.toml");
        hook_stops(&World::empty(), &setup, "ls", "rules.toml");
    }
}

#[test]
fn a_git_that_hangs_or_is_missing_is_doubt() {
    let world = World::new();
    world.write("../bin/git", "#!/bin/sh\nexec sleep 600\n");
    fs::set_permissions(world.project.join("../bin/git"), fs::Permissions::from_mode(0o755))
        .unwrap();
    for command in ["rm -rf docs", "git reset --hard"] {
        hook_stops(&world, "PATH=$HOME/work/bin:$PATH", command, "git took more than");
        hook_stops(&world, "PATH=$HOME/nowhere", command, "git could not be started");
    }
}

#[test]
fn a_deleted_working_directory_is_no_way_around() {
    let world = World::new();
    let setup = "mkdir gone && cd gone && rmdir ../gone";
    hook_stops(&world, setup, "rm -rf src", "main.js");
    let output = run(capped(&world, SMALL_CAP, setup).args(["check", "-"]), b"rm -rf ../src");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("directory"));
}

#[test]
fn an_unset_home_is_no_way_around() {
    let world = World::new();
    for setup in ["unset HOME", "HOME="] {
        for command in ["rm -rf ~", "rm -rf \"$HOME\"/*", "rm -rf src"] {
            // `check` keeps no log, which would go to the account's real home.
            assert_ne!(findings(capped(&world, SMALL_CAP, setup), command), "[]");
        }
    }
}

#[test]
fn text_that_is_too_long_or_not_utf8_is_stopped() {
    let world = World::empty();
    let check = |command: &[u8]| findings(capped(&world, SMALL_CAP, ":"), command);
    assert!(check(&vec![b' '; 16 * MIB + 1]).contains("16 MiB"));
    assert!(check(b"ls \xff").contains("UTF-8"));
    hook_stops(&world, ":", &" ".repeat(17 * MIB), "longer than");
}

#[test]
fn too_many_commands_or_words_are_stopped_within_bounded_memory() {
    let world = World::empty();
    for piece in ["a|", "a;", "$a"] {
        let found = findings(capped(&world, LARGE_CAP, ":"), piece.repeat(8 * MIB - 1) + "a");
        assert!(found.contains("commands and words"), "{piece}: {found}");
    }
}

#[test]
fn a_megabyte_of_dense_text_is_read_to_its_end() {
    let world = World::empty();
    for piece in ["a|", "a "] {
        let command = piece.repeat(1_000_000 / piece.len()) + "a; rm -rf ~";
        let found = findings(capped(&world, LARGE_CAP, ":"), command);
        assert!(found.contains(r#""decision":"deny""#), "{piece}: {found}");
    }
}

#[test]
fn the_reason_stays_short_however_much_is_found() {
    let world = World::new();
    let many: String = (0..500).map(|number| format!("sudo rm -rf /srv/{number}; ")).collect();
    hook_stops(&world, ":", &many, "/srv/0");
    hook_stops(&world, ":", &format!("rm -rf /srv/{}", "long".repeat(100_000)), "cmdguard stopped");
    hook_stops(&world, ":", &format!("${}", "LONG".repeat(100_000)), "cmdguard stopped");
}

#[test]
fn globs_after_many_doubtful_cds_take_little_memory() {
    let world = World::new();
    // Each `cd` may fail, so each `*` stands in twice as many folders as the last.
    let lost = format!("cd {} x; cd b?/c x; rm *; cd d; ", "a".repeat(40)).repeat(2);
    let command = lost + &"rm -rf *; rm *; cd d; ".repeat(3) + "ls";
    let found = findings(capped(&world, SMALL_CAP, "true"), command);
    assert!(
        found.contains("recursive-deletion") && !found.contains("analysis-limit"),
        "{found:.300}"
    );
}
