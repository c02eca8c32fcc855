"""Real processes under load, while they are killed and their links are cut."""

import random
import threading
import time
from collections import Counter

import pytest

from nodes import eventually
from resp import Error

COUNTERS = [f"n{number}" for number in range(5)]


class Load(threading.Thread):
    """One member's client. It finds its server again after each crash."""

    def __init__(self, member):
        super().__init__()
        self.member = member
        self.sent, self.acknowledged = Counter(), Counter()
        self.deleted, self.torn = [], []
        self.is_done = False
        self.start()

    def run(self):
        client, number = None, 0
        while not self.is_done:
            number += 1
            try:
                client = client or self.member.connect()
                self.write(client, number)
            except OSError:
                client = None
                time.sleep(0.02)

    def write(self, client, number):
        counter, key = COUNTERS[number % len(COUNTERS)], f"{self.member.name}{number}"
        self.sent[counter] += 1
        *_, counted, _, deleted, both = client.pipeline([
            ("MULTI",), ("INCR", counter), ("INCR", f"copy of {counter}"), ("EXEC",),
            ("HSET", key, "field", "v" * 200), ("DEL", key),
            ("MGET", counter, f"copy of {counter}")])
        self.acknowledged[counter] += not isinstance(counted, Error)
        if deleted == 1:
            self.deleted.append(key)
        if not isinstance(both, Error) and both[0] != both[1]:
            self.torn.append((counter, both))


@pytest.mark.parametrize("journal", ["256mb", "20kb"], ids=["by journal", "by snapshot"])
def test_nothing_acknowledged_is_lost_torn_or_brought_back(servers, transport, journal):
    cluster = transport(servers, flags=["--max-journal", journal]).start()
    loads = [Load(member) for member in cluster]
    generator = random.Random(1)
    try:
        for fault in ["kill", "cut one", "cut off", "kill", "mend", "checkpoint"] * 3:
            member, other = generator.sample(cluster.members, 2)
            if fault == "kill":
                member.kill()
                time.sleep(0.2)
                member.start()
            elif fault == "checkpoint":
                member("BGSAVE")
            elif fault == "mend":
                cluster.mend()
            else:
                cluster.cut(member.name, *[other.name] * (fault == "cut one"))
                member("SET", "past the small cap, however slow the load", "v" * 30_000)
            time.sleep(0.4)
    finally:
        for load in loads:
            load.is_done = True
            load.join()
    cluster.mend()
    cluster.converge()

    assert all(len(load.deleted) > 20 and load.torn == [] for load in loads)
    eventually(lambda: all(member.info()["tombstones"] == 0 for member in cluster))
    for member in cluster:
        for counter in COUNTERS:
            assert (sum(load.acknowledged[counter] for load in loads) <= int(member("GET", counter))
                    <= sum(load.sent[counter] for load in loads))
        assert member("EXISTS", *(key for load in loads for key in load.deleted)) == 0
    has_sent_snapshots = any("receiving a snapshot" in member.log() for member in cluster)
    assert has_sent_snapshots == (journal == "20kb")
