"""A counter that adds up what it receives, and so counts a repeated message twice."""

import json
import sys
from typing import Any


def solve(events: list[list[Any]], replicas: list[str]) -> list[int]:
    counts = dict.fromkeys(replicas, 0)
    for kind, replica, argument in events:
        if kind == "inc":
            counts[replica] += argument
        else:
            counts[argument] += counts[replica]
    return list(counts.values())


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"values": solve(request["events"], request["replicas"])}), flush=True)
