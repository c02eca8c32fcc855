"""Servers for the benchmarks, each on loopback with a free port and a folder of its own."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Callable


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return int(holder.getsockname()[1])


def request(*words: object) -> bytes:
    parts = [str(word).encode() for word in words]
    return b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%b\r\n" % (len(p), p) for p in parts)


class Client:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.file = self.socket.makefile("rb")

    def __call__(self, *words: object) -> Any:
        self.socket.sendall(request(*words))
        return self.read()

    def read(self) -> Any:
        line = self.file.readline().decode()
        kind, rest = line[:1], line[1:-2]
        if kind in ("", "-"):
            raise ConnectionError(rest)
        if kind == "*":
            return [self.read() for _ in range(int(rest))]
        if kind == "$":
            return None if rest == "-1" else self.file.read(int(rest) + 2)[:-2].decode()
        return int(rest) if kind == ":" else rest

    def pipeline(self, requests: list[bytes]) -> None:
        for start in range(0, len(requests), 5000):
            self.socket.sendall(b"".join(part := requests[start:start + 5000]))
            for _ in part:
                self.read()

    def info(self, name: str) -> str:
        return str(self("INFO").split(f"\n{name}:")[1].split("\r")[0])


class Server:
    """`program` is Joinery, or a Redis or Valkey, which is made as durable as `sync` says."""

    def __init__(self, program: str, *flags: object, sync: str = "always", port: int = 0,
                 disk: str | None = None) -> None:
        """One with a given port is of a cluster, and serves no key until the rest have started."""
        self.port = port or free_port()
        self.folder = tempfile.mkdtemp(prefix="joinery-bench-", dir=disk)
        if Path(program).name == "joinery":
            words = ["serve", "--sync", sync]
        else:
            words = ["--bind", "127.0.0.1", "--save", "", "--appendonly", "yes",
                     "--appendfsync", "always" if sync == "always" else "everysec"]
        self.command = [str(word) for word in
                        (program, *words, "--port", self.port, "--dir", self.folder, *flags)]
        self.start(is_served=not port)

    def start(self, is_served: bool = True) -> float:
        """Returns the seconds until it answers a read, or if not `is_served`, anything."""
        began = time.perf_counter()
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL,
                                        stderr=subprocess.DEVNULL)
        while self.process.poll() is None:
            try:
                self.client = Client(self.port)
                self.client(*(("GET", "k") if is_served else ("INFO",)))
                return time.perf_counter() - began
            except ConnectionError:
                time.sleep(0.005)
        raise SystemExit(f"{self.command} did not start")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def settle(self) -> None:
        """Waits for a checkpoint or rewrite to end, which would slow whoever is measured next."""
        while self.client.info("aof_rewrite_in_progress") != "0":
            time.sleep(0.05)

    def cpu_seconds(self) -> float:
        """Of all its threads, and of the children that have ended."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return sum(map(int, fields[13:17])) / os.sysconf("SC_CLK_TCK")

    def disk_bytes(self, part: str) -> int:
        total = 0
        for folder, _, names in os.walk(Path(self.folder, part)):
            for name in names:
                with suppress(FileNotFoundError):
                    total += Path(folder, name).stat().st_size
        return total

    def dormant_cells(self) -> int:
        return sum(int(self.client.info(name)) for name in ("tombstones", "expired_keys_kept"))

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 trace: TracebackType | None) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)


def members_of(stack: ExitStack, program: str, *flags: object,
               sync: str = "always", disk: str | None = None,
               route: Callable[[list[int]], list[int]] = list) -> list[Server]:
    """Three members that have met, and that end with the stack. Given the ports that they listen
    on for peers, `route` returns those that the peers dial."""
    ports = {name: free_port() for name in "abc"}
    peers = [f"--peer={name}=127.0.0.1:{port}"
             for name, port in zip(ports, route(list(ports.values())))]
    members = [stack.enter_context(
        Server(program, "--name", name, "--peer-port", port, *peers, *flags, sync=sync, disk=disk))
        for name, port in ports.items()]
    for member in members:
        while member.client.info("caught_up") != "1":
            time.sleep(0.01)
    return members
