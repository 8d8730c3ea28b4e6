// Delivers the notification that the matcher chose. Nothing waits for it, and it cannot fail.

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Alert } from "./protocol.ts";

const TIME_LIMIT_MS = 5000;

export async function raise({ programs, otherwise }: Alert): Promise<void> {
  for (const [program, ...words] of programs) {
    if (await succeeds(program, words).catch(() => false)) return;
  }
  process.stdout.write(otherwise, () => {});
}

async function succeeds(program: string, words: string[]): Promise<boolean> {
  const signal = AbortSignal.timeout(TIME_LIMIT_MS);
  const child = spawn(program, words, { stdio: "ignore", signal, killSignal: "SIGKILL" });
  child.unref();
  const [status] = await once(child, "exit");
  return status === 0;
}
