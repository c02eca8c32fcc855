import hashlib
import json

import pytest

from program import ROOT, case_file, execute, joinery, refusal, script, subject

CASES = ["FA-74891", "FA-75101"]
PASSES = {"FA-74891": {"failure": 4, "attempt": 6, "repair": 8},
          "FA-75101": {"failure": 6, "attempt": 4, "repair": 8}}


@pytest.mark.parametrize("stage", ["failure", "attempt", "repair"])
@pytest.mark.parametrize("case", CASES)
def test_every_result_is_the_one_that_the_case_records(case, stage):
    for variant in range(1, 6):
        fixtures = [f for f in case_file(case)["fixtures"] if f["variant"] == variant]
        results = [f["observed"].get(stage, f["expected"]) for f in fixtures]
        output = joinery("verify", case, "--stage", stage, "--variant", variant, "--json",
                         status=0 if stage == "repair" else 1).stdout
        assert output.count("\n") == 1
        assert json.loads(output) == {
            "observations": [{"check": f["check"], "actual": actual, "expected": f["expected"],
                              "passed": actual == f["expected"]}
                             for f, actual in zip(fixtures, results)],
            "passed": stage == "repair"}
        assert output.count('"passed": true},') + output.count('true}]') == PASSES[case][stage]


def test_both_cases_hold_from_any_folder_and_point_at_the_first_wrong_event(tmp_path):
    output = joinery("verify", cwd=tmp_path).stdout
    assert "#2 send a -> b: b has clock 0, not 2" in output
    assert "#4 sync a -> b: b reads 3, not 0" in output


def saved(folder, case):
    path = folder / "case-file.json"
    path.write_text(json.dumps(case))
    return path


@pytest.mark.parametrize("stage", ["failure", "repair"])
def test_a_stage_that_differs_from_the_record_fails(stage, tmp_path):
    case = case_file("FA-75101")
    fixture = case["fixtures"][-1]
    fixture["observed"].get(stage, fixture["expected"])["values"][0] += 1
    output = joinery("verify", saved(tmp_path, case), status=1).stdout
    assert "NOT what the case records" in output and fixture["check"] in output


def test_a_case_needs_only_a_name_a_type_and_fixtures(tmp_path):
    case = {key: case_file("FA-74891")[key] for key in ["case", "type", "fixtures"]}
    assert "attempt: passes 30 of 40" in joinery("verify", saved(tmp_path, case)).stdout


def test_a_case_of_format_1_still_opens():
    output = joinery("verify", "tests/cli/golden/case-v1.json", "--allow-exec").stdout
    assert "failure: passes 0 of 1" in output and "attempt: passes 0 of 1" in output


def test_a_case_file_runs_commands_only_when_allowed():
    assert "--allow-exec" in refusal("verify", "examples/case/double-count.json")
    output = joinery("verify", "examples/case/double-count.json", "--allow-exec").stdout
    assert "b reads 4, not 2" in output


@pytest.mark.parametrize("change, cause", [
    (lambda case: case.update(format=2), "of format 2"),
    (lambda case: case.update(symtom=""), 'did you mean "symptom"?'),
    (lambda case: case.update(fixtures=[]), "at least one fixture"),
    (lambda case: case["fixtures"][3]["events"].append(["inc"]), "fixtures[3]: events[6]: wrong"),
    (lambda case: case["fixtures"][0]["expected"]["values"].pop(), "fixtures[0]: expected: "),
    (lambda case: case["stages"].update(failure={"exec": "x", "sources": ["../secret"]}), "within"),
    (lambda case: case["stages"].update(failure={"exec": "x", "sources": ["link"]}), "within"),
], ids=range(7))
def test_a_bad_case_is_refused_with_its_place(change, cause, tmp_path):
    (tmp_path / "link").symlink_to(ROOT / "LICENSE")
    case = case_file("FA-75101")
    change(case)
    assert cause in refusal("verify", saved(tmp_path, case))


@pytest.mark.parametrize("arguments, cause", [
    (["FA-74892"], 'did you mean "FA-74891"?'),
    (["FA-74891", "--variant", "6"], "has no variant 6"),
    (["FA-74891", "--stage", "failur"], 'did you mean "failure"?'),
    (["FA-74891", "--json"], "--stage"),
    (["--html", "page.html"], "one case"),
])
def test_bad_usage_is_refused(arguments, cause):
    assert cause in refusal("verify", *arguments)


@pytest.mark.parametrize("case", CASES)
def test_a_bundle_holds_the_compiled_sources_and_reproduces_the_digest(case, tmp_path):
    bundle = tmp_path / "bundle"
    joinery("verify", case, "--bundle", bundle, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    execute("sha256sum", "--check", "SHA256SUMS", cwd=bundle)
    assert hashlib.sha256((bundle / "SHA256SUMS").read_bytes()).hexdigest() in page
    sources = [path.relative_to(bundle) for path in bundle.rglob("*.hpp")]
    assert len(sources) >= 5
    for path in sources:
        assert (bundle / path).read_bytes() == (ROOT / path).read_bytes()
        assert hashlib.sha256((ROOT / path).read_bytes()).hexdigest() in page
    joinery("verify", bundle / "case.json")


def test_the_bundle_of_the_example_runs_by_itself(tmp_path):
    joinery("verify", "examples/case/double-count.json", "--allow-exec", "--bundle", tmp_path)
    assert "b reads 4, not 2" in joinery("verify", "case.json", "--allow-exec", cwd=tmp_path).stdout


def test_an_adapter_is_held_to_all_that_it_reports():
    solver = "python3 adapters/joinery_adapter.py examples/adapters/solve_register.py"
    report = json.loads(joinery("verify", "FA-74891", "--exec", solver, "--json").stdout)
    assert [seen["actual"] for seen in report["observations"]] == [
        fixture["expected"] for fixture in case_file("FA-74891")["fixtures"]]
    output = joinery("verify", "FA-75101", "--exec", subject("EpochCounter")).stdout
    assert output.endswith("PASS: every fixture passes, but only values were compared\n")
    joinery("verify", "FA-75101", "--exec", subject("EpochResetKeepsOtherSlots"), status=1)


def solver_of_short_histories(folder, statement):
    """An adapter that gives what FA-75101 expects, but runs the statement on a long history."""
    return script(folder, f"""
        import json, sys
        fixtures = json.load(open("cases/FA-75101.json"))["fixtures"]
        for line in sys.stdin:
            events = json.loads(line)["events"]
            answers = [each["expected"] for each in fixtures if each["events"] == events]
            if len(events) > 5:
                {statement}
            print(json.dumps((answers or [{{"values": [0, 0, 0]}}])[0]), flush=True)
        """)


def test_a_skipped_fixture_does_not_pass(tmp_path):
    arguments = ["verify", "FA-75101", "--exec",
                 solver_of_short_histories(tmp_path, 'answers = [{"unsupported": "too long"}]')]
    assert "skipped as unsupported" in joinery(*arguments, status=1).stdout
    report = json.loads(joinery(*arguments, "--json", status=1).stdout)
    assert not report["passed"] and len(report["observations"]) == 40
    assert {json.dumps(seen["actual"]) for seen in report["observations"]
            if not seen["passed"]} == {'{"unsupported": "too long"}'}


def test_a_crash_is_shown_line_by_line(tmp_path):
    command = solver_of_short_histories(tmp_path, 'sys.exit("out of luck")')
    output = joinery("verify", "FA-75101", "--variant", 1, "--exec", command, status=1).stdout
    assert "| out of luck" in [line.strip() for line in output.splitlines()]


def test_an_adapter_gets_a_fixtures_events_as_they_are(tmp_path):
    echo = script(tmp_path, """
        import json, sys
        for line in sys.stdin:
            print(json.dumps({"values": [json.loads(line)] * 3}), flush=True)
        """)
    report = json.loads(joinery("verify", "FA-74891", "--exec", echo, "--json", status=1).stdout)
    first = case_file("FA-74891")["fixtures"][0]
    assert report["observations"][0]["actual"]["values"][0] == {
        "type": "lww-register", "replicas": first["replicas"], "events": first["events"]}
