//! Applies layers, one over another, to a policy and its settings.
//!
//! Every change that could let more through passes [`Merge::may_loosen`]. For a
//! project file that is not trusted it says no and notes the change, so what
//! `cmdguard trust` shows is exactly what was held back.

mod commands;
mod exceptions;
mod rules;
mod scalars;

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;
use guard_core::Policy;
use guard_core::policy::CONFIRM_PACK;
use guard_core::rules::source::{RuleFile, RuleSpec};

pub use rules::resolve_alias;
pub use scalars::GIT_GUARD_RULE;

use super::layer::Layer;
use super::parse::suggestion;
use super::trust::Trust;
use super::{LayerFile, MAX_PROBLEMS, Settings};
use crate::RULES;

/// The pack of the rules that layers add.
const CUSTOM_PACK: &str = "custom";

/// A mistake that only shows once the layers are put together.
#[derive(Debug)]
pub struct Note {
    /// Text that stands on the line to blame.
    pub near: String,
    pub message: String,
}

/// A rule of the overlay, and the file that says what it matches.
struct Added {
    spec: RuleSpec,
    file: usize,
}

pub struct Merge<'a> {
    pub policy: Policy<'static>,
    pub settings: Settings,
    /// The files so far. The last is being applied.
    pub files: Vec<LayerFile>,
    pub git_guards_off: bool,
    home: Option<&'a Path>,
    /// Where a relative path of the current layer starts.
    directory: &'a Path,
    is_project: bool,
    /// The user's own layers, whatever the project's say, leave the guard off.
    is_off_by_user: bool,
    added: Vec<Added>,
    /// Positions in `added`, by id.
    positions: HashMap<String, usize>,
    /// New matchers for built-in rules, by position.
    stand_ins: BTreeMap<u32, Added>,
    generated_ids: usize,
    entries: commands::Entries,
}

impl<'a> Merge<'a> {
    pub fn new(home: Option<&'a Path>, root: &'a Path) -> Self {
        Self {
            policy: Policy::new(&RULES),
            settings: Settings::default(),
            files: Vec::new(),
            git_guards_off: false,
            home,
            directory: root,
            is_project: false,
            is_off_by_user: false,
            added: Vec::new(),
            positions: HashMap::default(),
            stand_ins: BTreeMap::new(),
            generated_ids: 0,
            entries: commands::Entries::default(),
        }
    }

    // Inlined, the code for layers would lie among the pages that a call without any loads.
    #[inline(never)]
    pub fn apply(&mut self, file: LayerFile, layer: Layer, directory: &'a Path, is_project: bool) {
        self.files.push(file);
        (self.directory, self.is_project) = (directory, is_project);
        self.scalars(&layer);
        self.switch_on(&layer);
        self.rules(layer.add_rules, &layer.remove_rules, layer.update_rules);
        self.exceptions(&layer.exceptions, &layer.allow_paths);
        self.protect(&layer.protect_paths);
        self.commands(&layer.rules, layer.default_mode);
    }

    /// Settles what depends on every layer, and compiles the overlay.
    pub fn finish(&mut self) {
        self.finish_scalars();
        // The last is the environment, which has no rules.
        if self.files.len() > 1 {
            self.finish_rules();
        }
    }

    #[inline(never)]
    fn finish_rules(&mut self) {
        let confirmed = self.finish_commands();
        let replaced: Vec<_> = self.stand_ins.keys().copied().collect();
        let count = replaced.len() + self.added.len() + confirmed.len();
        let custom = std::mem::take(&mut self.stand_ins).into_values().chain(self.added.drain(..));
        let rules = custom.map(|rule| (CUSTOM_PACK, rule));
        for (pack, Added { spec, file }) in
            rules.chain(confirmed.into_iter().map(|rule| (CONFIRM_PACK, rule)))
        {
            let packs = &mut self.files[file].packs;
            match packs.last_mut().filter(|last| last.pack == pack) {
                Some(last) => last.rule.push(spec),
                None => {
                    let mut rule = Vec::with_capacity(count);
                    rule.push(spec);
                    packs.push(RuleFile { pack: pack.into(), rule, ..RuleFile::default() });
                }
            }
        }
        let Some(overlay) = super::problems::compile_overlay(&mut self.files) else { return };
        for position in replaced {
            let id = &RULES[RULES.rules[position as usize].id];
            // If its new matcher does not compile, the built-in rule stays as it was.
            if overlay.rule(id).is_some() {
                self.override_of(id).replaces = Some(position);
            }
        }
        self.policy.overlay = Some(overlay);
    }

    fn switch_on(&mut self, layer: &Layer) {
        for name in layer.profiles.iter() {
            if crate::guard::switch_on(&mut self.policy, name).is_err() {
                self.unknown(
                    "profile",
                    name,
                    RULES.profiles.iter().map(|profile| &RULES[profile.name]),
                );
            }
        }
        for name in layer.packs.iter() {
            let packs = RULES.rules.iter().map(|rule| &RULES[rule.pack]);
            match packs.clone().find(|pack| pack.eq_ignore_ascii_case(name)) {
                Some(pack) if self.policy.packs.iter().any(|on| on == pack) => {}
                Some(pack) => self.policy.packs.push(pack.into()),
                None => self.unknown("pack", name, packs),
            }
        }
    }

    fn position(&self) -> usize {
        self.files.len() - 1
    }

    fn file(&mut self) -> &mut LayerFile {
        let position = self.position();
        &mut self.files[position]
    }

    fn is_trusted(&self) -> bool {
        self.files[self.position()].trust == Trust::Everything
    }

    /// Whether the current layer may make a change, which `describe` words to follow "The file would".
    fn may_loosen(&mut self, describe: impl FnOnce() -> String) -> bool {
        if !self.is_trusted() {
            self.file().held_back.push(describe());
        }
        self.is_trusted()
    }

    fn has_room_for_notes(&self) -> bool {
        self.files[self.position()].notes.len() < MAX_PROBLEMS
    }

    fn report(&mut self, near: &str, message: String) {
        if self.has_room_for_notes() {
            self.file().notes.push(Note { near: near.into(), message });
        }
    }

    fn unknown<'n>(&mut self, kind: &str, name: &str, known: impl Iterator<Item = &'n str>) {
        if self.has_room_for_notes() {
            self.report(name, format!("there is no {kind} `{name}`{}", suggestion(name, known)));
        }
    }
}
