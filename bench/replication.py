"""Usage: replication.py BUILD_FOLDER

Three members on loopback, with --sync always, beside a Redis with one replica.
"""

import sys
import time
from collections import deque
from contextlib import ExitStack
from pathlib import Path
from typing import Callable

from measure import run, table, wait_until
from servers import Server, free_port, request

JOINERY = str(Path(sys.argv[1]).resolve() / "joinery")
MISSED = 1_000_000


def traffic(member: Server) -> int:
    ways = ("input", "output")
    return sum(int(member.client.info(f"total_net_repl_{way}_bytes")) for way in ways)


def delay(writer: Server, reader: Server) -> str:
    """From sending a write until a read at the other server has shown it, at 10,000 a second."""
    unseen: deque[float] = deque()
    delays: list[float] = []
    sent = 0
    began = time.perf_counter()
    while len(delays) < 100_000:
        now = time.perf_counter()
        if due := int((now - began) * 10_000) - sent:
            writer.client.socket.sendall(request("INCR", "paced") * due)
            unseen.extend([now] * due)
            sent += due
        seen = int(reader.client("GET", "paced") or 0)
        now = time.perf_counter()
        while len(delays) < seen:
            delays.append(1000 * (now - unseen.popleft()))
        time.sleep(0.0002)
    for _ in range(sent):
        writer.client.read()
    delays.sort()
    return f"{delays[len(delays) // 2]:.1f} ms, {delays[len(delays) * 99 // 100]:.1f} ms"


def write(member: Server, test: str, count: int) -> float:
    return run("redis-benchmark", "-p", member.port, "-P", 16, "-r", MISSED, "-n", count,
               "-t", test, "-q").seconds


def catch_up(writer: Server, absent: Server) -> str:
    absent.stop()
    made = write(writer, "set", MISSED)
    began = time.perf_counter()
    absent.start()
    absent.client("CRDT.AWAIT", writer.client("CRDT.TOKEN"), 0)
    return f"{time.perf_counter() - began:.1f} s; they were made in {made:.1f} s"


def restart_bytes(member: Server, other: Server) -> int:
    member.stop()
    member.start()
    member.client("CRDT.AWAIT", other.client("CRDT.TOKEN"), 0)
    time.sleep(2)
    return traffic(member)


def bytes_during(member: Server, work: Callable[[], object]) -> float:
    """On each of its two links, both ways."""
    before = traffic(member)
    work()
    member.client("WAIT", 2, 0)
    return (traffic(member) - before) / 2


def measure_members(stack: ExitStack) -> list[list[object]]:
    ports = {name: free_port() for name in "abc"}
    peers = [f"--peer={name}=127.0.0.1:{port}" for name, port in ports.items()]
    a, b, c = (stack.enter_context(Server(JOINERY, "--name", name, "--peer-port", port, *peers))
               for name, port in ports.items())
    a.client("WAIT", 2, 0)
    key_bytes = len("counter:000000000000")
    return [
        ["readable on a peer: median, 99th percentile", delay(a, b)],
        ["catching up on a million writes, from its start", catch_up(a, c)],
        ["moved by a restart with nothing missed", f"{restart_bytes(c, a)} B"],
        ["an idle link, both ways", f"{bytes_during(a, lambda: time.sleep(10)) / 10:.0f} B/s"],
        ["an increment, beyond its key, at -P 16",
         f"{bytes_during(a, lambda: write(a, 'incr', 200_000)) / 200_000 - key_bytes:.1f} B"],
    ]


with ExitStack() as running:
    rows = measure_members(running)
with Server("redis-server", "--repl-diskless-sync-delay", 0) as primary, \
        Server("redis-server", "--replicaof", "127.0.0.1", primary.port) as replica:
    wait_until(lambda: replica.client.info("master_link_status") == "up")
    time.sleep(3)  # The replica first rewrites its log.
    rows.insert(1, ["the same, on Redis's one replica", delay(primary, replica)])
table("Replication", ["", ""], rows)
