"""Job queues and socket.io, unmodified."""

import json
import subprocess
import time

import pytest

from job_queues import FOLDER, RQ, BullMQ, Celery, Sidekiq
from members import Cluster
from nodes import eventually
from program import ENVIRONMENT


@pytest.mark.parametrize("kind", [BullMQ, Sidekiq, Celery, RQ])
def test_jobs_are_retried_and_delayed_and_outlive_a_worker_and_the_server(node, kind):
    queue = kind(node)
    queue.start_worker()
    try:
        began = time.time()
        queue.enqueue(("plain", "none", 0), ("failing", "fail", 0), ("delayed", "none", 3))
        eventually(lambda: node("SCARD", "done") == 3)
        assert [len(queue.attempts(name)) for name in ("plain", "failing", "delayed")] == [1, 2, 1]
        assert queue.attempts("delayed")[0] >= began + 2  # RQ rounds down to a second.
        if kind is Celery:
            assert [result.get(60) for result in queue.results] == ["PLAIN", "FAILING", "DELAYED"]

        queue.enqueue(("hanging", "hang", 0))
        eventually(lambda: queue.attempts("hanging"))
        queue.replace_hung_worker()
        eventually(lambda: node("SISMEMBER", "done", "hanging"))

        queue.kill_worker()
        # Until its last process has died, its connection could still be given a job.
        eventually(lambda: node.info()["blocked_clients"] == 0)
        queue.enqueue(*((f"job{number}", "none", 0) for number in range(10)))
        node.kill()
        node.start()
        queue.start_worker()
        eventually(lambda: node("SCARD", "done") == 14)
        assert [len(queue.attempts(f"job{number}")) for number in range(10)] == [1] * 10
    finally:
        queue.kill_worker()


def test_socket_io_reaches_the_clients_and_servers_of_another_site(servers, transport):
    urls = [f"redis://127.0.0.1:{member.port}" for member in transport(servers, "ab").start()]
    said = subprocess.run(["node", FOLDER / "socket_io.mjs", *urls], env=ENVIRONMENT, timeout=100,
                          capture_output=True, check=True)
    assert json.loads(said.stdout) == {
        "heard": ["from a"], "sockets": 2, "servers": ["a"], "clients": ["a", "b"]}


def test_redis_benchmarks_default_run(servers):
    a, _ = cluster = Cluster(servers, "ab").start()
    said = subprocess.run(["redis-benchmark", "-p", str(a.port), "-n", "1000", "--csv"],
                          capture_output=True, text=True, check=True)
    assert said.stderr == "" and len(said.stdout.splitlines()) == 21
    cluster.converge()
