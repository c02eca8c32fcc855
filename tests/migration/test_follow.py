"""`joinery import --follow`, from a real Redis. REDIS_SERVER can name another version."""

import random
import socket
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from following import Follower, catch_up, follow, source_in
from housing import give_home
from job_queues import Sidekiq
from members import Cluster, Proxy
from nodes import eventually
from random_commands import random_command
from resp import Error, Reader, encode
from samples import contents, fill
from test_deployments import cluster_node, redis_cluster, run_at_owner
from test_import import copy


@pytest.mark.parametrize("is_diskless", ["yes", "no"])
def test_it_copies_and_then_follows_every_kind_of_write(servers, node, is_diskless):
    source = fill(source_in(servers, "--repl-diskless-sync", is_diskless,
                            "--repl-diskless-sync-delay", 2))  # It waits for a silent replica.
    follower = follow(servers, source, node)
    # Redis tells its replicas of not quite all that a group reads, so the target is held to one.
    replica = servers.redis("--replicaof", "127.0.0.1", source.port)
    dice = random.Random(is_diskless)
    for _ in range(10):
        catch_up(source, 2)
        copy(replica, node, "--verify")
        source.client.send(b"".join(encode(*words) for words in [
            ("CLIENT", "REPLY", "OFF"), *(random_command(dice) for _ in range(1500))]))
        assert source("RESET") == "RESET"
        for db in (1, 0):  # The bytes of a HyperLogLog differ, though not its count.
            source.client.pipeline([("SELECT", db), ("DEL", "u1", "u2")])
    source.client.pipeline([
        *(("XADD", "capped", "MAXLEN", "~", 10, "LIMIT", 500, "*", "f", 1) for _ in range(250)),
        ("FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() end)"),
        ("EVAL", "redis.call('SET', 'time', redis.call('TIME')[2])", 0),
        ("RESTORE", "restored", 900_000, source("DUMP", "capped"))])
    assert "all that the source had" in follower.finish()
    catch_up(source)
    copy(replica, node, "--verify")


@contextmanager
def counting(source):
    """Increments two counters, in transactions, until the block ends."""
    is_over = threading.Event()

    def count():
        client = source.connect()
        while not is_over.wait(0.005):
            client.pipeline([("MULTI",), ("INCR", "n"), ("SELECT", 1), ("RPUSH", "n", 1), ("EXEC",),
                             ("INCR", "m"), ("SELECT", 0)] * 20)

    thread = threading.Thread(target=count)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def test_after_either_end_is_killed_it_goes_on_and_applies_nothing_twice(servers, node):
    source = source_in(servers)
    follower = follow(servers, source, node)
    with counting(source):
        for victim in (follower, node, follower, follower, node):
            before = node("GET", "n")
            eventually(lambda: node("GET", "n") != before)
            victim.kill()
            victim.start()
            eventually(lambda: node("PING") == "PONG")
        second = follow(servers, source, node)  # A mistake, and each then holds the other up.
        time.sleep(1)
        second.kill()
    follower.finish()
    assert contents(node) == contents(source)
    assert source.info()["sync_full"] == 1


def test_a_source_that_cannot_go_on_is_copied_again_and_its_deletions_count(servers, node):
    source = source_in(servers)
    source.client.pipeline([("MSET", "kept", 1, "lost", 2), ("SADD", "brief", "old")])
    follower = follow(servers, source, node, "--match", "[klb]*")
    node("SET", "own", 1)
    source("PEXPIRE", "brief", 500)
    catch_up(source)
    follower.kill()
    eventually(lambda: node("EXISTS", "brief") == 0)
    source("CONFIG", "SET", "repl-backlog-size", 16_384)
    source.client.pipeline([("DEL", "lost", "brief"), *[("SET", "filler", "x" * 20_000)] * 50])
    assert "deleting 2 of the target's keys" in follower.start().log()
    catch_up(source)
    source("SADD", "brief", "new")
    follower.finish()
    assert node("MGET", "kept", "lost", "own") == ["1", None, "1"]
    assert node("SMEMBERS", "brief") == ["new"]

    node("SET", "kept", "the application's")
    source.kill()
    source.start()
    assert "--replace" in copy(source, node, "--follow", "--match", "[klb]*", status=2).stderr
    assert node("GET", "kept") == "the application's"
    follow(servers, source, node, "--match", "[klb]*", "--replace").finish()
    assert node("KEYS", "*") == ["own"]


def test_a_renewal_that_arrives_after_the_deadline_still_counts(servers):
    source = source_in(servers)
    a, b = cluster = Cluster(servers, "ab").start()
    source.client.pipeline([("SET", "session", "v"), ("HSET", "cart", "a", 1), ("SET", "gone", 1),
                            ("RPUSH", "list", 1, 2), ("INCR", "hits")])
    follower = follow(servers, source, b)
    keys = source("KEYS", "*")
    source.client.pipeline(("PEXPIRE", key, 3000) for key in keys)
    catch_up(source)
    follower.kill()
    assert all(source.client.pipeline([
        ("HSET", "cart", "b", 2), ("LPOP", "list"), ("INCR", "hits"), ("PERSIST", "hits"),
        ("SET", "late", 1, "PX", 2000), ("APPEND", "late", 2),
        *(("EXPIRE", key, 900) for key in ("session", "cart", "list", "late"))]))
    eventually(lambda: a("DBSIZE") == 0 and source("EXISTS", "gone") == 0)
    eventually(lambda: b.info()["paged_expired_keys"] == len(keys))
    follower.start().finish()
    cluster.converge()
    assert contents(a) == contents(source) and a("DBSIZE") == 5


def test_patterns_choose_among_the_keys_of_one_command(servers, node):
    source = source_in(servers)
    follower = follow(servers, source, node, "--match", "a*")
    node("SET", "own", 1)
    source.client.pipeline([
        ("SET", "a0", 0), ("FLUSHALL",), ("MSET", "a1", 1, "b1", 1, "a2", 2, "a3", 3, "own", 2),
        ("DEL", "a1", "own"), ("RENAME", "a2", "b2"), ("COPY", "a3", "b3"), ("COPY", "b1", "a4")])
    said = follower.finish(status=1)
    assert 'key "a4": COPY was not applied' in said and "; 1 problem" in said
    assert "an earlier run has left out" in follower.start().finish(status=1)
    assert sorted(node("KEYS", "*")) == ["a3", "own"] and node("GET", "own") == "1"


def test_the_targets_own_keys_are_not_flushed_unless_it_is_told_so(servers, node):
    source = source_in(servers)
    node("SET", "own", 1)
    assert "already has keys" in copy(source, node, "--follow", status=2).stderr
    follower = follow(servers, source, node, "--merge")
    source("FLUSHALL")
    assert "the source has run FLUSHALL" in follower.failure() and node("DBSIZE") == 1
    follow(servers, source, node, "--replace").finish()
    assert node("DBSIZE") == 0


def test_it_follows_every_primary_of_a_cluster_through_a_failover(servers, node):
    first, second, replica = redis_cluster(servers)
    eventually(lambda: replica.info()["master_link_status"] == "up")
    for number in range(100):
        run_at_owner([first, second], "INCR", number)
    follower = follow(servers, first, node)
    for number in range(100):
        run_at_owner([first, second], "INCR", number)
    assert second("WAIT", 2, 60_000) == 2
    second.kill()
    replica("CLUSTER", "FAILOVER", "TAKEOVER")
    eventually(lambda: first("GET", 1) == Error(f"MOVED 9842 127.0.0.1:{replica.port}"))
    for number in range(100):
        run_at_owner([first, replica], "INCR", number)
    eventually(lambda: node("MGET", *range(100)) == ["3"] * 100)
    first("FLUSHALL")
    follower.finish()
    assert sorted(node("KEYS", "*")) == sorted(replica("KEYS", "*")) != []
    assert replica.info()["sync_full"] == 0


@pytest.mark.parametrize("is_source_down", [False, True])
def test_a_rerun_after_a_cut_over_deletes_nothing(servers, node, is_source_down):
    source = source_in(servers)
    source("MSET", "a", 1, "b", 2)
    line = Proxy(source.port)
    follower = follow(servers, line, node)
    catch_up(source)
    if is_source_down:
        line.cut()
    follower.finish(status=int(is_source_down))
    line.mend()
    node("SET", "app", "new")
    source("FLUSHALL")
    assert "--replace" in copy(line, node, "--follow", status=2).stderr
    assert node("DBSIZE") == 3


def test_a_source_that_restarts_is_copied_again_unless_it_has_lost_its_keys(servers, node):
    source = source_in(servers, "--appendonly", "yes", "--appendfsync", "always")
    source("FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() end)")
    source("MSET", "a", 1, "b", 2, "c", 3)
    follower = follow(servers, source, node)
    follower.freeze()
    source.kill()
    source.start().client.pipeline([("INCR", "a"), ("FUNCTION", "FLUSH")])
    follower.thaw()
    catch_up(source)
    assert contents(node) == contents(source) and node("FUNCTION", "LIST") == []
    source.kill()
    source.flags = source.flags[:-4]
    source.start()
    assert "may now be the only copy" in follower.failure() and node("DBSIZE") == 3


def test_a_target_that_evicts_is_not_taken_for_whole(servers):
    source = source_in(servers)
    node = servers.node("--max-memory", "1mb", "--eviction", "allkeys-lru")
    follower = follow(servers, source, node)
    source.client.pipeline(("SET", number, "x" * 10_000) for number in range(300))
    assert "has evicted keys" in follower.finish(status=1)


def test_a_slot_that_moves_to_a_new_primary_stops_it(servers, node):
    first, _, _ = redis_cluster(servers)
    follower, new = follow(servers, first, node), cluster_node(servers)
    first("CLUSTER", "MEET", "127.0.0.1", new.port, new.bus)
    eventually(lambda: first("CLUSTER", "SETSLOT", 5, "NODE", new.id) == "OK")
    assert "slots are moving" in follower.failure()


def test_it_waits_out_a_full_target_and_a_cut_link(servers):
    source, node = source_in(servers), servers.node("--max-memory", "1mb")
    line = Proxy(source.port)
    follower = follow(servers, line, node)
    source.client.pipeline(("APPEND", number % 300, "x" * 5000) for number in range(900))
    follower.times_logged("OOM")
    line.cut()
    node("CONFIG", "SET", "maxmemory", "100mb")
    line.mend()
    catch_up(source)
    line.cut()
    assert "may lack the source's last writes" in follower.finish(status=1)
    assert contents(node) == contents(source)


def test_a_source_that_forbids_replicas_gets_a_clear_error(servers, node):
    hosted = servers.redis("--rename-command", "PSYNC", "")
    assert "does not allow replicas" in copy(hosted, node, "--follow", status=2).stderr
    assert "does not allow replicas" in copy(servers.node(), node, "--follow", status=2).stderr
    assert "has to be a Joinery" in copy(node, hosted, "--follow", status=2).stderr
    strict = source_in(servers, "--user", "default", "on", "nopass", "~*", "+@read", "+info")
    assert "+psync +replconf" in copy(strict, node, "--follow", status=2).stderr


def test_one_that_is_stopped_before_its_copy_is_whole_says_so(servers, node):
    source = servers.redis("--repl-diskless-sync-delay", 100)
    follower = servers.add(Follower, source, node)
    follower.ready = "connecting"
    follower.start()
    assert "before it had a whole copy" in follower.finish(status=1)


def test_the_manuals_procedure_moves_a_running_sidekiq_with_no_job_lost(servers):
    source = source_in(servers)
    a, b = cluster = Cluster(servers, "ab").start()
    give_home(cluster, "", "a")
    old, new = Sidekiq(source), Sidekiq(b)
    names = [f"job{number}" for number in range(60)]
    old.enqueue(*((name, "slow", 0) for name in names[:40]), ("delayed", "none", 5),
                ("failing", "fail", 0), ("hanging", "hang", 0))
    old.start_worker()
    try:
        follower = follow(servers, source, b)
        eventually(lambda: old.attempts("hanging"))
        old.enqueue(*((name, "slow", 0) for name in names[40:]))
        old.process.terminate()
        old.process.wait()
        assert source("LLEN", "queue:default") > 0
        source("CLIENT", "PAUSE", 600_000, "WRITE")
        follower.finish()
        new.start_worker()
        eventually(lambda: a("SCARD", "done") == 63)
        assert [len(new.attempts(name)) for name in names] == [1] * 60
    finally:
        for queue in (old, new):
            if queue.process:
                queue.kill_worker()


class NewerPrimary:
    """Stands in for Redis 8 or Valkey: it gives a replica an empty dump, then these commands."""

    def __init__(self, *commands):
        self.stream = b"".join(encode(*words.split()) for words in commands)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            line, _ = self.listener.accept()
            threading.Thread(target=self.serve, args=[line], daemon=True).start()

    def serve(self, line):
        requests = Reader(line)
        info = b"master_repl_offset:%d\r\n" % len(self.stream)
        replies = {"INFO": b"$%d\r\n%b\r\n" % (len(info), info), "PEXPIRETIME": b":-2\r\n",
                   "PSYNC": b"\n+FULLRESYNC id 0\r\n\n$18\r\nREDIS0012\xff" + bytes(8)}
        replies["PSYNC"] += self.stream
        with suppress(ConnectionError):
            while words := requests.read():
                line.sendall(b"" if "ACK" in words else replies.get(words[0], b"+OK\r\n"))


def test_newer_commands_are_put_in_older_forms_or_else_reported(servers, node):
    source = NewerPrimary(
        "SELECT 0", "HSETEX h KEEPTTL FIELDS 1 f 1.5", "HSETEX h PXAT 4000000000000 FIELDS 1 g 2",
        "MSETEX 2 a 1 b 2 NX PXAT 4000000000000", "SET a 3 IFEQ 1 KEEPTTL", "JSON.SET doc $ 1")
    said = follow(servers, source, node).finish(status=1)
    assert 'key "doc": JSON.SET was not applied' in said and 'key "h": a field' in said
    assert contents(node) == {(0, b"h"): ({"f": "1.5", "g": "2"}, -1),
                              (0, b"a"): ("3", 4 * 10**12), (0, b"b"): ("2", 4 * 10**12)}
