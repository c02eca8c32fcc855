"""Commands that block. The tests that take `server` run on Redis too, which must do the same."""

import time

import pytest

from nodes import eventually
from resp import Error, encode


@pytest.fixture(params=["joinery", "redis"])
def server(request, servers):
    return servers.node() if request.param == "joinery" else servers.redis()


def blocked(server, *words):
    before = server.info()["blocked_clients"]
    client = server.connect()
    client.id = client("CLIENT", "ID")
    client.send(encode(*words))
    eventually(lambda: server.info()["blocked_clients"] > before)
    return client


@pytest.mark.parametrize("command, write, reply", [
    ("BLPOP j k 0", "RPUSH k a b", ["k", "a"]),
    ("BRPOP k 0", "RPUSH k a b", ["k", "b"]),
    ("BLMOVE k j LEFT RIGHT 0", "RPUSH k a b", "a"),
    ("BRPOPLPUSH k k 0", "RPUSH k a b", "b"),
    ("BLMPOP 0 2 j k RIGHT COUNT 5", "RPUSH k a b", ["k", ["b", "a"]]),
    ("BZPOPMIN k 0", "ZADD k 1 a 2 b", ["k", "a", "1"]),
    ("BZPOPMAX k k 0", "ZADD k 1 a 2 b", ["k", "b", "2"]),
    ("BZMPOP 0 1 k MAX", "ZADD k 1 a 2 b", ["k", [["b", "2"]]]),
    ("XREAD BLOCK 0 STREAMS j k 0 $", "XADD k 5 f v", [["k", [["5-0", ["f", "v"]]]]]),
    ("XREADGROUP GROUP g c BLOCK 0 STREAMS s >", "XADD s 5 f v", [["s", [["5-0", ["f", "v"]]]]]),
    ("BLPOP k 0", "SORT set ALPHA STORE k", ["k", "m"]),
    ("BZPOPMIN k 0", "ZUNIONSTORE k 1 set", ["k", "m", "1"]),
    ("BLMOVE k set LEFT LEFT 0", "RPUSH k a",
     Error("WRONGTYPE Operation against a key holding the wrong kind of value")),
    ("XREADGROUP GROUP g c BLOCK 0 STREAMS s >", "FLUSHALL",
     Error("UNBLOCKED the stream key no longer exists")),
    ("XREADGROUP GROUP g c BLOCK 0 STREAMS s >", "XGROUP DESTROY s g",
     Error("NOGROUP the consumer group this client was blocked on no longer exists")),
])
def test_a_write_ends_the_wait(server, command, write, reply):
    server.client.pipeline([("XGROUP", "CREATE", "s", "g", "$", "MKSTREAM"), ("SADD", "set", "m")])
    client = blocked(server, *command.split())
    client.send(encode("PING"))
    server(*write.split())
    assert [client.read(), client.read()] == [reply, "PONG"]


def test_waiters_are_served_in_order_and_before_the_writers_next_command(server):
    waiters = [blocked(server, *words) for words in (
        ["BLPOP", "k", 0], ["BZPOPMIN", "k", 0], ["BLMOVE", "k", "j", "LEFT", "LEFT", 0],
        ["BLPOP", "j", 0], ["BRPOP", "k", 0])]
    assert server.client.pipeline([("RPUSH", "k", "a", "b"), ("LPOP", "k")]) == [2, None]
    assert [waiters[at].read() for at in (0, 2, 3)] == [["k", "a"], "b", ["j", "b"]]
    server.client.pipeline([("ZADD", "k", 1, "m"), ("RPUSH", "k", "c")])
    assert [waiters[1].read(), waiters[4].read()] == [["k", "m", "1"], ["k", "c"]]


def test_a_waiter_sees_only_the_end_of_a_transaction_or_a_script(server):
    client = blocked(server, "BLPOP", "k", 0)
    server.client.pipeline([("MULTI",), ("RPUSH", "k", "gone"), ("DEL", "k"), ("EXEC",)])
    server("EVAL", "redis.call('rpush', 'k', 'a') redis.call('lpush', 'k', 'b')", 0)
    assert client.read() == ["k", "b"]


def test_a_group_gives_an_entry_to_one_reader_and_xread_to_all(server):
    server("XGROUP", "CREATE", "s", "g", "$", "MKSTREAM")
    members = [blocked(server, "XREADGROUP", "GROUP", "g", name, "BLOCK", 0, "STREAMS", "s", ">")
               for name in "cd"]
    readers = [blocked(server, "XREAD", "BLOCK", 0, "STREAMS", "s", after) for after in "$$1"]
    server.client.pipeline(("XADD", "s", number, "f", "v") for number in (1, 2))
    assert [[entry[0] for entry in client.read()[0][1]] for client in members + readers] == [
        ["1-0"], ["2-0"], ["1-0"], ["1-0"], ["2-0"]]


def test_timeouts_transactions_and_client_unblock(server):
    began = time.monotonic()
    assert server("BLMOVE", "k", "j", "LEFT", "LEFT", 0.1) is None
    assert time.monotonic() - began >= 0.1
    assert server.client.pipeline([("MULTI",), ("BLPOP", "k", 0), ("BZMPOP", 0, 1, "k", "MIN"),
                                   ("EXEC",)])[-1] == [None, None]
    assert [server("BLPOP", "k", bad).text for bad in (-1, "x")] == [
        "ERR timeout is negative", "ERR timeout is not a float or out of range"]

    for words, timed_out in ((["BLPOP", "k", 0], None), (["WAIT", 1, 0], 0)):
        first, second = (blocked(server, *words) for _ in "12")
        assert "flags=b" in server("CLIENT", "LIST", "ID", first.id)
        assert [server("CLIENT", "UNBLOCK", first.id), server("CLIENT", "UNBLOCK", first.id),
                server("CLIENT", "UNBLOCK", second.id, "ERROR")] == [1, 0, 1]
        assert first.read() == timed_out
        assert second.read() == Error("UNBLOCKED client unblocked via CLIENT UNBLOCK")


def test_nothing_is_popped_for_a_client_that_has_gone(node):
    for _ in range(20):
        gone = blocked(node, "BLPOP", "k", 0)
        # The server is busy while the one leaves, and reads the push before it looks again.
        node.client.send(encode("EVAL", "for i = 1, 3e6 do end", 0) + encode("RPUSH", "k", "job"))
        gone.close()
        assert [node.client.read(), node.client.read(), node("LPOP", "k")] == [None, 1, "job"]


def test_an_element_that_was_handed_out_is_gone_after_a_kill(node):
    waiters = [blocked(node, "BLPOP", "k", 0) for _ in range(20)]
    node.client.send(encode("RPUSH", "k", *range(30)))
    assert waiters[-1].read() == ["k", "19"]
    node.kill()
    assert node.start()("LRANGE", "k", 0, -1) == [str(number) for number in range(20, 30)]
