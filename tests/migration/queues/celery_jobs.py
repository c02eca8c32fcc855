"""The same jobs for Celery, with the server at $QUEUE_URL as its broker and its result store."""

import os
import time

import redis
from celery import Celery

URL = os.environ["QUEUE_URL"]
app = Celery(broker=URL, backend=URL)
app.conf.update(task_acks_late=True, task_reject_on_worker_lost=True,
                broker_transport_options={"visibility_timeout": 6, "unacked_mutex_expire": 5})


@app.task(name="work", autoretry_for=[RuntimeError], default_retry_delay=0.1)
def work(name, trouble=None):
    store = redis.from_url(os.environ["NOTES_URL"])
    attempts = store.rpush(f"attempts:{name}", time.time())
    if attempts == 1 and trouble == "fail":
        raise RuntimeError("it was told to fail")
    if attempts == 1 and trouble == "hang":
        store.set("hanging", os.getpid())
        time.sleep(600)
    time.sleep(0.1 if trouble == "slow" else 0)
    store.sadd("done", name)
    return name.upper()
