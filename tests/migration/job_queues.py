"""Drives the workers and producers of the job queues."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import celery
import redis
import rq.command

from nodes import eventually
from program import ENVIRONMENT

FOLDER = Path(__file__).with_name("queues")


class Queue:
    """Each kind has `worker`, the command that runs one, and `enqueue`.

    `jobs_at_risk` is how many jobs one worker may lose with its server, on Redis too.
    """

    def __init__(self, node, db=0):
        self.node = node
        self.url = f"redis://127.0.0.1:{node.port}/{db}"
        self.options = {"cwd": FOLDER, "env": {
            **ENVIRONMENT, "QUEUE_URL": self.url, "REDIS_URL": self.url, "C_FORCE_ROOT": "1",
            "NOTES_URL": f"redis://127.0.0.1:{node.port}", "PYTHONDONTWRITEBYTECODE": "1"}}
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
    jobs_at_risk = 0


class Sidekiq(Queue):
    # The timeout outlasts an idle thread's BRPOP, which would take the job that a stopping worker
    # puts back, and then be killed.
    worker = ["sidekiq", "--require", "./sidekiq_jobs.rb", "--concurrency", "2", "--timeout", "4"]
    client = ["ruby", "sidekiq_jobs.rb"]
    jobs_at_risk = 2  # One pop for each thread.

    def replace_hung_worker(self):
        """Sidekiq loses the job of a worker that gets SIGKILL, with Redis too."""
        self.process.terminate()
        self.process.wait()
        self.start_worker()


class Celery(Queue):
    worker = [sys.executable, "-m", "celery", "--app", "celery_jobs", "worker", "--concurrency",
              "2"]
    jobs_at_risk = 1
    visibility_timeout = 6  # As in celery_jobs.py.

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
