// Builds a target's archive and npm package, and the main npm package.

import { type ExecSyncOptions, execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { writeNotices } from "./notices.ts";
import { TARGETS, type Target } from "./targets.ts";

const ROOT = join(import.meta.dirname, "..", "..");
const { name, version, license } = manifest;

const COMPLETIONS = {
  bash: "cmdguard.bash",
  zsh: "_cmdguard",
  fish: "cmdguard.fish",
  powershell: "_cmdguard.ps1",
};

export function buildTarget(target: Target, out: string): void {
  const binary = compile(target);
  const run = (...words: string[]) => cargo(target, "run", "--quiet", "--", ...words);
  const reported = run("--version").trim();
  if (reported !== `${name} ${version}`) {
    throw new Error(`package.json has version ${version}, but the binary says "${reported}".`);
  }

  const addBinary = (folder: string) => {
    copy(["LICENSE"], folder);
    fs.copyFileSync(binary, join(folder, basename(binary)));
    writeNotices(ROOT, target, join(folder, "third-party"));
  };

  const release = `${name}-${version}-${target.triple}`;
  staged(out, (stage) => {
    const folder = join(stage, release);
    addBinary(folder);
    copy(["README.md", "CHANGELOG.md", "docs", "rules.schema.json"], folder);
    fs.mkdirSync(join(folder, "completions"));
    for (const [shell, file] of Object.entries(COMPLETIONS)) {
      fs.writeFileSync(join(folder, "completions", file), run("completions", shell));
    }
    const archive = `${release}.tar.gz`;
    // Relative names, since GNU tar takes the `C:` of a Windows path for a host.
    execFileSync("tar", ["-czf", archive, release], inside(stage));
    const sum = createHash("sha256")
      .update(fs.readFileSync(join(stage, archive)))
      .digest("hex");
    fs.writeFileSync(join(stage, `${archive}.sha256`), `${sum}  ${archive}\n`);
    return [archive, `${archive}.sha256`];
  });

  staged(out, (stage) => {
    addBinary(stage);
    return pack(stage, {
      name: packageName(target),
      version,
      description: `The ${name} binary for ${target.triple}`,
      license,
      os: [target.os],
      cpu: [target.cpu],
      // Keeps the file executable under every package manager, and on disk under Yarn.
      bin: { [packageName(target)]: basename(binary) },
      preferUnplugged: true,
    });
  });
}

/**
 * The platform packages are added here and not in the repository's package.json, where they
 * would give a clone a binary that was built from other sources.
 */
export function buildMainPackage(out: string): void {
  staged(out, (stage) => {
    copy(fs.globSync(manifest.files, { cwd: ROOT }), stage);
    // Node refuses to run TypeScript below node_modules, so the command is compiled.
    const tsc = join(ROOT, "node_modules", "typescript", "bin", "tsc");
    const project = join(import.meta.dirname, "tsconfig.bin.json");
    execFileSync(process.execPath, [tsc, "--project", project, "--outDir", join(stage, "bin")], {
      stdio: "inherit",
    });
    const { private: _private, scripts: _scripts, devDependencies: _dev, ...published } = manifest;
    return pack(stage, {
      ...published,
      files: [...manifest.files, "bin"],
      bin: { [name]: "bin/command.js" },
      optionalDependencies: Object.fromEntries(
        TARGETS.map((target) => [packageName(target), version]),
      ),
    });
  });
}

function packageName(target: Target): string {
  return `${name}-${target.os}-${target.cpu}`;
}

/** Returns the path of the binary. */
function compile(target: Target): string {
  const messages = cargo(target, "build", "--message-format=json-render-diagnostics")
    .trim()
    .split("\n");
  return messages.map((line) => JSON.parse(line).executable).findLast(Boolean);
}

// With an explicit --target, the flags do not reach the build script and the macro.
function cargo(target: Target, action: string, ...rest: string[]): string {
  const words = [
    action,
    "--release",
    "--locked",
    "--bin",
    name,
    "--target",
    target.triple,
    ...rest,
  ];
  const env = { ...process.env, CARGO_ENCODED_RUSTFLAGS: target.rustflags.join("\x1f") };
  return execFileSync("cargo", words, { ...inside(ROOT), env, maxBuffer: 64 << 20 }).toString();
}

function pack(stage: string, packageJson: object): string[] {
  fs.writeFileSync(join(stage, "package.json"), `${JSON.stringify(packageJson, null, 2)}\n`);
  // Through a shell, since npm is a batch file on Windows.
  return [execSync("npm pack --loglevel=error", inside(stage)).toString().trim()];
}

/** Runs `make` in an empty folder, and keeps the files that it names. */
function staged(out: string, make: (stage: string) => string[]): void {
  const stage = fs.mkdtempSync(join(tmpdir(), "cmdguard-release-"));
  try {
    for (const file of make(stage)) {
      fs.cpSync(join(stage, file), join(out, file));
      console.log(join(out, file));
    }
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
}

function copy(paths: string[], into: string): void {
  for (const path of paths) fs.cpSync(join(ROOT, path), join(into, path), { recursive: true });
}

function inside(cwd: string): ExecSyncOptions {
  return { cwd, stdio: ["ignore", "pipe", "inherit"] };
}
