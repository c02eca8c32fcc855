"""What may stand between a member and NATS, or in NATS's place. Each listens on loopback."""

import queue
import re
import selectors
import socket
import ssl
import threading
import time
from contextlib import suppress


def in_background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


class Gateway:
    """Calls `serve` with each connection, on a thread of its own."""

    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        in_background(self._accept)

    def _accept(self):
        while True:
            in_background(self._serve, self.listener.accept()[0])

    def _serve(self, near):
        with suppress(OSError), near:
            self.serve(near)


def readable(sockets, seconds=None):
    """`select` would refuse a descriptor past 1023, which a long run of tests reaches."""
    with selectors.DefaultSelector() as selector:
        for each in sockets:
            selector.register(each, selectors.EVENT_READ)
        return [key.fileobj for key, _ in selector.select(seconds)]


def relay(near, far, edit=bytes):
    while True:
        for source in readable([near, far]):
            if not (data := source.recv(65536)):
                return
            (far if source is near else near).sendall(edit(data))


class Scripted(Gateway):
    """Says these bytes, keeps what it is told, and then says no more."""

    def __init__(self, words):
        self.words = words
        self.heard = b""
        super().__init__()

    def serve(self, near):
        near.sendall(self.words)
        while data := near.recv(65536):
            self.heard += data


class SilentHandshakes(Gateway):
    """Passes on NATS's greeting, and then nothing, to as many connections as `left` says."""

    def __init__(self, nats, left):
        self.nats = nats
        self.left = left
        self.begun = 0
        super().__init__()

    def serve(self, near):
        with socket.create_connection(("127.0.0.1", self.nats.port)) as far:
            self.left -= 1
            if self.left < 0:
                return relay(near, far)
            near.sendall(far.recv(65536))
            while near.recv(65536):
                self.begun += 1


class HalfMadeStream(Gateway):
    """Makes NATS's first word on the stream look as it does while the stream is being made."""

    def __init__(self, nats):
        self.nats = nats
        self.looks = 0
        super().__init__()

    def serve(self, near):
        with socket.create_connection(("127.0.0.1", self.nats.port)) as far:
            relay(near, far, self._edit)

    def _edit(self, data):
        self.looks += data.count(b"stream_info_response")
        if self.looks != 1 or b"stream_info_response" not in data:
            return data
        return re.sub(rb'"created":"\d{4}', b'"created":"0001', data)


class LongLine(Gateway):
    """Everything takes `delay` seconds, each way."""

    def __init__(self, nats, delay):
        self.nats = nats
        self.delay = delay
        super().__init__()

    def serve(self, near):
        time.sleep(2 * self.delay)  # TCP's own handshake.
        with socket.create_connection(("127.0.0.1", self.nats.port)) as far:
            in_background(self._carry, far, near)
            self._carry(near, far)

    def _carry(self, source, sink):
        under_way = queue.SimpleQueue()
        in_background(self._deliver, under_way, sink)
        with suppress(OSError):
            while data := source.recv(65536):
                under_way.put((time.monotonic() + self.delay, data))

    def _deliver(self, under_way, sink):
        with suppress(OSError):
            while True:
                due, data = under_way.get()
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)


class TlsFront(Gateway):
    """Does TLS for a NATS that has none, if it is asked for "localhost".

    With a `greeting` it says that first, in the clear. Without, it is like `handshake_first`: it
    says nothing before the handshake, and waits for that only `patience` seconds.
    """

    def __init__(self, nats, certificate, key, greeting=b""):
        self.nats = nats
        self.greeting = greeting
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(certificate, key)
        self.context.sni_callback = lambda _socket, name, _context: (
            None if name == "localhost" else ssl.ALERT_DESCRIPTION_UNRECOGNIZED_NAME)
        self.context.num_tickets = 0
        self.patience = None
        self.left_waiting = 0
        super().__init__()

    def serve(self, near):
        near.sendall(self.greeting)
        has_news = readable([near], self.patience)
        if not has_news or not near.recv(1, socket.MSG_PEEK):
            self.left_waiting += 1
            return
        with self.context.wrap_socket(near, server_side=True) as secure:
            with socket.create_connection(("127.0.0.1", self.nats.port)) as far:
                relay(secure, far)
