//! What a check found, and how to say it.

use std::fmt::Write;

use serde::Serialize;
use serde::ser::SerializeMap;

use crate::rules::keywords::{Decision, Mark, Severity};
use crate::text::excerpt;

/// The most findings that a reason spells out.
const FINDINGS_IN_REASON: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    pub decision: Decision,
    /// The headline first. It is empty when the decision is to allow.
    pub findings: Vec<Finding>,
    /// Paths that the call would create, for a session to remember.
    #[serde(skip)]
    pub creates: Vec<String>,
    /// The commands that a session counts, when a profile tracks them.
    #[serde(skip)]
    pub marked: Vec<Marked>,
    /// Whether the call changes a file, which makes it matter as a sibling.
    #[serde(skip)]
    pub changes_files: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: String,
    pub decision: Decision,
    pub severity: Severity,
    pub label: String,
    pub explanation: String,
    pub instead: String,
    /// The flagged bytes of [`Call::text`](crate::Call::text).
    pub span: [usize; 2],
    /// The name of the flagged program, if the rules know it. It never holds other text of the command.
    pub program: String,
    /// One short, printable sentence on what would be lost here, or on why we could not tell. It may be empty.
    pub detail: String,
    /// Everything that would be lost, one entry each. An approval covers these and no more.
    pub at_stake: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marked {
    pub mark: Mark,
    /// The directory and the command's words, which is what makes two runs the same.
    pub command: String,
    pub span: [usize; 2],
}

impl Verdict {
    pub fn from_findings(findings: Vec<Finding>) -> Self {
        let decision =
            findings.iter().map(|finding| finding.decision).max().unwrap_or(Decision::Allow);
        Self { decision, findings, creates: Vec::new(), marked: Vec::new(), changes_files: false }
    }

    /// Denies a call that could not be checked at all.
    pub fn failed(cause: &str) -> Self {
        Self::from_findings(vec![Finding {
            detail: excerpt(cause, 300),
            ..Finding::own(
                "guard-failed",
                Decision::Deny,
                "The guard could not check this call",
                "A call that was not checked is not run.",
                "Try a shorter or plainer command. If that fails too, ask the user to run `cmdguard doctor`.",
            )
        }])
    }

    /// Why the call was stopped, for the model. It stays short whatever the command's size.
    pub fn reason(&self) -> String {
        let mut reason = String::from("cmdguard stopped this call.");
        for finding in self.findings.iter().take(FINDINGS_IN_REASON) {
            let (label, rule) = (excerpt(&finding.label, 100), excerpt(&finding.rule, 100));
            let _ =
                write!(reason, "\n{label} [{rule}]. {}", excerpt(&finding.full_explanation(), 600));
            if !finding.instead.is_empty() {
                let _ = write!(reason, " Instead: {}", excerpt(&finding.instead, 300));
            }
        }
        if let Some(more @ 1..) = self.findings.len().checked_sub(FINDINGS_IN_REASON) {
            let _ = write!(reason, "\nAnd {more} more.");
        }
        reason
    }
}

impl Finding {
    /// A finding about the guard's own state, which no rule file describes.
    pub fn own(
        rule: &str,
        decision: Decision,
        label: &str,
        explanation: &str,
        instead: &str,
    ) -> Self {
        Self {
            rule: rule.into(),
            decision,
            severity: Severity::High,
            label: label.into(),
            explanation: explanation.into(),
            instead: instead.into(),
            span: [0, 0],
            program: String::new(),
            detail: String::new(),
            at_stake: Vec::new(),
        }
    }

    /// The rule's explanation, and what it means for this call.
    pub fn full_explanation(&self) -> String {
        format!("{} {}", self.explanation, self.detail).trim().into()
    }
}

impl Serialize for Finding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("rule", &self.rule)?;
        map.serialize_entry("decision", &self.decision)?;
        map.serialize_entry("severity", &self.severity)?;
        map.serialize_entry("label", &self.label)?;
        map.serialize_entry("explanation", &self.full_explanation())?;
        map.serialize_entry("instead", &self.instead)?;
        map.serialize_entry("span", &self.span)?;
        map.end()
    }
}
