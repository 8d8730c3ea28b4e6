//! The one way in: a request goes through each stage once, and a verdict comes out.

use std::cell::Cell;

use bumpalo::Bump;

use crate::analysis::{Alert, Analysis, Site};
use crate::disk::Disk;
use crate::policy::MAX_COMMAND_LENGTH;
use crate::rules::keywords::Signal;
use crate::runs::{self, Run};
use crate::{Call, Policy, Request, Verdict, World, describe, eval, matcher};

/// Room for a typical command, so that checking it takes one allocation.
const ARENA_BYTES: usize = 8 * 1024;
/// An arena that has grown past this is given back to the system.
const MAX_SPARE_BYTES: usize = 16 * 1024 * 1024;

thread_local! {
    /// The last check's arena, whose pages the next one need not fault in again.
    static SPARE_ARENA: Cell<Option<Bump>> = const { Cell::new(None) };
}

/// Judges a call. It asks `world` only what a finding depends on, and runs no part of the call.
pub fn check(policy: &Policy<'_>, request: &Request<'_>, world: &dyn World) -> Verdict {
    run(policy, request, world, |_, _| {})
}

/// Judges a call, and describes what the same analysis found on the way.
pub fn explain(policy: &Policy<'_>, request: &Request<'_>, world: &dyn World) -> (String, Verdict) {
    let mut steps = String::new();
    let verdict =
        run(policy, request, world, |analysis, disk| steps = describe::analysis(analysis, disk));
    (steps, verdict)
}

/// The programs that a call may start, or `None` if the analysis raises a signal, as it does for code that it cannot read.
pub fn invocations(
    policy: &Policy<'_>,
    request: &Request<'_>,
    world: &dyn World,
) -> Option<Vec<Run>> {
    let mut found = None;
    run(policy, request, world, |analysis, disk| {
        found = analysis.alerts.is_empty().then(|| runs::list(analysis, disk));
    });
    found
}

fn run(
    policy: &Policy<'_>,
    request: &Request<'_>,
    world: &dyn World,
    observe: impl for<'a> FnOnce(&Analysis<'a>, &Disk<'a>),
) -> Verdict {
    let mut arena = SPARE_ARENA.take().unwrap_or_else(|| Bump::with_capacity(ARENA_BYTES));
    let verdict = run_in(&arena, policy, request, world, observe);
    if arena.allocated_bytes() <= MAX_SPARE_BYTES {
        arena.reset();
        SPARE_ARENA.set(Some(arena));
    }
    verdict
}

fn run_in(
    arena: &Bump,
    policy: &Policy<'_>,
    request: &Request<'_>,
    world: &dyn World,
    observe: impl for<'a> FnOnce(&Analysis<'a>, &Disk<'a>),
) -> Verdict {
    let disk = Disk::new(world, policy.base, request.project, arena);
    let length = match request.call {
        Call::Shell(command) | Call::ForeignShell(command) => command.len(),
        _ => 0,
    };
    // A command over a layer's limit is still read, or padding would turn its deny into an ask.
    let mut analysis = if length > MAX_COMMAND_LENGTH {
        Analysis::new(arena)
    } else {
        eval::evaluate(request, &disk)
    };
    if length > policy.max_command_length {
        analysis.alerts.push(too_long(policy, arena));
    }
    observe(&analysis, &disk);
    matcher::judge(policy, &analysis, &disk)
}

fn too_long<'a>(policy: &Policy<'_>, arena: &'a Bump) -> Alert<'a> {
    let detail = arena
        .alloc_str(&format!("It is longer than the limit of {} bytes.", policy.max_command_length));
    Alert { signal: Signal::Limit, detail, site: Site::default() }
}
