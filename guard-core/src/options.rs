//! Sorts a program's arguments into subcommands, options and operands.
//!
//! Rules ask for `force` and never see whether it was typed `-f`, `-xdf` or
//! `--force`. The spellings come from the program's table, so nothing here
//! knows one program from another.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::analysis::Word;
use crate::rules::Ruleset;
use crate::rules::keywords::Style;
use crate::rules::model::{OptionTest, Program, Selection, Selector, Spelling, Takes};

#[derive(Clone, Copy, Debug)]
pub struct Given<'a> {
    pub name: &'a str,
    pub value: Option<Word<'a>>,
}

impl Given<'_> {
    /// `--dry-run=none` is no dry run.
    fn is_on(&self) -> bool {
        self.value.is_none_or(|value| {
            !["false", "none"].iter().any(|off| value.text.eq_ignore_ascii_case(off))
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Reading<'a> {
    /// The program's table, then that of each subcommand.
    pub tables: &'a [&'a Program],
    /// The subcommand words, then the operands.
    pub positionals: &'a [Word<'a>],
    /// Only the options that the tables name.
    pub options: &'a [Given<'a>],
    /// How many operands stand before a `--`, or before an option that takes the rest.
    pub before_dashes: Option<usize>,
    /// It only prints help, or what it would do.
    pub inert: bool,
}

impl<'a> Reading<'a> {
    pub fn new(
        rules: &'a Ruleset,
        program: Option<&'a Program>,
        arguments: &'a [Word<'a>],
        arena: &'a Bump,
    ) -> Self {
        let reads_options = program.is_none_or(|program| program.options_end_after != Some(0));
        let is_flat = |table: &Program| table.subcommands.is_empty() && !table.has_dashless_options;
        let is_operand = |word: &Word<'_>| match word.text.as_bytes() {
            [b'-', b'-', ..] => false,
            [b'-' | b'+', ..] => !reads_options,
            _ => true,
        };
        // With nothing to sort, the words need not be copied.
        if program.is_none_or(is_flat) && arguments.iter().all(is_operand) {
            let tables = arena.alloc(program).as_slice();
            return Self { tables, positionals: arguments, ..Self::default() };
        }
        let mut reader = Reader {
            rules,
            rest: arguments,
            tables: Vec::with_capacity_in(3, arena),
            positionals: Vec::with_capacity_in(arguments.len(), arena),
            options: Vec::new_in(arena),
            before_dashes: None,
            reads_options,
            asks_for_help: matches!(arguments, [only] if only.text == "--version"),
        };
        reader.tables.extend(program);
        reader.read();
        let mut reading = Self {
            tables: reader.tables.into_bump_slice(),
            positionals: reader.positionals.into_bump_slice(),
            options: reader.options.into_bump_slice(),
            before_dashes: reader.before_dashes,
            inert: reader.asks_for_help,
        };
        // A dry run that depends on an unknown value may be none.
        let is_dry = reading.has("dry-run")
            && reading.values("dry-run").all(|value| crate::hole::is_known(value.text));
        reading.inert |= is_dry || reading.has("help") || reading.has_help_verb();
        reading
    }

    /// The table of the innermost subcommand.
    pub fn table(&self) -> Option<&'a Program> {
        self.tables.last().copied()
    }

    pub fn operands(&self) -> &'a [Word<'a>] {
        &self.positionals[self.tables.len().saturating_sub(1)..]
    }

    pub fn has(&self, name: &str) -> bool {
        self.options.iter().rfind(|given| given.name == name).is_some_and(Given::is_on)
    }

    pub fn values(&self, name: &'a str) -> impl DoubleEndedIterator<Item = Word<'a>> + use<'a> {
        self.options.iter().filter(move |given| given.name == name).filter_map(|given| given.value)
    }

    pub fn value(&self, name: &'a str) -> Option<Word<'a>> {
        self.values(name).next_back()
    }

    /// Whether an option passes `test`, which belongs to `rules`.
    pub fn passes(&self, rules: &Ruleset, test: &OptionTest) -> bool {
        if test.value.is_empty() {
            return self.has(&rules[test.name]);
        }
        let fits =
            |given: &Given<'_>| given.value.is_some_and(|value| rules.fits(test.value, value.text));
        self.options.iter().any(|given| rules.is(test.name, given.name) && fits(given))
    }

    #[inline]
    pub fn applies(&self, rules: &Ruleset, selection: &Selection) -> bool {
        if self.options.is_empty() {
            return selection.when.is_empty();
        }
        rules[selection.when].iter().all(|test| self.passes(rules, test))
            && !rules[selection.unless].iter().any(|test| self.passes(rules, test))
    }

    /// The words that `selector` picks, and the operands after them.
    pub fn select(
        &self,
        rules: &'a Ruleset,
        selector: Selector,
        arena: &'a Bump,
    ) -> (&'a [Word<'a>], &'a [Word<'a>]) {
        let operands = self.operands();
        match selector {
            Selector::Operands { start, end } => {
                let bound = |at: i8| {
                    let distance = usize::from(at.unsigned_abs());
                    if at < 0 {
                        operands.len().saturating_sub(distance)
                    } else {
                        distance.min(operands.len())
                    }
                };
                let end = if end == 0 { operands.len() } else { bound(end) };
                (&operands[bound(start).min(end)..end], &operands[end..])
            }
            Selector::Option(name) => {
                (Vec::from_iter_in(self.values(&rules[name]), arena).into_bump_slice(), operands)
            }
            Selector::Rest => (
                self.before_dashes.and_then(|count| operands.get(count..)).unwrap_or_default(),
                &[],
            ),
            Selector::Stdin => (&[], operands),
        }
    }

    fn has_help_verb(&self) -> bool {
        let Some(table) = self.table() else { return false };
        self.operands().first().is_some_and(|first| first.text == "help")
            && !table.subcommands.is_empty()
            && table.runs.is_empty()
            && table.effects.is_empty()
            && table.grammar.is_none()
    }
}

struct Reader<'a> {
    rules: &'a Ruleset,
    rest: &'a [Word<'a>],
    tables: Vec<'a, &'a Program>,
    positionals: Vec<'a, Word<'a>>,
    options: Vec<'a, Given<'a>>,
    before_dashes: Option<usize>,
    reads_options: bool,
    asks_for_help: bool,
}

impl<'a> Reader<'a> {
    fn read(&mut self) {
        let mut follows_unlisted = false;
        while let Some(word) = self.next() {
            let may_be_value = std::mem::take(&mut follows_unlisted);
            if word.text == "--"
                && self.before_dashes.is_none()
                && (self.reads_options || self.is_just_past_options())
            {
                self.before_dashes = Some(self.operand_count());
                self.reads_options = false;
            } else if !self.reads_options {
                self.positionals.push(word);
            } else if word.text.len() > 1 && word.text.starts_with('-') {
                follows_unlisted = !self.option(word);
            } else if !self.dashless_option(word) {
                // `cargo +nightly test`: a toolchain stands where an option would.
                self.positional(Word {
                    may_be_value: may_be_value || word.text.starts_with('+'),
                    ..word
                });
            }
        }
    }

    fn next(&mut self) -> Option<Word<'a>> {
        self.rest.split_off_first().copied()
    }

    fn operand_count(&self) -> usize {
        self.positionals.len() - self.tables.len().saturating_sub(1)
    }

    /// As in `ssh host -- command`, where the wrapper's own operands are not the command yet.
    fn is_just_past_options(&self) -> bool {
        let starts_at = |selector| matches!(selector, Selector::Operands { start, end: 0 } if start as usize == self.operand_count());
        self.tables.last().is_some_and(|table| {
            self.rules[table.runs].iter().any(|payload| starts_at(payload.selection.selector))
        })
    }

    fn positional(&mut self, word: Word<'a>) {
        let Some(&table) = self.tables.last() else { return self.positionals.push(word) };
        let verbs = self.tables.len() - 1;

        if !table.subcommands.is_empty()
            && self.operand_count() <= 8
            && self.positionals[verbs..].iter().all(|earlier| earlier.may_be_value)
            && let Some(subcommand) = self.subcommand(table, word.text)
        {
            self.positionals.truncate(verbs);
            self.tables.push(subcommand);
        }
        self.positionals.push(word);
        let limit = self.tables.last().and_then(|table| table.options_end_after);
        self.reads_options = limit.is_none_or(|limit| self.operand_count() < usize::from(limit));
    }

    fn subcommand(&self, table: &Program, typed: &str) -> Option<&'a Program> {
        let (rules, all) = (self.rules, &self.rules[table.subcommands]);
        let has_alias = |one: &&Program| {
            !one.aliases.is_empty()
                && rules[one.aliases].iter().any(|&alias| rules.is(alias, typed))
        };
        all.iter().find(|one| rules.is(one.name, typed)).or_else(|| all.iter().find(has_alias))
    }

    fn spellings(&self) -> impl Iterator<Item = &'a Spelling> {
        self.tables.iter().rev().flat_map(|table| &self.rules[table.options])
    }

    fn find(&self, typed: &str) -> Option<&'a Spelling> {
        self.spellings().find(|spelling| self.rules.is(spelling.typed, typed))
    }

    /// Reads `of=FILE`, or a spelling such as `+x`.
    fn dashless_option(&mut self, word: Word<'a>) -> bool {
        if !self.tables.iter().any(|table| table.has_dashless_options) {
            return false;
        }
        let key =
            word.text.bytes().take(16).position(|byte| byte == b'=').map(|at| &word.text[..=at]);
        let Some(typed) = key.or(word.text.starts_with('+').then_some(word.text)) else {
            return false;
        };
        let Some(spelling) = self.find(typed) else { return false };
        self.take(spelling, key.map(|key| tail(word, key.len())));
        true
    }

    /// Reads an option, and says whether the next word is sure not to be its value.
    fn option(&mut self, word: Word<'a>) -> bool {
        let (typed, attached) = match word.text.bytes().position(|byte| byte == b'=') {
            // In `cut -d=`, the sign is the value.
            Some(2) if word.text.len() == 3 => (&word.text[..2], Some(tail(word, 2))),
            Some(at) => (&word.text[..at], Some(tail(word, at + 1))),
            None => (word.text, None),
        };
        let style = self.tables.last().map_or(Style::Gnu, |table| table.style);
        let is_long = style == Style::SingleDash || typed.starts_with("--");
        let spelling = match style {
            Style::Gnu => self.find(typed),
            Style::SingleDash => {
                let is_named = |spelling: &&Spelling| {
                    self.rules[spelling.typed].trim_start_matches('-')
                        == typed.trim_start_matches('-')
                };
                self.spellings().find(is_named)
            }
        };
        if let Some(spelling) = spelling.or_else(|| self.abbreviated(typed)) {
            // Go's programs read these as false. For other options they are ordinary values, as in `--offset=0`.
            let is_switch = matches!(spelling.takes, Takes::Values(0))
                || self.rules.is(spelling.name, "dry-run");
            let is_off = |value: Word<'_>| is_switch && matches!(value.text, "0" | "f" | "F");
            self.take(
                spelling,
                attached.map(|value| if is_off(value) { Word::plain("false") } else { value }),
            );
            return true;
        }
        if !is_long {
            return self.bundle(word);
        }
        self.asks_for_help |= word.text == "--help" || word.text == "-help";
        let negated = typed.strip_prefix("--no").and_then(|positive| {
            self.spellings()
                .find(|spelling| self.rules[spelling.typed].strip_prefix('-') == Some(positive))
        });
        if let Some(spelling) = negated {
            self.options.push(Given {
                name: &self.rules[spelling.name],
                value: Some(Word::plain("false")),
            });
        }
        attached.is_some() || negated.is_some()
    }

    fn abbreviated(&self, typed: &str) -> Option<&'a Spelling> {
        if !typed.starts_with("--") || !self.tables.last()?.abbreviations {
            return None;
        }
        let mut candidates =
            self.spellings().filter(|spelling| self.rules[spelling.typed].starts_with(typed));
        let first = candidates.next()?;
        candidates.all(|other| self.rules[other.name] == self.rules[first.name]).then_some(first)
    }

    fn bundle(&mut self, word: Word<'a>) -> bool {
        let mut listed = false;
        for (at, letter) in word.text.bytes().enumerate().skip(1) {
            let spelling = self
                .spellings()
                .find(|spelling| self.rules.bytes(spelling.typed) == [b'-', letter]);
            listed = spelling.is_some();
            match spelling {
                Some(spelling) if matches!(spelling.takes, Takes::Values(0)) => {
                    self.take(spelling, None)
                }
                Some(spelling) => {
                    self.take(spelling, (at + 1 < word.text.len()).then(|| tail(word, at + 1)));
                    break;
                }
                // Past this it is the attached value of an unlisted option, whose letters are no options.
                None if !letter.is_ascii_alphanumeric() => return true,
                None => {}
            }
        }
        listed
    }

    fn take(&mut self, spelling: &Spelling, attached: Option<Word<'a>>) {
        let mut value = attached;
        match spelling.takes {
            Takes::Values(count) => {
                for _ in u8::from(attached.is_some())..count {
                    value = self.next();
                }
            }
            Takes::Attached => {}
            Takes::Rest => {
                self.before_dashes = Some(self.operand_count());
                self.positionals.extend(value.take());
                self.reads_options = false;
            }
        }
        let name = &self.rules[spelling.name];
        let is_repeat = || {
            self.options
                .iter()
                .rev()
                .take(16)
                .find(|given| given.name == name)
                .is_some_and(|given| given.value.is_none())
        };
        if !name.is_empty() && (value.is_some() || !is_repeat()) {
            self.options.push(Given { name, value });
        }
    }
}

fn tail(word: Word<'_>, start: usize) -> Word<'_> {
    Word { text: &word.text[start..], glob: None, ..word }
}
