//! Works out what a call would do, without running any of it.
//!
//! The evaluator follows bash through the tree with values that may be partly
//! unknown. Where it cannot tell which way a branch goes it takes both, and
//! afterwards a variable holds either value. Whatever bash could run is seen, or
//! is reported as something that we could not tell.

mod absence;
mod arithmetic;
mod assignments;
mod braces;
mod branches;
mod builtins;
mod chains;
mod code;
mod conditions;
mod control;
mod directory;
mod effects;
mod expand;
mod fields;
mod file_tools;
mod foreign;
mod frame;
mod functions;
mod getopts;
mod invoke;
mod jumps;
mod loops;
mod parameter;
mod patterns;
mod payloads;
mod pipes;
mod printing;
mod programs;
mod read;
mod redirect;
mod scripts;
mod traps;
mod unseen;
mod unshown;
mod variables;

use std::cell::Cell;
use std::collections::BTreeMap;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use self::absence::Absence;
use self::expand::Piece;
use self::frame::Frame;
use self::jumps::{Jump, Landing};
use self::redirect::Draft;
use self::traps::Trap;
use self::variables::Variables;
use crate::analysis::{Alert, Analysis, Site};
use crate::disk::{Disk, Region};
use crate::rules::Ruleset;
use crate::rules::keywords::Signal;
use crate::shell::MAX_DEPTH;
use crate::shell::ast::Span;
use crate::{Call, Request, hole, text};

/// Work that any call may cause, on top of what its length buys.
const BASE_STEPS: usize = 100_000;
const BASE_BYTES: usize = 8 * 1024 * 1024;
/// However long the input, this many commands and expanded words are the most.
const MAX_STEPS: usize = 2_000_000;
/// The arena doubles, so about half of this is in use when it is passed.
const MAX_ARENA_BYTES: usize = 1024 * 1024 * 1024;

/// Stands for the home directory on another machine.
pub const REMOTE_HOME: &str = "/~";

/// How a command ends, as far as we can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Success,
    /// It could fail, but so rarely that what follows `&&` is taken to run.
    Expected,
    Failure,
    Unknown,
}

impl From<Option<bool>> for Status {
    fn from(answer: Option<bool>) -> Self {
        answer.map_or(Self::Unknown, |is_true| if is_true { Self::Success } else { Self::Failure })
    }
}

/// How the current stretch of commands has been left early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    None,
    /// `break`, `continue` or `return`.
    Jump,
    Shell,
}

/// Where the current pipeline began.
#[derive(Clone, Copy, Default)]
struct PipelineMark {
    /// How many effects there were.
    start: usize,
    /// How many invocations there were.
    invocations: usize,
    /// How many effects a stage has already looked through for reads to hide.
    hidden: usize,
    /// The number of the invocation that runs the pipeline.
    outer: Option<usize>,
}

struct Evaluator<'a> {
    rules: &'a Ruleset,
    disk: &'a Disk<'a>,
    arena: &'a Bump,
    analysis: Analysis<'a>,

    frame: Frame<'a>,
    variables: Variables<'a>,
    traps: Vec<Trap<'a>>,
    /// The variables that a handler sets, each with that value.
    trap_flags: Vec<(&'a str, &'a str)>,
    exit: Exit,
    /// The running stretches that a jump can leave, outermost first, and the jumps that have yet to land.
    landings: ArenaVec<'a, Landing>,
    jumps: Vec<Jump<'a>>,
    /// The pieces of each word that has an unquoted choice.
    unsplit: Vec<&'a [Piece<'a>]>,
    /// Inside a condition, where `set -e` does not apply.
    is_tested: bool,
    in_function: bool,
    /// Some variable is only taken to have its value, so no `exit` or `return` is sure enough to leave code unread.
    has_guessed: bool,
    /// Something has run that may have changed which files there are, or which of them a glob or git lists.
    has_unseen_changes: bool,
    /// Inside a loop whose rounds are not counted.
    is_repeating: bool,
    /// Inside a round for one match of a glob, where no path counts as named outright.
    is_matched_round: bool,
    region: Region<'a>,
    outer_regions: ArenaVec<'a, Region<'a>>,
    git: programs::GitState<'a>,
    packages: programs::Packages<'a>,

    /// The text that is being run, and whether it is the call's own, so that its spans mean something.
    source: &'a str,
    is_own_source: bool,
    site: Site<'a>,
    redirects: &'a [(&'static str, &'a str)],
    stdin: &'a str,
    pipeline: PipelineMark,
    /// What the command that has just run says of a file, if it is a test.
    absence: Option<Absence<'a>>,
    draft: Option<Draft<'a>>,
    /// What has been printed, while something reads it.
    output: Option<ArenaVec<'a, &'a str>>,
    /// How many readers deep that is.
    captures: usize,
    /// What is read now goes into the environment, not to the model.
    loads_environment: bool,
    /// In the current substitution, a line or a stored secret has been picked by name.
    has_picked_value: bool,
    /// The positions of reads whose values have not been printed so far.
    withheld: Vec<usize>,
    /// A program that fetches from the network has run.
    has_downloaded: bool,
    /// The files of code that name nothing to report, each with the language that it was read in.
    idle_files: BTreeMap<&'a str, &'a str>,

    depth: u32,
    steps_left: usize,
    bytes_left: Cell<usize>,
    script_bytes_left: usize,
    is_exhausted: bool,
    temporary_files: usize,
}

pub fn evaluate<'a>(request: &Request<'a>, disk: &'a Disk<'a>) -> Analysis<'a> {
    let mut evaluator = Evaluator::new(request.cwd, disk);
    for sibling in request.siblings {
        // A sibling may run before or after this call, so what it writes is only a possibility.
        evaluator.subshell(|evaluator| evaluator.attempt(|evaluator| evaluator.call(sibling)));
    }
    if !request.prefix.is_empty() {
        evaluator.call(&Request::shell(request.prefix, request.cwd));
    }
    if (!request.siblings.is_empty() || !request.prefix.is_empty()) && !evaluator.is_exhausted {
        evaluator.analysis = Analysis::new(disk.arena);
        evaluator.withheld.clear();
    }
    evaluator.call(request);
    evaluator.run_traps(0);
    evaluator.analysis
}

impl<'a> Evaluator<'a> {
    fn new(cwd: &'a str, disk: &'a Disk<'a>) -> Self {
        let arena = disk.arena;
        Self {
            rules: disk.rules,
            disk,
            arena,
            analysis: Analysis::new(arena),
            frame: Frame::new(cwd),
            variables: Variables::default(),
            traps: Vec::new(),
            trap_flags: Vec::new(),
            exit: Exit::None,
            landings: ArenaVec::new_in(arena),
            jumps: Vec::new(),
            unsplit: Vec::new(),
            is_tested: false,
            in_function: false,
            has_guessed: false,
            has_unseen_changes: false,
            is_repeating: false,
            is_matched_round: false,
            region: arena.alloc(Cell::new(true)),
            outer_regions: ArenaVec::new_in(arena),
            git: programs::GitState::default(),
            packages: programs::Packages::default(),
            source: "",
            is_own_source: true,
            site: Site::default(),
            redirects: &[],
            stdin: "",
            pipeline: PipelineMark::default(),
            absence: None,
            draft: None,
            output: None,
            captures: 0,
            loads_environment: false,
            has_picked_value: false,
            withheld: Vec::new(),
            has_downloaded: false,
            idle_files: BTreeMap::new(),
            depth: 0,
            steps_left: BASE_STEPS,
            bytes_left: Cell::new(BASE_BYTES),
            script_bytes_left: scripts::MAX_TOTAL_SCRIPT_BYTES,
            is_exhausted: false,
            temporary_files: 0,
        }
    }

    fn call(&mut self, request: &Request<'a>) {
        let text = request.call.text();
        self.allow_work_for(text);
        self.frame.cwd = crate::path::normalize(request.cwd, self.arena);
        self.site.span = Span { start: 0, end: text.len() as u32 };
        match request.call {
            Call::Shell(command) => _ = self.run_source(command),
            Call::ForeignShell(_) => self.alert(Signal::ForeignShell, ""),
            Call::Read { path } => self.read_tool(path),
            Call::Write { path, content } => self.write_tool(path, content),
            Call::Edit { path, edits } => self.edit_tool(path, edits),
            Call::Patch(patch) => self.patch_tool(patch),
        }
    }

    /// Raises the budgets in step with the input, so that only what multiplies work can spend them.
    fn allow_work_for(&mut self, text: &str) {
        self.steps_left = (self.steps_left + 2 * text.len()).min(MAX_STEPS);
        *self.bytes_left.get_mut() += 8 * text.len();
        self.disk.allow_more(4 * text.len());
    }

    /// Runs `work` one level deeper, unless a budget is spent.
    fn nested<T>(&mut self, otherwise: T, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth > MAX_DEPTH + 1 {
            self.give_up("It nests or recurses more than 64 levels deep.");
        }
        if self.arena.allocated_bytes() > MAX_ARENA_BYTES {
            self.give_up("Following it would take too much memory.");
        }
        if !self.spend_steps(1) {
            return otherwise;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn spend_steps(&mut self, steps: usize) -> bool {
        match self.steps_left.checked_sub(steps) {
            Some(left) => self.steps_left = left,
            None => self.give_up("It expands to too many commands or words."),
        }
        !self.is_exhausted
    }

    fn spend_bytes(&mut self, bytes: usize) -> bool {
        match self.bytes_left.get().checked_sub(bytes) {
            Some(left) => self.bytes_left.set(left),
            None => self.give_up("It expands to too much text."),
        }
        !self.is_exhausted
    }

    #[cold]
    fn give_up(&mut self, cause: &'a str) {
        if !std::mem::replace(&mut self.is_exhausted, true) {
            // Nothing after this point is read, so no script may answer for it.
            let site = Site { script: None, ..self.here() };
            self.analysis.alerts.push(Alert { signal: Signal::Limit, detail: cause, site });
        }
    }

    fn here(&self) -> Site<'a> {
        Site { cwd: self.frame.cwd, ..self.site }
    }

    fn alert(&mut self, signal: Signal, detail: &str) {
        self.has_guessed = true;
        if !self.is_exhausted {
            self.analysis.alerts.push(Alert {
                signal,
                detail: self.arena.alloc_str(detail),
                site: self.here(),
            });
        }
    }

    /// An empty list with room for the usual few entries.
    fn list_of_few<T>(&self) -> ArenaVec<'a, T> {
        ArenaVec::with_capacity_in(4, self.arena)
    }

    fn concat(&mut self, pieces: &[&'a str]) -> &'a str {
        match pieces {
            [] => "",
            [only] => only,
            _ if self.spend_bytes(pieces.iter().map(|piece| piece.len()).sum()) => {
                text::concat(pieces, self.arena)
            }
            _ => hole::ANY,
        }
    }

    fn join(&mut self, pieces: impl IntoIterator<Item = &'a str>, separator: &'a str) -> &'a str {
        let separated = ArenaVec::from_iter_in(
            pieces.into_iter().flat_map(|piece| [separator, piece]).skip(1),
            self.arena,
        );
        self.concat(&separated)
    }

    fn keep<T: Copy>(&self, items: impl IntoIterator<Item = T>) -> &'a [T] {
        let items = items.into_iter();
        let mut kept = ArenaVec::with_capacity_in(items.size_hint().0, self.arena);
        items.for_each(|item| kept.push(item));
        kept.into_bump_slice()
    }

    fn print(&mut self, text: &'a str) {
        if let Some(output) = self.output.as_mut().filter(|_| !text.is_empty()) {
            output.push(text);
        }
    }

    /// How many pieces have been printed, as a mark for [`Self::unprint`].
    fn printed(&self) -> usize {
        self.output.as_ref().map_or(0, |output| output.len())
    }

    /// Takes back what has been printed since `mark`.
    fn unprint(&mut self, mark: usize) -> &'a [&'a str] {
        let Some(output) = &mut self.output else { return &[] };
        let pieces = self.arena.alloc_slice_copy(&output[mark..]);
        output.truncate(mark);
        pieces
    }

    /// Runs `work`, and gives what it prints.
    fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, &'a str) {
        let outer = self.output.replace(self.list_of_few());
        self.captures += 1;
        let result = work(self);
        self.captures -= 1;
        let pieces = std::mem::replace(&mut self.output, outer);
        (result, pieces.map_or("", |pieces| self.concat(&pieces)))
    }
}
