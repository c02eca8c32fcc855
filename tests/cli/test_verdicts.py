"""What may and may not pass: constant subjects, slow ones, and those that read a clock."""

import json
import subprocess

import pytest

from program import ENVIRONMENT, JOINERY, joinery, refusal, scenario, script, verdict

ADD = ["--ops", '[["add", 1]]']


def g_set(folder, changes="", prelude=""):
    """A grow-only set. The changes add functions, or replace them."""
    return ["--exec", script(folder, "\n".join([
        "import time", "from joinery_adapter import serve", prelude,
        "functions = dict(create=lambda name: set(), update=lambda s, op, e: s.add(e),",
        "                 merge=lambda s, o: s.update(o), read=lambda s: s)",
        f"serve(**functions | dict({changes}))"]))]


def stalling(folder, condition, seconds):
    """A correct counter that sleeps on the first history for which the condition holds, and hangs
    on the next. So a check fails if it waits for both. Started again, it does neither."""
    return ["--like", "g-counter", "--jobs", 1, "--exec", script(folder, f"""
        import itertools, pathlib, time
        from joinery_adapter import serve_solver
        marker = pathlib.Path(__file__).with_name("started")
        sleeps = [] if marker.exists() else [{seconds}, 600]
        marker.touch()
        count = itertools.count(1)
        def solve(events, replicas):
            if sleeps and {condition}:
                time.sleep(sleeps.pop(0))
            seen = {{name: set() for name in replicas}}
            for index, (kind, first, second) in enumerate(events):
                if kind == "inc":
                    seen[first].add(index)
                else:
                    seen[second] |= seen[first]
            return [sum(events[i][2] for i in indexes) for indexes in seen.values()]
        serve_solver(solve)
        """)]


@pytest.mark.parametrize("changes, flags", [
    ("update=lambda s, op, e: s | {e}, merge=lambda s, o: s | o", [*ADD, "--depth", 2]),
    ("update=lambda s, op, e: s | {e}, state=sorted", [*ADD, "--depth", 3]),
    ("read=lambda s: None, state=sorted", [*ADD, "--depth", 0, "--runs", 5]),
    ("read=lambda s: []", ["--like", "g-set", "--no-spec", "--depth", 1]),
    ("read=lambda s: [], deliver=set.add", [*ADD, "--delivery=any", "--depth", 1]),
], ids=range(5))
def test_a_subject_that_reads_as_a_constant_is_refused(changes, flags, tmp_path):
    assert "no update changed any value" in refusal("check", *g_set(tmp_path, changes), *flags)


def test_a_constant_in_any_language_is_refused():
    command = """while read request; do echo '{"values": [7, 7, 7]}'; done"""
    assert "always read 7" in refusal("check", "--exec", command, *ADD, "--depth", 1)


@pytest.mark.parametrize("flags", [[], ["--depth", 0, "--runs", 5], ["--depth", 2]], ids=str)
def test_a_slow_adapter_is_not_waited_for_once_time_is_up(flags, tmp_path):
    held = verdict(*stalling(tmp_path, "events", 1.1), "--seconds", 1, "--timeout", 60, *flags,
                   status=3)
    assert (held["ok"], held["depth"], held["states"], held["runs"]) == (False, 0, 0, 0)


def test_requests_that_one_search_left_queued_do_not_hold_up_the_next(tmp_path):
    arguments = [*stalling(tmp_path, "len(events) == 3", 2), "--runs", 3, "--seconds", 4]
    result = subprocess.run([JOINERY, "check", "--json", "--timeout=60", *map(str, arguments)],
                            env=ENVIRONMENT, capture_output=True, text=True)
    assert result.returncode in (0, 3), result.stdout + result.stderr  # 3 on a busy machine.
    assert json.loads(result.stdout)["depth"] <= 2


def test_runs_that_were_asked_for_and_never_made_do_not_pass(tmp_path):
    held = verdict(*stalling(tmp_path, "len(events) == 5", 2), "--depth", 1, "--runs", 5,
                   "--seconds", 2, "--timeout", 60, status=3)
    assert held["runs"] == 0 and held["message"].startswith("it stopped before")


def test_a_few_of_the_runs_that_were_asked_for_are_not_enough_alone(tmp_path):
    third_run = "len(events) == 1 and next(count) == 3"
    held = verdict(*stalling(tmp_path, third_run, 2), "--depth", 0, "--runs", 50, "--seconds", 2,
                   "--timeout", 60, status=3)
    assert held["runs"] <= 2


def test_a_check_that_never_got_to_a_merge_of_an_update_does_not_pass(tmp_path):
    held = verdict(*stalling(tmp_path, "len(events) == 2", 2), "--runs", 0, "--seconds", 2,
                   "--timeout", 60, status=3)
    assert held["depth"] <= 1 and held["message"].startswith("it stopped before")


def test_only_finished_depths_are_counted(tmp_path):
    arguments = stalling(tmp_path, "len(events) == 2 and events[0][0] == 'sync'", 2)
    held = verdict(*arguments, "--depth", 2, "--seconds", 2, "--timeout", 60, status=3)
    assert (held["depth"], held["states"]) in [(1, 15), (0, 0)]


@pytest.mark.parametrize("limit", [["--seconds", 0.2], ["--memory", 1]], ids=str)
def test_a_search_that_was_cut_short_counts_as_one_to_the_depth_that_it_finished(limit):
    cut = verdict("or-set", "--depth", 30, *limit, status=3)
    whole = verdict("or-set", "--depth", cut["depth"])["states"] if cut["depth"] else 0
    assert cut["states"] == whole


@pytest.mark.parametrize("wrapper", ["", "cat | "], ids=["alone", "behind a relay"])
def test_an_adapter_may_take_longer_to_start_than_to_answer(wrapper, tmp_path):
    _, command = g_set(tmp_path, prelude="time.sleep(2.5)")
    assert verdict("--like", "g-set", "--exec", wrapper + command, "--timeout", 2, "--depth", 1,
                   "--jobs", 2)["ok"]


def test_run_gives_an_adapter_time_to_start_too(tmp_path):
    output = joinery("run", "-", *g_set(tmp_path, prelude="time.sleep(2.5)"), "--timeout", 2,
                     stdin=scenario("g-set", [["add", "a", 1]])).stdout
    assert output == '{"values": [[1], [], []]}\n'


def test_an_adapter_that_never_starts_is_no_counterexample():
    message = refusal("check", *ADD, "--exec", "echo loading >&2; sleep 600", "--timeout", 0.1)
    assert "could not be started" in message and "| loading" in message


def test_the_time_that_was_given_runs_while_an_adapter_starts():
    held = verdict(*ADD, "--exec", "sleep 600", "--seconds", 0.1, "--timeout", 600, status=3)
    assert held["message"] == "it stopped before the subject had started"


# The helper stands in for `time.time`, but not for this.
CLOCK = "update=lambda s, op, e: s.add((e, time.perf_counter_ns()))"


def test_a_clock_in_the_state_is_named(tmp_path):
    changes = f"{CLOCK}, state=sorted, read=lambda s: {{e for e, _ in s}}"
    output = joinery("check", "--like", "g-set", *g_set(tmp_path, changes), "--depth", 2).stdout
    assert "states were not used" in output and "wall clock" in output


@pytest.mark.parametrize("changes", ["read=lambda s: time.perf_counter_ns()", CLOCK], ids=range(2))
def test_a_clock_in_the_value_is_named(changes, tmp_path):
    found = verdict("--like", "g-set", *g_set(tmp_path, changes), "--depth", 2, status=1)
    assert "wall clock" in found["message"]


def test_a_clock_in_the_value_and_not_in_the_state_is_named(tmp_path):
    changes = "state=sorted, read=lambda s: s and time.perf_counter_ns()"
    assert "wall clock" in refusal("check", *ADD, *g_set(tmp_path, changes), "--depth", 2)
