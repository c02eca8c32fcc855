"""Usage: server.py BUILD_FOLDER [speed|latency|sizes|fewer|scale|access]...

One node beside redis-server, and beside valkey-server if that is on the PATH. It leaves a chart of
the speeds in the build folder, as speed.svg.
"""

import re
import shutil
import statistics
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Callable, Iterable, TypeVar

from chart import bar_chart
from measure import run, table
from servers import Server, request

ROUNDS = 6
KEYS = 1_000_000
SMALL, LARGE = 3, 4096  # Bytes in a value.
BUILD = Path(sys.argv[1]).resolve()
PROGRAMS = {"Joinery": str(BUILD / "joinery"), "Redis": "redis-server"}
if shutil.which("valkey-server"):
    PROGRAMS["Valkey"] = "valkey-server"

Sample = tuple[float, float]
T = TypeVar("T")


def benchmark(server: Server, count: int, *words: object, keys: int = KEYS, depth: int = 16) -> str:
    return run("redis-benchmark", "-p", server.port, "-c", 50, "-r", keys, "-P", depth, "-n", count,
               *words).output


def load(server: Server, count: int, *words: object, keys: int = KEYS, depth: int = 16) -> Sample:
    """Thousands of commands a second, and microseconds of the server's CPU for each."""
    before = server.cpu_seconds()
    output = benchmark(server, count, "--csv", *words, keys=keys, depth=depth)
    server.settle()
    rate = float(output.splitlines()[1].split(",")[1].strip('"'))
    return rate / 1000, (server.cpu_seconds() - before) / count * 1e6


def spread(values: Iterable[float], places: int = 0) -> str:
    ordered = sorted(values)
    return "{:.{p}f} ({:.{p}f} to {:.{p}f})".format(
        statistics.median(ordered), ordered[0], ordered[-1], p=places)


def rotated(items: list[T], places: int) -> list[T]:
    """Whoever goes first meets what the last round left on the disk, so they take turns at it."""
    places %= len(items)
    return items[places:] + items[:places]


def interleaved(sync: str, depth: int, size: int,
                tests: list[str]) -> dict[str, list[list[Sample]]]:
    """For each test, each program's samples. A round runs the tests in turn on new servers."""
    samples: dict[str, list[list[Sample]]] = {test: [[] for _ in PROGRAMS] for test in tests}
    count = KEYS if depth > 1 and size == SMALL else KEYS // 16
    for number in range(ROUNDS):
        with ExitStack() as stack:
            servers = [stack.enter_context(Server(each, sync=sync)) for each in PROGRAMS.values()]
            for test in tests:
                for server, its in rotated(list(zip(servers, samples[test])), number):
                    its.append(load(server, count, "-t", test, "-d", size, depth=depth,
                                    keys=KEYS if size == SMALL else count // 4))
    return samples


def speed() -> None:
    every = ["set", "incr", "hset", "sadd", "zadd", "lpush", "get"]
    rows: list[list[object]] = []
    bars: dict[str, list[float]] = {}
    for sync, depth, size, tests in (
            ("always", 16, SMALL, every), ("background", 16, SMALL, every[:4]),
            ("always", 1, SMALL, every), ("always", 16, LARGE, ["set", "get"])):
        for test, samples in interleaved(sync, depth, size, tests).items():
            label = f"{test.upper()}{' of 4 kB' * (size == LARGE)}, -P {depth}, {sync}"
            ours, *theirs = bars[label] = [statistics.median(s[0] for s in its) for its in samples]
            rows.append([label, *(f"{spread(s[0] for s in its)}, "
                                  f"{statistics.median(s[1] for s in its):.1f} µs"
                                  for its in samples), f"{ours / max(theirs):.2f}"])
    table("Thousands a second, and CPU for each", ["", *PROGRAMS, "to the faster"], rows)
    (BUILD / "speed.svg").write_text(
        bar_chart("Thousands of commands a second", list(PROGRAMS), bars))


def tail_latency(program: str) -> Sample:
    """The 99.9th percentile and the worst, in milliseconds."""
    with Server(program) as server:
        benchmark(server, KEYS, "-t", "set", keys=100 * KEYS)
        server.settle()
        rewrite = threading.Timer(1, server.client, ["BGREWRITEAOF"])
        rewrite.start()
        output = benchmark(server, KEYS // 4, "-t", "set", keys=100 * KEYS, depth=1)
        rewrite.join()
    points = re.findall(r"([\d.]+)% <= ([\d.]+) milli", output.split("Cumulative")[0])
    return next(float(ms) for share, ms in points if float(share) >= 99.9), float(points[-1][1])


def latency() -> None:
    rounds = [[tail_latency(each) for each in PROGRAMS.values()] for _ in range(ROUNDS)]
    table("Milliseconds for a SET, across a checkpoint and a table's growth", ["", *PROGRAMS],
          [[name, *(spread((sample[at] for sample in its), 1) for its in zip(*rounds))]
           for at, name in enumerate(["99.9th percentile", "worst"])])


def size(program: str, requests: list[bytes]) -> str:
    with Server(program) as server:
        empty = server.resident_bytes()
        server.client.pipeline(requests)
        time.sleep(3)
        full, keys = server.resident_bytes(), server.client("DBSIZE")
        restarts = []
        for _ in range(3):
            server.stop()
            restarts.append(server.start())
    return (f"{(full - empty) / keys:.0f} B ({full / keys:.0f}), "
            f"{statistics.median(restarts):.2f} s")


def sizes(count: int = KEYS) -> None:
    keys = [f"key:{number:012}" for number in range(count)]
    names = [f"field{number}" for number in range(5)]
    fields = [word for name in names for word in (name, "12345678")]
    scored = [word for rank, name in enumerate(names) for word in (100 * rank, name)]
    rows: list[list[object]] = []
    for kind, (command, *words) in {
            "16-byte strings": ["SET", "v" * 16], "counters": ["INCR"],
            "hashes of 5": ["HSET", *fields], "sets of 5": ["SADD", *names],
            "sorted sets of 5": ["ZADD", *map(str, scored)],
            "lists of 5": ["RPUSH", *names]}.items():
        requests = [request(command, key, *words) for key in keys]
        rows.append([kind, *(size(each, requests) for each in PROGRAMS.values())])
    table(f"Resident memory that each of {count:,} keys adds (with the empty process's), and time "
          "to restart", ["", *PROGRAMS], rows)


def scale() -> None:
    rows: list[list[object]] = []
    for large, write, read in ((10 * KEYS, "SET key:{} xxx", "GET key:{}"),
                               (KEYS, "SADD set {}", "SISMEMBER set {}")):
        costs: dict[str, list[float]] = {write: [], read: []}
        for count in (large // 10, large):
            with Server(PROGRAMS["Joinery"]) as server:
                for start in range(0, count, KEYS // 10):
                    server.client.pipeline([request(*write.format(f"{number:012}").split())
                                            for number in range(start, start + KEYS // 10)])
                for form, its in costs.items():
                    words = form.format("__rand_int__").split()
                    its.append(statistics.median(load(server, KEYS, *words, keys=count)[1]
                                                 for _ in range(3)))
        rows += [[f"{form.split()[0]} among {large:,}", f"{small:.2f}", f"{big:.2f}",
                  f"{big / small:.2f}"] for form, (small, big) in costs.items()]
    table("Joinery's CPU for a command, µs", ["", "at a tenth", "at that size", "ratio"], rows)


def access() -> None:
    rows: list[list[object]] = []
    users: list[list[str]] = [[], ["--user", "app", "-a", "secret"]]
    with Server(PROGRAMS["Joinery"], sync="background") as server:
        server.client("ACL", "SETUSER", "app", "on", ">secret", "~key:*", "+@read", "+@write",
                      "+config|get")
        for test in ("set", "get"):
            rounds = [{turn: load(server, KEYS, *users[turn], "-t", test)[1] for turn in order}
                      for order in [(0, 1), (1, 0)] * 5]
            rows.append([test.upper(), f"{statistics.median(r[1] / r[0] for r in rounds):.3f}"])
    table("CPU time for a restricted user, against the default user's", ["", "ratio"], rows)


PARTS: dict[str, Callable[[], None]] = {"speed": speed, "latency": latency, "sizes": sizes,
                                        "fewer": lambda: sizes(KEYS // 5),
                                        "scale": scale, "access": access}
if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        PARTS[part]()
