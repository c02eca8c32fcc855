"""Clients whose commands wait, of which the server only looks at the head of each queue."""

import pytest

from members import Cluster
from nodes import eventually
from resp import encode


def blocked(node):
    return node.info()["blocked_clients"]


def waiter(node, *words, after=()):
    """A new client that waits in this command, with a PING behind it."""
    before = blocked(node)
    client = node.connect()
    client.pipeline(after)
    client.send(encode(*words) + encode("PING"))
    eventually(lambda: blocked(node) == before + 1)
    return client


def reply_of(client):
    reply = client.read()
    assert client.read() == "PONG"
    return reply


@pytest.fixture
def paused(servers):
    return Cluster(servers, flags=["--paused"]).start()


def test_a_wait_ends_although_clients_ahead_of_it_want_more(paused):
    a = paused["a"]
    early = a.connect()
    early("SET", "k", "early")
    too_many = waiter(a, "WAIT", 3, 0)
    both = waiter(a, "WAIT", 2, 0, after=[("SET", "k", "both")])
    one = waiter(a, "WAIT", 1, 0, after=[("SET", "k", "one")])
    assert a("CRDT.PUSH", "b") == "OK" and reply_of(one) == 1

    late = waiter(a, "WAIT", 1, 0, after=[("SET", "k", "late")])
    early.send(encode("WAIT", 2, 0) + encode("PING"))
    eventually(lambda: blocked(a) == 4)
    assert paused["b"]("CRDT.PUSH", "c") == "OK"
    assert [reply_of(early), reply_of(both), blocked(a)] == [2, 2, 2]
    a("CRDT.RESUME", "b")
    assert reply_of(late) == 1
    too_many.close()
    eventually(lambda: blocked(a) == 0)


def test_a_token_arrives_although_tokens_ahead_of_it_never_do(paused):
    a, b, c = paused
    b("SET", "k", "b")
    c("SET", "k", "c")
    never = [waiter(a, "CRDT.AWAIT", token, 0) for token in ("nobody:1", "b:1000000")]
    from_b = waiter(a, "CRDT.AWAIT", b("CRDT.TOKEN"), 0)
    from_both = waiter(a, "CRDT.AWAIT", b("CRDT.TOKEN") + "," + c("CRDT.TOKEN"), 0)
    assert b("CRDT.PUSH", "a") == "OK" and reply_of(from_b) == "OK"
    assert blocked(a) == len(never) + 1
    assert c("CRDT.PUSH", "a") == "OK" and reply_of(from_both) == "OK"


def test_a_wait_in_the_middle_of_a_queue_times_out_or_is_killed(node):
    patient = [waiter(node, "WAIT", 1, millis) for millis in (0, 2**63 - 1)]
    killed = node.connect()
    number = killed("CLIENT", "ID")
    killed.send(encode("WAIT", 1, 0))
    assert node.connect().pipeline([("WAIT", 1, 30), ("PING",)]) == [0, "PONG"]
    assert node("CLIENT", "KILL", "ID", number) == 1 and killed.is_closed()
    eventually(lambda: blocked(node) == len(patient))


@pytest.mark.parametrize("commands, last_reply", [
    (["SELECT 1", "SCARD big"], 30_000),
    (["SELECT 0", "MULTI", "SELECT 1", "SCARD big", "EXEC"], ["OK", 30_000]),
    (["SELECT 0", "COPY small big DB 1"], 0),
], ids=["key", "transaction", "other database"])
def test_a_command_waits_while_a_large_merge_holds_its_key(servers, commands, last_reply):
    a, b = cluster = Cluster(servers, "ab", ["--sync", "background"]).start()
    members = [f"{number:040}" for number in range(30_000)]
    b.client.pipeline([("SET", "small", 1), ("SELECT", 1), ("SADD", "big", *members)])
    assert a("CRDT.AWAIT", b("CRDT.TOKEN"), 0) == "OK"
    client = a.connect()

    def is_seen_waiting():
        b("SADD", "big", *members)
        token, has_waited = b("CRDT.TOKEN"), False
        while a("CRDT.AWAIT", token, 1) != "OK":
            client.send(b"".join(encode(*line.split()) for line in commands) + encode("PING"))
            has_waited |= any(blocked(a) for _ in range(2))
            assert [client.read() for _ in commands][-1] == last_reply
            assert client.read() == "PONG"
        return has_waited

    eventually(is_seen_waiting)
    cluster.converge()
