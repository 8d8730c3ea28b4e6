//! Tries the rules on everything that the analysis found, and gathers all findings.
//!
//! A command is dispatched by its program's name to that program's few rules, so
//! the rules for other programs cost nothing.

mod findings;
mod trial;

use self::findings::Findings;
use self::trial::Trial;
use crate::analysis::{Analysis, Effect, Invocation, Site};
use crate::disk::Disk;
use crate::policy::{Policy, RuleRef, Scene, Stance};
use crate::rules::Ruleset;
use crate::rules::cues::Cues;
use crate::rules::keywords::{Decision, EffectKind, LossKind, Place, Set, Signal};
use crate::rules::model::{Matcher, Subject};
use crate::weigh::{Cause, Lost, Scales};
use crate::{Verdict, hole};

pub struct Judge<'j, 'a> {
    policy: &'j Policy<'j>,
    disk: &'a Disk<'a>,
    scales: Scales<'j, 'a>,
    findings: Findings<'j, 'a>,
    /// Weighed rules that have matched, by the number of their invocation.
    claims: Vec<(usize, RuleRef<'j>, Stance)>,
}

pub fn judge<'j, 'a>(
    policy: &'j Policy<'j>,
    analysis: &'j Analysis<'a>,
    disk: &'a Disk<'a>,
) -> Verdict {
    let mut judge = Judge {
        policy,
        disk,
        scales: Scales::new(disk, &analysis.effects),
        findings: Findings::default(),
        claims: Vec::new(),
    };
    analysis.invocations.iter().for_each(|invocation| judge.invocation(invocation));
    analysis
        .effects
        .iter()
        .enumerate()
        .for_each(|(position, effect)| judge.effect(position, effect));
    for statement in &analysis.statements {
        let is_about = |rules: &Ruleset, subject| matches!(subject, Subject::Statement(language) if rules.is(language, statement.language));
        judge.other(
            Trial { statement: statement.text, ..Trial::at(&statement.site) },
            is_about,
            "",
            false,
        );
    }
    for alert in &analysis.alerts {
        let is_about = |_: &Ruleset, subject| matches!(subject, Subject::Signal(signals) if signals.contains(alert.signal));
        let is_doubt = matches!(
            alert.signal,
            Signal::Syntax | Signal::UnknownProgram | Signal::UnknownCode | Signal::ForeignShell
        ) || alert.signal == Signal::Limit
            && alert.site.script.is_some_and(|script| !script.is_shell);
        judge.other(Trial::at(&alert.site), is_about, alert.detail, is_doubt);
    }
    let mut verdict = judge.findings.into_verdict(policy, disk);
    verdict.creates = analysis.creates.iter().map(|&path| path.into()).collect();
    verdict.changes_files = analysis.effects.iter().any(|effect| effect.kind.changes_files());
    verdict
}

impl<'j, 'a> Judge<'j, 'a> {
    /// Calls `work` with each matcher that waits for one of `cues`: those that name the program, then those that name none.
    #[inline]
    fn each_matcher(
        &mut self,
        invocation: Option<&Invocation<'a>>,
        cues: Cues,
        mut work: impl FnMut(&mut Self, &'j Ruleset, &'j Matcher),
    ) {
        let mut next = Some((self.policy.base, invocation.and_then(|invocation| invocation.entry)));
        let mut overlay = self.policy.overlay.as_ref();
        while let Some((rules, entry)) = next {
            let named = entry.map(|entry| entry.matchers).unwrap_or_default();
            let unnamed =
                if cues.meets(Cues::INVOCATION) { rules.any_invocation } else { rules.any_program };
            for matchers in [named, unnamed] {
                for matcher in rules[matchers].iter().filter(|matcher| matcher.cues.meets(cues)) {
                    work(self, rules, matcher);
                }
            }
            next = overlay.take().map(|rules| {
                (rules, invocation.and_then(|invocation| rules.entry(invocation.name)))
            });
        }
    }

    /// The rule's stance, unless nothing that it matches could matter.
    fn awake(&self, ruleset: &'j Ruleset, matcher: &Matcher) -> Option<(RuleRef<'j>, Stance)> {
        let found = RuleRef { ruleset, position: matcher.rule };
        let (rule, stance) = (found.rule(), self.policy.stance(found));
        // A weighed rule that a layer has removed still answers for its command's losses.
        (stance.decision != Decision::Allow
            || rule.weigh
            || rule.marks.is_some() && self.policy.tracks())
        .then_some((found, stance))
    }

    fn invocation(&mut self, invocation: &'a Invocation<'a>) {
        if invocation.reading.inert {
            return;
        }
        let site = Site { invocation: Some(invocation), ..invocation.site };
        let trial = Trial::at(&site);
        let cues = trial::cues(invocation, self.disk.rules);
        self.each_matcher(Some(invocation), cues, |judge, rules, matcher| {
            let Some((found, stance)) = judge.awake(rules, matcher) else { return };
            if judge.holds(&trial, found, matcher) {
                if found.rule().weigh {
                    judge.claims.push((invocation.number, found, stance));
                }
                if !stance.weighs {
                    judge.report(found, stance, &site, None, &[], "");
                }
            }
        });
    }

    fn effect(&mut self, position: usize, effect: &'j Effect<'a>) {
        let invocation = effect.site.invocation.filter(|_| !effect.redirect);
        let site = Site { invocation, ..effect.site };
        let trial = Trial { effect: Some(effect), ..Trial::at(&site) };
        let number = invocation.map_or(usize::MAX, |invocation| invocation.number);
        let first = self.claims.partition_point(|claim| claim.0 < number);
        let mut claims: Vec<_> = self.claims[first..]
            .iter()
            .take_while(|claim| claim.0 == number)
            .map(|&(_, found, stance)| (found, stance))
            .collect();
        let path = (!effect.site.remote).then_some(effect.path);

        self.each_matcher(
            invocation,
            Cues::effects(Set::of(&[effect.kind])),
            |judge, rules, matcher| {
                let Some((found, stance)) = judge.awake(rules, matcher) else { return };
                if !judge.holds(&trial, found, matcher) {
                    return;
                }
                if found.rule().weigh {
                    claims.push((found, stance));
                }
                match trial::wanted_losses(rules, matcher) {
                    Some(kinds) => {
                        // A built-in rule for the program has the word on what it loses, short of a catastrophe.
                        let is_claimed = |lost: &Lost<'_>| {
                            claims.iter().any(|(by, _)| std::ptr::eq(by.ruleset, judge.policy.base))
                                && lost.kind() < LossKind::Home
                                && !found.rule().locked
                                && std::ptr::eq(rules, judge.policy.base)
                        };
                        let lost = judge.losses(position, |lost| {
                            kinds.contains(lost.kind()) && !is_claimed(lost)
                        });
                        judge.report_losses(found, stance, &site, effect, &lost);
                    }
                    None if !stance.weighs => judge.report(found, stance, &site, path, &[], ""),
                    None => {}
                }
            },
        );
        for (found, stance) in
            claims.into_iter().filter(|(_, stance)| stance.decision != Decision::Allow)
        {
            let lost = self.losses(position, |lost| lost.kind() < LossKind::Home);
            self.report_losses(found, stance, &site, effect, &lost);
        }
    }

    fn losses(&self, position: usize, is_wanted: impl Fn(&Lost<'a>) -> bool) -> Vec<Lost<'a>> {
        self.scales.losses(position).iter().copied().filter(is_wanted).collect()
    }

    fn other(
        &mut self,
        trial: Trial<'_, 'a>,
        is_about: impl Fn(&Ruleset, Subject) -> bool,
        detail: &'a str,
        is_doubt: bool,
    ) {
        self.each_matcher(
            trial.site.invocation,
            Cues::STATEMENT.or(Cues::SIGNAL),
            |judge, rules, matcher| {
                if is_about(rules, matcher.subject)
                    && let Some((found, stance)) = judge.awake(rules, matcher)
                    && judge.holds(&trial, found, matcher)
                    && !(is_doubt && judge.excuses_doubt(trial.site))
                {
                    judge.report(found, stance, trial.site, None, &[], detail);
                }
            },
        );
    }

    fn holds(&mut self, trial: &Trial<'_, 'a>, found: RuleRef<'j>, matcher: &Matcher) -> bool {
        trial.holds(found.ruleset, matcher, self.policy, self.disk).unwrap_or_else(|_| {
            let stance = Stance { decision: Decision::Ask, weighs: false };
            self.report(
                found,
                stance,
                trial.site,
                None,
                &[],
                "We could not tell whether this rule matches: its regex reached the step limit.",
            );
            false
        })
    }

    /// A script that the project or the system has long had is a program like any other: what we cannot follow in it
    /// is no more suspect than the inside of a binary. So is source code, unless the agent has just written it.
    fn excuses_doubt(&self, site: &Site<'a>) -> bool {
        site.script.is_some_and(|script| {
            let is_own = || {
                self.disk.world.created_by_session(script.path)
                    || self.disk.place(script.path) == Place::Scratch
            };
            !script.is_shell && !is_own() || self.scales.is_established(script.path)
        })
    }

    fn report_losses(
        &mut self,
        found: RuleRef<'j>,
        stance: Stance,
        site: &Site<'a>,
        effect: &Effect<'a>,
        lost: &[Lost<'a>],
    ) {
        for lost in lost {
            // An empty variable in `rm -rf` has wiped machines from the most established of scripts.
            let is_sweeping = effect.recursive
                && effect.kind == EffectKind::Delete
                && site.script.is_some_and(|script| script.is_shell);
            let is_excused =
                lost.cause == Cause::Unknown && !is_sweeping && self.excuses_doubt(site);
            if !is_excused {
                self.report(
                    found,
                    stance,
                    site,
                    (!site.remote).then_some(lost.path),
                    std::slice::from_ref(lost),
                    "",
                );
            }
        }
    }

    fn report(
        &mut self,
        found: RuleRef<'j>,
        stance: Stance,
        site: &Site<'a>,
        path: Option<&'a str>,
        lost: &[Lost<'a>],
        detail: &'a str,
    ) {
        if let Some(mark) =
            found.rule().marks.filter(|_| self.policy.tracks() && site.script.is_none())
        {
            self.findings.mark(mark, site);
        }
        // We do not follow the branches of other languages, so their established code is left to itself.
        if stance.decision == Decision::Allow
            || site
                .script
                .is_some_and(|script| !script.is_shell && self.scales.is_established(script.path))
        {
            return;
        }
        let words = self.findings.words_of(site, self.disk.arena);
        let decision =
            self.policy.decide(found, stance.decision, Scene { words, path, remote: site.remote });
        if decision != Decision::Allow {
            let named = path.filter(|path| lost.is_empty() && hole::is_known(path));
            self.findings.add(
                found,
                decision,
                site,
                findings::Evidence { lost, path: named, detail },
            );
        }
    }
}
