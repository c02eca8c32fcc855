"""The pages as Chromium understands them."""

import base64
import io
import json
import os
import tarfile
from collections import Counter
from html.parser import HTMLParser

from program import case_file, execute, joinery, scenario

HOSTILE = '</script></svg></pre><img src=x onerror="alert(1)">&amp;'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.classes, self.links, self.text = Counter(), Counter(), [], ""
        self.feed(execute(
            "chromium", "--headless", "--disable-gpu", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            f"--user-data-dir={path.parent / 'profile'}", "--dump-dom", path.as_uri()).stdout)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags[tag] += 1
        self.classes[attributes.get("class")] += 1
        self.links += [attributes[key] for key in ("href", "src") if key in attributes]

    def handle_data(self, data):
        self.text += data

    def assert_inert(self):
        assert not self.tags["script"] and not self.tags["img"]
        assert all(link.startswith("data:") for link in self.links)


def test_a_cases_page_draws_every_failing_fixture_and_needs_no_other_file(tmp_path):
    joinery("verify", "FA-74891", "--html", tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    page.assert_inert()
    case = case_file("FA-74891")
    failing = [fixture for fixture in case["fixtures"] for result in fixture["observed"].values()
               if result != fixture["expected"]]
    assert page.tags["svg"] == page.classes["ring"] == len(failing) == 30
    assert page.classes["lane"] == 3 * len(failing)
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
