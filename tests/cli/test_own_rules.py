"""Invariants, specs of one's own, fresh values, further deltas, and what gaps still owe."""

import json

import pytest

from helpers import adapter, in_both
from program import joinery, refusal, script, subject, verdict

ADD = ["--ops", '[["add", 1], ["add", 2], ["add", 3]]']
EXTRAS = {"python": ["", ", state=sorted", ", fork=set", ", state=sorted, fork=set"],
          "node": ["", ", state: (set) => set", ", fork: (set) => new Set(set)",
                   ", state: (set) => set, fork: (set) => new Set(set)"]}
each_search = pytest.mark.parametrize("extra", range(4), ids=["plain", "states", "fork", "both"])


@each_search
@in_both("invariant=lambda value: len(value) < 3", "invariant: (value) => value.size < 3")
def test_an_invariant_fails_at_the_shortest_history(language, changes, extra, tmp_path):
    arguments = adapter(tmp_path, language, changes + EXTRAS[language][extra])
    found = verdict(*ADD, *arguments, "--depth", 3, status=1)
    assert found["property"] == "invariant" and len(found["scenario"]["events"]) == 3
    assert found["message"] == "a reads [1,2,3], which breaks `invariant`"


@pytest.mark.parametrize("language, changes, says", [
    ("python", "invariant=lambda value: not value or 'it is full'", ": it is full"),
    ("python", "invariant=lambda value: exec('assert not value, \"it is full\"')", ": it is full"),
    ("node", "invariant: (value) => !value.size || 'it is full'", ": it is full"),
    ("node", "invariant(value) { assert(!value.size, 'it is full'); }", "full (subject.mjs:"),
], ids=range(4))
def test_an_invariant_may_say_why(language, changes, says, tmp_path):
    found = verdict(*ADD, *adapter(tmp_path, language, changes), status=1)
    assert found["property"] == "invariant" and says in found["message"]
    assert len(found["scenario"]["events"]) == 1


def test_any_adapter_may_report_a_violation():
    answer = json.dumps({"values": [1, 1, 1], "violation": "no \x1b"})
    command = f"while read line; do printf '%s\\n' '{answer}'; done"
    found = verdict(*ADD, "--exec", command, status=1)
    assert (found["property"], found["message"]) == ("invariant", r"no \u001b")


# The state never changes, so only what a replica has seen tells this history from others.
@each_search
@in_both("allows=lambda seen, value: all(a is b or a.saw(b) or b.saw(a) or a[2] != b[2] "
         "for a in seen for b in seen)",
         "allows: (seen) => seen.every((a) => seen.every((b) => "
         "a === b || a.saw(b) || b.saw(a) || a.args[0] !== b[2]))")
def test_a_spec_of_ones_own_knows_which_updates_were_concurrent(language, changes, extra, tmp_path):
    arguments = adapter(tmp_path, language, changes + EXTRAS[language][extra])
    found = verdict(*ADD, *arguments, "--depth", 3, status=1)
    assert found["scenario"]["events"] == [["add", "a", 1], ["add", "b", 1], ["sync", "a", "b"]]
    assert found["property"] == "invariant" and "`allows` refuses" in found["message"]


# Each delta is a whole state, and so carries more than its own update.
@in_both("update=lambda state, name, item: state.add(item) or set(state), deliver=set.update, "
         "allows=lambda seen, value: value == {update.arguments[0] for update in seen}",
         "update: (set, name, item) => [...set.add(item)], "
         "deliver: (set, items) => items.forEach((item) => set.add(item)), "
         "allows: (seen, value) => new Set(seen.map(([, , item]) => item)).size === value.size")
def test_a_spec_of_ones_own_is_not_applied_past_a_gap(language, changes, tmp_path):
    assert verdict("--ops", '[["add", "$fresh"]]', *adapter(tmp_path, language, changes),
                   "--delivery", "causal", "--depth", 3, "--runs", 30)["ok"]
    events = [["add", "a", 1], ["add", "a", 2], ["deliver", 1, "b"], ["deliver", 0, "b"]]
    joinery("check", *adapter(tmp_path, language, changes), "--replay", "-",
            stdin=json.dumps({"type": "custom", "replicas": ["a", "b"], "events": events}))


@pytest.mark.parametrize("state", ["", ", state=sorted"], ids=["plain", "states"])
@pytest.mark.parametrize("ops", [[["add", "$fresh"], ["keep", "a1"]],
                                 [["add", {"id": ["$fresh"], "kind": '"$fresh'}]]], ids=range(2))
def test_a_fresh_value_is_in_no_other_update(ops, state, tmp_path):
    changes = ("update=lambda state, name, item: state.add(repr(item)), allows=lambda seen, value: "
               "len(value) == len({id(u) if u.name == 'add' else 0 for u in seen})")
    assert verdict("--ops", json.dumps(ops), *adapter(tmp_path, "python", changes + state),
                   "--depth", 3, "--runs", 30)["ok"]


@pytest.mark.parametrize("kind, ops", [("lww-map", '[["put", "k", "$fresh"]]'),
                                       ("pn-counter", '[["inc", "$fresh"], ["dec", 1]]')])
def test_the_librarys_types_take_fresh_values(kind, ops):
    assert verdict(kind, "--ops", ops, "--delivery", "state,any", "--depth", 4, "--runs", 20)["ok"]


# The delta of 2 is sent to b, which then adds 3 by itself, as Yjs does when it tidies formatting.
TIDYING = {
    "python": "create=lambda name: {name}, read=lambda state: state - set('abc'), "
              "update=lambda state, name, item: state.add(item) or [item], "
              "deliver=lambda state, delta: state.update(delta) or (RESULT "
              "if delta == [2] and 'b' in state and 3 not in state and not state.add(3) else None)",
    "node": "create: (name) => new Set([name]), "
            "read: (set) => new Set([...set].filter(Number.isInteger)), "
            "update: (set, name, item) => set.add(item) && [item], "
            "deliver: (set, [item]) => set.add(item) && item === 2 && set.has('b') && !set.has(3) "
            "&& set.add(3) && RESULT"}


def tidying(folder, language, result, extra=""):
    return ["--ops", '[["add", 1], ["add", 2]]', "--delivery", "causal,any", "--depth", 4,
            "--runs", 30, *adapter(folder, language, TIDYING[language].replace("RESULT", result)
                                   + extra)]


@pytest.mark.parametrize("extra", [0, 3], ids=["plain", "both"])
@pytest.mark.parametrize("language", ["python", "node"])
def test_a_further_delta_is_no_false_alarm(language, extra, tmp_path):
    more = EXTRAS[language][extra].replace("sorted", "lambda state: sorted(map(str, state))")
    assert verdict(*tidying(tmp_path, language, "[3]", more))["ok"]


@pytest.mark.parametrize("language", ["python", "node"])
def test_a_further_delta_is_delivered_and_must_be_right(language, tmp_path):
    arguments = tidying(tmp_path, language, "[4]")
    found = verdict(*arguments, "--save", tmp_path / "saved.json", status=1)
    assert found["scenario"]["events"] == [["add", "a", 2], ["deliver", 0, "b"],
                                           ["deliver", 1, "a"]]
    replayed = joinery("check", *arguments[-2:], "--replay", tmp_path / "saved.json", status=1)
    assert "makes a further delta" in replayed.stdout


@pytest.mark.parametrize("result, status", [("[3]", 0), ("None", 1)])
def test_a_merge_may_make_a_further_delta_too(result, status, tmp_path):
    merge = (", merge=lambda state, other: state.update(other - set('abc')) or "
             f"({result} if 'b' in state and 2 in state and 3 not in state "
             "and not state.add(3) else None)")
    arguments = adapter(tmp_path, "python", TIDYING["python"].replace("RESULT", "None") + merge)
    verdict("--ops", '[["add", 2]]', *arguments, "--depth", 3, "--runs", 10, status=status)


def counter(folder, operator):
    (folder / "joinery_adapter.mjs").write_text(joinery("helper", "node").stdout)
    (folder / "counter.mjs").write_text(f"""
        import {{ serve }} from "./joinery_adapter.mjs";
        serve({{ create: () => ({{ total: 0 }}), update: (c, name, k) => (c.total += k, k),
                deliver: (c, k) => (c.total {operator} k), read: (c) => c.total }});""")
    return ["--like", "g-counter", "--no-spec", "--delivery", "causal", "--depth", 4,
            "--exec", f"node {folder}/counter.mjs"]


def test_what_a_released_adapter_happens_to_return_is_no_further_delta(tmp_path):
    assert "not taken for a further delta" in joinery("check", *counter(tmp_path, "+=")).stdout
    assert verdict(*counter(tmp_path, "="), status=1)["property"] == "convergence"


@pytest.mark.parametrize("mode", ["any", "fifo"])
def test_past_a_gap_a_replica_still_reads_only_what_was_written(mode, tmp_path):
    command = script(tmp_path, """
        from joinery_adapter import serve
        def update(state, name, item):
            state[item] = list(state)
            return {item: state[item]}
        def read(state):
            return [*state, *["hole" for past in state.values() if set(past) - set(state)]]
        serve(create=lambda name: {}, update=update, deliver=dict.update, read=read)""")
    arguments = ["--like", "g-set", "--ops", '[["add", "$fresh"]]', "--exec", command, "--depth", 4]
    assert verdict(*arguments, "--delivery", "causal")["ok"]
    found = verdict(*arguments, "--delivery", mode, status=1)
    assert found["property"] == "spec" and '"hole"' in found["message"]


def test_with_no_gap_the_whole_spec_applies_under_any_delivery():
    found = verdict("--like", "g-counter", "--exec", subject("CounterDeltaIsAnOperation"),
                    "--delivery", "any", "--replicas", 1, status=1)
    assert found["property"] == "spec"


@pytest.mark.parametrize("relayed, flags", [("delta", ["--depth", 4]),
                                            ("[*delta[:2], delta[2] + 1]", ["--runs", 500])],
                         ids=["the same", "a new one"])
def test_deltas_that_are_passed_on_for_ever_hide_no_divergence(relayed, flags, tmp_path):
    command = script(tmp_path, f"""
        from joinery_adapter import serve
        def update(state, name, value):
            state[:] = state[0] + 1, value
            return [*state, 0]
        def deliver(state, delta):
            if delta[0] >= state[0] and delta[:2] != state:
                state[:] = delta[:2]
                return {relayed}
        serve(create=lambda name: [0, None], update=update, deliver=deliver, read=lambda s: s[1])
        """)
    found = verdict("--like", "lww-register", "--exec", command, "--delivery", "causal",
                    "--replicas", 2, *flags, *(["--depth", 2] * ("--runs" in flags)), status=1)
    assert found["property"] == "convergence"


@in_both("invariant=lambda value: ['a problem']", "invariant: () => ['a problem']")
def test_a_rule_that_returns_a_list_is_refused(language, changes, tmp_path):
    assert "a message or nothing" in refusal("check", *ADD, *adapter(tmp_path, language, changes))


def test_a_misspelt_rule_is_refused(tmp_path):
    assert "`invariants` is not" in refusal("check", *ADD,
                                            *adapter(tmp_path, "node", "invariants: () => false"))


@in_both("invariant=lambda value: None", "invariant: () => null")
def test_a_rule_that_returns_nothing_holds(language, changes, tmp_path):
    assert verdict(*ADD, *adapter(tmp_path, language, changes), "--depth", 2)["ok"]
