"""`joinery reshard`, under real cluster clients."""

import itertools
import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import redis.cluster

from housing import give_home
from nodes import eventually
from program import ENVIRONMENT, JOINERY, joinery, refusal
from resp import Error
from samples import contents, fill
from sharded import Shards, key_in


def all_contents(shards, site="a"):
    found = {}
    for shard in shards.all.values():
        found |= contents(shard[site], databases=1)
    return found


def test_an_unsharded_cluster_becomes_the_first_shard_grows_and_is_drained(servers):
    shards = Shards(servers, ["s1"])
    a, b = shards["s1"]
    sharded_flags = [member.flags for member in (a, b)]
    for member in (a, b):
        at = member.flags.index("--shard")
        member.flags = member.flags[:at] + member.flags[at + 4:]
    shards["s1"].start()
    fill(a)
    a("FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() return 7 end)")
    b("INCRBY", "count", 2)
    shards.converge()
    a.stop()
    assert "only database 0" in refusal("serve", "--dir", a.folder, *sharded_flags[0])
    a.start().client.pipeline([("SELECT", 15), ("FLUSHDB",), ("SELECT", 0)])
    shards.converge()
    before = contents(a)
    for member, flags in zip((a, b), sharded_flags):
        member.stop()
        member.flags = flags
        member.start()

    shards.add("s2").start()
    shards.path = shards.write_map(["s1"], servers.folder / "third.toml")
    shards.add("s3")
    shards.write_map(["s1", "s2", "s3"], shards.path)  # It must not take that share for itself.
    shards.start()
    assert [shards[name]["a"].info()["shard_slots"] for name in shards.all] == [16_384, 0, 0]
    plan = shards.reshard(["s1", "s2", "s3"], "--dry-run")
    assert plan.splitlines() == ["5,461 slots from s1 to s2: 5462-10922",
                                 "5,461 slots from s1 to s3: 10923-16383"]
    assert shards["s2"]["a"]("DBSIZE") == 0
    assert "The shards match the map" in shards.reshard(["s1", "s2", "s3"])
    assert all_contents(shards, "a") == all_contents(shards, "b") == before
    assert all(900 < member("DBSIZE") < 1100 for member in shards.members())
    assert shards["s3"]["b"]("FCALL", "f", 0) == 7
    assert "No slot has to move" in shards.reshard(["s1", "s2", "s3"])

    shards.reshard(["s2", "s3"])
    assert a("DBSIZE") == b("DBSIZE") == 0 and all_contents(shards) == before
    assert shards.at_owner("b", "INCR", "count") == 8


def test_it_refuses_with_a_site_down_or_a_wrong_name_and_a_returning_member_learns(servers):
    shards = Shards(servers, ["s1", "s2"]).start()
    away = shards["s1"]["b"]
    away.stop()
    said = shards.reshard(["s1"], status=1)
    assert "Nothing was changed" in said and f"b of s1: 127.0.0.1:{away.port}" in said
    away.start()
    wrong = shards.write_map(["s1", "s2"])
    wrong.write_text(wrong.read_text().replace("b =", "c =", 1))
    assert "that is b of s1" in joinery("reshard", wrong, status=1).stdout

    for member in shards["s1"]:
        member.stop()
        subprocess.run(["cp", "-r", member.folder, f"{member.folder}.old"], check=True)
    shards.start().reshard({"s1": "100-8191", "s2": "0-99,8192-16383"})
    for member in shards["s1"]:
        member.stop()
        member.folder = Path(f"{member.folder}.old")
    for member in shards["s1"]:
        reply = member.start()("SET", key_in(0, 99), 1)
        assert reply.startswith(("MOVED", "CLUSTERDOWN"))
        eventually(lambda: member("SET", key_in(0, 99), 1).startswith("MOVED"))


def test_a_shard_of_another_cluster_or_a_member_that_has_joined_stops_it(servers):
    shards = Shards(servers, ["s1"], "a").start()
    first = shards["s1"]["a"]
    first("SET", "foo", 1)
    stranger = Shards(servers, ["s2"], "a", first_map="other.toml").start()
    stranger.reshard(["s2"])
    shards.all["s2"] = stranger["s2"]
    assert "separate cluster" in shards.reshard(["s1", "s2"], status=1)

    text = first("CRDT.SHARD", "HELLO", "").split("\n", 1)[1].replace("version 1", "version 2")
    first("CRDT.ADD", "c")
    text += "shard s2 none a=h:1\nmove s1 s2 5\n"
    assert "c has joined" in first("CRDT.SHARD", "INSTALL", text)
    assert first("INCR", "foo") == 2


def test_a_member_whose_map_names_no_other_shard_is_told_of_the_newer(servers):
    shards = Shards(servers, ["s1"], "a").start()
    first = shards["s1"]["a"]
    shards.add("s2")
    shards.start().reshard(["s1", "s2"])
    first.stop()
    first.folder = first.folder.with_name("wiped")
    first.start()
    eventually(lambda: first("SET", "foo", 1).startswith("MOVED"))


def test_a_homes_keys_move_only_to_a_shard_that_gives_them_one(servers):
    shards = Shards(servers, {"s1": "0-16383", "s2": ""}).start()
    give_home(shards["s1"], "ids:", "b")
    give_home(shards["s1"], "{bar}", "a")
    for number in range(100):
        assert shards.at_owner("a", "INCR", f"ids:{number}") == 1
        shards.at_owner("a", "SET", number, 1)
    said = shards.reshard(["s1", "s2"], status=1)
    assert '"ids:" has a home in s1' in said and "{bar}" not in said
    give_home(shards["s2"], "ids:", "a")
    shards.reshard(["s1", "s2"])
    assert {shards.at_owner("b", "INCR", f"ids:{number}") for number in range(100)} == {2}
    shards.converge()
    assert sum(member("DBSIZE") for member in shards.members()) == 400


def write_with_redis_py(ports, is_over):
    nodes = [redis.cluster.ClusterNode("127.0.0.1", port) for port in ports]
    client, acknowledged = redis.RedisCluster(startup_nodes=nodes), []
    for number in itertools.count():
        if is_over.wait(0.005):
            return acknowledged
        with suppress(redis.RedisError, redis.exceptions.RedisClusterException):
            client.sadd(f"redis-py:{number % 50}", number)
            acknowledged.append(number)


def write_with_redis_cli(ports, is_over):
    acknowledged = []
    for number in itertools.count():
        if is_over.wait(0.02):
            return acknowledged
        command = ["redis-cli", "-c", "-p", ports[number % len(ports)], "SADD",
                   f"redis-cli:{number % 50}", number]
        if subprocess.run([*map(str, command)], capture_output=True).stdout == b"1\n":
            acknowledged.append(number)


def test_real_clients_lose_no_write_while_members_are_killed_and_slots_move(servers):
    shards = Shards(servers).start()
    # With no home, a client that changes sites can be given one job id twice, and lose a job.
    for name in shards.all:
        give_home(shards[name], "{jobs}", "a")
    ports = [shards[name]["a"].port for name in shards.all]
    node = subprocess.Popen(["node", Path(__file__).with_name("clients.mjs"), *map(str, ports)],
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                            env=ENVIRONMENT)
    writers = ["ioredis", "redis-py", "redis-cli", "node-redis"]

    def wait_for_writes():
        """To every shard, by each."""
        def sizes():
            return [shards.at_owner("b", "SCARD", f"{name}:{n}")
                    for name in writers for n in range(6)]
        before = eventually(lambda: all(isinstance(size, int) for size in sizes()) and sizes())
        eventually(lambda: all(not isinstance(now, Error) and now > then
                               for now, then in zip(sizes(), before)))

    is_over = threading.Event()
    with ThreadPoolExecutor() as pool:
        try:
            assert node.stdout.readline() == "started\n"
            others = [pool.submit(write, ports, is_over)
                      for write in (write_with_redis_py, write_with_redis_cli)]
            wait_for_writes()
            shards["s2"]["a"].kill()
            wait_for_writes()
            shards["s2"]["a"].start()

            version = shards["s1"]["a"].info()["shard_map_version"]
            for victim in (None, shards["s2"]["b"]):
                run = subprocess.Popen([JOINERY, "reshard", shards.write_map(["s1", "s3"])])
                eventually(lambda: shards["s1"]["a"].info()["shard_map_version"] > version + 3,
                           pause=0.001)
                (victim or run).kill()
                run.wait()
                version = shards["s1"]["a"].info()["shard_map_version"]
            shards["s2"]["b"].start()
            shards.reshard(["s1", "s3"])
            shards.reshard({"s1": "11000-16383", "s2": "0-4999", "s3": "5000-10999"})
            wait_for_writes()
        finally:
            is_over.set()
            try:
                acknowledged = json.loads(node.communicate("", timeout=100)[0])
            finally:
                node.kill()
    acknowledged |= dict(zip(["redis-py", "redis-cli"], (each.result() for each in others)))
    shards.converge()
    assert len(acknowledged["jobs"]) > 50 and acknowledged["lost"] == []
    for name in writers:
        held = {int(member) for n in range(50)
                for member in shards.at_owner("b", "SMEMBERS", f"{name}:{n}")}
        assert held >= set(acknowledged[name]), name
