"""Usage: fleet.py BUILD_FOLDER

Real members on one NATS server, and simulated ones on a hub in memory.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from measure import run, table, wait_until
from servers import Server, free_port

BUILD = Path(sys.argv[1]).resolve()
WRITES = 2000
ROUNDS = 5


def has_settled(member: Server) -> bool:
    peers = [dict(zip(peer[::2], peer[1::2])) for peer in member.client("CRDT.PEERS")]
    return all(peer["lag_batches"] == peer["ahead_batches"] == 0 for peer in peers)


def traffic(member: Server) -> tuple[int, int]:
    return (int(member.client.info("total_net_repl_output_bytes")),
            int(member.client.info("total_net_repl_input_bytes")))


def converge(members: list[Server], key: str) -> tuple[float, float]:
    """Each counts once. Seconds from the last count until all read the sum, and one knows it."""
    for member in members:
        member.client("INCR", key)
    began = time.perf_counter()
    for member in members:
        wait_until(lambda: member.client("GET", key) == str(len(members)))
    read = time.perf_counter() - began
    wait_until(lambda: has_settled(members[0]))
    return read, time.perf_counter() - began


def real(count: int) -> list[object]:
    names = [f"m{number}" for number in range(count)]
    with ExitStack() as stack:
        port, folder = free_port(), stack.enter_context(tempfile.TemporaryDirectory())
        nats = stack.enter_context(subprocess.Popen(
            ["nats-server", "-js", "-sd", folder, "-a", "127.0.0.1", "-p", str(port)],
            stderr=subprocess.DEVNULL))
        stack.callback(nats.kill)
        members = [stack.enter_context(Server(
            str(BUILD / "joinery"), "--name", name, "--nats", f"127.0.0.1:{port}",
            "--members", ",".join(names))) for name in names]
        writer = members[0]
        converge(members, "warm")
        rounds = [converge(members, f"n{turn}") for turn in range(ROUNDS)]
        read, known = (statistics.median(times[at] for times in rounds) for at in (0, 1))

        before = traffic(writer)[0]
        for _ in range(WRITES):
            writer.client("INCR", "n")
        wait_until(lambda: has_settled(writer))
        per_write = (traffic(writer)[0] - before) / WRITES

        time.sleep(3)
        seconds, start = max(10, 2 * count), traffic(writer)
        time.sleep(seconds)
        sent, received = ((now - then) / seconds for now, then in zip(traffic(writer), start))
    return [count, f"{read * 1000:.0f} ms", f"{known:.2f} s", f"{per_write:.0f}", f"{sent:.0f}",
            f"{received:.0f}"]


def simulated(count: int) -> list[object]:
    trips, known, *sizes = run(BUILD / "simulate", "--fleet", count).output.split()
    return [f"{count}, simulated", f"{trips} trip", f"{known} s", *sizes]


table("Fleets", ["members", "all read the sum", "one knows that", "bytes sent for a write",
                 "idle bytes/s sent", "received"],
      [*map(real, (3, 10, 30)), *map(simulated, (30, 300))])
