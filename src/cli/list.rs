//! `cmdguard list`, and the description of one rule.

use std::fmt::Write as _;
use std::io::Write;

use clap::Args;
use guard_core::Policy;
use guard_core::text::printable;
use serde::Serialize;

use super::{Exit, Failure, Scope, report};
use crate::{Decision, Severity};

#[derive(Args)]
pub struct List {
    /// Print the rules as JSON
    #[arg(long)]
    json: bool,
    /// Only the rules of this pack
    #[arg(long, value_name = "NAME")]
    pack: Option<String>,
    #[command(flatten)]
    scope: Scope,
}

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
    pub fn description(&self) -> String {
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

impl List {
    pub fn run(self) -> Result<Exit, Failure> {
        let guard = self.scope.guard(&self.scope.directory()?)?;
        let rules: Vec<_> = rules(&guard.policy)
            .filter(|rule| self.pack.as_ref().is_none_or(|pack| pack == rule.pack))
            .collect();
        if let Some(pack) = self.pack.as_ref().filter(|_| rules.is_empty()) {
            return Err(format!("there is no pack `{pack}`").into());
        }
        let mut text = String::new();
        if self.json {
            text = serde_json::to_string_pretty(&rules)? + "\n";
        } else {
            let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
            for Listed { id, action, severity, label, .. } in &rules {
                let colour = report::style(*action);
                writeln!(
                    text,
                    "{:width$}  {colour}{action:5}{colour:#}  {severity:8}  {}",
                    printable(id),
                    printable(label)
                )?;
            }
        }
        anstream::stdout().write_all(text.as_bytes())?;
        Ok(Exit::Success)
    }
}
