//! Reads code in languages other than bash, for what it deletes, writes and runs.
//!
//! One `lexer` cuts every language into tokens, guided by its table under
//! `rules/languages/`. A statement language is then normalized by `statements`.
//! Any other is walked by the `machine`, which works out the strings that reach
//! the listed calls. It checks no grammar: whatever it cannot place, it still
//! evaluates, so odd syntax costs precision and hides no call.

mod acts;
mod conditions;
mod control;
mod expression;
mod functions;
mod grammar;
mod lexer;
mod library;
mod lists;
mod machine;
mod names;
mod postfix;
mod quoted;
mod spans;
mod statements;
mod strings;
mod token;
mod value;

use bumpalo::Bump;

use crate::rules::Ruleset;
use crate::rules::keywords::{EffectKind, Habit};
use crate::rules::model::Language;

/// Something that code does. Its strings may have [holes](crate::hole), and paths may be relative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Act<'a> {
    /// Runs a command line through a shell, in `directory` if that is not empty.
    Shell {
        command: &'a str,
        directory: &'a str,
    },
    /// Starts a program with these words, in `directory` if that is not empty.
    Run {
        words: &'a [&'a str],
        directory: &'a str,
    },
    /// Touches a path, or with `glob` whatever that pattern matches (`**` crosses folders).
    Effect {
        kind: EffectKind,
        path: &'a str,
        recursive: bool,
        glob: bool,
    },
    /// Copies a file, or with `moves` renames it.
    Transfer {
        from: &'a str,
        to: &'a str,
        moves: bool,
    },
    ChangeDirectory(&'a str),
    /// Runs text as code in the same language, and that text is not wholly known.
    Evaluate(&'a str),
    /// Runs the statements in a file (`\i`, `.read`, `source`).
    Include(&'a str),
    /// Sends text in a statement language to a database.
    Query {
        language: &'a str,
        code: &'a str,
    },
    /// One normalized statement of a statement language.
    Statement(&'a str),
    /// The code is past a limit, so the rest of it was not read.
    TooComplex,
}

/// What the code can know about where it runs. Any of these may have holes.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub home: &'a str,
    pub cwd: &'a str,
    pub temporary: &'a str,
    /// The path of the file that holds the code, or empty for inline code.
    pub file: &'a str,
    /// The arguments after the code or its file.
    pub arguments: &'a [&'a str],
    /// What standard input carries.
    pub stdin: &'a str,
}

/// Whether `code` is worth [reading](read). Most names nothing that could be reported.
pub fn may_act(rules: &Ruleset, language: &Language, code: &str) -> bool {
    let grammar = grammar::Grammar { rules, language };
    !code.is_empty() && (grammar.has(Habit::Statements) || grammar.may_act(code))
}

/// What `code` does, in order. `environment` gives the value of an environment variable.
pub fn read<'a>(
    rules: &Ruleset,
    language: &Language,
    code: &'a str,
    context: &Context<'a>,
    environment: &dyn Fn(&str) -> &'a str,
    arena: &'a Bump,
) -> Vec<Act<'a>> {
    let grammar = grammar::Grammar { rules, language };
    if grammar.has(Habit::Statements) {
        statements::read(grammar, code, arena)
    } else {
        machine::Machine::new(grammar, context, environment, arena, code.len()).run(code)
    }
}

/// What `code` in a statement language does.
pub fn statements<'a>(
    rules: &Ruleset,
    language: &Language,
    code: &'a str,
    arena: &'a Bump,
) -> Vec<Act<'a>> {
    statements::read(grammar::Grammar { rules, language }, code, arena)
}
