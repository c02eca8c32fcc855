"""Published clients, unchanged."""

from pathlib import Path

import pytest
import redis

from program import execute
from resp import encode


@pytest.fixture
def guarded(servers):
    return servers.node("--password", "secret")


def test_redis_cli(node):
    def cli(*words, **options):
        return execute("redis-cli", "-p", node.port, *words, **options).stdout

    requests = b"".join(encode("SET", f"k{number}", number) for number in range(1000))
    assert "errors: 0, replies: 1000" in cli("--pipe", stdin=requests.decode())
    assert cli("-3", "-n", 2, stdin="HSET h f v\nHGET h f\n") == "1\nv\n"
    assert sorted(cli("--scan", "--pattern", "k99*").split())[:2] == ["k99", "k990"]
    assert "1000 strings with 2890 bytes" in cli("--bigkeys")


def test_redis_benchmark(node):
    result = execute("redis-benchmark", "-p", node.port, "-n", 2000, "-P", 4, "-c", 5, "--csv",
                     "-t", "ping,set,get,incr,sadd,hset,spop,zadd,zpopmin,mset")
    assert len(result.stdout.splitlines()) == 12 and result.stderr == ""
    assert node("GET", "counter:__rand_int__") == "2000"


def test_redis_py(guarded):
    client = redis.Redis(port=guarded.port, host="127.0.0.1", password="secret", db=3,
                         client_name="py", decode_responses=True)
    assert client.set("n", 1, ex=100) and client.incrbyfloat("n", 0.5) == 1.5
    client.zadd("z", {"a": 2, "b": 1})
    assert client.zrange("z", 0, -1, withscores=True) == [("b", 1.0), ("a", 2.0)]

    def double(pipe):
        value = pipe.get("n")
        pipe.multi()
        pipe.set("n", float(value) * 2, keepttl=True).get("n")

    assert client.transaction(double, "n") == [True, "3.0"]
    assert sorted(client.scan_iter()) == ["n", "z"]
    counts = client.info()["db3"]
    assert 0 < counts.pop("avg_ttl") <= 100_000 and counts == {"keys": 2, "expires": 1}
    assert client.client_info()["name"] == client.client_list()[0]["name"] == "py"
    assert client.command()["get"]["arity"] == 2
    assert client.time()[0] > 1_700_000_000


@pytest.mark.parametrize("library", ["node-redis", "ioredis"])
@pytest.mark.parametrize("protocol", [2, 3])
def test_node_libraries(guarded, library, protocol):
    result = execute("node", Path(__file__).with_name("clients.mjs"), library, protocol,
                     f"redis://:secret@127.0.0.1:{guarded.port}/1")
    assert (result.stdout, result.stderr) == ('["v",3,{"f":"1"},1.5,["h","k","n","z"]]\n', "")
