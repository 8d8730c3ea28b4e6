//! Prints a verdict for a person: in colour on a terminal, with the flagged fragment underlined.

use std::fmt::Write as _;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use guard_core::text::{excerpt, printable};

use crate::{Decision, Finding, Verdict};

/// How much of the flagged line is shown around the fragment, and of the fragment itself.
const CONTEXT: usize = 40;
const FRAGMENT: usize = 160;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn style(decision: Decision) -> Style {
    match decision {
        Decision::Allow => AnsiColor::Green,
        Decision::Ask => AnsiColor::Yellow,
        Decision::Deny => AnsiColor::Red,
    }
    .on_default()
    .bold()
}

pub fn print(command: &str, verdict: &Verdict) -> io::Result<()> {
    let colour = style(verdict.decision);
    let mut report = format!("{colour}{}{colour:#}\n", verdict.decision);
    for finding in &verdict.findings {
        let Finding { rule, severity, label, instead, .. } = finding;
        let _ = writeln!(
            report,
            "\n{BOLD}{}{BOLD:#} {DIM}[{}, {severity}]{DIM:#}",
            printable(label),
            printable(rule)
        );
        report += &flagged_line(command, finding);
        let explanation = finding.full_explanation();
        if !explanation.is_empty() {
            let _ = writeln!(report, "  {}", printable(&explanation));
        }
        if !instead.is_empty() {
            let _ = writeln!(report, "  {BOLD}Instead:{BOLD:#} {}", printable(instead));
        }
    }
    anstream::stdout().write_all(report.as_bytes())
}

fn flagged_line(command: &str, finding: &Finding) -> String {
    let [start, end] = finding.span;
    let Some(fragment) = command.get(start..end).filter(|fragment| !fragment.is_empty()) else {
        return String::new();
    };
    let near = command.floor_char_boundary(start.saturating_sub(CONTEXT));
    let before = match command[near..start].rsplit_once('\n') {
        Some((_, line_start)) => printable(line_start),
        None => format!("{}{}", if near > 0 { "…" } else { "" }, printable(&command[near..start])),
    };
    let after = excerpt(command[end..].split('\n').next().unwrap_or_default(), CONTEXT);
    let fragment = excerpt(fragment, FRAGMENT);
    let (colour, underlined) = (style(finding.decision), style(finding.decision).underline());
    // The carets carry the underline where there is no colour.
    let (indent, carets) =
        (" ".repeat(before.chars().count()), "^".repeat(fragment.chars().count()));
    format!(
        "  {before}{underlined}{fragment}{underlined:#}{after}\n  {indent}{colour}{carets}{colour:#}\n"
    )
}
