//! The user's and the project's layers: finding, reading, merging and editing them.
//!
//! Each function that edits returns a printable message for the user. Call
//! [`Guard::refresh`](crate::Guard::refresh) afterwards.

mod edit;
mod find;
mod git_guards;
mod layer;
mod merge;
mod parse;
mod problems;
mod settings;
mod starter;
pub(crate) mod status;
mod trust;
mod write;

use std::io;

pub use edit::{Edit, edit};
pub(crate) use find::Locations;
pub use find::agent_directory;
use find::{Found, Origin, Survey};
pub use git_guards::git_guards;
use guard_core::Policy;
pub use guard_core::rules::keywords::{Headless, Subagents};
use guard_core::rules::source::RuleFile;
use guard_core::rules::{Diagnostic, Source};
use guard_core::text::excerpt;
use layer::Layer;
pub(crate) use merge::resolve_alias;
use merge::{Merge, Note};
pub(crate) use parse::suggestion;
pub use settings::{Notify, Settings};
pub use starter::{init, write_starter_if_missing};
pub use trust::{PendingTrust, nothing_to_trust, revoke_trust};
use trust::{Store, Trust};
pub use write::{
    edit_json_text, json_input, json_of, read_or_empty, set_json_key, write_atomically,
};

/// About the most problems that are listed for one file.
const MAX_PROBLEMS: usize = 100;

/// What a policy was made from.
pub(crate) struct Layers {
    pub locations: Locations,
    survey: Survey,
    is_settled: bool,
    /// One for each file of the survey, and then one for the environment.
    read: Vec<LayerFile>,
    trust_problem: Option<Diagnostic>,
    git_guards_off: bool,
}

/// A file, and what became of it.
struct LayerFile {
    name: String,
    text: String,
    is_readable: bool,
    trust: Trust,
    disables_git_guards: Option<bool>,
    /// What trust would change, each worded to follow "The file would".
    held_back: Vec<String>,
    mistakes: Vec<Diagnostic>,
    notes: Vec<Note>,
    /// Its share of the overlay.
    packs: Vec<RuleFile>,
}

impl Layers {
    pub fn load(locations: Locations) -> (Policy<'static>, Settings, Self) {
        let survey = locations.survey();
        let is_settled = survey.is_settled();
        let (store, trust_problem) = read_trust(&locations, &survey);
        let mut merge = Merge::new(locations.home.as_deref(), &survey.root);
        for found in &survey.files {
            let mut file = LayerFile::new(found.path.to_string_lossy().into());
            let layer = file.read(found).unwrap_or_else(|cause| {
                merge.policy.unreadable.push(excerpt(&cause.to_string(), 500));
                file.is_readable = false;
                file.mistakes.push(cause);
                Layer::default()
            });
            match &found.directory {
                Some(_) if store.is_empty() => file.trust = Trust::Nothing,
                Some(directory) => {
                    file.trust = store.trust(&trust::key(directory, &found.path), &file.text)
                }
                None => {}
            }
            merge.apply(
                file,
                layer,
                found.directory.as_ref().unwrap_or(&survey.root),
                found.directory.is_some(),
            );
        }
        merge.apply_variables();
        merge.finish();
        let Merge { mut policy, settings, files: read, git_guards_off, .. } = merge;
        policy.guard_paths = locations.guard_paths(&survey);
        (
            policy,
            settings,
            Self { locations, survey, is_settled, read, trust_problem, git_guards_off },
        )
    }

    pub fn may_have_changed(&self) -> bool {
        !self.is_settled || self.locations.survey() != self.survey
    }

    /// Whether both were made from the same texts, with the same trust.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let same = |(one, other): (&LayerFile, &LayerFile)| {
            (&one.name, &one.text, one.trust, &one.mistakes)
                == (&other.name, &other.text, other.trust, &other.mistakes)
        };
        self.read.len() == other.read.len() && self.read.iter().zip(&other.read).all(same)
    }

    fn files(&self) -> impl Iterator<Item = (&Found, &LayerFile)> {
        self.survey.files.iter().zip(&self.read)
    }
}

/// A store that cannot be read trusts nothing.
fn read_trust(locations: &Locations, survey: &Survey) -> (Store, Option<Diagnostic>) {
    let Some(path) = survey.trust.as_ref().and_then(|_| locations.trust_store()) else {
        return (Store::default(), None);
    };
    match Store::read(&path) {
        Ok(store) => (store, None),
        Err(error) => {
            let file = path.to_string_lossy().into();
            (Store::default(), Some(Diagnostic { file, line: 1, message: error.to_string() }))
        }
    }
}

impl LayerFile {
    fn new(name: String) -> Self {
        Self {
            name,
            text: String::new(),
            is_readable: true,
            trust: Trust::Everything,
            disables_git_guards: None,
            held_back: Vec::new(),
            mistakes: Vec::new(),
            notes: Vec::new(),
            packs: Vec::new(),
        }
    }

    #[inline(never)]
    fn read(&mut self, found: &Found) -> Result<Layer, Diagnostic> {
        self.text = found.read().map_err(|cause| self.diagnostic("", cause))?;
        // We wrote it, so it must not override what the user writes in an earlier file.
        if found.origin == Origin::User && self.text == starter::STARTER {
            return Ok(Layer::default());
        }
        let (layer, mistakes) = parse::parse(Source { path: &self.name, text: &self.text })?;
        self.mistakes = mistakes;
        self.disables_git_guards = layer.disable_git_guards;
        Ok(layer)
    }
}

fn no_home() -> io::Error {
    io::Error::other("there is no home directory to write to; set HOME")
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
