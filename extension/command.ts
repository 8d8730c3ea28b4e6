#!/usr/bin/env node
// The npm package's `cmdguard` command: hands over to the native binary.
//
// It never looks on PATH, where it would find itself.

import { spawnSync } from "node:child_process";
import { findPrebuilt, REPAIR } from "./binary.ts";

try {
  const binary = findPrebuilt();
  if (!binary) throw new Error(`the binary is missing. ${REPAIR}`);
  const { error, status, signal } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
  if (status === null) throw new Error(`${binary} failed (${error?.message ?? signal}). ${REPAIR}`);
  process.exitCode = status;
} catch (error) {
  console.error(`cmdguard: ${(error as Error).message}`);
  // Every agent takes this status from a hook as a refusal.
  process.exitCode = 2;
}
