//! No input makes a hook panic, and every stop is a short reply in the host's own shape.
//!
//! ```text
//! cargo fuzz run --sanitizer none hook -- -dict=fuzz/hook.dict -max_total_time=600
//! ```

#![no_main]

use bumpalo::Bump;
use cmdguard::hosts::{Example, HOSTS, Host, Message};
use cmdguard::{Decision, RULES};
use guard_core::text::is_invisible;
use guard_core::{NoWorld, Policy};

fn answer(host: &'static Host, input: &[u8]) -> bool {
    let (arena, policy) = (Bump::new(), Policy::new(&RULES));
    let Ok(message) = Message::read(host, input, Some("/srv/app"), &arena) else { return false };
    assert!(message.cwd.starts_with('/') && message.project.starts_with('/'));
    message.can_ask();
    let judged = message.judge(|request| guard_core::check(&policy, request, &NoWorld));
    if let Some((_, verdict)) = judged.filter(|(_, verdict)| verdict.decision != Decision::Allow) {
        let reason = verdict.reason();
        assert!(reason.len() < 50_000 && !reason.replace('\n', "").contains(is_invisible));
        assert!(message.host.is_stop_reply(&message.host.stop_reply(verdict.decision, &reason)));
    }
    true
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, input)) = data.split_first() else { return };
    let host = HOSTS[usize::from(choice) % HOSTS.len()];
    answer(host, input);
    // Random bytes are seldom a message, so they are also sent as the command of a sound one.
    if let (Ok(command), 128..) = (str::from_utf8(input), choice) {
        let message = (host.example)(Example { command, cwd: "/srv/app", session: "s" });
        assert!(answer(host, message.to_string().as_bytes()));
    }
});
