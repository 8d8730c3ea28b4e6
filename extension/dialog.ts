// The overlay: the command, what it would cost, the choices and a countdown.
//
// It opens while the user may be typing something else. So the cursor starts on
// Block, and keys only count once the keyboard has been quiet for a moment.

import type { KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  matchesKey,
  parseKey,
  type TUI,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import type { Concern, Offer, Prompt } from "./protocol.ts";

const QUIET_MS = 600;
/** Written out, because it has to show, and be found again, where colours are off. */
const UNDERLINE = "\x1b[4m";
const NO_UNDERLINE = "\x1b[24m";
const SEVERITY_COLOURS = {
  low: "muted",
  medium: "warning",
  high: "error",
  critical: "error",
} as const;

interface Host {
  tui: TUI;
  theme: Theme;
  keys: KeybindingsManager;
  done(offer: Offer | undefined): void;
  over: AbortSignal;
}

/** Text in a window that may be too small for it. */
class Pane {
  lines: string[] = [];
  top = 0;
  height = 1;

  scroll(pages: number): void {
    this.top += pages * Math.max(1, this.height - 1);
  }

  visible(): string[] {
    this.top = Math.max(0, Math.min(this.top, this.lines.length - this.height));
    return this.lines.slice(this.top, this.top + this.height);
  }

  /** Says how much is out of sight. Call it after `visible`. */
  position(keys: string): string {
    const { top, height, lines } = this;
    return lines.length > height ? `${top + 1}-${top + height} of ${lines.length} ${keys}` : "";
  }
}

export class Dialog implements Component {
  readonly #prompt: Prompt;
  readonly #host: Host;
  readonly #command = new Pane();
  readonly #concerns = new Pane();
  readonly #endsAt: number;
  readonly #ticker: NodeJS.Timeout;
  #listensFrom = performance.now() + QUIET_MS;
  #selected: number;
  #size = "";

  constructor(prompt: Prompt, host: Host) {
    this.#prompt = prompt;
    this.#host = host;
    this.#selected = prompt.choices.findIndex((offer) => offer.choice === "block");
    this.#endsAt = performance.now() + prompt.timeoutMs;
    this.#ticker = setInterval(() => host.tui.requestRender(), 1000);
    host.over.addEventListener("abort", () => host.done(undefined));
  }

  handleInput(data: string): void {
    const { keys, done, tui } = this.#host;
    const { choices } = this.#prompt;
    const isListening = performance.now() >= this.#listensFrom;
    const number = Number(parseKey(data));
    const move = (by: number) => (this.#selected + by + choices.length) % choices.length;
    if (keys.matches(data, "tui.select.cancel")) done(undefined);
    else if (keys.matches(data, "tui.select.up")) this.#selected = move(-1);
    else if (keys.matches(data, "tui.select.down")) this.#selected = move(1);
    else if (keys.matches(data, "tui.select.pageUp")) this.#command.scroll(-1);
    else if (keys.matches(data, "tui.select.pageDown")) this.#command.scroll(1);
    else if (matchesKey(data, "left")) this.#concerns.scroll(-1);
    else if (matchesKey(data, "right")) this.#concerns.scroll(1);
    else if (isListening && keys.matches(data, "tui.select.confirm")) done(choices[this.#selected]);
    else if (isListening && choices[number - 1]) this.#selected = number - 1;
    else this.#listensFrom = performance.now() + QUIET_MS;
    tui.requestRender();
  }

  render(width: number): string[] {
    const { theme, tui } = this.#host;
    const inner = Math.max(1, width - 4);
    this.#layOut(inner, tui.terminal.rows);
    const [command, concerns] = [this.#command.visible(), this.#concerns.visible()];
    const choices = this.#prompt.choices.map(({ label }, position) =>
      position === this.#selected
        ? theme.fg("accent", theme.bold(`→ ${position + 1}. ${label}`))
        : `  ${position + 1}. ${label}`,
    );
    const seconds = Math.max(0, Math.round((this.#endsAt - performance.now()) / 1000));

    const border = (text: string) => theme.fg("warning", text);
    const row = (line: string) =>
      `${border("│")} ${truncateToWidth(line, inner, "…", true)} ${border("│")}`;
    const rule = (left: string, caption: string, right: string) => {
      const text = caption && ` ${truncateToWidth(caption, Math.max(0, width - 5), "…")} `;
      const fill = "─".repeat(Math.max(0, width - 3 - visibleWidth(text)));
      return border(`${left}─`) + text + border(fill + right);
    };
    const hints = theme.fg("muted", " · ↑↓ choose · enter confirm · esc block");
    return [
      rule("╭", theme.bold(this.#prompt.title), "╮"),
      ...command.map(row),
      rule("├", this.#command.position("PgUp PgDn"), "┤"),
      ...concerns.map(row),
      rule("├", this.#concerns.position("← →"), "┤"),
      ...choices.map(row),
      rule("╰", `Blocks in ${seconds} s${hints}`, "╯"),
    ].map((line) => truncateToWidth(line, width, ""));
  }

  invalidate(): void {
    this.#size = "";
  }

  dispose(): void {
    clearInterval(this.#ticker);
  }

  /** Wraps both panes, shares the rows between them, and scrolls to the flagged part. */
  #layOut(width: number, rows: number): void {
    if (this.#size === `${width}x${rows}`) return;
    this.#size = `${width}x${rows}`;
    const { theme } = this.#host;
    const [command, concerns] = [this.#command, this.#concerns];
    const highlight = (line: string) =>
      theme.fg("error", theme.bold(UNDERLINE + line + NO_UNDERLINE));
    const styled = this.#prompt.text.map(({ text, flagged }) =>
      flagged ? text.split("\n").map(highlight).join("\n") : text,
    );
    command.lines = wrapTextWithAnsi(styled.join(""), width);
    const described = this.#prompt.concerns.map((concern) => describe(concern, theme));
    concerns.lines = wrapTextWithAnsi(described.join("\n\n"), width);

    const room = Math.max(2, rows - this.#prompt.choices.length - 4);
    const share = Math.max(Math.ceil(room / 2), room - command.lines.length);
    concerns.height = Math.min(concerns.lines.length, share);
    command.height = Math.min(command.lines.length, room - concerns.height);
    const flagged = command.lines.findIndex((line) => line.includes(UNDERLINE));
    command.top = flagged - Math.floor(command.height / 3);
  }
}

function describe({ severity, label, rule, explanation, details }: Concern, theme: Theme): string {
  const badge = theme.fg(SEVERITY_COLOURS[severity], theme.bold(severity.toUpperCase()));
  return [
    `${badge} ${theme.bold(label)} ${theme.fg("muted", rule)}`,
    explanation,
    ...details.map((detail) => theme.fg("warning", detail)),
  ].join("\n");
}
