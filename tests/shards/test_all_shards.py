"""`status`, `backup`, `restore` and `import` on all shards at once, and `serve --shards`."""

import os
import signal

from following import Follower
from nodes import Node, eventually, free_port
from program import joinery, refusal
from resp import Client
from sharded import Shards, consecutive_ports, is_serving, ports_in


def url(server):
    return f"redis://127.0.0.1:{server.port}"


def test_status_backup_and_restore_take_every_shard(servers, tmp_path):
    shards = Shards(servers, ["s1", "s2"]).start()
    for number in range(100):
        shards.at_owner("b", "SET", number, number)
    shards.converge()
    first, backup = shards["s1"]["a"], tmp_path / "backup"
    said = joinery("status", "--url", url(first)).stdout
    assert "Shard s2, with slots 8192-16383" in said and "every shard has converged" in said
    shards["s2"]["a"].stop()
    assert "s2 needs attention" in joinery("status", "--url", url(first), status=1).stdout
    for path in (backup, f"{backup}/"):
        assert "a folder with 2 shards" in joinery("backup", "--url", url(first), path).stdout
    (backup / "monday.backup").write_text("mine")
    assert "holds nothing else" in refusal("backup", "--url", url(first), backup)
    (backup / "monday.backup").unlink()
    shards["s2"]["b"].stop()
    assert "no member of shard s2" in joinery("status", "--url", url(first), status=1).stdout
    assert "no member of shard s2" in refusal("backup", "--url", url(first), backup)
    joinery("backup", "--url", url(first), "--shard", "s1", tmp_path / "one")
    assert "no shard s2" in refusal("restore", tmp_path / "one", "--shard", "s2", "--dir", backup)
    assert joinery("inspect", backup).stdout.count("It is whole") == 2
    assert [path.name for path in tmp_path.glob("backup*")] == ["backup"]

    shards.start().reshard({"s1": "0-99", "s2": "100-16383"})
    joinery("restore", backup, "--dir", tmp_path / "new")
    assert "needs --shard-map" in refusal("serve", "--port", free_port(), "--shard", "s1",
                                          "--dir", tmp_path / "new/s1")
    drill = Shards(servers, ["s1", "s2"], "a", first_map="drill.toml")
    for name, shard in drill.all.items():
        shard["a"].folder = tmp_path / "new" / name
    assert ports_in(drill.start()["s1"]["a"]("CLUSTER", "SLOTS")) == [
        member.port for member in drill.members()]
    assert [drill.at_owner("a", "GET", n) for n in range(100)] == [str(n) for n in range(100)]


def test_one_shard_is_restored_into_its_cluster_unless_its_slots_have_moved(servers, tmp_path):
    shards = Shards(servers, ["s1", "s2"], "a").start()
    first, second = shards.members()
    second("SET", "foo", 1)
    joinery("backup", "--url", url(first), tmp_path / "backup")

    def restore_second(folder):
        second.stop()
        second.folder = tmp_path / folder
        joinery("restore", tmp_path / "backup", "--shard", "s2", "--dir", second.folder)
        second.start()

    shards.reshard(["s1", "s2"])
    restore_second("once")
    eventually(lambda: second("GET", "foo") == "1")
    shards.reshard({"s1": "0-99", "s2": "100-16383"})
    restore_second("again")
    eventually(lambda: "slots have moved since" in second("GET", "foo"))


def test_an_import_fills_every_shard_and_follows_and_comes_back_out(servers):
    shards = Shards(servers, sites="a").start()
    first = shards["s1"]["a"]
    source, back = servers.redis("--repl-diskless-sync-delay", 0), servers.redis()
    source.client.pipeline(("RPUSH", number, number) for number in range(300))
    ends = ["--from", url(source), "--to", url(first)]
    source("RENAME", 1, 1)
    assert "run RENAME once; in shards" in joinery("import", *ends, "--dry-run").stderr
    assert "Copied 300 keys" in joinery("import", *ends).stdout

    follower = servers.add(Follower, source, first, "--replace").start()
    source.client.pipeline([("MULTI",), *(("RPUSH", number, 1) for number in range(300)), ("EXEC",),
                            ("DEL", *range(10)), ("MSET", "a", 1, "b", 2, "c", 3)])
    assert "Copied 300 keys" in follower.finish()
    joinery("import", *ends, "--verify")
    assert "Copied 293 keys" in joinery("import", "--from", url(first), "--to", url(back)).stdout


class Several(Node):
    ready = "s3: a is ready"

    def __init__(self, folder, *flags):
        super().__init__(folder, "--shards", 3, *flags)
        self.port = consecutive_ports(4)


def test_one_command_runs_several_shards_and_starts_one_again_that_dies(servers):
    several = servers.add(Several).start()
    assert several.times_logged("s1: a is ready")
    eventually(lambda: is_serving(several))
    assert several("SET", "foo", 1).startswith(f"MOVED 12182 127.0.0.1:{several.port + 2}")
    third = Client(several.port + 2)
    eventually(lambda: third("SET", "foo", 1) == "OK")
    os.kill(third.info()["process_id"], signal.SIGKILL)
    eventually(lambda: several.log().count("s3: a is ready") == 2)
    eventually(lambda: Client(several.port + 2)("GET", "foo") == "1")
    several.process.send_signal(signal.SIGHUP)
    eventually(lambda: several.log().count("reloaded") == 3)
    assert "cannot run" in joinery(*several.arguments(), status=2).stderr
    several.stop()
    assert several.log().count(": stopped") == 3
    assert joinery("inspect", several.folder).stdout.count("It is whole") == 3
    assert "needs --shards" in refusal("serve", "--port", several.port, "--dir", several.folder)

    several.flags[1] = 4
    several.start().times_logged("s4: the map does not name this shard")
    assert "from s3 to s4" in joinery("reshard", several.folder / "shards.toml").stdout
    several.stop()

    several.flags[1] = 3
    assert "leaves out s4, which still has slots" in joinery(*several.arguments(), status=2).stderr
