"""Lists, streams, bitmaps, HyperLogLogs and long strings, through all that a key can go through."""

from members import Cluster, Member, converge
from nodes import Node, eventually
from program import ROOT, joinery
from resp import Error, encode

WRITES = """RPUSH list a b c d; LPUSH list e; LSET list 1 f; LINSERT list AFTER b g; RPOP list
    XADD stream 1 f v; XADD stream 2 f w; XADD stream 3 g x; XDEL stream 3; XGROUP CREATE stream g 0
    XREADGROUP GROUP g c COUNT 1 STREAMS stream >; SETBIT bits 100 1; BITFIELD bits SET u8 0 65
    PFADD counted a b c; SETRANGE text 5000 x; APPEND text y; SETRANGE text 0 z"""
KEYS = ["list", "stream", "bits", "counted", "text"]


def write_all(member):
    for line in WRITES.replace("\n", ";").split(";"):
        member(*line.split())


def require_all(member):
    assert member("LRANGE", "list", 0, -1) == list("efbgc")
    assert [entry[0] for entry in member("XRANGE", "stream", "-", "+")] == ["1-0", "2-0"]
    assert member("XPENDING", "stream", "g") == [1, "1-0", "1-0", [["c", "1"]]]
    assert member("XINFO", "GROUPS", "stream")[0][7] == "1-0"
    assert member("GET", "bits") == "A" + "\0" * 11 + "\x08" and member("PFCOUNT", "counted") == 3
    assert member("GET", "text") == "z" + "\0" * 4999 + "xy"


def test_they_survive_kills_checkpoints_snapshots_and_backups(servers, transport, tmp_path):
    a, b, c = cluster = transport(servers).start()
    c.stop()  # So nothing is forgotten or folded.
    write_all(a)
    converge(a, b)
    b.checkpoint()
    for member in (a, b):
        member.kill()
        require_all(member.start())
    restored = servers.add(Node)
    joinery("backup", "--port", a.port, tmp_path / "backup")
    joinery("restore", tmp_path / "backup", "--name", "a", "--dir", restored.folder)
    require_all(restored.start())

    c.start()
    a("CRDT.ADD", "d")
    d = cluster.newcomer("d", "--join").start()
    converge(a, b, c, d)
    require_all(d)
    eventually(lambda: a.info()["tombstones"] == 0)
    converge(a, b, c, d)
    require_all(a)


def test_their_golden_backup_opens_whole(servers):
    node = servers.add(Node)
    joinery("restore", ROOT / "tests/server/golden/backup-2-types", "--name", "a", "--dir",
            node.folder)
    require_all(node.start())


def test_a_rejoin_saves_them_as_commands(servers, tmp_path):
    a, replayed = servers.add(Member, "a", "--peer", "away").start(), servers.node()
    write_all(a)
    a.kill()
    joinery("rejoin", a.folder, "--save", tmp_path / "own")
    replayed.client.send((tmp_path / "own").read_bytes() + encode("ECHO", "end"))
    assert b"LREM" not in (tmp_path / "own").read_bytes()
    assert not [reply for reply in iter(replayed.client.read, "end") if isinstance(reply, Error)]
    assert replayed("LRANGE", "list", 0, -1) == list("efbgc")
    entries = replayed("XREADGROUP", "GROUP", "g", "c", "STREAMS", "stream", ">")[0][1]
    assert [fields for _, fields in entries] == [["f", "v"], ["f", "w"]]
    assert [replayed("BITCOUNT", "bits"), replayed("PFCOUNT", "counted"),
            replayed("STRLEN", "text"),
            replayed("DBSIZE")] == [3, 3, 5002, 5]


def test_they_expire_are_paged_out_and_come_back_when_renewed(servers):
    a, b = cluster = Cluster(servers, "ab").start()
    write_all(a)
    a.client.pipeline(("PEXPIRE", key, 2000) for key in KEYS)
    cluster.converge()
    cluster.cut()
    assert b.client.pipeline(("PERSIST", key) for key in KEYS) == [1] * len(KEYS)
    eventually(lambda: a.info()["paged_expired_keys"] == len(KEYS))
    assert a("DBSIZE") == 0
    cluster.mend()
    cluster.converge()
    require_all(a)


def test_they_are_copied_watched_inspected_and_reset(node):
    write_all(node)
    digest = node("CRDT.DIGEST")
    for key in KEYS:
        node.client.pipeline([("COPY", key, "copy", "REPLACE"), ("RENAME", "copy", key)])
    require_all(node)
    assert node("XREADGROUP", "GROUP", "g", "d", "STREAMS", "stream", ">")[0][1][0][0] == "2-0"
    assert node("CRDT.DIGEST") != digest
    assert node("CRDT.INSPECT", "list", -1)[1:4] == ["list", "value", "c"]
    assert node("CRDT.INSPECT", "stream", 2)[1:4] == ["stream", "value", ["f", "w"]]

    other = node.connect()
    for line in ("LSET list 0 x", "XACK stream g 1", "SETBIT bits 0 1", "PFADD counted d",
                 "APPEND text !"):
        words = line.split()
        other.pipeline([("WATCH", words[1]), ("MULTI",)])
        node(*words)
        assert other("EXEC") is None, line
        assert node("CRDT.RESET", words[1]) == 1
    assert node("DBSIZE") == 0


def test_they_are_evicted_at_every_member(servers):
    flags = ["--max-memory", "1mb", "--eviction", "allkeys-lru"]
    a, b = cluster = Cluster(servers, "ab", flags).start()
    write_all(a)
    cluster.converge()
    for start in range(0, 4000, 100):
        b.client.pipeline(("RPUSH", start + key, "v" * 1000) for key in range(100))
    eventually(lambda: a("EXISTS", *KEYS) == 0 and a("CRDT.DIGEST") == b("CRDT.DIGEST"))
    assert 200 < a("DBSIZE") < 1000


def test_a_group_delivers_an_entry_that_comes_late(servers):
    a, b = cluster = Cluster(servers, "ab").start()
    a("XGROUP", "CREATE", "s", "g", "$", "MKSTREAM")
    cluster.converge()
    cluster.cut()
    late, early = b("XADD", "s", "5-*", "from", "b"), a("XADD", "s", "6-*", "from", "a")

    def read(member):
        reply = member("XREADGROUP", "GROUP", "g", "c", "STREAMS", "s", ">")
        return reply and [entry[0] for entry in reply[0][1]]

    assert read(a) == [early] and late.split("-")[1] != early.split("-")[1]
    cluster.mend()
    cluster.converge()
    a.client.pipeline([("COPY", "s", "copy"), ("XREAD", "STREAMS", "s", early)])
    assert read(a) == [late]
    cluster.converge()
    assert read(b) is None
    b("XADD", "s", "*", "from", "b")
    assert b("XINFO", "GROUPS", "s")[0][-4:] == ["entries-read", 2, "lag", 1]
    assert b("XREADGROUP", "GROUP", "g", "c", "COUNT", 1, "STREAMS", "copy",
             ">")[0][1][0][0] == late


def test_a_small_change_to_a_large_value_is_stored_and_sent_small(servers):
    a, b = cluster = Cluster(servers, "ab").start()
    a.client.pipeline([("SETRANGE", "text", 4_000_000, "x"), ("SETBIT", "bits", 32_000_000, 1),
                       ("PFADD", "counted", *range(50_000))])
    cluster.converge()
    before = cluster.bytes_moved()
    for number in range(100):
        a.client.pipeline([("APPEND", "text", "y" * 100), ("SETRANGE", "text", number, "z"),
                           ("SETBIT", "bits", number, 1), ("PFADD", "counted", -number)])
    cluster.converge()
    assert cluster.bytes_moved() - before < 100_000
    assert (b("STRLEN", "text"), b("BITCOUNT", "bits")) == (4_010_001, 101)
