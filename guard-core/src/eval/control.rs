//! Lists, pipelines and compound commands.

use super::branches::Ending;
use super::variables::{Body, Key, Value};
use super::{Evaluator, Exit, Status};
use crate::analysis::Word;
use crate::shell::ast::{
    self, CaseArm, Command, CommandKind, Connector, List, Pipeline, Statement,
};
use crate::{glob, hole};

/// A loop is followed round by round this many times, and then in general.
const MAX_ROUNDS: usize = 64;

impl<'a> Evaluator<'a> {
    pub(super) fn list(&mut self, list: List<'a>) -> Status {
        let mut status = Status::Success;
        for statement in list {
            self.settle_directory();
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
                self.frame.detours = None;
            } else {
                self.git.doubt_commits();
            }
        }
        status
    }

    fn tested(&mut self, is_tested: bool, work: impl FnOnce(&mut Self) -> Status) -> Status {
        let outer = self.is_tested;
        self.is_tested |= is_tested;
        let status = work(self);
        self.is_tested = outer;
        status
    }

    /// Follows an `&&` chain as if all of it succeeds, and keeps aside where it would be if it stopped early.
    fn statement(&mut self, statement: &'a Statement<'a>) -> Status {
        let mut status = self
            .tested(!statement.rest.is_empty(), |evaluator| evaluator.pipeline(&statement.first));
        let mut stops = None;
        let mut doubt = None;
        for (connector, pipeline) in statement.rest {
            if matches!(
                (connector, status),
                (Connector::And, Status::Failure) | (Connector::Or, Status::Success)
            ) {
                continue;
            }
            let may_fail_to_enter = self.frame.detours.is_some();
            stops = self.take_detours(stops);
            if matches!(status, Status::Unknown | Status::Failure) {
                stops = self.detour(self.frame.cwd, None, stops);
            }
            let run = |evaluator: &mut Self| {
                evaluator.tested(true, |evaluator| evaluator.pipeline(pipeline))
            };
            status = match connector {
                Connector::And => {
                    if doubt.is_none() && (status == Status::Unknown || may_fail_to_enter) {
                        let printed = self.output.as_ref().map_or(0, |output| output.len());
                        doubt = Some((
                            self.variables.trail.len(),
                            self.open_region(),
                            printed,
                            self.exit,
                        ));
                    }
                    match (status, run(self)) {
                        (_, Status::Failure) if doubt.is_none() => Status::Failure,
                        (Status::Success, next) => next,
                        (Status::Expected, Status::Success | Status::Expected) => Status::Expected,
                        _ => Status::Unknown,
                    }
                }
                Connector::Or if status == Status::Failure && doubt.is_none() => {
                    stops = None;
                    run(self)
                }
                Connector::Or => {
                    self.git.doubt_commits();
                    let (chain, failed_in) = (doubt.take(), self.detoured(stops.take()));
                    let succeeded =
                        chain.map(|(_, _, printed, exit)| self.end_chain(printed, exit));
                    let ending = self.attempt(|evaluator| {
                        evaluator.frame.cwd = failed_in.unwrap_or(evaluator.frame.cwd);
                        chain.inspect(|&(mark, ..)| evaluator.keep_earlier_values(mark));
                        run(evaluator)
                    });
                    // After `a && b || exit`, both have run.
                    if let Some((_, outer, ..)) = chain.filter(|_| ending.exit != Exit::Shell) {
                        self.close_region(outer);
                    }
                    self.merge(&[succeeded.unwrap_or_else(|| self.unchanged()), ending]);
                    Status::Unknown
                }
            };
        }
        // Whether the chain could stop at all is worth asking only if it has left something behind.
        let has_left_trace = |&(mark, _, printed, _): &(usize, usize, usize, Exit)| {
            self.variables.trail.len() > mark
                || self.output.as_ref().is_some_and(|output| output.len() > printed)
                || !self.disk.is_untouched()
        };
        if let Some((mark, outer, printed, exit)) =
            doubt.filter(|chain| !has_left_trace(chain) || self.detoured(stops).is_some())
        {
            let succeeded = self.end_chain(printed, exit);
            if succeeded.prints() {
                self.merge(&[succeeded, self.unchanged()]);
            }
            self.keep_earlier_values(mark);
            self.close_region(outer);
        }
        self.frame.detours = self.take_detours(stops);
        status
    }

    /// Takes back what a chain has printed, and any `exit` in it, since both depend on its success.
    fn end_chain(&mut self, printed: usize, exit: Exit) -> Ending<'a> {
        self.exit = exit;
        let pieces = self.output.as_mut().map(|output| output.split_off(printed));
        let output = pieces.map_or("", |pieces| self.concat(&pieces));
        self.unchanged().printing(output)
    }

    fn pipeline(&mut self, pipeline: &'a Pipeline<'a>) -> Status {
        self.pipeline_start = self.analysis.effects.len();
        let status = match pipeline.stages {
            [] => Status::Success,
            [only] => self.command(only),
            [early @ .., last] => {
                let stdin = self.stdin;
                for stage in early {
                    self.stdin = self
                        .capture(|evaluator| {
                            evaluator.subshell(|evaluator| evaluator.command(stage))
                        })
                        .1;
                }
                self.subshell(|evaluator| evaluator.command(last));
                self.stdin = stdin;
                Status::Unknown
            }
        };
        if !pipeline.negated {
            return status;
        }
        // `! cd x` succeeds where `cd x` has failed.
        let detours = self.frame.detours.take();
        if let Some(failed_in) = self.detoured(detours) {
            self.frame.detours = self.detour(self.frame.cwd, None, None);
            self.frame.cwd = failed_in;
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
        let status = self.nested(Status::Unknown, |evaluator| match command.kind {
            CommandKind::Simple { assignments, words } => {
                evaluator.simple(assignments, words, command.redirects)
            }
            _ => evaluator.redirected(command.redirects, |evaluator| evaluator.compound(command)),
        });
        self.site.span = span;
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
            CommandKind::ArithmeticFor { header, body } => {
                self.arithmetic(&header);
                self.repeat(|evaluator| _ = evaluator.list(body));
            }
            CommandKind::Case { subject, arms } => self.case(&subject, arms),
            CommandKind::Function { name, body } => {
                let bodies = self.keep([Body { command: body, source: self.source }]);
                self.define(Key::Function(name), Value::Function { bodies, is_sure: true }, false);
                return Status::Success;
            }
            CommandKind::Test(words) => return self.extended_test(words).into(),
            CommandKind::Arithmetic(expression) => _ = self.arithmetic(&expression),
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
        let mut doubt = None;
        for &(condition, body) in branches {
            let status = self.tested(true, |evaluator| evaluator.list(condition));
            let detours = self.frame.detours.take();
            match status {
                Status::Success => {
                    last = body;
                    break;
                }
                Status::Failure => {}
                _ => {
                    endings.push(self.attempt(|evaluator| evaluator.list(body)));
                    doubt.get_or_insert_with(|| (self.variables.trail.len(), self.open_region()));
                }
            }
            if let Some(failed_in) = self.detoured(detours) {
                let may_stay = status == Status::Unknown
                    && condition.len() + condition.iter().map(|one| one.rest.len()).sum::<usize>()
                        > 1;
                self.frame.cwd = if may_stay {
                    self.disk.choices.either(self.frame.cwd, failed_in)
                } else {
                    failed_in
                };
            }
        }
        let Some((mark, outer)) = doubt else {
            self.list(last);
            return;
        };
        endings.push(self.attempt(|evaluator| evaluator.list(last)));
        // The later conditions may not have been tried.
        self.keep_earlier_values(mark);
        self.close_region(outer);
        self.merge(&endings);
    }

    fn while_loop(&mut self, until: bool, condition: List<'a>, body: List<'a>) {
        let (go_on, stop) = if until {
            (Status::Failure, Status::Success)
        } else {
            (Status::Success, Status::Failure)
        };
        let test =
            |evaluator: &mut Self| evaluator.tested(true, |evaluator| evaluator.list(condition));
        self.jump_target(|evaluator| {
            for _ in 0..MAX_ROUNDS {
                let (status, arguments, jumps) =
                    (test(evaluator), evaluator.frame.arguments, evaluator.jumps);
                if status == stop {
                    return;
                }
                if status != go_on {
                    break;
                }
                evaluator.list(body);
                // Only a loop that shifts its arguments is sure to be getting somewhere.
                if evaluator.frame.arguments == arguments || evaluator.jumps != jumps {
                    break;
                }
            }
            evaluator.repeat(|evaluator| {
                test(evaluator);
                evaluator.list(body);
            });
        });
    }

    fn for_loop(&mut self, name: &'a str, words: Option<&'a [ast::Word<'a>]>, body: List<'a>) {
        let words = match words {
            Some(words) => self.expand_words(words),
            None => self.keep(
                self.frame.arguments.unwrap_or(&[hole::ANY]).iter().copied().map(Word::plain),
            ),
        };
        let values = self.keep(words.iter().map(|word| self.value_of(*word)));
        let round = |evaluator: &mut Self, value| {
            evaluator.set(name, Value::Text(value));
            evaluator.list(body);
        };
        if values.len() <= MAX_ROUNDS && values.iter().all(|value| hole::is_known(value)) {
            self.jump_target(|evaluator| values.iter().for_each(|value| round(evaluator, value)));
        } else {
            let any = self.disk.choices.one_of(values);
            self.set(name, Value::Text(any));
            self.repeat(|evaluator| round(evaluator, any));
        }
    }

    fn case(&mut self, subject: &ast::Word<'a>, arms: &'a [CaseArm<'a>]) {
        let subject = self.expand_text(subject);
        let mut endings = Vec::new();
        let mut falls_in = false;
        for arm in arms {
            let patterns: Vec<_> =
                arm.patterns.iter().map(|pattern| self.expand_pattern(pattern)).collect();
            let is_known = hole::is_known(subject)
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
