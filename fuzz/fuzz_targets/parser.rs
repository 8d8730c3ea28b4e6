//! No text makes the parser panic or report a span outside that text.
//!
//! ```text
//! cargo fuzz run --sanitizer none parser -- -max_total_time=600
//! ```

#![no_main]

#[path = "../../guard-core/tests/parser/walk.rs"]
mod walk;

use bumpalo::Bump;
use guard_core::shell::{ParseError, parse, unescape};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let arena = Bump::new();
    let parsed = parse(text, 0, &arena);
    if let Some(ParseError::Syntax { offset, .. }) = parsed.error {
        assert!(text.is_char_boundary(offset as usize));
    }
    let contents = walk::Contents::of(parsed.script);
    contents.assert_spans_fit(text);
    unescape(text, &arena);
});
