"""Lists, texts and trees, each by several algorithms that make the spec's choices differently."""

from fractions import Fraction

from correct import Subject


class Log(Subject):
    """Its state is a set of operations, each under a Lamport stamp. A delta is some of them."""

    def start(self):
        self.time, self.log = 0, {}

    def update(self, kind, *arguments):
        before = set(self.log)
        getattr(self, kind)(*arguments)
        return {stamp: operation for stamp, operation in self.log.items() if stamp not in before}

    def write(self, *operation):
        self.time += 1
        self.log[self.time, self.name] = operation
        return self.time, self.name

    def deliver(self, delta):
        self.log.update(delta)
        self.time = max([self.time, *(time for time, _ in delta)])

    def merge(self, other):
        self.deliver(dict(other.log))

    def operations(self, *kinds):
        """In the order in which they take effect."""
        return [(stamp, *self.log[stamp][1:]) for stamp in sorted(self.log)
                if self.log[stamp][0] in kinds]


class Rga(Log):
    """Each place follows the one that was before it, and the latest of those comes first."""

    like = "list"

    def insert(self, index, value):
        self.write("place", self.anchor(index, self.visible()), value)

    def delete(self, index):
        self.write("delete", self.visible()[index])

    def anchor(self, index, visible):
        return visible[index - 1] if index else None

    def places(self):
        """With tombstones."""
        order = []
        for stamp, after, _ in self.operations("place"):
            if after is None or after in order:
                order.insert(order.index(after) + 1 if after else 0, stamp)
        return order

    def visible(self):
        deleted = {place for _, place in self.operations("delete")}
        return [place for place in self.places() if place not in deleted]

    def read(self):
        return [self.log[place][2] for place in self.visible()]


class Fugue(Rga):
    """Each place is a left or a right child in a tree, so that passages never interleave."""

    options = ["--no-interleaving"]

    def anchor(self, index, visible):
        left = super().anchor(index, visible)
        if all(anchor != (left, "right") for _, anchor, _ in self.operations("place")):
            return left, "right"
        places = [None, *self.places()]
        return places[places.index(left) + 1], "left"

    def places(self):
        children = {}
        for stamp, anchor, _ in self.operations("place"):
            children.setdefault(anchor, []).append(stamp)

        def under(place, side):
            return [each for child in children.get((place, side), [])
                    for each in [*under(child, "left"), child, *under(child, "right")]]
        return under(None, "right")


class Fractions(Rga):
    """Each place has a fraction between its neighbours', which no other replica can pick."""

    def anchor(self, index, visible):
        keys = [0, *(self.log[place][1] for place in self.places()), 1]
        low = self.log[visible[index - 1]][1] if index else 0
        return self.between(low, min([key for key in keys if key > low], default=1))

    def between(self, low, high):
        return low + (high - low) * Fraction(500_000 + ord(self.name) * 100 + self.time, 1_000_003)

    def places(self):
        return [stamp for stamp, _, _ in sorted(self.operations("place"), key=lambda op: op[1])]


class MovableList(Fugue):
    """A move makes a new place for its element, and the latest move wins. So does a delete."""

    options = ["--ops", '[["insert"], ["delete"], ["move"]]', "--no-interleaving"]

    def move(self, index, to):
        visible = self.visible()
        element = self.element_at(visible.pop(index))
        place = self.write("place", self.anchor(to, visible), self.log[element][2])
        self.write("move", element, place)

    def element_at(self, place):
        return next((element for _, element, to in self.operations("move") if to == place), place)

    def is_deleted(self, place):
        return any(self.element_at(deleted) == self.element_at(place)
                   for _, deleted in self.operations("delete"))

    def visible(self):
        moved = {element: place for _, element, place in self.operations("move")}
        return [place for place in self.places()
                if moved.get(self.element_at(place), place) == place and not self.is_deleted(place)]


class MovableListWhereAMoveOutlivesADelete(MovableList):
    def is_deleted(self, place):
        return any(deleted == place for _, deleted in self.operations("delete"))


class AsText:
    like = "text"

    def insert(self, index, text):
        for offset, character in enumerate(text):
            super().insert(index + offset, character)

    def delete(self, index, count):
        for _ in range(count):
            super().delete(index)

    def read(self):
        return "".join(super().read())


class RgaText(AsText, Rga):
    pass


class FugueText(AsText, Fugue):
    pass


class FractionsText(AsText, Fractions):
    pass


TRASH = "trash"


def lineage(parents, node):
    """The node and those above it, as far as a repeat."""
    nodes = [node]
    while nodes[-1] in parents and parents[nodes[-1]] not in nodes:
        nodes.append(parents[nodes[-1]])
    return nodes


class ReplayedTree(Log):
    """Moves take effect in order of stamp, and one that would make a cycle is skipped."""

    like = "tree"

    def move(self, node, parent):
        self.write("move", node, parent)

    def remove(self, node):
        self.write("move", node, TRASH)

    def skips(self, parents, node, parent):
        return node in lineage(parents, parent)

    def parents(self):
        parents = {}
        for _, node, parent in self.operations("move"):
            if not self.skips(parents, node, parent):
                parents[node] = parent
        return parents

    def read(self):
        parents = self.parents()
        return [[node, parent] for node, parent in parents.items()
                if lineage(parents, node)[-1] is None]


class TreeWhereARemoveIsFinal(ReplayedTree):
    def skips(self, parents, node, parent):
        is_gone = TRASH in lineage(parents, node) or (parent != TRASH
                                                      and TRASH in lineage(parents, parent))
        return is_gone or super().skips(parents, node, parent)


class TreeThatRerootsCycles(ReplayedTree):
    """Each node has its latest parent. The least node of a cycle is read as at the root, and the
    next update writes that down."""

    def update(self, kind, *arguments):
        before = set(self.log)
        latest, read = self.latest(), self.parents()
        for node in sorted(latest):
            if latest[node] != read[node]:
                self.move(node, None)
        super().update(kind, *arguments)
        return {stamp: operation for stamp, operation in self.log.items() if stamp not in before}

    def latest(self):
        return {node: parent for _, node, parent in self.operations("move")}

    def parents(self):
        parents = self.latest()
        for node in sorted(parents):
            if parents.get(lineage(parents, node)[-1]) == node:
                parents[node] = None
        return parents
