import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, run, Scratch } from "./scratch.ts";

/** What reaches the terminal. It runs apart, because the test runner reads this process's output. */
async function raise(programs, cwd) {
  const source = `
    const { raise } = await import(${JSON.stringify(join(ROOT, "extension/alert.ts"))});
    const alive = setInterval(() => {}, 1000);
    await raise(${JSON.stringify({ programs, otherwise: "bell" })});
    clearInterval(alive);`;
  const options = { cwd, timeout: 60_000 };
  return (await run(process.execPath, ["--input-type=module", "-e", source], options)).stdout;
}

test("notifiers are tried in turn, with no shell, until one succeeds", async (t) => {
  const scratch = new Scratch(t, []);
  const programs = [["./missing"], ["false"], ["touch", "$(a); b"], ["touch", "late"]];
  assert.equal(await raise(programs, scratch.project), "");
  assert.deepEqual(scratch.files(), ["$(a); b"]);
});

test("a notifier that hangs is killed, and the bell rings instead", async () => {
  assert.equal(await raise([["sleep", "100"]]), "bell");
});
