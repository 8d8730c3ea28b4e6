//! Lowers program tables into a tree of subcommands.

use std::collections::BTreeMap;

use super::patterns::option_name;
use super::{Lowered, Lowering, Mistake, Site};
use crate::rules::keywords::Style;
use crate::rules::model::{
    EffectRule, Form, Hiding, Payload, Program, Recursive, Selection, Selector, Spelling, Takes,
};
use crate::rules::source::{EffectSpec, HidingSpec, PayloadSpec, ProgramSpec, RecursiveSpec, Unit};
use crate::rules::tables::{Run, Text};

/// A word of some table's name. It has no table of its own when only its subcommands do.
#[derive(Default)]
struct Node<'a> {
    table: Option<(Site<'a>, &'a ProgramSpec)>,
    subcommands: BTreeMap<&'a str, Node<'a>>,
}

/// What a subcommand takes over from those above it.
#[derive(Clone)]
struct Inherited<'a> {
    style: Style,
    abbreviations: bool,
    options: Vec<&'a str>,
}

impl<'a> Lowering<'a> {
    pub(super) fn programs(&mut self, units: &'a [Unit<'a>]) {
        let mut root = Node::default();
        for unit in units {
            for spec in &unit.file.program {
                let site = Site::new(unit.source, "program", &spec.name);
                let node = spec
                    .name
                    .split_whitespace()
                    .fold(&mut root, |node, word| node.subcommands.entry(word).or_default());
                match node.table {
                    None => node.table = Some((site, spec)),
                    Some((first, _)) => self.duplicate(site, first),
                }
            }
        }
        let defaults = Inherited { style: Style::Gnu, abbreviations: false, options: Vec::new() };
        for (name, node) in &root.subcommands {
            let program = self.node(name, node, defaults.clone());
            let program = self.ruleset.add([program]);
            self.names.entry((*name).into()).or_default().program = program;
            let Some((site, spec)) = node.table else { continue };
            for alias in spec.aliases.iter() {
                self.item(site, |lowering| {
                    if root.subcommands.contains_key(&**alias) || lowering.names.contains_key(alias)
                    {
                        return Err(Mistake::new(
                            "aliases",
                            format!("the alias `{alias}` already names a program"),
                        ));
                    }
                    lowering.names.entry(alias.clone()).or_default().program = program;
                    Ok(())
                });
            }
        }
    }

    fn node(&mut self, name: &str, node: &Node<'a>, mut inherited: Inherited<'a>) -> Program {
        if let Some((_, spec)) = node.table {
            inherited.style = spec.style.unwrap_or(inherited.style);
            inherited.abbreviations = spec.abbreviations.unwrap_or(inherited.abbreviations);
            inherited.options.extend(spec.options.keys().map(String::as_str));
        }
        let subcommands: Vec<_> = node
            .subcommands
            .iter()
            .map(|(word, below)| self.node(word, below, inherited.clone()))
            .collect();
        let bare = Program {
            name: self.ruleset.add_text(name),
            aliases: Run::default(),
            means: Run::default(),
            style: inherited.style,
            abbreviations: inherited.abbreviations,
            options_end_after: None,
            options: Run::default(),
            has_dashless_options: false,
            subcommands: self.ruleset.add(subcommands),
            runs: Run::default(),
            effects: Run::default(),
            hides: Run::default(),
            output: None,
            grammar: None,
        };
        let Some((site, spec)) = node.table else { return bare };
        self.item(site, |lowering| lowering.program(spec, bare, &inherited.options)).unwrap_or(bare)
    }

    fn program(
        &mut self,
        spec: &'a ProgramSpec,
        bare: Program,
        options: &[&str],
    ) -> Lowered<Program> {
        let mut spellings = Vec::new();
        for (name, written) in &spec.options {
            let name = self.ruleset.add_text(name);
            self.spellings(name, written, Takes::Values(0), &mut spellings)?;
        }
        self.spellings(Text::default(), &spec.values, Takes::Values(1), &mut spellings)?;
        let runs = spec
            .runs
            .iter()
            .map(|payload| self.payload(payload, options))
            .collect::<Lowered<Vec<_>>>()?;
        let effects = spec
            .effects
            .iter()
            .map(|effect| self.effect(effect, options))
            .collect::<Lowered<Vec<_>>>()?;
        let hides = spec
            .hides
            .iter()
            .map(|hiding| self.hiding(hiding, options))
            .collect::<Lowered<Vec<_>>>()?;
        Ok(Program {
            aliases: self.ruleset.add_texts(spec.aliases.iter()),
            means: self.ruleset.add_texts(spec.means.split_whitespace()),
            options_end_after: spec.options_end_after,
            has_dashless_options: spellings
                .iter()
                .map(|one| &self.ruleset[one.typed])
                .any(|typed| typed.starts_with('+') || typed.ends_with('=')),
            options: self.ruleset.add(spellings),
            runs: self.ruleset.add(runs),
            effects: self.ruleset.add(effects),
            hides: self.ruleset.add(hides),
            output: spec.output,
            grammar: spec.grammar,
            ..bare
        })
    }

    fn spellings(
        &mut self,
        name: Text,
        written: &str,
        default: Takes,
        into: &mut Vec<Spelling>,
    ) -> Lowered<()> {
        let (values, typed): (Vec<_>, Vec<_>) =
            written.split_whitespace().partition(|word| word.starts_with(['<', '[']));
        let takes = match values[..] {
            [] => default,
            ["<rest>"] => Takes::Rest,
            [value] if value.starts_with('[') => Takes::Attached,
            _ => Takes::Values(values.len() as u8),
        };
        for typed in typed {
            if !typed.starts_with(['-', '+', '/']) && !typed.ends_with('=') {
                return Err(Mistake::new(
                    typed,
                    format!("`{typed}` is not the spelling of an option"),
                ));
            }
            into.push(Spelling { name, typed: self.ruleset.add_text(typed), takes });
        }
        Ok(())
    }

    fn payload(&mut self, spec: &'a PayloadSpec, options: &[&str]) -> Lowered<Payload> {
        let (form, selector) = match (&spec.command, &spec.code, &spec.file) {
            (Some(selector), None, None) => (Form::Command, selector),
            (None, Some(selector), None) => (Form::Code, selector),
            (None, None, Some(selector)) => (Form::File, selector),
            _ => {
                return Err(Mistake::new(
                    "runs",
                    "a `runs` entry needs one of `command`, `code` and `file`",
                ));
            }
        };
        if !matches!(form, Form::Command) {
            self.require_language(&spec.language)?;
        }
        if !spec.directory.is_empty() {
            require_option(&spec.directory, options)?;
        }
        Ok(Payload {
            selection: self.selection(selector, &spec.when, &spec.unless, options)?,
            form,
            language: self.ruleset.add_text(&spec.language),
            remote: spec.remote,
            directory: self.ruleset.add_text(&spec.directory),
        })
    }

    fn effect(&mut self, spec: &'a EffectSpec, options: &[&str]) -> Lowered<EffectRule> {
        let recursive = match &spec.recursive {
            None | Some(RecursiveSpec::Always(false)) => Recursive::Never,
            Some(RecursiveSpec::Always(true)) => Recursive::Always,
            Some(RecursiveSpec::With(option)) => {
                Recursive::With(self.ruleset.add_text(require_option(option, options)?))
            }
        };
        Ok(EffectRule {
            selection: self.selection(&spec.paths, &spec.when, &spec.unless, options)?,
            kind: spec.kind.ok_or_else(|| Mistake::new("effects", "an effect needs a `kind`"))?,
            recursive,
            strip: self.ruleset.add_text(&spec.strip),
            hosts: spec.hosts,
            globs: spec.globs,
            folders: spec.folders,
            needs_parent: spec.needs_parent,
        })
    }

    fn hiding(&mut self, spec: &'a HidingSpec, options: &[&str]) -> Lowered<Hiding> {
        let selection = self.selection("operands[0]", &spec.when, &spec.unless, options)?;
        let what =
            spec.what.ok_or_else(|| Mistake::new("hides", "a `hides` entry needs a `what`"))?;
        Ok(Hiding { what, selection, operand: self.patterns(spec.operand.iter())? })
    }

    fn selection(
        &mut self,
        written: &str,
        when: &'a [String],
        unless: &'a [String],
        options: &[&str],
    ) -> Lowered<Selection> {
        for test in when.iter().chain(unless) {
            require_option(option_name(test), options)?;
        }
        let selector = match written.strip_prefix("option:") {
            Some(option) => {
                Selector::Option(self.ruleset.add_text(require_option(option, options)?))
            }
            None if written == "stdin" => Selector::Stdin,
            None if written == "rest" => Selector::Rest,
            None => operands(written)
                .ok_or_else(|| Mistake::new(written, format!("`{written}` is not a selector")))?,
        };
        Ok(Selection {
            selector,
            when: self.option_tests(when)?,
            unless: self.option_tests(unless)?,
        })
    }
}

fn operands(written: &str) -> Option<Selector> {
    let range = match written.strip_prefix("operands")? {
        "" => "..",
        index => index.strip_prefix('[')?.strip_suffix(']')?,
    };
    let bound = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<i8>().ok() };
    let (start, end) = match range.split_once("..") {
        Some((start, end)) => (bound(start)?, bound(end)?),
        None => (bound(range)?, bound(range)?.checked_add(1)?),
    };
    Some(Selector::Operands { start, end })
}

fn require_option<'n>(name: &'n str, options: &[&str]) -> Lowered<&'n str> {
    let missing = || Mistake::new(name, format!("the table has no option `{name}`"));
    options.contains(&name).then_some(name).ok_or_else(missing)
}
