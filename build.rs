//! Finds the rule files, checks them against each other and builds their DFAs for the target.
//!
//! It writes one `ruleset!` call, which `src/lib.rs` includes.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use guard_core::rules::embed::{self, Dfas};

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);

    println!("cargo::rerun-if-env-changed=CMDGUARD_RULES");
    let mut folders = vec![PathBuf::from("rules")];
    folders.extend(
        env::var_os("CMDGUARD_RULES")
            .iter()
            .flat_map(env::split_paths)
            .filter(|path| *path != PathBuf::new()),
    );
    let mut files = Vec::new();
    for folder in &folders {
        println!("cargo::rerun-if-changed={}", folder.display());
        files.extend(embed::read_files(&root, folder)?);
    }

    add_linker_scripts(&root)?;

    let big_endian = env::var("CARGO_CFG_TARGET_ENDIAN")? == "big";
    let dfas = embed::with_compiled(&files, |compiled| {
        let dfas = Dfas::build(&compiled)?.to_bytes(big_endian);
        let (rules, programs) =
            (compiled.ruleset.rules.len(), compiled.ruleset.program_names().count());
        build_print::info!("compiled {rules} rules, {programs} programs, {} DFA bytes", dfas.len());
        Ok(dfas)
    })
    .map_err(|mistakes| {
        mistakes.iter().map(|mistake| format!("error: {mistake}\n")).collect::<String>()
    })?;

    let dfa_file = out.join("rules.dfa");
    fs::write(&dfa_file, dfas)?;
    let call = format!(
        "guard_macros::ruleset! {{\n/// The rules that are compiled into this build.\npub static RULES = {folders:?}, dfas = {dfa_file:?};\n}}"
    );
    Ok(fs::write(out.join("rules.rs"), call)?)
}

/// Most of what a hook call costs beyond starting a process is page faults, so the code that it runs is linked side by side.
fn add_linker_scripts(root: &Path) -> Result<(), env::VarError> {
    let mut scripts = vec!["link-order.ld"];
    // It has only been tried with lld, which is the default linker for this architecture.
    if env::var("CARGO_CFG_PANIC")? == "abort" && env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" {
        // After the other script, it has no effect.
        scripts.insert(0, "no-unwinding.ld");
    }
    scripts.iter().for_each(|script| println!("cargo::rerun-if-changed={script}"));
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    // The default linkers read the script. One that the user has picked, such as mold, may not.
    let is_default_linker = env::var_os("RUSTC_LINKER").is_none()
        && !flags.contains("fuse-ld")
        && !flags.contains("ld-path")
        && !flags.contains("linker");
    if env::var("CARGO_CFG_TARGET_OS")? == "linux"
        && env::var("PROFILE")? == "release"
        && is_default_linker
    {
        for script in scripts {
            println!("cargo::rustc-link-arg-bins=-T{}", root.join(script).display());
        }
    }
    Ok(())
}
