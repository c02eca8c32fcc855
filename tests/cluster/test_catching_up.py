"""Large batches, small journals, slow links and busy peers."""

import os
import signal
import time

from members import Cluster, Member, converge, fill
from nodes import eventually


def test_a_value_larger_than_the_journal_reaches_a_healthy_peer_as_a_batch(servers, transport):
    a, b = transport(servers, "ab", ["--max-journal", "1mb"]).start()
    converge(a, b)
    fill(a, 1, 2_000_000)
    converge(a, b)
    assert b.info()["snapshots_loaded"] == 0


def test_a_large_batch_is_never_seen_in_part(servers, transport):
    a, b = transport(servers, "ab").start()
    keys = [f"key:{n:030}" for n in range(20_000)]
    a("MSET", *(word for key in keys for word in (key, 1)))

    def has_arrived():
        b("INCR", "own")
        seen = b("MGET", keys[0], keys[10_000], keys[-1])
        assert seen in ([None] * 3, ["1"] * 3)
        return seen[0]

    eventually(has_arrived, pause=0.001)
    converge(a, b)


def test_a_returning_member_catches_up_while_more_than_the_journal_is_written(servers):
    cluster = Cluster(servers, "ab", ["--max-journal", "50kb"]).start()
    a, b = cluster
    b.stop()
    fill(a, 200, 10_000)
    eventually(lambda: a.peers()["b"]["link"] == "down")
    cluster.proxies["ab"].cut()  # If both dial at once, a snapshot may begin on the spare link.
    cluster.proxies["ba"].rate = 1_000_000
    b.start()

    # Writes keep to a quarter of what the link has carried, however slow the machine is.
    moved, written = cluster.bytes_moved(), 0
    while b.info()["snapshots_loaded"] == 0:
        if written < (cluster.bytes_moved() - moved) / 4:
            a("SET", f"k{written // 10_000 % 200}", os.urandom(10_000))
            written += 10_000
        time.sleep(0.01)
        assert a.log().count("sending b a snapshot") <= 1
    cluster.converge()
    assert written > 100_000 and b.info()["snapshots_loaded"] == 1


def test_the_chunks_of_a_broken_snapshot_leave_the_disk(servers):
    cluster = Cluster(servers, "ab", ["--max-journal", "100kb"]).start()
    a, b = cluster
    b.stop()
    fill(a, 100, 100_000)
    for proxy in cluster.between():
        proxy.allowance = proxy.bytes + 3_000_000
    b.start()
    eventually(lambda: all(proxy.is_cut for proxy in cluster.between()))
    assert b.times_logged("receiving a snapshot")
    eventually(lambda: b.disk_bytes() < 1_000_000)
    cluster.mend()
    cluster.converge()


def test_a_peer_that_stands_still_for_some_seconds_keeps_its_link(servers):
    a, b = Cluster(servers, "ab").start()
    converge(a, b)
    before = [len(member.log()) for member in (a, b)]
    b.process.send_signal(signal.SIGSTOP)
    eventually(lambda: "b is silent" in a.log())
    assert a.peers()["b"]["link"] == "down"
    b.process.send_signal(signal.SIGCONT)
    eventually(lambda: "b is heard again" in a.log())
    assert a.client.pipeline([("SET", "k", 1), ("WAIT", 1, 0)]) == ["OK", 1]
    # If both had dialled, the spare connection may have been stopped half way through its hello.
    since = a.log()[before[0]:] + b.log()[before[1]:]
    assert "no link to a:" not in since and "no link to b:" not in since


def test_a_misspelt_peer_is_marked_as_never_heard(servers):
    a = servers.add(Member, "a", "--peer", "b", "--peer", "typo").start()
    b = servers.add(Member, "b", *a.as_peer()).start()
    converge(a, b)
    b.kill()
    a.stop()
    assert {name: peer["never_heard"] for name, peer in a.start().peers().items()} == {
        "b": 0, "typo": 1}
