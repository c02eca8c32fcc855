"""Members with a round trip of 40 ms between them."""

import asyncio
from contextlib import ExitStack, suppress
from multiprocessing import Process

from measure import wait_until
from servers import Server, free_port, members_of

ONE_WAY = 0.020


async def delay(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    loop = asyncio.get_running_loop()
    with suppress(OSError):
        while data := await source.read(1 << 20):
            loop.call_later(ONE_WAY, sink.write, data)
    loop.call_later(ONE_WAY, sink.close)


def run_line(targets: dict[int, int]) -> None:
    """Passes on what comes to each port, late."""
    async def join(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            far = await asyncio.open_connection(
                "127.0.0.1", targets[writer.get_extra_info("sockname")[1]])
            await asyncio.gather(delay(reader, far[1]), delay(far[0], writer))
        writer.close()

    async def serve() -> None:
        for port in targets:
            await asyncio.start_server(join, "127.0.0.1", port)
        await asyncio.Event().wait()

    asyncio.run(serve())


def lines_to(stack: ExitStack, ports: list[int]) -> list[int]:
    targets = {free_port(): port for port in ports}
    line = Process(target=run_line, args=(targets,))
    line.start()
    stack.callback(line.kill)
    return list(targets)


def start_sites(stack: ExitStack, program: str, *flags: object) -> list[Server]:
    sites = members_of(stack, program, *flags, route=lambda ports: lines_to(stack, ports))
    wait_until(lambda: all(site.client.info("level_in_use") == "2" for site in sites))
    return sites
