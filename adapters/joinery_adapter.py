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

import inspect
import json
import os
import runpy
import sys
import sysconfig
import traceback
from copy import deepcopy
from functools import cache
from types import CoroutineType
from typing import Any, Callable, Optional

Json = Any
Replica = Any


class Unsupported(Exception):
    """Raise this for a history that the subject cannot express. It is skipped, and counted."""


class _SetupError(Exception):
    """A mistake in the adapter, rather than a fault in the subject."""


class _Function:
    """One of the adapter's functions. It is awaited if it is async, and its mistakes are named."""

    def __init__(self, usage: str, function: Any) -> None:
        self.usage = usage
        self.name = usage.partition("(")[0]
        self.function = function
        code = getattr(inspect.unwrap(function), "__code__", None)
        self.place = (_place(code.co_filename, code.co_firstlineno) if code
                      else _users_line(traceback.extract_stack()))

    def call(self, *arguments: Any) -> Any:
        try:
            result = self.function(*arguments)
        except TypeError as error:
            self._check_call(arguments, error)
            raise
        return _event_loop().run_until_complete(result) if type(result) is CoroutineType else result

    def mistake(self, what: str) -> _SetupError:
        return _SetupError(f"`{self.name}` {what}{self.place}")

    def _check_call(self, arguments: tuple[Any, ...], error: TypeError) -> None:
        """Raises if the error is in the call itself, rather than in what the function did."""
        if self.function is None:
            raise _SetupError(f"this history needs `{self.name}`, which serve() was not given")
        if not callable(self.function):
            raise self.mistake("must be a function")
        if "argument" not in str(error):
            return
        try:
            inspect.signature(self.function).bind(*arguments)
        except (TypeError, ValueError):  # Or it is a built-in, which may have no signature.
            raise self.mistake(f"has the wrong parameters for {self.usage}: {error}") from error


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
    """Answers requests until stdin ends. Replicas are changed in place. Any function may be async.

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
    create_fn = _Function("create(name)", create)
    update_fn = _Function("update(replica, name, *args)", update)
    read_fn = _Function("read(replica)", read)
    merge_fn = _Function("merge(replica, other)", merge)
    deliver_fn = _Function("deliver(replica, delta)", deliver)
    restart_fn = _Function("restart(replica)", restart)
    state_fn = _Function("state(replica)", state)
    report_fn = _Function("report(replica)", report)
    copy_fn = _Function("copy(replica)", copy or _copy_if_possible)

    def solve(events: list[Json], names: list[str]) -> Json:
        replicas = {name: create_fn.call(name) for name in names}
        deltas: dict[int, Any] = {}
        for index, (kind, *rest) in enumerate(events):
            if kind in ("sync", "send"):
                source, target = replicas[rest[0]], replicas[rest[1]]
                if source is target:
                    source = _replica_from(copy_fn, source)
                merge_fn.call(target, source)
            elif kind == "deliver":
                deliver_fn.call(replicas[rest[1]], deltas[rest[0]])
            elif kind == "restart":
                replicas[rest[0]] = _replica_from(restart_fn, replicas[rest[0]])
            else:
                deltas[index] = update_fn.call(replicas[rest[0]], kind, *rest[1:])
        answer = {"values": [read_fn.call(replica) for replica in replicas.values()]}
        if state is not None:
            answer["states"] = [state_fn.call(replica) for replica in replicas.values()]
        if report is not None:
            answer.update(_reports_by_key(report_fn, list(replicas.values())))
        return answer

    sources = {"values": read_fn, "states": state_fn}
    _answer_requests(solve, lambda key: sources.get(key, report_fn))


def serve_solver(solve: Callable[[list[Json], list[str]], Json]) -> None:
    """Answers requests with `solve(events, replicas)`: a list of values, or a whole answer."""
    solve_fn = _Function("solve(events, replicas)", solve)
    _answer_requests(solve_fn.call, lambda key: solve_fn)


def _answer_requests(solve: Callable[..., Json], source_of: Callable[[str], _Function]) -> None:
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
            stack = traceback.extract_stack() + traceback.extract_tb(error.__traceback__)
            answer = _encode({"error": f"{type(error).__name__}: {error}{_users_line(stack)}"})
        _answers.write(answer + "\n")
        _answers.flush()


def _place(path: str, line: Optional[int]) -> str:
    return f" ({os.path.basename(path)}:{line})"


def _users_line(stack: list[traceback.FrameSummary]) -> str:
    """The innermost place outside this file, Python's own library and installed packages."""
    libraries = ("<frozen", sysconfig.get_path("stdlib") + os.sep)
    outside = [frame for frame in reversed(stack) if frame.filename != __file__]
    own = [frame for frame in outside if not frame.filename.startswith(libraries)
           and f"-packages{os.sep}" not in frame.filename]
    return next((_place(frame.filename, frame.lineno) for frame in own + outside), "")


@cache
def _event_loop() -> Any:
    import asyncio  # Slow to import, and seldom needed.
    return asyncio.new_event_loop()


def _replica_from(source: _Function, replica: Replica) -> Replica:
    result = source.call(replica)
    if result is None and replica is not None:
        raise source.mistake("must return a replica")
    return result


def _copy_if_possible(replica: Replica) -> Replica:
    try:
        twin = deepcopy(replica)
        return twin if twin == replica or vars(twin) == vars(replica) else replica
    except Exception:
        return replica


def _reports_by_key(report_fn: _Function, replicas: list[Replica]) -> dict[str, list[Json]]:
    reports = [report_fn.call(replica) for replica in replicas]
    if not all(isinstance(report, dict) for report in reports):
        raise report_fn.mistake('must return a dict, such as {"clocks": 3}')
    return {key: [each.get(key) for each in reports] for report in reports for key in report}


def _line(answer: dict[str, Json], source_of: Callable[[str], _Function]) -> str:
    members = []
    for key, value in answer.items():
        try:
            members.append(f"{_encode(key)}:{_encode(value)}")
        except (TypeError, ValueError) as cause:
            if key == "values" and isinstance(cause, ValueError):
                raise  # To read as NaN is the subject's own fault.
            raise source_of(key).mistake(f"must return JSON: {cause}") from cause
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
