// The cmdguard plugin for OpenCode 1 and 2. `cmdguard install opencode` writes this file.
//
// It carries each tool call to the binary, which decides. Throwing stops the call.

import { execFile } from "node:child_process";

const BINARY = "cmdguard";
const TIMEOUT_MS = 10_000;

interface ToolCall {
  tool: string;
  sessionID: string;
}

interface ContextV2 {
  location: { directory: string };
  tool: {
    hook(
      name: "execute.before",
      run: (call: ToolCall & { input: unknown }) => Promise<void>,
    ): Promise<unknown>;
  };
}

async function check(cwd: string, call: ToolCall, input: unknown): Promise<void> {
  const message = { session_id: call.sessionID, cwd, tool_name: call.tool, tool_input: input };
  const reply = await new Promise<string>((resolve, reject) => {
    const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    const child = execFile(BINARY, ["hook", "opencode"], options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const repair = "Ask the user to run `cmdguard doctor`, or `cmdguard install opencode`.";
      reject(new Error(stderr || `cmdguard could not check this call: ${error.message} ${repair}`));
    });
    // If the binary ends before it has read everything, its status says so.
    child.stdin?.on("error", () => {}).end(JSON.stringify(message));
  });
  if (reply) throw new Error((JSON.parse(reply) as { reason: string }).reason);
}

export default {
  id: "cmdguard",
  /** OpenCode 1. */
  server: async ({ directory }: { directory: string }) => ({
    "tool.execute.before": (call: ToolCall, output: { args: unknown }) =>
      check(directory, call, output.args),
  }),
  /** OpenCode 2. Version 1 may call this too, with a context that has no tools. */
  setup: async ({ location, tool }: Partial<ContextV2>): Promise<void> => {
    if (!location || !tool) return;
    await tool.hook("execute.before", (call) => check(location.directory, call, call.input));
  },
};
