// The part of bench/extension.ts that runs inside real pi. It loads the extension, keeps its
// handlers, and has `/probe` put each command of the corpus to them with no tool behind.

import { readFileSync, writeFileSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const WARM_UP = 500;

export interface Timing {
  micros: number;
  allowed: boolean;
}

type Handler = (event: object, ctx: ExtensionContext) => unknown;

export async function timeEach(
  isAllowed: (command: string) => boolean | Promise<boolean>,
): Promise<Timing[]> {
  const lines = readFileSync(process.env.BENCH_CORPUS ?? "", "utf8")
    .trim()
    .split("\n");
  const commands: string[] = lines.map((line) => JSON.parse(line).command);
  for (const command of commands.slice(0, WARM_UP)) await isAllowed(command);
  const timings: Timing[] = [];
  for (const command of commands) {
    const began = performance.now();
    const allowed = await isAllowed(command);
    timings.push({ micros: (performance.now() - began) * 1000, allowed });
  }
  return timings;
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
      const timings = await timeEach(async (command) => {
        const call = { toolCallId: "call", toolName: "bash", input: { command } };
        return (await emit("tool_call", call)) === undefined;
      });
      emit("session_shutdown");
      writeFileSync(process.env.BENCH_TIMINGS ?? "", JSON.stringify(timings));
    },
  });
}
