//! The content of a dialog: printable, of bounded size, and with the flagged parts marked.

use guard_core::text::{excerpt, is_invisible, printable};
use serde::Serialize;

use super::protocol::Choice;
use super::tool::{Action, ToolCall};
use crate::{Finding, Severity};

/// A longer stretch of a command is shown by its two ends.
const MAX_STRETCH: usize = 8000;
const MAX_HIGHLIGHTS: usize = 40;
const MAX_DETAILS: usize = 20;
/// pi's editor is no place for more than this.
const MAX_EDITABLE: usize = 100_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    title: String,
    text: Vec<Stretch>,
    concerns: Vec<Concern>,
    choices: Vec<Offer>,
    timeout_ms: u64,
}

#[derive(Debug, PartialEq, Serialize)]
struct Stretch {
    text: String,
    flagged: bool,
}

/// The findings of one rule.
#[derive(Serialize)]
struct Concern {
    rule: String,
    severity: Severity,
    label: String,
    explanation: String,
    /// What would be lost.
    details: Vec<String>,
}

#[derive(Serialize)]
struct Offer {
    choice: Choice,
    label: String,
    /// For a choice that takes text: the editor's title, and what it starts with.
    #[serde(skip_serializing_if = "Option::is_none")]
    editor: Option<(&'static str, String)>,
}

impl Prompt {
    /// `findings` has the headline first, and is not empty.
    pub fn new(call: &ToolCall, findings: &[Finding], project: &str, timeout_ms: u64) -> Self {
        let mut title = format!("cmdguard: {}", call.tool);
        if call.cwd != project {
            title = format!("{title} in {}", excerpt(&call.cwd, 200));
        }
        let text = match &call.action {
            Action::Read(paths) | Action::Write(paths, _) | Action::Edit(paths, _) => {
                let paths = paths.join("\nor ");
                stretches(&paths, vec![[0, paths.len()]])
            }
            _ => stretches(call.text(), findings.iter().map(|finding| finding.span).collect()),
        };
        Self {
            title,
            text,
            concerns: concerns(findings),
            choices: offers(call, &findings[0]),
            timeout_ms,
        }
    }
}

fn stretches(text: &str, mut spans: Vec<[usize; 2]>) -> Vec<Stretch> {
    spans.retain(|&[start, end]| start < end && text.get(start..end).is_some());
    spans.truncate(MAX_HIGHLIGHTS);
    spans.sort_unstable();
    let (mut stretches, mut done) = (Vec::new(), 0);
    let mut take_until = |end: usize, flagged| {
        if end > done {
            stretches.push(Stretch { text: shortened(&text[done..end]), flagged });
            done = end;
        }
    };
    for [start, end] in spans {
        take_until(start, false);
        take_until(end, true);
    }
    take_until(text.len(), false);
    stretches
}

fn shortened(text: &str) -> String {
    let shown = |text: &str| printable(&text.replace('\t', "    "));
    if text.len() <= MAX_STRETCH {
        return shown(text);
    }
    let head = text.floor_char_boundary(MAX_STRETCH / 2);
    let tail = text.floor_char_boundary(text.len() - MAX_STRETCH / 2);
    let (start, end) = (shown(&text[..head]), shown(&text[tail..]));
    format!("{start}\n[… {} bytes are not shown …]\n{end}", tail - head)
}

fn concerns(findings: &[Finding]) -> Vec<Concern> {
    let mut rules: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        match rules.iter_mut().find(|same| same[0].rule == finding.rule) {
            Some(same) => same.push(finding),
            None => rules.push(vec![finding]),
        }
    }
    let concern = |same: Vec<&Finding>| {
        let mut details: Vec<_> =
            same.iter().map(|finding| excerpt(&finding.detail, 600)).collect();
        details.retain(|detail| !detail.is_empty());
        details.dedup();
        if let Some(more @ 1..) = details.len().checked_sub(MAX_DETAILS) {
            details.splice(MAX_DETAILS.., [format!("And {more} more.")]);
        }
        Concern {
            rule: excerpt(&same[0].rule, 100),
            severity: same[0].severity,
            label: excerpt(&same[0].label, 200),
            explanation: excerpt(&same[0].explanation, 1000),
            details,
        }
    };
    rules.into_iter().map(concern).collect()
}

fn offers(call: &ToolCall, headline: &Finding) -> Vec<Offer> {
    let offer = |choice, label: &str, editor| Offer { choice, label: label.into(), editor };
    let is_command = matches!(call.action, Action::Shell(_) | Action::ForeignShell(_));
    let rule = excerpt(&headline.rule, 100);
    let mut offers = vec![
        offer(
            Choice::Allow,
            if is_command { "Allow this command" } else { "Allow this call" },
            None,
        ),
        offer(Choice::AllowRule, &format!("Allow this rule for the session ({rule})"), None),
    ];
    if call.editable_field.is_some() {
        let editor = ("Run this instead, if it checks clean", draft(call.text()));
        offers.push(offer(Choice::Edit, "Edit the command", Some(editor)));
    }
    offers.push(offer(Choice::Block, "Block", None));
    let editor = ("What should the model do instead?", String::new());
    offers.push(offer(Choice::Instruct, "Custom instructions", Some(editor)));
    offers
}

/// The editor starts empty where the command could repaint it, or would swamp it.
fn draft(command: &str) -> String {
    let is_unsafe = |character| is_invisible(character) && !matches!(character, '\n' | '\t');
    if command.len() > MAX_EDITABLE || command.contains(is_unsafe) {
        String::new()
    } else {
        command.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(text: &str, spans: &[[usize; 2]]) -> String {
        let mark =
            |part: Stretch| if part.flagged { format!("<{}>", part.text) } else { part.text };
        stretches(text, spans.into()).into_iter().map(mark).collect()
    }

    #[test]
    fn overlapping_and_unusable_spans_lose_no_text() {
        assert_eq!(
            marked("sudo rm x; é", &[[5, 9], [0, 7], [0, 0], [11, 12], [3, 99]]),
            "<sudo rm>< x>; é"
        );
    }

    #[test]
    fn a_flagged_part_survives_a_huge_command() {
        let padding = "é".repeat(1 << 20);
        let shown = marked(&format!("{padding}rm x{padding}"), &[[2 << 20, (2 << 20) + 4]]);
        assert!(shown.contains("é<rm x>é") && shown.contains("bytes are not shown"));
        assert!(shown.len() < 3 * MAX_STRETCH);
    }
}
