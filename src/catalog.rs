//! The rules as the user sees them, for `list` and `explain` on the command line and in pi.

use std::fmt::Write as _;

use guard_core::Policy;
use guard_core::text::{excerpt, printable};
use serde::Serialize;

use crate::config::{resolve_alias, suggestion};
use crate::{Decision, Severity};

/// A rule as the policy leaves it.
#[derive(Serialize)]
pub struct Listed<'a> {
    pub id: &'a str,
    pub pack: &'a str,
    pub action: Decision,
    pub weighs: bool,
    pub severity: Severity,
    pub label: &'a str,
    pub explanation: &'a str,
    pub instead: &'a str,
    pub matches: &'a str,
    pub catches: Vec<&'a str>,
    pub ignores: Vec<&'a str>,
}

pub fn rules<'a>(policy: &'a Policy<'_>) -> impl Iterator<Item = Listed<'a>> {
    policy.rules().map(|found| {
        let (tables, rule, stance, wording) =
            (found.ruleset, found.rule(), policy.stance(found), policy.wording(found));
        Listed {
            id: found.id(),
            pack: &tables[rule.pack],
            action: stance.decision,
            weighs: stance.weighs,
            severity: wording.severity,
            label: wording.label,
            explanation: wording.explanation,
            instead: wording.instead,
            matches: &tables[rule.summary],
            catches: tables.strings(rule.catches).collect(),
            ignores: tables.strings(rule.ignores).collect(),
        }
    })
}

impl Listed<'_> {
    fn description(&self) -> String {
        let Self { id, action, severity, label, explanation, instead, matches, .. } = self;
        let condition = if self.weighs { ", if something would be lost" } else { "" };
        let mut text = format!(
            "{id}: {label}\n{explanation}\n\nAction:   {action}{condition}\nSeverity: {severity}\n"
        );
        let _ = writeln!(text, "Matches:  {matches}\nInstead:  {instead}");
        for (heading, examples) in [("Catches", &self.catches), ("Ignores", &self.ignores)] {
            examples.iter().for_each(|example| {
                text += &format!("{heading}:  {}\n", example.replace('\n', r"\n"))
            });
        }
        printable(&text)
    }
}

/// The rules of one pack, or all of them.
pub fn in_pack<'a>(policy: &'a Policy<'_>, pack: Option<&str>) -> Result<Vec<Listed<'a>>, String> {
    let Some(pack) = pack else { return Ok(rules(policy).collect()) };
    let found: Vec<_> = rules(policy).filter(|rule| rule.pack.eq_ignore_ascii_case(pack)).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let mut packs: Vec<_> = rules(policy).map(|rule| rule.pack).collect();
    packs.sort_unstable();
    packs.dedup();
    Err(format!("there is no pack `{pack}`; there are: {}", packs.join(", ")))
}

/// What the rules with this id or alias match, and why.
pub fn describe(policy: &Policy<'_>, id: &str) -> Option<String> {
    let ids = resolve_alias(id);
    let found = rules(policy).filter(|rule| ids.contains(&rule.id));
    let descriptions: Vec<_> = found.map(|rule| rule.description()).collect();
    (!descriptions.is_empty()).then(|| descriptions.join("\n"))
}

/// A line to print before the analysis of a command that looks like a mistyped id. It is empty for any other.
pub fn mistaken_id(policy: &Policy<'_>, command: &str) -> String {
    if !command.contains('-') || command.contains(char::is_whitespace) {
        return String::new();
    }
    let nearest = suggestion(command, rules(policy).map(|rule| rule.id));
    let note = format!("No rule has this id, so it is read as a command{nearest}.");
    excerpt(&note, 200) + "\n"
}
