//! Gathers matches into one finding for each rule and place in the command.

use std::collections::BTreeMap;

use bumpalo::Bump;
use foldhash::HashMap;

use crate::analysis::Site;
use crate::disk::Disk;
use crate::policy::{Policy, RuleRef};
use crate::rules::keywords::{Decision, Mark};
use crate::text::excerpt;
use crate::weigh::{self, Lost};
use crate::{Finding, Marked, Verdict, hole};

/// What one match adds to its finding.
pub(super) struct Evidence<'e, 'a> {
    pub lost: &'e [Lost<'a>],
    pub path: Option<&'a str>,
    pub detail: &'a str,
}

struct Gathered<'j, 'a> {
    found: RuleRef<'j>,
    decision: Decision,
    site: Site<'a>,
    lost: Vec<Lost<'a>>,
    paths: Vec<&'a str>,
    detail: &'a str,
    /// The different commands behind it, when a loop or a script runs several at one place.
    commands: Vec<&'a [&'a str]>,
}

#[derive(Default)]
pub(super) struct Findings<'j, 'a> {
    /// By rule id and span.
    gathered: BTreeMap<(&'j str, u32, u32), Gathered<'j, 'a>>,
    marked: Vec<Marked>,
    /// The words of the last invocation that was asked for, by its number.
    words: Option<(usize, &'a [&'a str])>,
}

impl<'j, 'a> Findings<'j, 'a> {
    pub fn words_of(&mut self, site: &Site<'a>, arena: &'a Bump) -> &'a [&'a str] {
        let Some(invocation) = site.invocation else { return &[] };
        self.words.take_if(|(number, _)| *number != invocation.number);
        self.words
            .get_or_insert_with(|| {
                (
                    invocation.number,
                    arena.alloc_slice_fill_iter(invocation.words.iter().map(|word| word.text)),
                )
            })
            .1
    }

    pub fn add(
        &mut self,
        found: RuleRef<'j>,
        decision: Decision,
        site: &Site<'a>,
        evidence: Evidence<'_, 'a>,
    ) {
        let new = || Gathered {
            found,
            decision,
            site: *site,
            lost: Vec::new(),
            paths: Vec::new(),
            detail: evidence.detail,
            commands: Vec::new(),
        };
        let gathered =
            self.gathered.entry((found.id(), site.span.start, site.span.end)).or_insert_with(new);
        gathered.decision = gathered.decision.max(decision);
        gathered.lost.extend(evidence.lost);
        gathered.paths.extend(evidence.path);
        let words = self.words.map(|(_, words)| words).filter(|_| site.invocation.is_some());
        gathered.commands.extend(words.filter(|words| {
            gathered.commands.last().is_none_or(|last| !std::ptr::eq(*last, *words))
        }));
    }

    pub fn mark(&mut self, mark: Mark, site: &Site<'a>) {
        let span = [site.span.start as usize, site.span.end as usize];
        if self.marked.iter().rev().take(3).any(|known| known.mark == mark && known.span == span) {
            return;
        }
        let words =
            site.invocation.iter().flat_map(|invocation| invocation.words).map(|word| word.text);
        self.marked.push(Marked {
            mark,
            command: hole::shown(
                &[site.cwd].into_iter().chain(words).collect::<Vec<_>>().join(" "),
            ),
            span,
        });
    }

    pub fn into_verdict(self, policy: &Policy<'_>, disk: &Disk<'a>) -> Verdict {
        if self.gathered.is_empty() {
            return Verdict { marked: self.marked, ..Verdict::from_findings(Vec::new()) };
        }
        let mut counts = HashMap::default();
        for (&(id, ..), gathered) in
            self.gathered.iter().filter(|(_, gathered)| gathered.found.rule().at_least > 1)
        {
            // A loop's body is followed more than once, which does not make its command two.
            let is_repeat = |pair: &[&[&str]]| pair[0] == pair[1];
            *counts.entry(id).or_insert(0) += gathered.commands.len().max(1)
                - gathered.commands.windows(2).filter(|pair| is_repeat(pair)).count();
        }
        let is_enough = |gathered: &Gathered<'_, '_>| {
            counts
                .get(gathered.found.id())
                .is_none_or(|&count| count >= usize::from(gathered.found.rule().at_least))
        };
        let mut all: Vec<_> = self.gathered.into_values().filter(is_enough).collect();
        // The strictest comes first; among equals, one that names a loss, then the gravest, then the first rule.
        all.sort_by_key(|one| {
            let rank = (one.decision, !one.lost.is_empty(), policy.wording(one.found).severity);
            (std::cmp::Reverse(rank), one.site.span.start, one.found.position)
        });
        Verdict {
            marked: self.marked,
            ..Verdict::from_findings(
                all.into_iter().map(|one| one.into_finding(policy, disk)).collect(),
            )
        }
    }
}

impl<'a> Gathered<'_, 'a> {
    fn into_finding(mut self, policy: &Policy<'_>, disk: &Disk<'a>) -> Finding {
        self.lost.sort_unstable();
        self.lost.dedup();
        self.paths.sort_unstable();
        self.paths.dedup();
        let mut sentences = vec![weigh::summary(&self.lost, disk), self.detail.into()];
        if let Some(first) = self.paths.first().filter(|_| self.lost.is_empty()) {
            let more = if self.paths.len() > 1 {
                format!(" and {} more", self.paths.len() - 1)
            } else {
                String::new()
            };
            sentences.push(format!("It reaches {}{more}.", excerpt(&disk.shown(first), 80)));
        }
        if let Some(script) = self.site.script {
            sentences.push(format!("That is in {}.", excerpt(&disk.shown(script.path), 80)));
        }
        sentences.retain(|sentence| !sentence.is_empty());

        let lost = self
            .lost
            .iter()
            .map(|lost| format!("{} {}", hole::shown(lost.path), lost.name).trim_end().into());
        // What a script runs is not in the call's text, so an approval of that text must not cover a changed script.
        let commands = self
            .commands
            .iter()
            .filter(|_| self.site.script.is_some())
            .map(|words| hole::shown(&words.join(" ")));
        let wording = policy.wording(self.found);
        Finding {
            rule: self.found.id().into(),
            decision: self.decision,
            severity: wording.severity,
            label: wording.label.into(),
            explanation: wording.explanation.into(),
            instead: wording.instead.into(),
            span: [self.site.span.start as usize, self.site.span.end as usize],
            program: self
                .site
                .invocation
                .filter(|invocation| invocation.entry.is_some())
                .map_or("", |invocation| invocation.name)
                .into(),
            detail: sentences.join(" "),
            at_stake: lost
                .chain(self.paths.iter().map(|&path| path.into()))
                .chain(commands)
                .collect(),
        }
    }
}
