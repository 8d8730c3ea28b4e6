//! Repositories of every layout and state, and the files in them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use crate::common::World;

/// `vendor/lib` is a clean submodule that ignores `.env` and `build/`.
fn with_submodule() -> World {
    let world = World::clean();
    world.git("-c protocol.file.allow=always submodule add ../other vendor/lib");
    world.git("commit -m Submodule");
    world
}

#[test]
fn a_linked_worktree_is_weighed_by_what_only_it_holds() {
    let mut world = World::clean();
    world.write(".git/info/exclude", ".trees/\n");
    for tree in [".trees/clean", ".trees/dirty", "../clean", "../dirty", "../keys"] {
        world.git(&format!("worktree add --detach {tree}"));
    }
    world.git("worktree add --detach ../ahead");
    world.git("-C ../ahead commit --allow-empty -m Ahead");
    for file in [".trees/dirty/README.md", "../dirty/README.md", "../keys/.env"] {
        world.write(file, "work\n");
    }
    world.write(".trees/clean/dist/bundle.js", "output\n");
    world.expect(
        "
        allow rm -rf .trees/clean
        ask   rm -rf .trees/dirty
        ask   rm -rf .trees
        allow rm -rf .trees/dirty/src
        allow git worktree remove --force ../clean
        ask   git worktree remove --force ../dirty
        ask   git worktree remove -f ahead
        allow git worktree remove ../dirty
        ask   git worktree remove ../keys
        ask   git worktree remove ../ahead
        allow git worktree remove -f missing
        allow git worktree remove \"$TREE\"
        ask   git worktree remove -f \"$TREE\"
        allow git worktree prune
        ask   rm -rf ../clean
        allow git clean -fdx .trees
        ask   git clean -ffdx .trees
        ask   git -C .trees/dirty reset --hard
        allow git -C .trees/clean reset --hard
        ",
    );
    world.git("worktree remove -f .trees/dirty");
    world.expect("\nallow rm -rf .trees");
    world.project = world.project.with_file_name("dirty");
    world.expect(
        "
        allow rm -rf src docs
        ask   rm README.md
        ask   rm .git
        ask   git checkout .
        allow git stash; git checkout .
        ask   git stash clear
        ask   git update-ref -d refs/heads/main
        ask   rm -rf ../app/src
        ",
    );
}

#[test]
fn a_clean_submodule_can_be_checked_out_again() {
    let world = with_submodule();
    world.write("vendor/lib/build/main.o", "output\n");
    // Its commits are kept in the outer repository's own folder.
    world.git("-C vendor/lib commit --allow-empty -m Unpushed");
    world.expect(
        "
        allow rm -rf vendor
        allow rm -rf vendor/lib
        allow git submodule deinit -f vendor/lib
        allow git submodule update --init --force
        allow git reset --hard
        ask   rm -rf .git/modules/vendor/lib
        ask   git -C vendor/lib reset --hard origin/main
        ",
    );
    world.write("vendor/lib/.env", "KEY=1\n");
    world.expect(
        "
        ask   rm -rf vendor
        ask   git submodule deinit --all
        ask   git rm -rf vendor
        allow git submodule update --force
        allow git clean -fdx vendor
        ask   git -C vendor/lib clean -fdx
        ",
    );
}

#[test]
fn changes_in_a_submodule_are_lost_only_to_what_enters_it() {
    let world = with_submodule();
    world.write("vendor/lib/README.md", "work\n");
    world.expect(
        "
        ask   rm -rf vendor
        allow rm -rf vendor/lib/src
        allow git reset --hard
        allow git checkout -- .
        ask   git reset --hard --recurse-submodules
        ask   git submodule update -f
        allow git submodule update
        ask   git submodule deinit -f --all
        ask   git stash -u && rm -rf vendor
        allow git -C vendor/lib stash && rm -rf vendor
        ",
    );
    world.git("config submodule.recurse true");
    world.expect("\nask   git reset --hard\nallow git checkout -- src");
}

#[test]
fn a_nested_repository_is_history_wherever_it_lies() {
    let world = World::clean();
    for folder in ["play/clone", "build/fetched", "added/clone"] {
        world.git(&format!("clone ../other {folder}"));
    }
    world.git("add added");
    world.git("commit -m Added");
    world.expect(
        "
        ask   rm -rf play
        ask   rm -rf play/clone/.git
        allow rm -rf play/clone/src
        ask   rm -rf build
        ask   rm -rf added
        allow git clean -fd
        ask   git clean -ffd
        ask   git clean -f -d --force play/clone
        ask   git stash -u && rm -rf play
        ",
    );
}

#[test]
fn a_symlink_is_followed_as_the_program_would() {
    let world = World::new();
    for (link, target) in
        [("code", "src"), ("guide", "docs"), ("gone", "missing"), ("papers", "../../Documents")]
    {
        symlink(target, world.project.join(link)).unwrap();
    }
    symlink("notes.txt", world.project.join("todo")).unwrap();
    symlink("loop", world.project.join("loop")).unwrap();
    symlink(&world.home, world.project.join("home")).unwrap();
    world.expect(
        "
        allow rm -rf code gone papers home todo loop
        ask   rm -rf code/
        ask   rm -rf code/*
        allow rm -rf guide/ gone/
        ask   rm papers/plan.md
        ask   rm -rf papers/../.ssh
        deny  rm -rf home/
        ask   : > todo
        allow ln -sf README.md todo
        allow mv README.md todo
        ask   cp README.md todo
        ask   mv -n gone .env && : > .env
        ask   echo x > papers/plan.md
        allow find code -delete
        ask   find code/ -delete
        ask   find -L code -type f -delete
        ask   cp -a code copy && rm -rf copy/
        allow cp -rL code copy && rm -rf copy/
        ask   rm -rf loop/x
        ",
    );
}

#[test]
fn before_the_first_commit_nothing_can_be_brought_back() {
    let world = World::empty();
    world.git("init -b main");
    for name in ["staged.js", "new.js", "node_modules/a/index.js"] {
        world.write(name, "work\n");
    }
    world.git("add staged.js");
    world.expect(
        "
        ask   rm staged.js
        ask   rm new.js
        allow rm -rf node_modules
        ask   git reset --hard
        ask   git clean -f
        ask   git stash -u; git clean -f
        ask   git stash -u || rm new.js
        allow git add -A && git commit -m Start && rm new.js
        allow git branch -M trunk
        allow git checkout -B trunk
        ",
    );
}

#[test]
fn without_git_only_output_can_go() {
    let world = World::empty();
    for name in ["src/main.c", "src/main.o", "build/app", "dist/data.db", "out/report.txt"] {
        world.write(name, "content\n");
    }
    world.expect(
        "
        allow rm -rf build src/*.o missing
        ask   rm -rf src
        ask   rm -rf dist
        ask   rm -rf out
        allow echo new > src/main.c
        ask   : > src/main.c
        ask   git stash -u; rm -rf src
        allow git reset --hard
        ",
    );
}

#[test]
fn a_conflict_may_hold_a_resolution_in_progress() {
    let world = World::clean();
    for switch in ["switch -c side", "switch main"] {
        world.git(switch);
        world.write("README.md", switch);
        world.git("commit -am Differ");
    }
    assert!(!world.command("git").args(["merge", "side"]).output().unwrap().status.success());
    world.expect(
        "
        ask   rm README.md
        ask   git reset --hard
        ask   git checkout -- README.md
        ask   git stash; git reset --hard
        allow git checkout --theirs README.md
        allow git restore --ours README.md
        allow git merge --abort
        allow git reset --merge
        allow rm -rf docs
        ",
    );
}

#[test]
fn edits_that_git_is_told_to_overlook_still_count() {
    let world = World::clean();
    world.git("update-index --assume-unchanged README.md docs/guide.md");
    world.git("update-index --skip-worktree src/util.js tests/main.test.js");
    world.write("README.md", "local settings\n");
    world.write("src/util.js", "local settings\n");
    let table = "
        ask   rm README.md
        ask   rm -rf src
        allow rm -rf docs tests
        ask   git checkout README.md
        allow git checkout src
        ask   git stash -u && rm -rf src
        ";
    world.expect(table);
    world.git("update-index --index-version 4");
    world.expect(table);
}

#[test]
fn what_the_status_hides_or_lumps_together_is_told_apart() {
    let world = World::clean();
    fs::remove_file(world.project.join("README.md")).unwrap();
    for name in ["README.md/draft.md", "pkg/dist/bundle.js", "pkg/.env", "pkg/node_modules/a.js"] {
        world.write(name, "content\n");
    }
    world.write("pkg/new.js", "work\n");
    world.write("docs/node_modules/patched.js", "content\n");
    world.git("add -f docs/node_modules");
    world.expect(
        "
        ask   rm -rf README.md
        ask   git checkout README.md
        allow rm -rf pkg/dist pkg/node_modules
        allow git clean -fd -e new.js pkg
        ask   git stash -u && rm -rf pkg
        ask   rm -rf docs/node_modules
        ",
    );
}

#[test]
fn any_name_is_weighed() {
    let world = World::clean();
    for name in ["a b/kept c.txt", "lines/kept\nd.txt", "-e/[f]*.txt", "é/:g"] {
        world.write(name, "content\n");
    }
    world.git("add .");
    world.git("commit -m Names");
    for name in ["a b/new c.txt", "lines/new\nd.txt", "-e/f.txt", "é/h"] {
        world.write(name, "work\n");
    }
    world.expect(
        r"
        allow rm 'a b/kept c.txt' $'lines/kept\nd.txt' './-e/[f]*.txt' é/:g
        ask   rm a\ b/new*
        ask   rm $'lines/new\nd.txt'
        ask   rm ./-e/[f]*.txt
        ask   rm -rf é
        ask   git clean -f 'a b'
        allow rm a b
        ",
    );
    // Some file systems refuse such a name.
    if fs::write(world.project.join(OsStr::from_bytes(b"docs/\xff.md")), "work\n").is_ok() {
        world.expect(
            r"
            ask   rm -rf docs
            ask   rm docs/*.md
            ask   rm $'docs/\xff.md'
            ask   git clean -f docs
            ask   find docs -name '*.md' -delete
            allow rm docs/guide.md
            ",
        );
    }
}

#[test]
fn the_project_is_the_whole_repository() {
    let mut world = World::new();
    world.project.push("docs");
    world.expect(
        "
        allow rm -rf ../tests ../build guide.md
        ask   rm ../notes.txt
        allow git checkout .
        allow git clean -fdx
        ask   git checkout :/
        ask   git reset --hard
        ask   rm -rf ../../other/docs
        ",
    );
}

#[test]
fn a_repository_of_dotfiles_does_not_make_the_home_directory_the_project() {
    let world = World::empty();
    world.write("../../Documents/plan.md", "content\n");
    world.write("main.js", "content\n");
    world.git("init ../..");
    world.expect("\nask   echo x > ~/Documents/plan.md\nallow echo x > main.js\nask   rm main.js");
}

#[test]
fn a_project_or_home_inside_a_temporary_directory_is_not_scratch() {
    let mut world = World::new();
    let table = "
        ask   rm notes.txt
        ask   rm ~/Documents/plan.md
        allow rm -rf ~/../beside
        deny  rm -rf ~/..
        ";
    assert!(world.home.starts_with(std::env::temp_dir().canonicalize().unwrap()));
    world.expect(table);
    let moved = world.home.with_file_name("app");
    fs::rename(&world.project, &moved).unwrap();
    world.project = moved;
    world.expect(table);
    world.expect("\nask   rm -rf ../app\nallow rm -rf ../app/build ../app2");
}

#[test]
fn what_the_session_has_made_can_be_deleted_by_name() {
    let mut world = World::new();
    let verdict =
        world.check("mkdir own mixed ~/own; touch try.js own/a mixed/a ~/own/a moved.txt");
    world.created.record(&verdict.creates);
    for name in ["try.js", "own/a", "mixed/a", "mixed/theirs", "../../own/a"] {
        world.write(name, "content\n");
    }
    if fs::metadata(&world.project).unwrap().created().is_err() {
        return;
    }
    world.expect(
        "
        allow rm try.js mixed/a
        allow rm -rf own ~/own
        allow : > try.js
        ask   rm -rf mixed
        ask   rm *.js
        ask   git clean -f try.js
        ask   mv notes.txt own/ && rm -rf own
        ask   mv notes.txt try.js && rm try.js
        ",
    );
}
