"""What a comparison with Redis cannot show: time, several clients, chance, and CRDT.*."""

import random
import re
from collections import Counter

import pytest

from nodes import eventually
from program import ROOT
from resp import Error, pairs


def test_a_key_expires_and_its_next_life_has_no_deadline(node):
    node.client.pipeline([("HSET", "h", "f", 1), ("PEXPIRE", "h", 30), ("SET", "n", 7, "PX", 30)])
    eventually(lambda: node("EXISTS", "h", "n") == 0)
    assert node.client.pipeline([("DBSIZE",), ("HSET", "h", "g", 2), ("INCR", "n")]) == [0, 1, 1]
    assert [node("HKEYS", "h"), node("TTL", "h"), node("TTL", "n")] == [["g"], -1, -1]


def test_a_deadline_in_the_past_leaves_no_key(node):
    assert node.client.pipeline([("SET", "k", "v", "PXAT", 1), ("GET", "k")]) == ["OK", None]


@pytest.mark.parametrize("write, is_seen", [
    (["SET", "k", "same"], True), (["DEL", "k"], True), (["PEXPIRE", "k", 10**7], True),
    (["FLUSHALL"], True), (["CRDT.RESET", "k"], True), (["SET", "other", 1], False),
    (["SET", "k", "x", "NX"], False), (["PERSIST", "k"], False)])
def test_watch_sees_another_clients_write(node, write, is_seen):
    node.client.pipeline([("SET", "k", "same"), ("WATCH", "k")])
    node.connect()(*write)
    replies = node.client.pipeline([("MULTI",), ("INCR", "n"), ("EXEC",)])
    assert replies[-1] == (None if is_seen else [1])


def test_watch_sees_a_key_expire(node):
    node.client.pipeline([("SET", "k", 1, "PX", 500), ("WATCH", "k")])
    eventually(lambda: node("EXISTS", "k") == 0)
    assert node.client.pipeline([("MULTI",), ("EXEC",)])[-1] is None


@pytest.mark.parametrize("scan, add, remove", [
    (["SCAN"], lambda name: ("SET", name, 1), lambda name: ("DEL", name)),
    (["SSCAN", "s"], lambda name: ("SADD", "s", name), lambda name: ("SREM", "s", name)),
], ids=["keys", "members"])
def test_a_scan_gives_all_that_stayed_while_the_table_grows_and_shrinks(node, scan, add, remove):
    staying = {f"stays{number}" for number in range(1500)}
    node.client.pipeline(map(add, staying))
    seen, cursor, step = [], "0", 0
    while step == 0 or cursor != "0":
        cursor, names = node(*scan, cursor, "COUNT", 100, "MATCH", "stays*")
        seen += names
        change = add if step // 10 % 2 == 0 else remove
        node.client.pipeline(change(f"{step % 10}-{number}") for number in range(700))
        step += 1
    assert sorted(seen) == sorted(staying)


@pytest.mark.parametrize("size", [5, 300])
def test_random_members_are_members_and_each_turns_up(node, size):
    members = {f"m{number}" for number in range(size)}
    node("SADD", "s", *members, "gone")
    node("SREM", "s", "gone")
    assert set(Counter(node("SRANDMEMBER", "s", -100 * size))) == members
    assert len(set(node("SRANDMEMBER", "s", size // 4)) & members) == size // 4
    popped = node("SPOP", "s", 3) + [node("SPOP", "s")]
    assert sorted(popped + node("SMEMBERS", "s")) == sorted(members)


def test_a_pattern_with_many_stars_is_quick_to_fail(node):
    node("SET", "a" * 2000, 1)
    assert node("KEYS", "a*" * 200 + "b") == []


def test_reset_opens_an_epoch_in_which_the_key_counts_from_zero(node):
    node.client.pipeline([("INCRBY", "n", 5), ("EXPIRE", "n", 1000), ("HSET", "h", "f", 1)])
    assert [node("CRDT.RESET", key) for key in "nnh"] == [1, 2, 1]
    assert node("EXISTS", "n", "h") == 0
    assert [node("INCR", "n"), node("TTL", "n")] == [1, -1]
    assert pairs(node("CRDT.INSPECT", "n"))["epoch"] == 2


def test_inspect_shows_the_register_and_the_slots(servers):
    node = servers.node("--clock", "logical", "--name", "paris")
    node.client.pipeline([("HELLO", 3), ("SET", "n", 10), ("INCRBY", "n", 2), ("INCR", "n"),
                          ("ZINCRBY", "z", 1.5, "m")])
    assert node("CRDT.INSPECT", "n") == {
        "type": "string", "value": "13", "register": "10", "clock": 1, "writer": "paris",
        "epoch": 0, "slots": [{"clock": 2, "writer": "paris", "version": 2, "total": "3"}],
        "deadline": None, "hidden": []}
    assert node("CRDT.INSPECT", "z", "m")["slots"][0]["total"] == "1.5"
    assert node.info()["clock"] == 3
    assert node("EXPIRE", "n", 5) == node("SET", "n", 1, "EX", 5) == Error(
        "ERR expiry needs wall time, which --clock logical ignores")


def test_the_digest_is_of_what_keys_read_as_and_not_of_how_they_came_to(servers):
    a, b = servers.node(), servers.node("--name", "b")
    members = list(range(300))
    a.client.pipeline([("INCRBY", "n", 5), ("SADD", "s", *members), ("SET", "x", 1), ("DEL", "x")])
    b.client.pipeline([("SADD", "s", *random.Random(1).sample(members, 300)), ("SET", "n", 5)])
    digests = [a("CRDT.DIGEST")]
    assert b("CRDT.DIGEST") == digests[0]
    for change in (["SREM", "s", 7], ["EXPIRE", "n", 999], ["MOVE", "n", 1], ["RENAME", "s", "t"]):
        a(*change)
        digests.append(a("CRDT.DIGEST"))
    assert len(set(digests)) == len(digests)


def test_the_reference_lists_just_the_commands_that_there_are(node):
    page = (ROOT / "docs/server/commands.md").read_text()
    table = page[page.index("| family |"):].split("\n\n")[0]
    assert {name.lower() for name in re.findall(r"`([A-Z._]+)", table)} == {
        entry[0] for entry in node("COMMAND")}
