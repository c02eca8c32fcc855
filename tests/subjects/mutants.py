"""Each class is a correct implementation with one fault of a kind that people write."""

import correct
from correct import grow, raise_to


class RegisterKeepsItsOwnOnATie(correct.Register):
    def loses_to(self, other):
        return other.stamp[0] > self.stamp[0]


class RegisterComparesWritersFirst(correct.Register):
    def loses_to(self, other):
        return other.stamp[::-1] > self.stamp[::-1]


class RegisterSignsWhatItAdopts(correct.Register):
    def merge(self, other):
        self.clock = max(self.clock, other.stamp[0])
        if self.loses_to(other):
            self.stamp, self.value = (other.stamp[0], self.name), other.value


class RegisterComparesTimesAsText(correct.Register):
    def loses_to(self, other):
        return (str(other.stamp[0]), other.stamp[1]) > (str(self.stamp[0]), self.stamp[1])


class RegisterLosesItsClockOnRestart(correct.Register):
    options = ["--restarts"]

    def restart(self):
        self.clock = 0
        return self


class CounterAddsSlots(correct.GCounter):
    def merge(self, other):
        for name, count in list(other.slots.items()):
            grow(self.slots, name, count)


class CounterOverwritesSlots(correct.GCounter):
    def merge(self, other):
        self.slots.update(other.slots)


class CounterDoesNotRelay(correct.GCounter):
    def merge(self, other):
        raise_to(self.slots, {other.name: other.slots.get(other.name, 0)})


class CounterSumsFloatsInArrivalOrder(correct.GCounter):
    options = ["--ops", '[["inc", 0.1], ["inc", 0.2], ["inc", 0.3]]']

    def read(self):
        return sum(self.slots.values())


class CounterDeltaIsAnOperation(correct.GCounter):
    options = ["--delivery", "any"]

    def update(self, kind, amount):
        self.inc(amount)
        return self.name, amount

    def deliver(self, delta):
        grow(self.slots, *delta)


class EpochResetKeepsOtherSlots(correct.EpochCounter):
    def reset(self):
        self.epoch += 1
        self.slots.pop(self.name, None)


class EpochSharesTheSlotsThatItAdopts(correct.EpochCounter):
    def merge(self, other):
        if other.epoch > self.epoch:
            self.epoch, self.slots = other.epoch, other.slots
        super().merge(other)


class EpochAdvancesOneAtATime(correct.EpochCounter):
    def merge(self, other):
        if other.epoch > self.epoch:
            self.epoch, self.slots = self.epoch + 1, dict(other.slots)
        else:
            super().merge(other)


class EpochSkipsAResetAtZero(correct.EpochCounter):
    def reset(self):
        if self.read() > 0:
            super().reset()


class PnCounterHasOneSignedSlot(correct.PnCounter):
    def dec(self, amount):
        self.inc(-amount)


class PnCounterClampsAtZero(correct.PnCounter):
    def dec(self, amount):
        super().dec(min(amount, max(self.read(), 0)))


class BoundedCounterSpendsTheWholeValue(correct.BoundedCounter):
    def rights(self):
        return self.read()


class BoundedCounterKeepsWhatItGives(correct.BoundedCounter):
    def traded(self):
        return sum(count for (_, to), count in self.gifts.items() if to == self.name)


class BoundedCounterNeedsOnlySomeRights(correct.BoundedCounter):
    def dec(self, amount):
        if self.rights() > 0:
            grow(self.down, self.name, amount)


class GSetTakesTheLargerSet(correct.GSet):
    def merge(self, other):
        self.held = list(max(self.held, other.held, key=lambda held: len(set(held))))


class TwoPhaseSetAddClearsTheTombstone(correct.TwoPhaseSet):
    def add(self, element):
        super().add(element)
        self.removed.discard(element)


class TwoPhaseSetMergesOnlyWhatIsHeld(correct.TwoPhaseSet):
    def merge(self, other):
        self.added |= other.read()


class MvRegisterOverwritesOnlyItsOwn(correct.MvRegister):
    def set(self, value):
        self.entries = {dot: entry for dot, entry in self.entries.items() if dot[0] != self.name}
        self.write(value)


class MvRegisterForgetsToMergeVectors(correct.MvRegister):
    def merge(self, other):
        self.merge_entries(other)


class OrSetSkipsAnAddOfWhatItHolds(correct.OrSet):
    def add(self, element):
        if element not in self.read():
            super().add(element)


class OrSetRemovesOneDot(correct.OrSet):
    def remove(self, element):
        dots = [dot for dot, entry in self.entries.items() if entry == element]
        if dots:
            del self.entries[max(dots)]


class OrSetKeepsOneDotForEachElement(correct.OrSet):
    def merge(self, other):
        super().merge(other)
        newest = {entry: dot for dot, entry in sorted(self.entries.items())}
        self.entries = {dot: entry for entry, dot in newest.items()}


class OrSetKeepsAnElementThatBothSidesHold(correct.OrSet):
    """Each side has removed the add that the other holds, so the element should go."""

    def merge_entries(self, other):
        shared = {dot: entry for dot, entry in self.entries.items() if entry in other.read()}
        super().merge_entries(other)
        self.entries.update(shared)


class OrSetRebuildsItsVectorOnRestart(correct.OrSet):
    options = ["--restarts"]

    def restart(self):
        self.vector = {name: count for name, count in sorted(self.entries)}
        return self


class OrSetSendsOperationsThatNeedCausalOrder(correct.OrSet):
    options = ["--delivery", "fifo"]

    def update(self, kind, element):
        before = dict(self.entries)
        super().update(kind, element)
        return before.keys() - self.entries.keys(), self.entries.items() - before.items()

    def deliver(self, delta):
        self.entries = {dot: entry for dot, entry in self.entries.items() if dot not in delta[0]}
        self.entries.update(delta[1])


class EnableWinsFlagSkipsAnEnableWhileOn(correct.EnableWinsFlag):
    def enable(self):
        if not self.read():
            super().enable()


class DisableWinsFlagSkipsADisableWhileOff(correct.DisableWinsFlag):
    def disable(self):
        if self.read():
            super().disable()


class DisableWinsFlagLetsEnableWin(correct.DisableWinsFlag):
    def read(self):
        return True in self.entries.values()


class LwwMapKeepsNoTombstone(correct.LwwMap):
    def remove(self, key):
        self.entries.pop(key, None)


class LwwMapClockIgnoresWhatItReceives(correct.LwwMap):
    def merge(self, other):
        clock = self.clock
        super().merge(other)
        self.clock = clock


class OrMapRemoveClearsEveryKey(correct.OrMap):
    def remove(self, key):
        self.drop()


class OrMapPutKeepsTheOldValue(correct.OrMap):
    def put(self, key, value):
        self.write((key, value))
