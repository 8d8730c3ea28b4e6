// Holds each tool call until the matcher, and the user if it asks, has let it through.
//
// Calls go one at a time. Nested calls reach us all at once, and so their dialogs
// queue, and each is judged knowing the answer to the one before.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { pendingBuild } from "./binary.ts";
import { Matcher } from "./matcher.ts";
import type { Call, CommandName, Message, Notice, Reply, Start } from "./protocol.ts";

export type Outcome = { block: true; reason: string } | undefined;

/** Finding and spawning the binary takes milliseconds, better spent once pi is up and idle. */
const START_DELAY_MS = 200;

export class Gate {
  readonly #pi: ExtensionAPI;
  readonly #agentDirectory: () => string;
  #matcher: Matcher | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #lateStart: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(pi: ExtensionAPI, agentDirectory: () => string) {
    this.#pi = pi;
    this.#agentDirectory = agentDirectory;
  }

  /** Starts the session's matcher, without making pi wait for it. */
  open(ctx: ExtensionContext): void {
    this.close();
    this.#isClosed = false;
    if (this.#isOff()) {
      ctx.ui.setStatus("cmdguard", "guard: off (--no-guard)");
      return;
    }
    const connect = () => this.#connect(ctx).catch((error) => this.#report(error, ctx));
    if (ctx.hasUI) this.#lateStart = setTimeout(connect, START_DELAY_MS).unref();
    else connect();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#lateStart);
    this.#matcher?.close();
    this.#matcher = undefined;
  }

  /** Never rejects: a call that could not be checked is blocked. */
  check(call: Call, ctx: ExtensionContext, signal = ctx.signal): Promise<Outcome> | undefined {
    if (this.#isOff()) return undefined;
    const outcome = this.#queue
      .then(() => this.#decide(call, ctx, signal))
      .catch((error): Outcome => {
        this.#report(error, ctx);
        return {
          block: true,
          reason: `This call was not checked, so it did not run. ${text(error)}`,
        };
      });
    this.#queue = outcome;
    return outcome;
  }

  tell(message: Message): void {
    this.#matcher?.tell(message);
  }

  async command(name: CommandName, words: string, ctx: ExtensionContext): Promise<void> {
    try {
      if (this.#isOff()) notify({ level: "warning", text: "--no-guard: nothing is checked." }, ctx);
      const { confirm } = await this.#request({ command: { name, arguments: words } }, ctx);
      if (confirm && (await ctx.ui.confirm("Trust this project's files?", confirm)) === true) {
        await this.#request({ confirmed: {} }, ctx);
      }
    } catch (error) {
      this.#report(error, ctx);
    }
  }

  async complete(
    name: CommandName,
    prefix: string,
  ): Promise<Required<Reply>["completions"] | null> {
    const reply = await this.#matcher?.request({ complete: { name, prefix } }).catch(() => {});
    return reply?.completions ?? null;
  }

  /** pi reads `--no-guard=false` as true, so the flag has to stand alone. */
  #isOff(): boolean {
    return this.#pi.getFlag("no-guard") === true && process.argv.includes("--no-guard");
  }

  async #decide(call: Call, ctx: ExtensionContext, signal?: AbortSignal): Promise<Outcome> {
    let message: Message = { call };
    for (;;) {
      const { step, steer }: Reply = await this.#request(message, ctx, signal);
      if (steer && !signal?.aborted) {
        const note = { customType: "cmdguard", content: steer, display: true };
        this.#pi.sendMessage(note, { deliverAs: "steer" });
      }
      switch (step?.kind) {
        case "run":
          // pi runs the object that it handed out, so that is what has to change.
          if (step.replace) Object.assign(call.input as object, step.replace);
          return undefined;
        case "block":
          return { block: true, reason: step.reason };
        case "ask": {
          const { ask } = await import("./ask.ts");
          message = { answer: await ask(step.prompt, step.alert, ctx, signal) };
          break;
        }
        default:
          throw new Error("cmdguard's matcher gave no decision. Install cmdguard again.");
      }
    }
  }

  /** A matcher that has failed is reported once, since the session's memory went with it. */
  async #request(message: Message, ctx: ExtensionContext, signal?: AbortSignal): Promise<Reply> {
    const matcher = this.#matcher ?? (await unlessAborted(this.#connect(ctx), signal));
    try {
      return await unlessAborted(matcher.request(message), signal);
    } finally {
      if (matcher.hasFailed && this.#matcher === matcher) this.#matcher = undefined;
    }
  }

  async #connect(ctx: ExtensionContext): Promise<Matcher> {
    const build = pendingBuild();
    if (build) {
      notify({ level: "info", text: "Building cmdguard with cargo. Tool calls wait for it." }, ctx);
      await build;
    }
    if (this.#isClosed) throw new Error("The session has ended.");
    const start = { project: ctx.cwd, screen: screen(ctx) };
    this.#matcher ??= new Matcher(start, this.#agentDirectory(), (reply) => this.#show(reply, ctx));
    return this.#matcher;
  }

  #show({ notices = [], status }: Omit<Reply, "id">, ctx: ExtensionContext): void {
    try {
      for (const notice of notices) notify(notice, ctx);
      if (status && !this.#isOff()) ctx.ui.setStatus("cmdguard", status);
    } catch {
      // The context of a session that has ended throws, and there is nobody left to tell.
    }
  }

  #report(error: unknown, ctx: ExtensionContext): void {
    if (error === ABORTED) return;
    this.#show({ notices: [{ level: "error", text: text(error) }] }, ctx);
  }
}

const ABORTED = new Error("The run was aborted.");

function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(ABORTED);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

function screen(ctx: ExtensionContext): Start["screen"] {
  if (!ctx.hasUI) return "none";
  return ctx.mode === "tui" && process.stdout.isTTY ? "terminal" : "client";
}

function notify({ level, text }: Notice, ctx: ExtensionContext): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}

function text(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
