//! Pipelines joined by `&&` and `||`.
//!
//! A chain is followed as if all of it succeeds. Where it would be if it stopped early is kept aside, so that
//! `cd build && rm -rf *` is judged in `build` alone, and the next line in either place.

use super::absence::ChainTests;
use super::branches::Ending;
use super::directory::Detour;
use super::{Evaluator, Exit, Frame, Status};
use crate::analysis::Invocation;
use crate::hole;
use crate::rules::keywords::Grammar;
use crate::shell::ast::{Command, CommandKind, Connector, Pipeline, Statement};

/// A chain that can stop after more different outputs than this may print anything.
const MAX_PARTIAL_OUTPUTS: usize = 8;

/// The part of a chain from the first place where it may stop.
struct Doubt<'a> {
    mark: usize,
    region: usize,
    exit: Exit,
    /// Covers the shell's arguments and options at each stop.
    frame: Frame<'a>,
    /// How much had been printed at the first stop, and at later ones.
    printed: usize,
    printed_later: Vec<usize>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn statement(&mut self, statement: &'a Statement<'a>) -> Status {
        if statement.rest.is_empty() {
            return self.pipeline(&statement.first);
        }
        let (printed, invocations) = (self.printed(), self.analysis.invocations.len());
        let mut status = self.link(&statement.first);
        let mut tests = ChainTests::new(self.absence);
        let (mut stops, mut doubt, mut unsure_from) = (None, None, None);
        for (position, (connector, pipeline)) in statement.rest.iter().enumerate() {
            if matches!(
                (connector, status),
                (Connector::And, Status::Failure) | (Connector::Or, Status::Success)
            ) {
                continue;
            }
            let may_fail_to_enter = self.frame.detours.is_some();
            tests.deciding.take_if(|_| may_fail_to_enter);
            stops = self.take_detours(stops);
            if matches!(status, Status::Unknown | Status::Failure)
                || *connector == Connector::Or && !may_fail_to_enter
            {
                stops = self.detour(self.frame.place(), None, stops);
            }
            status = match connector {
                Connector::And => {
                    if status != Status::Success {
                        unsure_from.get_or_insert(self.exit);
                    }
                    if status == Status::Unknown || may_fail_to_enter {
                        self.may_stop_here(&mut doubt);
                    }
                    self.assume(tests.if_true.filter(|_| status == Status::Unknown), true);
                    let next = self.link(pipeline);
                    tests.and(self.absence, status, next);
                    match (status, next) {
                        (_, Status::Failure) if doubt.is_none() => Status::Failure,
                        (Status::Success, next) => next,
                        (Status::Expected, Status::Success | Status::Expected) => Status::Expected,
                        _ => Status::Unknown,
                    }
                }
                Connector::Or if status == Status::Failure && doubt.is_none() => {
                    (stops, tests) = Default::default();
                    self.link(pipeline)
                }
                Connector::Or => {
                    let is_one_program = position == 0
                        && self.analysis.invocations.len() == invocations + 1
                        && matches!(
                            statement.first.stages,
                            [Command { kind: CommandKind::Simple { .. }, .. }]
                        );
                    let answer = if is_one_program { self.take_back_answer(printed) } else { "" };
                    let tests = std::mem::take(&mut tests);
                    self.fall_back(pipeline, answer, doubt.take(), stops.take(), tests)
                }
            };
        }
        let has_removed = self.has_removed(tests.deciding);
        // Whether the chain could stop at all is worth asking only if it has left something behind.
        let has_left_trace = |doubt: &Doubt<'a>| {
            self.variables.trail.len() > doubt.mark
                || self.printed() > doubt.printed
                || self.frame.arguments != doubt.frame.arguments
                || self.frame.errexit != doubt.frame.errexit
                || !self.disk.is_untouched()
        };
        if let Some(doubt) =
            doubt.filter(|doubt| !has_left_trace(doubt) || self.detoured(stops).is_some())
        {
            let (whole, partial) = self.take_back_output(&doubt);
            self.print(self.disk.choices.either(whole, partial));
            self.may_have_stopped(&doubt);
            self.close_region(doubt.region);
        }
        if has_removed || unsure_from.is_some_and(|exit| exit < self.exit) {
            self.go_on_assuming(tests.deciding, false);
        }
        self.exit = unsure_from.unwrap_or(self.exit);
        self.frame.detours = self.take_detours(stops);
        status
    }

    /// Takes back what a program such as `realpath` has printed since `mark`. If it fails, it prints nothing.
    fn take_back_answer(&mut self, mark: usize) -> &'a str {
        let is_answer = |invocation: &&Invocation<'_>| {
            let reading = &invocation.reading;
            let grammar = reading.tables.first().and_then(|table| table.grammar);
            grammar.is_some_and(|grammar| grammar != Grammar::Cat) && reading.operands().len() < 2
        };
        let is_one_line = self
            .output
            .as_ref()
            .is_some_and(|all| matches!(all[mark..], [line, "\n"] if !hole::is_unbounded(line)));
        if !is_one_line || !self.analysis.invocations.last().is_some_and(is_answer) {
            return "";
        }
        let pieces = self.unprint(mark);
        self.concat(pieces)
    }

    fn link(&mut self, pipeline: &'a Pipeline<'a>) -> Status {
        self.tested(|evaluator| evaluator.pipeline(pipeline))
    }

    fn may_stop_here(&mut self, doubt: &mut Option<Doubt<'a>>) {
        let printed = self.printed();
        let Some(doubt) = doubt else {
            *doubt = Some(Doubt {
                mark: self.variables.trail.len(),
                region: self.open_region(),
                exit: self.exit,
                frame: self.frame,
                printed,
                printed_later: Vec::new(),
            });
            return;
        };
        doubt.frame.cover_settings(self.frame);
        if printed > *doubt.printed_later.last().unwrap_or(&doubt.printed) {
            doubt.printed_later.push(printed);
        }
    }

    fn may_have_stopped(&mut self, doubt: &Doubt<'a>) {
        self.keep_earlier_values(doubt.mark);
        self.frame.cover_settings(doubt.frame);
    }

    /// Runs what follows `||`, as one possibility beside the success of what came before.
    fn fall_back(
        &mut self,
        pipeline: &'a Pipeline<'a>,
        answer: &'a str,
        mut doubt: Option<Doubt<'a>>,
        stops: Option<&'a Detour<'a>>,
        tests: ChainTests<'a>,
    ) -> Status {
        self.git.doubt_commits();
        let (mut whole, mut partial) = (answer, "");
        if let Some(doubt) = &mut doubt {
            doubt.printed_later.extend(Some(self.printed()).filter(|&all| all > doubt.printed));
            (whole, partial) = self.take_back_output(doubt);
            self.exit = doubt.exit;
        }
        let (failed_in, jumps) = (self.detoured(stops), self.jumps.len());
        // What the chain has saved or moved away may be just what has failed.
        let opened = doubt.as_ref().map(|doubt| doubt.region);
        opened.inspect(|&opened| self.hold_regions(opened, false));
        let ending = self.attempt(|evaluator| {
            failed_in.inspect(|&place| evaluator.frame.go_to(place));
            doubt.as_ref().inspect(|doubt| evaluator.may_have_stopped(doubt));
            evaluator.print(partial);
            evaluator.assume(tests.if_false, false);
            evaluator.link(pipeline)
        });
        opened.inspect(|&opened| self.hold_regions(opened, true));
        // After `a && b || exit`, both have run.
        if let Some(doubt) = doubt.filter(|_| ending.exit == Exit::None) {
            self.close_region(doubt.region);
        }
        if ending.exit != Exit::None {
            self.go_on_assuming(tests.if_true, true);
        }
        if failed_in.is_none() {
            // Only a `cd` could have failed, and its directory is there.
            self.jumps.truncate(jumps);
            self.print(whole);
            return Status::Expected;
        }
        self.merge(&[Ending { output: whole, ..self.unchanged() }, ending]);
        Status::Unknown
    }

    /// Takes back what the doubtful part has printed. Gives all of it, and what it is if the chain stops early.
    fn take_back_output(&mut self, doubt: &Doubt<'a>) -> (&'a str, &'a str) {
        let pieces = self.unprint(doubt.printed);
        let whole = self.concat(pieces);
        if doubt.printed_later.len() > MAX_PARTIAL_OUTPUTS {
            return (whole, hole::ANY);
        }
        let mut partial = "";
        for end in &doubt.printed_later {
            let longer = self.concat(&pieces[..end - doubt.printed]);
            partial = self.disk.choices.either(partial, longer);
        }
        (whole, partial)
    }
}
