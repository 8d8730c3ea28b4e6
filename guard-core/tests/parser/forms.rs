//! Texts and the trees that they must give, as `render` prints them.

pub type Form = (&'static str, &'static str);

/// Bash accepts these, and shfmt finds the same commands in them.
#[rustfmt::skip]
pub const AGREED: &[Form] = &[
    // Lists and pipelines
    ("", ""),
    ("a b;c&d\n\n e", "a b; c &; d; e"),
    ("a && b ||\n c | d |& e &", "a And b Or c Pipe d Pipe e &"),
    ("! a | b", "Not a Pipe b"),
    ("time -p a | b", "a Pipe b"),
    ("time", ""),
    ("a # b; c\nd#e", "a; d#e"),
    ("a if then { } fi", "a if then { } fi"),
    ("'if' a; \\fi; ifs; {a,b}; a=1 if", "‹if› a; ‹f›i; ifs; {a,b}; Set(a=1) if"),
    ("a \u{1}b\u{7} \"\u{2}\" é\\é", "a \u{1}b\u{7} ‹\u{2}› é‹é›"),
    // Quoting
    (r#"a 'b "c' "d 'e" "" '' x\ y"#, r#"a ‹b "c› ‹d 'e› ‹› ‹› x‹ ›y"#),
    (r#"a "\$ \` \" \\ \n \'" "\\" "$" "a$ $'b'""#, r#"a ‹$ ` " \ \n \'› ‹\› ‹$› ‹a$ $'b'›"#),
    (r#"a $'\x41\n\'' $'b\0c'd $"e $f" $ g$ $%"#, "a ‹A\n'› ‹b›d ‹e ›\"Var(f)\" $ g$ $%"),
    (r#"a "$@" "$b$c" "\\$d""#, r#"a "Var(@)" "Var(b)""Var(c)" ‹\›"Var(d)""#),
    ("a b\\", "a b‹\\›"),
    // Line continuations
    ("a b\\\nc \\\n d \"e\\\nf\" 'g\\\nh'", "a bc d ‹ef› ‹g\\\nh›"),
    // Parameters
    ("a $b_1. $12 ${12} $$ $? $- $# $! $*", "a Var(b_1). Var(1)2 Var(12) Var($) Var(?) Var(-) Var(#) Var(!) Var(*)"),
    ("a ${#b} ${#} ${##} ${#b[@]} ${!b} ${!}", "a Var(b length) Var(#) Var(# length) Var(b[@] length) Var(indirect b) Var(!)"),
    ("a ${b:-c d} ${b=c} ${b:+c} ${b?c} ${#:-0}", "a Var(b:-[c␣d]) Var(b=[c]) Var(b:+[c]) Var(b?[c]) Var(#:-[0])"),
    (r#"a "${b:-c "d}" \} \e}""#, r#"a "Var(b:-[‹c ›‹d}›‹ ›‹}›‹ ›‹\e›])""#),
    (r#"a "${b##*/}" "${b%'*'}""#, r#"a "Var(b##[*/])" "Var(b%[‹*›])""#),
    (r"a ${b/c/d/e} ${b//\//} ${b/#c} ${b///}", "a Var(b/[c][d/e]) Var(b//[‹/›][]) Var(b/[#c][]) Var(b//[/][])"),
    ("a ${b:1} ${b: -1:$c} ${b^^} ${b,}", "a Var(b:[1]) Var(b:[␣-1][\"Var(c)\"]) Var(b^^) Var(b,)"),
    ("a ${b@Q} ${b^c} ${!b*}", "a Var(b other[@Q]) Var(b other[^c]) Var(indirect b other[*])"),
    ("a ${b[$(c)]:-$(d)} ${b/$(e)/`f`} ${b:$(g)}", "a Var(b[\"Run(c)\"]:-[Run(d)]) Var(b/[Run(e)][Run(f)]) Var(b:[\"Run(g)\"])"),
    ("a ${b:-{c}} ${b:-'}'} ${b:-${c:-d}}", "a Var(b:-[{c])} Var(b:-[‹}›]) Var(b:-[Var(c:-[d])])"),
    // Substitutions
    (r#"a $(b $(c)) "$(d ")")" $() $( )"#, r#"a Run(b Run(c)) "Run(d ‹)›)" Run() Run()"#),
    ("a $(b # )\n)", "a Run(b)"),
    ("a $(case b in c) d;; (e) f;; esac)", "a Run(Case(b)([c] -> d)([e] -> f))"),
    (r"a `b \`c \$d\``", "a Run(b Run(c Var(d)))"),
    (r#"a "`b \"c d\"`""#, r#"a "Run(b ‹c d›)""#),
    ("a <(b) c>(d) < <(e)", "a From(b) cTo(d) <[From(e)]"),
    // Arithmetic
    ("a $((1 + (2) * $b)) $[b[1]]", "a Math(1␣+␣(2)␣*␣\"Var(b)\") Math(b[1])"),
    ("((a = $(b) << 2)) && c", "Math[a␣=␣\"Run(b)\"␣<<␣2] And c"),
    // Assignments and arrays
    ("a=1 b+=$c d= e f=2", "Set(a=1) Set(b+=Var(c)) Set(d=) e f=2"),
    ("a[1 + $(b)]=c", "Set(a[1␣+␣\"Run(b)\"]=c)"),
    ("a=(b $(c) # d\n [1 + 2]=e) f+=()", "Set(a=Array(b Run(c) [1␣+␣2]=e)) Set(f+=Array())"),
    ("declare -a a=(b $(c)) d+=(e)", "declare -a a=Array(b Run(c)) d+=Array(e)"),
    ("1a=b; a+b; a-b=c", "1a=b; a+b; a-b=c"),
    // Redirects
    ("a <b >c >>d <>e >|f &>g &>>h <<<i", "a <[b] >[c] >>[d] <>[e] >[f] >[g] >>[h] <<<[i]"),
    ("2>&1 a 3<&0 b2>c 4 >d {e}>f >&-", "a b2 4 2>&[1] 3<&[0] >[c] >[d] -1>[f] >&[-]"),
    (">$(a)", ">[Run(a)]"),
    ("{ a; } >b 2>&1 | c", "Group(a) >[b] 2>&[1] Pipe c"),
    // Heredocs
    ("a <<E\nb $c \"d\" \\$e \\\" $(f)\nE\ng", "a <<[‹b ›\"Var(c)\"‹ \"d\" $e \\\" ›\"Run(f)\"‹\n›]; g"),
    ("a <<'E' <<\"F\" <<\\G\n$(b)\nE\n`c`\nF\n$d\\\nG", "a <<[‹$(b)\n›] <<[‹`c`\n›] <<[‹$d\\\n›]"),
    ("a <<E | b <<F &&\n1\nE\n2\nF\nc", "a <<[‹1\n›] Pipe b <<[‹2\n›] And c"),
    ("a <<-E\n\tb\n\t\t$(c)\n\tE\nd", "a <<[‹b\n›\"Run(c)\"‹\n›]; d"),
    ("a <<E\n E\nE \nEE\nE", "a <<[‹ E\nE \nEE\n›]"),
    ("a <<E # b\nE", "a <<[]"),
    ("a <<E\n  $(b)\n`c`\n\u{1}\nE", "a <<[‹  ›\"Run(b)\"‹\n›\"Run(c)\"‹\n\u{1}\n›]"),
    ("a \"$(b <<'E'\nit's (c\nE\n)\" d", "a \"Run(b <<[‹it's (c\n›])\" d"),
    ("a <<E\n$(b <<F\nc\nF\n)\nE", "a <<[\"Run(b <<[‹c\n›])\"‹\n›]"),
    ("a <<E\nb\\\nE\nE\nc", "a <<[‹bE\n›]; c"),
    // Compound commands
    ("(a; b) | { c & }", "Subshell(a; b) Pipe Group(c &)"),
    ("if a; then b; elif c\nthen d; else e; fi", "If(a -> b)(c -> d)(e)"),
    ("if (a) then { b; } fi", "If(Subshell(a) -> Group(b))()"),
    ("while a; do b; done; until c; do d; done", "While(a -> b); Until(c -> d)"),
    ("for a in b do $(c); do d; done", "For(a [b do Run(c)] -> d)"),
    ("for a do b; done; for a\nin\ndo b; done", "For(a -> b); For(a [] -> b)"),
    ("for a; { b; }; select a in b; do c; done", "For(a -> b); For(a [b] -> c)"),
    ("for ((a=$(b);;)) do c; done", "For([a=\"Run(b)\";;] -> c)"),
    ("case $a in b|c) d;& (esac) ;;& *) e\nesac", "Case(Var(a))([b][c] -> d …)([esac] ->  …)([*] -> e)"),
    ("case a\nin esac", "Case(a)"),
    ("a() { b; } >c; d-e ( )\n(f)", "Function(a -> Group(b) >[c]); Function(d-e -> Subshell(f))"),
    ("function a { b; }; function c() if d; then e; fi", "Function(a -> Group(b)); Function(c -> If(d -> e)())"),
    (":(){ :|:& };:", "Function(: -> Group(: Pipe : &)); :"),
    ("coproc a b; coproc c { d; }; coproc (e)", "Coproc(a b); Coproc(Group(d)); Coproc(Subshell(e))"),
    // Tests and patterns
    ("[[ ! -f $(a) && (b<c ||\n d == e*) ]]", "Test[!][-f][Run(a)][&&][(][b][<][c][||][d][==][e*][)]"),
    ("[[ a =~ ^(b c|$(d))+|e$ ]]", "Test[a][=~][^(b␣c|Run(d))+|e$]"),
    ("[ a = b ]", "[ a = b ]"),
    ("a !(b|c d) e*(f@(g))h", "a !(b|c␣d) e*(f@(g))h"),
];

/// Bash accepts these too, but shfmt rejects them or does not find what bash would run.
#[rustfmt::skip]
pub const BEYOND_SHFMT: &[Form] = &[
    ("i\\\nf a &\\\n& b; th\\\nen c\\\n=1 2\\\n>\\\n>d; f\\\ni", "If(a And b -> Set(c=1) 2>>[d])()"),
    ("a $\\\nb\\\nc $\\\n(\\\n(1)\\\n) \"$\\\n{d\\\n:\\\n-e}\" @\\\n(f)", "a Var(bc) Math(1) \"Var(d:-[‹e›])\" @(f)"),
    ("! ! a; time ! b; !", "a; Not b; Not "),
    ("a # b \\\nc", "a; c"),
    ("a | time b", "a Pipe time b"),
    ("!(a b)", "Not Subshell(a b)"),
    (r"$'\x61' b", "‹a› b"),
    (">&-a b", "a b >&[-]"),
    ("a 99999999999>b", "a 99999999999 >[b]"),
    ("a[b c]d e", "a·[·b␣c·]·d e"),
    ("a=(b)c", "Set(a=Array(b)c)"),
    ("a @(b|$(c)|<(d))", "a @(b|Run(c)|From(d))"),
    ("a $((b) | c) $((d); (e))", "a Run(Subshell(b) Pipe c) Run(Subshell(d); Subshell(e))"),
    ("a $((b $(case c in d) e;; esac)))", "a Run(Subshell(b Run(Case(c)([d] -> e))))"),
    ("a $(($(b ')' \"(\" \\)) + 1)\\\n)", "a Math(\"Run(b ‹)› ‹(› ‹)›)\"␣+␣1)"),
    ("a $@(b|c)", "a Var(@)(b|c)"),
    ("coproc a=1 b", "Coproc(Set(a=1) b)"),
    ("((a) && ((b)))", "Subshell(Subshell(a) And Math[b])"),
    ("a $(( '$(b)' )) ${c['$(d)']}", "a Math(␣\"Run(b)\"␣) Var(c[\"Run(d)\"])"),
    ("a \"${b:-'$(c)}'}\"", "a \"Var(b:-[‹'›\"Run(c)\"‹}'›])\""),
    ("a ${b:-<(c)}", "a Var(b:-[From(c)])"),
    ("a ${} ${b c} ${$(d)} ${e[}", "a Var( other[]) Var(b other[␣c]) Var( other[Run(d)]) Var(e[])"),
    ("a ${ b; }c \"${|d;}\"", "a Run(b)c \"Run(d)\""),
    ("a `b; (` `)`", "a Run(b)Unreadable Unreadable"),
    ("a <<E\n$(b) $(\nE\nc", "a <<[\"Run(b)\"‹ ›Unreadable]; c"),
    ("a <<E\nb", "a <<[‹b›]"),
    ("a <<E", "a <<[]"),
    ("a <<E\nb\nE\\\n\nc", "a <<[‹b\n›]; c"),
    ("a <<''\nb\n\nc", "a <<[‹b\n›]; c"),
    ("a <<$E <<\"$F\" <<$'\\x47'\n$b\n$E\n$c\n$F\nG\nd", "a <<[\"Var(b)\"‹\n›] <<[‹$c\n›] <<[‹›]; d"),
    ("a $(b <<E\nc\nE) d\ne", "a Run(b <<[‹c\n›]) d; e"),
    ("a \"$(b <<E\nc\nE d)\"", "a \"Run(b <<[‹c\n›]; d)\""),
    ("a $(b <<E) c\nd\nE\ne", "a Run(b <<[‹d\n›]) c; e"),
    ("a <<E $(b\nc)\nd\nE", "a Run(b; c) <<[‹d\n›]"),
    ("function a (b)", "Function(a -> Subshell(b))"),
];

/// Bash rejects these.
#[rustfmt::skip]
pub const INVALID: &[&str] = &[
    "'a", "\"a", "$'a\\'", "`a", "$(a", "${a", "$((1", "$[1", "<(a", "a @(b", "a[b", "\"${a:-'}\"",
    ";", "a;;", "& a", "a &&", "a |", "a | | b", "a | ! b", "a & ; b", "a )", "a (b)", "a b()",
    "a >", "a > ;", "a <<", "a >>> b", "a <b> ", "a=(b", "a=(b;c)", "a b=(c)", "a=b(c)",
    "()", "(a) b", "{ }", "{ a }", "{ a; } b", "}", "then", "in", "]]", "a() b", "function a",
    "if a; then fi", "if a; fi", "if a; then b", "while a; done", "for a in b do c; done", "for; do a; done",
    "case a in b) c", "case a in b c) ;; esac", "case a b in esac", "coproc", "a $(b;;)", "a $(if)",
    "[[ a", "[[ a b ]]", "[[ -f ]]", "[[ a == ]]", "[[ a == b c ]]", "[[ (a ]]", "[[ a; ]]",
];
