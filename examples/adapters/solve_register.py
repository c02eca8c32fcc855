"""A last-writer-wins register as one function, which the helper runs.

    joinery verify FA-74891 --exec \
        'python3 adapters/joinery_adapter.py examples/adapters/solve_register.py'
"""

from typing import Any


def solve(events: list[list[Any]], replicas: list[str]) -> dict[str, list[Any]]:
    clocks = dict.fromkeys(replicas, 0)
    registers: dict[str, tuple[int, str, Any]] = dict.fromkeys(replicas, (0, "", None))
    for kind, replica, argument in events:
        if kind == "set":
            clocks[replica] += 1
            registers[replica] = (clocks[replica], replica, argument)
        else:
            clocks[argument] = max(clocks[argument], registers[replica][0])
            registers[argument] = max(registers[argument], registers[replica], key=lambda r: r[:2])
    return {"values": [value for _, _, value in registers.values()],
            "clocks": list(clocks.values())}
