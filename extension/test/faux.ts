// A scripted model for pi. SCRIPT holds one list of tool calls for each turn; an empty list ends
// the run. What the model was last told is kept in the file that TRANSCRIPT names.

import { writeFileSync } from "node:fs";
import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";

export default function (pi) {
  const faux = fauxProvider();
  const turns = [...JSON.parse(process.env.SCRIPT), [], [], []];
  faux.setResponses(
    turns.map((calls) => (context) => {
      writeFileSync(process.env.TRANSCRIPT, JSON.stringify(context.messages));
      if (calls.length === 0) return fauxAssistantMessage("All done.");
      const content = calls.map(([name, input]) => fauxToolCall(name, input));
      return fauxAssistantMessage(content, { stopReason: "toolUse" });
    }),
  );
  pi.registerProvider(faux.provider);
}
