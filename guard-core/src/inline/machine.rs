//! The state of one evaluation: a cursor over the tokens, and the budgets that bound it.
//!
//! Every step and every byte of text is paid for from a budget that grows with the
//! size of the code, so the time is linear whatever the code repeats.

use std::ops::Range;

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};

use super::functions::Function;
use super::grammar::Grammar;
use super::lexer::tokenize;
use super::names::Names;
use super::token::{Kind, Token};
use super::value::{Item, UNKNOWN, Value};
use super::{Act, Context};
use crate::hole;
use crate::rules::keywords::Role;

const BASE_STEPS: usize = 1 << 20;
const STEPS_PER_BYTE: usize = 16;
/// Handling this much text costs one step.
const BYTES_PER_STEP: usize = 16;
const BASE_MEMORY: usize = 32 << 20;
const MEMORY_PER_BYTE: usize = 32;
const MAX_DEPTH: usize = 160;
/// How deep `eval` may nest.
const MAX_PROGRAMS: usize = 8;

pub(super) struct Machine<'r, 'a> {
    pub grammar: Grammar<'r>,
    pub context: Context<'a>,
    pub arena: &'a Bump,
    environment: &'r dyn Fn(&str) -> &'a str,
    pub tokens: Vec<Token<'a>>,
    pub at: usize,
    pub end: usize,
    /// Where the statement that is being evaluated starts.
    pub statement_start: usize,
    pub names: Names<'a>,
    pub lists: Vec<Vec<Item<'a>>>,
    pub reordered: HashSet<usize>,
    /// Environment variables that the code has set.
    pub exported: HashSet<&'a str>,
    pub functions: Vec<Function>,
    /// Functions by the position of their body.
    pub function_at: HashMap<usize, usize>,
    /// Functions that are defined in a scope that is still open.
    pub defined: Vec<usize>,
    pub postponed: Vec<usize>,
    /// The names of all functions and methods that the code defines.
    pub own_names: HashSet<&'a str>,
    /// What the function that is being called returns.
    pub returned: Value<'a>,
    /// The script's arguments, once `shift` has been at them.
    pub arguments: Option<Value<'a>>,
    pub in_loop: bool,
    pub acts: Vec<Act<'a>>,
    /// How many items have been put in lists.
    pub stored: usize,
    steps: usize,
    allowance: usize,
    /// What the arena held at the start.
    borrowed_memory: usize,
    max_memory: usize,
    depth: usize,
    programs: usize,
}

impl<'r, 'a> Machine<'r, 'a> {
    pub fn new(
        grammar: Grammar<'r>,
        context: &Context<'a>,
        environment: &'r dyn Fn(&str) -> &'a str,
        arena: &'a Bump,
        size: usize,
    ) -> Self {
        let allowance = BASE_STEPS + size.saturating_mul(STEPS_PER_BYTE);
        Self {
            grammar,
            context: *context,
            arena,
            environment,
            tokens: Vec::new(),
            at: 0,
            end: 0,
            statement_start: 0,
            names: Names::default(),
            lists: Vec::new(),
            reordered: HashSet::default(),
            exported: HashSet::default(),
            functions: Vec::new(),
            function_at: HashMap::default(),
            defined: Vec::new(),
            postponed: Vec::new(),
            own_names: HashSet::default(),
            returned: Value::Nothing,
            arguments: None,
            in_loop: false,
            acts: Vec::new(),
            stored: 0,
            borrowed_memory: arena.allocated_bytes(),
            max_memory: BASE_MEMORY + size.saturating_mul(MEMORY_PER_BYTE),
            steps: allowance,
            allowance,
            depth: 0,
            programs: 0,
        }
    }

    pub fn run(mut self, code: &'a str) -> Vec<Act<'a>> {
        self.program(code);
        self.call_the_uncalled(0);
        self.call_the_postponed();
        self.acts.dedup_by(|act, before| act == before && !matches!(act, Act::ChangeDirectory(_)));
        self.acts.extend((self.steps == 0).then_some(Act::TooComplex));
        self.acts
    }

    /// Evaluates the code itself, or text that it hands to `eval`.
    pub fn program(&mut self, code: &'a str) -> Value<'a> {
        let start = self.tokens.len();
        if self.programs > MAX_PROGRAMS || !self.spend(code.len()) {
            self.steps = 0;
            return UNKNOWN;
        }
        let outcome = tokenize(self.grammar, 0, code, &mut self.tokens, self.arena);
        self.programs += 1;
        let all = start..self.tokens.len();
        self.within(all.clone(), Self::hoist_functions);
        let value = self.within(all, Self::sequence);
        self.programs -= 1;
        if outcome.too_complex {
            self.steps = 0;
        }
        value
    }

    /// Takes from the budget, and says whether any is left.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_sub(steps);
        self.steps > 0
    }

    pub fn spend_on(&mut self, text: &str) -> bool {
        self.spend(1 + text.len() / BYTES_PER_STEP)
    }

    fn memory(&self) -> usize {
        self.arena.allocated_bytes() - self.borrowed_memory
            + self.stored * size_of::<Item<'_>>()
            + self.acts.len() * size_of::<Act<'_>>()
    }

    /// Whether there is room for costly precision. Without it, more values are left unknown.
    pub fn has_room(&self) -> bool {
        self.steps > self.allowance / 4 * 3 && self.memory() < self.max_memory / 4
    }

    pub fn is_deep(&self) -> bool {
        self.depth > MAX_DEPTH / 2
    }

    /// Runs a step that may recurse.
    pub fn deeper(&mut self, step: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        if self.depth >= MAX_DEPTH || self.memory() > self.max_memory {
            self.steps = 0;
        }
        if !self.spend(1) {
            return UNKNOWN;
        }
        self.depth += 1;
        let value = step(self);
        self.depth -= 1;
        value
    }

    pub fn variable(&self, name: &str) -> &'a str {
        if hole::is_known(name) && !self.exported.contains(name) {
            (self.environment)(name)
        } else {
            hole::ANY
        }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.end || self.steps == 0
    }

    /// The token at a position, or an end if that is outside the stretch being read.
    pub fn token(&self, at: usize) -> Token<'a> {
        if at < self.end && self.steps > 0 { self.tokens[at] } else { Token::END }
    }

    pub fn peek(&self) -> Token<'a> {
        self.token(self.at)
    }

    /// The token after the next one and all that it encloses.
    pub fn peek_second(&self) -> Token<'a> {
        self.token(self.at + self.peek().width as usize)
    }

    /// Moves past the next token and all that it encloses, and gives the positions of the latter.
    pub fn advance(&mut self) -> Range<usize> {
        let start = self.at;
        self.at = (start + self.peek().width as usize).min(self.end.max(start));
        start + 1..self.at.saturating_sub(1).max(start + 1)
    }

    pub fn eat(&mut self, role: Role) -> bool {
        let found = self.peek().is(role);
        self.at += usize::from(found);
        found
    }

    /// The position of the next token outside any bracket that passes `test`, or else the end.
    pub fn find(&mut self, test: impl Fn(&Token<'a>) -> bool) -> usize {
        let mut at = self.at;
        while at < self.end && self.spend(1) && !test(&self.tokens[at]) {
            at += self.tokens[at].width as usize;
        }
        at.min(self.end)
    }

    pub fn statement_end(&mut self) -> usize {
        self.find(|token| token.kind == Kind::End)
    }

    /// Reads another stretch of tokens, and comes back.
    pub fn within<T>(&mut self, range: Range<usize>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.at, self.end, self.statement_start);
        (self.at, self.end) = (range.start, range.end.min(self.tokens.len()));
        let result = read(self);
        (self.at, self.end, self.statement_start) = outer;
        result
    }

    /// Reads the tokens from here up to `end`, and goes on after them.
    pub fn up_to<T>(&mut self, end: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let result = self.within(self.at..end, read);
        self.at = self.at.max(end);
        result
    }

    /// Reads the inside of the next group, and goes on after it.
    pub fn inside<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let range = self.advance();
        self.within(range, read)
    }
}
