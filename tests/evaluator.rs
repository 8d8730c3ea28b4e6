//! Corners of bash where a simpler reading would miss a loss, each beside a harmless neighbour. The commands are never run.

mod common;

use common::World;

#[test]
fn the_state_at_a_jump_is_where_the_shell_goes_on() {
    World::new().expect(
        r#"
        ask   f() { if test -f x; then echo src; return; fi; echo build; }; rm -rf "$(f)"
        allow f() { if test -f x; then echo dist; return; fi; echo build; }; rm -rf "$(f)"
        ask   D=build; f() { if test -f x; then D=src; test -f y && return; D=dist; fi; }; f; rm -rf $D
        allow f() { D=src; D=build; test -f x && return; D=dist; }; f; rm -rf $D
        ask   f() { test -f x || return; D=build; }; f; rm -rf "$D"/*
        ask   D=src; for i in 1 2; do [ $i = 2 ] && rm -rf $D; test -f x && continue; D=build; done
        ask   for i in 1; do cd src; test -f x && break; cd ../build; done; rm -f main.js
        ask   D=build; for i in 1; do for j in 1; do D=src; break 2; done; D=dist; done; rm -rf $D
        allow D=build; for i in 1; do for j in 1; do D=src; break; done; D=dist; done; rm -rf $D
        ask   D=src; f() { mkdir x && return; D=build; }; f; rm -rf $D
        deny  D=$(test -f x || exit; echo build); rm -rf "$D"/*
        allow D=$(cd build || exit; pwd); rm -rf "$D"/*
        ask   D=build; trap 'rm -rf $D' EXIT; D=src; test -f x || exit; D=dist
        ask   f() { test -f x || return; git stash; }; f; git reset --hard
        "#,
    );
}

#[test]
fn a_chain_may_stop_at_any_link() {
    World::new().expect(
        r#"
        ask   set -- src build; test -f x && shift; rm -rf "$1"
        ask   rm -rf "$(test -f x && printf src && test -f y && printf /none)"
        ask   rm -rf "$(test -f x && printf sr && test -f y || printf c)"
        ask   test -f x && set -e; cd missing; rm -rf *
        ask   set -e; { test -f x && cd build; }; rm -rf *
        ask   set -e; f() { cd missing; rm -rf *; }; ! f
        ask   set -e; echo "$(cd missing; rm -rf *)"
        ask   cd build; cd missing; cd -; rm -rf *
        ask   pushd build; pushd missing; popd; rm -rf *
        allow pushd "$DIR"; make; popd; rm -rf build
        ask   D='build dist'; cd $D; rm -rf *
        ask   if : < missing; then :; else rm -rf src; fi
        "#,
    );
}

#[test]
fn a_loop_is_followed_until_nothing_new_comes_of_it() {
    World::new().expect(
        r#"
        ask   a=dist b=dist c=dist d=dist; while test -f x; do rm -rf $a; a=$b b=$c c=$d d=src; done
        ask   a=dist; while b=$a; test -f x; do a=src b=dist; done; rm -rf $b
        allow for a in -{a..z}; do test -f x && b=$a; done; for c in $U -{a..z}; do l="$c $l"; done; echo $b $c $l $l
        ask   rm -rf $(D=build; while test -f x; do echo $D; D=src; done)
        ask   if test -f x; then L='build src'; else L=dist; fi; for d in $L; do rm -rf "$d"; done
        allow if test -f x; then L='build target'; else L=dist; fi; for d in $L; do rm -rf "$d"; done
        "#,
    );
}

#[test]
fn words_are_split_as_bash_splits_them() {
    World::new().expect(
        r#"
        ask   unset IFS; L='build src'; rm -rf $L
        deny  IFS=:; L=build::dist; for d in $L; do rm -rf "$d"/*; done
        allow IFS=': '; L='build : dist'; for d in $L; do rm -rf "$d"/*; done
        ask   L='build src'; export L; IFS=: bash -c 'rm -rf $L'
        ask   a=b b=; test -f x && a=dist; test -f y && b=' src'; rm -rf $a$b
        ask   if test -f x; then L='build src'; else L=dist; fi; a=($L); rm -rf "${a[@]}"
        ask   IFS=/; set -- src main.js; f=$*; rm "$f"
        ask   f() { rm -f "$2"; }; f n*.txt n*.txt
        ask   f() { rm -f "$2"; }; f $FILES build/main.o
        allow f() { rm -f "$2"; }; f "$FILE" build/main.o
        ask   D=build; rm -rf $D{1,2}/*
        allow D=build; rm -rf ${D}{1,2}/*
        allow rm -rf ./x{~,a}b
        "#,
    );
}

#[test]
fn variables_keep_what_bash_keeps() {
    World::new().expect(
        r#"
        ask   a=(-fd); test -f x && a+=(-n); git clean "${a[@]}"
        allow a=(-fdn); test -f x && a+=(-x); git clean "${a[@]}"
        allow a=(src dist); a[0]=build; rm -rf "${a[@]}"
        ask   D=sr; D+=c bash -c 'rm -rf $D'
        ask   D=s; D+=r; D+=c; rm -rf $D
        ask   export D=x; unset D; D=build; bash -c 'rm -rf "$D"/*'
        ask   D=build; bash -c 'if test -f x; then D=dist; fi; rm -rf "$D"/*'
        ask   D=; test -f x && unset D; rm -rf ${D-src}
        ask   a= b=; test -f x && a=y; test -f y && b=z; c=$a$b; rm -rf "${c:-src}"
        allow D=; test -f x && D=dist; rm -rf "${D:-build}"/*
        ask   f() { local D; rm -rf "$D"; }; D=src f
        ask   f() { local D=src; local D; rm -rf "$D"; }; f
        ask   test -f x && HOME=/tmp/h; rm -rf ~/Documents
        ask   D=build; f() { export D; }; D=src f; rm -rf $D
        ask   f='#src'; rm -rf "${f/\#/}"
        "#,
    );
}

#[test]
fn text_is_printed_and_read_as_bash_does_it() {
    World::new().expect(
        r#"
        ask   echo -e '\0162m -rf src' | sh
        ask   rm -rf "$(echo -e 'src\c/none')"
        ask   rm -rf "$(echo src; test -f x && echo)"
        ask   rm -f "$(echo notes.txt; make)"
        ask   read -r f <<< "notes.txt $MORE"; rm -f "$f"
        ask   read d <<< 's\rc'; rm -rf "$d"
        allow read -r d <<< 's\rc'; rm -rf "$d"
        ask   IFS=, read -r a b <<< 'build,src,'; rm -rf "$b"
        ask   read -rd, d <<< 'src,build'; rm -rf "$d"
        deny  printf 'build\n\ndist\n' | while read -r d; do rm -rf "$d"/*; done
        allow read -ra a <<< 'src build'; rm -rf "${a[1]}"
        ask   read -r -d '' code <<'E'
              cd src
              rm main.js
              E
              bash -c "$code"
        "#,
    );
}
