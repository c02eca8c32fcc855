"""Homes with a standby, and a real etcd."""

import base64
import json
import signal
import ssl

import pytest

from certificates import Authority
from etcds import Etcd, etcd_cluster, etcd_flags
from housing import code, counting, give_home, homes, is_served
from members import Cluster
from nodes import eventually, free_port
from program import refusal


def is_in_step(home):
    return homes(home)["h:"]["standby_in_step"] == 1


def housed(cluster):
    cluster.start()
    give_home(cluster, "h:", "a", "STANDBY", "b")
    eventually(lambda: is_in_step(cluster["a"]))
    return cluster


def test_the_standby_takes_over_and_back_with_no_write_lost(servers, transport):
    a, b, c = cluster = housed(transport(servers, flags=etcd_flags(etcd_cluster(servers))))
    with counting(cluster, "h:n") as counters:
        a.kill()
        eventually(lambda: is_served([b, c], "h:", "b"))
        counters.wait_for_more()
        a.start()
        eventually(lambda: is_in_step(b))
        b.process.send_signal(signal.SIGSTOP)
        eventually(lambda: is_served([a, c], "h:", "a"))
        counters.wait_for_more()
        b.process.send_signal(signal.SIGCONT)
        eventually(lambda: is_in_step(a))
        counters.wait_for_more()
    counters.require_exact(b)
    assert {code(each) for each in counters.errors} <= {"TRYAGAIN", "LOADING"}
    cluster.converge()
    eventually(lambda: not any(list(member.folder.glob("lost/*")) for member in cluster))


def test_a_standby_that_is_out_of_step_does_not_take_over(servers):
    [etcd] = etcd_cluster(servers)
    a, b, c = housed(Cluster(servers, flags=etcd_flags([etcd])))
    b.kill()
    assert c("SET", "h:k", "v") == "OK"
    key = base64.b64encode(b"joinery/joinery/0/homes/0/h:").decode()
    assert json.loads(base64.b64decode(etcd.ask("kv/range", key=key)["kvs"][0]["value"])) == {
        "version": 1, "term": 2, "home": "a", "in_step": "", "forced": False}
    a.kill()
    b.start()
    eventually(lambda: homes(b)["h:"]["standby_in_step"] == 0)
    assert "FORCE" in b("CRDT.HOME", "SET", "h:", "b").text and code(b("GET", "h:k")) == "TRYAGAIN"
    give_home([b, c], "h:", "c", "FORCE")
    assert b("GET", "h:k") == "v"


def test_losing_etcds_leader_interrupts_nothing_and_losing_etcd_stops_only_the_home(servers):
    etcds = etcd_cluster(servers, 3)
    etcds.sort(key=Etcd.is_leader, reverse=True)
    a, b = cluster = housed(Cluster(servers, "ab", etcd_flags(etcds)))
    with counting(cluster, "h:n") as counters:
        etcds[0].process.send_signal(signal.SIGSTOP)
        began = a.info()["uptime_in_seconds"]
        eventually(lambda: a.info()["uptime_in_seconds"] > began + 7)
    assert counters.errors == counters.closings == []

    for etcd in etcds:
        etcd.kill()
    eventually(lambda: a.info()["homes_unserved"] == a.info()["etcd_failing"] == 1)
    eventually(lambda: "no lease from etcd" in homes(b)["h:"]["trouble"])
    assert "no lease from etcd" in b("GET", "h:n").text and b("INCR", "n") == 1
    for etcd in etcds:
        etcd.start()
    eventually(lambda: code(b("GET", "h:n")) != "TRYAGAIN")
    counters.require_exact(b)
    assert homes(b)["h:"]["home"] == "a"


def test_etcd_with_tls_and_a_password(servers, tmp_path):
    authority = Authority(tmp_path)
    certificate, key = authority.issue("etcd")
    etcd = servers.add(Etcd, "--cert-file", certificate, "--key-file", key, "--bcrypt-cost", 4,
                       tls=ssl.create_default_context(cafile=authority.certificate)).start()
    eventually(lambda: etcd.ask("auth/user/add", name="root", password="secret"))
    etcd.ask("auth/user/grant", user="root", role="root")
    assert etcd.ask("auth/enable")
    (tmp_path / "password").write_text("secret\r\n")
    a, b = cluster = Cluster(servers, "ab", [
        "--etcd", etcd.url, "--etcd-user", "root", "--etcd-tls-ca", authority.certificate])
    a.flags += ["--etcd-password-file", tmp_path / "password"]
    b.flags += ["--etcd-password", "wrong"]
    housed(cluster)
    assert b("INCR", "h:n") == 1 and b.times_logged("invalid user ID or password") == 1

    etcd.kill()
    assert a.times_logged("etcd does not answer") == 1
    etcd.start()
    assert a.times_logged("etcd answers again") and eventually(lambda: a("GET", "h:n") == "1")


@pytest.mark.parametrize("flags, cause", [
    ("--etcd ftp://host", "not one such as"), ("--etcd http://root:secret@host", "--etcd-user"),
    ("--etcd-user root", "need --etcd"), ("--etcd localhost --etcd-user root", "go together"),
    ("--etcd http://localhost --etcd-tls-ca file", "https://")])
def test_bad_flags_get_clear_errors(tmp_path, flags, cause):
    said = refusal("serve", "--dir", tmp_path / "a", "--port", free_port(), *flags.split())
    assert cause in said and "secret" not in said
