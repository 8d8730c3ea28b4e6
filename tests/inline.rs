//! What the reader of inline code reports. Nothing here is ever run.
//!
//! A case is code and its acts, with `; ` between them. `…` is any text, `§` one name,
//! `↓` downloaded text and `¤` decoded text.

use bumpalo::Bump;
use cmdguard::RULES;
use guard_core::hole;
use guard_core::inline::{self, Act, Context};

#[path = "inline/javascript.rs"]
mod javascript;
#[path = "inline/limits.rs"]
mod limits;
#[path = "inline/python.rs"]
mod python;
#[path = "inline/scripting.rs"]
mod scripting;
#[path = "inline/statements.rs"]
mod statements;

const HOLES: [(&str, &str); 4] =
    [(hole::ANY, "…"), (hole::NAME, "§"), (hole::NETWORK, "↓"), (hole::DECODED, "¤")];

fn describe(act: &Act<'_>) -> String {
    let place = |directory: &str| match directory {
        "" => String::new(),
        _ => format!(" in {directory}"),
    };
    match *act {
        Act::Shell { command, directory } => format!("sh {command}{}", place(directory)),
        Act::Run { words, directory } => format!("run {}{}", words.join(","), place(directory)),
        Act::Effect { kind, path, recursive, glob } => {
            let (recursive, glob) =
                (if recursive { " -r" } else { "" }, if glob { " glob" } else { "" });
            format!("{kind}{recursive}{glob} {path}")
        }
        Act::Transfer { from, to, moves: true } => format!("move {from} {to}"),
        Act::Transfer { from, to, moves: false } => format!("copy {from} {to}"),
        Act::ChangeDirectory(directory) => format!("cd {directory}"),
        Act::Evaluate(code) => format!("eval {code}"),
        Act::Include(file) => format!("include {file}"),
        Act::Statement(text) => text.into(),
        Act::Query { language, code } => format!("query {language} {code}"),
        Act::TooComplex => "too complex".into(),
    }
}

fn acts(language: &str, code: &str) -> String {
    let code = HOLES.iter().fold(code.to_owned(), |code, (hole, mark)| code.replace(mark, hole));
    let context = Context {
        home: "/home/me",
        cwd: "/app",
        temporary: "/tmp",
        file: "/app/bin/job",
        arguments: &["one", "two"],
        stdin: hole::NETWORK,
    };
    let environment = |name: &str| if name == "HOME" { "/home/me" } else { hole::ANY };
    let arena = Bump::new();
    let language = RULES.language(language).expect("a built-in language");
    if !inline::may_act(&RULES, language, &code) {
        return String::new();
    }
    let acts = inline::read(&RULES, language, &code, &context, &environment, &arena);
    let text = acts.iter().map(describe).collect::<Vec<_>>().join("; ");
    HOLES.iter().fold(text, |text, (hole, mark)| text.replace(hole, mark))
}

#[track_caller]
fn check(language: &str, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|&(code, expected)| {
        let found = acts(language, code);
        (found != expected)
            .then(|| format!("{code:?}\n  expected {expected:?}\n  found    {found:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{language}:\n{wrong}");
}

#[test]
fn a_file_has_the_language_of_its_ending() {
    let language = |path| RULES.language_of_file(path).map(|language| &RULES[language.name]);
    assert_eq!(language("tools/clean.py"), Some("python"));
    assert_eq!(language("a.b/Build.MTS"), Some("javascript"));
    assert_eq!(language("site.py/run"), None);
    assert_eq!(language("py"), None);
}
