"""Sharded clusters of real servers. Each site is a letter."""

import binascii
import os
import socket

from members import Cluster
from nodes import eventually
from program import joinery
from resp import Error


def slot_of(key):
    return binascii.crc_hqx(str(key).encode(), 0) % 16_384


class Shards:
    def __init__(self, servers, names=("s1", "s2", "s3"), sites="ab", flags=(), transport=Cluster,
                 first_map="first.toml"):
        self.servers, self.sites, self.flags, self.transport = servers, sites, flags, transport
        self.path = servers.folder / first_map
        self.all = {}
        for name in names:
            self.add(name)
        self.write_map(names, self.path)

    def __getitem__(self, name):
        return self.all[name]

    def members(self):
        return [member for shard in self.all.values() for member in shard]

    def add(self, name):
        flags = ["--shard", name, "--shard-map", self.path, *self.flags]
        self.all[name] = self.transport(self.servers, self.sites, flags)
        return self.all[name]

    def write_map(self, names, path=None):
        """`names` may be a dict, which gives the slots."""
        path = path or self.servers.folder / "next.toml"
        text = ""
        for name in names:
            listed = ", ".join(f'{each.name} = "127.0.0.1:{each.port}"' for each in self[name])
            text += f"[shard.{name}]\nmembers = {{ {listed} }}\n"
            text += f'slots = "{names[name]}"\n' if isinstance(names, dict) else ""
        path.write_text(text)
        return path

    def start(self):
        for shard in self.all.values():
            if not any(member.is_running() for member in shard):
                shard.start()
        for member in self.members():
            eventually(lambda: is_serving(member))
        return self

    def reshard(self, names, *flags, status=0):
        return joinery("reshard", self.write_map(names), *flags, status=status).stdout

    def at_owner(self, site, *words):
        """Runs a command at that site's member of whichever shard has its key."""
        reply = self["s1"][site](*words)
        while isinstance(reply, Error) and reply.startswith("MOVED"):
            port = int(reply.text.split(":")[-1])
            reply = next(each for each in self.members() if each.port == port)(*words)
        return reply

    def converge(self):
        for shard in self.all.values():
            shard.converge()


def is_serving(member):
    info = member.info()
    return info["shard_outage"] == "" and info["shards_unreachable"] == 0 and (
        info["shards_at_other_sites"] == 0)


def ports_in(slots):
    return [each[2][1] for each in slots]


def key_in(first, last):
    return next(f"k{n}" for n in range(10**6) if first <= slot_of(f"k{n}") <= last)


def consecutive_ports(count):
    """Below the range that the system gives out by itself, so that no other test is given them."""
    for first in range(20_000 + os.getpid() % 500 * 20, 32_000, count):
        holders = [socket.socket() for _ in range(count)]
        try:
            for number, holder in enumerate(holders):
                holder.bind(("127.0.0.1", first + number))
            return first
        except OSError:
            continue
        finally:
            for holder in holders:
                holder.close()
    raise AssertionError("no ports are free")
