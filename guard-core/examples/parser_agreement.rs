//! Compares the parser with `bash -n` and `shfmt --to-json` over a corpus, and prints where they differ.
//!
//! ```text
//! cargo run -p guard-core --example parser_agreement -- corpus.jsonl
//! ```
//!
//! Each line is `{"command": "…"}`. A `"valid"` key stands in for bash's answer. No command is run.

#[path = "../tests/parser/judges.rs"]
mod judges;
#[path = "../tests/parser/walk.rs"]
mod walk;

use std::error::Error;

use bumpalo::Bump;
use guard_core::shell::parse;
use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: parser_agreement CORPUS.jsonl")?;
    let (mut total, mut accepted, mut as_bash, mut compared, mut as_shfmt) = (0, 0, 0, 0, 0);
    for line in std::fs::read_to_string(path)?.lines() {
        let entry: Value = serde_json::from_str(line)?;
        let text = entry["command"].as_str().ok_or("a line has no \"command\"")?;
        let arena = Bump::new();
        let parsed = parse(text, 0, &arena);
        let contents = walk::Contents::of(parsed.script);
        contents.assert_spans_fit(text);
        total += 1;

        let valid = entry["valid"].as_bool().unwrap_or_else(|| judges::bash_accepts(text));
        if valid == parsed.error.is_none() {
            as_bash += 1;
        } else {
            println!("bash differs: {text:?}\n  ours: {:?}", parsed.error);
        }
        if parsed.error.is_some() {
            continue;
        }
        accepted += 1;

        let Some(theirs) = judges::shfmt_programs(text) else { continue };
        compared += 1;
        if judges::same_programs(&contents.programs, Some(&theirs)) {
            as_shfmt += 1;
        } else {
            println!(
                "shfmt differs: {text:?}\n  ours:  {:?}\n  shfmt: {theirs:?}",
                contents.programs
            );
        }
    }
    println!("accepted {accepted} of {total}; the same verdict as bash on {as_bash}");
    println!("the same commands as shfmt on {as_shfmt} of the {compared} that both accept");
    Ok(())
}
