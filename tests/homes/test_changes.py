"""Setting, moving, forcing and removing homes, and what keeps them."""

import json
import urllib.request

from housing import code, counting, give_home, homes, is_served, order
from members import Cluster, converge
from nodes import Node, eventually, free_port
from program import ROOT, joinery
from resp import encode


def test_setting_moving_and_removing_lose_nothing_under_load(cluster):
    a, b, c = cluster
    with counting(cluster, "h:n") as counters:
        for change in ("SET h: a", "SET h: b STANDBY c", "SET h: b STANDBY a", "SET h: c", "DEL h:",
                       "SET h: a"):
            order(b, *change.split())
            counters.wait_for_more()
    assert counters.closings == [] and {code(each) for each in counters.errors} <= {"TRYAGAIN"}
    assert c("GET", "h:n") == str(len(counters.numbers))
    cluster.converge()
    assert not any("fetched again" in member.log() for member in cluster)


def test_a_move_ends_blocked_commands_and_watches(servers):
    a, b = cluster = Cluster(servers, "ab").start()
    give_home(cluster, "h:", "a")
    blocked, watching = [a.connect(), b.connect()], [a.connect(), b.connect()]
    for one, other in zip(blocked, watching):
        one.send(encode("BLMOVE", "from", "h:to", "LEFT", "LEFT", 0))
        other("WATCH", "h:k")
    eventually(lambda: a.info()["blocked_clients"] == 2)
    give_home(cluster, "h:", "b")
    assert all(client.is_closed() for client in blocked)
    for client in watching:
        replies = client.pipeline([["MULTI"], ["INCR", "h:k"], ["EXEC"], ["GET", "h:k"]])
        assert replies == ["OK", "QUEUED", None, None]


def test_force_takes_over_and_the_old_home_saves_what_it_lost(servers, transport):
    a, b, c = cluster = transport(servers).start()
    give_home(cluster, "h:", "a")
    a.client.pipeline([("SET", "h:kept", 1), ("SET", "h:gone", 1), ("WAIT", 2, 0)])
    cluster.cut("a")
    a.client.pipeline([("SET", "h:lost", 1), ("DEL", "h:kept"), ("SET", "elsewhere", 1)])
    eventually(lambda: "FORCE" in c("CRDT.HOME", "SET", "h:", "b").text)
    give_home([b, c], "h:", "b", "FORCE")
    c("DEL", "h:gone")
    cluster.mend()

    eventually(lambda: is_served(cluster, "h:", "b") and homes(a)["h:"]["whole_copy"])
    cluster.converge()
    assert sorted(a("KEYS", "*")) == ["elsewhere", "h:kept"]
    assert a.times_logged("has lost writes") == 1 and a.info()["homes_lost_backups"] == 1
    assert "lost/" in joinery("status", "--port", a.port, status=1).stdout
    [saved] = (a.folder / "lost").iterdir()
    restored = servers.add(Node)
    joinery("restore", saved, "--name", "a", "--dir", restored.folder)
    assert sorted(restored.start()("KEYS", "*")) == ["h:gone", "h:lost"]

    a.kill()
    converge(a.start(), b, c)


def test_a_home_is_set_by_force_and_removed_while_a_member_is_away(servers):
    a, b, c = cluster = Cluster(servers, flags=["--max-journal", "1kb"]).start()
    cluster.converge()
    cluster.cut("c")
    c("SET", "h:lost", 1)
    eventually(lambda: not a.is_linked("c") and not b.is_linked("c"))
    assert "c cannot be reached" in a("CRDT.HOME", "SET", "h:", "a").text
    give_home([a, b], "h:", "a", "FORCE")
    b.client.pipeline(("SET", f"h:{n}", "v" * 100) for n in range(1000))
    assert b("CRDT.HOME", "DEL", "h:") == "OK" and b("CRDT.HOME", "OF", "h:k") is None
    b("SET", "h:later", 1)
    cluster.mend()
    cluster.converge()
    assert c("DBSIZE") == 1001 and c("INCR", "h:later") == 2 and c.times_logged("lost writes") == 1
    cluster.converge()


def test_homes_survive_restarts_joins_backups_and_salvage(servers, tmp_path):
    a, b = cluster = Cluster(servers, "ab").start()
    give_home(cluster, "h:", "a", "STANDBY", "b")
    b("SET", "h:k", "v")
    a.checkpoint()
    give_home(cluster, "g:", "a")
    for member in cluster:
        member.kill()
    cluster.start()
    a("CRDT.ADD", "c")
    c = cluster.newcomer("c", "--join").start()
    eventually(lambda: c("GET", "h:k") == "v")
    assert c("CRDT.HOME", "OF", "g:k") == "a" and homes(c)["h:"]["standby"] == "b"

    joinery("backup", "--port", c.port, tmp_path / "backup")
    b.stop()
    joinery("salvage", b.folder, tmp_path / "salvaged")
    golden = ROOT / "tests/server/golden/backup-2-homes"
    for file in (tmp_path / "backup", tmp_path / "salvaged", golden):
        restored = servers.add(Node, "--name", "z")
        joinery("restore", file, "--name", "z", "--dir", restored.folder)
        assert list(homes(restored.start())) == ["g:", "h:"]
        assert "a, the home of 'h:', is not a member" in restored("GET", "h:k").text
        give_home([restored], "h:", "z", "FORCE")
        assert restored("GET", "h:k") == "v"


def test_bad_orders_get_clear_errors(servers):
    a, b = cluster = Cluster(servers, "ab").start()
    give_home(cluster, "jobs:", "b")
    for words, cause in {
            "SET jobs:urgent a": "overlaps 'jobs:'", "SET j a FORCE": "overlaps 'jobs:'",
            "SET x* a": "not a pattern", "SET x z": "'z' is not a member",
            "SET x a STANDBY z": "'z' is not a member", "SET x a STANDBY a": "its own standby",
            "SET x a STANDBY": "syntax error", "SET x": "wrong number", "DEL jobs": "has no home",
            f"SET {'x' * 257} a": "at most 256 bytes"}.items():
        assert cause in a("CRDT.HOME", *words.split()).text
    assert "move that first with CRDT.HOME SET" in a("CRDT.RETIRE", "b").text
    assert a("CRDT.HOME", "SET", "jobs:", "b") == "OK" and homes(a)["jobs:"]["term"] == 2


def test_operators_see_homes_whatever_their_prefixes(servers):
    port, prefix = free_port(), b'odd "\r\n\x1b,=\xff'
    a, b = cluster = Cluster(servers, "ab")
    a.flags += ["--metrics-port", port]
    cluster.start()
    give_home(cluster, prefix.decode(errors="surrogateescape"), "a", "STANDBY", "b")

    def metrics():
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(f"http://127.0.0.1:{port}/metrics").read().decode()

    shown = "odd%20%22%0D%0A%1B%2C%3D%FF"
    assert a.info()["home0"] == f"db=0,prefix={shown},home=a,standby=b,term=2,served=1"
    in_step = f'joinery_home_standby_in_step{{db="0",prefix={json.dumps(shown)},home="a"}}'
    eventually(lambda: f"{in_step} 1" in metrics())
    said = joinery("status", "--port", a.port).stdout
    assert "manual" in said and "\x1b" not in said + a.log()
    b.kill()
    eventually(lambda: f"{in_step} 0" in metrics())
    assert "is out of step" in joinery("status", "--port", a.port, status=1).stdout
    assert a("INCR", prefix) == 1
