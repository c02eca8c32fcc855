"""Usage: plant.py FOLDER [WORD...]

Plants each fault, or those whose names have one of the words, in a copy of the source. Says whether
the simulator and the fault's scripted test find it, and fails if one that should does not.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from faults import FAULTS

ROOT = Path(__file__).resolve().parents[2]
SEEDS = 30_000  # The rarest fault shows in about one story in 3,000.


def run(*command, check=False):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if check and result.returncode != 0:
        raise SystemExit(result.stdout + result.stderr)
    return result


def findings(fault, build):
    """For each thing that should fail: what it said, or None if it passed."""
    found = {}
    targets = ["simulate"] * fault.simulated + [f"{fault.part}_tests"] * bool(fault.test)
    run("cmake", "--build", build, "--parallel", 2, "--target", *targets, check=True)
    if fault.simulated:
        said = run(build / "simulate", *fault.story, 1, SEEDS).stdout
        failure = re.match(r"seed \d+ fails: .{0,60}", said)
        found["simulator"] = failure and failure[0]
    if fault.test:
        result = run(build / f"tests/{fault.part}_tests", f"--gtest_filter=*.{fault.test}*")
        found[fault.test] = "fails" if result.returncode != 0 else None
    return found


def main(folder, words):
    source, build = folder / "source", folder / "build"
    for name in run("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard").stdout.splitlines():
        copy = source / name
        if not copy.exists() or copy.read_bytes() != (ROOT / name).read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy)
    run("cmake", "-S", source, "-B", build, "-G", "Ninja", "-DJOINERY_TESTS=ON",
        "-DCMAKE_BUILD_TYPE=Faults", "-DCMAKE_CXX_FLAGS=-O1", check=True)

    missed = 0
    for fault in FAULTS:
        if words and not any(word in fault.name for word in words):
            continue
        text = (ROOT / fault.path).read_text()
        (source / fault.path).write_text(text.replace(fault.right, fault.wrong))
        for finder, finding in findings(fault, build).items():
            print(f"{fault.name}: {finder}: {finding or 'MISSED'}", flush=True)
            missed += not finding
        (source / fault.path).write_text(text)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
