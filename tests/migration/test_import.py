"""`joinery import`, between real servers."""

import pytest

from certificates import Authority
from members import Cluster, Proxy
from nodes import free_port
from program import joinery, refusal
from samples import contents, fill


def url_of(server):
    return f"redis://127.0.0.1:{server.port}" if hasattr(server, "port") else server


def copy(source, target, *flags, status=0):
    return joinery("import", "--from", url_of(source), "--to", url_of(target), *flags,
                   status=status)


def test_everything_moves_in_and_back_out_again_and_again(servers):
    source, node, back = fill(servers.redis()), servers.node(), servers.redis()
    changes = source.info()["rdb_changes_since_last_save"]
    node.client.pipeline([("SADD", "hash", "stale"), ("SET", "count", 9, "EX", 1000)])
    for _ in range(2):
        result = copy(source, node)
        assert "Copied 3,016 keys" in result.stdout and "0 of 3,016 keys" in result.stderr
    copy(node, back)
    assert contents(source) == contents(node) == contents(back)
    assert "The same on both" in copy(source, node, "--verify").stdout
    copy(node, back, "--verify")
    assert source.info()["rdb_changes_since_last_save"] == changes


def test_an_import_that_was_cut_off_is_finished_by_running_it_again(servers):
    source, node = fill(servers.redis()), servers.node()
    proxy = Proxy(node.port)
    proxy.allowance = 3_200_000
    assert f"127.0.0.1:{proxy.port}" in copy(source, proxy, status=2).stderr
    copy(source, node)
    assert contents(source) == contents(node)


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_what_does_not_fit_is_listed(servers, flags):
    source = servers.redis("--databases", 20)
    node = servers.node("--max-request", "2kb", "--clock", "logical")
    source.client.pipeline([
        ("RPUSH", "queue\n\x1b", "x" * 3000), ("XADD", "events", "*", "f", "x" * 3000),
        ("SET", "huge", "x" * 3000),
        ("SET", "brief", 1, "EX", 1000), ("SADD", "wide", *range(2000)),
        ("SADD", "one huge member", *range(2000), "x" * 3000), ("SELECT", 17), ("SET", "far", 1)])
    *listed, summary = copy(source, node, *flags, status=1).stdout.splitlines()
    causes = {"queue\\": "largest request", "events": "largest request", '"huge': "largest request",
              "one huge": "largest request", "brief": "--clock logical", "far": "no such database"}
    assert len(listed) == 6 and "1 key" in summary and "6 problems" in summary
    for key, cause in causes.items():
        assert any(key in line and cause in line for line in listed), key
    assert "\x1b" not in "".join(listed)
    assert (node("KEYS", "*"), node("SCARD", "wide")) == (([], 0) if flags else (["wide"], 2000))


def test_a_target_with_too_little_memory_is_foreseen_and_then_stops_the_copy(servers):
    source, node = fill(servers.redis()), servers.node("--max-memory", "100kb")
    assert "limit on memory is 102400" in copy(source, node, "--dry-run", status=1).stdout
    assert "OOM" in copy(source, node, status=2).stderr


def test_verify_finds_each_kind_of_difference(servers):
    source, node = fill(servers.redis()), servers.node()
    copy(source, node)
    node.client.pipeline([
        ("DEL", "key1"), ("SET", "key2", 3), ("EXPIRE", "key3", 1000), ("PEXPIRE", "brief", 10**7),
        ("HSET", "hash", "n", 2), ("ZADD", "scores", 0.2, "a"), ("SET", "set", "text"),
        ("LSET", "large list", 2700, "x"), ("XACK", "stream", "g", "1-550"),
        ("SELECT", 15), ("SREM", "large set", 7), ("SADD", "large set", "x"),
        ("HSET", "large hash", "more", 1), ("SELECT", 3), ("SET", "extra", 1)])
    before = node("CRDT.DIGEST")
    listed = copy(source, node, "--verify", status=1).stdout.splitlines()[:-1]
    assert sorted(line.split('"')[1] for line in listed) == [
        "brief", "extra", "hash", "key1", "key2", "key3", "large hash", "large list", "large set",
        "scores", "set", "stream"]
    assert node("CRDT.DIGEST") == before


def test_a_source_from_before_redis_7_keeps_its_deadlines(servers):
    source, node = servers.redis("--rename-command", "PEXPIRETIME", ""), servers.node()
    source("SET", "k", "v", "EX", 1000)
    copy(source, node)
    copy(source, node, "--verify")
    assert 900 < node("TTL", "k") <= 1002


def test_passwords_and_tls_on_both_sides(servers, tmp_path):
    authority = Authority(tmp_path)
    certificate, key = authority.issue("redis")
    source = servers.redis("--user", "reader", "on", ">p@ss", "~*",
                           "+@read", "+@connection", "+info")
    source("SET", "k", "v")
    tls_port = free_port()
    assert source("CONFIG", "SET", "tls-cert-file", certificate, "tls-key-file", key,
                  "tls-ca-cert-file", authority.certificate, "tls-port", tls_port) == "OK"
    node = servers.node("--password", "other", *authority.flags("node"))
    (tmp_path / "password").write_text("other\r\n")
    ends = f"rediss://reader:p%40ss@localhost:{tls_port}", f"rediss://localhost:{node.port}"
    flags = ["--from-tls-ca", authority.certificate, "--from-tls-cert", certificate,
             "--from-tls-key", key, "--to-password-file", tmp_path / "password"]
    assert "certificate verify failed" in copy(*ends, *flags, status=2).stderr
    for more in ([], ["--verify"]):
        assert "1 key" in copy(*ends, *flags, "--to-tls-ca", authority.certificate, *more).stdout


def test_it_refuses_a_target_that_leads_back_to_the_source(servers):
    a, b = Cluster(servers, "ab").start()
    a("SET", "k", "v")
    assert b("CRDT.AWAIT", a("CRDT.TOKEN"), 50_000) == "OK"
    for target in (f"redis://localhost:{a.port}", b):
        assert "never written to" in copy(a, target, status=2).stderr


def test_a_url_that_names_one_database_is_refused():
    assert "--from: the URL has to end at the port" in refusal(
        "import", "--from", "redis://127.0.0.1:1/3", "--to", "redis://127.0.0.1:1")
