"""Job queues and socket.io, unmodified."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import celery
import pytest
import redis
import rq.command

from members import Cluster
from nodes import eventually
from program import ENVIRONMENT

FOLDER = Path(__file__).with_name("queues")


class Queue:
    """Each kind has `worker`, the command that runs one, and `enqueue`."""

    def __init__(self, node):
        self.node = node
        self.url = f"redis://127.0.0.1:{node.port}"
        self.options = {"cwd": FOLDER, "env": {
            **ENVIRONMENT, "QUEUE_URL": self.url, "REDIS_URL": self.url, "C_FORCE_ROOT": "1",
            "PYTHONDONTWRITEBYTECODE": "1"}}
        self.process = None

    def start_worker(self):
        self.process = subprocess.Popen(self.worker, start_new_session=True, **self.options)

    def kill_worker(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def replace_hung_worker(self):
        self.kill_worker()
        self.start_worker()

    def enqueue(self, *jobs):
        subprocess.run([*self.client, *(str(word) for job in jobs for word in job)], check=True,
                       **self.options)

    def attempts(self, name):
        return [float(at) for at in self.node("LRANGE", f"attempts:{name}", 0, -1)]


class BullMQ(Queue):
    worker = client = ["node", "bullmq_jobs.mjs"]


class Sidekiq(Queue):
    worker = ["sidekiq", "--require", "./sidekiq_jobs.rb", "--concurrency", "2", "--timeout", "1"]
    client = ["ruby", "sidekiq_jobs.rb"]

    def replace_hung_worker(self):
        """Sidekiq loses the job of a worker that gets SIGKILL, with Redis too."""
        self.process.terminate()
        self.process.wait()
        self.start_worker()


class Celery(Queue):
    worker = [sys.executable, "-m", "celery", "--app", "celery_jobs", "worker", "--concurrency",
              "2"]

    def enqueue(self, *jobs):
        app = celery.Celery(broker=self.url, backend=self.url)
        self.results = [app.send_task("work", (name, trouble), countdown=delay or None)
                        for name, trouble, delay in jobs]

    def replace_hung_worker(self):
        os.kill(int(eventually(lambda: self.node("GET", "hanging"))), signal.SIGKILL)


class RQ(Queue):
    @property
    def worker(self):
        return ["rq", "worker", "--with-scheduler", "--url", self.url]

    def enqueue(self, *jobs):
        queue = rq.Queue(connection=redis.from_url(self.url))
        for name, trouble, delay in jobs:
            job = ("rq_jobs.work", name, trouble)
            if delay:
                queue.enqueue_in(timedelta(seconds=delay), *job)
            else:
                queue.enqueue(*job, retry=rq.Retry(2))

    def replace_hung_worker(self):
        """RQ sends the order through pub/sub, and retries the job of the process that it kills."""
        connection = redis.from_url(self.url)
        rq.command.send_kill_horse_command(connection, rq.Worker.all(connection)[0].name)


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
