"""Usage: replication.py BUILD_FOLDER

Three members with --sync always: on loopback, beside a Redis with one replica; and 40 ms apart.
"""

import statistics
import sys
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Callable

from distant_sites import start_sites
from measure import run, table, wait_until
from servers import Server, members_of, request

JOINERY = str(Path(sys.argv[1]).resolve() / "joinery")
MISSED = 1_000_000
NO_DISK = "/dev/shm"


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


def cpu_for_a_write(writer: Server, peer: Server) -> str:
    rounds = []
    for _ in range(5):
        before = writer.cpu_seconds(), peer.cpu_seconds()
        write(writer, "set", MISSED)
        writer.client("WAIT", 2, 0)
        rounds.append((writer.cpu_seconds() - before[0], peer.cpu_seconds() - before[1]))
    own, peers = (statistics.median(each) / MISSED * 1e6 for each in zip(*rounds))
    return f"{own:.2f} µs, {peers:.2f} µs: {peers / own:.2f}"


def measure_members(stack: ExitStack) -> list[list[object]]:
    a, b, c = members_of(stack, JOINERY)
    key_bytes = len("counter:000000000000")
    return [
        ["CPU for a SET: at its own member, at a peer", cpu_for_a_write(a, b)],
        ["catching up on a million writes, from its start", catch_up(a, c)],
        ["moved by a restart with nothing missed", f"{restart_bytes(c, a)} B"],
        ["an idle link, both ways", f"{bytes_during(a, lambda: time.sleep(10)) / 10:.0f} B/s"],
        ["an increment, beyond its key, at -P 16",
         f"{bytes_during(a, lambda: write(a, 'incr', 200_000)) / 200_000 - key_bytes:.1f} B"],
    ]


def measure_delays(disk: str | None) -> list[object]:
    with ExitStack() as stack:
        a, b, _ = members_of(stack, JOINERY, disk=disk)
        ours = delay(a, b)
    with Server("redis-server", "--repl-diskless-sync-delay", 0, disk=disk) as primary, \
            Server("redis-server", "--replicaof", "127.0.0.1", primary.port, disk=disk) as replica:
        wait_until(lambda: replica.client.info("master_link_status") == "up")
        time.sleep(3)  # The replica first rewrites its log.
        return ["folders in memory" if disk else "one disk for all", ours, delay(primary, replica)]


def measure_mix(sites: list[Server], depth: int) -> list[object]:
    """At each site, ten clients for each command send it at once, all on the same keys."""
    count = 10_000 * depth
    commands = ["GET s:__rand_int__", f"SET s:__rand_int__ {'v' * 100}", "INCR n:__rand_int__",
                "HSET h:__rand_int__ f v"]

    def send(site: Server, command: str) -> float:
        output = run("redis-benchmark", "-p", site.port, "-c", 10, "-P", depth, "-r", 100_000,
                     "-n", count, "--csv", *command.split()).output
        return float(output.splitlines()[1].split(",")[-2].strip('"'))

    began = time.perf_counter()
    with ThreadPoolExecutor(len(sites) * len(commands)) as pool:
        sends = [pool.submit(send, site, command) for site in sites for command in commands]
    ended = time.perf_counter()
    for token in [site.client("CRDT.TOKEN") for site in sites]:
        for site in sites:
            site.client("CRDT.AWAIT", token, 0)
    settled = time.perf_counter()
    assert len({site.client("CRDT.DIGEST") for site in sites}) == 1
    return [f"-P {depth}", f"{count * len(sends) / (ended - began) / 1000:.0f}",
            f"{max(each.result() for each in sends):.1f}", f"{1000 * (settled - ended):.0f}"]


table("Until a peer reads a write: median, 99th percentile", ["", "Joinery", "Redis's one replica"],
      [measure_delays(NO_DISK), measure_delays(None)])
with ExitStack() as running:
    table("Replication", ["", ""], measure_members(running))
with ExitStack() as running:
    distant = start_sites(running, JOINERY)
    table("A mixed load at three sites, 40 ms apart",
          ["", "thousands a second, in all", "99th percentile, ms", "ms until all agree"],
          [measure_mix(distant, depth) for depth in (1, 16)])
