//! One pi session: its state, and what the user is told about that state.

use std::fmt::Write as _;
use std::path::Path;

use super::alert::Alerts;
use super::approvals::Approvals;
use super::batch::Batch;
use super::commands;
use super::gate::Question;
use super::protocol::{Message, Notice, Reply, Screen, Start};
use super::second_opinion::SecondOpinion;
use super::workflow::Repeats;
use crate::config::{self, PendingTrust, Subagents};
use crate::system::shell_path;
use crate::{Created, Failure, Guard};

const PROBLEMS_IN_NOTICE: usize = 10;

pub struct Session {
    pub guard: Guard,
    pub project: String,
    pub screen: Screen,
    is_subagent: bool,
    pub created: Created,
    pub approvals: Approvals,
    pub batch: Batch,
    pub repeats: Repeats,
    pub alerts: Alerts,
    pub second_opinion: Option<SecondOpinion>,
    /// The extension puts one call at a time, so at most one waits for the user.
    pub question: Option<Question>,
    /// What `/guard trust` last showed.
    pub offered_trust: Option<PendingTrust>,
    pub tally: Tally,
    shown: Option<(bool, Tally)>,
}

/// Counts only calls that were flagged.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub asked: u64,
    pub allowed: u64,
    pub blocked: u64,
}

impl Session {
    pub fn new(start: &Start) -> Self {
        let project = shell_path(Path::new(&start.project));
        let is_subagent = std::env::var_os("PI_SUBAGENT_CHILD").is_some_and(|value| value == "1");
        Self {
            guard: Guard::load(&project),
            project,
            screen: if is_subagent { Screen::None } else { start.screen },
            is_subagent,
            created: Created::default(),
            approvals: Approvals::default(),
            batch: Batch::default(),
            repeats: Repeats::default(),
            alerts: Alerts::new(|name| std::env::var(name).ok()),
            second_opinion: SecondOpinion::from_environment(),
            question: None,
            offered_trust: None,
            tally: Tally::default(),
            shown: None,
        }
    }

    pub fn respond(&mut self, message: Message) -> Result<Reply, Failure> {
        let is_start = matches!(message, Message::Start(_));
        let starter = is_start.then(config::write_starter_if_missing);
        let needs_layers = !matches!(message, Message::Turn {} | Message::Ended { .. });
        let has_new_layers = needs_layers && self.guard.refresh() || is_start;
        let mut reply = match message {
            // A read-only agent directory is no reason to trouble the user at every start.
            Message::Start(_) => match starter {
                Some(Ok(Some(written))) if self.screen != Screen::None => Reply::info(&written),
                _ => Reply::default(),
            },
            Message::Turn {} => {
                self.batch = Batch::default();
                Reply::default()
            }
            Message::Call(call) => self.call(call),
            Message::Answer(answer) => self.answer(answer)?,
            Message::Ended { id, failed } => {
                if let Some(ended) = self.batch.remove(&id).filter(|_| !failed) {
                    self.repeats.succeeded(&ended);
                }
                Reply::default()
            }
            Message::Command { name, arguments } => commands::run(self, name, &arguments),
            Message::Confirmed {} => commands::confirmed(self),
            Message::Complete { name, prefix } => {
                Reply { completions: commands::complete(self, name, &prefix), ..Reply::default() }
            }
        };
        if has_new_layers {
            reply.notices.extend(self.warnings());
            let timeout_ms = self.guard.settings.second_opinion_timeout_ms;
            reply.extra_ms = self.second_opinion.as_ref().map(|_| timeout_ms);
        }
        reply.status = self.new_status();
        Ok(reply)
    }

    /// Whether the user has asked for subagents to go unchecked, and this is one.
    pub fn is_skipped(&self) -> bool {
        self.is_subagent && self.guard.settings.subagents == Subagents::Skip
    }

    fn warnings(&self) -> Option<Notice> {
        let problems = self.guard.problems();
        let mut text = String::new();
        for problem in problems.iter().take(PROBLEMS_IN_NOTICE) {
            let _ = writeln!(text, "cmdguard: {problem}");
        }
        if let Some(more @ 1..) = problems.len().checked_sub(PROBLEMS_IN_NOTICE) {
            let _ = writeln!(text, "And {more} more; see /guard status.");
        }
        if PendingTrust::of(&self.guard).is_some() {
            text += "cmdguard: this project's files would loosen the guard. That part is held back until you run /guard trust.";
        }
        (!text.is_empty()).then(|| Notice::warning(&text))
    }

    fn new_status(&mut self) -> Option<String> {
        let state = (self.guard.settings.enabled && !self.is_skipped(), self.tally);
        (self.shown.replace(state) != Some(state)).then(|| match state {
            (false, _) => "guard: off".into(),
            (true, tally) if tally == Tally::default() => "guard: on".into(),
            (true, Tally { asked, allowed, blocked }) => {
                format!("guard: {asked} asked, {allowed} allowed, {blocked} blocked")
            }
        })
    }
}
