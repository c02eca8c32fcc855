import pytest

from nodes import Node
from program import refusal
from resp import pairs


def test_a_file_sets_what_no_flag_does(servers, tmp_path):
    config = tmp_path / "joinery.toml"
    config.write_bytes(b'\xef\xbb\xbf# Paris\r\nname = "paris"\r\nport = 1\r\npaused = true\r\n'
                       b'max_memory = "1.5 GiB"\r\nbind = ["127.0.0.1"]\r\npeer = ["tokyo"]\r\n')
    node = servers.node("--config", config)
    assert pairs(node("CONFIG", "GET", "name", "maxmemory", "port")) == {
        "name": "paris", "maxmemory": str(3 << 29), "port": str(node.port)}
    assert [(peer["name"], peer["paused"]) for peer in map(pairs, node("CRDT.PEERS"))] == [
        ("tokyo", 1)]


@pytest.mark.parametrize("text, message", [
    (b'\nsnyc = "always"', 'line 2: unknown key "snyc"; did you mean "sync"?'),
    (b'sync = "often"', 'line 1: --sync: unknown mode "often"'),
    (b"sync always", "line 1: is not TOML"),
    (b'max-memory = "lots"', '"lots" is not a size'),
    (b"max-memory = -1", '"-1" is not a size'),
    (b"max-memory = 1\nmax_memory = 2", "given twice"),
    (b"peer-port = 70000", "70000 is not from 1 to 65535"),
    (b'paused = "maybe"', "line 1"),
    (b'name = ["a", "b"]', "line 1"),
    (b'name = "a"\n[peer]\nb = "nowhere"', '"b=nowhere" is not NAME=HOST:PORT'),
    ('name = "a"'.encode("utf-16"), "not text in UTF-8"),
    pytest.param(b"a." * 8000 + b"a = 1", "line 1", id="deep"),
    pytest.param(b"a." * 100_000 + b"a = 1", "more than 8192 dots", id="too deep"),
])
def test_a_mistake_in_the_file_is_named(servers, tmp_path, text, message):
    (tmp_path / "joinery.toml").write_bytes(text)
    node = servers.add(Node, "--config", tmp_path / "joinery.toml")
    assert message in refusal(*node.arguments())


@pytest.mark.parametrize("flags, message", [
    (["--name", "a b"], "is not a name"),
    (["--peer", "b"], "--peer needs --name"),
    (["--tls-cert", "c.pem"], "TLS needs --tls-cert and --tls-key"),
    (["--password-file", "/dev/null"], "must hold the secret"),
    (["--password-file", "/dev/zero"], "/dev/zero: larger than 4 KiB"),
    (["--config", "absent.toml"], "absent.toml: cannot be read"),
    (["--password", "p", "--password-file", "p.txt"], "keep one"),
    (["--prot", "1"], 'did you mean "--port"?'),
])
def test_a_mistake_in_the_flags_is_named(servers, flags, message):
    assert message in refusal(*servers.add(Node, *flags).arguments())


def test_a_port_in_use_is_named(node, tmp_path):
    assert f"cannot listen on 127.0.0.1:{node.port}: Address already in use" in refusal(
        "serve", "--port", node.port, "--dir", tmp_path / "other")
