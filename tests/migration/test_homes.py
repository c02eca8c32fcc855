"""Job queues, a lock and a rate limiter, unmodified, at three sites."""

import json
import subprocess

import pytest

from etcds import etcd_cluster, etcd_flags
from housing import give_home, homes, is_served
from job_queues import FOLDER, BullMQ, Celery, Sidekiq
from members import Cluster
from nodes import eventually
from program import ENVIRONMENT

JOBS = 30  # From each site.


@pytest.mark.parametrize("kind, db, prefix",
                         [(BullMQ, 0, "bull:"), (Sidekiq, 1, ""), (Celery, 1, "")])
def test_each_job_runs_once_and_the_queue_outlives_its_home(servers, kind, db, prefix):
    a, b, c = cluster = Cluster(servers, flags=etcd_flags(etcd_cluster(servers))).start()
    c("SELECT", db)
    give_home(cluster, prefix, "a", "STANDBY", "b")
    c("SELECT", 0)
    queues = [kind(member, db) for member in cluster]

    def enqueue(round_name, trouble):
        for queue in queues:
            queue.enqueue(*((f"{round_name}{queue.node.name}{n}", trouble, 0) for n in range(JOBS)))

    def done_under_supervision():
        """Celery's worker leaves at the first TRYAGAIN."""
        for queue in queues[1:]:
            if kind is Celery and queue.process.poll() is not None:
                queue.kill_worker()
                queue.start_worker()
        return c("SCARD", "done")

    try:
        for queue in queues:
            queue.start_worker()
        enqueue("first", "none")
        eventually(lambda: c("SCARD", "done") == 3 * JOBS)
        cluster.converge()
        assert {len(queues[2].attempts(name)) for name in c("SMEMBERS", "done")} == {1}

        for queue in queues:
            queue.kill_worker()
        enqueue("second", "slow")
        for queue in queues[1:]:
            queue.start_worker()
        eventually(lambda: c("SCARD", "done") > 3 * JOBS + 5)
        eventually(lambda: homes(a)[prefix]["standby_in_step"])
        a.kill()
        eventually(lambda: is_served([b, c], prefix, "b"))
        eventually(lambda: done_under_supervision() >= 6 * JOBS - 2 * kind.jobs_at_risk)
    finally:
        for queue in queues:
            queue.kill_worker()


def test_redlock_and_a_rate_limiter_hold_exactly(servers):
    cluster = Cluster(servers).start()
    give_home(cluster, "locks:", "a")
    give_home(cluster, "limits:", "b", "STANDBY", "c")
    urls = [f"redis://127.0.0.1:{member.port}" for member in cluster]
    said = subprocess.run(["node", FOLDER / "exact.mjs", *urls], env=ENVIRONMENT, timeout=100,
                          capture_output=True, check=True)
    assert json.loads(said.stdout) == {"balance": 90, "mostHolders": 1, "allowed": 100}
