"""Servers that a test starts, each on loopback with ports and a folder of its own."""

import os
import signal
import socket
import subprocess
import time

from program import ENVIRONMENT, JOINERY
from resp import Client

_reserved = []


def free_port():
    """A port that nothing else is given while the tests run, and that a server can still bind."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    _reserved.append(holder)
    return holder.getsockname()[1]


def eventually(condition, seconds=120, pause=0.02):
    """Waits until it gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} seconds"
        time.sleep(pause)
    return result


class Process:
    """A server that can be stopped and started again."""

    ready = "is ready"

    def __init__(self, folder):
        self.folder = folder
        self.log_path = folder.with_suffix(".log")
        self.port = free_port()
        self.process = None
        self.environment = {}
        self._client = None

    def command(self):
        raise NotImplementedError

    def start(self, **options):
        seen = len(self.log())
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [str(word) for word in self.command()], stdout=log, stderr=log,
                env={**ENVIRONMENT, **self.environment}, **options)
        eventually(lambda: self.ready in self.log()[seen:] or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
        return self

    def log(self):
        return self.log_path.read_text(errors="replace") if self.log_path.exists() else ""

    def times_logged(self, text):
        """A line can follow the reply that it is about, so this waits for the first."""
        eventually(lambda: text in self.log())
        return self.log().count(text)

    def connect(self, **options):
        return Client(self.port, **options)

    @property
    def client(self):
        self._client = self._client or self.connect()
        return self._client

    def __call__(self, *words):
        return self.client(*words)

    def info(self):
        return self.client.info()

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def is_running(self):
        return self.process is not None and self.process.returncode is None

    def end(self, by):
        self.process.send_signal(by)
        self._client = None
        return self.process.wait(60)

    def stop(self):
        assert self.end(signal.SIGTERM) == 0, self.log()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        assert self.end(signal.SIGKILL) == -signal.SIGKILL, self.log()


class Node(Process):
    def __init__(self, folder, *flags, program=JOINERY):
        super().__init__(folder)
        self.flags = list(flags)
        self.program = program

    def arguments(self):
        return ["serve", "--port", self.port, "--dir", self.folder, *self.flags]

    def command(self):
        return [self.program, *self.arguments()]

    def checkpoint(self):
        before = self.info()["rdb_saves"]
        self("BGSAVE")
        eventually(lambda: self.info()["rdb_saves"] > before)

    def disk_bytes(self):
        total = 0
        for entry in os.scandir(self.folder / "store"):
            try:
                total += entry.stat().st_size
            except FileNotFoundError:
                pass
        return total


class Redis(Process):
    ready = "Ready to accept connections"

    def __init__(self, folder, *flags, program=os.environ.get("REDIS_SERVER", "redis-server")):
        super().__init__(folder)
        self.flags = flags
        self.program = program
        folder.mkdir()

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", self.port, "--dir", self.folder,
                "--save", "", *self.flags]


class Servers:
    """Makes the servers of one test, and stops those that still run when it ends."""

    def __init__(self, folder):
        self.folder = folder
        self.all = []

    def add(self, kind, *arguments, **options):
        self.all.append(kind(self.folder / f"server{len(self.all)}", *arguments, **options))
        return self.all[-1]

    def node(self, *flags, **options):
        return self.add(Node, *flags, **options).start()

    def redis(self, *flags):
        return self.add(Redis, *flags).start()

    def stop(self):
        running = [server for server in self.all if server.is_running()]
        for server in running:
            server.process.send_signal(signal.SIGCONT)
        statuses = [server.end(signal.SIGTERM) for server in running]
        for server in self.all:
            print(f"--- {server.folder.name}\n{server.log()[-4000:]}")
        assert statuses == [0] * len(running)
