use serde_json::{Value, json};

use crate::common::World;

fn package(world: &World, folder: &str, manifest: &Value) {
    world.write(&format!("{folder}/package.json"), &manifest.to_string());
    for file in ["src/index.js", "dist/index.js", "node_modules/left-pad/index.js"] {
        world.write(&format!("{folder}/{file}"), "// content\n");
    }
}

fn commit(world: &World) {
    world.git("add .");
    world.git("commit -m Workspaces");
}

/// `@acme/ui` in `libs/ui` has unsaved work in `src`, and the root in `docs`. `tidy` in `libs/tidy` has none.
fn monorepo(listing: (&str, &str)) -> World {
    let world = World::clean();
    let scripts = json!({
        "wipe": "rm -rf src", "clean": "rm -rf dist", "del": "rm -rf", "db:reset": "rm -rf src", "prune": "rm -rf src",
        "build": "tsc", "predeploy": "rm -rf src", "deploy": "ls", "test": "rm -rf src",
    });
    package(&world, "libs/ui", &json!({"name": "@acme/ui", "scripts": scripts}));
    package(&world, "libs/tidy", &json!({"name": "tidy", "scripts": scripts}));
    let mut root = json!({"name": "app", "scripts": {
        "undoc": "rm -rf docs", "build": "turbo run build", "clean": "yarn workspaces foreach -A run clean",
        "junk:dist": "rm -rf dist", "junk:deep:docs": "rm -rf docs", "lose:docs": "rm -rf docs", "lose:dist": "rm -rf dist",
        "del": "rm -rf", "preship": "rm -rf docs", "ship": "ls",
    }});
    match listing {
        ("package.json", list) => root["workspaces"] = serde_json::from_str(list).unwrap(),
        (file, text) => world.write(file, text),
    }
    world.write("package.json", &root.to_string());
    commit(&world);
    world.write("libs/ui/src/index.js", "// a day of work\n");
    world.write("docs/guide.md", "A day of work.\n");
    world
}

fn usual() -> World {
    monorepo(("package.json", r#"["libs/*"]"#))
}

#[test]
fn a_command_is_judged_in_the_selected_workspaces() {
    usual().expect(
        r#"
        ask   pnpm --filter @acme/ui exec rm -rf src
        allow pnpm --filter tidy exec rm -rf src
        ask   pnpm -r exec rm -rf src
        ask   pnpm --parallel exec -- rm -rf src
        ask   pnpm recursive exec rm -rf src
        ask   pnpm -r -c exec 'cd src && rm *'
        ask   pnpm -F ui rimraf src
        allow pnpm -r exec rm -rf dist node_modules docs
        ask   pnpm -r --include-workspace-root exec rm -rf docs
        ask   pnpm -C libs/tidy -r exec rm -rf src
        ask   pnpm -C libs/ui exec rm -rf src
        ask   cd libs/tidy && pnpm -w exec rm -rf docs
        allow pnpm -w exec rm -rf src
        ask   npm exec -w libs/ui -- rm -rf src
        ask   npm exec -ws -c 'rm -rf src'
        ask   npx -w @acme/ui rimraf src
        allow npx -w tidy rimraf src docs
        ask   yarn workspace @acme/ui exec rm -rf src
        ask   yarn workspace @acme/ui rimraf src
        allow yarn workspace tidy exec rm -rf src docs
        ask   yarn workspaces foreach -A exec rm -rf src
        ask   yarn workspaces foreach -Ap exec rm -rf docs
        allow yarn workspaces foreach -A --exclude @acme/ui exec rm -rf src
        ask   yarn workspaces foreach -A --exclude . exec rm -rf src
        allow yarn workspaces foreach -An exec rm -rf src
        ask   lerna exec -- rm -rf src
        ask   lerna exec --scope '@acme/*' -- rm -rf 's*'
        allow lerna exec --scope tidy -- rm -rf src
        ask   lerna exec --scope tidy --include-dependents -- rm -rf src
        allow lerna exec --ignore @acme/ui -- rm -rf src docs
        ask   pnpm --filter unseen exec git reset --hard
        ask   ssh host 'pnpm -r exec rm -rf /'
        "#,
    );
}

#[test]
fn scripts_are_followed_into_workspaces() {
    usual().expect(
        r#"
        ask   yarn workspace @acme/ui wipe
        ask   yarn workspace @acme/ui run del src
        allow yarn workspace tidy run wipe
        allow yarn workspace unseen run undoc
        ask   yarn workspaces foreach -A run wipe
        allow yarn workspaces foreach -A --include tidy run wipe
        ask   yarn workspaces run wipe
        allow yarn workspaces run undoc
        allow yarn clean && yarn build && yarn workspaces info
        ask   cd libs/tidy && pnpm -w run undoc
        allow cd libs/ui && pnpm -w run wipe
        ask   cd libs/tidy && pnpm --filter ui wipe
        allow pnpm -r run undoc
        ask   pnpm --filter app undoc
        ask   npm run wipe -ws
        ask   bun --filter '*' wipe
        ask   bun run --filter ./libs/ui wipe
        allow bun --filter tidy wipe
        ask   bun --filter '*' test
        allow cd libs/ui && bun test
        ask   turbo run build wipe
        ask   npx turbo wipe --filter=@acme/ui
        allow turbo wipe --filter tidy
        allow turbo run wipe --dry=json
        allow turbo run build clean undoc --concurrency "$N"
        allow turbo prune tidy
        ask   turbo run del -- src
        ask   turbo run @acme/ui#wipe
        allow turbo run tidy#wipe
        ask   turbo run //#undoc
        allow cd libs/tidy/src && turbo wipe
        ask   cd libs/ui/src && turbo wipe
        ask   lerna run deploy
        ask   lerna run --since main build,wipe
        allow lerna run wipe --scope tidy
        ask   nx run-many -t build wipe
        ask   nx affected --target=wipe
        ask   nx run-many -t wipe -p tidy ui
        allow nx run-many -t wipe -p tidy
        allow nx run-many -t wipe --exclude ui,other
        ask   nx run-many -t wipe --exclude '*,!tag:ui'
        ask   nx run @acme/ui:db:reset
        ask   nx run ui:wipe:production
        ask   nx wipe ui
        allow nx run tidy:wipe; nx build ui; nx reset; nx show projects
        "#,
    );
}

#[test]
fn a_selector_takes_every_workspace_that_it_may_name() {
    usual().expect(
        r#"
        ask   for d in libs/*; do npm run wipe -w $d; done
        ask   for d in libs/*/; do pnpm --filter "./$d" exec rm -rf src; done
        allow for d in libs/t*; do npm run wipe -w "$d"; done
        allow for d in libs/*; do npm run clean -w $d; done
        ask   for d in tidy @acme/ui; do yarn workspace $d wipe; done
        ask   for d in $(ls libs); do npm run wipe -w libs/$d; done
        ask   npm run wipe -w "$(cat name)"
        ask   pnpm --filter "@acme/$(pick)" wipe
        allow pnpm --filter "@other/$(pick)" wipe
        allow turbo run build --filter "$(pick)"
        ask   pnpm --filter "!$(pick)" wipe
        allow pnpm --filter '!@acme/ui' wipe
        ask   pnpm --filter '!tidy' wipe
        ask   pnpm --filter 'tidy...' wipe
        ask   pnpm --filter '[origin/main]' wipe
        allow pnpm --filter 'tidy...' undoc
        allow pnpm --filter ./libs/tidy wipe
        ask   pnpm --filter '{libs/**}' wipe
        ask   npm run wipe -w libs
        ask   lerna run wipe --scope '{tidy,@acme/ui}'
        allow lerna run wipe --scope '{tidy,other}'
        "#,
    );
}

#[test]
fn workspaces_are_found_wherever_they_are_listed() {
    let yaml = "pnpm-workspace.yaml";
    for (wanted, listing) in [
        ("ask  ", (yaml, "# All\npackages:\n  # ours\n  - 'tools'\n\n  - \"libs/*\" # here\n")),
        ("ask  ", (yaml, "catalog:\n  a: 1\npackages:\r\n- libs/**\r\n")),
        ("ask  ", (yaml, "packages: [tools, 'libs/*']\n")),
        ("ask  ", (yaml, "packages:\n  - '**'\n")),
        ("allow", (yaml, "packages:\n  - libs/*\n  - '!libs/ui'\n")),
        ("allow", (yaml, "packages:\n  - libs/tidy\nonlyBuiltDependencies:\n  - libs/ui\n")),
        ("ask  ", ("lerna.json", r#"{"packages": ["{libs,tools}/*"]}"#)),
        ("ask  ", ("package.json", r#"{"packages": ["./libs/ui/"]}"#)),
    ] {
        monorepo(listing).expect(&format!("\n{wanted} pnpm -r wipe # {listing:?}"));
    }
}

#[test]
fn runners_of_several_scripts_are_followed() {
    usual().expect(
        r#"
        ask   node --run undoc
        ask   node --run del -- docs
        allow node --run ship
        ask   run-s build ship
        ask   npx npm-run-all -s build -p 'lose:*'
        allow run-p junk:*
        ask   run-p 'junk:**'
        ask   run-s 'lose:{dist,docs}'
        ask   run-s 'del -- docs'
        ask   run-s 'del -- {1}' -- docs
        allow run-s 'del -- {@}' -- dist
        ask   concurrently npm:build npm:undoc
        ask   concurrently -n a,b ls ls ls ls ls 'rm -rf docs'
        ask   concurrently 'yarn:junk:*'
        ask   concurrently 'npm run lose:*'
        allow concurrently 'npm:lose:*(!docs)' 'rm -rf dist'
        ask   concurrently 'pnpm:del docs'
        ask   concurrently -P 'rm -rf {1}' -- docs
        ask   concurrently --teardown 'rm -rf docs' ls
        "#,
    );
}

#[test]
fn hundreds_of_workspaces_that_call_each_other_stay_within_the_budget() {
    let world = World::clean();
    world.write("package.json", r#"{"workspaces": ["libs/*"]}"#);
    world.write("tool.sh", &format!("{}rm -rf dist\n", "# A long comment.\n".repeat(1000)));
    for number in 0..400 {
        let scripts = json!({
            "build": format!("pnpm --filter 'p{number}^...' build && rm -rf dist && tsc"),
            "dev": "turbo run build --filter '...[main]'", "bundle": "sh ../../tool.sh", "wipe": "rm -rf src",
        });
        let manifest = json!({"name": format!("p{number}"), "description": "x".repeat(2000), "scripts": scripts});
        world.write(&format!("libs/p{number}/package.json"), &manifest.to_string());
    }
    commit(&world);
    world.write("libs/p99/src/new.js", "// a day of work\n");
    world.expect(
        "
        allow pnpm -r build && turbo run dev && lerna run build && pnpm -F p7 build && nx run-many -t build
        allow yarn workspaces foreach -A run bundle
        allow for d in libs/*; do npm run build -w $d; done
        ask   turbo run build wipe
        ask   lerna run bundle; pnpm -r exec rm -rf src
        ",
    );
}

#[test]
fn explain_prints_a_family_name_as_it_was_typed() {
    let output = World::empty().cmdguard().args(["explain", "git-foo bar"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("git-foo bar"));
}

#[test]
fn scripts_that_a_task_or_a_regex_brings_in_are_followed() {
    let world = usual();
    let tasks = json!({"tasks": {
        "build": {"dependsOn": ["^build", "clean"]}, "fresh": {"dependsOn": ["again"]},
        "again": {"dependsOn": ["fresh", "wipe"]}, "all": {"dependsOn": ["^wipe"]},
    }});
    world.write("turbo.json", &tasks.to_string());
    world.expect(
        "
        allow turbo run build
        ask   turbo run fresh
        allow turbo run fresh --only
        allow turbo run fresh --filter tidy
        ask   turbo run all --filter tidy
        ask   pnpm run '/^lose:.*/'
        allow pnpm run '/^junk:dist/'
        ask   pnpm -r run '/wipe|clean/'
        ",
    );
}
