"""The tests must find planted faults. `make faults` plants those that are too slow for here."""

import os
import resource
import subprocess

import pytest

from faults import FAULTS
from program import JOINERY, ROOT
from switches import build_programs, can_switch

SWITCHED = [fault for fault in FAULTS if can_switch(fault)]
SEEDS = 200


def each(faults):
    return pytest.mark.parametrize("fault", faults, ids=lambda fault: fault.name)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return build_programs(SWITCHED, ROOT, JOINERY.parent, tmp_path_factory.mktemp("faults"))


def run(*command, fault=""):
    return subprocess.run(command, env={**os.environ, "FAULT": fault}, capture_output=True,
                          text=True, errors="replace", timeout=600,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))


@each(FAULTS)
def test_a_fault_has_one_place_in_the_source_and_its_test_exists(fault):
    assert (ROOT / fault.path).read_text().count(fault.right) == 1
    sources = (ROOT / "tests" / fault.part).glob("*.cpp")
    assert any(fault.test in path.read_text() for path in sources)


def test_with_no_fault_switched_on_everything_passes(programs):
    simulate, tests = programs
    for result in (run(simulate, "1", "10"), run(simulate, "--homes", "1", "10"),
                   run(tests, "--gtest_brief=1")):
        assert result.returncode == 0, result.stdout + result.stderr


@each([fault for fault in SWITCHED if fault.test])
def test_its_scripted_test_finds_a_fault(programs, fault):
    result = run(programs[1], f"--gtest_filter=*.{fault.test}*", fault=fault.name)
    assert "[  FAILED  ]" in result.stdout or "invariant" in result.stderr, result.stdout


@each([fault for fault in SWITCHED if fault.quick])
def test_the_simulator_finds_a_fault(programs, fault):
    result = run(programs[0], *fault.story, "1", str(SEEDS), fault=fault.name)
    assert " fails: " in result.stdout or "invariant" in result.stderr, result.stdout
