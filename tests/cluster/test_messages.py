"""Pub/sub, notifications and blocked clients across sites."""

import signal
import time

import pytest

from members import Cluster
from nodes import eventually
from resp import encode


def subscribed(member, publisher, *words):
    """A new subscriber, once the publisher knows of it."""
    def known():
        return [publisher("PUBSUB", "NUMSUB", words[1]), publisher("PUBSUB", "NUMPAT"),
                publisher("PUBSUB", "SHARDNUMSUB", words[1])]

    before, client = known(), member.connect()
    client(*words)
    eventually(lambda: known() != before)
    return client


def test_every_site_is_counted_and_gets_the_messages_in_order(cluster):
    a, b, c = cluster
    clients = [subscribed(member, a, "SUBSCRIBE", "news") for member in (a, b, b, c)]
    pattern, shard = subscribed(c, a, "PSUBSCRIBE", "n*"), subscribed(b, a, "SSUBSCRIBE", "news")
    assert a("PUBSUB", "NUMSUB", "news") == ["news", 4] and a("PUBSUB", "CHANNELS") == ["news"]
    assert a.client.pipeline(("PUBLISH", "news", number) for number in range(3000)) == [5] * 3000
    for client in (*clients, pattern):
        assert [client.read()[-1] for _ in range(3000)] == [str(number) for number in range(3000)]
    assert a("SPUBLISH", "news", "m") == 1 and shard.read() == ["smessage", "news", "m"]

    c.kill()
    eventually(lambda: a("PUBSUB", "NUMSUB", "news") == ["news", 3])
    b.kill()
    b.start()
    eventually(lambda: a.is_linked("b") and a("PUBLISH", "news", "m") == 1)
    subscribed(b, a, "SUBSCRIBE", "news")


def test_messages_are_relayed_and_cross_only_the_links_that_they_need(servers):
    a, b, c, d = cluster = Cluster(servers, "abcd", wires="ab bc cd").start()
    far = subscribed(d, a, "SUBSCRIBE", "far")
    near = subscribed(b, a, "SUBSCRIBE", "near")
    before = cluster.bytes_moved("b", "c")
    a.client.pipeline(("PUBLISH", channel, "m" * 10_000) for channel in ["near", "nobody"] * 100)
    assert a("PUBLISH", "far", "last") == 1 and far.read() == ["message", "far", "last"]
    assert len(near.read()[2]) == 10_000 and cluster.bytes_moved("b", "c") - before < 100_000


@pytest.mark.parametrize("commands", [
    ["SET k v", "PUBLISH ready k"], ["MULTI", "PUBLISH ready k", "SET k v", "EXEC"]])
def test_a_message_waits_for_the_writes_before_it_and_for_its_transaction(cluster, commands):
    a, b, _ = cluster
    client = subscribed(b, a, "SUBSCRIBE", "ready")
    a("CRDT.PAUSE")
    a.client.pipeline(map(str.split, commands))
    client.socket.settimeout(0.5)
    with pytest.raises(TimeoutError):
        client.socket.recv(1)
    client.socket.settimeout(60)
    a("CRDT.RESUME")
    assert client.read() == ["message", "ready", "k"] and b("GET", "k") == "v"


def test_a_slow_link_drops_messages_and_lets_batches_pass_them(cluster):
    a, b, _ = cluster
    listener = subscribed(b, a, "SUBSCRIBE", "flood")
    for proxy in cluster.between("a"):
        proxy.rate = 200_000
    before = cluster.bytes_moved("a")
    a.client.pipeline(("PUBLISH", "flood", "m" * 4000) for _ in range(10_000))
    a("SET", "k", "v")
    eventually(lambda: b("GET", "k") == "v")
    assert cluster.bytes_moved("a") - before < 2_000_000
    assert 1000 < a.info()["pubsub_dropped_messages"] < 2000
    assert listener.read() == ["message", "flood", "m" * 4000]


def test_a_peers_write_wakes_a_blocked_client(cluster):
    a, b, _ = cluster
    eventually(lambda: b.info()["level_in_use"] == 2)
    b("XGROUP", "CREATE", "s", "g", "$", "MKSTREAM")
    cluster.converge()
    waiters = [b.connect() for _ in range(3)]
    for client, words in zip(waiters, ["BLPOP l 0", "BZPOPMIN z 0",
                                       "XREADGROUP GROUP g c BLOCK 0 STREAMS s >"]):
        client.send(encode(*words.split()))
    eventually(lambda: b.info()["blocked_clients"] == 3)
    # So large that it is merged in slices, and the waiter must not see a part.
    a.client.pipeline([("MULTI",), ("RPUSH", "l", *range(50_000)), ("LPUSH", "l", "first"),
                       ("ZADD", "z", 1, "m"), ("XADD", "s", 1, "f", "v"), ("EXEC",)])
    assert [client.read() for client in waiters] == [
        ["l", "first"], ["z", "m", "1"], [["s", [["1-0", ["f", "v"]]]]]]
    cluster.converge()
    assert a("LLEN", "l") == 50_000 and a("XPENDING", "s", "g")[0] == 1


def test_a_newcomer_does_not_take_a_peers_element_from_a_client_that_is_blocked(servers):
    a, b = Cluster(servers, "ab").start()
    first, second = b.connect(), b.connect()
    for _ in range(5):
        first.send(encode("BLPOP", "q", 0))
        eventually(lambda: second.info()["blocked_clients"] == 1)
        b.process.send_signal(signal.SIGSTOP)
        a("RPUSH", "q", "job")
        time.sleep(0.05)  # Both are then waiting in b's sockets.
        second.send(encode("LPOP", "q"))
        b.process.send_signal(signal.SIGCONT)
        assert second.read() is None and first.read() == ["q", "job"]


def test_a_peers_write_gives_the_nearest_event(servers):
    a, b = cluster = Cluster(servers, "ab", ["--notify-keyspace-events", "KA"]).start()
    listener = b.connect()
    listener("SUBSCRIBE", "__keyspace@0__:k")
    for line in """SET k 1 = set; INCR k = incrby; APPEND k x = set; EXPIRE k 99 = expire;
            PERSIST k = persist; SETBIT k 1 1 = setbit; GETDEL k = del; HSET k f 1 g 2 = hset;
            HSET k f 2 = hset; HINCRBY k f 1 = hincrby; HINCRBY k f 1 = hincrby;
            HDEL k f g = hdel del; SADD k m = sadd; SPOP k = srem del;
            ZADD k 1 m = zadd; ZINCRBY k 1 m = zincr; ZPOPMIN k = zrem del; RPUSH k a b c = rpush;
            LPUSH k d = lpush; LINSERT k AFTER a e = linsert; LSET k 0 f = lset; LREM k 1 e = lrem;
            RPOP k = rpop; LPOP k 9 = lpop del; XADD k 1 f v = xadd; XDEL k 1 = xdel;
            XGROUP CREATE k g 0 = xgroup-create; CRDT.RESET k = del; PFADD k e = pfadd;
            SET k v EX 99 = set expire; FLUSHDB = del""".split(";"):
        command, events = map(str.split, line.split("="))
        a(*command)
        cluster.converge()
        b("PUBLISH", "__keyspace@0__:k", "end")
        assert list(iter(lambda: listener.read()[2], "end")) == events, command


def test_each_member_tells_of_an_expiry_once_even_while_another_is_away(servers):
    a, b, c = cluster = Cluster(servers, flags=["--notify-keyspace-events", "Egx"]).start()
    listeners = [member.connect() for member in (a, b)]
    for listener in listeners:
        listener.pipeline(("SUBSCRIBE", f"__keyevent@0__:{event}") for event in ("expired", "del"))
    c.stop()
    a("SET", "k", "v", "PX", 1500)
    assert [each.read()[1:] for each in listeners] == [["__keyevent@0__:expired", "k"]] * 2
    c.start()
    eventually(lambda: b.info()["expired_keys_kept"] == 0)
    cluster.converge()
    assert [each("PING") for each in listeners] == [["pong", ""]] * 2
