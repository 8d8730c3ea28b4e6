// Builds a clone of the repository with cargo, and knows whether that build is current.
//
// pi runs `git clean -fdx` in a clone when it updates it, so nothing is written there.
// The binary keeps one path across updates, because other agents' hooks may point at it.

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";

const SOURCES = [
  "Cargo.toml",
  "Cargo.lock",
  "build.rs",
  "src",
  "link-order.ld",
  "rules",
  "rules.schema.json",
  "guard-core/Cargo.toml",
  "guard-core/src",
  "guard-macros/Cargo.toml",
  "guard-macros/src",
];

export class CloneBuild {
  readonly log: string;
  /** Why the build failed. It is not tried again until the extension is loaded anew. */
  failure: string | undefined;
  private readonly clone: string;
  private readonly prefix: string;
  private readonly stamp: string;
  private fingerprint: string | undefined;
  private running: Promise<void> | undefined;

  /** Gives nothing for the npm package, which holds no Rust sources. */
  static at(folder: string): CloneBuild | undefined {
    return fs.existsSync(join(folder, "Cargo.toml")) ? new CloneBuild(resolve(folder)) : undefined;
  }

  private constructor(clone: string) {
    const data = process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");
    const name = createHash("sha256").update(clone).digest("hex").slice(0, 12);
    this.clone = clone;
    this.prefix = join(data, "cmdguard", "builds", name);
    this.log = join(this.prefix, "build.log");
    this.stamp = join(this.prefix, "sources.sha256");
  }

  /** The binary, if it was built from the sources that were there when this was first asked. */
  binary(): string | undefined {
    const path = join(
      this.prefix,
      "bin",
      process.platform === "win32" ? "cmdguard.exe" : "cmdguard",
    );
    this.fingerprint ??= fingerprint(this.clone);
    const built = fs.existsSync(path) && fs.existsSync(this.stamp);
    return built && fs.readFileSync(this.stamp, "utf8") === this.fingerprint ? path : undefined;
  }

  /** Starts the build, or joins the one that is running. */
  run(cargo: string): Promise<void> | undefined {
    if (this.failure) return undefined;
    this.running ??= this.install(cargo)
      .catch((error: Error) => {
        this.failure = `cmdguard could not be built: ${error.message}.`;
      })
      .finally(() => {
        this.running = undefined;
      });
    return this.running;
  }

  private async install(cargo: string): Promise<void> {
    this.fingerprint = fingerprint(this.clone);
    const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
    // One for each clone: cargo goes by modification times, and would take one clone for another.
    const target = join(cache, "cmdguard", basename(this.prefix));
    fs.mkdirSync(this.prefix, { recursive: true });
    const log = fs.openSync(this.log, "w");
    // Cargo's own locks order the builds of several pi processes.
    const child = spawn(
      cargo,
      ["install", "--locked", "--force", "--path", ".", "--root", this.prefix],
      {
        cwd: this.clone,
        env: { CARGO_TARGET_DIR: target, ...process.env },
        stdio: ["ignore", log, log],
        windowsHide: true,
      },
    );
    fs.closeSync(log);
    const [status] = await once(child, "exit");
    if (status !== 0) throw new Error(`cargo failed, and its output is in ${this.log}`);
    fs.writeFileSync(this.stamp, this.fingerprint);
  }
}

function fingerprint(clone: string): string {
  const hash = createHash("sha256");
  const add = (path: string): void => {
    const entry = fs.statSync(path, { throwIfNoEntry: false });
    if (entry?.isFile()) hash.update(`${path}\0${entry.size}\0`).update(fs.readFileSync(path));
    if (!entry?.isDirectory()) return;
    for (const name of fs.readdirSync(path).sort()) add(join(path, name));
  };
  const teamRules = (process.env.CMDGUARD_RULES ?? "").split(delimiter).filter(Boolean);
  for (const source of [...SOURCES, ...teamRules]) add(resolve(clone, source));
  return hash.digest("hex");
}
