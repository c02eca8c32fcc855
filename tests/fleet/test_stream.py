"""Where the stream is put, how large it is, and where a member starts to read it."""

import base64
import re

from fleets import Fleet, Nats, nats_cluster
from gateways import HalfMadeStream
from members import fill
from nodes import eventually
from operator_mode import operator_and_user


def made(fleet):
    """The MiB and replicas of the stream that the fleet makes."""
    log = "".join(member.log() for member in fleet.start())
    return tuple(map(int, re.search(r"made the stream \w+, of (\d+) MiB on (\d)", log).groups()))


def test_three_small_servers_get_a_smaller_stream_on_all_three(servers):
    hub = nats_cluster(servers, jetstream="max_file_store: 512MB")
    assert made(Fleet(servers, "ab", nats=hub[0])) == (480, 3)
    assert hub[0].stream()["config"]["num_replicas"] == 3


def test_an_account_with_no_tier_for_three_replicas_gets_one(servers, tmp_path):
    config, credentials = operator_and_user(tmp_path, tiered_limits={"R1": {
        "disk_storage": 64 << 20, "streams": -1, "consumer": -1}})
    nats = servers.add(Nats, config).start()
    assert made(Fleet(servers, "ab", ["--nats-credentials", credentials], nats)) == (60, 1)


def test_a_full_stream_stays_within_its_accounts_limit(servers):
    hub = nats_cluster(servers, """no_auth_user: shop
        accounts { shops { users: [{ user: shop, password: p }]
                           jetstream { max_file: 12MB } } }""")
    fleet = Fleet(servers, "ab", nats=hub[0])
    assert made(fleet) == (3, 3)
    fill(fleet["a"], 40, 100_000)
    fleet.converge()
    eventually(lambda: hub[0].stream()["state"]["first_seq"] > 1)
    fill(fleet["b"], 10, 100_000)
    fleet.converge()
    assert "resource limits exceeded" not in fleet["a"].log() + fleet["b"].log()


def test_members_that_reach_nats_at_once_share_the_one_stream_that_fits(servers):
    nats = servers.add(Nats, jetstream="max_file_store: 5MB").start()
    fleet = Fleet(servers, "abcd", nats=nats)
    for member in fleet:
        fleet.proxies[member.name].freeze()
        member.start()
    fleet.mend()
    for member in fleet:
        eventually(lambda: "linked to NATS" in member.log())
        assert "no room" not in member.log()


def test_a_member_waits_for_a_stream_that_is_half_made(servers):
    nats = servers.add(Nats).start()
    nats.ask("STREAM.CREATE.JOINERY_joinery",
             {"name": "JOINERY_joinery", "subjects": ["joinery.joinery.stored.>"]})
    line = HalfMadeStream(nats)
    (a,) = Fleet(servers, "a", nats=nats, urls={"a": f"127.0.0.1:{line.port}"}).start()
    eventually(lambda: line.looks > 2 and "linked to NATS" in a.log())
    assert "replaced" not in a.log()


def test_another_stream_that_has_the_subjects_is_named_as_the_cause(servers):
    (a,) = fleet = Fleet(servers, "a")
    fleet.nats.ask("STREAM.CREATE.all", {"name": "all", "subjects": ["joinery.>"]})
    a.start()
    eventually(lambda: "another stream has this cluster's subjects" in a.log())


def test_a_member_never_asks_to_read_from_beyond_the_end(servers):
    """NATS 2.9 would start at the end instead, but 2.11 would pass over all up to that place."""
    nats = servers.add(Nats, "trace: true").start()
    a, b = fleet = Fleet(servers, "ab", nats=nats).start()
    for _ in range(30):
        assert a.client.pipeline([("INCR", "n"), ("WAIT", 1, 0)])[1] == 1
    a.stop()
    b.stop()

    # Only b's status is saved, and with it the place that b had read to.
    status = nats.ask("STREAM.MSG.GET.JOINERY_joinery",
                      {"last_by_subj": "joinery.joinery.stored.status.b.0"})["message"]
    config = nats.stream()["config"]
    nats.ask("STREAM.DELETE.JOINERY_joinery")
    nats.ask("STREAM.CREATE.JOINERY_joinery", config)
    assert nats.request(status["subject"], base64.b64decode(status["data"]))["seq"] == 1

    seen = len(nats.log())
    b.start()
    starts = eventually(lambda: re.findall(r'batches\\",[^}]*opt_start_seq\\":(\d+)',
                                           nats.log()[seen:]))
    assert 1 < int(starts[0]) <= nats.stream()["state"]["last_seq"] + 1
    a.start()("INCR", "n")
    fleet.converge()
