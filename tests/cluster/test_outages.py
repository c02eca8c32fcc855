"""A member is away, and the others page out what waits for it."""

import re
import time

from members import Cluster, converge, fill
from nodes import Node, eventually, free_port
from program import joinery
from resp import Error
from test_monitoring import fetch, metrics

LIMIT = 2**20
B_IS_AWAY = ("--name", "a", "--peer", "b")


def churn(member, count, prefix=""):
    """Leaves that many expired keys, and twice as many tombstones."""
    for start in range(0, count, 500):
        replies = member.client.pipeline(
            command for n in range(start, start + 500) for command in (
                ("SET", f"{prefix}session:{n}", "v" * 50, "PX", 1), ("DEL", f"{prefix}gone:{n}"),
                ("SREM", "jobs", f"{prefix}{n}")))
        assert not [reply for reply in replies if isinstance(reply, Error)]
        assert member.info()["used_memory"] <= 1.1 * LIMIT


def has_nothing_dormant(member):
    info = member.info()
    return (info["tombstones"] == info["expired_keys_kept"] == info["mem_paging_filter"] == 0
            and not list(member.folder.glob("paged/*/*")))


def test_no_write_is_refused_and_no_result_changes_and_all_shrink_back(servers, transport):
    cluster = transport(servers, "abc", ["--max-memory", LIMIT, "--max-journal", "100kb"]).start()
    a, b, c = cluster
    a("SET", "renewed", "v", "PX", 100_000)
    cluster.converge()
    cluster.cut("c")
    a("PEXPIRE", "renewed", 1)
    time.sleep(0.1)
    c.client.pipeline([("PERSIST", "renewed"), ("SET", "gone:7", "old"), ("SADD", "jobs", 7, "x")])
    time.sleep(0.1)
    churn(a, 15_000)
    eventually(lambda: b.info()["paged_tombstones"] == 30_000)
    b.checkpoint()
    b.kill()
    info = b.start().info()
    assert (info["tombstones"], info["expired_keys_kept"]) == (30_000, 15_001)
    assert info["used_memory"] <= LIMIT and b("DBSIZE") == 0
    assert b("CRDT.INSPECT", "jobs", 7)[7] > 0

    cluster.mend()
    cluster.converge()
    for member in cluster:
        assert member("MGET", "renewed", "gone:7") == ["v", None]
        assert member("SMEMBERS", "jobs") == ["x"]
        eventually(lambda: has_nothing_dormant(member))


def test_a_flush_deletes_the_expired_keys_that_are_on_disk(servers):
    a, b = cluster = Cluster(servers, "ab", ["--max-memory", LIMIT]).start()
    a("SET", "k", "v", "PX", 100_000)
    cluster.converge()
    cluster.cut()
    a("PEXPIRE", "k", 1)
    time.sleep(0.1)
    b("PERSIST", "k")
    churn(a, 5000)
    eventually(lambda: a.info()["paged_expired_keys"] == 5001)
    assert a("FLUSHALL") == "OK" and a.info()["expired_keys_kept"] == 0
    cluster.mend()
    cluster.converge()
    assert b("DBSIZE") == 0


def test_a_flush_that_does_not_run_deletes_nothing(servers):
    a = servers.node(*B_IS_AWAY, "--max-memory", LIMIT)
    churn(a, 5000)
    eventually(lambda: a.info()["paged_expired_keys"] == 5000)
    assert a.client.pipeline([
        ("FLUSHDB", "bogus"), ("WATCH", "k"), ("SET", "k", 1), ("MULTI",), ("FLUSHDB",), ("EXEC",),
    ]) == [Error("ERR syntax error"), "OK", "OK", "OK", "QUEUED", None]
    assert a.info()["expired_keys_kept"] == 5000
    assert a.client.pipeline([("WATCH", "k"), ("MULTI",), ("FLUSHDB",), ("EXEC",)])[-1] == ["OK"]
    assert a.info()["expired_keys_kept"] == 0


def test_large_keys_that_come_back_for_nothing_evict_nothing_and_disturb_no_watch(servers):
    a = servers.node(*B_IS_AWAY, "--max-memory", LIMIT, "--eviction", "allkeys-lru")
    for n in range(300):
        a("SET", n, "v" * 20_000, "PX", 1)
    eventually(lambda: a.info()["paged_expired_keys"] + a.info()["evicted_keys"] == 300)
    a.client.pipeline(("SET", f"live{n}", "v" * 100) for n in range(1000))
    assert a.client.pipeline(("EXPIRE", n, 100) for n in range(300)) == [0] * 300
    assert a("DBSIZE") == 1000 and a.info()["used_memory"] < 1.1 * LIMIT
    eventually(lambda: a.info()["paged_expired_keys"] == a.info()["expired_keys_kept"])
    assert a.client.pipeline([("WATCH", 0), ("MULTI",), ("SET", 0, 1), ("EXEC",)])[-1] == ["OK"]


def test_the_tools_read_a_folder_with_more_tombstones_than_they_keep_in_memory(servers, tmp_path):
    a = servers.node(*B_IS_AWAY, "--sync", "background")
    a("EVAL", "for n = 1, 100000 do redis.call('SREM', 's', n) end", 0)
    a("SADD", "s", "x")
    a.stop()
    assert re.search(r"tombstones +100000", joinery("inspect", a.folder).stdout)
    joinery("salvage", a.folder, tmp_path / "backup")
    b = servers.add(Node, *B_IS_AWAY)
    joinery("restore", tmp_path / "backup", "--name", "a", "--dir", b.folder)
    assert b.start()("SMEMBERS", "s") == ["x"] and b.info()["tombstones"] == 100_000


def test_past_max_dormant_only_tombstones_are_kept(servers):
    a = servers.node(*B_IS_AWAY, "--max-memory", LIMIT, "--max-dormant", "100kb",
                     "--metrics-port", port := free_port())
    churn(a, 5000)
    eventually(lambda: (read := metrics(port))["joinery_paged_expired_bytes"] <= 102_400
               and read["joinery_expired_keys_kept"] == read["joinery_paged_expired_keys"])
    info = a.info()
    assert info["expired_keys_dropped"] + info["expired_keys_kept"] == 5000
    assert info["expired_keys_kept"] > 500 and a.times_logged("filled --max-dormant")


def test_a_disk_that_takes_no_pages_is_named_and_writes_go_on_once_it_does(servers):
    a = servers.node(*B_IS_AWAY, "--max-memory", LIMIT)
    (a.folder / "paged").write_text("in the way")
    names = iter(range(10**6))
    error = eventually(lambda: isinstance(
        reply := a("SET", next(names), "v" * 100_000, "PX", 1), Error) and reply)
    assert "cannot be paged out" in error.text and "Not a directory" in error.text
    assert a.info()["paging_failing"] == 1
    (a.folder / "paged").unlink()
    eventually(lambda: a("SET", "k", "v") == "OK" and a.info()["paging_failing"] == 0)


def test_a_damaged_page_stops_the_node_and_a_restart_has_lost_nothing(servers):
    a = servers.node(*B_IS_AWAY, "--max-memory", LIMIT)
    churn(a, 5000)
    eventually(lambda: a.info()["paged_tombstones"] == 10_000)
    for path in eventually(lambda: list(a.folder.glob("paged/tombstones/*"))):
        eventually(lambda: path.stat().st_size > 0)
        with path.open("r+b") as file:
            file.write(b"damage")
    a("BGSAVE")
    assert a.process.wait(60) == 1 and a.times_logged("a checksum is wrong")
    a._client = None
    assert a.start().info()["tombstones"] == 10_000


def test_a_returning_member_is_not_ready_while_it_has_a_deleted_session(servers, transport):
    a, b, c = cluster = transport(servers, "abc", ["--max-journal", "50kb"])
    c.flags += ["--metrics-port", port := free_port()]
    cluster.start()
    a("SET", "session", "valid")
    cluster.converge()
    c.stop()
    for member in (a, b):
        fill(member, 200, 10_000)
    a("DEL", "session")
    converge(a, b)
    for proxy in cluster.between("c"):
        proxy.rate = 4_000_000
    assert c.start()("GET", "session") == "valid"
    assert fetch(port, "/ready")[0] == 503
    eventually(lambda: fetch(port, "/ready")[0] == 200)
    assert c("GET", "session") is None and c.info()["snapshots_loaded"] <= 1


def test_a_member_that_reaches_nobody_becomes_ready(servers):
    servers.node(*B_IS_AWAY, "--metrics-port", port := free_port())
    eventually(lambda: fetch(port, "/ready") == (200, "ready\n"))
