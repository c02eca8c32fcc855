"""What a member of a shard tells its clients."""

import re
from http.client import HTTPConnection

import pytest

from certificates import Authority
from fleets import Fleet, Nats
from nodes import eventually, free_port
from program import ROOT, execute, refusal
from resp import Client, Error, encode
from sharded import Shards, is_serving, key_in, ports_in, slot_of


def test_one_shard_answers_as_a_redis_cluster_of_one_does(servers):
    node = Shards(servers, ["s1"], "a").start()["s1"]["a"]
    redis = servers.redis("--cluster-enabled", "yes", "--cluster-port", free_port())
    redis("CLUSTER", "ADDSLOTSRANGE", 0, 16_383)
    eventually(lambda: redis("SET", "k", 1) == node("SET", "k", 1))
    for line in """MSET {t}a 1 {t}b 2; MSET a 1 b 2; MGET {t}a {t}b; DEL a b; RENAME k j; SELECT 1;
            SELECT 0; SELECT x; MOVE k 1; SWAPDB 0 1; COPY {t}a {t}c DB 1; COPY {t}a {t}c;
            SORT l BY w*;
            SORT l GET #; SORT l STORE m; EVAL return(1) 2 a b; BLPOP a b 1; SSUBSCRIBE a b; ASKING;
            MULTI; SET a 1; SET b 1; EXEC; GET a; MULTI; MGET a b; EXEC;
            MULTI; INCR {t}a; PING; EXEC;
            WATCH a b; XREAD STREAMS a b 0 0; CLUSTER KEYSLOT {}t; CLUSTER KEYSLOT a{t}{u};
            CLUSTER COUNTKEYSINSLOT 15891; CLUSTER COUNTKEYSINSLOT 16384; DEL {t}a {t}b;
            CLUSTER GETKEYSINSLOT 15891 5; CLUSTER GETKEYSINSLOT 15891 0; SET {t}d 1; DEL {t}c;
            CLUSTER GETKEYSINSLOT 15891 5; CLUSTER GETKEYSINSLOT 1 -1; FLUSHALL;
            CLUSTER COUNTKEYSINSLOT 15891; CONFIG GET cluster-enabled""".split(";"):
        assert node(*line.split()) == redis(*line.split()), line
    ours, theirs = (server("CLUSTER", "SHARDS")[0] for server in (node, redis))
    assert ours[:3] == theirs[:3] and ours[3][0][::2] == [
        name for name in theirs[3][0][::2] if name != "hostname"]
    assert node("HELLO")[9] == node.info()["redis_mode"] == "cluster"
    assert "disabled" in servers.node()("CLUSTER", "INFO")


@pytest.mark.parametrize("is_on_nats", [False, True])
def test_clients_are_sent_to_their_own_site_and_messages_to_every_shard(servers, is_on_nats):
    nats = is_on_nats and servers.add(Nats).start()
    options = {"transport": lambda *given: Fleet(*given, nats=nats)} if nats else {}
    shards = Shards(servers, **options).start()
    for site in "ab":
        own = [shards[name][site] for name in shards.all]
        for member in own:
            slots = member("CLUSTER", "SLOTS")
            assert [each[:2] for each in slots] == [[0, 5461], [5462, 10_922], [10_923, 16_383]]
            assert ports_in(slots) == [each.port for each in own]
            assert f"{member('CLUSTER', 'MYID')} 127.0.0.1:{member.port}@0 myself" in member(
                "CLUSTER", "NODES")
        assert own[0]("INCR", "foo") == Error(f"MOVED 12182 127.0.0.1:{own[2].port}")
        execute("redis-cli", "-c", "-p", own[0].port, "INCR", "foo")
    assert "non local key" in own[0]("EVAL", "return redis.call('GET', 'foo')", 0)
    assert own[0]("SPUBLISH", "foo", 1).startswith("MOVED")
    shards.converge()
    assert [member("DBSIZE") for member in shards.members()] == [0, 0, 0, 0, 1, 1]
    assert shards.at_owner("a", "GET", "foo") == "2"

    listeners = [member.connect() for member in shards.members()]
    for listener in listeners:
        listener("SUBSCRIBE", "news")
    for member in shards.members():
        eventually(lambda: member("PUBSUB", "NUMSUB", "news")[1] == 2)
    own[1].client.pipeline(("PUBLISH", "news", number) for number in range(200))
    for listener in listeners:
        assert [listener.read()[2] for _ in range(200)] == [str(number) for number in range(200)]


def test_a_site_uses_anothers_member_while_its_own_is_down_and_is_then_sent_back(servers):
    shards = Shards(servers, ["s1", "s2"]).start()
    (first, _), (own, other) = shards["s1"], shards["s2"]
    assert ports_in(first("CLUSTER", "SLOTS")) == [first.port, own.port]
    for stop, start in ((own.kill, own.start), (own.freeze, own.thaw)):
        stop()
        eventually(lambda: ports_in(first("CLUSTER", "SLOTS")) == [first.port, other.port])
        eventually(lambda: ports_in(other("CLUSTER", "SLOTS")) == [first.port, other.port])
        count = eventually(lambda: not isinstance(reply := other("INCR", "foo"), Error) and reply)
        start()
        eventually(lambda: other("GET", "foo") == Error(f"MOVED 12182 127.0.0.1:{own.port}"))
        eventually(lambda: own("GET", "foo") == str(count))
    native = Client(other.port, source="127.0.0.2")
    assert native("GET", "foo") == "2"
    assert ports_in(native("CLUSTER", "SLOTS")) == [shards["s1"]["b"].port, other.port]


def test_a_first_map_counts_only_once_every_shard_has_the_same(servers):
    shards = Shards(servers, ["s1", "s2"], "a")
    first, second = shards["s1"]["a"], shards["s2"]["a"]
    first.flags += ["--metrics-port", port := free_port()]
    first.start()
    key = key_in(0, 100)
    eventually(lambda: "is waiting for a member of s2" in first("SET", key, 1))
    (page := HTTPConnection("127.0.0.1", port)).request("GET", "/")
    assert "is waiting for a member of s2" in page.getresponse().read().decode()
    second.flags[second.flags.index(shards.path)] = shards.write_map({"s2": "0-16383", "s1": ""})
    second.start()
    eventually(lambda: "is the --shard-map of s2 the same" in first("SET", key, 1))
    assert second("SET", key, 1).startswith("CLUSTERDOWN")
    second.stop()
    shards.write_map(["s1", "s2"])
    second.start()
    eventually(lambda: first("SET", key, 1) == "OK")

    first.stop()
    for flags in ([], ["--shard", "s2"]):
        assert "needs --shard s1" in refusal(
            "serve", "--port", first.port, "--dir", first.folder, *flags)


def test_shards_log_in_to_each_other_over_tls(servers, tmp_path):
    authority = Authority(tmp_path)
    flags = ["--password", "secret", *authority.flags("node", mutual=True)]
    shards = Shards(servers, ["s1", "s2"], "a", flags)
    shards.path.write_text(shards.path.read_text().replace("127.0.0.1", "localhost"))
    first, second = shards.members()
    second.flags[second.flags.index("secret")] = "other"
    for member in (first, second):
        member.start()
        member.times_logged("no link to a")
    first.times_logged("WRONGPASS")
    second.stop()
    second.flags[second.flags.index("other")] = "secret"
    second.start()
    first.times_logged("linked to a of shard s2")
    eventually(lambda: "agree on their first map" in first.log() + second.log())


GOOD = '[shard.s1]\nmembers = { a = "h:1" }\n'
SECOND = '[shard.s2]\nmembers = { a = "h:2" }\n'


@pytest.mark.parametrize("text, cause", [
    ("", "1 to 256 shards"), ("[shards.s1]", 'line 1: unknown key "shards"; did you mean "shard"'),
    (GOOD + "slot = 1", 'line 3: unknown key "slot"'), ("[shard.s1]", "s1 has no members"),
    (GOOD + 'slots = "0-99,200-16383"', "no shard has slots 100-199"),
    (GOOD + 'slots = "0-9000"\n' + SECOND + 'slots = "8000-16383"', "both have slots 8000-9000"),
    (GOOD + 'slots = "0-16384"', '"0-16384" is not a slot'), (GOOD + "slots = [0, 0]", "twice"),
    (GOOD + "slots = [[0, 16383]]", "line 3: slots is text such as"),
    (GOOD + SECOND.replace(":2", ":1"), "a of s1 and a of s2 are both at h:1"),
    (GOOD.replace("h:1", "h"), "line 2: a member's address"), (GOOD.replace("s1", '"s 1"'), "name"),
    (GOOD.replace("a =", "b ="), "shard s1 has no member named a")])
def test_a_bad_map_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "map").write_text(text)
    assert cause in refusal("serve", "--port", free_port(), "--dir", tmp_path / "data",
                            "--shard", "s1", "--shard-map", tmp_path / "map")


def test_a_map_may_be_typed_in_any_of_the_usual_ways(servers):
    shards = Shards(servers, ["s1"], "a")
    node = shards["s1"]["a"]
    shards.path.write_bytes(
        f'\ufeff# Ours\r\n[shard.s1]\r\nslots = [0, " 1 - 99 ", "100-200, 201-16383,"]\r\n'
        f"[shard.s1.members]\r\na = ' 127.0.0.1:{node.port} '".encode())
    assert shards.start()["s1"]["a"]("CLUSTER", "SLOTS")[0][:2] == [0, 16_383]


def test_clients_that_wait_on_a_slot_learn_that_it_has_moved(servers):
    shards = Shards(servers, {"s1": "0-16383", "s2": ""}, "a").start()
    first, second = shards.members()
    first.stop()
    first.flags += ["--metrics-port", port := free_port()]
    first.start()
    eventually(lambda: is_serving(first))
    blocked, subscriber, watcher = (first.connect() for _ in range(3))
    blocked.send(encode("BLPOP", "foo", 0))
    subscriber("SSUBSCRIBE", "foo")
    watcher("WATCH", "foo")
    first("SET", "{foo}x", 1)
    frozen = first("CRDT.SHARD", "HELLO", "").split("\n", 1)[1].replace("version 1", "version 2")
    assert first("CRDT.SHARD", "INSTALL", f"{frozen}move s1 s2 {slot_of('foo')}\n") == "OK"
    assert first("GET", "{foo}x") == "1" and "finished" in first("FLUSHALL")
    assert first("SORT", "bar") == [] and "run it again" in first("INCR", "{foo}x")
    assert "run it again" in second("GET", "{foo}x")
    alerted = set(re.findall(r"joinery_shard\w+", (ROOT / "deploy/alerts.yml").read_text()))
    (page := HTTPConnection("127.0.0.1", port)).request("GET", "/metrics")
    read = dict(re.findall(r"\n(joinery_shard\w+) (\S+)", page.getresponse().read().decode()))
    assert {name: read[name] for name in alerted} == {
        "joinery_shard_moving_slots": "1", "joinery_shard_map_version": "2",
        "joinery_shards_unreachable": "0"}

    shards.reshard({"s1": "0-12181,12183-16383", "s2": "12182"})
    moved = Error(f"MOVED 12182 127.0.0.1:{second.port}")
    assert blocked.read() == moved and subscriber.read() == ["sunsubscribe", "foo", 0]
    assert watcher.pipeline([("MULTI",), ("INCR", "bar"), ("EXEC",)])[2] is None
    assert second("GET", "{foo}x") == "1" and is_serving(second)
