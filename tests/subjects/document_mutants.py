"""Each class is a list, a text or a tree with one fault of a kind that has been reported of real
ones. Where only one rule of the spec can catch it, `says` is part of that rule's message."""

import documents
from documents import TRASH, AsText, lineage

MOVES = ["--ops", '[["insert"], ["delete"], ["move"]]']


class ListBreaksATieByArrival(documents.Rga):
    def operations(self, *kinds):
        return sorted(((stamp, *rest) for stamp, (kind, *rest) in self.log.items()
                       if kind in kinds), key=lambda operation: operation[0][0])


class ListLosesATombstone(documents.Fractions):
    def delete(self, index):
        del self.log[self.visible()[index]]


class ListMovesByDeleteAndInsert(documents.Rga):
    options, says = MOVES, "inserted only once"

    def move(self, index, to):
        value = documents.Rga.read(self)[index]
        self.delete(index)
        self.insert(to, value)


class ListHasFractionsThatCollide(documents.Fractions):
    says = "should have turned"

    def between(self, low, high):
        return (low + high) / 2


class ListMovesWhatFollowsATombstoneToTheEnd(documents.Rga):
    """Its replicas agree, and each update lands. Only the reads together show the fault."""

    says = "no one order"

    def delete(self, index):
        self.write("delete", self.visible()[index], frozenset(self.log))

    def visible(self):
        deletes = self.operations("delete")
        deleted = {place for _, place, _ in deletes}
        kept = [place for place in self.places() if place not in deleted]
        return sorted(kept, key=lambda place: any(
            self.log[place][1] == gone and place not in seen and place < stamp
            for stamp, gone, seen in deletes))


class ListsClockIgnoresWhatItReceives(documents.Rga):
    says = "should have turned"

    def deliver(self, delta):
        self.log.update(delta)


class TextKeepsOnlyTheLastWritersString(documents.Log):
    like, says = "text", "lacks"

    def insert(self, index, text):
        self.write("set", self.read()[:index] + text + self.read()[index:])

    def delete(self, index, count):
        self.write("set", self.read()[:index] + self.read()[index + count:])

    def read(self):
        return ["", *(text for _, text in self.operations("set"))][-1]


class TextReplaysIndexesUntransformed(documents.Log):
    like = "text"

    def insert(self, index, text):
        self.write("splice", index, 0, text)

    def delete(self, index, count):
        self.write("splice", index, count, "")

    def read(self):
        text = ""
        for _, index, count, inserted in self.operations("splice"):
            text = text[:index] + inserted + text[index + count:]
        return text


class TextDeletesARangeWithWhatOthersPutInIt(documents.RgaText):
    says = "lacks"

    def delete(self, index, count):
        visible = self.visible()
        self.write("range", visible[index], visible[index + count - 1])

    def visible(self):
        places = self.places()
        deleted = {place for _, first, last in self.operations("range")
                   for place in places[places.index(first):places.index(last) + 1]}
        return [place for place in places if place not in deleted]


class TextCountsUnitsOfUtf16(documents.RgaText):
    options, says = ["--ops", '[["insert", 0, "😀"]]'], "should have turned"

    def insert(self, index, text):
        units = self.read().encode("utf-16-le")[:2 * index]
        super().insert(len(units.decode("utf-16-le", "ignore")), text)


class TextBreaksATieByArrival(AsText, ListBreaksATieByArrival):
    pass


class TextLosesATombstone(AsText, ListLosesATombstone):
    pass


class TextHasFractionsThatCollide(AsText, ListHasFractionsThatCollide):
    pass


class TextOfFractionsInterleaves(documents.FractionsText):
    options, says = ["--no-interleaving"], "interleaves"


class TextOfRgaInterleavesWhatIsTypedBackwards(documents.RgaText):
    options, says = ["--no-interleaving"], "interleaves"


class TreeLosesACycle(documents.ReplayedTree):
    says = "neither it nor an ancestor was removed"

    def skips(self, parents, node, parent):
        return False


class TreeShowsACycle(TreeLosesACycle):
    says = "its own ancestor"

    def read(self):
        parents = self.parents()
        return [[node, parent] for node, parent in parents.items()
                if TRASH not in lineage(parents, node)]


class TreeMovesByDeleteAndInsert(documents.ReplayedTree):
    def edges(self):
        cut = {edge for _, edge in self.operations("cut")}
        return [edge for edge in self.operations("edge") if edge[0] not in cut]

    def remove(self, node):
        for stamp, child, _ in self.edges():
            if child == node:
                self.write("cut", stamp)

    def move(self, node, parent):
        self.remove(node)
        self.write("edge", node, parent)

    def read(self):
        reached, pairs = [None], []
        for above in reached:
            for _, node, parent in self.edges():
                if parent == above:
                    pairs.append([node, parent])
                    reached += [node] * (node not in reached)
        return pairs


class TreeAppliesMovesAsTheyArrive(documents.ReplayedTree):
    def operations(self, *kinds):
        return [(stamp, node, parent) for stamp, (_, node, parent) in self.log.items()]


class TreeLosesATombstone(documents.ReplayedTree):
    def remove(self, node):
        self.log = {stamp: move for stamp, move in self.log.items() if move[1] != node}


class TreesClockIgnoresWhatItReceives(documents.ReplayedTree):
    def deliver(self, delta):
        self.log.update(delta)
