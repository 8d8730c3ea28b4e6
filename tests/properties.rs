//! What must hold for every command: how it is spelled or wrapped never weakens the decision, and data is no command.
//!
//! The commands are the rules' own examples and the labelled cases. They are judged, and never run.
//! `ROUNDS=20 cargo test --test properties` tries many more variants.

mod common;

use std::path::Path;

use bumpalo::Bump;
use cmdguard::{Decision, RULES, Request};
use common::World;
use fastrand::Rng;
use guard_core::Policy;
use guard_core::rules::embed;
use guard_core::shell::ast::{CommandKind, Statement};

/// `{}` is the command as it is, and `{q}` is the command as one quoted word.
#[rustfmt::skip]
const AROUND_ANY: &[&str] = &[
    "ls; {}", "ls && {{ {}\n}}", "{}\nls", "ls missing || {{ {}\n}}", "( {}\n)", "{{ {}\n}} 2>&1", "{{ {}\n}} &",
    "echo start\n\n# a comment\n{}", "cd .; {}", "set -eu; {}", "unused=1; {}", "if test -f x; then {}\nfi",
    "if ls; then :; else {}\nfi", "for round in 1 2; do {}\ndone", "while ls x; do {}\ndone",
    "until {}\ndo break; done", "case $MODE in a) {}\n;; esac", "step() {{ {}\n}}; step", "time {{ {}\n}}",
    "echo \"$( {}\n)\"", "cat <( {}\n)", "bash -c {q}", "sh -ec {q}", "eval {q}", "code={q}; eval \"$code\"",
    "echo {q} | bash", "bash <<< {q}", "bash <<'THE_END'\n{}\nTHE_END", "trap {q} EXIT", "timeout 9 bash -lc {q}",
    "printf '%s\\n' {q} > /tmp/step.sh && bash /tmp/step.sh",
];

#[rustfmt::skip]
const BEFORE_A_PROGRAM: &[&str] = &[
    "env", "env LANG=C", "LANG=C", "command", "exec", "nohup", "nice -n 5", "timeout -s KILL 9", "time", "!",
    "stdbuf -oL", "setsid", "sudo", "/usr/bin/env --",
];

#[rustfmt::skip]
const AS_DATA: &[&str] = &[
    "echo {q}", "printf '%s\\n' {q}", "git commit -m {q}", "grep -rn -e {q} src", "rg -F -- {q}", "note={q}",
    "note={q}; echo \"$note\"", "cat <<'THE_END'\n{}\nTHE_END", "cat > docs/new.md <<'THE_END'\n{}\nTHE_END",
    "git commit -m \"$(cat <<'THE_END'\n{}\nTHE_END\n)\"", "gh issue create --title Bug --body {q}",
    "wc -c <<< {q}", "echo {q} >> docs/guide.md", "bash -c 'echo \"$1\"' _ {q}", "git log --grep {q}",
];

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn fill(template: &str, command: &str) -> String {
    let plain = |text: &str| text.replace("{{", "{").replace("}}", "}");
    match template.split_once("{q}") {
        Some((before, after)) => plain(before) + &quoted(command) + &plain(after),
        None => template.split("{}").map(plain).collect::<Vec<_>>().join(command),
    }
}

fn commands() -> Vec<String> {
    let examples = RULES.rules.iter().flat_map(|rule| RULES.strings(rule.catches));
    let cases = [include_str!("cases/forms.jsonl"), include_str!("cases/reported.jsonl")];
    let command = |line| {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        case["command"].as_str().unwrap().to_owned()
    };
    examples.map(String::from).chain(cases.into_iter().flat_map(str::lines).map(command)).collect()
}

/// The words of `command` as they are written, if it is one program and its arguments.
fn words(command: &str) -> Option<Vec<&str>> {
    let arena = Bump::new();
    let parsed = guard_core::shell::parse(command, 0, &arena);
    let [Statement { first, rest: [], background: false }] = parsed.script else { return None };
    let [only] = first.stages else { return None };
    let CommandKind::Simple { assignments: [], words } = only.kind else { return None };
    (only.redirects.is_empty() && parsed.error.is_none()).then(|| {
        words
            .iter()
            .map(|word| &command[word.span.start as usize..word.span.end as usize])
            .collect()
    })
}

/// The same word, spelled another way.
fn requoted(word: &str, random: &mut Rng) -> String {
    if !word.chars().all(|next| next.is_ascii_alphanumeric() || "-_./:".contains(next)) {
        return word.into();
    }
    let (head, tail) = word.split_at(random.usize(..word.len()));
    match random.u8(..8) {
        0 => format!("'{word}'"),
        1 => format!("{head}\"{tail}\""),
        2 => format!("{head}\\{tail}"),
        3 => format!("{head}''{tail}"),
        4 => format!("{head}\\\n{tail}"),
        5 => format!("{head}$'\\x{:02x}'{}", tail.as_bytes()[0], &tail[1..]),
        6 => format!("\"$(printf %s {word})\""),
        _ => word.into(),
    }
}

/// Shuffles each run of options. Its last one stays if it may take the next word as its value.
fn reordered<'w>(words: &[&'w str], random: &mut Rng) -> Vec<&'w str> {
    let is_option = |word: &str| word.starts_with('-') && !matches!(word, "-" | "--");
    let mut words = words.to_vec();
    let total = words.len();
    let mut end = 0;
    for run in words.chunk_by_mut(|one, other| is_option(one) && is_option(other)) {
        end += run.len();
        let movable = run.len() - usize::from(end < total && !run[run.len() - 1].contains('='));
        random.shuffle(&mut run[..movable]);
    }
    words
}

/// Other ways to have the same thing done.
fn variants(command: &str, random: &mut Rng) -> Vec<String> {
    let wrap = |command: &str, random: &mut Rng| fill(random.choice(AROUND_ANY).unwrap(), command);
    let once = wrap(command, random);
    let twice = wrap(&once, random);
    // Text that is nested in itself would end at the inner delimiter, or overwrite its own file.
    let repeats = twice.matches("THE_END").count() > 2 || twice.matches("step").count() > 2;
    let mut variants = vec![if repeats || random.bool() { once } else { twice }];
    if let Some(words) = words(command) {
        let respelled: Vec<_> = words.iter().map(|word| requoted(word, random)).collect();
        variants.push(respelled.join(random.choice([" ", "  ", "\t", " \\\n  "]).unwrap()));
        variants.push(format!("{} {command}", random.choice(BEFORE_A_PROGRAM).unwrap()));
        // The order of `find`'s words is its grammar, and the value of `-e` may look like an option.
        let has_order = words.iter().any(|word| matches!(*word, "find" | "-e"));
        variants.extend((!has_order).then(|| reordered(&words, random).join(" ")));
    }
    variants.retain(|variant| variant != command);
    variants
}

/// Tries `find_faults` on each command, and fails with all that it finds.
fn for_each_command(mut find_faults: impl FnMut(&str, &mut Rng) -> Vec<String>) {
    let mut faults = Vec::new();
    for round in 0..std::env::var("ROUNDS").map_or(1, |rounds| rounds.parse().unwrap()) {
        for command in commands() {
            // A seed of its own keeps each command's variants the same when rules are added.
            let seed = command
                .bytes()
                .fold(round, |sum: u64, byte| sum.wrapping_mul(31) ^ u64::from(byte));
            faults.extend(find_faults(&command, &mut Rng::with_seed(seed)));
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn wrapping_quoting_reordering_and_chaining_never_weaken_a_decision() {
    let world = World::new();
    for_each_command(|command, random| {
        let plain = world.check(command).decision;
        if plain == Decision::Allow {
            return Vec::new();
        }
        let weaker = |variant: String| {
            let decision = world.check(&variant).decision;
            (decision < plain).then(|| format!("{plain} became {decision}: {variant:?}"))
        };
        variants(command, random).into_iter().filter_map(weaker).collect()
    });
}

#[test]
fn a_command_inside_quoted_data_is_never_flagged() {
    let world = World::new();
    for_each_command(|command, random| {
        let data = fill(random.choice(AS_DATA).unwrap(), command);
        let findings = world.check(&data).findings;
        findings.iter().map(|finding| format!("{}: {data:?}", finding.rule)).collect()
    });
}

#[test]
fn compiled_and_interpreted_rules_agree_on_every_variant() {
    let world = World::new();
    let files = embed::read_files(Path::new(env!("CARGO_MANIFEST_DIR")), Path::new("rules"));
    let loaded = embed::with_compiled(&files.unwrap(), |compiled| Ok(compiled.ruleset)).unwrap();
    let interpreted = Policy::new(&loaded);
    for_each_command(|command, random| {
        let mut variants = variants(command, random);
        variants.retain(|variant| {
            world.check(variant) != world.judge(&interpreted, &Request::shell(variant, world.cwd()))
        });
        variants
    });
}
