"""What `joinery rejoin` saves: clients' writes at that member, which no other member has."""

import re
import shutil
import time

import pytest

from members import Cluster, Member
from nodes import eventually
from program import execute, joinery


def saved_by_rejoin(member, tmp_path):
    joinery("rejoin", member.folder, "--save", tmp_path / "own")
    commands = re.split(r"\*\d+\n", (tmp_path / "own").read_text())[1:]
    return [" ".join(command.split("\n")[1::2]) for command in commands
            if "SELECT" not in command]


@pytest.mark.parametrize("writer", "ab")
def test_an_expiry_is_not_saved(servers, tmp_path, writer):
    cluster = Cluster(servers, "ab").start()
    a, b = cluster
    empty = a.info()["used_memory"]
    cluster[writer]("SET", "s", "old", "PX", 20)
    cluster.converge()
    eventually(lambda: a.info()["used_memory"] == b.info()["used_memory"] == empty)
    b("SET", "s", "new")
    a.kill()
    assert "DEL s" not in saved_by_rejoin(a, tmp_path)


@pytest.mark.parametrize("is_in_checkpoint", [False, True], ids=["journal", "checkpoint"])
def test_a_clients_deletions_are_saved_and_the_members_own_are_not(
        servers, tmp_path, is_in_checkpoint):
    a = servers.add(Member, "a", "--peer", "away").start()
    deadline = int(time.time() * 1000) + 200
    a.client.pipeline([("SET", "n", 5, "PXAT", deadline), ("SET", "k", 1, "EXAT", 2**32),
                       ("PERSIST", "k"), ("DEL", "k"), ("SADD", "s", 1, 2), ("SREM", "s", 1),
                       ("SET", "l", 1), ("FLUSHDB",), ("SET", "n", 5, "PXAT", deadline)])
    eventually(lambda: a("EXISTS", "n") == 0)
    assert a("INCR", "n") == 1  # It writes the expiry first.
    if is_in_checkpoint:
        a.checkpoint()
    a.kill()
    saved = saved_by_rejoin(a, tmp_path)
    assert {"PERSIST k", "DEL k", "SREM s 1", "DEL s", "DEL l"} <= set(saved)
    assert saved[-3:] == ["SET n 5", f"PEXPIREAT n {deadline}", "INCRBY n 1"]


@pytest.mark.parametrize("is_in_checkpoint", [False, True], ids=["journal", "checkpoint"])
@pytest.mark.parametrize("has_expired_there", [False, True], ids=["stopped before", "after"])
def test_a_late_replay_keeps_the_keys_that_live_and_no_others(
        servers, tmp_path, is_in_checkpoint, has_expired_there):
    cluster = Cluster(servers, "ab").start()
    a, b = cluster
    soon, late = int(time.time() * 1000) + 3000, 2**42
    b.client.pipeline([("SET", key, 1, "PXAT", soon) for key in ("shared", "shared renewed")]
                      + [("SET", "shared long", 1, "PXAT", late)])
    cluster.converge()
    cluster.cut()
    a.client.pipeline([
        ("SET", "renewed", 1, "PXAT", soon), ("PEXPIREAT", "renewed", late),
        ("SET", "persisted", 1, "PXAT", soon), ("PERSIST", "persisted"),
        ("HSET", "cart", "f", 1), ("PEXPIREAT", "cart", soon),
        ("HSET", "cart", "g", 2), ("PEXPIREAT", "cart", late),
        ("SET", "counted", 1, "PXAT", soon), ("INCR", "counted"),
        ("SET", "kept", 1, "PXAT", soon), ("SET", "kept", 2, "KEEPTTL"),
        ("HSET", "hash", "f", 1), ("PEXPIREAT", "hash", soon), ("HSET", "hash", "g", 2),
        ("INCR", "shared"), ("INCR", "shared long"),
        ("INCR", "shared renewed"), ("PEXPIREAT", "shared renewed", late)])
    assert a("EXISTS", "shared") == 1, "the writes came after the deadline"
    if has_expired_there:
        eventually(lambda: a("DBSIZE") == 5)
    if is_in_checkpoint:
        a.checkpoint()
    a.kill()
    joinery("rejoin", a.folder, "--save", tmp_path / "own")

    eventually(lambda: b("EXISTS", "shared") == 0)
    execute("sh", "-c", f"redis-cli -p {b.port} --pipe < {tmp_path / 'own'}")
    assert {key: b("PEXPIRETIME", key) for key in b("KEYS", "*")} == {
        "renewed": late, "persisted": -1, "cart": late, "shared long": late, "shared renewed": late}
    assert (b("HLEN", "cart"), b("GET", "shared long")) == (2, "2")


def test_the_tidying_of_deadlines_and_hidden_elements_is_not_saved(servers, tmp_path):
    cluster = Cluster(servers, "ab").start()
    a, b = cluster
    cluster.cut()
    a("HSET", "both", "f", 1)
    b.client.pipeline([("SADD", "both", "hidden"), ("SADD", "s", 1), ("EXPIRE", "s", 1000)])
    cluster.mend()
    cluster.converge()
    a("CRDT.SETTLE", 0)  # So it knows that b has its writes.
    a.stop()
    b.stop()
    a.start().client.pipeline([("HSET", "both", "g", 2), ("SREM", "s", 1), ("SADD", "s", 2)])
    a.kill()
    assert saved_by_rejoin(a, tmp_path) == ["HSET both g 2", "SREM s 1", "SADD s 2"]


def test_what_a_peer_had_acknowledged_before_a_crash_is_not_saved(servers, tmp_path):
    cluster = Cluster(servers, "ab").start()
    a, _ = cluster
    assert a.client.pipeline([("INCRBY", "n", 5), ("WAIT", 1, 0)]) == [5, 1]
    cluster.cut()
    a("INCRBY", "n", 2)

    def is_acknowledgement_stored():
        copy = shutil.copytree(a.folder, tmp_path / f"copy{time.monotonic_ns()}")
        return "Saved 1 write " in joinery("rejoin", copy).stdout

    eventually(is_acknowledgement_stored, pause=0.3)
    a.kill()
    assert saved_by_rejoin(a, tmp_path) == ["INCRBY n 2"]
