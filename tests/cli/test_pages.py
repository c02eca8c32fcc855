"""The pages as Chromium understands them."""

import base64
import html
import io
import json
import re
import tarfile

import pytest

from browser import HOSTILE, Page, dom_of
from program import case_file, joinery, scenario, script


def test_a_cases_page_draws_every_failing_fixture_and_needs_no_other_file(tmp_path):
    joinery("verify", "FA-74891", "--html", tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    page.assert_inert()
    case = case_file("FA-74891")
    failing = [fixture for fixture in case["fixtures"] for result in fixture["observed"].values()
               if result != fixture["expected"]]
    assert page.classes["diagram"] == page.classes["ring"] == len(failing) == 30
    assert page.classes["arrow"] == sum(e[0] == "send" for f in failing for e in f["events"])
    for text in [case["symptom"], case["root_cause"], case["repair"], *case["contract"],
                 "Exit status 1", "Exit status 0", "Toolchain", "UTC", "Failure Map",
                 "does not prove", 'reads "a2", not "b1"']:
        assert text in page.text

    as_json, bundle = (base64.b64decode(link.split(",")[1]) for link in page.links)
    assert json.loads(as_json) == case
    with tarfile.open(fileobj=io.BytesIO(bundle)) as archive:
        assert archive.extractfile("case.json").read() == as_json
        assert "include/joinery/lww_register.hpp" in archive.getnames()


def test_a_cases_text_stays_text(tmp_path):
    case = {"case": HOSTILE, "title": HOSTILE, "source": HOSTILE, "symptom": HOSTILE,
            "contract": [HOSTILE], "type": "lww-register",
            "stages": {"repair": {"summary": HOSTILE}},
            "fixtures": [{"check": HOSTILE, "replicas": [HOSTILE],
                          "events": [["set", HOSTILE, "</script>"]],
                          "expected": {"values": [HOSTILE]}}]}
    (tmp_path / "case.json").write_text(json.dumps(case))
    joinery("verify", tmp_path / "case.json", "--html", tmp_path / "page.html", status=1)
    page = Page(tmp_path / "page.html")
    page.assert_inert()
    assert page.text.count(HOSTILE) >= 8 and 'set "</script>"' in page.text


def test_a_scenarios_text_stays_text(tmp_path):
    events = [["set", "<img>", "</script>"], ["deliver", 0, "b"], ["sync", "b", "b"]]
    joinery("run", "-", "--html", tmp_path / "page.html",
            stdin=scenario("lww-register", events, ["<img>", "b"]))
    page = Page(tmp_path / "page.html")
    page.assert_inert()
    assert page.classes["arrow"] == 2 and '<img>: set "</script>"' in page.text


def test_a_counterexamples_page_marks_the_replicas_that_disagree(tmp_path):
    joinery("check", "FA-74891", "--stage", "failure", "--no-spec", "--depth", 4, "--ops",
            json.dumps([["set", HOSTILE], ["set", 1]]), "--html", tmp_path / "page.html", status=1)
    page = Page(tmp_path / "page.html")
    page.assert_inert()
    assert page.text.count("disagrees") == 2


@pytest.fixture(name="long_page")
def page_of_twelve_events_with_long_values(tmp_path):
    """The last delivery loses a word in the middle of a long value. The replica c is idle."""
    command = script(tmp_path, """
        from joinery_adapter import serve
        def read(state):
            name, notes = state
            text = " ".join(sorted(notes))
            return text.replace("NEEDLE", "") if name == "b" and len(notes) == 6 else text
        serve(create=lambda name: (name, set()), update=lambda state, name, note: state[1].add(note)
              or note, deliver=lambda state, note: state[1].add(note), read=read)""")
    notes = [f"{number} {'NEEDLE' * (number == 3)} {'x' * 90} and more" for number in range(6)]
    events = [*(["add", "ab"[number % 2], note] for number, note in enumerate(notes)),
              *(["deliver", number, "ba"[number % 2]] for number in (5, 0, 3, 2, 1, 4))]
    joinery("check", "--exec", command, "--replay", "-", "--html", tmp_path / "page.html",
            stdin=scenario("notes", events), status=1)
    return tmp_path / "page.html"


def test_a_counterexample_names_its_subject_shows_a_diff_and_drops_idle_replicas(long_page):
    page = Page(long_page)
    assert "script.py" in page.text and page.classes["lane"] == 2
    assert re.findall("<(?:del|ins)>(.*?)<", long_page.read_text()) == ["NEEDLE", ""]


MEASURE = """<script>
onload = () => {
  const page = frames[0].document;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const boxes = (selector) => all(selector).map((each) => each.getBoundingClientRect());
  const dotAt = (y) => boxes("circle").findIndex((dot) => dot.top < y && y < dot.bottom);
  document.body.textContent = JSON.stringify({
    scrolls: all("html, .scroll").some((each) => each.scrollWidth > each.clientWidth),
    gap: boxes(".words")[0].left - Math.max(...boxes(".arrow").map((box) => box.right)),
    arrows: boxes(".arrow").map((box) => [dotAt(box.top), dotAt(box.bottom)]),
    smallest: Math.min(...all(".words *").map((e) => parseFloat(getComputedStyle(e).fontSize))),
  });
};
</script>"""


@pytest.mark.parametrize("width", [400, 1400])
def test_a_long_counterexample_fits_and_no_arrow_crosses_a_label(long_page, width):
    frame = long_page.with_name("frame.html")
    frame.write_text(f'<iframe width={width} height=900 '
                     f'srcdoc="{html.escape(long_page.read_text())}"></iframe>{MEASURE}')
    seen = json.loads(re.search("<body>(.*)</body>", dom_of(frame), re.DOTALL)[1])
    assert not seen["scrolls"] and seen["gap"] > 0 and seen["smallest"] >= 12
    assert seen["arrows"] == [[5, 6], [0, 7], [3, 8], [2, 9], [1, 10], [4, 11]]


def test_lists_differ_by_whole_elements_and_a_long_string_by_characters(tmp_path):
    def marked(one, other):
        command = script(tmp_path, f"""
            from joinery_adapter import serve_solver
            serve_solver(lambda events, replicas: [{one!r}, {other!r}])""")
        joinery("check", "--exec", command, "--replay", "-", "--html", tmp_path / "page.html",
                stdin=scenario("own", [["restart", "a"]], "ab"), status=1)
        return [html.unescape(text) for text in
                re.findall("<(?:del|ins)>(.*?)</", (tmp_path / "page.html").read_text())]

    assert marked(["one fox", "two fox", 'a " b'], ["one fox", 'a " b']) == ['"two fox",', ""]
    assert marked({"k": "x" * 500 + "é"}, {"k": "x" * 500 + "中"}) == ["é", "中"]
