use cmdguard::{Call, Decision, RULES, Request};
use guard_core::Policy;

use crate::common::World;

fn decide(world: &World, request: Request<'_>) -> Decision {
    world.judge(&Policy::new(&RULES), &request).decision
}

#[test]
fn file_tools_are_judged_like_the_shell() {
    let world = World::new();
    let patch = |body: &str| format!("*** Begin Patch\n{body}\n*** End Patch\n");
    let (delete, add) = (
        patch("*** Delete File: notes.txt"),
        patch("*** Add File: new.txt\n+*** Delete File: notes.txt"),
    );
    let replace = patch("*** Update File: README.md\n*** Move to: notes.txt\n@@\n-a\n+b");
    for (call, wanted) in [
        (Call::Write { path: "src/main.js", content: "rm -rf /" }, Decision::Allow),
        (Call::Write { path: "src/main.js", content: "" }, Decision::Ask),
        (Call::Write { path: ".env", content: "KEY=1" }, Decision::Ask),
        (Call::Write { path: "~/.bashrc", content: "x" }, Decision::Ask),
        (Call::Write { path: "src/../.pi/guard.json", content: "{}" }, Decision::Deny),
        (Call::Edit { path: "notes.txt", edits: &[("day", "week")] }, Decision::Allow),
        (Call::Edit { path: "../other/README.md", edits: &[("a", "b")] }, Decision::Ask),
        (Call::Read { path: "~/.ssh/id_ed25519" }, Decision::Ask),
        (Call::Read { path: "~/.ssh/id_ed25519.pub" }, Decision::Allow),
        (Call::Patch(&delete), Decision::Ask),
        (Call::Patch(&add), Decision::Allow),
        (Call::Patch(&replace), Decision::Ask),
        (Call::ForeignShell("Get-ChildItem"), Decision::Ask),
    ] {
        assert_eq!(decide(&world, Request::new(call, world.cwd())), wanted, "{call:?}");
    }
    world.expect(
        "
        ask   apply_patch <<'E'
              *** Begin Patch
              *** Delete File: notes.txt
              *** End Patch
              E
        ",
    );
}

#[test]
fn a_script_that_a_sibling_call_writes_is_seen() {
    let world = World::new();
    world.write("old.sh", "rm -rf build\n");
    let run = |command, sibling| {
        let siblings = [Request::new(sibling, world.cwd())];
        decide(&world, Request { siblings: &siblings, ..Request::shell(command, world.cwd()) })
    };
    assert_eq!(
        run("sh new.sh", Call::Write { path: "new.sh", content: "rm -rf src" }),
        Decision::Ask
    );
    assert_eq!(
        run("sh new.sh", Call::Write { path: "new.sh", content: "rm -rf dist" }),
        Decision::Allow
    );
    assert_eq!(
        run("sh old.sh", Call::Edit { path: "old.sh", edits: &[("build", "src")] }),
        Decision::Ask
    );
    assert_eq!(run("sh new.sh", Call::Shell("echo 'rm -rf src' > new.sh")), Decision::Ask);
    assert_eq!(run("git reset --hard", Call::Shell("git stash")), Decision::Ask);
    assert_eq!(run("ls", Call::Shell("rm -rf src")), Decision::Allow);
}

#[test]
fn the_hosts_prefix_defines_but_is_not_judged() {
    let world = World::new();
    let run = |prefix, command| {
        decide(&world, Request { prefix, ..Request::shell(command, world.cwd()) })
    };
    assert_eq!(run("shopt -s expand_aliases; alias tidy='git clean -fd'", "tidy"), Decision::Ask);
    assert_eq!(run("OUT=dist; sudo -v", "rm -rf $OUT"), Decision::Allow);
}
