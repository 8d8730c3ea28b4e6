//! Times each interface on each kind of work, beside the peers, and prints Markdown tables.
//!
//! Commands are only ever checked, never run. `bench/run` builds what this needs.

#[path = "../../tests/common/world.rs"]
mod world;

mod inputs;
mod interfaces;
mod measure;
mod sections;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::world::World;

#[derive(Clone, Parser)]
pub struct Options {
    /// The folder with `cmdguard`, `cmdguard-tenfold` and `examples/empty`
    #[arg(long)]
    built: PathBuf,
    /// JSON lines with a `command`. The first file gives the headline figures
    #[arg(long, required = true, num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// The shellfirm program
    #[arg(long)]
    shellfirm: Option<PathBuf>,
    /// The folder of the cc-safety-net package
    #[arg(long)]
    safety_net: Option<PathBuf>,
    #[arg(long, value_enum)]
    only: Vec<Section>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    Corpora,
    Kinds,
    Heredoc,
    Growth,
    Git,
    Rules,
    Serve,
    Pi,
}

pub struct Bench {
    options: Options,
    world: World,
}

fn main() {
    if measure::serve_as_launcher() {
        return;
    }
    let mut options = Options::parse();
    let paths =
        options.corpus.iter_mut().chain(&mut options.shellfirm).chain(&mut options.safety_net);
    paths
        .chain([&mut options.built])
        .for_each(|path| *path = std::path::absolute(&*path).expect("a path"));
    let bench = Bench { options, world: inputs::world() };
    // SAFETY: no other thread has been started.
    unsafe { std::env::set_var("HOME", &bench.world.home) };
    for section in Section::value_variants()
        .iter()
        .filter(|one| bench.options.only.is_empty() || bench.options.only.contains(one))
    {
        match section {
            Section::Corpora => bench.corpora(),
            Section::Kinds => bench.kinds(),
            Section::Heredoc => bench.heredoc(),
            Section::Growth => bench.growth(),
            Section::Git => bench.large_repository(),
            Section::Rules => bench.rule_counts(),
            Section::Serve => bench.long_session(),
            Section::Pi => bench.pi_start_up(),
        }
    }
}
