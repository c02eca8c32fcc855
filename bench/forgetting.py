"""Usage: forgetting.py BUILD_FOLDER [KEYS]

Ten million keys are written to a lone node or to one of three members, and then deleted or
left to expire.
"""

import sys
import time
from contextlib import ExitStack
from pathlib import Path

from measure import table
from servers import Client, Server, members_of, request

JOINERY = str(Path(sys.argv[1]).resolve() / "joinery")
KEYS = int(sys.argv[2]) if len(sys.argv) > 2 else 10_000_000
STEP = 1000


def each_step(client: Client, command: str, *after_key: str) -> None:
    for start in range(0, KEYS, STEP):
        client(command, *(word for n in range(start, start + STEP) for word in (n, *after_key)))


def write_expiring(client: Client, deadline: float, count: int) -> None:
    template = request("SET", "########", "v", "PXAT", int(deadline * 1000))
    for start in range(0, count, STEP):
        client.socket.sendall(b"".join(template.replace(b"########", b"%08d" % n)
                                       for n in range(start, start + STEP)))
        client.file.read(STEP * len("+OK\r\n"))


def time_to_write(client: Client) -> float:
    """Ample, going by a sample."""
    began = time.time()
    write_expiring(client, began + 3600, KEYS // 20)
    return 20 * 1.6 * (time.time() - began)


def sizes(members: list[Server]) -> str:
    """Of the largest."""
    memory = max(member.resident_bytes() for member in members)
    disk = max(member.disk_bytes("store") for member in members)
    return f"{memory / 2**20:.0f} MiB, {disk / 2**20:.1f} MiB"


def holds_anything(member: Server) -> bool:
    return member.dormant_cells() > 0 or "db0" in member.client("INFO")


def wait_until_empty(members: list[Server]) -> tuple[float, float]:
    """The seconds that takes, and the longest that a client has waited meanwhile."""
    began, longest = time.monotonic(), 0.0
    while any(map(holds_anything, members)):
        for member in members:
            asked = time.monotonic()
            member.client("GET", "k")
            longest = max(longest, time.monotonic() - asked)
        time.sleep(0.01)
    return time.monotonic() - began, longest


def measure(by_expiry: bool, is_alone: bool = False) -> list[object]:
    with ExitStack() as stack:
        members = [stack.enter_context(Server(JOINERY))] if is_alone else members_of(stack, JOINERY)
        client, before = members[0].client, sizes(members)
        deadline = time_to_write(client) + time.time() if by_expiry else 0
        write_expiring(client, deadline, KEYS) if by_expiry else each_step(client, "MSET", "v")
        client("WAIT", len(members) - 1, 0)
        if by_expiry and time.time() > deadline:
            raise SystemExit("the keys expired before all were written")
        full = f"{max(member.resident_bytes() for member in members) / 2**20:.0f} MiB"
        time.sleep(max(0, deadline - time.time())) if by_expiry else each_step(client, "DEL")
        seconds, longest = wait_until_empty(members)
        time.sleep(5)
        after = sizes(members)
    label = ("expired at once" if by_expiry else "deleted") + (", alone" if is_alone else "")
    return [label, before, full, f"{seconds:.1f} s", f"{longest * 1000:.0f} ms", after]


table(f"Forgetting {KEYS:,} keys",
      ["", "memory and disk at first", "memory when full", "until none is left", "slowest read",
       "memory and disk 5 s later"],
      [measure(by_expiry=False), measure(by_expiry=True), measure(by_expiry=True, is_alone=True)])
