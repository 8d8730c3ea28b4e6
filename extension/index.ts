// The pi extension. It carries pi's events to `cmdguard serve` and shows what comes back.
//
// A factory that throws on /reload leaves pi running unguarded, so this one only
// registers handlers. Whatever can fail happens later, where a failure blocks the call.

import { type ExtensionAPI, getAgentDir } from "@earendil-works/pi-coding-agent";
import { guardCodeMode } from "./code-mode.ts";
import { Gate } from "./gate.ts";

const COMMANDS = [
  ["guard", "Inspect and configure the command guard"],
  ["git-guards", "Show or switch this project's guards on git add, commit and push"],
] as const;

export default function cmdguard(pi: ExtensionAPI): void {
  const gate = new Gate(pi, getAgentDir);

  pi.on("tool_call", ({ toolCallId: id, toolName: tool, input }, ctx) => {
    const { shellCommandPrefix, shellPath } = tool === "bash" ? pi.getSettings() : {};
    return gate.check({ id, tool, input, cwd: ctx.cwd, shellCommandPrefix, shellPath }, ctx);
  });
  pi.on("turn_start", () => gate.tell({ turn: {} }));
  pi.on("tool_execution_end", ({ toolCallId: id, isError: failed }) =>
    gate.tell({ ended: { id, failed } }),
  );
  pi.on("session_start", (_, ctx) => gate.open(ctx));
  pi.on("session_shutdown", () => gate.close());
  guardCodeMode(pi, gate);

  for (const [name, description] of COMMANDS) {
    pi.registerCommand(name, {
      description,
      getArgumentCompletions: (prefix) => gate.complete(name, prefix),
      handler: (text, ctx) => gate.command(name, text, ctx),
    });
  }

  // pi refuses to start when two extensions register one flag, and pi-command-guard has this
  // one. So it is only claimed when it is needed.
  if (process.argv.some((word) => /^(--no-guard(=|$)|--help$|-h$)/.test(word))) {
    pi.registerFlag("no-guard", {
      type: "boolean",
      default: false,
      description: "Run without cmdguard",
    });
  }
}
