import pytest

from program import joinery, verdict


def example(name):
    return ["--exec", f"node examples/adapters/{name}", "--timeout", 60]


def test_the_map_of_yjs_passes():
    assert verdict("--like", "lww-map", *example("yjs_map.mjs"), "--delivery", "state,causal,any",
                   "--depth", 2, "--runs", 30)["ok"]


def test_the_map_of_automerge_passes():
    assert verdict("--like", "lww-map", *example("automerge_map.mjs"), "--depth", 2,
                   "--runs", 30)["ok"]


@pytest.mark.parametrize("flag, status", [("", 0), (" --cached", 1)])
def test_the_cached_object_of_automerge_goes_stale(flag, status):
    joinery("check", *example("automerge_map.mjs" + flag), "--replay",
            "examples/scenarios/automerge-cache.json", status=status)


def test_the_set_of_delta_crdts_fails_by_deltas_in_4_events():
    arguments = ["--like", "or-set", *example("delta_crdts_set.mjs")]
    assert verdict(*arguments, "--depth", 3, "--runs", 30)["ok"]
    found = verdict(*arguments, "--delivery", "causal", "--depth", 4, status=1)
    assert len(found["scenario"]["events"]) == 4


def test_the_register_of_delta_crdts_fails_on_a_tie_between_objects():
    arguments = ["--like", "lww-register", *example("delta_crdts_register.mjs"), "--depth", 5]
    assert verdict(*arguments)["ok"]
    found = verdict(*arguments, "--ops", '[["set", {"n": 1}], ["set", {"n": 2}]]', status=1)
    assert [event[0] for event in found["scenario"]["events"]] == ["set", "set", "sync", "sync"]
