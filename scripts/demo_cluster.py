"""Usage: demo_cluster.py JOINERY

Starts three servers, cuts one off, writes on both sides, heals the cut, and shows them agree.
Then two of them sell the last item, without a home and with one.
"""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack

SITES = ["paris", "lima", "tokyo"]


def free_ports() -> list[int]:
    holders = [socket.create_server(("127.0.0.1", 0)) for _ in range(2 * len(SITES))]
    ports = [holder.getsockname()[1] for holder in holders]
    for holder in holders:
        holder.close()
    return ports


PORTS = free_ports()
CLIENT_PORTS, PEER_PORTS = dict(zip(SITES, PORTS)), dict(zip(SITES, PORTS[len(SITES):]))


def ask(site: str, command: str) -> str:
    result = subprocess.run(["redis-cli", "-p", str(CLIENT_PORTS[site]), *command.split()],
                            capture_output=True, text=True, timeout=20)
    return " ".join(result.stdout.split())


def show(site: str, command: str) -> str:
    reply = ask(site, command)
    print(f"  {site + '>':7} {command:28} {reply or '(nil)'}")
    return reply


def start(program: str, site: str, folder: str, stack: ExitStack) -> None:
    peers = [f"--peer={name}=127.0.0.1:{port}" for name, port in PEER_PORTS.items()]
    server = stack.enter_context(subprocess.Popen(
        [program, "serve", "--name", site, "--dir", f"{folder}/{site}", *peers,
         "--port", str(CLIENT_PORTS[site]), "--peer-port", str(PEER_PORTS[site])],
        stderr=subprocess.PIPE, text=True))
    stack.callback(server.terminate)
    while ask(site, "PING") != "PONG":
        if server.poll() is not None:
            raise SystemExit(server.communicate()[1])
        time.sleep(0.02)


def wait_for_all() -> None:
    for token in [ask(site, "CRDT.TOKEN") for site in SITES]:
        for site in SITES:
            ask(site, f"CRDT.AWAIT {token} 10000")


def tell_the_story() -> None:
    print("\nThree servers are running. Paris writes, and all three have it:")
    for command in ("SET stock 100", "SADD cart milk", "SET banner sale"):
        show("paris", command)
    wait_for_all()
    show("tokyo", "GET stock")

    print("\nTokyo is cut off, and both sides go on writing:")
    for site, command in [("tokyo", "CRDT.PAUSE"), ("paris", "CRDT.PAUSE tokyo"),
                          ("lima", "CRDT.PAUSE tokyo"), ("paris", "DECRBY stock 3"),
                          ("tokyo", "DECRBY stock 4"), ("lima", "SREM cart milk"),
                          ("tokyo", "SADD cart tea"), ("paris", "DEL banner"),
                          ("tokyo", "GET banner")]:
        show(site, command)

    print("\nThe cut heals. No decrement is lost, and nothing that was deleted comes back:")
    for site in SITES:
        ask(site, "CRDT.RESUME")
    wait_for_all()
    for command in ("GET stock", "SMEMBERS cart", "GET banner", "CRDT.DIGEST"):
        if len({show(site, command) for site in SITES}) != 1:
            raise SystemExit("demo: the sites disagree")


def sell_the_last_item() -> None:
    print("\n== 5. The last item ==\n\nEach site sells it before it hears of the other's sale:")
    show("paris", "SET stock:lamp 1")
    wait_for_all()
    for site in SITES:
        ask(site, "CRDT.PAUSE")
    without_home = [show(site, "DECR stock:lamp") for site in ("paris", "tokyo")]
    for site in SITES:
        ask(site, "CRDT.RESUME")

    print("\nWith a home, they take turns. Paris gets the lamp, and Tokyo finds none left:")
    show("paris", "CRDT.HOME SET stock: lima")
    show("paris", "SET stock:lamp 1")
    with_home = [show(site, "DECR stock:lamp") for site in ("paris", "tokyo")]
    if (without_home, with_home) != (["0", "0"], ["0", "-1"]):
        raise SystemExit("demo: the sales are not as they should be")


if __name__ == "__main__":
    print("\n== 4. Three servers, a partition, and agreement ==")
    with tempfile.TemporaryDirectory() as data, ExitStack() as running:
        for name in SITES:
            start(sys.argv[1], name, data, running)
        tell_the_story()
        sell_the_last_item()
