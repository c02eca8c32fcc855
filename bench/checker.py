"""Usage: checker.py BUILD_FOLDER. The checker beside SPIN, through adapters, and on the mutants."""

import importlib
import json
import os
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

from measure import ROOT, median_run, run, table

SUBJECTS = ROOT / "tests/subjects"
ADAPTER = f"{sys.executable} {SUBJECTS}/adapter.py"


def beside_spin(joinery: Path, folder: Path) -> None:
    shutil.copy(ROOT / "bench/epoch_counter.pml", folder)
    run("spin", "-a", "epoch_counter.pml", cwd=folder)
    run("gcc", "-O2", "-w", "-DSAFETY", "-DNOFAIR", "-DMEMLIM=8192", "-o", "pan", "pan.c",
        cwd=folder)
    spin = median_run("./pan", "-m20", cwd=folder)
    if "errors: 0" not in spin.output or "not completed" in spin.output:
        raise SystemExit(spin.output)
    ours = median_run(joinery, "check", "epoch-counter", "--no-spec", "--depth", 10, "--runs", 0,
                      "--ops", '[["inc",1],["reset"]]')
    table("Every history of 10 events", ["", "seconds", "MiB"],
          [[name, f"{each.seconds:.2f}", f"{each.mebibytes:.0f}"]
           for name, each in (("joinery", ours), ("SPIN", spin))])
    print("SPIN stored", re.findall(r"(\S+) states, stored", spin.output)[0], "states")


def depths(joinery: Path) -> None:
    subjects = {"Joinery's own type": ["epoch-counter"]}
    for name, flag in (("Python, with `states`", "--states"), ("Python, without", "")):
        subjects[name] = ["--like", "epoch-counter", "--exec", f"{ADAPTER} EpochCounter {flag}"]
    table("The epoch counter, convergence only, for 10 seconds", ["subject", "depth"],
          [[name, json.loads(run(joinery, "check", *subject, "--no-spec", "--runs", 0,
                                 "--json").output)["depth"]]
           for name, subject in subjects.items()])


def adapter_load(joinery: Path, folder: Path) -> None:
    for jobs in (1, 2):
        log = folder / f"times-{jobs}"
        timed = f"TIMEFORMAT=%P; time {ADAPTER} EpochCounter"
        run(joinery, "check", "--like", "epoch-counter", "--jobs", jobs, "--seconds", 5,
            "--exec", f"bash -c '{timed}' 2>>{log}")
        print(f"\nWith --jobs {jobs}, an adapter is busy for", *log.read_text().split(), "%")


def forks(joinery: Path, folder: Path) -> None:
    """The same adapters on the last release's program and helper, which ignore `fork`."""
    [released] = joinery.parent.glob("release-*/joinery")
    shutil.copytree(ROOT / "examples/adapters", folder / "released")
    (folder / "node_modules").symlink_to(ROOT / "node_modules")
    (folder / "released/joinery_adapter.mjs").write_text(run(released, "helper", "node").output)

    def rate(program: Path, adapters: Path, adapter: str, depth: int) -> float:
        result = run(program, "check", "--like", "lww-map", "--exec", f"node {adapters}/{adapter}",
                     "--depth", depth, "--json")
        return int(json.loads(result.output)["states"]) / result.seconds

    rows: list[list[object]] = []
    for name, adapter in (("Yjs", "yjs_map.mjs"), ("Automerge", "automerge_map.mjs"),
                          ("Loro", "loro.mjs lww-map")):
        before = rate(released, folder / "released", adapter, 4)
        now = [rate(joinery, ROOT / "examples/adapters", adapter, depth) for depth in (4, 5)]
        rows.append([name, f"{before:,.0f}",
                     *(f"{each:,.0f} ({each / before:.1f} times)" for each in now)])
    table("Histories of a map, a second", ["", "the release, 4 events", "4 events", "5 events"],
          rows)


def mutants(joinery: Path, module: str) -> None:
    sys.path.insert(0, str(SUBJECTS))
    seconds = {
        name: run(joinery, "check", "--like", mutant.like, "--exec", f"{ADAPTER} {name}",
                  *getattr(mutant, "options", []), status=1).seconds
        for name, mutant in vars(importlib.import_module(module)).items()
        if hasattr(mutant, "like") and mutant.__module__ == module}
    ranked = sorted(seconds, key=seconds.__getitem__)
    median, slowest = ranked[len(ranked) // 2], ranked[-1]
    print(f"\n{len(seconds)} of {module} found: median {seconds[median]:.2f} s, "
          f"slowest {seconds[slowest]:.2f} s ({slowest})")


def replay(joinery: Path, folder: Path) -> None:
    def seconds(kind: str, update: str, count: int) -> str:
        pick = random.Random(1).choice
        events = [pick([[update, pick("abc"), number], ["sync", pick("abc"), pick("abc")]])
                  for number in range(count)]
        path = folder / "scenario.json"
        path.write_text(json.dumps({"type": kind, "replicas": list("abc"), "events": events}))
        return f"{median_run(joinery, 'run', path).seconds:.2f}"

    counts = (100_000, 1_000_000)
    table("joinery run, seconds", ["", *(f"{count:,} events" for count in counts)],
          [[kind, *(seconds(kind, update, count) for count in counts)]
           for kind, update in (("lww-register", "set"), ("epoch-counter", "inc"))])


if __name__ == "__main__":
    program = Path(sys.argv[1]).resolve() / "joinery"
    os.environ["PYTHONPATH"] = str(ROOT / "adapters")
    with tempfile.TemporaryDirectory() as scratch:
        beside_spin(program, Path(scratch))
        depths(program)
        adapter_load(program, Path(scratch))
        forks(program, Path(scratch))
        mutants(program, "mutants")
        mutants(program, "document_mutants")
        replay(program, Path(scratch))
