"""This program beside the last release, which `make test-upgrade` builds and names in RELEASED."""

import os
import random
from pathlib import Path

import pytest

from members import converge
from nodes import Node, eventually
from program import JOINERY, execute
from resp import Error

OLD = Path(os.environ["RELEASED"]).resolve()
NEW = JOINERY


class Writer:
    """Writes keys of every kind at any member, and knows what the counter has to be."""

    def __init__(self):
        self.random = random.Random(1)
        self.count = 0

    def write(self, *members, rounds=30):
        for _ in range(rounds):
            n, element = self.random.randrange(8), self.random.randrange(200)
            replies = self.random.choice(members).client.pipeline([
                ("INCR", "count"), ("SET", f"s{n}", "v" * element * 5), ("APPEND", f"s{n}", "x"),
                ("SET", f"short{element}", 1, "PX", 20), ("INCR", f"limit{n}"),
                ("EXPIRE", f"limit{n}", 10_000, "NX"), ("HINCRBY", f"h{n}", element, 2),
                ("EXPIRE", f"h{n}", 10_000, "NX"), ("SADD", f"set{n}", element),
                ("SREM", f"set{n}", element // 2), ("ZADD", f"z{n}", 1.5, element),
                self.random.choice([("DEL", f"h{n}"), ("DEL", f"limit{n}"), ("UNLINK", f"z{n}"),
                                    ("CRDT.RESET", f"s{n}"), ("SPOP", f"set{n}")])])
            assert not [reply for reply in replies if isinstance(reply, Error)]
            self.count += 1

    def check(self, *members):
        """All converge, lose no count, and forget."""
        for member in members:
            eventually(lambda: not member("KEYS", "short*"))
        converge(*members)
        for member in members:
            assert member("GET", "count") == str(self.count)
            eventually(lambda: member.info()["tombstones"] == 0)


def install(member, program, end=Node.stop):
    if member.is_running():
        end(member)
    member.program = program
    return member.start()


def refusal_of_old(*words):
    return execute(OLD, *words, status=2).stderr


def found(servers, transport, programs):
    cluster = transport(servers, "abc", ["--max-journal", "20kb"])
    for member, program in zip(cluster, programs):
        member.program = program
    return cluster.start()


def test_a_folder_opens_whole_and_can_go_back_until_it_is_raised(servers):
    node, writer = servers.node(program=OLD), Writer()
    writer.write(node)
    node.checkpoint()
    for program in (NEW, OLD, NEW):
        writer.write(node)
        writer.check(node)
        digest = node("CRDT.DIGEST")
        assert install(node, program, Node.kill)("CRDT.DIGEST") == digest
        node.checkpoint()
    assert node.info()["level"] == 1
    assert node("CRDT.UPGRADE") == node("CRDT.UPGRADE") == 2
    node.kill()
    refusal = refusal_of_old(*node.arguments())
    assert str(node.folder) in refusal and "format 2" in refusal
    assert node.start().info()["level"] == 2 and node("CRDT.DIGEST") == digest


def test_a_new_type_raises_a_lone_node_and_in_a_cluster_asks_for_the_upgrade(servers, transport):
    node = install(servers.node(program=OLD), NEW)
    node.client.pipeline([("SETRANGE", "s", 5000, "x"), ("APPEND", "s", "y"),
                          ("GEOADD", "g", 1, 1, "m")])
    assert install(install(node, OLD), NEW).info()["level"] == 1
    assert node("EVAL", "redis.call('set', 'k', 1) return redis.call('rpush', 'l', 1)", 0) == 1
    node.kill()
    assert "format 2" in refusal_of_old(*node.arguments()) and node.start()("LLEN", "l") == 1

    a, b, c = cluster = found(servers, transport, [OLD] * 3)
    a("SET", "k", 1)
    cluster.converge()
    listener = install(b, NEW).connect()
    listener("SUBSCRIBE", "c")
    for line in ("LPUSH l a", "XADD s * f v", "SETBIT b 1 1", "PFADD h e", "SORT l STORE m"):
        assert "CRDT.UPGRADE" in b(*line.split()).text
    for member in (a, c):
        install(member, NEW)
    eventually(lambda: a("PUBLISH", "c", "m") == 1 and a("CRDT.UPGRADE") == 2)
    assert a("LPUSH", "l", "a") == 1
    cluster.converge()


def test_a_backup_opens_whole_in_either_program_until_the_level_rises(servers, tmp_path):
    node, writer = servers.node(program=OLD), Writer()
    for maker, opener in ((OLD, NEW), (NEW, OLD), (OLD, NEW)):
        writer.write(node)
        writer.check(node)
        digest = node("CRDT.DIGEST")
        execute(maker, "backup", "--port", node.port, tmp_path / "backup")
        node = servers.add(Node, program=opener)
        execute(opener, "restore", tmp_path / "backup", "--name", "a", "--dir", node.folder)
        assert node.start()("CRDT.DIGEST") == digest
    assert node("CRDT.UPGRADE") == 2
    execute(NEW, "backup", "--port", node.port, tmp_path / "backup")
    assert "newer format" in refusal_of_old("restore", tmp_path / "backup", "--name", "a",
                                            "--dir", tmp_path / "refused")


def test_a_cluster_is_upgraded_a_member_at_a_time_under_kills(servers, transport):
    a, b, c = cluster = found(servers, transport, [OLD] * 3)
    writer = Writer()
    for member, program in ((a, NEW), (b, NEW), (a, OLD), (c, NEW), (b, NEW)):
        writer.write(*cluster)
        install(member, program, Node.kill)
    writer.check(*cluster)
    eventually(lambda: b("CRDT.UPGRADE") == Error(
        "ERR the level cannot rise yet: a runs an older Joinery"))
    assert b.info()["level"] == c.info()["level"] == 1

    install(a, NEW)
    eventually(lambda: b("CRDT.UPGRADE") == 2)
    writer.write(*cluster)
    install(c, NEW, Node.kill)
    writer.check(*cluster)
    for member in cluster:
        assert member.info()["level"] == 2
        member.stop()
        assert "format 2" in refusal_of_old(*member.arguments())


@pytest.mark.parametrize("away, joining", [(OLD, NEW), (NEW, OLD)], ids=["old away", "new away"])
def test_a_mixed_cluster_takes_back_a_member_and_admits_another(servers, transport, away, joining):
    a, b, c = cluster = found(servers, transport, [NEW, OLD, away])
    writer = Writer()
    writer.write(*cluster)
    writer.check(*cluster)
    c.kill()
    writer.write(a, b, rounds=300)
    eventually(lambda: a.info()["paged_tombstones"] > 0)
    a("CRDT.ADD", "d")
    d = install(cluster.newcomer("d", "--join"), joining)
    install(b, OLD, Node.kill)
    c.start()
    writer.write(a, b)
    eventually(lambda: c.info()["loading"] == d.info()["loading"] == 0)
    converge(a, b, c, d)
    writer.write(a, b, c, d)
    writer.check(a, b, c, d)
    assert a.info()["level"] == 1


def test_a_member_that_went_back_too_late_is_refused_by_name(servers, transport):
    a, b, c = cluster = found(servers, transport, [OLD] * 3)
    for member in cluster:
        install(member, NEW)
    cluster.converge()
    eventually(lambda: a("CRDT.SETTLE", 1000) == "OK")
    c.stop()
    assert a("CRDT.UPGRADE") == 2
    install(c, OLD)("SET", "late", 1)
    eventually(lambda: "c's program knows only level 1" in a.peers()["c"]["trouble"])
    assert a("GET", "late") is None
    install(c, NEW)
    cluster.converge()
    assert a("GET", "late") == "1" and c.info()["level"] == 2


def test_a_newcomer_below_the_level_gets_no_seat(servers, transport):
    a, b, c = cluster = found(servers, transport, [NEW] * 3)
    for member in cluster:
        eventually(lambda: "format 2" in (member.folder / "identity").read_text())
    a("CRDT.ADD", "d")
    d = install(cluster.newcomer("d", "--join"), OLD)
    eventually(lambda: "upgrade the older member" in d.log())
    eventually(lambda: "d's program knows only level 1" in a.log())
    assert "joining as" not in d.log()
    converge(a, b, c, install(d, NEW))
