import pytest

from program import execute, joinery, verdict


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


MOVES = ["--ops", '[["insert"], ["delete"], ["move"]]']
WHOLE = ["--no-interleaving"]


@pytest.mark.parametrize("kind, adapter, flags", [
    ("text", "yjs.mjs text", WHOLE), ("list", "yjs.mjs list", WHOLE),
    ("text", "automerge.mjs text", []), ("list", "automerge.mjs list", []),
    ("text", "loro.mjs text", WHOLE), ("list", "loro.mjs list", WHOLE),
    ("list", "loro.mjs movable-list", MOVES), ("tree", "loro.mjs tree", []),
    ("lww-map", "loro.mjs lww-map", []),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_document_passes(kind, adapter, flags):
    output = joinery("check", "--like", kind, *example(adapter), *flags, "--restarts", "--jobs", 1,
                     "--delivery", "state,any", "--depth", 2, "--runs", 20).stdout
    assert "not used" not in output


@pytest.mark.parametrize("library", ["yjs", "automerge", "loro"])
def test_a_text_is_indexed_by_code_point(library):
    assert verdict("--like", "text", *example(f"{library}.mjs text"), "--depth", 2, "--runs", 5,
                   "--jobs", 1, "--ops", '[["insert", 0, "é😀"], ["delete"]]')["ok"]


def test_automerge_interleaves_what_is_typed_backwards():
    found = verdict("--like", "text", *example("automerge.mjs text"), *WHOLE, "--replicas", 2,
                    "--ops", '[["insert", 0, "x"]]', "--depth", 4, status=1)
    assert "interleaves" in found["message"]
    alone = """
        import * as Automerge from "@automerge/automerge";
        const base = Automerge.from({ text: "" }, "00");
        const typed = (actor, text) => [...text].reduce(
          (doc, c) => Automerge.change(doc, (root) => Automerge.splice(root, ["text"], 0, 0, c)),
          Automerge.clone(base, actor));
        console.log(Automerge.merge(typed("aa", "ab"), typed("bb", "X")).text);"""
    assert execute("node", "--input-type=module", stdin=alone).stdout == "bXa\n"


def test_the_formatting_of_yjs_needs_its_further_deltas():
    arguments = ["--ops", "@examples/adapters/yjs_formatting.json", "--replicas", 2, "--depth", 0,
                 "--delivery", "causal", "--runs", 300]
    assert verdict(*arguments, *example("yjs_formatting.mjs"))["ok"]
    assert not verdict(*arguments, *example("yjs_formatting.mjs --keep-quiet"), status=1)["ok"]
