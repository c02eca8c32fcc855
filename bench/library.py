"""Usage: library.py BUILD_FOLDER. OrSet beside std::unordered_set and npm's delta-crdts."""

import json
import sys
from pathlib import Path

from measure import run, table

# Each operation of OrSet, the one of std::unordered_set that it is held against, and its unit.
PAIRS = [("add", "add", "ns"), ("remove", "remove", "ns"), ("lookup", "lookup", "ns"),
         ("merge-add", "add", "ns"), ("merge-remove", "add", "ns"), ("memory", "memory", "bytes")]
COLUMNS = [(element, size) for element in ("integer", "string") for size in (1000, 1_000_000)]


def main(build: Path) -> None:
    report = run(build / "bench/library_bench", "--benchmark_format=json",
                 "--benchmark_repetitions=3", "--benchmark_min_time=0.1",
                 "--benchmark_enable_random_interleaving=true")
    each = {tuple(entry["run_name"].split("/")[:4]): entry["each"]
            for entry in json.loads(report.output)["benchmarks"]
            if entry.get("aggregate_name") == "median"}

    def cell(ours: str, theirs: str, unit: str, element: str, size: int) -> str:
        scale = 1e9 if unit == "ns" else 1
        joinery = each[ours, "joinery", element, str(size)] * scale
        std = each[theirs, "std", element, str(size)] * scale
        return f"{joinery:.0f} / {std:.0f} = {joinery / std:.2f}"

    table("OrSet / std::unordered_set, for each element",
          ["", *(f"{size:,} {element}s" for element, size in COLUMNS)],
          [[f"{pair[0]}, {pair[2]}", *(cell(*pair, *column) for column in COLUMNS)]
           for pair in PAIRS])

    rows: list[list[object]] = []
    for name, theirs in json.loads(run("node", "bench/delta_crdts.mjs").output).items():
        ours = each[name, "joinery", "string", "1000"]
        rows.append([name, f"{ours * 1e9:.0f}", f"{theirs * 1e9:,.0f}", f"{theirs / ours:,.0f}"])
    table("1,000 strings, ns for each", ["", "OrSet", "delta-crdts", "times faster"], rows)
    print(f"\nAn EpochCounter's delta: {each['counter_delta', 'iterations:1']:.0f} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
