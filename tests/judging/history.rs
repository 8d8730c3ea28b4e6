//! Refs, stashes and the index, as they are and as earlier parts of the command leave them.

use crate::common::World;

/// `merged` is behind `main`, `side` has a commit of its own, and the tag `v1` and `twin` share one.
fn branched() -> World {
    let world = World::clean();
    world.git("branch merged");
    for branch in ["side", "twin"] {
        world.git(&format!("switch -c {branch} main"));
        world.write(&format!("{branch}.txt"), "work\n");
        world.git("add .");
        world.git(&format!("commit -m {branch}"));
    }
    world.git("tag v1");
    world.git("switch main");
    world.write("docs/guide.md", "only on main\n");
    world.git("commit -am Guide");
    world
}

#[test]
fn a_ref_can_go_if_another_reaches_its_commits() {
    let world = branched();
    let table = "
        allow git branch -D merged twin missing
        ask   git branch -D side
        ask   git branch --delete --force merged side
        allow git branch -d side
        allow git tag -d v1
        ask   git tag -d v1 && git branch -D twin
        ask   git branch -D twin; git tag -f v1
        ask   git branch -f side main
        allow git branch -f merged main
        ask   git branch -M merged side
        allow git branch -M side merged
        allow git branch -M trunk
        ask   git checkout -B side
        allow git checkout -B merged
        ask   git update-ref refs/heads/side main
        ask   git update-ref --stdin < list
        ask   git update-ref -d refs/stash
        ask   git branch -D \"$NAME\"
        ask   git reset --hard HEAD~1
        ask   git reset --keep merged
        allow git reset --hard main
        ";
    world.expect(table);
    world.git("pack-refs --all");
    world.expect(table);
    world.git("update-ref refs/remotes/origin/side side");
    world
        .expect("\nallow git branch -D side\nask   git branch -rD origin/side; git branch -D side");
}

#[test]
fn refs_are_followed_through_the_command() {
    branched().expect(
        "
        allow git branch keep side && git branch -D side
        allow git tag keep side; git branch -D side
        allow git push origin side && git branch -D side
        ask   git push origin side; git branch -D side
        ask   git push origin side | tail -1 && git branch -D side
        ask   ! git push origin side && git branch -D side
        ask   git push origin side || git branch -D side
        ask   git push -n origin side && git branch -D side
        ask   git push origin main:side && git branch -D side
        ask   git branch merged side; git branch -D side
        ask   test -f x && git branch keep side; git branch -D side
        ask   git branch keep side && git branch -D side keep
        ask   git branch -m side old && git branch -D old
        allow git branch keep && git reset --hard HEAD~1
        allow git checkout -b topic && git reset --hard HEAD~1
        allow git checkout -b topic && git branch -D main
        ask   git checkout side && git reset --hard HEAD~1
        allow git checkout twin; git reset --hard HEAD~1
        ask   git checkout missing; git reset --hard HEAD~1
        ask   git checkout side && git branch -f main
        allow git merge side && git branch -D side
        ask   git merge side; git branch -D side
        ask   git merge --squash side && git branch -D side
        allow git commit -am x && git branch -D merged
        allow git commit -am x && git tag -d v1
        allow git commit -am x; git branch -M main
        ask   git checkout merged && git commit -am x && git checkout main && git branch -D merged
        allow git switch -c t && git commit -am x && git switch main && git merge t && git branch -D t
        allow git -C ../other checkout HEAD~1 && git -C ../other checkout main
        allow git clone ../other copy && cd copy && git reset --hard HEAD~1
        ",
    );
}

#[test]
fn a_detached_head_is_all_that_holds_its_commits() {
    let world = branched();
    world.expect("\nask   git checkout v1 && git commit -am x && git checkout main");
    world.git("switch --detach");
    world.expect("\nallow git checkout side\nallow git reset --hard HEAD~1");
    world.git("commit --allow-empty -m Adrift");
    world.expect(
        "
        ask   git checkout main
        ask   git switch --detach v1
        ask   git checkout -b topic main
        ask   git reset --hard main
        allow git switch -c topic
        allow git checkout -B topic
        allow git branch keep && git checkout main
        allow git checkout -- README.md
        allow git checkout HEAD
        allow git reset --hard
        ",
    );
}

#[test]
fn staging_and_unstaging_change_what_a_later_step_takes() {
    let world = World::clean();
    world.write("src/main.js", "staged\n");
    world.write("docs/new.md", "staged\n");
    world.git("add .");
    world.expect(
        "
        allow git checkout .
        allow git clean -fd
        ask   git reset && git checkout .
        ask   git reset HEAD src/main.js && git checkout -- src/main.js
        allow git reset HEAD docs && git checkout -- src
        ask   git restore --staged . && git restore .
        ask   git reset && git clean -fd
        ask   git rm --cached src/main.js && git clean -f
        ask   git reset && git stash && git clean -fd
        allow git reset && git stash -u && git clean -fd
        ",
    );
    world.git("commit -m Staged");
    world.write("notes.txt", "untracked\n");
    world.expect(
        "
        allow git reset --hard
        ask   git add -A && git reset --hard
        allow git add src && git reset --hard
        ask   git add notes.txt && git rm -f notes.txt
        allow git add -A && git stash && git clean -fd
        allow git add -A && git commit -m x && git reset --hard
        ask   git add notes.txt && git reset && git commit -m x && rm notes.txt
        ask   git add notes.txt missing; git commit -m x && rm notes.txt
        ",
    );
}

#[test]
fn work_that_leaves_a_stash_or_a_commit_is_at_stake_again() {
    branched().expect(
        "
        ask   git stash pop && git reset --hard
        ask   git stash pop; rm -rf src
        allow git stash pop && rm -rf build docs
        allow git stash pop && git stash && git reset --hard
        allow git stash apply && git checkout .
        allow git stash apply && git stash drop
        ask   git stash apply; git stash drop
        ask   git stash apply && git checkout . && git stash drop
        allow git stash drop 3
        allow git reset HEAD~1
        ask   git reset HEAD~1 && git checkout .
        ask   git reset --soft HEAD~1 && git reset --hard
        ask   git reset merged && rm docs/guide.md
        allow git reset HEAD~1 && git checkout src
        allow git reset --soft HEAD~1 && git commit -m Again && git reset --hard
        ",
    );
}

#[test]
fn without_its_ignore_file_ignored_data_is_merely_untracked() {
    let world = World::clean();
    world.expect(
        "
        allow git clean -fd
        ask   rm .gitignore && git clean -fd
        ask   git rm -r . && git clean -fd
        allow git rm -r docs && git clean -fd
        allow git stash -u && git clean -fd
        ",
    );
    world.write(".gitignore", ".env\n");
    world.expect("\nask   git stash -u && git clean -fd");
}

#[test]
fn listing_only_deleted_files_names_nothing_to_lose() {
    World::new().expect(
        "
        allow git ls-files -d | xargs git checkout --
        ask   git ls-files -dm | xargs git checkout --
        ",
    );
}

#[test]
fn an_alias_is_judged_as_what_it_stands_for() {
    let world = World::new();
    let config = std::fs::read_to_string(world.project.join(".git/config")).unwrap();
    let aliases = "[alias]\nco = checkout\nst = status\nundo = co -- .\nnuke = !git clean -fd\n";
    world.write(".git/config", &(config + aliases));
    world.expect(
        "
        allow git st
        allow git co -b topic
        ask   git co src/main.js
        allow git co README.md
        ask   git undo
        allow cd docs && git undo
        ask   cd docs && git nuke
        ask   git -c alias.x='reset --hard' x
        allow git unheard-of
        ",
    );
}

#[test]
fn what_is_excluded_or_staged_is_left_alone() {
    World::new().expect(
        r#"
        allow git checkout -- . ':(exclude)src/main.js'
        allow git restore -- ':!src/'
        allow cd src && git restore . ':^*.js'
        ask   git restore . ':!docs'
        ask   cd docs && git restore :/ ':!src'
        ask   git restore . ":!$X"
        allow git clean -fd -- . ':!notes.txt'
        ask   git clean -fdx -- . ':!notes.txt'
        allow git add -A && git clean -fd
        allow git add notes.txt; git clean -fd
        ask   git add src && git clean -fd
        ask   git add -u && git clean -fd
        ask   git add -A && git clean -fdx
        ask   git add -A && git reset && git clean -fd
        ask   git add -A && git clean -fd && git reset --hard
        ask   test -n "$X" && git add -A; git clean -fd
        "#,
    );
}
