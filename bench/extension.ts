// Measures the pi extension, and prints JSON:
//
//   CMDGUARD_BIN=target/release/cmdguard node bench/extension.ts PEER CORPUS [STARTS]
//
// PEER is the folder of an installed cc-safety-net, and CORPUS holds JSON lines with a `command`.
// The commands are only checked, never run. One counts as harmless if both guards allow it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { type Timing, timeEach } from "./extension-probe.ts";

const [peer, corpus, starts = "40"] = process.argv.slice(2);
if (!peer || !corpus) throw new Error("usage: node bench/extension.ts PEER CORPUS [STARTS]");

const ROOT = resolve(import.meta.dirname, "..");
const PI = [join(ROOT, "node_modules/.bin/pi"), "--no-session"];
const home = fs.mkdtempSync(join(tmpdir(), "cmdguard-bench-"));
process.on("exit", () => fs.rmSync(home, { recursive: true, force: true }));
const cwd = join(home, "project");
execFileSync("git", ["init", "-q", cwd]);
Object.assign(process.env, {
  HOME: home,
  XDG_STATE_HOME: join(home, "state"),
  PI_CODING_AGENT_DIR: join(home, "agent"),
  PI_OFFLINE: "1",
  CMDGUARD_BIN: resolve(process.env.CMDGUARD_BIN ?? join(ROOT, "target/release/cmdguard")),
  BENCH_CORPUS: resolve(corpus),
  BENCH_TIMINGS: join(home, "timings.json"),
});

function quantile(values: number[], share: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? Number.NaN;
  return round(value);
}

function round(value: number): number {
  return Math.round(value * 10) / 10;
}

async function checks(peerFolder: string) {
  const probe = join(import.meta.dirname, "extension-probe.ts");
  execFileSync(process.execPath, [...PI, "-e", probe, "-p", "/probe"], { cwd, stdio: "ignore" });
  const ours: Timing[] = JSON.parse(fs.readFileSync(join(home, "timings.json"), "utf8"));
  const { checkCommand } = await import(pathToFileURL(resolve(peerFolder, "dist/api.js")).href);
  const theirs = await timeEach((command) => checkCommand({ command, cwd }).kind === "allow");

  const harmless = (timings: Timing[]) =>
    timings.filter((_, at) => ours[at]?.allowed && theirs[at]?.allowed).map(({ micros }) => micros);
  const summary = (micros: number[]) => ({
    medianUs: quantile(micros, 0.5),
    p99Us: quantile(micros, 0.99),
  });
  const [cmdguard, ccSafetyNet] = [summary(harmless(ours)), summary(harmless(theirs))];
  const timesFaster = round(ccSafetyNet.medianUs / cmdguard.medianUs);
  return { harmlessCommands: harmless(ours).length, cmdguard, ccSafetyNet, timesFaster };
}

/** Milliseconds until pi answers its first request. */
async function start(extension: string[]): Promise<number> {
  const began = performance.now();
  const pi = spawn(process.execPath, [...PI, ...extension, "--mode", "rpc"], { cwd });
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
async function startUp(rounds: number) {
  const empty = join(home, "empty.ts");
  fs.writeFileSync(empty, "export default () => {};\n");
  const [none, other, ours] = [[], [], []] as [number[], number[], number[]];
  for (let round = 0; round < rounds; round++) {
    none.push(await start([]));
    other.push(await start(["-e", empty]));
    ours.push(await start(["-e", ROOT]));
  }
  const [noExtensionMs, emptyExtensionMs, cmdguardMs] = [
    quantile(none, 0.5),
    quantile(other, 0.5),
    quantile(ours, 0.5),
  ];
  return {
    noExtensionMs,
    emptyExtensionMs,
    cmdguardMs,
    percentOverNone: round((cmdguardMs / noExtensionMs - 1) * 100),
    percentOverEmpty: round((cmdguardMs / emptyExtensionMs - 1) * 100),
  };
}

const report = { check: await checks(peer), startUp: await startUp(Number(starts)) };
console.log(JSON.stringify(report, null, 2));
