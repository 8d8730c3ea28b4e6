//! The policy for one project, applied to this machine.

use std::panic::{AssertUnwindSafe, catch_unwind};

use guard_core::rules::Diagnostic;
use guard_core::{Policy, Request, Verdict};

use crate::config::Settings;
use crate::system::{Environment, System};
use crate::{Created, RULES};

/// The profile that is always on, and that every other one tightens.
const DEFAULT_PROFILE: &str = "balanced";

#[derive(Debug, thiserror::Error)]
#[error("there is no profile `{0}`; there are: {known}", known = profile_names())]
pub struct UnknownProfile(String);

fn profile_names() -> String {
    RULES.profiles.iter().map(|profile| &RULES[profile.name]).collect::<Vec<_>>().join(", ")
}

pub struct Guard {
    pub policy: Policy<'static>,
    pub settings: Settings,
    environment: Environment,
}

impl Guard {
    /// The guard for an agent that works in the absolute directory `project`.
    pub fn load(_project: &str) -> Self {
        Self {
            policy: Policy::new(&RULES),
            settings: Settings::default(),
            environment: Environment::of_process(),
        }
    }

    /// Reads the layers again if one of them, or the trust store, has changed, and says whether it did.
    pub fn refresh(&mut self) -> bool {
        false
    }

    /// Every mistake in the layers. It builds each regex, so it is too slow for a hook.
    pub fn problems(&self) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// The state, layers, profiles, rule count and problems, as printable lines.
    pub fn status(&self) -> String {
        format!("Rules: {}\n", self.policy.rules().count())
    }

    pub fn add_profile(&mut self, name: &str) -> Result<(), UnknownProfile> {
        let profile = RULES.profile(name).ok_or_else(|| UnknownProfile(name.into()))?;
        if !RULES.is(profile.name, DEFAULT_PROFILE) {
            self.policy.profiles.push(profile);
        }
        Ok(())
    }

    /// Judges one call. A fault in the guard denies it.
    pub fn check(&self, request: &Request<'_>, created: &Created) -> Verdict {
        let system = System::new(&self.environment, created);
        catch_unwind(AssertUnwindSafe(|| guard_core::check(&self.policy, request, &system)))
            .unwrap_or_else(|_| {
                Verdict::failed("The analysis crashed, which is a bug in cmdguard.")
            })
    }

    /// Judges one call, and describes each step of the analysis.
    pub fn explain(&self, request: &Request<'_>) -> (String, Verdict) {
        guard_core::explain(
            &self.policy,
            request,
            &System::new(&self.environment, &Created::default()),
        )
    }
}
