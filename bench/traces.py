"""Editing traces: recorded ones, in the format of josephg/editing-traces, and generated ones."""

import gzip
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

# The writer, the edits that it receives first, an index, how much it deletes, and what it inserts.
Edit = tuple[int, list[int], int, int, str]


@dataclass
class Trace:
    writers: int
    edits: list[Edit]
    end: str


def narrow(text: str) -> str:
    """JavaScript would count a character past U+FFFF twice."""
    return re.sub("[\U00010000-\U0010ffff]", "\ufffd", text)


def recorded(path: Path) -> Trace:
    source = json.loads(gzip.decompress(path.read_bytes()))
    trace = Trace(source.get("numAgents", 1), [], narrow(source["endContent"]))
    transactions = source["txns"]
    edits_of: list[range] = []
    known: list[set[int]] = [set() for _ in range(trace.writers)]
    received: list[list[int]] = [[] for _ in range(trace.writers)]
    for number, transaction in enumerate(transactions):
        writer = transaction.get("agent", 0)
        ancestors = list(transaction.get("parents", []))
        while ancestors:
            if (ancestor := ancestors.pop()) not in known[writer]:
                known[writer].add(ancestor)
                received[writer] += edits_of[ancestor]
                ancestors += transactions[ancestor]["parents"]
        known[writer].add(number)
        first = len(trace.edits)
        for index, deleted, inserted, *_ in transaction["patches"]:
            trace.edits.append((writer, sorted(received[writer]), index, deleted, narrow(inserted)))
            received[writer] = []
        edits_of.append(range(first, len(trace.edits)))
    return trace


def generated(count: int = 100_000) -> Trace:
    """One writer, who types and backspaces in bursts, and sometimes jumps."""
    dice = random.Random(1)
    text: list[str] = []
    edits: list[Edit] = []
    caret = 0
    while len(edits) < count:
        if dice.random() < 0.3:
            caret = dice.randint(0, len(text))
        for letter in dice.choices("etaoin shrdlu", k=dice.randint(1, 25)):
            edits.append((0, [], caret, 0, letter))
            text.insert(caret, letter)
            caret += 1
        for _ in range(min(caret, dice.randint(0, 6))):
            caret -= 1
            edits.append((0, [], caret, 1, ""))
            del text[caret]
    return Trace(1, edits, "".join(text))
