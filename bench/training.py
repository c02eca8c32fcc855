"""Usage: training.py BUILD_FOLDER

The load from which `make pgo` learns what to optimise: common commands, at one of three members.
"""

import sys
from contextlib import ExitStack
from pathlib import Path

from measure import run
from servers import members_of

with ExitStack() as stack:
    members = members_of(stack, str(Path(sys.argv[1]).resolve() / "joinery"))
    for depth, count in ((16, 200_000), (1, 10_000)):
        run("redis-benchmark", "-p", members[0].port, "-q", "-P", depth, "-n", count, "-r", 200_000,
            "-t", "set,get,incr,hset,sadd,spop,zadd,lpush,rpop")
    members[0].client("WAIT", 2, 0)
    for member in members:
        member.stop()  # It writes its profile as it exits.
