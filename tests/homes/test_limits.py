"""Homes with much data, and with little memory."""

import os

from housing import give_home
from members import Cluster
from nodes import eventually


def test_large_requests_and_replies_pass(servers):
    give_home(cluster := Cluster(servers, "ab").start(), "h:", "a")
    client, value = cluster["b"].connect(), os.urandom(3_000_000).hex()
    assert client.pipeline([("SET", "h:k", value), *[("GET", "h:k")] * 4]) == ["OK", *[value] * 4]
    assert client.pipeline([("INCR", "h:n")] * 100_000)[-1] == 100_000


def test_only_the_home_expires_and_evicts_its_keys(servers):
    a, b = cluster = Cluster(servers, "ab", ["--max-memory", "2mb", "--eviction", "allkeys-lru"])
    cluster.start()
    give_home(cluster, "h:", "b")
    a.client.pipeline(("SET", f"h:{n}", "v" * 1000) for n in range(4000))
    assert a.info()["evicted_keys"] == 0 and b.info()["evicted_keys"] > 0
    a.client.pipeline(("PEXPIRE", f"h:{n}", 100) for n in range(4000))
    for member in cluster:
        eventually(lambda: member.info()["expired_keys_kept"] == member.info()["tombstones"] == 0
                   and member("DBSIZE") == 0)


def test_a_homes_cold_keys_are_evicted_before_new_ones_with_no_home(servers):
    a, b = cluster = Cluster(servers, "ab", ["--max-memory", "2mb", "--eviction", "allkeys-lru"])
    give_home(cluster.start(), "h:", "b")
    b.client.pipeline(("SET", f"h:{n}", "v" * 1000) for n in range(3000))
    for number in range(100):
        a("SET", number, "v" * 1000)
        a("CRDT.SETTLE", 0)
    assert a("EXISTS", *range(100)) > 80
