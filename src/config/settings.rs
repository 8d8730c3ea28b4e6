//! What the layers say about everything but rules, for the hosts to act on.

use guard_core::rules::keywords::{Headless, Subagents};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// When it is false, a check still applies the `locked` rules.
    pub enabled: bool,
    pub dialog_timeout_ms: u64,
    /// What becomes of an ask when there is nobody to ask.
    pub headless: Headless,
    pub notify: Notify,
    pub subagents: Subagents,
    /// Whether the log may hold the text of a command's arguments.
    pub audit: bool,
    pub second_opinion_timeout_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notify {
    pub enabled: bool,
    pub include_command: bool,
    pub min_interval_ms: u64,
    pub max_per_minute: u32,
    pub bell: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            dialog_timeout_ms: 120_000,
            headless: Headless::Deny,
            notify: Notify {
                enabled: true,
                include_command: false,
                min_interval_ms: 1500,
                max_per_minute: 5,
                bell: true,
            },
            subagents: Subagents::Guard,
            audit: false,
            second_opinion_timeout_ms: 2000,
        }
    }
}
