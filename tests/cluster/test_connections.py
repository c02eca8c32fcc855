"""What holds of every kind of connection: keepalive, and the reason for a refused certificate."""

import os
from contextlib import suppress
from pathlib import Path

import pytest

from certificates import Authority
from members import Cluster
from nodes import eventually
from program import execute, joinery


def seconds_to_keepalive(node):
    """For each of its connections, by inode. None while the kernel shows another timer."""
    process, links = Path(f"/proc/{node.process.pid}"), set()
    for descriptor in (process / "fd").iterdir():
        with suppress(FileNotFoundError):
            links.add(os.readlink(descriptor))
    rows = [line.split() for line in (process / "net/tcp").read_text().splitlines()[1:]]
    return {row[9]: int(row[5][3:], 16) / 100 if row[5].startswith("02:") else None
            for row in rows if row[3] == "01" and f"socket:[{row[9]}]" in links}


def test_clients_and_links_are_probed_after_300_seconds(servers, transport):
    a = transport(servers, "ab").start()["a"]

    def timers():
        seconds = list(seconds_to_keepalive(a).values())
        return len(seconds) >= 2 and None not in seconds and seconds
    assert all(100 < seconds <= 300 for seconds in eventually(timers))


def expired(authority):
    request, key, certificate = (authority.folder / f"old.{end}" for end in ("csr", "key", "pem"))
    execute("openssl", "req", "-newkey", "ec", "-pkeyopt", "group:P-256", "-noenc",
            "-subj", "/CN=localhost", "-keyout", key, "-out", request)
    execute("openssl", "x509", "-req", "-in", request, "-days", -1, "-out", certificate,
            "-CA", authority.certificate, "-CAkey", authority.key)
    return certificate, key


@pytest.mark.parametrize("host, issue, reason", [
    ("localhost", expired, "certificate has expired"),
    ("localhost", lambda ours: Authority(ours.folder, "other").issue("node"), "no authority"),
    ("127.0.0.1", lambda ours: ours.issue("node"), "subjectAltName")],
    ids=["expired", "stranger", "other host"])
def test_a_command_says_why_it_refuses_a_certificate(servers, tmp_path, host, issue, reason):
    authority = Authority(tmp_path)
    certificate, key = issue(authority)
    node = servers.node("--tls-cert", certificate, "--tls-key", key)
    assert reason in joinery("status", "--url", f"rediss://{host}:{node.port}",
                             "--tls-ca", authority.certificate, status=2).stderr


def test_members_say_why_a_certificate_is_refused(servers, tmp_path):
    authority = Authority(tmp_path)
    certificate, key = expired(authority)
    a, b = Cluster(servers, "ab")
    a.flags += authority.flags("a", "--peer-tls", mutual=True)
    b.flags += ["--peer-tls-cert", certificate, "--peer-tls-key", key,
                "--peer-tls-ca", authority.certificate]
    a.start()
    b.start()
    eventually(lambda: "certificate has expired" in a.peers()["b"]["trouble"])
    eventually(lambda: "refuses this end's certificate" in b.log())
