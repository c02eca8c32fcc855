"""What the benchmarks share: timing a process, and printing a table."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Run:
    output: str
    seconds: float
    mebibytes: float


def run(*command: object, cwd: Path | str = ROOT, status: int = 0) -> Run:
    """Runs a command, which must exit with that status. The memory is its peak resident size."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=output, cwd=cwd)
        _, ending, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(ending)
        if process.returncode != status:
            raise SystemExit(f"{command} exited with {process.returncode}, not {status}")
        output.seek(0)
        return Run(output.read(), seconds, usage.ru_maxrss / 1024)


def median_run(*command: object, cwd: Path | str = ROOT) -> Run:
    """The middle one, by time, of five runs."""
    return sorted((run(*command, cwd=cwd) for _ in range(5)), key=lambda each: each.seconds)[2]


def table(title: str, heads: list[str], rows: list[list[object]]) -> None:
    """Prints Markdown."""
    print(f"\n{title}\n")
    lines: list[Sequence[object]] = [heads, ["---"] * len(heads), *rows]
    for row in lines:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.002)
