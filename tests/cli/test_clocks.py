"""The wall clocks that the helpers show, and `--skew`."""

import json

import pytest

from helpers import adapter, in_both
from program import joinery, refusal, run, scenario, script, verdict

START = 1_700_000_000_000


REGISTERS = {
    "python": """
        create=lambda name: dict(name=name, stamp=(0, "", None)), read=lambda r: r["stamp"][2],
        update=lambda r, name, value: r.update(stamp=(TIME, r["name"], value)),
        merge=lambda r, other: r.update(stamp=max(r["stamp"], other["stamp"], key=lambda s: s[:2]))
        """,
    "node": """
        create: (name) => ({ name, stamp: [0, "", null] }), read: (r) => r.stamp[2],
        update(r, name, value) { r.stamp = [TIME, r.name, value]; },
        merge(r, { stamp: [time, writer, value] }) {
          if ((time - r.stamp[0] || writer > r.stamp[1]) > 0) r.stamp = [time, writer, value];
        }"""}
TIMES = {"python": ["time.time()", "max(time.time(), r['stamp'][0] + 0.001)"],
         "node": ["Date.now()", "Math.max(Date.now(), r.stamp[0] + 1)"]}
EXTRAS = {"python": {"": "", "states": ", state=dict", "fork": ", fork=dict"},
          "node": {"": "", "states": ", state: (r) => r", "fork": ", fork: (r) => ({ ...r })"}}


def register(folder, language, is_hybrid, extra=""):
    changes = REGISTERS[language].replace("TIME", TIMES[language][is_hybrid])
    return ["--like", "lww-register", *adapter(folder, language, changes + EXTRAS[language][extra])]


each_language = pytest.mark.parametrize("language", ["python", "node"])
each_search = pytest.mark.parametrize("extra", ["", "states", "fork"])


@each_search
@each_language
def test_a_register_ordered_by_wall_time_fails_only_under_skew(language, extra, tmp_path):
    arguments = register(tmp_path, language, False, extra)
    output = joinery("check", *arguments, "--depth", 3, "--runs", 30).stdout
    assert "not used" not in output and ("distinct states" in output) == (extra == "states")

    found = verdict(*arguments, "--skew", "--replicas", 2, "--depth", 3, "--runs", 1000,
                    "--save", tmp_path / "saved.json", status=1)
    assert len(found["scenario"]["events"]) == 5
    assert [event[0] for event in found["scenario"]["events"]].count("clock") == 1
    assert [finding["cause"] for finding in found["diagnosis"]][:2] == ["clock", "update"]
    joinery("check", *arguments, "--replay", tmp_path / "saved.json", status=1)


@each_search
@each_language
def test_one_with_a_hybrid_clock_passes(language, extra, tmp_path):
    assert verdict(*register(tmp_path, language, True, extra), "--skew", "--replicas", 2,
                   "--depth", 3, "--runs", 50)["ok"]


def test_the_search_by_states_stays_deep(tmp_path):
    held = verdict(*register(tmp_path, "python", False, "states"), "--depth", 6)
    assert held["states"] < 15**6 / 100


READINGS = {
    "python": ["round(time.time() * 1000)", "time.time_ns() // 10**6", "round(now() * 1000)",
               "round(pickle.loads(pickle.dumps(datetime.datetime.now())).timestamp() * 1000)",
               "round((datetime.datetime.utcnow() - datetime.datetime(1970, 1, 1))"
               ".total_seconds() * 1000)"],
    "node": ["Date.now()", "new Date().getTime()", "+new Date(new Date())"]}


@pytest.mark.parametrize("language, reading", [
    (language, reading) for language, readings in READINGS.items() for reading in readings])
def test_each_replica_has_a_clock_that_advances_with_the_history(language, reading, tmp_path):
    changes = {"python": f"update=lambda state, name: state.add({reading})",
               "node": f"update: (set) => set.add({reading})"}[language]
    events = [["look", "b"], ["look", "a"], ["clock", "a", -5000], ["look", "a"], ["look", "b"],
              ["clock", "a", 7], ["look", "a"]]
    values = run("own", events, *adapter(tmp_path, language, changes), replicas="ab")["values"]
    assert [[time - START for time in times] for times in values] == [[-2000, 2000, 5007],
                                                                      [1000, 4000]]


@in_both("update=lambda state, name, item: state.add(any(time.time() > end for end in "
         "[time.time() + 0.01] for _ in iter(int, 1)))",
         "update(set) { for (const end = Date.now() + 10; Date.now() <= end;); set.add(true); }")
def test_code_that_waits_for_the_clock_does_not_hang(language, changes, tmp_path):
    assert run("own", [["add", "a", 1]], *adapter(tmp_path, language, changes),
               replicas="a")["values"] == [[True]]


@in_both("read=lambda state: len(state) and time.time(), state=sorted",
         "read: (set) => set.size && Date.now(), state: (set) => set")
def test_a_read_may_go_by_the_clock(language, changes, tmp_path):
    arguments = ["--ops", '[["add", 1]]', *adapter(tmp_path, language, changes)]
    assert verdict(*arguments, "--depth", 3, "--runs", 10)["ok"]
    found = verdict(*arguments, "--skew", "--depth", 3, "--save", tmp_path / "saved.json", status=1)
    assert found["scenario"]["skew"] is True
    joinery("check", *arguments[2:], "--replay", tmp_path / "saved.json", status=1)


@in_both("fork=set", "fork: (set) => new Set(set)")
def test_a_type_of_ones_own_may_have_an_update_named_clock(language, changes, tmp_path):
    arguments = ["--ops", '[["clock", 1], ["clock", 2]]', *adapter(tmp_path, language, changes)]
    assert verdict(*arguments, "--depth", 3, "--runs", 10)["ok"]
    assert 'an event named "clock"' in refusal("check", *arguments, "--skew")


def test_the_librarys_types_ignore_the_wall_clock():
    assert verdict("lww-register", "--skew", "--depth", 4, "--runs", 20)["ok"]
    assert run("g-counter", [["clock", "a", -1], ["inc", "a", 2]])["values"] == [2, 0, 0]


@pytest.mark.parametrize("event", [["clock", "a"], ["clock", "a", 0.5], ["clock", "a", "1"],
                                   ["clock", "a", 10**13], ["clock"]], ids=json.dumps)
def test_a_bad_clock_event_is_refused(event):
    assert '["clock", replica, ms]' in refusal("run", "-", stdin=scenario("g-counter", [event]))


def test_today_is_a_day_of_the_history(tmp_path):
    arguments = adapter(tmp_path, "python", "read=lambda state: datetime.date.today().year")
    assert run("own", [["clock", "b", 400 * 86_400_000]], *arguments,
               replicas="ab")["values"] == [2023, 2024]


def test_the_stand_in_for_time_may_be_kept_as_the_real_one_may(tmp_path):
    changes = ("create=lambda name: [time.time, time.time_ns], "
               "restart=lambda state: copy.deepcopy(pickle.loads(pickle.dumps(state))), "
               "read=lambda state: [type('Holder', (), {'now': each})().now() for each in state]")
    result = run("own", [["restart", "a"]], *adapter(tmp_path, "python", changes), replicas="a")
    assert result["values"] == [[START / 1000 + 0.5, (START + 500) * 10**6]]


@in_both("create=lambda name: {time.time()}", "create: () => new Set([Date.now()])")
def test_ids_that_are_taken_from_the_clock_differ(language, changes, tmp_path):
    a, b, c = run("own", [], *adapter(tmp_path, language, changes))["values"]
    assert a < b < c


@pytest.mark.parametrize("extra", ["fork=set", "state=sorted"])
def test_an_update_that_is_unsupported_at_one_time_is_tried_at_others(extra, tmp_path):
    command = script(tmp_path, f"""
        import time
        from joinery_adapter import Unsupported, serve
        def update(state, name):
            if name == "late" and time.time() < {START // 1000 + 2}:
                raise Unsupported
            state.add(name)
        serve(create=lambda name: set(), update=update, merge=set.update, read=sorted, {extra},
              invariant=lambda value: value != ["late"])""")
    found = verdict("--ops", '[["early"], ["late"]]', "--exec", command, "--depth", 2, status=1)
    assert found["scenario"]["events"] == [["early", "a"], ["late", "b"]]


def test_a_scenario_whose_clock_cannot_set_one_has_it_as_an_update(tmp_path):
    assert run("own", [["clock", "a", "in"]], *adapter(tmp_path, "python"),
               replicas="a")["values"] == [["in"]]


def test_it_says_if_the_subject_never_read_the_clock(tmp_path):
    assert "never seen to read" in joinery("check", "--like", "g-set", *adapter(tmp_path, "python"),
                                           "--skew", "--depth", 2).stdout


def test_an_adapter_that_takes_a_clock_for_an_update_is_told_so():
    command = "python3 adapters/joinery_adapter.py examples/adapters/solve_register.py"
    found = verdict("--like", "lww-register", "--exec", command, "--skew", status=1)
    assert "It is no update" in found["message"] and found["diagnosis"] == []
