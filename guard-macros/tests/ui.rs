//! Pins the compile errors for mistakes in rule files. `TRYBUILD=overwrite` records new ones.
//!
//! Each broken file puts decoys before its mistake, such as the same text in a label, so
//! that a right line number is no accident.

use std::fs;
use std::path::Path;

#[test]
fn a_mistake_names_its_file_line_and_cause() {
    // The macro's paths start at the calling crate, and trybuild makes a crate of its own.
    let calling_crate =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild/guard-macros");
    let rules = calling_crate.join("rules");
    fs::create_dir_all(&rules).unwrap();
    for file in fs::read_dir("tests/rules/broken").unwrap().map(Result::unwrap) {
        fs::copy(file.path(), rules.join(file.file_name())).unwrap();
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
