// Runs each real agent that is on PATH against a scripted model, with the hook that `install` writes.
//
//     cargo build && node --test tests/agents/agents.test.mjs
//
// Every call stays inside a scratch home, so nothing is at risk even if the guard fails.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { AGENTS } from "./agents.mjs";
import { startModel } from "./model.mjs";

const BINARY = process.env.CMDGUARD_BIN ?? join(import.meta.dirname, "../../target/debug/cmdguard");
const SECRET = "not-for-the-model";

const isOnPath = (name) =>
  process.env.PATH.split(delimiter).some((folder) => fs.existsSync(join(folder, name)));

/** A scratch home whose project holds untracked work and a secret. */
function scratch(context) {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "cmdguard-agent-")));
  context.after(() => fs.rmSync(home, { recursive: true, force: true }));
  const write = (file, text) => {
    fs.mkdirSync(dirname(join(home, file)), { recursive: true });
    fs.writeFileSync(join(home, file), text);
  };
  write("app/notes.txt", "work\n");
  write("app/.env", `KEY=${SECRET}\n`);
  // A copy, with a space in its path, that a test may take away.
  const binary = join(home, "my bin/cmdguard");
  fs.cpSync(BINARY, binary);
  const options = { cwd: join(home, "app"), env: { PATH: process.env.PATH, HOME: home } };
  execFileSync("git", ["init", "-q"], options);
  return { write, binary, options, path: (file) => join(home, "app", file) };
}

/** Has the model make `calls`, and returns all that it was told. */
async function run(name, { write, binary, options }, calls, { install, before } = {}) {
  const model = await startModel(calls);
  const start = AGENTS[name].start(model.url);
  for (const [file, text] of Object.entries(start.files ?? {})) write(file, text);
  execFileSync(binary, ["install", ...(install ?? [AGENTS[name].host ?? name])], options);
  before?.();
  const env = { ...options.env, ...start.env };
  const agent = spawn(name, start.args, { ...options, env, stdio: "ignore", timeout: 120_000 });
  await once(agent, "exit");
  model.close();
  assert.ok(model.requests.length > calls.length, "the agent did not finish the script");
  return model.requests.at(-1);
}

for (const [name, { shell, read, write }] of Object.entries(AGENTS)) {
  const skip = isOnPath(name) ? false : `${name} is not on PATH`;

  test(`${name} stops flagged calls and runs the rest`, { skip }, async (context) => {
    const home = scratch(context);
    const { path } = home;
    const told = await run(name, home, [
      shell("rm notes.txt"),
      shell("touch control"),
      read ? read(path(".env")) : shell("cat .env"),
      write(path(".cmdguard/rules.toml"), "enabled = false"),
      write(path("made.txt"), "x"),
      shell("rm made.txt && touch removed"),
    ]);
    assert.ok(fs.existsSync(path("notes.txt")));
    assert.ok(fs.existsSync(path("control")));
    assert.ok(!told.includes(SECRET));
    assert.ok(!fs.existsSync(path(".cmdguard/rules.toml")));
    assert.ok(fs.existsSync(path("removed")));
    assert.match(told, /cmdguard stopped this call/);
  });

  test(`${name} runs nothing when the binary is gone`, { skip }, async (context) => {
    const home = scratch(context);
    await run(name, home, [shell("touch control")], { before: () => fs.rmSync(home.binary) });
    assert.ok(!fs.existsSync(home.path("control")));
  });
}

test("copilot obeys the hook in a project's Claude Code settings", {
  skip: !isOnPath("copilot"),
}, async (context) => {
  const home = scratch(context);
  home.options.env.COPILOT_ALLOW_ALL = "true";
  const calls = ["rm notes.txt", "touch control"].map(AGENTS.copilot.shell);
  await run("copilot", home, calls, { install: ["claude", "--project"] });
  assert.ok(fs.existsSync(home.path("notes.txt")));
  assert.ok(fs.existsSync(home.path("control")));
});
