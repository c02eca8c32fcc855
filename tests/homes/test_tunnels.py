"""Commands on a home's keys, from the other members."""

import pytest

from housing import code, counting, give_home
from members import Cluster
from nodes import eventually
from resp import Error, encode


@pytest.fixture
def sites(servers):
    """The home of "h:" is a, and of "g:" b."""
    cluster = Cluster(servers).start()
    give_home(cluster, "h:", "a")
    give_home(cluster, "g:", "b")
    return cluster


def run(client, lines):
    return client.pipeline(map(str.split, lines.split(";")))


def test_counts_are_exact_from_every_member(cluster):
    give_home(cluster, "h:", "a", "STANDBY", "b")
    with counting(cluster, "h:n") as counters:
        counters.wait_for_more(300)
    assert counters.errors == counters.closings == []
    counters.require_exact(cluster["c"])
    cluster.converge()


def test_a_tunnel_goes_through_relays_and_against_the_dialling(servers):
    a, b, c, d = cluster = Cluster(servers, "abcd", wires="ab bc cd")
    c.flags = [str(flag).split("=")[0] if "=" in str(flag) else flag for flag in c.flags]
    cluster.start()
    give_home(cluster, "h:", "a", "STANDBY", "c")
    assert [member("SET", "h:lock", member.name, "NX") for member in (d, c, b, a)] == [
        "OK", None, None, None]


def test_replies_keep_their_order_across_members(sites):
    client = sites["c"].connect()
    commands = [("INCR", key) for _ in range(50) for key in ("h:n", "h:n", "n", "g:n")]
    assert client.pipeline(commands) == [
        number for n in range(1, 51) for number in (2 * n - 1, 2 * n, n, n)]
    assert list(map(code, run(client, "GET h:n; NONSENSE; MULTI; INCR h:n; EXEC; PING; QUIT"))) == [
        "100", "ERR", "OK", "QUEUED", [101], "PONG", "OK"]

    client = sites["c"].connect()
    client.send(encode("HELLO", 3) + encode("HSET", "h:h", "f", 1) + encode("HGETALL", "h:h")
                + b"*1\r\n!\r\n")
    assert [client.read() for _ in range(3)][1:] == [1, {"f": "1"}]
    assert "Protocol error" in client.read().text and client.is_closed()


def test_a_client_that_has_finished_sending_still_gets_its_replies(sites):
    client = sites["c"].connect()
    client.send(encode("INCR", "h:n") * 2 + encode("XREAD", "STREAMS", "h:s", 0)
                + encode("WAIT", 9, 0))
    client.socket.shutdown(1)
    assert [client.read() for _ in range(4)][:3] == [1, 2, None] and client.is_closed()
    eventually(lambda: sites["a"].info()["tunnelled_clients"] == 0)


def test_a_pipeline_runs_whole_though_its_client_has_gone(sites):
    client = sites["c"].connect()
    client.send((encode("INCR", "h:n") + encode("INCR", "n")) * 20)
    client.close()
    eventually(lambda: sites["c"]("MGET", "h:n", "n") == ["20", "20"])


def test_nothing_is_popped_for_the_clients_of_a_member_that_has_gone(cluster):
    a, b, c = cluster
    give_home(cluster, "h:", "a")
    blocked = [member.connect() for member in (b, c)]
    for client in blocked:
        client.send(encode("BLPOP", "h:q", 0))
    eventually(lambda: a.info()["blocked_clients"] == 2)
    b.stop()
    c.kill()
    eventually(lambda: a.peers()["b"]["link"] == a.peers()["c"]["link"] == "down")
    assert run(a.client, "WAIT 3 50; RPUSH h:q x; LLEN h:q")[1:] == [1, 1]


def test_a_key_that_an_option_names_is_written_only_at_its_home(sites):
    a, _, c = sites
    run(c.client, "RPUSH l 1; GEOADD places 0 0 here")
    assert c("SORT", "l", "STORE", "get", "STORE", "h:l") == 1 and a("LLEN", "h:l") == 1
    assert code(c(*"GEORADIUS places 0 0 1 km STOREDIST store STORE h:z".split())) == "CROSSHOME"
    assert "cannot have" in run(c.client, "MULTI; GET h:k; CRDT.PAUSE; EXEC")[-1].text


@pytest.mark.parametrize("at", "ac")
def test_transactions_and_scripts_run_whole_at_one_home(sites, at):
    client, other = sites[at].connect(), sites["b"]
    replies = run(client, "MULTI; SET h:k 1; SET k 2; SELECT 1; SET k 3; EXEC; GET k; SELECT 0")
    assert replies[-3:] == [["OK"] * 4, "3", "OK"]
    assert client("GET", "k") == "2"

    assert run(client, "WATCH h:k; WATCH k; MULTI; INCR h:k; EXEC")[-1] == [2]
    client("WATCH", "h:k")
    other("INCR", "h:k")
    assert run(client, "MULTI; INCR h:k; EXEC; MULTI; INCR h:k; EXEC")[2::3] == [None, [4]]
    run(client, "WATCH h:k; UNWATCH")
    other("INCR", "h:k")
    assert run(client, "WATCH h:j; MULTI; INCR h:k; EXEC")[-1] == [6]

    for spanning in ("MSET h:k 1 g:k 1", "MULTI; GET h:k; GET g:k; EXEC", "RENAME h:k g:k",
                     "WATCH g:k; MULTI; GET h:k; EXEC", "WATCH h:k g:k", "MULTI; FLUSHDB; EXEC",
                     "SADD h:s 1; SORT h:s GET g:*"):
        assert code(run(client, spanning)[-1]) == "CROSSHOME", spanning
    assert code(run(client, "WATCH k; MULTI; GET h:k; EXEC")[-1]) == (
        ["6"] if at == "a" else "CROSSHOME")

    script = "return {redis.call('INCR', KEYS[1]), redis.call('GET', ARGV[1])}"
    sha = client("SCRIPT", "LOAD", script)
    assert client("EVALSHA", sha, 1, "h:s2", "k") == [1, "2"]
    assert client("EVALSHA", sha, 1, "g:s2", "g:s2") == [1, "1"]
    assert code(client("EVAL", script, 1, "h:s2", "g:k")) == "CROSSHOME"
    assert code(other("EVAL", script, 1, "n", "h:k")) == "CROSSHOME"
    assert code(client("EVALSHA", "0" * 40, 1, "h:k")) == "NOSCRIPT"


def test_a_home_that_has_lost_a_script_is_given_it_again(sites):
    a, _, c = sites
    sha = c("SCRIPT", "LOAD", "return 7")
    assert c("EVALSHA", sha, 1, "h:k") == 7
    a("SCRIPT", "FLUSH")
    assert code(c("EVALSHA", sha, 1, "h:k")) == "NOSCRIPT"
    assert c("EVALSHA", sha, 1, "h:k") == 7


def test_one_blocked_client_gets_each_element_and_none_that_has_gone(sites):
    a, b, c = sites
    gone, first, second, ended = clients = [each.connect() for each in (b, c, b, c)]
    number = ended("CLIENT", "ID")
    for count, client in enumerate(clients, 1):
        client.send(encode("BLPOP", "h:q", 0))
        eventually(lambda: a.info()["blocked_clients"] == count)
    gone.close()
    assert c("CLIENT", "UNBLOCK", number, "ERROR") == 1 and code(ended.read()) == "UNBLOCKED"
    eventually(lambda: a.info()["blocked_clients"] == 2)
    assert c("RPUSH", "h:q", "x", "y", "z") == 3
    assert [first.read()[1], second.read()[1], b("LPOP", "h:q")] == ["x", "y", "z"]
    assert c("BLPOP", "h:q", 0.05) is None


def test_a_lock_protects_keys_with_no_home_even_through_pauses(cluster):
    a, b, c = cluster
    give_home(cluster, "lock", "a")
    for member in cluster:
        member("CRDT.PAUSE")
    for turn, member in enumerate([b, c, a, c, b]):
        assert run(member.client, f"SET lock x NX; GET stock; SET stock {turn + 1}; DEL lock") == [
            "OK", str(turn) if turn else None, "OK", 1]


def test_while_a_home_is_away_only_its_keys_fail(sites):
    a, b, c = sites
    c("SET", "h:k", "v")
    assert c("WAIT", 2, 0) == 2
    blocked = c.connect()
    blocked.send(encode("BLPOP", "h:q", 0))
    eventually(lambda: a.info()["blocked_clients"] == 1)
    a.kill()
    eventually(lambda: not c.is_linked("a") and c.info()["homes_unserved"] == 1)
    assert c("GET", "h:k") == Error("TRYAGAIN a, the home of 'h:', cannot be reached")
    assert list(map(code, run(c.client, "SET k v; INCR g:n; FLUSHDB; READONLY; GET h:k; SET h:k w;"
                                        "MULTI; GET h:k; EXEC; READWRITE; GET h:k"))) == [
        "OK", 1, "TRYAGAIN", "OK", "v", "TRYAGAIN", "OK", "QUEUED", ["v"], "OK", "TRYAGAIN"]
    assert blocked.is_closed()
    a.start()
    eventually(lambda: c("GET", "h:k") == "v")


def test_a_flush_reaches_every_home(sites):
    a, b, c = sites
    c("SELECT", 1)
    assert c("CRDT.HOME", "SET", "", "b") == "OK"
    eventually(lambda: c("SET", "k", "v") == "OK")
    assert "has no home" in a("CRDT.HOME", "FLUSH", "").text
    for flush, left in (("FLUSHDB", 1), ("FLUSHALL", 0)):
        a.client.pipeline(("SET", key, "v") for key in ("h:k", "g:k", "k"))
        assert run(a.client, f"{flush}; DBSIZE") == ["OK", 0] and c("DBSIZE") == left
    sites.converge()
