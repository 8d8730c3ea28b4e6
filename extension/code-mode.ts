// Joins the pre-check of pi-codex-conversion's code mode, whose nested calls bypass `tool_call`.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Gate, Outcome } from "./gate.ts";

const PROTOCOL = "@howaboua/pi-codex-conversion/code-mode-preflight/v1";

interface NestedCall {
  toolName: string;
  toolCallId: string;
  input: unknown;
  cwd: string;
  extensionContext: ExtensionContext;
  signal?: AbortSignal;
}

interface Broker {
  register(check: (call: NestedCall) => Promise<Outcome>): (() => void) | undefined;
  /** Only in later releases. */
  registerCompletion?(listener: (call: NestedCall & { status: string }) => void): () => void;
}

export function guardCodeMode(pi: ExtensionAPI, gate: Gate): void {
  let joined: Broker | undefined;
  let undo: ((() => void) | undefined)[] = [];
  const leave = () => {
    for (const step of undo.splice(0)) step?.();
    joined = undefined;
  };

  const stopListening = pi.events.on(`${PROTOCOL}/available`, (offer) => {
    const broker = offer as Broker | undefined;
    if (broker === joined || typeof broker?.register !== "function") return;
    leave();
    joined = broker;
    undo = [
      broker.register(async ({ toolCallId: id, toolName: tool, input, cwd, ...rest }) => {
        const call = { id, tool, input, cwd, frozen: true };
        const outcome = await gate.check(call, rest.extensionContext, rest.signal);
        // With no word of its end, a call would count as running for the rest of the turn.
        if (!broker.registerCompletion) gate.tell({ ended: { id, failed: false } });
        return outcome;
      }),
      broker.registerCompletion?.(({ toolCallId: id, status }) =>
        gate.tell({ ended: { id, failed: status !== "success" } }),
      ),
    ];
  });

  // Whichever extension loads second starts the handshake.
  pi.events.emit(`${PROTOCOL}/request`, { protocol: PROTOCOL });
  pi.on("session_shutdown", () => {
    stopListening();
    leave();
  });
}
