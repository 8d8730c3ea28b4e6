//! Whatever goes wrong, the hook ends with status 2 and a reason, which every host takes as a deny.

use std::io::Write;

use serde_json::json;

use crate::machine::{ASKED, BINARY, HOSTS, Machine, Ran};

fn assert_denied(ran: &Ran, cause: &str) {
    assert!(ran.code == 2 && ran.err.contains(cause), "{cause}: {ran:?}");
}

#[test]
fn unreadable_input_is_denied_with_its_cause() {
    let machine = Machine::new();
    for host in HOSTS {
        let mut wrong_type = machine.message(host, "COMMAND").to_string();
        let lone_surrogate = wrong_type.replace("COMMAND", r"\ud800");
        let no_command = wrong_type.replace("\"command\"", "\"comment\"");
        wrong_type = wrong_type.replace("\"COMMAND\"", "[\"ls\"]");
        let deep = "[".repeat(100_000);
        for (input, cause) in [
            (&b""[..], "not a JSON object"),
            (b"[]", "not a JSON object"),
            (b"{\"tool_name\":", "not a JSON object"),
            (deep.as_bytes(), "not a JSON object"),
            (b"{\"tool_name\":\"\xff\"}", "not valid UTF-8"),
            (b"{}", "no `tool_name`"),
            (no_command.as_bytes(), "no `command`"),
            (wrong_type.as_bytes(), "in `command`"),
            (lone_surrogate.as_bytes(), "in `command`"),
        ] {
            let ran = Ran::of(machine.command(BINARY).args(["hook", host]), input);
            assert_denied(&ran, cause);
            assert!(ran.out.contains(":\"deny\""), "{ran:?}");
        }
    }
    assert_denied(&machine.run(&["hook", "emacs"]), "possible values: claude");
}

#[test]
fn input_past_the_limits_is_read_to_its_end_and_denied() {
    let machine = Machine::new();
    let mut child = machine.start_hook("codex");
    child.stdin.take().unwrap().write_all(&vec![b' '; 65 << 20]).unwrap();
    assert_denied(&child.wait_with_output().unwrap().into(), "larger than 64 MiB");

    let input = json!({ "toolName": "rg", "toolArgs": { "paths": vec!["a"; 5000] } });
    assert_denied(&machine.hook("copilot", &input), "more than 4096 paths");
}

#[test]
fn a_command_after_a_long_heredoc_is_still_judged() {
    let command = format!("cat <<'EOF'\n{}EOF\n{ASKED}", "some text\n".repeat(100_000));
    let ran = Machine::new().shell("claude", &command);
    assert!(ran.decision() == "ask" && ran.out.len() < 2000, "{ran:?}");
}

#[test]
fn the_hook_denies_before_its_host_would_give_up() {
    let machine = Machine::new();
    let mut child = machine.start_hook("codex");
    let _never_closed = child.stdin.take();
    assert_denied(&child.wait_with_output().unwrap().into(), "did not finish in time");
}

#[test]
fn a_crash_denies() {
    let machine = Machine::new();
    for signal in [libc::SIGABRT, libc::SIGSEGV] {
        let mut child = machine.start_hook("codex");
        // More than a pipe holds, so the hook is reading, with its handlers set, when this returns.
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(&vec![b' '; 2 << 20]).unwrap();
        // SAFETY: the process is our own child, and has not been waited for.
        unsafe { libc::kill(child.id().cast_signed(), signal) };
        assert_denied(&child.wait_with_output().unwrap().into(), "crashed");
    }
}

#[test]
fn a_long_command_is_decoded_whole_wherever_its_escapes_fall() {
    let machine = Machine::new();
    for padding in 0..24 {
        // Were one line end or quote lost, the last line would be part of a comment or a string.
        let lines =
            format!("#{}\n{}", "a".repeat(padding), "echo \"\\\\ SMILE\" # c\n".repeat(2000));
        let decision = |last: &str| {
            let message = machine.message("claude", &format!("{lines}{last}")).to_string();
            let input = message.replace("SMILE", r"\ud83d\ude00");
            Ran::of(machine.command(BINARY).args(["hook", "claude"]), input.as_bytes())
        };
        let (clean, stopped) = (decision("ls"), decision("git push --force"));
        assert!(clean.code == 0 && clean.out.is_empty(), "{clean:?}");
        assert!(stopped.out.contains("git-force-push"), "{stopped:?}");
    }
}

#[test]
fn running_out_of_stack_denies() {
    let machine = Machine::new();
    let nested = format!("{}ls{}", "echo $(".repeat(60), ")".repeat(60));
    let mut shell = machine.command("sh");
    shell.args(["-c", r#"ulimit -s 64 && exec "$0" hook claude"#, BINARY]);
    let message = machine.message("claude", &nested).to_string();
    assert_denied(&Ran::of(&mut shell, message.as_bytes()), "crashed");
}
