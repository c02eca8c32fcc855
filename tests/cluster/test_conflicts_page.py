"""Runs each example in docs/server/conflicts.md."""

import time

import pytest

from members import Cluster
from program import ROOT
from resp import Error

ROWS = [[cell.strip().replace("`", "") for cell in line.split("|")[1:-1]]
        for line in (ROOT / "docs/server/conflicts.md").read_text().splitlines()
        if line.startswith("|") and "`" in line]


def run(member, commands):
    reply = None
    for command in filter(None, commands.split(", ")):
        words = command.split()
        reply = time.sleep(int(words[1])) if words[0] == "wait" else member(*words)
        assert not isinstance(reply, Error)
    return reply


def in_words(reply):
    return " ".join(map(in_words, reply)) if isinstance(reply, list) else str(reply or "")


@pytest.mark.parametrize("seen, first, second, read, gives", ROWS)
def test_an_example_gives_what_the_page_says(servers, seen, first, second, read, gives):
    a, b = cluster = Cluster(servers, "ab").start()
    run(a, seen)
    cluster.converge()
    cluster.cut()
    run(a, first)
    run(b, second)
    cluster.mend()
    cluster.converge()
    cluster.cut()  # The read may be one that writes.
    assert [in_words(run(member, read)) or "nothing" for member in cluster] == [gives, gives]
