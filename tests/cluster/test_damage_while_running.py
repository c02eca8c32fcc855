from members import Cluster, fill
from nodes import eventually
from program import joinery


def test_a_member_that_meets_damage_while_a_peer_catches_up_can_still_be_backed_up(
        servers, tmp_path):
    a, b = Cluster(servers, "ab")
    fill(a.start(), 10)
    a("SET", "k", "<value>")
    a.stop()
    a.start()
    table = next(path for path in a.folder.glob("store/*.sst") if b"<value>" in path.read_bytes())
    with table.open("r+b") as file:
        file.seek(table.read_bytes().index(b"<value>"))
        file.write(b"?")
    backup = a("CRDT.BACKUP")
    b.start()
    count = 0
    while isinstance(reply := a("INCR", "n"), int):
        count = reply
        assert count < 100_000
    assert reply.text.startswith("MISCONF The data folder is damaged") and table.name in reply.text
    assert a("MGET", "k", "n") == ["<value>", str(count) if count else None]
    eventually(lambda: table.name in a.log())
    assert "disk fails" not in a.log() and b("GET", "k") is None
    assert "the disk failed" in a("CRDT.BACKUP", backup).text

    assert "damaged file" in joinery("status", "--port", a.port, status=1).stdout
    joinery("backup", "--port", a.port, tmp_path / "backup")
    assert a("CRDT.DIGEST") in joinery("inspect", tmp_path / "backup").stdout
    a.stop()
    assert f"store/{table.name} is damaged" in joinery("inspect", a.folder, status=1).stdout
