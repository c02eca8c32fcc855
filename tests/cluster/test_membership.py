import shutil
import signal

import pytest

from members import Member, converge
from nodes import eventually
from program import execute, joinery, refusal
from resp import pairs


def status(member, code):
    return joinery("status", "--port", member.port, status=code).stdout


def test_tombstones_wait_for_a_member_that_is_away_until_it_is_retired(cluster):
    a, b, c = cluster
    empty = a.info()["used_memory"]
    c.stop()
    a.client.pipeline(command for n in range(1000) for command in (
        ("SET", f"d{n}", 1), ("DEL", f"d{n}"), ("SET", f"e{n}", 1, "PX", 1)))
    eventually(lambda: "c holds up the forgetting of 1000 tombstones" in a.log())
    assert [peer["holds_up_forgetting"] for peer in a.peers().values()] == [0, 1]
    assert "CRDT.RETIRE c`. It holds up 1000 tombstones" in status(a, 1)
    assert a("DBSIZE") == 0

    assert b("CRDT.RETIRE", "c") == "OK"
    for member in (a, b):
        eventually(lambda: member.info()["tombstones"] == member.info()["expired_keys_kept"] == 0)
        assert member.info()["used_memory"] == empty
    a("SAVE")
    a.kill()
    assert list(a.start().peers()) == ["b"]
    c.start()("SET", "late", 1)
    eventually(lambda: "retired" in c.info()["halted_by"])
    converge(a, b)
    assert a("DBSIZE") == 0


def test_a_retired_member_saves_only_its_own_writes_and_stays_out_until_it_is_added(cluster):
    a, b, c = cluster
    assert c.client.pipeline([("INCRBY", "n", 5), ("WAIT", 2, 0)]) == [5, 2]
    a("CRDT.RETIRE", "c")
    eventually(lambda: c.info()["state"] == "halted")
    assert "only after CRDT.ADD c" in status(c, 1)
    for command in (["CRDT.RETIRE", "a"], ["CRDT.ADD", "d"]):
        assert "has stopped replicating" in c(*command).text
    c("INCR", "n")
    c.kill()
    assert "Saved 1 write " in joinery("rejoin", c.folder).stdout

    eventually(lambda: list(b.peers()) == ["a"])
    c.start()
    eventually(lambda: "run CRDT.ADD c on a member" in c.log())
    assert list(a.peers()) == ["b"]
    a("CRDT.ADD", "c")
    eventually(lambda: c("GET", "n") == "5")


def test_a_newcomer_that_is_retired_while_it_joins_can_rejoin(servers):
    a = servers.add(Member, "a", "--peer", "away").start()
    a("CRDT.ADD", "d")
    d = servers.add(Member, "d", "--join", *a.as_peer()).start()
    eventually(lambda: d.is_linked("a"))
    a.client.pipeline([("CRDT.RETIRE", "d"), ("CRDT.ADD", "d"), ("CRDT.RETIRE", "away")])
    eventually(lambda: d.info()["state"] == "halted")
    d.stop()
    joinery("rejoin", d.folder)
    d.start()
    eventually(lambda: d("INCR", "n") == 1)


def test_a_newcomer_that_was_started_without_join_keeps_its_writes_by_rejoining(servers):
    a = servers.add(Member, "a").start()
    a.client.pipeline([("SET", "k", 1), ("SET", "gone", 1), ("DEL", "gone")])
    eventually(lambda: a.info()["tombstones"] == 0)
    a("CRDT.ADD", "d")
    d = servers.add(Member, "d", *a.as_peer()).start()
    d("SET", "own", 1)
    eventually(lambda: "is new, and run `joinery rejoin`" in d.log())
    d.stop()
    assert "Saved 1 write " in joinery("rejoin", d.folder).stdout
    d.start()
    eventually(lambda: d("KEYS", "*") == ["k"])


def test_a_newcomer_waits_for_every_member_and_then_has_everything(cluster):
    a, b, c = cluster
    a.client.pipeline([("INCRBY", "n", 5), ("SET", "gone", 1), ("DEL", "gone")])
    cluster.cut("c")
    d = cluster.newcomer("d", "--join").start()
    eventually(lambda: "CRDT.ADD d" in d.log())
    address = [f"127.0.0.1:{d.peer_port}"] if "--peer-port" in d.flags else []
    assert b("CRDT.ADD", "d", *address) == "OK"
    eventually(lambda: d.is_linked("a", "b"))
    assert d("INCR", "n").text.startswith("LOADING") and "waiting to join" in status(d, 1)
    d.kill()
    d.start()
    cluster.mend()
    eventually(lambda: d("INCR", "n") == 6)
    converge(a, b, c, d)
    eventually(lambda: c.is_linked("d"))


def test_a_lone_node_becomes_a_cluster(servers):
    a = servers.add(Member, "a").start()
    a.client.pipeline([("SET", "k", 1), ("SET", "gone", 1), ("DEL", "gone"), ("CRDT.ADD", "b")])
    b = servers.add(Member, "b", "--join", *a.as_peer()).start()
    eventually(lambda: b("KEYS", "*") == ["k"])


def test_two_nodes_that_began_apart_refuse_each_other_and_neither_halts(servers):
    a, c = servers.add(Member, "a").start(), servers.add(Member, "c").start()
    c.client.pipeline([("SET", "gone", 1), ("DEL", "gone")])
    eventually(lambda: c.info()["tombstones"] == 0)
    c.checkpoint()
    c.stop()
    a("CRDT.ADD", "c")
    assert "--join needs an empty data folder" in refusal(*c.arguments(), "--join")
    c.flags += a.as_peer()
    c.start()
    eventually(lambda: "is new, and run `joinery rejoin`" in a.log())
    assert a.info()["state"] == c.info()["state"] == "running"


@pytest.mark.parametrize("command, message", [
    (["CRDT.ADD", "b"], "member already"), (["CRDT.ADD", "d\n"], "a member's name is"),
    (["CRDT.ADD", "d", "nowhere"], "HOST:PORT"), (["CRDT.RETIRE", "a"], "cannot retire itself"),
    (["CRDT.RETIRE", "d"], "not another member")])
def test_a_mistaken_change_of_members_is_refused(servers, command, message):
    a = servers.add(Member, "a", "--peer", "b").start()
    assert message in a(*command).text and list(a.peers()) == ["b"]


@pytest.mark.parametrize("mishap", ["emptied", "rolled back", "stale"])
def test_a_member_on_old_data_stops_and_rejoins_with_its_writes_saved(cluster, tmp_path, mishap):
    a, b, c = cluster
    c.client.pipeline([("INCRBY", "n", 10), ("SET", "deleted", 1)])
    cluster.converge()
    c.process.send_signal(signal.SIGSTOP)
    shutil.copytree(c.folder, tmp_path / "copy")
    c.process.send_signal(signal.SIGCONT)
    if mishap == "rolled back":
        c("SET", "later", 1)
        cluster.converge()
    a("DEL", "deleted")
    cluster.converge()
    eventually(lambda: all(member.info()["tombstones"] == 0 for member in cluster))
    cluster.cut("c")
    c.stop()
    shutil.rmtree(c.folder)
    if mishap != "emptied":
        shutil.copytree(tmp_path / "copy", c.folder)

    c.start().client.pipeline([
        ("INCRBY", "n", 3), ("INCRBYFLOAT", "n", 0.5), ("SET", "k", "\r\n", "EXAT", 2**32),
        ("HSET", "h", "f", 1, "g", 2), ("HDEL", "h", "g"), ("SELECT", 3),
        ("ZINCRBY", "z", 1.5, "m")])
    c.stop()
    c.start()
    cluster.mend()
    eventually(lambda: c.info()["state"] == "halted")
    assert ("stale" if mishap == "stale" else "forked") in status(c, 1)
    eventually(lambda: "joinery rejoin" in status(a, 1))
    assert a("MGET", "n", "deleted", "k") == ["10", None, None]

    assert "in use" in refusal("rejoin", c.folder)
    c.stop()
    assert "Saved 8 writes" in joinery("rejoin", c.folder, "--save", tmp_path / "own").stdout
    c.start()
    eventually(lambda: c("MGET", "n", "deleted", "k") == ["10", None, None])
    execute("sh", "-c", f"redis-cli -p {c.port} --pipe < {tmp_path / 'own'}")
    cluster.converge()
    assert b.client.pipeline([
        ("MGET", "n", "k"), ("EXPIRETIME", "k"), ("HKEYS", "h"), ("SELECT", 3),
        ("ZSCORE", "z", "m"),
    ]) == [["13.5", "\r\n"], 2**32, ["f"], "OK", "1.5"]
    assert pairs(a("CRDT.INSPECT", "k"))["writer"] == "c~2"
