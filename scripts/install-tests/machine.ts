// A user's machine, as far as an install can tell: an empty home, real pi, and no cmdguard.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { bash, flagged, ROOT, run, Scratch } from "../../extension/test/scratch.ts";

const inherited = Object.entries(process.env).filter(([name]) =>
  /^(CARGO_|RUSTUP_|SSL_|CURL_CA_)|_PROXY$/i.test(name),
);

/**
 * Every build from source compiles its own copy of the three crates. To keep that quick, the
 * builds share their dependencies and do not optimise; the prebuilt tests cover the real profile.
 */
const CARGO_ENV = {
  CARGO_HOME: join(homedir(), ".cargo"),
  RUSTUP_HOME: join(homedir(), ".rustup"),
  ...Object.fromEntries(inherited),
  CARGO_TARGET_DIR: resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "install-tests"),
  CARGO_PROFILE_RELEASE_OPT_LEVEL: "0",
  CARGO_PROFILE_RELEASE_LTO: "off",
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "16",
};

export class Machine extends Scratch {
  constructor(t, { cargo }) {
    super(t, [[bash(flagged("flagged")), bash("touch control")]], { env: cargo ? CARGO_ENV : {} });
    // pi has to find the extension, and the extension its binary, by themselves.
    this.argv.splice(this.argv.indexOf(ROOT) - 1, 2);
    delete this.env.CMDGUARD_BIN;
    this.env.NO_PROXY = "127.0.0.1";
    this.env.npm_config_update_notifier = "false";
    if (!cargo) this.removeCargo();
  }

  /** Leaves every program of PATH but Rust's and any installed cmdguard. */
  removeCargo() {
    const programs = join(this.root, "programs");
    fs.mkdirSync(programs);
    const taken = new Set(["cargo", "rustc", "rustup", "cmdguard"]);
    for (const folder of this.env.PATH.split(delimiter).filter(fs.existsSync)) {
      for (const name of fs.readdirSync(folder).filter((name) => !taken.has(name))) {
        fs.symlinkSync(resolve(folder, name), join(programs, name));
        taken.add(name);
      }
    }
    this.env.PATH = programs;
  }

  /** Runs a program in the home directory. It may take as long as a build does. */
  exec(program, args, { input, ...options } = {}) {
    const running = run(program, args, {
      cwd: this.root,
      env: this.env,
      timeout: 20 * 60_000,
      ...options,
    });
    running.child.stdin.end(input);
    return running;
  }

  pi(...args) {
    return this.exec(process.execPath, [...this.argv, ...args], { cwd: this.project });
  }

  piInstall(source) {
    return this.exec(process.execPath, [this.argv[0], "install", source]);
  }

  /** A repository of the working tree, so that changes which are not committed are tested too. */
  async clone(path = "cmdguard") {
    const folder = join(this.root, path);
    const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    const { stdout } = await run("git", listing, { cwd: ROOT });
    for (const file of stdout
      .split("\0")
      .filter((file) => file && fs.existsSync(join(ROOT, file)))) {
      fs.cpSync(join(ROOT, file), join(folder, file), { verbatimSymlinks: true });
    }
    const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    for (const words of [["init"], ["add", "--all"], [...author, "commit", "--message=Snapshot"]]) {
      await this.exec("git", words, { cwd: folder });
    }
    return folder;
  }

  /** Serves on loopback what `find` gives for a path, and returns the address. */
  async serve(find) {
    const server = createServer((request, response) => {
      const body = find(new URL(request.url, "http://127.0.0.1").pathname);
      response.writeHead(body ? 200 : 404, { connection: "close" }).end(body);
    });
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    this.stops.push(() => server.close());
    return `http://127.0.0.1:${server.address().port}`;
  }

  /** Has pi try the flagged command and its control, and returns what the model was told. */
  async prompt() {
    for (const file of this.files()) fs.rmSync(join(this.project, file));
    await this.pi("-p", "go");
    return this.told();
  }

  async assertGuardsPi() {
    assert.match(await this.prompt(), /permissive-permissions/);
    assert.deepEqual(this.files(), ["control"]);
  }

  async assertBlocksAll(...messages) {
    const told = await this.prompt();
    for (const message of messages) assert.match(told, message);
    assert.deepEqual(this.files(), []);
  }

  /** The verdict of a `cmdguard` command, which runs nothing. */
  async check(cmdguard, command) {
    const input = `${JSON.stringify({ command, cwd: this.project })}\n`;
    return JSON.parse((await this.exec(cmdguard, ["check", "--batch"], { input })).stdout);
  }

  /** Asks as Claude Code does. */
  async assertGuardsHook(cmdguard) {
    const hook = async (command) => {
      const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } };
      const input = JSON.stringify({ ...call, cwd: this.project });
      return (await this.exec(cmdguard, ["hook", "claude"], { input })).stdout;
    };
    const answer = JSON.parse(await hook(flagged("flagged"))).hookSpecificOutput;
    assert.match(answer.permissionDecision, /^(ask|deny)$/);
    assert.match(answer.permissionDecisionReason, /permissive-permissions/);
    assert.equal(await hook("touch control"), "");
  }
}
