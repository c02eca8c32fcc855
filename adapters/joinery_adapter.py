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
from copy import deepcopy
from typing import Any, Callable, Optional

Json = Any
Replica = Any


class Unsupported(Exception):
    """Raise this for a history that the subject cannot express. It is skipped, and counted."""


class _SetupError(Exception):
    """A mistake in the adapter, rather than a fault in the subject."""


def serve(
    *,
    create: Callable[[str], Replica],
    update: Callable[..., Any],
    read: Callable[[Replica], Json],
    merge: Optional[Callable[[Replica, Replica], Any]] = None,
    deliver: Optional[Callable[[Replica, Any], Any]] = None,
    restart: Optional[Callable[[Replica], Replica]] = None,
    state: Optional[Callable[[Replica], Json]] = None,
    report: Optional[Callable[[Replica], dict[str, Json]]] = None,
    copy: Optional[Callable[[Replica], Replica]] = None,
) -> None:
    """Answers requests until stdin ends. Replicas are changed in place.

    create(name)                     a new replica
    update(replica, name, *args)     makes an update; returns its delta, if there is a `deliver`
    read(replica)                    its value; a set becomes an array
    merge(replica, other)            for `sync`
    deliver(replica, delta)          for the other delivery modes
    restart(replica)                 saves it, and returns it loaded again
    state(replica)                   all of its state, which lets the search go much deeper
    report(replica)                  what its type also reports, such as {"clocks": 3}
    copy(replica)                    what it merges in a sync with itself; by default a deep copy
    """

    def needed(function: Optional[Callable[..., Any]], name: str) -> Callable[..., Any]:
        if function is None:
            raise _SetupError(f"this history needs `{name}`, which serve() was not given")
        return function

    def solve(events: list[Json], names: list[str]) -> Json:
        replicas = {name: create(name) for name in names}
        deltas: dict[int, Any] = {}
        for index, (kind, *rest) in enumerate(events):
            if kind in ("sync", "send"):
                source, target = replicas[rest[0]], replicas[rest[1]]
                if source is target:
                    source = (copy or _copy_if_possible)(source)
                needed(merge, "merge")(target, source)
            elif kind == "deliver":
                needed(deliver, "deliver")(replicas[rest[1]], deltas[rest[0]])
            elif kind == "restart":
                replicas[rest[0]] = needed(restart, "restart")(replicas[rest[0]])
            else:
                deltas[index] = update(replicas[rest[0]], kind, *rest[1:])
        answer = {"values": [read(replica) for replica in replicas.values()]}
        if state is not None:
            answer["states"] = [state(replica) for replica in replicas.values()]
        if report is not None:
            answer.update(_by_key([report(replica) for replica in replicas.values()]))
        return answer

    _answer_requests(solve, lambda key: {"values": "read", "states": "state"}.get(key, "report"))


def serve_solver(solve: Callable[[list[Json], list[str]], Json]) -> None:
    """Answers requests with `solve(events, replicas)`: a list of values, or a whole answer."""
    _answer_requests(solve, lambda key: "solve")


def _answer_requests(solve: Callable[..., Json], source_of: Callable[[str], str]) -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            result = solve(request["events"], request["replicas"])
            answer = _line(result if isinstance(result, dict) else {"values": result}, source_of)
        except Unsupported as cause:
            answer = _encode({"unsupported": str(cause)})
        except _SetupError as cause:
            answer = _encode({"setup": str(cause)})
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{os.path.basename(where.filename)}:{where.lineno}"
            answer = _encode({"error": f"{type(error).__name__}: {error} ({place})"})
        _answers.write(answer + "\n")
        _answers.flush()


def _copy_if_possible(replica: Replica) -> Replica:
    try:
        twin = deepcopy(replica)
        return twin if twin == replica or vars(twin) == vars(replica) else replica
    except Exception:
        return replica


def _by_key(reports: list[Json]) -> dict[str, list[Json]]:
    if not all(isinstance(report, dict) for report in reports):
        raise _SetupError('`report` must return a dict, such as {"clocks": 3}')
    return {key: [each.get(key) for each in reports] for report in reports for key in report}


def _line(answer: dict[str, Json], source_of: Callable[[str], str]) -> str:
    members = []
    for key, value in answer.items():
        try:
            members.append(f"{_encode(key)}:{_encode(value)}")
        except (TypeError, ValueError) as cause:
            if key == "values" and isinstance(cause, ValueError):
                raise  # To read as NaN is the subject's own fault.
            raise _SetupError(f"`{source_of(key)}` must return JSON: {cause}") from cause
    return "{" + ",".join(members) + "}"


def _as_json(value: object) -> Json:
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=_encode)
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


_encode = json.JSONEncoder(default=_as_json, allow_nan=False, separators=(",", ":")).encode

# From here on, only answers reach the real stdout.
_answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

if __name__ == "__main__":
    _main(sys.argv[1:])
