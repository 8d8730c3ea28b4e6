// Finds the native `cmdguard` for this copy of the package.
//
// There are no install scripts: package managers skip them, and pi runs none for a
// local path. A clone has no prebuilt binary, so it is built on first use instead.

import { accessSync, constants, statSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CloneBuild } from "./clone-build.ts";

const EXTENSION = process.platform === "win32" ? ".exe" : "";
const PLATFORM_PACKAGE = `cmdguard-${process.platform}-${process.arch}`;
export const PACKAGE = resolve(fileURLToPath(new URL("..", import.meta.url)));
const clone = CloneBuild.at(PACKAGE);

/** How to get a binary that fits this copy, for any message about a missing or mismatched one. */
export const REPAIR = clone
  ? "Install Rust (https://rustup.rs) so that cmdguard can be built, or set CMDGUARD_BIN to a cmdguard binary of the same version, then restart pi."
  : `Install the cmdguard package again with its optional dependency ${PLATFORM_PACKAGE}, or set CMDGUARD_BIN to a cmdguard binary of the same version.`;

/**
 * The first of: `CMDGUARD_BIN`, the platform's npm package, a cargo build of this clone, `PATH`.
 *
 * Throws a message for the user when there is none, or while the build is running. It never
 * waits; await {@link pendingBuild} first to sit a build out.
 */
export function findBinary(): string {
  const ready = findPrebuilt() ?? clone?.binary();
  if (ready) return ready;
  if (pendingBuild()) {
    throw new Error(
      `cmdguard is being built with cargo, which takes a few minutes after an install or update. Try again when it has finished; its progress is in ${clone?.log}.`,
    );
  }
  // A binary on PATH would lack the rules that failed to build, and nobody would notice.
  if (clone?.failure) throw new Error(`${clone.failure} Fix the cause, then run /reload.`);
  const installed = findOnPath("cmdguard");
  if (installed) return installed;
  throw new Error(`The cmdguard binary is missing. ${REPAIR}`);
}

/** Starts the clone's build if one is needed. The promise ends with the build and never rejects. */
export function pendingBuild(): Promise<void> | undefined {
  if (!clone || process.env.CMDGUARD_BIN || findPrebuilt() || clone.binary()) return undefined;
  const cargo = findOnPath("cargo");
  return cargo ? clone.run(cargo) : undefined;
}

/** `CMDGUARD_BIN`, or else the binary of the platform's npm package. */
export function findPrebuilt(): string | undefined {
  const chosen = process.env.CMDGUARD_BIN;
  if (chosen) {
    if (isProgram(chosen)) return resolve(chosen);
    throw new Error(
      `CMDGUARD_BIN names ${chosen}, which is missing or not executable. Set it to the path of a cmdguard binary or unset it, then restart.`,
    );
  }
  try {
    return createRequire(import.meta.url).resolve(`${PLATFORM_PACKAGE}/cmdguard${EXTENSION}`);
  } catch {
    return undefined;
  }
}

function findOnPath(name: string): string | undefined {
  // A relative entry would let the project that pi works in supply the program.
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name + EXTENSION)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
