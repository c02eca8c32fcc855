"""Real etcd servers."""

import json
import signal
import urllib.request
from contextlib import suppress

from nodes import Process, eventually, free_port


class Etcd(Process):
    ready = "starting server..."

    def __init__(self, folder, *flags, tls=None):
        super().__init__(folder)
        self.flags = list(flags)
        self.tls = tls
        self.peer_url = f"http://127.0.0.1:{free_port()}"
        self.others = []

    @property
    def url(self):
        return f"https://localhost:{self.port}" if self.tls else f"http://127.0.0.1:{self.port}"

    def command(self):
        members = ",".join(f"{each.folder.name}={each.peer_url}" for each in [self, *self.others])
        return ["etcd", "--name", self.folder.name, "--data-dir", self.folder,
                "--listen-client-urls", self.url.replace("localhost", "127.0.0.1"),
                "--advertise-client-urls", self.url, "--listen-peer-urls", self.peer_url,
                "--initial-advertise-peer-urls", self.peer_url, "--initial-cluster", members,
                *self.flags]

    def end(self, by):
        """It takes seconds over a SIGTERM, and has nothing to save."""
        status = super().end(signal.SIGKILL)
        return status if by == signal.SIGKILL else 0

    def ask(self, path, **body):
        """Nothing if it does not answer."""
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=self.tls))
        with suppress(OSError):
            return json.load(opener.open(f"{self.url}/v3/{path}", json.dumps(body).encode(), 2))
        return None

    def wait_for_leader(self):
        return eventually(lambda: (self.ask("maintenance/status") or {}).get("leader"))

    def is_leader(self):
        return self.wait_for_leader() == self.ask("maintenance/status")["header"]["member_id"]


def etcd_cluster(servers, count=1):
    members = [servers.add(Etcd) for _ in range(count)]
    for member in members:
        member.others = [other for other in members if other is not member]
        member.start()
    for member in members:
        member.wait_for_leader()
    return members


def etcd_flags(members):
    return [word for member in members for word in ("--etcd", member.url)]
