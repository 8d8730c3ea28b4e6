//! Lowers rule files into one [`Ruleset`], and says what is wrong with them.
//!
//! An item with a mistake is left out and reported. Whether that ends a build or
//! only disables one overlay rule is for the caller to decide.

mod languages;
mod matchers;
mod patterns;
mod programs;
mod rules;
mod site;
mod summary;

use std::collections::BTreeMap;

use self::site::Site;
use super::model::{Entry, Matcher, Paths, Program, Subject};
use super::pattern::{LazyRegex, Regexes};
use super::source::{Diagnostic, PathsSpec, Unit};
use super::tables::{Ruleset, Run};

/// What the rules are compiled for.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// A ruleset that stands alone. Its rules must have examples.
    Standalone,
    /// Rules on top of `base`, whose program tables and languages they use.
    Overlay { base: &'a Ruleset },
}

pub struct Compiled<'a> {
    pub ruleset: Ruleset,
    pub diagnostics: Vec<Diagnostic>,
    /// Where each regex was written, and as what.
    regex_sites: Vec<(Site<'a>, &'a str)>,
}

impl Compiled<'_> {
    /// Builds every regex now, to report those that parse but cannot be built.
    pub fn check_regexes(&self) -> Vec<Diagnostic> {
        let failure = |(position, regex): (usize, &LazyRegex)| {
            regex.build().as_ref().err().map(|cause| self.regex_diagnostic(position, cause))
        };
        self.regexes().iter().enumerate().filter_map(failure).collect()
    }

    pub fn regexes(&self) -> &[LazyRegex] {
        match &self.ruleset.regexes {
            Regexes::Built(regexes) => regexes,
            Regexes::Embedded { .. } => &[],
        }
    }

    pub(super) fn regex_diagnostic(&self, position: usize, cause: &str) -> Diagnostic {
        let (site, written) = self.regex_sites[position];
        site.report(Mistake::bad_regex(written, cause))
    }
}

/// The one way from rule files to a ruleset.
pub fn compile<'a>(units: &'a [Unit<'a>], target: Target<'a>) -> Compiled<'a> {
    let mut lowering = Lowering {
        target,
        ruleset: Ruleset::default(),
        diagnostics: Vec::new(),
        site: Site::default(),
        regexes: Vec::new(),
        regex_sites: Vec::new(),
        names: BTreeMap::new(),
        unnamed: Vec::new(),
    };
    for unit in units {
        for language in &unit.file.language {
            let site = Site::new(unit.source, "language", &language.name);
            lowering.item(site, |lowering| lowering.language(language));
        }
        if let Some(paths) = &unit.file.paths {
            lowering
                .item(Site::new(unit.source, "table", "paths"), |lowering| lowering.paths(paths));
        }
    }
    lowering.programs(units);
    lowering.rules(units);
    lowering.profiles(units);
    lowering.finish()
}

struct Mistake {
    /// Text of the item that stands on the line to blame.
    near: String,
    cause: String,
}

impl Mistake {
    fn new(near: &str, cause: impl Into<String>) -> Self {
        Self { near: near.into(), cause: cause.into() }
    }

    fn bad_regex(written: &str, cause: &str) -> Self {
        Self::new(written, format!("bad regex `{written}`: {cause}"))
    }
}

type Lowered<T> = Result<T, Mistake>;

/// What is gathered under one name. An alias shares the matchers of its program.
#[derive(Default)]
struct Named {
    program: Run<Program>,
    matchers: Vec<Matcher>,
}

struct Lowering<'a> {
    target: Target<'a>,
    ruleset: Ruleset,
    diagnostics: Vec<Diagnostic>,
    site: Site<'a>,
    regexes: Vec<LazyRegex>,
    regex_sites: Vec<(Site<'a>, &'a str)>,
    names: BTreeMap<String, Named>,
    /// Matchers that name no program.
    unnamed: Vec<Matcher>,
}

impl<'a> Lowering<'a> {
    /// Lowers one item, and reports its mistake if it has one.
    fn item<T>(
        &mut self,
        site: Site<'a>,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Option<T> {
        self.site = site;
        lower(self).map_err(|mistake| self.diagnostics.push(site.report(mistake))).ok()
    }

    /// The ruleset that holds the program tables and languages.
    fn knowledge(&self) -> &Ruleset {
        match self.target {
            Target::Standalone => &self.ruleset,
            Target::Overlay { base } => base,
        }
    }

    /// The table of the program with this name or alias.
    fn table(&self, name: &str) -> Option<&Program> {
        let program = match self.target {
            Target::Standalone => self.names.get(name)?.program,
            Target::Overlay { base } => base.entry(name)?.program,
        };
        self.knowledge()[program].first()
    }

    fn require_language(&self, name: &str) -> Lowered<()> {
        let known =
            ["bash", "powershell"].contains(&name) || self.knowledge().language(name).is_some();
        known
            .then_some(())
            .ok_or_else(|| Mistake::new("language", format!("unknown language `{name}`")))
    }

    fn paths(&mut self, spec: &'a PathsSpec) -> Lowered<()> {
        self.ruleset.paths = Paths {
            system: self.patterns(spec.system.iter())?,
            scratch: self.patterns(spec.scratch.iter())?,
            devices: self.patterns(spec.devices.iter())?,
            programs: self.patterns(spec.programs.iter())?,
            caches: self.patterns(spec.caches.iter())?,
            generated_scripts: self.patterns(spec.generated_scripts.iter())?,
            rebuildable: self.patterns(spec.rebuildable.iter())?,
            ignored_output: self.patterns(spec.ignored_output.iter())?,
            precious: self.patterns(spec.precious.iter())?,
            archives: self.patterns(spec.archives.iter())?,
            setup_verbs: self.patterns(spec.setup_verbs.iter())?,
            throwaway_databases: self.patterns(spec.throwaway_databases.iter())?,
            cache_markers: self.ruleset.add_texts(spec.cache_markers.iter()),
        };
        Ok(())
    }

    fn finish(self) -> Compiled<'a> {
        let Self { mut ruleset, diagnostics, regexes, regex_sites, names, unnamed, .. } = self;
        for (name, Named { program, matchers }) in names {
            let entry =
                Entry { name: ruleset.add_text(&name), program, matchers: ruleset.add(matchers) };
            ruleset.entries.to_mut().push(entry);
        }
        ruleset.slots = ruleset.add_index(ruleset.entries.iter().map(|entry| entry.name).collect());
        for position in 0..ruleset.entries.len() {
            let program = ruleset[ruleset.entries[position].program].first();
            if let Some(&canonical) =
                program.and_then(|program| ruleset.entry(&ruleset[program.name]))
            {
                ruleset.entries.to_mut()[position].matchers = canonical.matchers;
            }
        }
        let is_for_invocation = |matcher: &Matcher| matches!(matcher.subject, Subject::Invocation);
        ruleset.any_invocation = ruleset.add(unnamed.iter().copied().filter(is_for_invocation));
        ruleset.any_program =
            ruleset.add(unnamed.into_iter().filter(|one| !is_for_invocation(one)));
        ruleset.regexes = Regexes::Built(regexes);
        Compiled { ruleset, diagnostics, regex_sites }
    }
}
