"""Usage: stalls.py BUILD_FOLDER [KEYS]

How long a client that has nothing to do with it waits, while three members do the longest jobs that
there are. It is run with all of them up, and with one away.
"""

import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Callable

from measure import table
from servers import Server, members_of, request
from waits import longest_waits

JOINERY = str(Path(sys.argv[1]).resolve() / "joinery")
KEYS = int(sys.argv[2]) if len(sys.argv) > 2 else 10_000_000
STEP = 1000


class Jobs:
    def __init__(self, members: list[Server], is_one_away: bool) -> None:
        self.everyone = members
        self.members = members[:2] if is_one_away else members
        self.client = members[0].client
        self.deadline = 0.0
        if is_one_away:
            members[2].stop()

    def settle(self) -> None:
        """Waits until each member has merged it all, and forgotten all that it may."""
        self.client("WAIT", len(self.members) - 1, 0)
        for member in self.members:
            member.client("DBSIZE")
            while self.members is self.everyone and member.client.info("tombstones") != "0":
                time.sleep(0.1)

    def each_step(self, count: int, words_of: Callable[[int], tuple[object, ...]],
                  *command: str) -> None:
        for start in range(0, count, STEP):
            self.client(*command, *(word for n in range(start, start + STEP)
                                    for word in words_of(n)))
        self.settle()

    def write_expiring(self) -> None:
        self.deadline = time.time() + KEYS / 90_000
        template = request("SET", "e########", "v", "PXAT", int(self.deadline * 1000))
        for start in range(0, KEYS, STEP):
            self.client.socket.sendall(b"".join(template.replace(b"########", b"%08d" % n)
                                                for n in range(start, start + STEP)))
            self.client.file.read(STEP * len("+OK\r\n"))
        self.settle()

    def expire(self) -> None:
        assert self.client("DBSIZE") == 0
        self.settle()

    def run(self, *words: object) -> None:
        self.client(*words)
        self.settle()

    def come_back(self) -> None:
        self.everyone[2].start()
        self.members = self.everyone
        self.settle()

    def measure(self) -> dict[str, list[str]]:
        def waits(job: Callable[[], object]) -> list[str]:
            return longest_waits(self.members, job)

        rows = {"writing keys that have a deadline": waits(self.write_expiring)}
        time.sleep(max(0, self.deadline - time.time()) + 0.002)
        rows["they all expire at one instant"] = waits(self.expire)
        rows["writing as many again"] = waits(
            lambda: self.each_step(KEYS, lambda n: (n, "v"), "MSET"))
        rows["`FLUSHDB ASYNC`"] = waits(lambda: self.run("FLUSHDB", "ASYNC"))
        rows["building a sorted set a fifth that large"] = waits(
            lambda: self.each_step(KEYS // 5, lambda n: (n, n), "ZADD", "z"))
        rows["`RENAME` of it, at the peers"] = longest_waits(
            self.members[1:], lambda: self.run("RENAME", "z", "y"))
        rows["`UNLINK` of it"] = waits(lambda: self.run("UNLINK", "y"))
        if self.members is not self.everyone:
            rows["the third returns, and all forget"] = waits(self.come_back)
        return rows


def measure(is_one_away: bool) -> dict[str, list[str]]:
    with ExitStack() as stack:
        members = members_of(stack, JOINERY)
        rows = Jobs(members, is_one_away).measure()
    return rows


if __name__ == "__main__":
    all_up, one_away = measure(is_one_away=False), measure(is_one_away=True)
    table(f"With {KEYS:,} keys: each job's seconds, and the longest wait in ms",
          ["", "all up: s", "`PING`", "`GET`", "one away: s", "`PING`", "`GET`"],
          [[job, *all_up.get(job, [""] * 3), *waits] for job, waits in one_away.items()])
