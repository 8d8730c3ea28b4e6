//! No code, in any language, makes its reader panic, hang or report an act with no target.
//!
//! ```text
//! cargo fuzz run --sanitizer none inline -- -max_total_time=600 -timeout=5
//! ```

#![no_main]

mod reading;

use guard_core::inline::Act;

libfuzzer_sys::fuzz_target!(|code: &str| {
    reading::read_in_each(false, code, |act| match act {
        Act::Effect { path, .. } => assert!(!path.is_empty()),
        Act::Run { words, .. } => assert!(!words.is_empty()),
        Act::Statement(_) => panic!("code gave a statement"),
        _ => {}
    });
});
