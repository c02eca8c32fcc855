"""FUNCTION and FCALL on one node, beside Redis."""

import pytest

from nodes import eventually
from program import ROOT, joinery
from resp import Error, encode, pairs

LIBRARY = """#!lua name=shop
local step = 2
redis.register_function('add', function(keys, args)
  return redis.call('INCRBY', keys[1], step * args[1])
end)
redis.register_function{function_name='Peek', description='reads', flags={'no-writes'},
                        callback=function(keys) return {redis.call('GET', keys[1]), #keys} end}
redis.register_function{function_name='cheat', flags={'no-writes', 'allow-stale'},
                        callback=function(keys) return redis.call('DEL', keys[1]) end}
redis.register_function('fail', function() error('on purpose') end)
redis.register_function('late', function() redis.register_function('x', function() end) end)
redis.register_function('spin', function() while true do end end)
"""


def one(name, function="f", result=1):
    return (f"#!lua name={name}\n"
            f"redis.register_function('{function}', function() return {result} end)")


def in_order(reply):
    """Redis lists libraries and functions in no order."""
    if not isinstance(reply, list):
        return reply
    elements = [in_order(each) for each in reply]
    return sorted(elements, key=str) if all(isinstance(each, list) for each in reply) else elements


@pytest.fixture
def both(servers):
    return servers.node(), servers.redis()


def test_functions_get_the_replies_that_redis_gives(both):
    node, redis = both
    codes = {"shop": LIBRARY, "other": one("other"), "clash": one("clash", "ADD"),
             "newer": one("other", "g", 2)}
    for line in """FCALL add 0; FUNCTION LOAD shop; FUNCTION LOAD shop; FUNCTION LOAD NOW shop;
            FCALL add 1 k 5; FCALL ADD 1 k 1; FCALL_RO add 1 k 1; FCALL_RO peek 2 k j;
            FCALL cheat 1 k;
            FCALL fail 0; FCALL add x; FCALL add 2 k; FCALL add -1; FUNCTION LOAD other; FCALL f 0;
            FUNCTION LOAD clash; FUNCTION LOAD REPLACE newer; FCALL f 0; FCALL g 0; FUNCTION LIST;
            FUNCTION LIST WITHCODE LIBRARYNAME O*; FUNCTION LIST LIBRARYNAME; FUNCTION LIST NOW;
            FUNCTION STATS; SCRIPT FLUSH; FLUSHALL; DBSIZE; FCALL g 0; FUNCTION KILL; MULTI;
            FUNCTION DELETE oth; FUNCTION LOAD REPLACE other; FCALL f 0; EXEC; FUNCTION FLUSH NOW;
            FUNCTION RESTORE x; FUNCTION FLUSH ASYNC; FCALL f 0; FUNCTION LIST""".split(";"):
        words = [codes.get(word, word) for word in line.split()]
        assert in_order(node(*words)) == in_order(redis(*words)), line


def test_a_bad_library_gets_the_error_that_redis_gives_and_changes_nothing(both):
    node, redis = both
    head = "#!lua name=a\n"
    node("FUNCTION", "LOAD", one("a"))
    calls = ["()", "(1)", "('f', 1)", "({}, function() end)", "('f-', function() end)",
             "{function_name='f'}", "{callback=function() end}", "{more=1}", "{function_name={}}",
             "{function_name='f', callback=function() end, flags={'x'}}", "{flags=1}",
             "{description={}}", "{callback=1}"]
    for code in ["", "return 1", "#!lua name=a", "#!lua\n", "#!lua name=\n", "#!lua name=a-b\n",
                 "#!js name=a\n", "#!lua name=a name=b\n", "#!lua name=a b\n", head, head + "(",
                 one("a") + one("a")[12:], *(f"{head}redis.register_function{c}" for c in calls)]:
        assert node("FUNCTION", "LOAD", "REPLACE", code) == redis("FUNCTION", "LOAD", code), code
    for code in ("redis.call('SET', 'k', 1)", "x = 1", "error({})"):
        assert "Error registering" in node("FUNCTION", "LOAD", "REPLACE", head + code)
    assert node.client.pipeline([("FCALL", "f", 0), ("DBSIZE",)]) == [1, 0]
    node("FUNCTION", "LOAD", LIBRARY)
    assert "only be called on FUNCTION LOAD" in node("FCALL", "late", 0)


def test_each_restores_the_libraries_that_the_other_dumps(both):
    for source, target in (both, both[::-1]):
        source.client.pipeline([("FUNCTION", "FLUSH"), ("FUNCTION", "LOAD", LIBRARY),
                                ("FUNCTION", "LOAD", one("other"))])
        target.client.pipeline([("FUNCTION", "FLUSH"), ("FUNCTION", "LOAD", one("other", "g")),
                                ("FUNCTION", "LOAD", one("own", "h"))])
        restore = ("FUNCTION", "RESTORE", source("FUNCTION", "DUMP"))
        assert target(*restore) == Error("ERR Library other already exists")
        assert len(target("FUNCTION", "LIST")) == 2
        assert target.client.pipeline([(*restore, "REPLACE"), ("FCALL", "f", 0), ("FCALL", "h", 0),
                                       (*restore, "FLUSH")]) == ["OK", 1, 1, "OK"]
        assert in_order(target("FUNCTION", "LIST")) == in_order(source("FUNCTION", "LIST"))


@pytest.mark.parametrize("has_checkpoint", [False, True])
def test_a_library_outlives_a_crash_and_eviction_and_is_no_key(servers, has_checkpoint):
    node = servers.node("--max-memory", "1mb", "--eviction", "allkeys-random")
    listener = node.connect()
    node("CONFIG", "SET", "notify-keyspace-events", "KEAn")
    listener("PSUBSCRIBE", "*")
    node("FUNCTION", "LOAD", LIBRARY)
    node("PUBLISH", "first", "")
    assert listener.read()[2] == "first"
    assert not any(name.startswith("db") for name in node.info())
    node.client.pipeline(("SET", number, "x" * 10_000) for number in range(1000))
    if has_checkpoint:
        node.checkpoint()
    node.kill()
    assert node.start()("FCALL", "add", 1, "k", 2) == 4


def test_a_busy_function_is_shown_and_can_be_killed(servers):
    node = servers.node("--max-script-millis", 4000)
    node("FUNCTION", "LOAD", LIBRARY)
    runner = node.connect()
    runner.send(encode("FCALL", "spin", 0, "why"))
    running = pairs(eventually(lambda: node("FUNCTION", "STATS")[1]))
    assert running["command"] == ["FCALL", "spin", "0", "why"]
    assert node("FUNCTION", "KILL") == "OK"
    assert "killed by user" in runner.read()


def test_a_library_that_never_finishes_loading_is_stopped(servers):
    node = servers.node("--max-script-millis", 100)
    assert "was stopped" in node("FUNCTION", "LOAD", "#!lua name=a\nwhile true do end")
    assert node("FUNCTION", "LIST") == []


def test_the_golden_backup_has_a_library_and_an_imports_position(servers, tmp_path):
    joinery("restore", ROOT / "tests/server/golden/backup-2-system", "--dir", tmp_path / "server0")
    node = servers.node("--clock", "logical")
    assert node("FCALL", "f", 0) == 7
    assert node("CRDT.IMPORT", "POSITION", "source") == "1 history 500 0 1 0"


def test_a_transaction_that_runs_out_of_time_does_not_cost_a_library(servers):
    node = servers.node("--max-script-millis", 100)
    node.client.pipeline([("FUNCTION", "LOAD", one("a")), ("MULTI",),
                          ("EVAL", "while true do end", 0), ("FCALL", "f", 0), ("EXEC",)])
    assert node("FCALL", "f", 0) == 1
