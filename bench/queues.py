"""Usage: queues.py BUILD_FOLDER [speed|fan_out|sizes|scale|edits|waiters]...

Lists, streams, pub/sub and small changes to large values, beside Redis and Valkey.
"""

import resource
import selectors
import socket
import statistics
import sys
import time
from contextlib import ExitStack
from multiprocessing import Process

from measure import table, wait_until
from server import BUILD, PROGRAMS, benchmark, load, rotated
from servers import Client, Server, free_port, request

ROUNDS = 5
MILLION = 1_000_000
VALUE = "v" * 16
JOINERY = str(BUILD / "joinery")


def compare(title: str, samples: dict[str, list[list[float]]]) -> None:
    rows: list[list[object]] = []
    for label, of_each in samples.items():
        ours, *theirs = medians = [statistics.median(its) for its in of_each]
        rows.append([label, *(f"{each:.0f}" for each in medians), f"{ours / max(theirs):.2f}"])
    table(title, ["", *PROGRAMS, "to the faster"], rows)


def speed() -> None:
    tests = {"LPUSH": (MILLION, f"LPUSH l {VALUE}"), "LRANGE of 100": (50_000, "LRANGE l 0 99"),
             "RPOP": (MILLION, "RPOP l"), "XADD": (MILLION, f"XADD s * f {VALUE}"),
             "XRANGE of 100": (20_000, "XRANGE s - + COUNT 100")}
    rates: dict[str, list[list[float]]] = {label: [[] for _ in PROGRAMS] for label in tests}
    for number in range(ROUNDS):
        with ExitStack() as stack:
            servers = [stack.enter_context(Server(each)) for each in PROGRAMS.values()]
            for label, (count, words) in tests.items():
                for server, its in rotated(list(zip(servers, rates[label])), number):
                    its.append(load(server, count, *words.split())[0])
    compare("Thousands a second, pipelined, every write synced", rates)


def drain(port: int, count: int) -> None:
    """Subscribers that only take the bytes."""
    ready = selectors.DefaultSelector()
    for _ in range(count):
        subscriber = socket.create_connection(("127.0.0.1", port))
        subscriber.sendall(request("SUBSCRIBE", "c"))
        ready.register(subscriber, selectors.EVENT_READ, subscriber)
    room = bytearray(1 << 20)
    while True:
        for key, _ in ready.select():
            key.data.recv_into(room)


def publishing_rate(program: str, subscribers: int) -> float:
    with Server(program) as server:
        readers = Process(target=drain, args=(server.port, subscribers))
        readers.start()
        wait_until(lambda: server.client("PUBSUB", "NUMSUB", "c")[1] == subscribers)
        rate = load(server, MILLION // min(subscribers, 10), "PUBLISH", "c", VALUE)[0]
        assert server.client("PUBSUB", "NUMSUB", "c")[1] == subscribers
        readers.kill()
        return rate


def fan_out() -> None:
    rates = {}
    for count in (1, 100):
        rounds = [[publishing_rate(each, count) for each in PROGRAMS.values()]
                  for _ in range(ROUNDS)]
        rates[f"PUBLISH to {count}"] = [list(its) for its in zip(*rounds)]
    compare("Thousands a second, pipelined", rates)


def size(program: str, words: str) -> str:
    with Server(program) as server:
        empty, resident = int(server.client.info("used_memory")), server.resident_bytes()
        benchmark(server, MILLION, *words.split())
        server.settle()
        server.stop()
        server.start()
        used = int(server.client.info("used_memory")) - empty
        return f"{used / MILLION:.1f}, {(server.resident_bytes() - resident) / MILLION:.1f}"


def sizes() -> None:
    fills = {"list, 3 bytes": "RPUSH l xxx", "list, 16 bytes": f"RPUSH l {VALUE}",
             "stream, one field": f"XADD s * field {VALUE}",
             "stream, three fields": "XADD s * sensor 1234 temperature 19.8 unit C"}
    table("Bytes for each of a million entries, after a restart: used_memory, resident",
          ["", *PROGRAMS],
          [[label, *(size(each, words) for each in PROGRAMS.values())]
           for label, words in fills.items()])


def scale() -> None:
    def costs(server: Server) -> list[object]:
        return [f"{load(server, MILLION, *words.split())[1]:.2f}"
                for words in (f"LPUSH l {VALUE}", "RPOP l")]

    rows: list[list[object]] = []
    cases: dict[str, list[object]] = {
        "alone": [], "a member away": ["--name", "a", "--peer-port", free_port(), "--peer", "b"]}
    for label, flags in cases.items():
        with Server(JOINERY, *flags) as server:
            rows.append([f"{label}, empty", *costs(server)])
            benchmark(server, MILLION, "LPUSH", "l", *[VALUE] * 10)
            server.settle()
            rows.append([f"{label}, ten million entries", *costs(server)])
            benchmark(server, MILLION, "RPOP", "l", 10)
            server.settle()
            rows.append([f"{label}, after ten million pops", *costs(server)])
    table("Microseconds of CPU", ["", "LPUSH", "RPOP"], rows)


def edits() -> None:
    rows: list[list[object]] = []
    for label, first, each in (
            ("APPEND of 100 bytes to 10 MB", "SET k " + "x" * 10 * MILLION,
             "APPEND k " + "x" * 100),
            ("SETBIT in 64 MB", f"SETBIT k {512 * MILLION} 1", "SETBIT k {} 1"),
            ("PFADD to 100,000", "PFADD k " + " ".join(map(str, range(100_000))), "PFADD k {}")):
        row: list[object] = [label]
        for program in PROGRAMS.values():
            with Server(program) as server:
                server.client(*first.split())
                server.client("BGREWRITEAOF")
                server.settle()
                time.sleep(1)
                before, began = written(server), time.perf_counter()
                for number in range(1, 1001):
                    server.client(*each.format(number * 500_009).split())
                took = time.perf_counter() - began
                row.append(f"{took:.2f} ms, {(written(server) - before) // 1000}")
        rows.append(row)
    table("Time and bytes written for each, synced", ["", *PROGRAMS], rows)


def written(server: Server) -> int:
    with open(f"/proc/{server.process.pid}/io") as counts:
        return int(counts.read().split("wchar:")[1].split()[0])


def waiters() -> None:
    """Each round has a server with waiters beside one with none."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    rows: list[list[object]] = []
    for command in ("BLPOP key{} 0", "SUBSCRIBE channel{}"):
        with Server(JOINERY) as quiet, Server(JOINERY, "--max-clients", 11_000) as crowded:
            clients = [Client(crowded.port) for _ in range(10_000)]
            for number, client in enumerate(clients):
                client.socket.sendall(request(*command.format(number).split()))
            ratios = []
            for number in range(4 * ROUNDS):
                rates = {server: load(server, MILLION // 2, "-t", "set", keys=100_000)[0]
                         for server in rotated([quiet, crowded], number)}
                ratios.append(rates[crowded] / rates[quiet])
            rows.append([f"10,000 in {command.split()[0]}", f"{statistics.median(ratios):.2f}"])
            del clients
    table("Pipelined SETs, as a share of the speed with no waiters", ["", ""], rows)


if __name__ == "__main__":
    for name in sys.argv[2:] or ["speed", "fan_out", "sizes", "scale", "edits", "waiters"]:
        globals()[name]()
