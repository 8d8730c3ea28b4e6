// Draws the real dialog, as tmux sees it, into an SVG:
//
//   node extension/test/capture.ts [THEME] [FILE]

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash, ROOT, run, Scratch } from "./scratch.ts";
import { Terminal } from "./terminal.ts";

const [theme = "dark", file = join(ROOT, "docs/dialog.svg")] = process.argv.slice(2);
const [BACKGROUND, FOREGROUND] =
  theme === "light" ? ["#ffffff", "#1f2328"] : ["#16181d", "#d7dae0"];
const [COLUMNS, CELL, LINE, MARGIN] = [92, 9, 18, 14];

async function capture() {
  let cleanUp = async () => {};
  const turns = [[bash("rm -rf build src && echo cleaned")]];
  const options = { settings: { theme }, env: { COLORTERM: "truecolor", PI_TRUE_COLOR: "1" } };
  const scratch = new Scratch({ after: (step) => (cleanUp = step) }, turns, options);
  try {
    const git = (...words) => run("git", words, { cwd: scratch.project, env: scratch.env });
    scratch.write(".gitignore", "build/\n");
    scratch.write("src/parser.ts", "committed\n");
    await git("init");
    await git("add", ".");
    await git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Start");
    for (const path of ["build/out.js", "src/parser.ts", "src/lexer.ts"])
      scratch.write(path, "new\n");
    const terminal = await Terminal.open(scratch, { columns: COLUMNS, rows: 40 });
    await terminal.go();
    return await terminal.screen("-e");
  } finally {
    await cleanUp();
  }
}

/** Applies the few SGR codes that the dialog uses. */
function restyle(style, codes) {
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    if (code === 0) Object.assign(style, { fill: FOREGROUND, bold: false, underline: false });
    else if (code === 1 || code === 22) style.bold = code === 1;
    else if (code === 4 || code === 24) style.underline = code === 4;
    else if (code === 39) style.fill = FOREGROUND;
    else if (code === 38 || code === 48) {
      const colour = codes.splice(0, codes.shift() === 2 ? 3 : 1);
      if (code === 38) style.fill = `rgb(${colour})`;
    }
  }
}

function draw(screen) {
  const all = screen.split("\n");
  const row = (corner) => all.findIndex((line) => line.includes(corner));
  const lines = all.slice(row("╭"), row("╰") + 1);
  const style = { fill: FOREGROUND };
  const shapes = lines.flatMap((line, y) => {
    let x = 0;
    // biome-ignore lint/suspicious/noControlCharactersInRegex: tmux's colours are escape sequences.
    return [...line.matchAll(/\x1b\[([\d;]*)m|[^\x1b ]+| /g)].flatMap(([text, codes]) => {
      if (codes !== undefined) return restyle(style, codes.split(";").map(Number)) ?? [];
      const [left, base] = [MARGIN + x * CELL, MARGIN + y * LINE + 14];
      const width = text.length * CELL;
      x += text.length;
      const paint = `fill="${style.fill}"${style.bold ? ' font-weight="bold"' : ""}`;
      const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      return [
        text.trim() &&
          `<text x="${left}" y="${base}" textLength="${width}" ${paint}>${escaped}</text>`,
        style.underline &&
          `<rect x="${left}" y="${base + 2}" width="${width}" height="1" ${paint}/>`,
      ].filter(Boolean);
    });
  });
  const size = `width="${COLUMNS * CELL + 2 * MARGIN}" height="${lines.length * LINE + 2 * MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15">`,
    `<rect ${size} rx="8" fill="${BACKGROUND}"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}

writeFileSync(file, draw(await capture()));
