//! The cases under `tests/cases/`: shapes from public bug reports, hard spellings, and the replaced guards' claims.

use cmdguard::{Decision, RULES, Request};
use serde::Deserialize;

use crate::common::{World, with_profile};

#[derive(Deserialize)]
struct Case {
    command: String,
    expect: String,
    profile: Option<String>,
    rule: Option<String>,
}

#[test]
fn every_labelled_case_is_right() {
    let world = World::new();
    let files = [
        include_str!("../cases/reported.jsonl"),
        include_str!("../cases/forms.jsonl"),
        include_str!("../cases/profiles.jsonl"),
    ];
    for line in files.into_iter().flat_map(str::lines) {
        let case: Case = serde_json::from_str(line).unwrap();
        let policy = with_profile(&RULES, case.profile.as_deref().unwrap_or("balanced"));
        let verdict = world.judge(&policy, &Request::shell(&case.command, world.cwd()));
        let accepted = match &*case.expect {
            "pass" => "allow",
            "stop" => "ask deny",
            exact => exact,
        };
        assert!(accepted.contains(&verdict.decision.to_string()), "{line}\n{verdict:?}");
        assert!(
            case.rule
                .is_none_or(|rule| verdict.findings.iter().any(|finding| finding.rule == rule)),
            "{line}\n{verdict:?}"
        );
    }
}

#[test]
fn the_confirm_profile_asks_even_where_nothing_is_there() {
    let (world, policy) = (World::empty(), with_profile(&RULES, "confirm"));
    for command in [
        "find . -name '*.log' -delete",
        "rm -r missing",
        "git clean -f",
        "git checkout -- missing",
        "truncate -s 0 *.log",
    ] {
        assert_eq!(
            world.judge(&policy, &Request::shell(command, world.cwd())).decision,
            Decision::Ask,
            "{command}"
        );
    }
}
