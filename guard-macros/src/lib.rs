//! Compiles cmdguard rule files into static tables.

mod expand;
mod input;

use proc_macro::TokenStream;

/// Declares a static `guard_core::Ruleset`, compiled from rule files or folders of them.
///
/// Paths start at the calling crate's `Cargo.toml`. A mistake in a rule is a compile
/// error that names its file and line, and editing a file rebuilds the crate. Cargo
/// notices a file that is added to a folder only if a build script watches the folder.
///
/// ```
/// use guard_core::{Decision, NoWorld, Policy, Request, check};
///
/// guard_macros::ruleset! {
///     static RULES = ["tests/rules/deploy.toml"];
/// }
///
/// let policy = Policy::new(&RULES);
/// let decide = |command| check(&policy, &Request::shell(command, "/srv/app"), &NoWorld).decision;
/// assert_eq!(decide("cd ops && deploy -qf prod-7"), Decision::Ask);
/// assert_eq!(decide("deploy -qf staging"), Decision::Allow);
/// assert_eq!(decide("echo 'deploy --force prod-7'"), Decision::Allow);
/// ```
///
/// A build script that has already built the DFAs for the target names their file with
/// `static RULES = ["rules"], dfas = "path";`.
#[proc_macro]
pub fn ruleset(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as input::Input);
    expand::ruleset(&input).unwrap_or_else(|error| expand::fallback(&input, error)).into()
}
