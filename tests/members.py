"""Clusters of real servers, whose links pass through proxies that a test can cut."""

import os
import socket
import threading
import time
from contextlib import suppress

from nodes import Node, eventually, free_port
from resp import pairs


class Proxy:
    """Forwards connections to a port on loopback, and counts their bytes."""

    def __init__(self, target):
        self.target = target
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.sockets = []
        self.is_cut = False
        self.flowing = threading.Event()
        self.flowing.set()
        self.bytes = 0
        self.rate = float("inf")  # Bytes a second, each way.
        self.allowance = float("inf")  # It cuts itself once this much has passed.
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near, _ = self.listener.accept()
            try:
                far = socket.create_connection(("127.0.0.1", self.target))
            except OSError:
                near.close()
                continue
            self.sockets += [near, far]
            for source, sink in ((near, far), (far, near)):
                source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._pump, args=(source, sink), daemon=True).start()

    def _pump(self, source, sink):
        with suppress(OSError):
            while not self.is_cut and (data := source.recv(16384)) and self.flowing.wait():
                self.bytes += len(data)
                if self.bytes > self.allowance:
                    self.cut()
                time.sleep(len(data) / self.rate)
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        self.is_cut = True
        for end in self.sockets[:]:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def freeze(self):
        """Nothing passes, and neither end is told."""
        self.flowing.clear()

    def mend(self):
        self.is_cut = False
        self.allowance = float("inf")
        self.flowing.set()


class Member(Node):
    def __init__(self, folder, name, *flags):
        self.name = name
        super().__init__(folder, "--name", name, *self.link_flags(), *flags)

    def link_flags(self):
        self.peer_port = free_port()
        return ["--peer-port", self.peer_port]

    def as_peer(self, port=None):
        return ["--peer", f"{self.name}=127.0.0.1:{port or self.peer_port}"]

    def peers(self):
        return {peer["name"]: peer for peer in map(pairs, self("CRDT.PEERS"))}

    def is_linked(self, *names):
        return all(self.peers().get(name, {}).get("link") == "up" for name in names)


class Cluster:
    """`wires` names the pairs that have a link, as in "ab bc". By default all have."""

    def __init__(self, servers, names="abc", flags=(), wires=None):
        self.servers = servers
        self.members = [servers.add(Member, name, *flags) for name in names]
        self.proxies = {}
        for member in self:
            for other in self:
                pair = member.name + other.name
                if other is not member and (not wires or "".join(sorted(pair)) in wires):
                    self.proxies[pair] = Proxy(other.peer_port)
                    member.flags += other.as_peer(self.proxies[pair].port)

    def __iter__(self):
        return iter(self.members)

    def newcomer(self, name, *flags):
        return self.servers.add(Member, name, *self.members[0].as_peer(), *flags)

    def wires(self):
        return list(self.proxies)

    def start(self):
        for member in self:
            member.start()
        for pair in self.wires():
            eventually(lambda: self[pair[0]].is_linked(pair[1]))
        return self

    def __getitem__(self, name):
        return next(member for member in self if member.name == name)

    def between(self, *names):
        """The proxies on the links of one member, or between two, or all."""
        return [proxy for pair, proxy in self.proxies.items() if set(names) <= set(pair)]

    def cut(self, *names):
        for proxy in self.between(*names):
            proxy.cut()

    def mend(self):
        for proxy in self.between():
            proxy.mend()

    def bytes_moved(self, *names):
        return sum(proxy.bytes for proxy in self.between(*names))

    def converge(self):
        converge(*self)


def fill(member, count, size=1000):
    replies = member.client.pipeline(("SET", f"k{n}", os.urandom(size)) for n in range(count))
    assert replies == ["OK"] * count


def all_writes(members):
    """A token for all that any of them holds."""
    parts = [part.rpartition(":") for member in members for part in member("CRDT.TOKEN").split(",")]
    latest = dict(sorted((name, int(count)) for name, _, count in parts if name))
    return ",".join(f"{name}:{count}" for name, count in latest.items())


def converge(*members):
    """Waits until each has all that any has, and asserts that they then read the same.

    A job queue's worker may still be writing, so a difference counts only if nobody wrote."""
    def agree():
        for member in members:
            eventually(lambda: member.info()["loading"] == 0)
        token = all_writes(members)
        for member in members:
            assert member("CRDT.AWAIT", token, 100_000) == "OK", member.peers()
        if len({member("CRDT.DIGEST") for member in members}) == 1:
            return True
        assert all_writes(members) != token, "they have the same writes, and read differently"
        return False

    eventually(agree)
