"""What a node says when it cannot serve, or will not do what it is asked."""

import socket
from contextlib import suppress
from pathlib import Path

from members import Member
from nodes import eventually, free_port
from program import JOINERY
from resp import encode

MIB = 2**20


def http(port, method, path):
    with socket.create_connection(("127.0.0.1", port), timeout=60) as caller:
        caller.sendall(f"{method} {path} HTTP/1.0\r\n\r\n".encode())
        head, body = caller.makefile("rb").read().decode().split("\r\n\r\n")
    assert "Allow: GET, HEAD, OPTIONS" in head
    return int(head.split()[1]), body


def test_every_kind_of_probe_fails_until_a_node_has_its_data(servers):
    a, port = servers.add(Member, "a").start(), free_port()
    b = servers.add(Member, "b", "--join", "--metrics-port", port, *a.as_peer()).start()
    for words in (["PING"], ["WAIT", 0, 0], ["BGSAVE"], ["SCRIPT", "LOAD", "return 1"]):
        assert b(*words).text.startswith("LOADING")
    assert b("ECHO", "e") == "e"
    for method in ("HEAD", "OPTIONS"):
        assert [http(port, method, path) for path in ("/health", "/ready", "/other")] == [
            (200, ""), (503, ""), (404, "")]
    assert http(port, "OPTIONS", "*") == (200, "") and http(port, "POST", "/ready")[0] == 400
    a("CRDT.ADD", "b")
    eventually(lambda: http(port, "OPTIONS", "/ready") == (200, ""))
    assert b("PING") == "PONG" and http(port, "HEAD", "/ready") == (200, "")


def test_ping_fails_while_the_disk_does(servers):
    node = servers.node(program=JOINERY.with_name("unreliable_server"))
    node("SAVE")
    switch = Path(f"{node.folder}.fail-append")
    switch.touch()
    assert node("SET", "k", 1).text.startswith("MISCONF")
    assert node("PING").text.startswith("MISCONF")
    assert node("EVAL", "return redis.call('ping')", 0) == "PONG"
    switch.unlink()
    eventually(lambda: node("PING") == "PONG")


def test_an_xadd_whose_trim_is_too_large_adds_nothing(servers):
    node = servers.node("--sync", "background", "--max-script-millis", 500)
    most = 16 * MIB // 48  # Of removals in one command. The new entry would be one more.
    for start in range(0, most, 10_000):
        node.client.pipeline([("XADD", "s", "*", "f", "v")] * min(10_000, most - start))
    before = node.info()["batches"]
    for trim in (("MAXLEN", 0), ("MINID", 2**63)):
        reply = node("EVAL", "return redis.call(unpack(ARGV))", 0,
                     "XADD", "s", *trim, "*", "f", "v")
        assert "leaves time for" in reply.text or "stopped after" in reply.text
        assert [node("XLEN", "s"), node.info()["batches"]] == [most, before]


def test_an_xadd_counts_its_own_entry_in_what_it_trims(node):
    node.client.pipeline([("XADD", "s", number, "f", "v") for number in range(1, 110)])
    for words, left in [("MAXLEN ~ 10 110", 10), ("MINID 111 111", 1), ("MINID 113 112", 0)]:
        node("XADD", "s", *words.split(), "f", "v")
        assert node("XLEN", "s") == left, words


def test_a_command_that_would_write_too_much_is_refused_before_it_writes(servers):
    node = servers.node("--sync", "background", "--max-script-millis", 500)
    names = [f"{number:02}" * (MIB // 2) for number in range(17)]
    node.client.pipeline([("SETRANGE", "string", 17 * MIB, "v"), ("SET", "target", "kept"),
                          ("ZADD", "z", *(word for name in names for word in (1, name))),
                          ("SADD", "s", *names)])
    before = node.info()["batches"]
    for command in ["SETRANGE target 268435455 x", "SETRANGE string 268435455 x",
                    "BITOP NOT target string", "SORT s ALPHA STORE target",
                    "COPY string target REPLACE", "COPY z target REPLACE", "RENAME s target",
                    "RENAMENX z new", "MOVE s 1", "SUNIONSTORE target s", "SPOP s 17",
                    "ZDIFFSTORE target 1 z", "ZRANGESTORE target z 0 -1", "ZPOPMIN z 17",
                    "ZMPOP 1 z MAX COUNT 17", "ZREMRANGEBYRANK z 0 -1"]:
        reply = node("EVAL", "return redis.call(unpack(ARGV))", 0, *command.split())
        # On a slow machine the time may be over first.
        assert "leaves time for 16 MiB" in reply.text or "stopped after" in reply.text, command
        assert node.info()["batches"] == before, command
    assert [node("GET", "target"), node("SCARD", "s"), node("ZCARD", "z")] == ["kept", 17, 17]
    assert node("APPEND", "string", "x") == 17 * MIB + 2


def test_a_connection_that_has_ended_is_let_go_although_the_client_keeps_it_open(node):
    quiet, talking = node.connect(), node.connect()
    for client in (quiet, talking):
        client.send(b"*x\r\n")
        assert "Protocol error" in client.read().text

    def is_alone():
        with suppress(ConnectionError):
            talking.send(encode("ECHO", "x" * 10_000))
        return node.info()["connected_clients"] == 1

    eventually(is_alone)
