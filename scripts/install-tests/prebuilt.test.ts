// The release script's artifacts, on a machine without Rust.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { ROOT, run } from "../../extension/test/scratch.ts";
import manifest from "../../package.json" with { type: "json" };
import { findTarget } from "../release/targets.ts";
import { Machine } from "./machine.ts";

const dist = fs.mkdtempSync(join(tmpdir(), "cmdguard-dist-"));
const release = `cmdguard-${manifest.version}-${findTarget().triple}`;
const platformPackage = `cmdguard-${process.platform}-${process.arch}`;

before(() => run(process.execPath, ["scripts/release.ts", "--out", dist], { cwd: ROOT }));
after(() => fs.rmSync(dist, { recursive: true }));

/** Points npm at a registry that holds only these of the packed packages. */
async function publish(machine, names) {
  const served = new Map();
  const registry = await machine.serve((path) => served.get(path));
  for (const name of names) {
    const file = `${name}-${manifest.version}.tgz`;
    const tarball = fs.readFileSync(join(dist, file));
    const packed = await run("tar", ["-xzOf", join(dist, file), "package/package.json"]);
    const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
    const entry = {
      ...JSON.parse(packed.stdout),
      dist: { tarball: `${registry}/${file}`, integrity },
    };
    assert.equal(entry.scripts, undefined, `${name} has scripts`);
    assert.equal(entry.private, undefined, `${name} cannot be published`);
    const versions = { [entry.version]: entry };
    served.set(
      `/${name}`,
      JSON.stringify({ name, "dist-tags": { latest: entry.version }, versions }),
    );
    served.set(`/${file}`, tarball);
  }
  machine.env.npm_config_registry = registry;
}

async function unpack(machine) {
  await machine.exec("tar", ["-xzf", join(dist, `${release}.tar.gz`)]);
  return join(machine.root, release);
}

async function installGlobally(machine) {
  const prefix = join(machine.root, "global");
  await machine.exec("npm", ["install", "--global", "--prefix", prefix, "cmdguard"]);
  machine.env.PATH += `:${prefix}/bin`;
}

test("the archive has a checksum, the licence, completions and a working binary", async (t) => {
  const machine = new Machine(t, { cargo: false });
  await run("shasum", ["-a", "256", "--check", `${release}.tar.gz.sha256`], { cwd: dist });
  const folder = await unpack(machine);
  assert.match(fs.readFileSync(join(folder, "LICENSE"), "utf8"), /^MIT License/);
  for (const file of ["cmdguard.bash", "_cmdguard", "cmdguard.fish", "_cmdguard.ps1"]) {
    assert.match(fs.readFileSync(join(folder, "completions", file), "utf8"), /explain/);
  }
  await machine.assertGuardsHook(join(folder, "cmdguard"));
});

// The static build has no unwind tables, so a crash ends otherwise than in the other tests' builds.
test("the binary stops a call when it runs out of memory", {
  skip: process.platform !== "linux",
}, async (t) => {
  const machine = new Machine(t, { cargo: false });
  const cmdguard = join(await unpack(machine), "cmdguard");
  const call = { tool_name: "Bash", tool_input: { command: ":;".repeat(500_000) } };
  const input = JSON.stringify({ ...call, cwd: machine.project });
  const capped = ["-c", 'ulimit -v 40000 && exec "$0" hook claude', cmdguard];
  await assert.rejects(machine.exec("sh", capped, { input }), { code: 2, stderr: /crashed/ });
});

test("the archive and the platform package carry the licences of what is in the binary", async (t) => {
  const machine = new Machine(t, { cargo: false });
  await machine.exec("tar", ["-xzf", join(dist, `${platformPackage}-${manifest.version}.tgz`)]);
  const words = ["tree", "--locked", "--package=cmdguard", "--edges=normal", "--prefix=none"];
  const { stdout } = await run("cargo", words, { cwd: ROOT });
  const crates = [...stdout.matchAll(/^(\S+) v(\S+)$/gm)];
  assert.ok(crates.some(([, name]) => name === "serde"));
  for (const folder of [await unpack(machine), join(machine.root, "package")]) {
    const read = (file) => fs.readFileSync(join(folder, "third-party", file), "utf8");
    const notices = read("crates.txt");
    for (const [, name, version] of crates)
      assert.ok(notices.includes(`\n${name} ${version} (`), name);
    assert.match(notices, /Permission is hereby granted/);
    assert.match(read("rust-standard-library.html"), /Rust Standard Library/);
    if (process.platform !== "linux") continue;
    assert.match(read("glibc.txt"), /statically linked with the GNU C Library/);
    assert.match(read("glibc-LGPL-2.1.txt"), /GNU LESSER GENERAL PUBLIC LICENSE/);
  }
});

test("the Linux binary is static and has a fixed address", {
  skip: process.platform !== "linux",
}, async (t) => {
  const binary = join(await unpack(new Machine(t, { cargo: false })), "cmdguard");
  const { stdout } = await run("readelf", ["--program-headers", binary], {
    env: { ...process.env, LC_ALL: "C" },
  });
  assert.match(stdout, /file type is EXEC/);
  assert.doesNotMatch(stdout, /INTERP|DYNAMIC/);
});

test("pi install npm: guards pi", async (t) => {
  const machine = new Machine(t, { cargo: false });
  await publish(machine, ["cmdguard", platformPackage]);
  await machine.piInstall("npm:cmdguard");
  await machine.assertGuardsPi();
});

test("npm install --global gives the command, and hooks get the native binary", async (t) => {
  const machine = new Machine(t, { cargo: false });
  await publish(machine, ["cmdguard", platformPackage]);
  await installGlobally(machine);
  await machine.assertGuardsHook("cmdguard");
  await assert.rejects(machine.exec("cmdguard", ["check", "git push --force"]), { code: 1 });
  await machine.exec("cmdguard", ["install", "claude"]);
  const settings = fs.readFileSync(join(machine.root, ".claude/settings.json"), "utf8");
  assert.match(settings, new RegExp(`node_modules/${platformPackage}/cmdguard`));
});

test("without the platform package, all is stopped with a repair, which works", async (t) => {
  const machine = new Machine(t, { cargo: false });
  const repair = new RegExp(`binary is missing.*optional dependency ${platformPackage}`);
  await publish(machine, ["cmdguard"]);
  await machine.piInstall("npm:cmdguard");
  await machine.assertBlocksAll(repair);
  await installGlobally(machine);
  await assert.rejects(machine.exec("cmdguard", ["hook", "claude"]), { code: 2, stderr: repair });

  machine.env.CMDGUARD_BIN = join(await unpack(machine), "cmdguard");
  await machine.assertGuardsPi();
});

test("a clone without cargo asks for Rust, or takes the binary on PATH", async (t) => {
  const machine = new Machine(t, { cargo: false });
  await machine.piInstall(await machine.clone());
  await machine.assertBlocksAll(/binary is missing/, /Install Rust/);
  machine.env.PATH += `:${await unpack(machine)}`;
  await machine.assertGuardsPi();
});

test("a binary of another protocol version stops all, with a repair", async (t) => {
  const machine = new Machine(t, { cargo: false });
  await publish(machine, ["cmdguard", platformPackage]);
  await machine.piInstall("npm:cmdguard");
  const matcher = join(machine.root, "agent/npm/node_modules/cmdguard/extension/matcher.ts");
  const source = fs.readFileSync(matcher, "utf8");
  fs.writeFileSync(matcher, source.replace(/PROTOCOL = \d+/, "PROTOCOL = 9999"));
  await machine.assertBlocksAll(/protocol/, /install/i);
});
