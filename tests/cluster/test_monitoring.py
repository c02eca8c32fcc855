import re
import resource
import subprocess
import urllib.error
import urllib.request

from browser import HOSTILE, Page
from housing import give_home
from members import Cluster, Member
from nodes import Process, eventually, free_port
from program import ROOT, execute, joinery

ALERTS = ROOT / "deploy/alerts.yml"


def fetch(port, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(f"http://127.0.0.1:{port}{path}", timeout=60) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def metrics(port):
    lines = fetch(port, "/metrics")[1].splitlines()
    return {name: float(value) for name, value in
            (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))}


def test_metrics_follow_what_happens_and_the_alerts_use_real_ones(servers, transport):
    a, b = cluster = transport(servers, "ab", ["--paused"])
    a.flags += ["--metrics-port", port := free_port()]
    cluster.start()
    a.client.pipeline([("HSET", "k", "f", 1), ("DEL", "gone"), *[("GET", "x")] * 7])
    b.client.pipeline([("SADD", "k", 1), ("CRDT.PUSH", "a")])
    read = metrics(port)
    assert [read[f"joinery_{name}"] for name in (
        'command_duration_seconds_count{command="get"}', "type_conflicts", "tombstones",
        'peer_up{peer="b"}', 'peer_holds_up_forgetting{peer="b"}')] == [7, 1, 1, 1, 1]
    assert read['joinery_peer_lag_batches{peer="b"}'] > 0
    assert read["joinery_fsync_duration_seconds_sum"] > 0

    execute("promtool", "check", "metrics", stdin=fetch(port, "/metrics")[1])
    execute("promtool", "test", "rules", ROOT / "tests/cluster/alert_stories.yml")
    for member in cluster:
        member("CRDT.RESUME")
    give_home(cluster, "h:", "a", "STANDBY", "b")
    # The tests of shards have the rest.
    assert set(re.findall(r"joinery_(?!shard)\w+", ALERTS.read_text())) <= set(
        re.findall(r"^# TYPE (\w+)", fetch(port, "/metrics")[1], re.MULTILINE)) | {
        name.split("{")[0] for name in metrics(port)}


def test_a_full_cache_shows_how_much_of_it_cannot_be_evicted(servers):
    node = servers.node("--max-memory", "1mb", "--eviction", "volatile-lru",
                        "--metrics-port", port := free_port())
    node.client.pipeline(("SET", n, "v" * 1000, "EX", 1000) for n in range(2000))
    assert metrics(port)["joinery_memory_unevictable_bytes"] < 50_000
    node.client.pipeline(("HSET", "kept", n, "v" * 1000) for n in range(900))
    assert metrics(port)["joinery_memory_unevictable_bytes"] > 900_000 and node("DBSIZE") > 50
    node("FLUSHDB")
    assert metrics(port)["joinery_memory_unevictable_bytes"] < 50_000


def test_a_node_is_alive_but_not_ready_until_it_has_joined(servers):
    a, port = servers.add(Member, "a").start(), free_port()
    servers.add(Member, "b", "--join", "--metrics-port", port, *a.as_peer()).start()
    assert [fetch(port, path)[0] for path in ("/health", "/ready", "/", "/x")] == [
        200, 503, 200, 404]
    assert fetch(port, "/" + "x" * 20_000)[0] == 400
    a("CRDT.ADD", "b")
    eventually(lambda: fetch(port, "/ready?probe") == (200, "ready\n"))


def test_status_holds_while_writes_keep_coming_and_not_while_they_are_withheld(cluster):
    a, b, _ = cluster
    with subprocess.Popen(["redis-benchmark", "-p", str(b.port), "-c", "1", "-t", "incr", "-l"],
                          stdout=subprocess.DEVNULL) as load:
        try:
            eventually(lambda: "those batches have arrived" in
                       execute("sh", "-c", f"joinery status --port {b.port} || true").stdout)
        finally:
            load.terminate()
    b.client.pipeline([("CRDT.PAUSE",), ("INCR", "n")])
    eventually(lambda: a.peers()["b"]["ahead_batches"] > 0)
    assert a("CRDT.SETTLE", 50).text.startswith("TIMEOUT")
    assert "b has writes that a lacks" in joinery("status", "--port", a.port, status=1).stdout
    b("CRDT.RESUME")
    assert a("CRDT.SETTLE", 0) == "OK"


def test_status_blames_a_failing_disk_and_not_the_other_members(cluster):
    a = cluster["a"]
    a("SET", "k", "v" * 100_000)
    resource.prlimit(a.process.pid, resource.RLIMIT_FSIZE, (50_000, resource.RLIM_INFINITY))
    assert a("SET", "k", "w" * 100_000).text.startswith("MISCONF")
    advice = joinery("status", "--port", a.port, status=1).stdout
    resource.prlimit(a.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert "a cannot write to its disk" in advice and "RETIRE" not in advice
    eventually(lambda: a("SET", "k", 1) == "OK")
    cluster.converge()


class Exporter(Process):
    ready = "Providing metrics"

    def __init__(self, folder, node):
        super().__init__(folder)
        self.node = node

    def command(self):
        return ["prometheus-redis-exporter", "-redis.addr", f"127.0.0.1:{self.node.port}",
                "-web.listen-address", f"127.0.0.1:{self.port}"]


def test_the_redis_exporter_reads_it(servers, node):
    node.client.pipeline([("SET", "k", 1), ("NOSUCH",)])
    exporter = servers.add(Exporter, node).start()
    eventually(exporter.is_listening)
    read = metrics(exporter.port)
    exporter.kill()
    assert [read["redis_up"], read['redis_db_keys{db="db0"}'],
            read['redis_commands_total{cmd="set"}']] == [1, 1, 1]
    assert read['redis_errors_total{err="ERR"}'] == 1
    assert read['redis_exporter_last_scrape_error{err=""}'] == 0
    assert "level=error" not in exporter.log() and "level=warning" not in exporter.log()


def test_the_status_page_shows_the_cluster_and_its_trouble_in_a_browser(servers, tmp_path):
    a, b, c = cluster = Cluster(servers)
    a.flags += ["--metrics-port", port := free_port(), "--max-memory", "100mb"]
    cluster.start()
    give_home(cluster, HOSTILE, "b")
    a("SET", "private-key", "private-value")
    eventually(lambda: "All is well" in fetch(port, "/")[1])
    c.stop()
    eventually(lambda: a.peers()["c"]["link"] == "down")
    page = Page(tmp_path / "page", f"http://127.0.0.1:{port}/")
    page.assert_inert()
    assert [page.tags[tag] for tag in ("svg", "circle", "line", "meter", "form")] == [1, 3, 2, 1, 0]
    assert page.classes["up"] == page.classes["down"] == 2
    assert "run `CRDT.RETIRE c`" in page.text and HOSTILE in page.text and "100.00M" in page.text
    assert "private" not in page.text


def test_slowlog_keeps_the_latest_cut_short_and_with_no_password(servers):
    node = servers.node("--slowlog-micros", 0, "--password", "secret")
    node.client.pipeline([("AUTH", "secret"), ("SADD", "s", "v" * 200, *range(50))])
    added, authenticated = node("SLOWLOG", "GET", -1)
    assert added[3][2].endswith("(72 more bytes)") and added[3][31] == "... (22 more arguments)"
    assert authenticated[3] == ["AUTH", "(redacted)"]
    node.client.pipeline([("PING",)] * 200)
    assert [node("SLOWLOG", word) for word in ("LEN", "RESET", "LEN")] == [128, "OK", 1]
