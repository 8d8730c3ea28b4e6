// A throwaway home and project for one run of real pi.
//
// Commands here really run when the guard lets them, or fails. So each may touch
// nothing but its own project folder.

import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export const run = promisify(execFile);
export const ROOT = resolve(import.meta.dirname, "../..");
export const BINARY = resolve(process.env.CMDGUARD_BIN ?? join(ROOT, "target/debug/cmdguard"));
const PI = join(ROOT, "node_modules/.bin/pi");

/** Harmless, but the rule `permissive-permissions` asks about it. It leaves the file `name`. */
export const flagged = (name) => `touch ${name} && chmod 777 ${name}`;
export const bash = (command, more = {}) => ["bash", { command, ...more }];

export class Scratch {
  /** `config` is the user's layer, and `settings` are pi's own. */
  constructor(t, turns, { config = {}, settings = {}, env = {}, args = [] } = {}) {
    this.root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "cmdguard-")));
    this.project = join(this.root, "project");
    this.stops = [];
    t.after(async () => {
      for (const stop of this.stops) await stop();
      fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    });
    fs.mkdirSync(this.project);
    this.write("../agent/command-guard/rules.json", JSON.stringify(config));
    this.write("../agent/settings.json", JSON.stringify({ quietStartup: true, ...settings }));
    this.env = {
      PATH: process.env.PATH,
      LANG: "C.UTF-8",
      HOME: this.root,
      PI_CODING_AGENT_DIR: join(this.root, "agent"),
      PI_OFFLINE: "1",
      CMDGUARD_BIN: BINARY,
      SCRIPT: JSON.stringify(turns),
      TRANSCRIPT: join(this.root, "transcript.json"),
      ...env,
    };
    const extensions = ["-e", join(import.meta.dirname, "faux.ts"), "-e", ROOT];
    this.argv = [PI, "--no-session", ...extensions, "--model", "faux/faux-1", ...args];
  }

  write(path, content) {
    const file = resolve(this.project, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode: 0o755 });
    return file;
  }

  /** Puts a shell script in the binary's place. */
  replaceMatcher(script) {
    this.env.CMDGUARD_BIN = this.write("../matcher", `#!/bin/sh\n${script}\n`);
  }

  /** The files that commands have left in the project. */
  files() {
    return fs.readdirSync(this.project).sort();
  }

  /** What the model was told in this role. */
  told(role = "toolResult") {
    const messages = JSON.parse(fs.readFileSync(this.env.TRANSCRIPT, "utf8"));
    return JSON.stringify(messages.filter((message) => message.role === role));
  }

  /** Runs pi to its end, which has to come by itself and with status 0. */
  pi(...args) {
    const options = { cwd: this.project, env: this.env, timeout: 90_000, killSignal: "SIGKILL" };
    const running = run(process.execPath, [...this.argv, ...args], options);
    running.child.stdin.end();
    return running;
  }
}

/** Polls until `probe` gives something, and fails with `describe()` if it never does. */
export async function until(probe, describe) {
  for (const end = Date.now() + 60_000; Date.now() < end; await sleep(100)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Gave up waiting. ${await describe()}`);
}
