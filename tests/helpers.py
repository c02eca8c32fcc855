"""Adapters on the Python and Node helpers, for tests that run on both."""

import pytest

from program import joinery

# Each is a grow-only set. The text for CHANGES adds functions, or replaces them.
PYTHON = """
import copy, datetime, os, pickle, time
from time import time as now
from joinery_adapter import serve
print("stays off stdout")
class Box:
    def __init__(self): self.items = []
def later(function):
    async def call(*arguments):
        await __import__("asyncio").sleep(0)
        return function(*arguments)
    return call
set_functions = dict(create=lambda name: set(), update=lambda state, name, item: state.add(item),
                     merge=lambda state, other: state.update(other), read=lambda state: state)
serve(**set_functions | dict(CHANGES))
"""
NODE = """
import assert from "node:assert";
import { serve } from "./joinery_adapter.mjs";
console.log("stays off stdout");
class Box { items = []; }
class Secret { #items = []; get items() { return this.#items; } }
const later = (f) => async (...args) => { await new Promise(setImmediate); return f(...args); };
serve({ create: () => new Set(), update: (set, name, item) => set.add(item),
        merge: (set, other) => other.forEach((item) => set.add(item)), read: (set) => set,
        CHANGES });
"""


def adapter(folder, language, changes=""):
    program, suffix, source = {"python": ("python3", "py", PYTHON),
                               "node": ("node", "mjs", NODE)}[language]
    (folder / f"joinery_adapter.{suffix}").write_text(joinery("helper", language).stdout)
    (folder / f"subject.{suffix}").write_text(source.replace("CHANGES", changes))
    return ["--exec", f"{program} {folder}/subject.{suffix}"]


def in_both(python, node):
    return pytest.mark.parametrize("language, changes", [("python", python), ("node", node)],
                                   ids=["python", "node"])
