"""`status` and `backup`: how they find a node, and what they leave behind."""

import signal
import socket
import subprocess
import threading

import pytest

from certificates import Authority
from members import Member
from nodes import eventually, free_port
from program import ENVIRONMENT, JOINERY, execute, joinery, refusal


def write_config(path, **settings):
    path.write_text("".join(f'{key} = "{value}"\n' for key, value in settings.items()))
    return path


@pytest.mark.parametrize("is_mutual", [False, True], ids=["TLS", "mutual TLS"])
def test_the_tools_reach_a_node_by_its_config_file(servers, tmp_path, is_mutual):
    authority = Authority(tmp_path)
    certificate, key = authority.issue("node")
    (tmp_path / "password").write_text("secret\n")
    settings = {"bind": "127.0.0.1", "password-file": tmp_path / "password", "max_memory": "1gb",
                "tls-cert": certificate, "tls-key": key,
                **({"tls-ca": authority.certificate} if is_mutual else {})}
    config = write_config(tmp_path / "node.toml", **settings)
    node = servers.node("--config", config)
    assert "Converged" in joinery("status", "--config", config, "--port", node.port).stdout
    write_config(config, **{**settings, "port": node.port, "bind": "0.0.0.0"})
    joinery("backup", "--config", config, tmp_path / "backup")
    joinery("inspect", tmp_path / "backup")

    # Only the node's own certificate is trusted with the password.
    other, its_key = authority.issue("other")
    write_config(config, **{**settings, "port": node.port, "tls-cert": other, "tls-key": its_key})
    assert "verify failed" in refusal("status", "--config", config)


def test_flags_and_the_environment_override_the_config_file(servers, tmp_path):
    node = servers.node("--password", "right")
    config = write_config(tmp_path / "node.toml", port=node.port, password="wrong")
    assert "WRONGPASS" in refusal("status", "--config", config)
    execute("env", "JOINERY_PASSWORD=right", JOINERY, "status", "--config", config)
    (tmp_path / "password").write_text("right")
    joinery("status", "--config", config, "--password-file", tmp_path / "password")
    assert "excludes" in refusal("status", "--config", config, "--url", f"localhost:{node.port}")
    write_config(config, name="a", port=70000)
    assert 'line 2: "70000" is not a port' in refusal("status", "--config", config)


def test_status_says_how_to_undo_a_name_that_was_never_heard_from(servers):
    a = servers.add(Member, "a", "--peer", f"lmia=127.0.0.1:{free_port()}").start()
    said = joinery("status", "--port", a.port, status=1).stdout
    assert "lmia has never been heard from" in said and "`CRDT.RETIRE lmia`" in said
    a("CRDT.RETIRE", "lmia")
    joinery("status", "--port", a.port)


def relay_until_the_copy(listener, port, is_copying):
    """Passes requests on, and holds back the one that begins a backup."""
    with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", port)) as far:
        while b"CRDT.BACKUP" not in (request := near.recv(65536)):
            far.sendall(request)
            near.sendall(far.recv(65536))
        is_copying.set()
        near.recv(1)


@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_backup_leaves_only_the_older_file(node, tmp_path, by):
    (folder := tmp_path / "backups").mkdir()
    (folder / "backup").write_text("older")
    is_copying = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay_until_the_copy, args=(listener, node.port, is_copying),
                         daemon=True).start()
        backup = subprocess.Popen(
            [JOINERY, "backup", "--port", str(listener.getsockname()[1]), folder / "backup"],
            env=ENVIRONMENT, preexec_fn=lambda: signal.signal(by, signal.SIG_DFL))
        eventually(is_copying.is_set)
        backup.send_signal(by)
        assert backup.wait(60) == -by
    assert [path.read_text() for path in folder.iterdir()] == ["older"]


def test_a_backup_that_does_not_fit_leaves_only_the_older_file(node, tmp_path):
    node("SET", "k", "v" * 100_000)
    (folder := tmp_path / "backups").mkdir()
    (folder / "backup").write_text("older")
    result = execute("prlimit", "--fsize=50000", JOINERY, "backup", "--port", node.port,
                     folder / "backup", status=2)
    assert "File too large" in result.stderr
    assert [path.read_text() for path in folder.iterdir()] == ["older"]
