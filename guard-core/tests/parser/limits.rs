//! Deep text is refused without using up the stack, and long text takes room in proportion.

use bumpalo::Bump;
use guard_core::shell::{MAX_DEPTH, ParseError, parse};

/// What opens and closes one level of each kind of nesting.
const NESTINGS: &[(&str, &str)] = &[
    ("( ", " )"),
    ("(", ")"),
    ("{ ", "; }"),
    ("$(", " )"),
    ("a \"$(", ")\""),
    ("a=(\"$(", ")\")"),
    ("a 2>\"$(", ")\""),
    ("<( ", ")"),
    ("${ ", "; }"),
    ("${a:-", "}"),
    ("\"${a/b/", "}\""),
    ("${a[", "]}"),
    ("$((", "))"),
    ("$[", "]"),
    ("if ", "; then a; fi"),
    ("while a; do ", "; done"),
    ("for a in b; do ", "; done"),
    ("case a in b) ", ";; esac"),
    ("a() { ", "; }"),
    ("coproc { ", "; }"),
];

fn nest((open, close): (&str, &str), levels: u32) -> String {
    open.repeat(levels as usize) + "a" + &close.repeat(levels as usize)
}

fn error_on_a_small_stack(text: String) -> Option<ParseError> {
    let thread = std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(move || parse(&text, 0, &Bump::new()).error);
    thread.unwrap().join().unwrap()
}

#[test]
fn nesting_is_read_up_to_the_limit_and_no_further() {
    for &nesting in NESTINGS {
        assert_eq!(error_on_a_small_stack(nest(nesting, MAX_DEPTH)), None, "{nesting:?}");
        for levels in [MAX_DEPTH + 2, 100_000] {
            assert_eq!(
                error_on_a_small_stack(nest(nesting, levels)),
                Some(ParseError::TooDeep),
                "{nesting:?}"
            );
        }
    }
}

#[test]
fn depth_counts_through_heredocs_backticks_and_the_caller() {
    let heredocs = |levels| {
        (0..levels)
            .fold("a".to_owned(), |inner, level| format!("a <<E{level}_\n$({inner}\n)\nE{level}_"))
    };
    assert_eq!(error_on_a_small_stack(heredocs(MAX_DEPTH)), None);
    assert_eq!(error_on_a_small_stack(heredocs(MAX_DEPTH + 1)), Some(ParseError::TooDeep));
    let arena = Bump::new();
    assert_eq!(parse("`a`", MAX_DEPTH - 1, &arena).error, None);
    assert_eq!(parse("`(a)`", MAX_DEPTH - 1, &arena).error, Some(ParseError::TooDeep));
    assert_eq!(parse("a", u32::MAX, &arena).error, Some(ParseError::TooDeep));
}

#[test]
fn nested_wrong_guesses_at_arithmetic_do_not_multiply() {
    assert_eq!(error_on_a_small_stack(nest(("$((a ", ") )"), MAX_DEPTH / 2)), None);
    let long_and_deep =
        nest(("$((a ", ") )"), 20).replace(" a)", &format!(" {})", "a".repeat(100_000)));
    assert_eq!(error_on_a_small_stack(long_and_deep), Some(ParseError::TooDeep));
}

/// A start, a piece to repeat, and an end.
const LONG_SHAPES: &[(&str, &str, &str)] = &[
    ("", "a;", ""),
    ("", "a && ", "a"),
    ("", "a|", "a"),
    ("", "! ", "a"),
    ("", "a ", ""),
    ("", "a=b ", ""),
    ("a", " ", ""),
    ("a", "\\\n", ""),
    ("", "a\\\n", ""),
    ("", "a'b'$c\"d\\$\"", ""),
    ("\"", "\\\\\\\"$ ", "\""),
    ("a", " >b", ""),
    ("a=(", "[b]=c ", ")"),
    ("", "a <<E\n$b\nE\n", ""),
    ("a", " <<E", "\nE\n"),
    ("a", " $(b <<E)", "\nE\n"),
    ("a <<-E\n", "\tb\\\n", "\nE"),
    ("a ", "$((b) )", ""),
    ("a ", "`((b) )`", ""),
    ("if a; then b; ", "elif a; then b; ", "fi"),
    ("case a in ", "b|c) d;; ", "esac"),
    ("[[ ", "! a && ", "a ]]"),
];

#[test]
fn long_text_takes_no_stack_and_room_in_proportion() {
    for (start, piece, end) in LONG_SHAPES {
        let text = format!("{start}{}{end}", piece.repeat(20_000));
        let arena = Bump::new();
        assert_eq!(parse(&text, 0, &arena).error, None, "{piece:?}");
        let room = arena.allocated_bytes() / text.len();
        assert!(room < 500, "{piece:?} takes {room} bytes for each one");
    }
}
