#!/usr/bin/env python3
"""Rewrites link-order.ld, which puts the code and constants that a hook call needs side by side.

    bench/link_order.py CORPUS

It builds the static binary and traces it under valgrind, on a sample of the corpus.
The commands are only checked, never run. See docs/performance.md.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from bisect import bisect
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = 150
# Tools that one corpus may seldom use and another often. What each needs lies together.
CLASSIC = [
    "find . -type f -name '*.c' ! -path './a/*' -mtime +1 -print",
    "find ~ -iname a\\* -exec grep -l x {} \\; -o -print0 | xargs -0 ls -l | sort | head",
    'for f in $(ls *.md) `pwd`; do echo "$f" ${f%.md}; done | awk \'{print $1}\'',
]
STOPPED = ["rm -rf src; git reset --hard", "git push --force", "npm run build", "psql -c 'drop table t'"]
KINDS_OF_RULE = [{"pattern": r"\bship\s+--(prod|live)\b"}, {"match": {"program": "t a|b"}}, {"match": {"command": "^t$"}}]
OVERLAY = {"addRules": [{"id": f"rule-{number}", **rule} for number, rule in enumerate(KINDS_OF_RULE * 20)]}
# Under valgrind there is no vDSO for the C library to set up.
VDSO_SETUP = [(f"libc.a({name}.o)", ".text") for name in ["dl-object", "dl-lookup", "dl-lookup-direct", "dl-setup_hash", "strcmp-evex", "memset-evex"]]

# An object file, and the name of a section in it.
Section = tuple[str, str]


class Layout:
    """The input sections of the binary, from its linker map."""

    def __init__(self, linker_map: str) -> None:
        rows = re.findall(r"^ *([0-9a-f]+) +\S+ +\S+ +\d+ +(\S+):\((\S+)\)$", linker_map, re.MULTILINE)
        self.code = sorted((int(start, 16), file, name) for start, file, name in rows if name.startswith(".text"))
        self.with_constants = {symbol(name) for _, _, name in rows if name.startswith(".rodata")}

    def section_at(self, address: int) -> Section:
        return self.code[bisect(self.code, address, key=lambda row: row[0]) - 1][1:]

    def patterns(self, sections: list[Section], kind: str) -> list[str]:
        """Patterns for the `text` or `rodata` of these sections, without the hashes that change from build to build."""
        found: list[str] = []
        for file, name in sections:
            if member := re.search(r"(\w+\.a)\((.+)\)", file):
                # The C library picks its string functions by processor, and valgrind's is not the real one.
                variants = re.sub(r"-(avx|evex|sse).*", "-[ae]v*.o", member[2])
                found.append(f"*{member[1]}:{variants}(.{kind} .{kind}.*)")
            elif (own := symbol(name)) and (kind == "text" or own in self.with_constants):
                stable = re.sub(r"Cs[0-9a-zA-Z]+_|B[0-9a-zA-Z]{0,3}_", "*", own)
                # A function that several crates have copied gets a number, which changes too.
                found.append(f"*(.{kind}*.{stable}{'' if name.endswith(own) else '.*'})")
        return list(dict.fromkeys(found))


def symbol(section: str) -> str | None:
    found = re.search(r"\.(_R\w+|main$)", section)
    return found[1] if found else None


def trace(binary: str, layout: Layout, home: Path, command: str) -> list[Section]:
    """The sections that checking `command` runs."""
    message = {"session_id": "s", "cwd": str(home / "app"), "tool_name": "Bash", "tool_input": {"command": command}}
    profile = home / "profile"
    tool = ["--tool=callgrind", "--dump-instr=yes", "--compress-pos=no", f"--callgrind-out-file={profile}"]
    subprocess.run(
        ["valgrind", *tool, binary, "hook", "claude"],
        input=json.dumps(message).encode(),
        capture_output=True,
        env={"HOME": str(home), "PATH": os.environ["PATH"]},
        check=True,
    )
    addresses = set(re.findall(r"^0x([0-9a-f]+)", profile.read_text(), re.MULTILINE))
    return sorted({layout.section_at(int(address, 16)) for address in addresses})


def by_use(binary: str, layout: Layout, commands: list[str]) -> list[Section]:
    """Sections in the order in which calls need them: often, with an overlay, for classic tools, seldom, and for a stop."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        subprocess.run(["git", "init", "-q", home / "app"], check=True)
        (home / "app/src").mkdir()
        (home / "app/src/main.js").write_text("work")
        (home / "app/package.json").write_text('{"scripts": {"build": "tsc"}}')
        counts = Counter(section for command in commands for section in trace(binary, layout, home, command))
        classic = [section for command in CLASSIC for section in trace(binary, layout, home, command)]
        stopped = [section for command in STOPPED for section in trace(binary, layout, home, command)]
        (home / ".config/cmdguard").mkdir(parents=True)
        (home / ".config/cmdguard/rules.json").write_text(json.dumps(OVERLAY))
        with_overlay = [section for command in ["ls", "tool --ship"] for section in trace(binary, layout, home, command)]
    ranked = sorted(counts, key=lambda section: (-counts[section], section))
    often = [section for section in ranked if counts[section] * 25 >= len(commands)]
    return [*VDSO_SETUP, *often, *with_overlay, *classic, *ranked, *stopped]


def main(corpus: str) -> None:
    commands = [json.loads(line)["command"] for line in Path(corpus).read_text().splitlines()]
    with tempfile.NamedTemporaryFile("r") as map_file:
        binary = subprocess.check_output(
            [ROOT / "bench/build", "--bin", "cmdguard", "--", f"-Clink-arg=-Wl,-Map={map_file.name}"],
            env={**os.environ, "CARGO_PROFILE_RELEASE_STRIP": "false"},
            text=True,
        ).strip() + "/cmdguard"
        layout = Layout(Path(map_file.name).read_text())
    sections = by_use(binary, layout, commands[:: max(1, len(commands) // SAMPLE)])
    lines = [
        "/* Generated by bench/link_order.py. A stale line costs a little speed, and nothing else. */",
        "SECTIONS { .rodata.hot : {",
        *layout.patterns(sections, "rodata"),
        # Start-up reads the first word of this.
        "} .eh_frame : { KEEP(*(.eh_frame)) } } INSERT BEFORE .rodata;",
        "SECTIONS { .init : { KEEP(*(SORT_NONE(.init))) } .fini : { KEEP(*(SORT_NONE(.fini))) } .iplt : { *(.iplt) }",
        ".text.hot : { *crt1.o(.text) *crtbegin*.o(.text)",
        *layout.patterns(sections, "text"),
        "} } INSERT BEFORE .text;",
    ]
    (ROOT / "link-order.ld").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
