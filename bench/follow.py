"""Usage: follow.py BUILD_FOLDER

`joinery import --follow`: its lag under a steady load, its top speed, and the pause of a cut-over.
"""

import itertools
import signal
import socket
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

from measure import run, table
from servers import Server, request

JOINERY = str(Path(sys.argv[1]).resolve() / "joinery")
KEYS = 1_000_000
RATE = 100_000
SECONDS = 20
TICKS = 100  # In a second.


def start(source: Server, target: Server) -> "subprocess.Popen[str]":
    ends = [f"redis://127.0.0.1:{server.port}" for server in (source, target)]
    follower = subprocess.Popen([JOINERY, "import", "--follow", "--from", ends[0], "--to", ends[1]],
                                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert follower.stderr and any(line.startswith("following") for line in follower.stderr)
    return follower


def lag(source: Server, target: Server) -> float:
    """The seconds from a write at the source until the target reads it."""
    mark = str(time.monotonic_ns())
    source.client("SET", "mark", mark)
    began = time.monotonic()
    while target.client("GET", "mark") != mark:
        time.sleep(0.001)
    return time.monotonic() - began


def write_steadily(source: Server, is_over: threading.Event) -> None:
    """A third each of SET with a deadline, INCR and HSET. It reads no reply."""
    each = RATE // TICKS // 3 + 1
    bursts = [b"".join(request("SET", f"key:{n:012}", "x" * 16, "EX", 900)
                       + request("INCR", f"hits:{n}") + request("HSET", f"user:{n // 8}", n % 8, n)
                       for n in range(first, first + each)) for first in range(0, 300_000, each)]
    with socket.create_connection(("127.0.0.1", source.port)) as line:
        line.sendall(request("CLIENT", "REPLY", "OFF"))
        began = time.monotonic()
        for tick in itertools.count():
            if is_over.wait(max(0, began + tick / TICKS - time.monotonic())):
                return
            line.sendall(bursts[tick % len(bursts)])


with Server("redis-server") as redis, Server(JOINERY) as node:
    redis.client("CONFIG", "SET", "appendonly", "no", "repl-diskless-sync-delay", 0,
                 "repl-backlog-size", "512mb")
    redis.client.pipeline([request("SET", f"key:{n:012}", f"value:{n:010}") for n in range(KEYS)])
    began = time.monotonic()
    follower = start(redis, node)
    lag(redis, node)
    copying = KEYS / (time.monotonic() - began)

    follower.send_signal(signal.SIGSTOP)
    run("redis-benchmark", "-p", redis.port, "-r", KEYS, "-P", 64, "-n", KEYS, "-t", "set")
    follower.send_signal(signal.SIGCONT)
    top_speed = KEYS / lag(redis, node)

    is_over = threading.Event()
    writer = threading.Thread(target=write_steadily, args=(redis, is_over))
    writer.start()
    lags = []
    for _ in range(SECONDS * 10):
        time.sleep(0.1)
        lags.append(lag(redis, node))
    began = time.monotonic()
    redis.client("CLIENT", "PAUSE", 2000, "WRITE")
    follower.send_signal(signal.SIGINT)
    assert follower.wait() == 0
    pause = time.monotonic() - began
    is_over.set()
    writer.join()

table("Following", ["", "measured"], [
    ["the first copy, keys a second", f"{copying:,.0f}"],
    ["catching up, writes a second", f"{top_speed:,.0f}"],
    [f"lag at {RATE:,} writes a second: median and worst, ms",
     f"{statistics.median(lags) * 1000:.0f} and {max(lags) * 1000:.0f}"],
    ["a cut-over under that load, ms", f"{pause * 1000:.0f}"]])
