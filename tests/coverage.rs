//! Every rule is held to its own examples, compiled and interpreted, and what each profile makes of them is snapshotted.

mod common;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use cmdguard::{Decision, RULES, Request};
use common::{World, assert_current, with_profile};
use guard_core::policy::{Override, PathShape};
use guard_core::rules::embed;
use guard_core::rules::model::Rule;
use guard_core::{Policy, Ruleset};

/// The usual world, with an Nx workspace and a virtual Cargo workspace inside the project.
fn world() -> World {
    let world = World::new();
    for name in
        ["nx/nx.json", "nx/package.json", "nx/libs/ui/tsconfig.lib.json", "migrations/001.sql"]
    {
        world.write(name, "{}");
    }
    world.write("crates/Cargo.toml", "[workspace]\n");
    world.write("crates/one/Cargo.toml", "[package]\n");
    world.git("add nx crates migrations");
    world.git("commit -m Workspaces");
    world
}

fn packs() -> BTreeMap<&'static str, Vec<&'static Rule>> {
    let mut packs = BTreeMap::<_, Vec<_>>::new();
    RULES.rules.iter().for_each(|rule| packs.entry(&RULES[rule.pack]).or_default().push(rule));
    packs
}

fn protecting<'r>(mut policy: Policy<'r>, world: &World) -> Policy<'r> {
    policy
        .protected
        .push(PathShape { start: format!("{}/migrations", world.cwd()), rest: Vec::new() });
    policy
}

/// A policy in which `rule` stops what it matches, even if it is off by default.
fn asking<'r>(rules: &'r Ruleset, rule: &Rule, world: &World) -> Policy<'r> {
    let mut policy = protecting(Policy::new(rules), world);
    let action = Some(rule.action.max(Decision::Ask));
    policy.overrides.insert(rules[rule.id].into(), Override { action, ..Override::default() });
    policy
}

#[test]
fn every_rule_is_reached_by_its_examples_and_spares_its_near_misses() {
    let world = world();
    let mut mistakes = String::new();
    for rule in RULES.rules.iter() {
        let (id, policy) = (&RULES[rule.id], asking(&RULES, rule, &world));
        for (examples, must_match) in [(rule.catches, true), (rule.ignores, false)] {
            for example in RULES.strings(examples) {
                let verdict = world.judge(&policy, &Request::shell(example, world.cwd()));
                if verdict.findings.iter().any(|finding| finding.rule == id) != must_match {
                    let _ = writeln!(
                        mistakes,
                        "{id} {} {example:?}",
                        if must_match { "misses" } else { "flags" }
                    );
                }
            }
        }
    }
    assert!(mistakes.is_empty(), "\n{mistakes}");
}

#[test]
fn rules_loaded_at_run_time_find_what_the_compiled_ones_do() {
    let world = world();
    let files =
        embed::read_files(Path::new(env!("CARGO_MANIFEST_DIR")), Path::new("rules")).unwrap();
    let loaded = embed::with_compiled(&files, |compiled| Ok(compiled.ruleset)).unwrap();
    assert_eq!(loaded.rules.len(), RULES.rules.len());
    for rule in RULES.rules.iter() {
        let same_rule = loaded.rule(&RULES[rule.id]).unwrap();
        let (compiled, interpreted) =
            (asking(&RULES, rule, &world), asking(&loaded, same_rule, &world));
        for example in RULES.strings(rule.catches).chain(RULES.strings(rule.ignores)) {
            let request = Request::shell(example, world.cwd());
            assert_eq!(
                world.judge(&compiled, &request),
                world.judge(&interpreted, &request),
                "{example}"
            );
        }
    }
}

#[test]
fn decisions_under_each_profile_are_as_recorded() {
    let world = world();
    let names: Vec<_> = RULES.profiles.iter().map(|profile| &RULES[profile.name]).collect();
    let policies: Vec<_> =
        names.iter().map(|name| protecting(with_profile(&RULES, name), &world)).collect();
    for (pack, rules) in packs() {
        let mut table =
            format!("columns: {}; + is caught by the rule, - is not\n", names.join(", "));
        for rule in rules {
            let _ = writeln!(table, "\n{}", &RULES[rule.id]);
            for (sign, examples) in [('+', rule.catches), ('-', rule.ignores)] {
                for example in RULES.strings(examples) {
                    let decide = |policy| {
                        format!(
                            "{:6}",
                            world.judge(policy, &Request::shell(example, world.cwd())).decision
                        )
                    };
                    let _ = writeln!(
                        table,
                        "  {}{sign} {}",
                        policies.iter().map(decide).collect::<String>(),
                        example.replace('\n', r"\n")
                    );
                }
            }
        }
        insta::assert_snapshot!(pack, table);
    }
}

#[test]
fn the_rule_reference_is_current() {
    let cell = |text: &str| text.replace('|', r"\|").replace('\n', " ");
    let mut page = format!(
        "# Rule reference\n\n<!-- Generated from rules/ by `UPDATE_GENERATED=1 cargo test --test coverage`. -->\n\n\
         {} rules, and tables or rules for {} programs. `cmdguard explain RULE` shows what one matches. An action with * applies \
         only if something would be lost; `allow` marks a rule that only a profile or a layer turns on.\n",
        RULES.rules.len(),
        RULES.program_names().count(),
    );
    for (pack, rules) in packs() {
        let optional = if rules[0].optional {
            "Off until a profile or the `packs` setting names it.\n\n"
        } else {
            ""
        };
        let _ = write!(
            page,
            "\n## {}\n\n{optional}| Rule | Action | Severity | What it stops | Example |\n|---|---|---|---|---|\n",
            pack
        );
        for rule in rules {
            let (id, weighs) = (&RULES[rule.id], if rule.weigh { r"\*" } else { "" });
            let (label, explanation) = (cell(&RULES[rule.label]), cell(&RULES[rule.explanation]));
            let example = cell(RULES.strings(rule.catches).next().unwrap());
            let _ = writeln!(
                page,
                "| `{id}` | {}{weighs} | {} | {label}. {explanation} | `` {example} `` |",
                rule.action, rule.severity
            );
        }
    }
    assert_current("docs/rule-reference.md", &page);
}
