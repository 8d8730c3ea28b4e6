//! Real bash runs generated scripts, and whatever it starts, the evaluator must have seen.
//!
//! The only programs on `PATH` are bash, three text filters, and stubs that record their words and directory.
//! `SCRIPTS=20000 cargo test --test bash_agreement` runs many more than the default.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod scripts;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use cmdguard::system::System;
use cmdguard::{RULES, Request};
use common::World;
use guard_core::{Argument, Policy, Run, hole};
use process_control::{ChildExt, Control};

/// Each stub's name, and what it does once it has recorded its call. `again` fails every third time.
const STUBS: [(&str, &str); 4] = [
    ("note", ""),
    ("fail", "exit 1"),
    ("emit", "echo 'b a:b'"),
    (
        "again",
        r#"echo >> "$LOG/$1"; n=0; while read -r _; do n=$((n + 1)); done < "$LOG/$1"; [ $((n % 3)) != 0 ]"#,
    ),
];

struct Bench {
    world: World,
    stubs: PathBuf,
    log: PathBuf,
}

impl Bench {
    /// `None` if bash is older than 5.2, whose quirks the evaluator follows.
    fn new() -> Option<Self> {
        let world = World::empty();
        let is_recent = r#"((BASH_VERSINFO * 100 + BASH_VERSINFO[1] >= 502)) && printf %s "$BASH""#;
        let bash = world.command("bash").args(["-c", is_recent]).output().ok()?;
        let bash = String::from_utf8(bash.stdout).ok().filter(|path| !path.is_empty())?;
        for name in ["a/b/fbc", "a/fac", "b/a/g", "fac", "fbc", "../../a/b/h"] {
            world.write(name, "");
        }
        let (stubs, log) = (world.home.with_file_name("stubs"), world.home.with_file_name("log"));
        fs::create_dir(&stubs).unwrap();
        symlink(bash, stubs.join("bash")).unwrap();
        for filter in ["tr", "cut", "sed"] {
            let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
            let path = folders.iter().map(|folder| folder.join(filter)).find(|path| path.exists());
            symlink(path.unwrap(), stubs.join(filter)).unwrap();
        }
        for (name, rest) in STUBS {
            let record = format!(r#"printf '%s\037' "$PWD" {name} "$@" '␞' >> "$LOG/calls""#);
            fs::write(stubs.join(name), format!("#!/bin/sh\n{record}\n{rest}\n")).unwrap();
            fs::set_permissions(stubs.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        Some(Self { world, stubs, log })
    }

    /// The directory and the words of each stub that bash starts.
    fn calls(&self, script: &str) -> Vec<Vec<String>> {
        fs::create_dir(&self.log).unwrap();
        let mut bash = self.world.command(self.stubs.join("bash"));
        bash.args(["--norc", "-c", script]).env("PATH", &self.stubs).env("LOG", &self.log);
        bash.env("TMPDIR", &self.log).env("U", "b a:b").env("LC_ALL", "C.UTF-8");
        bash.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = bash.spawn().unwrap();
        let status =
            child.controlled().time_limit(Duration::from_secs(60)).terminate_for_timeout().wait();
        assert!(status.unwrap().is_some(), "bash did not finish:\n{script}");
        let calls = fs::read_to_string(self.log.join("calls")).unwrap_or_default();
        fs::remove_dir_all(&self.log).unwrap();
        let words = |call: &str| call.split_terminator('\x1f').map(String::from).collect();
        calls.split_terminator("␞\x1f").map(words).collect()
    }

    fn compare(&self, statements: &[String]) -> Outcome {
        let script = format!("{}\n{}", scripts::PRELUDE, statements.join("\n"));
        let environment = self.world.environment();
        let system = System::new(&environment, &self.world.created);
        let request = Request::shell(&script, self.world.cwd());
        let Some(runs) = guard_core::invocations(&Policy::new(&RULES), &request, &system) else {
            return Outcome::Signal;
        };
        let (mut calls, mut exact) = (0, 0);
        for call in self.calls(&script) {
            let covering: Vec<_> = runs.iter().filter(|run| covers(run, &call)).collect();
            if covering.is_empty() {
                let is_same_call =
                    |run: &&Run| run.words.get(1).is_some_and(|id| id.values == call[2..3]);
                let seen = runs.iter().filter(is_same_call).take(6);
                let seen: String = seen.map(|run| format!("  saw {}\n", shown(run))).collect();
                let report = format!("{}\n  ran {call:?}\n{seen}", statements.join("\n"));
                return Outcome::Missed(report.replace(self.world.home.to_str().unwrap(), "~"));
            }
            let is_known = |word: &Argument| word.values.iter().all(|value| hole::is_known(value));
            calls += 1;
            exact += usize::from(covering.iter().any(|run| run.words.iter().all(is_known)));
        }
        Outcome::Seen { calls, exact }
    }

    /// The report for as few of the statements as still show a miss.
    fn shrink(&self, mut statements: Vec<String>, mut report: String) -> String {
        for position in (0..statements.len()).rev() {
            let dropped = statements.remove(position);
            match self.compare(&statements) {
                Outcome::Missed(shorter) => report = shorter,
                _ => statements.insert(position, dropped),
            }
        }
        report
    }
}

enum Outcome {
    /// `exact` counts the calls that were seen with no hole in their words.
    Seen {
        calls: usize,
        exact: usize,
    },
    Signal,
    Missed(String),
}

fn shown(run: &Run) -> String {
    let word =
        |word: &Argument| format!(" {:?}{}", word.values, if word.is_loose { "…" } else { "" });
    format!("{:?}{}", run.directories, run.words.iter().map(word).collect::<String>())
}

fn covers(run: &Run, call: &[String]) -> bool {
    // In a directory that is not known, nobody can say what a glob matches.
    let is_glob = |word: &Argument| word.values.iter().any(|value| value.contains(['*', '?', '[']));
    let is_open = |directory: &String| !hole::is_known(directory) && run.words.iter().any(is_glob);
    let is_same_call = words_cover(&run.words[..run.words.len().min(2)], &call[1..3]);
    let mut directories = run.directories.iter().filter(|one| fits(one, &call[0]));
    directories.any(|one| is_same_call && is_open(one) || words_cover(&run.words, &call[1..]))
}

fn words_cover(seen: &[Argument], words: &[String]) -> bool {
    let Some((first, rest)) = seen.split_first() else { return words.is_empty() };
    if !first.is_loose {
        let is_next =
            words.first().is_some_and(|word| first.values.iter().any(|one| fits(one, word)));
        // What is cut from a file's name may leave nothing, and so no word.
        let may_vanish = first.values.len() > 1 && first.values.contains(&String::new());
        return is_next && words_cover(rest, &words[1..]) || may_vanish && words_cover(rest, words);
    }
    let (loose, rest) = seen.split_at(seen.iter().take_while(|word| word.is_loose).count());
    let is_member = |word: &&String| {
        let mut values = loose.iter().flat_map(|one| &one.values);
        values.any(|value| value.contains(hole::ANY) || fits(value, word))
    };
    (0..=words.iter().take_while(is_member).count()).any(|taken| words_cover(rest, &words[taken..]))
}

/// Whether a value with holes may be `text`.
fn fits(value: &str, text: &str) -> bool {
    let Some(at) = value.bytes().position(hole::is_hole) else { return value == text };
    let Some(text) = text.strip_prefix(&value[..at]) else { return false };
    let is_name = value[at..].starts_with(hole::NAME);
    (usize::from(is_name)..=text.len())
        .filter_map(|length| text.split_at_checked(length))
        .any(|(hole, rest)| !(is_name && hole.contains(['/', ' '])) && fits(&value[at + 1..], rest))
}

#[test]
fn whatever_bash_runs_has_been_seen() {
    let Some(bench) = Bench::new() else { return eprintln!("skipped: this needs bash 5.2") };
    let count = std::env::var("SCRIPTS").map_or(200, |count| count.parse().unwrap());
    let (mut signals, mut all_calls, mut exact_calls, mut misses) = (0, 0, 0, Vec::new());
    for seed in 0..count {
        let statements = scripts::statements(seed);
        match bench.compare(&statements) {
            Outcome::Seen { calls, exact } => {
                (all_calls, exact_calls) = (all_calls + calls, exact_calls + exact)
            }
            Outcome::Signal => signals += 1,
            Outcome::Missed(report) if misses.len() < 25 => {
                misses.push(format!("seed {seed}:\n{}", bench.shrink(statements, report)))
            }
            Outcome::Missed(_) => break,
        }
    }
    println!("{signals} scripts raised a signal; {exact_calls} of {all_calls} calls had no hole");
    misses.sort_by_key(String::len);
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
    // Doubt covers everything, so agreement means something only while doubt is the exception.
    assert!(signals * 4 < count && exact_calls * 2 > all_calls);
}
