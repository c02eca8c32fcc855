"""Usage: cache.py BUILD_FOLDER [REQUESTS]

A client reads keys by Zipf's law, and writes each that it misses. Joinery, Redis and Valkey get the
same limit on memory and the same requests. With three sites, each has another ranking of the keys.
A second table says how well `used_memory` follows the resident size.
"""

import itertools
import random
import shutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from measure import table
from servers import Server, members_of, request

JOINERY = str(Path(sys.argv[1]).resolve() / "joinery")
REQUESTS = int(sys.argv[2]) if len(sys.argv) > 2 else 1_200_000
KEYS = 1_000_000
LIMIT = "16mb"
VALUE = "v" * 200
STEP = 100
PEERS = [name for name in ("redis-server", "valkey-server") if shutil.which(name)]
# How many keys, and the command that makes one.
SHAPES: dict[str, tuple[int, str, list[object]]] = {
    "strings of 100 bytes, with deadlines": (200_000, "SET", ["v" * 100, "EX", 1000]),
    "strings of 70 kB": (800, "SET", ["v" * 70_000]),
    "hashes of 5 fields": (100_000, "HSET", [*range(10)]),
    "sets of 1,000": (1000, "SADD", [*range(1000)]),
    "sorted sets of 1": (60_000, "ZADD", [1, 1]),
    "sorted sets of 5": (40_000, "ZADD", [*range(10)])}


def traces(sites: int) -> list[list[int]]:
    weights = list(itertools.accumulate(rank ** -0.99 for rank in range(1, KEYS + 1)))
    return [[(rank + site * KEYS // sites) % KEYS for rank in
             random.Random(site).choices(range(KEYS), cum_weights=weights, k=REQUESTS // sites)]
            for site in range(sites)]


def hit_rate(servers: list[Server], all_keys: list[list[int]], policy: str) -> float:
    """Of the second half of the requests."""
    deadline = ("EX", 10_000) if policy.startswith("volatile") else ()
    hits = 0
    for start in range(0, len(all_keys[0]), STEP):
        for server, keys in zip(itertools.cycle(servers), all_keys):
            names = [f"key:{key:012}" for key in keys[start:start + STEP]]
            values = server.client("MGET", *names)
            missed = [name for name, value in zip(names, values) if not value]
            server.client.pipeline([request("SET", name, VALUE, *deadline) for name in missed])
            hits += STEP - len(missed) if start >= len(keys) // 2 else 0
    return 2 * hits / REQUESTS


def measure(policy: str, all_keys: list[list[int]]) -> list[object]:
    flags = ("--max-memory", LIMIT, "--eviction", policy)
    with ExitStack() as stack:
        members = members_of(stack, JOINERY, *flags, sync="background") if len(all_keys) > 1 else [
            stack.enter_context(Server(JOINERY, *flags, sync="background"))]
        rates = [hit_rate(members, all_keys, policy)]
    for program in PEERS:
        with Server(program, "--maxmemory", LIMIT, "--maxmemory-policy", policy,
                    "--appendonly", "no") as peer:
            rates.append(hit_rate([peer], all_keys, policy))
    return [len(all_keys), f"`{policy}`", *(f"{rate:.1%}" for rate in rates),
            f"{rates[0] / max(rates[1:]):.2f}"]


def counted_share(program: str, count: int, command: str, words: list[object]) -> str:
    """Of what twice as many keys again add to the resident size."""
    with Server(program, sync="background") as server:
        sizes = []
        for first, end in ((0, count), (count, 3 * count)):
            for start in range(first, end, STEP):
                server.client.pipeline([request(command, f"key:{key:08}", *words)
                                        for key in range(start, start + STEP)])
            server.settle()
            time.sleep(2)
            sizes.append((int(server.client.info("used_memory")), server.resident_bytes()))
    return f"{(sizes[1][0] - sizes[0][0]) / (sizes[1][1] - sizes[0][1]):.0%}"


if __name__ == "__main__":
    table(f"Hit rates with {LIMIT}", ["sites", "policy", "Joinery", *PEERS, "to the better"],
          [measure(policy, all_keys) for all_keys in (traces(1), traces(3))
           for policy in ("allkeys-lru", "allkeys-lfu", "allkeys-random", "volatile-lru")])
    table("used_memory, of the resident size", ["", "Joinery", PEERS[0]],
          [[name, *(counted_share(program, *shape) for program in (JOINERY, PEERS[0]))]
           for name, shape in SHAPES.items()])
