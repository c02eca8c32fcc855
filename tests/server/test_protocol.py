import socket

import pytest

from resp import Error, encode, pairs


def test_inline_commands_take_quotes_and_bare_line_feeds(node):
    node.client.send(b'\r\n  SET "a key" \'it\\\'s\'\nAPPEND "a key" "\\x41\\n"\r\nget "a key"\r\n')
    assert [node.client.read() for _ in range(3)] == ["OK", 6, "it'sA\n"]


def test_a_request_may_come_a_byte_at_a_time(node):
    for byte in encode("SET", "k", "a\r\nb") + b"*0\r\n*-1\r\nGET k\r\n":
        node.client.send(bytes([byte]))
    assert [node.client.read(), node.client.read()] == ["OK", "a\r\nb"]


def test_a_long_pipeline_is_answered_in_order(node):
    assert node.client.pipeline([("INCR", "n")] * 20_000) == list(range(1, 20_001))


def test_a_large_value_comes_back_whole(node):
    value = "".join(f"{number:08}" for number in range(1_000_000))
    assert node.client.pipeline([("SET", "k", value), ("GET", "k")]) == ["OK", value]


def test_replies_still_come_after_the_client_has_finished_sending(node):
    client = node.connect()
    client.send(encode("INCR", "n") * 500)
    client.socket.shutdown(socket.SHUT_WR)
    assert [client.read() for _ in range(500)][-1] == 500
    assert client.is_closed()


@pytest.mark.parametrize("request_, cause", [
    (b"*x\r\n", "invalid multibulk length"),
    (b"*99999999999\r\n", "invalid multibulk length"),
    (b"*1\r\n$-5\r\n", "invalid bulk length"),
    (b"*1\r\n$9999999999999999999999999\r\n", "invalid bulk length"),
    (b"*1\r\n$600000000\r\n", "at most 536870912 bytes"),
    (b"*1\r\n:1\r\n", "expected '$', got ':'"),
    (b"*1\r\n$2\r\nabcd\r\n", "longer than its length"),
    (b'GET "k\r\n', "unbalanced quotes"),
    pytest.param(b"x" * 70_000, "too big inline request", id="long line"),
])
def test_a_protocol_error_ends_the_connection_after_the_requests_before_it(node, request_, cause):
    client = node.connect()
    client.send(encode("INCR", "n") + request_)
    assert client.read() == 1
    assert cause in client.read().text
    assert client.is_closed()
    assert node("GET", "n") == "1"


def test_a_web_page_cannot_post_commands(node):
    client = node.connect()
    client.send(b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET k v\r\n")
    assert client.is_closed()
    assert node("EXISTS", "k") == 0


def test_a_clients_text_cannot_forge_a_reply(node):
    assert node("nosuch\r\n+OK", "a\r\n:1").text.startswith("ERR unknown command 'nosuch  +OK'")
    assert node("PING") == "PONG"


def test_hello_switches_the_protocol_and_reset_switches_back(node):
    assert pairs(node("HELLO"))["proto"] == 2
    assert node("HELLO", 4) == Error("NOPROTO unsupported protocol version")
    assert node("HELLO", 3, "SETNAME", "worker")["proto"] == 3
    assert node("CONFIG", "GET", "maxmemory-p*") == {"maxmemory-policy": "noeviction"}
    assert "name=worker" in node("CLIENT", "INFO")
    assert node("RESET") == "RESET"
    assert node("CONFIG", "GET", "DATABASES") == ["databases", "16"]


def test_quit_replies_and_runs_nothing_more(node):
    client = node.connect()
    client.send(encode("QUIT") + encode("SET", "k", "v"))
    assert client.read() == "OK"
    assert client.is_closed()
    assert node("EXISTS", "k") == 0


def test_a_client_can_list_and_close_another(node):
    other = node.connect()
    number = other("CLIENT", "ID")
    assert other("CLIENT", "SETINFO", "lib-name", "mine") == "OK"
    assert "lib-name=mine" in node("CLIENT", "LIST", "ID", number)
    assert node("CLIENT", "KILL", "ID", number) == 1
    assert other.is_closed()


@pytest.mark.parametrize("command, feature", [
    ("REPLICAOF", "Redis's replication"), ("MIGRATE", "this command")])
def test_what_is_left_out_is_named(node, command, feature):
    assert f"Joinery does not support {feature}" in node(command, "k", "v").text


def test_what_would_change_a_redis_cluster_points_to_reshard(node):
    for name in ("MEET", "setslot", "AddSlots"):
        text = node("CLUSTER", name, 1).text
        assert text.startswith(f"ERR unknown subcommand '{name}'. Try CLUSTER HELP.")
        assert "`joinery reshard`" in text
    assert node("CLUSTER", "NOSUCH").text == "ERR unknown subcommand 'NOSUCH'. Try CLUSTER HELP."
    assert "reshard" not in node("CLIENT", "MEET").text
