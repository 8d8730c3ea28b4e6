//! Prints a tree on one line, so that a test case can state all of it.
//!
//! It looks like shell, with `‹…›` for quoted text, `"…"` around a quoted expansion,
//! `[…]` around an operand or a pattern, and `·` between two bare parts.

use guard_core::shell::ast::*;

use crate::walk::{operator_and_operands, operator_and_target};

fn join<T>(items: &[T], separator: &str, render: impl Fn(&T) -> String) -> String {
    items.iter().map(render).collect::<Vec<_>>().join(separator)
}

fn mark(text: &str, present: bool) -> &str {
    if present { text } else { "" }
}

pub fn list(list: List) -> String {
    join(list, "; ", |statement| {
        let rest = join(statement.rest, "", |(connector, next)| {
            format!(" {connector:?} {}", pipeline(next))
        });
        pipeline(&statement.first) + &rest + mark(" &", statement.background)
    })
}

fn pipeline(pipeline: &Pipeline) -> String {
    mark("Not ", pipeline.negated).to_owned() + &join(pipeline.stages, " Pipe ", command)
}

fn command(command: &Command) -> String {
    let redirects = join(command.redirects, "", |redirect| {
        let (operator, target) = operator_and_target(redirect);
        let descriptor =
            redirect.descriptor.map(|number| number.cast_signed().to_string()).unwrap_or_default();
        format!(" {descriptor}{operator}[{}]", word(&target))
    });
    (kind(command.kind) + &redirects).trim_start().to_owned()
}

fn kind(kind: CommandKind) -> String {
    match kind {
        CommandKind::Simple { assignments, words: arguments } => {
            let assignments = join(assignments, "", |Assignment { name, index, append, value }| {
                format!(
                    "Set({name}{}{}={}) ",
                    bracketed(index.as_slice()),
                    mark("+", *append),
                    word(value)
                )
            });
            (assignments + &words(arguments)).trim_end().to_owned()
        }
        CommandKind::Subshell(body) => format!("Subshell({})", list(body)),
        CommandKind::Group(body) => format!("Group({})", list(body)),
        CommandKind::If { branches, otherwise } => {
            let branches = join(branches, "", |(condition, body)| {
                format!("({} -> {})", list(condition), list(body))
            });
            format!("If{branches}({})", list(otherwise))
        }
        CommandKind::While { until, condition, body } => {
            format!(
                "{}({} -> {})",
                if until { "Until" } else { "While" },
                list(condition),
                list(body)
            )
        }
        CommandKind::For { name, words: listed, body } => {
            format!(
                "For({name}{} -> {})",
                listed.map(|listed| format!(" [{}]", words(listed))).unwrap_or_default(),
                list(body)
            )
        }
        CommandKind::ArithmeticFor { header, body } => {
            format!("For([{}] -> {})", word(&header), list(body))
        }
        CommandKind::Case { subject, arms } => {
            let arms = join(arms, "", |arm| {
                format!(
                    "({} -> {}{})",
                    bracketed(arm.patterns),
                    list(arm.body),
                    mark(" …", arm.falls_through)
                )
            });
            format!("Case({}){arms}", word(&subject))
        }
        CommandKind::Function { name, body } => format!("Function({name} -> {})", command(body)),
        CommandKind::Test(operands) => format!("Test{}", bracketed(operands)),
        CommandKind::Arithmetic(expression) => format!("Math[{}]", word(&expression)),
        CommandKind::Coproc(body) => format!("Coproc({})", command(body)),
    }
}

fn words(words: &[Word]) -> String {
    join(words, " ", word)
}

fn bracketed(words: &[Word]) -> String {
    join(words, "", |each| format!("[{}]", word(each)))
}

pub fn word(word: &Word) -> String {
    let runs =
        word.parts.chunk_by(|left, right| !matches!((left, right), (Part::Bare(_), Part::Bare(_))));
    join(&runs.collect::<Vec<_>>(), "·", |run| join(run, "", part))
}

fn part(part: &Part) -> String {
    let in_quotes = |text: String, quoted: bool| if quoted { format!("\"{text}\"") } else { text };
    match *part {
        Part::Bare(text) => text.replace(' ', "␣"),
        Part::Quoted(text) => format!("‹{text}›"),
        Part::Parameter { parameter: Parameter { name, index, indirect, operation }, quoted } => {
            let (operator, operands) = operator_and_operands(*operation);
            let (index, operands) = (bracketed(index.as_slice()), bracketed(&operands));
            in_quotes(
                format!("Var({}{name}{index}{operator}{operands})", mark("indirect ", *indirect)),
                quoted,
            )
        }
        Part::Command { script, quoted } => in_quotes(format!("Run({})", list(script)), quoted),
        Part::Unreadable => "Unreadable".into(),
        Part::Arithmetic(expression) => format!("Math({})", word(expression)),
        Part::Process { script, writes } => {
            format!("{}({})", if writes { "To" } else { "From" }, list(script))
        }
        Part::Array(elements) => format!("Array({})", words(elements)),
    }
}
