"""A second implementation of every type, which shares nothing with the library. Where a spec leaves
a choice, there is one for each way of making it."""

import copy


class Subject:
    """Its state is its attributes, and each update a method."""

    def __init__(self, name):
        self.name = name
        self.start()

    def update(self, kind, *arguments):
        getattr(self, kind)(*arguments)

    def restart(self):
        return copy.deepcopy(self)


def raise_to(ours, theirs):
    for key, count in theirs.items():
        ours[key] = max(ours.get(key, 0), count)


def grow(slots, key, amount):
    slots[key] = slots.get(key, 0) + amount


class Register(Subject):
    like = "lww-register"

    def start(self):
        self.clock, self.stamp, self.value = 0, (0, ""), None

    def set(self, value):
        self.clock += 1
        self.stamp, self.value = (self.clock, self.name), value

    def merge(self, other):
        self.clock = max(self.clock, other.stamp[0])
        if self.loses_to(other):
            self.stamp, self.value = other.stamp, other.value

    def loses_to(self, other):
        return other.stamp > self.stamp

    def read(self):
        return self.value


class RegisterWithTiesByValue(Register):
    def loses_to(self, other):
        return (other.stamp[0], repr(other.value)) > (self.stamp[0], repr(self.value))


class GCounter(Subject):
    like = "g-counter"

    def start(self):
        self.slots = {}

    def inc(self, amount):
        grow(self.slots, self.name, amount)

    def merge(self, other):
        raise_to(self.slots, other.slots)

    def read(self):
        return sum(count for _, count in sorted(self.slots.items()))


class GCounterOfFloats(GCounter):
    def inc(self, amount):
        super().inc(float(amount))


class EpochCounter(GCounter):
    like = "epoch-counter"

    def start(self):
        self.epoch, self.slots = 0, {}

    def reset(self):
        self.epoch, self.slots = self.epoch + 1, {}

    def merge(self, other):
        if other.epoch > self.epoch:
            self.epoch, self.slots = other.epoch, dict(other.slots)
        elif other.epoch == self.epoch:
            raise_to(self.slots, other.slots)


class PnCounter(GCounter):
    like = "pn-counter"

    def start(self):
        self.slots, self.down = {}, {}

    def dec(self, amount):
        grow(self.down, self.name, amount)

    def merge(self, other):
        raise_to(self.slots, other.slots)
        raise_to(self.down, other.down)

    def read(self):
        return sum(self.slots.values()) - sum(self.down.values())


class BoundedCounter(PnCounter):
    like = "bounded-counter"

    def start(self):
        self.slots, self.down, self.gifts = {}, {}, {}

    def rights(self):
        return self.slots.get(self.name, 0) - self.down.get(self.name, 0) + self.traded()

    def traded(self):
        return sum(count * ((pair[1] == self.name) - (pair[0] == self.name))
                   for pair, count in self.gifts.items())

    def dec(self, amount):
        if self.rights() >= amount:
            super().dec(amount)

    def transfer(self, to, amount):
        if self.rights() >= amount:
            grow(self.gifts, (self.name, to), amount)

    def merge(self, other):
        super().merge(other)
        raise_to(self.gifts, other.gifts)


class GSet(Subject):
    like = "g-set"

    def start(self):
        self.held = []

    def add(self, element):
        self.held.append(element)

    def merge(self, other):
        self.held += [element for element in other.held if element not in self.held]

    def read(self):
        return self.held  # In any order, and with repeats.


class TwoPhaseSet(Subject):
    like = "two-phase-set"

    def start(self):
        self.added, self.removed = set(), set()

    def add(self, element):
        self.added.add(element)

    def remove(self, element):
        self.removed |= {element} & self.added

    def merge(self, other):
        self.added |= other.added
        self.removed |= other.removed

    def read(self):
        return self.added - self.removed


class TwoPhaseSetThatBarsAnyElement(TwoPhaseSet):
    def remove(self, element):
        self.removed.add(element)


class TwoPhaseSetThatRefuses(TwoPhaseSet):
    def remove(self, element):
        if element not in self.read():
            raise KeyError(element)
        super().remove(element)


class Dotted(Subject):
    """Entries by dot, and a version vector."""

    def start(self):
        self.entries, self.vector = {}, {}

    def write(self, entry):
        grow(self.vector, self.name, 1)
        self.entries[self.name, self.vector[self.name]] = entry

    def drop(self, matches=lambda entry: True):
        self.entries = {dot: entry for dot, entry in self.entries.items() if not matches(entry)}

    def has_seen(self, dot):
        return dot[1] <= self.vector.get(dot[0], 0)

    def merge(self, other):
        self.merge_entries(other)
        raise_to(self.vector, other.vector)

    def merge_entries(self, other):
        self.entries = {
            dot: entry for dot, entry in {**self.entries, **other.entries}.items()
            if all(dot in side.entries or not side.has_seen(dot) for side in (self, other))}

    def read(self):
        return list(self.entries.values())


class MvRegister(Dotted):
    like = "mv-register"

    def set(self, value):
        self.drop()
        self.write(value)


class OrSet(Dotted):
    like = "or-set"

    def add(self, element):
        self.write(element)

    def remove(self, element):
        self.drop(lambda entry: entry == element)


class EnableWinsFlag(Dotted):
    like = "enable-wins-flag"

    def enable(self):
        self.write(True)

    def disable(self):
        self.drop()

    def read(self):
        return bool(self.entries)


class DisableWinsFlag(MvRegister):
    like = "disable-wins-flag"

    def enable(self):
        self.set(True)

    def disable(self):
        self.set(False)

    def read(self):
        return set(self.entries.values()) == {True}


class FlagThatNeedsOneEnableAfterEveryDisable(Subject):
    like = "disable-wins-flag"

    def start(self):
        self.disables, self.enables = {}, set()

    def enable(self):
        self.enables.add(tuple(sorted(self.disables.items())))

    def disable(self):
        grow(self.disables, self.name, 1)

    def merge(self, other):
        raise_to(self.disables, other.disables)
        self.enables |= other.enables

    def read(self):
        return tuple(sorted(self.disables.items())) in self.enables


class LwwMap(Subject):
    like = "lww-map"

    def start(self):
        self.clock, self.entries = 0, {}

    def put(self, key, value):
        self.clock += 1
        self.entries[key] = (self.clock, self.name, [value])

    def remove(self, key):
        self.clock += 1
        self.entries[key] = (self.clock, self.name, [])

    def merge(self, other):
        self.clock = max(self.clock, other.clock)
        for key, entry in other.entries.items():
            self.entries[key] = max(self.entries.get(key, entry), entry, key=self.rank)

    def rank(self, entry):
        return entry[:2]

    def read(self):
        return {key: value[0] for key, (_, _, value) in self.entries.items() if value}


class OrMap(Dotted):
    like = "or-map"

    def put(self, key, value):
        self.remove(key)
        self.write((key, value))

    def remove(self, key):
        self.drop(lambda entry: entry[0] == key)

    def read(self):
        values = {}
        for key, value in self.entries.values():
            values.setdefault(key, []).append(value)
        return values


class LwwMapInWhichPutWins(OrMap):
    like = "lww-map"

    def read(self):
        return {key: max(values) for key, values in super().read().items()}
