// The messages between this extension and `cmdguard serve`, as src/serve/protocol.rs defines them.
// Every text in a reply is already printable.

export type CommandName = "guard" | "git-guards";

export interface Start {
  project: string;
  screen: "terminal" | "client" | "none";
}

export interface Call {
  id: string;
  tool: string;
  input: unknown;
  cwd: string;
  shellCommandPrefix?: string;
  shellPath?: string;
  frozen?: boolean;
}

export interface Answer {
  choice: "allow" | "allowRule" | "edit" | "block" | "instruct" | "cancel" | "timeout";
  text?: string;
}

export type Message =
  | { start: Start & { protocol: number } }
  | { turn: object }
  | { call: Call }
  | { answer: Answer }
  | { ended: { id: string; failed: boolean } }
  | { command: { name: CommandName; arguments: string } }
  | { confirmed: object }
  | { complete: { name: CommandName; prefix: string } };

export interface Concern {
  rule: string;
  severity: "low" | "medium" | "high" | "critical";
  label: string;
  explanation: string;
  details: string[];
}

export interface Offer {
  choice: Answer["choice"];
  label: string;
  editor?: [title: string, draft: string];
}

export interface Prompt {
  title: string;
  text: { text: string; flagged: boolean }[];
  concerns: Concern[];
  choices: Offer[];
  timeoutMs: number;
}

export interface Alert {
  programs: [program: string, ...arguments: string[]][];
  otherwise: string;
}

export interface Notice {
  level: "info" | "warning" | "error";
  text: string;
}

export interface Reply {
  id: number;
  error?: string;
  step?:
    | { kind: "run"; replace?: Record<string, string> }
    | { kind: "block"; reason: string }
    | { kind: "ask"; prompt: Prompt; alert?: Alert };
  steer?: string;
  notices?: Notice[];
  status?: string;
  extraMs?: number;
  confirm?: string;
  completions?: { value: string; label: string; description: string }[];
}
