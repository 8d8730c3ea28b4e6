// Stands in for pi-codex-conversion's code mode. Its tool puts a command to the pre-check, and
// reports the outcome instead of running anything.

const protocol = "@howaboua/pi-codex-conversion/code-mode-preflight/v1";

export default function (pi) {
  const checks = new Set();
  const register = (check) => {
    checks.add(check);
    return () => checks.delete(check);
  };
  const broker = { protocol, isActive: () => true, register };
  const offer = () => pi.events.emit(`${protocol}/available`, broker);
  pi.events.on(`${protocol}/request`, offer);
  offer();

  pi.registerTool({
    name: "nested",
    label: "nested",
    description: "Makes a nested call",
    parameters: { type: "object", properties: { cmd: { type: "string" } } },
    async execute(id, input, signal, _, ctx) {
      const call = { toolName: "exec_command", toolCallId: `${id}/1`, cwd: ctx.cwd, signal };
      const [check] = checks;
      const outcome = await check({ ...call, input: Object.freeze(input), extensionContext: ctx });
      return { content: [{ type: "text", text: outcome?.reason ?? `would run ${input.cmd}` }] };
    },
  });
}
