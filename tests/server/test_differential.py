"""The same random commands go to Joinery and to Redis, and the replies have to be the same."""

import os
import random
from hashlib import sha1
from pathlib import Path

import pytest

from random_commands import random_command
from resp import encode

SEEDS = range(int(os.environ.get("DIFFERENTIAL_SEEDS", 4)))
UNORDERED = {"smembers", "sinter", "sunion", "sdiff", "spop", "keys", "hkeys", "hvals"}
RANDOM = {"randomkey", "srandmember", "hrandfield", "zrandmember"}
OPEN_FIELDS = ("idle", "seen-time", "radix-tree-keys", "radix-tree-nodes")


def shape(reply):
    kind, value = reply
    return kind, [shape(element) for element in value] if isinstance(value, list) else value is None


def in_pairs(elements):
    return sorted(zip(elements[::2], elements[1::2]))


def without_times(reply):
    """Also leaves out how a stream is laid out in memory."""
    kind, value = reply
    if not isinstance(value, list):
        return reply
    is_open = [before[0] == "$" and before[1] in OPEN_FIELDS for before in [("", ""), *value]]
    if len(value) in (3, 4) and [element[0] for element in value[-2:]] == [":", ":"]:
        is_open[len(value) - 2] = True  # A pending entry's time.
    return kind, [without_times(each) for each, skips in zip(value, is_open) if not skips]


def comparable(words, reply):
    """Leaves out only what Redis itself leaves open: order, chance and the time of day."""
    name, (kind, value) = words[0].lower(), reply
    if kind in "-+" or value is None:
        return reply
    if name in UNORDERED:
        return kind, sorted(value)
    if name == "hgetall":
        return kind, in_pairs(value)
    if name == "zscan":  # Redis spells its scores one way in a small set, and another in a large.
        return value[0], [(member, float(score)) for member, (_, score) in in_pairs(value[1][1])]
    if name.endswith("scan"):
        return value[0], (in_pairs if name == "hscan" else sorted)(value[1][1])
    if name in ("xinfo", "xpending"):
        return without_times(reply)
    if name in RANDOM:
        return shape(reply)
    return reply


def are_alike(words, ours, theirs):
    if "ttl" in words[0].lower() or "time" in words[0].lower():
        if ours[0] == theirs[0] == ":" and int(theirs[1]) > 0:
            return abs(int(ours[1]) - int(theirs[1])) <= (5000 if words[0][0] in "pP" else 5)
    return comparable(words, ours) == comparable(words, theirs)


class Pair:
    def __init__(self, clients):
        self.clients = clients
        self.queued = []

    def compare(self, words):
        for client in self.clients:
            client.send(encode(*words))
        ours, theirs = (client.read_typed() for client in self.clients)
        steps = [(words, ours, theirs)]
        if theirs == ("+", "QUEUED"):
            self.queued.append(words)
        elif words[0].lower() == "multi" and theirs == ("+", "OK"):
            self.queued = []
        elif words[0].lower() == "exec" and theirs[0] == ours[0] == "*" and theirs[1] and ours[1]:
            steps = zip(self.queued, ours[1], theirs[1], strict=True)
        for step in steps:
            assert are_alike(*step), step


def contents(client):
    found = {}
    for db in (0, 1):
        client("SELECT", db)
        for key in client("KEYS", "*"):
            read = {"string": ["GET", key], "hash": ["HGETALL", key], "set": ["SMEMBERS", key],
                    "zset": ["ZRANGE", key, 0, -1, "WITHSCORES"], "list": ["LRANGE", key, 0, -1],
                    "stream": ["XINFO", "STREAM", key, "FULL", "COUNT", 0]}[client("TYPE", key)]
            if key.startswith("u"):
                read = ["PFCOUNT", key]
            client.send(encode(*read))
            found[db, key] = comparable(read, client.read_typed()), client("TTL", key) > 0
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_random_commands_get_the_replies_that_redis_gives(servers, seed):
    node, redis = servers.node("--sync", "background"), servers.redis()
    pair = Pair([node.connect(), redis.connect()])
    for client in pair.clients:
        client("HELLO", 2 + seed % 2)
    generator = random.Random(seed)
    for _ in range(12_000):
        pair.compare(random_command(generator))

    assert contents(node.client) == contents(redis.client) != {}
    if seed % 4 < 2:
        node.checkpoint()
    node.stop()
    assert contents(node.start().client) == contents(redis.client)


def test_random_commands_give_the_notifications_that_redis_gives(servers):
    both = servers.node("--sync", "background"), servers.redis()
    generator = random.Random(1)
    commands = [words for words in (random_command(generator) for _ in range(8000))
                if words[0].lower() not in ("multi", "publish")]
    heard = []
    for server in both:
        listener = server.connect()
        listener("PSUBSCRIBE", "*")
        server("CONFIG", "SET", "notify-keyspace-events", "KEA")
        server.client.pipeline(step for words in commands
                               for step in (words, ["PUBLISH", "end", ""]))
        heard.append([list(iter(lambda: listener.read()[2:], ["end", ""])) for _ in commands])
    for words, ours, theirs in zip(commands, *heard):
        assert ours == theirs, words
    assert len({event for step in heard[0] for _, event in step}) > 70


def test_hyperloglogs_count_as_in_redis_and_each_reads_the_others(servers):
    both = servers.node("--sync", "background"), servers.redis()
    pair = Pair([server.connect() for server in both])
    for size in (0, 1, 100, 1500, 30_000):
        for start in range(0, size + 1, 500):
            pair.compare(["pfadd", size, *range(size + start, size + min(start + 500, size))])
        pair.compare(["pfcount", size])
        for server, value in zip(both, [server("GET", size) for server in reversed(both)]):
            server("SET", f"theirs{size}", value.encode(errors="surrogateescape"))
        for words in (["pfadd", f"theirs{size}", size], ["pfadd", f"theirs{size}", "a", "b"],
                      ["pfcount", f"theirs{size}"], ["pfmerge", "all", f"theirs{size}"],
                      ["pfcount", "all", size], ["strlen", size]):
            pair.compare(words)
    for body in (b"", b"\x7f", b"\x7f\xfe", b"\x7f\xff\x80", b"\x7f\xff" * 2):
        pair.compare(["set", "bad", b"HYLL\1" + bytes(10) + b"\x80" + body])
        for words in (["pfcount", "bad"], ["pfcount", "bad", 1], ["pfmerge", "all", "bad"]):
            pair.compare(words)


def test_searches_find_the_places_that_redis_finds(servers):
    both = servers.node("--sync", "background"), servers.redis()
    generator = random.Random(1)

    def point():
        return generator.uniform(-180, 180), generator.uniform(-70, 70)

    places = [word for number in range(4000) for word in (*point(), number)]
    searches = [["GEOSEARCH", "g", "FROMLONLAT", *point(), *shape, "km", "ASC", "WITHDIST"]
                for size in (100, 600, 2000) for _ in range(100)
                for shape in (["BYRADIUS", size], ["BYBOX", size, 2 * size])]
    ours, theirs = (server.client.pipeline([["GEOADD", "g", *places], *searches])
                    for server in both)
    assert ours == theirs and sum(map(len, ours[1:])) > 10_000


def test_large_collections_read_as_in_redis(servers):
    pair = Pair([servers.node("--sync", "background").connect(), servers.redis().connect()])
    generator = random.Random(1)
    for _ in range(2500):
        member, score = f"m{generator.randrange(600)}", generator.randrange(50)
        for words in generator.choice([
            [["hset", "h", member, "v" * (score * 8)], ["sadd", "e", member]],
            [["zadd", "z", score, member], ["zincrby", "z", 0.25, member], ["zrank", "z", member]],
            [["hdel", "h", member], ["srem", "e", member], ["zrem", "z", member]],
            [["rpush", "q", member, "v" * (score ** 3 // 10)],
             ["linsert", "q", "after", member, score]],
            [["lrem", "q", -1, member], ["lset", "q", score, member], ["lindex", "q", -score * 9]],
            [["xadd", "r", "maxlen", "~", 900, "1-*", "f", "v"],
             ["xrevrange", "r", "+", "-", "count", 2]],
            [["append", "s", member * 9], ["setrange", "s", score * 99, member], ["strlen", "s"],
             ["setbit", "b", score ** 3, score % 2], ["bitcount", "b", score, -score, "bit"]],
            [["zrange", "z", score, 99, "byscore", "limit", score, 5], ["zcount", "z", 5, score]],
        ]):
            pair.compare(words)
    for words in (["hgetall", "h"], ["smembers", "e"], ["zinter", 2, "z", "e", "withscores"],
                  ["get", "s"], ["get", "b"], ["rename", "q", "p"], ["lrange", "p", 0, -1],
                  ["rename", "z", "y"], ["zrevrange", "y", 0, -1, "withscores"]):
        pair.compare(words)


@pytest.mark.parametrize("protocol", [2, 3])
def test_scripts_get_the_replies_that_redis_gives(servers, protocol):
    pair = Pair([servers.node("--sync", "background").connect(), servers.redis().connect()])
    for client in pair.clients:
        client("HELLO", protocol)
    for line in Path(__file__).with_name("compared_scripts.txt").read_text().splitlines():
        script = line.replace("\\n", "\n")
        sha = sha1(script.encode()).hexdigest()
        for command in ("evalsha", "eval_ro", "eval", "evalsha_ro", "evalsha"):
            pair.compare([command, sha if "sha" in command else script, 1, "k", "v", b"\0\xff"])
        pair.compare(["script", "load", script])
        pair.compare(["script", "exists", sha, sha.upper(), "x"])


def test_random_commands_in_scripts_get_the_replies_that_redis_gives(servers):
    node, redis = servers.node("--sync", "background"), servers.redis()
    clients = [node.connect(), redis.connect()]
    generator = random.Random(1)
    for turn in range(6000):
        words = random_command(generator)
        script = f"redis.setresp({2 + turn % 2}) return redis.pcall(unpack(ARGV))"
        for client in clients:
            client("HELLO", 2 + turn % 2)
            client.send(encode("EVAL", script, 0, *words))
        ours, theirs = (client.read_typed() for client in clients)
        assert are_alike(words, ours, theirs), (words, ours, theirs)
    assert contents(node.client) == contents(redis.client) != {}


def test_random_patterns_match_as_in_redis(servers):
    pair = Pair([servers.node().connect(), servers.redis().connect()])
    script = """
        local text, pattern, all = ARGV[1], ARGV[2], {}
        pcall(function() for a, b in text:gmatch(pattern) do all[#all + 1] = {a, b} end end)
        return {all, {pcall(text.find, text, pattern, ARGV[3])}, {pcall(text.match, text, pattern)},
                {pcall(text.gsub, text, pattern, ARGV[4])}}"""
    items = [*"aab1 ..^$*+-?()()[]%", "%a", "%D", "%s", "%z", "%.", "%1", "%b()", "%f[%w]", "[a-c]",
             "[^%d]", "[]a-]", "(.-)", "(a*)", "()", "\0"]
    generator = random.Random(1)
    for _ in range(6000):
        text, pattern, form = ("".join(generator.choices(parts, k=generator.randrange(most)))
                               for parts, most in (("aab1 ().]-\0^", 9), (items, 6), ("%%012x", 4)))
        pair.compare(["eval", script, 0, text, pattern, generator.randint(-9, 9), form])


def test_command_describes_each_as_redis_does(servers):
    node, redis = servers.node(), servers.redis()
    for name, arity, flags, *keys in (entry[:6] for entry in node("COMMAND")):
        if name.startswith("crdt."):
            continue
        theirs = redis("COMMAND", "INFO", name)[0]
        assert [arity, *keys] == [theirs[1], *theirs[3:6]], name
        for flag in ("write", "denyoom", "movablekeys", "no_auth", "noscript"):
            assert (flag in flags) == (flag in theirs[2]) or name == "save", (name, flag)
