import ssl

import pytest

from certificates import Authority
from nodes import Node, eventually
from program import execute, refusal
from resp import Error, encode

NOAUTH = Error("NOAUTH Authentication required.")


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "127.0.0.1,0.0.0.0"])
def test_binding_beyond_loopback_needs_a_password(servers, address):
    node = servers.add(Node, "--bind", address)
    assert "needs a password" in refusal(*node.arguments())
    assert not node.folder.exists()


@pytest.mark.parametrize("source", ["flag", "file", "environment"])
def test_a_password_guards_every_command(servers, tmp_path, source):
    (tmp_path / "password").write_bytes(b"\xef\xbb\xbfopen sesame\r\n")
    node = servers.add(Node, *{"flag": ["--password", "open sesame"], "environment": [],
                               "file": ["--password-file", tmp_path / "password"]}[source])
    node.environment["JOINERY_PASSWORD"] = "open sesame" if source == "environment" else "other"
    node.start()
    assert node("GET", "k") == node("INFO") == node("SHUTDOWN") == node("MULTI") == NOAUTH
    assert node("HELLO", 3).text.startswith("NOAUTH")
    assert node("AUTH", "open").text.startswith("WRONGPASS")
    assert node("AUTH", "root", "open sesame").text.startswith("WRONGPASS")
    assert node.client.pipeline([("AUTH", "open sesame"), ("SET", "k", "v" * 10**5)]) == ["OK"] * 2
    assert node.connect()("HELLO", 3, "AUTH", "default", "open sesame")["proto"] == 3
    assert "sesame" not in str(node("CONFIG", "GET", "*")) + node("INFO") + node.log()
    assert [node("RESET"), node("GET", "k")] == ["RESET", NOAUTH]


def test_a_request_is_small_before_auth(servers):
    client = servers.node("--password", "p").connect()
    client.send(b"*2\r\n$4\r\nAUTH\r\n$20000\r\n")
    assert "at most 16384 bytes" in client.read().text


def test_max_request_limits_a_request_a_string_a_transaction_and_a_reply(servers):
    node = servers.node("--max-request", "64kb", "--max-reply-buffer", "64kb")
    value = "v" * 40_000
    assert node("SET", "k", value) == "OK"
    assert "exceeds maximum" in node("APPEND", "k", value).text
    assert "exceeds maximum" in node("SETRANGE", "k", 2**40, "x").text
    assert "would pass the limit" in node("MGET", *["k"] * 10).text
    replies = node.client.pipeline([("MULTI",), *[("SET", "a", value)] * 2, ("EXEC",)])
    assert "larger than --max-request" in replies[2].text and "EXECABORT" in replies[3].text
    assert "at most 65536 bytes" in node("SET", "k", value * 100).text
    assert node.connect()("DBSIZE") == 1


def test_one_client_too_many_is_told_so(servers):
    node = servers.node("--max-clients", 2)
    first, second = node.connect(), node.connect()
    assert first("PING") == second("PING") == "PONG"
    assert node.connect()("PING") == Error("ERR max number of clients reached")
    first.send(encode("WAIT", 1, 3_600_000))
    first.close()
    eventually(lambda: node.connect()("PING") == "PONG")


def test_a_declared_length_reserves_nothing(node):
    def mapped():
        with open(f"/proc/{node.process.pid}/statm") as file:
            return int(file.read().split()[0]) * 4096

    node("SET", "k", 1)
    before = mapped()
    clients = [node.connect() for _ in range(40)]
    for number, client in enumerate(clients):
        client.send(b"*80000000\r\n$1\r\nx\r\n" if number % 2 else b"*1\r\n$500000000\r\nx")
    eventually(lambda: node.info()["connected_clients"] == 41)
    assert mapped() - before < 400_000_000


def test_a_client_that_does_not_read_is_held_back_and_then_closed(servers):
    node = servers.node("--max-reply-buffer", "1mb")
    node("SET", "k", "v" * 500_000)
    slow = node.connect()
    slow.send((encode("GET", "k") + encode("INCR", "n")) * 1000)
    eventually(lambda: "has not read its" in node.log() and node("PING") == "PONG")
    assert 0 < int(node("GET", "n")) < 100


def test_a_client_that_reads_late_gets_every_reply(servers):
    node = servers.node("--max-reply-buffer", "1mb")
    node("SET", "k", "v" * 100_000)
    assert node.client.pipeline([("GET", "k")] * 300) == ["v" * 100_000] * 300


def test_max_memory_refuses_growth_and_evicts_nothing(servers):
    node = servers.node("--max-memory", "1mb")
    replies = [node("SET", number, "v" * 20_000) for number in range(100)]
    assert replies[-1] == Error(
        "OOM command not allowed when used memory > 'maxmemory'. Live keys take 1.0 MiB of 1.0 "
        "MiB. Delete some, raise --max-memory, or set an --eviction policy.")
    assert node.info()["rejected_writes"] == 100 - replies.count("OK")
    assert node.times_logged("memory is full, and writes that add data are refused. Live keys") == 1
    assert 40 < node("DBSIZE") == replies.count("OK") < 60
    assert "EXECABORT" in node.client.pipeline([("MULTI",), ("INCR", "n"), ("EXEC",)])[-1].text
    assert node("DEL", 0, 1) == 2 and node("SET", "k", "v" * 100_000, "PX", 200) == "OK"
    eventually(lambda: node("INCR", "n") == 1)


def test_with_a_member_away_deleting_one_key_again_and_again_takes_no_more_memory(servers):
    node = servers.node("--name", "a", "--peer", "b")
    node.client.pipeline([("DEL", *["k" * 60] * 1000), ("SREM", "s", *["m" * 60] * 1000)] * 30)
    eventually(lambda: node.info()["used_memory"] < 500_000)
    node("CRDT.RETIRE", "b")
    eventually(lambda: node.info()["tombstones"] == 0)


def test_clients_can_use_tls(servers, tmp_path):
    authority = Authority(tmp_path)
    node = servers.node(*authority.flags("node"))
    silent = node.connect()
    with pytest.raises(ConnectionError):
        node.connect()("PING")
    client = node.connect(tls=authority.trusting_client())
    value = "v" * 1_000_000
    assert client.pipeline([("SET", "k", value), ("GET", "k"), ("QUIT",)]) == ["OK", value, "OK"]
    assert execute("redis-cli", "-p", node.port, "--tls", "--cacert", authority.certificate,
                   "STRLEN", "k").stdout == "1000000\n"
    silent.close()


def test_with_an_authority_clients_need_its_certificate(servers, tmp_path):
    authority = Authority(tmp_path)
    node = servers.node(*authority.flags("node", mutual=True))
    context = authority.trusting_client()
    with pytest.raises((ssl.SSLError, ConnectionError)):
        node.connect(tls=context)("PING")
    context.load_cert_chain(*authority.issue("client"))
    assert node.connect(tls=context)("PING") == "PONG"


def test_a_key_that_is_not_the_certificates_is_refused(servers, tmp_path):
    authority = Authority(tmp_path)
    node = servers.add(Node, "--tls-cert", authority.issue("node")[0], "--tls-key", authority.key)
    assert f"{authority.key}: cannot be used" in refusal(*node.arguments())
