"""Libraries of functions, and SWAPDB, on several members."""

from housing import give_home
from members import Cluster
from program import joinery


def library(name, function, body):
    return f"#!lua name={name}\nredis.register_function('{function}', function(keys) {body} end)"


def test_a_library_reaches_every_site_and_runs_at_a_home(cluster):
    a, b, c = cluster
    give_home(cluster, "id:", "b")
    c.stop()
    assert a.client.pipeline([
        ("FUNCTION", "LOAD", library("ids", "next", "return redis.call('INCR', keys[1])")),
        ("FCALL", "next", 1, "id:x")]) == ["ids", 1]
    c.start()
    cluster.converge()
    assert [member("FCALL", "next", 1, "id:x") for member in (b, a)] == [2, 3]
    assert c("FCALL", "next", 1, "plain") == 1
    assert "have a home" in a("SWAPDB", 0, 1)

    a.client.pipeline([("SELECT", 2), ("SADD", "s", 1), ("SWAPDB", 2, 3)])
    b("FUNCTION", "DELETE", "ids")
    cluster.converge()
    assert "not found" in c("FCALL", "next", 1, "plain")
    assert c.client.pipeline([("SELECT", 3), ("SMEMBERS", "s")])[1] == ["1"]


def test_concurrent_libraries_end_the_same_everywhere_and_in_a_backup(servers, tmp_path):
    a, b = cluster = Cluster(servers, "ab").start()
    for member in cluster:
        member("CRDT.PAUSE")
    a("FUNCTION", "LOAD", library("same", "f", "return 'a'"))
    a("FUNCTION", "LOAD", library("first", "g", "return 'first'"))
    b("FUNCTION", "LOAD", library("same", "f", "return 'b'"))
    b("FUNCTION", "LOAD", library("second", "g", "return 'second'"))
    assert a("FCALL", "f", 0) == "a"
    for member in cluster:
        member("CRDT.RESUME")
    cluster.converge()

    joinery("backup", "--port", a.port, tmp_path / "backup")
    joinery("restore", tmp_path / "backup", "--dir", tmp_path / "server2")
    for member in (a, b, servers.node()):
        assert [member("FCALL", name, 0) for name in "fg"] == ["b", "first"]
