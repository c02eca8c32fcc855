import threading
from pathlib import Path

import pytest

from certificates import Authority
from members import Cluster, Member, converge
from nodes import Node, eventually, free_port
from program import joinery, refusal


def back_up(node, path):
    joinery("backup", "--port", node.port, path)
    return path


def restore(path, node, name="a"):
    joinery("restore", path, "--dir", node.folder, "--name", name)
    return node


def test_a_backup_made_under_load_is_of_one_instant(servers, node, tmp_path):
    names = [f"k{number}" for number in range(3000)]
    node.client.pipeline(("HSET", name, "padding", "v" * 1000) for name in names)
    is_done = threading.Event()

    def write(client):
        while not is_done.is_set():
            client.pipeline([("MULTI",), *(("HINCRBY", name, "n", 1) for name in names[::100]),
                             ("SET", "gone", 1), ("DEL", "gone"), ("EXEC",)])

    writer = threading.Thread(target=write, args=[node.connect()])
    writer.start()
    try:
        before = int(eventually(lambda: node("HGET", "k0", "n")))
        back_up(node, tmp_path / "backup")
    finally:
        is_done.set()
        writer.join()
    copy = restore(tmp_path / "backup", servers.add(Node)).start()
    counts = set(copy.client.pipeline(("HGET", name, "n") for name in names[::100]))
    assert len(counts) == 1 and int(counts.pop()) >= before and copy("DBSIZE") == 3000


@pytest.mark.parametrize("restored", ["abc", "b"])
def test_one_backup_rebuilds_a_cluster_and_the_old_one_stays_out(servers, tmp_path, restored):
    old = Cluster(servers).start()
    for member in old:
        member("INCR", "n")
    old.converge()
    back_up(old["a"], tmp_path / "backup")
    old["c"]("SET", "later", 1)

    new = Cluster(servers, flags=["--join"])
    for name in restored:
        restore(tmp_path / "backup", new[name], name)
    for member in new:
        member.start()
    for member in new:
        eventually(lambda: isinstance(member("INCR", "n"), int))
    new.converge()
    assert new["c"]("GET", "n") == "6"

    old["c"].stop()
    old["c"].flags = ["--name", "c", *new["a"].as_peer()]
    old["c"].start()
    eventually(lambda: "did not begin from the same backup" in old["c"].log())
    assert new["a"]("KEYS", "*") == ["n"]


def test_a_member_restored_into_a_living_cluster_is_kept_out_until_it_rejoins(servers, tmp_path):
    a, b = Cluster(servers, "ab").start()
    b("SET", "deleted", 1)
    back_up(b, tmp_path / "backup")
    b("DEL", "deleted")
    converge(a, b)
    b.stop()
    b = restore(tmp_path / "backup", servers.add(Member, "b", *a.as_peer()), "b").start()
    eventually(lambda: "joinery rejoin" in b.peers()["a"]["trouble"])
    b.stop()
    joinery("rejoin", b.folder)
    b.start()
    eventually(lambda: b("DBSIZE") == 0)
    converge(a, b)


def test_any_damage_to_a_backup_is_found_before_anything_is_restored(node, tmp_path):
    node("SET", "k", "v")
    path = back_up(node, tmp_path / "backup")
    whole = path.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:]
               for at in range(0, len(whole), 9)]
    for damaged in (b"", whole[:-1], whole[:len(whole) // 2], whole + b"\n", *flipped):
        path.write_bytes(damaged)
        assert str(path) in refusal("restore", path, "--dir", tmp_path / "new")
        assert not (tmp_path / "new").exists()
    path.write_bytes(whole.replace(b"\n", b"\r\n"))
    assert "line ends" in joinery("inspect", path, status=1).stdout


def test_nothing_is_overwritten_by_a_failure(node, tmp_path):
    path = back_up(node, tmp_path / "backup")
    whole = path.read_bytes()
    assert "refused" in refusal("backup", "--port", free_port(), path)
    assert path.read_bytes() == whole and path.stat().st_mode & 0o077 == 0
    node.stop()
    assert "holds data already" in refusal("restore", path, "--dir", node.folder)
    assert "never had a peer" in refusal("rejoin", node.folder)


def test_a_halted_member_is_backed_up_only_by_force(servers, tmp_path):
    a, b = Cluster(servers, "ab").start()
    whole = back_up(b, path := tmp_path / "backup").read_bytes()
    b("SET", "k", 1)
    a("CRDT.RETIRE", "b")
    eventually(lambda: b.info()["state"] == "halted")
    assert "--force" in refusal("backup", "--port", b.port, path) and path.read_bytes() == whole
    joinery("backup", "--port", b.port, "--force", path)
    assert "1 string" in joinery("inspect", path).stdout


def test_the_tools_take_a_password_and_tls(servers, tmp_path):
    authority = Authority(tmp_path)
    node = servers.node("--password", "p@ss", *authority.flags("node"))
    trust = ["--tls-ca", authority.certificate]
    assert "Converged" in joinery(
        "status", "--url", f"rediss://:p%40ss@localhost:{node.port}", *trust).stdout
    assert "NOAUTH" in refusal("status", "--url", f"localhost:{node.port}", *trust)
    assert "verify failed" in refusal("status", "--url", f"rediss://localhost:{node.port}")
    assert "verify failed" in refusal("status", "--port", node.port, *trust)  # Not its name.


def test_inspect_says_what_a_folder_holds_or_that_it_is_damaged(node):
    node.client.pipeline([("SET", "k", "<value>"), ("SADD", "s", 1), ("INCR", "n")])
    digest = node("CRDT.DIGEST")
    assert "in use" in refusal("inspect", node.folder)
    node.stop()
    before = {path: path.read_bytes() for path in (node.folder / "store").iterdir()}
    report = joinery("inspect", node.folder).stdout
    assert "2 string, 1 set" in report and digest in report
    assert before == {path: path.read_bytes() for path in (node.folder / "store").iterdir()}
    for path, content in before.items():
        path.write_bytes(content.replace(b"<value>", b"<other>"))
    assert "Corruption" in joinery("inspect", node.folder, status=1).stdout
    (node.folder / "identity").write_text("?")
    assert "corrupt" in joinery("inspect", node.folder, status=1).stdout


@pytest.mark.parametrize("level", [1, 2])
def test_a_backup_of_each_format_is_restored_whole(servers, level):
    golden = Path(__file__).parent.parent / f"server/golden/backup-{level}"
    node = restore(golden, servers.add(Node)).start()
    assert [node("MGET", "text", "count"), node("SCARD", "set")] == [["hello", "12"], 200]
    assert node.info()["level"] == level
