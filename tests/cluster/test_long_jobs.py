"""Jobs that run in slices, as clients see them: whole or not at all."""

from members import Cluster
from nodes import eventually
from resp import encode

SIZE = 20_000


def names(count=SIZE):
    return [f"element:{number:030}" for number in range(count)]


def watch(node, commands, last):
    """Runs the commands as one pipeline until they give `last`, and returns all that they gave."""
    seen = []
    eventually(lambda: seen.append(node.client.pipeline(commands)) or seen[-1] == last, pause=0)
    return seen


def test_a_peers_large_batch_is_never_seen_in_part(servers, transport):
    a, b = transport(servers, "ab").start()
    commands = [("MULTI",), ("SET", "first", 1), ("SADD", "set", *names()), ("SET", "last", 1),
                ("EXEC",)]
    a.client.send(b"".join(encode(*words) for words in commands))
    readers = {
        ("MGET", "first", "last"): ([None, None], ["1", "1"]),
        ("SCARD", "set"): (0, SIZE),
        ("DBSIZE",): (0, 3),
        ("EVAL", "return redis.call('EXISTS', 'first', 'last')", 1, "last"): (0, 2),
        ("COPY", "first", "first", "DB", 1, "REPLACE"): (0, 1),
    }
    seen = watch(b, list(readers), [after for _, after in readers.values()])
    ages = [states.index(reply)
            for replies in seen for reply, states in zip(replies, readers.values())]
    assert ages == sorted(ages)


def test_a_deletion_from_the_middle_of_a_sets_life_leaves_the_later_members(servers):
    a, b = cluster = Cluster(servers, "ab", ["--paused"]).start()
    b("SADD", "set", *names())
    a("DEL", "set")
    b("SADD", "set", *range(1000))
    for member in cluster:
        member("CRDT.RESUME")
    seen = watch(b, [("SCARD", "set")], [1000])
    assert {size for size, in seen} <= {SIZE + 1000, 1000}
    cluster.converge()


def test_a_flush_is_one_write_and_survives_a_crash(servers):
    a, b = cluster = Cluster(servers, "ab").start()
    a("MSET", *(word for name in names() for word in (name, 1)))
    cluster.converge()
    flusher = a.connect()
    flusher.send(encode("FLUSHALL", "ASYNC") + encode("SET", "after", 1))
    ends = ("EXISTS", names(1)[0], names()[-1])
    for member in cluster:
        assert {count for count, in watch(member, [ends], [0])} <= {2, 0}
    assert [flusher.read(), flusher.read()] == ["OK", "OK"]
    a.kill()
    assert a.start()("KEYS", "*") == ["after"]
    cluster.converge()


def test_expired_keys_are_not_counted_while_a_member_is_away(servers):
    a = Cluster(servers, "ab")["a"].start()
    a("SET", "kept", 1, "EX", 1000)
    a.client.pipeline(("SET", name, 1, "PX", 300) for name in names(5000))
    eventually(lambda: a("DBSIZE") == 1)
    assert a.info()["db0"].startswith("keys=1,expires=1,")
    assert (a("RANDOMKEY"), a("SCAN", 0, "COUNT", 2)) == ("kept", ["0", ["kept"]])


def test_a_script_can_keep_a_cursor_as_a_number(node):
    node("MSET", *(word for number in range(11) for word in (number, 1)))
    assert node("EVAL", """
        local cursor, count = 0, 0
        repeat
          local page = redis.call('SCAN', tostring(cursor), 'COUNT', 2)
          cursor, count = tonumber(page[1]), count + #page[2]
        until cursor == 0
        return count""", 0) == 11
