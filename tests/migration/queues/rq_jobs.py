"""Jobs for RQ. Each notes its attempts in a list, and the first attempt may fail or hang."""

import time

from rq import get_current_job


def work(name, trouble=None):
    attempts = get_current_job().connection.rpush(f"attempts:{name}", time.time())
    if attempts == 1 and trouble == "fail":
        raise RuntimeError("it was told to fail")
    if attempts == 1 and trouble == "hang":
        time.sleep(600)
    get_current_job().connection.sadd("done", name)
