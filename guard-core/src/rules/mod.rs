//! Rules, from the files that people write to the tables that the matcher reads.
//!
//! [`source`] is a rule as written and [`model`] is a rule as lowered. [`compile`]
//! is the only way from one to the other, for the build script, the macro and the
//! run-time overlay alike.

mod compile;
pub mod cues;
#[cfg(feature = "embed")]
pub mod embed;
pub mod ends;
mod js_outline;
mod js_regex;
mod js_syntax;
pub mod keywords;
pub mod model;
pub mod pattern;
pub mod source;
pub mod tables;

pub use compile::{Compiled, Target, compile};
pub use js_regex::JsRegex;
pub use source::{Diagnostic, Source, Unit};
pub use tables::Ruleset;
