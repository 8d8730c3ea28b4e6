//! Branches and loops that known values decide.

use crate::common::World;

#[test]
fn a_loop_over_a_glob_is_followed_match_by_match() {
    let world = World::new();
    world.write("pkg/a/Makefile", "wipe:\n\trm -rf ../../src\nok:\n\ttrue\n");
    world.write("pkg/b/justfile", "wipe:\n  rm -rf ../../src\n");
    world.write("pkg/b/dist/x.js", "x\n");
    world.write("pkg/a/empty.log", "");
    world.write("run/a.sh", "#!/bin/sh\necho a\n");
    world.write("docs/old/intro.md", "x\n");
    world.expect(
        r#"
        ask   for f in *.txt; do sort $f > $f; done
        ask   for f in $(find . -name '*.txt'); do sort $f > $f; done
        ask   for d in pkg/*; do make -C $d wipe; done
        allow for d in pkg/*; do make -C $d ok; done
        ask   for d in $(find pkg -type d); do (cd $d && make wipe); done
        ask   find pkg -name justfile -execdir just wipe \;
        allow for f in docs/old/*; do mv $f docs/; done
        allow for s in run/*.sh; do ./$s; done
        allow for d in pkg/*; do cd $d; rm -rf dist; cd ../..; done; rm -rf build
        allow for d in pkg/*/; do cd $d; ls; cd -; done; rm -rf dist
        ask   for d in pkg/*; do cd $d; cd ../..; done; rm -rf src
        allow for f in src/*; do [ $f = src/main.js ] && continue; rm $f; done
        allow for f in src/*; do case $f in */main.js) continue;; esac; rm $f; done
        allow for f in src/*; do [[ $f == *main* || $f == *.md ]] || rm $f; done
        allow for f in src/*; do if [[ $f =~ main\.(js|ts)$ ]]; then continue; fi; rm $f; done
        ask   for f in src/*; do [ $f = src/util.js ] && continue; rm $f; done
        ask   for f in src/*; do [[ $f =~ "main.*" ]] || rm $f; done
        allow for f in pkg/a/*; do [ -s "$f" ] || rm "$f"; done
        allow for f in src/*; do mv $f docs/; done; rm -r src
        ask   for f in missing/*.sql; do rm -rf src; done
        ask   for f in missing/*; do rm -rf src; done
        deny  for f in ~/*; do rm -rf "$f"; done
        "#,
    );
}

#[test]
fn a_heavy_body_is_judged_for_every_match_within_the_budget() {
    let world = World::new();
    (10..70).for_each(|number| world.write(&format!("lib/{number}.o"), "x\n"));
    world.git("add lib");
    world.git("commit -m lib");
    let nested = "for a in lib/*; do for b in lib/*; do for c in lib/*; do rm $c; done; done; done";
    world.expect(&format!("\nallow {nested}"));
    world.expect("\nallow for a in {1..60}; do for b in {1..60}; do for c in {1..60}; do echo; done; done; done");
    world.write("lib/69.o", "edited\n");
    world.expect(&format!("\nask   {nested}"));
}

#[test]
fn a_test_that_leaves_holds_for_what_follows() {
    World::new().expect(
        "
        allow if [ -f .env ]; then exit 0; fi; cp README.md .env
        allow [ -f .env ] && exit 0; cp README.md .env
        allow [ -f .env ] && { echo there; exit 0; }; cp README.md .env
        allow [ ! -f .env ] || exit 0; cp README.md .env
        allow f() { [ -e .env ] && return; cp README.md .env; }; f
        ask   f() { [ -e .env ] && return; }; f; cp README.md .env
        ask   ([ -f .env ] && exit); cp README.md .env
        ask   (if [ -f .env ]; then exit; fi); cp README.md .env
        ask   ([ ! -f .env ] || exit); cp README.md .env
        ask   [ -f .env ] && make && exit; cp README.md .env
        allow F=0; if [[ ! -f .env || $F == 1 ]]; then cp README.md .env; fi
        ask   if [[ ! -f .env || $F == 1 ]]; then cp README.md .env; fi
        allow [[ ! -f .env && -n $F ]] && cp README.md .env
        allow [ -f .env ] && mv .env .env.bak; cp README.md .env
        allow if [ -d src ]; then mv src old; fi; rm -rf src
        ask   if [ -d src ]; then mv src old; fi; rm -rf old
        ask   [ -f .env ] && make && mv .env .env.bak; cp README.md .env
        ask   [ -f notes.txt ] && git mv notes.txt docs/; rm notes.txt
        ask   [ -f .env ] || exit; cp README.md .env
        ask   if [ -f .env ]; then echo there; fi; cp README.md .env
        ask   for i in 1 2; do [ -f .env ] && continue; done; cp README.md .env
        ",
    );
}

#[test]
fn options_and_numbers_decide_a_scripts_branches() {
    let world = World::new();
    let options = r#"ALL=0; OUT=build
        while getopts ":ao:v" opt; do
            case $opt in a) ALL=1;; o) OUT=$OPTARG;; v) set -x;; *) exit 2;; esac
        done
        shift $((OPTIND - 1))
        if (( ALL )); then git reset --hard; fi
        rm -rf "$OUT" "$@""#;
    world.write("clean.sh", options);
    world.write(
        "long.sh",
        "while (( $# )); do [[ $1 =~ ^--(all|force)$ ]] && git reset --hard; shift; done",
    );
    world.write(
        "self.sh",
        r#"S=${BASH_SOURCE[0]}
        while [ -h "$S" ]; do S=$(readlink "$S"); done
        rm -rf "$(cd -P "$(dirname "$S")" && pwd)/build""#,
    );
    world.expect(
        r#"
        allow bash clean.sh
        allow bash clean.sh -v -o dist target
        allow bash clean.sh -vodist -- -a
        ask   bash clean.sh -a
        ask   bash clean.sh -va
        ask   bash clean.sh -o src
        ask   bash clean.sh -v src
        ask   bash clean.sh $FLAGS
        allow bash long.sh --dry
        ask   bash long.sh --dry --force
        allow bash self.sh
        allow n=3; (( n > 2 * 2 || !n )) && rm -rf src
        ask   n=3; (( n++ )); let 'n -= 4'; (( n == 0 )) && rm -rf src
        ask   n=0; while make; do n=$((n + 1)); (( n > 5 )) && rm -rf src; done
        ask   (( UNKNOWN )) && rm -rf src
        ask   n=0; (( n >>= 1, n = 1 )); (( n )) && rm -rf src
        "#,
    );
}

#[test]
fn a_fallback_prints_in_the_place_of_what_failed() {
    World::new().expect(
        r#"
        allow R=$(git rev-parse --show-toplevel 2>/dev/null || pwd); rm -rf "$R/build"
        ask   R=$(git rev-parse --show-toplevel 2>/dev/null || pwd); rm -rf "$R/src"
        allow T=$(mktemp -d 2>/dev/null || mktemp -d -t x); rm -rf "$T"
        ask   D=$(realpath build || echo src); rm -rf "$D"
        "#,
    );
}

#[test]
fn names_that_filters_and_counters_build_are_known() {
    World::new().expect(
        r#"
        allow for f in *.txt; do mv "$f" "$(echo "$f" | tr '[:lower:]' '[:upper:]')"; done
        allow for f in src/*.js; do mv $f $(echo $f | sed 's/\.js$/.ts/'); done
        allow for f in *.txt; do mv $f $(echo $f | cut -d. -f1).md; done
        allow find src -name '*.js' | while read f; do mv "$f" "$(echo "$f" | sed -e 's|src/|src/old-|')"; done
        allow i=1; for f in src/*.js; do mv "$f" "src/$(printf %03d $i).js"; ((i++)); done
        ask   for f in src/u*.js; do cp $f $(echo $f | sed 's/util/main/;s/x/y/g'); done
        ask   rm $(echo NOTES.TXT | tr A-Z a-z)
        ask   rm $(echo a/notes.txt | sed 's/.*\///')
        ask   rm $(echo *.md *.txt | sed 's/$/.bak/')
        ask   L=$(find src -type f); rm $(echo $L | sed 's/js/bak/')
        ask   rm $(echo build | sed -E 's/(b)uild/\1/')
        "#,
    );
}

#[test]
fn lists_from_git_and_find_hold_only_what_they_print() {
    let world = World::new();
    world.write("empty.txt", "");
    std::fs::remove_file(world.project.join("docs/guide.md")).unwrap();
    world.expect(
        r#"
        allow git checkout -- $(git diff --name-only --diff-filter=D)
        ask   git checkout -- $(git diff --name-only --diff-filter=M)
        ask   git clean -f $(git diff --cached --name-only)
        ask   git clean -f $(find . -name '*.orig')
        allow git clean -f $(find . -name empty.txt)
        ask   git mv -k notes.txt docs/ && rm notes.txt
        ask   lint; git diff --name-only --diff-filter=D | xargs git checkout --
        ask   git add -u; git diff --cached --name-only | xargs rm
        allow mkdir -p /tmp/saved && cp $(git diff --name-only) /tmp/saved/
        allow git ls-files -o -i --exclude-standard | grep '\.map$' | xargs rm
        ask   git ls-files -o -i --exclude-standard | xargs rm
        ask   git ls-files -o --exclude-standard | xargs rm
        ask   mv notes.txt n.log; git ls-files -o | grep log | xargs rm
        allow for f in $(git diff --name-only); do awk NF "$f" > /tmp/x && mv /tmp/x "$f"; done
        allow for f in $(grep -rl old .); do sed s/old/new/ "$f" > "$f.tmp" && mv "$f.tmp" "$f"; done
        ask   for f in $(grep -rl old src); do cat README.md > tmp && mv tmp "$f"; done
        ask   for f in $(grep -rl old src); do : > tmp; mv tmp "$f"; done
        allow find . -type f -empty -delete
        allow find . -type f -size +100M -delete
        ask   find . -type f -size +1c -delete
        allow find src -xtype l -delete
        ask   find src -xtype f -delete
        allow find . -name '*.test.js' -printf '%h\n' | xargs rm -r
        ask   find src -name util.js -printf '%h\n' | xargs rm -r
        allow git mv src lib && rm -rf src
        ask   git mv src lib; rm -rf src
        ask   git mv src lib && rm -rf lib
        "#,
    );
}

#[test]
fn what_may_have_changed_a_value_leaves_its_branch_open() {
    World::new().expect(
        r#"
        ask   n=0; for f in $(ls -t src); do n=$((n + 1)); [ $n -le 1 ] && continue; rm src/$f; done
        ask   n=0; for f in $(ls src/main.js); do (( n++ )) && rm src/main.js; done
        ask   all=($(ls src | grep x)); (( ${#all[@]} == 0 )) && git checkout .
        ask   set -- $(find src -type f); [ $# -gt 1 ] && git checkout .
        ask   failed=0; trap 'failed=1' ERR; make; (( failed )) && git checkout .
        allow failed=0; trap 'failed=1' EXIT; make; (( failed )) && git checkout .
        ask   n=0; for f in src/*; do a[n++]=$f; done; (( n > 1 )) && git checkout .
        ask   trap 'failed=1' EXIT INT; failed=0; make; (( failed )) && git checkout .
        ask   set -e; d=0; c() { [ $d = 1 ] || return 0; git reset --hard; }; trap c EXIT; d=1; make; d=0
        ask   trap 'mv notes.txt dist/' ERR; make; rm -rf dist
        allow t=$(mktemp -d); c() { rm -rf "$t"; t=; }; trap c INT EXIT; rm -rf "$t"/*
        ask   e=$(make 2>&1 >/dev/null); if [ -n "$e" ]; then git reset --hard; fi
        ask   t=$(mktemp); lint -o "$t" .; if [ -n "$(cat $t)" ]; then git reset --hard; fi
        allow d=$(cd src 2>&1 >/dev/null && pwd); rm "$d/util.js"
        ask   for x in {a..z}{a..c} 'build notes.txt'; do eval "rm -r $x"; done
        ask   SECONDS=0; sleep 40; (( SECONDS > 30 )) && rm notes.txt
        ask   n=(0); make || (( n[0]++ )); (( ${n[0]} > 0 )) && rm notes.txt
        ask   git merge side; for f in src/*; do [[ $f == *.orig ]] && git reset --hard; done
        ask   set -f; for p in *.md *.js; do find src -name "$p" -delete; done
        ask   shopt -s nocasematch; A=Y; [[ $A == y ]] && rm -r src
        ask   shopt -s nocasematch; case YES in yes) rm -r src;; esac
        ask   shopt -s nocaseglob; rm -f NOTES*
        ask   shopt -s lastpipe; n=0; echo 1 | read n; (( n )) && rm -r src
        ask   cat README.md >> notes.txt; find . -name notes.txt -size +1M -delete
        "#,
    );
}

#[test]
fn a_typed_marker_that_makes_a_choice_hold_itself_spends_a_limit() {
    let values = "for a in \u{6}0\u{7} -{a..z}{a..c}; do :; done";
    let verdict = World::new().check(&format!("{values}; program $a $a"));
    assert!(verdict.findings.iter().any(|finding| finding.rule == "analysis-limit"), "{verdict:?}");
}

#[test]
fn code_after_an_exit_is_left_unread_only_if_no_guess_leads_there() {
    let world = World::new();
    for (name, guard) in [
        ("help", r#"if [ "$1" = --help ]; then echo usage; exit 0; fi"#),
        ("default", r#"[ -z "${DATABASE_URL:-}" ] && exit 1"#),
        ("sourced", r#"[[ ${BASH_SOURCE[0]} == "$0" ]] && exit 1"#),
        ("loaded", r#"MODE=safe; export $(cat settings); [ $MODE = safe ] && exit"#),
    ] {
        world.write(&format!("{name}.sh"), &format!("{guard}\ngit reset --hard\n"));
    }
    world.expect(
        "
        allow bash help.sh --help
        ask   bash help.sh
        ask   bash default.sh
        ask   source sourced.sh
        ask   bash loaded.sh
        ask   exit; git reset --hard
        ask   for i in 1; do ./continue; git reset --hard; done
        ",
    );
}
