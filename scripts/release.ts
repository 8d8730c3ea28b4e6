// Builds the release artifacts. It publishes nothing.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildMainPackage, buildTarget } from "./release/artifacts.ts";
import { findTarget, TARGETS } from "./release/targets.ts";

const USAGE = `usage: node scripts/release.ts [--out DIR] [STEP]

  (no step)        this machine's target, then the main npm package
  target [TRIPLE]  one target's archive, checksum and npm package
  main             the main npm package
  matrix           print the targets as JSON, for the release workflow`;

try {
  const { values, positionals } = parseArgs({
    options: { out: { type: "string", default: "dist" } },
    allowPositionals: true,
  });
  const [step, triple] = positionals;
  const out = resolve(values.out);
  if (step && !["target", "main", "matrix"].includes(step)) throw new Error(USAGE);
  if (!step || step === "target") buildTarget(findTarget(triple), out);
  if (!step || step === "main") buildMainPackage(out);
  if (step === "matrix")
    console.log(JSON.stringify(TARGETS.map(({ triple, runner }) => ({ triple, runner }))));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
