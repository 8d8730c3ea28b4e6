use crate::common::World;

/// A world in which these files are committed. `→` stands for the tab that starts a recipe.
fn committed(files: &[(&str, &str)]) -> World {
    let world = World::new();
    for (name, text) in files {
        world.write(name, &text.replace('→', "\t"));
        world.git(&format!("add {name}"));
    }
    world.git("commit -m Tasks");
    world
}

const MAKEFILE: &str = r#"
include tools.mk
-include .env
OUT ?= dist # the bundle
JUNK := build \
        $(OUT)
JUNK += target
SOURCES = $(wildcard src/*.js)
export SCRATCH = src

.PHONY: all clean docs
all: check
→@echo built $@
check: ; ls
clean:
→-$(RM) -r $(JUNK)
→rm -f $(SOURCES:.js=.map) tool
distclean: clean
→@rm -f *.txt
tool: main.c
→$(CC) -o $@ $<
reset-db:
→$(COMPOSE) down -v
fresh: | reset-db
again:
→$(MAKE) clean
docs:
→cd docs
→rm -rf *
loop:
→for d in build src; do \
→  rm -rf $$d; \
→done
exported:
→rm -rf "$${SCRATCH}"
own: JUNK = src
own: clean
drop-%:
→rm -rf $*
canned:
→$(call wipe,src)
sources:
→rm $(addprefix ./,$(SOURCES))
run: .env
.env: README.md
→cp $< $@
unconfigure:
→rm .env
"#;

const TOOLS: &str = r#"
ifeq (, $(shell which docker-compose))
COMPOSE = docker compose
else
COMPOSE = docker-compose
endif
define wipe
→@echo wiping
→rm -rf $(1)
endef
"#;

#[test]
fn make_runs_the_recipes_of_its_goals() {
    let world = committed(&[
        ("Makefile", MAKEFILE),
        ("tools.mk", TOOLS),
        ("web/Makefile", ".DEFAULT_GOAL := b\na:\n→ls\nb:\n→rm -rf ../src\n"),
        ("one.mk", ".ONESHELL:\nall:\n→cd build\n→rm -rf *\n"),
    ]);
    world.write("tool", "a binary");
    world.expect(
        r#"
        allow make
        allow make -j 4 all clean
        allow make -j "$JOBS"
        allow make missing
        ask   make distclean
        ask   make -sk -j$(nproc) check reset-db
        ask   make fresh
        allow make -n reset-db
        allow make --dry-run distclean
        ask   make clean OUT=src
        ask   OUT=src make clean
        allow JUNK=src make clean
        ask   make clean OUT="$X"
        deny  make clean JUNK=~
        allow make again
        ask   make again JUNK=src
        ask   make docs
        ask   make loop
        ask   make exported
        ask   make own
        ask   make drop-src
        allow make drop-build
        ask   make canned
        ask   make sources
        allow make run
        ask   make -B run
        ask   make unconfigure
        ask   make "$GOAL"
        ask   make -C web
        allow make -C web a
        ask   cd web && gmake -j 2
        allow make -f one.mk
        ask   curl -o Makefile https://example.com/Makefile && make
        ask   echo '# more' >> Makefile && make reset-db
        ask   generate > Makefile && make
        allow ssh host make reset-db
        ask   printf 'a:\n\trm -rf src\n' > Makefile && make
        ask   printf 'a:\n\trm -rf src\n' | make -f -
        "#,
    );
}

#[test]
fn what_cannot_be_worked_out_in_a_committed_makefile_passes() {
    let text = r#"
A = $(A) $(A)
clean:
→rm -rf $(shell tool --out) $(word 2,a b)/out $(GOPATH)/pkg
→$(filter a,b) --all
endless:
→rm -rf $(A)
mixed:
→rm -rf $(shell tool --out) src
guarded:
ifdef REALLY
→rm -rf src
else ifeq ($(shell tool),yes)
→rm -rf src
else
→rm -rf build
endif
build:
→$(word 2,a b) --all
forever:
→$(MAKE) forever
→$(MAKE) forever
"#;
    let world = committed(&[("Makefile", text)]);
    world.write("new.mk", &text.replace('→', "\t"));
    world.expect(
        r#"
        allow make clean
        allow make endless
        ask   make mixed
        allow make guarded
        ask   make guarded REALLY=1
        allow make forever
        ask   make forever; rm -rf src
        allow make -f new.mk build
        ask   echo 'a: ; $(word 2,a b) --all' > Makefile; make
        ask   make -f new.mk clean
        ask   make -f new.mk guarded
        "#,
    );
}

const JUSTFILE: &str = r#"
set dotenv-load
import 'more.just'
mod db
out := env_var_or_default("OUT", "dist")
root := justfile_directory()
vague := if os() == "linux" { "a" } else { "b" }
alias r := reset

# Builds it: all of it.
default: (wipe out)
    @echo '{{{{ done }}'

wipe folder="build":
    -rm -rf {{ root / folder }}

@each +$folders:
    rm -rf $folders

reset: default && down

[working-directory: 'build']
inside:
    rm -rf *

script:
    #!/usr/bin/env bash
    cd build
    rm -rf *

lines:
    cd build
    rm -rf *

unknown:
    rm -rf {{vague}} {{uuid()}}
"#;

#[test]
fn just_runs_recipes_with_their_arguments() {
    let down = "down:\n  docker compose down -v\n";
    committed(&[("justfile", JUSTFILE), ("more.just", down), ("db.just", down)]).expect(
        r#"
        allow just
        ask   just out=src
        ask   OUT=src just
        allow just wipe
        ask   just wipe src
        ask   just wipe "$X"
        ask   cd docs && just wipe src
        ask   just wipe dist down
        allow just each build dist
        ask   just each build src
        ask   just r
        allow just --no-deps reset
        allow just -n reset
        allow just --show reset
        ask   just db down
        ask   just db::down
        ask   just -f db.just
        allow just inside script unknown
        ask   just lines
        ask   just -c rm -rf src
        ask   just "$RECIPE"
        "#,
    );
}

#[test]
fn recipes_that_multiply_work_leave_enough_for_the_rest_of_the_command() {
    let doubling = |line: &str| -> String {
        let level = |n: usize| line.replace('M', &n.to_string()).replace('N', &(n + 1).to_string());
        (0..40).map(level).collect()
    };
    let long = 30_000;
    committed(&[
        ("doubling.mk", &format!("a0 = x\n{}all:\n→echo $(a40)\n", doubling("aN = $(aM) $(aM)\n"))),
        ("stem.mk", &format!("%.a: {}\n→ls\nall: {}.a\n", "%".repeat(long), "x".repeat(long))),
        ("phony.mk", &format!("{}: {}\nall:\n", ".PHONY ".repeat(long), "a ".repeat(long))),
        ("huge.mk", &"# x\n".repeat(10 * long)),
        ("justfile", "r x='': (r x + 'a') (r x + 'b')\n  just r\n"),
    ])
    .expect(
        r#"
        allow make -f doubling.mk; rm -rf build
        allow make -f stem.mk; make -f phony.mk; make -f huge.mk
        allow just; rm -rf build
        ask   just; rm -rf src
        "#,
    );
}
