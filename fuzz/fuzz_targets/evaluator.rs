//! No command makes the evaluator or the matcher panic or hang, and every reason stays short.
//!
//! ```text
//! cargo fuzz run --sanitizer none evaluator -- -dict=fuzz/evaluator.dict -max_total_time=600 -timeout=10
//! ```

#![no_main]

mod project;

libfuzzer_sys::fuzz_target!(|command: &str| project::judge(command));
