"""A verdict says why, and each thing that it says can be replayed."""

import json

import pytest

from helpers import adapter
from program import joinery, scenario, script, subject, verdict


def causes(found):
    return [finding["cause"] for finding in found["diagnosis"]]


@pytest.mark.parametrize("flags", [[], ["--no-spec"]], ids=["spec", "convergence"])
@pytest.mark.parametrize("case, stage, expected", [
    ("FA-74891", "failure", ["update"]), ("FA-74891", "attempt", ["update", "order"]),
    ("FA-75101", "failure", ["order"]), ("FA-75101", "attempt", ["order"])])
def test_each_faulty_stage_gets_a_diagnosis(case, stage, expected, flags):
    assert causes(verdict(case, "--stage", stage, *flags, status=1)) == expected


@pytest.mark.parametrize("name, kind, flags, cause", [
    ("CounterAddsSlots", "g-counter", [], "twice"),
    ("CounterDeltaIsAnOperation", "g-counter", ["--delivery", "any"], "twice"),
    ("RegisterKeepsItsOwnOnATie", "lww-register", [], "order"),
    ("RegisterLosesItsClockOnRestart", "lww-register", ["--restarts", "--depth", 5], "restart"),
    ("CounterDoesNotRelay", "g-counter", [], "order"),
    ("ListLosesATombstone", "list", [], "update"),
    ("ListLosesATombstone", "list", ["--delivery", "causal"], "update"),
    ("ListBreaksATieByArrival", "list", ["--delivery", "causal"], "order"),
])
def test_the_reads_that_it_gives_are_what_the_subject_reads(name, kind, flags, cause):
    found = verdict("--like", kind, "--exec", subject(name), *flags, status=1)
    assert causes(found)[0] == cause
    for finding in found["diagnosis"]:
        assert finding["reads"][0]["value"] != finding["reads"][1]["value"]
        for read in finding["reads"]:
            output = joinery("run", "-", "--exec", subject(name),
                             stdin=json.dumps(read["scenario"]))
            place = read["scenario"]["replicas"].index(read["replica"])
            assert json.loads(output.stdout)["values"][place] == read["value"]


def test_a_subject_that_keeps_the_laws_is_accused_of_nothing():
    found = verdict("--like", "text", "--exec", subject("TextKeepsOnlyTheLastWritersString"),
                    status=1)
    assert found["diagnosis"] == []


def test_a_merge_that_is_only_not_associative(tmp_path):
    """Rock, paper, scissors."""
    changes = ("create=lambda name: [None], read=lambda state: state[0], "
               "update=lambda state, name, hand: state[0] or state.__setitem__(0, hand), "
               "merge=lambda state, other: other[0] and (not state[0] or (other[0] - state[0]) % 3 "
               "== 1) and state.__setitem__(0, other[0])")
    events = [["play", "a", 1], ["play", "b", 2], ["play", "c", 3], ["sync", "a", "b"],
              ["sync", "c", "a"], ["sync", "b", "c"], ["sync", "b", "a"]]
    output = joinery("check", "--json", "--replay", "-", *adapter(tmp_path, "python", changes),
                     stdin=scenario("custom", events), status=1).stdout
    assert causes(json.loads(output)) == ["grouping"]


def test_a_restart_that_changes_the_value_is_shown_by_itself(tmp_path):
    output = joinery("check", "--like", "g-set", "--restarts",
                     *adapter(tmp_path, "python", "restart=lambda state: set()"), status=1).stdout
    assert ('Why: A restart loses or changes something.\n  a reads ["x"] after #0\n'
            '  a reads [] after #0 to #1\n') in output


def test_an_adapter_that_takes_no_spare_replica_still_gets_its_verdict(tmp_path):
    command = script(tmp_path, """
        from joinery_adapter import serve
        serve(create=lambda name: [{"a": None, "b": None}[name]], read=lambda state: state[0],
              update=lambda state, name, value: state.__setitem__(0, value),
              merge=lambda state, other: state.__setitem__(0, other[0]))""")
    assert causes(verdict("--like", "lww-register", "--exec", command, "--replicas", 2,
                          status=1)) == ["order"]
