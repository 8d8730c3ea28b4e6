//! Rules as lowered: plain numbers that point into the tables of a [`Ruleset`](super::Ruleset).
//!
//! Nothing here holds a pointer, so the compiled tables need no relocation when a
//! process starts, and the pages of a rule that is never reached are never read.

use super::cues::Cues;
use super::ends::Ends;
use super::keywords::{
    Clause, Decision, EffectKind, Escapes, Grammar, Habit, Hidden, LossKind, Mark, Operation,
    Output, Place, Position, Role, Set, Severity, Signal, Span, Style,
};
use super::tables::{Prose, Run, Text};

macro_rules! lowered {
    ($($item:item)+) => {$(
        #[derive(Clone, Copy, Debug)]
        #[cfg_attr(feature = "embed", derive(databake::Bake), databake(path = guard_core::rules::model))]
        $item
    )+};
}

/// Alternatives, of which any may fit a word.
pub type Patterns = Run<Pattern>;

lowered! {
    pub struct Pattern {
        pub shape: Shape,
        pub ends: Ends,
    }

    pub enum Shape {
        Exact(Text),
        Prefix(Text),
        Suffix(Text),
        Infix(Text),
        /// Literal pieces with `*` between them.
        Wildcard(Text),
        /// A position in [`Regexes`](super::pattern::Regexes).
        Regex(u32),
    }

    pub struct Rule {
        pub id: Text,
        pub pack: Text,
        pub label: Prose,
        pub explanation: Prose,
        pub instead: Prose,
        /// The matchers in words, for listings.
        pub summary: Prose,
        pub severity: Severity,
        pub action: Decision,
        /// Its pack is off until something names it.
        pub optional: bool,
        pub weigh: bool,
        pub locked: bool,
        pub at_least: u8,
        pub marks: Option<Mark>,
        pub catches: Run<Prose>,
        pub ignores: Run<Prose>,
    }

    pub struct Matcher {
        /// A position in [`Ruleset::rules`](super::Ruleset::rules).
        pub rule: u32,
        pub subject: Subject,
        pub cues: Cues,
        /// Cheapest first.
        pub tests: Run<Test>,
    }

    /// What a matcher is tried on.
    pub enum Subject {
        Invocation,
        Effect(Set<EffectKind>),
        Statement(Text),
        Signal(Set<Signal>),
    }

    pub enum Test {
        /// The leading operands; an empty entry skips any number.
        Verbs(Run<Patterns>),
        AnyOption(Run<OptionTest>),
        NoOption(Run<OptionTest>),
        Operand(Patterns),
        NoOperand(Patterns),
        HasOperands(bool),
        Written(Patterns),
        Fed(bool),
        Remote(bool),
        Command(Patterns),
        Flag(Patterns),
        Argument(Patterns),
        Segment(Patterns),
        NotSegment(Patterns),
        Statement(Patterns),
        NotStatement(Patterns),
        Redirect(bool),
        Path(Patterns),
        NotPath(Patterns),
        Place(Set<Place>),
        Exists(bool),
        Below { file: Text, has: Patterns, lacks: Patterns },
        Holds(Patterns),
        Loss(Set<LossKind>),
    }

    /// With no patterns, the option only has to be given.
    pub struct OptionTest {
        pub name: Text,
        pub value: Patterns,
    }

    /// Everything that is known under one program name.
    pub struct Entry {
        pub name: Text,
        pub program: Run<Program>,
        pub matchers: Run<Matcher>,
    }

    /// A program or one of its subcommands.
    pub struct Program {
        pub name: Text,
        pub aliases: Run<Text>,
        pub means: Run<Text>,
        pub style: Style,
        pub abbreviations: bool,
        pub options_end_after: Option<u8>,
        pub options: Run<Spelling>,
        /// Some of `options` are spelled like `of=` or `+x`.
        pub has_dashless_options: bool,
        pub subcommands: Run<Program>,
        pub runs: Run<Payload>,
        pub effects: Run<EffectRule>,
        pub hides: Run<Hiding>,
        pub output: Option<Output>,
        pub grammar: Option<Grammar>,
    }

    /// One way to type an option. The name is empty for an option that no rule asks about.
    pub struct Spelling {
        pub name: Text,
        pub typed: Text,
        pub takes: Takes,
    }

    pub enum Takes {
        Values(u8),
        /// A value only when it is attached.
        Attached,
        /// Everything after it is an operand.
        Rest,
    }

    pub enum Selector {
        /// A range of operands; a negative bound counts from the end, and `end` 0 is the end.
        Operands { start: i8, end: i8 },
        /// The operands after `--`, or after an option that takes the rest.
        Rest,
        Option(Text),
        Stdin,
    }

    /// Arguments that count when some options are given and others are not.
    pub struct Selection {
        pub selector: Selector,
        pub when: Run<OptionTest>,
        pub unless: Run<OptionTest>,
    }

    /// Something that a program runs.
    pub struct Payload {
        pub selection: Selection,
        pub form: Form,
        pub language: Text,
        pub remote: bool,
        pub directory: Text,
    }

    pub enum Form {
        Command,
        Code,
        File,
    }

    pub struct EffectRule {
        pub selection: Selection,
        pub kind: EffectKind,
        pub recursive: Recursive,
        pub strip: Text,
        pub hosts: bool,
        pub globs: bool,
 pub folders: bool,
 pub needs_parent: bool,
    }

    pub struct Hiding {
        pub what: Hidden,
        pub selection: Selection,
        /// For the selected operand.
        pub operand: Patterns,
    }

    pub enum Recursive {
        Never,
        Always,
        With(Text),
    }

    /// `ask` and `deny` are positions in [`Ruleset::rules`](super::Ruleset::rules).
    pub struct Profile {
        pub name: Text,
        pub description: Prose,
        pub ask: Run<u32>,
        pub deny: Run<u32>,
        pub packs: Run<Text>,
        pub never_ask: bool,
        pub tracks: bool,
    }

    /// What is known about paths, whichever program touches them.
    #[derive(Default)]
    pub struct Paths {
        pub system: Patterns,
        pub scratch: Patterns,
        pub devices: Patterns,
        pub programs: Patterns,
        pub generated_scripts: Patterns,
        pub caches: Patterns,
        pub rebuildable: Patterns,
        pub ignored_output: Patterns,
        pub precious: Patterns,
        pub archives: Patterns,
        pub setup_verbs: Patterns,
        pub throwaway_databases: Patterns,
        pub cache_markers: Run<Text>,
    }

    /// `words`, `triggers` and `calls` are ordered by the length of their name, then by the name.
    pub struct Language {
        pub name: Text,
        pub extensions: Run<Text>,
        pub habits: Set<Habit>,
        pub sigils: Text,
        pub topic: Text,
        pub directory_options: Run<Text>,
        pub shell_options: Run<Text>,
        pub input_options: Run<Text>,
        pub dialects: u8,
        pub words: Run<Word>,
        /// Ordered by first byte, the longest opener first.
        pub spans: Run<SpanForm>,
        /// One bit for each ASCII character that may start a span.
        pub openers: u128,
        pub calls: Run<Callable>,
        /// Code with none of these words and none of these marks does nothing worth reporting.
        pub triggers: Run<Text>,
        pub marks: Run<Text>,
    }

    pub struct Word {
        pub text: Text,
        pub roles: Set<Role>,
        pub clauses: Set<Clause>,
    }

    pub struct SpanForm {
        pub is: Span,
        pub open: Text,
        pub close: Text,
        pub escapes: Escapes,
        pub interpolates: Run<Text>,
        pub at: Position,
        pub one_line: bool,
        pub nests: bool,
        /// One bit for each dialect that has it.
        pub dialects: u8,
    }

    /// A function, method or property of a language's library.
    pub struct Callable {
        pub owner: Text,
        pub name: Text,
        pub does: Does,
        pub of: Argument,
        pub with: Argument,
        pub recursive: Recursive,
        pub text: Text,
        pub property: bool,
        pub path: bool,
    }

    pub enum Does {
        Effect(EffectKind),
        Operation(Operation),
    }

    pub struct Argument {
        pub slot: Slot,
        pub keywords: Run<Text>,
    }

    pub enum Slot {
        None,
        Receiver,
        At(u8),
        From(u8),
        Last,
        /// The receiver and every argument.
        All,
    }
}

impl Does {
    /// Whether a call does something that is reported, as opposed to giving a value.
    pub fn is_reported(self) -> bool {
        use Operation::{
            ChangeDirectory, Copy, Evaluate, Move, Open, OpenMarked, Query, Shell, Spawn,
        };
        matches!(
            self,
            Self::Effect(_)
                | Self::Operation(
                    Open | OpenMarked
                        | Shell
                        | Spawn
                        | Copy
                        | Move
                        | ChangeDirectory
                        | Evaluate
                        | Query
                )
        )
    }
}
