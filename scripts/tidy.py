"""Usage: tidy.py BUILD_FOLDER JOBS FILE...

Runs clang-tidy on the files, all of a few CMake targets as one unit. Nearly all of clang-tidy's
time goes on the libraries' headers, which this way it reads once for a unit, not once for a file.
"""

import json
import re
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Any other target is a unit by itself.
UNITS = {
    "checker": "joinery_crdt joinery_check joinery_cases joinery_report check_tests",
    "core": "joinery_keyspace joinery_replication joinery_engine joinery_simulator simulate "
            "joinery_rdb joinery_sharding",
    "server": "joinery_commands joinery_storage joinery_server joinery_admin unreliable_server",
    "core_tests": "keyspace_tests storage_tests replication_tests engine_tests sharding_tests "
                  "test_main",
}
UNIT_OF = {target: unit for unit, targets in UNITS.items() for target in targets.split()}


def main(build: Path, jobs: int, files: set[Path]) -> int:
    sources: dict[str, list[Path]] = defaultdict(list)
    flags: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if Path(entry["file"]) in files:
            words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
            target = re.findall(r"CMakeFiles/(\w+)\.dir", entry["command"])[0]
            target = UNIT_OF.get(target, target)
            sources[target].append(Path(entry["file"]))
            flags[target] |= dict.fromkeys(words[1:words.index("-o")])

    unbuilt = files.difference(*sources.values())
    for path in sorted(unbuilt):
        print(f"{path} is in no CMake target, so it cannot be checked")

    def tidy(target: str) -> bool:
        # The static analyzer looks into included sources only under this name.
        unit = build / f"UnifiedSource-{target}.cpp"
        unit.write_text("".join(f'#include "{path}"  // NOLINT\n' for path in sources[target]))
        command = ["clang-tidy-19", "--quiet", "--config-file=.clang-tidy", str(unit)]
        start = time.monotonic()
        result = subprocess.run([*command, "--", *flags[target]], capture_output=True, text=True)
        seconds = time.monotonic() - start
        print(f"clang-tidy {target}: {seconds:.0f} s\n{result.stdout}", end="", flush=True)
        if result.returncode != 0:
            print(result.stderr, end="", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        passed = list(pool.map(tidy, sorted(sources, key=lambda target: -len(sources[target]))))
    return 0 if all(passed) and not unbuilt else 1


if __name__ == "__main__":
    paths = {Path(name).resolve() for name in sys.argv[3:]}
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]), paths))
