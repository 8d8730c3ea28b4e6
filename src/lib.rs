//! A command guard for coding agents: the built-in rules, and the edge between the analysis and this machine.
//!
//! ```
//! use cmdguard::{Created, Decision, Guard, Request};
//!
//! let guard = Guard::load("/srv/app");
//! let verdict = guard.check(&Request::shell("git push --force", "/srv/app"), &Created::default());
//! assert_eq!(verdict.decision, Decision::Ask);
//! ```

mod approval;
mod catalog;
pub mod cli;
pub mod config;
mod created;
mod git;
mod guard;
pub mod hosts;
mod lines;
pub mod log;
mod private;
mod program;
mod serve;
pub mod system;
mod tool_paths;

pub use created::Created;
pub use guard::Guard;
pub use guard_core::{Call, Decision, Finding, Request, Severity, Verdict};

/// A mistake in a call or a fault of ours. On the command line it ends the process with status 2.
type Failure = Box<dyn std::error::Error>;

fn sha256_hex(text: &str) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

include!(concat!(env!("OUT_DIR"), "/rules.rs"));
