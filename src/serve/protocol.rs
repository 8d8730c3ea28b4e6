//! The messages between the extension and `serve`. `extension/protocol.ts` is the other side.
//!
//! Each line in gets one line out, whose `id` is the number of the line that it
//! answers. A line too damaged to hold an id can so still be refused by name.

use guard_core::text::{excerpt, printable};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::alert::Alert;
use super::prompt::Prompt;

/// Raised with any change that the other side would misread.
pub const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Message {
    Start(Start),
    /// The model begins a new batch of calls.
    Turn {},
    Call(RawCall),
    /// What the user said to the last prompt.
    Answer(Answer),
    /// A call has finished, or will not run.
    Ended {
        id: String,
        failed: bool,
    },
    Command {
        name: CommandName,
        arguments: String,
    },
    /// The user agrees to the last reply's `confirm`.
    Confirmed {},
    Complete {
        name: CommandName,
        prefix: String,
    },
}

#[derive(Deserialize)]
pub struct Start {
    pub protocol: u32,
    pub project: String,
    pub screen: Screen,
}

/// Where a question would be put.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Screen {
    /// pi's TUI, on a terminal.
    Terminal,
    /// Some other user interface, such as an RPC client.
    Client,
    None,
}

/// A tool call as pi hands it over.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RawCall {
    pub id: String,
    pub tool: String,
    #[serde(default)]
    pub input: Value,
    pub cwd: String,
    pub shell_command_prefix: Option<String>,
    pub shell_path: Option<String>,
    /// The input cannot be changed, so there is no editing.
    #[serde(default)]
    pub frozen: bool,
}

#[derive(Deserialize)]
pub struct Answer {
    pub choice: Choice,
    /// The replacement, or the instructions.
    #[serde(default)]
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Choice {
    Allow,
    AllowRule,
    Edit,
    Block,
    Instruct,
    Cancel,
    Timeout,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CommandName {
    Guard,
    GitGuards,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub id: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Step>,
    /// Sent to the model as a message of the user's, after this batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steer: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
    /// The status line, when it has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// How much longer than usual a check may take, when that has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra_ms: Option<u64>,
    /// A question for the user, to be answered with [`Message::Confirmed`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirm: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub completions: Vec<Completion>,
}

/// What becomes of a call.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Step {
    Run {
        /// Fields of the input to overwrite first.
        #[serde(skip_serializing_if = "Option::is_none")]
        replace: Option<Map<String, Value>>,
    },
    Block {
        reason: String,
    },
    Ask {
        prompt: Box<Prompt>,
        #[serde(skip_serializing_if = "Option::is_none")]
        alert: Option<Alert>,
    },
}

#[derive(Serialize)]
pub struct Notice {
    level: &'static str,
    text: String,
}

#[derive(Serialize)]
pub struct Completion {
    pub value: String,
    pub label: String,
    pub description: String,
}

impl Reply {
    pub fn failed(cause: &str) -> Self {
        Self { error: Some(excerpt(cause, 600)), ..Self::default() }
    }

    pub fn step(step: Step) -> Self {
        Self { step: Some(step), ..Self::default() }
    }

    pub fn info(text: &str) -> Self {
        Self { notices: vec![Notice::info(text)], ..Self::default() }
    }
}

impl Notice {
    pub fn info(text: &str) -> Self {
        Self { level: "info", text: printable(text.trim_end()) }
    }

    pub fn warning(text: &str) -> Self {
        Self { level: "warning", ..Self::info(text) }
    }
}
