"""Planting them takes too long for every run. This keeps the list in step with the source."""

import pytest

from faults import FAULTS
from program import ROOT


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_fault_has_one_place_in_the_source_and_its_test_exists(fault):
    assert (ROOT / fault.path).read_text().count(fault.right) == 1
    assert fault.test in (ROOT / fault.test_path).read_text()
