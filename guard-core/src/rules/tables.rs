//! The flat tables that hold a lowered ruleset, and the handles that point into them.
//!
//! The compiler fills them as vectors and the macro prints them as statics, so
//! one type serves built-in rules and overlays.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Index;

use super::model::{
    Callable, EffectRule, Entry, Hiding, Language, Matcher, OptionTest, Paths, Pattern, Patterns,
    Payload, Profile, Program, Rule, SpanForm, Spelling, Test, Word,
};
use super::pattern::Regexes;

/// A string in a ruleset, as its start and end.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "embed", derive(databake::Bake), databake(path = guard_core::rules::tables))]
pub struct Text(pub u32, pub u32);

impl Text {
    pub fn is_empty(self) -> bool {
        self.0 == self.1
    }
}

/// A string that is only for people. These lie apart, so that a clean call loads none of their pages.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "embed", derive(databake::Bake), databake(path = guard_core::rules::tables))]
pub struct Prose(pub u32, pub u32);

/// Consecutive rows of one table, as their start and end.
#[derive(Clone, Copy, Debug)]
pub struct Run<T>(pub u32, pub u32, PhantomData<fn() -> T>);

impl<T> Run<T> {
    pub const fn new(start: u32, end: u32) -> Self {
        Self(start, end, PhantomData)
    }

    pub fn is_empty(self) -> bool {
        self.0 == self.1
    }
}

impl<T> Default for Run<T> {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

/// A type that has a table in a [`Ruleset`].
pub trait Row: Clone + 'static {
    fn table(ruleset: &Ruleset) -> &[Self];
    fn table_mut(ruleset: &mut Ruleset) -> &mut Vec<Self>;
}

macro_rules! tables {
    ($($table:ident: $row:ty),+ $(,)?) => {
        /// Compiled rules, programs and profiles. Index it with a [`Text`] or a [`Run`].
        #[derive(Debug, Default)]
        pub struct Ruleset {
            pub text: Cow<'static, str>,
            $(pub $table: Cow<'static, [$row]>,)+
            pub prose: Cow<'static, str>,
            /// An open-addressed hash table of positions in `entries`, plus one; zero is a free slot.
            pub slots: Run<u32>,
            /// The same for `rules`.
            pub rule_slots: Run<u32>,
            /// Matchers that name no program: first those for invocations, then the rest.
            pub any_invocation: Run<Matcher>,
            pub any_program: Run<Matcher>,
            pub paths: Paths,
            pub regexes: Regexes,
        }

        $(impl Row for $row {
            fn table(ruleset: &Ruleset) -> &[Self] {
                &ruleset.$table
            }

            fn table_mut(ruleset: &mut Ruleset) -> &mut Vec<Self> {
                ruleset.$table.to_mut()
            }
        })+

        #[cfg(feature = "embed")]
        impl Ruleset {
            /// Every field but `regexes`, by name, as a Rust expression.
            pub fn baked_fields(&self) -> Vec<(&'static str, databake::TokenStream)> {
                use databake::Bake;
                let crates = databake::CrateEnv::default();
                vec![
                    ("text", self.text.bake(&crates)),
                    $((stringify!($table), self.$table.bake(&crates)),)+
                    ("prose", self.prose.bake(&crates)),
                    ("slots", self.slots.bake(&crates)),
                    ("rule_slots", self.rule_slots.bake(&crates)),
                    ("any_invocation", self.any_invocation.bake(&crates)),
                    ("any_program", self.any_program.bake(&crates)),
                    ("paths", self.paths.bake(&crates)),
                ]
            }
        }
    };
}

// They lie in the binary in this order, so those that most commands need come first.
tables! {
    numbers: u32,
    entries: Entry,
    programs: Program,
    texts: Text,
    spellings: Spelling,
    payloads: Payload,
    effects: EffectRule,
    hidings: Hiding,
    option_tests: OptionTest,
    matchers: Matcher,
    rules: Rule,
    verbs: Patterns,
    tests: Test,
    patterns: Pattern,
    profiles: Profile,
    languages: Language,
    words: Word,
    spans: SpanForm,
    callables: Callable,
    examples: Prose,
}

impl Index<Text> for Ruleset {
    type Output = str;

    fn index(&self, text: Text) -> &str {
        &self.text[text.0 as usize..text.1 as usize]
    }
}

impl Index<Prose> for Ruleset {
    type Output = str;

    fn index(&self, prose: Prose) -> &str {
        &self.prose[prose.0 as usize..prose.1 as usize]
    }
}

impl<T: Row> Index<Run<T>> for Ruleset {
    type Output = [T];

    fn index(&self, run: Run<T>) -> &[T] {
        &T::table(self)[run.0 as usize..run.1 as usize]
    }
}

impl Ruleset {
    /// Whether `text` is `word`. The length spares most reads of the text, and the last byte most calls to compare it.
    #[inline]
    pub fn is(&self, text: Text, word: &str) -> bool {
        (text.1 - text.0) as usize == word.len() && {
            let (known, word) = (self.bytes(text), word.as_bytes());
            known.last() == word.last() && known == word
        }
    }

    #[inline]
    pub(crate) fn bytes(&self, text: Text) -> &[u8] {
        &self.text.as_bytes()[text.0 as usize..text.1 as usize]
    }

    pub fn strings<T: Row + Copy>(&self, run: Run<T>) -> impl Iterator<Item = &str> + Clone
    where
        Self: Index<T, Output = str> + Index<Run<T>, Output = [T]>,
    {
        self[run].iter().map(|&text| &self[text])
    }

    /// What is known under a program's name or alias.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.candidates(self.slots, name)
            .map(|position| &self.entries[position as usize])
            .find(|entry| self.is(entry.name, name))
    }

    /// The positions that a hash table holds for `name`, and perhaps for other names.
    fn candidates(&self, slots: Run<u32>, name: &str) -> impl Iterator<Item = u32> {
        let slots = &self[slots];
        probes(name, slots.len()).map_while(|slot| slots[slot].checked_sub(1))
    }

    pub fn rule(&self, id: &str) -> Option<&Rule> {
        Some(&self.rules[self.rule_position(id)? as usize])
    }

    pub fn rule_position(&self, id: &str) -> Option<u32> {
        self.candidates(self.rule_slots, id)
            .find(|&position| self.is(self.rules[position as usize].id, id))
    }

    pub fn profile(&self, name: &str) -> Option<&Profile> {
        self.profiles.iter().find(|profile| self[profile.name].eq_ignore_ascii_case(name))
    }

    pub fn language(&self, name: &str) -> Option<&Language> {
        self.languages.iter().find(|language| self.is(language.name, name))
    }

    /// The language of a file, by the ending of its name.
    pub fn language_of_file(&self, path: &str) -> Option<&Language> {
        let (_, ending) = path.rsplit_once('.')?;
        self.languages.iter().find(|language| {
            self.strings(language.extensions).any(|known| known.eq_ignore_ascii_case(ending))
        })
    }

    /// The programs that have a table or a rule, aliases aside.
    pub fn program_names(&self) -> impl Iterator<Item = &str> {
        self.entries
            .iter()
            .filter(|entry| {
                self[entry.program].iter().all(|program| self[program.name] == self[entry.name])
            })
            .map(|entry| &self[entry.name])
    }

    pub(crate) fn add_text(&mut self, text: &str) -> Text {
        if text.is_empty() {
            return Text::default();
        }
        let start = self.text.len() as u32;
        self.text.to_mut().push_str(text);
        Text(start, self.text.len() as u32)
    }

    pub(crate) fn add_prose(&mut self, prose: &str) -> Prose {
        self.write_prose(|all| all.push_str(prose))
    }

    pub(crate) fn write_prose(&mut self, write: impl FnOnce(&mut String)) -> Prose {
        let start = self.prose.len() as u32;
        write(self.prose.to_mut());
        Prose(start, self.prose.len() as u32)
    }

    pub(crate) fn add_texts<S: AsRef<str>>(
        &mut self,
        texts: impl IntoIterator<Item = S>,
    ) -> Run<Text> {
        let texts: Vec<_> = texts.into_iter().map(|text| self.add_text(text.as_ref())).collect();
        self.add(texts)
    }

    pub(crate) fn add<T: Row>(&mut self, rows: impl IntoIterator<Item = T>) -> Run<T> {
        let start = T::table(self).len();
        T::table_mut(self).extend(rows);
        self.rows_since(start)
    }

    /// The rows that have been added since the table had `start` of them.
    pub(super) fn rows_since<T: Row>(&self, start: usize) -> Run<T> {
        Run::new(start as u32, T::table(self).len() as u32)
    }

    /// Adds a hash table of the positions of `names`.
    pub(crate) fn add_index(&mut self, names: Vec<Text>) -> Run<u32> {
        let mut slots = vec![0; (names.len() * 2).next_power_of_two()];
        for (position, name) in (1..).zip(names) {
            if let Some(free) = probes(&self[name], slots.len()).find(|&slot| slots[slot] == 0) {
                slots[free] = position;
            }
        }
        self.add(slots)
    }
}

/// FNV-1a, since the build and the binary must agree on it.
pub(super) fn hash(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The slots to try for `name`.
fn probes(name: &str, slots: usize) -> impl Iterator<Item = usize> + use<> {
    let first = hash(name.as_bytes()) as usize;
    (0..slots).map(move |step| first.wrapping_add(step) & (slots - 1))
}
