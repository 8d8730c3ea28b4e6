//! What Rust's runtime would see to, and `src/main.rs` has to where it starts without it.

use std::fs;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::machine::{ASKED, BINARY, Machine, Ran};

/// Every way to close some of standard input, output and error.
const CLOSED: [&[i32]; 7] = [&[0], &[1], &[2], &[0, 1], &[0, 2], &[1, 2], &[0, 1, 2]];

fn without(machine: &Machine, streams: &'static [i32], arguments: &[&str]) -> Command {
    let mut command = machine.command(BINARY);
    // SAFETY: `close` is async-signal-safe.
    unsafe {
        command.args(arguments).pre_exec(move || {
            streams.iter().for_each(|&stream| _ = libc::close(stream));
            Ok(())
        });
    }
    command
}

#[test]
fn with_a_stream_closed_a_reply_reaches_no_file() {
    for streams in CLOSED {
        let machine = Machine::new();
        let message = machine.message("codex", ASKED).to_string();
        let hook = Ran::of(&mut without(&machine, streams, &["hook", "codex"]), message.as_bytes());
        let has_input = !streams.contains(&0);
        assert_eq!(hook.code, if has_input { 0 } else { 2 }, "{streams:?}: {hook:?}");
        let robot = Ran::of(&mut without(&machine, streams, &["--robot", "test", ASKED]), b"");
        assert_eq!(robot.code, 1, "{streams:?}: {robot:?}");

        assert_eq!(machine.log(&[]).len(), 1 + usize::from(has_input), "{streams:?}");
        for file in machine.state_files() {
            let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
            assert!(!text.contains("cmdguard stopped"), "{streams:?}: {}", file.display());
        }
    }
}

/// No reply is written while a file is open today, so the test above would pass by luck. This one would not.
#[cfg(target_os = "linux")]
#[test]
fn a_closed_streams_number_is_taken_before_any_file_can_get_it() {
    let machine = Machine::new();
    let mut command = without(&machine, &[1, 2], &["check", "--batch"]);
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the program is reading when this returns.
    child.stdin.as_mut().unwrap().write_all(&vec![b' '; 2 << 20]).unwrap();
    for stream in [1, 2] {
        let target = fs::read_link(format!("/proc/{}/fd/{stream}", child.id()));
        assert_eq!(target.unwrap().to_str(), Some("/dev/null"));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_reader_that_has_gone_ends_the_program_quietly() {
    let machine = Machine::new();
    for arguments in [
        &["list"][..],
        &["list", "--json"],
        &["check", "ls"],
        &["explain", "ls"],
        &["status"],
        &["doctor"],
        &["log"],
        &["completions", "bash"],
        &["--robot", "test", "ls"],
    ] {
        let mut command = machine.command(BINARY);
        // SAFETY: `pipe`, `close` and `dup2` are async-signal-safe.
        unsafe {
            // Made in the child, since another test's child could inherit the reading end of ours.
            command.args(arguments).pre_exec(|| {
                let (_, writer) = io::pipe()?;
                libc::dup2(writer.as_raw_fd(), 1);
                Ok(())
            });
        }
        let ran = Ran::of(&mut command, b"");
        assert_eq!((ran.code, &*ran.err), (2, ""), "{arguments:?}");
    }
}

/// Every subcommand ends its output with a newline, so the entry point is built around one that does not.
#[test]
fn output_without_a_final_newline_is_flushed() {
    const STAND_IN: &str = r#"
        extern crate self as cmdguard;
        pub mod cli {
            pub fn run() -> u8 { print!("no newline"); 1 }
            pub fn crash() -> ! { std::process::exit(2) }
        }"#;
    let machine = Machine::new();
    machine.write("main.rs", &[include_str!("../../src/main.rs"), STAND_IN].concat());
    let build_with = |libc: &PathBuf| {
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "--extern", &format!("libc={}", libc.display())]);
        rustc.arg(machine.home.join("main.rs")).arg("--out-dir").arg(&machine.home);
        rustc.status().unwrap().success()
    };
    // Cargo may have left builds of libc by other compilers there.
    let beside_us = fs::read_dir(std::env::current_exe().unwrap().parent().unwrap()).unwrap();
    let mut libraries = beside_us.map(|entry| entry.unwrap().path()).filter(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("liblibc-") && name.ends_with(".rlib")
    });
    assert!(libraries.any(|libc| build_with(&libc)));

    let ran = Ran::of(&mut machine.command(machine.home.join("main")), b"");
    assert_eq!((ran.code, &*ran.out), (1, "no newline"));
}
