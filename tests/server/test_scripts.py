"""What scripts may not do, and what bounds them. test_differential.py compares the rest."""

import pytest

from members import Cluster
from nodes import eventually
from resp import Error, encode


def run(node, script, *arguments):
    return node("EVAL", script, 0, *arguments)


@pytest.mark.parametrize("name", ["io", "os", "debug", "package", "require", "module", "dofile",
                                  "loadfile", "load", "getfenv", "setfenv", "newproxy", "print"])
def test_nothing_reaches_outside(node, name):
    assert "nonexistent global" in run(node, f"return loadstring('return {name}')()").text


def test_bytecode_can_be_neither_made_nor_run(node):
    assert run(node, "return {type(string.dump), type(('').dump)}") == ["nil", "nil"]
    assert "unexpected symbol" in run(node, b"\x1bLuaQ\x00\x01\x04\x08\x04\x08\x00").text
    assert "unexpected symbol" in run(node, "return select(2, loadstring(ARGV[1]))", b"\x1bLuaQ")


def test_a_script_leaves_nothing_for_the_next(node):
    for attempt in ["rawset(_G, 'left', 1)", "rawset(string, 'upper', string.lower)",
                    "table.insert(math, 1)", "rawset(_G, 'redis', {})", "KEYS[1] = 1",
                    "getmetatable('').__index.upper = nil", "getmetatable(_G).__index.type = nil",
                    "setmetatable(cjson, {})", "collectgarbage('stop')", "redis.setresp(3)",
                    "cjson.encode_max_depth(1)", "redis.call('select', 1)", "coroutine.wrap = 1"]:
        run(node, attempt + " error('and then it fails')")
        assert run(node, """return {
            rawget(_G, 'left') or 0, string.upper('a'), ('a'):upper(), #math, #KEYS,
            cjson.encode({{}}), type(redis.call('get', 'none')), type(coroutine.wrap)}
            """) == [0, "A", "A", 0, 0, "[{}]", "boolean", "function"], attempt
    draws = [[run(node, "math.randomseed(1)"), run(node, "return math.random(1e9)")] for _ in "12"]
    assert draws[0] != draws[1]


def test_whatever_does_not_end_is_stopped(servers):
    node = servers.node("--max-script-millis", 100)
    for script in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function f() while true do end end while true do xpcall(f, f) end",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "coroutine.wrap(function() while true do end end)()",
        "return ('a'):rep(1e4):find(('a*'):rep(9) .. 'b')",
        "return ('('):rep(1e7):gsub('%b()', '')",
        "local t, s = {}, ('a'):rep(1e7) for i = 1, 1e5 do t[i] = s end table.sort(t)",
        "while true do (''):rep(2^31 - 1) end",
        "local t = {} for i = 1, 80 do t = {t, t} end return t",
        "return loadstring('local a return ' .. ('a and '):rep(3e6) .. 'a')",
        "while true do redis.call('incr', 'n') end",
    ]:
        assert "stopped after 100 ms" in run(node, script).text, script
    assert int(node("GET", "n")) > 0 and run(node, "return 1") == 1


@pytest.mark.parametrize("script, cause", [
    ("local t, s = {}, ('x'):rep(1e5) for i = 1, 1e9 do t[i] = s .. i end", "more than 256 MiB"),
    ("for i = 1, 1e9 do rawset(_G, i, i) end", "more than 256 MiB"),
    ("local t = {} t[1] = t return t", "nested more than 1000"),
    ("local function f() return 1 + f() end f()", "stack overflow"),
    ("local function f() return ('a'):gsub('.', f) end f()", "stack overflow"),
    ("return ('a'):rep(1e5):find(('.?'):rep(1e5))", "pattern too complex"),
    ("local t = {} for i = 1, 80 do t = {t, t} end return cjson.encode(t)", "more than 16 MiB"),
    ("return cjson.decode(('['):rep(1e5))", "too many nested"),
    ("return unpack({}, -2^31, 2^31 - 1)", "too many results"),
    ("table.insert({}, -2^31, 1)", "out of bounds"),
    ("local s = ('x'):rep(2^24) while true do redis.call('set', 'k', s) end", "written 256 MiB"),
    ("for i = 1, 20 do redis.call('setrange', i, 2^24, 'x') end", "written 256 MiB"),
    ("error({})", "unknown error"),
    (" " * (4 * 2**20 + 1), "at most 4 MiB"),
    ("return redis.call('debug', 'sleep', 0)", "does not support this command"),
    ("return cmsgpack.unpack(('\\145'):rep(2000))", "nested more than 1000 deep"),
    ("local t = {('x'):rep(2^20)} for i = 1, 9 do t = {t, t} end return cmsgpack.pack(t)",
     "64 MiB"),
    ("cjson.decode_max_depth(10^6)", "between 1 and 1000"),
    ("return redis.call('crdt.retire', 'b')", "not allowed from script"),
    ("redis.set_repl(0)", "replicates every write"),
], ids=lambda text: text[:30])
def test_a_limit_is_an_error_and_no_more(servers, script, cause):
    node = servers.node("--max-script-millis", 600_000)
    assert cause in run(node, script).text
    assert run(node, "return #('x'):rep(1e7)") == 10**7


def test_the_cache_is_bounded_and_keeps_loaded_scripts_longest(node):
    loaded = node("SCRIPT", "LOAD", "return 'kept'")
    node.client.pipeline(("EVAL", f"return {number}", 0) for number in range(10_100))
    assert node.info()["number_of_cached_scripts"] == 10_000
    for number in range(40):
        run(node, f"return #'{number}{'x' * 2**20}'")
    assert node.info()["number_of_cached_scripts"] < 40
    assert node("EVALSHA", loaded.upper(), 0) == "kept"


def test_the_scripts_of_a_transaction_share_their_time(servers):
    node = servers.node("--max-script-millis", 100)
    replies = node.client.pipeline(
        [("MULTI",), *[("EVAL", "while true do end", 0)] * 10_000, ("EXEC",)])[-1]
    assert len(replies) == 10_000 and "stopped after" in replies[-1].text


def is_busy(client):
    return isinstance(reply := client("PING"), Error) and reply.text.startswith("BUSY")


def test_a_long_script_lets_others_hear_so_and_kill_it(servers):
    node = servers.node("--max-script-millis", 6000)
    runner = node.connect()
    runner.send(encode("EVAL", "while true do end", 0))
    eventually(lambda: is_busy(node))
    runner.send(encode("PING"))
    assert node.connect()("SCRIPT", "KILL") == "OK"
    assert "killed by user" in runner.read().text and runner.read() == "PONG"
    assert "NOTBUSY" in node("SCRIPT", "KILL").text
    runner.send(encode("EVAL", "while true do end", 0))
    eventually(lambda: is_busy(node))
    node.stop()
    assert "shutting down" in runner.read().text


def test_nothing_comes_between_the_steps_of_a_long_script(servers):
    cluster = Cluster(servers, "ab", ["--max-script-millis", 4000]).start()
    a, b = cluster
    runner, other = a.connect(), a.connect()
    other.pipeline([("MULTI",), ("SET", "k", "by a transaction"), ("AUTH", "default", "")])
    runner.send(encode("EVAL", """
        redis.call('set', 'brief', 1, 'px', 1)
        while redis.call('exists', 'k', 'brief') == 1 do end""", 0))
    eventually(lambda: is_busy(a))
    assert "BUSY" in other("EXEC").text and "UNKILLABLE" in a("SCRIPT", "KILL").text
    b("SET", "k", "by a peer")
    assert "what it had written stays" in runner.read().text
    cluster.converge()
    assert a("GET", "k") == "by a peer"


def test_a_scripts_effects_replicate_as_one_batch_and_add_up(servers):
    cluster = Cluster(servers, "ab").start()
    a, b = cluster
    cluster.cut()
    script = """for i = 1, 3000 do redis.call('set', ARGV[1] .. i, ('x'):rep(200)) end
                redis.call('set', ARGV[1], math.random(1e9)) return redis.call('incr', 'n')"""
    before = a.info()["batches"]
    assert [run(member, script, member.name) for member in cluster] == [1, 1]
    assert a.info()["batches"] == before + 1
    assert a("WAIT", 1, 50) == 0
    cluster.mend()
    assert a("WAIT", 1, 50_000) == 1 and b("GET", "a") == a("GET", "a")
    cluster.converge()
    assert b("GET", "n") == "2"
    a.kill()
    assert a.start()("DBSIZE") == 6003


def test_short_of_memory_a_script_is_refused_before_it_writes_or_not_at_all(servers):
    node = servers.node("--max-memory", "100kb")
    assert run(node, "for i = 1, 3 do redis.call('set', i, ('x'):rep(1e5)) end return 3") == 3
    assert run(node, "redis.call('set', 'more', 1)").text.startswith("OOM")
    assert run(node, "#!lua\nreturn 1").text.startswith("OOM")
    assert run(node, "#!lua flags=allow-oom\nreturn redis.call('incr', 'n')") == 1
    assert run(node, "return redis.call('del', 1, 2, 3)") == 3


def test_cjsons_settings_end_with_the_script(node):
    assert run(node, "cjson.encode_number_precision(2) return cjson.encode(1.234)") == "1.2"
    assert run(node, "return cjson.encode(1.234)") == "1.234"


def test_what_a_script_logs_is_one_line_and_bounded(node):
    run(node, "for i = 1, 5000 do redis.log(redis.LOG_WARNING, 'two\\nlines', i) end")
    node.stop()
    assert node.log().count("a script says: two?lines") == 1000


def test_info_counts_the_memory_that_lua_holds_and_not_its_garbage(node):
    run(node, "for i = 1, 100 do local garbage = ('x'):rep(1e6) .. i end")
    assert node.info()["used_memory_lua"] < 20_000_000
