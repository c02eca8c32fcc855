"""A register ordered by wall time. It passes while the clocks agree, and fails with --skew:

    joinery check --like lww-register --exec 'python3 examples/adapters/wall_clock.py' --skew

With --hybrid after the file's name, a write is stamped after the one it replaces, and it passes.
"""

import copy
import sys
import time
from dataclasses import dataclass

from joinery_adapter import serve


@dataclass
class Register:
    name: str
    stamp: tuple[int, str] = (0, "")
    value: object = None

    def update(self, name: str, value: object) -> None:
        now = time.time_ns()
        if "--hybrid" in sys.argv:
            now = max(now, self.stamp[0] + 1)
        self.stamp, self.value = (now, self.name), value

    def merge(self, other: "Register") -> None:
        if other.stamp > self.stamp:
            self.stamp, self.value = other.stamp, other.value


serve(create=Register, update=Register.update, merge=Register.merge, fork=copy.copy,
      read=lambda register: register.value, state=lambda register: [register.stamp, register.value])
