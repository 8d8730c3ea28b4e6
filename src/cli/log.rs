//! `cmdguard log`: the stops and answers, and which rules cause them.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use guard_core::path::is_within;
use guard_core::text::excerpt;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use serde::Serialize;
use serde_json::json;

use super::{Exit, Failure};
use crate::log::{self, Answer, Entry};
use crate::system::shell_path;

#[derive(Args)]
pub struct Log {
    /// Only entries from this time on: an age such as 30m, 12h or 7d, or a date such as 2027-01-31
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Only entries before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<Timestamp>,
    /// Only projects in or below this directory [without DIR: the current one]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Only entries of this rule
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Print the entries and counts as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Count<'a> {
    rule: &'a str,
    stops: usize,
    /// How often the user let the call run anyway.
    allowed: usize,
}

impl Log {
    pub fn run(self) -> Result<Exit, Failure> {
        // Hosts report a directory with or without its symlinks, and a project may be gone by now.
        let spellings =
            self.project.iter().flat_map(|path| [std::path::absolute(path), path.canonicalize()]);
        let projects: Vec<_> = spellings.flatten().map(|path| shell_path(&path)).collect();
        let mut entries = log::read()?;
        entries.retain(|entry| {
            self.since.is_none_or(|since| time(entry).as_second() >= since.as_second())
                && self.until.is_none_or(|until| time(entry) < until)
                && self.rule.as_ref().is_none_or(|rule| entry.rules.contains(rule))
                && (self.project.is_none()
                    || projects.iter().any(|path| is_within(&entry.project, path)))
        });
        let counts = counts(&entries);
        let text = if self.json {
            let dated = |entry| {
                let mut fields = json!(entry);
                fields["time"] = time(entry).to_string().into();
                fields
            };
            let entries: Vec<_> = entries.iter().map(dated).collect();
            format!("{:#}\n", json!({ "entries": entries, "rules": counts }))
        } else if entries.is_empty() {
            "No stops.\n".into()
        } else {
            entry_table(&entries) + "\n" + &count_table(&counts)
        };
        io::stdout().write_all(text.as_bytes())?;
        Ok(Exit::Success)
    }
}

fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    let ago = |age: Span| ZonedDateTime::now().checked_sub(age.abs());
    let local = |time: civil::DateTime| time.to_zoned_datetime(TimeZone::system());
    let zoned = || text.parse().and_then(ago).or_else(|_| text.parse().and_then(local));
    text.parse()
        .or_else(|_| zoned().map(|time| time.timestamp()))
        .map_err(|_| "expected an age such as 30m, 12h or 7d, or a date such as 2027-01-31")
}

fn time(entry: &Entry) -> Timestamp {
    Timestamp::from_second(entry.time.cast_signed()).unwrap_or_default()
}

/// The noisiest rule first.
fn counts(entries: &[Entry]) -> Vec<Count<'_>> {
    let mut counts = BTreeMap::new();
    for entry in entries {
        for rule in &entry.rules {
            let count = counts.entry(rule).or_insert_with(|| Count { rule, ..Count::default() });
            match entry.answer {
                None => count.stops += 1,
                Some(Answer::AllowedOnce | Answer::AllowedForSession) => count.allowed += 1,
                Some(Answer::Edited | Answer::Blocked | Answer::TimedOut) => {}
            }
        }
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by_key(|count| std::cmp::Reverse(count.stops));
    counts
}

fn entry_table(entries: &[Entry]) -> String {
    let zone = TimeZone::system();
    let has_commands = entries.iter().any(|entry| entry.command.is_some());
    let last = if has_commands { "COMMAND" } else { "" };
    let row = |entry: &Entry| {
        [
            time(entry).to_zoned_datetime(zone.clone()).strftime("%F %T").to_string(),
            entry.host.clone(),
            entry.decision.to_string(),
            json!(entry.answer).as_str().unwrap_or("-").into(),
            entry.rules.join(","),
            entry.program.clone(),
            entry.project.clone(),
            entry.command.clone().unwrap_or_default(),
        ]
    };
    let heading = ["TIME", "HOST", "DECISION", "ANSWER", "RULES", "PROGRAM", "PROJECT", last];
    table(heading, entries.iter().map(row))
}

fn count_table(counts: &[Count<'_>]) -> String {
    let row =
        |count: &Count<'_>| [count.stops.to_string(), count.allowed.to_string(), count.rule.into()];
    table(["STOPS", "ALLOWED", "RULE"], counts.iter().map(row))
}

fn table<const N: usize>(heading: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows = std::iter::once(heading.map(String::from)).chain(rows);
    let rows: Vec<_> = rows.map(|row| row.map(|cell| excerpt(&cell, 200))).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells: String =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
