import os
import random
import resource
import shutil
import threading
import time
from pathlib import Path

import pytest

from nodes import Node, eventually
from program import JOINERY, joinery, refusal
from resp import Error, encode

UNRELIABLE = JOINERY.with_name("unreliable_server")
GOLDEN = Path(__file__).with_name("golden")


class Writer(threading.Thread):
    """Adds one to two keys in each transaction, until the server dies."""

    def __init__(self, node, name):
        super().__init__(name=name)
        self.client = node.connect()
        self.acknowledged = self.sent = int(self.client("GET", name) or 0)
        self.start()

    def run(self):
        commands = [("MULTI",), ("INCR", self.name), ("SET", "padding", "x" * 500),
                    ("HINCRBY", "copies", self.name, 1), ("EXEC",)]
        try:
            while True:
                self.sent += 1
                self.acknowledged = self.client.pipeline(commands)[-1][0]
        except OSError:
            pass


class Reader(Writer):
    """What a read has shown must not be lost either."""

    def run(self):
        try:
            while True:
                self.acknowledged = int(self.client("GET", self.name) or 0)
                self.client("BGSAVE")
        except OSError:
            self.sent = float("inf")


def crash_under_load(node, generator):
    """Returns how many clients had been told of a write that is then gone."""
    clients = [Writer(node, f"n{number}") for number in range(3)] + [Reader(node, "n0")]
    before = clients[0].sent
    eventually(lambda: clients[0].acknowledged > before + 2)
    time.sleep(generator.random() / 5)
    node.kill()
    for client in clients:
        client.join()
    node.start()
    lost = 0
    for client in clients:
        value = node("GET", client.name)
        assert value == node("HGET", "copies", client.name), "a transaction is torn"
        assert int(value or 0) <= client.sent
        lost += int(value or 0) < client.acknowledged
    return lost


@pytest.mark.parametrize("program", [JOINERY, UNRELIABLE], ids=["kill", "power cut"])
def test_a_crash_even_in_a_checkpoint_loses_nothing_acknowledged(servers, program):
    node, generator = servers.node(program=program), random.Random(1)
    node.client.pipeline(("SET", f"k{number}", "v" * 1000) for number in range(2000))
    assert [crash_under_load(node, generator) for _ in range(12)] == [0] * 12
    assert node("DBSIZE") == 2005
    assert node.info()["checkpoint_bytes"] > 2_000_000


def test_a_power_cut_does_lose_what_was_acknowledged_early_but_tears_nothing(servers):
    node, generator = servers.node("--sync", "background", program=UNRELIABLE), random.Random(1)
    assert any(crash_under_load(node, generator) for _ in range(20))


@pytest.mark.parametrize("call", ["append", "sync"])
def test_a_failing_disk_refuses_writes_and_they_leave_no_trace(servers, call):
    node = servers.node(program=UNRELIABLE)
    node("SET", "k", "durable")
    switch = Path(f"{node.folder}.fail-{call}")
    switch.touch()
    first, echoed, second = node.client.pipeline([("SET", "k", 1), ("ECHO", "e"), ("INCR", "n")])
    assert first.text.startswith("MISCONF") and second.text.startswith("MISCONF") and echoed == "e"
    assert node("DEL", "k").text.startswith("MISCONF")
    assert node("MGET", "k", "n") == ["durable", None]
    assert node.info()["aof_last_write_status"] == "err"

    switch.unlink()
    eventually(lambda: node("SET", "later", 1) == "OK")
    node.kill()
    assert node.start()("MGET", "k", "n", "later") == ["durable", None, "1"]


def test_in_the_background_what_was_acknowledged_waits_for_the_disk(servers):
    node = servers.node("--sync", "background", program=UNRELIABLE)
    node("SAVE")
    switch = Path(f"{node.folder}.fail-append")
    switch.touch()
    assert node("SET", "k", "v") == "OK"
    assert node("SAVE").text.startswith("MISCONF")
    assert node("SET", "other", "v").text.startswith("MISCONF")
    switch.unlink()
    eventually(lambda: node("SAVE") == "OK")
    node.kill()
    assert node.start()("MGET", "k", "other") == ["v", None]


def test_what_waits_for_a_disk_that_turns_out_to_be_damaged_can_be_backed_up(servers, tmp_path):
    node = servers.node("--sync", "background", program=UNRELIABLE)
    node("SAVE")
    switch = Path(f"{node.folder}.fail-append")
    switch.touch()
    assert node("SET", "k", "v") == "OK"
    assert node("SAVE").text.startswith("MISCONF")
    (node.folder / "store/CURRENT").unlink()
    switch.unlink()
    eventually(lambda: node.info()["data_damaged"] == 1)
    joinery("backup", "--port", node.port, tmp_path / "backup")
    assert node("GET", "k") == "v"
    assert node("CRDT.DIGEST") in joinery("inspect", tmp_path / "backup").stdout
    node.kill()


def test_a_real_limit_on_file_size_refuses_writes_and_loses_none(node):
    node("SET", "first", 1)
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (300_000, resource.RLIM_INFINITY))
    replies = [node("SET", f"k{number}", "v" * 10_000) for number in range(50)]
    written = replies.count("OK")
    assert 0 < written < 50 and "File too large" in replies[-1].text
    assert node("DBSIZE") == written + 1
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    eventually(lambda: node("SET", "last", 1) == "OK")
    node.kill()
    assert node.start()("DBSIZE") == written + 2


@pytest.mark.parametrize("where", ["log", "journal", "checkpoint"])
def test_corruption_is_reported(node, where):
    for number in range(100):
        node("SET", f"k{number}", f"<value {number}>" + "v" * 1000)
    if where == "checkpoint":
        node.checkpoint()
    node.kill() if where == "log" else node.stop()
    for path in (node.folder / "store").iterdir():
        path.write_bytes(path.read_bytes().replace(b"<value 50>", b"<value 51>"))
    assert "Corruption" in refusal(*node.arguments())


@pytest.mark.parametrize("damage", [
    lambda log: log[:500], lambda log: log[:500] + bytes(len(log) - 500), lambda log: b""
], ids=["cut short", "zeroed", "emptied"])
def test_damage_that_looks_like_the_end_of_the_log_is_reported_and_left_as_it_is(node, damage):
    for number in range(100):
        node("SET", number, "v")
    node.kill()
    log = max((node.folder / "store").glob("*.log"))
    log.write_bytes(damaged := damage(log.read_bytes()))
    assert "Corruption" in refusal(*node.arguments())
    assert log.read_bytes() == damaged


def test_the_disk_takes_each_long_value_or_key_once(node):
    key = "k" * 100_000
    node.client.pipeline([("MULTI",), *[("APPEND", name, "x" * 100) for name in "ab" * 1000],
                          ("SADD", key, *range(3000)), ("EXEC",)])
    assert node.info()["journal_bytes"] < 500_000
    node.kill()
    node.start().checkpoint()
    assert node.info()["checkpoint_bytes"] < 500_000
    assert [node("STRLEN", "a"), node("SCARD", key)] == [100_000, 3000]


@pytest.mark.parametrize("name", ["store/CURRENT", "store/*.sst", "store", "identity"])
def test_a_missing_file_is_reported(node, name):
    node("SET", "k", "v")
    node.stop()
    for path in node.folder.glob(name):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert f"data folder {node.folder}" in refusal(*node.arguments())


def test_a_folder_that_is_not_this_nodes_to_use_is_refused(node):
    assert "in use by another process" in refusal(*node.arguments())
    node("SET", "k", "v")
    node.stop()
    assert 'belongs to the name "a", not "b"' in refusal(*node.arguments(), "--name", "b")
    assert "--clock hybrid, not logical" in refusal(*node.arguments(), "--clock", "logical")
    identity = node.folder / "identity"
    text = identity.read_text()
    identity.write_text(text.replace("format 2", "format 3"))
    assert "format 3, which is newer" in refusal(*node.arguments())
    identity.write_text(text)
    assert node.start()("GET", "k") == "v"


@pytest.mark.parametrize("by", ["signal", "command"])
def test_a_clean_stop_keeps_even_what_was_not_yet_synced(servers, by):
    node = servers.node("--sync", "background", program=UNRELIABLE)
    node.client.send(encode("INCR", "n") * 1000 + (encode("SHUTDOWN") if by == "command" else b""))
    assert [node.client.read() for _ in range(1000)][-1] == 1000
    if by == "command":
        assert node.client.is_closed() and node.process.wait(60) == 0
    node.stop()
    assert node.start()("GET", "n") == "1000"


def test_a_lone_node_drops_tombstones_and_expired_keys(node):
    empty = node.info()["used_memory"]
    node.client.pipeline(command for n in range(3000) for command in (
        ("SET", f"s{n}", 1), ("SET", f"e{n}", 1, "PX", 50), ("HSET", f"h{n % 9}", n, 1),
        ("ZADD", "z", n, n), ("PEXPIRE", "z", 10**7), ("DEL", f"s{n}")))
    node.client.pipeline(("HDEL", f"h{n % 9}", n) for n in range(3000))
    node("ZREMRANGEBYRANK", "z", 0, -1)
    eventually(lambda: node.info()["used_memory"] == empty)
    assert node.info()["tombstones"] == 0


def test_the_disk_stays_in_proportion_to_the_data(node):
    value = os.urandom(100_000)
    for _ in range(60):
        node.client.pipeline(("SET", number, value) for number in range(20))
    eventually(lambda: node.disk_bytes() < 8_000_000 and node.info()["journal_bytes"] < 5_000_000)
    node("FLUSHALL")
    eventually(lambda: node.disk_bytes() < 1_500_000)


def test_a_disk_that_is_far_behind_holds_up_only_writes(servers):
    node = servers.node("--sync", "background", program=UNRELIABLE)
    stuck = node.folder.with_suffix(".stuck")
    stuck.touch()
    try:
        assert node("SET", "large", "x" * 40_000_000) == "OK"
        writer = node.connect()
        writer.send(encode("PING") + encode("SET", "k", "v"))
        assert writer.read() == "PONG"
        assert [node("STRLEN", "large"), node("GET", "k")] == [40_000_000, None]
    finally:
        stuck.unlink()
    assert [writer.read(), node("GET", "k")] == ["OK", "v"]


def test_an_epoch_and_the_clock_outlive_the_keys(servers):
    node = servers.node("--clock", "logical")
    node.client.pipeline([("CRDT.RESET", "n"), ("SET", "k", 1), ("DEL", "k")])
    eventually(lambda: node.info()["tombstones"] == 0)
    node.checkpoint()
    node.kill()
    assert [node.start().info()["clock"], node("CRDT.RESET", "n")] == [2, 2]


@pytest.mark.parametrize("level", [1, 2])
def test_a_data_folder_of_each_format_opens_whole(servers, level):
    node = servers.add(Node)
    shutil.copytree(GOLDEN / f"format-{level}", node.folder)
    assert node.start().client.pipeline([
        ("MGET", "text", "count", "float", "deleted", "reset"), ("PEXPIRETIME", "text"),
        ("HGETALL", "hash"), ("SCARD", "set"), ("ZRANGE", "scores", 0, -1, "WITHSCORES"),
        ("CRDT.RESET", "reset"), ("SELECT", 15), ("GET", "journal"), ("INCR", "journal"),
    ]) == [["hello", "12", "0.3", None, None], 32503680000000, ["f", "v", "n", "3"], 200,
           ["x", "1.5", "y", "inf"], 2, "OK", "only",
           Error("ERR value is not an integer or out of range")]
    assert node.info()["level"] == level
