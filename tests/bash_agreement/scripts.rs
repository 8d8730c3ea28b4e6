//! Writes random bash scripts that are safe to run.
//!
//! A script is put together from the templates below and nothing else. Its only programs are the stubs,
//! `bash`, and text filters with fixed arguments. No value holds a slash, a dot or a shell operator, `cd` takes only names from [`FOLDER`], and no
//! redirect names a file, so a script can neither name nor change anything outside its scratch folder.
//!
//! The templates keep off what the evaluator takes for granted:
//! - builtins and assignments succeed, and `read` finds a line;
//! - a variable has a value before an `&&` chain sets it;
//! - a subscript is in range, and `local` comes first in a function;
//! - a list of unknown length is never joined into one word;
//! - `set -e` does not end the shell between two values of a variable that a trap uses.

use fastrand::Rng;

/// `U` comes from the environment, where `N` is not set. `A` is always known in full, and `B` may not be.
pub const PRELUDE: &str =
    "x=a y='b c' z= d=a p=a/b/f.c; A=(a 'b c' ''); B=(b); set -- a 'b c'; k=1 m=0";

/// In a template, `‹name›` stands for any template of that kind, and `№` for a new number.
const KINDS: &[(&str, &[&str])] = &[
    ("var", &["x", "y", "z"]),
    ("folder", FOLDER),
    (
        "text",
        &[
            "a", "b", "ab", "aXb", "-n", "a:b", "'a b'", "''", "' a'", "a::b:", "'a, b'", "'*'",
            "'f?c'", "é",
        ],
    ),
    (
        "pattern",
        &["a", "b", "'*'", "a*", "*b", "?", "[ab]", "[!a]", "*:", "\"$‹var›\"", "$‹var›", "\\ "],
    ),
    (
        "name",
        &["‹var›", "‹var›", "‹var›", "‹var›", "1", "2", "3", "U", "N", "A[1]", "A[-1]", "B[0]"],
    ),
    ("parameter", PARAMETER),
    ("piece", &["‹text›", "‹text›", "‹parameter›", "\"‹parameter›\"", "$‹var›", "\"$‹var›\""]),
    (
        "value",
        &["‹text›", "‹text›", "‹piece›", "‹piece›‹piece›", "$(‹print›; :)", "\"a$(‹print›; :)\""],
    ),
    ("word", WORD),
    ("words", &["‹word›", "‹word›", "‹word› ‹word›", "‹word› ‹word› ‹word›"]),
    ("quoted", &["‹text›", "\"$‹var›\"", "\"‹parameter›\""]),
    ("note", NOTE),
    ("print", PRINT),
    ("test", TEST),
    ("assign", ASSIGN),
    ("move", MOVE),
    ("jump", &["break", "continue", "break 2", "continue 2", "return", "return 1", "exit 0"]),
    ("simple", &["‹note›", "‹note›", "‹assign›", "‹assign›", "‹assign›", "‹move›", "‹call›"]),
    (
        "action",
        &["‹simple›", "‹simple›", "‹simple›", "‹jump›", "{ ‹simple›; ‹jump›; }", "{ ‹list›; }"],
    ),
    ("list", &["‹statement›", "‹statement›; ‹statement›", "‹statement›; ‹statement›; ‹note›"]),
    ("statement", &["‹simple›", "‹simple›", "‹chain›", "‹compound›"]),
    ("chain", CHAIN),
    ("compound", COMPOUND),
    ("call", &["f ‹words›", "f", "‹var›=‹value› f ‹quoted›"]),
    (
        "function",
        &["f() { ‹list›; }", "f() { local ‹var›=‹value› ‹var›; ‹list›; }", "f() ( ‹list› )"],
    ),
    ("top", TOP),
];

/// `gone` is missing, and so are `a/a` and `b/b`.
const FOLDER: &[&str] = &["a", "a", "b", "a/b", "gone", "~", "~/a"];

#[rustfmt::skip]
const PARAMETER: &[&str] = &[
    "${‹name›}", "${‹name›}", "${‹name›:-‹default›}", "${‹name›-‹default›}", "${‹name›:+‹default›}",
    "${‹name›+‹default›}", "${‹var›:=b}", "${‹name›#‹pattern›}", "${‹name›##‹pattern›}",
    "${‹name›%‹pattern›}", "${‹name›%%‹pattern›}", "${‹name›/‹pattern›/b}", "${‹name›//‹pattern›}",
    "${‹name›/#‹pattern›/b}", "${‹name›/%‹pattern›/b}", "${‹name›/#/b}", "${‹name›:1}", "${‹name›:0:1}",
    "${‹name›: -1}", "${‹name›^^}", "${‹name›,}", "${#‹name›}", "${p##*/}", "${#A[@]}", "$#", "$((‹sum›))",
];

const DEFAULT: &[&str] = &["b", "", "a b", "\"a b\"", "$‹var›", "\"$‹var›\""];

#[rustfmt::skip]
const WORD: &[&str] = &[
    "‹value›", "‹value›", "‹value›", "$‹var›", "\"$‹var›\"", "\"$@\"", "$@", "\"${@:2}\"", "\"${A[@]}\"",
    "\"a${A[@]}b\"", "\"${A[*]}\"", "\"${A[@]:1:1}\"", "\"${A[@]/a/b}\"", "\"${B[@]}\"", "${B[@]}",
    "{a,b}‹piece›", "a{,b{1..2}}", "{3..1}", "{a}", "$‹var›{a,b}", "*", "f*", "[ab]", "no*",
    "$(emit №)",
];

#[rustfmt::skip]
const NOTE: &[&str] = &[
    "note № ‹words›", "note № ‹words›", "note № ‹words›", "note № \"$x\" \"$y\" \"$z\"", "note № $‹var›",
    "note № \"$@\"", "note № \"$1\" \"$2\"", "note № ~ ~/a k=~/a '~' {~,a}/b ~{,/a} \"$PWD\" ${p%/*} a/* */",
    "command note № ‹word› \"$‹var›\"*", "eval 'note № \"$‹var›\"' ‹text›", "eval \"note № a$‹var›\"",
    "bash -c 'note № \"$x\" $y \"$1\"' _ ‹words›", "‹var›=‹value› bash -c 'note № \"$x\" \"$y\" $z'",
    "bash -c 'if ‹stub›; then ‹var›=b; fi; note № \"$x\" \"$y\"'", "{ c=note; $c № ‹word›; }",
    "{ n=‹var›; note № \"${!n}\"; }", "( set -- ‹quoted› ‹quoted›; w=$*; note № \"$*\" \"$w\" )",
    "{ bash <<E\nnote № \"$‹var›\" \"\\$‹var›\"\nE\n}", "{ bash <<'E'\nnote № $‹var›\nE\n}",
];

#[rustfmt::skip]
const PRINT: &[&str] = &[
    "echo ‹quoted›", "echo a ‹quoted›", "echo -n a", "echo -e 'a\\tb\\0142\\n'", "echo -e 'a\\cb'", "emit №",
    "printf %s ‹quoted›", "printf '%s\\n' ‹quoted› ‹quoted›", "printf '%s-%s,' a ‹quoted› b", "printf '%3d' 1",
    "printf '%b' 'a\\0142'", "echo a; ‹print›", "‹test› && ‹print›", "‹test› && echo a || echo b",
    "‹test› && echo a && ‹test› && echo b", "‹test› && echo a && ‹test› || echo b",
    "if ‹test›; then ‹print›; else ‹print›; fi", "‹test› || exit 0; ‹print›",
    "g() { if ‹test›; then echo a; return; fi; ‹print›; }; g", "‹assign›; ‹print›",
    "for i in a b; do ‹test› && continue; echo $i; done", "echo a >&2", "printf %02d $k",
    "echo a‹quoted› | ‹filter›", "printf '%s\\n' ‹quoted› ‹quoted› | ‹filter› | ‹filter›", "pwd >&2 || echo b",
];

#[rustfmt::skip]
const TEST: &[&str] = &[
    "‹stub›", "‹stub›", "‹stub›", "‹stub›", "! ‹stub›", "true", "false", "[ \"$‹var›\" = ‹text› ]",
    "[ -n \"‹parameter›\" ]", "[ -z $‹var› ]", "[[ $‹var› == ‹pattern› ]]", "[[ -z $‹name› ]]",
    "test $# -gt 1", "[ -d ‹folder› ]", "(( ‹sum› ))", "let '‹count›'", "[[ ‹comparison› ]]",
    "[ \"$‹var›\" = a -o ! \"$‹var›\" != ‹text› -a -n ‹quoted› ]",
];

#[rustfmt::skip]
const ASSIGN: &[&str] = &[
    "‹var›=‹value›", "‹var›=‹value›", "‹var›=‹value›", "‹var›=‹text›", "‹var›=‹text›", "‹var›+=‹value›",
    "‹var›=$‹var› ‹var›=$‹var›", "unset ‹var›", "export ‹var›", "export ‹var›=‹value›", "B=(a ‹words›)",
    "B+=(‹words›)", "B[0]=‹value›", "set -- ‹words›", "shift", "shift 2", "IFS=:", "IFS=' ,'", "IFS=", "unset IFS",
    "printf -v ‹var› %s ‹quoted›", "read -r ‹var› <<< ‹quoted›", "read x y <<< ‹quoted›",
    "IFS=: read -r y z <<< ‹quoted›", "read -ra B <<< a‹quoted›", "mapfile -t B <<< ‹quoted›",
    "{ read -r -d '' ‹var› <<E\na\n$‹var›\nE\n}", "eval '‹var›=$‹var›'", "{ (( ‹count› )); :; }",
    "k=$((‹sum›))", "‹var›+=a eval 'note № $x $y $z'",
];

#[rustfmt::skip]
const MOVE: &[&str] = &[
    "cd ‹folder›", "cd ‹folder›", "cd ‹folder›", "cd \"$d\"", "d=‹folder›", "cd", "cd -", "{ pushd ‹folder›; ‹note›; popd; :; }",
    "{ pushd ‹folder›; pushd ‹folder›; popd; ‹note›; popd; :; }", "{ cd a && cd ..; }",
];

#[rustfmt::skip]
const CHAIN: &[&str] = &[
    "‹test› && ‹action›", "‹test› || ‹action›", "‹test› && ‹action› || ‹action›",
    "‹test› && ‹simple› && ‹test› && ‹action›", "‹test› || ‹simple› && ‹action›",
    "‹test› && ‹simple› && ‹test› || ‹action›", "cd ‹folder› && ‹action›", "cd ‹folder› || ‹action›",
];

#[rustfmt::skip]
const COMPOUND: &[&str] = &[
    "if ‹test›; then ‹list›; fi", "if ‹test›; then ‹action›; else ‹list›; fi",
    "if ‹chain›; then ‹action›; elif ‹chain›; then ‹action›; else ‹action›; fi",
    "if ! cd ‹folder›; then ‹action›; fi", "for ‹var› in ‹words›; do ‹list›; done",
    "for ‹var› in a b; do ‹list›; done", "for i; do note № \"$i\"; done", "while again №; do ‹list›; done",
    "until ‹assign›; ! again №; do ‹list›; done", "while true; do again № || break; ‹list›; done",
    "for ((i№ = 0; i№ < 2; i№++)); do ‹simple›; done", "while [ $# -gt 0 ]; do note № \"$1\"; shift; done",
    "case ‹quoted› in ‹pattern›) ‹action›;; ‹pattern›|b) ‹action›;; esac",
    "case $‹var› in ‹pattern›) ‹action›;& b) ‹action›;;& *) ‹action›;; esac", "( ‹list› )", "{ ‹list›; }",
    "‹simple› | ‹note›", "{ ‹simple› & wait; }", ": \"$( ‹list› )\"",
    "for ‹var› in f* [ab]; do ‹list›; done", "for ‹var› in *; do ‹test› && ‹jump›; ‹note›; done",
    "( OPTIND=1; set -- ‹flag› ‹flag› ‹flag›; while getopts ab:c o; do note № \"$o\" \"$OPTARG\"; done; shift $((OPTIND - 1)); ‹note› )",
    "{ ‹print›; echo; } | while read -r ‹var›; do ‹note›; ‹simple›; done",
];

#[rustfmt::skip]
const TOP: &[&str] = &[
    "‹statement›", "‹statement›", "‹statement›", "‹chain›", "‹compound›", "‹assign›", "‹note›", "‹function›; ‹call›",
    "‹function›; ‹call›", "‹option›",
];

#[rustfmt::skip]
const OPTION: &[&str] = &[
    "A=(‹text› ‹text› b)", "A+=(‹text›)", "A[1]=‹text›", "set -e", "set -a", "trap 'note № \"$‹var›\"' EXIT",
];

#[rustfmt::skip]
const SMALL_KINDS: &[(&str, &[&str])] = &[
    ("default", DEFAULT),
    ("option", OPTION),
    ("stub", &["note №", "fail №", "again №"]),
    ("flag", &["-a", "-ac", "-b", "-bx", "-cb", "-cab", "--", "-", "a", "-q", "\"$‹var›\""]),
    ("count", &["k++", "--m", "k += ‹sum›", "m = ‹sum›", "k *= 2", "k = m = 2", "m <<= 1", "k++ + m"]),
    ("sum", &[
        "k", "m", "$k", "0", "2", "010", "$#", "!‹sum›", "-(‹sum›)", "(‹sum›)", "‹sum› + ‹sum›", "‹sum› - 1", "‹sum› * ‹sum›",
        "‹sum› % 2", "‹sum› / 2", "‹sum› <= ‹sum›", "‹sum› == ‹sum›", "‹sum› && ‹sum›", "‹sum› || ‹sum›", "‹sum› & 1",
        "‹sum› | 2", "‹sum› ** 2", "‹sum› << 1",
    ]),
    ("comparison", &[
        "-n $‹var›", "$‹var› == ‹pattern›", "$k -lt 2", "$‹var› =~ ^a(b|X)?", "$‹var› =~ 'a.'|c$", "$‹var› =~ [ab]+.",
        "! ‹comparison›", "( ‹comparison› )", "‹comparison› && ‹comparison›", "‹comparison› || ‹comparison›",
    ]),
    ("filter", &[
        "tr a-c A-C", "tr -d 'a '", "tr ab: X", "tr '[:upper:]' '[:lower:]'", "tr '\\n' ,", "cut -d: -f2", "cut -d' ' -f2-",
        "sed s/a/X/", "sed 's/a./b/g;s/^b//'", "sed -e 's/$/a/' -e 's/ /:/g'", "sed 's/.*://'", "sed 's/b.*$//'", "sed -E 's/a|b/c/'",
    ]),
];

/// Past this depth a kind gives its first template, which ends the nesting.
const DEEPEST: usize = 9;

struct Writer {
    random: Rng,
    numbers: usize,
}

impl Writer {
    fn write(&mut self, kind: &str, depth: usize, in_function: bool) -> String {
        let kind = if kind == "call" && in_function { "note" } else { kind };
        let (_, templates) = KINDS.iter().chain(SMALL_KINDS).find(|one| one.0 == kind).unwrap();
        let is_leaf = templates.iter().all(|template| !template.contains('‹'));
        let count = if depth < DEEPEST || is_leaf { templates.len() } else { 1 };
        let mut stretches = templates[self.random.usize(..count)].split(['‹', '›']);
        let mut text = String::new();
        while let Some(plain) = stretches.next() {
            self.numbers += 1;
            text += &plain.replace('№', &self.numbers.to_string());
            if let Some(inner) = stretches.next() {
                text += &self.write(inner, depth + 1, in_function || kind == "function");
            }
        }
        text
    }
}

/// The top-level statements of one script.
pub fn statements(seed: u64) -> Vec<String> {
    let mut writer = Writer { random: Rng::with_seed(seed), numbers: 0 };
    let mut statements: Vec<_> = (0..5).map(|_| writer.write("top", 0, false)).collect();
    if statements.iter().any(|statement| statement.starts_with("trap ")) {
        statements.retain(|statement| statement != "set -e");
    }
    statements.extend(["note 0 \"$x\" $y".into(), "note 0 \"$z\" \"$1\" \"${B[@]}\"".into()]);
    statements
}
