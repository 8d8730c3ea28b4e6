//! The flat tables that hold a lowered ruleset, and the handles that point into them.
//!
//! The compiler fills them as vectors and the macro prints them as statics, so
//! one type serves built-in rules and overlays.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Index;

use super::model::{
    Callable, EffectRule, Entry, Language, Matcher, OptionTest, Paths, Pattern, Patterns, Payload,
    Profile, Program, Rule, SpanForm, Spelling, Test, Word,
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
            /// An open-addressed hash table of positions in `entries`, plus one; zero is a free slot.
            pub slots: Run<u32>,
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
                    ("slots", self.slots.bake(&crates)),
                    ("any_invocation", self.any_invocation.bake(&crates)),
                    ("any_program", self.any_program.bake(&crates)),
                    ("paths", self.paths.bake(&crates)),
                ]
            }
        }
    };
}

tables! {
    rules: Rule,
    profiles: Profile,
    languages: Language,
    words: Word,
    spans: SpanForm,
    callables: Callable,
    entries: Entry,
    programs: Program,
    spellings: Spelling,
    payloads: Payload,
    effects: EffectRule,
    matchers: Matcher,
    tests: Test,
    option_tests: OptionTest,
    verbs: Patterns,
    patterns: Pattern,
    texts: Text,
    numbers: u32,
}

impl Index<Text> for Ruleset {
    type Output = str;

    fn index(&self, text: Text) -> &str {
        &self.text[text.0 as usize..text.1 as usize]
    }
}

impl<T: Row> Index<Run<T>> for Ruleset {
    type Output = [T];

    fn index(&self, run: Run<T>) -> &[T] {
        &T::table(self)[run.0 as usize..run.1 as usize]
    }
}

impl Ruleset {
    /// Whether `text` is `word`. It looks at the length first, which spares most reads of the text itself.
    #[inline]
    pub fn is(&self, text: Text, word: &str) -> bool {
        (text.1 - text.0) as usize == word.len() && self.bytes(text) == word.as_bytes()
    }

    #[inline]
    pub(crate) fn bytes(&self, text: Text) -> &[u8] {
        &self.text.as_bytes()[text.0 as usize..text.1 as usize]
    }

    pub fn strings(&self, run: Run<Text>) -> impl Iterator<Item = &str> + Clone {
        self[run].iter().map(|&text| &self[text])
    }

    /// What is known under a program's name or alias.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        let slots = &self[self.slots];
        probes(name, slots.len())
            .map_while(|slot| slots[slot].checked_sub(1))
            .map(|position| &self.entries[position as usize])
            .find(|entry| self.is(entry.name, name))
    }

    pub fn rule(&self, id: &str) -> Option<&Rule> {
        Some(&self.rules[self.rule_position(id)? as usize])
    }

    pub fn rule_position(&self, id: &str) -> Option<u32> {
        (0..)
            .zip(self.rules.iter())
            .find(|(_, rule)| self.is(rule.id, id))
            .map(|(position, _)| position)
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

    pub(crate) fn add_texts<S: AsRef<str>>(
        &mut self,
        texts: impl IntoIterator<Item = S>,
    ) -> Run<Text> {
        let texts = texts.into_iter().map(|text| self.add_text(text.as_ref())).collect();
        self.add(texts)
    }

    pub(crate) fn add<T: Row>(&mut self, rows: Vec<T>) -> Run<T> {
        let table = T::table_mut(self);
        let start = table.len() as u32;
        table.extend(rows);
        Run::new(start, table.len() as u32)
    }

    /// Fills the hash table, once every entry is in place.
    pub(crate) fn index_entries(&mut self) {
        let mut slots = vec![0; (self.entries.len() * 2).next_power_of_two()];
        for (position, entry) in (1..).zip(self.entries.iter()) {
            if let Some(free) =
                probes(&self[entry.name], slots.len()).find(|&slot| slots[slot] == 0)
            {
                slots[free] = position;
            }
        }
        self.slots = self.add(slots);
    }
}

/// The slots to try for `name`. The hash is FNV-1a, since the build and the binary must agree on it.
fn probes(name: &str, slots: usize) -> impl Iterator<Item = usize> + use<> {
    let hash = name
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (0..slots).map(move |step| (hash as usize).wrapping_add(step) & (slots - 1))
}
