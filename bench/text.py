"""Usage: [TRACES=FOLDER] text.py BUILD_FOLDER. Text beside Yjs, Loro and Automerge."""

import json
import os
import sys
import tempfile
from pathlib import Path

from measure import run, table
from traces import Trace, generated, recorded

PEERS = ["Yjs", "Loro", "Automerge"]
# Each figure's name, its row's, and the unit.
ROWS = [("apply", "make each edit and its encoded delta", "ms"),
        ("merge", "decode and merge each delta", "ms"),
        ("batch", "the same, in one batch", "ms"),
        ("load", "load and read", "ms"),
        ("resume", "load, read and make one edit", "ms"),
        ("saved", "saved size", "kB"),
        ("memory", "memory", "kB"),
        ("delta", "the median delta", "bytes")]
SCALES = {"ms": 1e3, "kB": 1e-3, "bytes": 1}


def cell(figures: dict[str, float], name: str, unit: str) -> str:
    if name not in figures:
        return ""
    value = figures[name] * SCALES[unit]
    over = "over " if name == "merge" and figures.get("gave_up") else ""
    return f"{over}{value:,.{2 if value < 10 else 0}f}"


def compare(build: Path, name: str, trace: Trace) -> None:
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(vars(trace), file)
        file.flush()
        runs = [run(build / "bench/text_bench", file.name),
                *(run("node", "--expose-gc", "bench/text_peers.mjs", peer.lower(), file.name)
                  for peer in PEERS)]
    columns = [json.loads(each.output) for each in runs]
    table(f"{name}: {len(trace.edits):,} edits by {trace.writers}", ["", "Joinery", *PEERS],
          [[f"{row}, {unit}", *(cell(column, figure, unit) for column in columns)]
           for figure, row, unit in ROWS])


def main(build: Path) -> None:
    if folder := os.environ.get("TRACES"):
        paths = sorted(Path(folder).glob("*.json.gz"))
        if not paths:
            raise SystemExit(f"{folder} has no .json.gz file")
        for path in paths:
            compare(build, path.name.removesuffix(".json.gz"), recorded(path))
    else:
        compare(build, "A generated trace", generated())

    costs = json.loads(run(build / "bench/text_bench").output)
    table("One edit and its encoded delta", ["", "ns", "ratio"],
          [[row, f"{costs[name] * 1e9:.0f}", f"{costs[name] / costs['small']:.2f}"]
           for name, row in [("small", "after 150,000 edits"), ("large", "after 1,500,000"),
                             ("front", "always at the front")]])
    print(f"\nMerging and reporting one edit among 20,000 records: {costs['report'] * 1e6:.1f} µs")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
