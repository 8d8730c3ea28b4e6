//! No makefile or justfile makes its reader panic or hang.
//!
//! ```text
//! cargo fuzz run --sanitizer none recipes -- -dict=fuzz/recipes.dict -max_total_time=600 -timeout=10
//! ```

#![no_main]

mod project;

libfuzzer_sys::fuzz_target!(|recipes: &str| {
    project::judge(&format!(
        "tee Makefile justfile <<'END OF FILE'\n{recipes}\nEND OF FILE\nmake; make a V=b; just; just a b"
    ));
});
