//! What the build script and the macro need beyond the compiler: rule files from disk, and DFAs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use databake::{Bake, BakeSize, CrateEnv, TokenStream, quote};
use regex_automata::dfa::{StartKind, dense, sparse};
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;

use super::keywords::{Keyword, Set};
use super::tables::Run;
use super::{Compiled, Diagnostic, Source, Target, compile};

/// The most that one DFA may take. A large one is slow to validate on first use.
pub const DFA_SIZE_LIMIT: usize = 256 * 1024;

/// A rule file on disk.
pub struct File {
    pub path: PathBuf,
    /// The path as diagnostics show it.
    name: String,
    text: String,
}

/// Reads `path`, or every TOML and JSON file below it in the order of their names. Relative paths start at `root`.
pub fn read_files(root: &Path, path: &Path) -> io::Result<Vec<File>> {
    let full = root.join(path);
    let named =
        |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
    if !full.is_dir() {
        let text = fs::read_to_string(&full).map_err(named)?;
        return Ok(vec![File {
            path: full,
            name: path.display().to_string().replace('\\', "/"),
            text,
        }]);
    }
    let mut names = fs::read_dir(&full)
        .map_err(named)?
        .map(|entry| Ok(entry?.file_name()))
        .collect::<io::Result<Vec<_>>>()?;
    names.sort();
    let mut files = Vec::new();
    for name in names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b".")) {
        let below = path.join(name);
        if root.join(&below).is_dir()
            || below.extension().is_some_and(|ending| ending == "toml" || ending == "json")
        {
            files.extend(read_files(root, &below)?);
        }
    }
    Ok(files)
}

/// Compiles `files` and hands the result to `then`, unless they have mistakes.
pub fn with_compiled<T>(
    files: &[File],
    then: impl FnOnce(Compiled<'_>) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Vec<Diagnostic>> {
    let units = all_or_mistakes(
        files.iter().map(|file| Source { path: &file.name, text: &file.text }.parse()),
    )?;
    let compiled = compile(&units, Target::Standalone);
    if compiled.diagnostics.is_empty() { then(compiled) } else { Err(compiled.diagnostics) }
}

fn all_or_mistakes<T>(
    results: impl Iterator<Item = Result<T, Diagnostic>>,
) -> Result<Vec<T>, Vec<Diagnostic>> {
    let mut mistakes = Vec::new();
    let all = results
        .filter_map(|result| result.map_err(|mistake| mistakes.push(mistake)).ok())
        .collect();
    if mistakes.is_empty() { Ok(all) } else { Err(mistakes) }
}

/// One DFA for each regex of a ruleset.
pub struct Dfas(Vec<sparse::DFA<Vec<u8>>>);

impl Dfas {
    pub fn build(compiled: &Compiled<'_>) -> Result<Self, Vec<Diagnostic>> {
        let limits = dense::Config::new()
            .start_kind(StartKind::Unanchored)
            .minimize(true)
            .dfa_size_limit(Some(DFA_SIZE_LIMIT))
            .determinize_size_limit(Some(16 * DFA_SIZE_LIMIT));
        let mut builder = dense::Builder::new();
        builder.configure(limits).syntax(syntax::Config::new().unicode(false).utf8(false));
        builder.thompson(thompson::Config::new().utf8(false));
        let built = compiled.regexes().iter().enumerate().map(|(position, regex)| {
            let blame = |error| compiled.regex_diagnostic(position, &cause(&error));
            builder.build(&regex.source).map_err(blame)?.to_sparse().map_err(blame)
        });
        all_or_mistakes(built).map(Self)
    }

    /// The form that [`Regexes::Embedded`](super::pattern::Regexes::Embedded) reads.
    pub fn to_bytes(&self, big_endian: bool) -> Vec<u8> {
        let mut bytes = vec![0; self.0.len() * 4];
        for (position, dfa) in self.0.iter().enumerate() {
            let offset = bytes.len() as u32;
            let (offset, serialized) = if big_endian {
                (offset.to_be_bytes(), dfa.to_bytes_big_endian())
            } else {
                (offset.to_le_bytes(), dfa.to_bytes_little_endian())
            };
            bytes[position * 4..][..4].copy_from_slice(&offset);
            bytes.extend(serialized);
        }
        bytes
    }
}

fn cause(error: &dense::BuildError) -> String {
    if error.is_size_limit_exceeded() {
        return format!("its DFA is over the size limit of {DFA_SIZE_LIMIT} bytes");
    }
    let chain =
        std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    let innermost = chain.last().map(ToString::to_string).unwrap_or_default();
    innermost.lines().last().unwrap_or_default().trim_start_matches("error: ").into()
}

impl<T> Bake for Run<T> {
    fn bake(&self, _: &CrateEnv) -> TokenStream {
        let (start, end) = (self.0, self.1);
        quote!(guard_core::rules::tables::Run::new(#start, #end))
    }
}

impl<K: Keyword> Bake for Set<K> {
    fn bake(&self, _: &CrateEnv) -> TokenStream {
        let bits = self.0;
        quote!(guard_core::rules::keywords::Set::from_bits(#bits))
    }
}

// The derived `Bake` asks this of every field.
impl<T> BakeSize for Run<T> {
    fn borrows_size(&self) -> usize {
        0
    }
}

impl<K: Keyword> BakeSize for Set<K> {
    fn borrows_size(&self) -> usize {
        0
    }
}
