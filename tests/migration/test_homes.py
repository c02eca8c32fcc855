"""Job queues, a lock and a rate limiter, unmodified, at three sites."""

import json
import subprocess
import time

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

    try:
        for queue in queues:
            queue.start_worker()
        enqueue("first", "none")
        eventually(lambda: c("SCARD", "done") == 3 * JOBS)
        cluster.converge()
        assert {len(queues[2].attempts(name)) for name in c("SMEMBERS", "done")} == {1}

        for queue in queues:
            queue.kill_worker()
        # Until the home has seen a dead worker's connection close, it can still give it a job.
        eventually(lambda: all(member.info()["blocked_clients"] == 0 for member in cluster))
        enqueue("second", "slow")
        for queue in queues[1:]:
            queue.start_worker()
        eventually(lambda: c("SCARD", "done") > 3 * JOBS + 5)
        eventually(lambda: homes(a)[prefix]["standby_in_step"])
        a.kill()
        # Celery's worker stops at the first TRYAGAIN, and does not always exit.
        stopped = queues[1:] if kind is Celery else []
        for queue in stopped:
            queue.kill_worker()
        visible_at = time.monotonic() + Celery.visibility_timeout
        eventually(lambda: is_served([b, c], prefix, "b"))
        for queue in stopped:
            # It looks for other workers' jobs when it starts, and then not for 100 s.
            time.sleep(max(0, visible_at - time.monotonic()))
            queue.start_worker()
        eventually(lambda: c("SCARD", "done") >= 6 * JOBS - 2 * kind.jobs_at_risk)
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
