// The part of the benchmark that needs Node. `bench/compare` starts it in a scratch home and project.
//
//   checks [PEER]   times the extension in real pi, and cc-safety-net, on the JSON list of commands on stdin
//   start-up        prints how long pi takes to start with no extension, an empty one, and ours

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { COMMANDS, TIMINGS, timeEach } from "./extension-probe.ts";

const ROOT = resolve(import.meta.dirname, "..");
const PI = [join(ROOT, "node_modules/.bin/pi"), "--no-session"];
const STARTS = 40;
process.env.PI_OFFLINE = "1";
// Apart from the home directory, or the extension's starter file would be a layer in later measurements.
process.env.PI_CODING_AGENT_DIR = join(homedir(), "bench-agent");

async function checks(peer: string | undefined) {
  fs.writeFileSync(COMMANDS, fs.readFileSync(0));
  const probe = join(import.meta.dirname, "extension-probe.ts");
  execFileSync(process.execPath, [...PI, "-e", probe, "-p", "/probe"], { input: "" });
  const extension: number[] = JSON.parse(fs.readFileSync(TIMINGS, "utf8"));
  if (!peer) return { extension, safetyNet: [] };
  const { checkCommand } = await import(pathToFileURL(resolve(peer, "dist/api.js")).href);
  const cwd = process.cwd();
  return { extension, safetyNet: await timeEach((command) => checkCommand({ command, cwd })) };
}

/** Milliseconds until pi answers its first request. */
async function start(extension: string[]): Promise<number> {
  const began = performance.now();
  const pi = spawn(process.execPath, [...PI, ...extension, "--mode", "rpc"]);
  const closed = once(pi, "close");
  pi.stdin.write('{"type":"get_state"}\n');
  for await (const line of createInterface(pi.stdout)) {
    if (JSON.parse(line).type !== "response") continue;
    const elapsed = performance.now() - began;
    pi.stdin.end();
    pi.stdout.resume();
    await closed;
    return elapsed;
  }
  throw new Error("pi did not start");
}

/** Any extension makes pi load its TypeScript loader, so an empty one is measured as well. */
async function startUp() {
  const empty = join(homedir(), "empty.ts");
  fs.writeFileSync(empty, "export default () => {};\n");
  const runs = [[], ["-e", empty], ["-e", ROOT]].map((flags) => ({ flags, times: [] as number[] }));
  for (let round = 0; round < STARTS; round++) {
    for (const { flags, times } of runs) times.push(await start(flags));
  }
  return runs.map(({ times }) => times.toSorted((a, b) => a - b)[STARTS / 2]);
}

const [mode, peer] = process.argv.slice(2);
console.log(JSON.stringify(mode === "checks" ? await checks(peer) : await startUp()));
