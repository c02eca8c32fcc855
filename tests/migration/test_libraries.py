"""Published libraries, unmodified, against two members whose link is cut and mended."""

import json
import subprocess
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import limits
import pytest
import redis
from django.conf import settings
from django.core.cache import caches

from members import Cluster
from nodes import eventually
from program import ENVIRONMENT, JOINERY, ROOT


@pytest.fixture
def cluster(servers):
    return Cluster(servers, "ab").start()


def url_of(member):
    return f"redis://127.0.0.1:{member.port}"


def across_a_cut(cluster, at_a, at_b):
    """Counts once in company, and then twice at a and three times at b while they are apart."""
    at_a()
    cluster.converge()
    cluster.cut()
    counts = [at_a(), at_a(), at_b(), at_b(), at_b()]
    cluster.mend()
    cluster.converge()
    return counts


def node(*arguments):
    return subprocess.Popen(["node", *map(str, arguments)], stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, text=True, env=ENVIRONMENT)


def answer(process, line):
    print(line, file=process.stdin, flush=True)
    return process.stdout.readline()


@pytest.fixture
def sites(cluster):
    program = Path(__file__).with_name("libraries.mjs")
    with node(program, url_of(cluster["a"])) as a, node(program, url_of(cluster["b"])) as b:
        yield [lambda *call, site=site: json.loads(answer(site, json.dumps(call)))
               for site in (a, b)]


@pytest.mark.parametrize("library, method, field", [
    ("limit", "increment", "totalHits"), ("flexible", "consume", "consumedPoints")])
def test_rate_limiters_for_node_add_up(cluster, sites, library, method, field):
    a, b = (lambda site=site: site(library, method, "client")[field] for site in sites)
    assert across_a_cut(cluster, a, b) == [2, 3, 2, 3, 4]
    cluster["b"]("SCRIPT", "FLUSH")  # As after a restart.
    assert b() == 7


def test_keyv(cluster, sites):
    a, b = sites
    assert a("keyv", "set", "kept", {"n": 1}, 600_000) and a("keyv", "set", "gone", 2)
    cluster.converge()
    cluster.cut()
    assert b("keyv", "delete", "gone") and a("keyv", "get", "gone") == 2
    cluster.mend()
    cluster.converge()
    assert a("keyv", "getMany", ["kept", "gone"]) == [{"n": 1}, None]
    b("keyv", "clear")
    cluster.converge()
    assert a("keyv", "has", "kept") is False


def test_django_redis_increments_add_up(cluster):
    settings.configure(CACHES={
        member.name: {"BACKEND": "django_redis.cache.RedisCache", "LOCATION": url_of(member)}
        for member in cluster})
    a, b = caches["a"], caches["b"]
    a.set("n", 0, 600)
    a.set("page", {"title": "home"})
    assert across_a_cut(cluster, lambda: a.incr("n"), lambda: b.incr("n")) == [2, 3, 2, 3, 4]
    assert a.get("n") == b.get("n") == 6 and 0 < b.ttl("n") <= 600
    assert b.get("page") == {"title": "home"} and b.delete_pattern("pa*") == 1


def test_limits_fixed_window(cluster):
    stores = [limits.storage.storage_from_string(url_of(member)) for member in cluster]
    a, b = map(limits.strategies.FixedWindowRateLimiter, stores)
    rate = limits.parse("7/hour")
    assert across_a_cut(cluster, lambda: a.hit(rate, "x"), lambda: b.hit(rate, "x")) == [True] * 5
    assert [b.hit(rate, "x"), b.hit(rate, "x")] == [True, False]


def test_a_redis_py_lock_holds_on_one_member(cluster):
    client = redis.from_url(url_of(cluster["a"]))
    first, second = (client.lock("job", timeout=600, blocking_timeout=0.01) for _ in "12")
    assert first.acquire() and not second.acquire()
    assert first.extend(600) and client.ttl("job") > 600 and first.reacquire()
    first.release()
    assert second.acquire()
    second.release()
    cluster.converge()
    assert cluster["b"]("EXISTS", "job") == 0


def test_the_web_examples_sessions_and_counters_survive_a_cut_link():
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    visits = []

    def visit(site, path="/"):
        visits.append(site)
        lines = browser.open(site + path).read().decode().splitlines()
        page = dict(line.split(": ") for line in lines)
        return page["user"], len(visits) - int(page["visits"])

    with node(ROOT / "examples/web/two_sites.mjs", JOINERY) as example:
        paris, tokyo, _ = (example.stdout.readline().split()[1] for _ in range(3))
        assert visit(paris, "/login/reader") == ("reader", 0)
        eventually(lambda: visit(tokyo) == ("reader", 0), pause=0.3)
        assert "cut" in answer(example, "")
        assert visit(paris)[0] == "reader"
        user, uncounted = visit(tokyo)
        assert user == "reader" and uncounted > 0
        assert visit(tokyo, "/logout")[0] == "nobody" and visit(paris)[0] == "reader"
        assert "mended" in answer(example, "")
        eventually(lambda: visit(paris) == ("nobody", 0), pause=0.3)
    assert example.returncode == 0
