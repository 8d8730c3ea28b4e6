//! A layer's regexes mean what they mean in JavaScript.

use std::io::Write;
use std::process::{Command, Stdio};

use guard_core::rules::JsRegex;
use guard_core::rules::pattern::Undecided;

/// A pattern, a text that it matches and one that it does not.
const CASES: &[(&str, &str, &str)] = &[
    (r"\brm\s+-rf\b", "sudo rm  -rf x", "RM -rf x"),
    (r"/\brm\s+-rf\b/i", "RM -RF x", "farm -rf"),
    (r"/deploy/gy", "x deploy", "deplo"),
    (r"^--?f(orce)?(-with-lease)?$", "--force-with-lease", "--forced"),
    (r"/dev/sd", "of=/dev/sda", "devices"),
    (r"^\w+$", "a_1", "é"),
    (r"^\d$", "1", "٣"),
    (r"\bx", "éx", "ax"),
    (r"^.$", "é", "ab"),
    (r"^a.b$", "a-b", "a\rb"),
    (r"/^a.*b$/s", "a\nb", "a\nc"),
    (r"/^b$/m", "a\nb", "ab"),
    (r"^[^/]{2}$", "日本", "日"),
    (r"^[а-я]+$", "привет", "hello"),
    (r"^[^é]$", "è", "é"),
    (r"/^ÉTÉ$/i", "été", "ete"),
    (r"^é+$", "éé", "e"),
    (r"^\u00e9\xe9\ud83d\ude00$", "éé😀", "ee"),
    (r"^[\w-.]+$", "a-b.c", "a,b"),
    (r"^[[a&&b~~]+$", "[a&~", "c"),
    (r"^[+--]$", ",", "a"),
    (r"a[]|b[^]", "b\n", "a"),
    (r"^\cJ\0\101[\b]$", "\n\0A\u{8}", "cJ"),
    (r"^\A\z\h\<\p{L}$", "Azh<p{L}", "a"),
    (r"^a{,2}{x}$", "a{,2}{x}", "aa"),
    (r"push(?!.*--dry-run)", "push x", "push --dry-run"),
    (r"(?<!\S)-f(?=\s|$)", "x -f", "x--f"),
    (r"(?<=git\s+)push", "git  push", "hg push"),
    (r"^(\w+) \1$", "a a", "a b"),
    (r#"^(")?x\1$"#, "x", "\"x"),
    (r"^(?<q>')?x\k<q>$", "'x'", "'x"),
];

#[test]
fn patterns_match_as_in_javascript() {
    for (pattern, matched, unmatched) in CASES {
        assert_eq!(JsRegex::built(pattern).err(), None, "{pattern}");
        let regex = JsRegex::new(pattern).unwrap();
        assert_eq!(
            (regex.is_match(matched), regex.is_match(unmatched)),
            (Ok(true), Ok(false)),
            "{pattern}"
        );
    }
}

#[test]
fn what_javascript_refuses_is_refused() {
    for pattern in ["(", "a)", "[a", "*a", "g++", "a|?", "[z-a]", "a\\", "(?<n", r"/\p{L}/u"] {
        assert!(JsRegex::new(pattern).is_err(), "{pattern}");
    }
}

#[test]
fn reaching_the_step_limit_is_undecided() {
    let regex = JsRegex::new(r"^(a+)+\1b").unwrap();
    assert_eq!(regex.is_match(&format!("{}!b", "a".repeat(60))), Err(Undecided));
}

#[test]
#[ignore = "needs node"]
fn node_agrees_on_generated_patterns() {
    let pieces: Vec<_> = r"a b A é - . .* \. \w \W \d \s \S \b \B ^ $ | * + ? +? {2} {1,} { } ] (a) (a|b) (?:ab)
        (b)? (a|) (a|^b$) ab \* {0} (?=a) (?!b) (?<=a) (?<!\S) [ab] [^a] [a-] [\w-] [^\S] [\s\S] [é] [^é] [] [^] \x41 \u00e9 \e \/ \- \8 #"
        .split_whitespace()
        .collect();
    let letters = ["a", "a", "b", "A", "é", "É", "-", " ", ".", "1", "\n", "{", "e"];
    let mut seed = 1_u64;
    let mut pick = |from: &[&str], most: usize| {
        let mut random = |bound: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % bound
        };
        (0..=random(most)).map(|_| from[random(from.len())]).collect::<String>()
    };
    let case = |_| {
        (pick(&pieces, 4), pick(&["", "", "i", "s", "m"], 1), [(); 8].map(|()| pick(&letters, 4)))
    };
    let mut cases: Vec<_> = (0..20_000).map(case).collect();
    // JavaScript lets a lookahead repeat, to no effect. We report it as a mistake.
    let repeated = JsRegex::new(r"\(\?[=!].\)[*+?{]").unwrap();
    cases.retain(|(source, ..)| repeated.is_match(source) == Ok(false));
    let script = "console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8')).map(([source, flags, texts]) => {
        try { return texts.map((text) => new RegExp(source, flags).test(text)) } catch { return null } })))";
    let mut node = Command::new("node")
        .args(["-e", script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    node.stdin.take().unwrap().write_all(&serde_json::to_vec(&cases).unwrap()).unwrap();
    let answers: Vec<Option<[bool; 8]>> =
        serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap();
    let differences = cases.iter().zip(answers).filter_map(|((source, flags, texts), expected)| {
        let written = format!("/{source}/{flags}");
        let regex = JsRegex::built(&written);
        let ours = regex.map(|regex| texts.each_ref().map(|text| regex.is_match(text) == Ok(true)));
        let differs = |at: &usize| {
            ours.as_ref().ok().map(|ours| ours[*at]) != expected.map(|theirs| theirs[*at])
        };
        (0..8).find(differs).map(|at| {
            format!("{written} on {:?}: {:?}", texts[at], ours.as_ref().map(|ours| ours[at]))
        })
    });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}
