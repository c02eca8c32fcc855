import os
import signal
import subprocess
from pathlib import Path

import pytest

from nodes import eventually
from program import ENVIRONMENT, JOINERY, joinery, refusal, scenario, script, verdict

# A correct counter; SPOIL stands for a statement that spoils it.
COUNTER = """
import json, os, random, sys, time
for line in sys.stdin:
    request = json.loads(line)
    events = request["events"]
    seen = {name: set() for name in request["replicas"]}
    for index, (kind, first, second) in enumerate(events):
        if kind == "inc":
            seen[first].add(index)
        else:
            seen[second] |= seen[first]
    answer = {"values": [sum(events[i][2] for i in indexes) for indexes in seen.values()]}
    SPOIL
    print(json.dumps(answer), flush=True)
"""


def counter(folder, spoil="pass"):
    return ["--like", "g-counter", "--exec", script(folder, COUNTER.replace("SPOIL", spoil))]


def test_the_smallest_adapter_is_asked_about_every_history(tmp_path):
    held = verdict(*counter(tmp_path), "--depth", 3, "--runs", 10)
    assert held["ok"] and held["states"] == 15 + 15**2 + 15**3


def test_an_adapter_is_started_once_for_each_job(tmp_path):
    arguments = counter(tmp_path, 'answer["values"][0] += len(events) > 12')
    arguments[-1] = f"echo >> {tmp_path}/starts; {arguments[-1]}"
    verdict(*arguments, "--jobs", 2, "--depth", 2, "--runs", 100, status=1)
    assert (tmp_path / "starts").read_text().count("\n") <= 2


@pytest.mark.parametrize("spoil, cause", [
    ('print("loading \\x1b[1m...")', r'stray line to stdout: "loading \u001b[1m..."'),
    ('answer = {"value": 1}', 'no "values"'),
    ('answer["values"].pop()', "wrong number of values"),
    ('answer["states"] = [0]', "wrong number of states"),
    ('answer["states"] = [0, 0, 0]', "equal states with different values"),
    ('answer["values"][0] += random.random() < 0.01 * len(events)', "did not repeat"),
    ('answer = {"unsupported": "no"}', "nothing was checked"),
    ('while True: sys.stdout.write("x" * 99999)', "the limit is 64 MiB"),
])
def test_a_misbehaving_adapter_gets_a_message_that_names_the_cause(spoil, cause, tmp_path):
    assert cause in refusal("check", *counter(tmp_path, spoil), "--depth", 3, "--timeout", 60)


@pytest.mark.parametrize("spoil, causes", [
    (r'answer = {"error": "it\nthrew"}', ["it\nthrew"]),
    ('sys.exit("out of luck")', ["exit status 1", "| out of luck"]),
    ("os.abort()", ["signal 6"]),
    ("break", ["until its stdin ends"]),
])
def test_a_subject_that_throws_or_crashes_fails_at_the_shortest_history(spoil, causes, tmp_path):
    found = verdict(*counter(tmp_path, f"if max(answer['values']) == 3: {spoil}"), status=1)
    assert found["property"] == "error" and all(cause in found["message"] for cause in causes)
    assert found["scenario"]["events"] == [["inc", "a", 1], ["inc", "a", 2]]


def test_a_hang_is_a_failure_even_when_it_outlasts_the_search(tmp_path):
    found = verdict(*counter(tmp_path, "if events: time.sleep(600)"), "--depth", 1,
                    "--timeout", 3, "--seconds", 2, status=1)
    assert found["property"] == "error" and "flush" in found["message"]


@pytest.mark.parametrize("command, cause", [
    ("no-such-program", "not found"), ("python3 -c 'import nothing'", "No module named"),
    ("true", "until its stdin ends")])
@pytest.mark.parametrize("arguments", [["check", "--like", "g-set"], ["run", "-"], ["verify"]],
                         ids=lambda arguments: arguments[0])
def test_an_adapter_that_cannot_start_is_bad_usage(arguments, command, cause):
    message = refusal(*arguments, "--exec", command, stdin=scenario("g-set", [["add", "a", 1]]))
    assert "could not be started" in message and cause in message


def test_a_crash_on_the_first_request_is_the_subjects_if_the_empty_history_works(tmp_path):
    joinery("run", "-", "--exec", counter(tmp_path, "if events: os.abort()")[-1], status=1,
            stdin=scenario("g-counter", [["inc", "a", 1]]))


def test_a_check_that_tried_nothing_does_not_pass(tmp_path):
    arguments = counter(tmp_path)
    arguments[-1] = f"sleep 0.5; {arguments[-1]}"
    assert "UNFINISHED" in joinery("check", *arguments, "--seconds", 0.1, status=3).stdout


def test_unsupported_histories_are_skipped_and_counted(tmp_path):
    spoil = 'if any(e[1] == e[2] for e in events): answer = {"unsupported": "a sync with itself"}'
    assert verdict(*counter(tmp_path, spoil), "--depth", 2)["skipped"] == 3 + 15**2 - 12**2


def test_states_that_leave_something_out_are_set_aside(tmp_path):
    arguments = counter(tmp_path, 'answer["states"] = answer["values"]')
    output = joinery("check", *arguments, "--depth", 2).stdout
    assert "states were not used" in output and "240 histories" in output


def test_run_reports_an_adapters_error(tmp_path):
    command = counter(tmp_path, 'answer = {"error": "it threw"}')[-1]
    assert "it threw" in joinery("run", "-", "--exec", command, status=1,
                                 stdin=scenario("g-counter", [])).stderr


def is_running(process):
    try:
        state = Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return False
    return state not in ("Z", "X")  # A zombie, or one that is being reaped.


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_process_is_left_behind(ending, tmp_path):
    record = tmp_path / "pids"
    command = f"trap '' TERM INT; sleep 600 & echo $$ $! >> {record}; wait"
    timeout = "600" if ending else "1"
    with subprocess.Popen([JOINERY, "check", "--like", "g-set", "--exec", command, "--timeout",
                           timeout], env=ENVIRONMENT, stdout=subprocess.DEVNULL) as process:
        eventually(lambda: record.exists() and record.read_text().endswith("\n"))
        if ending:
            os.kill(process.pid, ending)
    eventually(lambda: not any(map(is_running, record.read_text().split())))
