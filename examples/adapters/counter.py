"""A grow-only counter with a fault for the checker to find.

    joinery check --like g-counter --exec 'python3 examples/adapters/counter.py'
"""

from joinery_adapter import serve


class Counter:
    def __init__(self, name: str) -> None:
        self.name = name
        self.slots: dict[str, int] = {}

    def update(self, _kind: str, amount: int) -> None:
        self.slots[self.name] = self.slots.get(self.name, 0) + amount

    def merge(self, other: "Counter") -> None:
        self.slots.update(other.slots)  # Should keep the larger of each slot.


serve(create=Counter, update=Counter.update, merge=Counter.merge,
      read=lambda counter: sum(counter.slots.values()),
      state=lambda counter: sorted(counter.slots.items()))
