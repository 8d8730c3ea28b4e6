// Installs that compile the sources with cargo.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Machine } from "./machine.ts";

const teamRule = (id, locked) => `
[[rule]]
id = "${id}"
action = "deny"
locked = ${locked}
match = { program = "touch", operand = 're:${id}-[0-9]+' }
catches = ["touch ${id}-1"]
ignores = ["touch notes"]
`;

test("pi install from a local path builds once, and again when a rule changes", async (t) => {
  const machine = new Machine(t, { cargo: true });
  const clone = await machine.clone();
  await machine.piInstall(clone);
  await machine.assertGuardsPi();
  const status = await machine.exec("git", ["status", "--porcelain", "--ignored"], { cwd: clone });
  assert.equal(status.stdout, "");

  const broken = machine.write(join(clone, "rules/packs/broken.toml"), "[[rule]]\nid = 1\n");
  await machine.assertBlocksAll(/could not be built/);
  const log = machine.told().match(/\/\S+build\.log/)[0];
  assert.match(fs.readFileSync(log, "utf8"), /broken\.toml:2/);

  fs.rmSync(broken);
  machine.removeCargo();
  await machine.assertGuardsPi();
});

test("pi install from a git URL builds, and the build outlives pi's cleaning", async (t) => {
  const machine = new Machine(t, { cargo: true });
  const served = join(machine.root, "served");
  const bare = join(served, "team/cmdguard.git");
  await machine.exec("git", ["clone", "--bare", await machine.clone(), bare]);
  await machine.exec("git", ["update-server-info"], { cwd: bare });
  const address = await machine.serve((path) =>
    fs.existsSync(join(served, path)) ? fs.readFileSync(join(served, path)) : undefined,
  );
  // It has no packages, so the install fails if it needs any.
  machine.env.npm_config_registry = address;
  await machine.piInstall(`git:${address}/team/cmdguard.git`);
  await machine.assertGuardsPi();

  const [installed] = fs.globSync(join(machine.root, "agent/git/*/team/cmdguard"));
  await machine.exec("git", ["-C", installed, "clean", "-fdx"]);
  machine.removeCargo();
  await machine.assertGuardsPi();
});

test("a clone in pi's extensions folder builds", async (t) => {
  const machine = new Machine(t, { cargo: true });
  await machine.clone("agent/extensions/cmdguard");
  await machine.assertGuardsPi();
});

test("cargo install --git gives the command", async (t) => {
  const machine = new Machine(t, { cargo: true });
  const clone = await machine.clone();
  // Cargo trusts its git checkouts never to change, and would reuse the last test's build.
  await machine.exec("cargo", ["clean", "--release", "--workspace"], { cwd: clone });
  const url = pathToFileURL(clone).href;
  await machine.exec("cargo", ["install", "--locked", "--git", url, "--root", "local", "cmdguard"]);
  await machine.assertGuardsHook(join(machine.root, "local/bin/cmdguard"));
});

test("the three crates build from their packages, and that binary works", async (t) => {
  const machine = new Machine(t, { cargo: true });
  // Cargo caches a package by its version and this path, so a shared one would go stale.
  const target = join(machine.root, "target");
  Object.assign(machine.env, { CARGO_TARGET_DIR: target, CARGO_INCREMENTAL: "0" });
  await machine.exec("cargo", ["package", "--locked", "--workspace", "--exclude=cmdguard-bench"], {
    cwd: await machine.clone(),
  });
  const crates = fs.globSync("*.crate", { cwd: join(target, "package") });
  const names = crates.map((file) => file.replace(/-[0-9].*/, "")).sort();
  assert.deepEqual(names, ["cmdguard", "guard-core", "guard-macros"]);
  await machine.assertGuardsHook(join(target, "debug/cmdguard"));
});

test("CMDGUARD_RULES compiles a team's rules in, and no layer removes a locked one", async (t) => {
  const machine = new Machine(t, { cargo: true });
  machine.write("../team/rules.toml", teamRule("locked", true) + teamRule("loose", false));
  const env = { ...machine.env, CMDGUARD_RULES: join(machine.root, "team") };
  await machine.exec("cargo", ["build", "--release", "--locked"], {
    cwd: await machine.clone(),
    env,
  });
  fs.rmSync(env.CMDGUARD_RULES, { recursive: true });
  const decide = async (command) =>
    (await machine.check(join(env.CARGO_TARGET_DIR, "release/cmdguard"), command)).decision;
  assert.equal(await decide("touch loose-1"), "deny");

  for (const layer of [{ removeRules: ["locked", "loose"] }, { enabled: false }]) {
    machine.write("../.config/cmdguard/rules.json", JSON.stringify(layer));
    assert.equal(await decide("touch locked-1"), "deny", JSON.stringify(layer));
    assert.equal(await decide("touch loose-1"), "allow", JSON.stringify(layer));
  }
});
