"""Joinery as a cache, beside a Redis with the same policy."""

import pytest

from nodes import eventually
from program import refusal
from resp import Error

LIMIT = 2**20
POLICIES = ["noeviction", "allkeys-lru", "allkeys-lfu", "allkeys-random", "volatile-lru",
            "volatile-lfu", "volatile-random", "volatile-ttl"]


def add(node, names, *deadline):
    return node.client.pipeline(("SET", name, "v" * 1000, *deadline) for name in names)


@pytest.mark.parametrize("policy", POLICIES)
def test_a_policy_is_reported_and_keeps_to_the_limit(servers, policy):
    node = servers.node("--max-memory", LIMIT, "--eviction", policy)
    assert node("CONFIG", "GET", "maxmemory-policy") == ["maxmemory-policy", policy]
    kept = [f"kept{n}" for n in range(200)]
    add(node, kept)
    replies = add(node, range(3000), "EX", 1000)
    info = node.info()
    assert info["maxmemory_policy"] == policy and 0.9 * LIMIT < info["used_memory"] < LIMIT + 2000
    assert info["evicted_keys"] + info["rejected_writes"] + node("DBSIZE") == 3200
    assert (replies == ["OK"] * 3000) == (policy != "noeviction")
    assert (node("EXISTS", *kept) < 200) == policy.startswith("allkeys")
    assert isinstance(add(node, range(3000, 5000))[-1], Error) != policy.startswith("allkeys")


@pytest.mark.parametrize("policy", [policy for policy in POLICIES if policy[-3:] in ("lru", "lfu")])
def test_keys_that_are_read_stay_and_those_that_are_only_asked_about_go(servers, policy):
    node = servers.node("--max-memory", LIMIT, "--eviction", policy)
    read, asked = [f"read{n}" for n in range(50)], [f"asked{n}" for n in range(50)]
    add(node, read + asked, "EX", 1000)
    for start in range(0, 5000, 50):
        node.client.pipeline([("MGET", *read), ("EXISTS", *asked)])
        add(node, range(start, start + 50), "EX", 1000)
    assert node("EXISTS", *read) == 50 and node("EXISTS", *asked) < 20


def test_no_key_goes_in_the_middle_of_a_script(servers):
    node = servers.node("--max-memory", LIMIT, "--eviction", "allkeys-random")
    assert node("EVAL", """for n = 1, 3000 do redis.call('SET', n, string.rep('v', 1000)) end
                           return redis.call('DBSIZE')""", 0) == 3000
    eventually(lambda: node.info()["used_memory"] <= LIMIT)


def test_hits_misses_and_expiries_are_counted_as_redis_counts_them(servers):
    counts = []
    for server in (servers.node(), servers.redis()):
        server.client.pipeline([
            ("SET", "k", "v"), ("HSET", "h", "f", 1), ("SET", "short", 1, "PX", 1), ("GET", "k"),
            ("MGET", "k", "x", "y"), ("HGET", "h", "g"), ("HGETALL", "x"), ("EXISTS", "k", "x"),
            ("TTL", "k"), ("TYPE", "x"), ("INCR", "n"), ("SCARD", "x"), ("ZRANGE", "x", 0, 1),
            ("STRLEN", "k"), ("SUNION", "x", "y"), ("EVAL", "redis.call('GET', 'k')", 0)])
        eventually(lambda: server.info()["expired_keys"] == 1)
        counts.append([server.info()[name] for name in ("keyspace_hits", "keyspace_misses")])
    assert counts[0] == counts[1]


def test_a_policy_that_is_misspelt_gets_the_nearest():
    assert "allkeys-lru" in refusal("serve", "--eviction", "allkeys-lur")
