"""Builds the simulator and the scripted tests with many faults in them, each behind a switch.

It compiles src/replication once, as one unit, and links that in place of the test build's library.
The environment variable FAULT then names the one fault that is switched on.
"""

import json
import shlex
import subprocess
from pathlib import Path

PART = "src/replication/"

SWITCH = """
#include <cstdlib>
#include <string_view>
static bool is_planted(std::string_view name) {
  static const char* const planted = std::getenv("FAULT");
  return planted != nullptr && name == planted;
}
"""


def can_switch(fault):
    """A header's code is also in objects that are not compiled again."""
    return fault.path.startswith(PART) and fault.path.endswith(".cpp")


def behind_switch(fault):
    is_on = f"is_planted({json.dumps(fault.name)})"
    if fault.right.endswith(";"):
        return f"{{ if ({is_on}) {{ {fault.wrong} }} else {{ {fault.right} }} }}"
    return f"({is_on} ? ({fault.wrong}) : ({fault.right}))"


def source_with(faults, root):
    texts = [SWITCH]
    for path in sorted((root / PART).rglob("*.cpp")):
        text = path.read_text()
        for fault in faults:
            if root / fault.path == path:
                text = text.replace(fault.right, behind_switch(fault))
        texts.append(f'#line 1 "{path}"\n{text}')
    return "\n".join(texts)


def output_of(command, build):
    result = subprocess.run(command, cwd=build, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compile_part(source, build):
    """With the flags that the build gives the part, but unoptimised, which is much quicker."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = (entry["command"] for entry in entries)
    words = shlex.split(next(each for each in commands if "joinery_replication.dir" in each))
    made = source.with_suffix(".o")
    output_of([*words[:words.index("-o")], "-O0", "-w", "-c", source, "-o", made], build)
    return made


def link(target, part, build):
    command = output_of(["ninja", "-t", "commands", target], build).splitlines()[-1]
    words = next(step for step in map(shlex.split, command.split("&&")) if "-o" in step)
    program = part.parent / target
    words[words.index("-o") + 1] = str(program)
    others = [word for word in words[1:] if not word.endswith("libjoinery_replication.a")
              and "--dependency-file" not in word]
    output_of([words[0], part, *others], build)
    return program


def build_programs(faults, root: Path, build: Path, folder: Path):
    """Returns the simulator and the tests, which it puts in `folder`."""
    source = folder / "replication.cpp"
    source.write_text(source_with(faults, root))
    part = compile_part(source, build)
    return link("simulate", part, build), link("replication_tests", part, build)
