//! No text makes the reader of statements panic, hang or give a statement that is not normalized.
//!
//! ```text
//! cargo fuzz run --sanitizer none sql -- -max_total_time=600 -timeout=5
//! ```

#![no_main]

mod reading;

use guard_core::inline::Act;

libfuzzer_sys::fuzz_target!(|code: &str| {
    reading::read_in_each(true, code, |act| {
        if let Act::Statement(text) = act {
            assert!(!text.contains('\n') && !text.split(' ').any(str::is_empty), "{text:?}");
        }
    });
});
