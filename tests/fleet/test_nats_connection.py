"""Reaching NATS: TLS in each of its arrangements, bad lines, and servers that are not NATS."""

import json

import pytest

from certificates import Authority
from fleets import Fleet, Nats
from gateways import LongLine, Scripted, SilentHandshakes, TlsFront
from nodes import eventually, free_port
from operator_mode import operator_and_user


def greeting(**fields):
    return f"INFO {json.dumps({'max_payload': 1 << 20, **fields})}\r\n".encode()


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    made = Authority(tmp_path_factory.mktemp("authority"))
    made.for_nats = made.issue("nats")
    return made


def secure_nats(servers, authority, more=""):
    certificate, key = authority.for_nats
    # The timeout is for a busy machine.
    tls = f'tls {{ cert_file: "{certificate}", key_file: "{key}", timeout: 30 }}'
    return servers.add(Nats, f"{tls}\n{more}").start()


def member(servers, url, *flags):
    (a,) = Fleet(servers, "a", flags, servers.add(Nats), {"a": url})
    return a.start()


def over_tls(servers, authority, port):
    return member(servers, f"tls://localhost:{port}", "--nats-tls-ca", authority.certificate)


def logs(node, text):
    eventually(lambda: text in node.log())
    return node


def test_a_silent_handshake_is_given_up_and_tried_again(servers, authority):
    line = SilentHandshakes(secure_nats(servers, authority), left=1)
    a = over_tls(servers, authority, line.port)
    logs(a, "linked to NATS")
    assert a.times_logged("the TLS handshake fell silent")


def test_a_member_serves_and_stops_during_a_silent_handshake(servers, authority):
    line = SilentHandshakes(secure_nats(servers, authority), left=1000)
    a = over_tls(servers, authority, line.port)
    eventually(lambda: line.begun)
    assert a("INCR", "n") == 1
    a.stop()


def test_tls_at_a_round_trip_of_600_ms(servers, authority):
    nats = secure_nats(servers, authority)
    urls = {"a": f"tls://localhost:{LongLine(nats, 0.3).port}", "b": f"tls://localhost:{nats.port}"}
    a, b = Fleet(servers, "ab", ["--nats-tls-ca", authority.certificate], nats, urls)
    b.start()("SET", "k", "v")
    a.start()
    eventually(lambda: a("GET", "k") == "v")


def test_a_server_that_allows_both_is_reached_with_tls_if_that_is_asked_for(servers, authority):
    nats = secure_nats(servers, authority, "allow_non_tls: true")
    logs(over_tls(servers, authority, nats.port), "linked to NATS")
    logs(member(servers, f"tls://localhost:{nats.port}"), "no authority that is trusted here")
    logs(member(servers, nats.url, "--cluster", "other"), "linked to NATS")


def test_a_server_that_requires_tls_gets_it_unasked(servers, authority):
    nats = secure_nats(servers, authority)
    (a,) = Fleet(servers, "a", nats=nats, urls={"a": f"nats://localhost:{nats.port}"})
    a.environment["SSL_CERT_FILE"] = str(authority.certificate)
    logs(a.start(), "linked to NATS")


def test_the_handshake_names_the_host(servers, authority):
    front = TlsFront(servers.add(Nats).start(), *authority.for_nats, greeting(tls_required=True))
    logs(over_tls(servers, authority, front.port), "linked to NATS")


def test_a_server_that_wants_the_handshake_first_gets_it_and_is_remembered(servers, authority):
    nats = servers.add(Nats).start()
    front = TlsFront(nats, *authority.for_nats)
    front.patience = 1
    logs(member(servers, f"nats://localhost:{front.port}", "--cluster", "other"),
         "the URL begins tls://").stop()
    a = logs(over_tls(servers, authority, front.port), "linked to NATS")
    front.patience, waits = None, front.left_waiting
    nats.ask("STREAM.DELETE.JOINERY_joinery")
    eventually(lambda: a.log().count("linked to NATS") == 2)
    assert front.left_waiting == waits


def test_a_password_is_not_sent_in_the_clear_if_tls_is_asked_for(servers):
    server = Scripted(greeting())
    logs(member(servers, f"tls://shop:hush@localhost:{server.port}"), "does not offer TLS")
    assert server.heard == b""


def test_any_one_server_will_do_and_all_share_a_password(servers):
    nats = servers.add(Nats, 'authorization { user: shop, password: "two words" }').start()
    a = member(servers, f"nats://shop:two words@127.0.0.1:{free_port()},{nats.url}")
    logs(a, "linked to NATS")
    assert "no link" not in a.log()


def test_pings_are_answered(servers):
    server = Scripted(greeting() + b"PING\r\n")
    member(servers, f"127.0.0.1:{server.port}")
    eventually(lambda: b"PONG\r\n" in server.heard)


@pytest.mark.parametrize("words, message", [
    (b"HTTP/1.1 400 Bad Request\r\n", "does not speak NATS's protocol"),
    (b"INFO {\r\n", "does not speak NATS's protocol"),
    (b"x" * 2**20, "does not speak NATS's protocol"),
    (b"PONG\r\n", "does not greet"),
    (greeting() + b"HMSG s 0 9 2\r\nab\r\n", "does not speak NATS's protocol"),
    (greeting() + b"MSG s 0 18446744073709551615\r\n", "more than 64 MiB"),
    (greeting() + b"-ERR 'Go \x1b[2J away'\r\n", "it says 'Go ?[2J away'")], ids=range(7))
def test_what_is_not_nats_is_named_and_does_no_harm(servers, words, message):
    a = member(servers, f"127.0.0.1:{Scripted(words).port}")
    logs(a, message)
    assert a("INCR", "n") == 1


def test_a_credentials_file_is_read_for_each_connection(servers, tmp_path):
    config, credentials = operator_and_user(tmp_path)
    text = credentials.read_text()
    credentials.write_text(text[:text.index("-----BEGIN USER NKEY")])
    a = member(servers, servers.add(Nats, config).start().url, "--nats-credentials", credentials)
    logs(a, "user.creds: is not a .creds file")
    credentials.write_text("\ufeff" + text.replace("\n", " \r\n"), encoding="utf-8")
    logs(a, "linked to NATS")
