use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{RULES, acts};

#[test]
fn code_past_a_limit_is_too_complex() {
    let deep = |open: &str| format!("eval({}", open.repeat(20_000));
    for (language, code) in [
        ("python", deep("(")),
        ("python", deep("lambda: f(")),
        ("python", deep("f'{")),
        ("javascript", deep("`${")),
        ("javascript", deep("a = ")),
        ("javascript", format!("eval;{}", "if (a) ".repeat(20_000))),
        ("ruby", deep("system ")),
        ("python", "s = 'exec(s)'; exec(s)".into()),
        ("sql", "with a as (".repeat(100)),
    ] {
        assert!(acts(language, &code).ends_with("too complex"), "{language}: {code:.40}");
    }
}

#[test]
fn text_that_keeps_doubling_becomes_unknown() {
    let code = format!("s = 'ab'\n{}os.remove(s)", "s = s + s\n".repeat(16));
    assert_eq!(acts("python", &code), "delete …");
}

#[test]
fn a_call_after_long_code_is_found() {
    let code = format!("{}os.remove('a')", "if x: s = s.replace('a', f'{b}')\n".repeat(20_000));
    assert_eq!(acts("python", &code), "delete a");
    let code = format!(
        "s = ''\n{}os.remove('a')",
        "s += 'one more line of a long report'\n".repeat(5_000)
    );
    assert_eq!(acts("python", &code), "delete a");
    let code = format!("{}else fs.rmSync('a')", "else if (x) { y() }\n".repeat(5_000));
    assert_eq!(acts("javascript", &code), "delete a");
}

#[test]
fn a_long_chain_of_calls_is_followed_to_its_end() {
    let chain: String = (0..200).map(|n| format!("def f{n}(p): f{}(p)\n", n + 1)).collect();
    assert_eq!(acts("python", &format!("{chain}def f200(p): os.remove(p)\nf0('a')")), "delete …");
}

const PIECES: &str = "( ) [ ] { } ' \" ` \\ / # $ @ % , ; : . = => -> | < << ${ #{ f' é … \n \n\t \
    a os system eval open unlink print for in if else do end def function import from as lambda s q 1";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn short_code_of_any_shape_is_read_to_its_end(
        pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').chain([" "; 12]).collect::<Vec<_>>()), 0..24),
    ) {
        for language in RULES.languages.iter() {
            let found = acts(&RULES[language.name], &pieces.concat());
            prop_assert!(!found.contains("too complex"), "{}", &RULES[language.name]);
        }
    }
}
