//! What is checked: corpora, and generated commands of each kind and size.

use std::path::Path;

use serde_json::{Value, json};

use crate::world::World;

/// Lines in a large input. The result still fits in one argument.
const LARGE: usize = 1000;

pub fn corpus(path: &Path, world: &World) -> Vec<String> {
    let command = |line: &str| {
        let case: Value = serde_json::from_str(line).expect("a JSON line");
        let command = case["command"].as_str().expect("a command");
        // A command that was recorded elsewhere is moved into the project.
        case["cwd"]
            .as_str()
            .filter(|cwd| cwd.len() > 1)
            .map_or(command.into(), |cwd| command.replace(cwd, world.cwd()))
    };
    std::fs::read_to_string(path).expect("a corpus").lines().map(command).collect()
}

/// `count` commands from all over `commands`, which are repeated if there are too few.
pub fn sample(commands: &[String], count: usize) -> Vec<String> {
    let step = (commands.len() / count).max(1);
    commands.iter().step_by(step).cycle().take(count).cloned().collect()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

pub fn world() -> World {
    let world = World::new();
    let step = |number| {
        format!("echo \"step {number}\" && node tools/step.js --out \"$OUT/part{number}.js\"\n")
    };
    for (name, count) in [("small", 10), ("large", LARGE)] {
        world.write(
            &format!("scripts/{name}.sh"),
            &format!("#!/bin/bash\nset -e\nOUT=dist\n{}", lines(count, step)),
        );
    }
    world.write(
        "package.json",
        r#"{"scripts": {"build": "tsc -p . && npm run lint", "lint": "eslint src"}}"#,
    );
    world.git("add scripts package.json");
    world.git("commit -m Scripts");
    world
}

/// A user layer in which every second rule is a regex.
pub fn overlay(count: usize) -> String {
    let rule = |number: usize| match number % 2 {
        0 => {
            json!({ "id": format!("team-{number}"), "pattern": format!(r"\bdeploy{number}\s+--(prod|live)\b") })
        }
        _ => {
            json!({ "id": format!("team-{number}"), "match": { "program": format!("tool{number} purge|wipe") } })
        }
    };
    json!({ "addRules": (0..count).map(rule).collect::<Vec<_>>() }).to_string()
}

pub struct Kind {
    pub name: &'static str,
    pub small: Vec<String>,
    pub large: String,
}

/// `harmless` and `flagged` are the commands of the corpora that are allowed, and stopped, without git.
pub fn kinds(harmless: &[String], flagged: &[String]) -> Vec<Kind> {
    let kind = |name, small: &[&str], large| Kind {
        name,
        small: small.iter().map(|&command| command.into()).collect(),
        large,
    };
    let chain = lines(LARGE, |number| {
        format!("grep -n \"name{number}\" src/main.js | head -{number} && echo done\n")
    });
    let python = lines(LARGE, |number| {
        format!("text{number} = Path('docs/{number}.md').read_text().replace('a', 'b')\n")
    });
    let sql = lines(LARGE, |number| {
        format!("INSERT INTO notes VALUES ({number}, 'drop table {number}');\n")
    });
    vec![
        Kind { name: "harmless", small: harmless.into(), large: chain.clone() },
        Kind { name: "flagged", small: flagged.into(), large: chain.clone() + "git push --force" },
        kind(
            "needing git",
            &[
                "git reset --hard",
                "rm -rf build",
                "rm -rf src",
                "git checkout -- README.md",
                "git clean -fd",
            ],
            lines(LARGE, |number| format!("rm -rf dist/part{number}.js build/main.o docs\n")),
        ),
        kind(
            "scripts on disk",
            &["bash scripts/small.sh", "./scripts/small.sh", "npm run build"],
            "bash scripts/large.sh".into(),
        ),
        kind(
            "inline code",
            &[
                r#"python3 -c "import json; print(json.load(open('package.json'))['name'])""#,
                r#"node -e 'require("fs").rmSync("/tmp/out", { recursive: true })'"#,
                "perl -ne 'print if /TODO/' src/main.js",
            ],
            format!("python3 - <<'EOF'\nfrom pathlib import Path\n{python}EOF"),
        ),
        kind(
            "SQL",
            &[
                "psql -c 'SELECT * FROM users WHERE id = 7'",
                "mysql -e 'DELETE FROM orders'",
                "echo 'DROP TABLE t' | sqlite3 app.db",
            ],
            format!("psql <<'EOF'\n{sql}EOF"),
        ),
        Kind { name: "with an overlay", small: harmless.into(), large: chain },
    ]
}

/// Makes a command from this many pieces.
pub type Shape = fn(usize) -> String;

pub const SHAPES: [(&str, Shape); 8] = [
    ("heredoc", |count| {
        format!("cat > /tmp/notes <<EOF\n{}EOF", "some prose with $HOME in it\n".repeat(count))
    }),
    ("chain", |count| "ls -l src && ".repeat(count) + "true"),
    ("pipeline", |count| "grep -v word | ".repeat(count) + "cat"),
    ("long word", |count| format!("echo {}", "abc'de'\"fg\"".repeat(count))),
    ("run of spaces", |count| format!("ls{}src", " ".repeat(10 * count))),
    ("many operands", |count| {
        format!("rm -f{}", lines(count, |number| format!(" /tmp/file{number}")))
    }),
    ("many variables", |count| lines(count, |number| format!("V{number}=\"$HOME/{number}\"; "))),
    ("many findings", |count| lines(count, |number| format!("git push -f origin b{number}\n"))),
];
