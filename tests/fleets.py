"""Clusters of real servers that replicate through real NATS servers."""

import json
import socket

from members import Cluster, Member, Proxy
from nodes import Process, eventually, free_port


class Nats(Process):
    ready = "Server is ready"

    def __init__(self, folder, config="", jetstream=""):
        super().__init__(folder)
        folder.mkdir()
        self.config = config
        self.jetstream = jetstream

    @property
    def url(self):
        return f"nats://127.0.0.1:{self.port}"

    def command(self):
        config = f"listen: 127.0.0.1:{self.port}\nserver_name: {self.folder.name}\n{self.config}\n"
        if self.jetstream is not None:
            config += f'jetstream {{\nstore_dir: "{self.folder}/store"\n{self.jetstream}\n}}\n'
        (self.folder / "config").write_text(config)
        return ["nats-server", "--config", self.folder / "config"]

    def end(self, by):
        return min(super().end(by), 0)  # It exits with 1 on SIGTERM.

    def ask(self, subject, body=None):
        """The reply to a request of JetStream's API, or nothing if there is none for now."""
        return self.request(f"$JS.API.{subject}", json.dumps(body).encode() if body else b"")

    def request(self, subject, data):
        with socket.create_connection(("127.0.0.1", self.port), timeout=3) as connection:
            connection.sendall(b'CONNECT {"verbose": false}\r\nSUB reply 1\r\n'
                               b"PUB %b reply %d\r\n%b\r\n" % (subject.encode(), len(data), data))
            try:
                return next(json.loads(line) for line in connection.makefile() if line[0] == "{")
            except TimeoutError:
                return {}

    def stream(self):
        return self.ask("STREAM.INFO.JOINERY_joinery")


def nats_cluster(servers, more="", jetstream=""):
    ports = [free_port() for _ in range(3)]
    routes = ", ".join(f'"nats://127.0.0.1:{port}"' for port in ports)
    configs = [f"cluster {{ name: hub, listen: 127.0.0.1:{p}, routes: [{routes}] }}" for p in ports]
    hub = [servers.add(Nats, f"{config}\n{more}", jetstream).start() for config in configs]
    eventually(lambda: "streams" in hub[0].ask("STREAM.NAMES"))
    return hub


class FleetMember(Member):
    def link_flags(self):
        return []


class Fleet(Cluster):
    """Each member reaches NATS through a proxy of its own, unless it is given `urls`."""

    def __init__(self, servers, names="abc", flags=(), nats=None, urls=None):
        self.servers = servers
        self.nats = nats or servers.add(Nats).start()
        self.urls = urls or {}
        self.proxies = {}
        self.members = [self.newcomer(name, "--members", ",".join(names), *flags) for name in names]

    def newcomer(self, name, *flags):
        proxy = self.proxies[name] = Proxy(self.nats.port)
        url = self.urls.get(name, f"nats://127.0.0.1:{proxy.port}")
        return self.servers.add(FleetMember, name, "--nats", url, *flags)

    def wires(self):
        return [a.name + b.name for a in self for b in self if a is not b]

    def between(self, *names):
        """The first member's proxy, or all."""
        return [self.proxies[name] for name in names[:1] or self.proxies]
