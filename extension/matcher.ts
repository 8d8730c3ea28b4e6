// The `cmdguard serve` child: starts it, matches its replies to requests, and gives up on it.
//
// The child never keeps pi alive. The deadline of a pending request does, so `pi -p`
// neither exits in the middle of a check nor lingers afterwards.

import { type ChildProcess, spawn } from "node:child_process";
import { findBinary, PACKAGE, REPAIR } from "./binary.ts";
import type { Message, Reply, Start } from "./protocol.ts";

const PROTOCOL = 1;
const DEADLINE_MS = 10_000;

interface Waiter {
  resolve(reply: Reply): void;
  reject(error: Error): void;
  deadline: NodeJS.Timeout;
}

export class Matcher {
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, Waiter>();
  readonly #show: (reply: Reply) => void;
  #sent = 0;
  #unread = "";
  #extraMs = 0;
  #failure: Error | undefined;

  /** `show` sees every reply first. Throws when there is no binary. */
  constructor(start: Start, agentDirectory: string, show: (reply: Reply) => void) {
    this.#show = show;
    const child = spawn(findBinary(), ["serve"], {
      env: { ...process.env, PI_CODING_AGENT_DIR: agentDirectory, CMDGUARD_PACKAGE: PACKAGE },
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    this.#child = child;
    child.on("error", (error) => this.#fail(`could not be started (${error.message})`));
    child.on("close", (code, signal) => this.#fail(`ended (${signal ?? `status ${code}`})`));
    // A broken pipe is followed by the close, which says more.
    child.stdin?.on("error", () => {});
    child.stdout?.setEncoding("utf8").on("data", (chunk: string) => this.#read(chunk));
    for (const handle of [child, child.stdin, child.stdout]) {
      (handle as { unref?(): void } | null)?.unref?.();
    }
    this.tell({ start: { protocol: PROTOCOL, ...start } });
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  request(message: Message): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      const line = `${JSON.stringify(message)}\n`;
      const limit = DEADLINE_MS + this.#extraMs;
      const deadline = setTimeout(() => this.#fail(`did not answer in ${limit / 1000} s`), limit);
      this.#waiting.set(++this.#sent, { resolve, reject, deadline });
      this.#child.stdin?.write(line);
    });
  }

  /** Sends a message whose failure the next request will report. */
  tell(message: Message): void {
    this.request(message).catch(() => {});
  }

  close(): void {
    this.#fail("was closed with the session");
  }

  #read(chunk: string): void {
    const lines = chunk.split("\n");
    lines[0] = this.#unread + lines[0];
    this.#unread = lines.pop() ?? "";
    for (const line of lines) {
      const reply = parse(line);
      const waiter = reply && this.#waiting.get(reply.id);
      if (!reply || !waiter) {
        this.#fail("gave an answer that could not be read");
        return;
      }
      this.#waiting.delete(reply.id);
      clearTimeout(waiter.deadline);
      this.#extraMs = reply.extraMs ?? this.#extraMs;
      if (reply.error) waiter.reject(new Error(`cmdguard could not go on: ${reply.error}.`));
      else waiter.resolve(reply);
      this.#show(reply);
    }
  }

  #fail(cause: string): void {
    this.#failure ??= new Error(
      `cmdguard's matcher ${cause}. The next call starts it again. If this keeps happening, the user should run \`cmdguard doctor\`. ${REPAIR}`,
    );
    for (const { reject, deadline } of this.#waiting.values()) {
      clearTimeout(deadline);
      reject(this.#failure);
    }
    this.#waiting.clear();
    this.#child.kill("SIGKILL");
  }
}

function parse(line: string): Reply | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
