// The one list of release targets. Archives, npm packages and the workflow's matrix come from it.

export interface Target {
  triple: string;
  /** Node's `process.platform` and `process.arch`, by which npm picks a package. */
  os: NodeJS.Platform;
  cpu: NodeJS.Architecture;
  /** The GitHub runner that can both build and run the binary. */
  runner: string;
  rustflags: string[];
}

const STATIC_RUNTIME = ["-Ctarget-feature=+crt-static"];
// Leaving unwinding out makes room for the C library.
const NO_UNWINDING = ["-Cpanic=abort", "-Clink-arg=-Wl,--no-eh-frame-hdr"];
// These flags take the place of those in .cargo/config.toml, which says why this one is needed.
const FULL_SYMBOL_NAMES = ["-Csymbol-mangling-version=v0"];
// A hook is one process per command. At a fixed address, the loader has nothing to relocate.
const STATIC_LINUX = [
  ...STATIC_RUNTIME,
  "-Crelocation-model=static",
  ...NO_UNWINDING,
  ...FULL_SYMBOL_NAMES,
];

export const TARGETS: Target[] = [
  {
    triple: "x86_64-unknown-linux-gnu",
    os: "linux",
    cpu: "x64",
    runner: "ubuntu-24.04",
    rustflags: STATIC_LINUX,
  },
  {
    triple: "aarch64-unknown-linux-gnu",
    os: "linux",
    cpu: "arm64",
    runner: "ubuntu-24.04-arm",
    rustflags: STATIC_LINUX,
  },
  { triple: "aarch64-apple-darwin", os: "darwin", cpu: "arm64", runner: "macos-15", rustflags: [] },
  {
    triple: "x86_64-apple-darwin",
    os: "darwin",
    cpu: "x64",
    runner: "macos-15-intel",
    rustflags: [],
  },
  {
    triple: "x86_64-pc-windows-msvc",
    os: "win32",
    cpu: "x64",
    runner: "windows-2025",
    rustflags: STATIC_RUNTIME,
  },
];

/** The target with this triple, or this machine's. */
export function findTarget(triple?: string): Target {
  const found = TARGETS.find((target) =>
    triple
      ? target.triple === triple
      : target.os === process.platform && target.cpu === process.arch,
  );
  if (found) return found;
  const known = TARGETS.map((target) => target.triple).join(", ");
  throw new Error(`${triple ?? "This machine"} is not a release target. The targets are ${known}.`);
}
