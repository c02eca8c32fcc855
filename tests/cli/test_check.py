import json
import os
import pty
import signal
import subprocess

import pytest

from program import (ENVIRONMENT, JOINERY, TYPES, execute, joinery, refusal, scenario, script,
                     subject, verdict)

MODES = ["--delivery=state", "--delivery=any", "--delivery=fifo", "--delivery=causal"]


@pytest.mark.parametrize("case, stage, length", [
    ("FA-74891", "failure", 4), ("FA-74891", "attempt", 5),
    ("FA-75101", "failure", 4), ("FA-75101", "attempt", 4)])
def test_convergence_alone_finds_each_faulty_stage_at_its_shortest(case, stage, length):
    found = verdict(case, "--stage", stage, "--no-spec", status=1)
    assert len(found["scenario"]["events"]) == length
    assert (found["ok"], found["property"], found["depth"], found["exhaustive"]) == (
        False, "convergence", length - 1, True)
    assert verdict(case, "--stage", stage, "--no-spec", "--depth", length - 1)["ok"]
    assert verdict(case, "--stage", "repair", "--no-spec", "--depth", length + 1)["ok"]


@pytest.mark.parametrize("kind", TYPES)
def test_every_type_holds_in_every_mode_with_restarts(kind):
    held = verdict(kind, *MODES, "--restarts", "--depth", 4, "--runs", 50)
    assert (held["ok"], held["depth"], held["runs"], held["exhaustive"]) == (True, 4, 200, True)


@pytest.mark.parametrize("kind, ops", [
    ("text", [["insert"], ["insert", 0, "é😀"], ["delete"]]),
    ("list", [["insert"], ["delete"], ["move"]]),
    ("tree", [["move"], ["remove"]]),
    ("tree", [["move", "x", None], ["move", "y", None], ["move", "x", "y"], ["move", "y", "x"],
              ["remove", "x"]])])
def test_every_document_holds_in_every_mode_with_restarts(kind, ops):
    passages = [] if kind == "tree" else ["--no-interleaving"]
    held = verdict(kind, *MODES, "--restarts", "--ops", json.dumps(ops), *passages, "--depth", 3,
                   "--runs", 200)
    assert (held["ok"], held["depth"], held["runs"], held["exhaustive"]) == (True, 3, 800, True)


@pytest.mark.parametrize("arguments", [["--depth", 5], ["--depth", 0, "--runs", 500, "--seed", 7]])
def test_the_result_does_not_depend_on_the_number_of_jobs(arguments):
    results = [verdict("FA-74891", "--stage", "attempt", "--no-spec", *arguments, "--jobs", jobs,
                       status=1) for jobs in (1, 2, 5)]
    assert results[0] == results[1] == results[2]


def test_a_random_failure_is_shrunk_until_no_event_can_go():
    stage = ["FA-75101", "--stage", "attempt", "--no-spec"]
    for seed in range(5):
        found = verdict(*stage, "--depth", 0, "--runs", 500, "--seed", seed, status=1)
        events = found["scenario"]["events"]
        assert len(events) <= 5
        for index in range(len(events)):
            joinery("check", *stage, "--replay", "-",
                    stdin=scenario("epoch-counter", events[:index] + events[index + 1:]))


def test_a_pass_says_what_was_covered():
    output = joinery("check", "g-counter", "--depth", 3, "--runs", 5, "--replicas", 2).stdout
    for text in ["2 replicas", "state delivery", '["inc", 2]', "g-counter spec", "up to 3 events",
                 "5 random histories", "not tried"]:
        assert text in output
    assert "proof" not in output and "prove" not in output


def test_time_is_split_between_the_two_searches():
    held = verdict("or-set", "--seconds", 2)
    assert held["ok"] and held["depth"] >= 1 and held["runs"] > 0 and not held["exhaustive"]


def test_running_out_of_time_or_memory_before_the_depth_is_reported():
    late = verdict("or-set", "--depth", 30, "--seconds", 1, status=3)
    assert late["ok"] and late["depth"] < 30 and not late["exhaustive"]
    full = joinery("check", "or-set", "--depth", 30, "--memory", 1, status=3).stdout
    assert "memory bound of 1 MiB" in full


def test_a_terminal_shows_progress_and_ctrl_c_reports_how_far_it_got():
    terminal, their_end = pty.openpty()
    with subprocess.Popen([JOINERY, "check", "or-set", "--seconds", "600"], env=ENVIRONMENT,
                          stdout=subprocess.PIPE, stderr=their_end, text=True) as process:
        os.close(their_end)
        assert b"holds" in os.read(terminal, 200)
        process.send_signal(signal.SIGINT)
        output = process.communicate(timeout=60)[0]
    os.close(terminal)
    assert process.returncode == 3 and "UNFINISHED" in output and "interrupted there" in output


def test_a_saved_counterexample_replays(tmp_path):
    command = subject("CounterOverwritesSlots")
    found = verdict("--like", "g-counter", "--exec", command, "--depth", 4,
                    "--save", tmp_path / "saved.json", status=1)
    assert json.loads((tmp_path / "saved.json").read_text()) == found["scenario"]
    trace = joinery("run", tmp_path / "saved.json", "--trace", "--exec", command)
    lines = trace.stdout.splitlines()
    assert len(lines) == 6 and json.loads(lines[-1]) == {"values": [1, 1, 0]}


@pytest.mark.parametrize("name, runner", [("t.py", "python3"), ("t.mjs", "node"), ("t.sh", "env")])
def test_a_written_test_fails_until_the_fault_is_fixed(name, runner, tmp_path):
    awkward = ["'; touch injected; '$(touch injected)", '"""\\\n`é😀']
    (tmp_path / "subject").write_text("RegisterKeepsItsOwnOnATie")
    joinery("check", "--like", "lww-register", "--exec", subject("X")[:-1] + '"$(cat subject)"',
            "--ops", json.dumps([["set", value] for value in awkward]), "--depth", 4,
            "--test", name, "--timeout", 60, status=1, cwd=tmp_path)
    assert "--timeout=60" in (tmp_path / name).read_text()
    execute(runner, tmp_path / name, status=1, cwd=tmp_path)
    (tmp_path / "subject").write_text("Register")
    execute(runner, tmp_path / name, cwd=tmp_path)
    assert not (tmp_path / "injected").exists()


def test_a_type_of_ones_own_is_compared_exactly(tmp_path):
    (tmp_path / "ops.json").write_text('\ufeff[["add", "x"],\r\n ["add", "y"]]')
    found = verdict("--ops", f"@{tmp_path}/ops.json", "--exec", subject("GSet"), "--depth", 4,
                    "--save", tmp_path / "saved.json", status=1)
    assert found["property"] == "convergence" and found["scenario"]["type"] == "custom"
    joinery("run", tmp_path / "saved.json", "--exec", subject("GSet"))


def test_sums_of_floats_get_a_tolerance_in_the_spec():
    assert verdict("--like", "g-counter", "--exec", subject("GCounter", "--states"), "--depth", 5,
                   "--ops", '[["inc", 0.1], ["inc", 0.2]]')["ok"]


def test_whole_floats_get_it_too_where_their_sums_are_rounded():
    assert verdict("--like", "g-counter", "--exec", subject("GCounterOfFloats", "--states"),
                   "--depth", 4, "--ops", '[["inc", 1e16], ["inc", 1.0]]')["ok"]


def test_rounding_may_decide_whether_a_bounded_counter_has_the_rights():
    assert verdict("--like", "bounded-counter", "--exec", subject("BoundedCounter", "--states"),
                   "--ops", '[["inc", 0.1], ["inc", 0.3], ["dec", 0.1], ["dec", 0.4]]',
                   "--replicas", 1, "--depth", 6)["ok"]


def test_a_two_phase_set_may_refuse_only_a_remove_of_what_it_does_not_hold(tmp_path):
    held = verdict("--like", "two-phase-set", "--exec", subject("TwoPhaseSetThatRefuses"),
                   "--depth", 1)
    assert held["skipped"] == 6
    refuses_all = script(tmp_path, """
        from joinery_adapter import serve
        serve(create=lambda name: set(), update=lambda held, name, x: {"add": held.add}[name](x),
              merge=set.update, read=sorted)
        """)
    found = verdict("--like", "two-phase-set", "--exec", refuses_all, "--depth", 2, status=1)
    assert found["scenario"]["events"] == [["add", "a", "x"], ["remove", "a", "x"]]


def test_a_two_phase_set_may_refuse_a_remove_if_the_add_that_it_got_had_no_effect(tmp_path):
    refuses = script(tmp_path, """
        from joinery_adapter import serve
        def read(held):
            return [x for name, x in held if name == "add" and ("remove", x) not in held]
        def update(held, name, x):
            assert name == "add" or x in read(held)
            delta = set() if ("remove", x) in held else {(name, x)}
            held |= delta
            return delta
        serve(create=lambda name: set(), update=update, deliver=set.update, read=read)
        """)
    assert verdict("--like", "two-phase-set", "--exec", refuses, "--delivery", "any", "--depth", 5,
                   "--replicas", 2, "--ops", '[["add", "x"], ["remove", "x"]]')["skipped"] > 0


@pytest.mark.parametrize("arguments, cause", [
    ([], "say what to check"),
    (["or-st"], 'did you mean "or-set"?'),
    (["FA-74891"], "--stage"),
    (["--exec", "true"], "--like TYPE, or --ops"),
    (["or-set", "--exec", "true"], "--like or-set"),
    (["or-set", "--delivery", "casual"], 'did you mean "causal"?'),
    (["or-set", "--depth", "-1"], "not an integer from 0"),
    (["or-set", "--depth", "65"], "from 0 to 64"),
    (["or-set", "--depth", "0"], "tries nothing"),
    (["g-counter", "--ops", f'[["inc", {2**63}]]'], "--ops: the amounts are too large"),
    (["FA-75101", "--stage", "failure", "--ops", f'[["inc", {2**63}]]'], "too large"),
    (["or-set", "--replicas", "0"], "from 1 to 26"),
    (["or-set", "--seconds", "nan"], "--seconds must be"),
    (["or-set", "--ops", '["add", 1]'], "a list of updates"),
    (["or-set", "--ops", '[["add"]]'], "ops[0]: wrong number"),
    (["or-set", "--ops", '[["sync", "a"]]'], "not an update"),
    (["g-counter", "--ops", '[["inc", 0.1]]'], "fractional"),
    (["or-set", "--save", "no/such/folder.json"], "no such folder"),
    (["or-set", "--test", "test.rb"], ".py, .mjs or .sh"),
])
def test_bad_usage_is_refused(arguments, cause):
    assert cause in refusal("check", *arguments)
