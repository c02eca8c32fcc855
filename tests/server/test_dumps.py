"""DUMP and RESTORE, between Joinery and Redis."""

import random

import pytest

from nodes import eventually
from resp import Error
from samples import contents, fill, sealed


@pytest.fixture
def both(servers):
    return servers.node(), servers.redis()


def carry(source, target):
    reader, writer = source.connect(), target.connect()
    for db in (0, 15):
        assert reader("SELECT", db) == writer("SELECT", db)
        keys = reader("KEYS", "*")
        saved = zip(keys, reader.pipeline(("PEXPIRETIME", key) for key in keys),
                    reader.pipeline(("DUMP", key) for key in keys))
        for key, deadline, payload in saved:
            assert writer("RESTORE", key, max(deadline, 0), payload, "ABSTTL", "REPLACE") == "OK"


def test_each_restores_what_the_other_dumps(servers):
    source, node = fill(servers.redis()), servers.node("--sync", "background")
    back = servers.redis("--sanitize-dump-payload", "yes")
    node.client.pipeline([("SADD", "hash", "stale"), ("SET", "count", 9, "EX", 1000)])
    carry(source, node)
    carry(node, back)
    assert contents(source) == contents(node) == contents(back)
    node.stop()
    assert contents(node.start()) == contents(source)


def test_a_streams_entries_may_be_of_any_size(servers, node):
    back = servers.redis("--sanitize-dump-payload", "yes")
    for size in (63, 64, 125, 126, 4095, 4096, 16_377, 16_378, 16_379, 2_097_145, 2_097_146):
        node("XADD", "s", f"{size}-{2**64 - size}", "f", "x" * size)
    assert back("RESTORE", "s", 0, node("DUMP", "s")) == "OK"
    assert node("RESTORE", "again", 0, back("DUMP", "s")) == "OK"
    assert back("XREVRANGE", "s", "+", "-") == node("XREVRANGE", "again", "+", "-")
    assert node("XRANGE", "s", "-", "+") == node("XRANGE", "again", "-", "+")


def test_the_replies_are_those_of_redis(both):
    node, redis = both
    for value in ("", "v", 7, -129, 70_000, 2**31, "07", "x" * 20):
        assert len({server.client.pipeline([("SET", "k", value), ("DUMP", "k")])[1]
                    for server in both}) == 1
    good = redis("DUMP", "k")
    payloads = {"good": good, "changed": good[:-1] + "?", "future": sealed(b"\0\1v", 99),
                "short": sealed(b"\0\x35v"), "empty": sealed(b"\2\0"), "odd": sealed(b"\x63\0"),
                "nan": sealed(b"\5\1\1m" + b"\xff" * 8)}
    for line in """DUMP none; RESTORE k 0 good; RESTORE k -1 good REPLACE; RESTORE n x good;
            RESTORE n 0 changed; RESTORE n 0 future; RESTORE n 0 short; RESTORE n 0 empty;
            RESTORE n 0 odd; RESTORE n 0 nan; RESTORE n 0 x; RESTORE n 0 good IDLETIME -1;
            RESTORE n 0 good FREQ 256; RESTORE n 0 good FREQ 1 IDLETIME 1; RESTORE n 0 good FREQ;
            RESTORE n 0 good NOW; RESTORE n 5 good ABSTTL; EXISTS n;
            RESTORE k 5 good ABSTTL REPLACE; EXISTS k;
            RESTORE n 900000 good IDLETIME 5; TTL n; GET n""".split(";"):
        words = [payloads.get(word, word) for word in line.split()]
        assert node(*words) == redis(*words), line


def test_a_damaged_payload_is_refused_whole_or_restored_whole(both):
    node, redis = both
    redis.client.pipeline([
        ("HSET", "h", "a", 1, "b", "x" * 40), ("ZADD", "z", 1.5, "a", 2, "b"),
        ("SADD", "n", 1, 900), ("RPUSH", "l", "a", -5000, 2**40),
        ("XADD", "s", "1-1", "f", 1), ("XADD", "s", "2-1", "g", 2),
        ("XGROUP", "CREATE", "s", "g", 0), ("XREADGROUP", "GROUP", "g", "c", "STREAMS", "s", ">")])
    dice, outcomes = random.Random(1), set()
    for key in "hznls" * 200:
        body = bytearray(redis("DUMP", key).encode(errors="surrogateescape")[:-10])
        body[dice.randrange(len(body))] = dice.choice([0, 1, 0x81, 0xC3, 0xFF, dice.randrange(256)])
        _, reply, dumped = node.client.pipeline([
            ("SET", "k", "old"), ("RESTORE", "k", 0, sealed(body), "REPLACE"), ("DUMP", "k")])
        outcomes.add(isinstance(reply, Error))
        assert node("GET", "k") == "old" if isinstance(reply, Error) else dumped is not None
    assert outcomes == {True, False}
    digest = node("CRDT.DIGEST")
    node.stop()
    assert node.start()("CRDT.DIGEST") == digest


def test_swapdb_wakes_a_blocked_client_and_fails_a_watcher(node):
    blocked, watcher = node.connect(), node.connect()
    node.client.pipeline([("SET", "w", 1), ("SELECT", 1), ("RPUSH", "q", "job"), ("SET", "w", 2)])
    watcher("WATCH", "w")
    blocked.send(b"BLPOP q 0\r\n")
    eventually(lambda: node.info()["blocked_clients"] == 1)
    assert node("SWAPDB", 0, 1) == "OK"
    assert blocked.read() == ["q", "job"]
    assert watcher.pipeline([("MULTI",), ("EXEC",), ("GET", "w")]) == ["OK", None, "2"]
