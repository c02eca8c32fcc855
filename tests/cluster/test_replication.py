import signal

import pytest

from members import Cluster, converge, fill
from nodes import eventually
from resp import Error, encode, pairs


def test_founders_take_writes_before_they_have_met(servers):
    cluster = Cluster(servers)
    for member in cluster:
        assert member.start()("INCR", "n") == 1
        member.stop()
    cluster.start().converge()
    assert cluster["b"]("GET", "n") == "3"


def test_wait_counts_the_members_that_hold_this_connections_writes(cluster):
    a, b, _ = cluster
    assert a.client.pipeline([("SET", "k", 1), ("WAIT", 2, 0), ("PING",)]) == ["OK", 2, "PONG"]
    assert b("GET", "k") == "1"
    a("CRDT.PAUSE", "c")
    other = a.connect()
    assert other.pipeline([("MULTI",), ("INCR", "k"), ("EXEC",), ("WAIT", 1, 0)])[-1] == 1
    assert other("WAIT", 2, 100) == 1
    assert other.pipeline([("MULTI",), ("WAIT", 2, 0), ("EXEC",)])[-1] == [1]
    assert a("WAIT", 2, 0) == 2
    other.send(encode("WAIT", 2, 0))
    a("CRDT.RESUME", "c")
    assert other.read() == 2


def test_a_token_lets_a_client_read_its_writes_elsewhere(cluster):
    a, b, _ = cluster
    a("CRDT.PAUSE")
    token = a.client.pipeline([("SET", "k", "v"), ("CRDT.TOKEN",)])[1]
    assert b("CRDT.AWAIT", token, 50).text.startswith("TIMEOUT")
    b.client.send(encode("CRDT.AWAIT", token, 0) + encode("GET", "k"))
    a("CRDT.RESUME")
    assert [b.client.read(), b.client.read()] == ["OK", "v"]
    assert b("CRDT.AWAIT", "nonsense", 1) == Error("ERR that is not a token from CRDT.TOKEN")


def test_a_push_sends_once_and_peers_shows_what_is_left(servers, transport):
    a, b, c = transport(servers, flags=["--paused"]).start()
    a("SET", "k", 1)
    assert [a("CRDT.PUSH", "b"), b("CRDT.PUSH", "c"), c("GET", "k")] == ["OK", "OK", "1"]
    a("SET", "k", 2)
    eventually(lambda: float(a.peers()["b"]["lag_seconds"]) > 0.2)
    assert [a.peers()["b"]["lag_batches"], a.peers()["b"]["paused"], b("GET", "k")] == [1, 1, "1"]
    assert "not another member" in a("CRDT.PUSH", "d").text


def test_a_push_waits_for_the_link(servers, transport):
    a, b = transport(servers, "ab", ["--paused"])
    a.start().client.send(encode("SET", "k", 1) + encode("CRDT.PUSH", "b"))
    b.start()
    assert [a.client.read(), a.client.read(), b("GET", "k")] == ["OK", "OK", "1"]


@pytest.mark.parametrize("wires", ["ab bc cd", "ab ac ad"], ids=["chain", "star"])
def test_members_relay_for_those_that_have_no_link(servers, wires):
    cluster = Cluster(servers, "abcd", wires=wires).start()
    for member in cluster:
        member.client.pipeline([("INCR", "n"), ("SET", member.name, 1), ("DEL", member.name)])
    cluster.converge()
    d = cluster["d"]
    assert d.client.pipeline([("INCR", "n"), ("WAIT", 3, 0)]) == [5, 3]
    eventually(lambda: all(member.info()["tombstones"] == 0 for member in cluster))
    eventually(lambda: d.peers()["b"]["link"] == "relayed")


def test_a_dead_members_last_writes_reach_everyone(cluster):
    a, b, c = cluster
    a("CRDT.PAUSE", "c")
    assert a.client.pipeline([("SET", "k", "last"), ("WAIT", 1, 0)]) == ["OK", 1]
    a.kill()
    eventually(lambda: c("GET", "k") == "last")


def test_a_restart_moves_only_what_was_missed(cluster):
    a, _, c = cluster
    fill(a, 1000)
    cluster.converge()
    eventually(lambda: a.peers()["c"]["lag_batches"] == 0)
    c.checkpoint()
    c.kill()
    a("SET", "missed", 1)
    before = cluster.bytes_moved("c")
    c.start()
    cluster.converge()
    assert cluster.bytes_moved("c") - before < 20_000


def test_the_journal_is_kept_for_a_member_and_trimmed_once_it_has_it(cluster):
    a, _, c = cluster
    c.stop()
    for _ in range(10):
        fill(a, 10, 100_000)
    a.checkpoint()
    a.stop()
    assert a.start().info()["journal_bytes"] > 10_000_000
    c.start()
    cluster.converge()
    assert c.info()["snapshots_loaded"] == 0
    eventually(lambda: a.info()["journal_bytes"] < 10_000 and a.disk_bytes() < 2_000_000)


def test_past_the_journals_cap_a_member_gets_a_snapshot_and_keeps_its_own_writes(servers):
    cluster = Cluster(servers, flags=["--max-journal", "100kb"]).start()
    a, _, c = cluster
    a("SET", "deleted", 1)
    cluster.converge()
    cluster.cut("c")
    c("INCRBY", "n", 5)
    a.client.pipeline([("DEL", "deleted"), ("INCR", "n"), ("SADD", "s", *range(20_000))])
    fill(a, 2000)
    cluster.mend()
    cluster.converge()
    assert c.info()["snapshots_loaded"] > 0
    c.kill()
    assert [c.start()("MGET", "deleted", "n"), c("SCARD", "s")] == [[None, "6"], 20_000]


def test_a_link_that_breaks_in_a_snapshot_leaves_the_member_serving_as_before(servers):
    cluster = Cluster(servers, "ab", ["--max-journal", "100kb"]).start()
    a, b = cluster
    cluster.cut()
    b("SET", "own", 1)
    fill(a, 3000)
    cluster.mend()
    for proxy in cluster.between():
        proxy.allowance = proxy.bytes + 1_000_000
    eventually(lambda: all(proxy.is_cut for proxy in cluster.between()))
    assert b.times_logged("receiving a snapshot") and b("KEYS", "*") == ["own"]
    b.kill()
    assert b.start()("KEYS", "*") == ["own"]
    cluster.mend()
    cluster.converge()
    assert b("DBSIZE") == 3001


def test_a_stopped_peer_neither_holds_clients_up_nor_fills_a_buffer(servers):
    a, b = Cluster(servers, "ab")
    a.flags[-2:], b.flags[-2:] = b.as_peer(), a.as_peer()
    converge(a.start(), b.start())
    b.process.send_signal(signal.SIGSTOP)
    for _ in range(60):
        fill(a, 10, 100_000)
    assert a.info()["total_net_repl_output_bytes"] < 20_000_000
    b.process.send_signal(signal.SIGCONT)
    converge(a, b)


def test_a_half_open_link_is_noticed(servers):
    cluster = Cluster(servers, "ab").start()
    for proxy in cluster.between():
        proxy.freeze()
    cluster["a"]("SET", "k", 1)
    for member in cluster:
        eventually(lambda: "nothing was heard" in member.log())
    cluster.mend()
    cluster.converge()


def test_a_value_larger_than_a_frame_arrives(cluster):
    fill(cluster["a"], 1, 5_000_000)
    cluster.converge()


def test_a_sum_past_64_bits_reads_exactly_and_refuses_incr(servers):
    cluster = Cluster(servers, flags=["--paused"]).start()
    for member in cluster:
        member("INCRBY", "n", 2**63 - 1)
    for member in cluster:
        member("CRDT.RESUME")
    cluster.converge()
    assert cluster["a"]("GET", "n") == str(3 * (2**63 - 1))
    assert cluster["a"]("DECR", "n") == Error("ERR value is not an integer or out of range")
    assert len(pairs(cluster["a"]("CRDT.INSPECT", "n"))["slots"]) == 3
