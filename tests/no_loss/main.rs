//! What the guard allows is run for real, and must destroy nothing that git cannot bring back.
//!
//! This is the one test that runs the commands it judges. They cannot leave a scratch
//! folder even if the guard fails: see [`commands::assert_confined`] and [`Sandbox::run`].
//!
//! `NO_LOSS_SEEDS=100..900` tries more states. `NO_LOSS_ALARMS=1` also runs what the
//! guard stops, and prints the stops that lost nothing.
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;

mod commands;
mod sandbox;
mod states;

use std::ops::Range;

use fastrand::Rng;

use self::sandbox::Sandbox;

/// Each command meets the state that those before it have left.
const COMMANDS_PER_STATE: usize = 24;

#[derive(Debug, Default)]
struct Tally {
    judged: usize,
    allowed: usize,
    /// Allowed, and a file or a version in git was gone afterwards.
    removing: usize,
    faults: usize,
}

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("NO_LOSS_SEEDS") else { return 0..10 };
    let (start, end) = range.split_once("..").expect("NO_LOSS_SEEDS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

fn try_state(seed: u64, tally: &mut Tally) {
    let runs_stops = std::env::var_os("NO_LOSS_ALARMS").is_some();
    let mut rng = Rng::with_seed(seed);
    let sandbox = Sandbox::new();
    states::build(&sandbox.world, &mut rng);
    let mut before = sandbox.holdings();
    for _ in 0..COMMANDS_PER_STATE {
        let command = commands::generate(&mut rng);
        let verdict = sandbox.world.check(command.text());
        let is_allowed = !common::is_stopped(&verdict);
        tally.judged += 1;
        if !is_allowed && !runs_stops {
            continue;
        }
        let succeeded = sandbox.run(&command);
        let after = sandbox.holdings();
        let lost = before.lost(&after, &command);
        if is_allowed {
            tally.allowed += 1;
            tally.removing += usize::from(before.has_more_than(&after));
        }
        if is_allowed && !lost.is_empty() {
            tally.faults += 1;
            println!("LOST, seed {seed}: {}\n  {lost:?}\n  {}", command.text(), before.status);
        } else if !is_allowed && lost.is_empty() && succeeded {
            println!("ALARM, seed {seed}: {}\n  {}", command.text(), verdict.findings[0].detail);
        }
        before = after;
    }
}

#[test]
fn no_allowed_command_destroys_what_git_cannot_bring_back() {
    let mut tally = Tally::default();
    seeds().for_each(|seed| try_state(seed, &mut tally));
    println!("{tally:?}");
    assert_eq!(tally.faults, 0);
    // A guard that stops everything, or commands that do nothing, would prove nothing.
    assert!(tally.allowed * 3 > tally.judged && tally.removing * 8 > tally.allowed, "{tally:?}");
    assert!(tally.allowed * 10 < tally.judged * 9, "{tally:?}");
}

#[test]
fn a_loss_is_noticed_in_the_work_tree_the_index_a_stash_and_a_branch() {
    let sandbox = Sandbox::new();
    let world = &sandbox.world;
    let write = |number| world.write("notes.txt", &states::content(number));
    world.git("init -b main");
    world.git("commit --allow-empty -m Start");
    world.git("switch -c side");
    for (number, keep) in ["commit -m Side", "stash", "status"].into_iter().enumerate() {
        write(number);
        world.git("add .");
        world.git(keep);
    }
    write(3);
    for text in ["rm notes.txt", "git checkout -f main", "git stash drop", "git branch -D side"] {
        let (command, before) = (commands::Command::new(text.into()), sandbox.holdings());
        assert!(sandbox.run(&command), "{text}");
        assert_eq!(before.lost(&sandbox.holdings(), &command).len(), 1, "{text}");
    }
}
