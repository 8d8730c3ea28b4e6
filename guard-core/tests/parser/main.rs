//! The bash parser: the trees it builds, what `bash -n` and `shfmt` say about them, and its limits.

mod forms;
mod judges;
mod limits;
mod render;
mod walk;

use bumpalo::Bump;
use guard_core::shell::ast::Span;
use guard_core::shell::{ParseError, parse, unescape};

use forms::{AGREED, BEYOND_SHFMT, INVALID};
use walk::Contents;

/// Fails with every complaint at once, so that one run shows all the cases that broke.
fn assert_none(complaints: impl Iterator<Item = String>) {
    let complaints: Vec<_> = complaints.collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

fn valid_texts() -> impl Iterator<Item = &'static str> {
    AGREED.iter().chain(BEYOND_SHFMT).map(|(text, _)| *text)
}

#[test]
fn each_form_gives_its_tree() {
    let arena = Bump::new();
    assert_none(AGREED.iter().chain(BEYOND_SHFMT).filter_map(|(text, expected)| {
        let parsed = parse(text, 0, &arena);
        let tree = render::list(parsed.script);
        (tree != *expected || parsed.error.is_some())
            .then(|| format!("{text:?} gave {tree:?}, {:?}", parsed.error))
    }));
}

#[test]
fn invalid_text_is_a_syntax_error() {
    let arena = Bump::new();
    let accepted = INVALID
        .iter()
        .filter(|text| !matches!(parse(text, 0, &arena).error, Some(ParseError::Syntax { .. })));
    assert_none(accepted.map(|text| format!("accepted {text:?}")));
}

#[test]
fn bash_agrees_on_what_is_valid() {
    let verdicts =
        valid_texts().map(|text| (text, true)).chain(INVALID.iter().map(|text| (*text, false)));
    assert_none(
        verdicts
            .filter(|&(text, valid)| judges::bash_accepts(text) != valid)
            .map(|case| format!("{case:?}")),
    );
}

#[test]
fn shfmt_finds_the_same_commands() {
    let arena = Bump::new();
    assert_none(AGREED.iter().filter_map(|(text, _)| {
        let ours = Contents::of(parse(text, 0, &arena).script).programs;
        let theirs = judges::shfmt_programs(text);
        (!judges::same_programs(&ours, theirs.as_deref()))
            .then(|| format!("{text:?}: {ours:?}, but shfmt {theirs:?}"))
    }));
}

#[test]
fn text_whose_reading_would_be_a_guess_is_refused() {
    for text in
        ["a\0b", "a <<$(b  c)\n$(b c)\nd", "a \"$(b <<E)\nc\nE\n\"\nd", "a \"$(b <<E)\nc\nE\n\""]
    {
        assert!(
            matches!(parse(text, 0, &Bump::new()).error, Some(ParseError::Syntax { .. })),
            "{text:?}"
        );
    }
}

#[test]
fn an_error_keeps_the_complete_statements_before_it() {
    let arena = Bump::new();
    let parsed = parse("a\nb; c )", 0, &arena);
    assert_eq!(render::list(parsed.script), "a; b");
    assert_eq!(parsed.error, Some(ParseError::Syntax { problem: "unexpected token", offset: 7 }));
}

#[test]
fn spans_cover_commands_words_and_redirects() {
    let text = "a 'é' 2>b ; { c `d` ; } <<E # f\n$(g)\nE\n`\\`h\\``";
    let contents = Contents::of(parse(text, 0, &Bump::new()).script);
    let covered = |span: &Span| &text[span.start as usize..span.end as usize];
    let mut covered: Vec<_> = contents.spans.iter().map(covered).collect();
    covered.dedup();
    let simple = ["a 'é' 2>b", "a", "'é'", "2>b", "b"];
    let group = ["{ c `d` ; } <<E", "c `d`", "c", "`d`", "d", "<<E", "$(g)\n", "g"];
    assert_eq!(covered, [&simple[..], &group, &["`\\`h\\``", "\\`h\\`"]].concat());
}

#[test]
fn a_form_cut_anywhere_still_has_valid_spans() {
    for text in valid_texts() {
        for (cut, _) in text.char_indices() {
            let (head, tail) = text.split_at(cut);
            for piece in [head, tail, &format!("{head}é{tail}"), &format!("{head}\\\n{tail}")] {
                Contents::of(parse(piece, 0, &Bump::new()).script).assert_spans_fit(piece);
            }
        }
    }
}

#[test]
fn escapes_decode_as_in_ansi_c_quotes() {
    for (text, expected) in [
        (r#"\a\b\e\E\f\n\r\t\v\\\'\"\?"#, "\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\'\"?"),
        (r"\101\1011\7\501", "AA1\x07A"),
        (r"\x41\x411\x9\x{41}", "AA1\tA"),
        (r"\u41\u00e9\U0001F600\xc3\xa9", "Aé😀é"),
        (r"\cA\ca\c?\c\\", "\x01\x01\x7f\x1c"),
        (r"a\0b\x00", "a\0b\0"),
        (r"\xff\ud800", "\u{fffd}\u{fffd}"),
        (r"\q\x\u\8\é\", r"\q\x\u\8\é\"),
    ] {
        assert_eq!(unescape(text, &Bump::new()), expected, "{text}");
    }
}
