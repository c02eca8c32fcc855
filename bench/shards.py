"""Usage: shards.py BUILD_FOLDER [PART...]

Three shards beside a Valkey or Redis cluster of three; a shard's cost; and a reshard.
"""

import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from measure import run, table, wait_until
from servers import Client, Server, free_port

JOINERY = str(Path(sys.argv[1]).resolve() / "joinery")
PEER = "valkey-server" if shutil.which("valkey-server") else "redis-server"
FOLDER = Path(tempfile.mkdtemp(prefix="joinery-bench-"))


def write_map(name: str, ports: dict[str, list[int]], slots: dict[str, str]) -> Path:
    text = ""
    for shard, its_ports in ports.items():
        members = ", ".join(f'{site} = "127.0.0.1:{port}"' for site, port in zip("ab", its_ports))
        text += f"[shard.{shard}]\nmembers = {{ {members} }}\n"
        text += f'slots = "{slots.get(shard, "")}"\n' if slots else ""
    (FOLDER / name).write_text(text)
    return FOLDER / name


def start_shards(stack: ExitStack, count: int, sites: int = 1,
                 slots: dict[str, str] | None = None) -> dict[str, list[Server]]:
    ports = {f"s{n + 1}": [free_port() for _ in range(sites)] for n in range(count)}
    path = write_map(f"first{time.monotonic_ns()}", ports, slots or {})
    shards = {}
    for shard, its_ports in ports.items():
        links = dict(zip("ab", (free_port() for _ in its_ports)))
        peers = [f"--peer={site}=127.0.0.1:{port}" for site, port in links.items()]
        shards[shard] = [stack.enter_context(Server(
            JOINERY, "--shard", shard, "--shard-map", path, "--name", site,
            "--peer-port", links[site], *peers, port=port))
            for site, port in zip(links, its_ports)]
    for members in shards.values():
        for member in members:
            wait_until(lambda: member.client.info("shard_outage") == "")
    return shards


def start_peers(stack: ExitStack) -> list[Server]:
    buses = [free_port() for _ in range(3)]
    nodes = [stack.enter_context(Server(PEER, "--cluster-enabled", "yes", "--cluster-port", bus,
                                        port=free_port())) for bus in buses]
    for node, slots in zip(nodes, [(0, 5461), (5462, 10_922), (10_923, 16_383)]):
        node.client("CLUSTER", "ADDSLOTSRANGE", *slots)
        node.client("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, buses[0])
    wait_until(lambda: all("cluster_state:ok" in node.client("CLUSTER", "INFO") for node in nodes))
    return nodes


def benchmark(server: Server, test: str, *flags: object, count: int = 1_000_000) -> float:
    """Returns the seconds that it takes."""
    server.settle()
    return run("redis-benchmark", "-p", server.port, "-r", 1_000_000, "-P", 16, "-n", count, "-q",
               "-t", test, *flags).seconds


def compare_clusters() -> None:
    with ExitStack() as stack:
        both = [[each[0] for each in start_shards(stack, 3).values()], start_peers(stack)]
        rows: list[list[object]] = []
        for test in ("set", "incr", "hset", "sadd"):
            speeds: list[list[float]] = [[], []]
            for turn in [0, 1, 1, 0] * 3:
                for node in both[turn]:
                    node.settle()
                seconds = benchmark(both[turn][0], test, "--cluster", count=2_000_000)
                speeds[turn].append(2000 / seconds)
            ours, theirs = statistics.median(speeds[0]), statistics.median(speeds[1])
            rows.append([test.upper(), f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}"])
    table("Thousands of commands a second", ["", "Joinery", PEER, "ratio"], rows)


def compare_cpu() -> None:
    def cpu_for(server: Server, test: str) -> float:
        before = server.cpu_seconds()
        benchmark(server, test)
        server.settle()
        return server.cpu_seconds() - before

    rows: list[list[object]] = []
    with ExitStack() as stack:
        both = [start_shards(stack, 1)["s1"][0], stack.enter_context(Server(JOINERY))]
        for test in ("set", "get"):
            rounds = [{turn: cpu_for(both[turn], test) for turn in order}
                      for order in [(0, 1), (1, 0)] * 8]
            rows.append([test.upper(), f"{statistics.median(r[0] / r[1] for r in rounds):.3f}"])
    table("CPU time as a shard, against unsharded", ["", "ratio"], rows)


def costs_at_two_sites() -> None:
    """Of ten million SETs of a million keys, with 100 bytes each."""
    with ExitStack() as stack:
        members = start_shards(stack, 1, sites=2)["s1"]
        before = [member.cpu_seconds() for member in members]
        benchmark(members[0], "set", "-d", 100, count=10_000_000)
        members[0].client("CRDT.SETTLE", 0)
        own, peers = (member.cpu_seconds() - then for member, then in zip(members, before))
        sent = int(members[0].client.info("total_net_repl_output_bytes"))
        memory = int(members[0].client.info("used_memory")) / members[0].client("DBSIZE")
    table("A SET of a 16-byte name and 100 bytes, at two sites", ["", "measured"], [
        ["CPU at its own member, µs", f"{own / 10:.2f}"], ["at the peer, µs", f"{peers / 10:.2f}"],
        ["bytes sent to the peer", f"{sent / 1e7:.0f}"], ["memory for a key", f"{memory:.0f}"]])


def write_throughout(ports: list[int], is_over: threading.Event, waits: list[float]) -> None:
    clients = {port: Client(port) for port in ports}
    while not is_over.wait(0.001):
        began, port = time.monotonic(), ports[0]
        while True:
            try:
                clients[port]("INCR", f"probe:{len(waits)}")
                break
            except ConnectionError as moved:
                port = int(str(moved).split(":")[-1])
        waits.append(time.monotonic() - began)


def reshard(keys: int) -> list[object]:
    with ExitStack() as stack:
        shards = start_shards(stack, 2, sites=2, slots={"s1": "0-16383"})
        fill = ("for n = ARGV[1], ARGV[1] + 9999 do "
                "redis.call('SET', 'key:' .. n, 'sixteen bytes...') end")
        for first in range(0, keys, 10_000):
            shards["s1"][0].client("EVAL", fill, 0, first)
        shards["s1"][0].client("CRDT.SETTLE", 0)
        ports = {name: [member.port for member in members] for name, members in shards.items()}
        is_over, waits = threading.Event(), list[float]()
        prober = threading.Thread(target=write_throughout,
                                  args=([each[0] for each in ports.values()], is_over, waits))
        prober.start()
        result = run(JOINERY, "reshard", write_map("next", ports, {}))
        is_over.set()
        prober.join()
    said = re.search(r"Moved ([\d,]+) keys.* was ([\d.]+) s", result.output)
    assert said
    moved = int(said[1].replace(",", ""))
    return [f"{keys:,}", f"{moved / result.seconds:,.0f}", said[2], f"{max(waits):.2f}"]


def move_slots() -> None:
    table("Half of a shard's slots move to another, at two sites",
          ["keys", "moved in a second", "longest pause, s", "a client's longest wait, s"],
          [reshard(keys) for keys in (1_000_000, 10_000_000)])


for part in (compare_clusters, compare_cpu, costs_at_two_sites, move_slots):
    if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
        part()
shutil.rmtree(FOLDER)
