// Puts a prompt to the user: as an overlay in the TUI, as a plain list elsewhere.
// It is loaded with the first prompt, so it costs pi's start nothing.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { raise } from "./alert.ts";
import { Dialog } from "./dialog.ts";
import type { Alert, Answer, Offer, Prompt } from "./protocol.ts";

/** Somebody who chose to type is there, and gets at least this long. */
const TYPING_MS = 10 * 60_000;

export async function ask(
  prompt: Prompt,
  alert: Alert | undefined,
  ctx: ExtensionContext,
  signal?: AbortSignal,
): Promise<Answer> {
  if (alert) void raise(alert);
  const offer = await within(prompt.timeoutMs, signal, (over) =>
    ctx.mode === "tui" ? overlay(prompt, ctx, over) : list(prompt, ctx, over),
  );
  if (typeof offer === "string") return { choice: offer };
  const { choice, editor } = offer;
  if (!editor) return { choice };
  const typed = await within(Math.max(prompt.timeoutMs, TYPING_MS), signal, async () => {
    const text = await ctx.ui.editor(...editor);
    return typeof text === "string" ? { choice, text } : undefined;
  });
  return typeof typed === "string" ? { choice: typed } : typed;
}

/** Waits for `show`, which should close when its signal says that the wait is over. */
function within<T extends object>(
  limitMs: number,
  signal: AbortSignal | undefined,
  show: (over: AbortSignal) => Promise<T | undefined>,
): Promise<T | "cancel" | "timeout"> {
  if (signal?.aborted) return Promise.resolve("cancel");
  const over = new AbortController();
  const { promise, resolve, reject } = Promise.withResolvers<T | "cancel" | "timeout">();
  const timer = setTimeout(resolve, limitMs, "timeout");
  signal?.addEventListener("abort", () => resolve("cancel"), { signal: over.signal });
  show(over.signal).then((value) => resolve(value ?? "cancel"), reject);
  return promise.finally(() => {
    clearTimeout(timer);
    over.abort();
  });
}

function overlay(prompt: Prompt, ctx: ExtensionContext, over: AbortSignal) {
  return ctx.ui.custom<Offer | undefined>(
    (tui, theme, keys, done) => new Dialog(prompt, { tui, theme, keys, done, over }),
    {
      overlay: true,
      overlayOptions: { width: "100%" },
      blocked: { kind: "permission", message: prompt.title },
    },
  );
}

async function list(prompt: Prompt, ctx: ExtensionContext, over: AbortSignal) {
  const lines = [prompt.title, prompt.text.map((stretch) => stretch.text).join("")];
  for (const { label, rule, severity, explanation, details } of prompt.concerns) {
    lines.push("", `${label} [${rule}, ${severity}]`, explanation, ...details);
  }
  const labels = prompt.choices.map((offer) => offer.label);
  const options = { signal: over, timeout: prompt.timeoutMs, blockedKind: "permission" } as const;
  const picked = await ctx.ui.select(lines.join("\n"), labels, options);
  // A client may send any string, and only an exact label counts.
  return prompt.choices.find((offer) => offer.label === picked);
}
