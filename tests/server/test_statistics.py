"""What INFO, LATENCY, MEMORY and OBJECT tell, and redis-cli's modes that read them."""

import subprocess
import time

from nodes import eventually
from program import execute
from resp import encode, info_fields, pairs


def test_errors_and_calls_are_counted_as_in_redis_until_they_are_reset(servers):
    counts = []
    for server in (servers.node(), servers.redis()):
        server.client.pipeline([("GET", "before"), ("NOSUCH",), ("CONFIG", "RESETSTAT")])
        server.client.pipeline([
            ("SET", "k", "v"), ("INCR", "k"), ("INCR",), ("NOSUCH",), ("LPUSH", "k", 1), ("MULTI",),
            ("INCR", "k"), ("GET", "k"), ("EXEC",), ("EVAL", "return redis.call('get', 'k')", 0),
            ("EVAL", "return redis.error_reply('MINE oops')", 0)])
        lines = server("INFO", "all").splitlines()
        info = dict(line.split(":", 1) for line in lines if ":" in line)
        counts.append({name: [part for part in value.split(",") if not part.startswith("usec")]
                       for name, value in info.items()
                       if name.startswith(("errorstat", "cmdstat", "keyspace_", "total_error",
                                           "total_commands"))})
    assert counts[0] == counts[1] and len(counts[0]) > 12


def test_a_script_cannot_fill_the_error_counts_with_its_own_text(node):
    for code in ["a:b", "X" * 100, *(f"CODE{n}" for n in range(300))]:
        node("EVAL", "return redis.error_reply(ARGV[1] .. ' oops')", 0, code)
    counts = {name: value for name, value in node.info().items() if name.startswith("errorstat")}
    assert len(counts) == 128 and counts["errorstat_ERR"] == "count=175"


def test_latency_keeps_what_was_slow_and_a_histogram_of_all(node):
    spin = ("local function now() local t = redis.call('time') return t[1] * 1e6 + t[2] end "
            "local began = now() while now() - began < 30000 do end")
    node("CONFIG", "SET", "latency-monitor-threshold", 25)
    node("EVAL", spin, 0)
    latest = {event: times for event, _, *times in node("LATENCY", "LATEST")}
    assert latest["command"][1] >= 30 and node("LATENCY", "HISTORY", "command")[0][1] >= 30
    assert "#" in node("LATENCY", "GRAPH", "command") and "SLOWLOG" in node("LATENCY", "DOCTOR")
    histogram = pairs(pairs(node("LATENCY", "HISTOGRAM", "EVAL", "nosuch"))["eval"])
    (limit, count), = pairs(histogram["histogram_usec"]).items()
    assert count == histogram["calls"] == 1 and limit // 2 <= latest["command"][0] * 1000 + 999
    assert limit > latest["command"][0] * 1000
    median = float(node.info()["latency_percentiles_usec_eval"].split(",")[0][4:])
    assert 1 <= median / 1000 / latest["command"][0] < 1.2
    assert node("LATENCY", "RESET", "command", "nosuch") == 1


def test_the_keys_memory_adds_up_to_what_is_used(node):
    before = node.info()["used_memory"]
    node.client.pipeline([("SET", "s", "x" * 100_000), ("HSET", "h", *range(20_000)),
                          ("ZADD", "z", *range(20_000)), ("RPUSH", "l", *range(20_000))])
    added = node.info()["used_memory"] - before
    assert 0.95 < sum(node("MEMORY", "USAGE", key) for key in "shzl") / added <= 1
    assert node("MEMORY", "USAGE", "nosuch") is None is node("OBJECT", "ENCODING", "nosuch")
    assert [node("OBJECT", "ENCODING", key) for key in "shzl"] == [
        "raw", "hashtable", "skiplist", "quicklist"]
    stats = pairs(node("MEMORY", "STATS"))
    assert stats["keys.count"] == 4 and stats["peak.allocated"] >= stats["total.allocated"] > added


def test_the_average_time_to_live_is_of_the_keys_that_have_one(node):
    node.client.pipeline(("SET", n, 1, *(["EX", 1000] if n % 4 else [])) for n in range(100))
    assert 800_000 < int(node.info()["db0"].rpartition("=")[2]) <= 1_000_000


def test_redis_cli_finds_large_keys_and_hot_ones_and_shows_statistics(node):
    cli = ["redis-cli", "-p", str(node.port)]
    node("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu")
    node.client.pipeline([("SET", "large", "x" * 9000), *(("SET", n, 1) for n in range(50)),
                          *[("GET", 7)] * 2000])
    assert "Biggest string found '\"large\"'" in execute(*cli, "--memkeys").stdout
    hottest = execute(*cli, "--hotkeys").stdout.split("summary")[1].split("hot key")[1]
    assert 'keyname: "7"' in hottest
    with subprocess.Popen(["stdbuf", "-oL", *cli, "--stat"], stdout=subprocess.PIPE) as stat:
        lines = [stat.stdout.readline() for _ in range(3)]
        stat.kill()
    assert lines[2].split()[0] == b"51" and node("ROLE") == ["master", 0, []]
    eventually(lambda: node("PING") and node.info()["instantaneous_ops_per_sec"] > 0)


def test_info_does_not_stop_the_server_to_count_very_many_keys_that_have_just_expired(node):
    count, began = 100_000, time.monotonic()
    node("EVAL", "for n = 1, ARGV[1] do redis.call('SET', n, 'v') end", 0, count)
    seconds = 2 + int(4 * (time.monotonic() - began))  # Ample for the next script.
    node("EVAL", "for n = 1, ARGV[1] do redis.call('EXPIRE', n, ARGV[2]) end", 0, count, seconds)
    node.freeze()
    time.sleep(seconds + 0.1)
    node.client.send(encode("INFO") * 2)
    node.thaw()
    node.client.read()
    assert info_fields(node.client.read())["expired_keys"] < count
    assert node("DBSIZE") == 0
