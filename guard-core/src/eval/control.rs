//! Lists, pipelines, and the compound commands that are not loops.

use super::absence::Absence;
use super::branches::Ending;
use super::variables::{Body, Key, Value};
use super::{Evaluator, Exit, PipelineMark, Status};

use crate::shell::ast::{self, CaseArm, Command, CommandKind, List, Pipeline};
use crate::{glob, hole};

impl<'a> Evaluator<'a> {
    pub(super) fn list(&mut self, list: List<'a>) -> Status {
        let (mut status, exit) = (Status::Success, self.exit);
        for statement in list {
            // A host's shell may outlive an `exit` that the agent has typed.
            if self.exit > exit
                && !self.has_guessed
                && (self.exit == Exit::Jump || !self.is_own_source)
            {
                break;
            }
            self.settle_directory();
            let jumps = self.jumps.len();
            status = if statement.background {
                self.subshell(|evaluator| {
                    evaluator.attempt(|evaluator| evaluator.statement(statement))
                });
                self.print(hole::ANY);
                Status::Success
            } else {
                self.statement(statement)
            };
            if self.frame.errexit
                && !self.is_tested
                && statement.rest.is_empty()
                && !statement.first.negated
            {
                // A compound command that fails in a chain does not end the shell.
                if matches!(
                    statement.first.stages,
                    [Command { kind: CommandKind::Simple { .. }, .. }]
                ) {
                    self.frame.detours = None;
                }
            } else {
                self.git.doubt_commits();
            }
            if self.may_be_skipped(jumps) {
                self.open_region();
            }
        }
        status
    }

    /// Runs a condition, in which `set -e` does not apply.
    pub(super) fn tested(&mut self, work: impl FnOnce(&mut Self) -> Status) -> Status {
        let outer = std::mem::replace(&mut self.is_tested, true);
        let status = work(self);
        self.is_tested = outer;
        status
    }

    /// Runs a command whose failure may not stop a chain, as in `git commit | tail && …`.
    fn masked(&mut self, is_masked: bool, work: impl FnOnce(&mut Self) -> Status) -> Status {
        let progress = self.git.progress();
        let status = work(self);
        if is_masked && self.git.progress() != progress {
            self.git.doubt_commits();
        }
        status
    }

    pub(super) fn pipeline(&mut self, pipeline: &'a Pipeline<'a>) -> Status {
        let outer = self.site.invocation.map(|invocation| invocation.number);
        self.pipeline = PipelineMark {
            start: self.analysis.effects.len(),
            invocations: self.analysis.invocations.len(),
            hidden: 0,
            outer,
        };
        let status = match pipeline.stages {
            [] => Status::Success,
            [only] if pipeline.negated => {
                self.masked(true, |evaluator| evaluator.tested(|evaluator| evaluator.command(only)))
            }
            [only] => self.command(only),
            [early @ .., last] => {
                let stdin = self.stdin;
                let is_tested = self.is_tested;
                self.is_tested |= pipeline.negated;
                let is_masked = pipeline.negated || !self.frame.pipefail;
                for stage in early {
                    self.stdin = self
                        .capture(|evaluator| {
                            evaluator.subshell(|evaluator| {
                                evaluator.masked(is_masked, |evaluator| evaluator.command(stage))
                            })
                        })
                        .1;
                }
                if self.frame.shopt.lastpipe {
                    let ending = self.attempt(|evaluator| evaluator.command(last));
                    self.merge(&[Ending { output: ending.output, ..self.unchanged() }, ending]);
                } else {
                    self.subshell(|evaluator| evaluator.command(last));
                }
                (self.stdin, self.is_tested) = (stdin, is_tested);
                Status::Unknown
            }
        };
        if !pipeline.negated {
            return status;
        }
        self.absence = self.absence.map(Absence::negated);
        // `! cd x` succeeds where `cd x` has failed.
        let detours = self.frame.detours.take();
        if let Some(failed_in) = self.detoured(detours) {
            self.frame.detours = self.detour(self.frame.place(), None, None);
            self.frame.go_to(failed_in);
        }
        match status {
            Status::Success => Status::Failure,
            Status::Failure => Status::Success,
            _ => Status::Unknown,
        }
    }

    pub(super) fn command(&mut self, command: &'a Command<'a>) -> Status {
        let span = self.site.span;
        if self.is_own_source {
            self.site.span = command.span;
        }
        self.absence = None;
        let status = self.nested(Status::Unknown, |evaluator| match command.kind {
            CommandKind::Simple { assignments, words } => {
                evaluator.simple(assignments, words, command.redirects)
            }
            _ => evaluator.redirected(command.redirects, |evaluator| evaluator.compound(command)),
        });
        self.site.span = span;
        // A test further in does not give this command its status.
        self.absence.take_if(|absence| absence.depth != self.depth + 1);
        status
    }

    fn compound(&mut self, command: &'a Command<'a>) -> Status {
        match command.kind {
            CommandKind::Simple { .. } => {}
            CommandKind::Group(list) => return self.list(list),
            CommandKind::Subshell(list) => _ = self.subshell(|evaluator| evaluator.list(list)),
            CommandKind::If { branches, otherwise } => self.conditional(branches, otherwise),
            CommandKind::While { until, condition, body } => {
                self.while_loop(until, condition, body)
            }
            CommandKind::For { name, words, body } => self.for_loop(name, words, body),
            CommandKind::ArithmeticFor { header, body } => self.arithmetic_loop(&header, body),
            CommandKind::Case { subject, arms } => self.case(&subject, arms),
            CommandKind::Function { name, body } => {
                let bodies = self.keep([Body {
                    command: body,
                    source: self.source,
                    script: self.site.script,
                }]);
                self.define(Key::Function(name), Value::Function { bodies, is_sure: true }, false);
                return Status::Success;
            }
            CommandKind::Test(words) => return self.extended_test(words).into(),
            CommandKind::Arithmetic(expression) => {
                return self.arithmetic(&expression).map(|value| value != 0).into();
            }
            CommandKind::Coproc(inner) => self.subshell(|evaluator| {
                let stdin = std::mem::replace(&mut evaluator.stdin, hole::ANY);
                evaluator.command(inner);
                evaluator.stdin = stdin;
            }),
        }
        Status::Unknown
    }

    fn conditional(&mut self, branches: &'a [(List<'a>, List<'a>)], otherwise: List<'a>) {
        let mut endings = Vec::new();
        let mut last = otherwise;
        let (mut doubt, mut tests_file, mut removed) = (None, false, None);
        for &(condition, body) in branches {
            let status = self.tested(|evaluator| evaluator.list(condition));
            let detours = self.frame.detours.take();
            let absence = self.absence.filter(
                |_| matches!(condition, [only] if only.rest.is_empty() && !only.background),
            );
            match status {
                Status::Success => {
                    last = body;
                    break;
                }
                Status::Failure => {}
                _ => {
                    endings.push(self.attempt(|evaluator| {
                        evaluator.assume(absence, true);
                        evaluator.list(body);
                        removed = absence
                            .filter(|_| branches.len() == 1 && evaluator.has_removed(absence));
                    }));
                    doubt.get_or_insert_with(|| {
                        (self.variables.trail.len(), self.open_region(), self.exit)
                    });
                    self.assume(absence, false);
                    tests_file |= absence.is_some();
                }
            }
            if let Some(failed_in) = self.detoured(detours) {
                let may_stay = status == Status::Unknown
                    && condition.len() + condition.iter().map(|one| one.rest.len()).sum::<usize>()
                        > 1;
                let place = if may_stay {
                    self.either_place(self.frame.place(), failed_in)
                } else {
                    failed_in
                };
                self.frame.go_to(place);
            }
        }
        // After `if [ -f x ]; then exit; fi`, there is no `x`.
        let have_left = tests_file && endings.iter().all(|ending| ending.exit != Exit::None);
        let Some((mark, outer, exit)) = doubt.filter(|_| !have_left) else {
            self.list(last);
            return;
        };
        endings.push(self.attempt(|evaluator| evaluator.list(last)));
        // The later conditions may not have been tried.
        self.keep_earlier_values(mark);
        self.exit = exit;
        self.close_region(outer);
        self.merge(&endings);
        // After `if [ -f x ]; then mv x y; fi`, there is no `x` either.
        self.assume(removed.filter(|_| otherwise.is_empty()), false);
    }

    fn case(&mut self, subject: &ast::Word<'a>, arms: &'a [CaseArm<'a>]) {
        let subject = self.expand_text(subject);
        let mut endings = Vec::new();
        let mut falls_in = false;
        for arm in arms {
            let patterns: Vec<_> =
                arm.patterns.iter().map(|pattern| self.expand_pattern(pattern)).collect();
            let is_known = hole::is_known(subject)
                && !self.frame.shopt.nocasematch
                && patterns.iter().all(|pattern| hole::is_known(pattern) && !pattern.contains('('));
            let is_known = is_known
                && self.spend_bytes(
                    patterns.iter().map(|pattern| pattern.len() * subject.len() / 8).sum(),
                );
            let is_sure = patterns.contains(&"*")
                || is_known && patterns.iter().any(|pattern| glob::matches(pattern, subject));
            if is_sure && endings.is_empty() && !falls_in && !arm.falls_through {
                self.list(arm.body);
                return;
            }
            if is_sure || !is_known || falls_in {
                endings.push(self.attempt(|evaluator| evaluator.list(arm.body)));
                if arm.falls_through {
                    endings.push(self.unchanged());
                    self.merge(&std::mem::take(&mut endings));
                    falls_in = true;
                } else if is_sure && !falls_in {
                    self.merge(&endings);
                    return;
                }
            }
        }
        endings.push(self.unchanged());
        self.merge(&endings);
    }
}
