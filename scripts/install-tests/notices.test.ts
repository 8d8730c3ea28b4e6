// Which crates' licences ship, on a made-up dependency graph.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { crateNotices } from "../release/notices.ts";

/** Each crate is its files, and the kind of each of its dependencies. `app` is ours. */
function metadata(t, crates) {
  const root = fs.mkdtempSync(join(tmpdir(), "cmdguard-notices-"));
  t.after(() => fs.rmSync(root, { recursive: true }));
  const graph = { packages: [], resolve: { root: "app", nodes: [] } };
  for (const [id, [files, needs = {}]] of Object.entries(crates)) {
    fs.mkdirSync(join(root, id));
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(root, id, name), text);
    const source = id === "app" ? null : "registry";
    const manifest_path = join(root, id, "Cargo.toml");
    graph.packages.push({ id, name: id, version: "1.0.0", license: "MIT", source, manifest_path });
    const deps = Object.entries(needs).map(([pkg, kind]) => ({ pkg, dep_kinds: [{ kind }] }));
    graph.resolve.nodes.push({ id, deps });
  }
  return graph;
}

test("every licence file of a linked crate ships once, however deep the crate lies", (t) => {
  const notices = crateNotices(
    metadata(t, {
      app: [{}, { near: null, tester: "dev", builder: "build" }],
      near: [{ "LICENSE-APACHE": "Shared words", "README.md": "Not a licence" }, { far: null }],
      far: [{ "LICENSE-APACHE": "Shared words\n", NOTICE: "Its own words" }],
      tester: [{}],
      builder: [{}],
    }),
  );
  assert.match(notices, /near 1\.0\.0 \(MIT\)\nfar 1\.0\.0 \(MIT\)\n-+\nShared words\n/);
  assert.match(notices, /=\nfar 1\.0\.0 \(MIT\)\n-+\nIts own words\n/);
  assert.doesNotMatch(notices, /tester|builder|Not a licence/);
});

test("a crate without a licence file stops the release", (t) => {
  const graph = metadata(t, { app: [{}, { bare: null }], bare: [{}] });
  assert.throws(() => crateNotices(graph), /bare 1\.0\.0 .* no licence file/);
});
