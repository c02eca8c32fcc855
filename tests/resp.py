"""A small Redis client that keeps the type of every reply."""

import socket
from dataclasses import dataclass


@dataclass(frozen=True)
class Error:
    text: str

    def __contains__(self, part):
        return part in self.text

    def startswith(self, start):
        return self.text.startswith(start)


class Status(str):
    pass


def encode(*words):
    parts = [word if isinstance(word, bytes) else str(word).encode(errors="surrogateescape")
             for word in words]
    return b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%b\r\n" % (len(p), p) for p in parts)


def text(data):
    return data.decode(errors="surrogateescape")


def plain(reply):
    """A reply as `Client.read_typed` gives it, as ordinary Python values."""
    kind, value = reply
    if value is None:
        return None
    if kind in "*~>":
        return [plain(element) for element in value]
    if kind == "%":
        return pairs(plain(("*", value)))
    return {"-": Error, "+": Status, ":": int, ",": float}.get(kind, str)(value)


def info_fields(reply):
    lines = [line.split(":", 1) for line in reply.splitlines() if ":" in line]
    return {name: int(value) if value.isdigit() else value for name, value in lines}


def pairs(flat):
    return dict(zip(flat[::2], flat[1::2]))


class Reader:
    def __init__(self, connection):
        self.file = connection.makefile("rb")

    def read(self):
        return plain(self.read_typed())

    def read_typed(self):
        """A reply as (type byte, value), with its elements the same."""
        line = self.file.readline()
        if not line.endswith(b"\r\n"):
            raise ConnectionError("the server closed the connection")
        kind, rest = chr(line[0]), text(line[1:-2])
        if kind == "_" or (kind in "$*" and rest == "-1"):
            return kind, None
        if kind in "$=":
            return kind, text(self.file.read(int(rest) + 2)[4 if kind == "=" else 0:-2])
        if kind in "*~>%":
            return kind, [self.read_typed() for _ in range(int(rest) * (2 if kind == "%" else 1))]
        return kind, rest


class Client(Reader):
    def __init__(self, port, tls=None, source=None):
        self.socket = socket.create_connection(("127.0.0.1", port), 120, source and (source, 0))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        super().__init__(self.socket)

    def __call__(self, *words):
        self.send(encode(*words))
        return self.read()

    def pipeline(self, commands):
        commands = list(commands)
        self.send(b"".join(encode(*words) for words in commands))
        return [self.read() for _ in commands]

    def send(self, data):
        self.socket.sendall(data)

    def info(self):
        return info_fields(self("INFO"))

    def is_closed(self):
        """Waits for the server to close the connection or send more."""
        try:
            return self.file.read(1) == b""
        except ConnectionError:
            return True

    def close(self):
        self.file.close()
        self.socket.close()
