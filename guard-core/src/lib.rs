//! The rule compiler, bash analysis and matcher behind cmdguard. It holds no built-in rule.
//!
//! [`check`] is the one way in. A command passes through [`shell`] (text to tree),
//! `eval` (tree to invocations and effects), `matcher` (to findings, asking `weigh`
//! what they would lose) and [`Policy`] (to a decision). The outside world is the
//! [`World`] trait, and no part of a command is ever run.

pub mod rules;

pub use rules::Ruleset;
pub use rules::keywords::{Decision, Keyword, Mark, Severity};

macro_rules! analysis {
    ($($item:item)+) => {$(#[cfg(feature = "analysis")] $item)+};
}

analysis! {
    pub use check::{check, explain, invocations};
    pub use policy::Policy;
    pub use request::{Call, Request};
    pub use runs::{Argument, Run};
    pub use verdict::{Finding, Marked, Verdict};
    pub use world::{NoWorld, World};
}

#[cfg(feature = "analysis")]
mod analysis;
#[cfg(feature = "analysis")]
mod check;
#[cfg(feature = "analysis")]
mod choice;
#[cfg(feature = "analysis")]
mod describe;
#[cfg(feature = "analysis")]
mod disk;
#[cfg(feature = "analysis")]
mod eval;
#[cfg(feature = "analysis")]
mod glob;
#[cfg(feature = "analysis")]
pub mod hole;
#[cfg(feature = "analysis")]
pub mod inline;
#[cfg(feature = "analysis")]
mod matcher;
#[cfg(feature = "analysis")]
mod options;
#[cfg(feature = "analysis")]
pub mod path;
#[cfg(feature = "analysis")]
pub mod policy;
#[cfg(feature = "analysis")]
mod request;
#[cfg(feature = "analysis")]
mod runs;
#[cfg(feature = "analysis")]
mod scan;
#[cfg(feature = "analysis")]
pub mod shell;
#[cfg(feature = "analysis")]
pub mod text;
#[cfg(feature = "analysis")]
mod verdict;
#[cfg(feature = "analysis")]
mod weigh;
#[cfg(feature = "analysis")]
pub mod world;
