import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { bash, flagged, Scratch } from "./scratch.ts";

test("print mode blocks a flagged command by name, runs its control and exits", async (t) => {
  const scratch = new Scratch(t, [[bash(flagged("a")), bash("touch control")]]);
  assert.match((await scratch.pi("-p", "go")).stdout, /All done/);
  assert.deepEqual(scratch.files(), ["control"]);
  assert.match(scratch.told(), /permissive-permissions/);
});

test("JSON mode reports the block and keeps its output JSON", async (t) => {
  const scratch = new Scratch(t, [[bash(flagged("a"))]], { config: { typo: 1 } });
  const { stdout, stderr } = await scratch.pi("--mode", "json", "go");
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const end = events.find((event) => event.type === "tool_execution_end");
  assert.equal(end.isError, true);
  assert.match(JSON.stringify(end.result), /permissive-permissions/);
  assert.match(stderr, /typo/);
  assert.deepEqual(scratch.files(), []);
});

test("a missing binary blocks, and --no-guard works without one", async (t) => {
  const scratch = new Scratch(t, [[bash("touch a")]]);
  scratch.env.CMDGUARD_BIN = join(scratch.root, "missing");
  await scratch.pi("--no-guard=false", "-p", "go");
  assert.deepEqual(scratch.files(), []);
  assert.match(scratch.told(), /CMDGUARD_BIN names/);
  await scratch.pi("--no-guard", "-p", "go");
  assert.deepEqual(scratch.files(), ["a"]);
});

for (const [fault, script, cause] of [
  ["crashes", "exit 3", /ended \(status 3\)/],
  ["garbles its answer", "while read -r line; do echo allow; done", /could not be read/],
  [
    "gives no decision",
    `n=0; while read -r line; do echo "{\\"id\\":$((n += 1))}"; done`,
    /no decision/,
  ],
  ["hangs", "exec sleep 60", /did not answer/],
]) {
  test(`a matcher that ${fault} blocks the call and says how to repair it`, async (t) => {
    const scratch = new Scratch(t, [[bash("touch a")]]);
    scratch.replaceMatcher(script);
    await scratch.pi("-p", "go");
    assert.deepEqual(scratch.files(), []);
    assert.match(scratch.told(), cause);
    assert.match(scratch.told(), /cmdguard doctor|Install cmdguard again/);
  });
}

test("pi starts beside another extension that has --no-guard", async (t) => {
  const scratch = new Scratch(t, [[bash(flagged("a")), bash("touch control")]]);
  const source = `export default (pi) => pi.registerFlag("no-guard", { type: "boolean" });`;
  await scratch.pi("-e", scratch.write("../other.ts", source), "-p", "go");
  assert.deepEqual(scratch.files(), ["control"]);
});

test("shellCommandPrefix, file tools and siblings reach the matcher", async (t) => {
  const turns = [
    [bash("share a")],
    [["read", { path: ".env" }]],
    [["write", { path: "run.sh", content: flagged("b") }], bash("sleep 1; bash run.sh")],
  ];
  const settings = { shellCommandPrefix: `share() { ${flagged('"$1"')}; }` };
  const scratch = new Scratch(t, turns, { settings });
  scratch.write(".env", "KEY=made-up-value");
  await scratch.pi("-p", "go");
  assert.deepEqual(scratch.files(), [".env", "run.sh"]);
  assert.doesNotMatch(scratch.told(), /made-up-value/);
});

test("workflow counts runs, sees a change and steers the model", async (t) => {
  const check = [bash("pytest", { timeout: 30 })];
  const turns = [
    [bash("pytest")],
    check,
    check,
    check,
    [["write", { path: "a", content: "" }]],
    check,
  ];
  const scratch = new Scratch(t, turns, { config: { profiles: ["workflow"] } });
  scratch.write("../bin/pytest", "#!/bin/sh\ntouch run-$(ls | wc -l | tr -d ' ')\n");
  scratch.env.PATH = `${scratch.root}/bin:${scratch.env.PATH}`;
  await scratch.pi("-p", "go");
  assert.deepEqual(scratch.files(), ["a", "run-0", "run-1", "run-3"]);
  assert.match(scratch.told("user"), /validation-timeout.*validation-repeat/);
});

test("pi-codex-conversion's pre-check is joined, whichever loads first", async (t) => {
  for (const place of [1, -2]) {
    const nested = (cmd) => ["nested", { cmd }];
    const scratch = new Scratch(t, [[nested(flagged("a")), nested("ls")]]);
    scratch.argv.splice(place, 0, "-e", join(import.meta.dirname, "mock-code-mode.ts"));
    await scratch.pi("-p", "go");
    assert.match(scratch.told(), /permissive-permissions.*would run ls/);
  }
});

test("a slash command prints its answer where there is no UI", async (t) => {
  const scratch = new Scratch(t, []);
  const { stderr } = await scratch.pi("-p", '/guard check "chmod 777 a"');
  assert.match(stderr, /ask: chmod 777 a\n.*permissive-permissions/);
});
