"""CLIENT TRACKING, REPLY and PAUSE, and MONITOR, which have to behave as they do in Redis."""

import re
import time

import pytest

from nodes import eventually
from resp import encode


def heard(client):
    """All that has come, up to the reply to a PING. Broadcasts come at the end of a turn."""
    said = []
    for _ in range(2):
        client.send(encode("PING", "end"))
        while (reply := client.read()) not in ("end", ["pong", "end"]):
            said.append(reply)
    return said


def story(server, script):
    """Each line is a client's name and its command. Returns all that each has heard after each."""
    clients = {name: server.connect() for name in "abw"}
    ids = {f"${name}": client("CLIENT", "ID") for name, client in clients.items()}
    clients["a"]("HELLO", 3)
    seen = []
    for line in script.split(";"):
        name, *words = line.split()
        for command in " ".join(words).split(","):
            clients[name].send(encode(*(ids.get(word, word) for word in command.split())))
        told = [heard(clients[each]) for each in (name, "a", "b")]
        seen.append((line, "$b" if "GETREDIR" in line and told[0] == [ids["$b"]] else told))
    return seen


@pytest.mark.parametrize("script", [
    """a CLIENT TRACKINGINFO; a CLIENT GETREDIR; a CLIENT TRACKING on; a GET k; w SET k 1;
       w SET k 2; a MGET k j; a SET k 3; w DEL j; w SET j 1; a HGETALL h; w HSET h f 1 g 2;
       a HLEN h; w HDEL h f g; a EXISTS k; w RENAME k m; a GET m; w PEXPIRE m 900000; a TTL m;
       w FLUSHALL; a EVAL return(redis.call('get','s')) 0; w SET s 1; a MULTI,GET t,EXEC;
       w INCR t; a LLEN l; w RPUSH l 1 2; a LLEN l; w LPOP l; a GET k; a CLIENT TRACKING off;
       w SET k 1""",
    """a CLIENT TRACKING on NOLOOP; a GET k; a SET k 1; w SET k 2; a GET k; w SET k 3; a GET k;
       a RESET; w SET k 4""",
    """a CLIENT CACHING yes; a CLIENT TRACKING on OPTIN; a GET k; w SET k 1; a CLIENT CACHING no;
       a CLIENT CACHING yes,CLIENT TRACKINGINFO,GET k,GET j; w MSET k 2 j 2;
       a CLIENT CACHING yes,MULTI,GET k,GET j,EXEC; w SET j 3; w SET k 3;
       a CLIENT TRACKING on OPTOUT; a CLIENT TRACKING off; a CLIENT TRACKING on OPTOUT;
       a CLIENT CACHING no,GET k,GET j; w MSET k 4 j 4; a CLIENT TRACKING on BCAST""",
    """a CLIENT TRACKING on PREFIX p; a CLIENT TRACKING on BCAST OPTIN; a CLIENT TRACKING maybe;
       a CLIENT TRACKING on BCAST PREFIX p PREFIX pq; a CLIENT TRACKING on OPTIN OPTOUT;
       a CLIENT TRACKING on BCAST PREFIX p: PREFIX q; a CLIENT TRACKING on BCAST PREFIX p;
       a CLIENT TRACKING on BCAST PREFIX r NOLOOP; a CLIENT TRACKINGINFO; w MSET p:1 1 p:2 2 z 3;
       w HSET q f 1 g 2; a SET r 1; w DEL r; w FLUSHDB""",
    """a CLIENT TRACKING on REDIRECT 999999; b SUBSCRIBE __redis__:invalidate;
       a CLIENT TRACKING on REDIRECT $b; a CLIENT GETREDIR; a GET k; w SET k v; w FLUSHALL""",
    """a CLIENT REPLY maybe; a CLIENT REPLY SKIP,INCR n,INCR n;
       a CLIENT REPLY OFF,INCR n,NOSUCH,CLIENT REPLY SKIP,INCR n,CLIENT REPLY ON,INCR n;
       a CLIENT PAUSE x; a CLIENT PAUSE -1; a CLIENT PAUSE 1 some; a CLIENT UNPAUSE""",
], ids=["default", "noloop", "opting", "broadcast", "redirect", "replies"])
def test_clients_hear_what_they_would_from_redis(servers, script):
    for ours, theirs in zip(story(servers.node(), script), story(servers.redis(), script)):
        assert ours == theirs


def tracker(node, *options):
    client = node.connect()
    client.pipeline([("HELLO", 3), ("CLIENT", "TRACKING", "on", *options)])
    return client


def test_expiry_eviction_a_splice_and_a_full_table_invalidate(servers):
    node = servers.node("--tracking-table-max-keys", 2)
    client = tracker(node)
    node.client.pipeline([("SET", "long", "x" * 10_000), ("APPEND", "long", "y")])
    for key, change in (("long", ["APPEND", "long", "z"]), ("long", ["SETBIT", "long", 9, 1]),
                        ("long", ["CONFIG", "SET", "maxmemory", 1, "eviction", "allkeys-random"])):
        client("STRLEN", key)
        node(*change)
        assert client.read() == ["invalidate", [key]]
    node("CONFIG", "SET", "maxmemory", 0)
    client.pipeline([("MULTI",), ("SET", "brief", 1, "PX", 50), ("GET", "brief"), ("EXEC",)])
    assert client.read() == ["invalidate", ["brief"]]
    client.pipeline([("GET", "x"), ("GET", "y"), ("GET", "z")])
    assert client.read() == ["invalidate", ["x"]] and node.info()["tracking_total_keys"] == 2


def test_a_client_is_told_when_the_one_that_it_redirects_to_has_gone(node):
    target = node.connect()
    number = target("CLIENT", "ID")
    client = tracker(node, "REDIRECT", number)
    client("GET", "k")
    node("CLIENT", "KILL", "ID", number)
    node("SET", "k", 1)
    assert client.read() == ["tracking-redir-broken", number]


def test_a_pause_holds_writes_until_it_is_lifted_and_all_until_it_runs_out(node):
    writers = [node.connect() for _ in range(3)]
    writers[2].pipeline([("MULTI",), ("INCR", "n")])
    node("CLIENT", "PAUSE", 600_000, "WRITE")
    for writer, words in zip(writers, (["INCR", "n"], ["EVAL", "return redis.call('incr', 'n')", 0],
                                       ["EXEC"])):
        writer.send(encode(*words))
    eventually(lambda: node.info()["blocked_clients"] == 3)
    assert node("GET", "n") is None and node("CLIENT", "UNPAUSE") == "OK"
    assert all(writer.read() for writer in writers) and node("GET", "n") == "3"
    began = time.monotonic()
    assert node.client.pipeline([("CLIENT", "PAUSE", 200), ("GET", "n")]) == ["OK", "3"]
    assert time.monotonic() - began > 0.19


def test_a_monitor_sees_what_it_would_in_redis(servers):
    seen = []
    for server in (servers.node(), servers.redis()):
        monitor = server.connect()
        assert monitor("MONITOR") == "OK"
        server.client.pipeline([
            ("SET", "k", b'a "b"\\\n\xff\x00'), ("SELECT", 2), ("AUTH", "u", "secret"), ("MULTI",),
            ("INCR", "n"), ("EXEC",), ("EVAL", "return redis.call('get', 'n')", 0), ("NOSUCH",),
            ("CONFIG", "GET", "port"), ("ECHO", "last")])
        lines = [monitor.read()]
        while "last" not in lines[-1]:
            lines.append(monitor.read())
        assert all(re.match(r"\d{10}\.\d{6} \[\d (lua|127\S+)\] ", line) for line in lines)
        seen.append([re.sub(r"^\S+ \[\d |127\S+", "", line) for line in lines])
    assert seen[0] == seen[1]
