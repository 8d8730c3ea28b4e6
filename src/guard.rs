//! The policy for one project, applied to this machine.

use std::panic::{AssertUnwindSafe, catch_unwind};

use guard_core::rules::Diagnostic;
use guard_core::{Policy, Request, Verdict};

use crate::config::{self, Layers, Locations, Settings};
use crate::system::{Environment, System};
use crate::{Created, RULES};

/// The profile that is always on, and that every other one tightens.
pub(crate) const DEFAULT_PROFILE: &str = "balanced";

#[derive(Debug, thiserror::Error)]
#[error("there is no profile `{0}`; there are: {known}", known = profile_names())]
pub struct UnknownProfile(String);

fn profile_names() -> String {
    RULES.profiles.iter().map(|profile| &RULES[profile.name]).collect::<Vec<_>>().join(", ")
}

/// Turns a profile on, unless it is.
pub(crate) fn switch_on(policy: &mut Policy<'static>, name: &str) -> Result<(), UnknownProfile> {
    let profile = RULES.profile(name).ok_or_else(|| UnknownProfile(name.into()))?;
    let is_on = policy.profiles.iter().any(|on| std::ptr::eq(*on, profile));
    if !is_on && !RULES.is(profile.name, DEFAULT_PROFILE) {
        policy.profiles.push(profile);
    }
    Ok(())
}

pub struct Guard {
    pub policy: Policy<'static>,
    pub settings: Settings,
    pub(crate) layers: Layers,
    /// The profiles that the caller turned on, which outlast a change to the layers.
    added_profiles: Vec<String>,
    environment: Environment,
}

impl Guard {
    /// The guard for an agent that works in the absolute directory `project`.
    pub fn load(project: &str) -> Self {
        Self::at(Locations::of_process(project))
    }

    pub(crate) fn at(locations: Locations) -> Self {
        let (policy, settings, layers) = Layers::load(locations);
        Self {
            policy,
            settings,
            layers,
            added_profiles: Vec::new(),
            environment: Environment::of_process(),
        }
    }

    /// Reads the layers again if one of them, or the trust store, has changed, and says whether the guard has.
    pub fn refresh(&mut self) -> bool {
        if !self.layers.may_have_changed() {
            return false;
        }
        let before = std::mem::replace(self, self.reloaded());
        !self.layers.is_same_as(&before.layers)
    }

    pub(crate) fn reloaded(&self) -> Self {
        let mut guard = Self::at(self.layers.locations.clone());
        guard.added_profiles = self.added_profiles.clone();
        guard.added_profiles.retain(|name| switch_on(&mut guard.policy, name).is_ok());
        guard
    }

    /// Every mistake in the layers. It builds each regex, so it is too slow for a hook.
    pub fn problems(&self) -> Vec<Diagnostic> {
        self.layers.problems()
    }

    /// Runs the examples of the layers' rules as if typed in `directory`. It gives their number, and those that fail.
    pub fn run_examples(&self, directory: &str) -> (usize, Vec<Diagnostic>) {
        self.layers.run_examples(|policy, command| {
            let created = Created::default();
            guard_core::check(
                policy,
                &Request::shell(command, directory),
                &System::new(&self.environment, &created),
            )
        })
    }

    /// The state, layers, profiles, rule count and problems, as printable lines.
    pub fn status(&self) -> String {
        config::status::describe(self)
    }

    pub fn add_profile(&mut self, name: &str) -> Result<(), UnknownProfile> {
        switch_on(&mut self.policy, name)?;
        self.added_profiles.push(name.into());
        Ok(())
    }

    /// Judges one call. A fault in the guard denies it.
    pub fn check(&self, request: &Request<'_>, created: &Created) -> Verdict {
        let system = System::new(&self.environment, created);
        let judge = || {
            let mut verdict = guard_core::check(&self.policy, request, &system);
            self.policy.review(request.call, &mut verdict);
            verdict
        };
        catch_unwind(AssertUnwindSafe(judge)).unwrap_or_else(|_| {
            Verdict::failed("The analysis crashed, which is a bug in cmdguard.")
        })
    }

    /// Judges one call, and describes each step of the analysis.
    pub fn explain(&self, request: &Request<'_>) -> (String, Verdict) {
        let (steps, mut verdict) = guard_core::explain(
            &self.policy,
            request,
            &System::new(&self.environment, &Created::default()),
        );
        self.policy.review(request.call, &mut verdict);
        (steps, verdict)
    }
}
