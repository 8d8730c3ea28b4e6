//! Takes one call from its arrival to running or being blocked.
//!
//! A call is judged again after every answer. The files may have changed while the
//! dialog was open, and an answer covers only what the dialog showed.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::Instant;

use bumpalo::Bump;
use guard_core::text::{excerpt, printable};

use super::approvals::{CallKey, DISCARD_RULE, Flagged, STDIN_RULE, Stake, WORKSPACE_RULE};
use super::batch::{self, Running};
use super::prompt::Prompt;
use super::protocol::{Answer, Choice, Notice, RawCall, Reply, Screen, Step};
use super::session::Session;
use super::tool::{Action, ToolCall};
use crate::config::Headless;
use crate::{Decision, Failure, Finding, Request, Severity, Verdict, log};

/// How much of a command is quoted back to the model.
const QUOTED_LENGTH: usize = 2000;
const DO_NOT_RETRY: &str = "Do not try to get the same effect in another way.";

/// A call that waits for the user.
pub struct Question {
    call: ToolCall,
    /// What earlier dialogs about this very call have approved.
    granted: HashSet<Stake>,
    shown: Vec<Flagged>,
    verdict: Verdict,
    entry: log::Entry,
}

impl Session {
    pub fn call(&mut self, raw: RawCall) -> Reply {
        match ToolCall::read(raw).filter(|call| !self.is_skipped() || self.meets_locked_rule(call))
        {
            Some(call) => {
                // A nested call may come by two gates, and is no sibling of itself.
                self.batch.remove(&call.id);
                self.judge(call, HashSet::new(), false)
            }
            None => Reply::step(Step::Run { replace: None }),
        }
    }

    /// No layer loosens a locked rule, not even by leaving subagents unchecked.
    fn meets_locked_rule(&self, call: &ToolCall) -> bool {
        let locked: Vec<_> = self
            .guard
            .policy
            .rules()
            .filter(|found| found.rule().locked)
            .map(|found| found.id())
            .collect();
        let findings = || self.check(&call.requests(&self.project, &Bump::new()), &[]).findings;
        !locked.is_empty() && findings().iter().any(|finding| locked.contains(&&*finding.rule))
    }

    pub fn answer(&mut self, Answer { choice, text }: Answer) -> Result<Reply, Failure> {
        let Question { mut call, mut granted, shown, verdict, entry } =
            self.question.take().ok_or("no question is open")?;
        let is_usable = match choice {
            Choice::Edit => call.editable_field.is_some() && !text.trim().is_empty(),
            Choice::Instruct => !text.trim().is_empty(),
            _ => true,
        };
        let choice = if is_usable { choice } else { Choice::Cancel };
        entry.record(Some(match choice {
            Choice::Allow => log::Answer::AllowedOnce,
            Choice::AllowRule => log::Answer::AllowedForSession,
            Choice::Edit => log::Answer::Edited,
            Choice::Timeout => log::Answer::TimedOut,
            Choice::Block | Choice::Instruct | Choice::Cancel => log::Answer::Blocked,
        }));
        Ok(match choice {
            Choice::Allow | Choice::AllowRule => {
                if choice == Choice::AllowRule {
                    self.approvals.allow_rule(&shown[0].finding.rule);
                }
                self.approvals.allow(&shown);
                granted.extend(shown.iter().flat_map(|shown| &shown.stakes));
                self.judge(call, granted, false)
            }
            Choice::Edit => {
                call.set_command(text);
                self.judge(call, HashSet::new(), true)
            }
            Choice::Block => {
                self.approvals.block(&call);
                self.block(&verdict, &format!("The user blocked it. {DO_NOT_RETRY}"))
            }
            Choice::Instruct => {
                let words = format!("The user's instructions: {}", printable(text.trim()));
                let quoted = excerpt(call.text(), QUOTED_LENGTH);
                let steer = format!("This did not run: {quoted}\n{}\n{words}", verdict.reason());
                Reply { steer: Some(steer), ..self.block(&verdict, &words) }
            }
            Choice::Cancel => {
                self.block_aloud(&verdict, "The dialog was cancelled, so it did not run.")
            }
            Choice::Timeout => {
                self.block_aloud(&verdict, "Nobody answered in time, so it did not run.")
            }
        })
    }

    fn judge(&mut self, call: ToolCall, granted: HashSet<Stake>, is_edited: bool) -> Reply {
        let key = self.approvals.key(&call);
        let (mut open, verdict) = self.examine(&call, key);
        let accepted: HashSet<_> = open.iter().flat_map(|open| &open.stakes).copied().collect();
        let passes = self.approvals.apply_passes(&mut open);
        if passes.is_empty() && self.guard.settings.enabled && self.approvals.is_blocked(key) {
            let before = "The user blocked this very call earlier in the session.";
            return self.block(&verdict_of(&open), &format!("{before} {DO_NOT_RETRY}"));
        }
        open.retain(|open| {
            let is_granted = open.finding.decision == Decision::Ask && open.is_covered_by(&granted);
            !is_granted && !self.approvals.clears(open)
        });
        if !open.is_empty() {
            open.sort_by_key(|open| Reverse(open.finding.decision));
            let stopped = verdict_of(&open);
            let entry = self.log_entry(&call, &stopped);
            entry.clone().record(None);
            if is_edited {
                let quoted = excerpt(call.text(), QUOTED_LENGTH);
                let note =
                    format!("The user's replacement was flagged too, so neither ran: {quoted}");
                return self.block_aloud(&stopped, &note);
            } else if stopped.decision == Decision::Deny {
                return self.block_aloud(&stopped, "");
            } else if self.screen != Screen::None {
                return self.ask(Question { call, granted, shown: open, verdict: stopped, entry });
            } else if self.guard.settings.headless == Headless::Deny {
                return self.block(&stopped, headless_advice(&stopped));
            }
            entry.record(Some(log::Answer::AllowedOnce));
        }
        self.approvals.spend_passes(&passes);
        self.admit(Running { call, key, verdict }, accepted, is_edited)
    }

    /// All that speaks against a call, and the rest of its verdict.
    fn examine(&self, call: &ToolCall, key: CallKey) -> (Vec<Flagged>, Verdict) {
        let arena = Bump::new();
        let requests = call.requests(&self.project, &arena);
        let mut verdict =
            self.check(&requests, &self.batch.siblings(&call.id, &self.project, &arena));
        let mut findings = std::mem::take(&mut verdict.findings);
        let overflow = self.batch.overflow(call, &verdict);
        let has_room = overflow.is_none();
        if self.guard.settings.enabled {
            findings.extend(overflow);
            findings.extend(self.further_findings(call, &verdict));
        }
        let mut open: Vec<_> =
            findings.into_iter().map(|finding| self.approvals.flag(key, finding)).collect();

        for earlier in self.batch.affected_by(&verdict).filter(|_| has_room) {
            let mut siblings = self.batch.siblings(&earlier.call.id, &self.project, &arena);
            siblings.extend(&requests);
            for finding in
                self.check(&earlier.call.requests(&self.project, &arena), &siblings).findings
            {
                let mut flagged = self.approvals.flag(earlier.key, finding);
                if !flagged.is_covered_by(&self.batch.accepted) {
                    batch::blame_later_call(&mut flagged.finding, earlier.call.text());
                    open.push(flagged);
                }
            }
        }
        (open, verdict)
    }

    /// One verdict over everything that a call may mean.
    fn check(&self, requests: &[Request<'_>], siblings: &[Request<'_>]) -> Verdict {
        let verdicts = requests
            .iter()
            .map(|&request| self.guard.check(&Request { siblings, ..request }, &self.created));
        let whole = verdicts.reduce(|mut whole, part| {
            whole.findings.extend(part.findings);
            whole.changes_files |= part.changes_files;
            whole
        });
        whole.unwrap_or_else(|| Verdict::from_findings(Vec::new()))
    }

    /// What no rule file can say, because it depends on the tool or on the session.
    fn further_findings(&self, call: &ToolCall, verdict: &Verdict) -> Vec<Finding> {
        let mut findings = self.repeats.objections(call, &verdict.marked, self.batch.running());
        findings.extend(match (&call.action, &self.second_opinion) {
            (Action::Shell(command), Some(second)) => {
                second.finding(command, &call.cwd, self.guard.settings.second_opinion_timeout_ms)
            }
            (Action::Stdin(keys), _) => Some(Finding {
                span: [0, keys.len()],
                severity: Severity::Medium,
                ..Finding::own(
                    STDIN_RULE,
                    Decision::Ask,
                    "Input for a running process",
                    "There is no telling what the process will do with it.",
                    "Run a whole command with `exec_command`.",
                )
            }),
            (Action::Unreadable(_), _) => Some(Finding::own(
                "unreadable-call",
                Decision::Ask,
                "A call that could not be read",
                "The tool's input lacks the fields that pi's own tool of that name has.",
                "",
            )),
            _ => None,
        });
        for finding in findings.iter_mut().filter(|finding| finding.decision == Decision::Ask) {
            finding.decision = self.guard.policy.decide_flagged(call.text());
        }
        findings
    }

    fn ask(&mut self, question: Question) -> Reply {
        let (call, findings, settings) =
            (&question.call, &question.verdict.findings, &self.guard.settings);
        let prompt =
            Box::new(Prompt::new(call, findings, &self.project, settings.dialog_timeout_ms));
        let alert = (self.screen == Screen::Terminal)
            .then(|| {
                self.alerts.next(&settings.notify, &findings[0].label, call.text(), Instant::now())
            })
            .flatten();
        self.tally.asked += 1;
        self.question = Some(question);
        Reply::step(Step::Ask { prompt, alert })
    }

    fn admit(&mut self, running: Running, accepted: HashSet<Stake>, is_edited: bool) -> Reply {
        let Running { call, verdict, .. } = &running;
        self.tally.allowed += u64::from(is_edited || !accepted.is_empty());
        self.created.record(&verdict.creates);
        self.repeats.count(&verdict.marked);
        let field = call.editable_field.filter(|_| is_edited);
        let replace = field.map(|field| [(field.into(), call.text().into())].into_iter().collect());
        // The transcript keeps the command that the model wrote.
        let steer = field.map(|_| {
            let quoted = excerpt(call.text(), QUOTED_LENGTH);
            format!("The user replaced a command of yours. Yours did not run; the result is that of: {quoted}")
        });
        if self.batch.overflow(call, verdict).is_none() {
            self.batch.add(running, accepted);
        }
        Reply { steer, ..Reply::step(Step::Run { replace }) }
    }

    fn block(&mut self, verdict: &Verdict, note: &str) -> Reply {
        self.tally.blocked += 1;
        let reason: String = format!("{}\n{note}", verdict.reason()).trim_end().into();
        let steer = self.guard.policy.tracks().then(|| reason.clone());
        Reply { steer, ..Reply::step(Step::Block { reason }) }
    }

    /// Blocks, and tells the user, who did not choose to.
    fn block_aloud(&mut self, verdict: &Verdict, note: &str) -> Reply {
        let Finding { label, rule, .. } = &verdict.findings[0];
        let text = format!(
            "cmdguard blocked a call: {} [{}]. {note}",
            excerpt(label, 100),
            excerpt(rule, 100)
        );
        Reply { notices: vec![Notice::warning(&text)], ..self.block(verdict, note) }
    }

    fn log_entry(&self, call: &ToolCall, verdict: &Verdict) -> log::Entry {
        let request = &Request { project: &self.project, ..Request::shell(call.text(), &call.cwd) };
        log::Entry::of(log::Stop { host: "pi", request, verdict, audit: self.guard.settings.audit })
    }
}

fn verdict_of(flagged: &[Flagged]) -> Verdict {
    Verdict::from_findings(flagged.iter().map(|flagged| flagged.finding.clone()).collect())
}

fn headless_advice(verdict: &Verdict) -> &'static str {
    let has = |rule| verdict.findings.iter().any(|finding| finding.rule == rule);
    if has(DISCARD_RULE) {
        "There is no dialog here. Ask the user for `/guard allow-discard`."
    } else if has(WORKSPACE_RULE) {
        "There is no dialog here. Ask the user for `/guard allow-workspace`."
    } else {
        "It needs the user's approval, and there is no dialog here."
    }
}
