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

    /// What `guard.json` does with a dangerous command.
    Mode { Confirm = "confirm", Deny = "deny" }

    /// How an entry of `guard.json` is compared with a command.
    Fit { Exact = "exact", Prefix = "prefix", Wildcard = "wildcard", Regex = "regex" }

    /// What becomes of an ask when there is nobody to ask.
    Headless { Allow = "allow", Deny = "deny" }

    /// Whether the guard works inside a subagent's process.
    Subagents { Skip = "skip", Guard = "guard" }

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
        Secret = "secret",
        Text = "text",
    }

    /// A habit of a language's grammar.
    Habit {
        /// It is cut into statements for rules to match, and is not evaluated.
        Statements = "statements",
        /// Only white space separates words.
        PlainWords = "plain-words",
        AnyCase = "any-case",
        /// A line end ends a statement.
        Lines = "lines",
        /// A colon opens a block, and indentation closes it.
        Indentation = "indentation",
        /// Words such as `do` and `end` enclose blocks.
        WordBlocks = "word-blocks",
        /// A call needs no parentheses, and may be given a block.
        BareCalls = "bare-calls",
        /// `name(…) {…}` defines a method.
        Methods = "methods",
        /// Values that stand side by side are joined.
        Juxtaposition = "juxtaposition",
        /// `$'` is a variable, and `$name{key}` is a subscript.
        PunctuationVariables = "punctuation-variables",
    }

    /// What a word or a symbol does in code.
    Role {
        Filler = "filler",
        Declare = "declare",
        Branch = "branch",
        Loop = "loop",
        In = "in",
        As = "as",
        From = "from",
        Import = "import",
        Function = "function",
        Lambda = "lambda",
        Arrow = "arrow",
        Class = "class",
        Return = "return",
        Nothing = "nothing",
        /// Next to a call that opens a file, it shows that nothing is written.
        Close = "close",
        /// A statement whose output can be redirected.
        Print = "print",
        /// After `|`, it reads a command's output.
        Input = "input",
        Member = "member",
        Concat = "concat",
        Assign = "assign",
        Key = "key",
        Or = "or",
        And = "and",
        Operator = "operator",
        Not = "not",
        Spread = "spread",
        /// Starts the header of a block that has no braces.
        Header = "header",
        Do = "do",
        End = "end",
        Choose = "choose",
        Otherwise = "otherwise",
        Push = "push",
    }

    /// What a word does in a statement language.
    Clause {
        /// Starts a statement.
        Verb = "verb",
        /// A parenthesized group that starts with it is left out of the statement around it.
        Nested = "nested",
        /// Named sub-statements and a main statement follow.
        With = "with",
        /// Control flow, which leads up to a statement.
        Control = "control",
        /// Ends the query of a loop.
        Body = "body",
        /// The statements that it mentions do not run.
        Mentions = "mentions",
        /// The statement that it mentions runs after all.
        Runs = "runs",
        /// Its first string holds statements.
        Evaluates = "evaluates",
        /// Two words that start a statement even with no terminator before them.
        Starts = "starts",
        /// First on a line, it ends a statement.
        Batch = "batch",
    }

    /// What a stretch of source between an opener and a closer is.
    Span {
        Text = "text",
        Comment = "comment",
        /// A command line that runs where it stands.
        Command = "command",
        /// A list of words.
        Words = "words",
        Glob = "glob",
        Regex = "regex",
        /// A regex and its replacement.
        Substitution = "substitution",
        /// The lines that follow, up to a tag.
        Heredoc = "heredoc",
        /// Text between two equal tags, such as `$body$`.
        Tagged = "tagged",
        /// A quoted identifier.
        Name = "name",
        /// Code that only looks like a comment.
        Code = "code",
        /// The opener alone, as one word.
        Phrase = "phrase",
        /// The opener alone, as the end of a statement.
        Terminator = "terminator",
        /// Sets another terminator.
        Delimiter = "delimiter",
        /// A command to the client, which ends a statement.
        Client = "client",
        /// The name of a file of statements to run.
        Include = "include",
    }

    /// What a backslash does in a string.
    Escapes {
        None = "none",
        /// It keeps the next character from closing the string, and both stay.
        Raw = "raw",
        /// It escapes only itself and the closer.
        Quotes = "quotes",
        All = "all",
    }

    /// Where an opener counts.
    Position { Anywhere = "anywhere", Operand = "operand", Line = "line", Statement = "statement" }

    /// What a call does, or the value that it gives. `docs/rules.md` describes each.
    Operation {
        Open = "open",
        OpenMarked = "open-marked",
        Shell = "shell",
        Spawn = "spawn",
        Copy = "copy",
        Move = "move",
        ChangeDirectory = "change-directory",
        Evaluate = "evaluate",
        Query = "query",
        Import = "import",
        Alias = "alias",
        Member = "member",
        Constant = "constant",
        Same = "same",
        Trim = "trim",
        Quote = "quote",
        Format = "format",
        Replace = "replace",
        Split = "split",
        Glue = "glue",
        Join = "join",
        Resolve = "resolve",
        Absolute = "absolute",
        ExpandHome = "expand-home",
        Parent = "parent",
        Parents = "parents",
        FileName = "file-name",
        Extension = "extension",
        Sibling = "sibling",
        Home = "home",
        Cwd = "cwd",
        Temporary = "temporary",
        Scratch = "scratch",
        Script = "script",
        ScriptFolder = "script-folder",
        Arguments = "arguments",
        Environment = "environment",
        Variable = "variable",
        Stdin = "stdin",
        Network = "network",
        Decoded = "decoded",
        Name = "name",
        Glob = "glob",
        Entries = "entries",
        Walk = "walk",
        List = "list",
        Pairs = "pairs",
        Slice = "slice",
        Reorder = "reorder",
        Shift = "shift",
        Push = "push",
        Map = "map",
        Filter = "filter",
        StartsWith = "starts-with",
        EndsWith = "ends-with",
    }

    /// What a program leaves out of the text that it reads.
    Hidden {
        All = "all",
        /// What follows the `=` of each line.
        Values = "values",
    }

    /// A Rust reader for a program whose table cannot say it all.
    Grammar {
        Cat = "cat",
        Translate = "translate",
        Cut = "cut",
        Sed = "sed",
        Copy = "copy",
        Move = "move",
        Link = "link",
        Sync = "sync",
        RemoteCopy = "remote-copy",
        Tee = "tee",
        Env = "env",
        Find = "find",
        Fd = "fd",
        Grep = "grep",
        Ripgrep = "ripgrep",
        List = "list",
        Xargs = "xargs",
        Parallel = "parallel",
        Git = "git",
        PackageScript = "package-script",
        FilteredScript = "filtered-script",
        PackageCommand = "package-command",
        WorkspaceCommand = "workspace-command",
        WorkspaceScripts = "workspace-scripts",
        YarnWorkspaces = "yarn-workspaces",
        Turbo = "turbo",
        Nx = "nx",
        RunAll = "run-all",
        Concurrently = "concurrently",
        Node = "node",
        Make = "make",
        Just = "just",
        Tar = "tar",
        ApplyDiff = "apply-diff",
        LineEditor = "line-editor",
        EmbeddedDatabase = "embedded-database",
        PackageField = "package-field",
        Mktemp = "mktemp",
        Dirname = "dirname",
        Basename = "basename",
        Realpath = "realpath",
        Readlink = "readlink",
        Patch = "patch",
        Command = "command",
        Which = "which",
    }
}
