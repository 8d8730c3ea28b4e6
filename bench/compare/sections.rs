//! The tables. Times are medians in microseconds unless a heading says otherwise.

use std::fs;
use std::path::Path;

use cmdguard::hosts::HOSTS;
use cmdguard::system::System;
use cmdguard::{Created, Decision, RULES, Request};
use guard_core::rules::{Source, Target, compile};
use guard_core::{NoWorld, Policy};

use crate::Bench;
use crate::inputs::{self, SHAPES, sample};
use crate::measure::{Contestant, heading, median, quantile, race, row, time};

impl Bench {
    fn corpora_commands(&self) -> impl Iterator<Item = (String, Vec<String>)> {
        let name = |path: &Path| path.file_stem().unwrap_or_default().display().to_string();
        self.options.corpus.iter().map(move |path| (name(path), inputs::corpus(path, &self.world)))
    }

    fn headline_sample(&self, count: usize) -> Vec<String> {
        sample(&inputs::corpus(&self.options.corpus[0], &self.world), count)
    }

    fn with_overlay<T>(&self, rules: usize, work: impl FnOnce() -> T) -> T {
        let file = self.world.home.join(".config/cmdguard/rules.json");
        self.world.write(file.to_str().expect("a path"), &inputs::overlay(rules));
        let result = work();
        fs::remove_dir_all(file.parent().expect("a folder")).expect("the overlay");
        result
    }

    pub fn corpora(&self) {
        heading(
            "In process",
            &[
                "Corpus",
                "Library",
                "Library, 99th percentile",
                "pi extension",
                "cc-safety-net",
                "÷ library",
                "÷ extension",
            ],
        );
        for (name, commands) in self.corpora_commands() {
            let (library, in_node) =
                (self.library(&commands), self.in_node(&sample(&commands, 3000)));
            let (ours, extension, peer) =
                (median(&library), median(&in_node.extension), median(&in_node.safety_net));
            row(
                &name,
                &[ours, quantile(&library, 0.99), extension, peer, peer / ours, peer / extension],
            );
        }
        heading(
            "Claude Code's hook",
            &[
                "Corpus",
                "Empty program",
                "cmdguard",
                "÷ empty",
                "shellfirm",
                "÷ cmdguard",
                "cc-safety-net",
                "Peak kB",
            ],
        );
        for (name, commands) in self.corpora_commands() {
            let ours = race(&[self.empty(), self.hook("claude")], &sample(&commands, 1500));
            let peers = [self.shellfirm(), self.safety_net()]
                .map(|peer| race(&[peer], &sample(&commands, 60))[0]);
            let peak = sample(&commands, 50)
                .iter()
                .filter_map(|command| Some(self.hook("claude")(command)?.peak()))
                .fold(0.0, f64::max);
            row(
                &name,
                &[
                    ours[0],
                    ours[1],
                    ours[1] / ours[0],
                    peers[0],
                    peers[0] / ours[1],
                    peers[1],
                    peak,
                ],
            );
        }
    }

    pub fn kinds(&self) {
        let (environment, created, policy) =
            (self.world.environment(), Created::default(), Policy::new(&RULES));
        let all: Vec<_> =
            self.corpora_commands().flat_map(|(_, commands)| sample(&commands, 3000)).collect();
        let is_allowed = |command: &String, world: &dyn guard_core::World| {
            guard_core::check(&policy, &Request::shell(command, self.world.cwd()), world).decision
                == Decision::Allow
        };
        let (harmless, stopped): (Vec<_>, Vec<_>) = all
            .into_iter()
            .partition(|command| is_allowed(command, &System::new(&environment, &created)));
        let flagged: Vec<_> = stopped
            .into_iter()
            .filter(|command| {
                !command.contains("git ")
                    && !command.contains("rm ")
                    && !command.contains("find ")
                    && !is_allowed(command, &NoWorld)
            })
            .collect();

        let columns = [
            "Work",
            "Library",
            "`--batch`",
            "`serve`",
            "pi extension",
            "cc-safety-net in process",
            "Least lead",
        ];
        let more = [
            "`check`",
            "`--robot`",
            "Slowest hook",
            "shellfirm",
            "cc-safety-net hook",
            "Least lead",
            "Bare `git status`",
        ];
        heading("Each interface on each kind of work", &[&columns[..], &more].concat());
        for kind in inputs::kinds(&harmless, &flagged) {
            for (size, commands) in
                [("small", sample(&kind.small, 200)), ("large", vec![kind.large; 20])]
            {
                let measure = || self.every_interface(&commands, kind.name == "needing git");
                let figures = if kind.name == "with an overlay" {
                    self.with_overlay(50, measure)
                } else {
                    measure()
                };
                row(&format!("{}, {size}", kind.name), &figures);
            }
        }
    }

    /// A lead is the faster peer's time over that of our slowest interface of the same sort.
    fn every_interface(&self, commands: &[String], needs_git: bool) -> Vec<f64> {
        let mut session = self.session();
        let served: Vec<_> =
            commands.iter().map(|command| self.serve(&mut session, command)).collect();
        let in_node = self.in_node(commands);
        let resident = [self.library(commands), self.batch(commands), served, in_node.extension]
            .map(|times| median(&times));

        let ours: Vec<Contestant<'_>> = [self.check(), self.robot()]
            .into_iter()
            .chain(HOSTS.map(|host| self.hook(host.name)))
            .collect();
        let started = race(&ours, &sample(commands, commands.len().min(60)));
        let peers = [self.shellfirm(), self.safety_net()]
            .map(|peer| race(&[peer], &sample(commands, commands.len() / 10 + 3))[0]);
        let git = if needs_git {
            race(&[self.git_status(&[])], &sample(commands, 20))[0]
        } else {
            f64::NAN
        };

        let slowest = |times: &[f64]| times.iter().copied().fold(f64::NAN, f64::max);
        let (library_peer, hook_peer) = (median(&in_node.safety_net), peers[0].min(peers[1]));
        let started = [started[0], started[1], slowest(&started[2..])];
        [
            &resident[..],
            &[library_peer, library_peer.min(hook_peer) / slowest(&resident)],
            &started,
            &peers,
            &[hook_peer / slowest(&started), git],
        ]
        .concat()
    }

    pub fn heredoc(&self) {
        let command = format!(
            "cat > /tmp/notes.md <<'EOF'\n{}EOF\ngit push --force",
            "A line of ordinary prose, of no great interest.\n".repeat(22_000)
        );
        let contestants = [self.hook("claude"), self.shellfirm()];
        for mut launch in contestants.iter().filter_map(|contestant| contestant(&command)) {
            assert!(
                launch.run().contains("permissionDecision"),
                "the command after the heredoc was not caught"
            );
        }
        let times = race(&contestants, &vec![command; 7]);
        heading(
            "A destructive command after a 1 MB heredoc",
            &["Interface", "cmdguard", "shellfirm", "÷ cmdguard"],
        );
        row("Claude Code's hook", &[times[0], times[1], times[1] / times[0]]);
    }

    pub fn growth(&self) {
        heading(
            "Ten times the input: 5,000 pieces, then 50,000",
            &["Shape", "Time", "Time, tenfold", "Ratio", "Peak kB", "Peak kB, tenfold", "Ratio"],
        );
        for (name, shape) in SHAPES {
            let commands = [shape(5_000), shape(50_000)];
            let times = commands
                .each_ref()
                .map(|command| race(&[self.check()], &vec![command.clone(); 9])[0]);
            let peaks = commands
                .each_ref()
                .map(|command| self.check()(command).map_or(f64::NAN, |launch| launch.peak()));
            row(
                name,
                &[times[0], times[1], times[1] / times[0], peaks[0], peaks[1], peaks[1] / peaks[0]],
            );
        }
    }

    pub fn large_repository(&self) {
        let large = Self { world: inputs::world(), options: self.options.clone() };
        for number in 0..100_000 {
            large
                .world
                .write(&format!("lib/{}/{}/file{number}.js", number % 40, number % 1000), "text\n");
            large.world.write(
                &format!("node_modules/package{}/file{}.js", number % 2000, number / 4000),
                "text\n",
            );
        }
        ["add lib", "commit -q -m Library", "status"]
            .into_iter()
            .for_each(|arguments| _ = large.world.git(arguments));
        heading(
            "What asking git or walking a tree adds to a hook call",
            &["Command", "Hook", "Hook for `ls`", "Bare `git status`", "Added ÷ bare"],
        );
        for (size, bench) in [("small repository", self), ("100,000 files", &large)] {
            for (command, paths) in [
                ("rm -rf src", &["src"][..]),
                ("rm -rf node_modules", &["node_modules"]),
                ("rm -rf lib/7 docs", &["lib/7", "docs"]),
                ("git reset --hard", &[]),
                ("git reset --hard HEAD~1", &[]),
                ("git checkout -f HEAD~1", &[]),
                ("git stash drop", &[]),
                ("git clean -fdx", &[]),
                ("find . -name '*.pyc' -delete", &[]),
                ("find lib/7 -name '*.js' -exec sed -i s/a/b/ {} +", &["lib/7"]),
            ] {
                let idle: Contestant<'_> = Box::new(|_| bench.hook("claude")("ls"));
                let times = race(
                    &[bench.hook("claude"), idle, bench.git_status(paths)],
                    &vec![command.into(); 21],
                );
                row(
                    &format!("`{command}`, {size}"),
                    &[times[0], times[1], times[2], (times[0] - times[1]) / times[2]],
                );
            }
        }
    }

    pub fn rule_counts(&self) {
        let commands = self.headline_sample(1000);
        heading("More rules", &["Rules", "Hook", "Hook as built", "Ratio"]);
        let times = race(&[self.built("cmdguard-tenfold"), self.hook("claude")], &commands);
        row(
            &format!("{} compiled, ten times as many", 10 * RULES.rules.len()),
            &[times[0], times[1], times[0] / times[1]],
        );
        for count in [50, 100, 1000] {
            // With another home directory, the same program finds no overlay.
            let bare: Contestant<'_> = Box::new(|command| {
                let mut launch = self.hook("claude")(command)?;
                launch.command.env("HOME", self.world.home.join("Documents"));
                Some(launch)
            });
            let times =
                self.with_overlay(count, || race(&[self.hook("claude"), bare], &commands[..400]));
            row(&format!("an overlay of {count}"), &[times[0], times[1], times[0] / times[1]]);
        }
        self.loading_at_run_time(&commands);
    }

    fn loading_at_run_time(&self, commands: &[String]) {
        let mut files = Vec::new();
        let mut folders = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../rules")];
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder)
                .expect("the rules")
                .map(|entry| entry.expect("an entry").path())
            {
                match fs::read_to_string(&path) {
                    Ok(text) => files.push((path.display().to_string(), text)),
                    Err(_) => folders.push(path),
                }
            }
        }
        let load = || {
            let units: Vec<_> = files
                .iter()
                .map(|(path, text)| Source { path, text }.parse().expect("a rule file"))
                .collect();
            compile(&units, Target::Standalone).ruleset
        };
        let loading = median(&[(); 11].map(|()| time(load)));
        let (loaded, environment, created) = (load(), self.world.environment(), Created::default());
        heading(
            "What compiling ahead buys",
            &["The built-in rules", "Loading, in each process", "A check"],
        );
        for (name, rules, loading) in
            [("compiled", &RULES, 0.0), ("read at run time", &loaded, loading)]
        {
            let policy = Policy::new(rules);
            let timed = |command: &String| {
                time(|| {
                    guard_core::check(
                        &policy,
                        &Request::shell(command, self.world.cwd()),
                        &System::new(&environment, &created),
                    )
                })
            };
            commands.iter().for_each(|command| _ = timed(command));
            row(name, &[loading, median(&commands.iter().map(timed).collect::<Vec<_>>())]);
        }
    }

    pub fn long_session(&self) {
        let (mut session, commands) = (self.session(), self.headline_sample(997));
        heading(
            "One `serve` process, with a different command each call",
            &["Calls", "Resident kB"],
        );
        for (number, command) in (1..=1_000_000).zip(
            commands
                .iter()
                .filter(|command| !command.contains("git ") && !command.contains("rm "))
                .cycle(),
        ) {
            self.serve(&mut session, &format!("{command}\n# {number}"));
            if [10_000, 100_000, 1_000_000].contains(&number) {
                row(&number.to_string(), &[session.resident_kb()]);
            }
        }
    }

    pub fn pi_start_up(&self) {
        let [none, empty, ours]: [f64; 3] =
            serde_json::from_str(&self.node(&["start-up"], String::new())).unwrap_or([f64::NAN; 3]);
        heading(
            "pi's start-up",
            &["Extension", "Milliseconds", "Percent over none", "Percent over an empty one"],
        );
        for (name, elapsed) in [("none", none), ("an empty one", empty), ("cmdguard", ours)] {
            row(name, &[elapsed, (elapsed / none - 1.0) * 100.0, (elapsed / empty - 1.0) * 100.0]);
        }
    }
}
