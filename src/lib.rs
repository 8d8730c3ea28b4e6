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
pub mod cli;
pub mod config;
mod created;
mod git;
mod guard;
pub mod hosts;
mod lines;
pub mod log;
mod private;
mod serve;
pub mod system;

pub use created::Created;
pub use guard::Guard;
pub use guard_core::{Call, Decision, Finding, Request, Severity, Verdict};

include!(concat!(env!("OUT_DIR"), "/rules.rs"));
