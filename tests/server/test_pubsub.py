"""Pub/sub and keyspace notifications at one member."""

import pytest

from nodes import eventually
from program import refusal
from resp import encode


@pytest.mark.parametrize("protocol", [2, 3])
def test_a_subscriber_hears_what_it_would_from_redis(servers, protocol):
    story = """s SUBSCRIBE a b a; s PSUBSCRIBE a* ?; s SSUBSCRIBE a; s GET k; s PING; s PING x;
        p PUBLISH ab 1; p PUBLISH b 2; p SPUBLISH a 3; p PUBSUB NUMSUB a c; p PUBSUB NUMPAT;
        p PUBSUB CHANNELS b*; p PUBSUB SHARDCHANNELS; p PUBSUB SHARDNUMSUB a; s CLIENT ID x;
        s PUNSUBSCRIBE ? nosuch; s UNSUBSCRIBE a; s UNSUBSCRIBE; s UNSUBSCRIBE; s SUNSUBSCRIBE;
        p MULTI; p PUBLISH a 4; p PUBLISH a 5; p EXEC; p CLIENT KILL TYPE pubsub ID 999;
        s RESET; p PUBLISH a 6; s GET k"""
    heard = []
    for server in (servers.node(), servers.redis()):
        subscriber, lines = server.connect(), []
        subscriber("HELLO", protocol)
        for who, *words in map(str.split, story.split(";")):
            if who == "p":
                lines.append(server(*words))
            subscriber.send((encode(*words) if who == "s" else b"") + encode("PING", "end"))
            while "end" not in str(reply := subscriber.read_typed()):
                lines.append(reply)
        heard.append(lines)
    assert heard[0] == heard[1]


def test_a_message_to_the_publisher_itself_does_not_break_into_its_reply(node):
    node.client.pipeline([("HELLO", 3), ("SUBSCRIBE", "c")])
    assert node.client.pipeline([("MULTI",), ("PUBLISH", "c", "m"), ("EXEC",)])[-1] == [1]
    assert node.client.read_typed() == (">", [("$", "message"), ("$", "c"), ("$", "m")])


@pytest.mark.parametrize("flag", ["--max-subscriber-buffer", "--max-client-memory"])
def test_a_subscriber_that_does_not_read_is_closed_and_the_rest_go_on(servers, flag):
    node = servers.node(flag, "2mb", "--max-memory", "1mb")
    deaf, reading = node.connect(), node.connect()
    for client in (deaf, reading):
        client("SUBSCRIBE", "c")
    for _ in range(300):
        node("PUBLISH", "c", "m" * 100_000)
        assert len(reading.read()[2]) == 100_000
    assert node("PUBSUB", "NUMSUB", "c") == ["c", 1] and node("SET", "k", "v") == "OK"
    assert node.info()["pubsub_closed_subscribers"] == 1 and node.times_logged(flag) == 1


def test_a_closed_client_leaves_its_channels(node):
    client = node.connect()
    client.pipeline([("SUBSCRIBE", "c"), ("PSUBSCRIBE", "p")])
    assert "flags=P db=0 sub=1 psub=1" in node("CLIENT", "LIST", "TYPE", "pubsub")
    client.close()
    eventually(lambda: (node("PUBSUB", "CHANNELS"), node("PUBSUB", "NUMPAT")) == ([], 0))
    assert "at most 65536 bytes" in node("SUBSCRIBE", "c" * 70_000).text


def test_expiries_evictions_misses_and_new_keys_are_told(servers):
    node = servers.node("--notify-keyspace-events", "Exemn", "--max-memory", "1mb",
                        "--eviction", "volatile-ttl")
    listener = node.connect()
    listener("PSUBSCRIBE", "*")
    node.client.pipeline([("SELECT", 2), ("GET", "k"), ("SET", "k", "v", "PX", 30)])
    assert [listener.read()[2:] for _ in range(3)] == [
        [f"__keyevent@2__:{event}", "k"] for event in ("keymiss", "new", "expired")]
    node("CONFIG", "SET", "notify-keyspace-events", "Ke")
    node.client.pipeline(("SET", key, "v" * 600_000, "EX", 100 + key) for key in range(2))
    assert listener.read()[2:] == ["__keyspace@2__:0", "evicted"]


def test_the_setting_reads_back_as_in_redis(servers):
    both = servers.node(), servers.redis()
    for letters in ("KEA", "Elg", "xK$", "g$lshzxetdE", "mK", "", "Q"):
        ours, theirs = (server.client.pipeline([
            ("CONFIG", "SET", "notify-keyspace-events", letters),
            ("CONFIG", "GET", "notify-keyspace-events")]) for server in both)
        assert ours == theirs
    assert "Ag$lshzxeKEtmdn" in refusal("serve", "--notify-keyspace-events", "Q")
