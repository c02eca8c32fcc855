"""The procedures of docs/server/access.md, on a cluster that is running."""

import shutil
import signal
import ssl
import time
import urllib.request

from certificates import Authority
from members import Cluster, converge
from nodes import eventually, free_port


def reload(member, outcome="reloaded certificates"):
    before = member.log().count(outcome)
    member.process.send_signal(signal.SIGHUP)
    eventually(lambda: member.log().count(outcome) > before)


def relink(cluster):
    """Every link is made anew, and has to work."""
    a, b = cluster
    cluster.cut()
    eventually(lambda: not a.is_linked("b") and not b.is_linked("a"))
    cluster.mend()
    a("INCR", "rounds")
    converge(a, b)


def test_the_peer_secret_rotates_with_links_that_work_at_every_step(servers, tmp_path):
    cluster = Cluster(servers, "ab")
    for member in cluster:
        (tmp_path / member.name).write_text("old")
        member.flags += ["--peer-secret-file", tmp_path / member.name,
                         "--other-peer-secret-file", tmp_path / f"{member.name}.other"]
    cluster.start()
    for secret, other in (("old", "new"), ("new", "old"), ("new", None)):
        for member in cluster:
            (tmp_path / member.name).write_text(secret)
            file = tmp_path / f"{member.name}.other"
            file.write_text(other) if other else file.unlink()
            reload(member)
            relink(cluster)
    stale = cluster.newcomer("c", "--join", "--peer-secret", "old").start()
    stale.times_logged("do not have the same --peer-secret")


def test_the_peers_authority_rotates_with_links_that_work_at_every_step(servers, tmp_path):
    old, new = Authority(tmp_path, "old"), Authority(tmp_path, "new")
    cluster = Cluster(servers, "ab", ["--peer-tls-check-name"])

    def install(member, issuer, trusted):
        issuer.issue(member.name)
        (tmp_path / f"{member.name}.ca").write_text(
            "".join(authority.certificate.read_text() for authority in trusted))

    for member in cluster:
        member.flags += [*old.flags(member.name, "--peer-tls"),
                         "--peer-tls-ca", tmp_path / f"{member.name}.ca"]
        install(member, old, [old])
    cluster.start()
    for issuer, trusted in ((old, [old, new]), (new, [old, new]), (new, [new])):
        for member in cluster:
            install(member, issuer, trusted)
            reload(member)
            relink(cluster)


def test_one_members_certificate_is_of_no_use_under_anothers_name(servers, tmp_path):
    authority = Authority(tmp_path)
    a, b = cluster = Cluster(servers, "ab")
    a.flags += [*authority.flags("a", "--peer-tls", mutual=True), "--peer-tls-check-name"]
    b.flags += authority.flags("retired", "--peer-tls", mutual=True)
    a.start()
    b.start()("SET", "k", 1)
    b.times_logged("the certificate of b does not have that name")
    assert not a.is_linked("b") and a("GET", "k") is None
    for made, used in zip(authority.issue("b"), ("retired.pem", "retired.key")):
        shutil.copy(made, tmp_path / used)
    reload(b)
    cluster.converge()
    assert a("GET", "k") == "1"


def test_a_new_certificate_serves_new_clients_and_a_bad_one_is_not_taken(servers, tmp_path):
    def shown():
        return ssl.get_server_certificate(("127.0.0.1", node.port))

    def metrics():
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
            return dict(line.rsplit(" ", 1) for line in page.read().decode().splitlines())

    authority, port = Authority(tmp_path), free_port()
    node = servers.node(*authority.flags("server"), "--metrics-port", port)
    client = node.connect(tls=authority.trusting_client())
    first = shown()
    certificate, key = authority.issue("server")
    reload(node)
    assert shown() == certificate.read_text() != first
    expiry = float(metrics()['joinery_certificate_expiry_timestamp_seconds{file="tls-cert"}'])
    assert round((expiry - time.time()) / 86400) == 30

    shutil.copy(authority.issue("another")[1], key)
    reload(node, "reloaded the rest")
    assert "cannot be used as the certificate's key" in node.log()
    assert shown() == certificate.read_text() and metrics()["joinery_reload_failing"] == "1"
    assert client("PING") == "PONG"
