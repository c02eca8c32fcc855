"""Who may link to whom, and the guards on the clock."""

import glob
import hmac
import re
import socket
import struct

import pytest

from certificates import Authority
from members import Cluster, Member, converge
from nodes import eventually
from program import refusal

GREETING = b"joinery link 1\n"


def pair(servers, a_flags, b_flags):
    cluster = Cluster(servers, "ab")
    for member, flags in zip(cluster, (a_flags, b_flags)):
        member.flags += flags
        member.start()("SET", member.name, 1)
    return cluster


def assert_refused(cluster, message):
    a, b = cluster
    eventually(lambda: message in a.log() and message in b.log())
    assert [a("KEYS", "*"), b("KEYS", "*")] == [["a"], ["b"]]


@pytest.mark.parametrize("a_flags, b_flags, message", [
    (["--cluster", "shop"], [], "check --cluster"),
    (["--clock", "logical"], [], "has --clock logical"),
    (["--peer-secret", "one"], ["--peer-secret", "other"], "the same --peer-secret"),
    (["--peer-secret", "one"], [], "the same --peer-secret"),
])
def test_members_that_differ_are_refused_with_the_reason(servers, a_flags, b_flags, message):
    cluster = pair(servers, a_flags, b_flags)
    assert_refused(cluster, message)
    eventually(lambda: message in cluster["a"].peers()["b"]["trouble"])


def test_members_with_the_same_secret_link(servers, tmp_path):
    (tmp_path / "secret").write_text("shared\n")
    from_file = ["--peer-secret-file", tmp_path / "secret"]
    pair(servers, ["--peer-secret", "shared"], from_file).converge()


def test_members_link_by_mutual_tls_only_under_one_authority(servers, tmp_path):
    ours, theirs = Authority(tmp_path), Authority(tmp_path, "other")
    pair(servers, *(ours.flags(name, "--peer-tls", True) for name in "ab")).converge()
    outsider = [*theirs.flags("x", "--peer-tls"), "--peer-tls-ca", ours.certificate]
    cluster = pair(servers, ours.flags("a", "--peer-tls", True), outsider)
    eventually(lambda: "certificate verify failed" in cluster["a"].log())
    assert_refused(cluster, "no link to")


@pytest.mark.parametrize("flags", [["--peer-bind", "0.0.0.0"], ["--bind", "::", "--no-password"]])
def test_a_peer_port_beyond_loopback_needs_a_secret(servers, flags):
    assert "need --peer-secret" in refusal(*servers.add(Member, "a", *flags).arguments())


def test_a_node_that_dials_its_own_name_is_told(servers):
    first = servers.add(Member, "a").start()
    second = servers.add(Member, "a", "--peer", f"b=127.0.0.1:{first.peer_port}").start()
    eventually(lambda: "duplicate name" in first.log() and "duplicate name" in second.log())


def test_a_second_node_with_a_members_name_stops_and_the_first_goes_on(servers):
    a, b = cluster = Cluster(servers, "ab").start()
    cluster.converge()
    twin = servers.add(Member, "b", *a.as_peer()).start()
    twin("SET", "k", "twin")
    eventually(lambda: twin.info()["state"] == "halted")
    assert "duplicate" in twin.info()["halted_by"]
    b("SET", "k", "real")
    cluster.converge()
    assert a("GET", "k") == "real"


def test_a_stranger_is_refused(servers):
    a = servers.add(Member, "a").start()
    stranger = servers.add(Member, "x", *a.as_peer()).start()
    stranger("SET", "k", 1)
    eventually(lambda: "x is not in a's member list" in stranger.peers()["a"]["trouble"])
    assert a("DBSIZE") == 0


class Caller:
    """Dials a peer port, and speaks in frames."""

    def __init__(self, member):
        self.socket = socket.create_connection(("127.0.0.1", member.peer_port), timeout=60)
        self.file = self.socket.makefile("rb")
        self.nonce = self.read().removeprefix(GREETING)

    def send(self, message):
        self.socket.sendall(struct.pack("<I", len(message)) + message)

    def read(self):
        return self.file.read(struct.unpack("<I", self.file.read(4))[0])

    def authenticate(self, secret):
        self.send(GREETING + bytes(32))
        self.send(hmac.digest(secret, b"dialer" + bytes(32) + self.nonce, "sha256"))
        return self.read()


def test_before_the_secret_is_proved_nothing_is_told_and_frames_are_small(servers):
    a = servers.add(Member, "a", "--peer-secret", "shared").start()
    caller = Caller(a)
    assert caller.authenticate(b"guess") == b"refused" and caller.file.read() == b""
    caller = Caller(a)
    caller.socket.sendall(struct.pack("<I", 1000))
    assert caller.file.read() == b""


@pytest.mark.parametrize("frame, answer", [
    (b"\x03\0\0\0" + b"\x00\x07?", b"at level 7, and a's program knows only level 2"),
    (b"\x01\0\0\0" + b"\x7f", b"cannot read a message"),
    (struct.pack("<I", 2**20 + 1), b""),
], ids=["unknown version", "unknown message", "frame too long"])
def test_what_cannot_be_read_ends_the_link(servers, frame, answer):
    a = servers.add(Member, "a").start()
    caller = Caller(a)
    caller.authenticate(b"")
    caller.socket.sendall(frame)
    assert answer in caller.file.read()
    eventually(lambda: "no link to a caller" in a.log())


def test_a_caller_that_only_hangs_up_is_no_cause_for_a_warning(servers):
    a = servers.add(Member, "a").start()
    caller = Caller(a)
    caller.authenticate(b"")
    caller.socket.shutdown(socket.SHUT_WR)
    caller.file.read()
    a.stop()
    assert "no link" not in a.log()


def with_clock(member, path, offset):
    """Makes the member's wall clock read from a file how far off it is."""
    if re.search(b"lib[at]san", member.program.read_bytes()):
        pytest.skip("the sanitizer's allocator cannot be replaced")
    path.write_text(offset)
    library = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0]
    member.environment = {
        # It deadlocks with jemalloc, so the standard allocator comes first.
        "LD_PRELOAD": f"{library} libstdc++.so.6 libc.so.6",
        "FAKETIME_TIMESTAMP_FILE": str(path), "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1"}


def test_a_batch_from_the_future_waits_for_its_time(servers, tmp_path):
    a, b = cluster = Cluster(servers, "ab", ["--max-clock-skew", 1])
    with_clock(a, tmp_path / "clock", "+4")
    cluster.start()
    a("SET", "k", 1)
    eventually(lambda: b.info()["future_writers"] == 1)
    assert b("GET", "k") is None
    eventually(lambda: "seconds ahead of this node's clock" in b.log())
    converge(a, b)


def test_a_node_says_so_if_its_data_is_from_the_future(servers, tmp_path):
    a = servers.add(Member, "a")
    with_clock(a, tmp_path / "clock", "+1d")
    a.start()("SET", "k", 1)
    a.stop()
    a.environment = {}
    assert "seconds ahead of the wall clock" in a.start().log()


def test_a_wall_clock_that_jumps_a_year_is_not_followed(servers, tmp_path):
    a, b = cluster = Cluster(servers, "ab")
    with_clock(a, tmp_path / "clock", "+0")
    cluster.start()
    a("SET", "session", 1, "EX", 1000)
    (tmp_path / "later").write_text("+1y")
    (tmp_path / "later").replace(tmp_path / "clock")
    eventually(lambda: "the wall clock has jumped" in a.log())
    a("INCR", "session")
    converge(a, b)
    assert b("GET", "session") == "2"
