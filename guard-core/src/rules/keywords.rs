//! The fixed words of the rule format, shared by rules as written and as lowered.

use std::marker::PhantomData;

/// One of a fixed list of words.
pub trait Keyword: Copy + 'static {
    const ALL: &'static [Self];
    const WORDS: &'static [&'static str];

    fn position(self) -> usize;

    fn as_str(self) -> &'static str {
        Self::WORDS[self.position()]
    }

    /// Reads the word in any letter case.
    fn from_word(word: &str) -> Option<Self> {
        Self::WORDS
            .iter()
            .position(|known| known.eq_ignore_ascii_case(word))
            .map(|at| Self::ALL[at])
    }
}

/// A set of keywords, as one bit each.
#[derive(Clone, Copy, Debug)]
pub struct Set<K>(pub u32, PhantomData<K>);

impl<K: Keyword> Set<K> {
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits, PhantomData)
    }

    pub fn of(members: &[K]) -> Self {
        Self::from_bits(members.iter().fold(0, |bits, member| bits | 1 << member.position()))
    }

    pub fn contains(self, member: K) -> bool {
        self.0 & 1 << member.position() != 0
    }
}

macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal),+ $(,)? })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "embed", derive(databake::Bake), databake(path = guard_core::rules::keywords))]
        pub enum $name { $($(#[$note])* $variant),+ }

        impl Keyword for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];
            const WORDS: &'static [&'static str] = &[$($word),+];

            fn position(self) -> usize {
                self as usize
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let word = String::deserialize(deserializer)?;
                Self::from_word(&word).ok_or_else(|| serde::de::Error::unknown_variant(&word, Self::WORDS))
            }
        }

        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "enum": Self::WORDS })
            }
        }
    )+};
}

keywords! {
    /// What to do with a command. The greatest of several decisions wins.
    Decision { Allow = "allow", Ask = "ask", Deny = "deny" }

    Severity { Low = "low", Medium = "medium", High = "high", Critical = "critical" }

    /// What a session counts a command as.
    Mark { Validation = "validation", RiskyGit = "risky-git", StateChange = "state-change" }

    /// What a command does to a path.
    EffectKind {
        Read = "read",
        Send = "send",
        Search = "search",
        Create = "create",
        Append = "append",
        Write = "write",
        Empty = "empty",
        Replace = "replace",
        Delete = "delete",
        Move = "move",
        Permissions = "permissions",
        Discard = "discard",
        Drop = "drop",
    }

    /// Where a path lies. The last two come on top of one of the others.
    Place {
        Project = "project",
        Scratch = "scratch",
        Outside = "outside",
        Remote = "remote",
        Unknown = "unknown",
        Guard = "guard",
        Protected = "protected",
    }

    /// What an effect would lose, the gravest last.
    LossKind {
        Unknown = "unknown",
        Remote = "remote",
        Outside = "outside",
        Work = "work",
        History = "history",
        Home = "home",
        System = "system",
    }

    /// Something that the analysis reports about a command, other than what it runs.
    Signal {
        Syntax = "syntax",
        Limit = "limit",
        UnknownProgram = "unknown-program",
        UnknownCode = "unknown-code",
        ForeignShell = "foreign-shell",
        NetworkPipe = "network-pipe",
        NetworkEval = "network-eval",
        DecodedCode = "decoded-code",
        ForkBomb = "fork-bomb",
    }

    /// How a program spells its options.
    Style { Gnu = "gnu", SingleDash = "single-dash" }

    /// What a program prints.
    Output {
        Network = "network",
        Decoded = "decoded",
        Setup = "setup",
        Lines = "lines",
        Input = "input",
        Name = "name",
    }

    /// A Rust reader for a program whose table cannot say it all.
    Grammar {
        Cat = "cat",
        Copy = "copy",
        Move = "move",
        Link = "link",
        Sync = "sync",
        Tee = "tee",
        Env = "env",
        Find = "find",
        Fd = "fd",
        Grep = "grep",
        List = "list",
        Xargs = "xargs",
        Parallel = "parallel",
        Git = "git",
        PackageScript = "package-script",
        Mktemp = "mktemp",
        Dirname = "dirname",
        Basename = "basename",
        Realpath = "realpath",
        Which = "which",
    }
}
