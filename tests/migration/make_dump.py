"""Usage: make_dump.py SERVER FILE. Has that Redis or Valkey save a small dump of every encoding.

The files in `dumps` are from this, and are named for the servers that wrote them."""

import shutil
import sys
import tempfile
from pathlib import Path

FAR = 4_000_000_000_000
NUMBERS = [0, 12, 13, -1, 127, 128, -4096, 4096, -40_000, 2**23, 2**31, -2**63, 2**63, "007"]
# So that a few elements fill the packed forms.
FLAGS = ["--hash-max-ziplist-entries", 20, "--zset-max-ziplist-entries", 20,
         "--list-max-ziplist-size", 8, "--list-compress-depth", 1, "--stream-node-max-entries", 3,
         "--maxmemory-policy", "allkeys-lfu"]
EVERY_VERSION = [
    *(("SET", number, number) for number in NUMBERS),
    ("SET", b"\0\xff", ""), ("SET", "long", "ab" * 9000), ("PEXPIREAT", "long", FAR),
    ("RPUSH", "list", *NUMBERS, "x" * 64, "y" * 300, "z" * 5000, "w" * 17_000, *NUMBERS),
    ("SADD", "short integers", 1, -2), ("SADD", "integers", 2**20, 3), ("SADD", "wide", -2**40, 4),
    ("SADD", "set", "a", ""), ("SADD", "large set", "x" * 70, *NUMBERS),
    ("HSET", "hash", *NUMBERS), ("HSET", "large hash", *range(60)), ("PEXPIREAT", "hash", FAR),
    ("ZADD", "zset", 0.1, "a", "inf", "b", "-inf", "c", -7, "d", "1e300", "e"),
    ("ZADD", "large zset", *range(60), "-inf", "least", 0.1, "tenth"),
    *(("XADD", "stream", f"{n}-{9 - n}", "f", n, *(["g", ""] * (n % 2))) for n in range(1, 9)),
    ("XGROUP", "CREATE", "stream", "g", 0), ("XGROUP", "CREATE", "stream", "idle", "3-6"),
    *(("XREADGROUP", "GROUP", "g", name, "COUNT", 2, "STREAMS", "stream", ">") for name in "cd"),
    ("XACK", "stream", "g", "1-8"), ("XDEL", "stream", "7-2"),
    ("XGROUP", "CREATE", "empty stream", "g", "$", "MKSTREAM"), ("SELECT", 9), ("SET", "nine", 9)]
# Each server takes those that it knows.
NEWER = [
    ("SELECT", 3), ("HSET", "timed", "f", 1), ("HSET", "large timed", *range(60)),
    ("HPEXPIREAT", "timed", FAR, "FIELDS", 1, "f"),
    ("HPEXPIREAT", "large timed", FAR, "FIELDS", 1, 58),
    ("ARSET", "array", 0, "a", 1, 2.5, "x" * 30), ("VADD", "vectors", "VALUES", 2, 1, 2, "v"),
    ("XADD", "released", "1-1", "f", 1), ("XGROUP", "CREATE", "released", "g", 0),
    ("XREADGROUP", "GROUP", "g", "c", "STREAMS", "released", ">"),
    ("XNACK", "released", "g", "FAIL", "IDS", 1, "1-1"),
    ("XADD", "released", "IDMP", "producer", "once", "*", "f", 2),
    ("FUNCTION", "LOAD", "#!lua name=lib\nredis.register_function('f', function() return 7 end)")]


def main(program, path):
    sys.path.append(str(Path(__file__).parent.parent))
    from nodes import Redis

    with tempfile.TemporaryDirectory() as folder:
        server = Redis(Path(folder) / "server", *FLAGS, program=program).start()
        server.client.pipeline([*EVERY_VERSION, *NEWER, ("SAVE",)])
        server.stop()
        shutil.copy(server.folder / "dump.rdb", path)


if __name__ == "__main__":
    main(*sys.argv[1:])
