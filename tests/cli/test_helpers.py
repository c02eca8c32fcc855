"""The Python and Node helpers, which must behave alike."""

import json

import pytest

from helpers import adapter, in_both
from program import joinery, refusal, run, scenario, verdict


@in_both("state=lambda state: state", "state: (set) => set")
def test_states_prune_the_search(language, changes, tmp_path):
    arguments = adapter(tmp_path, language, changes)
    assert verdict("--like", "g-set", *arguments, "--depth", 4)["states"] < 15**3


@in_both("", "")
def test_a_set_reads_the_same_in_whatever_order_it_was_filled(language, changes, tmp_path):
    assert verdict("--ops", '[["add", "x"], ["add", 2]]', *adapter(tmp_path, language, changes),
                   "--replicas", 2, "--depth", 4)["ok"]


def test_the_order_of_keys_does_not_decide_the_order_of_a_set(tmp_path):
    arguments = adapter(tmp_path, "node", "read: () => new Set([{b: 1, a: 1}, {a: 2}])")
    assert run("own", [], *arguments, replicas="a")["values"] == [[{"a": 1, "b": 1}, {"a": 2}]]


@in_both('report=lambda state: {"epochs": len(state)}', "report: (set) => ({epochs: set.size})")
def test_a_report_is_passed_on(language, changes, tmp_path):
    result = run("epoch-counter", [["inc", "b", 5]], *adapter(tmp_path, language, changes))
    assert result["epochs"] == [0, 1, 0]


@pytest.mark.parametrize("language, changes, is_itself", [
    ("python", "create=lambda name: Box()", False),
    ("python", "create=lambda name: type('Locked', (Box,), {'__deepcopy__': None, "
               "'__reduce_ex__': None, '__reduce__': None})()", True),
    ("python", "create=lambda name: Box(), copy=lambda box: box", True),
    ("node", "create: () => new Box()", False),
    ("node", "create: () => new Secret()", True),
    ("node", "create: () => new Secret(), copy: () => new Secret()", False),
], ids=range(6))
def test_a_sync_with_itself_merges_a_copy_if_it_can(language, changes, is_itself, tmp_path):
    changes += {
        "python": ", merge=lambda box, other: box.items.append(box.items is other.items), "
                  "read=lambda box: box.items",
        "node": ", merge: (box, other) => box.items.push(box.items === other.items), "
                "read: (box) => box.items"}[language]
    result = run("own", [["sync", "a", "a"]], *adapter(tmp_path, language, changes), replicas="a")
    assert result["values"] == [[is_itself]]


@pytest.mark.parametrize("language, changes, flags, cause", [
    ("python", "merge=None", [], "needs `merge`"),
    ("node", "merge: undefined", [], "needs `merge`"),
    ("python", "", ["--restarts"], "needs `restart`"),
    ("node", "", ["--restarts"], "needs `restart`"),
    ("python", "", ["--delivery=any"], "needs `deliver`"),
    ("node", "", ["--delivery=any"], "needs `deliver`"),
    ("python", "state=lambda state: Box()", [], "`state` must return JSON"),
    ("node", "state: () => -Infinity", [], "`state` must return JSON"),
    ("python", "read=lambda state: b''", [], "`read` must return JSON"),
    ("node", "read: () => 1n", [], "`read` must return JSON"),
    ("python", "report=len", [], "`report` must return a dict"),
    ("node", "report: () => 1", [], "`report` must return an object"),
], ids=range(12))
def test_a_mistake_in_the_adapter_is_bad_usage(language, changes, flags, cause, tmp_path):
    arguments = adapter(tmp_path, language, changes)
    assert cause in refusal("check", "--like", "g-set", *arguments, *flags, "--depth", 2)


@in_both("read=lambda state: float('nan')", "read: () => NaN")
def test_to_read_as_nan_is_the_subjects_fault(language, changes, tmp_path):
    output = joinery("check", "--json", "--replay", "-", *adapter(tmp_path, language, changes),
                     stdin=scenario("g-set", [["add", "a", 1]]), status=1).stdout
    assert json.loads(output)["property"] == "error"


ASYNC = {
    "python": "**{name: later(function) for name, function in set_functions.items()}, "
              "state=later(sorted), restart=later(set), copy=later(set)",
    "node": "create: later(() => new Set()), update: later((set, name, item) => set.add(item)), "
            "merge: later((set, other) => other.forEach((item) => set.add(item))), "
            "read: later((set) => set), state: later((set) => set), "
            "restart: later((set) => new Set(set))",
}


@in_both(ASYNC["python"], ASYNC["node"])
def test_async_functions_are_awaited(language, changes, tmp_path):
    arguments = adapter(tmp_path, language, changes)
    output = joinery("check", "--like", "g-set", *arguments, "--restarts", "--depth", 3,
                     "--jobs", 1).stdout
    assert "PASS" in output and "distinct states" in output


@in_both("read=lambda state: None", "read: (set) => { set.size; }")
def test_a_read_that_returns_nothing_does_not_pass(language, changes, tmp_path):
    assert "no update changed any value" in refusal(
        "check", "--ops", '[["add", 1]]', *adapter(tmp_path, language, changes), "--depth", 1)


def place_of(text, folder):
    """How an error names the line of the subject's file that has the text."""
    [path] = folder.glob("subject.*")
    number = next(number for number, line in enumerate(path.read_text().splitlines(), 1)
                  if text in line)
    return f"({path.name}:{number})"


@pytest.mark.parametrize("language, changes, cause", [
    ("python", "update=lambda state, item: state.add(item)", "`update` has the wrong parameters"),
    ("python", "update=set.add", "`update` has the wrong parameters"),
    ("python", "create=Box", "`create` has the wrong parameters"),
    ("python", "read=[]", "`read` must be a function"),
    ("python", "restart=lambda state: None", "`restart` must return a replica"),
    ("node", "read: []", "`read` must be a function"),
    ("node", "restart() {}", "`restart` must return a replica"),
    ("node", "read: async (set) => [later(() => set)()]", "is not awaited"),
], ids=range(8))
def test_a_function_of_the_wrong_form_is_bad_usage_at_the_users_line(
        language, changes, cause, tmp_path):
    flags = ["--restarts"] if "restart" in changes else []
    message = refusal("check", "--like", "g-set", *adapter(tmp_path, language, changes), *flags,
                      "--depth", 1, "--jobs", 1)
    line = {"python": "serve(**", "node": "serve({"}[language]
    assert cause in message and place_of(line, tmp_path) in message


@pytest.mark.parametrize("language, changes, line", [
    ("python", "merge=\nlambda state, other: __import__('json').loads('here')", "'here'"),
    ("python", "merge=\nlambda state, other: len('here', 'argument')", "'here'"),
    ("python", "merge=\nlater(lambda state, other: int('here'))", "'here'"),
    ("python", "read=lambda state: float('nan') if state else []", "serve(**"),
    ("node", "merge: () => JSON.parse('here')", "'here'"),
    ("node", "merge: later(() => null.here)", "null.here"),
    ("node", "merge() { throw 'no stack'; }", "serve({"),
], ids=range(7))
def test_an_error_gives_the_users_file_and_line(language, changes, line, tmp_path):
    found = verdict("--like", "g-set", *adapter(tmp_path, language, changes), "--depth", 1,
                    "--jobs", 1, status=1)
    assert found["property"] == "error" and found["message"].endswith(place_of(line, tmp_path))
