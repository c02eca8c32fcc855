"""What the tests of homes share."""

import threading
from contextlib import contextmanager, suppress

from nodes import eventually
from resp import Error, pairs


def code(reply):
    return reply.text.split()[0] if isinstance(reply, Error) else reply


def homes(member):
    return {home["prefix"]: home for home in map(pairs, member("CRDT.HOME", "LIST"))}


def is_served(members, prefix, home):
    return all(
        (its := homes(member).get(prefix)) and its["home"] == home and its["served"]
        for member in members)


def order(member, *words):
    """Sends CRDT.HOME with those words, until the members are linked well enough for it."""
    def final_reply():
        reply = member("CRDT.HOME", *words)
        return code(reply) != "TRYAGAIN" and reply

    assert eventually(final_reply) == "OK"


def give_home(cluster, prefix, home, *more):
    """Asks the last member, and waits until all can use it."""
    members = [member for member in cluster if member.is_running()]
    order(members[-1], "SET", prefix, home, *more)
    eventually(lambda: is_served(members, prefix, home))


class Counters:
    """Clients that increment one key, at each of the members, and keep what they are told."""

    def __init__(self, key):
        self.key = key
        self.numbers, self.errors, self.closings = [], [], []
        self.is_over = False

    def run(self, member):
        while not self.is_over:
            with suppress(ConnectionRefusedError):
                self.use(member.connect())
            threading.Event().wait(0.02)

    def use(self, client):
        try:
            while not self.is_over:
                reply = client("INCR", self.key)
                (self.errors if isinstance(reply, Error) else self.numbers).append(reply)
                threading.Event().wait(0.05 if isinstance(reply, Error) else 0.002)
        except OSError as error:
            self.closings.append(error)

    def wait_for_more(self, count=30):
        wanted = len(self.numbers) + count
        eventually(lambda: len(self.numbers) >= wanted)

    def require_exact(self, member):
        """No number is given twice, and only a closed connection leaves one out."""
        total = int(member("GET", self.key))
        assert len(set(self.numbers)) == len(self.numbers) and max(self.numbers) <= total
        assert total - len(self.numbers) <= len(self.closings)


@contextmanager
def counting(members, key):
    counters = Counters(key)
    threads = [threading.Thread(target=counters.run, args=(member,)) for member in members]
    for thread in threads:
        thread.start()
    try:
        counters.wait_for_more()
        yield counters
    finally:
        counters.is_over = True
        for thread in threads:
            thread.join()
