"""Settings that change while a node runs."""

import signal
import tomllib

import pytest

from nodes import eventually
from program import ROOT, joinery
from resp import pairs

PAGE = ROOT / "docs/server/settings.md"


def get(node, *names):
    return pairs(node("CONFIG", "GET", *names))


def test_the_reference_is_the_table():
    assert joinery("serve", "--reference").stdout == PAGE.read_text()


def test_the_help_has_nothing_of_the_checkers_or_of_hidden_flags():
    text = joinery("serve", "--help").stdout
    assert "--max-memory" in text and "Excludes" not in text and "a check" not in text


def test_a_setting_cannot_be_given_by_both_its_names(tmp_path):
    refused = joinery("serve", "--dir", tmp_path, "--max-memory", "1gb", "--maxmemory", "2gb",
                      status=2)
    assert "--max-memory is also given by its Redis name" in refused.stderr


def test_config_replies_as_in_redis(servers):
    node, redis = servers.node(), servers.redis()
    for line in """
            SET maxmemory 2gb MAXMEMORY-POLICY AllKeys-LRU; GET maxmemory; GET maxmemory-policy;
            SET maxclients 5 nosuch 1; SET maxclients 5 maxclients 6; SET maxclients 5 timeout;
            SET databases 4; SET loglevel warning; GET loglevel; SET loglevel notice; GET loglevel;
            SET slowlog-log-slower-than -1; GET slowlog-log-slower-than; GET slowlog-max-len;
            SET hash-max-ziplist-entries 7; GET hash-max-listpack-entries; GET timeout;
            GET list-max-listpack-size; GET zset-max-ziplist-value; GET acllog-max-len;
            REWRITE""".split(";"):
        assert node("CONFIG", *line.split()) == redis("CONFIG", *line.split()), line


def test_every_live_setting_takes_its_own_value_and_no_other_setting_changes(node):
    live = {row.split("`")[1].split()[0][2:] for row in PAGE.read_text()
            .splitlines() if "| yes |" in row}
    before = get(node, "*")
    for name in live - {"password"}:
        assert node("CONFIG", "SET", name, before[name]) == "OK", name
    assert len(live) > 15 and "immutable" in node("CONFIG", "SET", "port", 1)
    assert '"lots" is not a size' in node("CONFIG", "SET", "timeout", 9, "maxmemory", "lots")
    assert get(node, "*") == before


def test_the_memory_limit_and_the_policy_take_effect_at_once(node):
    def fill(prefix, count):
        return node.client.pipeline(("SET", f"{prefix}{n}", "x" * 1000) for n in range(count))

    fill("old", 2000)
    node("CONFIG", "SET", "maxmemory", "1mb")
    assert node("SET", "k", 1).startswith("OOM")
    node("CONFIG", "SET", "maxmemory", "3mb", "maxmemory-policy", "allkeys-lru")
    hot = [f"old{n}" for n in range(200)]
    for batch in range(20):
        node("MGET", *hot)
        assert set(fill(f"new{batch}:", 200)) == {"OK"}
    assert node("EXISTS", *hot) > 180
    assert node("EXISTS", *(f"old{n}" for n in range(200, 2000))) < 300
    node("CONFIG", "SET", "maxmemory", "1mb")
    eventually(lambda: node.info()["used_memory"] <= 2**20)


def test_limits_on_clients_take_effect_at_once(node):
    idle, subscriber, other = node.connect(), node.connect(), node.connect()
    subscriber("SUBSCRIBE", "c")
    node("CONFIG", "SET", "proto-max-bulk-len", "2kb", "maxclients", 4, "max-script-millis", 20)
    assert "max number of clients" in node.connect().read()
    assert "Protocol error" in other("SET", "k", "x" * 3000)
    assert "20 ms" in idle("EVAL", "while true do end", 0)
    node("CONFIG", "SET", "timeout", 1)
    eventually(lambda: node.info()["connected_clients"] == 2)
    assert node("PUBLISH", "c", "m") == 1


def test_the_password_changes_by_command_and_by_its_file(servers, tmp_path):
    def works(password):
        return node.connect()("AUTH", password) == "OK"

    file = tmp_path / "password"
    file.write_text("one\n")
    node = servers.node("--password-file", file)
    node("AUTH", "one")
    node("CONFIG", "SET", "requirepass", "two")
    node.process.send_signal(signal.SIGHUP)
    assert node.times_logged("reloaded certificates") == 1 and works("two") and not works("one")
    file.write_text("three\n")
    node.process.send_signal(signal.SIGHUP)
    eventually(lambda: works("three"))
    file.write_text("")
    node.process.send_signal(signal.SIGHUP)
    assert node.times_logged("must hold the secret") == 1
    assert works("three") and not works("two") and node("PING") == "PONG"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_rewrite_changes_only_the_values(servers, tmp_path, newline):
    def saved(text):
        return text.replace("\n", newline).encode()

    file = tmp_path / "joinery.toml"
    (tmp_path / "link.toml").symlink_to(file)
    file.write_bytes(saved('\ufeffmaxmemory = "1gb"  # Für später\nname = "paris"\n'
                           'notify_keyspace_events = """\nEx"""\n\n[peer]\ntokyo = "127.0.0.1:1"'))
    node = servers.node("--config", tmp_path / "link.toml", "--paused")
    password = 'a "quoted" \\ é\nline'
    node("CONFIG", "SET", "max-memory", "2kb", "timeout", 99, "notify-keyspace-events", "",
         "requirepass", password)
    assert node("CONFIG", "REWRITE") == "OK"
    text = file.read_bytes()
    assert text.startswith(saved('\ufeffmaxmemory = 2048  # Für später\nname = "paris"\n'))
    assert tomllib.loads(text.decode("utf-8-sig")) == {
        "maxmemory": 2048, "name": "paris", "timeout": 99, "password": password,
        "peer": {"tokyo": "127.0.0.1:1"}}
    node.stop()
    assert node.start()("AUTH", password) == "OK"
    assert get(node, "maxmemory", "timeout") == {"maxmemory": "2048", "timeout": "99"}


def test_a_rewrite_that_a_restart_would_not_honour_is_refused(servers, tmp_path):
    (tmp_path / "joinery.toml").write_text("# Nothing yet")
    node = servers.node("--config", tmp_path / "joinery.toml", "--maxmemory", "1gb")
    node("CONFIG", "SET", "maxmemory", "2gb")
    assert "--max-memory is also given as a flag" in node("CONFIG", "REWRITE")
    assert (tmp_path / "joinery.toml").read_text() == "# Nothing yet"
