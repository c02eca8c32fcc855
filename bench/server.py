"""Usage: server.py BUILD_FOLDER

One node beside redis-server, and beside valkey-server if that is on the PATH.
"""

import shutil
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

from measure import run, table
from servers import Server, request

ROUNDS = 3
KEYS = 1_000_000
PROGRAMS = {"Joinery": str(Path(sys.argv[1]).resolve() / "joinery"), "Redis": "redis-server"}
if shutil.which("valkey-server"):
    PROGRAMS["Valkey"] = "valkey-server"


def load(server: Server, test: str, depth: int) -> tuple[float, float]:
    """Thousands of commands a second, and microseconds of the server's CPU for each."""
    count = KEYS if depth > 1 else KEYS // 20
    before = server.cpu_seconds()
    output = run("redis-benchmark", "-p", server.port, "-c", 50, "-r", KEYS, "-P", depth,
                 "-n", count, "-t", test, "--csv").output
    rate = float(output.splitlines()[1].split(",")[1].strip('"'))
    return rate / 1000, (server.cpu_seconds() - before) / count * 1e6


def summary(samples: list[tuple[float, float]]) -> str:
    rates, costs = zip(*samples)
    return (f"{statistics.median(rates):.0f} ({min(rates):.0f} to {max(rates):.0f}), "
            f"{statistics.median(costs):.1f} µs")


def speed(sync: str, depth: int, tests: list[str]) -> None:
    samples: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    for _ in range(ROUNDS):
        for name, program in PROGRAMS.items():
            with Server(program, sync=sync) as server:
                for test in tests:
                    samples[test, name].append(load(server, test, depth))
    table(f"Thousands a second, and CPU for each, with --sync {sync} and -P {depth}",
          ["", *PROGRAMS],
          [[test.upper(), *(summary(samples[test, name]) for name in PROGRAMS)] for test in tests])


def size(program: str, requests: list[bytes]) -> tuple[str, str]:
    """Resident bytes for each key, and the seconds that a restart takes."""
    with Server(program) as server:
        server.client.pipeline(requests)
        time.sleep(2)
        resident = server.resident_bytes() / server.client("DBSIZE")
        server.stop()
        return f"{resident:.0f}", f"{server.start():.2f}"


def sizes() -> None:
    keys = [f"key:{number:012}" for number in range(KEYS)]
    fields = [f"field{number // 2}" if number % 2 == 0 else "12345678" for number in range(10)]
    rows: list[list[object]] = []
    for kind, requests in {
        "a million 16-byte strings": [request("SET", key, key) for key in keys],
        "a million counters": [request("INCR", key) for key in keys],
        "200,000 hashes of 5 fields": [request("HSET", key, *fields) for key in keys[::5]],
        "200,000 sets of 5 members": [request("SADD", key, *fields[::2]) for key in keys[::5]],
    }.items():
        rows.append([kind, *("{} B, {} s".format(*size(each, requests))
                             for each in PROGRAMS.values())])
    table("Resident memory for each key, and time to restart", ["", *PROGRAMS], rows)


speed("always", 16, ["set", "get", "incr", "hset", "sadd", "zadd"])
speed("background", 16, ["set", "incr"])
speed("always", 1, ["set", "get"])
sizes()
