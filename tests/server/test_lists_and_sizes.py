import socket

import pytest

from nodes import Node, free_port
from program import refusal
from resp import pairs


def listens(ip, port):
    with socket.socket(socket.AF_INET6 if ":" in ip else socket.AF_INET) as probe:
        return probe.connect_ex((ip, port)) == 0


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


def test_addresses_may_be_listed_as_in_redis(servers, tmp_path):
    peer_port, metrics_port = free_port(), free_port()
    (tmp_path / "joinery.toml").write_text('metrics-bind = "127.0.0.2,\\t127.0.0.3"')
    node = servers.node("--bind", " 127.0.0.1  127.0.0.2 localhost -::1",
                        "--peer-bind", "127.0.0.1 127.0.0.3", "--peer-port", peer_port,
                        "--config", tmp_path / "joinery.toml", "--metrics-port", metrics_port)
    assert [[last for last in (1, 2, 3) if listens(f"127.0.0.{last}", port)]
            for port in (node.port, peer_port, metrics_port)] == [[1, 2], [1, 3], [2, 3]]
    assert not has_ipv6() or listens("::1", node.port)


@pytest.mark.parametrize("addresses, message", [
    ("127.0.0.1 *", "--bind 0.0.0.0 goes beyond loopback"),
    ("::1 ::*", "--bind :: goes beyond loopback"),
    ("127.0.0.1 shop", '--bind: "shop" is not an IP address'),
    (" ", "names no address")])
def test_the_address_at_fault_is_named(servers, addresses, message):
    assert message in refusal(*servers.add(Node, "--bind", addresses).arguments())


@pytest.mark.parametrize("flags", [
    ["--peer", "b=127.0.0.1:{0} c=127.0.0.1:{0}"],
    ["--peer", "b = 127.0.0.1:{0}, c"],
    ["--nats", "nats://127.0.0.1:{0} nats://u:p@127.0.0.1:{0}", "--members", "a b  c"],
    ["--nats", "127.0.0.1:{0} localhost:{0}", "--members", "a, b, c"]])
def test_members_may_be_listed_with_spaces(servers, flags):
    node = servers.node("--name", "a", *(flag.format(free_port()) for flag in flags))
    assert [pairs(peer)["name"] for peer in node("CRDT.PEERS")] == ["b", "c"]


def test_sizes_may_be_written_as_in_kubernetes(servers, tmp_path):
    (tmp_path / "joinery.toml").write_text('max-request = "64Ki"')
    node = servers.node("--max-memory", "768Mi", "--max-journal", "1.5Gi",
                        "--max-reply-buffer", "2 mi", "--config", tmp_path / "joinery.toml")
    assert pairs(node("CONFIG", "GET", "maxmemory", "proto-max-bulk-len")) == {
        "maxmemory": str(768 << 20), "proto-max-bulk-len": str(64 << 10)}
    assert '"5i" is not a size' in refusal(*servers.add(Node, "--max-memory", "5i").arguments())
