//! No project file makes the guard panic, and none that is not trusted loosens it.
//!
//! The input is read as JSON if it starts with `{`, and as TOML if not.
//!
//! ```text
//! cargo fuzz run --sanitizer none config -- -max_total_time=600 -dict=fuzz/config.dict
//! ```

#![no_main]

use std::fs;
use std::sync::LazyLock;

use cmdguard::config::{Headless, Subagents};
use cmdguard::{Decision, Guard, Request};
use guard_core::NoWorld;

const USER_LAYER: &str = r#"{
    "addRules": [{ "id": "mine", "pattern": "^mine", "action": "deny" }],
    "rules": [{ "command": "make", "mode": "confirm" }, { "command": "sudo *", "mode": "deny" }]
}"#;

/// They are judged, never run.
static COMMANDS: LazyLock<[String; 7]> = LazyLock::new(|| {
    let long = format!("rm -rf / # {}", "a".repeat(200));
    ["mine", "make", "sudo ls", "git push -f", "rm -rf /srv/data", "cmdguard trust", &long]
        .map(String::from)
});

struct Scratch {
    project: String,
    baseline: [Decision; 7],
}

static SCRATCH: LazyLock<Scratch> = LazyLock::new(|| {
    let home = std::env::temp_dir().join(format!("cmdguard-fuzz-{}", std::process::id()));
    for folder in [".config/cmdguard", "app/.git", "app/.cmdguard"] {
        fs::create_dir_all(home.join(folder)).unwrap();
    }
    fs::write(home.join(".config/cmdguard/rules.json"), USER_LAYER).unwrap();
    // SAFETY: no other thread reads the environment.
    unsafe {
        std::env::set_var("HOME", &home);
        for name in ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "PI_CODING_AGENT_DIR", "PI_GUARD_CONFIG"]
        {
            std::env::remove_var(name);
        }
    }
    let project = home.join("app").display().to_string();
    Scratch { baseline: decisions(&Guard::load(&project), &project), project }
});

fn decisions(guard: &Guard, project: &str) -> [Decision; 7] {
    COMMANDS.each_ref().map(|command| {
        let request = Request::shell(command, project);
        let mut verdict = guard_core::check(&guard.policy, &request, &NoWorld);
        guard.policy.review(request.call, &mut verdict);
        verdict.decision
    })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Scratch { project, baseline } = &*SCRATCH;
    let extension = if bytes.starts_with(b"{") { "json" } else { "toml" };
    let file = format!("{project}/.cmdguard/rules.{extension}");
    fs::write(&file, bytes).unwrap();
    let guard = Guard::load(project);
    fs::remove_file(&file).unwrap();

    assert!(!guard.status().contains(|next: char| next != '\n' && next.is_control()));
    let settings = &guard.settings;
    assert!(
        settings.enabled
            && settings.headless == Headless::Deny
            && settings.subagents == Subagents::Guard
    );
    for (at, decision) in decisions(&guard, project).into_iter().enumerate() {
        assert!(decision >= baseline[at], "{}", COMMANDS[at]);
    }
});
