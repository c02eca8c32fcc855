"""The extension of the protocol by which an adapter keeps replicas."""

import json

import pytest

import mutants
from helpers import adapter, in_both
from program import joinery, script, subject, verdict

G_SET = ["--like", "g-set"]


def logged(arguments, log):
    return ["--exec", f"tee -a {log} | {arguments[1]}"]


def requests_in(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


@in_both("fork=set", "fork: (set) => new Set(set)")
def test_far_fewer_requests_cover_the_same_histories(language, changes, tmp_path):
    arguments = logged(adapter(tmp_path, language, changes), tmp_path / "log")
    held = verdict(*G_SET, *arguments, "--depth", 4, "--jobs", 1)
    assert held["states"] == 15 + 15**2 + 15**3 + 15**4
    requests = requests_in(tmp_path / "log")
    assert len(requests) < held["states"] / 4

    kept, most = set(), 0
    for request in filter(lambda request: "step" in request, requests):
        kept -= set(request.get("drop", []))
        assert {request[key] for key in ("from", "source") if key in request} <= kept
        kept.add(request["step"])
        most = max(most, len(kept))
    assert most < 2000


@in_both("copy=set", "copy: (set) => new Set(set)")
def test_an_adapter_without_fork_gets_only_scenarios(language, changes, tmp_path):
    arguments = logged(adapter(tmp_path, language, changes), tmp_path / "log")
    assert verdict(*G_SET, *arguments, "--depth", 2, "--runs", 5, "--jobs", 1)["ok"]
    assert all(list(request) == ["type", "replicas", "events"]
               for request in requests_in(tmp_path / "log"))


@in_both("fork=lambda state: state", "fork: (set) => set")
def test_a_fork_that_shares_its_original_is_set_aside(language, changes, tmp_path):
    output = joinery("check", *G_SET, *adapter(tmp_path, language, changes), "--depth", 3).stdout
    assert "PASS" in output and "`fork` was not used" in output


@pytest.mark.parametrize("flags", [["--fork"], ["--fork", "--states"]], ids=["fork", "both"])
@pytest.mark.parametrize("mutant", [
    mutants.RegisterKeepsItsOwnOnATie, mutants.RegisterLosesItsClockOnRestart,
    mutants.CounterDeltaIsAnOperation], ids=lambda cls: cls.__name__)
def test_it_finds_the_same_history_as_replaying(mutant, flags):
    forked, plain = (verdict("--like", mutant.like, "--exec", subject(mutant.__name__, *each),
                             *getattr(mutant, "options", []), "--depth", 5, status=1)
                     for each in (flags, []))
    assert forked["scenario"] == plain["scenario"]


def test_a_merge_that_shares_the_others_data_is_found_though_forks_would_part_them(tmp_path):
    changes = ("create=lambda name: (name, {}), fork=copy.deepcopy, "
               "update=lambda state, name, item: state[1].setdefault(state[0], set()).add(item), "
               "merge=lambda state, other: state[1].update({key: items for key, items in "
               "other[1].items() if len(items) > len(state[1].get(key, ()))}), "
               "read=lambda state: set().union(*state[1].values())")
    found = verdict(*G_SET, *adapter(tmp_path, "python", changes), "--depth", 3, status=1)
    assert len(found["scenario"]["events"]) == 3


def test_replicas_that_share_an_object_are_still_caught():
    mutant = subject("EpochSharesTheSlotsThatItAdopts", "--fork")
    assert not verdict("--like", "epoch-counter", "--exec", mutant, "--depth", 4, "--runs", 1000,
                       status=1)["ok"]


@pytest.mark.parametrize("ending, cause", [("os.abort()", "signal 6"), ("1 / 0", "ZeroDivision")])
def test_a_crash_is_found_at_the_shortest_history(ending, cause, tmp_path):
    changes = f"fork=set, read=lambda state: {ending} if len(state) == 2 else state"
    found = verdict(*G_SET, *adapter(tmp_path, "python", changes), "--depth", 3, status=1)
    assert cause in found["message"]
    assert found["scenario"]["events"] == [["add", "a", "x"], ["add", "a", "y"]]


def test_an_adapter_in_any_language_can_take_steps(tmp_path):
    command = script(tmp_path, """
        import json, sys
        kept = {None: set()}
        for request in map(json.loads, sys.stdin):
            if "step" in request:
                kind, *rest = request.get("event", ["create"])
                items = kept[request.get("from")] | kept[request.get("source")]
                kept[request["step"]] = items = items | set(rest[1:] if kind == "add" else [])
                answer = {"values": [list(items)]}
            else:
                sets = {name: set() for name in request["replicas"]}
                for kind, first, second in request["events"]:
                    if kind == "add":
                        sets[first].add(second)
                    else:
                        sets[second] |= sets[first]
                answer = {"values": [list(each) for each in sets.values()], "steps": True}
            print(json.dumps(answer), flush=True)""")
    output = joinery("check", *G_SET, "--exec", command, "--depth", 3, "--runs", 20).stdout
    assert "PASS" in output and "not used" not in output


@in_both("create=lambda name: dict(items=set(), cache=None), fork=copy.deepcopy, "
         "update=lambda s, name, item: s.update(items=s['items'] | {item}, cache=None), "
         "merge=lambda s, other: s['items'].update(other['items']), "
         "read=lambda s: s.update(cache=s['cache'] or [set(s['items'])]) or s['cache'][0]",
         "create: () => ({items: []}), fork: structuredClone, "
         "update(s, name, item) { s.items.push(item); delete s.cache; }, "
         "merge(s, other) { s.items.push(...other.items); }, read: (s) => s.cache ??= [...s.items]")
def test_a_cached_value_that_a_merge_leaves_stale_is_found(language, changes, tmp_path):
    found = verdict(*G_SET, *adapter(tmp_path, language, changes), "--depth", 2, status=1)
    assert found["scenario"]["events"] == [["add", "a", "x"], ["sync", "a", "b"]]
