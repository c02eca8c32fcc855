"""Makes Python code a subject of `joinery check`, `run` and `verify`.

Give `serve` four functions:

    from joinery_adapter import serve

    serve(create=lambda name: set(),
          update=lambda state, name, element: state.add(element),
          merge=lambda state, other: state.update(other),
          read=lambda state: state)

Or run this file on one that defines `solve(events, replicas)`, which returns the values:

    joinery check --like lww-register --exec 'python3 joinery_adapter.py solution.py'

What the subject prints goes to stderr.
"""

import json
import os
import runpy
import sys
import traceback
from typing import Any, Callable, Optional

Json = Any
Replica = Any


class Unsupported(Exception):
    """Raise this for a history that the subject cannot express. It is skipped, and counted."""


def serve(
    *,
    create: Callable[[str], Replica],
    update: Callable[..., Any],
    read: Callable[[Replica], Json],
    merge: Optional[Callable[[Replica, Replica], Any]] = None,
    deliver: Optional[Callable[[Replica, Any], Any]] = None,
    restart: Optional[Callable[[Replica], Replica]] = None,
    state: Optional[Callable[[Replica], Json]] = None,
) -> None:
    """Answers requests until stdin ends. Replicas are changed in place.

    create(name)                     a new replica
    update(replica, name, *args)     makes an update; returns its delta, if there is a `deliver`
    read(replica)                    its value; a set becomes an array
    merge(replica, other)            for `sync`
    deliver(replica, delta)          for the other delivery modes
    restart(replica)                 saves it, and returns it loaded again
    state(replica)                   all of its state, which lets the search go much deeper
    """

    def needed(function: Optional[Callable[..., Any]], name: str) -> Callable[..., Any]:
        if function is None:
            raise NotImplementedError(f"this history needs `{name}`, which serve() was not given")
        return function

    def solve(events: list[Json], names: list[str]) -> Json:
        replicas = {name: create(name) for name in names}
        deltas: dict[int, Any] = {}
        for index, (kind, *rest) in enumerate(events):
            if kind in ("sync", "send"):
                needed(merge, "merge")(replicas[rest[1]], replicas[rest[0]])
            elif kind == "deliver":
                needed(deliver, "deliver")(replicas[rest[1]], deltas[rest[0]])
            elif kind == "restart":
                replicas[rest[0]] = needed(restart, "restart")(replicas[rest[0]])
            else:
                deltas[index] = update(replicas[rest[0]], kind, *rest[1:])
        answer = {"values": [read(replica) for replica in replicas.values()]}
        if state is not None:
            answer["states"] = [state(replica) for replica in replicas.values()]
        return answer

    serve_solver(solve)


def serve_solver(solve: Callable[[list[Json], list[str]], Json]) -> None:
    """Answers requests with `solve(events, replicas)`: a list of values, or a whole answer."""
    encode = json.JSONEncoder(default=_as_json, allow_nan=False, separators=(",", ":")).encode
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            result = solve(request["events"], request["replicas"])
            answer = encode(result if isinstance(result, dict) else {"values": result})
        except Unsupported as cause:
            answer = encode({"unsupported": str(cause)})
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{os.path.basename(where.filename)}:{where.lineno}"
            answer = encode({"error": f"{type(error).__name__}: {error} ({place})"})
        _answers.write(answer + "\n")
        _answers.flush()


def _as_json(value: object) -> Json:
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    raise TypeError(f"{type(value).__name__} is not JSON")


def _main(arguments: list[str]) -> None:
    if len(arguments) != 1:
        sys.exit("usage: joinery_adapter.py FILE, where FILE defines solve(events, replicas)")
    sys.path.insert(0, os.path.dirname(os.path.abspath(arguments[0])))
    sys.modules["joinery_adapter"] = sys.modules[__name__]  # So that there is one `Unsupported`.
    solve = runpy.run_path(arguments[0]).get("solve")
    if solve is None:
        sys.exit(f"{arguments[0]} does not define solve(events, replicas)")
    serve_solver(solve)


# From here on, only answers reach the real stdout.
_answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

if __name__ == "__main__":
    _main(sys.argv[1:])
