import resource
from pathlib import Path

import pytest

from nodes import eventually
from program import JOINERY

UNRELIABLE = JOINERY.with_name("unreliable_server")


@pytest.mark.parametrize("sync", ["always", "background"])
def test_a_restart_on_a_full_disk_serves_reads_and_takes_writes_once_there_is_room(servers, sync):
    node = servers.node("--sync", sync, program=UNRELIABLE)
    node.client.pipeline([("SET", "k", "v"), ("SAVE",), ("INCR", "n")])
    node.stop()
    full = Path(f"{node.folder}.fail-append")
    full.touch()
    assert node.start()("MGET", "k", "n") == ["v", "1"]
    node.stop()

    error = node.start()("INCR", "n").text
    assert error.startswith("MISCONF") and "No space left" in error
    assert node.times_logged("No space left")
    full.unlink()
    eventually(lambda: node("INCR", "n") == 2)
    node.stop()
    assert node.start()("MGET", "k", "n") == ["v", "2"]


def test_a_restart_with_no_room_to_move_the_log_to_a_table_loses_none_of_it(node):
    node("SET", "k", "v" * 300_000)
    node.kill()
    node.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, -1)))
    assert node("STRLEN", "k") == 300_000 and "File too large" in node("DEL", "k").text
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
    eventually(lambda: node("APPEND", "k", "v") == 300_001)
    node.kill()
    assert node.start()("STRLEN", "k") == 300_001
