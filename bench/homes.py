"""Usage: homes.py BUILD_FOLDER [latency|ordinary|changes]...

Three members with --sync always, a round trip of 40 ms between them, and a real etcd.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from typing import Callable

from distant_sites import lines_to, start_sites
from measure import table, wait_until
from server import BUILD, load, rotated
from servers import Client, Server, free_port, request

JOINERY = str(BUILD / "joinery")


def start_etcd(stack: ExitStack) -> str:
    url, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    etcd = stack.enter_context(subprocess.Popen(
        ["etcd", "--data-dir", stack.enter_context(tempfile.TemporaryDirectory()),
         "--listen-client-urls", url, "--advertise-client-urls", url, "--listen-peer-urls", peer],
        stderr=subprocess.DEVNULL))
    stack.callback(etcd.kill)
    return url


def works(client: Client, *words: object) -> bool:
    with suppress(ConnectionError):
        client(*words)
        return True
    return False


def milliseconds(task: Callable[[], object], count: int = 100) -> str:
    times = []
    for _ in range(count):
        began = time.perf_counter()
        task()
        times.append(1000 * (time.perf_counter() - began))
    return f"{statistics.median(times):.1f}, {max(times):.1f}"


def latency() -> None:
    with ExitStack() as stack:
        a, _, c = start_sites(stack, JOINERY, "--etcd", start_etcd(stack))
        [late] = lines_to(stack, [a.port])
        time.sleep(0.5)
        far = Client(late)
        rows: list[list[object]] = [["the line itself", milliseconds(lambda: far("PING")), ""]]
        wait_until(lambda: works(a.client, "CRDT.HOME", "SET", "h:", "a"))
        wait_until(lambda: works(a.client, "CRDT.HOME", "SET", "s:", "a", "STANDBY", "b"))
        for label, client, commands in (
                ("GET", c.client, ["GET {}k"]), ("INCR", c.client, ["INCR {}k"]),
                ("a pipeline of 100", c.client, ["INCR {}k"] * 100),
                ("a pipeline of 10 transactions", c.client, ["MULTI", "INCR {}k", "EXEC"] * 10),
                ("INCR, at the home", a.client, ["INCR {}k"])):
            rows.append([label])
            for prefix in ("h:", "s:"):
                requests = [request(*each.format(prefix).split()) for each in commands]
                rows[-1].append(milliseconds(lambda: client.pipeline(requests)))
        table("Milliseconds: median, worst", ["", "no standby", "a standby"], rows)


def ordinary() -> None:
    """Each round has a cluster with ten homes beside one with none."""
    with ExitStack() as stack:
        plain, housed = start_sites(stack, JOINERY)[0], start_sites(stack, JOINERY)[0]
        for number, home in enumerate("abcabcabca"):
            wait_until(lambda: works(housed.client, "CRDT.HOME", "SET", f"key:home{number}", home))
        rows: list[list[object]] = []
        for test in ("set", "get"):
            ratios = []
            for number in range(30):
                rates = {}
                for site in rotated([plain, housed], number):
                    rates[site] = load(site, 300_000, "-t", test, keys=100_000)[0]
                    site.client("CRDT.SETTLE", 0)
                ratios.append(rates[housed] / rates[plain])
            rows.append([test.upper(), f"{statistics.median(ratios):.3f}"])
        table("Pipelined commands on keys with no home, as a share of the speed with no homes",
              ["", ""], rows)


def longest_pause(site: Server, change: Callable[[], object], is_over: Callable[[], bool]) -> str:
    """Between two increments that succeed."""
    client, last, longest = Client(site.port), time.perf_counter(), 0.0
    change()
    for left in range(20, 0, -1):
        while True:
            if works(client, "INCR", "h:n"):
                longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
                if left < 20 or is_over():
                    break
            else:
                client = Client(site.port)
                time.sleep(0.01)
    return f"{longest:.2f}"


def changes() -> None:
    rows: list[list[object]] = []
    for keys in (100_000, 1_000_000):
        with ExitStack() as stack:
            a, b, c = start_sites(stack, JOINERY, "--etcd", start_etcd(stack))
            wait_until(lambda: works(b.client, "CRDT.HOME", "SET", "h:", "b", "STANDBY", "a"))
            b.client.pipeline([request("MSET", *(word for n in range(first, first + 100)
                                                 for word in (f"h:{n}", "v" * 16)))
                               for first in range(0, keys, 100)])
            b.client("CRDT.SETTLE", 0)

            def is_at(name: str) -> bool:
                return bool(c.client("CRDT.HOME", "OF", "h:") == name)

            order = Client(a.port)
            to_a = request("CRDT.HOME", "SET", "h:", "a", "STANDBY", "b")
            move = longest_pause(c, lambda: order.socket.sendall(to_a), lambda: is_at("a"))
            order.read()

            # Its last write is on its disk, and never leaves.
            a.client("CRDT.PAUSE")
            order.socket.sendall(request("INCR", "h:n"))
            time.sleep(0.02)
            failover = longest_pause(c, a.process.kill, lambda: is_at("b"))
            a.process.wait()
            a.start()
            began = time.perf_counter()
            wait_until(lambda: b.client("CRDT.HOME", "LIST")[0][15] == 1)
            rows.append([f"{keys:,}", move, failover, f"{time.perf_counter() - began:.1f}"])
    table("Seconds", ["keys", "a move's pause", "a failover's", "the old home's return"], rows)


if __name__ == "__main__":
    for name in sys.argv[2:] or ["latency", "ordinary", "changes"]:
        globals()[name]()
