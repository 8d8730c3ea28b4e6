//! `cmdguard list`.

use std::fmt::Write as _;
use std::io::Write;

use clap::Args;
use guard_core::text::printable;

use super::{Exit, Failure, Scope, report};
use crate::catalog::{self, Listed};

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

impl List {
    pub fn run(self) -> Result<Exit, Failure> {
        let guard = self.scope.guard(&self.scope.directory()?)?;
        let rules = catalog::in_pack(&guard.policy, self.pack.as_deref())?;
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
