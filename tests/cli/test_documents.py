"""Lists, texts and trees."""

import json

import pytest

import document_mutants
import documents
from helpers import adapter
from program import joinery, refusal, run, scenario, script, subject, verdict


def classes_of(module):
    return pytest.mark.parametrize(
        "cls", [cls for cls in vars(module).values()
                if hasattr(cls, "like") and hasattr(cls, "start")
                and cls.__module__ == module.__name__], ids=lambda cls: cls.__name__)


def checked(cls, *flags):
    return ["--like", cls.like, "--exec", subject(cls.__name__, *flags),
            *getattr(cls, "options", [])]


def replay(name, kind, events, *flags, status=0):
    return joinery("check", "--exec", subject(name), "--replay", "-", *flags, status=status,
                   stdin=scenario(kind, events))


@classes_of(documents)
def test_a_correct_document_raises_no_alarm(cls):
    assert verdict(*checked(cls, "--fork"), "--delivery", "state,any,causal", "--restarts",
                   "--depth", 2, "--runs", 100)["ok"]


@classes_of(document_mutants)
def test_a_mutant_is_found_and_its_fault_is_named(cls):
    found = verdict(*checked(cls, "--fork"), "--depth", 3, "--runs", 100_000, status=1)
    assert found["property"] in ("convergence", "spec")
    assert getattr(cls, "says", "") in found["message"]
    assert len(found["scenario"]["events"]) <= 8


def test_each_kind_of_document_has_five_mutants():
    kinds = [cls.like for cls in classes_of(document_mutants).args[1]]
    assert all(kinds.count(kind) >= 5 for kind in ("list", "text", "tree"))


def test_a_text_that_throws_away_the_other_sides_edit_converges_and_fails_the_spec():
    arguments = checked(document_mutants.TextKeepsOnlyTheLastWritersString)
    assert verdict(*arguments, "--no-spec", "--depth", 3)["ok"]
    assert len(verdict(*arguments, status=1)["scenario"]["events"]) == 3


def strict_list(folder, log):
    """It refuses an index that is out of range, and a value that it has had before."""
    return ["--like", "list", "--replicas", 1, "--exec", script(folder, f"""
        from joinery_adapter import serve
        def update(state, name, index, value=None):
            items, had = state
            print(name, file=open({str(log)!r}, "a"))
            assert index < len(items) + (name == "insert") and repr(value) not in had
            if name == "insert":
                items.insert(index, value)
                had.add(repr(value))
            else:
                moved = items.pop(index)
            if name == "move":
                assert value <= len(items)
                items.insert(value, moved)
        serve(create=lambda name: ([], set()), update=update, merge=lambda state, other: None,
              read=lambda state: state[0])
        """)]


@pytest.mark.parametrize("ops, names", [
    (None, {"insert", "delete"}),
    ('[["insert"], ["move"]]', {"insert", "move"}),
    ('[["insert", 7, "x"], ["delete", 0], ["move", 0, 0]]', {"insert", "delete", "move"}),
    ('[["insert", 0, {"id": "$fresh"}]]', {"insert"})])
def test_indexes_are_in_range_and_elements_fresh(ops, names, tmp_path):
    assert verdict(*strict_list(tmp_path, tmp_path / "log"), *(["--ops", ops] if ops else []),
                   "--depth", 4, "--runs", 20)["ok"]
    assert set((tmp_path / "log").read_text().split()) == names


def test_every_index_is_tried(tmp_path):
    held = verdict(*strict_list(tmp_path, tmp_path / "log"), "--ops", '[["insert"]]',
                   "--delivery", "causal", "--depth", 4)
    assert held["states"] == 1 + 2 + 2 * 3 + 2 * 3 * 4


def test_forking_finds_the_same_history_as_replaying():
    mutant = document_mutants.ListHasFractionsThatCollide
    forked, replayed = (verdict(*checked(mutant, *flags), "--depth", 4, status=1)
                        for flags in (["--fork"], []))
    assert forked == replayed


def test_states_are_set_aside_and_it_says_so():
    output = joinery("check", *checked(documents.Rga, "--states"), "--depth", 2).stdout
    assert "states were not used: a list is judged by every read" in output


def test_the_memory_for_earlier_reads_is_bounded():
    output = joinery("check", *checked(documents.Rga, "--fork"), "--depth", 9, "--memory", 1,
                     "--ops", '[["insert"]]', "--replicas", 1, "--delivery", "causal", status=3)
    assert "memory bound of 1 MiB" in output.stdout


HELLO = [["insert", "a", 0, "hello"], ["sync", "a", "b"], ["delete", "a", 2, 1],
         ["insert", "a", 0, ">"], ["delete", "b", 3, 1], ["insert", "b", 4, " wörld 😀"],
         ["sync", "b", "a"]]


def test_a_scenario_may_repeat_characters():
    replay("FugueText", "text", HELLO, "--no-interleaving")
    assert "lacks" in replay("TextKeepsOnlyTheLastWritersString", "text", HELLO, status=1).stdout


def test_the_regression_test_of_interleaving_asks_for_it(tmp_path):
    joinery("check", *checked(document_mutants.TextOfFractionsInterleaves),
            "--test", tmp_path / "test.sh", status=1)
    assert "--no-interleaving" in (tmp_path / "test.sh").read_text()


def test_two_replicas_may_make_one_node_if_ops_names_it():
    ops = json.dumps([["move", "x", None], ["move", "y", None], ["move", "x", "y"],
                      ["move", "y", "x"], ["remove", "x"]])
    assert verdict(*checked(documents.ReplayedTree, "--fork"), "--ops", ops, "--depth", 3,
                   "--runs", 200)["ok"]


@pytest.mark.parametrize("read, cause", [
    ("{}", "reads as an array"), ("['x']", "no insert that it has seen")], ids=range(2))
def test_a_read_of_another_form_fails_the_spec(read, cause, tmp_path):
    command = script(tmp_path, f"""
        from joinery_adapter import serve_solver
        serve_solver(lambda events, replicas: [{read} for _ in replicas])""")
    assert cause in verdict("--like", "list", "--exec", command, status=1)["message"]


@pytest.mark.parametrize("name, kind, events, cause", [
    ("Rga", "list", [["insert", "a", 1, "x"]], "events[0]: it is out of range"),
    ("RgaText", "text", [["insert", "a", 0, "😀"], ["delete", "a", 0, 2]], "reads 1 code point"),
    ("Rga", "list", [["delete", "a", -1]], "the index -1 is not an integer from 0"),
    ("RgaText", "text", [["insert", "a", 0, 5]], "the text to insert"),
    ("ReplayedTree", "tree", [["move", "a", "x", "y"]], '"y" is not in the tree'),
    ("ReplayedTree", "tree", [["move", "a", "x", None], ["move", "a", "x", "x"]], "own ancestor"),
    ("ReplayedTree", "tree", [["remove", "a", None]], "a node"),
], ids=range(7))
def test_a_scenario_with_an_impossible_update_is_refused(name, kind, events, cause):
    assert cause in replay(name, kind, events, status=2).stderr


@pytest.mark.parametrize("arguments, cause", [
    (["--like", "or-set", "--no-interleaving"], "for the types list and text"),
    (["--like", "tree", "--no-interleaving"], "for the types list and text"),
    (["--like", "list", "--no-interleaving", "--no-spec"], "--no-spec leaves out"),
    (["--like", "list", "--ops", '[["delete"]]', "--depth", 2], "no update of --ops can be made"),
    (["--like", "list", "--ops", '[["mvoe"]]'], 'did you mean "move"'),
    (["--like", "text", "--ops", '[["insert", 0, "far too long"]]'], "from 1 to 8 code points"),
    (["--like", "text", "--ops", '[["delete", 0, 0]]'], "deletes nothing"),
], ids=range(7))
def test_bad_usage_is_refused(arguments, cause):
    assert cause in refusal("check", "--exec", subject("Rga"), *arguments)


def test_a_type_of_ones_own_may_be_called_text(tmp_path):
    arguments = adapter(tmp_path, "python")
    assert run("text", [["append", "a", 1]], *arguments, replicas="a")["values"] == [[1]]
    assert 'did you mean "insert"' in refusal("run", "-", *arguments,
                                              stdin=scenario("text", [["insrt", "a", 0, "x"]]))
