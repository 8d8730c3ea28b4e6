//! What `cmdguard status` and `/guard status` print.

use guard_core::Decision;
use guard_core::text::excerpt;

use super::find::Origin;
use super::{PendingTrust, Trust, count};
use crate::{Guard, RULES};

pub fn describe(guard: &Guard) -> String {
    let Guard { policy, settings, layers, .. } = guard;
    let state = match (settings.enabled, policy.unreadable.is_empty()) {
        (false, _) => "disabled; locked rules still apply",
        (true, false) => "enabled; every command is stopped until each layer can be read",
        (true, true) => "enabled",
    };
    let profiles = policy.profiles.iter().map(|profile| &RULES[profile.name]);
    let profiles: Vec<_> = std::iter::once(crate::guard::DEFAULT_PROFILE).chain(profiles).collect();
    let active = policy.rules().filter(|&found| policy.stance(found).decision != Decision::Allow);
    let added = policy.overlay.as_ref().map_or(0, |overlay| overlay.rules.len());
    let denies = policy.commands.lists().any(|list| list.denies_by_default);
    let mut lines = vec![
        format!("Guard:    {state}"),
        format!("Profiles: {}", profiles.join(", ")),
        format!(
            "Rules:    {} on, of {}; {added} from layers",
            active.count(),
            policy.rules().count()
        ),
        format!(
            "Settings: defaultMode {}, headless {}, subagents {}, dialogTimeoutMs {}, maxCommandLength {}",
            if denies { "deny" } else { "confirm" },
            settings.headless,
            settings.subagents,
            settings.dialog_timeout_ms,
            policy.max_command_length,
        ),
    ];
    if !policy.packs.is_empty() {
        lines.insert(2, format!("Packs:    {}", policy.packs.join(", ")));
    }
    lines.push(format!("Layers:{}", if layers.survey.files.is_empty() { "   none" } else { "" }));
    for (found, file) in layers.files() {
        let origin = match found.origin {
            Origin::User => "user",
            Origin::Project => "project",
            Origin::Explicit => "explicit",
            Origin::Managed => "managed",
        };
        let remark = match file.trust {
            _ if !file.is_readable => " (unreadable)",
            _ if !file.held_back.is_empty() => " (not trusted)",
            Trust::Everything | Trust::DisableGitGuards if found.origin == Origin::Project => {
                " (trusted)"
            }
            _ => "",
        };
        lines.push(format!("  {origin:8}  {}{remark}", excerpt(&file.name, usize::MAX)));
    }
    if let Some(pending) = PendingTrust::of(guard) {
        lines.push("Held back until you run `cmdguard trust` or `/guard trust`:".into());
        lines.extend(pending.summary().lines().map(|line| format!("  {line}")));
    }
    let problems = guard.problems();
    lines.push(match problems.len() {
        0 => "Problems: none".into(),
        number => format!("Problems: {}", count(number, "mistake")),
    });
    lines.extend(problems.iter().map(|problem| format!("  {problem}")));
    lines.join("\n") + "\n"
}
