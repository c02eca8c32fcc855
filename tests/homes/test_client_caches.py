"""A client's cache is kept right by writes at other members, on keys with a home or without."""

import threading

from housing import give_home
from members import Cluster
from resp import encode


def test_a_cache_follows_a_peers_writes_and_a_homes(servers):
    a, b = cluster = Cluster(servers, "ab").start()
    give_home(cluster, "h:", "a")
    client = b.connect()
    client.pipeline([("HELLO", 3), ("CLIENT", "TRACKING", "on")])
    for key in ("plain", "h:homed"):
        for change in (("SET", key, 1), ("DEL", key)):
            client("GET", key)
            a(*change)
            assert client.read() == ["invalidate", [key]]

    # It reads again whenever it is told to. If it ever kept a stale value, it would wait for ever.
    writer = threading.Thread(target=lambda: [a("INCR", "h:n") for _ in range(300)])
    writer.start()
    client.send(encode("GET", "h:n"))
    while (reply := client.read()) != "300":
        if reply is not None and reply[0] == "invalidate":
            client.send(encode("GET", "h:n"))
    writer.join()


def test_a_client_that_wants_no_replies_gets_none_from_a_home(servers):
    cluster = Cluster(servers, "ab").start()
    give_home(cluster, "h:", "a")
    client = cluster["b"].connect()
    client.send(encode("CLIENT", "REPLY", "SKIP") + encode("INCR", "h:n"))
    assert client("INCR", "h:n") == 2
