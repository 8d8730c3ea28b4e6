import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { BINARY, bash, flagged, Scratch, until } from "./scratch.ts";

class Client {
  events = [];

  constructor(scratch) {
    const options = { cwd: scratch.project, env: scratch.env, stdio: ["pipe", "pipe", "inherit"] };
    this.pi = spawn(process.execPath, [...scratch.argv, "--mode", "rpc"], options);
    const closed = once(this.pi, "close");
    scratch.stops.push(() => this.pi.stdin.end() && closed);
    createInterface(this.pi.stdout).on("line", (line) => this.events.push(JSON.parse(line)));
  }

  send(message) {
    this.pi.stdin.write(`${JSON.stringify(message)}\n`);
  }

  prompt(message = "go") {
    this.send({ type: "prompt", message });
  }

  /** Takes the first event of this type, or request for this UI method. */
  next(kind) {
    const take = () => {
      const at = this.events.findIndex(({ type, method }) => kind === (method ?? type));
      return at >= 0 && this.events.splice(at, 1)[0];
    };
    return until(take, () => `No ${kind} in ${JSON.stringify(this.events)}`);
  }

  respond({ id }, response) {
    this.send({ type: "extension_ui_response", id, ...response });
  }

  /** Answers the next dialog with the option that starts so, and the editor with `text`. */
  async choose(start, text) {
    const dialog = await this.next("select");
    this.respond(dialog, {
      value: dialog.options.find((option) => option.startsWith(start)) ?? start,
    });
    if (text) this.respond(await this.next("editor"), { value: text });
    return dialog;
  }
}

const each = (...names) => names.map((name) => [bash(flagged(name))]);

test("each of the five choices does what it says", async (t) => {
  const turns = each("allowed", "allowed", "edited", "blocked", "blocked", "told", "rule", "after");
  const scratch = new Scratch(t, turns);
  const client = new Client(scratch);
  client.prompt();
  const { title } = await client.choose("Allow this command");
  assert.match(title, /chmod 777 allowed[\s\S]*permissive-permissions/);
  await client.choose("Edit", "touch replacement");
  await client.choose("Block");
  await client.choose("Custom", "use mode 644");
  await client.choose("Allow this rule");
  await client.next("agent_settled");
  assert.deepEqual(scratch.files(), ["after", "allowed", "replacement", "rule"]);
  assert.match(scratch.told("user"), /touch replacement.*chmod 777 told.*use mode 644/);
  const status = client.events.findLast((event) => event.method === "setStatus");
  assert.equal(status.statusText, "guard: 5 asked, 5 allowed, 3 blocked");
});

test("only an exact label allows, and cancelling or aborting blocks", async (t) => {
  const scratch = new Scratch(t, each("a", "b", "c"));
  const client = new Client(scratch);
  client.prompt();
  await client.choose("allow");
  client.respond(await client.next("select"), { cancelled: true });
  await client.next("select");
  client.send({ type: "abort" });
  await client.next("agent_settled");
  assert.deepEqual(scratch.files(), []);
  assert.match((await client.next("notify")).message, /cancelled/);
});

test("an unanswered dialog blocks when its time is up", async (t) => {
  const scratch = new Scratch(t, each("a"), { config: { dialogTimeoutMs: 10_000 } });
  const client = new Client(scratch);
  client.prompt();
  await client.next("agent_settled");
  assert.deepEqual(scratch.files(), []);
  assert.match(scratch.told(), /Nobody answered in time/);
});

test("nested calls queue, and each profits from the answer before", async (t) => {
  const calls = ["a", "b", "c"].map((name) => `tools.bash({ command: "${flagged(name)}" })`);
  const turns = [[["codemode", { code: `await Promise.allSettled([${calls}]);` }]]];
  const scratch = new Scratch(t, turns, { args: ["--tools", "+codemode"] });
  const client = new Client(scratch);
  client.prompt();
  assert.match((await client.choose("Block")).title, /777 a/);
  assert.match((await client.choose("Allow this rule")).title, /777 b/);
  await client.next("agent_settled");
  assert.deepEqual(scratch.files(), ["b", "c"]);
  assert.equal(client.events.filter((event) => event.method === "select").length, 0);
});

test("a killed matcher blocks one call, and the next starts it again", async (t) => {
  const scratch = new Scratch(t, [[bash("touch a")], [bash("touch b")], ...each("c")]);
  scratch.replaceMatcher(`echo $$ >"$HOME/pid"; exec "${BINARY}" "$@"`);
  const client = new Client(scratch);
  await client.next("setStatus");
  process.kill(Number(readFileSync(join(scratch.root, "pid"), "utf8")), "SIGKILL");
  client.prompt();
  await client.choose("Block");
  await client.next("agent_settled");
  assert.deepEqual(scratch.files(), ["b"]);
  assert.match(scratch.told(), /ended \(SIGKILL\)/);
});

test("a new session forgets approvals, and the user's own commands are not checked", async (t) => {
  const scratch = new Scratch(t, each("a"));
  const client = new Client(scratch);
  client.send({ type: "bash", command: flagged("own") });
  await client.next("response");
  for (const choice of ["Allow this rule", "Block"]) {
    client.prompt();
    await client.choose(choice);
    await client.next("agent_settled");
    client.events.length = 0;
    client.send({ type: "new_session" });
    await client.next("response");
  }
  assert.deepEqual(scratch.files(), ["a", "own"]);
});

test("/guard trust shows what would loosen, and waits for a yes", async (t) => {
  const scratch = new Scratch(t, each("a"));
  scratch.write(".pi/command-guard/rules.json", '{"removeRules": ["permissive-permissions"]}');
  const client = new Client(scratch);
  assert.match((await client.next("notify")).message, /\/guard trust/);
  for (const confirmed of [false, true]) {
    client.prompt("/guard trust");
    const question = await client.next("confirm");
    assert.match(question.message, /permissive-permissions/);
    client.respond(question, { confirmed });
    await client.next("response");
  }
  client.prompt();
  await client.next("agent_settled");
  assert.deepEqual(scratch.files(), [".pi", "a"]);
});
