"""How long a client that has nothing to do with a job waits while it runs."""

import multiprocessing
import time
from multiprocessing.connection import Connection
from typing import Callable

from servers import Client, Server

PROBES = (("PING",), ("GET", "probe"))


def probe(port: int, words: tuple[str, ...], control: Connection) -> None:
    """Asks every few milliseconds until it is told to stop, and reports the longest wait."""
    client, longest = Client(port), 0.0
    client("SELECT", 1)
    while not control.poll(0.004):
        asked = time.perf_counter()
        client(*words)
        longest = max(longest, time.perf_counter() - asked)
    control.send(longest)


def longest_waits(members: list[Server], job: Callable[[], object],
                  probes: tuple[tuple[str, ...], ...] = PROBES) -> list[str]:
    """The job's seconds, and each probe's longest wait at any of these members."""
    controls: dict[tuple[str, ...], list[Connection]] = {words: [] for words in probes}
    for words, its in controls.items():
        for member in members:
            ours, theirs = multiprocessing.Pipe()
            multiprocessing.Process(target=probe, args=(member.port, words, theirs),
                                    daemon=True).start()
            its.append(ours)
    began = time.monotonic()
    job()
    results = [f"{time.monotonic() - began:.1f}"]
    for its in controls.values():
        for control in its:
            control.send(None)
        results.append(f"{max(control.recv() for control in its) * 1000:.0f}")
    return results
