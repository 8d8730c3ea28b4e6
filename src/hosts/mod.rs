//! The agents that call cmdguard as a hook: what each one sends, expects back and keeps in its settings.
//!
//! A host is a table of facts, one file each. The code that reads messages,
//! answers them and edits settings is shared, and knows no host by name.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod json;
mod message;
mod opencode;
pub mod settings;
mod tools;

use std::path::PathBuf;

use serde_json::Value;

pub use message::{Message, Unreadable};
use settings::Setup;
use tools::Tool;

use crate::Decision;

pub static HOSTS: [&Host; 6] =
    [&claude::HOST, &codex::HOST, &gemini::HOST, &copilot::HOST, &cursor::HOST, &opencode::HOST];

pub struct Host {
    /// As typed after `cmdguard hook`. It is also the name of the host's own program.
    pub name: &'static str,
    pub title: &'static str,
    /// The tools that are judged, the shell first. Any other tool passes.
    tools: &'static [(&'static str, Tool)],
    /// Set for a hook, to the directory that the agent was started in.
    pub project_variable: Option<&'static str>,
    /// Set in the shells that the agent runs.
    pub shell_variable: &'static str,
    /// Whether the host would put an ask about this message to the user.
    can_ask: fn(&Message<'_>) -> bool,
    /// What to print for a call that passes.
    pub pass: &'static str,
    /// What to print for an ask or a deny, with its reason.
    stop: fn(Decision, &str) -> Value,
    /// A message as the host sends it for a shell call.
    pub example: fn(Example<'_>) -> Value,
    pub setup: Setup,
}

#[derive(Clone, Copy)]
pub struct Example<'a> {
    pub command: &'a str,
    pub cwd: &'a str,
    pub session: &'a str,
}

impl Host {
    pub fn named(name: &str) -> Option<&'static Self> {
        HOSTS.into_iter().find(|host| host.name == name)
    }

    pub fn stop_reply(&self, decision: Decision, reason: &str) -> String {
        format!("{}\n", (self.stop)(decision, reason))
    }

    /// Whether the host would read `reply` as an ask or a deny, whatever its reason.
    pub fn is_stop_reply(&self, reply: &str) -> bool {
        let has_shape = |decision| {
            self.stop_reply(decision, "REASON")
                .trim()
                .split("REASON")
                .all(|part| reply.contains(part))
        };
        serde_json::from_str::<Value>(reply).is_ok()
            && [Decision::Ask, Decision::Deny].into_iter().any(has_shape)
    }

    /// The pattern that limits a hook to the tools that are judged.
    fn matcher(&self) -> String {
        self.tools.iter().map(|(name, _)| *name).collect::<Vec<_>>().join("|")
    }
}

/// The directory that `variable` names, or else `default` below the home directory.
fn folder(variable: &str, default: &str) -> Option<PathBuf> {
    let configured = std::env::var_os(variable).filter(|value| !value.is_empty());
    configured.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(default)))
}
