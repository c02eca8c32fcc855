"""Makes Python code a subject of `joinery check`, `run` and `verify`.

Give `serve` four functions:

    from joinery_adapter import serve

    serve(create=lambda name: set(),
          update=lambda state, name, element: state.add(element),
          merge=lambda state, other: state.update(other),
          read=lambda state: state)

Or run this file on one that defines `solve(events, replicas)`, which returns the values:

    joinery check --like lww-register --exec 'python3 joinery_adapter.py solution.py'

What the subject prints goes to stderr. While its functions run, `time.time()` and `datetime.now()`
give the time of the history. Import this module before any that keeps a reference to `time.time`.
"""

import ctypes
import datetime
import gc
import inspect
import json
import os
import runpy
import sys
import sysconfig
import time
import traceback
from copy import deepcopy
from functools import cache
from types import CoroutineType
from typing import Any, Callable, NamedTuple, Optional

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


class Update(list[Json]):
    """One that a replica has seen, as in a scenario: [name, replica, *arguments]."""

    def __init__(self, event: list[Json], earlier: "_Seen") -> None:
        super().__init__(event)
        self.name, self.replica, *self.arguments = event
        self._id = (self.replica, sum(replica == self.replica for replica, _ in earlier.updates))
        self._past = frozenset(earlier.updates)
        self._is_gapless = earlier.is_gapless()

    def saw(self, other: "Update") -> bool:
        """Whether this update's replica had seen the other when it made this one."""
        return other._id in self._past


class _Seen(NamedTuple):
    updates: dict[tuple[str, int], Update] = {}
    heard: frozenset[tuple[str, int]] = frozenset()  # What its messages can also have carried.

    def joined(self, other: "_Seen") -> "_Seen":
        return _Seen(self.updates | other.updates, self.heard | other.heard)

    def is_gapless(self) -> bool:
        return (self.heard <= self.updates.keys()
                and all(update._is_gapless for update in self.updates.values()))

    def in_order(self) -> list[Update]:
        return sorted(self.updates.values(), key=lambda update: (len(update._past), update._id))


class _StandIn:
    """For a function of `time`. As that does, it pickles by name and never becomes a method."""

    __module__ = "time"

    def __init__(self, name: str, function: Callable[[], float]) -> None:
        self.__name__, self.function = name, function

    def __call__(self) -> float:
        return self.function()

    def __reduce__(self) -> str:
        return self.__name__


class _WallClock:
    """Stands in for the real one, in `time` and `datetime`."""

    START = 1_700_000_000_000
    HALF_A_TICK = 500  # Updates are a tick apart, and all else happens half way between two.
    AT_FIRST = START + HALF_A_TICK
    READS_BEFORE_IT_RUNS = 1000  # Code that waits for the time to change must not hang.

    def __init__(self) -> None:
        self.milliseconds: Optional[int] = None
        self.reads = 0
        self.was_read = False
        self._real_ns = time.time_ns
        self._runs_since = 0
        fakes = {id(time.time): _StandIn("time", lambda: self._now_ns() / 1e9),
                 id(time.time_ns): _StandIn("time_ns", self._now_ns)}
        for names in (vars(time), vars(sys.modules["__main__"])):
            names |= {name: fakes[id(each)] for name, each in names.items() if id(each) in fakes}

        def now(cls: Any, tz: Any = None) -> Any:
            return cls.fromtimestamp(time.time(), tz)

        def utcnow(cls: Any) -> Any:
            return cls.now(datetime.timezone.utc).replace(tzinfo=None)

        # The class cannot be assigned to, and a subclass in its place would break pickling.
        gc.get_referents(vars(datetime.datetime))[0].update(now=classmethod(now),
                                                            utcnow=classmethod(utcnow))
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime.datetime))

    def set(self, milliseconds: int) -> None:
        self.milliseconds, self.reads = milliseconds, 0

    def _now_ns(self) -> int:
        if self.milliseconds is None:
            return self._real_ns()
        self.reads += 1
        self.was_read = True
        if self.reads <= self.READS_BEFORE_IT_RUNS:
            self._runs_since = self._real_ns()
            return self.milliseconds * 1_000_000
        return self.milliseconds * 1_000_000 + self._real_ns() - self._runs_since


class _Site:
    """A replica, and what the helper keeps beside it."""

    def __init__(self, name: str, replica: Replica, has_clock_events: bool) -> None:
        self.name, self.replica, self.has_clock_events = name, replica, has_clock_events
        self.offset = 0
        self.seen = _Seen()

    def is_update(self, event: list[Json]) -> bool:
        if event[0] == "clock":
            return not self.has_clock_events
        return event[0] != "restart" and event[0] not in _MESSAGES


class _Sent(NamedTuple):
    delta: Any
    seen: _Seen


class _Subject:
    """Runs the functions that `serve` was given."""

    def __init__(self, functions: dict[str, Any]) -> None:
        self.given = {name for name, function in functions.items() if function is not None}
        functions["copy"] = functions["copy"] or _copy_if_possible
        self.functions = {name: _Function(f"{name}({_PARAMETERS.get(name, 'replica')})", function)
                          for name, function in functions.items()}
        self.call = {name: function.call for name, function in self.functions.items()}
        self.delta_types: set[type] = set()
        self.kept: dict[int, tuple[_Site, Optional[_Sent]]] = {}

    def answer(self, request: dict[str, Json]) -> dict[str, Json]:
        _clock.was_read = False
        return self._step(request) if "step" in request else self._replay(request)

    def source_of(self, key: str) -> _Function:
        return self.functions[{"values": "read", "states": "state"}.get(key, "report")]

    def _replay(self, request: dict[str, Json]) -> dict[str, Json]:
        sites = {name: self._create(request, place)
                 for place, name in enumerate(request["replicas"])}
        sent: list[Optional[_Sent]] = []
        further = None
        now = _clock.AT_FIRST
        reads_as_it_goes = "fork" in self.given  # As steps do, which may fill a cache.
        if reads_as_it_goes:
            self._observe(list(sites.values()), now)
        for event in request["events"]:
            is_message = event[0] in _MESSAGES
            site = sites[event[2 if is_message else 1]]
            source = sent[event[1]] if event[0] == "deliver" else sites[event[1]]
            is_update = site.is_update(event)
            sent.append(self._apply(site, event, source, now + _clock.HALF_A_TICK * is_update))
            further = sent[-1] if is_message else None
            now += 2 * _clock.HALF_A_TICK * is_update
            if reads_as_it_goes:
                self._observe([site], now)
        answer = self._observe(list(sites.values()), now, further)
        if not sent and "fork" in self.given:
            answer["steps"] = True
        return answer

    def _step(self, request: dict[str, Json]) -> dict[str, Json]:
        for step in request.get("drop", ()):
            self.kept.pop(step, None)
        if "create" in request:
            site = self._create(request, request["replicas"].index(request["create"]))
            self.kept[request["step"]] = site, None
            return self._observe([site], _clock.AT_FIRST)

        site, event, now = self.kept[request["from"]][0], request["event"], request["time"]
        if request["fork"]:
            _clock.set(now + site.offset)
            original = site
            site = _Site(site.name, self._replica_from("fork", site.replica), site.has_clock_events)
            site.offset, site.seen = original.offset, original.seen
            _clock.was_read = False
        source: Any = site
        if event[0] == "deliver":
            source = self.kept[request["source"]][1]
        elif event[0] == "sync" and event[1] != event[2]:
            source = self.kept[request["source"]][0]
        made = self._apply(site, event, source, now)
        self.kept[request["step"]] = site, made
        if site.is_update(event):
            return self._observe([site], now + _clock.HALF_A_TICK)
        return self._observe([site], now, made)

    def _create(self, request: dict[str, Json], place: int) -> _Site:
        name = request["replicas"][place]
        _clock.set(_clock.START + place)  # It may be taken for an id.
        return _Site(name, self.call["create"](name), request.get("skew", True))

    def _apply(self, site: _Site, event: list[Json], source: Any, now: int) -> Optional[_Sent]:
        """Returns any delta that it makes. A message's source is a site, or what was sent."""
        _clock.set(now + site.offset)
        if site.is_update(event):
            return self._update(site, event)
        if event[0] == "deliver":
            return self._deliver(site, source)
        if event[0] in _MESSAGES:
            return self._merge(site, source)
        if event[0] == "clock":
            site.offset = event[2]
        else:
            site.replica = self._replica_from("restart", site.replica)
        return None

    def _update(self, site: _Site, event: list[Json]) -> _Sent:
        seen = site.seen
        if "allows" in self.given:
            update = Update(deepcopy(event), site.seen)
            seen = _Seen({update._id: update}, site.seen.heard | update._past)
            site.seen = site.seen.joined(seen)
        delta = self.call["update"](site.replica, event[0], *event[2:])
        self.delta_types.add(type(delta))
        return _Sent(delta, seen)

    def _merge(self, site: _Site, source: _Site) -> Optional[_Sent]:
        other = self._replica_from("copy", site.replica) if source is site else source.replica
        return self._after_receiving(site, source.seen, self.call["merge"](site.replica, other))

    def _deliver(self, site: _Site, sent: Optional[_Sent]) -> Optional[_Sent]:
        if sent is None:
            return None
        result = self.call["deliver"](site.replica, sent.delta)
        is_relayed = result is sent.delta or (result == sent.delta) is True
        return self._after_receiving(site, sent.seen, None if is_relayed else result)

    def _after_receiving(self, site: _Site, seen: _Seen, result: Any) -> Optional[_Sent]:
        """What is returned is a further delta if it is of a type that `update` has returned."""
        if "allows" in self.given:
            site.seen = site.seen.joined(seen)
        if (result is None or type(result) not in self.delta_types or result is site.replica
                or isinstance(result, bool) or "deliver" not in self.given):
            return None
        return _Sent(result, _Seen({}, site.seen.heard | frozenset(site.seen.updates)))

    def _replica_from(self, name: str, replica: Replica) -> Replica:
        result = self.call[name](replica)
        if result is None and replica is not None:
            raise self.functions[name].mistake("must return a replica")
        return result

    def _observe(self, sites: list[_Site], now: int,
                 further: Optional[_Sent] = None) -> dict[str, Json]:
        answer: dict[str, Json] = {"values": []}
        for site in sites:
            _clock.set(now + site.offset)
            value = self.call["read"](site.replica)
            answer["values"].append(value)
            if "state" in self.given:
                answer.setdefault("states", []).append(self._state(site, now))
            if "violation" not in answer and (violation := self._violation(site, value)):
                answer["violation"] = f"{site.name} reads {self._shown(value)}, {violation}"
        if "report" in self.given:
            answer |= _reports_by_key(self.functions["report"], [site.replica for site in sites])
        if _clock.was_read:
            answer["timed"] = True
        if further:
            answer["further"] = True
        return answer

    def _state(self, site: _Site, now: int) -> Json:
        """With whatever else decides what the replica does next, or what it may read."""
        is_read_by_the_clock = _clock.reads > 0
        state = self.call["state"](site.replica)
        seen = [[update, update._id, update._past] for update in site.seen.in_order()]
        if not (site.offset or seen or is_read_by_the_clock):
            return state
        return [state, site.offset, seen, site.seen.heard, is_read_by_the_clock and now]

    def _violation(self, site: _Site, value: Json) -> Optional[str]:
        if "invariant" in self.given and (why := self._why_not("invariant", value)) is not None:
            return f"which breaks `invariant`{why}"
        if "allows" in self.given and site.seen.is_gapless():
            if (why := self._why_not("allows", site.seen.in_order(), value)) is not None:
                return f"which `allows` refuses for what it has seen{why}"
        return None

    def _why_not(self, rule: str, *arguments: Any) -> Optional[str]:
        """None if the rule holds."""
        try:
            result = self.call[rule](*arguments)
        except AssertionError as error:
            place = _users_line(traceback.extract_tb(error.__traceback__))
            return f": {error}{place}" if str(error) else place
        if not isinstance(result, (str, int, type(None))) and "bool" not in type(result).__name__:
            raise self.functions[rule].mistake("must return a bool, a message or nothing")
        if isinstance(result, str) and result:
            return f": {result}"
        return None if result or result is None else ""

    def _shown(self, value: Json) -> str:
        text = _line({"values": value}, self.source_of).removeprefix('{"values":')[:-1]
        return text if len(text) <= 200 else text[:200] + "..."


_MESSAGES = ("sync", "send", "deliver")
_PARAMETERS = {"create": "name", "update": "replica, name, *args", "merge": "replica, other",
               "deliver": "replica, delta", "invariant": "value", "allows": "seen, value"}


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
    fork: Optional[Callable[[Replica], Replica]] = None,
    invariant: Optional[Callable[[Json], Any]] = None,
    allows: Optional[Callable[[list[Update], Json], Any]] = None,
) -> None:
    """Answers requests until stdin ends. Replicas are changed in place. Any function may be async.

    create(name)                     a new replica
    update(replica, name, *args)     makes an update; returns its delta, if there is a `deliver`
    read(replica)                    its value; a set becomes an array
    merge(replica, other)            for `sync`
    deliver(replica, delta)          for the other delivery modes; may return a further delta
    restart(replica)                 saves it, and returns it loaded again
    state(replica)                   all of its state, which lets the search go much deeper
    report(replica)                  what its type also reports, such as {"clocks": 3}
    copy(replica)                    what it merges in a sync with itself; by default a deep copy
    fork(replica)                    a twin with the same id, which saves replaying each history
    invariant(value)                 a rule for every value that is read
    allows(seen, value)              a spec: may a replica that has seen these `Update`s read so?

    A rule is broken if it returns False or a message, or fails an `assert`.
    """
    subject = _Subject(dict(create=create, update=update, read=read, merge=merge, deliver=deliver,
                            restart=restart, state=state, report=report, copy=copy, fork=fork,
                            invariant=invariant, allows=allows))
    _answer_requests(subject.answer, subject.source_of)


def serve_solver(solve: Callable[[list[Json], list[str]], Json]) -> None:
    """Answers requests with `solve(events, replicas)`: a list of values, or a whole answer."""
    solve_fn = _Function("solve(events, replicas)", solve)
    _answer_requests(lambda request: solve_fn.call(request["events"], request["replicas"]),
                     lambda key: solve_fn)


def _answer_requests(solve: Callable[[Json], Json], source_of: Callable[[str], _Function]) -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            result = solve(request)
            answer = _line(result if isinstance(result, dict) else {"values": result}, source_of)
        except Unsupported as cause:
            answer = _encode({"unsupported": str(cause)}
                             | ({"timed": True} if _clock.was_read else {}))
        except _SetupError as cause:
            answer = _encode({"setup": str(cause)})
        except Exception as error:
            stack = traceback.extract_stack() + traceback.extract_tb(error.__traceback__)
            answer = _encode({"error": f"{type(error).__name__}: {error}{_users_line(stack)}"})
        _clock.milliseconds = None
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
_clock = _WallClock()

# From here on, only answers reach the real stdout.
_answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

if __name__ == "__main__":
    _main(sys.argv[1:])
