"""What a node answers before it has its data, and the signals that it gets."""

import signal
import socket
import urllib.error
import urllib.request

import pytest

from members import fill
from nodes import eventually, free_port
from program import JOINERY
from resp import Error

LOADING = Error("LOADING Joinery is loading the dataset in memory")


def status_of(node, path):
    try:
        return urllib.request.urlopen(f"http://127.0.0.1:{node.metrics_port}{path}").status
    except urllib.error.HTTPError as error:
        return error.code


@pytest.fixture
def loading(servers):
    """A node that is reading 12 MB, from a disk that is slow until the test says otherwise."""
    port = free_port()
    node = servers.node("--metrics-port", port, program=JOINERY.with_name("unreliable_server"))
    node.metrics_port = port
    fill(node, 1200, size=10_000)
    node.checkpoint()
    node.stop()
    node.folder.with_suffix(".slow").touch()
    node.ready = ""
    eventually(node.start().is_listening)
    return node


def test_both_ports_answer_during_the_first_load(loading):
    commands = [("PING",), ("GET", "k0"), ("SET", "k", "v"), ("CRDT.ADD", "b"), ("ECHO", "x")]
    assert loading.client.pipeline(commands) == [LOADING] * 4 + ["x"]
    assert loading.info()["loading"] == 1
    statuses = [status_of(loading, path) for path in ("/health", "/ready", "/metrics")]
    assert statuses == [200, 503, 200]

    loading.folder.with_suffix(".slow").unlink()
    eventually(lambda: loading("PING") == "PONG")
    assert (loading("DBSIZE"), status_of(loading, "/ready")) == (1200, 200)


def test_clients_that_come_and_go_during_a_load_leave_nothing_behind(loading):
    for _ in range(20):
        socket.create_connection(("127.0.0.1", loading.port)).close()
    eventually(lambda: loading.info()["connected_clients"] == 1)
    assert loading("PING") == LOADING


def test_a_node_that_is_stopped_while_it_loads_loses_nothing(loading):
    assert loading("PING") == LOADING
    loading.stop()
    assert "asked to stop while loading" in loading.log()
    loading.folder.with_suffix(".slow").unlink()
    del loading.ready
    assert loading.start()("DBSIZE") == 1200


def test_a_node_outlives_its_terminal(node):
    node.process.send_signal(signal.SIGHUP)
    assert node("PING") == "PONG"
