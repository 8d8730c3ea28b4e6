// pi's TUI inside a private tmux server.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { run, until } from "./scratch.ts";

export const DIALOG = /Blocks in \d+ s/;

export class Terminal {
  static async open(scratch, { columns = 110, rows = 40 } = {}) {
    const terminal = new Terminal();
    terminal.scratch = scratch;
    scratch.stops.push(() => terminal.tmux("kill-server").catch(() => {}));
    const size = ["-x", `${columns}`, "-y", `${rows}`, "-c", scratch.project];
    await terminal.tmux("new-session", "-d", ...size, process.execPath, ...scratch.argv);
    await terminal.sees(/guard: on/);
    return terminal;
  }

  async tmux(...words) {
    const { root, env } = this.scratch;
    const config = this.scratch.write("../tmux.conf", "set -g extended-keys on\n");
    const server = ["-u", "-f", config, "-S", join(root, "tmux")];
    return (await run("tmux", [...server, ...words], { env })).stdout;
  }

  screen(...options) {
    return this.tmux("capture-pane", "-p", ...options);
  }

  press(...keys) {
    return this.tmux("send-keys", ...keys);
  }

  async enter(text) {
    await this.press("-l", text);
    await this.sees(text);
    await this.press("Enter");
  }

  sees(wanted) {
    const probe = async () => {
      const screen = await this.screen();
      const shows = typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen);
      return shows && screen;
    };
    return until(probe, async () => `No ${wanted} in:\n${await this.screen()}`);
  }

  /** Sends a prompt, and gives the screen with the dialog that follows. */
  async go() {
    await this.enter("carry on");
    return this.sees(DIALOG);
  }

  /** Picks a choice by its number, once the dialog listens. */
  async choose(number) {
    await sleep(1000);
    await this.press(`${number}`);
    await this.sees(`→ ${number}.`);
    await this.press("Enter");
  }
}
