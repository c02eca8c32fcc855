"""Usage: migration.py BUILD_FOLDER

`joinery import` of a million small keys, in and back out; and a rate limiter's script.
"""

import sys
from pathlib import Path

from measure import run, table
from servers import Server, request

JOINERY = str(Path(sys.argv[1]).resolve() / "joinery")
KEYS = 1_000_000
SCRIPT = ("local n = redis.call('INCR', KEYS[1]) "
          "if n == 1 then redis.call('EXPIRE', KEYS[1], 600) end return n")


def rate(source: Server, target: Server, *flags: str) -> str:
    ends = [f"redis://127.0.0.1:{server.port}" for server in (source, target)]
    seconds = run(JOINERY, "import", "--from", ends[0], "--to", ends[1], *flags).seconds
    return f"{KEYS / seconds / 1000:.0f}"


def scripts(server: Server) -> str:
    output = run("redis-benchmark", "-p", server.port, "-r", KEYS, "-P", 16, "-n", KEYS // 2,
                 "--csv", "EVALSHA", server.client("SCRIPT", "LOAD", SCRIPT), 1,
                 "limit:__rand_int__").output
    return f"{float(output.splitlines()[1].split(',')[1].strip(chr(34))) / 1000:.0f}"


with Server("redis-server") as redis, Server(JOINERY) as node, Server("redis-server") as back:
    redis.client.pipeline([request("SET", f"key:{n:012}", f"value:{n:010}") for n in range(KEYS)])
    table("Thousands of keys a second", ["into Joinery", "verify", "back into Redis"],
          [[rate(redis, node), rate(redis, node, "--verify"), rate(node, back)]])
    table("Thousands of scripts a second", ["Joinery", "Redis"], [[scripts(node), scripts(back)]])
