//! `cmdguard --robot test COMMAND`: the protocol of dcg 0.4.1, so that cmdguard can be a `DCG_BIN`.
//!
//! That protocol has no ask. Every stop is a deny, and the caller decides whether to ask.

use std::ffi::OsString;
use std::io::{self, Write};

use serde_json::json;

use super::{Exit, Failure, Scope, watchdog};
use crate::log::{self, Stop};
use crate::{Created, Decision, Request, Verdict};

/// `arguments` are those after `--robot`. Callers pass no `--`, so a command may look like an option.
#[inline(never)]
pub fn run(arguments: &[OsString]) -> Result<Exit, Failure> {
    let command = match arguments {
        [test, command] if test == "test" => command,
        [test, dashes, command] if test == "test" && dashes == "--" => command,
        _ => return Err("usage: cmdguard --robot test COMMAND".into()),
    };
    watchdog::start();
    let scope = Scope::default();
    let directory = scope.directory()?;
    let guard = scope.guard(&directory)?;
    let text = command.to_string_lossy();
    let request = Request::shell(&text, &directory);
    let verdict = match command.to_str() {
        Some(_) => guard.check(&request, &Created::default()),
        None => Verdict::failed("The command is not valid UTF-8."),
    };
    let is_allowed = verdict.decision == Decision::Allow;
    let mut reply = json!({
        "schema_version": 1,
        "dcg_version": env!("CARGO_PKG_VERSION"),
        "robot_mode": true,
        "command": text,
        "decision": if is_allowed { Decision::Allow } else { Decision::Deny },
        "agent": { "detected": "unknown" },
    });
    if let Some(finding) = verdict.findings.first() {
        let rule = guard.policy.rules().find(|rule| rule.id() == finding.rule);
        let pack = rule.map(|found| &found.ruleset[found.rule().pack]);
        let pack = pack.filter(|pack| !pack.is_empty()).unwrap_or("cmdguard");
        reply["rule_id"] = format!("{pack}:{}", finding.rule).into();
        reply["pack_id"] = pack.into();
        reply["pattern_name"] = finding.rule.as_str().into();
        reply["reason"] = verdict.reason().into();
        reply["explanation"] = finding.full_explanation().into();
        reply["source"] = "pack".into();
        reply["matched_span"] = finding.span.into();
        reply["severity"] = json!(finding.severity);
    }
    writeln!(io::stdout(), "{reply:#}")?;
    let audit = guard.settings.audit;
    log::record(Stop { host: "robot", request: &request, verdict: &verdict, audit }, None);
    Ok(Exit::failure_if(!is_allowed))
}
