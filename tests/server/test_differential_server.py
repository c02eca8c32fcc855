"""Commands on the server and its clients, which have to get the replies that Redis gives."""

import re

import pytest

from nodes import eventually
from program import execute
from resp import Error, encode, pairs


@pytest.fixture
def both(servers):
    return servers.node(), servers.redis()


def typed(server, *words):
    server.client.send(encode(*words))
    return server.client.read_typed()


def without_notes(key_spec):
    kind, fields = key_spec
    return kind, fields[2:] if fields[0] == ("$", "notes") else fields


@pytest.mark.parametrize("protocol", [2, 3])
def test_command_info_has_the_flags_categories_and_key_specs_of_redis(both, protocol):
    node, redis = both
    for server in both:
        server("HELLO", protocol)
    names = set(node("COMMAND", "LIST")) & set(redis("COMMAND", "LIST"))
    assert {"get", "client", "client|help"} < names
    for name in names:
        ours, theirs = (typed(server, "COMMAND", "INFO", name)[1][0][1] for server in both)
        if name == "exec":  # Here the slow log has the transaction, and not its steps.
            theirs[2][1].remove(("+", "skip_slowlog"))
        assert ours[:8] == theirs[:8]
        assert ours[8] == (theirs[8][0], [without_notes(spec) for spec in theirs[8][1]]), name
        assert ours[9][0] == theirs[9][0], name
    for category in [*redis("ACL", "CAT"), "Hash", "nosuch"]:
        ours, theirs = (set(server("COMMAND", "LIST", "FILTERBY", "ACLCAT", category)) & names
                        for server in both)
        assert ours == theirs, category


def leaves(described):
    """The keywords of a command's arguments, and the types of its values, in order."""
    for argument in map(pairs, described.get("arguments", [])):
        yield from argument.get("token", "").upper().split()
        yield from leaves(argument)
        if argument["type"] not in ("pure-token", "block", "oneof"):
            yield argument["type"]


def all_docs(server):
    docs = {name: pairs(each) for name, each in pairs(server("COMMAND", "DOCS")).items()}
    for parent in list(docs.values()):
        docs |= {name: pairs(each) for name, each in pairs(parent.get("subcommands", [])).items()}
    return docs


def test_command_docs_has_every_command_with_the_arguments_that_redis_gives(both):
    ours, theirs = map(all_docs, both)
    assert set(ours) == set(both[0]("COMMAND", "LIST"))
    for name in ours.keys() & theirs.keys():
        assert list(leaves(ours[name])) == list(leaves(theirs[name])), name
    shown = execute("redis-cli", "-p", both[0].port, "help", "zadd").stdout
    assert "key [NX|XX] [GT|LT] [CH] [INCR] score member [score member ...]" in shown


def test_the_keys_of_every_command_are_those_that_redis_finds(both):
    node, redis = both
    endings = ["k", "k v", "k v get", "a b c d e", "0 a", "1 a b", "2 a b", "3 a b", "-1 a", "x a",
               "t 0 a", "t 1 a", "t 2 a b c", "t 3 a b", "t -1 a", "t x a", "t 99999999999999 a"]
    asked = [("COMMAND", form, name, *ending.split())
             for name in node("COMMAND", "LIST") if not name.startswith("crdt.")
             for form in ("GETKEYS", "GETKEYSANDFLAGS") for ending in endings]
    for start in range(0, len(asked), 500):
        some = asked[start:start + 500]
        for words, ours, theirs in zip(some, *(server.client.pipeline(some) for server in both)):
            assert ours == theirs, words


def test_unknown_and_contradictory_options_are_refused_as_in_redis(both):
    node, redis = both
    for line in """
            SHUTDOWN SAVE NOSAVE; SHUTDOWN nosave NOW save; SHUTDOWN ABORT; SHUTDOWN ABORT NOW;
            SHUTDOWN LATER; FLUSHALL SYNC ASYNC; SCRIPT FLUSH SYNC ASYNC; BGSAVE SCHEDULE NOW;
            CLIENT LIST TYPE nosuch; CLIENT LIST TYPE master; CLIENT LIST TYPE PubSub;
            CLIENT LIST USER default; CLIENT LIST ID x; CLIENT LIST ID 0; CLIENT KILL TYPE nosuch;
            CLIENT KILL TYPE slave SKIPME no; CLIENT KILL USER nosuch; CLIENT KILL USER Default;
            CLIENT KILL USER default TYPE normal; CLIENT KILL ID 5 TYPE; CLIENT KILL ID 0;
            CLIENT KILL SKIPME no SKIPME yes; CLIENT KILL SKIPME maybe; CLIENT KILL AGE 1;
            CLIENT NO-EVICT maybe; CLIENT HELP me; CLIENT nosuch; CLIENT|ID; SLOWLOG get 1 2;
            COMMAND LIST FILTERBY MODULE m; COMMAND LIST FILTERBY nosuch x; COMMAND GETKEYS GET;
            COMMAND GETKEYS CLIENT ID; COMMAND GETKEYS nosuch k; COMMAND GETKEYS ZUNION 1x a;
            PING""".split(";"):
        assert node(*line.split()) == redis(*line.split()), line


def test_client_info_has_the_fields_of_redis_in_their_order(both):
    described = []
    for server in both:
        other = server.connect()
        number = other("CLIENT", "ID")
        other.pipeline([("CLIENT", "NO-EVICT", "ON"), ("MULTI",), ("SET", "k", "v" * 1000)])
        fields = dict(field.split("=") for field in server("CLIENT", "LIST", "ID", number).split())
        assert int(fields["fd"]) > 2 and int(fields["tot-mem"]) >= int(fields["multi-mem"]) > 1000
        described.append(fields)
    ours, theirs = described
    assert list(ours) == [*theirs, "lib-name", "lib-ver"]
    for name in ("flags", "multi", "events", "cmd", "user", "redir", "resp", "omem"):
        assert ours[name] == theirs[name], name


def test_zscan_spells_large_scores_as_redis_does(both):
    scores = ["1e16", "1e17", "-1e17", "1.5e17", 2**62, -2**62, 2**62 + 1024, "1e19", "inf", 0.1]
    for key, padding in (("small", []), ("long", ["x" * 65]), ("many", range(128))):
        members = [*((score, f"m{score}") for score in scores), *((0, name) for name in padding)]
        found = []
        for server in both:
            server("ZADD", key, *(word for member in members for word in member))
            flat = server("ZSCAN", key, 0, "COUNT", 1000)[1]
            found.append(dict(zip(flat[::2], flat[1::2])))
        assert found[0] == found[1], key


def test_before_auth_a_long_array_is_refused_as_in_redis(servers):
    both = servers.node("--password", "p"), servers.redis("--requirepass", "p")
    for request in (b"*100\r\n", b"*11\r\n", encode("DEL", *"abcdefghi"),
                    encode("AUTH", "p") + encode("DEL", *range(100))):
        replies = []
        for server in both:
            client = server.connect()
            client.send(request)
            replies.append([client.read() for _ in range(1 + request.count(b"AUTH"))])
        assert replies[0] == replies[1]


def test_while_a_script_is_busy_clients_are_answered_as_in_redis(servers):
    replies = []
    for server in (servers.node("--max-script-millis", 6000),
                   servers.redis("--busy-reply-threshold", 10)):
        runner, queued = server.connect(), server.connect()
        queued.pipeline([("MULTI",), ("SET", "k", 1)])
        runner.send(encode("EVAL", "local unused\nwhile true do end", 0))
        eventually(lambda: isinstance(server("PING"), Error))
        lines = re.split(r";\s*", """UNWATCH; WATCH k; EXEC; MULTI; UNWATCH; EXEC; MULTI; GET k;
            EXEC; MULTI; DISCARD; SELECT 1; CLIENT HELP; RESET; SCRIPT KILL""")
        replies.append([queued("EXEC"), *server.client.pipeline(map(str.split, lines)),
                        runner.read()])
    assert replies[0] == replies[1]
