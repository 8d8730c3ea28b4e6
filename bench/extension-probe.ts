// The part of bench/extension.ts that runs inside real pi. It loads the extension, keeps its
// handlers, and has `/probe` put each command of the corpus to them with no tool behind.

import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

export const COMMANDS = join(homedir(), "commands.json");
export const TIMINGS = join(homedir(), "timings.json");

type Handler = (event: object, ctx: ExtensionContext) => unknown;

/** Microseconds for each command, after a warm-up on the first few. `after` is not timed. */
export async function timeEach(
  check: (command: string) => unknown,
  after = () => {},
): Promise<number[]> {
  const commands: string[] = JSON.parse(readFileSync(COMMANDS, "utf8"));
  const warmUp = commands.slice(0, commands.length / 5 + 1);
  const timings: number[] = [];
  for (const command of [...warmUp, ...commands]) {
    const began = performance.now();
    await check(command);
    timings.push((performance.now() - began) * 1000);
    after();
  }
  return timings.slice(warmUp.length);
}

export default async function probe(pi: ExtensionAPI): Promise<void> {
  const { default: cmdguard } = await import("../extension/index.ts");
  const handlers = new Map<string, Handler>();
  const on = (event: string, handler: Handler) => handlers.set(event, handler);
  cmdguard({ ...pi, on } as unknown as ExtensionAPI);

  pi.registerCommand("probe", {
    async handler(_, ctx) {
      const emit = (event: string, fields = {}) => handlers.get(event)?.(fields, ctx);
      emit("session_start");
      const call = { toolCallId: "call", toolName: "bash" };
      const timings = await timeEach(
        (command) => emit("tool_call", { ...call, input: { command } }),
        () => emit("turn_start"),
      );
      emit("session_shutdown");
      writeFileSync(TIMINGS, JSON.stringify(timings));
    },
  });
}
