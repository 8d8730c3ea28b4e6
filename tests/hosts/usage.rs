//! A newcomer's slips get an answer that says what to type.

use crate::machine::Machine;

#[test]
fn a_slip_is_named_with_its_repair() {
    let machine = Machine::new();
    for (arguments, expected) in [
        (&["check", "git", "push"][..], "'COMMAND IN QUOTES'"),
        (&["explain", "git", "push"], "'COMMAND IN QUOTES'"),
        (&["check", "--cwd", "missing", "ls"], "no directory"),
        (&["init", "--cwd", "missing"], "no directory"),
        (&["list", "--pack", "gti"], " git, "),
        (&["install", "pi"], "`pi install`"),
    ] {
        let ran = machine.run(arguments);
        assert!(ran.code == 2 && ran.err.contains(expected), "{arguments:?}: {ran:?}");
    }
}

#[test]
fn a_rule_is_found_by_its_alias_or_suggested() {
    let machine = Machine::new();
    let aliased = machine.run(&["explain", "default-9"]).out;
    assert!(
        aliased.contains("git-force-push:") && aliased.contains("git-reset-hard:"),
        "{aliased}"
    );
    assert!(machine.run(&["explain", "git-force-psh"]).out.contains("`git-force-push`"));
    assert!(!machine.run(&["explain", "ls -l"]).out.contains("No rule"));
    assert!(machine.run(&["list", "--pack", "Git"]).out.contains("git-force-push"));
}
