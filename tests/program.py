"""Runs the program under test, which the environment variable JOINERY names."""

import json
import os
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
JOINERY = Path(os.environ.get("JOINERY", ROOT / "build/joinery")).resolve()
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{JOINERY.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}",
    "PYTHONPATH": str(ROOT / "adapters"),
    "PYTHONDONTWRITEBYTECODE": "1",
    "ASAN_OPTIONS": "exitcode=99",
    "TSAN_OPTIONS": f"exitcode=99 halt_on_error=1 suppressions={ROOT}/tests/threads.supp",
    "UBSAN_OPTIONS": "exitcode=99",
}

TYPES = ["lww-register", "epoch-counter", "g-counter", "pn-counter", "bounded-counter",
         "mv-register", "g-set", "two-phase-set", "or-set", "enable-wins-flag",
         "disable-wins-flag", "lww-map", "or-map"]


def execute(*command, status=0, stdin="", cwd=ROOT):
    """Runs a command, and asserts its exit status."""
    result = subprocess.run([str(word) for word in command], input=stdin, capture_output=True,
                            encoding="utf-8", cwd=cwd, env=ENVIRONMENT, timeout=900)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def joinery(*arguments, **options):
    return execute(JOINERY, *arguments, **options)


def refusal(*arguments, **options):
    """The message with which the program refuses bad input."""
    result = joinery(*arguments, status=2, **options)
    assert result.stdout == ""
    return result.stderr


def verdict(*arguments, status=0):
    return json.loads(joinery("check", "--json", *arguments, status=status).stdout)


def scenario(kind, events, replicas=("a", "b", "c")):
    return json.dumps({"type": kind, "replicas": list(replicas), "events": events})


def run(kind, events, *arguments, replicas=("a", "b", "c")):
    result = joinery("run", "-", *arguments, stdin=scenario(kind, events, replicas))
    return json.loads(result.stdout)


def subject(name, *flags):
    """The command of an adapter for a class in tests/subjects."""
    return shlex.join(["python3", str(ROOT / "tests/subjects/adapter.py"), name, *flags])


def script(folder, source):
    """The command of an adapter with this Python source."""
    path = folder / "script.py"
    path.write_text(textwrap.dedent(source))
    return shlex.join(["python3", str(path)])


def case_file(name):
    return json.loads((ROOT / "cases" / f"{name}.json").read_text())
