"""A counter that adds up what it receives, and so counts a repeated message twice."""

from typing import Any


def solve(events: list[list[Any]], replicas: list[str]) -> list[int]:
    counts = dict.fromkeys(replicas, 0)
    for kind, replica, argument in events:
        if kind == "inc":
            counts[replica] += argument
        else:
            counts[argument] += counts[replica]
    return list(counts.values())
