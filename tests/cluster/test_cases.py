"""The two founding cases, on three real servers."""

import json

import pytest

from program import case_file
from resp import pairs

FIXTURES = [pytest.param(fixture, id=f"{case}-{fixture['variant']}-{fixture['check']}")
            for case in ("FA-74891", "FA-75101") for fixture in case_file(case)["fixtures"]]


def command_for(name, *arguments):
    if name == "set":
        return "SET", "k", json.dumps(*arguments)
    if name in ("send", "sync"):
        return "CRDT.PUSH", *arguments
    return {"inc": "INCRBY", "reset": "CRDT.RESET"}[name], "k", *arguments


def test_there_are_eighty():
    assert len(FIXTURES) == 80


@pytest.mark.parametrize("fixture", FIXTURES)
def test_a_fixture_passes(servers, transport, fixture):
    cluster = transport(servers, fixture["replicas"], ["--clock", "logical", "--paused"]).start()
    for name, replica, *arguments in fixture["events"]:
        assert isinstance(cluster[replica](*command_for(name, *arguments)), (str, int))

    if "clocks" in fixture["expected"]:
        result = {"values": [json.loads(member("GET", "k") or "null") for member in cluster],
                  "clocks": [member.info()["clock"] for member in cluster]}
    else:
        result = {"values": [int(member("GET", "k") or 0) for member in cluster],
                  "epochs": [pairs(member("CRDT.INSPECT", "k"))["epoch"] for member in cluster]}
    assert result == fixture["expected"]
