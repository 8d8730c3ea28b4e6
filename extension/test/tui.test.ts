import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, flagged, Scratch, until } from "./scratch.ts";
import { DIALOG, Terminal } from "./terminal.ts";

test("each of the five choices, and Esc, does what it says", async (t) => {
  const names = ["allowed", "edited", "blocked", "told", "escaped", "rule", "after"];
  const scratch = new Scratch(
    t,
    names.map((name) => [bash(flagged(name))]),
  );
  const terminal = await Terminal.open(scratch);
  const dialogFor = (name) => terminal.sees(`│ touch ${name}`);
  assert.match(await terminal.go(), /HIGH .* permissive-permissions/);
  assert.equal((await terminal.tmux("display", "-p", "#{window_bell_flag}")).trim(), "1");
  await terminal.choose(1);

  await dialogFor("edited");
  await terminal.choose(3);
  await terminal.sees("Run this instead");
  await terminal.press("C-u");
  await terminal.enter("touch replacement");

  await dialogFor("blocked");
  await terminal.choose(4);

  await dialogFor("told");
  await terminal.choose(5);
  await terminal.sees("What should the model do");
  await terminal.enter("use mode 644");

  await dialogFor("escaped");
  await terminal.press("Escape");

  await dialogFor("rule");
  await terminal.choose(2);
  assert.match(await terminal.sees("All done"), /guard: 6 asked, 4 allowed, 3 blocked/);
  assert.deepEqual(scratch.files(), ["after", "allowed", "replacement", "rule"]);
  assert.match(scratch.told("user"), /chmod 777 told.*use mode 644/);
});

test("stray keys choose nothing, and the countdown blocks", async (t) => {
  const scratch = new Scratch(t, [[bash(flagged("a"))]], { config: { dialogTimeoutMs: 10_000 } });
  const terminal = await Terminal.open(scratch);
  await terminal.go();
  await terminal.press("s", "t", "e", "p", "Space", "1", "Enter");
  await terminal.sees(/Blocks in [1-5] s/);
  const screen = await terminal.sees("All done");
  assert.match(screen, /Nobody answered in time/);
  assert.doesNotMatch(screen, DIALOG);
  assert.deepEqual(scratch.files(), []);
});

test("/reload keeps the guard and forgets approvals, and `!` is not checked", async (t) => {
  const scratch = new Scratch(t, [[bash(flagged("a"))]]);
  const terminal = await Terminal.open(scratch);
  await terminal.go();
  await terminal.choose(2);
  await terminal.sees("All done");
  await terminal.enter("/reload");
  await terminal.sees(/Reloaded[\s\S]*guard: on/);
  await terminal.enter(`!${flagged("own")}`);
  await until(
    () => scratch.files().includes("own"),
    () => terminal.screen(),
  );
  await terminal.press("-l", "/guard allow-");
  await terminal.sees("allow-discard");
  await terminal.press("C-u");
  await terminal.go();
});

test("a long command in a small terminal opens at its flagged part, as plain text", async (t) => {
  const padding = (word) => Array.from({ length: 60 }, (_, line) => `: ${word}${line}`).join("\n");
  const command = `${padding("top")}\n${flagged("a")} # \x1b[2J\u202e\n${padding("end")}`;
  const scratch = new Scratch(t, [[bash(command)]]);
  const terminal = await Terminal.open(scratch, { columns: 36, rows: 18 });
  const screen = await terminal.go();
  for (const part of [
    "chmod 777 a",
    "\\u{1b}[2J\\u{202e}",
    "5. Custom instructions",
    "PgUp PgDn",
  ]) {
    assert.ok(screen.includes(part), `No ${part} in:\n${screen}`);
  }
  await terminal.press("-N", "100", "PageDown");
  await terminal.sees("│ : end59 ");
});
