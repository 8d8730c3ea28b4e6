// A scripted model on loopback. It makes the given tool calls, one a turn, and then says "done".

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

function anthropic(call, id) {
  const [content_block, delta] = call
    ? [
        { type: "tool_use", id, name: call.tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "done" },
      ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: "mock",
    content: [],
    usage,
  };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function responses(call, id) {
  const item = call
    ? {
        type: "function_call",
        id,
        call_id: id,
        name: call.tool,
        arguments: JSON.stringify(call.input),
      }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] };
  if (typeof call?.input === "string")
    Object.assign(item, { type: "custom_tool_call", input: call.input });
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id, status: "completed", output: [item] } },
  ];
}

function gemini(call) {
  const part = call ? { functionCall: { name: call.tool, args: call.input } } : { text: "done" };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

const PROTOCOLS = {
  "/messages": anthropic,
  "/responses": responses,
  ":streamGenerateContent": gemini,
};

/** `requests` collects what the agent sent, which shows what the model was told. */
export async function startModel(calls) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const path = request.url.split("?")[0];
    const protocol = Object.entries(PROTOCOLS).find(([end]) => path.endsWith(end))?.[1];
    if (!protocol || !body) return response.writeHead(404).end();
    // A request without tools is a side job, such as naming the session.
    const call = JSON.parse(body).tools?.length ? calls[requests.push(body) - 1] : undefined;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of protocol(call, `call_${requests.length}`)) {
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close(),
  };
}
