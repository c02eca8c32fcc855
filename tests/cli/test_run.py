import json
import random

import pytest

from program import ROOT, joinery, refusal, run, scenario, subject


@pytest.mark.parametrize("kind, events, result", [
    ("lww-register", [["set", "b", {"k": [1.0]}], ["send", "b", "a"], ["restart", "a"]],
     {"values": [{"k": [1]}, {"k": [1]}], "clocks": [1, 1]}),
    ("epoch-counter", [["inc", "a", 5], ["reset", "b"], ["inc", "b", 2.0], ["deliver", 2, "a"]],
     {"values": [2, 2], "epochs": [1, 1]}),
    ("g-counter", [["inc", "a", 2**64 - 1], ["sync", "a", "a"]], {"values": [2**64 - 1, 0]}),
    ("pn-counter", [["inc", "a", 1], ["dec", "b", 3], ["sync", "b", "a"]], {"values": [-2, -3]}),
    ("bounded-counter",
     [["inc", "a", 5], ["transfer", "a", "b", 2], ["dec", "b", 1], ["sync", "a", "b"],
      ["dec", "b", 1]], {"values": [5, 4], "rights": [3, 1]}),
    ("mv-register", [["set", "a", 1], ["set", "b", 2], ["sync", "a", "b"]],
     {"values": [[1], [1, 2]]}),
    ("g-set", [["add", "a", 1], ["add", "a", 1.0], ["add", "b", -1], ["add", "b", 2**64 - 1]],
     {"values": [[1], [-1, 2**64 - 1]]}),
    ("two-phase-set",
     [["add", "a", 1], ["remove", "a", 1], ["add", "a", 1], ["remove", "b", 1], ["add", "b", 1]],
     {"values": [[], [1]]}),
    ("or-set",
     [["add", "a", 1], ["sync", "a", "b"], ["remove", "b", 1], ["add", "a", 1], ["sync", "b", "a"]],
     {"values": [[1], []]}),
    ("enable-wins-flag", [["enable", "a"], ["disable", "b"], ["sync", "b", "a"]],
     {"values": [True, False]}),
    ("disable-wins-flag", [["enable", "a"], ["disable", "b"], ["sync", "b", "a"]],
     {"values": [False, False]}),
    ("lww-map", [["put", "a", "k", None], ["sync", "a", "b"], ["remove", "b", "k"]],
     {"values": [{"k": None}, {}]}),
    ("or-map", [["put", "a", 'k":', 1], ["put", "b", 'k":', 2], ["sync", "a", "b"]],
     {"values": [{'k":': [1]}, {'k":': [1, 2]}]}),
])
def test_each_type_gives_its_result(kind, events, result):
    assert run(kind, events, replicas="ab") == result


def test_names_are_compared_bytewise():
    events = [["set", "z", 1], ["set", "é", 2], ["set", "", 3],
              ["sync", "é", "z"], ["sync", "z", ""]]
    assert run("lww-register", events, replicas=["z", "é", ""])["values"] == [2, 2, 2]


def test_a_trace_shows_every_replica_after_every_event():
    lines = joinery("run", "--trace", "examples/scenarios/register.json").stdout.splitlines()
    assert lines[3].split("  ")[:3] == ["2", "sync b -> a", ""]
    assert lines[3].count('"final" (clock 2)') == 2
    assert json.loads(lines[-1]) == {"values": ["approved", "approved"], "clocks": [3, 3]}


def test_a_trace_does_not_pass_control_characters_to_the_terminal():
    text = scenario("lww-register", [["set", "\x1b[2J", "\x9b31m\n"]], ["\x1b[2J"])
    table = joinery("run", "--trace", "-", stdin=text).stdout.rsplit("\n", 2)[0]
    assert "\x1b" not in table and "\x9b" not in table


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "// A note.\n" + text + "\n\n",
])
def test_a_file_as_people_save_it_gives_the_same_result(change, tmp_path):
    clean = ROOT / "examples/scenarios/counter.json"
    (tmp_path / "saved.json").write_bytes(change(clean.read_text()).encode())
    assert joinery("run", tmp_path / "saved.json").stdout == joinery("run", clean).stdout


@pytest.mark.parametrize("event, cause", [
    (["icn", "a", 1], 'unknown epoch-counter event "icn"; did you mean "inc"?'),
    (["increment", "a", 1], 'did you mean "inc"?'),
    (["Sync", "a", "b"], 'did you mean "sync"?'),
    (["inc", "d", 1], 'unknown replica "d"; expected one of a, b, c'),
    (["inc", 1], 'takes 2, as in ["inc", replica, amount], but has 1'),
    (["reset", "a", 1], "wrong number of arguments"),
    (["sync", "a"], "wrong number of arguments"),
    (["inc", "a", -1], "is negative"),
    (["inc", "a", 0.5], "is fractional"),
    (["inc", "a", "1"], "is not a number"),
    (["inc", "a", True], "is not a number"),
    (["inc", "a", 2**64], "would overflow"),
    (["inc", "a", 10**30 + 1], "overflows 64 bits"),
    (["inc", "a", 1], "would overflow"),
    (["sync", "b", "a"], "overflows"),
    (["deliver", 2, "a"], "not the index, from 0, of an earlier update"),
    ([], "cannot be empty"),
    ("reset", "must be an array"),
])
def test_a_bad_event_is_refused_with_its_index_and_cause(event, cause):
    events = [["inc", "a", 2**64 - 1], ["inc", "b", 1], event, ["reset", "a"]]
    message = refusal("run", "-", stdin=scenario("epoch-counter", events))
    assert "standard input: events[2]: " in message and cause in message


@pytest.mark.parametrize("text, cause", [
    ("", "not valid JSON"),
    ('{"events": [["reset", "a"],\n ["reset" "a"]]}',
     "events[1]: not valid JSON in UTF-8 at line 2"),
    ('{"events": [], "events": []}', 'the key "events" is repeated'),
    ('{"type": "g-set", "replicas": [], "evnets": []}', 'did you mean "events"?'),
    ('{"type": "g-set", "events": []}', '"replicas" is missing'),
    (scenario("g-set", []) + "\0more", "UTF-16"),
    (scenario("lww-regsiter", []), 'did you mean "lww-register"?'),
    (scenario("g-set", [], "aba"), 'replicas[2]: the name "a" is repeated'),
    (scenario("g-set", [], map(str, range(10_001))), "limit of 10,000"),
    (scenario("lww-map", [["put", "a", 1, 1]]), "a key must be a string"),
    ('{"events": [["set", "a", ' + "[" * 100_000, "events[0]: nested more than 256 deep"),
    ("[]", "a scenario must be an object"),
], ids=lambda text: text[:30])
def test_a_bad_scenario_is_refused_with_its_cause(text, cause):
    assert cause in refusal("run", "-", stdin=text)


def test_an_endless_or_missing_file_is_refused(tmp_path):
    assert "larger than 256 MiB" in refusal("run", "/dev/zero")
    assert "No such file" in refusal("run", tmp_path / "missing.json")
    assert "Is a directory" in refusal("run", tmp_path)


def test_a_page_never_overwrites_its_scenario(tmp_path):
    path = tmp_path / "scenario.json"
    path.write_text(scenario("g-set", []))
    assert "it is the input" in refusal("run", path, "--html", path)
    assert path.read_text() == scenario("g-set", [])


@pytest.mark.parametrize("arguments, cause", [
    (["chekc"], 'did you mean "check"?'),
    (["run", "-", "--trase"], 'did you mean "--trace"?'),
    (["run", "a", "b"], "one argument too many"),
    (["run"], "FILE is required"),
])
def test_bad_usage_is_refused(arguments, cause):
    assert cause in refusal(*arguments)


def test_a_long_history_agrees_with_a_second_implementation():
    choose = random.Random(1).choice
    events = [choose([["inc", choose("abc"), 3], ["sync", choose("abc"), choose("abc")]] * 20
                     + [["reset", choose("abc")]]) for _ in range(20_000)]
    theirs = run("epoch-counter", events, "--exec", subject("EpochCounter"))
    assert run("epoch-counter", events)["values"] == theirs["values"]


def test_the_keys_of_a_scenario_may_come_in_any_order():
    text = '{"events": [["inc", "a", 2]], "type": "g-counter", "replicas": ["a"]}'
    assert json.loads(joinery("run", "-", stdin=text).stdout) == {"values": [2]}
