"""The one budget for all clients' requests, transactions and replies."""

import socket
from concurrent.futures import ThreadPoolExecutor

from nodes import eventually
from resp import encode

MIB = 2**20


def buffered(node):
    return node.info()["mem_clients_normal"]


def small_node(servers, *flags):
    return servers.node("--sync", "background", "--max-client-memory", "8mb", *flags)


def deaf_client(node, requests):
    """Sends these and reads nothing, with little room for replies in the kernel."""
    client = node.connect()
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    client.send(requests)
    return client


def has_run(node, command, count):
    return node("CLIENT", "LIST").count(f"cmd={command} ") == count


def test_clients_that_read_nothing_share_one_budget_and_others_go_on(servers):
    node, value = small_node(servers), "v" * 100_000
    node("SET", "k", value)
    deaf = [deaf_client(node, encode("GET", "k") * 300) for _ in range(10)]
    eventually(lambda: has_run(node, "get", len(deaf)) and buffered(node) > 6 * MIB)
    for _ in range(20):
        assert node("GET", "k") == value
        assert buffered(node) < 9 * MIB
    for client in deaf:
        client.close()
    eventually(lambda: buffered(node) < 10_000)


def test_a_pipeline_that_is_written_whole_before_it_is_read_gets_every_reply(servers):
    node = servers.node("--sync", "background", "--max-reply-buffer", "1mb",
                        "--max-client-memory", "64mb")
    values = [f"{number:03}" * (70_000 + number) for number in range(200)]
    client = deaf_client(node, b"".join(encode("SET", "k", v) + encode("GET", "k") for v in values))
    assert buffered(node) < 64 * MIB
    for value in values:
        assert [client.read(), client.read()] == ["OK", value]
    eventually(lambda: buffered(node) < 10_000)


def test_requests_and_replies_that_are_each_larger_than_the_budget_take_turns(servers):
    node = servers.node("--sync", "background", "--max-client-memory", "256kb")

    def write_and_read(number):
        client, value = node.connect(), str(number) * MIB
        assert client("CLIENT", "NO-EVICT", "ON") == "OK"  # However slow this machine is.
        assert client("SET", number, value) == "OK" and client("GET", number) == value
        queued = [("MULTI",), *[("APPEND", number, "x" * 100_000)] * 5, ("GETDEL", number)]
        client.pipeline(queued)
        return len(client("EXEC")[-1])

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(write_and_read, range(6))) == [MIB + 500_000] * 6
    eventually(lambda: buffered(node) < 10_000)


def test_stalled_clients_are_closed_when_another_needs_their_room(servers):
    node = servers.node("--sync", "background", "--max-client-memory", "256kb")
    half_sent, in_multi = node.connect(), node.connect()
    in_multi.pipeline([("CLIENT", "NO-EVICT", "ON"), ("MULTI",), ("SET", "t", "v" * 200_000)])
    half_sent.send(encode("SET", "never", "v" * MIB)[:-100])
    eventually(lambda: buffered(node) > MIB + 190_000)
    assert node("SET", "k", "v" * MIB) == "OK"
    assert half_sent.is_closed() and node.info()["evicted_clients"] == 1
    assert node.times_logged("stalled with") and in_multi("EXEC") == ["OK"]


def test_a_reply_that_cannot_wait_for_room_ends_its_connection_past_twice_the_budget(servers):
    node = servers.node("--sync", "background", "--max-client-memory", "1mb")
    node("SETRANGE", "k", 12 * MIB, "v")
    script = encode("EVAL", "redis.call('incr', 'n') return redis.call('get', 'k')", 0)
    first = deaf_client(node, script)
    eventually(lambda: node("GET", "n") == "1")
    assert deaf_client(node, script).is_closed()
    assert node.times_logged("has no room for its reply") and node("GET", "n") == "2"
    assert len(first.read()) == 12 * MIB + 1
