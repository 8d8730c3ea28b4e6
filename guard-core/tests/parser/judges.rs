//! Asks `bash -n` and `shfmt`, both found on PATH, about a text. Neither runs any of it.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

fn ask(program: &str, options: &[&str], text: &str) -> Output {
    let mut child = Command::new(program)
        .args(options)
        .env_remove("BASH_ENV")
        .env("LC_ALL", "C")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("{program} must be on PATH: {error}"));
    // A judge that has seen an error stops reading, which is no failure of ours.
    let _ = child.stdin.take().expect("stdin is piped").write_all(text.as_bytes());
    child.wait_with_output().expect("the judge ends")
}

pub fn bash_accepts(text: &str) -> bool {
    let output = ask("bash", &["-O", "extglob", "-n"], text);
    let errors = String::from_utf8_lossy(&output.stderr);
    // For a bad `[[ … ]]`, bash prints the error but exits with 0.
    output.status.success() && !["conditional", "expected"].iter().any(|sign| errors.contains(sign))
}

/// The first word of each simple command, `?` where it is not literal; `None` if shfmt rejects the text.
pub fn shfmt_programs(text: &str) -> Option<Vec<String>> {
    let output = ask("shfmt", &["--language-dialect", "bash", "--to-json"], text);
    let mut programs = Vec::new();
    collect(&serde_json::from_slice(&output.stdout).ok()?, &mut programs);
    Some(programs)
}

fn collect(node: &Value, programs: &mut Vec<String>) {
    match node["Type"].as_str() {
        Some("CallExpr") => programs
            .extend(node["Args"].get(0).map(|word| literal(word, false).unwrap_or("?".into()))),
        Some("DeclClause") => programs.extend(node["Variant"]["Value"].as_str().map(String::from)),
        Some("LetClause") => programs.push("let".into()),
        _ => {}
    }
    match node {
        Value::Array(children) => children.iter().for_each(|child| collect(child, programs)),
        Value::Object(fields) => fields.values().for_each(|child| collect(child, programs)),
        _ => {}
    }
}

/// The text of a word or a double-quoted part. shfmt leaves backslashes in.
fn literal(node: &Value, in_quotes: bool) -> Option<String> {
    let parts = node["Parts"].as_array().map(Vec::as_slice).unwrap_or_default();
    let texts = parts.iter().map(|part| {
        let value = part["Value"].as_str().unwrap_or_default();
        match part["Type"].as_str()? {
            "Lit" => Some(without_backslashes(value, in_quotes)),
            "SglQuoted" => Some(value.to_owned()),
            "DblQuoted" => literal(part, true),
            _ => None,
        }
    });
    texts.collect()
}

fn without_backslashes(text: &str, in_quotes: bool) -> String {
    let mut characters = text.chars().peekable();
    let mut plain = String::new();
    while let Some(character) = characters.next() {
        let escaped = characters
            .next_if(|&next| character == '\\' && (!in_quotes || "$`\"\\".contains(next)));
        plain.push(escaped.unwrap_or(character));
    }
    plain
}

/// Compares without regard to order, since shfmt's fields come in no order of ours.
pub fn same_programs(ours: &[String], theirs: Option<&[String]>) -> bool {
    let sorted = |programs: &[String]| {
        let mut programs = programs.to_vec();
        programs.sort();
        programs
    };
    Some(sorted(ours)) == theirs.map(sorted)
}
