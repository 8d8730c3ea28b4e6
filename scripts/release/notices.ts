// Writes the licences of everything that a target's binary is built from, as their owners word them.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Target } from "./targets.ts";

const LICENCE_FILE = /^((un)?licen[cs]e|copying|copyright|notice)/i;

const GLIBC = `This binary is statically linked with the GNU C Library, copyright the Free Software Foundation, Inc.
and others, which is covered by the GNU Lesser General Public License, version 2.1 or later.
See glibc-LGPL-2.1.txt. You may modify the library and link cmdguard with your version, by building
cmdguard from its source. The library's source is at https://sourceware.org/glibc/.`;

/** The parts of `cargo metadata` that are read. */
export interface Metadata {
  packages: Crate[];
  resolve: {
    root: string;
    nodes: { id: string; deps: { pkg: string; dep_kinds: { kind: string | null }[] }[] }[];
  };
}

interface Crate {
  id: string;
  name: string;
  version: string;
  /** Null for the crates of this repository. */
  source: string | null;
  license: string | null;
  license_file: string | null;
  manifest_path: string;
}

/** Fills the new folder `into`, for the workspace in `root`. */
export function writeNotices(root: string, target: Target, into: string): void {
  const output = (program: string, ...words: string[]) =>
    execFileSync(program, words, { cwd: root, encoding: "utf8", maxBuffer: 64 << 20 });
  const platform = `--filter-platform=${target.triple}`;
  const metadata = output("cargo", "metadata", "--locked", "--format-version=1", platform);
  const sysroot = output("rustc", "--print=sysroot").trim();

  fs.mkdirSync(into);
  fs.writeFileSync(join(into, "crates.txt"), crateNotices(JSON.parse(metadata)));
  const library = join(sysroot, "share", "doc", "rust", "COPYRIGHT-library.html");
  fs.copyFileSync(library, join(into, "rust-standard-library.html"));
  if (target.triple.endsWith("-linux-gnu")) {
    fs.writeFileSync(join(into, "glibc.txt"), `${GLIBC}\n`);
    fs.copyFileSync(join(import.meta.dirname, "LGPL-2.1.txt"), join(into, "glibc-LGPL-2.1.txt"));
  }
}

/** Each licence text once, under the crates that carry it. Throws if a crate carries none. */
export function crateNotices(metadata: Metadata): string {
  const owners = new Map<string, string[]>();
  for (const crate of dependencies(metadata)) {
    const title = `${crate.name} ${crate.version} (${crate.license ?? "see below"})`;
    const texts = licenceTexts(crate);
    if (texts.size === 0) throw new Error(`${title} has no licence file to ship with the binary.`);
    for (const text of texts) owners.set(text, [...(owners.get(text) ?? []), title]);
  }
  const sections = [...owners].map(
    ([text, titles]) => `${"=".repeat(80)}\n${titles.join("\n")}\n${"-".repeat(80)}\n${text}\n`,
  );
  return ["cmdguard is built from these crates, under these licences.\n", ...sections].join("\n");
}

/** Other people's crates, without those that only tests and build scripts use. */
function dependencies({ packages, resolve: { root, nodes } }: Metadata): Crate[] {
  const reached = new Set([root]);
  // A set's iterator also visits what is added on the way.
  for (const id of reached) {
    for (const { pkg, dep_kinds } of nodes.find((node) => node.id === id)?.deps ?? []) {
      if (dep_kinds.some(({ kind }) => kind === null)) reached.add(pkg);
    }
  }
  return packages.filter(({ id, source }) => source !== null && reached.has(id));
}

function licenceTexts({ manifest_path, license_file }: Crate): Set<string> {
  const folder = dirname(manifest_path);
  const names = fs.readdirSync(folder).filter((name) => LICENCE_FILE.test(name));
  const paths = [...names.sort(), license_file ?? []].flat().map((name) => resolve(folder, name));
  const files = paths.filter((path) => fs.statSync(path).isFile());
  return new Set(files.map((file) => fs.readFileSync(file, "utf8").trimEnd()));
}
