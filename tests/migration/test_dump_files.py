"""`joinery import --from FILE.rdb`, and choosing keys."""

import re
import time
from pathlib import Path

import pytest

from make_dump import EVERY_VERSION
from samples import contents, fill
from test_import import copy

DUMPS = Path(__file__).with_name("dumps")
TIMED = {"timed", "large timed"}


def saved(redis):
    redis("SAVE")
    return redis.folder / "dump.rdb"


def listed(result):
    return set(re.findall(r'key "(.*?)":', result.stdout))


def test_a_dump_moves_in_whole_and_can_be_verified(servers, node):
    source = fill(servers.redis())
    source.client.pipeline([("RPUSH", "huge", *range(30_000)), ("SET", "gone", 1, "PX", 500)])
    source("FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() end)")
    dump = saved(source)
    time.sleep(0.5)
    assert "Would copy 3,017 keys" in copy(dump, node, "--dry-run").stdout
    assert node("DBSIZE") == 0
    assert "Copied 3,017 keys" in copy(dump, node).stdout
    assert contents(node) == contents(source)
    copy(dump, node, "--verify")

    node.client.pipeline([("LSET", "huge", 5, "other"), ("XACK", "stream", "g", "1-7"),
                          ("SET", "extra", 1), ("PERSIST", "brief"), ("FUNCTION", "FLUSH")])
    result = copy(dump, node, "--verify", status=1)
    assert listed(result) == {"huge", "stream", "extra", "brief"} and "name=l" in result.stdout
    copy(source, node)
    assert node("FCALL", "f", 0) is None


@pytest.mark.parametrize("name, left", [
    ("redis-6.2", set()), ("redis-7.4", TIMED), ("redis-8.8", TIMED | {"array", "vectors"}),
    ("valkey-9.1", TIMED)])
def test_the_dumps_of_other_versions_are_read(servers, node, name, left):
    assert listed(copy(DUMPS / f"{name}.rdb", node, status=1 if left else 0)) == left
    assert name == "redis-6.2" or node("FCALL", "f", 0) == 7
    assert node.client.pipeline([("SELECT", 3), ("XPENDING", "released", "g")])[1][0] == 1
    node("FLUSHDB")
    expected = servers.node()
    expected.client.pipeline(EVERY_VERSION)
    copy(expected, node, "--verify")
    assert name == "redis-6.2" or contents(node) == contents(expected)  # It has no streams' counts.


def test_a_damaged_dump_is_refused_by_offset_and_nothing_is_written(node, tmp_path):
    whole = (DUMPS / "redis-7.4.rdb").read_bytes()
    changed = bytearray(whole)
    changed[whole.index(b"nine") + 1] ^= 1
    huge = b"\x81" + (2**62).to_bytes(8, "big")
    for data, cause in [
            (whole[:900], "at byte 900, it ends too soon"), (b"", "at byte 0"),
            (changed, f"at byte {len(whole)}, the checksum"), (b"\x1f\x8b" + whole, "compressed"),
            (whole + b"*1\r\n", "append-only"), (b"REDIS0099" + whole[9:], "its version is 99"),
            (whole[:9] + b"\x63\1k", "at byte 12, a key has the unknown type 99"),
            (whole[:9] + b"\1\1k" + huge, "at byte 21, it ends too soon"),
            (whole[:9] + b"\0\1k\x80\xf0\0\0\0", "at byte 17, it ends too soon"),
            (whole[:9] + b"\0\1k\xc3\1\x80\xf0\0\0\0x", "at byte 20, a compressed")]:
        (tmp_path / "bad.rdb").write_bytes(data)
        message = copy(tmp_path / "bad.rdb", node, status=2).stderr
        assert "bad.rdb: " in message and cause in message
    assert node("DBSIZE") == 0
    assert "No such file" in copy(tmp_path / "none.rdb", node, status=2).stderr
    assert "running server" in copy(tmp_path / "bad.rdb", node, "--follow", status=2).stderr


@pytest.mark.parametrize("is_from_file", [False, True])
def test_patterns_choose_the_keys(servers, node, is_from_file):
    redis = servers.redis()
    redis("MSET", "a:1", 1, "a:2", 2, "b,c", 3, "[x]", 4, "other", 5)
    node("SET", "own", 1)
    source = saved(redis) if is_from_file else redis
    patterns = ["--match", "a:*", "--match", "b,?", "--match", "[[]x]"]
    assert "Copied 4 keys" in copy(source, node, *patterns).stdout
    assert sorted(node("KEYS", "*")) == ["[x]", "a:1", "a:2", "b,c", "own"]
    copy(source, node, "--verify", *patterns)
    assert listed(copy(source, node, "--verify", "--match", "[ao]*", status=1)) == {"own", "other"}


def test_a_dry_run_groups_its_findings_and_warns_of_missing_commands(servers):
    redis, node = servers.redis("--databases", 20), servers.node("--max-request", "2kb")
    redis.client.pipeline([
        ("MODULE", "LIST"), ("MODULE", "LIST"), ("LOLWUT",), ("SET", "big", "x" * 3000),
        ("SELECT", 17), *(("SET", number, 1) for number in range(500))])
    result = copy(redis, node, "--dry-run", status=1)
    assert len(result.stdout.splitlines()) == 13 and "501 problems" in result.stdout
    assert "and 490 more: the target has no such database" in result.stdout
    assert re.findall("lacks (.*), which the source has run (.*)", result.stderr) == [
        ("LOLWUT", "once"), ("MODULE LIST", "2 times")]
