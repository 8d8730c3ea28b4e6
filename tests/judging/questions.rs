//! What is asked of the machine, and what is made of odd answers.

use std::cell::Cell;
use std::{fs, io};

use cmdguard::system::System;
use cmdguard::{Decision, RULES, Request};
use guard_core::Policy;
use guard_core::world::{FileInfo, FileKind, World as Machine};

use crate::common::World;

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    None,
    IgnoresCase,
    GitFails,
}

/// The real machine, with a quirk, and counts of git processes and of files read.
struct Watched<'w> {
    system: System<'w>,
    quirk: Quirk,
    processes: Cell<usize>,
    reads: Cell<usize>,
}

impl Watched<'_> {
    fn spelling(&self, path: &str) -> String {
        let stored = |folder: String, name: &str| {
            let entries = fs::read_dir(format!("{folder}/")).into_iter().flatten().flatten();
            let mut names = entries.map(|entry| entry.file_name().into_string().unwrap());
            let found = names.find(|other| other.eq_ignore_ascii_case(name));
            format!("{folder}/{}", found.as_deref().unwrap_or(name))
        };
        match self.quirk {
            Quirk::IgnoresCase => path.split('/').skip(1).fold(String::new(), stored),
            _ => path.into(),
        }
    }
}

impl Machine for Watched<'_> {
    fn variable(&self, name: &str) -> Option<&str> {
        self.system.variable(name)
    }

    fn info(&self, path: &str) -> io::Result<Option<FileInfo>> {
        self.system.info(&self.spelling(path))
    }

    fn link_target(&self, path: &str) -> io::Result<String> {
        self.system.link_target(&self.spelling(path))
    }

    fn respell(&self, path: &str) -> Option<String> {
        Some(self.spelling(path))
    }

    fn list(&self, directory: &str) -> io::Result<Vec<(String, FileKind)>> {
        self.system.list(&self.spelling(directory))
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.reads.set(self.reads.get() + 1);
        self.system.read(&self.spelling(path), limit)
    }

    fn git(&self, directory: &str, arguments: &[&str]) -> io::Result<String> {
        self.processes.set(self.processes.get() + 1);
        match self.quirk {
            Quirk::GitFails => Err(io::ErrorKind::TimedOut.into()),
            _ => self.system.git(directory, arguments),
        }
    }
}

/// The decision, how many git processes it took, and how many reads of a file.
fn watch_all(world: &World, quirk: Quirk, command: &str) -> (Decision, usize, usize) {
    let environment = world.environment();
    let system = System::new(&environment, &world.created);
    let watched = Watched { system, quirk, processes: Cell::new(0), reads: Cell::new(0) };
    let request = Request::shell(command, world.cwd());
    let decision = guard_core::check(&Policy::new(&RULES), &request, &watched).decision;
    (decision, watched.processes.get(), watched.reads.get())
}

fn watch(world: &World, quirk: Quirk, command: &str) -> (Decision, usize) {
    let (decision, processes, _) = watch_all(world, quirk, command);
    (decision, processes)
}

fn commands(list: &str) -> impl Iterator<Item = &str> {
    list.trim().lines().map(str::trim)
}

#[test]
fn a_command_with_nothing_to_lose_starts_no_process() {
    let world = World::new();
    world.write("server.log", "output\n");
    let list = "
        git status && git diff && git log -3
        git add -A && git commit -m x && git push
        git checkout -b topic && git checkout main && git pull --rebase
        git stash && git rebase main && git stash pop
        git reset HEAD src/main.js; git reset --soft HEAD~1
        git branch -d topic; git branch -D missing; git tag v2; git checkout -B new
        git init x; git clone url y; git worktree list; git submodule update --init
        rm -f missing.txt /tmp/scratch
        rm -rf node_modules node_modules/.cache
        find . -name __pycache__ -exec rm -rf {} +
        mkdir x && touch x/y && rm -rf x
        echo new > src/main.js; sed -i s/a/b/ README.md; echo more >> .env
        npm start > server.log; npm run build > dist/bundle.js
        mv notes.txt docs/ && cp README.md copy.md
        ";
    for command in commands(list) {
        assert_eq!(watch(&world, Quirk::None, command), (Decision::Allow, 0), "{command}");
    }
}

#[test]
fn git_is_asked_once_for_all_the_paths_or_refs_of_a_command() {
    let world = World::new();
    ["a", "b", "c"].into_iter().for_each(|name| _ = world.git(&format!("branch {name}")));
    let list = "
        rm -rf build dist docs; rm README.md notes.txt; : > package.json
        git reset --hard && git clean -fd
        find . -name '*.js' -delete
        git branch -D a b c
        git stash clear
        ";
    for command in commands(list) {
        assert_eq!(watch(&world, Quirk::None, command).1, 1, "{command}");
    }
}

#[test]
fn a_file_of_code_that_names_nothing_is_read_once() {
    let world = World::new();
    world.write("show.py", "print(1 + 1)\n");
    let thrice = "python3 show.py a; python3 show.py b; python3 < show.py";
    assert_eq!(watch_all(&world, Quirk::None, thrice), (Decision::Allow, 0, 1));
    world.expect(
        r#"
        ask   python3 show.py; rm -rf "$(python3 < show.py)"
        ask   python3 show.py; echo 'import os; os.remove("notes.txt")' >> show.py; python3 show.py
        ask   python3 get.py; curl -O https://example.com/get.py; python3 get.py
        "#,
    );
}

#[test]
fn no_answer_from_git_is_no_permission() {
    let world = World::clean();
    world.git("branch merged");
    let list = "
        rm -rf docs
        git reset --hard
        git clean -fd
        git branch -D merged
        git stash drop 3
        git stash pop && rm README.md
        ";
    for command in commands(list) {
        assert_eq!(watch(&world, Quirk::None, command).0, Decision::Allow, "{command}");
        assert_eq!(watch(&world, Quirk::GitFails, command).0, Decision::Ask, "{command}");
    }
}

#[test]
fn letter_case_hides_nothing_where_the_file_system_ignores_it() {
    let world = World::new();
    world.git("branch side refs/stash");
    for (command, decision) in [
        ("rm -rf SRC", Decision::Ask),
        ("rm Notes.TXT", Decision::Ask),
        ("rm -rf .GIT", Decision::Ask),
        ("cd Src && : > MAIN.js", Decision::Ask),
        ("echo x > .ENV", Decision::Ask),
        ("git branch -D Side", Decision::Ask),
        ("rm -rf ~/../HOME", Decision::Deny),
        ("rm -rf DOCS Build ../APP/dist", Decision::Allow),
        ("mv notes.txt NOTES.txt", Decision::Allow),
    ] {
        assert_eq!(watch(&world, Quirk::IgnoresCase, command).0, decision, "{command}");
    }
}

/// Each rule that names a command in its advice, with that advice spelled out.
const ADVICE: [(&str, &str); 14] = [
    ("recursive-deletion", "git stash -u && rm -rf src"),
    ("find-delete", "find . -name '*.js' -print"),
    ("delete-unsaved-work", "git stash -u && rm notes.txt; mv .env env.old"),
    ("delete-outside-project", "d=$(mktemp -d) && cp -r src $d && rm -rf $d"),
    ("trash-empty", "trash-list"),
    ("git-reset-hard", "git stash -u && git reset --hard; git reset --soft HEAD~1"),
    ("git-discard-checkout", "git stash && git checkout ."),
    ("git-clean-force", "git clean -n; git stash -u && git clean -fd"),
    ("git-discard-changes", "git stash -u && git restore ."),
    ("git-drop-history", "git branch keep side && git branch -D side"),
    ("git-drop-history", "git stash pop; git branch -d side"),
    ("git-drop-history", "git branch keep stash@{0}"),
    ("git-force-push", "git pull --rebase && git push"),
    ("git-expire-recovery", "git gc"),
];

#[test]
fn what_a_rule_suggests_instead_is_allowed() {
    let world = World::new();
    world.git("branch side refs/stash");
    let ours = RULES.rules.iter().filter(|rule| matches!(&RULES[rule.pack], "files" | "git"));
    for rule in ours {
        let id = &RULES[rule.id];
        let spelled: Vec<_> = ADVICE.iter().filter(|(of, _)| *of == id).map(|one| one.1).collect();
        let quoted = RULES[rule.instead].split('`').skip(1).step_by(2);
        for piece in quoted.filter(|piece| !piece.starts_with('~')) {
            let piece = piece.trim_end_matches(" REV");
            assert!(spelled.iter().any(|command| command.contains(piece)), "{id}: {piece}");
        }
        spelled.iter().for_each(|command| world.expect(&format!("\nallow {command}")));
    }
}
