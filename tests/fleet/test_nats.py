"""What is particular to NATS. tests/cluster runs what is not on both transports."""

import shutil
import time

import pytest

from certificates import Authority
from fleets import Fleet, Nats, nats_cluster
from members import Cluster, Proxy, converge, fill
from nodes import eventually, free_port
from operator_mode import operator_and_user
from program import joinery, refusal


def count_everywhere(fleet, total):
    for member in fleet:
        member("INCR", "n")
    fleet.converge()
    assert fleet["a"]("GET", "n") == str(total)


def visit(member, until):
    """Runs it alone until that holds."""
    member.start()
    eventually(until)
    member.stop()


def stored_bytes(nats):
    return nats.stream().get("state", {}).get("bytes", 0)


def holds(nats, subject):
    """STREAM.INFO's `subjects_filter` could crash NATS 2.9.10 while the stream is being made."""
    if not stored_bytes(nats):
        return False
    only = {"subjects_filter": f"joinery.joinery.stored.{subject}"}
    return "subjects" in nats.ask("STREAM.INFO.JOINERY_joinery", only).get("state", {})


def test_a_batch_is_published_once_whatever_the_members(servers):
    fleet = Fleet(servers, "abcde").start()
    a = fleet["a"]
    before = a.info()["total_net_repl_output_bytes"]
    fill(a, 3000)
    fleet.converge()
    assert 3_000_000 < stored_bytes(fleet.nats) < 3_500_000
    assert a.info()["total_net_repl_output_bytes"] - before < 3_500_000
    assert a("CONFIG", "GET", "peer-port") == ["peer-port", "0"]


def test_members_that_are_never_there_together_converge_and_forget(servers):
    a, b = fleet = Fleet(servers, "ab")
    a.start().client.pipeline([("INCRBY", "n", 2), ("SET", "gone", 1), ("DEL", "gone")])
    eventually(lambda: holds(fleet.nats, "batches"))
    a.stop()
    b.start()("INCRBY", "n", 3)
    eventually(lambda: b("GET", "n") == "5")
    b.stop()
    visit(a, lambda: a("GET", "n") == "5" and a.info()["tombstones"] == 0)
    visit(b, lambda: b.info()["tombstones"] == 0)


def test_even_a_snapshot_waits_on_nats_for_one_who_is_away(servers):
    a, b = fleet = Fleet(servers, "ab", ["--max-journal", "10kb"])
    fleet.cut("a")
    fill(a.start(), 500)
    a.stop()
    fleet.mend()
    visit(a, lambda: holds(fleet.nats, "status.a.>"))
    visit(b, lambda: holds(fleet.nats, "mail.a"))
    visit(a, lambda: stored_bytes(fleet.nats) > 500_000)
    visit(b, lambda: b("DBSIZE") == 500 and b.info()["snapshots_loaded"] == 1)


def lose_store(nats):
    nats.kill()
    shutil.rmtree(nats.folder / "store")
    nats.start()


LOSSES = {"purged": lambda nats: nats.ask("STREAM.PURGE.JOINERY_joinery"),
          "deleted": lambda nats: nats.ask("STREAM.DELETE.JOINERY_joinery"),
          "lost with its disk": lose_store}


@pytest.mark.parametrize("writer_restarts", [False, True])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_writer_fills_an_emptied_stream_again_unasked(servers, loss, writer_restarts):
    a, b = fleet = Fleet(servers, "ab").start()
    b.stop()
    fill(a, 100)
    eventually(lambda: stored_bytes(fleet.nats) > 100_000)
    if writer_restarts:
        a.stop()
    LOSSES[loss](fleet.nats)
    if writer_restarts:
        a.start()
    eventually(lambda: stored_bytes(fleet.nats) > 100_000)
    a.stop()
    visit(b, lambda: b("DBSIZE") == 100)


def test_a_stream_that_drops_old_messages_loses_nothing(servers):
    a, b, c = fleet = Fleet(servers).start()
    config = {**fleet.nats.stream()["config"], "max_msgs": 20}
    assert "error" not in fleet.nats.ask("STREAM.UPDATE.JOINERY_joinery", config)
    c.stop()
    for _ in range(100):
        assert a.client.pipeline([("INCR", "n"), ("WAIT", 1, 0)])[1] == 1
    a.kill()
    c.start()
    eventually(lambda: c("GET", "n") == "100")


def test_a_nats_that_is_rolled_back_loses_nothing(servers, tmp_path):
    a, b = fleet = Fleet(servers, "ab").start()
    nats = fleet.nats
    nats.stop()
    shutil.copytree(nats.folder / "store", tmp_path / "copy")
    nats.start()
    count_everywhere(fleet, 2)
    fleet.cut("b")
    assert a.client.pipeline([("INCR", "n"), ("WAIT", 1, 300)]) == [3, 0]
    nats.kill()
    shutil.rmtree(nats.folder / "store")
    shutil.copytree(tmp_path / "copy", nats.folder / "store")
    nats.start()
    fleet.mend()
    count_everywhere(fleet, 5)


def test_what_passes_the_payload_limit_is_split(servers):
    nats = servers.add(Nats, "max_payload: 1024").start()
    a, _ = fleet = Fleet(servers, "ab", nats=nats).start()
    fill(a, 2, 1_500_000)
    fleet.converge()


def test_a_snapshot_larger_than_the_stream_is_paced(servers):
    nats = servers.add(Nats, jetstream="max_file_store: 10MB").start()
    a, b = fleet = Fleet(servers, "ab", ["--max-journal", "1mb"], nats=nats).start()
    assert nats.stream()["config"]["max_bytes"] == 8 * 2**20
    fleet.cut("a")
    fill(a, 300, 100_000)
    eventually(lambda: "no link to NATS" in a.log())
    fleet.mend()
    fleet.converge()
    assert b.info()["snapshots_loaded"] == 1


def test_a_member_starts_and_takes_writes_while_nats_is_down(servers):
    nats = servers.add(Nats)
    a, b = fleet = Fleet(servers, "ab", nats=nats, urls=dict.fromkeys("ab", nats.url))
    assert a.start()("INCR", "n") == b.start()("INCR", "n") == 1
    eventually(lambda: "no link to NATS" in a.peers()["b"]["trouble"])
    advice = joinery("status", "--port", a.port, status=1).stdout
    assert "a has no link to NATS" in advice and "RETIRE" not in advice
    nats.start()
    count_everywhere(fleet, 4)
    eventually(lambda: [peer["lag_batches"] for peer in a.peers().values()] == [0])
    assert "Converged" in joinery("status", "--port", a.port).stdout


def test_a_nats_that_stops_answering_holds_no_client_up(servers):
    a, _ = fleet = Fleet(servers, "ab").start()
    fleet.proxies["a"].freeze()
    fill(a, 300, 100_000)
    eventually(lambda: "no link to NATS" in a.log())
    fleet.mend()
    fleet.converge()


@pytest.mark.parametrize("slow", "ab", ids=["writer", "reader"])
def test_a_slow_line_is_not_taken_for_a_dead_one(servers, slow):
    fleet = Fleet(servers, "ab").start()
    fleet.proxies[slow].rate = 20_000
    fill(fleet["a"], 1, 200_000)
    fleet.converge()
    assert "no link to NATS" not in fleet[slow].log()


def test_a_backlog_larger_than_the_stream_is_not_published_again(servers):
    nats = servers.add(Nats, jetstream="max_file_store: 5MB").start()
    a, b, c = Fleet(servers, nats=nats).start()
    c.stop()
    fill(a, 100, 100_000)
    converge(a, b)
    sent = a.info()["total_net_repl_output_bytes"]
    time.sleep(5)
    assert a.info()["total_net_repl_output_bytes"] - sent < 100_000
    converge(a, b, c.start())


def test_a_nats_cluster_that_lacks_a_server_from_the_start_will_do(servers):
    hub = nats_cluster(servers)
    hub[2].kill()
    count_everywhere(Fleet(servers, "ab", nats=hub[0]).start(), 2)


def test_several_clusters_share_one_nats(servers):
    one = Fleet(servers, "ab", ["--cluster", "eu.shops"]).start()
    other = Fleet(servers, "ab", ["--cluster", "eu"], nats=one.nats).start()
    count_everywhere(one, 2)
    count_everywhere(other, 2)


def test_a_stream_that_would_not_do_is_left_alone_and_named(servers):
    a, _ = fleet = Fleet(servers, "ab")
    fleet.nats.ask("STREAM.CREATE.JOINERY_joinery", {
        "name": "JOINERY_joinery", "subjects": ["joinery.joinery.stored.>"],
        "retention": "workqueue"})
    a.start()
    eventually(lambda: "retention by limits" in a.log())
    assert fleet.nats.stream()["config"]["retention"] == "workqueue"


def test_a_password_and_mutual_tls(servers, tmp_path):
    authority = Authority(tmp_path)
    certificate, key = authority.issue("nats")
    nats = servers.add(Nats, f"""
        authorization {{ user: shop, password: "hush,/@" }}
        tls {{ cert_file: "{certificate}", key_file: "{key}", verify: true,
               ca_file: "{authority.certificate}" }}""").start()
    url = f"tls://shop:hush%2C%2F%40@localhost:{nats.port}"
    flags = authority.flags("member", "--nats-tls", mutual=True)
    count_everywhere(Fleet(servers, "ab", flags, nats, dict.fromkeys("ab", url)).start(), 2)

    wrong = {"c": url.replace("hush", "shush"), "d": url.replace("localhost", "127.0.0.1")}
    for member, cause in zip(Fleet(servers, "cd", flags, nats, wrong), ["Violation", "SSL"]):
        member.start()
        eventually(lambda: "no link to NATS" in member.log())
        assert cause in member.log() and "hush" not in member.log()


def test_a_token(servers):
    nats = servers.add(Nats, 'authorization { token: "hush" }').start()
    urls = dict.fromkeys("ab", nats.url.replace("//", "//hush@"))
    count_everywhere(fleet := Fleet(servers, "ab", nats=nats, urls=urls).start(), 2)
    assert "hush" not in fleet["a"].log() + str(fleet["a"]("CONFIG", "GET", "*"))


def test_a_cluster_moves_from_direct_links_to_nats_and_back(servers):
    cluster, nats = Cluster(servers, "ab").start(), servers.add(Nats).start()
    direct = [member.flags for member in cluster]
    through_nats = [["--name", name, "--nats", nats.url, "--members", "a,b"] for name in "ab"]
    for turn, flags in enumerate([through_nats, direct, through_nats], 1):
        for member, its in zip(cluster, flags):
            member("INCR", "n")
            member.stop()
            member.flags = its
        count_everywhere(cluster.start(), 4 * turn)


def test_tls_is_not_given_up_for_a_server_without_it(servers):
    nats = servers.add(Nats).start()
    (a,) = Fleet(servers, "a", nats=nats, urls={"a": f"tls://localhost:{nats.port}"})
    a.start()
    eventually(lambda: "no link to NATS" in a.log())
    assert "error" in nats.stream()


def test_a_credentials_file(servers, tmp_path):
    config, credentials = operator_and_user(tmp_path)
    nats = servers.add(Nats, config).start()
    count_everywhere(Fleet(servers, "ab", ["--nats-credentials", credentials], nats).start(), 2)


def test_a_nats_cluster_loses_the_server_that_leads_the_stream(servers):
    hub = nats_cluster(servers)
    urls = dict.fromkeys("abc", ",".join(nats.url for nats in hub))
    fleet = Fleet(servers, nats=hub[0], urls=urls).start()
    info = hub[0].stream()
    assert info["config"]["num_replicas"] == 3
    leader = next(nats for nats in hub if nats.folder.name == info["cluster"]["leader"])
    count_everywhere(fleet, 3)
    leader.kill()
    count_everywhere(fleet, 6)


@pytest.mark.parametrize("domain", [None, "hub"])
def test_a_leaf_node_is_cut_off_and_returns(servers, domain):
    port = free_port()
    hub = servers.add(Nats, f"leafnodes {{ listen: 127.0.0.1:{port} }}",
                      f"domain: {domain}" if domain else "").start()
    uplink = Proxy(port)
    leaf = servers.add(
        Nats, f'leafnodes {{ remotes: [{{ url: "nats://127.0.0.1:{uplink.port}" }}] }}\n' +
        ("" if domain else 'default_js_domain { "$G": "" }'),
        "domain: shop" if domain else None).start()
    flags = ["--nats-domain", domain] if domain else []
    a, b = fleet = Fleet(servers, "ab", flags, hub, {"b": leaf.url}).start()
    count_everywhere(fleet, 2)
    uplink.cut()
    assert a("INCR", "n") == b("INCR", "n") == 3
    eventually(lambda: not b.is_linked("a"))
    uplink.mend()
    converge(a, b)
    assert b("GET", "n") == "4"


def test_a_second_node_with_a_members_name_stops_and_the_first_goes_on(servers):
    fleet = Fleet(servers, "ab").start()
    count_everywhere(fleet, 2)
    twin = fleet.newcomer("b", "--members", "a,b").start()
    twin("INCR", "n")
    eventually(lambda: twin.info()["state"] == "halted")
    count_everywhere(fleet, 4)
    eventually(lambda: fleet["a"].is_linked("b"))


def test_a_stranger_and_another_clock_are_told_why(servers):
    fleet = Fleet(servers, "ab").start()
    stranger = fleet.newcomer("c", "--members", "a,b,c").start()
    stranger("SET", "k", 1)
    eventually(lambda: "CRDT.ADD c" in stranger.log() and "CRDT.ADD c" in fleet["a"].log())
    logical = fleet.newcomer("d", "--members", "a,d", "--clock", "logical").start()
    eventually(lambda: "--clock logical" in logical.peers()["a"]["trouble"])
    assert fleet["a"]("DBSIZE") == 0 and list(fleet["a"].peers()) == ["b"]


def test_a_push_does_not_let_a_newcomer_in_before_every_member_knows_of_it(servers):
    a, b = fleet = Fleet(servers, "ab").start()
    a.client.pipeline([("SET", "gone", 1), ("DEL", "gone")])
    eventually(lambda: a.info()["tombstones"] == 0)
    b.stop()
    a("CRDT.ADD", "c")
    c = fleet.newcomer("c", "--join").start()
    eventually(lambda: c.is_linked("a"))
    assert a("CRDT.PUSH", "c").text.startswith("TIMEOUT") and c.info()["state"] == "joining"
    b.start()
    eventually(lambda: c.info()["state"] == "running")


def test_a_stranger_that_is_added_need_not_speak_again(servers):
    (a,) = fleet = Fleet(servers, "a").start()
    stranger = fleet.newcomer("b", "--members", "a,b").start()
    eventually(lambda: "CRDT.ADD b" in a.log() and "CRDT.ADD b" in stranger.log())
    time.sleep(2)  # It has now said all that it has to say for a minute.
    assert a.client.pipeline([("CRDT.ADD", "b"), ("CRDT.SETTLE", 30_000)]) == ["OK", "OK"]


@pytest.mark.parametrize("flags, message", [
    (["--members", "a,b"], "need --nats"),
    (["--nats", "127.0.0.1:1", "--peer", "b"], "takes the place of --peer"),
    (["--nats", "http://127.0.0.1:1"], "not one such as"),
    (["--nats", "127.0.0.1:1", "--members", "a,b c"], "is not a name"),
    (["--nats", "127.0.0.1:1", "--members", "b,b"], "given twice"),
    (["--nats", "127.0.0.1:1", "--nats-credentials", "absent"], "absent: cannot be read")])
def test_mistaken_flags_are_refused(tmp_path, flags, message):
    assert message in refusal("serve", "--name", "a", "--dir", tmp_path, "--port", free_port(),
                              *flags)
