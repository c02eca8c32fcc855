"""Usage: outage.py BUILD_FOLDER [CELLS] [LOAD]

One of three members is away while ten million sessions expire, or as many members of a set are
added and removed. Then it returns. A refused write ends the benchmark.
"""

import hashlib
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from measure import table
from servers import Client, Server, members_of, request
from waits import longest_waits

JOINERY = str(Path(sys.argv[1]).resolve() / "joinery")
CELLS = int(sys.argv[2]) if len(sys.argv) > 2 else 10_000_000
LIMIT = "64mb"
STEP = 250
MARK = "#" * 20  # Each step puts other digits in its place.
NAMES = [f"{MARK}{n:04}" for n in range(STEP)]
VALUE = "v" * 32
PROBES = (("GET", "probe"), ("SET", "probe", "1"))


@dataclass
class Load:
    requests: bytes
    replies: bytes
    payload: int  # The bytes of each cell's names and value.

    def run(self, member: Server) -> None:
        client = member.client
        for step in range(CELLS // STEP + 1):
            if step < CELLS // STEP:  # The next is on its way while the last is read.
                digits = hashlib.sha1(b"%d" % step).hexdigest()[:len(MARK)]
                client.socket.sendall(self.requests.replace(MARK.encode(), digits.encode()))
            if step > 0 and (replies := client.file.read(len(self.replies))) != self.replies:
                raise SystemExit(f"a write was refused: {replies[replies.find(b'-'):][:300]!r}")


LOADS = {
    "expired sessions": Load(b"".join(request("SET", name, VALUE, "PX", 200) for name in NAMES),
                             b"+OK\r\n" * STEP, len(NAMES[0]) + len(VALUE)),
    "removed members": Load(b"".join(request(command, "jobs", name) for name in NAMES
                                     for command in ("SADD", "SREM")),
                            b":1\r\n" * 2 * STEP, len("jobs") + len(NAMES[0]))}


class Peaks:
    """Looks at the members' memory ten times a second."""

    def __init__(self, members: list[Server]) -> None:
        self.used = self.resident = 0
        self.is_over = threading.Event()
        self.thread = threading.Thread(target=self.watch, args=(members,), daemon=True)
        self.thread.start()

    def watch(self, members: list[Server]) -> None:
        clients = [Client(member.port) for member in members]
        while not self.is_over.wait(0.1):
            self.used = max(self.used, *(int(client.info("used_memory")) for client in clients))
            self.resident = max(self.resident, *(member.resident_bytes() for member in members))

    def end(self) -> str:
        self.is_over.set()
        self.thread.join()
        return f"{mebibytes(self.used)}, {mebibytes(self.resident)}"


def mebibytes(size: float) -> str:
    return f"{size / 2**20:.1f} MiB"


def rest(members: list[Server]) -> int:
    """Returns the most resident bytes, once the members have gone quiet."""
    time.sleep(15)
    for member in members:
        member.settle()
    time.sleep(5)
    return max(member.resident_bytes() for member in members)


def write(load: Load, members: list[Server]) -> list[str]:
    def job() -> None:
        load.run(members[0])
        members[0].client("WAIT", len(members) - 1, 0)

    return longest_waits(members, job, PROBES)


def converge(members: list[Server]) -> None:
    while any(member.dormant_cells() or member.client.info("caught_up") != "1"
              for member in members):
        time.sleep(0.2)


def measure(load: Load) -> dict[str, object]:
    with ExitStack() as stack:
        members = members_of(stack, JOINERY, "--max-memory", LIMIT)
        all_up = write(load, members)
        converge(members)
        before = rest(members)

        a, b, c = members
        c.stop()
        peaks = Peaks([a, b])
        one_away = write(load, [a, b])
        peaks_away = peaks.end()
        resident = rest([a, b])
        checkpoints = a.client.info("rdb_saves")
        a.client("BGSAVE")
        while a.client.info("rdb_saves") == checkpoints:
            time.sleep(0.1)
        copies = (a.disk_bytes("paged"), int(a.client.info("checkpoint_bytes")))
        used, kept = int(a.client.info("used_memory")), a.dormant_cells()

        c.start(is_served=False)
        peaks = Peaks(members)
        back = longest_waits([a, b], lambda: converge(members), PROBES)
        peaks_back = peaks.end()
        after = rest(members)
        assert len({member.client("CRDT.DIGEST") for member in members}) == 1
        disk = max(member.disk_bytes("") for member in members)
        snapshots = c.client.info("snapshots_loaded")

    return {
        "all up: seconds; longest `GET` and `SET`, ms": "; ".join(all_up),
        "one away: the same": "; ".join(one_away),
        "speed, against all up": f"{float(all_up[0]) / float(one_away[0]):.0%}",
        "most `used_memory` and resident memory": peaks_away,
        "dormant cells at the end": f"{kept:,}",
        "`used_memory` then": mebibytes(used),
        "resident bytes added, for each": f"{(resident - before) / kept:.2f}",
        "bytes on disk for each, beyond names and value: paged, checkpoint":
            ", ".join(f"{size / kept - load.payload:.0f}" for size in copies),
        "it returns: seconds until none is left; longest `GET` and `SET` at the others":
            "; ".join(back),
        "snapshots that it takes": snapshots,
        "most `used_memory` and resident memory, of all three": peaks_back,
        "resident memory and disk afterwards": f"{mebibytes(after)}, {mebibytes(disk)}"}


if __name__ == "__main__":
    columns = {name: measure(load) for name, load in LOADS.items()
               if name.endswith(sys.argv[3] if len(sys.argv) > 3 else "")}
    table(f"With a member away, {CELLS:,} cells and --max-memory {LIMIT}", ["", *columns],
          [[row, *(column[row] for column in columns.values())]
           for row in next(iter(columns.values()))])
