"""`joinery import` with Sentinels, replicas, Redis Clusters and users with few permissions."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from certificates import Authority
from members import Proxy
from nodes import Redis, eventually, free_port
from program import ROOT
from resp import Error
from test_import import copy


class Sentinel(Redis):
    ready = "+monitor"

    def command(self):
        config = self.folder / "sentinel.conf"
        config.write_text(f"sentinel monitor shop 127.0.0.1 {self.flags[0]} 1\n")
        return ["redis-server", config, "--sentinel", "--bind", "127.0.0.1", "--port", self.port,
                "--dir", self.folder]


def test_a_sentinel_is_refused_with_what_it_watches(servers, node):
    primary = servers.redis()
    sentinel = servers.add(Sentinel, primary.port).start()
    for ends in ((sentinel, node), (sentinel, node, "--verify"), (node, sentinel)):
        message = copy(*ends, status=2).stderr
        assert "is a Sentinel" in message and f"shop at 127.0.0.1:{primary.port}" in message


def refusal_after(change, source, target):
    """Holds an import up once it has looked at the source, and makes the change meanwhile."""
    line = Proxy(target.port)
    line.freeze()
    with ThreadPoolExecutor() as pool:
        result = pool.submit(copy, source, line, status=2)
        eventually(lambda: line.sockets or result.done())
        change()
        line.mend()
        return result.result().stderr


def follow(servers, link):
    return servers.redis("--replicaof", "127.0.0.1", link.port)


def test_a_replica_will_do_only_while_it_follows_its_primary(servers, node):
    primary = servers.redis("--repl-diskless-sync-delay", 0)
    primary("SET", "k", "v")
    link = Proxy(primary.port)
    link.cut()
    replica = follow(servers, link)
    for flags in ([], ["--verify"], ["--dry-run"]):
        assert f"replica with no link to its primary 127.0.0.1:{link.port}" in copy(
            replica, node, *flags, status=2).stderr
    link.mend()
    eventually(lambda: replica.info()["master_link_status"] == "up")
    assert "Copied 1 key" in copy(replica, node).stdout

    def lose_link():
        link.cut()
        eventually(lambda: replica.info()["master_link_status"] == "down")
    assert "REPLICAOF NO ONE" in refusal_after(lose_link, replica, node)


def test_a_replica_that_is_getting_its_first_copy_is_refused(servers, node):
    primary = servers.redis("--repl-diskless-sync-delay", 0, "--rdb-key-save-delay", 100_000_000,
                            "--shutdown-timeout", 0)
    primary("SET", "k", "v")
    replica = follow(servers, primary)
    eventually(lambda: replica.info()["master_sync_in_progress"] == 1)
    assert "still loading from its primary" in copy(replica, node, status=2).stderr


def cluster_node(servers):
    bus = free_port()
    node = servers.redis("--cluster-enabled", "yes", "--cluster-port", bus,
                         "--repl-diskless-sync-delay", 0)
    node.bus, node.id = bus, node("CLUSTER", "MYID")
    return node


def redis_cluster(servers):
    """Two primaries, of which the first has two ranges of slots, and a replica of the second."""
    first, second, replica = nodes = [cluster_node(servers) for _ in range(3)]
    first("CLUSTER", "ADDSLOTSRANGE", 0, 4000, 12_001, 16_383)
    second("CLUSTER", "ADDSLOTSRANGE", 4001, 12_000)
    for node, other in ((first, second), (first, replica), (second, replica)):
        node("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus)
    eventually(lambda: replica("CLUSTER", "REPLICATE", second.id) == "OK")
    eventually(lambda: all("cluster_state:ok" in node("CLUSTER", "INFO") for node in nodes))
    return nodes


def run_at_owner(primaries, *words):
    (reply,) = [reply for reply in (node(*words) for node in primaries)
                if not isinstance(reply, Error)]
    return reply


def test_a_redis_cluster_moves_in_and_out_through_any_node(servers, node):
    *primaries, replica = nodes = redis_cluster(servers)
    names = ["", "{}x", "{tag}1", "{tag}2", "a{b}{c}", "a{{b}}", "}{", "{open", "é", *range(100)]
    for name in names:
        run_at_owner(primaries, "SET", name, "v", "PX", 9_000_123)
    run_at_owner(primaries, "SADD", "large", *range(2000))
    assert all(primary("DBSIZE") > 20 for primary in primaries)

    for named in nodes:
        node("FLUSHALL")
        assert "Copied 110 keys" in copy(named, node).stdout
        assert "The same on both: 110 keys" in copy(named, node, "--verify").stdout
    assert [node("PEXPIRETIME", name) for name in names] == [
        run_at_owner(primaries, "PEXPIRETIME", name) for name in names]
    assert "never written to" in copy(replica, primaries[0], status=2).stderr

    node.client.pipeline([("DEL", 1), ("SET", 2, "other"), ("SET", "extra", 1)])
    listed = copy(replica, node, "--verify", status=1).stdout.splitlines()[:-1]
    assert sorted(line.split('"')[1] for line in listed) == ["1", "2", "extra"]

    for primary in primaries:
        primary("FLUSHALL")
    copy(node, replica)
    assert "The same on both: 110 keys" in copy(node, replica, "--verify").stdout
    assert run_at_owner(primaries, "GET", 2) == "other"

    primaries[1]("CLUSTER", "SETSLOT", 5000, "MIGRATING", primaries[0].id)
    assert "slots are moving" in copy(primaries[0], node, status=2).stderr
    primaries[1]("CLUSTER", "SETSLOT", 5000, "STABLE")

    def hand_over_a_slot():
        for primary in primaries:
            primary("FLUSHALL")
            assert primary("CLUSTER", "SETSLOT", 5000, "NODE", primaries[0].id) == "OK"
    assert "slots are moving" in refusal_after(hand_over_a_slot, primaries[0], node)
    primaries[1].stop()
    assert f"127.0.0.1:{primaries[1].port}" in copy(primaries[0], node, status=2).stderr


def test_a_server_that_is_loading_is_refused(servers, node):
    redis = servers.redis("--key-load-delay", 100_000,
                          "--loading-process-events-interval-bytes", 1024)
    redis.client.pipeline([*(("SET", n, os.urandom(1024)) for n in range(2000)), ("SAVE",)])
    redis.stop()
    redis.ready = "Loading RDB"
    assert "still loading its data" in copy(redis.start(), node, status=2).stderr


def test_a_cluster_that_does_not_serve_every_slot_is_not_taken_for_whole(servers, node):
    lone = cluster_node(servers)
    assert "no primary serves any slot" in copy(lone, node, status=2).stderr
    lone("CLUSTER", "ADDSLOTSRANGE", 0, 16_000)
    assert "serves 383 of its cluster's slots" in copy(lone, node, status=1).stdout


@pytest.mark.parametrize("side", ["source", "target"])
def test_the_permissions_that_the_error_and_the_manual_give_are_enough(servers, node, side):
    redis = servers.redis("--user", "app", "on", ">secret", "~*", "+@read")
    url = f"redis://app:secret@127.0.0.1:{redis.port}"
    ends, source = ((url, node), redis) if side == "source" else ((node, url), node)
    source.client.pipeline([("SET", "k", "v", "EX", 1000), ("SELECT", 2), ("HSET", "h", "f", 1),
                            ("EXPIRE", "h", 1000), ("ZADD", "z", 1, "m"),
                            ("SADD", "s", *range(900))])
    rules = re.search(f"the {side}'s user needs ([^,]*),", copy(*ends, status=2).stderr)[1]
    assert f"`{rules}`" in (ROOT / "docs/server/migration.md").read_text()
    redis("ACL", "SETUSER", "app", *rules.split(), "-select")
    assert "NOPERM" in copy(*ends, status=2).stderr
    redis("ACL", "SETUSER", "app", "+select")
    assert "Copied 4 keys" in copy(*ends).stdout
    copy(*ends, "--verify")


def test_a_lone_word_in_a_url_is_the_user_if_a_file_has_the_password(servers, node, tmp_path):
    redis = servers.redis("--requirepass", "plain", "--user", "app", "on", ">secret", "~*", "+@all")
    (tmp_path / "password").write_text("secret\n")
    for login in ("app", "app:", "app:old"):
        copy(f"redis://{login}@127.0.0.1:{redis.port}", node,
             "--from-password-file", tmp_path / "password")
    copy(f"redis://plain@127.0.0.1:{redis.port}", node)
    assert "NAME:PASSWORD@" in copy(f"redis://app@127.0.0.1:{redis.port}", node, status=2).stderr


def test_valkeys_schemes(servers, node, tmp_path):
    authority = Authority(tmp_path)
    secure = servers.node(*authority.flags("node"))
    node("SET", "k", "v")
    ends = f"valkey://127.0.0.1:{node.port}", f"valkeys://localhost:{secure.port}"
    assert "no authority that is trusted here" in copy(*ends, status=2).stderr
    assert "Copied 1 key" in copy(*ends, "--to-tls-ca", authority.certificate).stdout
